"""The units in phrases such as "in seconds", "(ms)" and "Units:'w/m2'"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..unit import Unit
from .hint_words import NOT_THE_UNIT, Hint, in_its_case, listed_unit, pattern, unit_or_none

_LABEL = pattern(
    r"""\b (?:units?|uom) \s? (?:[:=]|is\b|are\b) \s?
        (?: ['"] ([^'"]{1,60}) ['"] | ([^,;()]{1,60}?) (?= [,;()] | \.?\s?$ | \.\s ) )"""
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])")
_LEAD = pattern(
    r"""(?P<scaled> \b (?:tenths|hundredths|thousandths|hundreds|thousands|millions|billions) \s of \s (?:an?\s)? )
      | \bin\s (?: (?P<units_of> units\sof\s ) | whole\s )? | \bas\s(?:a\s)? | \b(?:number|amount)\sof\s | \bhow\smany\s
      | (?P<bracket> (?<!\S) [(\[] ) | (?P<alternative> \b(?:or|otherwise)\s ) | ^"""
)
_PHRASE = re.compile(r"(?:[^\s,;:()\[\]'\"`*]+ ?){1,6}")
_BRACKET_END = (")", "]", ",", ";", " or ")
_COMPOUND = pattern(r"[/·^] | \bper\b | ^(?:square|cubic|sq|cu)\b | ^[0-9.]+\s?[^0-9.\s]")
# The `in` of "m/s in open water" is no inch.
_PROSE = pattern(r"(?<!per) \s (?:in|are|as|at|am|each|one|us|min) \b")
_BITS_OR_BYTES = pattern(r"[kmgt]?i?b(?:ps)?")
_CASE_TELLS = re.compile(r"[KMGT]b|[kKMGT]?Bps")

_UNIT_GOES_ON = pattern(
    r"""\s? (?: / | [x×*]\s?[0-9] | (?:per|squared|times|multiplied|divided|scaled)\b | of\s(?:mercury|water|arc)\b
              | an?\s(?:second|minute|hour|day|week|month|year)\b )"""
)
_CONDITION = pattern(
    r"\b (?: unless | depend\w* | (?<![0-9]\s)by\sdefault | default\sunit | otherwise | if\s(?:\w+\s){0,2}units? ) \b"
)
# After these, a phrase may be about something other than the field.
_DIGRESSION = pattern(r"\b (?: where|whose|whether|per|each|if|when|not|see|than | (?:number|count|index)\sof ) \b")
_ONLY_THE_FIELD = pattern(
    r"""(?: (?:the|this|it|its|values?|is|are|must|should|be|always|expressed|measured|specified|given|reported)\b
          | \W )*"""
)
# What may follow a unit and leave it as it is. Any other word is a leftover.
_GOES_ON_AS_PROSE = pattern(
    r"""(?: about|above|across|after|ago|against|along|and|are|around|as|at|before|behind|below|between|but|by|can
          |default|defaults|during|for|from|if|in|inclusive|into|is|it|left|max|maximum|may|min|minimum|must|of|on|once
          |only|optional|or|over|per|prior|read|relative|required|sent|should|since|so|spent|such|taken|that|the|then
          |this|through|to|total|under|unless|until|up|upon|utc|when|where|which|while|will|with|within|without|written
          |you|e|eg|i|ie|a|an|unix|epoch|east|west|north|south|clockwise|long|wide|high|old|available|net|gross
          | (?!squared|cubed|scaled) \w+(?:ed|ing) )"""
)
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]\w*)")
_TOKEN = re.compile(r"(?<![\w/'’])[°µμ]?[^\W\d_]+(?![\w/])")
_NOT_OF_THE_VALUE = pattern(r"[\s:-]{0,2} (?: [0-9] | precision | resolution | granularity | accuracy | per\b )")
_MEASURED_IN = pattern(
    r"""\bin \s (?! (?:the|an?|this|these|those|its|all|any|each|your|their|our|which|case|order|use|total)\b )
        ( (?:[^\s,;:()]+\s){0,2}? [^\s,;:()]+? ) (?= \.?$ | \s?[,;:(] | \s(?:of|for|to|from|at|since|per)\b )"""
)


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text, maxsplit=1)[0]


def mentions(text: str, topics: set[str], rivals_of: Unit | None = None) -> list[Hint]:
    """Units that stand outside any phrase, as in "(lb in the US)". With `rivals_of`, only others of its dimension."""
    found = []
    tokens = list(_TOKEN.finditer(text))
    for before, token in zip([None, *tokens], tokens, strict=False):
        word = token[0]
        listed = _listed(word, topics) if len(word) > 1 and word.lower() not in ("us", "second") else None
        is_plain = listed and (listed[1] or (len(word) > 3 and word.endswith("s")))
        if not (listed and is_plain) or NOT_THE_UNIT.search(text[max(0, token.start() - 20) : token.start()]):
            continue
        unit = listed[0]
        is_part = rivals_of and before and unit_or_none(f"{before[0]} {word}") == rivals_of
        is_wanted = not rivals_of or (unit != rivals_of and unit.measures_like(rivals_of))
        if is_wanted and not is_part and not _NOT_OF_THE_VALUE.match(text, token.end()):
            found.append(Hint(unit, False, f"the word “{word}”"))
    return found


def unlisted_measure(sentence: str) -> tuple[str, Unit | None] | None:
    """What a field is "in", where that may be a unit that the table of hints lacks: "in SEK", "in blocks"."""
    for found in _MEASURED_IN.finditer(sentence):
        written = found[1]
        is_plural = written.endswith("s") and not written.endswith(("ss", "us", "is"))
        unit = unit_or_none(written) if is_plural or not (written.islower() or written[0].isdigit()) else None
        # "In requests" says where a field is, and "in %s" is a template's gap.
        is_place = unit and unit.is_counted and is_plural
        if (unit or is_plural) and not is_place and "%" not in written:
            return written, unit
    return None


def hints_in_description(text: str, topics: set[str]) -> list[Hint]:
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
            return _rated(lead, written, *found)
    return None


def _rated(lead: re.Match[str], written: str, unit: Unit, sure: bool) -> Hint | None:
    rest = lead.string[lead.end() + len(written) :]
    if lead["bracket"] and not rest.startswith(_BRACKET_END):
        return None
    if len(written) == 1 and written.isalpha() and (lead["alternative"] or not lead[0]):
        return None
    closing = rest[0] if lead["bracket"] and rest[0] in ")]" else ""
    is_altered = lead["scaled"] or lead["alternative"] or _UNIT_GOES_ON.match(rest)
    leftover = written if _CASE_TELLS.fullmatch(written) else ""
    following = _NEXT_WORD.match(rest) if lead[0].lower().startswith(("in ", "as ")) else None
    if following and not _GOES_ON_AS_PROSE.fullmatch(following[1]):
        leftover = following[1].lower()
    return Hint(unit, sure and not (is_altered or leftover), f"the phrase “{lead[0]}{written}{closing}”", leftover)


def _listed(written: str, topics: set[str]) -> tuple[Unit, bool] | None:
    """A lone word must be listed, since many an English word is a unit too."""
    listed = listed_unit(re.sub("[ -]", "", written.lower()), topics)
    if listed and _BITS_OR_BYTES.fullmatch(written) and unit_or_none(written) != listed[0]:
        return listed[0], False  # Prose keeps its capitals: there, Mb may not be MB.
    if listed and (cased := in_its_case(written, listed[0])) != listed[0]:
        return cased, False
    return listed


def _compound(written: str) -> tuple[Unit, bool] | None:
    unit = unit_or_none(written) if _COMPOUND.search(written) and not _PROSE.search(written) else None
    return (unit, True) if unit and unit.dimensions else None
