"""Temperatures whose field says, in words, that they are a difference: 10 °C of warming is 18 °F, not 50."""

from dataclasses import replace
from functools import lru_cache

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Concept, Field, Ontology

from .rewriting import with_fields


def mark_differences(ontology: Ontology) -> Ontology:
    def marked(concept: Concept) -> tuple[Field, ...]:
        for field in concept.fields:
            if id(field) not in known:
                known[id(field)] = _marked(ontology, field)
        return tuple([known[id(field)] for field in concept.fields])

    known: dict[int, Field] = {}
    return with_fields(ontology, marked)


def _marked(ontology: Ontology, field: Field) -> Field:
    unit = field.unit
    if unit and not unit.difference and _is_reading(unit.text) and _says_difference(ontology, field):
        return replace(field, unit=replace(unit, difference=True))
    return field


@lru_cache(maxsize=1024)
def _is_reading(text: str) -> bool:
    try:
        return units.read_unit(text, difference=True) != units.read_unit(text)
    except SemanticError:
        return False


def _says_difference(ontology: Ontology, field: Field) -> bool:
    term = ontology.properties.get(field.iri)
    names = [field.name, *(label.value for label in term.labels)] if term else [field.name]
    descriptions = [text.value for text in term.descriptions] if term else []
    return any(units.temperature_sense(tuple(names), text) is units.Sense.DIFFERENCE for text in descriptions or [""])
