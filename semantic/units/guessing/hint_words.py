"""The words that suggest a unit, and the topics that disambiguate the short ones."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from semantic.units.unit_tables import items, rows
from semantic.units.vocabularies import read_unit

from ...errors import SemanticError
from ..unit import Unit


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
            return read_unit(unit), strength == "sure"
    return None


def any_unit(word: str) -> Unit | None:
    """The unit that a lower-case word, or its plural, stands for under any topic."""
    found = _rows_by_word().get(word) or (len(word) > 2 and _rows_by_word().get(f"{word}s"))
    return read_unit(found[-1][0]) if found and word != "in" else None


def in_its_case(written: str, unit: Unit) -> Unit:
    """The table ignores case, but `mHz` is not `MHz`."""
    exact = None if written.islower() else unit_or_none(written)
    return exact if exact and exact.measures_like(unit) else unit


def unit_or_none(text: str) -> Unit | None:
    with suppress(SemanticError):
        return read_unit(text)
    return None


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
    return {topic: frozenset(items(words)) for topic, words in rows("hint-topics", 2)}
