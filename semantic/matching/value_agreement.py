"""How far two fields agree in datatype, unit, enumeration and bounds."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from semantic.errors import SemanticError
from semantic.model import Field, Kind, ValueType
from semantic.units import Unit, conversion, read_unit

from .words import stems


class Agreement(Enum):
    UNKNOWN = auto()
    SAME = auto()
    DIFFERENT = auto()
    """The gate needs a rule to convert one into the other, but they may well hold the same fact."""
    CLASH = auto()


@dataclass(frozen=True, slots=True)
class ValueAgreement:
    datatype: Agreement
    unit: Agreement
    choices: float | None
    """The share of the shorter enumeration that the other has, where both are enumerations."""
    same_format: bool
    same_bounds: bool
    same_number: bool
    """Both hold a list, or both one value."""


def compare_values(one: Field, other: Field) -> ValueAgreement:
    value, other_value = one.value.element, other.value.element
    bounds = value.minimum, value.maximum
    return ValueAgreement(
        datatype=_datatype_fit(value, other_value),
        unit=_unit_fit(one, other),
        choices=_shared_choices(value, other_value),
        same_format=value.format is not None and value.format == other_value.format,
        same_bounds=bounds[1] is not None and bounds == (other_value.minimum, other_value.maximum),
        same_number=(one.value.kind is Kind.LIST) == (other.value.kind is Kind.LIST),
    )


def family(value: ValueType) -> Kind:
    return Kind.NUMBER if value.is_numeric else value.kind


def unit_of(field: Field) -> Unit | None:
    """None also for a unit that can't be read. Loading has warned of that."""
    return read_if_unit(field.unit.text, field.unit.difference) if field.unit else None


@lru_cache(maxsize=1024)
def read_if_unit(text: str, difference: bool = False) -> Unit | None:
    try:
        return read_unit(text, difference=difference)
    except SemanticError:
        return None


def _datatype_fit(one: ValueType, other: ValueType) -> Agreement:
    families = {family(one), family(other)}
    if families & {Kind.ANY, Kind.UNION}:
        return Agreement.UNKNOWN
    if len(families) == 1:
        return Agreement.DIFFERENT if one.format and other.format and one.format != other.format else Agreement.SAME
    return Agreement.DIFFERENT if families == {Kind.TEXT, Kind.NUMBER} else Agreement.CLASH


def _unit_fit(one: Field, other: Field) -> Agreement:
    if not (one.unit or other.unit) or one.names_unit or other.names_unit:
        return Agreement.UNKNOWN
    unit, other_unit = unit_of(one), unit_of(other)
    if unit is None or other_unit is None:
        return Agreement.DIFFERENT
    return Agreement.SAME if are_convertible(unit, other_unit) else Agreement.CLASH


@lru_cache(maxsize=4096)
def are_convertible(one: Unit, other: Unit) -> bool:
    try:
        conversion(one, other)
    except SemanticError:
        return False
    return True


def _shared_choices(one: ValueType, other: ValueType) -> float | None:
    if not (one.choices and other.choices):
        return None
    ones, others = ({stems(str(choice.value)) for choice in value.choices or ()} for value in (one, other))
    return len(ones & others) / min(len(ones), len(others))
