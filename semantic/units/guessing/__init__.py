"""Units that nobody declared, found in a field's name or description."""

import re
from dataclasses import dataclass

from ...limits import UNIT_LENGTH
from ..unit import TIME
from .descriptions import hints_in_description
from .hints import Hint, topics_of
from .names import hint_in_name, words_of

_DESCRIPTION_READ = 2000
_EPOCH = re.compile(r"\b(?:1970|epoch|unix|posix|time ?stamp|since midnight)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class UnitGuess:
    text: str
    """As `read_unit` reads it."""
    sure: bool
    """Whether the hint is unmistakable. Any other is only a reason to have a person look."""
    clue: str


def guess_unit(name: str, description: str) -> UnitGuess | None:
    """The unit that a numeric field's name or description gives away, if any."""
    name, description = name[-UNIT_LENGTH:], description[:_DESCRIPTION_READ]
    name_topics = topics_of(word.lower() for word in words_of(name))
    in_name = hint_in_name(name)
    hints = [*([in_name] if in_name else []), *hints_in_description(description, name_topics)]
    if not hints:
        return None
    best = max(hints, key=lambda hint: hint.sure)
    doubt = _doubt(best, hints, name_topics, description)
    return UnitGuess(best.unit.symbol, best.sure and not doubt, best.clue + doubt)


def _doubt(best: Hint, hints: list[Hint], name_topics: set[str], description: str) -> str:
    if rival := next((hint for hint in hints if hint.unit != best.unit), None):
        return f", though {rival.clue} suggests {rival.unit}"
    if best.unit.dimensions == TIME and ("instant" in name_topics or _EPOCH.search(description)):
        return ", though it seems to be a point in time rather than a duration"
    about = name_topics | topics_of(re.findall("[a-z]+", description.lower()))
    if best.unit.zero is not None and "difference" in about:
        return ", though it may be a difference rather than a reading"
    return ""
