"""One vendor's vocabulary, whatever file it came from."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from semantic.errors import Code
from semantic.units import is_quantity_datatype, unit_or_none

from .assertions import SchemaAssertion
from .encoding import Encoding
from .operation import Operation
from .quantities import QuantityNode
from .shapes import EVERY_CLASS, Shapes
from .unenforceable import Unenforceable
from .values import ANY, FieldUnit, Json, UnitBasis, ValueType

MINTED = "urn:semantic:"
UNNAMED = "urn:semantic-interop:unnamed:"
"""Starts the IRI of a class that OWL only describes: by a restriction, or as what is of all its parents at once."""


def minted_namespace(ontology_name: str) -> str:
    """The namespace for the terms of a schema, which has no IRIs of its own."""
    return f"{MINTED}{quote(ontology_name, safe='')}#"


def namespace_of(iri: str) -> str:
    return iri[: iri.rfind("#") + 1 or iri.rfind("/") + 1 or iri.rfind(":") + 1]


class LinkKind(StrEnum):
    SAME = "same"
    DISJOINT = "disjoint"


Assertion: TypeAlias = tuple[str, LinkKind, str]


class Text(NamedTuple):
    value: str
    language: str = ""


@dataclass(frozen=True, slots=True)
class Fault:
    """A flaw in the ontology, for which any message that uses the term is rejected."""

    code: Code
    detail: str


class Direction(StrEnum):
    TO_SERVER = "to-server"
    FROM_SERVER = "from-server"


@dataclass(frozen=True, slots=True)
class OneWay:
    """The only direction in which a read-only or write-only field travels, and whether it is required there."""

    direction: Direction
    required: bool = False

    def __str__(self) -> str:
        return "write-only" if self.direction is Direction.TO_SERVER else "read-only"


@dataclass(frozen=True, slots=True)
class Field:
    """A field of a concept. It has the nearest class's unit and bounds."""

    iri: str
    name: str
    value: ValueType = ANY
    required: bool = False
    unit: FieldUnit | None = None
    default: str | None = None
    """As JSON text, so that a default of null is not the lack of one."""
    fault: Fault | None = None
    remarks: str = ""
    """What a schema says of its values outside its description: on its items or options, or by a format."""
    unitless: bool = False
    """Whether the user stated that it has no unit, whatever its words hint at."""
    vendors_unit: str | None = field(default=None, compare=False, repr=False)
    """Where the user stated its unit: the one that its schema gives, which may be empty."""
    quantity_kinds: tuple[str, ...] = ()
    """The IRIs of what its unit must measure. That of a `cdt:` datatype also says that it is written as text."""
    names_unit: bool = False
    """In a flattened ontology: whether each message names its unit."""
    one_way: OneWay | None = None
    encoding: Encoding | None = None
    is_fixed: bool = False
    """Whether its class gives it its value, by `owl:hasValue`, so that a message need not."""

    @property
    def implied(self) -> str | None:
        """What a message that leaves it out means, as JSON text."""
        values = [choice.value for choice in self.value.element.choices or ()] if self.is_fixed else []
        return json.dumps(values if len(values) > 1 else values[0]) if values else self.default


@dataclass(frozen=True, slots=True, kw_only=True)
class Term:
    iri: str
    name: str
    """The name on the wire."""
    labels: tuple[Text, ...] = ()
    synonyms: tuple[Text, ...] = ()
    descriptions: tuple[Text, ...] = ()
    parents: tuple[str, ...] = ()
    equivalents: tuple[str, ...] = ()
    deprecated: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Property(Term):
    """What is true of a field on every concept. A property need not be a field of any."""

    domains: tuple[str, ...] = ()
    ranges: tuple[str, ...] = ()
    """The IRIs of concepts, or of XSD datatypes."""
    holds_objects: bool = False
    inverses: tuple[str, ...] = ()
    examples: tuple[str, ...] = field(default=(), compare=False)
    """Values that its schema shows, as evidence for matching."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Concept(Term):
    """A type of message or nested object. `parents` are IRIs, and `is_message` is false for a nested object."""

    fields: tuple[Field, ...] = ()
    """All of them, the inherited ones too."""
    other_fields: ValueType | None = None
    """The type of keys that `fields` lacks, where the concept allows any."""
    other_remarks: str = ""
    """What a schema says of the values under those keys."""
    disjoint: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    """(property, concept) for existential restrictions such as part-of, and for `skos:related`."""
    reply: str | None = None
    """The concept with which this operation answers."""
    direction: Direction | None = None
    """Of this message, in an ontology that has fields which travel one way."""
    without_body: tuple[str, ...] | None = None
    """Where a call may leave out its whole body, the fields that remain."""
    nested: bool = False
    """An object inside a schema, which is no message by itself."""
    declared: bool = True
    """False for a class that the file only uses or imports."""
    fault: Fault | None = None
    assertions: tuple[SchemaAssertion, ...] = ()
    unenforceable: tuple[Unenforceable, ...] = ()
    """Each covers every object of this very concept, so a reader repeats those that it inherits."""
    quantity: QuantityNode | None = None
    """Where it is a quantity node."""
    wrapper: str = field(default="", compare=False)
    """The one field that stands for the whole content, where the vendor writes that as no object."""
    is_schemaless: bool = False
    """Whether its side has no schema. It then takes any JSON, and only rules carry values from it or into it."""

    @property
    def fixed_units(self) -> list[str]:
        """A quantity node's, by its one listed unit or by that of its number."""
        if self.quantity is None:
            return []
        stated = (own.unit for own in self.fields if own.name == self.quantity.number_keys[0])
        declared = [unit.text for unit in stated if unit and unit.basis is UnitBasis.DECLARED]
        listed = self.quantity.fixed_unit
        return [listed, *declared] if listed and unit_or_none(listed) else declared

    @property
    def has_individuals(self) -> bool:
        """Whether a reference may stand for one of it. A schema's object, a shape and a quantity have none."""
        return not (self.nested or self.quantity or self.iri.startswith(MINTED))

    @property
    def is_message(self) -> bool:
        """False for an inner object, and for a class that the file only mentions."""
        return not (self.nested or self.is_unnamed) and (self.declared or bool(self.fields))

    @property
    def is_unnamed(self) -> bool:
        return self.iri.startswith(UNNAMED)

    @property
    def is_derived(self) -> bool:
        """Whether it was made for a shape or an unnamed class, so that an object names one of its parents instead."""
        return self.is_unnamed or (self.nested and not self.declared and not self.iri.startswith(MINTED))

    @property
    def type_field(self) -> Field | None:
        """A field called `type` that may hold the concept's own name, as that of an NGSI entity does."""
        field = next((own for own in self.fields if own.name == "type"), None)
        values = [choice.value for choice in field.value.choices or ()] if field else []
        return field if field and self.name in values and (field.required or len(values) == 1) else None

    @property
    def names_itself(self) -> bool:
        """Whether that field can hold nothing else."""
        return (field := self.type_field) is not None and len(field.value.choices or ()) == 1

    def lacks_body(self, keys: Iterable[str]) -> bool:
        """Whether a call with these keys leaves out a body that is optional."""
        return self.without_body is not None and all(key in self.without_body for key in keys)

    @property
    def type_key(self) -> str:
        """The key that names this concept in a message."""
        return "@type" if any(own.name == "type" for own in self.fields) else "type"


@dataclass(frozen=True)
class Ontology:
    """A loaded schema or ontology, with `concepts` by IRI. Two are equal when their terms and operations are."""

    name: str = field(compare=False)
    concepts: Mapping[str, Concept]
    properties: Mapping[str, Property]
    iri: str | None = field(default=None, compare=False)
    triples: int = field(default=0, compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)
    location: str | None = field(default=None, compare=False)
    """How a command names it: by its file's path or its stored name. None for one that is only in memory."""
    operations: Mapping[str, Operation] = field(default_factory=dict)
    """How concepts are called over HTTP, by their IRIs. A term means the same wherever it is served."""
    shapes: Shapes = field(default_factory=dict)
    """What SHACL and OWL demand of objects beyond the types of their fields."""
    individuals: frozenset[str] = frozenset()
    assertions: frozenset[Assertion] = frozenset()
    """The links between IRIs that no term's parents, equivalents or disjoint classes hold."""
    contexts: Mapping[str, Json] = field(default_factory=dict, compare=False)
    """The JSON-LD contexts that were named at loading, by their files' stems."""
    subschemas: Mapping[str, str] = field(default_factory=dict)
    """What assertions refer to, by name, as JSON text."""
    digest: str = field(default="", compare=False)
    """For a side of a pair folder: of the vendor's own files, before any correction."""

    def __repr__(self) -> str:
        return f"<Ontology {self.name}: {len(self.concepts)} concepts, {len(self.properties)} properties>"

    def __contains__(self, iri: object) -> bool:
        """Whether the IRI is a concept, a property or an individual."""
        return iri in self.concepts or iri in self.properties or iri in self._individuals

    def named(self, name: str) -> list[Concept]:
        """The concepts that a message may mean by an IRI, a name or a label, tried in that order."""
        if name in self.concepts:
            return [self.concepts[name]]
        found = self._by_name.get(name) or self._by_label.get(name) or []
        return found[:1] if len(found) > 1 and self.are_equivalent([each.iri for each in found]) else found

    def name_in_messages(self, concept: Concept) -> str:
        """Its IRI, where its name would not tell it from another concept."""
        return concept.iri if len(self.named(concept.name)) > 1 else concept.name

    def are_equivalent(self, iris: list[str]) -> bool:
        return all(iris[0] in self.lineage(iri) and iri in self.lineage(iris[0]) for iri in iris[1:])

    def fingerprint(self, iri: str) -> str:
        """A digest of what a term is called and says of itself, without its namespace."""
        term = self.concepts.get(iri) or self.properties.get(iri)
        said = [term.name, *sorted(text.value for text in term.descriptions)] if term else []
        return blake2b("\n".join(said).encode(errors="replace"), digest_size=4).hexdigest()

    def quantity_of(self, value: ValueType) -> QuantityNode | None:
        concept = self.concepts.get(value.concept) if value.concept else None
        return concept.quantity if concept else None

    @property
    def has_quantity_forms(self) -> bool:
        """Whether any quantity is written as a node or as text."""
        return self._has_quantity_forms

    @cached_property
    def _has_quantity_forms(self) -> bool:
        tuples = {id(each.fields): each.fields for each in self.concepts.values()}
        kinds = (kind for fields in tuples.values() for own in fields for kind in own.quantity_kinds)
        return any(each.quantity for each in self.concepts.values()) or any(map(is_quantity_datatype, kinds))

    def owns(self, iri: str) -> bool:
        """Whether the file declares this concept, or concepts in the namespace of this other term."""
        return self.concepts[iri].declared if iri in self.concepts else namespace_of(iri) in self._namespaces

    @cached_property
    def _namespaces(self) -> set[str]:
        return {namespace_of(iri) for iri, each in self.concepts.items() if each.declared}

    @cached_property
    def has_encodings(self) -> bool:
        schemas = (concept for iri, concept in self.concepts.items() if iri.startswith(MINTED))
        return any(field.encoding for concept in schemas for field in concept.fields)

    def fields_by_key(self, concept: Concept) -> dict[str, Field]:
        """By its name, and by any other that its encoding allows."""
        if concept.iri not in self._fields_by_key:
            others = {own.encoding.other_name: own for own in concept.fields if own.encoding}
            others.pop("", None)
            self._fields_by_key[concept.iri] = others | {own.name: own for own in concept.fields}
        return self._fields_by_key[concept.iri]

    @cached_property
    def _fields_by_key(self) -> dict[str, dict[str, Field]]:
        return {}

    def replies_to(self, concept: Concept) -> list[str]:
        """The operation's reply, and then those with another status."""
        operation = self.operations.get(concept.iri)
        others = (response.concept for response in operation.responses) if operation else ()
        return list(dict.fromkeys(filter(None, (concept.reply, *others))))

    @cached_property
    def replies(self) -> frozenset[str]:
        answered = (concept for concept in self.concepts.values() if concept.reply)
        return frozenset(iri for concept in answered for iri in self.replies_to(concept))

    def children(self, iri: str) -> list[str]:
        return [each for each in self._children.get(iri, ()) if not each.startswith(UNNAMED)]

    def intersections_with(self, iri: str) -> list[str]:
        return [each for each in self._children.get(iri, ()) if each.startswith(UNNAMED)]

    def generations(self, iri: str) -> Iterator[list[str]]:
        """A concept's ancestors, a list for each distance, nearest first. Cycles are safe."""
        seen, generation = {iri}, [iri]
        while True:
            parents = (parent for child in generation for parent in self.concepts[child].parents)
            generation = [parent for parent in dict.fromkeys(parents) if parent not in seen and parent in self.concepts]
            if not generation:
                return
            seen.update(generation)
            yield generation

    def is_a(self, iri: str, ancestor: str) -> bool:
        return iri == ancestor or any(ancestor in generation for generation in self.generations(iri))

    def lineage(self, iri: str) -> dict[str, None]:
        """A concept with its ancestors and equivalents, and theirs."""
        found: dict[str, None] = {}
        waiting = [iri]
        for each in waiting:
            if each in self.concepts and each not in found:
                found[each] = None
                waiting += self.concepts[each].parents + self.concepts[each].equivalents
        return found

    def is_kind_of(self, iri: str, other: str) -> bool:
        """Whether every object of one concept is of the other, also by equivalence or as an intersection."""
        lineage = self.lineage(iri)
        parts = self.concepts[other].parents if other.startswith(UNNAMED) and other in self.concepts else ()
        return other == EVERY_CLASS or other in lineage or (bool(parts) and all(each in lineage for each in parts))

    @cached_property
    def has_shapes(self) -> bool:
        """Whether any concept may have constraints beyond the types of its fields."""
        return bool(self.shapes) or any(concept.links for concept in self.concepts.values())

    @cached_property
    def has_inverse_paths(self) -> bool:
        return any(each.path and each.path.has_inverse for shape in self.shapes.values() for each in shape)

    @cached_property
    def distinct_fields(self) -> list[Field]:
        """A field that many concepts inherit unchanged comes once."""
        shared = {id(concept.fields): concept.fields for concept in self.concepts.values()}
        fields = list(chain.from_iterable(shared.values()))
        return list(dict(zip(map(id, fields), fields, strict=True)).values())

    def with_fields(self, rewrite: Callable[[Concept], tuple[Field, ...]]) -> Ontology:
        """Concepts that only inherit their fields share one tuple, which is rewritten once, for the first of them."""
        rewritten: dict[int, tuple[Field, ...]] = {}
        changed = {}
        for iri, concept in self.concepts.items():
            own = concept.fields
            if own and id(own) not in rewritten:
                fields = rewrite(concept)
                rewritten[id(own)] = own if fields == own else fields
            if own and rewritten[id(own)] is not own:
                changed[iri] = replace(concept, fields=rewritten[id(own)])
        return replace(self, concepts={**self.concepts, **changed}) if changed else self

    @property
    def unenforceable(self) -> list[Unenforceable]:
        """Every constraint that can't be enforced, the waived ones too."""
        concepts = self.concepts.values()
        found = [each for concept in concepts for each in concept.unenforceable]
        values = [own.value for own in self.distinct_fields]
        values += (concept.other_fields for concept in concepts if concept.other_fields)
        seen = set()
        for value in values:
            if (value.unenforceable or value.item or value.options) and id(value) not in seen:
                seen.add(id(value))
                found += value.unenforceable
                values += (value.item,) if value.item else value.options
        return list(dict.fromkeys(found))

    @cached_property
    def _by_name(self) -> dict[str, list[Concept]]:
        index = defaultdict(list)
        for concept in self.concepts.values():
            index[concept.name].append(concept)
        # A class that is only mentioned does not take a name from one that is declared.
        return {name: [each for each in found if each.declared] or found for name, found in index.items()}

    @cached_property
    def _by_label(self) -> dict[str, list[Concept]]:
        index = defaultdict(list)
        for concept in self.concepts.values():
            for label in {text.value for text in concept.labels}:
                index[label].append(concept)
        return dict(index)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for concept in self.concepts.values():
            for parent in concept.parents:
                index[parent].append(concept.iri)
        return dict(index)

    @cached_property
    def _individuals(self) -> set[str]:
        types = (own.value.element for concept in self.concepts.values() for own in concept.fields)
        return {choice.iri for value in types for choice in value.choices or () if choice.iri} | self.individuals
