"""Makes a tool's input schema say which units it takes, and accept quantities written as text."""

from collections.abc import Iterator
from copy import deepcopy

from semantic.model import Concept, Field, Json, Kind, Ontology, UnitBasis, ValueType
from semantic.ontology.schemas.nodes import SchemaNode, Source
from semantic.ontology.schemas.references import References
from semantic.units import read_unit

_ANNOTATIONS = ("title", "description", "default", "examples", "deprecated")
_APPLICATORS = ("allOf", "anyOf", "oneOf", "items", "prefixItems", "additionalProperties")
_EXAMPLES = ("min", "s", "km", "m", "MB", "kB", "kg", "g", "°C", "°F", "km/h", "m/s")


def with_quantities(schema: dict[str, Json], ontology: Ontology, concept: Concept) -> dict[str, Json]:
    """A copy that also accepts all that `schema` does. Clients validate against it before the gate sees a call."""
    root = SchemaNode(deepcopy(schema), Source(None))
    references, waiting = References(root, ()), [(root, [concept])]
    seen: set[SchemaNode] = set()
    quantities: list[tuple[dict[str, Json], list[Field]]] = []
    while waiting:
        start, concepts = waiting.pop()
        for properties in _declared_properties(start, references, seen):
            # Of a union's options, these properties belong to those that have them all.
            owners = [each for each in concepts if properties.value.keys() <= {field.name for field in each.fields}]
            for member in properties:
                fields = [field for owner in owners for field in owner.fields if field.name == member.key]
                if inner := [ontology.concepts[iri] for field in fields for iri in concepts_in(field.value)]:
                    waiting.append((member, inner))
                elif isinstance(member.value, dict) and any(map(is_quantity, fields)):
                    quantities.append((member.value, fields))
    for quantity, fields in quantities:
        quantity.update(_unit_words(quantity, fields))
        _admit_text(quantity, next(filter(is_quantity, fields)).value)
    widened: dict[str, Json] = root.value
    return widened


def _declared_properties(schema: SchemaNode, references: References, seen: set[SchemaNode]) -> Iterator[SchemaNode]:
    """The `properties` of the objects that a schema describes, directly or as its items or options."""
    waiting: list[SchemaNode | None] = [schema]
    while waiting:
        node = waiting.pop()
        if node is None or node in seen:
            continue
        seen.add(node)
        if isinstance(node.value, list):
            waiting += node
        elif isinstance(node.value, dict):
            waiting += [references.target(node)] if node.text("$ref") else []
            waiting += (node[key] for key in _APPLICATORS if key in node)
            if isinstance(node.get("properties"), dict):
                yield node["properties"]


def concepts_in(value: ValueType) -> Iterator[str]:
    if value.concept:
        yield value.concept
    for inner in filter(None, (value.item, *value.options)):
        yield from concepts_in(inner)


def is_quantity(field: Field) -> bool:
    return bool(field.unit and field.unit.basis is not UnitBasis.HINTED and not field.fault and _texts(field.value))


def _admit_text(schema: dict[str, Json], value: ValueType) -> None:
    """Edits the innermost schema in place, so that references into the outer ones still resolve."""
    inner = schema.get("items" if value.kind is Kind.LIST else "additionalProperties")
    if value.item and isinstance(inner, dict):
        _admit_text(inner, value.item)
        return
    # Only an argument of one plain type may be mirrored in a header; a client would drop the whole tool.
    schema.pop("x-mcp-header", None)
    if not schema.keys() & {"anyOf", "oneOf"}:
        # Some model providers refuse an `anyOf` with other keys beside it, so the first option keeps them all.
        options = [dict(schema), *_texts(value)]
        schema.clear()
        schema["anyOf"] = options
        return
    constraints = {key: schema.pop(key) for key in list(schema) if key not in _ANNOTATIONS and key[:2] != "x-"}
    options = constraints["anyOf"] if constraints.keys() == {"anyOf"} else [constraints]
    schema["anyOf"] = [*options, *_texts(value)] if isinstance(options, list) else [{}]


def _texts(value: ValueType) -> list[Json]:
    """The further forms that a value may take where its numbers are written with units."""
    if value.is_numeric:
        return [{"type": "string"}]
    if value.item and (inner := _texts(value.item)):
        items = {"anyOf": [{"type": "number"}, *inner]}
        if value.kind is Kind.OBJECT:
            return [{"type": "object", "additionalProperties": items}]
        return [{"type": "array", "items": items}, *([] if value.demands_array else inner)]
    # Where an option is text, that is the server's to read, and the gate passes it on.
    takes_text = any(option.kind in (Kind.TEXT, Kind.ANY) for option in value.options)
    return [form for option in value.options if option.item or not takes_text for form in _texts(option)]


def _unit_words(schema: dict[str, Json], fields: list[Field]) -> dict[str, Json]:
    units = {
        read_unit(field.unit.text, difference=field.unit.difference) if field.unit and is_quantity(field) else None
        for field in fields
    }
    unit = units.pop()
    if units or unit is None:
        return {}
    others = (text for text in _EXAMPLES if text != unit.symbol and read_unit(text).measures_like(unit))
    example = "" if unit.symbol == "1" else f', such as "2 {next(others, unit.symbol)}"'
    note = f"A bare number is in {unit.symbol}. Text with a unit is converted{example}."
    described = str(schema.get("description") or "").strip()
    stop = "" if not described else " " if described[-1] in ".!?" else ". "
    return {"description": described + stop + note, "x-unit": unit.symbol}
