"""Checks the types of the arguments that public functions are given."""

from collections.abc import Iterable
from os import PathLike
from types import UnionType
from typing import Any

from semantic.errors import Code, SemanticError

PATH: Any = str | PathLike


def expect(value: object, kind: type | UnionType, rule: str) -> None:
    """`rule` says what is wanted, as in "a name is text"."""
    if not isinstance(value, kind):
        raise SemanticError(Code.BAD_ARGUMENT, f"{rule}, not {type(value).__name__}")


def one_or_many(values: object, kind: type | UnionType, rule: str) -> list[Any]:
    """A list of the values. One may stand alone, and None is none."""
    if values is None:
        return []
    several = list(values) if isinstance(values, Iterable) and not isinstance(values, kind) else [values]
    for value in several:
        expect(value, kind, rule)
    return several
