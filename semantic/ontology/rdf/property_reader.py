"""Reads what a graph's properties say of themselves: their domains, ranges and units."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from semantic.model import Property

from .facts import NO_FACTS, Facts, Merger
from .graph import Graph, is_iri
from .hierarchy import Hierarchy
from .namespaces import OWL, RDF, RDFS, SCHEMA, TOP_CLASSES
from .owl import OwlReader
from .term_reader import Relation, is_built_in, is_datatype, members, wire_name, words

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
        mark, types = len(owl.lost), graph.values(iri, RDF.type)
        of_data = OWL.DatatypeProperty in types
        ranges = [owl.range(node, of_data=of_data) for node in graph.values(iri, RDFS.range)]
        if options := graph.values(iri, SCHEMA.rangeIncludes):
            ranges.append(owl.union([owl.range(node, of_data=of_data) for node in options]))
        single = Facts(most=1) if OWL.FunctionalProperty in types else NO_FACTS
        stated = merger.together(owl.annotations(iri), owl.own_facets(iri))
        own = owl.with_lost(merger.overlay(merger.together(*ranges, single), stated, iri), mark)
        inherited = merger.together(*[self.facts[parent] for parent in parents]) if parents else NO_FACTS
        # schema.org's ranges only suggest, and a subproperty's often lie outside its parent's.
        self.facts[iri] = own if options else merger.overlay(inherited, own, iri)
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
                if is_iri(node):
                    names[node] = None
                    continue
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
