"""The keys that kinds of rule share: conditions, value tables, units, time formats, scaling and rounding."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Scalar, ValueType
from semantic.model.content import identity_of
from semantic.model.pointers import Pointer, is_index
from semantic.model.text_formats import read_instant, write_moment
from semantic.model.wording import listing, show
from semantic.units import Conversion, read_quantity

from .keys import CONSTANT, NUMBER, POINTER, UNIT, FileValue, KeyType, one_of, rule_key

_WRITABLE_SECONDS = (-62_135_596_800, 253_402_300_799)


class Operand(NamedTuple):
    """A field that a rule reads or writes."""

    name: str
    type: ValueType


class Condition(NamedTuple):
    """Holds where the pointer is present and not null or, if `compares`, has that value."""

    pointer: Pointer
    compares: bool = False
    value: Json = None

    def check(self, field: Operand) -> Iterator[str]:
        """Why it could never hold, as where YAML read an unquoted code as a number."""
        value, declared = self.value, field.type.element
        if value is None or isinstance(value, dict | list):
            return
        if declared.kind is Kind.TEXT and not isinstance(value, str):
            yield f"{field.name} is text, and `when` compares it with {show(value)}; put the value in quotes"
        elif declared.kind is Kind.BOOLEAN and not isinstance(value, bool):
            yield f"{field.name} is true or false, and `when` compares it with {show(value)}"
        elif declared.is_numeric and (isinstance(value, bool) or not _is_quantity(value)):
            yield f"{field.name} is a number, and `when` compares it with {show(value)}"


def _is_quantity(value: Json) -> bool:
    try:
        return not isinstance(value, str) or bool(read_quantity(value))
    except SemanticError:
        return False


def _read_conditions(when: FileValue) -> tuple[Condition, ...]:
    if not when.value or not isinstance(when.value, dict):
        return (Condition(POINTER.read(when)),)
    return tuple(
        Condition(POINTER.read(replace(when[text], value=text)), True, CONSTANT.read(when[text])) for text in when.value
    )


@dataclass(frozen=True)
class ValueTable:
    rows: tuple[tuple[Scalar, Json], ...]
    """Pairs, because a dict would take `true` and `1` for one key."""
    spellings: tuple[str, ...]
    """Each key as it is written. YAML reads an unquoted 250.10 as a number, though the sender's code may be text."""

    @property
    def changes_nothing(self) -> bool:
        return all(identity_of(key) == identity_of(out) for key, out in self.rows)

    def __str__(self) -> str:
        return listing(
            show(key) if isinstance(key, str) else text
            for text, (key, _) in zip(self.spellings, self.rows, strict=True)
        )

    def look_up(self, value: Json, subject: object) -> Json:
        if isinstance(value, dict | list | tuple) or (key := identity_of(value)) not in self._results:
            detail = f"the rule's table for {subject} lacks {show(value)}; send one of {self}, or add a row"
            raise SemanticError(Code.UNALIGNED_VALUE, detail)
        return self._results[key]

    @cached_property
    def _results(self) -> dict[object, Json]:
        written = zip(self.spellings, self.rows, strict=True)
        by_text: dict[object, Json] = {text: out for text, (key, out) in written if key is not None}
        by_number: dict[object, Json] = {int(str(key)): out for key, out in self.rows if _is_whole_number(key)}
        return by_text | by_number | {identity_of(key): out for key, out in self.rows}


def _is_whole_number(key: Json) -> bool:
    return isinstance(key, str) and is_index(key) and str(int(key)) == key


def _read_table(table: FileValue) -> ValueTable:
    if not table.value or not isinstance(table.value, dict):
        raise table.error(f"`values` is a table such as {{OPEN: opened}}, not {table}")
    rows: dict[tuple[bool, Scalar], tuple[Scalar, Json]] = {}
    for text in table.value:
        key = CONSTANT.read(table[text].typed_key())
        if (isinstance(key, bool), key) in rows:
            raise table[text].error(f"the table has {show(key)} twice; put codes in quotes")
        rows[isinstance(key, bool), key] = key, CONSTANT.read(table[text])
    return ValueTable(tuple(rows.values()), tuple(table.value))


def _read_scale(scale: FileValue) -> Json:
    if not (factor := NUMBER.read(scale)):
        raise scale.error("a scale of 0 loses the value; set a constant with `to` and `value`")
    return factor


class TimeFormat(StrEnum):
    EPOCH_S = "epoch-s"
    EPOCH_MS = "epoch-ms"
    ISO8601 = "iso8601"


class Rounding(StrEnum):
    NEAREST = "nearest"
    DOWN = "down"
    UP = "up"


_TICKS_A_SECOND: dict[TimeFormat | None, int] = {TimeFormat.EPOCH_S: 1, TimeFormat.EPOCH_MS: 1000}
_CONDITIONS = KeyType(
    _read_conditions,
    {"anyOf": [POINTER.schema, {"type": "object", "minProperties": 1, "propertyNames": POINTER.schema}]},
)
_TABLE = KeyType(_read_table, {"type": "object", "minProperties": 1})
_SCALE = KeyType(_read_scale, {**NUMBER.schema, "not": {"const": 0}})


@dataclass(frozen=True)
class Modifiers:
    when: tuple[Condition, ...] = rule_key(
        _CONDITIONS,
        "Applies the rule only if this pointer is present and not null, or if each `pointer: value` holds.",
        (),
    )
    values: ValueTable | None = rule_key(_TABLE, "Maps the sender's values to the receiver's, and rejects any other.")
    from_unit: str | None = rule_key(UNIT, "The unit that the sender does not declare, or declares wrongly.")
    to_unit: str | None = rule_key(UNIT, "The unit that the receiver does not declare, or declares wrongly.")
    from_format: TimeFormat | None = rule_key(one_of(TimeFormat), "How the sender writes this time.")
    to_format: TimeFormat | None = rule_key(one_of(TimeFormat), "How the receiver reads this time.")
    scale: Fraction | None = rule_key(_SCALE, "Multiplies the value: a decimal, or a fraction such as 100/255.")
    offset: Fraction | None = rule_key(NUMBER, "Is added after `scale`.")
    round: Rounding | None = rule_key(
        one_of(Rounding),
        "Rounds to the receiver's `multipleOf` or a whole number; `nearest` takes ties away from zero.",
    )

    def check_modifiers(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        for name, declared in sources:
            if self.to_format and not self.from_format and declared.element.is_numeric:
                yield f"{name} is a number, so add from_format: epoch-s or epoch-ms"
        if self.from_format and not self.to_format and any(each.type.element.is_numeric for each in targets):
            yield f"{targets[0].name} is a number, so add to_format: epoch-s or epoch-ms"
        if self.rescales and self.retimes:
            yield "a time can't take `scale` or `offset`; from_format and to_format are enough"

    @property
    def converts(self) -> bool:
        """Whether it says how to convert the sender's number or time."""
        return bool(self.from_unit or self.rescales or self.rounds or self.retimes)

    @property
    def interprets(self) -> bool:
        """Whether it says what the value stands for: by a unit, a format, a scale or a table."""
        return bool(self.values or self.names_a_unit or self.rescales or self.retimes)

    @property
    def alters(self) -> bool:
        """Whether its format, scale or table makes another value of some value."""
        is_rescaled = self.scale not in (None, 1) or bool(self.offset)
        is_retimed = (self.from_format or TimeFormat.ISO8601) != (self.to_format or TimeFormat.ISO8601)
        return is_rescaled or is_retimed or bool(self.values and not self.values.changes_nothing)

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
    def rounds(self) -> bool:
        return self.round is not None

    def step_for(self, receiver: ValueType) -> Fraction | None:
        """What it rounds to: the receiver's `multipleOf`, or else a whole number."""
        if not self.rounds:
            return None
        step = receiver.multiple_of or Fraction(1)
        return Fraction(step.numerator) if receiver.kind is Kind.INTEGER else step

    def rounded(self, number: Fraction, step: Fraction | None = Fraction(1)) -> Fraction:
        """
        >>> Modifiers(round=Rounding.NEAREST).rounded(Fraction(-5, 2))
        Fraction(-3, 1)
        """
        if not (self.round and step):
            return number
        if self.round is Rounding.NEAREST:
            return math.floor(abs(number) / step + Fraction(1, 2)) * (step if number > 0 else -step)
        return (math.floor if self.round is Rounding.DOWN else math.ceil)(number / step) * step

    @property
    def retimes(self) -> bool:
        return bool(self.from_format or self.to_format)

    @property
    def reads_epoch(self) -> bool:
        return self.from_format in _TICKS_A_SECOND

    @property
    def writes_epoch(self) -> bool:
        return self.to_format in _TICKS_A_SECOND

    def read_time(self, sent: Fraction | str, subject: object) -> Fraction:
        """In seconds since 1970."""
        if self.reads_epoch and isinstance(sent, Fraction):
            return sent / _TICKS_A_SECOND[self.from_format]
        if isinstance(sent, str) and (moment := read_instant(sent)):
            return moment.seconds
        detail = f"{subject} must be a time with an offset, such as 2030-01-01T12:00:00Z, not {show(sent)}"
        raise SemanticError(Code.WRONG_TYPE, detail)

    def write_time(self, seconds: Fraction) -> Fraction | str:
        if self.writes_epoch:
            return self.rounded(seconds * _TICKS_A_SECOND[self.to_format])
        try:
            return write_moment(self.rounded(seconds))
        except OverflowError:
            detail = f"as {self.from_format}, the value lies outside the years 1 to 9999"
            raise SemanticError(Code.OUT_OF_RANGE, detail) from None

    def time_risks(self, sender: Operand, receiver: ValueType) -> Iterator[tuple[Code, str]]:
        """The ways in which `read_time` and `write_time` can fail for a valid value."""
        (name, own), ticks = sender, _TICKS_A_SECOND.get(self.from_format)
        if not (own.is_numeric if ticks else own.format == "date-time"):
            yield Code.WRONG_TYPE, f"{name} need not be {self.from_format or 'iso8601'}, with an offset if ISO 8601"
        if self.writes_epoch:
            is_finer = ticks and own.kind is Kind.INTEGER and _TICKS_A_SECOND[self.to_format] >= ticks
            if receiver.kind is Kind.INTEGER and not (self.rounds or is_finer):
                yield Code.PRECISION_LOSS, f"a time need not be whole in {self.to_format}; add `round` to the rule"
        elif ticks:
            low, high = own.interval
            if not _WRITABLE_SECONDS[0] * ticks <= low <= high <= _WRITABLE_SECONDS[1] * ticks:
                yield Code.OUT_OF_RANGE, f"{name} passes only within the years 1 to 9999; give it bounds that say so"
