"""Decides which scored pairs are proposed as mappings, and which are only suggested."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from semantic.model import Choice, Field, Mapping, Status
from semantic.model.alignment import DOUBT

from .anchors import Anchors
from .background import Background, Link
from .comparison import Comparison, ScoredPair
from .doubts import DoubtFinder
from .evidence import SUGGESTIONS, Explainer, guess
from .kinds import PairKind
from .operations import Counterparts
from .repair import repair
from .scoring import Weights
from .subsumptions import subsumptions
from .words import phrase_key, split_words

PROPOSED = 0.3
"""Below even odds, since rejecting a false row costs a reviewer less than finding a missed one."""
_PROPOSED_COLUMNS = 0.15
"""A column often has several right counterparts, which share its probability."""
_PROPOSED_ACROSS_LANGUAGES = 0.2
_PROPOSED_IF_FORMAL = 0.35
_SUGGESTED = 0.01
_DOUBTS_OF_A_SUGGESTION = 1
"""Suggestions far outnumber mappings, and are never likely."""
_HIGHEST_FOR_A_CHOICE = 0.8


def propose(
    comparison: Comparison, weights: Weights, anchors: Anchors, operations: Counterparts
) -> tuple[list[Mapping], list[Mapping]]:
    """All the mappings, repaired, and the next best candidates."""
    pairs = list(comparison.ranked_pairs(comparison.score(weights), _SUGGESTED, 1 + SUGGESTIONS))
    chosen = [
        pair for pair in pairs if pair.probability >= _least_proposed(pair) or pair.iris in operations.probabilities
    ]
    chosen = _without_toss_ups(chosen)
    explainer_of = partial(Explainer, comparison, anchors, DoubtFinder(comparison), operations.remarks)
    explainer = explainer_of(chosen)
    equivalences = [explainer.mapping(pair) for pair in chosen]
    equivalences += [mapping for pair in chosen for mapping in _choice_mappings(pair, comparison.background)]
    # They enter repair without a confidence, so that they never displace an equivalence.
    extras = {
        replace(mapping, confidence=0): mapping
        for mapping in subsumptions(comparison, explainer.matches, weights)
        if mapping.confidence >= PROPOSED and not anchors.has_rival(mapping.terms)
    }
    repaired = repair(
        anchors.with_decisions([*equivalences, *extras]), comparison.source.ontology, comparison.target.ontology
    )
    mappings = [
        extras.get(mapping, mapping)
        for mapping in repaired
        if not (mapping.status == Status.REJECTED and mapping.confidence == 0 and not mapping.is_decision)
    ]
    lost = {mapping.terms for mapping in mappings if mapping.status == Status.REJECTED}
    kept = [pair for pair in chosen if pair.iris not in lost]
    if len(kept) < len(chosen):
        mappings = _with_fields_explained_again(mappings, kept, explainer_of(kept), anchors)
    mapped = {mapping.terms for mapping in mappings}
    others = _next_best([pair for pair in pairs if pair.iris not in mapped and not anchors.rules_out(pair.iris)])
    suggestions = [explainer.mapping(pair, most_doubts=_DOUBTS_OF_A_SUGGESTION) for pair in others]
    return mappings, [*operations.suggestions, *suggestions]


def _least_proposed(pair: ScoredPair) -> float:
    """The threshold that gives the best F1 is lower where less can be known."""
    if pair.kind is PairKind.COLUMNS:
        return _PROPOSED_COLUMNS
    if "foreign" in pair.features:
        return _PROPOSED_ACROSS_LANGUAGES
    return _PROPOSED_IF_FORMAL if pair.features.get("formal") == 1 else PROPOSED


def _without_toss_ups(chosen: list[ScoredPair]) -> list[ScoredPair]:
    """Fields that share no word with a term, and tie for it, are paired only because they are left over."""

    def claims(pair: ScoredPair) -> list[tuple[int, int, float]]:
        if pair.kind is not PairKind.FIELDS or pair.similarity.score:
            return []
        return [(side, at, round(pair.probability, 3)) for side, at in enumerate((pair.row, pair.column))]

    counts = Counter(claim for pair in chosen for claim in claims(pair))
    return [pair for pair in chosen if all(counts[claim] == 1 for claim in claims(pair))]


def _with_fields_explained_again(
    mappings: list[Mapping], kept: list[ScoredPair], explainer: Explainer, anchors: Anchors
) -> list[Mapping]:
    """A field must not stay likely because of a concept mapping that repair rejected."""
    fields = {pair.iris: pair for pair in kept if not pair.source.is_concept and not anchors.settles(pair.iris)}
    return [explainer.mapping(pair) if (pair := fields.get(each.terms)) else each for each in mappings]


def _next_best(ranked: list[ScoredPair]) -> Iterator[ScoredPair]:
    offered: Counter[int] = Counter()
    for pair in ranked:
        offered[pair.row] += 1
        if offered[pair.row] <= SUGGESTIONS:
            yield pair


def _choice_mappings(pair: ScoredPair, background: Background) -> Iterator[Mapping]:
    """Mappings between the individuals of two enumerations, where the gate could not pair them by spelling."""
    if not (pair.source.uses and pair.target.uses):
        return
    ones, others = _individuals(pair.source.uses[0]), _individuals(pair.target.uses[0])
    for words in sorted(ones.keys() - others):
        one, key = ones[words], phrase_key(words)
        alike = [
            others[other]
            for other in others.keys() - ones
            if phrase_key(other) == key or background.link(key, phrase_key(other)) is Link.SAME
        ]
        if len(alike) == 1 and one.iri and alike[0].iri:
            evidence = [
                f"“{one.value}” and “{alike[0].value}” are synonyms or forms of one word",
                f"they are values of fields that match: {pair.source.label} = {pair.target.label}",
                DOUBT + "they are spelt differently, and only a person can say that they are one value",
            ]
            row = guess(pair.source.term, pair.target.term, min(pair.probability, _HIGHEST_FOR_A_CHOICE), evidence)
            labels = str(one.value), str(alike[0].value)
            yield replace(row, source=one.iri, target=alike[0].iri, source_label=labels[0], target_label=labels[1])


def _individuals(field: Field) -> dict[str, Choice]:
    return {" ".join(split_words(str(choice.value))): choice for choice in field.value.element.choices or ()}
