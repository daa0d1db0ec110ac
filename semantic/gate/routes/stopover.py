"""The shared ontology as a message passes through it. It is no receiver, so it demands and assumes little."""

from collections.abc import Container, Mapping
from dataclasses import replace

from semantic.model import Concept, Field, FieldUnit, Kind, Ontology, ValueType

_UNLIKE_ANY_DEFAULT = '{"": null}'


def for_arrival(shared: Ontology, told_defaults: Container[str]) -> Ontology:
    """As the first leg's receiver. A sender's default is written out for the fields in `told_defaults` alone."""

    def field(own: Field) -> Field:
        return replace(own, default=_UNLIKE_ANY_DEFAULT if own.iri in told_defaults else None)

    return _lenient(shared).with_fields(lambda concept: tuple(map(field, concept.fields)))


def for_departure(shared: Ontology, read_by_rules: Container[str]) -> Ontology:
    """As the second leg's sender. Its own defaults hold only for the rules that were written with them in view."""

    def field(own: Field) -> Field:
        return own if own.iri in read_by_rules else replace(own, default=None)

    return _lenient(shared).with_fields(lambda concept: tuple(map(field, concept.fields)))


def with_units(shared: Ontology, units: Mapping[str, FieldUnit]) -> Ontology:
    """A field that has no unit of its own holds a quantity in the one given."""

    def field(own: Field) -> Field:
        return own if own.unit or not own.value.element.is_numeric else replace(own, unit=units.get(own.iri))

    return shared.with_fields(lambda concept: tuple(map(field, concept.fields)))


def with_optional(side: Ontology, concept: Concept, names: Container[str]) -> Ontology:
    """A vendor's ontology, for a message from which these fields are carried another way."""
    fields = tuple(replace(own, required=False, default=None) if own.name in names else own for own in concept.fields)
    lenient = replace(concept, fields=fields, assertions=())
    return replace(side, concepts={**side.concepts, concept.iri: lenient}, shapes={})


def _lenient(shared: Ontology) -> Ontology:
    def field(concept: Concept, own: Field) -> Field:
        value = _unrounded(own.value) if own.unit else own.value
        return replace(own, value=value, required=own.required and concept.quantity is not None)

    concepts = {iri: replace(each, assertions=(), unenforceable=(), links=()) for iri, each in shared.concepts.items()}
    bare = replace(shared, concepts=concepts, shapes={})
    return bare.with_fields(lambda concept: tuple(field(concept, own) for own in concept.fields))


def _unrounded(value: ValueType) -> ValueType:
    """A quantity need only come out whole for the receiver."""
    if value.kind is Kind.LIST and value.item:
        return replace(value, item=_unrounded(value.item))
    return replace(value, kind=Kind.NUMBER) if value.kind is Kind.INTEGER else value
