"""One candidate pair, with all that is known of it."""

from dataclasses import dataclass

from .lexicon import Likeness
from .terms import Entry


@dataclass(frozen=True, slots=True)
class Pair:
    row: int
    column: int
    source: Entry
    target: Entry
    likeness: Likeness
    signals: dict[str, float]
    probability: float

    @property
    def iris(self) -> tuple[str, str]:
        return self.source.term.iri, self.target.term.iri
