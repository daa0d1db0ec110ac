"""The links that two ontologies assert between their terms, directly or through a third."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain

from .alignment import Relation
from .ontology import MINTED, LinkKind, Ontology, Term, namespace_of

_Edges = dict[str, dict[str, None]]


class AssertedLinks:
    """Reads both sides' axioms as one graph, in which an edge says that a term is a kind of another."""

    def __init__(self, source: Ontology, target: Ontology) -> None:
        self._source, self._target = source, target
        self._linked: dict[str, dict[str, Relation]] = {}
        self._above: dict[str, dict[str, None]] = {}

    def of(self, iri: str) -> dict[str, Relation]:
        """The target's other terms that this one equals, or is narrower than."""
        if iri not in self._linked:
            self._linked[iri] = dict(self._find(iri)) if iri in self._links else {}
        return self._linked[iri]

    def nearest(self, iri: str, found: Mapping[str, Relation]) -> dict[str, Relation]:
        """The best of these targets: equal before broader, and the receiver's own term before one that it imports."""
        # A receiver acts on the concepts that it declares, but reads any field that they have.
        usable = [each for each in found if _declares(self._target, each)] or list(found)
        narrowest = [one for one in usable if not any(self._is_below(other, one) for other in usable)]
        ranks = {
            each: (found[each] != Relation.EQUIVALENT, not self._target.owns(each), each != iri, self._is_known(each))
            for each in narrowest
        }
        return {each: found[each] for each, rank in ranks.items() if rank == min(ranks.values())}

    def clash(self, one: str, other: str) -> tuple[str, str] | None:
        """Two disjoint terms, of which these are kinds."""
        if one == other or not self._disjoint:
            return None
        others = self._ancestors(other)
        pairs = ((own, rival) for own in self._ancestors(one) for rival in self._disjoint.get(own, ()))
        return next((pair for pair in pairs if pair[1] in others), None)

    def _find(self, iri: str) -> Iterator[tuple[str, Relation]]:
        for other in _reach(self._links, iri):
            if other == iri or not self._are_alike(iri, other) or self.clash(iri, other):
                continue
            if iri in _reach(self._links, other):
                yield other, Relation.EQUIVALENT
            # A class that the receiver only imports is a family, and no capability of its own.
            elif other not in self._target.concepts or _declares(self._target, other):
                yield other, Relation.NARROWER

    def _are_alike(self, iri: str, other: str) -> bool:
        source, target = self._source, self._target
        if iri in source.concepts or other in target.concepts:
            return iri in source.concepts and other in target.concepts
        return other in target and (iri in source.properties) == (other in target.properties)

    def _is_below(self, one: str, other: str) -> bool:
        return other in self._ancestors(one) and one not in self._ancestors(other)

    def _is_known(self, iri: str) -> bool:
        """A term that the sender speaks of too is more likely a third party's."""
        return iri in self._source or iri in self._named_by_source

    def _ancestors(self, iri: str) -> dict[str, None]:
        if iri not in self._above:
            self._above[iri] = _reach(self._edges, iri)
        return self._above[iri]

    @cached_property
    def _named_by_source(self) -> set[str]:
        return {iri for edge in _edges_of(self._source) for iri in edge}

    @cached_property
    def _edges(self) -> _Edges:
        return _indexed(chain(_edges_of(self._source), _edges_of(self._target)))

    @cached_property
    def _links(self) -> _Edges:
        """Without each side's own tree of classes, up which only the gate's fallback climbs."""
        sides = self._source, self._target
        return _indexed(
            (lower, upper)
            for lower, uppers in self._edges.items()
            for upper in uppers
            if lower in self._edges.get(upper, ())
            or not any(_declares(side, lower) and _declares(side, upper) for side in sides)
        )

    @cached_property
    def _disjoint(self) -> _Edges:
        pairs = []
        for side in (self._source, self._target):
            pairs += [(iri, other) for iri, each in side.concepts.items() for other in each.disjoint]
            pairs += [(one, other) for one, kind, other in side.assertions if kind is LinkKind.DISJOINT]
        return _indexed(chain(pairs, ((other, one) for one, other in pairs)))


def namespaces_of(ontology: Ontology) -> tuple[list[str], list[str]]:
    """Those in which it declares concepts, and the others that it links to or takes terms from."""
    own = {namespace_of(iri) for iri, each in ontology.concepts.items() if each.declared}
    used = chain(chain.from_iterable(_edges_of(ontology)), ontology.concepts, ontology.properties)
    others = {namespace_of(iri) for iri in used if not iri.startswith(MINTED)} - own
    return sorted(each for each in own if not each.startswith(MINTED)), sorted(others)


def _edges_of(ontology: Ontology) -> Iterator[tuple[str, str]]:
    terms: Iterable[Term] = chain(ontology.concepts.values(), ontology.properties.values())
    for term in terms:
        if term.parents or term.equivalents:
            yield from ((term.iri, other) for other in (*term.parents, *term.equivalents))
            yield from ((other, term.iri) for other in term.equivalents)
    for one, kind, other in ontology.assertions:
        if kind is LinkKind.SAME:
            yield from ((one, other), (other, one))


def _indexed(pairs: Iterable[tuple[str, str]]) -> _Edges:
    """Two schemas can mint one IRI for unrelated terms, so nothing follows from a pair of those."""
    edges: _Edges = defaultdict(dict)
    for one, other in pairs:
        if not (one.startswith(MINTED) and other.startswith(MINTED)):
            edges[one][other] = None
    return dict(edges)


def _reach(edges: _Edges, start: str) -> dict[str, None]:
    seen: dict[str, None] = {start: None}
    waiting = [start]
    for iri in waiting:
        fresh = [other for other in edges.get(iri, ()) if other not in seen]
        seen.update(dict.fromkeys(fresh))
        waiting += fresh
    return seen


def _declares(ontology: Ontology, iri: str) -> bool:
    return iri in ontology.concepts and ontology.concepts[iri].declared
