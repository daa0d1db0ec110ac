"""The units in phrases such as "in seconds", "(ms)" and "Units:'w/m2'"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..typed import normalised
from ..unit import Unit
from .hints import Hint, listed_unit, topics_of, unit_or_none


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_LABEL = _pattern(
    r"""\b (?:units?|uom) \s? (?:[:=]|is\b|are\b) \s?
        (?: ['"] ([^'"]{1,60}) ['"] | ([^,;()]{1,60}?) (?= [,;()] | \.?\s?$ | \.\s ) )"""
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])")
_LEAD = _pattern(
    r"""(?P<scaled> \b (?:tenths|hundredths|thousandths|hundreds|thousands|millions|billions) \s of \s (?:an?\s)? )
      | \bin\s (?: (?P<units_of> units\sof\s ) | whole\s )? | \bas\s(?:a\s)? | \b(?:number|amount)\sof\s | \bhow\smany\s
      | (?P<bracket> (?<!\S) [(\[] ) | (?P<alternative> \b(?:or|otherwise)\s ) | ^"""
)
_PHRASE = re.compile(r"(?:[^\s,;:()\[\]'\"`*]+ ?){1,6}")
_BRACKET_END = (")", "]", ",", ";", " or ")
_COMPOUND = _pattern(r"[/·^] | \bper\b | ^(?:square|cubic|sq|cu)\b | ^[0-9.]+\s?[^0-9.\s]")
# The `in` of "m/s in open water" is no inch.
_PROSE = _pattern(r"(?<!per) \s (?:in|are|as|at|am|each|one|us|min) \b")
_BITS_OR_BYTES = _pattern(r"[kmgt]?i?b(?:ps)?")

_UNIT_GOES_ON = _pattern(
    r"""\s? (?: / | [x×*]\s?[0-9] | (?:per|squared|times|multiplied|divided|scaled)\b | of\s(?:mercury|water|arc)\b
              | an?\s(?:second|minute|hour|day|week|month|year)\b )"""
)
_CONDITION = _pattern(
    r"\b (?: unless | depend\w* | by\sdefault | default\sunit | otherwise | if\s(?:\w+\s){0,2}units? ) \b"
)
# After these, a phrase may be about something other than the field.
_DIGRESSION = _pattern(r"\b (?: where|whose|whether|per|each|if|when|not|see|than | (?:number|count|index)\sof ) \b")
_ONLY_THE_FIELD = _pattern(
    r"""(?: (?:the|this|it|its|values?|is|are|must|should|be|always|expressed|measured|specified|given|reported)\b
          | \W )*"""
)


def hints_in_description(description: str, name_topics: set[str]) -> list[Hint]:
    text = normalised(description)
    topics = name_topics | topics_of(re.findall("[a-z]+", text.lower()))
    labels, phrases = list(_labels(text, topics)), list(_phrases(text, topics))
    # Only an unmistakable phrase can cast doubt on a label.
    hints = labels + [hint for hint in phrases if hint.sure or not labels]
    return [replace(hint, sure=False) for hint in hints] if _CONDITION.search(text) else hints


def _labels(text: str, topics: set[str]) -> Iterator[Hint]:
    for label in _LABEL.finditer(text):
        written = label[1] or label[2]
        unit = unit_or_none(written)
        if found := _listed(written, topics) if unit is None or written.lower().startswith("deg") else None:
            yield Hint(*found, f"the phrase “{label[0]}”")
        elif unit:
            yield Hint(unit, True, f"the phrase “{label[0]}”")


def _phrases(text: str, topics: set[str]) -> Iterator[Hint]:
    for number, sentence in enumerate(_SENTENCE_END.split(text)):
        for lead in _LEAD.finditer(sentence):
            if hint := _hint_after(lead, topics):
                before = sentence[: lead.start()]
                is_direct = _ONLY_THE_FIELD.fullmatch(before) or (number == 0 and not _DIGRESSION.search(before))
                yield hint if is_direct else replace(hint, sure=False)


def _hint_after(lead: re.Match[str], topics: set[str]) -> Hint | None:
    phrase = _PHRASE.match(lead.string, lead.end())
    if not phrase or (phrase[0][0].isdigit() and not lead["units_of"]):
        return None  # "in 24 hours" gives a quantity, not a unit.
    words = phrase[0].split()
    for count in range(len(words), 0, -1):
        written = " ".join(words[:count]).rstrip(".!?")
        if found := _listed(written, topics) or _compound(written):
            return _judged(lead, written, *found)
    return None


def _judged(lead: re.Match[str], written: str, unit: Unit, sure: bool) -> Hint | None:
    rest = lead.string[lead.end() + len(written) :]
    if lead["bracket"] and not rest.startswith(_BRACKET_END):
        return None
    if len(written) == 1 and written.isalpha() and (lead["alternative"] or not lead[0]):
        return None
    closing = rest[0] if lead["bracket"] and rest[0] in ")]" else ""
    is_altered = lead["scaled"] or lead["alternative"] or _UNIT_GOES_ON.match(rest)
    return Hint(unit, sure and not is_altered, f"the phrase “{lead[0]}{written}{closing}”")


def _listed(written: str, topics: set[str]) -> tuple[Unit, bool] | None:
    """A lone word must be listed, since many an English word is a unit too."""
    listed = listed_unit(re.sub("[ -]", "", written.lower()), topics)
    if listed and _BITS_OR_BYTES.fullmatch(written) and unit_or_none(written) != listed[0]:
        return listed[0], False  # Prose keeps its capitals: there, Mb may not be MB.
    return listed


def _compound(written: str) -> tuple[Unit, bool] | None:
    unit = unit_or_none(written) if _COMPOUND.search(written) and not _PROSE.search(written) else None
    return (unit, True) if unit and unit.dimensions else None
