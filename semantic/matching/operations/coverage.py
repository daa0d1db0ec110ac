"""How much of what one operation says has a word of the same or a close meaning in another."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from ..background import Background
from ..candidates import Candidates, Indexes, Rows, Scores, tf_idf
from ..name_similarity import WordMatch
from ..term_vectors import SAME_WORDS, UNRELATED_WORDS, CenteredEmbedder
from ..words import Phrase, stem
from .profiles import OperationProfile

Facet = Callable[[OperationProfile], Phrase]

_CLOSEST_BY_MODEL = 0.85
_PART_OF_WORD = 0.6
_SHORTEST_PART = 4
_SMOOTHING = 5
"""In an API of a few operations, a word that all of them have still counts."""


class _Vocabulary:
    def __init__(self, operations: Sequence[OperationProfile]) -> None:
        self.operations = operations
        self.spelt = {stem(word): word for each in operations for word in each.words}
        self.index = {word: at for at, word in enumerate(self.spelt)}
        counts = Counter(word for each in operations for word in set(map(stem, each.words)))
        self._rarity = [math.log(1 + (len(operations) + _SMOOTHING) / counts[word]) for word in self.spelt]

    def positions(self, words: Phrase) -> list[int]:
        return list(dict.fromkeys(self.index[stem(word)] for word in words))

    def bags(self, facet: Facet) -> csr_array:
        """For each operation, its words' shares. Rare words weigh more."""
        bags = [self.positions(facet(each)) for each in self.operations]
        totals = [sum(self._rarity[at] for at in bag) for bag in bags]
        shares = [self._rarity[at] / total for bag, total in zip(bags, totals, strict=True) for at in bag]
        columns = np.array([at for bag in bags for at in bag], dtype=np.int32)
        return csr_array((shares, columns, np.cumsum([0, *map(len, bags)])), shape=(len(bags), len(self.index) or 1))


class WordCoverage:
    def __init__(
        self,
        source: Sequence[OperationProfile],
        target: Sequence[OperationProfile],
        background: Background,
        embed: CenteredEmbedder | None,
    ) -> None:
        self._source, self._target = ours, theirs = _Vocabulary(source), _Vocabulary(target)
        self._closeness = closeness = np.zeros((len(ours.index), len(theirs.index)), dtype=np.float32)
        if not closeness.size:
            return
        if embed:
            cosines = embed([*ours.spelt.values()]) @ embed([*theirs.spelt.values()]).T
            closeness[:] = np.clip((cosines - UNRELATED_WORDS) / (SAME_WORDS - UNRELATED_WORDS), 0, _CLOSEST_BY_MODEL)
        senses = [[sorted(background.senses((word,))) for word in side.index] for side in (ours, theirs)]
        ones, others = tf_idf(senses[0], senses[1], len(ours.index))
        self._raise(zip(*(ones @ others.T).nonzero(), strict=True), WordMatch.SYNONYM.value)
        self._raise(_parts(ours, theirs), _PART_OF_WORD)
        self._raise(((row, column) for column, row in _parts(theirs, ours)), _PART_OF_WORD)
        self._raise(((ours.index[word], theirs.index[word]) for word in ours.index.keys() & theirs.index), 1)

    def learn(self, one: OperationProfile, other: OperationProfile) -> None:
        """From a confirmed pair: where their resources' words differ, they stand for each other."""
        rows, columns = self._source.positions(one.resource), self._target.positions(other.resource)
        known = self._closeness[np.ix_(rows, columns)] >= WordMatch.SYNONYM.value
        left = [row for at, row in enumerate(rows) if not known[at].any()]
        other_left = [column for at, column in enumerate(columns) if not known[:, at].any()]
        self._raise(((row, column) for row in left for column in other_left), WordMatch.SWAP.value)

    def both_ways(self, candidates: Candidates, facet: Facet, within: Facet) -> Rows:
        """Two rows: the share of the source's `facet` that the target has `within`, and the other way round."""
        rows, columns = candidates.rows, candidates.columns
        return np.array(
            [
                _covered(self._source.bags(facet)[rows], _nearest(self._closeness.T, self._target, within), columns),
                _covered(self._target.bags(facet)[columns], _nearest(self._closeness, self._source, within), rows),
            ]
        )

    def unshared(self, one: OperationProfile, other: OperationProfile, facet: Facet) -> tuple[Phrase, Phrase]:
        """Each one's words of a facet for which the other has neither the same word nor a synonym, anywhere."""
        rows, columns = self._source.positions(one.words), self._target.positions(other.words)
        sure = np.float32(WordMatch.SYNONYM.value)
        ours, theirs, closeness = self._source.index, self._target.index, self._closeness
        return (
            tuple(word for word in facet(one) if not (closeness[ours[stem(word)], columns] >= sure).any()),
            tuple(word for word in facet(other) if not (closeness[rows, theirs[stem(word)]] >= sure).any()),
        )

    def _raise(self, cells: Iterable[tuple[int, int]], closeness: float) -> None:
        for cell in cells:
            self._closeness[cell] = max(self._closeness[cell], closeness)


def _parts(side: _Vocabulary, other: _Vocabulary) -> Iterator[tuple[int, int]]:
    """Each word with the other side's words that begin or end it, as `hook` does `webhook`."""
    for word, at in side.index.items():
        for size in range(_SHORTEST_PART, len(word)):
            yield from ((at, other.index[part]) for part in (word[:size], word[-size:]) if part in other.index)


def _nearest(closeness: Rows, side: _Vocabulary, facet: Facet) -> Rows:
    """For each operation, how close its nearest word is to each word of the other side."""
    return np.array([closeness[side.positions(facet(each))].max(axis=0, initial=0) for each in side.operations])


def _covered(bags: csr_array, nearest: Rows, others: Indexes) -> Scores:
    pairs = np.repeat(np.arange(len(others)), np.diff(bags.indptr))
    return np.asarray(np.bincount(pairs, bags.data * nearest[others[pairs], bags.indices], len(others)), dtype=float)
