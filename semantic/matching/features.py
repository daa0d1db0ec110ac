"""The evidence for each candidate pair, as named numbers.

To add a feature, add an entry to the dictionary of its kind, and refit the weights. Until then its weight is zero.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from semantic.model import Field, Kind, Ontology

from .background import Link
from .candidates import Candidates, Features, Rows, Scores, incidence, tf_idf
from .name_similarity import KeyedName, Lexicon, NameSimilarity, WordMatch, weighted
from .names import GENERIC_WORDS, is_reversed, opposition
from .term_index import TermIndex, Via
from .term_vectors import TermVectors
from .value_agreement import Agreement, compare_values, family

AGAINST = {
    *("word unexplained", "subclasses differ in number", "one has subclasses", "numbers differ"),
    *("datatypes clash", "one enumeration", "one list"),
    *("name lags", "meaning in place lags", "word meaning lags", "owners match others", "ranges match others"),
}
"""A fit gives these no positive weight. It gives those in EITHER_WAY any weight, and the rest no negative one."""
EITHER_WAY = {"any pair", "size", "formal", "both described", "neither described", "name within name", "both records"}

_UNRELATED_TEXTS = 0.3
"""Two descriptions with a lower cosine are unrelated."""
_NEGLIGIBLE = 0.02
_SIBLINGS = 3
_AVERAGED = (Via.PARENTS, Via.ANCESTORS, Via.LINKS, Via.FIELDS, Via.OWNERS, Via.RANGES, Via.HOLDERS)
_MOST_SUBSTITUTIONS = 6


@dataclass(frozen=True, slots=True)
class FeatureInput:
    source: TermIndex
    target: TermIndex
    candidates: Candidates
    similarities: list[NameSimilarity]
    lexicon: Lexicon
    letters: tuple[Rows, Rows]
    """The names' trigrams, by TF-IDF."""
    vectors: TermVectors | None


def pair_features(given: FeatureInput) -> Features:
    """The features that need no other pair's probability."""
    sides, candidates = (given.source, given.target), given.candidates
    features = _lexical_features(given) | _value_features(*sides, candidates) | _position_features(*sides, candidates)
    if given.vectors:
        features |= _embedding_features(given.vectors, given, features["both records"])
    return features


def _lexical_features(given: FeatureInput) -> Features:
    lexicon, candidates = given.lexicon, given.candidates
    named = (_name_features(lexicon, each, *pair) for each, pair in zip(given.similarities, candidates, strict=True))
    name_lag = candidates.lag(np.array([similarity.score for similarity in given.similarities]))
    descriptions = tf_idf(lexicon.source.descriptions, lexicon.target.descriptions, len(given.source))
    return _tabulate(named, len(candidates)) | {
        "name lags": name_lag,
        "name leads": (name_lag == 0).astype(float),
        "letters": candidates.products(*given.letters),
        "description words": candidates.products(*descriptions),
    }


def _name_features(lexicon: Lexicon, similarity: NameSimilarity, row: int, column: int) -> dict[str, float]:
    one, other = similarity.source.name, similarity.target.name
    left, other_left = similarity.leftovers
    link = lexicon.background.link
    gain, lacking = _explained(similarity.source, similarity.source_credit, lexicon.target.surroundings(column))
    other_gain, other_lacking = _explained(
        similarity.target, similarity.target_credit, lexicon.source.surroundings(row)
    )
    return {
        "name": similarity.score,
        "identical names": one.words == other.words,
        "no word left": not (left or other_left),
        "name within name": bool(left) != bool(other_left),
        "numbers differ": any(map(_is_ordinal, left)) and any(map(_is_ordinal, other_left)),
        "several names shared": lexicon.shared_names(row, column) > 1,
        "name in description": (gain + other_gain) / 2,
        "word unexplained": lacking or other_lacking,
        "related names": link(one.stems, other.stems) not in (None, Link.SAME),
        "related words": any(link((word,), (other_word,)) for word in left for other_word in other_left),
        "reversed": is_reversed(one, other),
        "opposed": opposition(one, other) is not None,
    }


def _explained(keyed: KeyedName, credit: list[float], surroundings: frozenset[Hashable]) -> tuple[float, bool]:
    """The share of a name that only the other term's surroundings have, and whether a specific word is missing."""
    if min(credit) == 1:
        return 0, False
    gains = [0.0] * len(credit)
    for key in surroundings.intersection(keyed.keys):
        for start, end, match in keyed.keys[key]:
            for at in range(start, end):
                gains[at] = max(gains[at], match.value - credit[at])
    words = zip(keyed.name.stems, credit, gains, strict=True)
    lacking = any(known + gain <= WordMatch.ROOT.value and word not in GENERIC_WORDS for word, known, gain in words)
    return weighted(keyed.weights, gains) / sum(keyed.weights), lacking


def _is_ordinal(word: str) -> bool:
    return word.isdigit() or len(word) == 1


def _embedding_features(vectors: TermVectors, given: FeatureInput, both_records: Scores) -> Features:
    source, target, candidates = vectors.source, vectors.target, given.candidates
    described = candidates.both(source.descriptions.any(axis=1), target.descriptions.any(axis=1))
    descriptions = candidates.products(source.descriptions, target.descriptions)
    in_place = candidates.products(source.in_place, target.in_place)
    in_place_lag = candidates.lag(in_place)
    coverage_lag = candidates.lag(vectors.coverage(candidates, given.similarities))
    fits = candidates.products(source.names, target.descriptions)
    fits += candidates.products(source.descriptions, target.names)
    return {
        "description fits name": fits * (1 - described),
        "name meaning": candidates.products(source.names, target.names),
        "description meaning": (descriptions - _UNRELATED_TEXTS) * described,
        "meaning in place": in_place,
        "meaning in place lags": in_place_lag,
        # A record is known by its fields, so a rival with a closer name counts for less.
        "meaning lags between records": in_place_lag * both_records,
        "leftover meaning": np.array([vectors.leftover_similarity(each) for each in given.similarities]),
        "word meaning lags": coverage_lag,
        "word meaning leads": (coverage_lag == 0).astype(float),
    }


def _value_features(source: TermIndex, target: TermIndex, candidates: Candidates) -> Features:
    ones, others = _rarity_of_shape(source), _rarity_of_shape(target)

    def of_pair(row: int, column: int) -> dict[str, float]:
        if row not in ones or column not in others:
            return {}
        one, other = source.entries[row].uses[0], target.entries[column].uses[0]
        fit = compare_values(one, other)
        return {
            "datatypes clash": fit.datatype is Agreement.CLASH,
            "units convert": fit.unit is Agreement.SAME,
            "units clash": fit.unit is Agreement.CLASH,
            "shared choices": fit.choices or 0,
            "one enumeration": bool(one.value.element.choices) != bool(other.value.element.choices),
            "same format": fit.same_format,
            "both required": one.required and other.required,
            "one list": not fit.same_number,
            "alone of its type": (ones[row] * others[column]) ** 0.5 if _shape(one) == _shape(other) else 0,
        }

    return _tabulate((of_pair(row, column) for row, column in candidates), len(candidates))


def _rarity_of_shape(side: TermIndex) -> dict[int, float]:
    """For each field, one over the number of its owner's fields that have its shape."""
    places = {
        at: (*side.neighbours(Via.OWNERS, at), _shape(entry.uses[0]))
        for at, entry in enumerate(side.entries)
        if entry.uses
    }
    counts = Counter(places.values())
    return {at: 1 / counts[place] for at, place in places.items()}


def _shape(field: Field) -> tuple[object, ...]:
    value = field.value.element
    return (
        family(value),
        value.format,
        bool(value.choices),
        field.value.kind is Kind.LIST,
        bool(field.unit),
        field.required,
    )


def _position_features(source: TermIndex, target: TermIndex, candidates: Candidates) -> Features:
    """The terms' places in their ontologies, and the kind of ontologies that those are."""
    described = [np.array([bool(entry.description) for entry in side.entries], dtype=bool) for side in (source, target)]
    families = [side.degrees(Via.CHILDREN) > 0 for side in (source, target)]
    breadth = np.log1p(source.degrees(Via.CHILDREN))[candidates.rows]
    everywhere = np.ones(len(candidates))
    return {
        "any pair": everywhere,
        # Beyond these sizes nothing was fitted.
        "size": everywhere * np.clip(math.log10(1 + len(source) * len(target)) / 2 - 2, -0.7, 1.5),
        "formal": everywhere * (_is_formal(source.ontology) + _is_formal(target.ontology)) / 2,
        "both described": candidates.both(*described),
        "neither described": candidates.both(~described[0], ~described[1]),
        "both records": candidates.both(source.degrees(Via.FIELDS) > 1, target.degrees(Via.FIELDS) > 1),
        "subclasses differ in number": abs(breadth - np.log1p(target.degrees(Via.CHILDREN))[candidates.columns]),
        "one has subclasses": candidates.both(families[0], ~families[1]) + candidates.both(~families[0], families[1]),
    }


def _is_formal(ontology: Ontology) -> bool:
    """An ontology with such axioms draws fine distinctions, so a similar name is less often the same thing."""
    return any(concept.disjoint for concept in ontology.concepts.values()) or any(
        term.inverses for term in ontology.properties.values()
    )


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
    return features | {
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


def _tabulate(pairs: Iterable[Mapping[str, float]], count: int) -> Features:
    """Each pair's features as columns. A feature that a pair lacks is zero."""
    columns: Features = defaultdict(lambda: np.zeros(count))
    for at, features in enumerate(pairs):
        for name, value in features.items():
            if value:
                columns[name][at] = value
    return dict(columns)
