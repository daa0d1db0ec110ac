"""Reads a file that is one JSON Schema."""

from .builder import Builder, tag_of
from .flattening import layout_of
from .nodes import OF_OBJECTS, SHAPES, SchemaNode

_CONTAINERS = ("$defs", "definitions")


def is_schema(root: SchemaNode) -> bool:
    if "type" in root and SHAPES["type"][1](root.get("type")):
        return True
    marks = ("$schema", "$ref", "properties", "allOf", "anyOf", "oneOf", *_CONTAINERS)
    return any(key in root for key in marks)


def read_plain(root: SchemaNode, builder: Builder) -> None:
    """The root and each definition it does not use are messages. If it has no fields, every definition is one."""
    parts = builder.flattener.flatten([root])
    record = root["items"] if parts.implied_types == {"array"} and isinstance(root.get("items"), dict) else root
    own = set(builder.flattener.flatten([record]).nodes)
    definitions = [node for key in _CONTAINERS for node in root[key] if node not in own]
    is_library = bool(definitions) and not parts.having("properties")
    marks = frozenset({"properties"}) if is_library else OF_OBJECTS | {"type", "$ref", "allOf"}
    if any(variant.uses(marks) for variant in builder.variants(record)):
        builder.add_record(builder.new_concept(_name(record, builder), record), record, "value")
    if not is_library or record is not root:
        builder.read_waiting()
        used = builder.references.used
        definitions = [node for node in definitions if node not in used]
    add_definitions(definitions, builder)


def add_definitions(definitions: list[SchemaNode], builder: Builder) -> None:
    """Makes a message of each definition that is an object with fields, or is expressly one without any."""
    flattener = builder.flattener
    records = [
        node
        for node in definitions
        if (node.get("properties") == {} and node.get("additionalProperties") is False)
        or any(layout_of(variant, flattener).members for variant in builder.variants(node))
    ]
    concepts = [builder.new_concept(node.key, node) for node in records]
    for concept, node in zip(concepts, records, strict=True):
        builder.add_record(concept, node, "value")


def _name(record: SchemaNode, builder: Builder) -> str:
    parts = builder.flattener.flatten([record])
    title = record.text("title")
    if title and " " not in title:
        return title
    defined = builder.references.target(record) if "$ref" in record.keywords else None
    by_reference = "" if defined is None or record.keywords.keys() != {"$ref"} else defined.key
    return tag_of(parts, builder.flattener, "type") or title or by_reference or builder.name
