"""The keys that kinds of rule share: conditions, value tables, units, time formats, scaling and rounding."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Scalar, ValueType
from semantic.model.content import identity_of
from semantic.model.pointers import EACH, Pointer, is_index
from semantic.model.text_formats import read_instant, write_moment
from semantic.model.wording import listing, show
from semantic.units import Conversion

from .keys import CONSTANT, NUMBER, POINTER, UNIT, FileValue, KeyType, one_of, rule_key

_WRITABLE_SECONDS = (-62_135_596_800, 253_402_300_799)


class Operand(NamedTuple):
    """A field that a rule reads or writes."""

    name: str
    type: ValueType


class Condition(NamedTuple):
    """Holds where the pointer is present and, if `compares`, has that value."""

    pointer: Pointer
    compares: bool = False
    value: Json = None

    def holds(self, content: Json, indexes: Sequence[int]) -> bool:
        return any(not self.compares or self._is_met_by(found) for found in _values_at(content, self.pointer, indexes))

    def _is_met_by(self, found: Json) -> bool:
        if isinstance(found, dict | list | tuple):
            return bool(found == self.value)
        return identity_of(found) == identity_of(self.value)


def _values_at(value: Json, pointer: Sequence[str], indexes: Sequence[int]) -> Iterable[Json]:
    """A `*` is the item that the rule is at, or any item where the rule has no such `*`."""
    if not pointer:
        return [value]
    key, rest = pointer[0], pointer[1:]
    if isinstance(value, dict) and key in value:
        return _values_at(value[key], rest, indexes)
    if key != EACH and not is_index(key):
        inside = value if isinstance(value, list | tuple) else ()
        return (found for item in inside if isinstance(item, dict) for found in _values_at(item, pointer, indexes))
    items = value if isinstance(value, list | tuple) else [value]
    if key != EACH or indexes:
        index = indexes[0] if key == EACH else int(key)
        items = items[index : index + 1]
    return (found for item in items for found in _values_at(item, rest, indexes[1:] if key == EACH else indexes))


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

    def __str__(self) -> str:
        return listing(show(key) for key, _ in self.rows)

    def look_up(self, value: Json, subject: object) -> Json:
        if isinstance(value, dict | list | tuple) or (key := identity_of(value)) not in self._results:
            detail = f"the rule's table for {subject} lacks {show(value)}; send one of {self}, or add a row"
            raise SemanticError(Code.UNALIGNED_VALUE, detail)
        return self._results[key]

    @cached_property
    def _results(self) -> dict[object, Json]:
        # YAML reads an unquoted 800 as a number, though the sender's code may be the text "800".
        by_text: dict[object, Json] = {show(key): out for key, out in self.rows if not isinstance(key, str)}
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
            raise table[text].error(f"the table has {show(key)} twice")
        rows[isinstance(key, bool), key] = key, CONSTANT.read(table[text])
    return ValueTable(tuple(rows.values()))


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
        _CONDITIONS, "Applies the rule only if this pointer is present, or if each `pointer: value` holds.", ()
    )
    values: ValueTable | None = rule_key(_TABLE, "Maps the sender's values to the receiver's, and rejects any other.")
    from_unit: str | None = rule_key(UNIT, "The unit that the sender does not declare, or declares wrongly.")
    to_unit: str | None = rule_key(UNIT, "The unit that the receiver does not declare, or declares wrongly.")
    from_format: TimeFormat | None = rule_key(one_of(TimeFormat), "How the sender writes this time.")
    to_format: TimeFormat | None = rule_key(one_of(TimeFormat), "How the receiver reads this time.")
    scale: Fraction | None = rule_key(_SCALE, "Multiplies the value: a decimal, or a fraction such as 100/255.")
    offset: Fraction | None = rule_key(NUMBER, "Is added after `scale`.")
    round: Rounding | None = rule_key(
        one_of(Rounding), "Rounds to a whole number; `nearest` takes ties away from zero."
    )

    def applies(self, content: Json, indexes: Sequence[int]) -> bool:
        """`indexes` are the items that the rule's stars stand for."""
        return all(condition.holds(content, indexes) for condition in self.when)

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

    def rounded(self, number: Fraction) -> Fraction:
        """
        >>> Modifiers(round=Rounding.NEAREST).rounded(Fraction(-5, 2))
        Fraction(-3, 1)
        """
        match self.round:
            case Rounding.DOWN:
                return Fraction(math.floor(number))
            case Rounding.UP:
                return Fraction(math.ceil(number))
            case Rounding.NEAREST:
                return Fraction(math.floor(abs(number) + Fraction(1, 2)) * (1 if number > 0 else -1))
        return number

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
