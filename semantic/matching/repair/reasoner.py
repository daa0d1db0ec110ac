"""Verifies a merged ontology with HermiT, which owlready2 ships and Java runs.

HermiT sees only triples made here, under names made here: owlready2 would follow a file's imports, and load any
Python module that it names. Fields with plain values stay out, since their values are translated.
"""

import shutil
from collections.abc import Iterable, Iterator

import owlready2
from rdflib import OWL, RDF, RDFS, BNode, URIRef
from rdflib.term import Node

from semantic.errors import Code, SemanticError
from semantic.model import MINTED, Concept, Mapping, Ontology, Property, Relation, Status
from semantic.model.ontology import UNNAMED

from .axioms import demands

_HOME = "urn:merged#"

_Triple = tuple[Node, Node, Node]


def unsatisfiable(source: Ontology, target: Ontology, mappings: Iterable[Mapping]) -> list[str]:
    """The IRIs of the classes that can have no member once the mappings that are not rejected hold."""
    if not shutil.which(owlready2.JAVA_EXE):
        raise SemanticError(Code.REASONER_UNAVAILABLE, "verifying with HermiT needs Java; install it, or don't verify")
    writer = _TripleWriter(source, target)
    world = owlready2.World()
    try:
        # As a graph, since owlready2's Python classes can't hold the cycles that mappings make.
        graph = world.as_rdflib_graph()
        with world.get_ontology(_HOME):
            graph += writer.triples(mappings)
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        empty = set(graph.subjects(OWL.equivalentClass, OWL.Nothing))
    except owlready2.OwlReadyJavaError as error:
        raise SemanticError(Code.REASONER_FAILED, f"HermiT stopped: {str(error)[:500]}") from error
    finally:
        world.close()
    # An unnamed class is the reader's own, for a value of several types, and may well be empty.
    return sorted({iri for (_, _, iri), name in writer.names.items() if name in empty and not iri.startswith(UNNAMED)})


class _TripleWriter:
    def __init__(self, source: Ontology, target: Ontology) -> None:
        self.names: dict[tuple[URIRef, int | None, str], URIRef] = {}
        self._sides = source, target

    def triples(self, mappings: Iterable[Mapping]) -> Iterator[_Triple]:
        for side, ontology in enumerate(self._sides):
            for concept in ontology.concepts.values():
                yield from self._concept(side, concept)
            for prop in ontology.properties.values():
                if prop.holds_objects:
                    yield from self._property(side, prop)
        for mapping in mappings:
            if mapping.status != Status.REJECTED:
                yield from self._mapping(mapping)
        yield from ((name, RDF.type, kind) for (kind, _, _), name in self.names.items())

    def _name(self, side: int, iri: str, kind: URIRef = OWL.Class) -> URIRef:
        # Two schemas may mint one IRI for different things; any other IRI means the same on both sides.
        key = kind, side if iri.startswith(MINTED) else None, iri
        return self.names.setdefault(key, URIRef(f"{_HOME}t{len(self.names)}"))

    def _role(self, side: int, iri: str) -> URIRef:
        return self._name(side, iri, OWL.ObjectProperty)

    def _concept(self, side: int, concept: Concept) -> Iterator[_Triple]:
        name = self._name(side, concept.iri)
        yield from ((name, RDFS.subClassOf, self._name(side, other)) for other in concept.parents)
        yield from ((name, OWL.equivalentClass, self._name(side, other)) for other in concept.equivalents)
        yield from ((name, OWL.disjointWith, self._name(side, other)) for other in concept.disjoint)
        for prop, filler in demands(self._sides[side], concept):
            restriction = BNode()
            yield name, RDFS.subClassOf, restriction
            yield restriction, RDF.type, OWL.Restriction
            yield restriction, OWL.onProperty, self._role(side, prop)
            yield restriction, OWL.someValuesFrom, self._name(side, filler) if filler else OWL.Thing

    def _property(self, side: int, prop: Property) -> Iterator[_Triple]:
        name = self._role(side, prop.iri)
        yield from ((name, RDFS.subPropertyOf, self._role(side, other)) for other in prop.parents)
        yield from ((name, OWL.equivalentProperty, self._role(side, other)) for other in prop.equivalents)
        yield from ((name, OWL.inverseOf, self._role(side, other)) for other in prop.inverses)
        for predicate, options in ((RDFS.domain, prop.domains), (RDFS.range, prop.ranges)):
            yield from self._one_of(name, predicate, [self._name(side, option) for option in options])

    def _one_of(self, subject: URIRef, predicate: URIRef, options: list[URIRef]) -> Iterator[_Triple]:
        if len(options) < 2:
            yield from ((subject, predicate, option) for option in options)
            return
        union, cells = BNode(), [BNode() for _ in options]
        yield from (
            (subject, predicate, union),
            (union, RDF.type, OWL.Class),
            (union, OWL.unionOf, cells[0]),
        )
        for cell, option, rest in zip(cells, options, [*cells[1:], RDF.nil], strict=True):
            yield from ((cell, RDF.first, option), (cell, RDF.rest, rest))

    def _mapping(self, mapping: Mapping) -> Iterator[_Triple]:
        ends = list(enumerate((mapping.source, mapping.target)))
        if all(iri in self._sides[side].concepts for side, iri in ends):
            predicate, (start, end) = RDFS.subClassOf, (self._name(*each) for each in ends)
        elif all((prop := self._sides[side].properties.get(iri)) and prop.holds_objects for side, iri in ends):
            predicate, (start, end) = RDFS.subPropertyOf, (self._role(*each) for each in ends)
        else:
            return
        if mapping.relation != Relation.BROADER:
            yield start, predicate, end
        if mapping.relation != Relation.NARROWER:
            yield end, predicate, start
