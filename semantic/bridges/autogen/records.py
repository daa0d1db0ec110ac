"""Dataclasses and pydantic models as the content that a gate reads.

Pydantic's own serializers would mask secrets, drop excluded fields and a subclass's own, and use other aliases than the
schema does. Each of those would deliver something that the sender did not say.
"""

import dataclasses
from collections.abc import Iterator, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import AliasChoices, BaseModel, RootModel, Secret, SecretBytes, SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json


def is_record(value: object) -> bool:
    return isinstance(value, BaseModel) or (dataclasses.is_dataclass(value) and not isinstance(value, type))


def content_of(value: Any, depth: int = 0) -> Json:
    """A value that JSON can't hold stays as it is, for the gate to refuse at its path."""
    if depth > limits.MESSAGE_DEPTH:
        raise SemanticError(Code.OUT_OF_RANGE, f"objects and lists nest more than {limits.MESSAGE_DEPTH} deep")
    value = _unwrapped(value)
    if is_record(value):
        value = dict(_members(value))
    if isinstance(value, Mapping):
        return {str(content_of(key, depth + 1)): content_of(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [content_of(item, depth + 1) for item in value]
    if isinstance(value, str | int | float | Decimal | None):
        return value
    try:
        return to_jsonable_python(value)
    except ValueError:
        return value


def _unwrapped(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Secret | SecretStr | SecretBytes):
        return value.get_secret_value()
    return _unwrapped(value.root) if isinstance(value, RootModel) else value


def _members(record: Any) -> Iterator[tuple[str, object]]:
    """An optional field that is left at None was not sent."""
    for name, field in _fields(type(record)).items():
        value = getattr(record, name)
        if value is not None or field.default is not None:
            yield _wire_name(name, field), value
    yield from (getattr(record, "__pydantic_extra__", None) or {}).items()


def _fields(cls: Any) -> dict[str, FieldInfo]:
    if issubclass(cls, BaseModel):
        return dict(cls.model_fields)
    described = getattr(cls, "__pydantic_fields__", {})
    return {
        field.name: described.get(field.name) or FieldInfo(default=field.default, alias=field.metadata.get("alias"))
        for field in dataclasses.fields(cls)
        if field.init
    }


def _wire_name(name: str, field: FieldInfo) -> str:
    alias = field.validation_alias or field.alias
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return next((each for each in aliases if isinstance(each, str)), name)
