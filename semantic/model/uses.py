"""A concept's fields as one use of it has them: in a request or a reply, and under a discriminator's tag."""

from dataclasses import replace

from .ontology import Concept, Direction, Field
from .values import Choice, Kind, Tag, ValueType


def fields_in_use(concept: Concept, tag: Tag | None, direction: Direction | None) -> tuple[Field, ...]:
    if tag is None and direction is None:
        return concept.fields
    fields = []
    for field in concept.fields:
        if direction and field.one_way:
            if field.one_way.direction is not direction:
                continue
            field = replace(field, required=field.one_way.required)
        if tag and field.name == tag.field:
            choices = tuple(Choice(value, concept=concept.iri) for value in tag.values)
            required = field.required or tag.required
            field = replace(field, value=ValueType(Kind.TEXT, choices=choices), required=required)
        fields.append(field)
    return tuple(fields)


def barred_fields(concept: Concept | None, direction: Direction | None) -> dict[str, Field]:
    """By name, those that travel only in the other direction."""
    fields = concept.fields if concept and direction else ()
    return {field.name: field for field in fields if field.one_way and field.one_way.direction is not direction}
