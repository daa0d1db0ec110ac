"""What a function takes and gives, as the concepts of an ontology."""

import asyncio
import dataclasses
import inspect
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, NewType, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, TypeAdapter, create_model

from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.content import type_key_in

Envelope = NewType("Envelope", dict[str, Json])
"""A parameter of this type gets the whole message, with its `id` and `sender`."""

GENERATED = "Written from the functions of an agent."
# The gate passes these without a concept.
_PLAIN = (NoneType, bool, str)
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def unit(text: str) -> Any:
    """Declares a number's unit. Use it as in `Annotated[float, unit("km")]`."""
    return Field(json_schema_extra={"x-unit": text})


class TypedFunction:
    """Its concept is the class of its one parameter, or else is named after it and has a field for each."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, name = function, function.__name__
        hints = get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters.values()
        if vague := [each.name for each in parameters if each.name not in hints or each.kind not in _BY_NAME]:
            raise SemanticError(Code.BAD_SCHEMA, f"{name} needs a name and a type for each parameter; see {vague[0]}")
        if "return" not in hints:
            raise SemanticError(Code.BAD_SCHEMA, f"{name} needs a return type; write -> None if it gives nothing")
        self._for_envelope = [each.name for each in parameters if hints[each.name] is Envelope]
        own = [each for each in parameters if each.name not in self._for_envelope]
        self._whole = own[0].name if len(own) == 1 and _is_concept(hints[own[0].name]) else None
        self._hints = {each.name: hints[each.name] for each in own}
        fields = {each.name: (hints[each.name], ... if each.default is each.empty else each.default) for each in own}
        self.takes: type = hints[self._whole] if self._whole else _model(name, inspect.getdoc(function), fields)
        self._content: TypeAdapter[Any] = TypeAdapter(self.takes)

        result = hints["return"]
        options = get_args(result) if get_origin(result) in (Union, UnionType) else (result,)
        self._wrapper = None
        if not all(option in _PLAIN or _is_concept(option) for option in options):
            self._wrapper = _model(f"{name}_result", None, {"result": (result, ...)})
        self.gives: list[type] = [self._wrapper] if self._wrapper else list(filter(_is_concept, options))
        self._result: TypeAdapter[Any] = TypeAdapter(self._wrapper or result)
        self._may_give_none = NoneType in options

    def can_bid_for(self, work: "TypedFunction") -> bool:
        """It gets the values that the work would, so it may leave out a parameter's unit but not name another."""
        if self._whole or not self._hints:
            return self.takes is work.takes or not self._hints
        if work._whole or not self._hints.keys() <= work._hints.keys():
            return False
        own, theirs = (TypeAdapter(each.takes).json_schema()["properties"] for each in (self, work))
        return all(own[name].get("x-unit") in (None, theirs[name].get("x-unit")) for name in self._hints)

    def read(self, content: Json) -> Any:
        """An instance of `takes`. Raises pydantic's `ValidationError` where a class's own validator refuses it."""
        key = type_key_in(content)
        # An entity whose own `type` is its name has no other key for it.
        is_field = key == "type" and "type" in getattr(self.takes, "model_fields", ())
        return self._content.validate_python({name: each for name, each in content.items() if is_field or name != key})

    async def run(self, taken: Any, envelope: dict[str, Json]) -> Json:
        """The content of the answer. A function that is not async runs in a thread."""
        arguments = {self._whole: taken} if self._whole else {name: getattr(taken, name) for name in self._hints}
        arguments |= dict.fromkeys(self._for_envelope, envelope)
        if inspect.iscoroutinefunction(self.function):
            result = await self.function(**arguments)
        else:
            result = await _to_the_end(asyncio.to_thread(self.function, **arguments))
        if result is None and self._may_give_none:
            return None
        checked = self._result.validate_python({"result": result} if self._wrapper else result)
        return checked if isinstance(checked, bool | str) else self._content_of(checked)

    def _content_of(self, result: Any) -> Json:
        """An optional field that is None is left out where that means the same, since few receivers take null."""
        kind = type(result) if type(result) in self.gives else next(k for k in self.gives if isinstance(result, k))
        adapter: TypeAdapter[Any] = TypeAdapter(kind)
        fields, lean = (adapter.dump_python(result, mode="json", by_alias=True, exclude_none=n) for n in (False, True))
        with suppress(ValueError):
            fields = lean if adapter.validate_python(lean) == result else fields
        return {"@type" if "type" in fields else "type": kind.__name__, **fields}


async def _to_the_end(in_thread: Coroutine[Any, Any, Any]) -> Any:
    """A thread can't be stopped, so its job keeps its place among those in hand until it returns."""
    task = asyncio.create_task(in_thread)
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])


def schema_file(classes: Iterable[type]) -> bytes:
    """A JSON Schema in which each class is a concept. The same classes give the same bytes."""
    from semantic.ontology.schemas.python_classes import schemas_of

    definitions = schemas_of(list(dict.fromkeys(classes)))["$defs"]
    for definition in definitions.values():
        if definition.get("properties") == {}:
            definition.setdefault("additionalProperties", False)
    document = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$comment": GENERATED, "$defs": definitions}
    return write_json(document).encode()


def _is_concept(hint: object) -> bool:
    return isinstance(hint, type) and (issubclass(hint, BaseModel) or dataclasses.is_dataclass(hint))


def _model(name: str, description: str | None, fields: dict[str, Any]) -> type:
    try:
        model: type = create_model(name, __doc__=description, __config__=ConfigDict(extra="forbid"), **fields)
    except (PydanticUserError, NameError) as error:
        cause = str(error).partition("\n")[0]
        raise SemanticError(Code.BAD_SCHEMA, f"pydantic can't describe {name}: {cause}") from None
    return model
