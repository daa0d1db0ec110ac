"""Chooses each operation's counterpart, and suggests the next best."""

from collections.abc import Collection
from dataclasses import dataclass, field

from semantic.model import Mapping
from semantic.model.alignment import DOUBT

from ..anchors import Anchors, IriPair
from ..evidence import SUGGESTIONS, Remarks, guess
from ..scoring import Weights
from .explanations import operation_doubts, operation_support, shared_effect
from .ranking import OperationComparison, RankedPair

PROPOSED = 0.15
"""Low, since an operation often has several right counterparts, which share its probability."""


@dataclass(frozen=True, slots=True)
class Counterparts:
    probabilities: dict[IriPair, float] = field(default_factory=dict)
    """Of the proposed pairs and the confirmed ones."""
    remarks: dict[IriPair, Remarks] = field(default_factory=dict)
    suggestions: list[Mapping] = field(default_factory=list)


def find_counterparts(
    comparison: OperationComparison, weights: Weights, anchors: Anchors, chosen: Collection[str] | None
) -> Counterparts:
    """For the source's `chosen` operations, or for all. The others still compete for the targets."""
    found = Counterparts({pair: 1.0 for pair in anchors.confirmed if chosen is None or pair[0] in chosen})
    settled = {source for source, _ in found.probabilities}
    for ranked in comparison.ranked(weights, 1 + SUGGESTIONS):
        best = ranked[0]
        if chosen is not None and best.iris[0] not in chosen:
            continue
        if best.probability >= PROPOSED and best.iris[0] not in settled:
            found.probabilities[best.iris] = best.probability
            doubts = operation_doubts(best, comparison.coverage)
            found.remarks[best.iris] = Remarks(tuple(operation_support(best)), tuple(doubts))
        others = [pair for pair in ranked if pair.iris not in found.probabilities]
        found.suggestions.extend(_suggestion(pair, comparison) for pair in others[:SUGGESTIONS])
    return found


def _suggestion(pair: RankedPair, comparison: OperationComparison) -> Mapping:
    reasons = [*shared_effect(pair), *operation_support(pair)] or ["it is among the closest operations"]
    doubt = next(operation_doubts(pair, comparison.coverage), "the evidence is too weak")
    return guess(pair.source.concept, pair.target.concept, pair.probability, [*reasons, DOUBT + doubt])
