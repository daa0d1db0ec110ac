"""The lexical forms of text that the gate enforces, and exact instants for those that are times."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction

_DATE = r"(?P<date>\d{4}-\d\d-\d\d)"
_TIME = r"(?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d):(?P<second>[0-5]\d(?:\.\d{1,30})?)"
_ZONE = r"(?P<zone>Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))"
_MOMENTS = {
    name: re.compile(form, re.ASCII)
    for name, form in {
        "date-time": f"{_DATE}T{_TIME}{_ZONE}",
        "local-date-time": f"{_DATE}T{_TIME}{_ZONE}?",
        "date": _DATE,
        "zoned-date": f"{_DATE}{_ZONE}?",
        "time": f"{_TIME}{_ZONE}",
        "local-time": f"{_TIME}{_ZONE}?",
    }.items()
}
_INSTANT = re.compile(r"(.{10})[Tt ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)?(?:[Zz]|([+-]\d\d)(?::?(\d\d))?)")
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True, slots=True)
class Moment:
    seconds: Fraction
    """Since 1970 in UTC. Without an offset, as if it were UTC."""
    has_offset: bool


def read_moment(text: str, format: str) -> Moment | None:
    """None where the text is not in that format, or the format is no date or time."""
    match = format in _MOMENTS and _MOMENTS[format].fullmatch(text)
    if not match:
        return None
    parts = {name: part for name, part in match.groupdict().items() if part}
    try:
        days = (date.fromisoformat(parts.get("date", "1970-01-01")) - _EPOCH.date()).days
    except ValueError:
        return None
    minutes = (days * 24 + int(parts.get("hour", 0))) * 60 + int(parts.get("minute", 0))
    zone = parts.get("zone", "Z")
    if zone != "Z":
        minutes -= int(zone[:3]) * 60 + int(zone[0] + zone[4:])
    return Moment(minutes * 60 + Fraction(parts.get("second", 0)), "zone" in parts)


def read_instant(text: str) -> Moment | None:
    """A date and time with an offset, also in ISO 8601's shorter spellings, such as `2030-01-01T12:00+0100`."""
    match = _INSTANT.fullmatch(text)
    if not match:
        return None
    day, clock, seconds, hours, minutes = match.groups()
    full = f"{day}T{clock}{(seconds or ':00').replace(',', '.')}{hours or '+00'}:{minutes or '00'}"
    return read_moment(full, "date-time")


def write_moment(seconds: Fraction) -> str:
    """In UTC, keeping a decimal fraction. Raises OverflowError outside the years 1 to 9999."""
    whole, fraction = divmod(seconds, 1)
    digits = f".{int(fraction * 10**30):030}".rstrip("0").rstrip(".")
    return f"{(_EPOCH + timedelta(seconds=whole)).isoformat()}{digits}Z"


@dataclass(frozen=True, slots=True)
class Format:
    fits: Callable[[str], object]
    expects: str
    example: str


def _moment(name: str, expects: str, example: str) -> tuple[str, Format]:
    return name, Format(lambda text: read_moment(text, name), expects, example)


def _shaped(name: str, form: str, expects: str, example: str) -> tuple[str, Format]:
    return name, Format(re.compile(form, re.ASCII).fullmatch, expects, example)


def _address(name: str, read: Callable[[str], object], expects: str, example: str) -> tuple[str, Format]:
    def fits(text: str) -> bool:
        try:
            return read(text) is not None and "%" not in text
        except ValueError:
            return False

    return name, Format(fits, expects, example)


def _rfc3339(name: str, date_part: str, expects: str, example: str) -> tuple[str, Format]:
    """Unlike XSD, it has leap seconds, lower-case letters and offsets of up to a day."""
    clock = r"([01]\d|2[0-3]):([0-5]\d)"
    form = re.compile(rf"{date_part}{clock}:([0-5]\d|60)(?:\.\d++)?(?:[Zz]|([+-]){clock})", re.ASCII)

    def fits(text: str) -> bool:
        match = form.fullmatch(text)
        if not match or (date_part and not read_moment(text[:10], "date")):
            return False
        hour, minute, second, sign, *offset = match.groups("0")
        if second != "60":
            return True
        ahead = (int(offset[0]) * 60 + int(offset[1])) * (-1 if sign == "-" else 1)
        return (int(hour) * 60 + int(minute) + 1 - ahead) % (24 * 60) == 0

    return name, Format(fits, expects, example)


def _run_of(characters: str) -> str:
    """RFC 3986's unreserved characters, sub-delimiters and escapes, and these."""
    return rf"(?:[\w\-.~!$&'()*+,;={characters}]++|%[0-9A-Fa-f]{{2}})*+"


_SCHEME = r"[A-Za-z][A-Za-z0-9+.\-]*+:"
_HOST = rf"(?:\[(?:[0-9A-Fa-f.]*+:[0-9A-Fa-f:.]++|[Vv][0-9A-Fa-f]++\.{_run_of(':')})\]|{_run_of('')})"
_AUTHORITY = rf"//(?:{_run_of(':')}@)?{_HOST}(?::\d*+)?(?=[/?#]|\Z)"
_URI_REST = rf"(?:{_AUTHORITY}|(?!//)){_run_of(':@/?')}(?:#{_run_of(':@/?')})?"
_IRI_REST = r'[^\x00-\x20<>"{}|\\^`]*+'
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9\-]{0,61}[A-Za-z0-9])?"
_ATOM = r"[\w!#$%&'*+\-/=?^`{|}~]++"
_MAILBOX = (
    rf'(?:{_ATOM}(?:\.{_ATOM})*+|"(?:[ !#-\[\]-~]|\\[ -~])*+")@'
    rf"(?:{_LABEL}(?:\.{_LABEL})*+|\[(?:IPv6:[0-9A-Fa-f:.]++|(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.(?!\])|(?=\]))){{4}})\])"
)
_DURATION = r"-?P(?=.)(?:\d+W|(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?)"

# JSON Schema's names where it has one. XSD's dateTime, date and time are the forms whose offset is optional.
FORMATS: dict[str, Format] = dict(
    [
        _rfc3339("date-time", r".{10}[Tt]", "a date and time with an offset", "2030-01-01T12:00:00Z"),
        _moment("local-date-time", "a date and time", "2030-01-01T12:00:00Z"),
        _moment("date", "a date", "2030-01-01"),
        _moment("zoned-date", "a date", "2030-01-01"),
        _rfc3339("time", "", "a time with an offset", "12:00:00Z"),
        _moment("local-time", "a time", "12:00:00"),
        _shaped("year", rf"-?\d{{4,}}{_ZONE}?", "a year", "2030"),
        _shaped("year-month", rf"-?\d{{4,}}-(?:0[1-9]|1[0-2]){_ZONE}?", "a year and month", "2030-01"),
        _shaped("duration", _DURATION, "an ISO 8601 duration", "PT90S"),
        _shaped("uri", _SCHEME + _URI_REST, "an absolute URI", "https://example.org/a"),
        _shaped("uri-reference", f"(?:{_SCHEME}|(?![^/?#:]*+:)){_URI_REST}", "a URI", "https://example.org/a"),
        _shaped("iri", _SCHEME + _IRI_REST, "an absolute URI", "https://example.org/a"),
        _shaped("iri-reference", _IRI_REST, "a URI", "https://example.org/a"),
        _shaped("email", _MAILBOX, "an email address", "agent@example.org"),
        _shaped("hostname", rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*\.?", "a host name", "example.org"),
        _shaped("language", r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*+", "a language tag", "en-GB"),
        _shaped("hex", r"(?:[0-9A-Fa-f]{2})*+", "hexadecimal bytes", "00ff"),
        _shaped(
            "base64", r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", "Base64 text", "aGVsbG8="
        ),
        _shaped(
            "uuid",
            r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
            "a UUID",
            "00000000-0000-4000-8000-000000000000",
        ),
        _address("ipv4", ipaddress.IPv4Address, "an IPv4 address", "192.0.2.1"),
        _address("ipv6", ipaddress.IPv6Address, "an IPv6 address", "2001:db8::1"),
    ]
)
