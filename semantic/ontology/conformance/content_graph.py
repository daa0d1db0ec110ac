"""Content as an RDF graph: its objects and values as terms, and the paths between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import ANY, Concept, Json, Kind, Ontology, ValueType
from semantic.model.content import identity_of
from semantic.model.shapes import Path, PathForm
from semantic.model.text_formats import FORMATS

from ..rdf.namespaces import RDF, RDFS, local_name

Keys: TypeAlias = tuple[str | int, ...]

_REPEATING = (PathForm.ZERO_OR_MORE, PathForm.ONE_OR_MORE)


@dataclass(slots=True, eq=False)
class Term:
    value: Json
    keys: Keys
    identity: object
    """Equal for terms that are one in RDF."""
    declared: ValueType = ANY
    iri: str | None = None
    concepts: tuple[Concept, ...] = ()
    """Those that an object may be of. It is several where it names none, and fits several options of its field."""

    @property
    def is_literal(self) -> bool:
        return self.iri is None and not isinstance(self.value, dict)

    @property
    def is_reference(self) -> bool:
        """Whether it names an individual, and says nothing of it."""
        return self.iri is not None and (not isinstance(self.value, dict) or len(self.value) == 1)


class ContentGraph:
    def __init__(self, ontology: Ontology, concept: Concept, members: dict[str, Json]) -> None:
        """`members` are an object's, in the form that its ontology describes."""
        self.ontology, self._steps = ontology, 0
        self.objects: list[Term] = []
        self._edges: dict[object, dict[str, dict[object, Term]]] = defaultdict(lambda: defaultdict(dict))
        self._holders: dict[tuple[str, object], dict[object, Term]] = defaultdict(dict)
        self.root = self._object(members, (), self._concepts_of(members, (concept,)) or (concept,))

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.ASSERTION_STEPS:
            detail = "has shapes that take too many steps to check on this value; send a simpler one"
            raise SemanticError(Code.OUT_OF_RANGE, detail) from TimeoutError()

    def properties(self, term: Term) -> dict[str, dict[object, Term]]:
        """By IRI, or by name for the keys of a free-form object."""
        return self._edges.get(term.identity, {})

    def name_of(self, iri: str, holder: Term | None = None) -> str:
        """A property's name on the wire."""
        names = (own.name for each in (holder.concepts if holder else ()) for own in each.fields if own.iri == iri)
        term = self.ontology.properties.get(iri)
        return next(names, term.name if term else local_name(iri))

    def follow(self, path: Path, terms: Iterable[Term], *, backwards: bool = False) -> list[Term]:
        if path.form is PathForm.INVERSE:
            return self.follow(path.parts[0], terms, backwards=not backwards)
        terms = list(terms)
        self.spend(1 + len(terms))
        if path.form is PathForm.SEQUENCE:
            for part in path.parts[::-1] if backwards else path.parts:
                terms = self.follow(part, terms, backwards=backwards)
            return terms
        if path.form is PathForm.PROPERTY:
            step = self._held_by if backwards else self._values
            return _distinct(found for term in terms for found in step(term, path.iri))
        found = _distinct(each for part in path.parts for each in self.follow(part, terms, backwards=backwards))
        reached, fresh = {each.identity: each for each in found}, found
        while fresh and path.form in _REPEATING:
            further = self.follow(path.parts[0], fresh, backwards=backwards)
            fresh = [each for each in further if each.identity not in reached]
            reached.update((each.identity, each) for each in fresh)
        stays = path.form in (PathForm.ZERO_OR_MORE, PathForm.ZERO_OR_ONE)
        return _distinct((*(terms if stays else ()), *reached.values()))

    def _values(self, term: Term, iri: str) -> Iterable[Term]:
        if iri == RDF.type:
            named = [name for each in term.concepts[:1] for name in _classes_of(each)]
        elif iri == RDFS.subClassOf and term.iri and term.iri in self.ontology.concepts:
            named = list(self.ontology.concepts[term.iri].parents)
        else:
            edges = self.properties(term)
            return (edges.get(iri) or edges.get(self.name_of(iri)) or {}).values()
        return [Term(name, term.keys, name, iri=name) for name in named]

    def _held_by(self, term: Term, iri: str) -> Iterable[Term]:
        for name in (iri, self.name_of(iri)):
            yield from self._holders.get((name, term.identity), {}).values()

    def _object(self, members: dict[str, Json], keys: Keys, concepts: tuple[Concept, ...]) -> Term:
        iri = members["@id"] if isinstance(members.get("@id"), str) else None
        term = Term(members, keys, iri or object(), iri=iri, concepts=concepts)
        if not (keys and term.is_reference):
            self.objects.append(term)
        fields = {own.name: own for concept in reversed(concepts) for own in concept.fields}
        for key, member in members.items():
            own = fields.get(key)
            if own is None and (key in ("@id", "@type") or (key == "type" and concepts)):
                continue
            name, declared = (own.iri, own.value.element) if own else (key, ANY)
            items = enumerate(member) if isinstance(member, list) else [(None, member)]
            for index, item in ((index, item) for index, item in items if item is not None):
                inner = self._term(item, (*keys, key) if index is None else (*keys, key, index), declared)
                self._edges[term.identity][name].setdefault(inner.identity, inner)
                self._holders[name, inner.identity][term.identity] = term
        return term

    def _term(self, value: Json, keys: Keys, declared: ValueType) -> Term:
        options = declared.options or (declared,)
        known = self.ontology.concepts
        concepts = tuple(known[each.concept] for each in options if each.concept and each.concept in known)
        if isinstance(value, dict):
            return self._object(value, keys, self._concepts_of(value, concepts))
        if isinstance(value, str):
            listed = (choice.iri for each in options for choice in each.choices or () if choice.value == value)
            refers = any(each.kind is Kind.OBJECT or any(one.iri for one in each.choices or ()) for each in options)
            if iri := next(listed, value if refers and FORMATS["iri"].fits(value) else None):
                return Term(value, keys, iri, declared, iri, concepts)
        return Term(value, keys, identity_of(value), declared)

    def _concepts_of(self, members: dict[str, Json], options: tuple[Concept, ...]) -> tuple[Concept, ...]:
        fields = [{own.name: own for own in each.fields} for each in options]
        for key in ("@type", "type") if options else ():
            if isinstance(members.get(key), str) and not any(key in each for each in fields):
                named = self.ontology.named(members[key])
                below = [each for each in named if any(self.ontology.is_a(each.iri, one.iri) for one in options)]
                above = [one for one in options if any(self.ontology.is_a(one.iri, each.iri) for each in named)]
                return tuple(below[:1] or [each for each in above if each.is_derived] or named[:1])
        keys = members.keys() - {"@id"}
        fitting = (
            concept
            for concept, own in zip(options, fields, strict=True)
            if keys <= own.keys() and all(name in keys for name in own if own[name].required)
        )
        return tuple(fitting) or options


def _classes_of(concept: Concept) -> tuple[str, ...]:
    return concept.parents if concept.is_derived else (concept.iri,)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[object, Term] = {}
    for term in terms:
        found.setdefault(term.identity, term)
    return list(found.values())
