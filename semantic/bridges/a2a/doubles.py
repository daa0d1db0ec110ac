"""Every number in a data part is a double, so a large integer may have changed on the way, or be about to."""

from collections.abc import Iterator
from decimal import Decimal
from sys import float_info

from google.protobuf.struct_pb2 import Value

from semantic.model import ANY, Concept, Json, Kind, Ontology, ValueType
from semantic.model.pointers import format_key

FIRST_UNSAFE = 2**53
"""A double holds it, but 2^53 + 1 becomes the same one."""


def read_value(value: Value) -> Json:
    """Whole doubles become integers. NaN and the infinities stay, for the gate to refuse."""
    match value.WhichOneof("kind"):
        case "struct_value":
            # Protobuf keeps no order, and a verdict should read the same each time.
            return {key: read_value(item) for key, item in sorted(value.struct_value.fields.items())}
        case "list_value":
            return [read_value(item) for item in value.list_value.values]
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) < FIRST_UNSAFE else number
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
    return None


def unsafe_numbers(content: Json, ontology: Ontology, concept: Concept | None) -> Iterator[tuple[str, int | float]]:
    """With their paths. A field that takes fractions may hold a round number of any size, such as 6.02e23."""
    return _unsafe(content, ValueType(Kind.OBJECT, concept=concept.iri) if concept else ANY, ontology, "")


def _unsafe(value: Json, declared: ValueType, ontology: Ontology, path: str) -> Iterator[tuple[str, int | float]]:
    declared = declared.element
    if isinstance(value, dict):
        concept = ontology.concepts.get(declared.concept or "")
        fields = {field.name: field.value for field in concept.fields} if concept else {}
        others = (concept.other_fields if concept else declared.item) or ANY
        for key, item in value.items():
            yield from _unsafe(item, fields.get(key, others), ontology, path + format_key(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unsafe(item, declared, ontology, path + format_key(index))
    elif isinstance(value, int | float) and FIRST_UNSAFE <= abs(value) != float("inf"):
        digits = "".join(map(str, Decimal(repr(value)).as_tuple().digits)).rstrip("0")
        if declared.kind is not Kind.NUMBER or len(digits) > float_info.dig or abs(value) > float_info.max:
            yield path, value
