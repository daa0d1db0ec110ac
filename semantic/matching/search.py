"""Which pairs are worth scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from .candidates import Candidates, Rows, nearest
from .terms import Side, Tie, are_mappable
from .words import Phrase

_NEAREST = 3
_NEIGHBOUR_PAIRS = 30_000
_NAMESAKES = 25


def find_candidates(
    source: Side, target: Side, spaces: list[tuple[Rows, Rows]], leanings: Mapping[tuple[int, int], float], large: bool
) -> Candidates:
    """Nearest neighbours in each space, then the fields of likely concepts and the concepts in likely fields."""
    # A refused pair must go altogether, or the next best would still lag behind it.
    refused = {pair for pair, lean in leanings.items() if lean < 0}
    namesakes = _namesakes(source, target) - refused
    settled = _unrivalled(namesakes) if large else set()
    kinds = [
        (np.setdiff1d(rows, [row for row, _ in settled]), np.setdiff1d(columns, [column for _, column in settled]))
        for rows, columns in ((source.concepts, target.concepts), (source.properties, target.properties))
    ]
    found = namesakes | (leanings.keys() - refused)
    likely = set(found)
    for space in spaces:
        for rows, columns in kinds:
            found.update(nearest(*space, rows, columns, _NEAREST))
        if len(source.properties) and len(target.properties):
            likely.update(nearest(*space, *kinds[0], 1))
    found.update(_neighbours(source, target, likely, Tie.FIELDS))
    found.update(_neighbours(source, target, set(found), Tie.RANGES))
    return Candidates.of(
        pair for pair in found - refused if are_mappable(source.entries[pair[0]].term, target.entries[pair[1]].term)
    )


def _namesakes(source: Side, target: Side) -> set[tuple[int, int]]:
    ones, others = _by_name(source), _by_name(target)
    shared = (name for name in ones.keys() & others.keys() if len(ones[name]) * len(others[name]) <= _NAMESAKES)
    return {pair for name in shared for pair in product(ones[name], others[name])}


def _by_name(side: Side) -> dict[tuple[bool, Phrase], set[int]]:
    index = defaultdict(set)
    for at, entry in enumerate(side.entries):
        for name in entry.names:
            index[entry.is_concept, name.stems].add(at)
    return index


def _unrivalled(pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    rows, columns = Counter(row for row, _ in pairs), Counter(column for _, column in pairs)
    return {(row, column) for row, column in pairs if rows[row] == columns[column] == 1}


def _neighbours(source: Side, target: Side, pairs: set[tuple[int, int]], tie: Tie) -> Iterator[tuple[int, int]]:
    """Every pair of neighbours, the smallest circles first. Once the budget is spent, only namesakes are paired."""
    circles = [(source.neighbours(tie, row), target.neighbours(tie, column)) for row, column in sorted(pairs)]
    budget = _NEIGHBOUR_PAIRS
    for ones, others in sorted(circles, key=lambda circle: len(circle[0]) * len(circle[1])):
        budget -= len(ones) * len(others)
        if budget >= 0:
            yield from product(ones, others)
        else:
            by_name = {target.entries[other].names[0].stems: other for other in others}
            yield from ((one, by_name[name]) for one in ones if (name := source.entries[one].names[0].stems) in by_name)
