"""What two fields hold: datatypes, units, enumerations and bounds."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from semantic.errors import SemanticError
from semantic.model import Field, Kind, ValueType
from semantic.units import Unit, conversion, read_unit

from .words import stems


class Fit(Enum):
    UNKNOWN = auto()
    SAME = auto()
    DIFFERENT = auto()
    """The gate can't carry one into the other without a rule, yet vendors do differ so over one fact."""
    CLASH = auto()


@dataclass(frozen=True, slots=True)
class ValueFit:
    datatype: Fit
    unit: Fit
    choices: float | None
    """The share of the shorter enumeration that the other has, where both are enumerations."""
    same_format: bool
    same_bounds: bool
    same_number: bool
    """Both hold a list, or both one value."""


def compare_values(one: Field, other: Field) -> ValueFit:
    value, other_value = one.value.element, other.value.element
    bounds = value.minimum, value.maximum
    return ValueFit(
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
    """None also for a unit that can't be read, of which loading has warned."""
    return read_if_unit(field.unit.text, field.unit.difference) if field.unit else None


@lru_cache(maxsize=1024)
def read_if_unit(text: str, difference: bool = False) -> Unit | None:
    try:
        return read_unit(text, difference=difference)
    except SemanticError:
        return None


def _datatype_fit(one: ValueType, other: ValueType) -> Fit:
    families = {family(one), family(other)}
    if families & {Kind.ANY, Kind.UNION}:
        return Fit.UNKNOWN
    if len(families) == 1:
        return Fit.DIFFERENT if one.format and other.format and one.format != other.format else Fit.SAME
    return Fit.DIFFERENT if families == {Kind.TEXT, Kind.NUMBER} else Fit.CLASH


def _unit_fit(one: Field, other: Field) -> Fit:
    if not (one.unit or other.unit):
        return Fit.UNKNOWN
    unit, other_unit = unit_of(one), unit_of(other)
    if unit is None or other_unit is None:
        return Fit.DIFFERENT
    return Fit.SAME if are_convertible(unit, other_unit) else Fit.CLASH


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
