"""The evidence for each candidate pair, as named numbers.

To add a feature, add an entry to the dictionary of its kind, and refit the weights. Until then its weight is zero.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from semantic.model import Field, Kind

from .background import Link
from .candidates import Candidates, Features, Rows, Scores, tf_idf
from .languages import languages_of_terms
from .name_similarity import KeyedName, Lexicon, NameSimilarity, WordMatch, weighted
from .names import GENERIC_WORDS, head, is_reversed, opposition
from .positions import position_features
from .term_index import TermEntry, TermIndex, Via
from .term_vectors import TermVectors, distinctive
from .value_agreement import Agreement, compare_values, family
from .words import phrase_key

AGAINST = {
    *("word unexplained", "subclasses differ in number", "one has subclasses", "numbers differ", "name within many"),
    *("datatypes clash", "one enumeration", "one list", "sorts differ", "one sort"),
    *("name lags", "all words lag", "name meaning lags", "meaning in place lags", "word meaning lags"),
    *("whole meaning lags", "name fits whole lags", "foreign meaning in place lags", "foreign word meaning lags"),
    *("descendants are disjoint", "ancestors are disjoint", "hierarchy is inverted", "ends are disjoint"),
    *("owners match others", "ranges match others", "parents match others", "children match others"),
    *("adds ancestors", "adds descendants"),
}
"""A fit gives these no positive weight. It gives those in EITHER_WAY any weight, and the rest no negative one."""
EITHER_WAY = {
    *("any pair", "foreign", "size", "formal"),
    *("both described", "neither described", "name within name", "both records", "one root"),
}

_UNRELATED_TEXTS = 0.3
"""Two descriptions with a lower cosine are unrelated."""
_ACROSS_LANGUAGES = ("name meaning", "name meaning leads", "meaning in place lags", "word meaning lags")
_SORTS = {
    word: sort
    for sort, words in {"time": "date time timestamp at", "key": "identifier key uuid", "count": "count total"}.items()
    for word in words.split()
}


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
    features = _lexical_features(given) | _value_features(*sides, candidates)
    features |= position_features(*sides, candidates, features)
    if given.vectors:
        features |= _embedding_features(given.vectors, given, features["both records"])
        if given.vectors.is_multilingual and (foreign := _share_no_language(*sides, candidates)).any():
            # Words say nothing here, so the model's evidence has further weights.
            features |= {"foreign": foreign} | {
                f"foreign {name}": features[name] * foreign for name in _ACROSS_LANGUAGES
            }
    return features


def _share_no_language(source: TermIndex, target: TermIndex, candidates: Candidates) -> Scores:
    ones, others = (
        languages_of_terms(side.ontology, [each.term for each in side.entries]) for side in (source, target)
    )
    return np.array([ones[row].isdisjoint(others[column]) for row, column in candidates], dtype=float)


def _lexical_features(given: FeatureInput) -> Features:
    lexicon, candidates = given.lexicon, given.candidates
    named = (_name_features(lexicon, each, *pair) for each, pair in zip(given.similarities, candidates, strict=True))
    name_lag = candidates.lag(np.array([similarity.score for similarity in given.similarities]))
    descriptions = tf_idf(lexicon.source.descriptions, lexicon.target.descriptions, len(given.source))
    split, sides = len(given.source), (given.source, given.target)
    all_words = candidates.products(*tf_idf(lexicon.source.statements(), lexicon.target.statements(), split))
    values = [map(_value_keys, side.entries) for side in sides]
    features = _tabulate(named, len(candidates))
    within = features.get("name within name", np.zeros(len(candidates)))
    rivals = sum(np.bincount(terms, within)[terms] - within for terms in (candidates.rows, candidates.columns))
    return features | {
        # A `date` is hardly the `start date` where there is an `end date` too.
        "name within many": within * np.log1p(rivals),
        "all words": all_words,
        "all words lag": candidates.lag(all_words),
        "shared values": candidates.products(*tf_idf(values[0], values[1], split)),
        "name lags": name_lag,
        "name leads": (name_lag == 0).astype(float),
        "letters": candidates.products(*given.letters),
        "description words": candidates.products(*descriptions),
    }


def _value_keys(entry: TermEntry) -> list[Hashable]:
    return [key for value in entry.values for key in phrase_key(value)]


def _name_features(lexicon: Lexicon, similarity: NameSimilarity, row: int, column: int) -> dict[str, float]:
    one, other = similarity.source.name, similarity.target.name
    left, other_left = similarity.leftovers
    link = lexicon.background.link
    gain, lacking = _explained(similarity.source, similarity.source_credit, lexicon.target.surroundings(column))
    other_gain, other_lacking = _explained(
        similarity.target, similarity.target_credit, lexicon.source.surroundings(row)
    )
    explained = (
        gain + _share(similarity.source, similarity.source_credit),
        other_gain + _share(similarity.target, similarity.target_credit),
    )
    return {
        "name": similarity.score,
        "one name explained": max(explained),
        "both names explained": min(explained),
        "heads match": min(similarity.source_credit[head(one)], similarity.target_credit[head(other)]),
        "first words match": min(similarity.source_credit[0], similarity.target_credit[0]),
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
    return _share(keyed, gains), lacking


def _share(keyed: KeyedName, credit: list[float]) -> float:
    return weighted(keyed.weights, credit) / sum(keyed.weights)


def _is_ordinal(word: str) -> bool:
    return word.isdigit() or len(word) == 1


def _embedding_features(vectors: TermVectors, given: FeatureInput, both_records: Scores) -> Features:
    source, target, candidates = vectors.source, vectors.target, given.candidates
    described = candidates.both(source.descriptions.any(axis=1), target.descriptions.any(axis=1))
    descriptions = candidates.products(source.descriptions, target.descriptions)
    in_place = candidates.products(source.in_place, target.in_place)
    in_place_lag = candidates.lag(in_place)
    coverage = vectors.coverage(candidates, given.similarities)
    coverage_lag = candidates.lag(coverage)
    fits = candidates.products(source.names, target.descriptions)
    fits += candidates.products(source.descriptions, target.names)
    whole = candidates.products(source.whole, target.whole)
    names = candidates.products(source.names, target.names)
    names_lag = candidates.lag(names)
    cross = candidates.products(source.names, target.whole) + candidates.products(source.whole, target.names)
    apart = distinctive(source.names, given.source.concepts), distinctive(target.names, given.target.concepts)
    are_concepts = candidates.rows < len(given.source.concepts)
    return {
        "distinctive meaning leads": (candidates.lag(candidates.products(*apart)) == 0) * are_concepts * 1.0,
        "whole meaning": whole,
        "whole meaning lags": candidates.lag(whole),
        "name fits whole lags": candidates.lag(cross / 2),
        "name meaning lags": names_lag,
        "name meaning leads": (names_lag == 0).astype(float),
        "word meaning": coverage,
        "description fits name": fits * (1 - described),
        "name meaning": names,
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
    our_sorts, their_sorts = ([entry.uses and _sort(entry) for entry in side.entries] for side in (source, target))

    def of_pair(row: int, column: int) -> dict[str, float]:
        if row not in ones or column not in others:
            return {}
        one, other = source.entries[row].uses[0], target.entries[column].uses[0]
        fit = compare_values(one, other)
        sort, other_sort = our_sorts[row], their_sorts[column]
        return {
            "datatypes clash": fit.datatype is Agreement.CLASH,
            "units convert": fit.unit is Agreement.SAME,
            "units clash": fit.unit is Agreement.CLASH,
            "shared choices": fit.choices or 0,
            "one enumeration": bool(one.value.element.choices) != bool(other.value.element.choices),
            "same format": fit.same_format,
            "same bounds": fit.same_bounds,
            "sorts differ": bool(sort and other_sort) and sort != other_sort,
            "one sort": bool(sort) != bool(other_sort),
            "both required": one.required and other.required,
            "one list": not fit.same_number,
            "alone of its type": (ones[row] * others[column]) ** 0.5 if _shape(one) == _shape(other) else 0,
        }

    return _tabulate((of_pair(row, column) for row, column in candidates), len(candidates))


def _sort(entry: TermEntry) -> str:
    """A time, a key or a count, by its format or the last word of its name. Empty for anything else."""
    form = entry.uses[0].value.element.format or ""
    return "time" if "date" in form or "time" in form else _SORTS.get(entry.spoken.rpartition(" ")[2], "")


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


def _tabulate(pairs: Iterable[Mapping[str, float]], count: int) -> Features:
    """Each pair's features as columns. A feature that a pair lacks is zero."""
    columns: Features = defaultdict(lambda: np.zeros(count))
    for at, features in enumerate(pairs):
        for name, value in features.items():
            if value:
                columns[name][at] = value
    return dict(columns)
