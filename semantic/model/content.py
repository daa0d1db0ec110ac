"""The content of a message: how it names its concept, and when two values in it are equal."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

from semantic.errors import SemanticError
from semantic.units import exact

from .values import Json

NUMBERS = (int, float, Decimal, Fraction)


def type_key_in(content: Mapping[str, Json]) -> str:
    return "@type" if "@type" in content else "type"


def type_in(content: Json) -> Json:
    """None for content that is no object or names nothing. What it names need not be text."""
    return content.get(type_key_in(content)) if isinstance(content, dict) else None


def identity_of(value: Json) -> object:
    """A hashable key that is equal for equal JSON values.

    >>> identity_of([1]) == identity_of([1.0]), identity_of(1) == identity_of(True)
    (True, False)
    """
    if isinstance(value, dict):
        return frozenset((key, identity_of(member)) for key, member in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(identity_of, value))
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, NUMBERS):
        try:
            return exact(value)
        except SemanticError:
            return object()
    return value if value is None or isinstance(value, str) else object()
