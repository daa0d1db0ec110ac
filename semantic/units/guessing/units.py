"""The unit in a field's words. It is sure only where none of the other words speaks against it."""

import re
from dataclasses import dataclass

from ...limits import UNIT_LENGTH
from ..typed import normalised
from ..unit import TIME
from .descriptions import hints_in_description, mentions
from .hints import Hint, topics_of
from .names import hint_in_name, words_of
from .qualifiers import Qualifier, qualifiers

_DESCRIPTION_READ = 2000
_EPOCH = re.compile(r"\b(?:1970|epoch|unix|posix|time ?stamp|since midnight)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class UnitGuess:
    text: str
    """As `read_unit` reads it."""
    sure: bool
    """Whether the hint is unmistakable. Any other is only a reason to have a person look."""
    clue: str


class Wording:
    """A field's name and description, and the units that they name."""

    def __init__(self, name: str, description: str) -> None:
        self.name, self.text = name[-UNIT_LENGTH:], normalised(description[:_DESCRIPTION_READ])
        self.name_words = [word.lower() for word in words_of(self.name)]
        self.name_topics = topics_of(self.name_words)
        self.topics = self.name_topics | topics_of(re.findall("[a-z]+", self.text.lower()))
        in_name = hint_in_name(self.name)
        self.hints = [*([in_name] if in_name else []), *hints_in_description(self.text, self.topics)]
        if self.hints:
            self.hints += mentions(self.text, self.topics, rivals_of=self.hints[0].unit)

    def qualifiers(self) -> list[Qualifier]:
        return qualifiers(self.name_words, self.text, self.hints, self.topics)


def guess_unit(name: str, description: str) -> UnitGuess | None:
    """The unit that a numeric field's name or description gives away, if any."""
    wording = Wording(name, description)
    if not wording.hints:
        return None
    best = max(wording.hints, key=lambda hint: hint.sure)
    doubt = _doubt(best, wording)
    return UnitGuess(best.unit.symbol, best.sure and not doubt, best.clue + doubt)


def _doubt(best: Hint, wording: Wording) -> str:
    if rival := next((hint for hint in wording.hints if hint.unit != best.unit), None):
        return f", though {rival.clue} suggests {rival.unit}"
    if best.unit.dimensions == TIME and ("instant" in wording.name_topics or _EPOCH.search(wording.text)):
        return ", though it seems to be a point in time rather than a duration"
    found = wording.qualifiers()
    return f", though it also says “{found[0].written}”" if found else ""
