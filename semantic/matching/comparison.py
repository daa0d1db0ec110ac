"""Compares two ontologies: finds the candidates, computes their features and scores them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from semantic.model import Ontology

from .background import Background
from .candidates import Features, Scores, candidates_within, find_candidates, tf_idf
from .embeddings import Embedder
from .features import FeatureInput, pair_features
from .kinds import PairKind, kinds_of_pairs
from .name_similarity import Lexicon, NameSimilarity
from .neighbours import Substitutions, neighbour_features
from .scopes import Scopes
from .scoring import ALONE, AMONG_NEIGHBOURS, Weights, compete, log_odds
from .term_index import TermEntry, TermIndex, Via
from .term_vectors import TermVectors

Progress = Callable[[str, int, int], None]
Positions = tuple[int, int]

_LARGE = 2000
"""Past this many terms in all, a term with just one namesake gets no other candidate, and words are embedded singly."""
_ROUNDS = 3
_REPORT_EVERY = 2000


@dataclass(frozen=True, slots=True)
class Scoring:
    probabilities: Scores
    features: Features


@dataclass(frozen=True, slots=True)
class ScoredPair:
    """One candidate, with its non-zero features and its probability."""

    row: int
    column: int
    source: TermEntry
    target: TermEntry
    similarity: NameSimilarity
    features: dict[str, float]
    probability: float
    kind: PairKind

    @property
    def iris(self) -> tuple[str, str]:
        return self.source.term.iri, self.target.term.iri


class Comparison:
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        background: Background,
        embedder: Embedder | None,
        priors: Mapping[tuple[str, str], float],
        progress: Progress,
        scopes: Scopes | None = None,
    ) -> None:
        """`priors` are added to some pairs' log odds. A negative one rules its pair out."""
        if scopes:
            source, target, priors = scopes.source, scopes.target, scopes.replies | dict(priors)
        self.source, self.target = sides = TermIndex(source), TermIndex(target)
        self.background = background
        large = sum(map(len, sides)) > _LARGE
        # The model works outside the interpreter's lock, so the words are read meanwhile.
        with ThreadPoolExecutor(1) as pool:
            building = pool.submit(Lexicon, *sides, background)
            vectors = TermVectors(*sides, embedder, large, partial(progress, "embedding")) if embedder else None
        lexicon = building.result()

        progress("finding candidates", 0, 1)
        split = len(self.source)
        letters = tf_idf(map(_trigrams, self.source.entries), map(_trigrams, self.target.entries), split)
        spaces = [tf_idf(lexicon.source.documents(), lexicon.target.documents(), split)]
        if vectors:
            spaces += [(vectors.source.in_place, vectors.target.in_place)]
        if not large:
            spaces += [letters, tf_idf(lexicon.source.names(), lexicon.target.names(), split)]
            spaces += [tf_idf(lexicon.source.statements(), lexicon.target.statements(), split)]
            if vectors:
                spaces += [(vectors.source.names, vectors.target.names), (vectors.source.whole, vectors.target.whole)]
        by_position = {at: prior for iris, prior in priors.items() for at in self._positions(*iris)}
        if scopes:
            groups = [(self.source.at(ones), self.target.at(others)) for ones, others in scopes.groups]
            self.candidates = candidates = candidates_within(*sides, spaces, by_position, groups)
        else:
            self.candidates = candidates = find_candidates(*sides, spaces, by_position, large)
        given = scopes.operations if scopes else {}
        fixed = {at: probability for iris, probability in given.items() for at in self._positions(*iris)}
        self._fixed = np.array([fixed.get(pair, np.nan) for pair in candidates])
        self.kinds = kinds_of_pairs(*sides, candidates)
        if PairKind.COLUMNS in self.kinds:
            # Several tables may each have a column for the same one.
            tables = np.array([entry.used_by[0] if entry.used_by else 0 for entry in self.source.entries])
            self.candidates = candidates = candidates.claiming_within(tables)
        self._priors = np.array([by_position.get(pair, 0.0) for pair in candidates])
        progress("finding candidates", 1, 1)

        self.similarities = [lexicon.compare(row, column) for row, column in self._reported(progress)]
        self._substitutions = Substitutions(self.similarities)
        self.features = pair_features(FeatureInput(*sides, candidates, self.similarities, lexicon, letters, vectors))

    def score(self, weights: Weights) -> Scoring:
        """Scores each pair alone, then in rounds that add its neighbours' probabilities."""
        features = self.features
        probabilities = self.probabilities(features, weights[ALONE])
        for _ in range(_ROUNDS):
            features = (
                self.features
                | neighbour_features(self.source, self.target, self.candidates, self.features, probabilities)
                | self._substitutions.features(probabilities)
            )
            probabilities = self.probabilities(features, weights[AMONG_NEIGHBOURS])
        return Scoring(probabilities, features)

    def probabilities(self, features: Features, weights: Mapping[str, tuple[float, ...]]) -> Scores:
        found = compete(log_odds(features, weights, self.kinds) + self._priors, self.candidates)
        return np.where(np.isnan(self._fixed), found, self._fixed)

    def ranked_pairs(self, scoring: Scoring, least: float, per_field: int) -> Iterator[ScoredPair]:
        """The pairs with at least this probability, and each source field's best few, the most probable first."""
        rows = self.candidates.rows
        place = np.empty(len(rows), dtype=int)
        place[np.lexsort((-scoring.probabilities, rows))] = np.arange(len(rows)) - np.searchsorted(rows, rows)
        kept = (scoring.probabilities >= least) | ((place < per_field) & (self.kinds != PairKind.CONCEPTS))
        ranked = np.argsort(-scoring.probabilities, kind="stable")
        for at in ranked[kept[ranked]]:
            row, column = int(self.candidates.rows[at]), int(self.candidates.columns[at])
            entries = self.source.entries[row], self.target.entries[column]
            features = {name: float(values[at]) for name, values in scoring.features.items() if values[at]}
            probability, kind = float(scoring.probabilities[at]), PairKind(self.kinds[at])
            yield ScoredPair(row, column, *entries, self.similarities[at], features, probability, kind)

    def _positions(self, source: str, target: str) -> Iterator[Positions]:
        """An IRI may name both a concept and a property."""
        for ones, others in zip(self.source.positions, self.target.positions, strict=True):
            if source in ones and target in others:
                yield ones[source], others[target]

    def _reported(self, progress: Progress) -> Iterator[Positions]:
        for done, pair in enumerate(self.candidates):
            if done % _REPORT_EVERY == 0:
                progress("comparing", done, len(self.candidates))
            yield pair
        progress("comparing", len(self.candidates), len(self.candidates))


class Matches:
    """The chosen pairs, by the positions of their terms."""

    def __init__(self, comparison: Comparison, chosen: list[ScoredPair]) -> None:
        self._source, self._target = comparison.source, comparison.target
        self.columns_of: dict[int, list[int]] = {}
        for pair in chosen:
            self.columns_of.setdefault(pair.row, []).append(pair.column)

    def among(self, rows: Iterable[int], columns: Iterable[int]) -> list[Positions]:
        others = set(columns)
        return [(row, column) for row in rows for column in self.columns_of.get(row, ()) if column in others]

    def around(self, row: int, column: int, via: Via, other_via: Via | None = None) -> list[Positions]:
        """The matches among two terms' neighbours. `other_via` gives the target another kind of neighbour."""
        return self.among(self._source.neighbours(via, row), self._target.neighbours(other_via or via, column))


def _trigrams(entry: TermEntry) -> Iterator[Hashable]:
    for name in entry.names:
        text = f" {' '.join(name.words)} "
        yield from (text[at : at + 3] for at in range(len(text) - 2))
