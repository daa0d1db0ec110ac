"""Reads back what an export says of labels, tags, places and directions."""

from collections.abc import Iterable
from dataclasses import replace

from semantic.model import Choice, Dialect, Direction, FieldUnit, OneWay, Pattern, Place, Tag, UnitBasis

from .datatypes import number
from .graph import Graph, Literal, Node
from .namespaces import OURS


class UseReader:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def texts(self, node: Node, predicate: str) -> tuple[str, ...] | None:
        lists = self._graph.lists(node, predicate)
        return tuple(each.text for each in lists[0] if isinstance(each, Literal)) if lists else None

    def direction(self, node: Node) -> Direction | None:
        return next((each for each in Direction if each == self._graph.text(node, OURS.direction)), None)

    def one_way(self, shape: Node) -> OneWay | None:
        node = self._graph.value(shape, OURS.oneWay)
        direction = self.direction(node) if node else None
        return OneWay(direction, self._graph.is_true(node, OURS.required)) if node and direction else None

    def tag(self, shape: Node) -> Tag | None:
        graph, node = self._graph, self._graph.value(shape, OURS.tag)
        if node is None:
            return None
        values = self.texts(node, OURS.texts) or ()
        return Tag(graph.text(node, OURS.field) or "", values, graph.is_true(node, OURS.required))

    def labelled(self, shape: Node, choices: Iterable[Choice]) -> tuple[Choice, ...]:
        """The labels are not used once someone has changed the number of values."""
        listed, nodes = tuple(choices), self._nodes(shape, OURS.labels)
        if len(nodes) != len(listed):
            return listed
        return tuple(
            replace(
                each, value=self._graph.text(node, OURS.name) or each.value, labels=self.texts(node, OURS.texts) or ()
            )
            for each, node in zip(listed, nodes, strict=True)
        )

    def places(self, shape: Node, options: int) -> tuple[Place, ...]:
        nodes = self._nodes(shape, OURS.places)
        return tuple(map(self._place, nodes)) if len(nodes) == options else ()

    def _place(self, node: Node) -> Place:
        pattern, text, clue = (self._graph.text(node, name) for name in (OURS.keyPattern, OURS.unit, OURS.unitClue))
        position = number(self._graph.value(node, OURS.position))
        key = Pattern(pattern, Dialect.ECMA) if pattern is not None else None if position is None else int(position)
        basis = UnitBasis.DECLARED if clue is None else UnitBasis.INFERRED
        return Place(key, None if text is None else FieldUnit(text, basis, clue or ""))

    def _nodes(self, shape: Node, predicate: str) -> list[Node]:
        return [node for items in self._graph.lists(shape, predicate) for node in items]
