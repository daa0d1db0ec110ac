"""The evidence for each candidate pair of operations, as named numbers."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter

import numpy as np
from scipy.sparse import csr_array

from ..candidates import Candidates, Features, Rows, Scores, incidence, tf_idf
from ..term_vectors import CenteredEmbedder
from ..words import Phrase, phrase_key, stem
from .coverage import WordCoverage
from .profiles import Effect, OperationProfile

Side = Sequence[OperationProfile]

AGAINST = {
    *("one only reads", "one deletes", "one lists", "one creates", "one webhook", "keys differ"),
    "target fits another",
}
"""A fit gives these no positive weight. It gives those in EITHER_WAY any weight, and the rest no negative one."""
EITHER_WAY = {"any pair", "size", "one tool"}

_LONGEST_LAG = 6
_ALL, _PATH, _RESOURCE = attrgetter("words"), attrgetter("path"), attrgetter("resource")


def operation_spaces(source: Side, target: Side, embed: CenteredEmbedder | None) -> dict[str, tuple[Rows, Rows]]:
    """Both sides as unit rows, by the feature that their products give."""

    def by_words(bag: Callable[[OperationProfile], Iterator[Hashable]]) -> tuple[Rows, Rows]:
        return tf_idf(map(bag, source), map(bag, target), len(source))

    spaces = {
        "call fields": by_words(lambda each: _field_keys(each.call)),
        "reply fields": by_words(lambda each: _field_keys(each.reply)),
        "description words": by_words(_document),
        "resource documents": tf_idf(_resource_documents(source), _resource_documents(target), len(source)),
    }
    if embed:
        spaces["summary meaning"] = embed([*map(_in_place, source)]), embed([*map(_in_place, target)])
    return spaces


def _in_place(operation: OperationProfile) -> str:
    return f"{' '.join(dict.fromkeys(operation.path))}: {operation.summary}"


def _document(operation: OperationProfile) -> Iterator[Hashable]:
    return map(stem, operation.description + operation.words)


def _field_keys(names: Sequence[str]) -> Iterator[Hashable]:
    return chain.from_iterable(map(_name_keys, names))


@lru_cache(maxsize=2**14)
def _name_keys(name: str) -> tuple[Hashable, ...]:
    key = phrase_key(name)
    return key, *key


def _resource_documents(side: Side) -> Iterator[dict[Hashable, None]]:
    """An operation that deletes says little, so each is also known by all the operations on its resource."""
    documents: dict[Phrase, dict[Hashable, None]] = defaultdict(dict)
    for each in side:
        documents[each.path] |= dict.fromkeys(chain(_field_keys(each.call + each.reply), _document(each)))
    return (documents[each.path] for each in side)


def pair_features(
    source: Side, target: Side, candidates: Candidates, coverage: WordCoverage, spaces: dict[str, tuple[Rows, Rows]]
) -> Features:
    """The features that need no other pair's probability."""

    def same(trait: Callable[[OperationProfile], object]) -> Scores:
        ones, others = (np.array([trait(each) for each in side]) for side in (source, target))
        return np.asarray(ones[candidates.rows] == others[candidates.columns], dtype=float)

    def both(trait: Callable[[OperationProfile], object]) -> Scores:
        return candidates.both(*(np.array([bool(trait(each)) for each in side]) for side in (source, target)))

    effect, routed = same(attrgetter("effect")), both(attrgetter("route"))
    path = coverage.both_ways(candidates, _PATH, _ALL)
    verbs = coverage.both_ways(candidates, attrgetter("verbs"), lambda each: each.verbs + each.resource).mean(axis=0)
    keys = [np.array([each.keys for each in side]) for side in (source, target)]
    return {name: candidates.products(*space) for name, space in spaces.items()} | {
        "any pair": np.ones(len(candidates)),
        # The more operations there are to choose from, the likelier is a resemblance by chance.
        "size": np.full(len(candidates), np.clip(math.log10(len(target)) - 2, -1, 1)),
        "one tool": 1 - routed,
        "resource head": coverage.both_ways(candidates, _head, _head).mean(axis=0),
        "resource": coverage.both_ways(candidates, _RESOURCE, _ALL).mean(axis=0),
        "path": path.mean(axis=0),
        "path both ways": path.min(axis=0),
        "summary": coverage.both_ways(candidates, attrgetter("subject"), _ALL).mean(axis=0),
        "tags": coverage.both_ways(candidates, attrgetter("tags"), _ALL).mean(axis=0),
        "action": np.where(both(lambda each: each.effect is not Effect.OTHER), effect, verbs),
        "one only reads": 1 - same(attrgetter("reads")),
        "one deletes": 1 - same(lambda each: each.effect is Effect.DELETE),
        "one lists": both(attrgetter("reads")) * (1 - effect),
        "one creates": both(lambda each: each.effect in (Effect.CREATE, Effect.UPDATE)) * (1 - effect),
        "one webhook": 1 - same(lambda each: each.route is not None and not each.route.path),
        "same method": routed * same(lambda each: each.route.method if each.route else ""),
        "both items or collections": routed * same(attrgetter("is_item")),
        "keys differ": routed * np.minimum(abs(keys[0][candidates.rows] - keys[1][candidates.columns]), 2) / 2,
    }


def _head(operation: OperationProfile) -> Phrase:
    return operation.resource[-1:]


def neighbour_features(
    source: Side, target: Side, candidates: Candidates, odds: Scores, probabilities: Scores
) -> Features:
    """Whether another operation fits the target better, and whether the others on the two resources match."""
    rows, columns = candidates.rows, candidates.columns
    best = np.full(len(target), -np.inf)
    np.maximum.at(best, columns, odds)
    ours, theirs = (incidence([each.path] for each in side) for side in (source, target))
    our_resource, their_resource = ours.indices[rows], theirs.indices[columns]
    matches = csr_array((probabilities, (rows, columns)), shape=(len(source), len(target)))
    around = (ours.T @ matches @ theirs).tocsr()[our_resource, their_resource]
    own = (matches @ theirs)[rows, their_resource] + (ours.T @ matches).tocsr()[our_resource, columns] - probabilities
    siblings = np.maximum(around - own, 0)
    return {
        "target fits another": np.minimum(best[columns] - odds, _LONGEST_LAG) / _LONGEST_LAG,
        "siblings match": siblings / (1 + siblings),
    }
