"""Carries a time from the sender's format and zone to the receiver's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from fractions import Fraction
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Kind, ValueType
from semantic.model.text_formats import Moment, read_instant, write_moment
from semantic.model.wording import show

from .keys import SOME_TEXT, FileValue, KeyType, one_of
from .operand import Operand
from .rounding import Rounding, rounded
from .time_patterns import EPOCH, ISO_DATE, Part, TimePattern

DATE_FORMATS = ("date", "zoned-date")

_WRITABLE_SECONDS = (-62_135_596_800, 253_402_300_799)
_EXAMPLE = datetime(2030, 1, 31, 12, tzinfo=UTC)
_SECOND = timedelta(seconds=1)


class TimeFormat(StrEnum):
    EPOCH_S = "epoch-s"
    EPOCH_MS = "epoch-ms"
    ISO8601 = "iso8601"


_TICKS_A_SECOND: dict[object, int] = {TimeFormat.EPOCH_S: 1, TimeFormat.EPOCH_MS: 1000}


def _read_format(format: FileValue) -> TimeFormat | TimePattern:
    if format.value in list(TimeFormat):
        return TimeFormat(format.value)
    if not (isinstance(format.value, str) and "%" in format.value):
        text = format.value[:80] if isinstance(format.value, str) else ""
        meant = TimePattern.of_layout(text)
        hint = f'; did you mean "{meant}"?' if meant else did_you_mean(text, TimeFormat)
        forms = f'one of {", ".join(TimeFormat)}, or a strftime pattern such as "%Y-%m-%d"'
        raise format.error(f"`{format.key}` is {forms}, not {format}{hint}")
    pattern = TimePattern(format.value)
    if fault := pattern.fault():
        raise format.error(f"the pattern {format} {fault}")
    return pattern


def _read_zone(zone: FileValue) -> tzinfo:
    name = SOME_TEXT.read(zone)
    try:
        # `localtime` is whichever zone the machine is set to.
        if name != "localtime":
            return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    raise zone.error(f"{zone} is not an IANA time zone{did_you_mean(name, sorted(available_timezones() - {name}))}")


FORMAT = KeyType(_read_format, {"anyOf": [one_of(TimeFormat).schema, {"type": "string", "pattern": "%"}]})
ZONE = KeyType(_read_zone, SOME_TEXT.schema)


@dataclass(frozen=True)
class TimeConversion:
    """A time with no offset and no zone stays a reading of a clock. Any other goes by way of its instant."""

    source: TimeFormat | TimePattern
    target: TimeFormat | TimePattern
    from_zone: tzinfo | None = None
    to_zone: tzinfo | None = None
    round: Rounding | None = None

    @property
    def reads_epoch(self) -> bool:
        return self.source in _TICKS_A_SECOND

    @property
    def writes_epoch(self) -> bool:
        return self.target in _TICKS_A_SECOND

    @property
    def written_format(self) -> str | None:
        """JSON Schema's name for the text that it writes."""
        return {"iso8601": "date-time", "%Y-%m-%d": "date"}.get(str(self.target))

    @property
    def alters(self) -> bool:
        return self.source != self.target or bool(self.from_zone or self.to_zone)

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        for operands, format, key in ((sources, self.source, "from_format"), (targets, self.target, "to_format")):
            for each in operands:
                if format is TimeFormat.ISO8601 and each.type.element.is_numeric:
                    yield f"{each.name} is a number, so add {key}: epoch-s or epoch-ms"
        has_dates = [not isinstance(each, TimePattern) or each.has_date for each in (self.source, self.target)]
        reads_instant = bool(self.from_zone) or not _is_local(self.source)
        if not all(has_dates) and (any(has_dates) or self.from_zone or self.to_zone):
            yield "a time of day has no date, so it takes no zone, and goes only to and from another time of day"
        elif reads_instant and _is_local(self.target) and not self.to_zone:
            how = "as in to_zone: Europe/Berlin or to_zone: UTC" + _or_a_date(self.target, self.source, "from_format")
            yield f"{self.target} has no offset, so say whose time it is, {how}"
        elif not reads_instant and (self.to_zone or not _is_local(self.target)):
            how = "as in from_zone: Asia/Tokyo or from_zone: UTC" + _or_a_date(self.source, self.target, "to_format")
            yield f"{self.source} has no offset, so say whose time it is, {how}"
        if (self.from_zone and self.reads_epoch) or (self.to_zone and self.writes_epoch):
            yield "seconds since 1970 are the same in every zone; remove that side's zone"
        if isinstance(self.target, TimePattern) and not self.target.step and self.round not in (None, Rounding.DOWN):
            yield "a time goes to its month or year only by round: down"

    def read(self, sent: Fraction | str, subject: object) -> Moment:
        if self.reads_epoch and isinstance(sent, Fraction):
            return Moment(sent / _TICKS_A_SECOND[self.source], True)
        if isinstance(self.source, TimePattern):
            moment = self.source.read(sent) if isinstance(sent, str) else None
            wanted = f"a time such as {self.source.write(_EXAMPLE)} ({self.source})"
        else:
            moment = read_instant(sent) if isinstance(sent, str) else None
            if isinstance(sent, str) and self.from_zone and not moment and (local := read_instant(f"{sent}Z")):
                moment = Moment(local.seconds, False)
            wanted = f"a time{'' if self.from_zone else ' with an offset,'} such as 2030-01-01T12:00:00Z"
        if moment is None:
            raise SemanticError(Code.WRONG_TYPE, f"{subject} must be {wanted}, not {show(sent)}")
        if self.from_zone and not moment.has_offset:
            return Moment(moment.seconds - _only_offset(moment.seconds, self.from_zone), True)
        return moment

    def write(self, seconds: Fraction, step: Fraction | None) -> Fraction | str:
        """`step` is what a number or an ISO 8601 time is rounded to."""
        if self.writes_epoch:
            return rounded(seconds * _TICKS_A_SECOND[self.target], step, self.round)
        try:
            if isinstance(self.target, TimePattern):
                return self._write_pattern(seconds, self.target)
            return self._write_iso(rounded(seconds, step, self.round))
        except OverflowError:
            detail = f"as {self.source}, the value lies outside the years 1 to 9999"
            raise SemanticError(Code.OUT_OF_RANGE, detail) from None

    def risks(self, sender: Operand, receiver: ValueType) -> Iterator[tuple[Code, str]]:
        """The ways in which `read` and `write` can fail for a valid value."""
        name, own, ticks = sender.name, sender.type, _TICKS_A_SECOND.get(self.source)
        is_date = own.format == "date" and self.source == ISO_DATE
        if not (own.is_numeric if ticks else is_date or (own.format, self.source) == ("date-time", TimeFormat.ISO8601)):
            yield Code.WRONG_TYPE, f"{name} need not be {self.source}, with an offset if ISO 8601"
        if any(zone and zone.utcoffset(None) is None for zone in (self.from_zone, self.to_zone)):
            yield Code.OUT_OF_RANGE, f"{name} passes only outside the hours in which its zone's clocks change"
        if self.writes_epoch:
            is_finer = ticks and own.kind is Kind.INTEGER and _TICKS_A_SECOND[self.target] >= ticks
            if receiver.kind is Kind.INTEGER and not (self.round or is_finer or is_date):
                yield Code.PRECISION_LOSS, f"a time need not be whole in {self.target}; add `round` to the rule"
        elif ticks:
            low, high = own.interval
            if not _WRITABLE_SECONDS[0] * ticks <= low <= high <= _WRITABLE_SECONDS[1] * ticks:
                yield Code.OUT_OF_RANGE, f"{name} passes only within the years 1 to 9999; give it bounds that say so"
        if isinstance(self.target, TimePattern):
            if not (self.round or (is_date and self.target.step and self.from_zone == self.to_zone)):
                yield Code.PRECISION_LOSS, f"a time may be finer than {self.target}; add `round` to the rule"
            if "%y" in self.target.text:
                yield Code.OUT_OF_RANGE, f"{self.target} holds only the years 1969 to 2068"

    def _write_iso(self, seconds: Fraction) -> str:
        if not self.to_zone:
            return write_moment(seconds)
        local = _in_zone(seconds, self.to_zone)
        offset = local.isoformat()[19:].replace("+00:00", "Z")
        if offset.count(":") > 1:
            raise SemanticError(Code.OUT_OF_RANGE, f"in {local.year}, {self.to_zone} had no offset in whole minutes")
        return write_moment(seconds + _offset_of(local)).removesuffix("Z") + offset

    def _write_pattern(self, seconds: Fraction, pattern: TimePattern) -> str:
        zone = self.to_zone or UTC
        offset = _offset_of(_in_zone(seconds, zone))
        on_clock = rounded(seconds + offset, pattern.step, self.round)
        if not pattern.has_offset and pattern.smallest >= Part.HOUR:
            _only_offset(on_clock, zone)
        time = (EPOCH + timedelta(microseconds=on_clock * 10**6 // 1)).replace(tzinfo=zone)
        if pattern.has_offset:
            seconds = on_clock - offset
            time = _in_zone(seconds, zone).replace(microsecond=time.microsecond)
        text = pattern.write(time)
        written = pattern.read(text)
        if written is None or _in_zone(written.seconds, UTC).year not in range(time.year - 1, time.year + 2):
            raise SemanticError(Code.OUT_OF_RANGE, f"{pattern} can't hold the year {time.year}")
        if written.seconds != (seconds if pattern.has_offset else on_clock) and (pattern.step or not self.round):
            detail = f"{pattern} can't hold all of {time.isoformat()}; send a time that fits, or add a rule that rounds"
            raise SemanticError(Code.PRECISION_LOSS, detail)
        return text


def are_dates(operands: Sequence[Operand]) -> bool:
    return bool(operands) and all(each.type.element.format in DATE_FORMATS for each in operands)


def is_date_only(format: TimeFormat | TimePattern | None) -> bool:
    return isinstance(format, TimePattern) and format.has_date and format.smallest <= Part.DAY


def _or_a_date(own: TimeFormat | TimePattern, other: TimeFormat | TimePattern, other_key: str) -> str:
    is_open = is_date_only(own) and other is TimeFormat.ISO8601
    return f'; or, from date to date, add {other_key}: "{ISO_DATE}" and no zone' if is_open else ""


def _is_local(format: TimeFormat | TimePattern) -> bool:
    return isinstance(format, TimePattern) and not format.has_offset


def _in_zone(seconds: Fraction, zone: tzinfo) -> datetime:
    """To the second."""
    return (EPOCH + timedelta(seconds=seconds // 1)).replace(tzinfo=UTC).astimezone(zone)


def _offset_of(time: datetime) -> int:
    return (time.utcoffset() or timedelta()) // _SECOND


def _only_offset(on_clock: Fraction, zone: tzinfo) -> int:
    """Raises for a reading that the zone's clocks skip, or show twice."""
    time = EPOCH + timedelta(seconds=on_clock // 1)
    earlier, later = (_offset_of(time.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    if earlier != later:
        how = "show twice" if earlier > later else "skip"
        raise SemanticError(Code.OUT_OF_RANGE, f"{time} names no one moment in {zone}, whose clocks {how} that time")
    return earlier
