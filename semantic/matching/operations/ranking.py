"""Scores the candidates of each operation. It has one counterpart or none, but several may have the same one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice, product

import numpy as np

from semantic.model import Ontology

from ..background import Background
from ..candidates import Candidates, Features, Scores, nearest_to_each
from ..scoring import ALONE, AMONG_NEIGHBOURS, Weights, choose_one, log_odds
from ..term_vectors import CenteredEmbedder
from .coverage import WordCoverage
from .features import neighbour_features, operation_spaces, pair_features
from .profiles import OperationProfile, profile_operations

_NEAREST = 12
_FEW = 40
"""With no more operations than this on a side, every pair is a candidate."""


@dataclass(frozen=True, slots=True)
class RankedPair:
    source: OperationProfile
    target: OperationProfile
    probability: float
    features: dict[str, float]

    @property
    def iris(self) -> tuple[str, str]:
        return self.source.concept.iri, self.target.concept.iri


class OperationComparison:
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        background: Background,
        embed: CenteredEmbedder | None,
        priors: Mapping[tuple[str, str], float],
    ) -> None:
        """`priors` are added to some pairs' log odds. A negative one rules its pair out."""
        self.source, self.target = sides = profile_operations(source), profile_operations(target)
        ours, theirs = ({each.concept.iri: at for at, each in enumerate(side)} for side in sides)
        known = {(ours[a], theirs[b]): prior for (a, b), prior in priors.items() if a in ours and b in theirs}
        self.coverage = WordCoverage(*sides, background, embed)
        for (row, column), prior in known.items():
            if prior > 0:
                self.coverage.learn(self.source[row], self.target[column])
        spaces = operation_spaces(*sides, embed)
        found = set(known)
        if min(map(len, sides)) <= _FEW:
            found.update(product(ours.values(), theirs.values()))
        else:
            for ones, others in spaces.values():
                found.update(nearest_to_each(ones, others, _NEAREST))
            found.update(self._beside({pair for pair, prior in known.items() if prior > 0}))
        self.candidates = Candidates.of(pair for pair in found if known.get(pair, 0) >= 0)
        self._priors = np.array([known.get(pair, 0.0) for pair in self.candidates])
        self.features = pair_features(*sides, self.candidates, self.coverage, spaces) if len(self.candidates) else {}

    def _beside(self, confirmed: set[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The pairs of operations on the resources of confirmed ones."""
        for path, other_path in {(self.source[row].path, self.target[column].path) for row, column in confirmed}:
            columns = [at for at, each in enumerate(self.target) if each.path == other_path]
            yield from ((at, column) for at, each in enumerate(self.source) if each.path == path for column in columns)

    def with_neighbours(self, weights: Weights) -> Features:
        odds = self._odds(self.features, weights[ALONE])
        probabilities = choose_one(odds, self.candidates.rows)
        return self.features | neighbour_features(self.source, self.target, self.candidates, odds, probabilities)

    def ranked(self, weights: Weights, count: int) -> Iterator[list[RankedPair]]:
        """For each source operation, its best candidates in order."""
        if not len(self.candidates):
            return
        features, rows, columns = self.with_neighbours(weights), self.candidates.rows, self.candidates.columns
        odds = self._odds(features, weights[AMONG_NEIGHBOURS])
        probabilities = choose_one(odds, rows)
        for row, own in groupby(np.lexsort((-odds, rows)).tolist(), key=rows.__getitem__):
            yield [
                RankedPair(
                    self.source[row],
                    self.target[columns[at]],
                    float(probabilities[at]),
                    {name: float(values[at]) for name, values in features.items()},
                )
                for at in islice(own, count)
            ]

    def _odds(self, features: Features, weights: Mapping[str, tuple[float, ...]]) -> Scores:
        odds: Scores = log_odds(features, weights, np.zeros(len(self.candidates), dtype=int)) + self._priors
        return odds
