"""Dataclasses as JSON values."""

from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any


def as_dict(result: Any) -> dict[str, Any]:
    """A result as a hub and HTTP give it. Unlike `dataclasses.asdict`, it does not deep-copy content."""
    return {each.name: _plain(getattr(result, each.name)) for each in fields(result)}


def _plain(value: object) -> Any:
    if is_dataclass(value):
        return as_dict(value)
    if isinstance(value, list):
        return [as_dict(item) if is_dataclass(item) else item for item in value]
    return value.value if isinstance(value, Enum) else value
