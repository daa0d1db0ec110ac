"""An ontology as matching and review see it: each quantity is a flat number, however it is written."""

from dataclasses import replace

from semantic.units import is_quantity_datatype

from .ontology import UNNAMED, Field, Ontology, Property
from .values import Kind, ValueType

_DECIMAL = "http://www.w3.org/2001/XMLSchema#decimal"


def flattened(ontology: Ontology) -> Ontology:
    """Without unnamed classes and those of quantity nodes, nor the nodes' properties but for a vendor's own."""
    if not (ontology.has_quantity_forms or any(iri.startswith(UNNAMED) for iri in ontology.concepts)):
        return ontology
    if "_flattened" not in vars(ontology):
        vars(ontology)["_flattened"] = _named_only(_flatten(ontology) if ontology.has_quantity_forms else ontology)
    flat: Ontology = vars(ontology)["_flattened"]
    return flat


def flat_field(ontology: Ontology, field: Field) -> Field:
    if not ontology.has_quantity_forms:
        return field
    is_text = any(map(is_quantity_datatype, field.quantity_kinds))
    value = flat_value(ontology, field.value, is_text)
    return field if value == field.value else replace(field, value=value, names_unit=field.unit is None)


def flat_value(ontology: Ontology, value: ValueType, is_text: bool = False) -> ValueType:
    if value.kind is Kind.LIST and value.item:
        return replace(value, item=flat_value(ontology, value.item, is_text))
    if value.kind is Kind.UNION:
        options = tuple(dict.fromkeys(flat_value(ontology, option, is_text) for option in value.options))
        return options[0] if len(options) == 1 < len(value.options) else replace(value, options=options)
    if node := ontology.quantity_of(value):
        return node.number if node.number.is_numeric else ValueType(Kind.NUMBER)
    return ValueType(Kind.NUMBER) if is_text else value


def _flatten(ontology: Ontology) -> Ontology:
    flat = ontology.with_fields(lambda concept: tuple(flat_field(ontology, each) for each in concept.fields))
    hidden = {iri for iri, each in flat.concepts.items() if each.quantity and each.nested}
    inside: set[str] = set()
    for concept in (flat.concepts[iri] for iri in hidden):
        assert concept.quantity
        names = {*concept.quantity.own_keys, *dict(concept.quantity.companions)}
        inside.update(each.iri for each in concept.fields if each.name in names)

    def shown(iris: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(iri for iri in iris if iri not in hidden)

    def as_number(term: Property) -> Property:
        if hidden.isdisjoint(term.ranges):
            return term
        return replace(term, ranges=(*shown(term.ranges), _DECIMAL), holds_objects=bool(shown(term.ranges)))

    concepts = {
        iri: replace(
            each,
            parents=shown(each.parents),
            equivalents=shown(each.equivalents),
            disjoint=shown(each.disjoint),
            links=tuple(link for link in each.links if link[1] not in hidden),
        )
        for iri, each in flat.concepts.items()
        if iri not in hidden
    }
    inside.difference_update(field.iri for each in concepts.values() for field in each.fields)
    properties = {iri: as_number(each) for iri, each in flat.properties.items() if iri not in inside}
    return replace(flat, concepts=concepts, properties=properties)


def _named_only(ontology: Ontology) -> Ontology:
    """A value of several classes at once is shown as one of any of them."""
    concepts = {iri: each for iri, each in ontology.concepts.items() if not each.is_unnamed}
    if len(concepts) == len(ontology.concepts):
        return ontology

    def named(value: ValueType) -> ValueType:
        if value.item or value.options:
            return replace(value, item=value.item and named(value.item), options=tuple(map(named, value.options)))
        if not (value.concept and value.concept.startswith(UNNAMED)):
            return value
        parents = ontology.concepts[value.concept].parents if value.concept in ontology.concepts else ()
        options = tuple(ValueType(Kind.OBJECT, concept=iri) for iri in parents if iri in concepts)
        return options[0] if len(options) == 1 else ValueType(Kind.UNION if options else Kind.ANY, options=options)

    return replace(ontology, concepts=concepts).with_fields(
        lambda concept: tuple(replace(each, value=named(each.value)) for each in concept.fields)
    )
