"""Quantity nodes: objects that stand for one number and its unit."""

from dataclasses import dataclass
from enum import StrEnum

from semantic.units import Notation, is_unit_iri

from .values import Kind, ValueType


class Companion(StrEnum):
    """What a key beside a node's number says, in whichever vocabulary."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    UNCERTAINTY = "uncertainty"
    """A difference, in the node's unit."""
    STANDARD_UNCERTAINTY = "standard uncertainty"
    RELATIVE_UNCERTAINTY = "relative uncertainty"
    TIME = "time"


@dataclass(frozen=True, slots=True)
class ListedUnit:
    name: str
    """On the wire."""
    text: str
    """As `units.read_unit` reads it, if it can."""
    iri: str | None = None


@dataclass(frozen=True, slots=True)
class UnitKey:
    name: str
    notation: Notation
    required: bool = False
    listed: tuple[ListedUnit, ...] = ()
    """Empty where it takes any unit."""
    default: str | None = None


@dataclass(frozen=True, slots=True)
class QuantityNode:
    """Which of a concept's fields hold what. Of several keys for one thing, the first is written."""

    number_keys: tuple[str, ...]
    number: ValueType
    unit_keys: tuple[UnitKey, ...]
    companions: tuple[tuple[str, Companion], ...] = ()
    kinds: tuple[str, ...] = ()
    """The IRIs of the quantity kinds that it fixes."""

    @property
    def listed(self) -> tuple[ListedUnit, ...]:
        return self.unit_keys[0].listed if self.unit_keys else ()

    @property
    def fixed_unit(self) -> str | None:
        return self.listed[0].text if len(self.listed) == 1 else None

    @property
    def own_keys(self) -> tuple[str, ...]:
        """Those of the number and its unit."""
        return (*self.number_keys, *(key.name for key in self.unit_keys))


def lists_units(value: ValueType) -> bool:
    """Whether it is an enumeration of QUDT's or OM's units."""
    choices = value.element.choices
    return bool(choices) and all(is_unit_iri(each.iri or str(each.value)) for each in choices or ())


def number_type(value: ValueType) -> ValueType | None:
    """The numbers, or else the digits, that a node's field takes."""
    element = value if value.demands_array else value.element
    if element.kind is Kind.UNION:
        options = [each for option in element.options if (each := number_type(option))]
        return min(options, key=lambda each: (each.kind is not Kind.NUMBER, not each.is_numeric), default=None)
    if element.kind is Kind.ANY:
        return ValueType(Kind.NUMBER, choices=element.choices, minimum=element.minimum, maximum=element.maximum)
    is_digits = element.kind is Kind.TEXT and not element.format and element.choices is None
    return element if element.is_numeric or is_digits else None
