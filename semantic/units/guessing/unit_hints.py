"""Finds units in a field's name (`timeout_ms`) and description ("in seconds"). Its topics settle short words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from ..unit import LENGTH, TIME, Unit, product
from ..unit_names import Ambiguity, unit_names
from ..unit_tables import items, rows
from ..vocabularies import read_unit, unit_or_none


@dataclass(frozen=True, slots=True)
class Hint:
    unit: Unit
    sure: bool
    clue: str
    leftover: str = ""
    """A word beside the unit that may make another of it."""


MEASURES = frozenset(
    ["time", "length", "area", "volume", "mass", "angle", "speed", "pressure", "power", "size", "money"]
)
"""The topics of fields that must have some unit."""

CENTS = Unit("cents", dimensions=(("[cents]", 1),))
"""Of a currency that nobody named. It converts to nothing, and `read_unit` finds it ambiguous."""


def _row_unit(text: str) -> Unit:
    return CENTS if text == CENTS.symbol else read_unit(text)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


# After these, a unit or a factor is part of a quantity or a rate, or is denied.
NOT_THE_UNIT = pattern(
    r"""(?: [0-9][km]? [\s-]? | \b (?: per|each|every|not|not\sin|than|of\sthe|and|few|several|many|last|past|next
        |nearest|an?|one|two|three|four|five|six|seven|ten|twelve|fifteen|thirty|sixty|ninety ) [\s-] | / \s? ) $"""
)


def listed_unit(word: str, topics: set[str]) -> tuple[Unit, bool] | None:
    """The unit that a lower-case word stands for in a field about these topics, and whether that is sure."""
    for unit, strength, topic in _rows_by_word().get(word, ()):
        if not topic or topic in topics:
            return _row_unit(unit), strength == "sure"
    return None


def any_unit(word: str) -> Unit | None:
    """The unit that a lower-case word, or its plural, stands for under any topic."""
    found = _rows_by_word().get(word) or (len(word) > 2 and _rows_by_word().get(f"{word}s"))
    return _row_unit(found[-1][0]) if found and word != "in" else None


@lru_cache(maxsize=4096)
def readings(written: str) -> frozenset[Unit]:
    """Every unit that a word may stand for, in any field."""
    meaning = unit_names().look_up(written) or unit_names().currencies.get(written.upper()) or _foreign_unit(written)
    if isinstance(meaning, Unit) and not written.islower():
        return frozenset([meaning])
    options = meaning.options if isinstance(meaning, Ambiguity) else ()
    listed = [row[0] for row in _rows_by_word().get(written.lower(), ())]
    found = [meaning, *(unit_or_none(each.split(" (")[0]) for each in (*options, *listed))]
    return frozenset(unit for unit in found if isinstance(unit, Unit))


def _foreign_unit(written: str) -> Unit | None:
    """One that converts to nothing, for the name of a unit that we can't read."""
    word = next((each for each in (written.lower(), written.lower().removesuffix("s")) if each in _foreign()), None)
    return Unit(word, dimensions=((word, 1),)) if word else None


@cache
def _foreign() -> frozenset[str]:
    return frozenset(word for (words,) in rows("hint-foreign", 1) for word in items(words))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3


def is_prose(word: str) -> bool:
    return bool(_GOES_ON_AS_PROSE.fullmatch(word))


def in_its_case(written: str, unit: Unit) -> Unit:
    """The table ignores case, but `mHz` is not `MHz`."""
    exact = None if written.islower() else unit_or_none(written)
    return exact if exact and exact.measures_like(unit) else unit


def topics_of(words: Iterable[str]) -> set[str]:
    present = set(words)
    return {topic for topic, known in _words_by_topic().items() if not known.isdisjoint(present)}


@cache
def _rows_by_word() -> dict[str, list[list[str]]]:
    found = defaultdict(list)
    for words, *row in rows("hints", 4):
        for word in items(words):
            found[word].append(row)
    return dict(found)


@cache
def _words_by_topic() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = defaultdict(frozenset)
    for topic, words in rows("hint-topics", 2):
        found[topic] |= frozenset(items(words))
    return dict(found)


# Digits stay with their letters: `p99_ms` ends in a unit, and `temperature_2m` does not.
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+(?:[0-9]+[a-z]*)*|[0-9]+[a-z]*")
_LONGEST_SUFFIX = 3
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}


def words_of(name: str) -> list[str]:
    return _WORD.findall(name)


def hint_in_name(name: str) -> Hint | None:
    words = [word.lower() for word in words_of(name)]
    found = _ending(words[:-1]) if "statistic" in topics_of(words[-1:]) else None  # latency_ms_max
    if found := found or _ending(words):
        unit, sure, start = found
        suffix = name[list(_WORD.finditer(name))[start].start() :]
        clue = f"the suffix {suffix}" if start else f"the name {name}"
        is_set_apart = not name.isupper() and not name.removesuffix(suffix)[-1:].isalnum()
        # In `rateMBps` the capital may mean bytes, or only begin a word.
        leftover = "Bps" if "Bps" in suffix else _leftover(words[:start])
        if is_set_apart and _CASE_TELLS.fullmatch(suffix):
            leftover = leftover or suffix
        cased = in_its_case(suffix, unit) if is_set_apart else unit
        return Hint(cased, sure and not leftover and cased == unit, clue, leftover)
    leading = listed_unit(words[0], set()) if words and len(words[0]) > 3 else None
    return Hint(leading[0], False, f"the word {words[0]} in its name") if leading else None


def mentions_in_name(words: list[str]) -> Iterator[Hint]:
    """Units before the end, as in `latency_ms_p99`."""
    for index, word in enumerate(words[1:], 1):
        found = listed_unit(word, topics_of(words[:index]))
        if found and found[1] and "per" not in words[:index] and _in_context(words[:index], *found):
            yield Hint(found[0], False, f"the word {word} in its name")
    if len(words) > 1 and (unit := _unlisted_ending(words)):
        yield Hint(unit, False, f"the suffix {words[-1]}")


def _unlisted_ending(words: list[str]) -> Unit | None:
    """As in `price_sek`, `events_hour` and `mass_carats`."""
    last, topics = words[-1], topics_of(words[:-1])
    if (
        "money" in topics
        and len(last) == 3
        and last not in ("all", "try", "top")
        and (unit := unit_or_none(last.upper()))
    ):
        return unit if unit.is_counted else None
    if words[-2].endswith("s") and last in ("second", "minute", "hour", "day", "week", "month", "year"):
        return any_unit(last)
    unit = unit_or_none(last) if topics & MEASURES and len(last) > 3 and last.endswith("s") else None
    return None if unit and unit.is_counted else unit


def _leftover(before: list[str]) -> str:
    """The word before the unit, where it is a unit or changes one: `co2_g_km`, `lead_business_days`."""
    word = before[-1] if before else ""
    is_unit = len(before) > 1 and listed_unit(word, {"mass", "volume", "power"}) and word != "s"
    return word if is_unit or topics_of([word]) & {"modifier", "variety"} else ""


def _ending(words: list[str]) -> tuple[Unit, bool, int] | None:
    """The unit that the words end in, whether it is sure, and the index of its first word."""
    if "per" in words:
        return _rate(words, words.index("per"))
    for start in range(max(0, len(words) - _LONGEST_SUFFIX), len(words)):
        # Joined, since capitals cut `MiB` and `kWh` into words.
        found = listed_unit("".join(words[start:]), topics_of(words[:start]))
        if found and (start or len(words[-1]) > 1):
            return _in_context(words[:start], *found)
    return None


def _in_context(before: list[str], unit: Unit, sure: bool) -> tuple[Unit, bool, int] | None:
    start = len(before)
    previous = before[-1] if before else ""
    if previous in _POWERS and unit.dimensions == LENGTH:
        return _in_context(before[:-1], product([(unit, _POWERS[previous])]), sure)
    if (
        unit.plain_dimensions == TIME
        and unit.scale > 1
        and (previous[-1:].isdigit() or "span" in topics_of([previous]))
    ):
        return None  # clicks_last_7_days counts clicks.
    # `requests_sec` is a rate.
    names_the_measure = topics_of([previous[:-1]]) & {"time", "length"}
    is_per = unit.plain_dimensions in (TIME, LENGTH) and unit.scale >= 1
    is_rate = is_plural(previous) and is_per and not names_the_measure
    is_altered = is_rate or previous.isdigit() or topics_of([previous]) & {"modifier", "variety"}
    neighbour = listed_unit(previous, set()) if previous else None
    return unit, sure and not is_altered and not neighbour, start


def _rate(words: list[str], per: int) -> tuple[Unit, bool, int] | None:
    below = _denominator(words[per + 1 :])
    above = _ending(words[:per]) or _counted(words[:per])
    if below is None:
        # In `price_per_night_usd` the unit still comes last, but what it is per is lost.
        last = _ending(words[per + 1 :])
        return (last[0], False, per + 1 + last[2]) if last else above and (above[0], False, above[2])
    if above:
        return product([(above[0], 1), (below, -1)]), above[1], above[2]
    return None if below.is_counted else (product([(below, -1)]), False, per)


def _denominator(words: list[str]) -> Unit | None:
    if "per" in words or any(word.isdigit() for word in words[1:]):
        return None
    listed = listed_unit("".join(words), {"time", "length"}) or listed_unit("".join(words) + "s", set())
    if listed:
        return listed[0]
    # What is left to read is `1k tokens` or `square meter`, never two units side by side.
    scaled = len(words) == 2 and (words[0][0].isdigit() or words[0] in ("thousand", "million", *_POWERS))
    return unit_or_none(" ".join(words)) if scaled else None


def _counted(words: list[str]) -> tuple[Unit, bool, int] | None:
    unit = unit_or_none(words[-1]) if words and len(words[-1]) > 3 else None
    return _in_context(words[:-1], unit, True) if unit and unit.is_counted else None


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
_DECIMAL_STEP = re.compile(r"0\.0*1 ?[^\s0-9]\S*")
_BRACKET_END = (")", "]", ",", ";", " or ")
_COMPOUND = pattern(r"[/·^] | \bper\b | ^(?:square|cubic|sq|cu)\b | ^[0-9.]+\s?[^0-9.\s]")
# The `in` of "m/s in open water" is no inch.
_PROSE = pattern(r"(?<!per) \s (?:in|are|as|at|am|each|one|us|min) \b")
_BITS_OR_BYTES = pattern(r"[kmgt]?i?b(?:ps)?")
_CASE_TELLS = re.compile(r"[KMGT]i?b|[kKMGT]?Bps")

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
          | (?!squared|cubed|scaled) (?=\w*[aeiouy]\w*(?:ed|ing)\b) \w+ )"""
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
    for index, token in enumerate(tokens):
        word = token[0]
        listed = _listed(word, topics) if len(word) > 1 and word.lower() not in ("us", "second") else None
        is_plain = listed and (listed[1] or (len(word) > 3 and word.endswith("s")))
        if not (listed and is_plain) or NOT_THE_UNIT.search(text[max(0, token.start() - 20) : token.start()]):
            continue
        unit = listed[0]
        # The "degrees" of "degrees Fahrenheit" is no rival to it.
        pairs = pairwise(each[0] for each in tokens[max(0, index - 1) : index + 2])
        is_part = rivals_of and any(unit_or_none(" ".join(pair)) == rivals_of for pair in pairs)
        is_wanted = not rivals_of or (unit != rivals_of and unit.measures_like(rivals_of))
        if is_wanted and not is_part and not _NOT_OF_THE_VALUE.match(text, token.end()):
            found.append(Hint(unit, False, f"the word “{word}”"))
    return found


def unlisted_measure(sentence: str) -> tuple[str, Unit | None] | None:
    """What a field is "in", where that may be a unit that the table of hints lacks: "in SEK", "in blocks"."""
    for found in _MEASURED_IN.finditer(sentence):
        written = found[1]
        ends_in_s = written.endswith("s") and not written.endswith(("ss", "us", "is"))
        unit = unit_or_none(written) if ends_in_s or not (written.islower() or written[0].isdigit()) else None
        # "In requests" says where a field is, and "in %s" is a template's gap.
        is_place = unit and unit.is_counted and ends_in_s
        if (unit or ends_in_s) and not is_place and "%" not in written:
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
    if not phrase:
        return None
    if phrase[0][0].isdigit() and not lead["units_of"]:
        # "in 24 hours" gives a quantity, but "in 0.1 °C" may well give a unit.
        step = _DECIMAL_STEP.match(phrase[0]) if lead["bracket"] or lead[0].lower() == "in " else None
        unit = step and (unit_or_none(phrase[0].strip(" .")) or unit_or_none(step[0].rstrip(".")))
        return Hint(unit, False, f"the phrase “{lead[0]}{phrase[0].strip(' .')}”") if unit else None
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
    if following and not is_prose(following[1]):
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
