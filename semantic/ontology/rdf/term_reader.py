"""Reads a term's names, labels and descriptions, and its relations to other terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias, TypedDict

from semantic import limits
from semantic.model import Text

from ..warnings import LoadWarnings
from .datatypes import datatype
from .graph import Graph, Literal, Node, is_iri
from .namespaces import DC, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SCHEMA, SH, SKOS, SKOSXL, TOP_CLASSES, XSD, local_name

Relation: TypeAlias = dict[str, dict[str, None]]
"""For each term, the related terms in the order of the file."""

_LABELS = (RDFS.label, SKOS.prefLabel, SKOSXL.prefLabel, SCHEMA.name, DC.title, SH.name, OBO.IAO_0000111)
_SYNONYMS = (
    *(SKOS.altLabel, SKOS.hiddenLabel, SKOSXL.altLabel, SKOSXL.hiddenLabel, SCHEMA.alternateName, DC.alternative),
    *(OBO_IN_OWL.hasExactSynonym, OBO_IN_OWL.hasRelatedSynonym, OBO_IN_OWL.hasSynonym, OBO.IAO_0000118),
)
_DESCRIPTIONS = (
    *(RDFS.comment, SKOS.definition, SKOS.scopeNote, DC.description, SCHEMA.description, SH.description),
    *(OBO.IAO_0000115, OBO.IAO_0000600, OBO_IN_OWL.hasDefinition),
)
_ROLES = {predicate: role for role, group in enumerate((_LABELS, _SYNONYMS, _DESCRIPTIONS)) for predicate in group}
_TEXT_OF_RESOURCE = (SKOSXL.literalForm, RDFS.label, RDF.value)
_LANGUAGE = re.compile(r"[a-z]{1,8}(?:-[a-z0-9]{1,8})*")
_XSD = str(XSD)
_BUILT_IN = tuple(map(str, (RDF, RDFS, OWL, XSD)))


class Words(TypedDict):
    iri: str
    name: str
    labels: tuple[Text, ...]
    synonyms: tuple[Text, ...]
    descriptions: tuple[Text, ...]
    deprecated: bool


def wire_name(graph: Graph, iri: str) -> str:
    notation = graph.text(iri, SKOS.notation)
    return local_name(iri) if notation is None else notation


def words(graph: Graph, iri: str, shapes: Iterable[str] = ()) -> Words:
    """`shapes` are those that describe the term, whose words count as its own."""
    about = graph.about(iri)
    found: tuple[list[Text], ...] = ([], [], [])
    for described in (about, *map(graph.about, shapes)) if shapes else (about,):
        _gather(graph, described, found)
    return {
        "iri": iri,
        "name": wire_name(graph, iri) if SKOS.notation in about else local_name(iri),
        "labels": _distinct(found[0]),
        "synonyms": _distinct(found[1]),
        "descriptions": _distinct(found[2]),
        "deprecated": SCHEMA.supersededBy in about or (OWL.deprecated in about and graph.is_true(iri, OWL.deprecated)),
    }


def labels_of_value(graph: Graph, node: Node) -> tuple[str, ...]:
    """Those of an enumerated individual; the English ones, where it has any."""
    texts = (each for name in (RDFS.label, SKOS.prefLabel) for each in graph.values(node, name))
    labels = [each for each in texts if isinstance(each, Literal) and each.text.strip()]
    english = [each for each in labels if each.language[:2].lower() in ("", "en")]
    return tuple(sorted({each.text.strip() for each in english or labels}))


def _gather(graph: Graph, about: Mapping[str, Sequence[Node]], found: tuple[list[Text], ...]) -> None:
    for predicate in about:
        if predicate in _ROLES:
            texts = found[_ROLES[predicate]]
            for value in about[predicate]:
                for text, _, language in _texts_of(graph, value) if isinstance(value, str) else (value,):
                    # Skips the named tuple's constructor, which is Python and runs for most triples.
                    texts.append(tuple.__new__(Text, (text, language and _language(language))))


def _distinct(texts: list[Text]) -> tuple[Text, ...]:
    return tuple(dict.fromkeys(texts) if len(texts) > 1 else texts)


def _texts_of(graph: Graph, resource: str) -> list[Literal]:
    values = next(filter(None, (graph.values(resource, predicate) for predicate in _TEXT_OF_RESOURCE)), ())
    return [value for value in values if isinstance(value, Literal)]


@lru_cache(maxsize=1024)
def _language(tag: str) -> str:
    tag = tag.strip().lower().replace("_", "-")
    return tag if _LANGUAGE.fullmatch(tag) else ""


def is_built_in(iri: str) -> bool:
    return iri.startswith(_BUILT_IN)


def is_datatype(graph: Graph, node: Node) -> bool:
    about = graph.about(node)
    if RDFS.subClassOf not in about and OWL.equivalentClass not in about:
        return _is_plainly_datatype(graph, node)
    bases = (*about.get(RDFS.subClassOf, ()), *about.get(OWL.equivalentClass, ()))
    return any(_is_plainly_datatype(graph, each) for each in (node, *bases))


def _is_plainly_datatype(graph: Graph, node: Node) -> bool:
    if not isinstance(node, str) or node in TOP_CLASSES:
        return False
    about = graph.about(node)
    return bool(datatype(node)) or OWL.onDatatype in about or RDFS.Datatype in about.get(RDF.type, ())


def members(graph: Graph, node: Node, *connectives: str) -> Iterator[Node]:
    """The node itself, or where it is an unnamed union or the like, what that is made of."""
    if is_iri(node):
        yield node
        return
    seen, waiting = {node}, [node]
    while waiting:
        node = waiting.pop()
        parts = [] if is_iri(node) else [items for name in connectives for items in graph.lists(node, name)]
        if not parts:
            yield node
        fresh = [part for items in parts for part in items if part not in seen]
        seen.update(fresh)
        waiting += reversed(fresh)


class ClassRelations:
    """What the file says about named classes and one another."""

    def __init__(self, graph: Graph, warnings: LoadWarnings) -> None:
        self._graph = graph
        self.parents: Relation = defaultdict(dict)
        self.equivalents: Relation = defaultdict(dict)
        self.disjoint: Relation = defaultdict(dict)
        self._read_parents()
        for first, second in graph.having(OWL.equivalentClass):
            self._read_definition(first, second)
            self._read_definition(second, first)
        for first, second in graph.having(OWL.disjointWith):
            self._relate(self.disjoint, first, second)
            self._relate(self.disjoint, second, first)
        self._read_disjoint_groups(warnings)

    def _relate(self, relation: Relation, first: Node, second: Node) -> None:
        if is_iri(first) and is_iri(second) and first != second and not is_built_in(first):
            others = relation[first]
            if not is_built_in(second):
                others[second] = None

    def _read_parents(self) -> None:
        graph = self._graph
        for child, parent in graph.having(RDFS.subClassOf):
            if is_iri(parent):
                if not parent.startswith(_XSD):
                    self._relate(self.parents, child, parent)
            elif OWL.onProperty not in graph.about(parent):
                self._read_conjuncts(child, parent)
        for child, parent in graph.having(SKOS.broader):
            self._relate(self.parents, child, parent)
        for broader, narrower in graph.having(SKOS.narrower):
            self._relate(self.parents, narrower, broader)
        for connective in (OWL.intersectionOf, OWL.unionOf, OWL.disjointUnionOf):
            for named, _ in graph.having(connective):
                if is_iri(named) and not is_datatype(graph, named):
                    self._read_parts(named, named)

    def _read_definition(self, named: Node, definition: Node) -> None:
        if not is_iri(named) or is_datatype(self._graph, named) or is_datatype(self._graph, definition):
            return
        if is_iri(definition):
            self._relate(self.equivalents, named, definition)
        else:
            self._read_parts(named, definition)

    def _read_parts(self, named: str, definition: Node) -> None:
        for items in self._graph.lists(definition, OWL.intersectionOf):
            for item in items:
                self._read_conjuncts(named, item)
        for items in self._graph.lists(definition, OWL.unionOf) + self._graph.lists(definition, OWL.disjointUnionOf):
            for item in items:
                self._relate(self.parents, item, named)

    def _read_conjuncts(self, child: str, expression: Node) -> None:
        for conjunct in members(self._graph, expression, OWL.intersectionOf):
            self._relate(self.parents, child, conjunct)
            for excluded in () if is_iri(conjunct) else self._graph.values(conjunct, OWL.complementOf):
                self._relate(self.disjoint, child, excluded)
                self._relate(self.disjoint, excluded, child)

    def _read_disjoint_groups(self, warnings: LoadWarnings) -> None:
        graph = self._graph
        groups = [items for node in graph.typed(OWL.AllDisjointClasses) for items in graph.lists(node, OWL.members)]
        groups += [graph.items(head) for _, head in graph.having(OWL.disjointUnionOf)]
        room = limits.DISJOINT_PAIRS
        for group in sorted(groups, key=len):
            named = dict.fromkeys(member for member in group if is_iri(member) and not is_built_in(member))
            room -= len(named) ** 2
            if room < 0:
                warnings.add("its largest groups of disjoint classes are too large to use in matching")
                return
            for member in named:
                self.disjoint[member].update(named)
                del self.disjoint[member][member]
