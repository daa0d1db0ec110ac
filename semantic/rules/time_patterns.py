"""Dates and times in a layout such as `%d.%m.%Y %H:%M`. Unlike `strptime`, it is strict, and has no locale."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from semantic.model.text_formats import Moment

EPOCH = datetime(1970, 1, 1)

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_TOKEN = re.compile(r"%[-:3]?.?|[^%]+", re.DOTALL)


class Part(IntEnum):
    YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION = range(7)
    HALF_OF_DAY, WEEKDAY, OFFSET = range(7, 10)


class _Directive(NamedTuple):
    part: Part
    form: str
    read: Callable[[str], int]
    write: Callable[[datetime], str]


def _digits(part: Part, *, width: int) -> _Directive:
    """A width of 0 writes no leading zero."""
    form = rf"\d{{{width}}}" if width else r"\d\d?"
    return _Directive(part, form, int, lambda time: str(getattr(time, part.name.lower())).zfill(width))


def _named(part: Part, names: list[str], index: Callable[[datetime], int], first: int = 0) -> _Directive:
    return _Directive(part, "|".join(names), lambda name: names.index(name) + first, lambda time: names[index(time)])


def _clock_hour(*, width: int) -> _Directive:
    form = "1[0-2]|0[1-9]" if width else "1[0-2]|0?[1-9]"
    return _Directive(Part.HOUR, form, lambda text: int(text) % 12, lambda time: str(time.hour % 12 or 12).zfill(width))


def _fraction(form: str, width: int) -> _Directive:
    return _Directive(Part.FRACTION, form, lambda text: int(text.ljust(9, "0")), lambda t: f"{t:%f}"[:width])


def _offset(separator: str) -> _Directive:
    def read(text: str) -> int:
        return 0 if text == "Z" else (int(text[:3]) * 60 + int(text[0] + text[-2:])) * 60

    def write(time: datetime) -> str:
        return separator.join((f"{time:%z}"[:3], f"{time:%z}"[3:5]))

    return _Directive(Part.OFFSET, r"Z|[+-](?:[01]\d|2[0-3]):?[0-5]\d", read, write)


_NUMBERED = {"m": Part.MONTH, "d": Part.DAY, "H": Part.HOUR, "M": Part.MINUTE, "S": Part.SECOND}
_DIRECTIVES = {
    "%Y": _digits(Part.YEAR, width=4),
    "%y": _Directive(Part.YEAR, r"\d\d", lambda text: (int(text) - 69) % 100 + 1969, lambda t: f"{t.year % 100:02}"),
    **{f"%{letter}": _digits(part, width=2) for letter, part in _NUMBERED.items()},
    **{f"%-{letter}": _digits(_NUMBERED[letter], width=0) for letter in "mdH"},
    "%b": _named(Part.MONTH, [name[:3] for name in _MONTHS], lambda time: time.month - 1, first=1),
    "%B": _named(Part.MONTH, list(_MONTHS), lambda time: time.month - 1, first=1),
    "%a": _named(Part.WEEKDAY, list(_DAYS), datetime.weekday),
    "%I": _clock_hour(width=2),
    "%-I": _clock_hour(width=0),
    "%p": _named(Part.HALF_OF_DAY, ["AM", "PM"], lambda time: time.hour // 12),
    "%f": _fraction(r"\d{1,9}", 6),
    "%3f": _fraction(r"\d{3}", 3),
    "%z": _offset(""),
    "%:z": _offset(":"),
}
_STEPS = {Part.DAY: 86_400, Part.HOUR: 3600, Part.MINUTE: 60, Part.SECOND: 1}
# Each comes before any that it starts with.
_SPELT = {"HH": "%H", "H": "%-H", "MI": "%M", "SSS": "%3f", "SS": "%S", "YYYY": "%Y", "YY": "%y"}
_SPELT |= {"MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "DD": "%d", "D": "%-d"}


@dataclass(frozen=True)
class TimePattern:
    """
    >>> day = TimePattern("%-d %b %Y")
    >>> day.read("2 Jan 1970").seconds, day.read("30 Feb 1970"), day.write(datetime(2030, 7, 4))
    (Fraction(86400, 1), None, '4 Jul 2030')
    """

    text: str

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of_layout(cls, layout: str) -> "TimePattern | None":
        """For the notation that descriptions use, in which MM after the hour is the minute.

        >>> str(TimePattern.of_layout("dd/mm/yyyy HH:MM")), TimePattern.of_layout("day first")
        ('%d/%m/%Y %H:%M', None)
        """
        spelt = re.sub(r"(H\W?)MM", r"\1MI", layout.upper())
        pattern = cls(re.sub("|".join(_SPELT), lambda found: _SPELT[found[0]], spelt))
        has_words = any(isinstance(token, str) and re.search(r"[^\WT]", token) for token in pattern._tokens)
        return None if has_words or pattern.fault() else pattern

    def fault(self) -> str:
        """Why it names no time, or could be read in two ways."""
        tokens = _TOKEN.findall(self.text)
        if unknown := [token for token in tokens if token[0] == "%" and token not in (*_DIRECTIVES, "%%")]:
            return f"has {unknown[0]}, which is none of {' '.join(_DIRECTIVES)}"
        if len(set(self._parts)) < len(self._parts):
            return "gives one part twice"
        if self.largest not in (Part.YEAR, Part.HOUR) or len(self._sized) != self.smallest - self.largest + 1:
            return "must start at the year or the hour, and leave out no part before its smallest"
        if (Part.HALF_OF_DAY in self._parts) != ("%I" in tokens or "%-I" in tokens):
            return "needs both %I and %p for a 12-hour clock"
        if self.has_offset and not (self.has_date and Part.HOUR in self._parts):
            return "needs a date and a time beside its offset"
        if re.search(r"%-.(\d|%[-3]?[YymdHIMSf])", self.text):
            return "needs a separator after a number with no leading zero"
        return ""

    @property
    def largest(self) -> Part:
        return min(self._sized, default=Part.FRACTION)

    @property
    def smallest(self) -> Part:
        return max(self._sized, default=Part.FRACTION)

    @property
    def has_date(self) -> bool:
        return self.largest is Part.YEAR

    @property
    def has_offset(self) -> bool:
        return Part.OFFSET in self._parts

    @property
    def step(self) -> Fraction | None:
        """Its smallest part in seconds. A month or a year has no one length."""
        if self.smallest is Part.FRACTION:
            return Fraction(1, 1000 if "%3f" in self.text else 10**6)
        return Fraction(_STEPS[self.smallest]) if self.smallest in _STEPS else None

    def read(self, text: str) -> Moment | None:
        if not (match := self._form.fullmatch(text)):
            return None
        found = {each.part: each.read(part) for each, part in zip(self._directives, match.groups(), strict=True)}
        year, month, day = (found.get(part, start) for part, start in zip(Part, (1970, 1, 1), strict=False))
        hour = found.get(Part.HOUR, 0) + 12 * found.get(Part.HALF_OF_DAY, 0)
        try:
            time = datetime(year, month, day, hour, found.get(Part.MINUTE, 0), found.get(Part.SECOND, 0))
        except ValueError:
            return None
        if found.get(Part.WEEKDAY, time.weekday()) != time.weekday():
            return None
        seconds = (time - EPOCH) // timedelta(seconds=1) - found.get(Part.OFFSET, 0)
        return Moment(seconds + Fraction(found.get(Part.FRACTION, 0), 10**9), self.has_offset)

    def write(self, time: datetime) -> str:
        return "".join(token if isinstance(token, str) else token.write(time) for token in self._tokens)

    @cached_property
    def _tokens(self) -> list[str | _Directive]:
        return [_DIRECTIVES.get(token) or token.replace("%%", "%") for token in _TOKEN.findall(self.text)]

    @cached_property
    def _directives(self) -> list[_Directive]:
        return [token for token in self._tokens if isinstance(token, _Directive)]

    @cached_property
    def _parts(self) -> list[Part]:
        return [each.part for each in self._directives]

    @cached_property
    def _sized(self) -> list[Part]:
        return [part for part in self._parts if part <= Part.FRACTION]

    @cached_property
    def _form(self) -> re.Pattern[str]:
        forms = (re.escape(token) if isinstance(token, str) else f"({token.form})" for token in self._tokens)
        return re.compile("".join(forms), re.ASCII)


ISO_DATE = TimePattern("%Y-%m-%d")
