"""The terms below a rule's pointers that no mapping watches: inside its constants, and objects that cross whole."""

from collections.abc import Collection, Iterator

from semantic.model import Json, Kind, Ontology, ValueType
from semantic.model.operation_rows import terms_used_by, types_within

from .field_spec import FieldSpec


def terms_inside(spec: FieldSpec) -> list[str]:
    """Of the objects that it may hold, at any depth."""
    held = _with_subclasses(spec.ontology, list(types_within(spec.type)))
    return sorted(terms_used_by(spec.ontology, held, replies=False))


def terms_filled(ontology: Ontology, declared: Collection[ValueType], value: Json) -> Iterator[str]:
    """The objects and fields inside a value that is of one of these types."""
    if isinstance(value, list):
        for item in value:
            yield from terms_filled(ontology, declared, item)
    elif isinstance(value, dict):
        types = [each for outer in declared for each in types_within(outer)]
        concepts = [ontology.concepts[iri] for iri in _with_subclasses(ontology, types)]
        others = [each.item for each in types if each.kind is Kind.OBJECT] + [each.other_fields for each in concepts]
        yield from (each.iri for each in concepts)
        for key, member in value.items():
            fields = [own for each in concepts for own in each.fields if own.name == key]
            yield from (own.iri for own in fields)
            below = dict.fromkeys(filter(None, (*(own.value for own in fields), *others)))
            yield from terms_filled(ontology, below, member)


def _with_subclasses(ontology: Ontology, types: list[ValueType]) -> dict[str, None]:
    found: dict[str, None] = {}
    iris = [each.concept for each in types if each.concept]
    while iris := [iri for iri in iris if iri in ontology.concepts and iri not in found]:
        found |= dict.fromkeys(iris)
        iris = [child for iri in iris for child in ontology.children(iri)]
    return found


def takes_any_keys(spec: FieldSpec) -> bool:
    """Whether an object's fields may arrive in it as they stand, and not by mappings."""
    return any(each.kind in (Kind.ANY, Kind.OBJECT) and not each.concept for each in types_within(spec.type))
