"""W3C Web of Things: each action, property and event of a Thing Description is a concept."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from semantic.model import Concept, Json, Text
from semantic.units import unit_or_none

from ..rdf.namespaces import OM
from .builder import Builder
from .field_reader import Member
from .nodes import SchemaNode

# For each kind of affordance: where its message's schema is, its reply's, and the field for a value that is no object.
_AFFORDANCES = {
    "actions": ("input", "output", "input"),
    "properties": ("", "", "value"),
    "events": ("data", "dataResponse", "data"),
}
_QUDT_UNITS = "http://qudt.org/vocab/unit/"
# Descriptions use these without declaring them, or declare them in a context that we don't fetch.
_USUAL_PREFIXES = {"om": str(OM), "om2": str(OM), "unit": _QUDT_UNITS, "qudt": _QUDT_UNITS, "qudtUnit": _QUDT_UNITS}
_DATA = ("const", "default", "enum")


def as_schemas(thing: dict[str, Json]) -> Json:
    """The description with its units and references as JSON Schema's readers take them."""
    prefixes: dict[str, str] = {}
    context = thing["@context"]
    for part in context if isinstance(context, list) else [context]:
        if isinstance(part, dict):
            prefixes |= {prefix: iri for prefix, iri in part.items() if isinstance(iri, str)}
    waiting: list[tuple[str, Json]] = [("", thing)]
    for key, value in waiting:
        if isinstance(value, list):
            waiting += (("", item) for item in value)
        elif isinstance(value, dict):
            if isinstance(value.get("unit"), str):
                value["unit"] = _unit(value["unit"], prefixes)
            if isinstance(value.get("tm:ref"), str):
                value["$ref"] = value.pop("tm:ref")
            waiting += (pair for pair in value.items() if pair[0] not in _DATA or key in _AFFORDANCES)
    return thing


def _unit(text: str, prefixes: Mapping[str, str]) -> str:
    prefix, _, name = text.partition(":")
    namespace = prefixes.get(prefix) or _USUAL_PREFIXES.get(prefix)
    if not (namespace and name):
        return text
    readings = [namespace + name]
    if "/om-" in namespace:
        readings += [f"{OM}{name}", name.replace("_", " ")]  # OM 1.8 has `degree_Celsius`.
    elif "qudt.org/" in namespace:
        readings.append(_QUDT_UNITS + name)
    return next(filter(unit_or_none, readings), readings[0])


def read_thing(root: SchemaNode, builder: Builder) -> None:
    affordances = [(kind, node) for kind in _AFFORDANCES for node in _affordances(root[kind])]
    concepts = [builder.new_concept(node.key, node) for _, node in affordances]
    for concept, (kind, node) in zip(concepts, affordances, strict=True):
        sent, answered, wrapper = _AFFORDANCES[kind]
        about = builder.references.follow(node) or node
        parts = {key: node[key] if key in node else about[key] for key in (sent, answered, "uriVariables")}
        reply = builder.add_reply(concept.name, parts[answered]) if parts[answered].value is not None else None
        concept = replace(
            concept,
            labels=_texts(node, "title") or _texts(about, "title"),
            descriptions=_texts(node, "description") or _texts(about, "description"),
            reply=reply,
            unenforceable=node.flaws if sent else (),
        )
        _add(concept, parts[sent] if sent else node, wrapper, list(parts["uriVariables"]), builder)
        for step in ("subscription", "cancellation"):
            if about[step].value is not None:
                _add(builder.new_concept(f"{concept.name}_{step}", about[step]), about[step], "value", [], builder)
    for link in root["links"]:
        if link.text("rel") in ("tm:extends", "tm:submodel"):
            link.warn(f"names the model {link.text('href')[:200]}, which is not fetched; load it by itself")


def _affordances(holder: SchemaNode) -> Iterator[SchemaNode]:
    if holder.value is not None and not isinstance(holder.value, dict):
        raise holder.fault("must be an object, with a member for each name")
    for node in holder:
        if not isinstance(node.value, dict):
            raise node.fault("must be an object")
        yield node


def _add(concept: Concept, schema: SchemaNode, wrapper: str, variables: list[SchemaNode], builder: Builder) -> None:
    variants = [] if schema.value is None else builder.variants(schema)
    taken = builder.field_names(variants)
    members = []
    if schema.value is not None and not taken:
        variants, taken = [], {wrapper}
        members.append(Member(wrapper, [[schema]], required=True))
    for variable in variables:
        name = f"uri_{variable.key}" if variable.key in taken else variable.key
        members.append(Member(name, [[variable]], required=False))
    builder.add(concept, variants, members)


def _texts(node: SchemaNode, key: str) -> tuple[Text, ...]:
    """A title or description, with those in other languages."""
    others = (Text(each.value, each.key.lower()) for each in node[f"{key}s"] if isinstance(each.value, str))
    return (*node.texts(key), *(text for text in others if text.language[:1].isalpha()))
