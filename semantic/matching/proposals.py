"""From judged pairs to mappings: which are proposed, which of them are sure, and why."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from semantic.model import Mapping, Method, Relation, Status
from semantic.model.wording import listing

from .doubts import doubts
from .evidence import description_evidence, name_evidence, value_evidence
from .features import Comparison, Judgement
from .givens import Givens
from .pairs import Pair
from .terms import Tie

PROPOSED = 0.3
SURE = 0.85
_SUGGESTED = 0.01
_SUGGESTIONS = 3
_HIGHEST = 0.999

_NEIGHBOURS = {
    Tie.OWNERS: "they belong to concepts that match",
    Tie.RANGES: "they hold concepts that match",
    Tie.FIELDS: "their fields match",
    Tie.HOLDERS: "the fields that hold them match",
    Tie.PARENTS: "their parents match",
    Tie.CHILDREN: "their subclasses match",
    Tie.LINKS: "concepts that they are linked to match",
}


def propose(comparison: Comparison, judgement: Judgement, givens: Givens) -> tuple[list[Mapping], list[Mapping]]:
    """The mappings, and the next best candidates."""
    ranked = np.argsort(-judgement.probabilities, kind="stable")
    pairs = [comparison.pair(at, judgement) for at in ranked[judgement.probabilities[ranked] >= _SUGGESTED]]
    chosen = _one_to_one(pairs)
    writer = _Writer(comparison, givens, {pair.row: pair.column for pair in chosen})
    mappings = [writer.equivalence(pair) for pair in chosen if pair.iris not in givens]
    taken = {pair.iris for pair in chosen}
    others = _next_best([pair for pair in pairs if pair.iris not in taken and pair.iris not in givens])
    return mappings, [writer.equivalence(pair, may_accept=False) for pair in others]


def _one_to_one(ranked: list[Pair]) -> list[Pair]:
    chosen, rows, columns = [], set(), set()
    for pair in ranked:
        if pair.probability >= PROPOSED and pair.row not in rows and pair.column not in columns:
            chosen.append(pair)
            rows.add(pair.row)
            columns.add(pair.column)
    return chosen


def _next_best(ranked: list[Pair]) -> Iterator[Pair]:
    offered: Counter[int] = Counter()
    for pair in ranked:
        offered[pair.row] += 1
        if offered[pair.row] <= _SUGGESTIONS:
            yield pair


class _Writer:
    def __init__(self, comparison: Comparison, givens: Givens, matched: dict[int, int]) -> None:
        self._source, self._target = comparison.source, comparison.target
        self._givens = givens
        self._matched = matched

    def equivalence(self, pair: Pair, *, may_accept: bool = True) -> Mapping:
        support = list(self._support(pair))
        doubted = doubts(pair)
        if not support:
            doubted.append("nothing but the names speaks for it")
        if not pair.source.is_concept and not self._share_owners(pair):
            doubted.append("the concepts that they belong to don't match")
        sure = may_accept and pair.probability >= SURE and not doubted
        return Mapping(
            *pair.iris,
            relation=Relation.EQUIVALENT,
            confidence=min(round(pair.probability, 3), _HIGHEST),
            status=Status.ACCEPTED if sure else Status.REVIEW,
            evidence=(*name_evidence(pair), *support, *(f"doubt: {doubt}" for doubt in doubted)),
            method=Method.COMPOSITE,
            source_label=pair.source.label,
            target_label=pair.target.label,
        )

    def _support(self, pair: Pair) -> Iterator[str]:
        """All that speaks for a pair besides its names."""
        third, equal = self._givens.bridges.get(pair.iris, ("", False))
        if equal:
            yield f"reviewed alignments map both to {third}"
        yield from description_evidence(pair)
        if pair.source.uses and pair.target.uses:
            yield from value_evidence(pair.source.uses[0], pair.target.uses[0])
        for tie, wording in _NEIGHBOURS.items():
            if matches := self._matching_neighbours(pair, tie):
                yield f"{wording}: {listing(matches, 3)}"

    def _matching_neighbours(self, pair: Pair, tie: Tie) -> list[str]:
        others = set(self._target.neighbours(tie, pair.column))
        return [
            f"{self._source.entries[row].label} = {self._target.entries[self._matched[row]].label}"
            for row in self._source.neighbours(tie, pair.row)
            if self._matched.get(row) in others
        ]

    def _share_owners(self, pair: Pair) -> bool:
        holders = set(pair.target.used_by)
        return any(self._matched.get(row) in holders for row in pair.source.used_by)
