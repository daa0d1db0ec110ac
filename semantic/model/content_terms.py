"""Finds the concepts and fields that the parts of some content belong to, without checking it."""

from collections.abc import Iterable

from .content import type_in
from .ontology import Concept, Field, Ontology
from .values import Json, ValueType


def concept_named(name: Json, ontology: Ontology) -> Concept | None:
    """None unless just one fits."""
    found = ontology.named(name) if isinstance(name, str) else []
    return found[0] if len(found) == 1 else None


def field_named(name: str, concept: Concept | None) -> Field | None:
    return next((field for field in concept.fields if field.name == name), None) if concept else None


def naming_key(value: dict[str, Json], expected: Concept | None) -> str:
    """The key under which a nested object may name its concept."""
    return "@type" if "@type" in value or expected is None else expected.type_key


def nested_concept(value: dict[str, Json], declared: ValueType, ontology: Ontology) -> Concept | None:
    """The concept that a nested object names, or else that of its field."""
    expected = ontology.concepts.get(declared.element.concept or "")
    named = concept_named(value.get(naming_key(value, expected)), ontology)
    return named if named and (expected is None or ontology.is_a(named.iri, expected.iri)) else expected


def field_at(keys: Iterable[str], content: Json, ontology: Ontology) -> Field | None:
    """The field that holds the value at a place in the content. The keys include those of lists."""
    concept, field = concept_named(type_in(content), ontology), None
    for key in keys:
        if isinstance(content, list):
            content = content[int(key)]
            continue
        concept = nested_concept(content, field.value, ontology) if field else concept
        if (field := field_named(key, concept)) is None:
            return None
        content = content[key]
    return field
