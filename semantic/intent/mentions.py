"""The values that a request spells out, such as quotations, times and numbers, and whether one fits a field."""

import re
from dataclasses import dataclass
from datetime import datetime

from semantic import units
from semantic.errors import SemanticError
from semantic.matching.words import split_words
from semantic.model import Field, FieldUnit, Json, Kind, UnitBasis, ValueType
from semantic.model.text_formats import FORMATS

from . import english

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_CLOCK = r"(?P<clock>\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<zone>Z|UTC|GMT|[+-]\d\d:\d\d)?"
_DAY = rf"(?P<day>\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
_MOMENT = re.compile(rf"{_DAY}(?:(?:T|,? at | ){_CLOCK})?")
_TIME_OF_DAY = re.compile(_CLOCK)
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{1,20}://"
# Punctuation at a URL's end is the sentence's, and so is a bracket that it did not open.
_IN_URL = r"""(?:[^\s<>"“”.,;:!?'()]|\([^\s<>"()]*\))"""
_MENTION = re.compile(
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
_UNIT_WORD = re.compile(r" ?[^\s,;:!?]*[^\s,;:!?.]")
# `1 h 30 min` and `5 miles per hour` are about as long as quantities get.
_MOST_UNIT_WORDS = 4
# Unformatted text takes a URL or an email address only where its name says so.
_NAMES_FOR = {
    "url": {"url", "urls", "uri", "uris", "link", "links", "href"},
    "email": {"email", "emails", "recipient", "recipients", "to", "cc", "bcc"},
}


@dataclass(frozen=True, slots=True)
class Mention:
    kind: str
    """`quotation`, `url`, `email`, `time` or `number`."""
    value: str
    start: int
    end: int


def find_mentions(text: str) -> list[Mention]:
    return [Mention(*_read(str(found.lastgroup), found[0]), *found.span()) for found in _MENTION.finditer(text)]


def without_mentions(text: str) -> str:
    """With `this` for each value but a number, which reads well enough as it is."""
    return _MENTION.sub(lambda found: {"number": found[0], "payload": ""}.get(str(found.lastgroup), "this"), text)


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


@dataclass(frozen=True, slots=True)
class SlotValue:
    value: Json
    start: int
    end: int
    """After the unit, where a number has one."""


def slot_value_of(mention: Mention, text: str, field: Field) -> SlotValue | None:
    """The field's value for a mention, if it fits. Bounds and patterns are left to the gate."""
    if field.unit:
        is_quantity = mention.kind == "number" and field.unit.basis is not UnitBasis.HINTED
        return _quantity(mention, text, field.unit) if is_quantity else None
    value = _plain(mention, field.value.element, field.name)
    return None if value is None or _runs_on(mention, text) else SlotValue(value, mention.start, mention.end)


def _quantity(mention: Mention, text: str, unit: FieldUnit) -> SlotValue | None:
    """The number with the most words after it that make a unit of the field's kind. A bare number is a guess."""
    ends = [mention.end]
    while len(ends) <= _MOST_UNIT_WORDS and (word := _UNIT_WORD.match(text, ends[-1])):
        ends.append(word.end())
    for end in reversed(ends):
        written = text[mention.start : end]
        # `5 in the morning` holds no inches.
        if written.split()[-1] not in english.FUNCTION_WORDS and _converts(written, unit):
            return SlotValue(written, mention.start, end)
    return None


def _converts(written: str, unit: FieldUnit) -> bool:
    try:
        _, given = units.read_quantity(written, difference=unit.difference)
        wanted = units.read_unit(unit.text, difference=unit.difference)
        return given is not None and bool(units.conversion(given, wanted))
    except SemanticError:
        return False


def _plain(mention: Mention, wanted: ValueType, name: str) -> Json:
    if wanted.choices is not None:
        said = _spelling(mention.value, mention.kind)
        matches = [choice.value for choice in wanted.choices if _spelling(str(choice.value), mention.kind) == said]
        return matches[0] if len(matches) == 1 else None
    if wanted.is_numeric:
        return _number(mention.value, wanted.kind) if mention.kind == "number" else None
    if wanted.kind not in (Kind.TEXT, Kind.ANY) or mention.kind in ("word", "number"):
        return None
    return mention.value if _is_text_for(mention, wanted.format, name) else None


def _is_text_for(mention: Mention, format: str | None, name: str) -> bool:
    if format:
        # Nearly any text is a URI reference, so a value must look like a URL to be one.
        return bool(FORMATS[format].fits(mention.value)) and (mention.kind == "url" or format[:3] not in ("uri", "iri"))
    named_for = {kind for kind, words in _NAMES_FOR.items() if words.intersection(split_words(name))}
    return mention.kind in named_for or (mention.kind == "quotation" and "url" not in named_for)


def _spelling(text: str, kind: str) -> str:
    return text if kind == "number" else re.sub(r"[\s_-]", "", text).casefold()


def _number(text: str, kind: Kind) -> int | float | None:
    try:
        amount, unit = units.read_quantity(text)
        return None if unit or (kind is Kind.INTEGER and amount.denominator != 1) else units.plain(amount)
    except SemanticError:
        return None


def _runs_on(mention: Mention, text: str) -> bool:
    """Whether a number is only the start of something: `5km`, `30 %`, `9:40`, `3-4`."""
    return mention.kind == "number" and bool(re.match(r"[^\s,;.!?)]| ?[%°‰]", text[mention.end : mention.end + 2]))
