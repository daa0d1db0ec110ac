"""Reads a graph's classes and properties as an ontology."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from semantic.model import Concept, Kind, Ontology, Unenforceable, ValueType, minted_namespace
from semantic.model.ontology import UNNAMED
from semantic.model.shapes import EVERY_CLASS, Component, Constraint, shapes_used

from ..faults import field_faults
from ..warnings import LoadWarnings
from .assertions import read_assertions, read_individuals
from .axioms import AxiomReader
from .capabilities import add_capabilities
from .class_units import with_units_of_classes
from .constraint_reader import ConstraintReader
from .export_reader import ExportReader
from .facts import NO_FACTS, Facts, Merger
from .graph import Graph, Literal, Node, is_iri
from .hierarchy import Hierarchy
from .inheritance import FieldBuilder, Inheritance, enforces
from .missing_imports import terms_from
from .namespaces import CLASS_TYPES, OURS, OWL, RDF, RDFS, SCHEMA, SKOS
from .owl import OwlReader
from .property_reader import PropertyReader
from .quantity_wrappers import complete_quantities
from .restrictions import RestrictionReader
from .shapes import ShapeReader
from .statements import ClassStatements
from .term_reader import ClassRelations, is_built_in, is_datatype, members, wire_name, words

_ANNOTATIONS = frozenset(
    (OURS.otherFields, OURS.reply, OURS.nested, OURS.declared, OURS.faultCode, OURS.assertions, OURS.unenforceable)
) | {OURS.direction, OURS.withoutBody, OURS.wrapper}


def read_graph(
    graph: Graph, name: str, imported: Sequence[Graph], missing: Sequence[str], warnings: LoadWarnings
) -> Ontology:
    """Merges `imported` into `graph`. Only what `graph` had is counted and declared.

    `missing` are the imports that no file stands for.
    """
    triples, headers = graph.size, ontology_iris(graph)
    add_capabilities(graph, minted_namespace(name), warnings)
    kinds = _kinds_of_class([graph, *imported])
    declared = _classes(graph, kinds)
    for number, other in enumerate(imported):
        graph.add((_apart(subject, number), predicate, _apart(value, number)) for subject, predicate, value in other)  # type: ignore[misc]
    complete_quantities(graph)
    reader = _GraphReader(graph, _classes(graph, kinds) if imported else declared, missing, warnings)
    concepts = {iri: reader.concept(iri, iri in declared) for iri in reader.concept_iris()}
    properties = reader.properties.properties(reader.shapes.shapes_of)
    exports = reader.exports
    operations = {iri: exports.operation(node) for iri, node in graph.having(OURS.operation) if iri in concepts}
    return Ontology(
        name,
        concepts,
        properties,
        headers[0] if headers else None,
        triples,
        operations=operations,
        shapes=reader.checked_shapes(),
        individuals=read_individuals(graph, concepts),
        assertions=read_assertions(graph, properties),
        subschemas=exports.subschemas(),
    )


def ontology_iris(graph: Graph) -> list[str]:
    """The names by which the file may be imported."""
    headers = graph.typed(OWL.Ontology)
    versions = [version for header in headers for version in graph.values(header, OWL.versionIRI)]
    return [node for node in (*headers, *versions) if is_iri(node)]


def _kinds_of_class(graphs: Sequence[Graph]) -> set[Node]:
    """With the metaclasses: the subclasses of rdfs:Class, whose members are classes too."""
    pairs = [pair for graph in graphs for pair in graph.having(RDFS.subClassOf)]
    kinds: set[Node] = {OWL.Class, RDFS.Class, OWL.DeprecatedClass}
    while found := {child for child, parent in pairs if parent in kinds} - kinds - {RDFS.Datatype, OWL.Restriction}:
        graphs[0].spend(len(pairs) // 10)
        kinds |= found
    return kinds | CLASS_TYPES


def _classes(graph: Graph, kinds: set[Node]) -> dict[str, None]:
    typed = (node for node, about in graph.nodes.items() if not kinds.isdisjoint(about.get(RDF.type, ())))
    return dict.fromkeys(filter(is_iri, typed))


def _apart(node: Node, number: int) -> Node:
    """Blank nodes of different files are different, whatever their labels."""
    return node if isinstance(node, Literal) or is_iri(node) else f"{node} in {number}"


def _is_enforced(constraint: Constraint, types: Mapping[str, ValueType]) -> bool:
    path, facets = constraint.path, constraint.value
    is_facet = constraint.component is Component.VALUE and facets and facets.kind is Kind.ANY and facets.choices is None
    return bool(is_facet and facets and path and path.iri in types and enforces(types[path.iri], facets))


def _repeats(constraint: Constraint, exported: Sequence[Constraint]) -> bool:
    """An export states disjoint properties as axioms, in pairs, and as constraints too."""
    alike = (each for each in exported if replace(each, terms=()) == replace(constraint, terms=()))
    return constraint.component is Component.DISJOINT and any(set(constraint.terms) <= set(e.terms) for e in alike)


class _GraphReader:
    def __init__(self, graph: Graph, classes: dict[str, None], missing: Sequence[str], warnings: LoadWarnings) -> None:
        self._graph, self._classes = graph, classes
        self._relations = relations = ClassRelations(graph, warnings)
        self._hierarchy = hierarchy = Hierarchy(self._ancestry(), graph.spend)
        self._merger = merger = Merger(graph, hierarchy)
        self._owl = owl = OwlReader(graph, merger, classes)
        self._said = said = ClassStatements(merger)
        self._statements = said.facts
        self._constraints = constraints = ConstraintReader(graph, owl, merger)
        self.exports = ExportReader(graph, owl)
        self.shapes = ShapeReader(graph, owl, merger, hierarchy, constraints, said, classes)
        self.shapes.read(warnings)
        self._read_restrictions(RestrictionReader(graph, owl, merger, constraints, said))
        for name, domains in self.properties.domains.items():
            for concept in domains:
                self._statements[concept].setdefault(name, NO_FACTS)
        self._others = {node: self.exports.value(shape) for node, shape in graph.having(OURS.otherFields)}
        self._exported_shapes = dict(self.exports.shapes(constraints.path))
        said.lose(EVERY_CLASS, (*warnings.unread, *owl.lost_since(0)))
        for iri in (*self._statements, *owl.mentioned, *relations.disjoint):
            if not is_built_in(iri):
                hierarchy.include(iri)
        self._add_losses(missing)
        builder = FieldBuilder(graph, merger)
        self._check_unused_units(builder, warnings)
        self._fields = Inheritance(graph, hierarchy, merger, builder, self.properties.facts, self._statements).fields
        self._lost = self._inherited_losses()
        stated = {iri: units for iri in classes if (units := owl.unit_of_class(iri))}
        self._fields |= with_units_of_classes(stated, self._fields, hierarchy)

    def _read_restrictions(self, restrictions: RestrictionReader) -> None:
        graph, owl = self._graph, self._owl
        for concept, expression in self._superclass_expressions():
            owl.place = wire_name(graph, concept)
            restrictions.read(concept, expression)
        for concept, name, facts in self._annotated_axioms():
            self._said.state(concept, name, facts)
        axioms = AxiomReader(graph, owl, self._constraints, restrictions, self._relations, self._said)
        axioms.read_general_axioms()
        # A range may be a restriction, which may name further properties.
        for _, node in (*graph.having(RDFS.range), *graph.having(SCHEMA.rangeIncludes)):
            if not is_iri(node):
                mark = len(owl.lost)
                owl.range(node)
                owl.lost_since(mark)
        restrictions.read_unnamed()
        used = (name for said in self._statements.values() for name in said)
        self.properties = PropertyReader(graph, owl, self._merger, used)
        axioms.read_property_axioms(self.properties.facts)

    def _add_losses(self, missing: Sequence[str]) -> None:
        facts = self.properties.facts
        for iri, several in self._said.lost_by_property.items():
            if iri in facts and several:
                facts[iri] = facts[iri]._replace(lost=facts[iri].lost + several)
        for iri, lost in terms_from(missing, self._graph, (*self._hierarchy.group_of, *facts)).items():
            if iri in facts:
                facts[iri] = facts[iri]._replace(lost=(*facts[iri].lost, lost))
            elif iri not in self.shapes.records and not iri.startswith(UNNAMED):
                self._said.lose(iri, [lost])

    def _inherited_losses(self) -> list[tuple[Unenforceable, ...]]:
        """For each group of the hierarchy, or none where nothing was lost."""
        stated, hierarchy = self._said.lost, self._hierarchy
        lost: list[tuple[Unenforceable, ...]] = []
        for group, parents in zip(hierarchy.groups, hierarchy.parents, strict=True) if stated else ():
            own = (each for iri in (EVERY_CLASS, *group) for each in stated.get(iri, ()))
            lost.append(tuple(dict.fromkeys((*(each for parent in parents for each in lost[parent]), *own))))
            self._graph.spend(len(lost[-1]) // 10)
        return lost

    def checked_shapes(self) -> dict[str, tuple[Constraint, ...]]:
        """Without the facets that the types of fields already have."""
        shapes = {name: tuple(constraints) for name, constraints in self._exported_shapes.items()}
        for name, constraints in self._said.constraints.items():
            types = {own.iri: own.value.element for own in self._fields.get(name, ())}
            exported = self._exported_shapes.get(name, ())
            kept = [each for each in constraints if not (_is_enforced(each, types) or _repeats(each, exported))]
            shapes[name] = (*shapes.get(name, ()), *kept)
        shapes = {name: each for name, each in shapes.items() if each or name in self._exported_shapes}
        inner = self._constraints.shapes
        used = shapes_used((each for constraints in shapes.values() for each in constraints), inner)
        return shapes | {name: inner[name] for name in used if name in inner}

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
        parts = self._merger.intersections.get(iri)
        parents = parts or ([self.shapes.records[iri]] if is_record else relations.parents.get(iri, ()))
        concept = Concept(
            **words(self._graph, iri, self.shapes.shapes_of.get(iri, ())),
            parents=tuple(filter(None, parents)),
            equivalents=tuple(sorted(relations.equivalents[iri])) if iri in relations.equivalents else (),
            fields=self._fields[iri],
            disjoint=tuple(sorted(relations.disjoint[iri])) if iri in relations.disjoint else (),
            links=self._links(iri) if iri in self._statements or SKOS.related in about or OURS.link in about else (),
            nested=is_record or any(each in self.shapes.records for each in parts or ()),
            declared=declared,
            unenforceable=self._lost[self._hierarchy.group_of[iri]] if self._lost else (),
        )
        if concept.is_unnamed and not about:
            names = (wire_name(self._graph, each) for each in parts or () if not each.startswith(UNNAMED))
            concept = replace(concept, name=" and ".join(names) or "an unnamed class")
        return concept if _ANNOTATIONS.isdisjoint(about) else self._as_exported(concept)

    def _as_exported(self, concept: Concept) -> Concept:
        graph, iri = self._graph, concept.iri
        reply = graph.value(iri, OURS.reply)
        return replace(
            concept,
            other_fields=self._others.get(iri),
            other_remarks=graph.text(iri, OURS.remarks) or "",
            reply=reply if is_iri(reply) and reply in self._hierarchy.group_of else None,
            direction=self.exports.uses.direction(iri),
            without_body=self.exports.uses.texts(iri, OURS.withoutBody),
            wrapper=graph.text(iri, OURS.wrapper) or "",
            nested=graph.is_true(iri, OURS.nested),
            declared=concept.declared and (OURS.declared not in graph.about(iri) or graph.is_true(iri, OURS.declared)),
            fault=self.exports.fault(iri),
            assertions=self.exports.assertions(iri),
            unenforceable=tuple(dict.fromkeys(concept.unenforceable + self.exports.unenforceable(iri))),
        )

    def _ancestry(self) -> dict[str, list[str]]:
        """Equivalent classes count as each other's parents."""
        ancestry: dict[str, list[str]] = {iri: [] for iri in self._classes}
        for relation in (self._relations.parents, self._relations.equivalents):
            for iri, others in relation.items():
                ancestry.setdefault(iri, []).extend(others)
        return ancestry

    def _superclass_expressions(self) -> Iterator[tuple[str, Node]]:
        graph = self._graph
        pairs = [*graph.having(RDFS.subClassOf), *graph.having(OWL.equivalentClass)]
        pairs += [(named, node) for node, named in graph.having(OWL.equivalentClass) if is_iri(named)]
        pairs += [(named, part) for named, head in graph.having(OWL.intersectionOf) for part in graph.items(head)]
        is_class = cache(lambda node: is_iri(node) and not is_datatype(graph, node))
        for concept, expression in pairs:
            is_logic = not is_iri(expression) or expression == OWL.Nothing != concept
            if (is_logic or OWL.onProperty in graph.about(expression)) and is_class(concept):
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
            (name, other)
            for name, facts in said.items()
            for some in facts.some
            if some.least
            for other in self._merger.intersections.get(some.value.concept or "", (some.value.concept,))
            if other and not other.startswith(UNNAMED)
        ]
        links += [(graph.value(link, OURS.by), graph.value(link, OURS.to)) for link in graph.values(iri, OURS.link)]
        links += [(SKOS.related, other) for other in graph.values(iri, SKOS.related)]
        known = self._hierarchy.group_of
        return tuple(
            {(name, other): None for name, other in links if is_iri(name) and is_iri(other) and other in known}
        )
