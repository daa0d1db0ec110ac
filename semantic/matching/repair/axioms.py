"""Two ontologies and their mappings, reduced to "is a" edges and disjoint pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from semantic.model import MINTED, Concept, Mapping, Ontology, Property, Relation


class NodeKind(IntEnum):
    CLASS = auto()
    SUBJECTS = auto()
    """Whatever has a property."""
    VALUES = auto()
    """Whatever is the value of a property."""
    WITNESS = auto()
    """One thing that must be able to exist, such as the value of a class's required field."""


class Node(NamedTuple):
    side: int
    role: NodeKind
    iri: str
    detail: tuple[str, ...] = ()


IsA = tuple[Node, Node]
"""The first is a kind of the second."""


class Axioms:
    def __init__(self, source: Ontology, target: Ontology) -> None:
        self.sides = source, target
        self.hierarchy: list[IsA] = []
        """The edges that the ontologies state as subclasses, which must not turn into equivalences."""
        self.edges: list[IsA] = []
        self.disjoint: dict[Node, set[Node]] = defaultdict(set)
        for side, ontology in enumerate(self.sides):
            for concept in ontology.concepts.values():
                self._add_concept(side, concept)
        # Without disjointness nothing is unsatisfiable, so properties don't matter.
        if self.disjoint:
            for side, ontology in enumerate(self.sides):
                for prop in ontology.properties.values():
                    self._add_property(side, prop)
                for concept in ontology.concepts.values():
                    self._add_demands(side, concept)
        for iri in source.concepts:
            if iri in target.concepts and not iri.startswith(MINTED):
                self.edges += _both_ways(Node(0, NodeKind.CLASS, iri), Node(1, NodeKind.CLASS, iri))
        self.edges += self.hierarchy

    def edges_of(self, mapping: Mapping) -> list[IsA]:
        source, target = self.sides
        if mapping.source in source.concepts and mapping.target in target.concepts:
            roles = [NodeKind.CLASS]
        elif mapping.source not in source.properties or mapping.target not in target.properties:
            return []
        elif source.properties[mapping.source].holds_objects and target.properties[mapping.target].holds_objects:
            roles = [NodeKind.SUBJECTS, NodeKind.VALUES]
        else:
            # Values are translated, so the fields are not one property. All that follows is that something has both.
            witness = Node(0, NodeKind.WITNESS, mapping.source, (mapping.target,))
            return [
                (witness, Node(side, NodeKind.SUBJECTS, iri))
                for side, iri in enumerate((mapping.source, mapping.target))
            ]
        pairs = [(Node(0, role, mapping.source), Node(1, role, mapping.target)) for role in roles]
        upward = pairs if mapping.relation != Relation.BROADER else []
        downward = [(end, start) for start, end in pairs] if mapping.relation != Relation.NARROWER else []
        return upward + downward

    def name(self, side: int, iri: str) -> str:
        ontology = self.sides[side]
        term = ontology.concepts.get(iri) or ontology.properties.get(iri)
        return iri if term is None else term.labels[0].value if term.labels else term.name

    def describe(self, node: Node) -> str:
        name = self.name(node.side, node.iri)
        if node.role is NodeKind.WITNESS and len(node.detail) > 1:
            return f"the {name} of {self.name(node.side, node.detail[0])}"
        return {NodeKind.CLASS: name, NodeKind.VALUES: f"a value of {name}"}.get(node.role, f"what has {name}")

    def _add_concept(self, side: int, concept: Concept) -> None:
        node = Node(side, NodeKind.CLASS, concept.iri)
        self.hierarchy += [(node, Node(side, NodeKind.CLASS, parent)) for parent in concept.parents]
        for other in concept.equivalents:
            self.edges += _both_ways(node, Node(side, NodeKind.CLASS, other))
        for other in concept.disjoint:
            self._add_disjoint(node, Node(side, NodeKind.CLASS, other))

    def _add_disjoint(self, one: Node, other: Node) -> None:
        self.disjoint[one].add(other)
        self.disjoint[other].add(one)

    def _add_property(self, side: int, prop: Property) -> None:
        subjects, values = Node(side, NodeKind.SUBJECTS, prop.iri), Node(side, NodeKind.VALUES, prop.iri)
        self._add_one_of(subjects, prop.domains)
        self._add_one_of(values, prop.ranges)
        for node in (subjects, values):
            self.edges += [(node, node._replace(iri=parent)) for parent in prop.parents]
            for other in prop.equivalents:
                self.edges += _both_ways(node, node._replace(iri=other))
        for inverse in prop.inverses:
            self.edges += _both_ways(subjects, values._replace(iri=inverse))
            self.edges += _both_ways(values, subjects._replace(iri=inverse))

    def _add_one_of(self, node: Node, options: tuple[str, ...]) -> None:
        """A union is below its members' common ancestors, and disjoint from what all its members are disjoint from."""
        ontology = self.sides[node.side]
        if not options or not all(option in ontology.concepts for option in options):
            return
        if len(options) == 1:
            self.edges.append((node, Node(node.side, NodeKind.CLASS, options[0])))
            return
        lineages = [{Node(node.side, NodeKind.CLASS, iri) for iri in _lineage(ontology, option)} for option in options]
        self.edges += [(node, common) for common in sorted(set.intersection(*lineages), key=lambda each: each.iri)]
        for other in set.intersection(*map(self._classes_disjoint_from, lineages)):
            self._add_disjoint(node, other)

    def _classes_disjoint_from(self, nodes: Iterable[Node]) -> set[Node]:
        return {other for node in nodes for other in self.disjoint.get(node, ()) if other.role is NodeKind.CLASS}

    def _add_demands(self, side: int, concept: Concept) -> None:
        for prop, filler in demands(self.sides[side], concept):
            self.edges.append((Node(side, NodeKind.CLASS, concept.iri), Node(side, NodeKind.SUBJECTS, prop)))
            if filler:
                witness = Node(side, NodeKind.WITNESS, prop, (concept.iri, filler))
                self.edges += [
                    (witness, Node(side, NodeKind.VALUES, prop)),
                    (witness, Node(side, NodeKind.CLASS, filler)),
                ]


def demands(ontology: Ontology, concept: Concept) -> Iterator[tuple[str, str | None]]:
    """The object properties that every member of a class must have, each with the class of its value, if known."""
    required = [(own.iri, own.value.element.concept) for own in concept.fields if own.required]
    for prop, filler in dict.fromkeys([*required, *concept.links]):
        if prop in ontology.properties and ontology.properties[prop].holds_objects:
            yield prop, filler


def _lineage(ontology: Ontology, iri: str) -> list[str]:
    return [iri, *(ancestor for generation in ontology.generations(iri) for ancestor in generation)]


def _both_ways(one: Node, other: Node) -> list[IsA]:
    return [(one, other), (other, one)]
