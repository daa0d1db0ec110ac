"""Chooses the pairs of terms that are worth scoring, without ever holding a full matrix."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .term_index import TermIndex, Via, are_mappable
from .words import Phrase

Indexes = NDArray[np.int_]
Scores = NDArray[np.float64]
Features = dict[str, Scores]
"""For each feature by name, a number for each candidate pair."""
Rows = Any
"""A dense or sparse matrix with a row for each term of one side."""

_BLOCK_CELLS = 2**22
_BLOCK_PAIRS = 2**13
_NEAREST = 3
_NEAREST_WITHIN = 2
_NEIGHBOUR_PAIRS = 30_000
_NAMESAKES = 25


@dataclass(frozen=True, slots=True)
class Candidates:
    """Pairs of a source term's position (its row) and a target term's (its column), in order and each once."""

    rows: Indexes
    columns: Indexes
    claimed: Indexes
    """What a pair takes from its rivals: its column, everywhere or within one message."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, int]]) -> Self:
        codes = np.unique(np.fromiter((row << 32 | column for row, column in pairs), dtype=np.int64))
        columns = codes & (2**32 - 1)
        return cls(codes >> 32, columns, columns)

    def claiming_within(self, groups: Indexes) -> Self:
        """Source terms of different groups may now have the same counterpart."""
        return replace(self, claimed=np.unique(groups[self.rows] << 32 | self.columns, return_inverse=True)[1])

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.rows.tolist(), self.columns.tolist(), strict=True)

    def products(self, ones: Rows, others: Rows) -> Scores:
        """The dot product of each pair's two rows."""
        products = np.zeros(len(self))
        for start in range(0, len(self), _BLOCK_PAIRS):
            block = slice(start, start + _BLOCK_PAIRS)
            products[block] = (ones[self.rows[block]] * others[self.columns[block]]).sum(axis=1)
        return products

    def cells(self, matrix: csr_array) -> Scores:
        """Each pair's cell of a matrix over all the terms."""
        return np.asarray(matrix.tocsr()[self.rows, self.columns]) if len(self) else np.zeros(0)

    def both(self, ones: Rows, others: Rows) -> Scores:
        """1 where both terms' flags are set."""
        both: Scores = np.logical_and(ones[self.rows], others[self.columns]).astype(float)
        return both

    def lag(self, scores: Scores) -> Scores:
        """How far each pair is behind its source's best pair, plus how far behind its target's."""
        lag = np.zeros(len(self))
        for terms in self.rows, self.claimed:
            best = np.full(terms.max(initial=0) + 1, -np.inf)
            np.maximum.at(best, terms, scores)
            lag += best[terms] - scores
        return lag


def incidence(bags: Iterable[Iterable[Hashable]]) -> csr_array:
    """A row for each bag, with a one for each of its tokens."""
    numbers: dict[Hashable, int] = {}
    columns: list[int] = []
    ends = [0]
    for bag in bags:
        columns += [numbers.setdefault(token, len(numbers)) for token in dict.fromkeys(bag)]
        ends.append(len(columns))
    ones = np.ones(len(columns), dtype=np.float32)
    return csr_array((ones, np.array(columns, dtype=np.int32), ends), shape=(len(ends) - 1, len(numbers) or 1))


def tf_idf(source: Iterable[Iterable[Hashable]], target: Iterable[Iterable[Hashable]], split: int) -> tuple[Rows, Rows]:
    """Both sides' bags of tokens as unit rows in one space. The source has `split` bags."""
    matrix = incidence(chain(source, target))
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    weights = np.log(1 + matrix.shape[0] / np.bincount(matrix.indices)[matrix.indices])
    matrix.data[:] = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
    matrix.sort_indices()
    return matrix[:split], matrix[split:]


def nearest(ones: Rows, others: Rows, rows: Indexes, columns: Indexes, count: int) -> Iterator[tuple[int, int]]:
    """Each of `rows` with its nearest among `columns`, and each of `columns` with its nearest among `rows`."""
    if len(rows) and len(columns):
        ones, others, row_of, column_of = ones[rows], others[columns], rows.tolist(), columns.tolist()
        yield from ((row_of[at], column_of[near]) for at, near in nearest_to_each(ones, others, count))
        yield from ((row_of[near], column_of[at]) for at, near in nearest_to_each(others, ones, count))


def nearest_to_each(ones: Rows, others: Rows, count: int) -> Iterator[tuple[int, int]]:
    sparse = isinstance(others, csr_array)
    transposed = others.T.tocsr() if sparse else others.T
    step = max(1, _BLOCK_CELLS // others.shape[0])
    for start in range(0, ones.shape[0], step):
        block = ones[start : start + step] @ transposed
        block = block.toarray() if sparse else block
        rows = np.arange(len(block))
        # For a few neighbours this is quicker than partitioning, and it always breaks ties the same way.
        for _ in range(count):
            best = block.argmax(axis=1)
            alike = block[rows, best] > 0
            yield from zip((rows[alike] + start).tolist(), best[alike].tolist(), strict=True)
            block[rows, best] = 0


def find_candidates(
    source: TermIndex,
    target: TermIndex,
    spaces: list[tuple[Rows, Rows]],
    priors: Mapping[tuple[int, int], float],
    large: bool,
) -> Candidates:
    """Namesakes and nearest neighbours in each space, then close concepts' fields, with their ranges and inverses."""
    # A pair that is ruled out must not be a candidate, or the next best would still lag behind it.
    ruled_out = {pair for pair, prior in priors.items() if prior < 0}
    namesakes = _namesakes(source, target) - ruled_out
    settled = _unrivalled(namesakes) if large else set()
    kinds = [
        (np.setdiff1d(rows, [row for row, _ in settled]), np.setdiff1d(columns, [column for _, column in settled]))
        for rows, columns in ((source.concepts, target.concepts), (source.properties, target.properties))
    ]
    found = namesakes | (priors.keys() - ruled_out)
    likely = set(found)
    for space in spaces:
        for rows, columns in kinds:
            found.update(nearest(*space, rows, columns, _NEAREST))
        if len(source.properties) and len(target.properties):
            likely.update(nearest(*space, *kinds[0], 1))
    found.update(_neighbours(source, target, likely, Via.FIELDS))
    found.update(_neighbours(source, target, set(found), Via.RANGES))
    found.update(_neighbours(source, target, set(found), Via.INVERSES))
    return Candidates.of(
        pair for pair in found - ruled_out if are_mappable(source.entries[pair[0]].term, target.entries[pair[1]].term)
    )


def candidates_within(
    source: TermIndex,
    target: TermIndex,
    spaces: list[tuple[Rows, Rows]],
    priors: Mapping[tuple[int, int], float],
    groups: list[tuple[list[int], list[int]]],
) -> Candidates:
    """The same among the terms of each pair of messages. A group begins with its message."""
    ruled_out = {pair for pair, prior in priors.items() if prior < 0}
    messages = {(rows[0], columns[0]) for rows, columns in groups}
    found = messages | priors.keys()
    for rows, columns in groups:
        for is_concept in True, False:
            ones = np.array([at for at in rows[1:] if source.entries[at].is_concept == is_concept], dtype=int)
            others = np.array([at for at in columns[1:] if target.entries[at].is_concept == is_concept], dtype=int)
            for space in spaces:
                found.update(nearest(*space, ones, others, _NEAREST_WITHIN))
    likely = messages | (priors.keys() - ruled_out)
    found.update(_neighbours(source, target, _nested_alike(source, target, likely), Via.FIELDS))
    found.update(_neighbours(source, target, found - ruled_out, Via.RANGES))
    message_of = np.zeros(len(source), dtype=int)
    for row, _ in messages:
        message_of[[row, *source.neighbours(Via.FIELDS, row)]] = row + 1
    return Candidates.of(found - ruled_out).claiming_within(message_of)


def _nested_alike(source: TermIndex, target: TermIndex, pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """These pairs, and the concepts that confirmed fields or fields of one name hold, at any depth."""
    found: set[tuple[int, int]] = set()
    waiting = list(pairs)
    while waiting:
        row, column = pair = waiting.pop()
        if pair not in found:
            found.add(pair)
            waiting += product(source.neighbours(Via.RANGES, row), target.neighbours(Via.RANGES, column))
            fields = source.neighbours(Via.FIELDS, row), target.neighbours(Via.FIELDS, column)
            waiting += _namesakes_among(source, target, *fields)
    return found


def _namesakes_among(
    source: TermIndex, target: TermIndex, rows: list[int], columns: list[int]
) -> Iterator[tuple[int, int]]:
    by_name = {target.entries[column].names[0].stems: column for column in columns}
    return ((row, by_name[name]) for row in rows if (name := source.entries[row].names[0].stems) in by_name)


def _namesakes(source: TermIndex, target: TermIndex) -> set[tuple[int, int]]:
    ones, others = _by_name(source), _by_name(target)
    shared = (name for name in ones.keys() & others.keys() if len(ones[name]) * len(others[name]) <= _NAMESAKES)
    return {pair for name in shared for pair in product(ones[name], others[name])}


def _by_name(side: TermIndex) -> dict[tuple[bool, Phrase], set[int]]:
    index = defaultdict(set)
    for at, entry in enumerate(side.entries):
        for name in entry.names:
            index[entry.is_concept, name.stems].add(at)
    return index


def _unrivalled(pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    rows, columns = Counter(row for row, _ in pairs), Counter(column for _, column in pairs)
    return {(row, column) for row, column in pairs if rows[row] == columns[column] == 1}


def _neighbours(
    source: TermIndex, target: TermIndex, pairs: set[tuple[int, int]], kind: Via
) -> Iterator[tuple[int, int]]:
    """Every pair of neighbours, the smallest groups first. Once the budget is spent, only namesakes are paired."""
    groups = [(source.neighbours(kind, row), target.neighbours(kind, column)) for row, column in sorted(pairs)]
    budget = _NEIGHBOUR_PAIRS
    for ones, others in sorted(groups, key=lambda group: len(group[0]) * len(group[1])):
        budget -= len(ones) * len(others)
        if budget >= 0:
            yield from product(ones, others)
        else:
            yield from _namesakes_among(source, target, ones, others)
