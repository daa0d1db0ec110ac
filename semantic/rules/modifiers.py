"""The keys that kinds of rule share: conditions, tables, units, times, scaling, rounding, casts and letter case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, ValueType
from semantic.model.wording import describe_type, show
from semantic.units import Conversion

from .conditions import UNLESS, WHEN, Condition
from .keys import CONSTANT, NUMBER, UNIT, FileValue, KeyType, one_of, rule_key, two_of, whole_number
from .operand import Operand
from .rounding import Rounding, rounded
from .tables import TABLE, ValueTable
from .time_patterns import TimePattern
from .times import FORMAT, ZONE, TimeConversion, TimeFormat


class Cast(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    INTEGER = "integer"


class LetterCase(StrEnum):
    UPPER = "upper"
    LOWER = "lower"


def _read_scale(scale: FileValue) -> Json:
    if not (factor := NUMBER.read(scale)):
        raise scale.error("a scale of 0 loses the value; set a constant with `to` and `value`")
    return factor


def _read_members(members: FileValue) -> tuple[tuple[str, Json], ...]:
    if not (members.value and isinstance(members.value, dict)):
        raise members.error(f"`{members.key}` gives fields and their values, not {members}")
    return tuple(CONSTANT.read(members).items())


_SCALE = KeyType(_read_scale, {**NUMBER.schema, "not": {"const": 0}})
_MEMBERS = KeyType(_read_members, {"type": "object", "minProperties": 1})
_PLACES = whole_number(limits.RULE_PLACES)
_CAST_KINDS = {Cast.TEXT: Kind.TEXT, Cast.NUMBER: Kind.NUMBER, Cast.INTEGER: Kind.INTEGER}

_UNITS = "{from: /weight, to: /grams, from_unit: kg, to_unit: g}"
_SCALING = "{from: /level, to: /percent, scale: 100/255, offset: 0}"
_TIMES = '{from: /at, to: /sent, from_format: "%Y-%m-%d %H:%M", from_zone: Europe/Berlin, to_format: epoch-s}'
_LOCAL_TIMES = '{from: /at, to: /day, to_format: "%d.%m.%Y", to_zone: Europe/Berlin, round: down}'
_ROUNDING = "{from: /price, to: /price, round: nearest, places: 2}"


@dataclass(frozen=True)
class Modifiers:
    when: tuple[Condition, ...] = rule_key(
        WHEN,
        "Applies the rule only if each pointer is present and not null, and each `pointer: value` holds.",
        "{from: /items/*/id, to: /open/*, when: {/items/*/state: open}}",
        (),
    )
    """With the conditions of `unless`, negated."""
    unless: None = rule_key(
        UNLESS,
        "Applies the rule only if none of these conditions holds.",
        "{to: /kind, value: plain, unless: [/html, {/rich: true}]}",
    )
    values: ValueTable | None = rule_key(
        TABLE,
        "Translates by a table such as `{OPEN: opened}`, and rejects other values.",
        "{from: /state, to: /status, values: {OPEN: opened}}",
    )
    from_unit: str | None = rule_key(UNIT, "Supplies or corrects the sender's unit.", _UNITS)
    to_unit: str | None = rule_key(UNIT, "Supplies or corrects the receiver's unit.", _UNITS)
    from_format: TimeFormat | TimePattern | None = rule_key(FORMAT, "The sender's time format.", _TIMES)
    to_format: TimeFormat | TimePattern | None = rule_key(FORMAT, "The receiver's time format.", _TIMES)
    from_zone: tzinfo | None = rule_key(ZONE, "The IANA zone of a time that has no offset.", _TIMES)
    to_zone: tzinfo | None = rule_key(ZONE, "The receiver's IANA zone.", _LOCAL_TIMES)
    scale: Fraction | None = rule_key(_SCALE, "Multiplies by a decimal or a fraction such as `100/255`.", _SCALING)
    offset: Fraction | None = rule_key(NUMBER, "Adds a number, after `scale`.", _SCALING)
    round: Rounding | None = rule_key(
        one_of(Rounding),
        "Rounds `nearest` (ties away from 0), `down` or `up`, to `places`, the receiver's `multipleOf` or an integer.",
        _ROUNDING,
    )
    places: int | None = rule_key(_PLACES, "Limits the decimal places. A string is padded to that many.", _ROUNDING)
    min_places: int | None = rule_key(
        _PLACES,
        "Writes a string with at least this many decimal places.",
        "{from: /weight, to: /Weight, min_places: 1}",
    )
    wrap: tuple[Fraction, Fraction] | None = rule_key(
        two_of(NUMBER, "the end that a value may have and the one that it may not"),
        "Wraps an angle into a range such as `[0, 360]`, which excludes its second end.",
        "{from: /heading, to: /yaw, wrap: [-180, 180]}",
    )
    cast: Cast | None = rule_key(
        one_of(Cast),
        "Casts to `text`, `number` or `integer`. Use it if the receiver's schema leaves the type open.",
        "{from: /id, to: /id, cast: text}",
    )
    case: LetterCase | None = rule_key(
        one_of(LetterCase), "Converts to `upper` or `lower` case.", "{from: /currency, to: /currency, case: upper}"
    )
    beside: tuple[tuple[str, Json], ...] = rule_key(
        _MEMBERS,
        "Sets constants such as `{type: text}` in the object that gets the value.",
        "{from: /html, to: /content/-/value, beside: {type: text/html}}",
        (),
    )

    def check_modifiers(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        if self.times:
            yield from self.times.check(sources, targets)
            if self.rescales or self.wrap or self.min_places is not None:
                yield "a time can't take `scale`, `offset`, `wrap` or `min_places`; its formats and zones are enough"
            if self.places is not None and (not self.round or isinstance(self.to_format, TimePattern)):
                yield "for a time, `places` needs `round`, and is not for a pattern, which gives its own"
        if self.wrap and self.wrap[0] == self.wrap[1]:
            yield "`wrap` needs two different ends, as in [0, 360]"
        if self.case and (self.values or self.converts):
            yield "`case` is for text that is otherwise moved as it is"
        if None not in (self.places, self.min_places) and (self.min_places or 0) > (self.places or 0):
            yield "`min_places` is more than `places`"
        if self.min_places is not None and self.delivered_kind is not Kind.TEXT:
            yield "`min_places` writes text, and `cast` asks for a number"
        for target in targets if self.delivered_kind else ():
            if not self.fits_cast(target.type.element):
                yield f"{target.name} is {describe_type(target.type)}, and the rule gives it another kind of value"

    @property
    def converts(self) -> bool:
        """Whether it says how to convert the sender's number or time."""
        return bool(self.from_unit or self.rescales or self.shapes_number or self.retimes)

    @property
    def interprets(self) -> bool:
        """Whether it says what the value stands for: by a unit, a format, a scale, a range, a case or a table."""
        return bool(self.values or self.names_a_unit or self.rescales or self.retimes or self.wrap or self.case)

    @property
    def alters(self) -> bool:
        """Whether any of those but the unit makes another value of some value."""
        is_rescaled = self.scale not in (None, 1) or bool(self.offset)
        is_looked_up = self.values and not self.values.changes_nothing
        return bool(is_rescaled or is_looked_up or self.wrap or self.case or (self.times and self.times.alters))

    @property
    def names_a_unit(self) -> bool:
        return bool(self.from_unit or self.to_unit)

    @property
    def rescales(self) -> bool:
        return self.scale is not None or self.offset is not None

    def rescaled(self, between_units: Conversion) -> Conversion:
        scale = Fraction(1) if self.scale is None else self.scale
        return Conversion(between_units.scale * scale, between_units.offset * scale + (self.offset or 0))

    @property
    def shapes_number(self) -> bool:
        """Whether it does more to a number than convert it."""
        return bool(self.round or self.wrap) or self.places is not None or self.min_places is not None

    def step_for(self, receiver: ValueType) -> Fraction | None:
        """What a delivered number is a multiple of: by `places`, the receiver's `multipleOf`, or else 1."""
        if self.places is not None:
            return Fraction(1, 10**self.places)
        if not self.round:
            return None
        step = receiver.multiple_of or Fraction(1)
        return Fraction(step.numerator) if receiver.kind is Kind.INTEGER else step

    def shaped(self, number: Fraction, step: Fraction | None) -> Fraction:
        """Rounded and wrapped.

        >>> Modifiers(round=Rounding.NEAREST, wrap=(0, 360)).shaped(Fraction("-0.4"), Fraction(1))
        Fraction(0, 1)
        """
        number = self._wrapped(rounded(self._wrapped(number), step, self.round))
        if step and number % step:
            detail = f"{show(number)} is not a multiple of {show(step)}; send fewer places, or add `round` to the rule"
            raise SemanticError(Code.PRECISION_LOSS, detail)
        return number

    def padded(self, digits: str) -> str:
        """A number's text, with the zeros that `min_places` or `places` asks for."""
        least = self.places if self.min_places is None else self.min_places
        whole, _, fraction = digits.partition(".")
        return f"{whole}.{fraction.ljust(least, '0')}" if least else digits

    def recased(self, text: str) -> str:
        return text if self.case is None else text.upper() if self.case is LetterCase.UPPER else text.lower()

    @property
    def delivered_kind(self) -> Kind | None:
        if self.cast:
            return _CAST_KINDS[self.cast]
        return None if self.min_places is None else Kind.TEXT

    def fits_cast(self, receiver: ValueType) -> bool:
        if receiver.kind is Kind.UNION:
            return any(self.fits_cast(option.element) for option in receiver.options)
        kind = self.delivered_kind
        return kind is None or receiver.kind in (kind, Kind.ANY) or (receiver.is_numeric and kind is not Kind.TEXT)

    @property
    def retimes(self) -> bool:
        return bool(self.from_format or self.to_format or self.from_zone or self.to_zone)

    @cached_property
    def times(self) -> TimeConversion | None:
        formats = self.from_format or TimeFormat.ISO8601, self.to_format or TimeFormat.ISO8601
        return TimeConversion(*formats, self.from_zone, self.to_zone, self.round) if self.retimes else None

    def _wrapped(self, number: Fraction) -> Fraction:
        return (number - self.wrap[0]) % (self.wrap[1] - self.wrap[0]) + self.wrap[0] if self.wrap else number
