"""A file's types and calls, restated as JSON Schema, and their way into an ontology."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from semantic.model import Json, Ontology, Text, Unenforceable

from ..builder import Builder
from ..json_schema import add_definitions
from ..nodes import SchemaNode, Source

Schema: TypeAlias = dict[str, Json]


class Call(NamedTuple):
    name: str
    request: Schema
    reply: Schema | None
    description: str = ""
    deprecated: bool = False


@dataclass
class Interface:
    definitions: dict[str, Schema] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    """The definitions that are messages, unless a call uses them."""
    whole: Schema | None = None
    """The file's one schema, where it describes one value."""
    warnings: list[str] = field(default_factory=list)

    def as_node(self, source: Source) -> SchemaNode:
        source.warnings.update(dict.fromkeys(self.warnings))
        calls = {str(index): {"request": call.request, "reply": call.reply} for index, call in enumerate(self.calls)}
        return SchemaNode({"$defs": self.definitions, "calls": calls, "whole": self.whole}, source)


def read_interface(interface: Interface, name: str, file: str) -> Ontology:
    root = interface.as_node(Source(file))
    builder = Builder(name, root, ())
    concepts = [builder.new_concept(call.name, node) for call, node in zip(interface.calls, root["calls"], strict=True)]
    for concept, call, node in zip(concepts, interface.calls, root["calls"], strict=True):
        concept = replace(
            concept,
            descriptions=(Text(call.description),) if call.description else (),
            deprecated=call.deprecated,
            reply=None if call.reply is None else builder.add_reply(concept.name, node["reply"]),
        )
        if variants := builder.variants(node["request"]):
            builder.add(concept, variants)
        else:
            builder.add_record(concept, node["request"], "value")
    builder.read_waiting()
    used = builder.references.used
    add_definitions([node for key in interface.records if (node := root["$defs"][key]) not in used], builder)
    if interface.whole is not None and not interface.records:
        builder.add_record(builder.new_concept(name, root["whole"]), root["whole"], "value")
    return builder.finish()


def reference(key: str) -> Schema:
    return {"$ref": f"#/$defs/{key}"}


def record(properties: Schema, required: Iterable[str] = ()) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def described(description: str | None, deprecated: bool = False) -> Schema:
    return ({"description": description} if description else {}) | ({"deprecated": True} if deprecated else {})


def unenforceable(name: str, detail: str) -> Schema:
    """Keywords that make a schema reject what it covers, until a person waives `name`."""
    return {f"unenforceable {name}": Unenforceable.named(name, detail)}


def short_names(names: dict[str, str]) -> dict[str, str]:
    """Each full name's short one, or the full one where two would share it. A dot would clash with a field's IRI."""
    counts = Counter(names.values())
    chosen: dict[str, str] = {}
    for full, short in names.items():
        name = (short if counts[short] == 1 else full).replace(".", "_")
        while name in chosen:
            name += "_"
        chosen[name] = full
    return {full: name for name, full in chosen.items()}


FLOAT: Schema = {"type": "number", "minimum": -3.4028235e38, "maximum": 3.4028235e38}
