"""Turns features into the probability that each pair belongs to the alignment."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np

from .candidates import Candidates, Features, Indexes, Scores
from .words import read_rows

Weights = Mapping[str, Mapping[str, tuple[float, ...]]]
"""For each stage and feature, its weight for each kind of pair."""

ALONE, AMONG_NEIGHBOURS, SUBSUMPTIONS = "alone", "among neighbours", "subsumptions"
TERM_WEIGHTS, OPERATION_WEIGHTS = "matcher-weights.tsv", "operation-weights.tsv"

VETOES = {"reversed": -12.0, "opposed": -12.0, "units clash": -4.0}
"""Log odds that are chosen, not fitted: the references have too few such pairs."""

_PASSES = 20
_STRONGEST = 25


@cache
def fitted_weights(file_name: str, *, with_model: bool) -> Weights:
    """As benchmarks/matching_fit.py writes them."""
    weights: dict[str, dict[str, tuple[float, ...]]] = defaultdict(dict)
    for mode, stage, feature, *by_kind in read_rows(file_name):
        if (mode == "model") == with_model:
            weights[stage][feature] = tuple(map(float, by_kind))
    return dict(weights)


def log_odds(features: Features, weights: Mapping[str, tuple[float, ...]], kinds: Indexes) -> Scores:
    """`kinds` says which of a feature's weights each pair takes."""
    odds = np.zeros(len(kinds))
    for name in sorted(features.keys() & (weights.keys() | VETOES.keys())):
        odds += features[name] * (VETOES[name] if name in VETOES else np.array(weights[name])[kinds])
    return odds


def choose_one(odds: Scores, terms: Indexes) -> Scores:
    """Each pair's probability, given its log odds and that its term takes one candidate or none."""
    strength = np.exp(odds)
    probabilities: Scores = strength / (1 + np.bincount(terms, strength)[terms])
    return probabilities


def compete(odds: Scores, candidates: Candidates) -> Scores:
    """Each pair's probability, given its log odds and that a term has at most one equivalent.

    This is belief propagation over matchings: a rival lowers a pair only if the rival's other term is free.
    """
    strength = np.exp(np.clip(odds, -_STRONGEST, _STRONGEST))
    column_free = np.ones(len(odds))
    for _ in range(_PASSES):
        row_free = _free(strength * column_free, candidates.rows)
        column_free = _free(strength * row_free, candidates.claimed)
    belief: Scores = strength * row_free * column_free
    return belief / (1 + belief)


def _free(claims: Scores, terms: Indexes) -> Scores:
    """For each pair, the probability that no rival pair takes its term."""
    free: Scores = 1 / (1 + np.maximum(np.bincount(terms, claims)[terms] - claims, 0))
    return free
