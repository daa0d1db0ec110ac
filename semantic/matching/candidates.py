"""The pairs that are worth scoring, found without ever holding a full matrix."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Indexes = NDArray[np.int_]
Scores = NDArray[np.float64]
Rows = Any
"""Unit rows, dense or sparse, one for each term."""

_BLOCK_CELLS = 2**22
_BLOCK_PAIRS = 2**13


def weigh_documents(source: Sequence[Iterable[Hashable]], target: Sequence[Iterable[Hashable]]) -> tuple[Rows, Rows]:
    """Both sides' bags of tokens as TF-IDF rows in one space."""
    numbers: dict[Hashable, int] = {}
    bags = [[numbers.setdefault(token, len(numbers)) for token in dict.fromkeys(bag)] for bag in (*source, *target)]
    columns = np.fromiter((number for bag in bags for number in bag), dtype=np.int32)
    rows = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
    weights = np.log(1 + len(bags) / np.bincount(columns)[columns])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    matrix = csr_array((weights.astype(np.float32), (rows, columns)), shape=(len(bags), len(numbers)))
    return matrix[: len(source)], matrix[len(source) :]


def nearest(ones: Rows, others: Rows, among: Indexes, other_among: Indexes, count: int) -> tuple[Indexes, Indexes]:
    """Each of `among` with its nearest in `other_among`, and the reverse, as two columns."""
    rows, columns = _nearest_to_rows(ones[among], others[other_among], count)
    back_columns, back_rows = _nearest_to_rows(others[other_among], ones[among], count)
    return among[np.concatenate([rows, back_rows])], other_among[np.concatenate([columns, back_columns])]


def _nearest_to_rows(ones: Rows, others: Rows, count: int) -> tuple[Indexes, Indexes]:
    found = [np.empty((2, 0), dtype=int)]
    sparse = isinstance(others, csr_array)
    transposed = others.T.tocsr() if sparse else others.T
    step = max(1, _BLOCK_CELLS // max(1, others.shape[0]))
    for start in range(0, ones.shape[0] if others.shape[0] else 0, step):
        block = ones[start : start + step] @ transposed
        block = block.toarray() if sparse else block
        rows = np.arange(len(block))
        # For a few neighbours this is quicker than partitioning, and it breaks ties the same way everywhere.
        for _ in range(count):
            best = block.argmax(axis=1)
            found.append(np.stack([rows + start, best])[:, block[rows, best] > 0])
            block[rows, best] = 0
    rows, columns = np.concatenate(found, axis=1)
    return rows, columns


def paired_products(ones: Rows, others: Rows, rows: Indexes, columns: Indexes) -> Scores:
    """The dot product of each pair's two rows."""
    products = np.zeros(len(rows))
    for start in range(0, len(rows), _BLOCK_PAIRS):
        block = slice(start, start + _BLOCK_PAIRS)
        products[block] = (ones[rows[block]] * others[columns[block]]).sum(axis=1)
    return products


def distinct(pairs: Iterable[tuple[Indexes, Indexes]]) -> tuple[Indexes, Indexes]:
    """All the pairs, once each and in order."""
    codes = np.unique(np.concatenate([rows.astype(np.int64) << 32 | columns for rows, columns in pairs]))
    return codes >> 32, codes & (2**32 - 1)
