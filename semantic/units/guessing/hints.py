"""The words that give a unit away, and the topics that settle the short ones."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from ...errors import SemanticError
from ..reading import read_unit
from ..tables import items, rows
from ..unit import Unit


@dataclass(frozen=True, slots=True)
class Hint:
    unit: Unit
    sure: bool
    clue: str


def listed_unit(word: str, topics: set[str]) -> tuple[Unit, bool] | None:
    """The unit that a lower-case word stands for in a field about these topics, and whether that is sure."""
    for unit, strength, topic in _rows_by_word().get(word, ()):
        if not topic or topic in topics:
            return read_unit(unit), strength == "sure"
    return None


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
