"""The values that a request spells out: quotations, URLs, email addresses, times and numbers."""

import re
from dataclasses import dataclass
from datetime import datetime

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_CLOCK = r"(?P<clock>\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<zone>Z|UTC|GMT|[+-]\d\d:\d\d)?"
_DAY = rf"(?P<day>\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
_MOMENT = re.compile(rf"{_DAY}(?:(?:T|,? at | ){_CLOCK})?")
_TIME_OF_DAY = re.compile(_CLOCK)
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{1,20}://"
# Punctuation at a URL's end is the sentence's, and so is a bracket that it did not open.
_IN_URL = r"""(?:[^\s<>"“”.,;:!?'()]|\([^\s<>"()]*\))"""
_LITERAL = re.compile(
    "|".join(
        [
            r'(?P<quotation>"[^"]*"|“[^”]*”|`[^`]*`|(?<!\S)\'[^\']*\'(?!\w))',
            r"(?P<payload>(?:(?<=\bthis)|(?<=\bfollowing)|(?<=\btext)):\s+(?![a-z]+://|[\"“])(?s:.+))",
            rf"(?P<url>\b{_SCHEME}(?:{_IN_URL}|[.,;:!?']+(?={_IN_URL})(?!{_SCHEME}))+)",
            r"(?P<email>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)",
            rf"(?P<time>\b(?:{re.sub(r'[?]P<[a-z]+>', '?:', f'{_MOMENT.pattern}|{_CLOCK}')})(?<! )(?![\w:]))",
            r"(?P<number>(?<![\w.-])[-+]?[$£¥€₹]?\.?\d+(?:[.,]\d+)*)",
        ]
    )
)
_DAY_FORMATS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


@dataclass(frozen=True, slots=True)
class Literal:
    kind: str
    """`quotation`, `url`, `email`, `time` or `number`."""
    value: str
    start: int
    end: int


def find_literals(text: str) -> list[Literal]:
    return [Literal(*_read(str(found.lastgroup), found[0]), *found.span()) for found in _LITERAL.finditer(text)]


def without_literals(text: str) -> str:
    """With `this` for each value but a number, which reads well enough as it is."""
    return _LITERAL.sub(lambda found: {"number": found[0], "payload": ""}.get(str(found.lastgroup), "this"), text)


def _read(kind: str, text: str) -> tuple[str, str]:
    if kind == "payload":
        return "quotation", text[1:].strip()
    if kind == "quotation":
        return "url" if re.fullmatch(rf"{_SCHEME}\S+", text[1:-1]) else kind, text[1:-1]
    return kind, _iso_8601(text) if kind == "time" else text


def _iso_8601(text: str) -> str:
    """Adds no offset and no year. A day that does not exist stays as it is, and so fits no field."""
    found = _MOMENT.fullmatch(text) or _TIME_OF_DAY.fullmatch(text)
    parts = found.groupdict() if found else {}
    day, clock, zone = (parts.get(name) or "" for name in ("day", "clock", "zone"))
    time = clock + ":00" * (clock.count(":") == 1) + ("Z" if zone.isalpha() else zone)
    return "T".join(filter(None, (day and _iso_day(day), time)))


def _iso_day(text: str) -> str:
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)|,", "", text)
    for form in _DAY_FORMATS:
        try:
            return datetime.strptime(plain, form).date().isoformat()
        except ValueError:
            continue
    return text
