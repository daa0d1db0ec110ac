"""A schema as the flat list of all that one value must satisfy, and the keys that this gives an object."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json, Tag, Text

from .nodes import CHOOSING, CONDITIONAL, EVERY_TYPE, OF_ARRAYS, OF_OBJECTS, TYPES, Listed, SchemaNode, type_names
from .references import References

_JOINING = frozenset({"$ref", "allOf"})
_OPENING = frozenset({"patternProperties", "$dynamicRef", "$recursiveRef"})


class Fork(NamedTuple):
    """An `anyOf` or a `oneOf`."""

    node: SchemaNode
    keyword: str

    @property
    def branches(self) -> list[SchemaNode]:
        return list(self.node[self.keyword])


class Selection(NamedTuple):
    """The values of a discriminator that select a schema; for its `defaultMapping`, any but the excluded."""

    field: str
    values: tuple[str, ...] = ()
    excluded: tuple[str, ...] | None = None
    required: bool = False

    @property
    def tag(self) -> Tag | None:
        return Tag(self.field, self.values, self.required) if self.excluded is None else None

    @property
    def schema(self) -> dict[str, Json]:
        allowed = {"enum": [*self.values]} if self.excluded is None else {"not": {"enum": [*self.excluded]}}
        return {"properties": {self.field: allowed}} | ({"required": [self.field]} if self.required else {})


@dataclass(frozen=True)
class Parts:
    nodes: tuple[SchemaNode, ...] = ()
    """Outermost first."""
    taken: frozenset[Fork] = frozenset()
    """The resolved forks, whose chosen branch is among the nodes."""
    incomplete: bool = False
    """Whether something was left unread, which may declare more fields."""
    selection: Selection | None = None
    """Where a base's discriminator chose this subtype."""

    @cached_property
    def key(self) -> object:
        """Equal for schemas that differ only in their descriptions and in the references that lead to them."""
        constraining = frozenset(node for node in self.nodes if node.keywords.keys() - _JOINING)
        return constraining, self.taken, self.incomplete, self.selection

    def without_references(self) -> Parts:
        return Parts(tuple(node for node in self.nodes if "$ref" not in node.keywords))

    def having(self, keyword: str) -> list[SchemaNode]:
        return [node for node in self.nodes if keyword in node.keywords]

    def values(self, keyword: str) -> list[Json]:
        return [node.keywords[keyword] for node in self.nodes if keyword in node.keywords]

    def uses(self, keywords: frozenset[str]) -> bool:
        return any(not keywords.isdisjoint(node.keywords) for node in self.nodes)

    def texts(self, key: str) -> tuple[Text, ...]:
        """The outermost title or description, if there is one."""
        for node in self.nodes:
            if text := node.text(key):
                return (Text(text),)
        return ()

    def flagged(self, key: str) -> bool:
        return any(node.get(key) is True for node in self.nodes)

    @cached_property
    def forks(self) -> list[Fork]:
        found = (Fork(node, keyword) for node in self.nodes for keyword in CHOOSING if keyword in node.keywords)
        return [fork for fork in found if fork not in self.taken]

    @cached_property
    def enumeration(self) -> list[Listed] | None:
        """What every `enum` and `const` allows, or None where there is neither."""
        listings = [listing for node in self.nodes for listing in node.listings]
        return reduce(_common_members, listings) if listings else None

    @cached_property
    def types(self) -> frozenset[str]:
        """The types that `type`, `enum` and `const` allow."""
        types = EVERY_TYPE
        for node in self.having("type"):
            names = type_names(node.keywords["type"]) + (["null"] if "nullable" in node.keywords else [])
            types &= frozenset().union(*(TYPES[name] for name in names))
        return types if self.enumeration is None else types & {kind for kind, _ in self.enumeration}

    @property
    def implied_types(self) -> frozenset[str]:
        """An author who gives `properties` or `items` and no type means an object or an array."""
        if self.types != EVERY_TYPE:
            return self.types
        inner = (*self.values("items"), *self.values("additionalProperties"))
        if not self.having("properties") and not any(isinstance(schema, dict) for schema in inner):
            return EVERY_TYPE
        return frozenset(
            name for name, keywords in (("object", OF_OBJECTS), ("array", OF_ARRAYS)) if self.uses(keywords)
        )

    @property
    def wraps_nullable(self) -> bool:
        """OpenAPI 3.0 authors put `nullable` around a reference, to add null to what it allows."""
        wrappers = self.having("nullable")
        return any(not node.keywords.keys().isdisjoint((*_JOINING, *CHOOSING)) for node in wrappers)


def _common_members(one: list[Listed], other: list[Listed]) -> list[Listed]:
    known = set(other)
    return [member for member in one if member in known]


class Flattener:
    """Makes Parts, and refuses a schema that has too many combinations for its size."""

    def __init__(self, references: References) -> None:
        self.references = references
        self._seen: set[SchemaNode] = set()
        self._steps = 0

    def flatten(self, schemas: Iterable[SchemaNode], onto: Parts | None = None) -> Parts:
        onto = onto or Parts()
        nodes, incomplete = dict.fromkeys(onto.nodes), onto.incomplete
        waiting = list(schemas)[::-1]
        while waiting:
            node = waiting.pop()
            if node in nodes:
                continue
            nodes[node] = None
            if "allOf" in node.keywords:
                waiting += list(node["allOf"])[::-1]
            if "$ref" in node.keywords:
                target = self.references.target(node)
                incomplete |= target is None
                waiting += [] if target is None else [target]
        self._seen.update(nodes)
        if nodes:
            self.spend(len(nodes), next(iter(nodes)))
        return Parts(tuple(nodes), onto.taken, incomplete, onto.selection)

    def take(self, parts: Parts, fork: Fork) -> list[Parts]:
        """The parts with each of the fork's branches in turn."""
        rest = replace(parts, taken=parts.taken | {fork})
        for branch in fork.branches:
            # A subtype repeats its base, and the base lists its subtypes: the choice is already made.
            if "$ref" in branch.keywords and self.references.target(branch) in parts.nodes:
                return [self.flatten([branch], rest)]
        return [self.flatten([branch], rest) for branch in fork.branches]

    def abandon(self, parts: Parts) -> Parts:
        """The parts without their forks, which are left to a validator."""
        return replace(parts, taken=parts.taken.union(parts.forks), incomplete=True)

    def alternatives(self, parts: Parts) -> list[Parts]:
        """Each combination of branches that allows an object."""
        variants: list[Parts] = []
        waiting = [parts]
        for _ in range(limits.SCHEMA_OPTIONS):
            if not waiting:
                return variants
            variant = waiting.pop()
            if variant.forks and self.is_strained:
                break
            if "object" in variant.implied_types and variant.forks:
                waiting += self.take(variant, variant.forks[0])[::-1]
            elif "object" in variant.implied_types:
                variants.append(variant)
        return [self.abandon(parts)]

    @property
    def is_strained(self) -> bool:
        """Whether so much of the allowed work is done that no more forks should be taken."""
        return self._steps > self._allowed_steps // 2

    @property
    def _allowed_steps(self) -> int:
        return limits.SCHEMA_STEPS + limits.SCHEMA_STEPS_EACH * len(self._seen)

    def spend(self, steps: int, node: SchemaNode) -> None:
        self._steps += steps
        if self._steps > self._allowed_steps:
            detail = f"the $ref, allOf, anyOf and oneOf around {node.place} combine in too many ways to be read"
            raise SemanticError(Code.TOO_LARGE, detail, node.source.file)


@dataclass(frozen=True, slots=True)
class ObjectLayout:
    members: dict[str, list[SchemaNode]]
    required: frozenset[str]
    others: list[SchemaNode] | None
    """The schemas of all other keys, or None where there may be none."""


def layout_of(parts: Parts, flattener: Flattener, *, empty_is_closed: bool = False) -> ObjectLayout:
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
    return ObjectLayout(members, frozenset(required), None if closed else others)


def _limiting(parts: Parts) -> list[SchemaNode]:
    """The nodes whose `additionalProperties` we can apply."""
    return [node for node in parts.having("additionalProperties") if "patternProperties" not in node.keywords]


def _patterned(parts: Parts) -> list[SchemaNode]:
    """A map with one pattern for its keys has one schema for its values."""
    maps = (node for node in parts.having("patternProperties") if node.get("additionalProperties") in (None, False))
    return [schema for node in maps for schema in node["patternProperties"] if len(node.get("patternProperties")) == 1]


def _unevaluated(parts: Parts, flattener: Flattener) -> list[SchemaNode]:
    """`unevaluatedProperties` is the schema of the other keys, where it sees every declaration."""
    schemas = []
    for node in parts.having("unevaluatedProperties"):
        declaring = {*parts.having("properties"), *parts.having("additionalProperties")}
        if not _may_have_more(parts) and declaring.issubset(flattener.flatten([node]).nodes):
            schemas.append(node["unevaluatedProperties"])
    return schemas


def _may_have_more(parts: Parts) -> bool:
    """Whether keys may be declared where we did not look."""
    if parts.incomplete or parts.uses(_OPENING):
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
