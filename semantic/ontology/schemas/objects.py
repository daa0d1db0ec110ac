"""Which keys an object may and must have, and the schemas that apply to each."""

from dataclasses import dataclass

from .keywords import CONDITIONAL
from .nodes import Node
from .parts import Flattener, Parts


@dataclass(frozen=True, slots=True)
class Layout:
    members: dict[str, list[Node]]
    required: frozenset[str]
    others: list[Node] | None
    """The schemas of all other keys, or None where there may be none."""


def layout_of(parts: Parts, flattener: Flattener, *, empty_is_closed: bool = False) -> Layout:
    """Unlike JSON Schema, we close an object that declares properties, so that a misspelt key is caught."""
    declared = dict.fromkeys(name for properties in parts.values("properties") for name in properties)
    required = dict.fromkeys(name for names in parts.values("required") for name in names)
    limiting = _limiting(parts)
    leftover = _unevaluated(parts, flattener)
    declaring = parts.having("properties")
    if declaring:
        flattener.spend(len(declared) * (len(declaring) + 8) // 16, declaring[0])
    members = {}
    for name in declared | required:
        schemas = [node["properties"][name] for node in declaring if name in node.keywords["properties"]]
        limits = [node for node in limiting if name not in node.keywords.get("properties", ())]
        closing = next((node for node in limits if node.keywords["additionalProperties"] is False), None)
        if closing is not None:
            closing.warn(f"forbids {name[:100]}, which is declared or required beside it, so it can never be sent")
            schemas, limits = [], [closing]
        members[name] = schemas + [node["additionalProperties"] for node in limits] or leftover

    others = [node["additionalProperties"] for node in limiting] + _patterned(parts) or leftover
    described = bool(declared) or (empty_is_closed and bool(declaring) and not required)
    closed = any(node.value is False for node in others) or (described and not others and not _may_have_more(parts))
    return Layout(members, frozenset(required), None if closed else others)


def _limiting(parts: Parts) -> list[Node]:
    """The nodes whose `additionalProperties` we can apply."""
    for node in parts.having("patternProperties"):
        if node.keywords.get("additionalProperties", True) is not True:
            node.skip("additionalProperties", "it depends on patternProperties")
    return [node for node in parts.having("additionalProperties") if "patternProperties" not in node.keywords]


def _patterned(parts: Parts) -> list[Node]:
    """A map with one pattern for its keys has one schema for its values, though we don't check the keys."""
    maps = (node for node in parts.having("patternProperties") if node.get("additionalProperties") in (None, False))
    return [schema for node in maps for schema in node["patternProperties"] if len(node.get("patternProperties")) == 1]


def _unevaluated(parts: Parts, flattener: Flattener) -> list[Node]:
    """`unevaluatedProperties` is the schema of the other keys, where it sees every declaration."""
    schemas = []
    for node in parts.having("unevaluatedProperties"):
        declaring = {*parts.having("properties"), *parts.having("additionalProperties")}
        if _may_have_more(parts) or not declaring.issubset(flattener.flatten([node]).nodes):
            node.skip("unevaluatedProperties", "it depends on schemas around it")
        else:
            schemas.append(node["unevaluatedProperties"])
    return schemas


def _may_have_more(parts: Parts) -> bool:
    """Whether keys may be declared where we did not look."""
    if parts.incomplete or parts.having("patternProperties"):
        return True
    if not parts.uses(CONDITIONAL):
        return False
    declared = {name for properties in parts.values("properties") for name in properties}
    for node in parts.nodes:
        for schema in (node["then"], node["else"], *node["dependencies"], *node["dependentSchemas"]):
            hides = any(keyword in schema for keyword in ("$ref", "allOf", "anyOf", "oneOf", "if"))
            if hides or any(member.key not in declared for member in schema["properties"]):
                return True
    return False
