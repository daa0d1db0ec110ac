"""Sets of pairs of terms, and nearest neighbours without ever holding a full matrix."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Indexes = NDArray[np.int_]
Scores = NDArray[np.float64]
Rows = Any
"""A dense or sparse matrix with a row for each term of one side."""

_BLOCK_CELLS = 2**22
_BLOCK_PAIRS = 2**13


@dataclass(frozen=True, slots=True)
class Candidates:
    """Pairs of a source term's position (its row) and a target term's (its column), in order and each once."""

    rows: Indexes
    columns: Indexes

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, int]]) -> Self:
        codes = np.unique(np.fromiter((row << 32 | column for row, column in pairs), dtype=np.int64))
        return cls(codes >> 32, codes & (2**32 - 1))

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

    def both(self, ones: Rows, others: Rows) -> Scores:
        """1 where both terms have a quality."""
        both: Scores = np.logical_and(ones[self.rows], others[self.columns]).astype(float)
        return both

    def lag(self, scores: Scores) -> Scores:
        """How far each pair is behind its source's best pair, plus how far behind its target's."""
        lag = np.zeros(len(self))
        for terms in self.rows, self.columns:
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
        for found, near in _nearest_to_each(ones[rows], others[columns], count):
            yield from zip(rows[found].tolist(), columns[near].tolist(), strict=True)
        for found, near in _nearest_to_each(others[columns], ones[rows], count):
            yield from zip(rows[near].tolist(), columns[found].tolist(), strict=True)


def _nearest_to_each(ones: Rows, others: Rows, count: int) -> Iterator[tuple[Indexes, Indexes]]:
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
            yield rows[alike] + start, best[alike]
            block[rows, best] = 0
