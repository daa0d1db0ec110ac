"""Proposes the formats of two times that are the same moment."""

import re
from collections.abc import Iterator
from datetime import UTC
from fractions import Fraction
from functools import lru_cache

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Json
from semantic.rules import Rounding, TimeFormat
from semantic.rules.time_patterns import TimePattern
from semantic.rules.times import TimeConversion

from .program import Candidate
from .scopes import Column, Input, mapped
from .values import ABSENT, is_number, same

_DATES = ("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y")
_CLOCKS = (" %H:%M:%S", " %H:%M", "T%H:%M:%S", "T%H:%M")
_PATTERNS = (
    *_DATES,
    *(date + clock for date in _DATES for clock in _CLOCKS),
    *("%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%b %-d, %Y", "%B %-d, %Y", "%-d %B %Y", "%-m/%-d/%Y", "%-d/%-m/%Y"),
    *("%Y-%m-%dT%H:%M:%S%:z", "%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S%:z", "%Y-%m-%dT%H:%M:%S.%3fZ"),
    *("%Y-%m-%dT%H:%M:%S.%3f%:z", "%a, %d %b %Y %H:%M:%S %z", "%a, %d %b %Y %H:%M:%S GMT"),
)
_FORMATS: tuple[TimeFormat | TimePattern, ...] = (TimeFormat.ISO8601, *map(TimePattern, _PATTERNS))
_YEAR = re.compile(r"(?:19|20|21)\d\d")
_LONGEST = 40
_ENDS = (19, 16, 10)
_TICKS = {TimeFormat.EPOCH_S: 1, TimeFormat.EPOCH_MS: 1000}
_EARLIEST_SECOND, _LATEST_SECOND = 10**8, 10**10

Format = TimeFormat | TimePattern


def time_candidates(source: Input, wanted: Column, row: int) -> Iterator[Candidate]:
    """None where the examples fit two readings, as where no day is over 12."""
    sent, written = source.column[row], wanted[row]
    if not (isinstance(sent, str) or is_number(sent)) or not (isinstance(written, str) or is_number(written)):
        return
    fitting: dict[tuple[bool, ...], Candidate] = {}
    for conversion in _conversions(sent, written):
        outputs = mapped(source.column, lambda value, conversion=conversion: _converted(conversion, value))  # type: ignore[misc]
        if all(same(got, each) for got, each in zip(outputs, wanted, strict=True) if ABSENT not in (got, each)):
            swaps = _is_day_first(conversion.source) != _is_day_first(conversion.target)
            fitting.setdefault((swaps,), Candidate((source.pointer,), _keys(conversion), outputs, 0.4, source.when))
    if len(fitting) == 1:
        yield from fitting.values()


def _conversions(sent: Json, written: Json) -> Iterator[TimeConversion]:
    for target in _formats_of(written):
        for source in _formats_of(sent):
            is_local = [isinstance(each, TimePattern) and not each.has_offset for each in (source, target)]
            zones = [UTC if own and not all(is_local) else None for own in is_local]
            for way in None, Rounding.DOWN:
                conversion = TimeConversion(source, target, zones[0], zones[1], way)
                if same(mapped([sent], lambda value, own=conversion: _converted(own, value))[0], written):  # type: ignore[misc]
                    yield conversion


@lru_cache(maxsize=4096)
def _formats_of(value: Json) -> list[Format]:
    if is_number(value):
        return [format for format, ticks in _TICKS.items() if _EARLIEST_SECOND < value / ticks < _LATEST_SECOND]
    if not 8 <= len(value) <= _LONGEST or not _YEAR.search(value):
        return []
    if formats := [format for format in _FORMATS if _reads(format, value)]:
        return formats
    # A pattern may end in fixed text, such as ` GMT+00:00`.
    patterns = (each + value[end:].replace("%", "%%") for end in _ENDS for each in _PATTERNS if value[end:])
    return [pattern for pattern in map(TimePattern, patterns) if not pattern.fault() and _reads(pattern, value)]


def _reads(format: Format, text: str) -> bool:
    try:
        return bool(TimeConversion(format, format).read(text, ""))
    except SemanticError:
        return False


def _converted(conversion: TimeConversion, value: Json) -> Json:
    moment = conversion.read(units.exact(value) if is_number(value) else value, "")
    written = conversion.write(moment.seconds, Fraction(1) if conversion.round else None)
    return units.plain(written) if isinstance(written, Fraction) else written


def _is_day_first(format: Format) -> bool:
    """Whether it has the day before the month, where both are numbers."""
    return bool(re.search(r"%-?d.*%-?m", str(format)))


def _keys(conversion: TimeConversion) -> dict[str, Json]:
    keys = {
        "from_format": str(conversion.source),
        "from_zone": conversion.from_zone and "UTC",
        "to_format": str(conversion.target),
        "to_zone": conversion.to_zone and "UTC",
        "round": conversion.round and conversion.round.value,
    }
    return {key: value for key, value in keys.items() if value}
