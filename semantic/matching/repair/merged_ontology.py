"""The merged ontology, which takes a mapping only if it stays coherent."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from semantic.model import Mapping

from .axioms import Axioms, IsA, Node

State = TypeVar("State")


@dataclass(frozen=True, slots=True)
class Conflict:
    effect: str
    edges: list[IsA]
    """The edges that cause it."""


class MergedOntology:
    """A conflict among the ontologies and the fixed mappings alone is blamed on no candidate."""

    def __init__(self, axioms: Axioms, fixed: list[Mapping], candidates: list[Mapping]) -> None:
        self._axioms = axioms
        self._above: dict[Node, list[Node]] = defaultdict(list)
        self._below: dict[Node, list[Node]] = defaultdict(list)
        self._made_by = {edge: mapping for mapping in fixed for edge in axioms.edges_of(mapping)}
        given = [*axioms.edges, *self._made_by]
        self._link(given)

        before = _cycles(given)
        self._strict = {(lower, upper) for lower, upper in axioms.hierarchy if before[lower] != before[upper]}
        # A collapse needs a cycle, so only the parts that have one with every candidate are ever searched.
        self._cycle = _cycles(given + [edge for mapping in candidates for edge in axioms.edges_of(mapping)])
        self._at_risk = {
            self._cycle[lower] for lower, upper in self._strict if self._cycle[lower] == self._cycle[upper]
        }

        # A node's marks are itself and its ancestors, as far as they are disjoint from anything.
        self._marks: dict[Node, set[Node]] = defaultdict(set)
        for mark in axioms.disjoint:
            self._spread(mark, {mark})
        self._unsatisfiable_before = {node for node, marks in self._marks.items() if self._clash(marks, marks)}

    def add(self, mapping: Mapping) -> Conflict | None:
        """Adds the mapping, or changes nothing and returns the conflict that it would cause."""
        edges = self._axioms.edges_of(mapping)
        self._link(edges)
        if conflict := self._collapse(edges) or self._unsatisfiable(edges):
            for lower, upper in reversed(edges):
                self._above[lower].pop()
                self._below[upper].pop()
            return conflict
        for edge in edges:
            self._made_by.setdefault(edge, mapping)
        return None

    def mappings_in(self, conflict: Conflict) -> list[Mapping]:
        return list(dict.fromkeys(self._made_by[edge] for edge in conflict.edges if edge in self._made_by))

    def _link(self, edges: Iterable[IsA]) -> None:
        for lower, upper in edges:
            self._above[lower].append(upper)
            self._below[upper].append(lower)

    def _collapse(self, edges: list[IsA]) -> Conflict | None:
        """A new cycle through a subclass edge."""

        def steps(state: tuple[Node, bool]) -> Iterator[tuple[Node, bool]]:
            node, climbed = state
            for upper in self._above[node]:
                if self._cycle[upper] == self._cycle[node]:
                    yield upper, climbed or (node, upper) in self._strict

        for start, _ in edges[:1]:
            if self._cycle[start] in self._at_risk and (path := _path((start, False), (start, True), steps)):
                cycle = [(lower, upper) for (lower, _), (upper, _) in path]
                child, parent = map(self._axioms.describe, next(edge for edge in cycle if edge in self._strict))
                return Conflict(f"collapse the hierarchy, making {child} the same as its parent {parent}", cycle)
        return None

    def _unsatisfiable(self, edges: list[IsA]) -> Conflict | None:
        """A node that newly lies below two disjoint ones."""
        gains = [gain for lower, upper in edges for gain in self._spread(lower, set(self._marks[upper]))]
        for node, gained in gains:
            if node not in self._unsatisfiable_before and (clash := self._clash(gained, self._marks[node])):
                for changed, marks in gains:
                    self._marks[changed] -= marks
                victim, one, other = map(self._axioms.describe, (node, *clash))
                causes = [edge for mark in clash for edge in _path(node, mark, self._above.__getitem__)]
                return Conflict(f"make {victim} unsatisfiable, as both {one} and {other}, which are disjoint", causes)
        return None

    def _spread(self, start: Node, marks: set[Node]) -> list[tuple[Node, set[Node]]]:
        """Propagates marks down from a node, and returns what each node gained."""
        gains, waiting = [], [start]
        while waiting:
            node = waiting.pop()
            if gained := marks - self._marks[node]:
                self._marks[node] |= gained
                gains.append((node, gained))
                waiting += self._below[node]
        return gains

    def _clash(self, some: set[Node], marks: set[Node]) -> IsA | None:
        pairs = ((one, other) for one in some for other in self._axioms.disjoint[one] & marks)
        return min(pairs, default=None)


def _cycles(edges: list[IsA]) -> dict[Node, int]:
    """A number for each node, shared by those that all lead to each other."""
    numbers: dict[Node, int] = {}
    ends = np.array([numbers.setdefault(node, len(numbers)) for edge in edges for node in edge], dtype=np.int32)
    graph = coo_array((np.ones(len(edges)), (ends[::2], ends[1::2])), shape=(len(numbers) + 1,) * 2)
    return dict(zip(numbers, connected_components(graph, connection="strong")[1].tolist(), strict=False))


def _path(start: State, goal: State, steps: Callable[[State], Iterable[State]]) -> list[tuple[State, State]]:
    """The steps of a shortest path, or none."""
    came_from, waiting = {start: start}, deque([start])
    while waiting and goal not in came_from:
        state = waiting.popleft()
        for following in steps(state):
            if following not in came_from:
                came_from[following] = state
                waiting.append(following)
    path = []
    while goal in came_from and goal != start:
        path.append((came_from[goal], goal))
        goal = came_from[goal]
    return path[::-1]
