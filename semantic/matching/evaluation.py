"""Measures an alignment against a reference."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from semantic.model import Mapping, Relation, Status


@dataclass(frozen=True, slots=True)
class Score:
    """Scores add up, which gives the micro average over several tasks."""

    correct: int = 0
    found: int = 0
    expected: int = 0

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.expected if self.expected else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.expected) if self.correct else 0.0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.correct + other.correct, self.found + other.found, self.expected + other.expected)


@dataclass(frozen=True, slots=True)
class Evaluation:
    overall: Score
    """Of the `accepted` and `review` rows."""
    accepted: Score
    """Of the rows that are accepted, or would be with the likely ones."""
    wrong: tuple[Mapping, ...]
    """Rows that the reference lacks: the accepted and likely first, then the most confident."""
    missed: tuple[Mapping, ...]
    """Rows of the reference that were not found."""
    unscored: int
    """The `<` and `>` rows that were left out because the reference has none."""


def evaluate(alignment: Iterable[Mapping], reference: Iterable[Mapping]) -> Evaluation:
    """A row is correct where the reference has its pair and relation. The reference may run the other way round."""
    found, truth = _live(alignment), _live(reference)
    if _runs_backwards(truth.values(), found.values()):
        truth = _live(mapping.reversed() for mapping in truth.values())
    # A reference of equivalences alone says nothing about narrower and broader.
    relations = (
        set(Relation) if any(row.relation != Relation.EQUIVALENT for row in truth.values()) else {Relation.EQUIVALENT}
    )
    scored = {key: row for key, row in found.items() if row.relation in relations}
    accepted = {key for key, row in scored.items() if _is_sure(row)}
    wrong = [row for key, row in scored.items() if key not in truth]
    return Evaluation(
        overall=Score(len(scored) - len(wrong), len(scored), len(truth)),
        accepted=Score(len(accepted & truth.keys()), len(accepted), len(truth)),
        wrong=tuple(sorted(wrong, key=lambda row: (not _is_sure(row), -row.confidence))),
        missed=tuple(row for key, row in truth.items() if key not in scored),
        unscored=len(found) - len(scored),
    )


def _is_sure(row: Mapping) -> bool:
    return row.status == Status.ACCEPTED or row.is_likely_guess


def _live(mappings: Iterable[Mapping]) -> dict[tuple[str, str, str], Mapping]:
    """One row for each claim. A rejection of a pair beats any other row for it, and an acceptance beats a guess."""
    rows = sorted(mappings, key=lambda row: (row.status == Status.ACCEPTED, row.is_likely_guess))
    denied = {(row.source, row.target) for row in rows if row.status == Status.REJECTED}
    return {(row.source, row.target, row.relation): row for row in rows if (row.source, row.target) not in denied}


def _runs_backwards(reference: Iterable[Mapping], found: Iterable[Mapping]) -> bool:
    ends = Counter(end for row in found for end in ((row.source, "source"), (row.target, "target")))
    agreement = sum(
        ends[row.source, "source"]
        + ends[row.target, "target"]
        - ends[row.source, "target"]
        - ends[row.target, "source"]
        for row in reference
    )
    return agreement < 0
