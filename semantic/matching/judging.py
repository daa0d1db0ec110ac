"""A pair as a guess: its evidence, its doubts, and whether it is likely."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from semantic.model import Mapping, Method, Status
from semantic.model.alignment import DOUBT
from semantic.model.wording import listing

from .comparison import Comparison, Pair
from .doubts import Doubter
from .evidence import name_evidence, text_evidence, value_evidence
from .givens import Givens
from .terms import Tie

Match = tuple[int, int]

SURE = 0.8
_HIGHEST = 0.999
_OWNERS_CHECKED = 3

_NEIGHBOURS = {
    Tie.RANGES: "they hold concepts that match",
    Tie.FIELDS: "their fields match",
    Tie.HOLDERS: "the fields that hold them match",
    Tie.ANCESTORS: "concepts above them match",
    Tie.CHILDREN: "their subclasses match",
    Tie.LINKS: "concepts that they are linked to match",
}


class Judge:
    def __init__(self, comparison: Comparison, givens: Givens, doubter: Doubter, chosen: list[Pair]) -> None:
        self._source, self._target = comparison.source, comparison.target
        self._givens, self._doubter = givens, doubter
        self.matches: dict[int, list[int]] = defaultdict(list)
        for pair in chosen:
            self.matches[pair.row].append(pair.column)

    def mapping(self, pair: Pair, most_doubts: int | None = None) -> Mapping:
        """Only a pair that is probable, has more than its names to show and raises no doubt is likely."""
        support = list(self._support(pair))
        third, bridged = self._givens.bridges.get(pair.iris, ("", False))
        doubted = list(dict.fromkeys(islice(self._doubter.doubts(pair, names_vouched_for=bridged), most_doubts)))
        if bridged:
            support.append(f"reviewed alignments map both to {third}")
        if self._givens.has_rival(pair.iris):
            doubted.append("a person has mapped one of them to another term")
        if owners := self._matching_owners(pair):
            support.append(f"they belong to concepts that match: {listing(self._in_words(owners), 3)}")
            doubted += self._enclosure_doubts(owners) if not doubted else ()
        elif not pair.source.is_concept:
            doubted.append("they don't belong to concepts that match")
        if self._are_loose_groups(pair):
            doubted.append("both are groups of concepts, which vendors draw differently, and their names differ")
        if not support:
            doubted.append("nothing but the names speaks for it")
        if pair.probability < SURE and not doubted:
            doubted.append(f"the evidence is too weak: a likely row needs a confidence of {SURE}")
        evidence = [*name_evidence(pair), *support] or ["it is the best fit among the terms that are left"]
        return Mapping(
            *pair.iris,
            confidence=min(round(pair.probability, 3), _HIGHEST),
            status=Status.REVIEW,
            likely=not doubted,
            evidence=(*evidence, *(DOUBT + doubt for doubt in doubted)),
            method=Method.COMPOSITE,
            source_label=pair.source.label,
            target_label=pair.target.label,
        )

    def _support(self, pair: Pair) -> Iterator[str]:
        yield from text_evidence(pair)
        if pair.source.uses and pair.target.uses:
            yield from value_evidence(pair.source.uses[0], pair.target.uses[0])
        for tie, wording in _NEIGHBOURS.items():
            if matches := self._between(
                self._source.neighbours(tie, pair.row), self._target.neighbours(tie, pair.column)
            ):
                yield f"{wording}: {listing(self._in_words(matches), 3)}"

    def _are_loose_groups(self, pair: Pair) -> bool:
        sides = (self._source, pair.row), (self._target, pair.column)
        groups = all(side.neighbours(Tie.CHILDREN, at) and not side.neighbours(Tie.FIELDS, at) for side, at in sides)
        return groups and "identical names" not in pair.signals

    def _matching_owners(self, pair: Pair) -> list[Match]:
        """One vendor may nest what the other keeps flat, so an enclosing concept will do on one side."""
        rows, columns = self._source.neighbours(Tie.OWNERS, pair.row), self._target.neighbours(Tie.OWNERS, pair.column)
        return (
            self._between(rows, columns)
            or self._between(pair.source.used_by, pair.target.used_by)
            or self._between(rows, self._target.neighbours(Tie.ENCLOSERS, pair.column))
            or self._between(self._source.neighbours(Tie.ENCLOSERS, pair.row), columns)
        )

    def _enclosure_doubts(self, owners: list[Match]) -> Iterator[str]:
        """A `length` in an object described as in inches is no `length` in one described as in centimetres."""
        for row, column in owners[:_OWNERS_CHECKED]:
            holders = self._source.neighbours(Tie.HOLDERS, row), self._target.neighbours(Tie.HOLDERS, column)
            if all(len(each) == 1 for each in holders):
                holder = holders[0][0], holders[1][0]
                if disagreement := self._doubter.disagreement(*holder):
                    yield f"the fields that enclose them ({self._in_words([holder])[0]}) disagree: {disagreement}"

    def _between(self, rows: Iterable[int], columns: Iterable[int]) -> list[Match]:
        """The matches among these terms."""
        others = set(columns)
        return [(row, column) for row in rows for column in self.matches.get(row, ()) if column in others]

    def _in_words(self, matches: list[Match]) -> list[str]:
        ours, theirs = self._source.entries, self._target.entries
        return [f"{ours[row].short_name} = {theirs[column].short_name}" for row, column in matches]
