"""The terms on which a constant rests, where it is an object or a list."""

from collections.abc import Collection, Iterator

from semantic.model import Json, Kind, Ontology, ValueType
from semantic.model.operation_rows import kinds_held, types_within


def terms_filled(ontology: Ontology, declared: Collection[ValueType], value: Json) -> Iterator[str]:
    """The objects and fields inside a value that is of one of these types."""
    if isinstance(value, list):
        for item in value:
            yield from terms_filled(ontology, declared, item)
    elif isinstance(value, dict):
        types = [each for outer in declared for each in types_within(outer)]
        concepts = [ontology.concepts[iri] for iri in kinds_held(ontology, declared)]
        others = [each.item for each in types if each.kind is Kind.OBJECT] + [each.other_fields for each in concepts]
        yield from (each.iri for each in concepts)
        for key, member in value.items():
            fields = [own for each in concepts for own in each.fields if own.name == key]
            yield from (own.iri for own in fields)
            below = dict.fromkeys(filter(None, (*(own.value for own in fields), *others)))
            yield from terms_filled(ontology, below, member)
