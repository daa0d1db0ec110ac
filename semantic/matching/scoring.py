"""From evidence to the probability that a pair belongs to the alignment."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from .candidates import Indexes, Scores

Signals = dict[str, Scores]
"""For each kind of evidence, a number for each candidate pair."""
Weights = Mapping[str, float]

_PASSES = 30
_STRONGEST = 25


@cache
def fitted_weights(with_model: bool) -> Weights:
    """As benchmarks/matching_fit.py writes them."""
    weights = json.loads(files("semantic._data").joinpath("matcher_weights.json").read_text(encoding="utf-8"))
    return dict(weights["model" if with_model else "lexical"])


def log_odds(signals: Signals, weights: Weights) -> Scores:
    return np.sum([weights.get(name, 0.0) * values for name, values in signals.items()], axis=0)


def compete(odds: Scores, rows: Indexes, columns: Indexes) -> Scores:
    """Each pair's probability, given its log odds and that a term has at most one equivalent.

    This is belief propagation over matchings: a rival lowers a pair only as far as that rival is itself free.
    """
    strength = np.exp(np.clip(odds, -_STRONGEST, _STRONGEST))
    column_free = np.ones(len(odds))
    for _ in range(_PASSES):
        row_free = _free(strength * column_free, rows)
        column_free = _free(strength * row_free, columns)
    belief: Scores = strength * row_free * column_free
    return belief / (1 + belief)


def _free(claims: Scores, terms: Indexes) -> Scores:
    """For each pair, how far its term is free of all other claims."""
    free: Scores = 1 / (1 + np.maximum(np.bincount(terms, claims)[terms] - claims, 0))
    return free
