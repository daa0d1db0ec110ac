"""A mark outlives revisions of its ontology, and 5 written as kilometres must never be read as metres."""

from collections.abc import Iterator
from hashlib import sha256

from semantic.acl import write_json
from semantic.model import Json, Ontology, ValueType


def meaning_of(content: Json, ontology: Ontology) -> str:
    """A digest of the terms and units that the content's names stand for. It ignores the rest of the ontology."""
    name = content.get("@type", content.get("type")) if isinstance(content, dict) else None
    names, facts = set(_names_in(content)), []
    seen = {concept.iri for concept in ontology.named(name)} if isinstance(name, str) else set()
    waiting = list(seen)
    while waiting:
        concept = ontology.concepts[waiting.pop()]
        facts.append([concept.iri])
        for field in concept.fields:
            if field.name in names:
                unit = f"{field.unit.text} {field.unit.difference}" if field.unit else ""
                facts.append([concept.iri, field.name, field.iri, unit])
                inner = {iri for iri in _concepts_in(field.value) if iri in ontology.concepts} - seen
                seen |= inner
                waiting += inner
    return sha256(write_json(sorted(facts)).encode(errors="replace")).hexdigest()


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
