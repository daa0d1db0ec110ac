"""Temperatures whose field says, in words, that they are a difference: 10 °C of warming is 18 °F, not 50."""

import re
from dataclasses import replace
from functools import lru_cache

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Concept, Field, Ontology

from .rewriting import with_fields

_WORD = re.compile(r"Δ|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CHANGE = (
    "(?:δ|delta|diff|difference|differential|rise|drop|change|increase|decrease|increment|decrement|offset|tolerance"
    "|deviation|hysteresis|deadband|margin|spread|swing|anomaly|uncertainty|accuracy|step|interval)s?"
)
_HEAT = "(?:t|temp|temperature)"
_UNIT = "(?: in)?(?: (?:deg|degs|degrees?))?(?: (?:c|f|k|celsius|fahrenheit|kelvin|centigrade))?"
# The word must be what the name is about: `drop_off_temp`, `oil_change_temp` and `temp_at_drop` are readings.
_NAME = re.compile(
    rf"(?!.*\b(?:at|after|before|during|on|per|with|for) )(?:.* )?{_CHANGE}{_UNIT}"
    rf"|(?:.* )?(?:(?:δ|delta|diff|differential) {_HEAT}|{_CHANGE} (?:in|of|between))(?: .*)?"
    rf"|(?:.* )?{_HEAT} {_CHANGE} (?:across|over|above|below|from|per|during|at|after|on|for|limit|max|min)(?: .*)?"
)
_OPENING = re.compile(
    rf"(?:(?:the|a|an|max|min|maximum|minimum|allowed|permitted) )*"
    rf"(?:{_HEAT} {_CHANGE}|{_CHANGE} (?:in|of) (?:\w+ )?{_HEAT}|difference between)\b(?! (?:off|point))"
)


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
    if any(_NAME.fullmatch(_words(name)) for name in names):
        return True
    return bool(term and any(_OPENING.match(_words(text.value)) for text in term.descriptions))


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text[:200])).lower()
