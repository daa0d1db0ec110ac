"""How the two sides habitually differ: one says `paper` wherever the other says `contribution`."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from ..candidates import Scores, incidence
from ..lexicon import Likeness
from ..scoring import Signals

_SWAPS = 6


class Habits:
    def __init__(self, likenesses: Sequence[Likeness]) -> None:
        leftovers = [likeness.leftovers for likeness in likenesses]
        self._names = incidence([(each.source.name.stems, each.target.name.stems)] for each in likenesses)
        self._additions = incidence([pair] if any(pair) and not all(pair) else [] for pair in leftovers)
        self._swaps = incidence(_swaps(*pair) for pair in leftovers)

    def signals(self, probabilities: Scores) -> Signals:
        # A field that every tool repeats is one sighting, and no habit.
        own = self._names @ (self._names.T @ probabilities)
        return {
            "habitual addition": _seen_elsewhere(self._additions, probabilities, own),
            "habitual swap": _seen_elsewhere(self._swaps, probabilities, own),
        }


def _swaps(left: Sequence[str], other_left: Sequence[str]) -> Iterable[Hashable]:
    return product(left, other_left) if len(left) * len(other_left) <= _SWAPS else ()


def _seen_elsewhere(differences: csr_array, probabilities: Scores, own: Scores) -> Scores:
    counts = np.diff(differences.indptr)
    others = differences @ (differences.T @ probabilities) - own * counts
    seen: Scores = np.maximum(others, 0) / np.sqrt(np.maximum(counts, 1))
    return seen / (1 + seen)
