"""FIPA's date tokens, such as 20300101T120000250Z."""

import re
from datetime import UTC, datetime, timedelta

from semantic._util.parse_errors import ParseError, shown

from .envelope import read_instant

_TOKEN = re.compile(r"([+-]?)(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})([A-Za-z]?)", re.ASCII)


def iso_of(token: str) -> str | None:
    """The ISO 8601 form of an absolute date token. Only one that ends in Z has an offset."""
    match = _TOKEN.fullmatch(token)
    if not match or match[1]:
        return None
    _, year, month, day, hour, minute, second, milliseconds, zone = match.groups()
    fraction = "" if milliseconds == "000" else f".{milliseconds}"
    return f"{year}-{month}-{day}T{hour}:{minute}:{second}{fraction}{'Z' if zone == 'Z' else ''}"


def token_of(instant: datetime) -> str:
    return f"{instant.year:04}{instant:%m%dT%H%M%S}{instant.microsecond // 1000:03}Z"


def read_deadline(text: str, offset: int) -> str:
    """A `:reply-by` in ISO 8601."""
    match = _TOKEN.fullmatch(text)
    deadline = _from_now(match) if match and match[1] else iso_of(text) or text
    if not read_instant(deadline):
        expected = ":reply-by is a date in UTC, which ends in Z, such as 20300101T120000000Z"
        raise ParseError(f"{expected}, not {shown(text)}", offset)
    return deadline


def _from_now(match: re.Match[str]) -> str:
    years, months, days, hours, minutes, seconds, milliseconds = map(int, match.groups()[1:8])
    # JADE's lengths of a year and a month.
    span = timedelta(years * 365 + months * 30 + days, seconds, 0, milliseconds, minutes, hours)
    try:
        return (datetime.now(UTC) + (span if match[1] == "+" else -span)).isoformat()
    except OverflowError:
        return ""
