"""Checks a single value against one side's constraints. Each check raises `SemanticError` to reject."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from semantic import limits
from semantic._util.work_budget import too_slow
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Bound, Json, Kind, Scalar
from semantic.model.content import NUMBERS, identity_of
from semantic.model.text_formats import FORMATS, read_moment
from semantic.model.wording import show
from semantic.units import Unit, conversion, exact, exact_digits, read_quantity, read_unit
from semantic.units.unit import GAUGE_PRESSURE

from .field_spec import FieldSpec

_QUOTED_JSON = re.compile(r"[\[{]|(?:true|false|-?[0-9.]+)\Z")
_XSD_NUMERAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class Amount(NamedTuple):
    number: Fraction
    unit: Unit | None = None


SentScalar: TypeAlias = Amount | str | bool


def is_quantity_object(value: Json) -> bool:
    return isinstance(value, dict) and value.keys() == {"value", "unit"}


def allows_null(spec: FieldSpec) -> bool:
    declared = spec.type
    if declared.nullable or any(choice.value is None for choice in declared.choices or ()):
        return True
    if declared.kind is Kind.LIST:
        return not declared.demands_array and allows_null(spec.item)
    return any(map(allows_null, spec.options))


def wrong_type(spec: FieldSpec, value: Json) -> SemanticError:
    return SemanticError(Code.WRONG_TYPE, f"{spec} must be {spec.expects}, not {show(value)}{_fix(spec, value)}")


def _fix(spec: FieldSpec, value: Json) -> str:
    """Advice for the mistakes that language models make most."""
    if value is None:
        return "; where there is no value, leave it out"
    if isinstance(value, str) and spec.kind is not Kind.TEXT and _QUOTED_JSON.match(value):
        return "; send it as JSON, without quotes"
    if isinstance(value, dict) and spec.type.is_numeric:
        return '; a quantity has just two keys, a number and text, as in {"value": 5, "unit": "km"}'
    return ""


def read_scalar(spec: FieldSpec, value: Json, *, difference: bool = False) -> SentScalar:
    """Checks a sent value against the sender's spec, and gives it with a number made exact and paired with its unit."""
    if spec.type.is_numeric:
        return _read_amount(spec, value, difference)
    if spec.kind is Kind.TEXT and isinstance(value, str):
        check_choice(spec, value)
        check_text(spec, value)
        return value
    if spec.kind is Kind.BOOLEAN and isinstance(value, bool):
        check_choice(spec, value)
        return value
    raise wrong_type(spec, value)


def check_text(spec: FieldSpec, text: str) -> None:
    declared = spec.type
    if declared.format and not FORMATS[declared.format].fits(text):
        raise wrong_type(spec, text)
    fits = declared.min_length <= len(text) <= (len(text) if declared.max_length is None else declared.max_length)
    if not (fits and _matches(spec, text) and _text_within_bounds(spec, text)):
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} must be {spec.expects}, not {show(text)}")


def check_number(spec: FieldSpec, number: Fraction) -> None:
    """The number is in the side's own unit."""
    declared = spec.type
    fits = all(
        _respects(number, bound.value, bound, sign)
        for bound, sign in ((declared.minimum, 1), (declared.maximum, -1))
        if bound and not isinstance(bound.value, str)
    )
    if not fits or (declared.multiple_of and number % declared.multiple_of) or not declared.has_digits_for(number):
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} must be {spec.expects}, not {show_amount(number, spec.unit)}")


def check_items(spec: FieldSpec, items: Sequence[Json]) -> None:
    declared = spec.type
    if not items and declared.min_items and not declared.demands_array:
        raise SemanticError(Code.MISSING_FIELD, f"{spec} needs a value: {spec.expects}")
    if not declared.min_items <= len(items) <= (len(items) if declared.max_items is None else declared.max_items):
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} must be {spec.expects}, and has {len(items)}")
    if declared.unique and len(set(map(identity_of, items))) < len(items):
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} may not hold a value twice")


def show_amount(number: Json, unit: Unit | None) -> str:
    return f"{show(number)} {unit.symbol}" if unit else show(number)


def _read_amount(spec: FieldSpec, value: Json, difference: bool) -> Amount:
    number, unit = _read_number_and_unit(spec, value, difference)
    in_own_unit = number
    if unit and spec.unit:
        unit = unit.as_gauge() if spec.unit.dimensions == GAUGE_PRESSURE else unit
        try:
            in_own_unit = conversion(unit, spec.unit).apply(number)
        except SemanticError as error:
            raise SemanticError(error.code, f"{spec} is in {spec.unit.symbol}: {error.detail}") from None
    # A quantity in another unit need only come out whole for the receiver.
    if spec.kind is Kind.INTEGER and number.denominator != 1 and unit in (None, spec.unit):
        raise SemanticError(
            Code.PRECISION_LOSS if unit else Code.WRONG_TYPE, f"{spec} must be {spec.expects}, not {show(number)}"
        )
    check_choice(spec, in_own_unit)
    check_number(spec, in_own_unit)
    return Amount(number, unit or spec.unit)


def _read_number_and_unit(spec: FieldSpec, value: Json, difference: bool) -> tuple[Fraction, Unit | None]:
    try:
        if isinstance(value, NUMBERS):
            return exact(value), None
        if isinstance(value, str):
            if spec.takes_digits and len(value) <= limits.NUMBER_DIGITS and _XSD_NUMERAL.fullmatch(value):
                return exact_digits(value), None
            number, unit = read_quantity(value, difference=difference)
            if unit:
                return number, unit
        elif is_quantity_object(value) and isinstance(value["value"], NUMBERS) and isinstance(value["unit"], str):
            return exact(value["value"]), read_unit(value["unit"], difference=difference)
    except SemanticError as error:
        raise SemanticError(error.code, f"{spec} must be {spec.expects}: {error.detail}") from None
    raise wrong_type(spec, value)


def check_choice(spec: FieldSpec, value: Scalar | Fraction) -> None:
    choices = spec.type.choices
    if choices is not None and identity_of(value) not in (identity_of(choice.value) for choice in choices):
        words = (choice.value for choice in choices if isinstance(choice.value, str))
        hint = did_you_mean(value, words) if isinstance(value, str) else ""
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} must be {spec.expects}, not {show(value)}{hint}")


def _matches(spec: FieldSpec, text: str) -> bool:
    try:
        return all(pattern.matches(text) for pattern in spec.type.patterns)
    except TimeoutError:
        raise SemanticError(Code.OUT_OF_RANGE, f"{spec} {too_slow()}") from TimeoutError()


def _text_within_bounds(spec: FieldSpec, text: str) -> bool:
    for bound, sign in ((spec.type.minimum, 1), (spec.type.maximum, -1)):
        if bound and isinstance(bound.value, str):
            (position, zoned), (edge, edge_zoned) = (_position(each, spec.type.format) for each in (text, bound.value))
            # A time without an offset may lie 14 hours either way, so it must clear the bound by that much.
            doubt = 0 if zoned == edge_zoned else 14 * 3600
            if not _respects(position - sign * doubt, edge, bound, sign):
                return False
    return True


def _position(text: str, format: str | None) -> tuple[Fraction, bool]:
    """Where ordered text lies on its scale, and whether it names an offset."""
    if format == "duration":
        number, unit = read_quantity(text)
        return conversion(unit or read_unit("1"), read_unit("s")).apply(number), True
    for form in ("local-date-time", "zoned-date", "local-time"):
        for start_of_period in (text, f"{text}-01", f"{text}-01-01"):
            if moment := read_moment(start_of_period, form):
                return moment.seconds, moment.has_offset
    raise SemanticError(Code.OUT_OF_RANGE, f"{show(text)} can't be compared with the field's bound")


def _respects(number: Fraction, edge: Fraction, bound: Bound, sign: int) -> bool:
    distance = (number - edge) * sign
    return distance > 0 if bound.exclusive else distance >= 0
