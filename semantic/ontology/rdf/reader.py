"""A graph as an ontology."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from semantic.model import Concept, Ontology

from ..faults import field_faults
from ..notes import Notes
from .facts import NO_FACTS, Facts, Merger
from .fields import FieldBuilder
from .graph import Graph, Literal, Node, is_iri
from .hierarchy import Hierarchy
from .inheritance import Inheritance
from .owl import OwlReader
from .properties import PropertyReader
from .shapes import ShapeReader
from .terms import ClassRelations, is_built_in, is_datatype, members, wire_name, words
from .vocabulary import CLASS_TYPES, OURS, OWL, RDF, RDFS, SKOS, TOP_CLASSES

_ANNOTATIONS = frozenset((OURS.otherFields, OURS.reply, OURS.nested, OURS.declared, OURS.faultCode))


def read_graph(graph: Graph, name: str, imported: Sequence[Graph], notes: Notes) -> Ontology:
    """Merges `imported` into `graph`. Only what `graph` had is counted and declared."""
    triples, headers, declared = graph.size, ontology_iris(graph), _classes(graph)
    for number, other in enumerate(imported):
        graph.add((_apart(subject, number), predicate, _apart(value, number)) for subject, predicate, value in other)  # type: ignore[misc]
    reader = _Reader(graph, _classes(graph) if imported else declared, notes)
    concepts = {iri: reader.concept(iri, iri in declared) for iri in reader.concept_iris()}
    properties = reader.properties.properties(reader.shapes.shapes_of)
    exports = reader.shapes.exports
    operations = {iri: exports.operation(node) for iri, node in graph.having(OURS.operation) if iri in concepts}
    return Ontology(name, concepts, properties, headers[0] if headers else None, triples, operations=operations)


def ontology_iris(graph: Graph) -> list[str]:
    """The names by which the file may be imported."""
    headers = graph.typed(OWL.Ontology)
    versions = [version for header in headers for version in graph.values(header, OWL.versionIRI)]
    return [node for node in (*headers, *versions) if is_iri(node)]


def _classes(graph: Graph) -> dict[str, None]:
    typed = (node for node, about in graph.nodes.items() if not CLASS_TYPES.isdisjoint(about.get(RDF.type, ())))
    return dict.fromkeys(filter(is_iri, typed))


def _apart(node: Node, number: int) -> Node:
    """Blank nodes of different files are different, whatever their labels."""
    return node if isinstance(node, Literal) or is_iri(node) else f"{node} in {number}"


class _Reader:
    def __init__(self, graph: Graph, classes: dict[str, None], notes: Notes) -> None:
        self._graph, self._classes = graph, classes
        self._relations = relations = ClassRelations(graph, notes)
        self._hierarchy = hierarchy = Hierarchy(self._ancestry(), graph.spend)
        self._merger = merger = Merger(graph, hierarchy)
        self._owl = owl = OwlReader(graph, merger, notes)
        self.shapes = ShapeReader(graph, owl, merger)
        self._statements: dict[str, dict[str, Facts]] = defaultdict(dict)
        for concept, name, facts in (*self.shapes.statements(), *self._restrictions(), *self._annotated_axioms()):
            self._state(concept, name, facts)
        used = (name for said in self._statements.values() for name in said)
        self.properties = PropertyReader(graph, owl, merger, used)
        for name, domains in self.properties.domains.items():
            for concept in domains:
                self._statements[concept].setdefault(name, NO_FACTS)
        for record, parent in self.shapes.records.items():
            hierarchy.include(record, parent)
        self._others = {node: self.shapes.exports.value(shape) for node, shape in graph.having(OURS.otherFields)}
        for iri in (*self._statements, *owl.mentioned, *relations.disjoint):
            if not is_built_in(iri):
                hierarchy.include(iri)
        builder = FieldBuilder(graph, merger, notes)
        self._inheritance = Inheritance(graph, hierarchy, merger, builder, self.properties.facts, self._statements)
        self._check_unused_units(builder, notes)

    def _check_unused_units(self, builder: FieldBuilder, notes: Notes) -> None:
        """Faults are found on fields, which a property without a class is not."""
        used = {name for said in self._statements.values() for name in said}
        for name, facts in self.properties.facts.items():
            if facts.units and name not in used:
                field = builder.build(name, facts)
                if fault := field.fault or field_faults((field,), {})[0]:
                    notes.add(fault.detail, field.name)

    def concept_iris(self) -> list[str]:
        """The file's classes first, in its order."""
        return list(self._classes | self._hierarchy.group_of)

    def concept(self, iri: str, declared: bool) -> Concept:
        relations, about = self._relations, self._graph.about(iri)
        is_record = iri in self.shapes.records
        parents = [self.shapes.records[iri]] if is_record else relations.parents.get(iri, ())
        concept = Concept(
            **words(self._graph, iri, self.shapes.shapes_of.get(iri, ())),
            parents=tuple(filter(None, parents)),
            equivalents=tuple(sorted(relations.equivalents[iri])) if iri in relations.equivalents else (),
            fields=self._inheritance.fields(iri),
            disjoint=tuple(sorted(relations.disjoint[iri])) if iri in relations.disjoint else (),
            links=self._links(iri) if iri in self._statements or SKOS.related in about or OURS.link in about else (),
            nested=is_record,
            declared=declared,
        )
        return concept if _ANNOTATIONS.isdisjoint(about) else self._as_exported(concept)

    def _as_exported(self, concept: Concept) -> Concept:
        graph, iri = self._graph, concept.iri
        reply = graph.value(iri, OURS.reply)
        return replace(
            concept,
            other_fields=self._others.get(iri),
            reply=reply if is_iri(reply) and reply in self._hierarchy.group_of else None,
            nested=graph.is_true(iri, OURS.nested),
            declared=concept.declared and (OURS.declared not in graph.about(iri) or graph.is_true(iri, OURS.declared)),
            fault=self.shapes.exports.fault(iri),
        )

    def _ancestry(self) -> dict[str, list[str]]:
        """Equivalent classes count as each other's parents."""
        ancestry: dict[str, list[str]] = {iri: [] for iri in self._classes}
        for relation in (self._relations.parents, self._relations.equivalents):
            for iri, others in relation.items():
                ancestry.setdefault(iri, []).extend(others)
        return ancestry

    def _state(self, concept: str, name: str, facts: Facts) -> None:
        said = self._statements[OWL.Thing if concept in TOP_CLASSES else concept]
        said[name] = self._merger.together(said[name], facts) if name in said else facts

    def _restrictions(self) -> Iterator[tuple[str, str, Facts]]:
        for concept, expression in self._superclass_expressions():
            self._owl.place = wire_name(self._graph, concept)
            for name, facts in self._owl.restrictions(expression):
                yield concept, name, facts

    def _superclass_expressions(self) -> Iterator[tuple[str, Node]]:
        graph = self._graph
        pairs = [*graph.having(RDFS.subClassOf), *graph.having(OWL.equivalentClass)]
        pairs += [(named, node) for node, named in graph.having(OWL.equivalentClass) if is_iri(named)]
        pairs += [(named, part) for named, head in graph.having(OWL.intersectionOf) for part in graph.items(head)]
        is_class = cache(lambda node: is_iri(node) and not is_datatype(graph, node))
        for concept, expression in pairs:
            if (not is_iri(expression) or OWL.onProperty in graph.about(expression)) and is_class(concept):
                yield str(concept), expression

    def _annotated_axioms(self) -> Iterator[tuple[str, str, Facts]]:
        """Protégé can annotate a restriction only through the axiom that holds it."""
        graph = self._graph
        for axiom, source in graph.having(OWL.annotatedSource):
            facts, target = self._owl.annotations(axiom), graph.value(axiom, OWL.annotatedTarget)
            if facts is NO_FACTS or target is None or not is_iri(source):
                continue
            if graph.value(axiom, OWL.annotatedProperty) == RDFS.domain:
                yield from ((node, source, facts) for node in members(graph, target, OWL.unionOf) if is_iri(node))
            elif is_iri(name := graph.value(target, OWL.onProperty)):
                yield source, name, facts

    def _links(self, iri: str) -> tuple[tuple[str, str], ...]:
        graph = self._graph
        said = self._statements.get(iri, {})
        links: list[tuple[Node | None, Node | None]] = [
            (name, some.value.concept) for name, facts in said.items() for some in facts.some if some.least
        ]
        links += [(graph.value(link, OURS.by), graph.value(link, OURS.to)) for link in graph.values(iri, OURS.link)]
        links += [(SKOS.related, other) for other in graph.values(iri, SKOS.related)]
        known = self._hierarchy.group_of
        return tuple(
            {(name, other): None for name, other in links if is_iri(name) and is_iri(other) and other in known}
        )
