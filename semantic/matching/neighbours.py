"""The evidence that other pairs give for a pair, by their probabilities in the last round."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from .candidates import Candidates, Features, Scores, incidence
from .name_similarity import NameSimilarity
from .term_index import TermIndex, Via

_NEGLIGIBLE = 0.02
_SIBLINGS = 3
_AVERAGED = (Via.PARENTS, Via.ANCESTORS, Via.LINKS, Via.FIELDS, Via.OWNERS, Via.RANGES, Via.HOLDERS, Via.INVERSES)
_MOST_SUBSTITUTIONS = 6


def neighbour_features(
    source: TermIndex, target: TermIndex, candidates: Candidates, own: Features, probabilities: Scores
) -> Features:
    """How well each pair's neighbours match, by the last round's probabilities."""
    rows, columns = candidates.rows, candidates.columns
    likely = probabilities > _NEGLIGIBLE
    matches = csr_array((probabilities[likely], (rows[likely], columns[likely])), shape=(len(source), len(target)))

    def between(kind: Via, weights: csr_array = matches) -> Scores:
        """The expected number of matches between each pair's neighbours."""
        return candidates.products(source.adjacency[kind] @ weights, target.adjacency[kind])

    def around(kind: Via, wider: Via) -> Scores:
        """The same, where one side may use its wider neighbourhood."""
        near = candidates.products(source.adjacency[kind] @ matches, target.adjacency[wider])
        near += candidates.products(source.adjacency[wider] @ matches, target.adjacency[kind]) - between(kind)
        return near

    def crossed(kind: Via, other_kind: Via) -> Scores:
        """The expected number of matches between one term's neighbours and the other's of another kind, up to 1."""
        turns = (kind, other_kind), (other_kind, kind)
        found = sum(candidates.products(source.adjacency[a] @ matches, target.adjacency[b]) for a, b in turns)
        return np.asarray(found / (1 + found))

    def elsewhere(kind: Via, near: Scores) -> Scores:
        """How far each pair's neighbours are matched, but not to anything near the other's."""
        taken = (
            (source.adjacency[kind] @ matches.sum(axis=1))[rows],
            (target.adjacency[kind] @ matches.sum(axis=0))[columns],
        )
        counts = source.degrees(kind)[rows], target.degrees(kind)[columns]
        shares: Scores = (np.maximum(np.array(taken) - near, 0) / np.maximum(counts, 1)).sum(axis=0)
        return shares

    features = {
        f"{kind} match": between(kind)
        / np.sqrt(np.maximum(source.degrees(kind)[rows] * target.degrees(kind)[columns], 1))
        for kind in _AVERAGED
    }
    shared_fields = source.adjacency[Via.FIELDS] @ matches @ target.adjacency[Via.FIELDS].T
    siblings = between(Via.OWNERS, shared_fields) - probabilities * likely
    enclosed = around(Via.OWNERS, Via.ENCLOSERS)
    owners = np.minimum(between(Via.OWNERS), 1)
    named = own.get("no word left", np.zeros(len(rows)))
    namesakes = csr_array((named, (rows, columns)), shape=matches.shape)
    kin = [side.adjacency[Via.PARENTS] + side.adjacency[Via.CHILDREN] for side in (source, target)]
    beside = np.minimum(candidates.cells(kin[0] @ namesakes + namesakes @ kin[1]), 1)
    return features | {
        "descendants match": (below := between(Via.DESCENDANTS)) / (1 + below),
        "descendants are disjoint": crossed(Via.DESCENDANTS, Via.DISJOINT),
        "ancestors are disjoint": crossed(Via.ANCESTORS, Via.DISJOINT),
        "hierarchy is inverted": crossed(Via.ANCESTORS, Via.DESCENDANTS),
        "ends are disjoint": _ends_disjoint(source, target, candidates, matches),
        # One ontology may hang its properties on a parent or a child of the class that has the other's name.
        "used in place of a namesake": beside * own["both used"],
        "parents match others": elsewhere(Via.PARENTS, around(Via.PARENTS, Via.ANCESTORS)),
        "children match others": elsewhere(Via.CHILDREN, between(Via.CHILDREN)),
        "name within matching owners": np.minimum(enclosed, 1) * own.get("name", 0),
        "required within matching owners": owners * own.get("both required", 0),
        "alone within matching owners": owners * own.get("alone of its type", 0),
        "many fields match": np.clip(between(Via.FIELDS) - 1, 0, 3) / 3,
        "children match": np.minimum(between(Via.CHILDREN), 1),
        "siblings match": np.clip(siblings / _SIBLINGS, 0, 1),
        "owners match others": elsewhere(Via.OWNERS, enclosed),
        "ranges match others": elsewhere(Via.RANGES, around(Via.RANGES, Via.WIDER_RANGES)),
        "overlap": _matched_share(source, target, candidates, probabilities),
    }


def _ends_disjoint(source: TermIndex, target: TermIndex, candidates: Candidates, matches: csr_array) -> Scores:
    """Whether one property's domain or range matches a concept that is disjoint from the other's."""
    apart = source.adjacency[Via.DISJOINT] @ matches + matches @ target.adjacency[Via.DISJOINT]
    ends = (Via.OWNERS, Via.RANGES)
    return np.minimum(sum(candidates.products(source.adjacency[end] @ apart, target.adjacency[end]) for end in ends), 1)


def _matched_share(source: TermIndex, target: TermIndex, candidates: Candidates, probabilities: Scores) -> Scores:
    """The share of the smaller side that is matched. Where little is, a similarity is more often chance."""
    concepts = candidates.rows < len(source.concepts)
    shares: Scores = np.where(
        concepts,
        (probabilities[concepts].sum() + 1) / (min(len(source.concepts), len(target.concepts)) + 3),
        (probabilities[~concepts].sum() + 1) / (min(len(source.properties), len(target.properties)) + 3),
    )
    return shares


class Substitutions:
    """Differences of wording that recur: one side says `paper` wherever the other says `contribution`."""

    def __init__(self, similarities: Sequence[NameSimilarity]) -> None:
        leftovers = [similarity.leftovers for similarity in similarities]
        self._names = incidence([(each.source.name.stems, each.target.name.stems)] for each in similarities)
        self._additions = incidence([pair] if any(pair) and not all(pair) else [] for pair in leftovers)
        self._substitutions = incidence(_substitutions(*pair) for pair in leftovers)

    def features(self, probabilities: Scores) -> Features:
        # A field that every tool repeats counts once, not as a recurrence.
        own = self._names @ (self._names.T @ probabilities)
        return {
            "habitual addition": _seen_elsewhere(self._additions, probabilities, own),
            "habitual swap": _seen_elsewhere(self._substitutions, probabilities, own),
        }


def _substitutions(left: Sequence[str], other_left: Sequence[str]) -> Iterable[Hashable]:
    return product(left, other_left) if len(left) * len(other_left) <= _MOST_SUBSTITUTIONS else ()


def _seen_elsewhere(differences: csr_array, probabilities: Scores, own: Scores) -> Scores:
    counts = np.diff(differences.indptr)
    others = differences @ (differences.T @ probabilities) - own * counts
    seen: Scores = np.maximum(others, 0) / np.sqrt(np.maximum(counts, 1))
    return seen / (1 + seen)
