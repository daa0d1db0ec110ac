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
_LEAST_SHARE = 0.02
"""A small ontology may lie wholly within a huge one, so a smaller share counts for no less."""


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
    shared_children = source.adjacency[Via.CHILDREN] @ matches @ target.adjacency[Via.PARENTS]
    itself = probabilities * likely * source.degrees(Via.PARENTS)[rows] * target.degrees(Via.PARENTS)[columns]
    beside = np.maximum(between(Via.PARENTS, shared_children) - itself, 0)
    enclosed = around(Via.OWNERS, Via.ENCLOSERS)
    owners = np.minimum(between(Via.OWNERS), 1)
    features |= _overlaps(source, target, candidates, probabilities)
    if own["formal"].any():
        features |= {
            name: share * own["formal"]
            for name, share in _new_subsumptions(source, target, candidates, matches).items()
        }
    return features | {
        "descendants match": (below := between(Via.DESCENDANTS)) / (1 + below),
        "descendants are disjoint": crossed(Via.DESCENDANTS, Via.DISJOINT),
        "ancestors are disjoint": crossed(Via.ANCESTORS, Via.DISJOINT),
        "hierarchy is inverted": crossed(Via.ANCESTORS, Via.DESCENDANTS),
        "ends are disjoint": _ends_disjoint(source, target, candidates, matches),
        "siblings in the hierarchy match": beside / (1 + beside),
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
    }


def _new_subsumptions(source: TermIndex, target: TermIndex, candidates: Candidates, matches: csr_array) -> Features:
    """Conservativity: an equivalence should not put one class below another where their own ontology does not.

    This is the share of the matches above a pair, and of those below it, that the pair would do so with.
    """

    def share(ones: csr_array, others: csr_array) -> Scores:
        reached = ones @ matches
        kept = candidates.products(reached, others)
        added = np.maximum(reached.sum(axis=1)[candidates.rows] - kept - candidates.cells(reached), 0)
        reached = matches @ others.T
        added += np.maximum(reached.sum(axis=0)[candidates.columns] - kept - candidates.cells(reached), 0)
        return np.asarray(added / (added + kept + 0.5))

    above = source.adjacency[Via.LINEAGE], target.adjacency[Via.LINEAGE]
    return {"adds ancestors": share(*above), "adds descendants": share(*(each.T.tocsr() for each in above))}


def _ends_disjoint(source: TermIndex, target: TermIndex, candidates: Candidates, matches: csr_array) -> Scores:
    """Whether one property's domain or range matches a concept that is disjoint from the other's."""
    apart = source.adjacency[Via.DISJOINT] @ matches + matches @ target.adjacency[Via.DISJOINT]
    ends = (Via.OWNERS, Via.RANGES)
    return np.minimum(sum(candidates.products(source.adjacency[end] @ apart, target.adjacency[end]) for end in ends), 1)


def _overlaps(source: TermIndex, target: TermIndex, candidates: Candidates, probabilities: Scores) -> Features:
    """The share of the terms that are matched. Where few are, a similarity is more often chance.

    For properties it is the share of the smaller side, and for concepts the logarithm of the share of the larger.
    """
    concepts = candidates.rows < len(source.concepts)
    of_smaller = (probabilities[~concepts].sum() + 1) / (min(len(source.properties), len(target.properties)) + 3)
    of_larger = (probabilities[concepts].sum() + 1) / (max(len(source.concepts), len(target.concepts)) + 3)
    return {
        "overlap": ~concepts * of_smaller,
        "overlap of concepts": concepts * (1 + np.log(max(of_larger, _LEAST_SHARE)) / 2),
    }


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
