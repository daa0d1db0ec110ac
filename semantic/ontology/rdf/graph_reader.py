"""Reads a graph's classes and properties as an ontology."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from semantic.model import Concept, Kind, Ontology, Property

from ..faults import field_faults
from ..warnings import LoadWarnings
from .assertions import read_assertions, read_individuals
from .facts import NO_FACTS, Facts, Merger
from .graph import Graph, Literal, Node, is_iri
from .hierarchy import Hierarchy
from .inheritance import FieldBuilder, Inheritance
from .namespaces import CLASS_TYPES, OURS, OWL, RDF, RDFS, SCHEMA, SKOS, TOP_CLASSES
from .owl import OwlReader
from .shapes import ShapeReader
from .term_reader import ClassRelations, Relation, is_built_in, is_datatype, members, wire_name, words

_ANNOTATIONS = frozenset(
    (OURS.otherFields, OURS.reply, OURS.nested, OURS.declared, OURS.faultCode, OURS.assertions, OURS.unenforceable)
)


def read_graph(graph: Graph, name: str, imported: Sequence[Graph], warnings: LoadWarnings) -> Ontology:
    """Merges `imported` into `graph`. Only what `graph` had is counted and declared."""
    triples, headers, declared = graph.size, ontology_iris(graph), _classes(graph)
    for number, other in enumerate(imported):
        graph.add((_apart(subject, number), predicate, _apart(value, number)) for subject, predicate, value in other)  # type: ignore[misc]
    reader = _GraphReader(graph, _classes(graph) if imported else declared, warnings)
    concepts = {iri: reader.concept(iri, iri in declared) for iri in reader.concept_iris()}
    properties = reader.properties.properties(reader.shapes.shapes_of)
    exports = reader.shapes.exports
    operations = {iri: exports.operation(node) for iri, node in graph.having(OURS.operation) if iri in concepts}
    return Ontology(
        name,
        concepts,
        properties,
        headers[0] if headers else None,
        triples,
        operations=operations,
        individuals=read_individuals(graph, concepts),
        assertions=read_assertions(graph, properties),
        subschemas=exports.subschemas(),
    )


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


class _GraphReader:
    def __init__(self, graph: Graph, classes: dict[str, None], warnings: LoadWarnings) -> None:
        self._graph, self._classes = graph, classes
        self._relations = relations = ClassRelations(graph, warnings)
        self._hierarchy = hierarchy = Hierarchy(self._ancestry(), graph.spend)
        self._merger = merger = Merger(graph, hierarchy)
        self._owl = owl = OwlReader(graph, merger, warnings)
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
        builder = FieldBuilder(graph, merger, warnings)
        self._inheritance = Inheritance(graph, hierarchy, merger, builder, self.properties.facts, self._statements)
        self._check_unused_units(builder, warnings)

    def _check_unused_units(self, builder: FieldBuilder, warnings: LoadWarnings) -> None:
        """Faults are found on fields, so a property that no class uses needs a check of its own."""
        used = {name for said in self._statements.values() for name in said}
        for name, facts in self.properties.facts.items():
            if facts.units and name not in used:
                field = builder.build(name, facts)
                if fault := field.fault or field_faults((field,), {})[0]:
                    warnings.add(fault.detail, field.name)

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
            assertions=self.shapes.exports.assertions(iri),
            unenforceable=tuple(dict.fromkeys(concept.unenforceable + self.shapes.exports.unenforceable(iri))),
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


_OBJECT_TYPES = frozenset(
    f"{OWL}{kind}Property" for kind in ("Object", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
)
_FIELD_TYPES = _OBJECT_TYPES | {OWL.DatatypeProperty, OWL.FunctionalProperty, OWL.InverseFunctionalProperty}
_DOMAINS = (RDFS.domain, SCHEMA.domainIncludes)
_RANGES = (RDFS.range, SCHEMA.rangeIncludes)
_SIGNS = frozenset((*_DOMAINS, *_RANGES, RDFS.subPropertyOf))


class PropertyReader:
    def __init__(self, graph: Graph, owl: OwlReader, merger: Merger, used: Iterable[str]) -> None:
        """`used` are the properties that restrictions and shapes name."""
        self._graph, self._owl, self._merger = graph, owl, merger
        iris = dict.fromkeys((*(node for node in graph.nodes if self._is_property(node)), *used))
        self._parents = {iri: [*filter(is_iri, graph.values(iri, RDFS.subPropertyOf))] for iri in iris}
        self._stated = {iri: self._stated_domains(iri) for iri in iris}
        self.facts: dict[str, Facts] = {}
        self.domains: dict[str, list[str]] = {}
        """The classes that have each property as a field."""
        known_parents = {iri: [up for up in parents if up in iris] for iri, parents in self._parents.items()}
        for group in Hierarchy(known_parents, graph.spend).groups:
            for iri in group:
                self._read(iri, [parent for parent in known_parents[iri] if parent in self.facts])

    def properties(self, shapes_of: Mapping[str, Iterable[str]]) -> dict[str, Property]:
        equivalents, inverses = self._mutual(OWL.equivalentProperty), self._mutual(OWL.inverseOf)
        properties = {}
        for iri, parents in self._parents.items():
            ranges = tuple(name for name in self._named(iri, *_RANGES) if name not in TOP_CLASSES)
            types = self._graph.values(iri, RDF.type)
            names_class = any(not is_datatype(self._graph, name) and not is_built_in(name) for name in ranges)
            properties[iri] = Property(
                **words(self._graph, iri, shapes_of.get(iri, ())),
                parents=tuple(parent for parent in parents if not is_built_in(parent)),
                equivalents=tuple(sorted(equivalents.get(iri, ()))),
                domains=tuple(name for name in self._stated[iri] if name != OWL.Thing),
                ranges=ranges,
                holds_objects=not _OBJECT_TYPES.isdisjoint(types)
                or (names_class and OWL.DatatypeProperty not in types),
                inverses=tuple(sorted(inverses.get(iri, ()))),
            )
        return properties

    def _is_property(self, node: str) -> bool:
        about = self._graph.nodes[node]
        types = about.get(RDF.type, ())
        if _FIELD_TYPES.isdisjoint(types):
            implied = RDF.Property in types or not _SIGNS.isdisjoint(about)
            return implied and OWL.AnnotationProperty not in types and is_iri(node) and not is_built_in(node)
        return is_iri(node) and not is_built_in(node)

    def _read(self, iri: str, parents: list[str]) -> None:
        graph, owl, merger = self._graph, self._owl, self._merger
        owl.place = wire_name(graph, iri)
        types = graph.values(iri, RDF.type)
        of_data = OWL.DatatypeProperty in types
        ranges = [owl.range(node, of_data=of_data) for node in graph.values(iri, RDFS.range)]
        if len(ranges) > 1 and all(each.value.kind is Kind.OBJECT for each in ranges):
            # Strictly a value is of them all, so it may have the fields of any.
            ranges = [owl.union(ranges)]
        if options := graph.values(iri, SCHEMA.rangeIncludes):
            ranges.append(owl.union([owl.range(node, of_data=of_data) for node in options]))
        single = Facts(most=1) if OWL.FunctionalProperty in types else NO_FACTS
        own = merger.overlay(merger.together(*ranges, single), owl.annotations(iri))
        inherited = merger.together(*(self.facts[parent] for parent in parents))
        # schema.org's ranges only suggest, and a subproperty's often lie outside its parent's.
        self.facts[iri] = own if options else merger.overlay(inherited, own)
        self.domains[iri] = self._stated[iri] or list(
            dict.fromkeys(name for up in parents for name in self.domains[up])
        )
        graph.spend(len(self.domains[iri]) // 10)

    def _stated_domains(self, iri: str) -> list[str]:
        names = self._named(iri, *_DOMAINS)
        own = [name for name in names if not is_built_in(name)]
        return own if TOP_CLASSES.isdisjoint(names) else [OWL.Thing, *own]

    def _named(self, iri: str, *predicates: str) -> dict[str, None]:
        """The classes and datatypes that a domain or range is made of."""
        graph = self._graph
        names: dict[str, None] = {}
        for predicate in predicates:
            for node in graph.values(iri, predicate):
                for member in members(graph, node, OWL.unionOf, OWL.intersectionOf):
                    name = member if is_iri(member) else graph.value(member, OWL.onDatatype)
                    if is_iri(name):
                        names[name] = None
        return names

    def _mutual(self, predicate: str) -> Relation:
        relation: Relation = defaultdict(dict)
        for first, second in self._graph.having(predicate):
            if is_iri(first) and is_iri(second):
                relation[first][second] = relation[second][first] = None
        return relation
