"""Types as sets of values: their intersection, their union, and whether anything is left."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Bound, Choice, Kind, Scalar, ValueType

IsA: TypeAlias = Callable[[str, str], bool]
Meet: TypeAlias = Callable[[str, str], str]
"""Gives the concept of what is of both."""

ANYTHING = ValueType()
"""Any value but null, which RDF lacks."""
NOTHING = ValueType(choices=())

_KINDS = {str: Kind.TEXT, bool: Kind.BOOLEAN, int: Kind.INTEGER, float: Kind.NUMBER}


def enumeration(choices: Iterable[Choice]) -> ValueType:
    distinct = tuple({(choice_key(choice), choice.iri): choice for choice in choices}.values())
    kinds = {_KINDS.get(type(choice.value), Kind.ANY) for choice in distinct}
    kinds = {Kind.NUMBER} if kinds == {Kind.INTEGER, Kind.NUMBER} else kinds
    return ValueType(kinds.pop() if len(kinds) == 1 else Kind.ANY, choices=distinct)


def either(options: Iterable[ValueType], *, exactly_one: bool = False) -> ValueType:
    left = [option for option in options if option is not NOTHING]
    if not exactly_one:
        parts = (
            each.options if each.kind is Kind.UNION and not (each.exactly_one or each.has_residue) else [each]
            for each in left
        )
        left = list(dict.fromkeys(part for several in parts for part in several))
        if ANYTHING in left:
            return ANYTHING
        if len(left) > 1 and all(option.choices and option == enumeration(option.choices) for option in left):
            return enumeration(choice for option in left for choice in option.choices or ())
    if len(left) < 2:
        return left[0] if left else NOTHING
    return ValueType(Kind.UNION, options=tuple(left), exactly_one=exactly_one)


def both(
    far: ValueType, near: ValueType, is_a: IsA, spend: Callable[[int], None], meet: Meet | None = None
) -> ValueType:
    """The values of both types. Of two concepts, it keeps the narrower, or else their `meet`, or else the nearer."""
    if far is ANYTHING or near is ANYTHING or far is near:
        return near if far is ANYTHING else far
    if far.has_residue or near.has_residue:
        common = both(far.compiled, near.compiled, is_a, spend, meet)
        return replace(
            common,
            assertions=tuple(dict.fromkeys(far.assertions + near.assertions + common.assertions)),
            unenforceable=tuple(dict.fromkeys(far.unenforceable + near.unenforceable + common.unenforceable)),
        )
    spend(1 + len(far.choices or ()) // 10)
    if far.kind is Kind.UNION and far == near:
        return far
    if far.kind is Kind.UNION and near.kind is not Kind.OBJECT:
        return either((both(option, near, is_a, spend, meet) for option in far.options), exactly_one=far.exactly_one)
    if near.kind is Kind.UNION:
        return either((both(far, option, is_a, spend, meet) for option in near.options), exactly_one=near.exactly_one)
    if Kind.OBJECT in (far.kind, near.kind):
        return _narrower_object(far, near, is_a, meet)
    kinds = {far.kind, near.kind} - {Kind.ANY}
    formats = {far.format, near.format} - {None}
    kinds = {Kind.INTEGER} if kinds == {Kind.INTEGER, Kind.NUMBER} else kinds
    formats = {"date-time"} if formats == {"date-time", "local-date-time"} else formats
    if len(kinds) > 1 or len(formats) > 1:
        return NOTHING
    format = formats.pop() if formats else None
    return replace(
        far if far.kind is Kind.LIST else near,
        kind=kinds.pop() if kinds else Kind.ANY,
        nullable=far.nullable and near.nullable,
        choices=_common_choices(far.choices, near.choices),
        format=format,
        patterns=tuple(dict.fromkeys(far.patterns + near.patterns)),
        min_length=max(far.min_length, near.min_length),
        max_length=least_of(far.max_length, near.max_length),
        minimum=_tighter(far.minimum, near.minimum, format, 1),
        maximum=_tighter(far.maximum, near.maximum, format, -1),
        multiple_of=common_multiple(far.multiple_of, near.multiple_of),
        total_digits=least_of(far.total_digits, near.total_digits),
    )


def least_of(first: int | None, second: int | None) -> int | None:
    return second if first is None else first if second is None else min(first, second)


def amount(bound: Bound, format: str | None) -> Fraction | None:
    """A bound as a number (seconds, for a time or duration), or None if it does not fit the format."""
    if not isinstance(bound.value, str):
        return None if format else bound.value
    if format == "duration":
        try:
            seconds, unit = units.read_quantity(bound.value)
            return units.conversion(unit, units.read_unit("s")).apply(seconds) if unit else None
        except SemanticError:
            return None
    text = bound.value + {"year": "-01-01", "year-month": "-01"}.get(format or "", "")
    from semantic.model.text_formats import read_moment

    moments = (read_moment(text, name) for name in ("local-date-time", "zoned-date", "local-time"))
    return next((moment.seconds for moment in moments if moment), None)


def unit_conversion(source: str, target: str, *, difference: bool) -> "units.Conversion | None":
    """None where a unit can't be read, or the two measure different things."""
    try:
        return units.conversion(*(units.read_unit(text, difference=difference) for text in (source, target)))
    except SemanticError:
        return None


def converted(value: ValueType, conversion: "units.Conversion") -> ValueType:
    """The type with its bounds and listed numbers in another unit."""

    def bound(end: Bound | None) -> Bound | None:
        return replace(end, value=conversion.apply(end.value)) if end and not isinstance(end.value, str) else end

    def choice(each: Choice) -> Choice:
        is_number = isinstance(each.value, int | float) and not isinstance(each.value, bool)
        return Choice(units.plain(conversion.apply(units.exact(each.value)))) if is_number else each  # type: ignore[arg-type]

    if value is ANYTHING:
        return value
    return replace(
        value,
        minimum=bound(value.minimum),
        maximum=bound(value.maximum),
        choices=value.choices and tuple(map(choice, value.choices)),
        options=tuple(converted(option, conversion) for option in value.options),
    )


def is_empty(value: ValueType) -> bool:
    """Whether the bounds, lengths, counts or choices exclude every value but null."""
    if value.kind is Kind.UNION:
        return all(is_empty(option) for option in value.options)
    if value.kind is Kind.LIST:
        too_many = value.max_items is not None and value.min_items > value.max_items
        return too_many or (value.item is not None and not value.item.nullable and is_empty(value.item))
    if value.choices is not None:
        return not any(within(value, choice.value) for choice in value.choices)
    if value.max_length is not None and value.min_length > value.max_length:
        return True
    return not _has_room(value, value.minimum, value.maximum)


def within(value: ValueType, scalar: Scalar) -> bool:
    """Whether a scalar is of the type's kind, and keeps to its lengths and bounds."""
    if scalar is None or isinstance(scalar, bool):
        return scalar is None or value.kind in (Kind.ANY, Kind.BOOLEAN)
    if isinstance(scalar, str):
        longest = len(scalar) if value.max_length is None else value.max_length
        fits, point = value.kind in (Kind.ANY, Kind.TEXT) and value.min_length <= len(scalar) <= longest, Bound(scalar)
    else:
        try:
            fits, point = value.kind in (Kind.ANY, Kind.INTEGER, Kind.NUMBER), Bound(units.exact(scalar))
        except SemanticError:
            return False
    if not fits or (isinstance(scalar, str) and not value.format):
        return fits
    ends = ((value.minimum, point), (point, value.maximum), (point, point))
    return all(_has_room(value, low, high) for low, high in ends)


def step_of(value: ValueType) -> Fraction | None:
    """What every number of the type is a multiple of."""
    return common_multiple(value.multiple_of, Fraction(1) if value.kind is Kind.INTEGER else None)


def _has_room(value: ValueType, minimum: Bound | None, maximum: Bound | None) -> bool:
    if minimum is None or maximum is None:
        return True
    low, high = amount(minimum, value.format), amount(maximum, value.format)
    if low is None or high is None:
        return True
    if step := step_of(value):
        first = (low // step + 1 if minimum.exclusive else math.ceil(low / step)) * step
        return first < high or (first == high and not maximum.exclusive)
    return low < high or (low == high and not minimum.exclusive and not maximum.exclusive)


def _narrower_object(far: ValueType, near: ValueType, is_a: IsA, meet: Meet | None) -> ValueType:
    if far.kind is Kind.UNION:
        objects = [option for option in far.options if option.kind is Kind.OBJECT]
        below = [option for option in objects if is_a(option.concept or "", near.concept or "")]
        if below or not meet or any(is_a(near.concept or "", option.concept or "") for option in objects):
            return either(below) if below else near if objects else NOTHING
        return either(_narrower_object(option, near, is_a, meet) for option in objects)
    if far.kind is near.kind:
        if not near.concept or is_a(far.concept or "", near.concept):
            return far
        if meet and far.concept and not is_a(near.concept, far.concept):
            return replace(near, concept=meet(far.concept, near.concept))
        return near
    thing, other = (far, near) if far.kind is Kind.OBJECT else (near, far)
    if other.choices is None:
        return thing if other.kind is Kind.ANY else NOTHING
    # Individuals that are listed by name stand for their class.
    return other if all(choice.iri for choice in other.choices) else NOTHING


def choice_key(choice: Choice) -> tuple[bool, Scalar]:
    return isinstance(choice.value, bool), choice.value


def _common_choices(far: tuple[Choice, ...] | None, near: tuple[Choice, ...] | None) -> tuple[Choice, ...] | None:
    if far is None or near is None:
        return near if far is None else far
    allowed = {choice_key(choice): choice for choice in far}
    common = (choice for choice in near if choice_key(choice) in allowed)
    return tuple(each if each.labels else replace(each, labels=allowed[choice_key(each)].labels) for each in common)


def _tighter(first: Bound | None, second: Bound | None, format: str | None, sign: int) -> Bound | None:
    if first is None or second is None:
        return first or second
    return max(second, first, key=lambda bound: (sign * (amount(bound, format) or 0), bound.exclusive))


def common_multiple(first: Fraction | None, second: Fraction | None) -> Fraction | None:
    if first is None or second is None:
        return first or second
    return Fraction(math.lcm(first.numerator, second.numerator), math.gcd(first.denominator, second.denominator))
