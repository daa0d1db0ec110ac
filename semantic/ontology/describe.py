"""A concept and its fields as JSON, for `show` and the API."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from semantic import limits
from semantic.model import Concept, Field, FieldUnit, Json, Ontology, Term, Unenforceable, ValueType
from semantic.model.quantity_wording import describe_value
from semantic.model.sentinels import Sentinels, sentinels_of
from semantic.units import unit_or_none

from .conformance.check import ShapeCheck
from .examples import example_content


def describe_concept(ontology: Ontology, concept: Concept) -> dict[str, Json]:
    return {
        "concept": concept.name,
        "iri": concept.iri,
        **_words(concept),
        "parents": list(concept.parents),
        "nested": concept.nested,
        "body_is_optional": concept.without_body is not None,
        "fault": concept.fault and concept.fault.detail,
        "unenforceable": _constraints((*concept.unenforceable, *_unenforceable_in(concept.other_fields))),
        "constraints": ShapeCheck(ontology, concept, is_message=True).descriptions,
        "fields": [_describe_field(ontology, field) for field in concept.fields],
        "example": None if concept.nested or concept.is_unnamed else example_content(ontology, concept),
    }


def _describe_field(ontology: Ontology, field: Field) -> dict[str, Json]:
    return {
        "name": field.name,
        "iri": field.iri,
        **_words(ontology.properties.get(field.iri)),
        "type": describe_value(ontology, field.value, field.quantity_kinds),
        "holds": field.value.element.concept,
        "values": [
            {"value": each.value, "iri": each.iri, "labels": list(each.labels)}
            for each in field.value.element.choices or ()
        ],
        "required": field.required,
        "one_way": field.one_way and str(field.one_way),
        "no_measurement": (sentinels := sentinels_in(ontology, field)) and str(sentinels),
        "unit": field.unit and _symbol(field.unit),
        "unit_basis": field.unit and field.unit.basis,
        "fault": field.fault and field.fault.detail,
        "unenforceable": _constraints(_unenforceable_in(field.value)),
    }


def sentinels_in(ontology: Ontology, field: Field) -> Sentinels | None:
    if field.value.element.concept and not ontology.quantity_of(field.value.element):
        return None
    term = ontology.properties.get(field.iri)
    texts = [text.value for text in (*term.descriptions, *term.labels)] if term else []
    return sentinels_of(field, ". ".join([*texts, field.remarks]))


def _constraints(constraints: Iterable[Unenforceable]) -> list[Json]:
    return [asdict(each) for each in dict.fromkeys(constraints)]


def _unenforceable_in(value: ValueType | None) -> Iterator[Unenforceable]:
    if value:
        yield from value.unenforceable
        for inner in (value.item, *value.options):
            yield from _unenforceable_in(inner)


def _words(term: Term | None) -> dict[str, Json]:
    labels, descriptions = (term.labels, term.descriptions) if term else ((), ())
    return {
        "label": labels[0].value if labels else None,
        "description": descriptions[0].value if descriptions else None,
    }


def _symbol(unit: FieldUnit) -> str:
    if known := unit_or_none(unit.text, difference=unit.difference):
        return known.symbol
    return unit.text if len(unit.text) <= limits.UNIT_LENGTH else f"{unit.text[:20]}…"
