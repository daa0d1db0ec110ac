"""Triples in plain dicts, in the order of the file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeGuard

from semantic import limits
from semantic.errors import SemanticError

from .vocabulary import RDF, usual_spelling


class Literal(NamedTuple):
    text: str
    datatype: str = ""
    language: str = ""


Node: TypeAlias = str | Literal
"""A string is an IRI, or a blank node if it starts with `_:`."""

Triple: TypeAlias = tuple[str, str, Node]


def is_iri(node: Node | None) -> TypeGuard[str]:
    return isinstance(node, str) and not node.startswith("_:")


class Graph:
    def __init__(self, file: str, triples: Iterable[Triple] = ()) -> None:
        self.file = file
        self.nodes: dict[str, dict[str, list[Node]]] = {}
        self.size = 0
        self._steps = 0
        self._predicates: dict[str, str] = {}
        self.add(triples)

    def add(self, triples: Iterable[Triple]) -> None:
        nodes, predicates = self.nodes, self._predicates
        crowded = []
        size = 0
        for subject, spelled, value in triples:
            predicate = predicates.get(spelled) or predicates.setdefault(spelled, usual_spelling(spelled))
            about = nodes.get(subject)
            if about is None:
                nodes[subject] = {predicate: [value]}
            elif predicate not in about:
                about[predicate] = [value]
            else:
                values = about[predicate]
                values.append(value)
                if len(values) == 2:
                    crowded.append(values)
            size += 1
        for values in crowded:
            size -= len(values)
            values[:] = dict.fromkeys(values)
            size += len(values)
        self.size += size

    def __iter__(self) -> Iterator[Triple]:
        for subject, about in self.nodes.items():
            for predicate, values in about.items():
                for value in values:
                    yield subject, predicate, value

    def about(self, node: Node) -> Mapping[str, Sequence[Node]]:
        return self.nodes.get(node) or {} if isinstance(node, str) else {}

    def values(self, node: Node, predicate: str) -> Sequence[Node]:
        return self.about(node).get(predicate, ())

    def value(self, node: Node, predicate: str) -> Node | None:
        values = self.about(node).get(predicate)
        return values[0] if values else None

    def text(self, node: Node, predicate: str) -> str | None:
        return next((value.text for value in self.values(node, predicate) if isinstance(value, Literal)), None)

    def is_true(self, node: Node, predicate: str) -> bool:
        return (self.text(node, predicate) or "").strip().lower() in ("true", "1")

    def having(self, predicate: str) -> Iterator[tuple[str, Node]]:
        """Every subject and value of a predicate."""
        if predicate in self._predicates.values():
            for subject, about in self.nodes.items():
                for value in about.get(predicate, ()):
                    yield subject, value

    def typed(self, kind: str) -> list[str]:
        return [subject for subject, about in self.nodes.items() if kind in about.get(RDF.type, ())]

    def items(self, head: Node) -> list[Node]:
        """The members of an RDF list. A list that loops is read once round."""
        cells: dict[Node, Node] = {}
        cell: Node | None = head
        while cell is not None and cell not in cells and (first := self.value(cell, RDF.first)) is not None:
            cells[cell] = first
            cell = self.value(cell, RDF.rest)
        self.spend(len(cells))
        return list(cells.values())

    def lists(self, node: Node, predicate: str) -> list[list[Node]]:
        return [self.items(head) for head in self.values(node, predicate)]

    def spend(self, steps: int) -> None:
        """Counts the work of interpreting, which definitions that refer to each other can multiply without end."""
        self._steps += steps
        if self._steps > limits.DEFINITION_STEPS + limits.DEFINITION_STEPS_PER_TRIPLE * self.size:
            raise SemanticError("too-large", "its definitions expand into too many parts", self.file)
