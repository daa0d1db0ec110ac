"""What a field may hold."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any, TypeAlias

from .assertions import SchemaAssertion
from .patterns import Pattern
from .unenforceable import Unenforceable

Json: TypeAlias = Any
Scalar: TypeAlias = str | int | float | bool | None


class Kind(StrEnum):
    ANY = "any"
    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    OBJECT = "object"
    LIST = "list"
    UNION = "union"


@dataclass(frozen=True, slots=True)
class Bound:
    """A number in the field's own unit, or text in the format of a date, time or duration."""

    value: Fraction | str
    exclusive: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    """One value of an enumeration. An individual has an IRI, which an alignment may map."""

    value: Scalar
    iri: str | None = None
    labels: tuple[str, ...] = ()
    concept: str | None = None
    """The concept that it stands for, where it is the value of a `Tag`."""


@dataclass(frozen=True, slots=True)
class Tag:
    """The values by which a discriminator's field selects one kind of object."""

    field: str
    values: tuple[str, ...]
    required: bool = False


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a tuple, or the keys of a map that match a pattern. None is every other."""

    key: int | Pattern | None
    unit: FieldUnit | None = None


@dataclass(frozen=True, slots=True)
class ValueType:
    kind: Kind = Kind.ANY
    nullable: bool = False
    choices: tuple[Choice, ...] | None = None

    # Text. The format is a key of `model.text_formats.FORMATS`.
    format: str | None = None
    patterns: tuple[Pattern, ...] = ()
    min_length: int = 0
    max_length: int | None = None

    # Numbers, and text in an ordered format.
    minimum: Bound | None = None
    maximum: Bound | None = None
    multiple_of: Fraction | None = None
    total_digits: int | None = None

    # An object: its concept's IRI. Without one it is free-form, and `item` types its values.
    concept: str | None = None
    is_implied: bool = False
    """Whether the schema describes an object without demanding one. Other values pass where both sides do that."""
    broader: str | None = None
    """An object that names its own concept may be of any kind of this one instead."""
    tag: Tag | None = None

    # A list. RDF allows a lone value wherever it allows a list; JSON Schema demands an array.
    item: ValueType | None = None
    min_items: int = 0
    max_items: int | None = None
    unique: bool = False
    demands_array: bool = False

    # A union: any of the options, or exactly one. An object with options may have the fields of them all.
    options: tuple[ValueType, ...] = ()
    exactly_one: bool = False
    places: tuple[Place, ...] = ()
    """Where each option stands, for the items of a tuple or the values of a map. The last has no key."""

    assertions: tuple[SchemaAssertion, ...] = ()
    unenforceable: tuple[Unenforceable, ...] = ()
    """Each covers every value of this type."""

    @property
    def element(self) -> ValueType:
        """The type of one value, inside however many lists."""
        return (self.item or ANY).element if self.kind is Kind.LIST else self

    def option_at(self, key: str | int) -> int | None:
        """The number of the option for a position or key, or None if that is unsure. A lone value is the first item."""
        position = key if isinstance(key, int) else 0
        try:
            found = [
                number
                for number, place in enumerate(self.places)
                if (place.key.matches(str(key)) if isinstance(place.key, Pattern) else place.key == position)
            ]
        except TimeoutError:
            return None
        if len({self.places[number].unit for number in found}) > 1:
            return None
        return found[0] if found else len(self.places) - 1

    @property
    def has_residue(self) -> bool:
        """Whether it has constraints that the gate's plan does not compile."""
        return bool(self.assertions or self.unenforceable)

    @property
    def compiled(self) -> ValueType:
        """The type without them."""
        return replace(self, assertions=(), unenforceable=()) if self.has_residue else self

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.INTEGER, Kind.NUMBER)

    def has_digits_for(self, number: Fraction) -> bool:
        """As XSD counts them: without leading zeros before the point, or trailing zeros after it."""
        most = self.total_digits
        scaled = (number * 10**places for places in range((most or 0) + 1))
        return most is None or abs(next((each for each in scaled if each.denominator == 1), 10**most)) < 10**most

    @property
    def interval(self) -> tuple[float | Fraction, float | Fraction]:
        """The bounds of its numbers, with an infinity for one that it lacks."""
        low, high = (bound.value if bound else None for bound in (self.minimum, self.maximum))
        return low if isinstance(low, Fraction) else -math.inf, high if isinstance(high, Fraction) else math.inf


ANY = ValueType(nullable=True)


class UnitBasis(StrEnum):
    DECLARED = "declared"
    INFERRED = "inferred"
    """From an unmistakable suffix or phrase. The gate converts by it."""
    HINTED = "hinted"
    """From a weak hint. The gate never converts by it, and refuses a number where the other side hints otherwise."""


@dataclass(frozen=True, slots=True)
class FieldUnit:
    text: str
    """As `units.read_unit` reads it: plain text, a QUDT or OM IRI, `ucum:CODE` or `unece:CODE`."""
    basis: UnitBasis = UnitBasis.DECLARED
    clue: str = ""
    """What an inferred or hinted unit was read from, such as `the suffix _ms`."""
    difference: bool = False
    """Whether the field says that its temperature is a difference rather than a reading."""
