"""Words a pair's evidence and doubts, and decides whether it is likely."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from semantic.model import Field, Mapping, Method, Status, Term
from semantic.model.alignment import DOUBT
from semantic.model.wording import describe_type, listing
from semantic.units import conversion, plain

from .anchors import Anchors, IriPair
from .comparison import Comparison, Matches, Positions, ScoredPair
from .doubts import DoubtFinder
from .name_similarity import NameSimilarity, WordMatch
from .term_index import Via, label_of
from .value_agreement import Agreement, compare_values, unit_of

SURE = 0.8
SUGGESTIONS = 3
_LOWEST = 0.001
_HIGHEST = 0.999
_OWNERS_CHECKED = 3

_NEIGHBOURS = {
    Via.RANGES: "they hold concepts that match",
    Via.FIELDS: "their fields match",
    Via.HOLDERS: "the fields that hold them match",
    Via.ANCESTORS: "concepts above them match",
    Via.CHILDREN: "their subclasses match",
    Via.LINKS: "concepts that they are linked to match",
}
_WORD_MATCHES = {
    WordMatch.SYNONYM: "are synonyms in the background ontology",
    WordMatch.SWAP: "stand for each other in these ontologies' own synonyms",
    WordMatch.SPELLING: "are spelt almost alike",
    WordMatch.ABBREVIATION: "may be short and long forms of one name",
    WordMatch.ROOT: "begin alike",
    WordMatch.CONTRACTION: "may be short and long forms of one word",
}
_CLOSE_MEANING = 0.6


@dataclass(frozen=True, slots=True)
class Remarks:
    """What an earlier stage found for and against a pair."""

    support: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


class Explainer:
    """Turns a scored pair into a row for review, given the pairs that are `chosen` along with it."""

    def __init__(
        self,
        comparison: Comparison,
        anchors: Anchors,
        finder: DoubtFinder,
        remarks: dict[IriPair, Remarks],
        chosen: list[ScoredPair],
    ) -> None:
        self._remarks = remarks
        self._source, self._target = comparison.source, comparison.target
        self._anchors, self._finder = anchors, finder
        self.matches = Matches(comparison, chosen)

    def mapping(self, pair: ScoredPair, most_doubts: int | None = None) -> Mapping:
        """It is likely only if it is probable, has evidence besides its names, and raises no doubt."""
        remarks = self._remarks.get(pair.iris, Remarks())
        support = [*remarks.support, *self._support(pair)]
        third, chained = self._anchors.chains.get(pair.iris, ("", False))
        doubted = list(dict.fromkeys(islice(self._finder.doubts(pair, names_vouched_for=chained), most_doubts)))
        doubted += remarks.doubts
        if chained:
            support.append(f"reviewed alignments map both to {third}")
        if self._anchors.has_rival(pair.iris):
            doubted.append("a person has mapped one of them to another term")
        if owners := self._matching_owners(pair):
            support.append(f"they belong to concepts that match: {self._describe(owners)}")
            doubted += self._enclosure_doubts(owners) if not doubted else ()
        elif not pair.source.is_concept:
            doubted.append("they don't belong to concepts that match")
        if self._are_loose_groups(pair):
            doubted.append("both are groups of concepts, which vendors draw differently, and their names differ")
        if not support:
            doubted.append("the names are the only evidence")
        if pair.probability < SURE and not doubted:
            doubted.append(f"the evidence is too weak: a likely mapping needs a confidence of {SURE}")
        evidence = [*_name_evidence(pair), *support] or ["it is the best fit among the terms that are left"]
        evidence += [DOUBT + doubt for doubt in doubted]
        return guess(pair.source.term, pair.target.term, pair.probability, evidence, likely=not doubted)

    def _support(self, pair: ScoredPair) -> Iterator[str]:
        yield from _text_evidence(pair)
        if pair.source.uses and pair.target.uses:
            yield from _value_evidence(pair.source.uses[0], pair.target.uses[0])
        for kind, wording in _NEIGHBOURS.items():
            if matches := self.matches.around(pair.row, pair.column, kind):
                yield f"{wording}: {self._describe(matches)}"

    def _are_loose_groups(self, pair: ScoredPair) -> bool:
        sides = (self._source, pair.row), (self._target, pair.column)
        groups = all(side.neighbours(Via.CHILDREN, at) and not side.neighbours(Via.FIELDS, at) for side, at in sides)
        return groups and "identical names" not in pair.features

    def _matching_owners(self, pair: ScoredPair) -> list[Positions]:
        """One vendor may nest what the other keeps flat, so an enclosing concept will do on one side."""
        around = partial(self.matches.around, pair.row, pair.column)
        return (
            around(Via.OWNERS)
            or self.matches.among(pair.source.used_by, pair.target.used_by)
            or around(Via.OWNERS, Via.ENCLOSERS)
            or around(Via.ENCLOSERS, Via.OWNERS)
        )

    def _enclosure_doubts(self, owners: list[Positions]) -> Iterator[str]:
        """A `length` in an object described as in inches is no `length` in one described as in centimetres."""
        for row, column in owners[:_OWNERS_CHECKED]:
            holders = self._source.neighbours(Via.HOLDERS, row), self._target.neighbours(Via.HOLDERS, column)
            if all(len(each) == 1 for each in holders):
                holder = holders[0][0], holders[1][0]
                if disagreement := self._finder.disagreement(*holder):
                    yield f"the fields that enclose them ({self._describe([holder])}) disagree: {disagreement}"

    def _describe(self, matches: list[Positions]) -> str:
        ours, theirs = self._source.entries, self._target.entries
        return listing([f"{ours[row].short_name} = {theirs[column].short_name}" for row, column in matches], 3)


def guess(source: Term, target: Term, probability: float, evidence: list[str], **more: Any) -> Mapping:
    """A row for review. `more` holds further fields of `Mapping`."""
    return Mapping(
        source.iri,
        target.iri,
        confidence=min(max(round(probability, 3), _LOWEST), _HIGHEST),
        status=Status.REVIEW,
        evidence=tuple(evidence),
        method=Method.COMPOSITE,
        source_label=label_of(source),
        target_label=label_of(target),
        **more,
    )


def _name_evidence(pair: ScoredPair) -> Iterator[str]:
    similarity = pair.similarity
    one, other = similarity.source.name, similarity.target.name
    if one.words == other.words or min(similarity.source_credit + similarity.target_credit) == 1:
        yield f"the names “{one.text}” and “{other.text}” have the same words"
        return
    if shared := [word for word, credit in zip(one.spelt, similarity.source_credit, strict=True) if credit == 1]:
        yield f"the names “{one.text}” and “{other.text}” share “{' '.join(shared)}”"
    yield from _word_evidence(similarity)
    if (closeness := pair.features.get("name meaning", 0)) >= _CLOSE_MEANING:
        yield f"the model finds the names close in meaning ({closeness:.2f})"


def _word_evidence(similarity: NameSimilarity) -> Iterator[str]:
    """One line for each run of words that is not the same on both sides, the longest runs first."""
    covered = {at for at, credit in enumerate(similarity.source_credit) if credit == 1}
    other_covered = {at for at, credit in enumerate(similarity.target_credit) if credit == 1}
    for span, other_span, match in sorted(
        similarity.links, key=lambda link: (-link[2].value, link[0][0] - link[0][1], link[:2])
    ):
        if not (covered.issuperset(range(*span)) and other_covered.issuperset(range(*other_span))):
            covered.update(range(*span))
            other_covered.update(range(*other_span))
            one = " ".join(similarity.source.name.spelt[slice(*span)])
            other = " ".join(similarity.target.name.spelt[slice(*other_span)])
            yield f"“{one}” and “{other}” {_WORD_MATCHES[match]}"


def _text_evidence(pair: ScoredPair) -> Iterator[str]:
    """The evidence of descriptions and further names."""
    features = pair.features
    if features.get("description meaning", 0) >= 0.05 or features.get("description words", 0) >= 0.3:
        yield "their descriptions say much the same"
    if features.get("description fits name", 0) >= 0.35:
        yield "the description of one fits the name of the other"
    if "several names shared" in features:
        yield "they share more than one name"


def _value_evidence(one: Field, other: Field) -> Iterator[str]:
    """The units, enumerations, formats and bounds that two fields share."""
    fit = compare_values(one, other)
    unit, other_unit = unit_of(one), unit_of(other)
    if unit and other_unit and fit.unit is Agreement.SAME:
        change = conversion(unit, other_unit)
        if change.offset:
            yield f"{unit.symbol} converts to {other_unit.symbol}: 0 becomes {plain(change.offset):.12g}"
        elif change.scale != 1:
            yield f"the units convert: 1 {unit.symbol} is {plain(change.scale):.12g} {other_unit.symbol}"
        else:
            yield f"both are in {unit.symbol}"
    if fit.choices:
        yield f"their enumerations share {fit.choices:.0%} of the shorter one's values"
    if fit.same_format or fit.same_bounds:
        yield f"both hold {describe_type(one.value.element)}"
