"""Fingerprints of the terms and units that stored content uses, to detect an ontology change that alters it."""

from collections.abc import Iterator
from hashlib import sha256

from semantic._util.json_codec import write_json
from semantic.model import Concept, Field, Json, Ontology, ValueType
from semantic.model.content import type_in


def fingerprint_of(content: Json, ontology: Ontology) -> str:
    """A digest of the terms and units that the content's names stand for. It ignores the rest of the ontology."""
    facts = []
    for concept, fields in _terms_used(content, ontology):
        facts += [[concept.iri], *([concept.iri, field.name, field.iri, _unit_of(field)] for field in fields)]
    return sha256(write_json(sorted(facts)).encode(errors="replace")).hexdigest()


def units_in(content: Json, ontology: Ontology) -> dict[str, str]:
    """The unit of each `concept.field` that the content uses, where it has one."""
    used = _terms_used(content, ontology)
    return {
        f"{concept.name}.{field.name}": _unit_of(field) for concept, fields in used for field in fields if field.unit
    }


def _terms_used(content: Json, ontology: Ontology) -> Iterator[tuple[Concept, list[Field]]]:
    name = type_in(content)
    names = set(_names_in(content))
    seen = {concept.iri for concept in ontology.named(name)} if isinstance(name, str) else set()
    waiting = list(seen)
    while waiting:
        concept = ontology.concepts[waiting.pop()]
        fields = [field for field in concept.fields if field.name in names]
        yield concept, fields
        inner = {iri for field in fields for iri in _concepts_in(field.value) if iri in ontology.concepts} - seen
        seen |= inner
        waiting += inner


def _unit_of(field: Field) -> str:
    return f"{field.unit.text} {field.unit.difference}" if field.unit else ""


def _names_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _names_in(item)


def _concepts_in(value: ValueType) -> Iterator[str]:
    if value.concept:
        yield value.concept
    for inner in (*value.options, value.item):
        if inner:
            yield from _concepts_in(inner)
