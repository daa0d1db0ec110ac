"""Whether a value in a request can be one of a field's, and in what form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Field, FieldUnit, Json, Kind, UnitBasis, ValueType
from semantic.model.text_formats import FORMATS

from ..words import split_words
from . import english
from .literals import Literal

_UNIT_WORD = re.compile(r" ?[^\s,;:!?]*[^\s,;:!?.]")
# `1 h 30 min` and `5 miles per hour` are about as long as quantities get.
_MOST_UNIT_WORDS = 4
# Unformatted text takes a URL or an email address only where its name says so.
_NAMES_FOR = {
    "url": {"url", "urls", "uri", "uris", "link", "links", "href"},
    "email": {"email", "emails", "recipient", "recipients", "to", "cc", "bcc"},
}


@dataclass(frozen=True, slots=True)
class Reading:
    value: Json
    start: int
    end: int
    """After the unit, where a number has one."""


def readings(literal: Literal, text: str, field: Field) -> Iterator[Reading]:
    """One, or none where the value does not fit. Bounds and patterns are left to the gate."""
    wanted = field.value.element
    if field.unit:
        if literal.kind == "number" and field.unit.basis is not UnitBasis.HINTED:
            yield from _quantity(literal, text, field.unit)
    elif (value := _plain(literal, wanted, field.name)) is not None and not _runs_on(literal, text):
        yield Reading(value, literal.start, literal.end)


def _quantity(literal: Literal, text: str, unit: FieldUnit) -> list[Reading]:
    """The number with the most words after it that make a unit of the field's kind. A bare number is a guess."""
    ends = [literal.end]
    while len(ends) <= _MOST_UNIT_WORDS and (word := _UNIT_WORD.match(text, ends[-1])):
        ends.append(word.end())
    for end in reversed(ends):
        written = text[literal.start : end]
        # `5 in the morning` holds no inches.
        if written.split()[-1] not in english.FUNCTION_WORDS and _converts(written, unit):
            return [Reading(written, literal.start, end)]
    return []


def _converts(written: str, unit: FieldUnit) -> bool:
    try:
        _, given = units.read_quantity(written, difference=unit.difference)
        wanted = units.read_unit(unit.text, difference=unit.difference)
        return given is not None and bool(units.conversion(given, wanted))
    except SemanticError:
        return False


def _plain(literal: Literal, wanted: ValueType, name: str) -> Json:
    if wanted.choices is not None:
        said = _spelling(literal.value, literal.kind)
        matches = [choice.value for choice in wanted.choices if _spelling(str(choice.value), literal.kind) == said]
        return matches[0] if len(matches) == 1 else None
    if wanted.is_numeric:
        return _number(literal.value, wanted.kind) if literal.kind == "number" else None
    if wanted.kind not in (Kind.TEXT, Kind.ANY) or literal.kind in ("word", "number"):
        return None
    return literal.value if _is_text_for(literal, wanted.format, name) else None


def _is_text_for(literal: Literal, format: str | None, name: str) -> bool:
    if format:
        # Nearly any text is a URI reference, so a value must look like a URL to be one.
        return bool(FORMATS[format].fits(literal.value)) and (literal.kind == "url" or format[:3] not in ("uri", "iri"))
    named_for = {kind for kind, words in _NAMES_FOR.items() if words.intersection(split_words(name))}
    return literal.kind in named_for or (literal.kind == "quotation" and "url" not in named_for)


def _spelling(text: str, kind: str) -> str:
    return text if kind == "number" else re.sub(r"[\s_-]", "", text).casefold()


def _number(text: str, kind: Kind) -> int | float | None:
    try:
        amount, unit = units.read_quantity(text)
        return None if unit or (kind is Kind.INTEGER and amount.denominator != 1) else units.plain(amount)
    except SemanticError:
        return None


def _runs_on(literal: Literal, text: str) -> bool:
    """Whether a number is only the start of something: `5km`, `30 %`, `9:40`, `3-4`."""
    return literal.kind == "number" and bool(re.match(r"[^\s,;.!?)]| ?[%°‰]", text[literal.end : literal.end + 2]))
