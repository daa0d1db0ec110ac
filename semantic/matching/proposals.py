"""From judged pairs to mappings: which are proposed, and which are only suggested."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from semantic.model import Mapping, Status

from .choices import choice_mappings
from .comparison import Comparison, Judgement, Pair
from .doubts import Doubter
from .givens import Givens
from .judging import Judge
from .repair import repair
from .subsumptions import subsumptions

PROPOSED = 0.3
"""Below even odds, since a person sees these rows, and rejects a false one sooner than finds a missed one."""
_SUGGESTED = 0.01
_SUGGESTIONS = 3
_DOUBTS_OF_A_SUGGESTION = 1
"""Suggestions far outnumber mappings, and are never likely."""
_SUBSUMPTION_CONFIDENCE = 0.5


def propose(comparison: Comparison, judgement: Judgement, givens: Givens) -> tuple[list[Mapping], list[Mapping]]:
    """All the mappings, repaired, and the next best candidates."""
    ranked = np.argsort(-judgement.probabilities, kind="stable")
    pairs = [comparison.pair(at, judgement) for at in ranked[judgement.probabilities[ranked] >= _SUGGESTED]]
    chosen = [pair for pair in pairs if pair.probability >= PROPOSED]
    doubter = Doubter(comparison)
    judge = Judge(comparison, givens, doubter, chosen)
    equivalences = [judge.mapping(pair) for pair in chosen]
    equivalences += [mapping for pair in chosen for mapping in choice_mappings(pair, comparison.background)]
    # They enter repair without a confidence, so that they never displace an equivalence.
    proposed = subsumptions(comparison, judge.matches)
    extras = dict.fromkeys(mapping for mapping in proposed if not givens.has_rival((mapping.source, mapping.target)))
    repaired = repair(
        givens.with_decisions([*equivalences, *extras]), comparison.source.ontology, comparison.target.ontology
    )
    mappings = [
        replace(mapping, confidence=_SUBSUMPTION_CONFIDENCE) if mapping in extras else mapping
        for mapping in repaired
        if not (mapping.status == Status.REJECTED and mapping.confidence == 0 and not mapping.is_decision)
    ]
    lost = {mapping.terms for mapping in mappings if mapping.status == Status.REJECTED}
    kept = [pair for pair in chosen if pair.iris not in lost]
    if len(kept) < len(chosen):
        mappings = _with_fields_judged_again(mappings, kept, Judge(comparison, givens, doubter, kept), givens)
    mapped = {(mapping.source, mapping.target) for mapping in mappings}
    others = _next_best([pair for pair in pairs if pair.iris not in mapped])
    return mappings, [judge.mapping(pair, most_doubts=_DOUBTS_OF_A_SUGGESTION) for pair in others]


def _with_fields_judged_again(mappings: list[Mapping], kept: list[Pair], judge: Judge, givens: Givens) -> list[Mapping]:
    """A field must not stay likely on the strength of concepts that repair has parted."""
    fields = {pair.iris: pair for pair in kept if not pair.source.is_concept and not givens.settles(pair.iris)}
    return [judge.mapping(pair) if (pair := fields.get((each.source, each.target))) else each for each in mappings]


def _next_best(ranked: list[Pair]) -> Iterator[Pair]:
    offered: Counter[int] = Counter()
    for pair in ranked:
        offered[pair.row] += 1
        if offered[pair.row] <= _SUGGESTIONS:
            yield pair
