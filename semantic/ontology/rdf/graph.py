"""Triples in plain dicts, in the order of the file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeGuard, cast

from semantic import limits
from semantic.errors import Code, SemanticError

from .namespaces import RDF, usual_spelling


class Literal(NamedTuple):
    text: str
    datatype: str = ""
    language: str = ""


Node: TypeAlias = str | Literal
"""A string is an IRI, or a blank node if it starts with `_:`."""

Triple: TypeAlias = tuple[str, str, Node]


_SILENT: Mapping[str, Sequence[Node]] = {}


def is_iri(node: Node | None) -> TypeGuard[str]:
    return isinstance(node, str) and not node.startswith("_:")


class Graph:
    def __init__(self, file: str, triples: Iterable[Triple] = ()) -> None:
        self.file = file
        self.nodes: dict[str, dict[str, Sequence[Node]]] = {}
        self._by_node = cast(Mapping[Node, Mapping[str, Sequence[Node]]], self.nodes)
        self.size = 0
        self._steps = 0
        self._predicates: dict[str, str] = {}
        self.add(triples)

    def add(self, triples: Iterable[Triple]) -> None:
        """A lone value is kept in a tuple, which takes half the memory of a list."""
        nodes, predicates = self.nodes, self._predicates
        crowded: list[list[Node]] = []
        size = 0
        for subject, spelled, value in triples:
            predicate = predicates.get(spelled) or predicates.setdefault(spelled, usual_spelling(spelled))
            about = nodes.get(subject)
            if about is None:
                nodes[subject] = {predicate: (value,)}
            elif predicate not in about:
                about[predicate] = (value,)
            elif isinstance(values := about[predicate], list):
                values.append(value)
            else:
                about[predicate] = values = [*values, value]
                crowded.append(values)
            size += 1
        for values in crowded:
            if repeats := len(values) - len(set(values)):
                size -= repeats
                values[:] = dict.fromkeys(values)
        self.size += size

    def __iter__(self) -> Iterator[Triple]:
        for subject, about in self.nodes.items():
            for predicate, values in about.items():
                for value in values:
                    yield subject, predicate, value

    @property
    def predicates(self) -> Iterable[str]:
        return self._predicates.values()

    def about(self, node: Node) -> Mapping[str, Sequence[Node]]:
        return self._by_node.get(node, _SILENT)

    def values(self, node: Node, predicate: str) -> Sequence[Node]:
        return self._by_node.get(node, _SILENT).get(predicate, ())

    def value(self, node: Node, predicate: str) -> Node | None:
        values = self._by_node.get(node, _SILENT).get(predicate)
        return values[0] if values else None

    def text(self, node: Node, predicate: str) -> str | None:
        for value in self._by_node.get(node, _SILENT).get(predicate, ()):
            if isinstance(value, Literal):
                return value.text
        return None

    def is_true(self, node: Node, predicate: str) -> bool:
        return (self.text(node, predicate) or "").strip().lower() in ("true", "1")

    def having(self, predicate: str) -> Iterator[tuple[str, Node]]:
        """Every subject and value of a predicate."""
        if predicate in self._predicates.values():
            for subject, about in self.nodes.items():
                if predicate in about:
                    for value in about[predicate]:
                        yield subject, value

    def mentions(self, value: Node, predicates: Iterable[str]) -> bool:
        """Whether it is a value of any of these predicates."""
        used = [each for each in predicates if each in self._predicates]
        return any(value in about[each] for each in used for about in self.nodes.values() if each in about)

    def typed(self, kind: str) -> list[str]:
        return [subject for subject, about in self.nodes.items() if kind in about.get(RDF.type, ())]

    def items(self, head: Node) -> list[Node]:
        """The members of an RDF list. A list that loops is read only once."""
        cells: dict[Node, Node] = {}
        cell: Node | None = head
        while cell is not None and cell not in cells and (first := self.value(cell, RDF.first)) is not None:
            cells[cell] = first
            cell = self.value(cell, RDF.rest)
        self.spend(len(cells))
        return list(cells.values())

    def lists(self, node: Node, predicate: str) -> list[list[Node]]:
        heads = self.values(node, predicate)
        return [self.items(head) for head in heads] if heads else []

    def spend(self, steps: int) -> None:
        """Counts work against a limit, since definitions that refer to each other can multiply it without end."""
        self._steps += steps
        if self._steps > limits.DEFINITION_STEPS + limits.DEFINITION_STEPS_PER_TRIPLE * self.size:
            raise SemanticError(Code.TOO_LARGE, "its definitions expand into too many parts", self.file)
