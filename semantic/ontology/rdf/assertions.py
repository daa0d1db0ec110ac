"""A graph's individuals, and the links that no term's parents or equivalents hold."""

from collections.abc import Collection, Container
from itertools import combinations
from urllib.parse import quote

from semantic import limits
from semantic.model.ontology import Assertion, LinkKind
from semantic.units import is_unit_iri

from .graph import Graph, is_iri
from .namespaces import OWL, QUDT, RDF, SKOS

PREDICATES = {LinkKind.SAME: SKOS.exactMatch, LinkKind.DISJOINT: OWL.propertyDisjointWith}
_KINDS = {OWL.sameAs: LinkKind.SAME} | {predicate: kind for kind, predicate in PREDICATES.items()}


def read_assertions(graph: Graph, properties: Container[str]) -> frozenset[Assertion]:
    found = [(one, kind, other) for predicate, kind in _KINDS.items() for one, other in graph.having(predicate)]
    # A file of links alone need not declare the properties that it joins.
    unknown = (pair for pair in graph.having(OWL.equivalentProperty) if not any(each in properties for each in pair))
    found += [(one, LinkKind.SAME, other) for one, other in unknown]
    codes = ((unit, graph.text(unit, QUDT.ucumCode)) for unit, _ in graph.having(QUDT.ucumCode))
    found += [(unit, LinkKind.SAME, f"ucum:{quote(code)}") for unit, code in codes if code and not is_unit_iri(unit)]
    for node, head in graph.having(OWL.members):
        if OWL.AllDisjointProperties in graph.values(node, RDF.type):
            members = [each for each in graph.items(head) if is_iri(each)]
            graph.spend(len(members) ** 2 // 10)
            if len(members) ** 2 <= limits.DISJOINT_PAIRS:
                found += [(one, LinkKind.DISJOINT, other) for one, other in combinations(members, 2)]
    return frozenset((one, kind, other) for one, kind, other in found if is_iri(one) and is_iri(other) and one != other)


def read_individuals(graph: Graph, concepts: Collection[str]) -> frozenset[str]:
    kinds, predicate = {OWL.NamedIndividual, *concepts}, RDF.type
    typed = [node for node, about in graph.nodes.items() if not kinds.isdisjoint(about.get(predicate, ()))]
    return frozenset(node for node in typed if is_iri(node) and node not in concepts)
