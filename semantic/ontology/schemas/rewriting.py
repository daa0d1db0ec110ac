"""Rewrites schemas of any draft or OpenAPI version as JSON Schema 2020-12, with every reference resolved."""

import json
import math
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import TypeAlias

from semantic import limits
from semantic._util.json_codec import write_json
from semantic.model import Json, Unenforceable
from semantic.model.assertions import DEFINITIONS, UNREAD
from semantic.model.patterns import UNSIGNED_DURATION
from semantic.model.text_formats import FORMATS

from .discriminators import Discriminators
from .flattening import Flattener, Fork
from .formats import ASSERTED_FORMATS, INTEGER_RANGES, OTHER_NAMES
from .nodes import CHOOSING, SchemaNode, pattern_error, type_names
from .references import is_resource, resource_of

Scope: TypeAlias = tuple[SchemaNode, ...] | None
"""The outermost dynamic anchor of each name on the way to a schema, or None where the way is unknown."""

_ONE_SCHEMA = frozenset(
    {"additionalProperties", "contains", "else", "if", "not", "propertyNames", "then"}
    | {"unevaluatedItems", "unevaluatedProperties"}
)
_COUNTS = frozenset(
    f"{end}{counted}" for end in ("min", "max") for counted in ("Contains", "Items", "Length", "Properties")
)
_AS_WRITTEN = frozenset({"const", "dependentRequired", "enum", "multipleOf", "pattern", "uniqueItems"})
_FIRST_DRAFTS = {
    **dict.fromkeys(("const", "contains", "propertyNames"), 6),
    **dict.fromkeys(("if", "then", "else"), 7),
    **dict.fromkeys(("$recursiveRef", "dependentRequired", "dependentSchemas", "maxContains", "minContains"), 2019),
    **dict.fromkeys(("unevaluatedItems", "unevaluatedProperties"), 2019),
    **dict.fromkeys(("$dynamicRef", "prefixItems"), 2020),
}
_LAST_DRAFTS = {"dependencies": 7, "$recursiveRef": 2019}
_DEEPEST_INLINE = 16


def is_in_draft(keyword: str, node: SchemaNode) -> bool:
    return not node.draft or _FIRST_DRAFTS.get(keyword, 0) <= node.draft <= _LAST_DRAFTS.get(keyword, node.draft)


class Rewriter:
    def __init__(self, flattener: Flattener, discriminators: Discriminators) -> None:
        self._discriminators = discriminators
        self._flattener, self._references = flattener, flattener.references
        self.subschemas: dict[str, str] = {}
        self.flaws: dict[str, Unenforceable] = {}
        """By the name of the subschema that stands for each."""
        self.dynamic: set[str] = set()
        """The subschemas that stand for a reference whose target depends on the way to it."""
        self._names: dict[object, str] = {}
        self._waiting: list[tuple[str, SchemaNode, Scope]] = []
        self._depth = 0

    def text_of(self, schema: Json) -> str:
        """The schema as JSON, once all that it refers to is among the subschemas."""
        while self._waiting:
            name, node, scope = self._waiting.pop()
            self.subschemas[name] = write_json(self.whole(node, scope))
        return write_json(schema)

    def scope_at(self, node: SchemaNode) -> Scope:
        """For a schema at which validation starts."""
        scope: Scope = ()
        for each in reversed(list(node.ancestry())):
            scope = () if each.tool else scope
            scope = self._entering(each, scope) if is_resource(each) else scope
        return scope

    def reference(self, node: SchemaNode, scope: Scope) -> Json:
        scope = scope if scope is None else self._entering(resource_of(node), scope)
        if (node, scope) not in self._names:
            self._waiting.append((self._claim((node, scope), node.address), node, scope))
            self._flattener.spend(len(scope or ()) * 10, node)
        return {"$ref": DEFINITIONS + self._names[node, scope]}

    def whole(self, node: SchemaNode, scope: Scope) -> Json:
        if isinstance(node.value, bool):
            return node.value
        if self._depth >= _DEEPEST_INLINE:
            return self.reference(node, scope)
        scope = self._entering(node, scope) if scope is not None and is_resource(node) else scope
        keywords = [keyword for keyword in node.keywords if is_in_draft(keyword, node)]
        keywords = ["$ref"] if "$ref" in node.keywords and node.is_only_reference else keywords
        self._depth += 1
        schema = self.part(node, keywords, scope)
        self._depth -= 1
        _add(schema, (("$ref", self._unread(flaw)) for flaw in node.flaws))
        if "nullable" in node.keywords and not node.keywords.keys().isdisjoint(("$ref", "allOf", *CHOOSING)):
            return {"anyOf": [{"type": "null"}, schema]}
        return schema

    def part(self, node: SchemaNode, keywords: Iterable[str], scope: Scope) -> dict[str, Json]:
        """Only these of the node's keywords."""
        schema: dict[str, Json] = {}
        for keyword in keywords:
            _add(schema, self._rewritten(node, keyword, scope))
        return schema

    def _rewritten(self, node: SchemaNode, keyword: str, scope: Scope) -> Iterator[tuple[str, Json]]:
        value = node.keywords[keyword]
        if keyword in _AS_WRITTEN or keyword in _COUNTS:
            yield keyword, int(value) if keyword in _COUNTS else _finite(value, keyword)
        elif keyword.startswith("unevaluated") and self._is_too_tangled(node):
            why = "the schemas beside it combine in too many ways"
            yield "$ref", self._unread(node.flaw(keyword, why))
        elif keyword in _ONE_SCHEMA:
            yield keyword, self.whole(node[keyword], scope)
        elif keyword == "allOf":
            yield keyword, [self.whole(each, scope) for each in node[keyword]]
        elif keyword in CHOOSING:
            yield keyword, [self._option(Fork(node, keyword), each, scope) for each in node[keyword]]
        elif keyword == "required":
            yield keyword, [name for name in dict.fromkeys(value) if not self._is_one_way(node, name)]
        elif keyword in ("properties", "dependentSchemas", "patternProperties"):
            members = (each for each in node[keyword] if keyword != "patternProperties" or not pattern_error(each.key))
            yield keyword, {each.key: self.whole(each, scope) for each in members}
        elif keyword == "dependencies":
            needs = {each.key: each for each in node[keyword]}
            lists = {key: list(map(str, each.value)) for key, each in needs.items() if isinstance(each.value, list)}
            yield "dependentRequired", {key: list(dict.fromkeys(names)) for key, names in lists.items()}
            yield "dependentSchemas", {key: self.whole(each, scope) for key, each in needs.items() if key not in lists}
        elif keyword in ("items", "prefixItems"):
            yield from self._items(node, keyword, scope)
        elif keyword.startswith("$"):
            yield from self._resolved(node, keyword, scope)
        else:
            yield from _of_scalars(node, keyword)

    def _option(self, fork: Fork, branch: SchemaNode, scope: Scope) -> Json:
        selection, schema = self._discriminators.of_branch(fork, branch), self.whole(branch, scope)
        return {"allOf": [selection.schema, schema]} if selection else schema

    def _is_one_way(self, node: SchemaNode, name: str) -> bool:
        """Such a field is required in one direction only, which the gate's plan sees to."""
        if not node.source.openapi:
            return False
        declaring = self._flattener.flatten([node]).having("properties")
        member = self._flattener.flatten(each["properties"][name] for each in declaring if name in each["properties"])
        return member.flagged("readOnly") or member.flagged("writeOnly")

    def _is_too_tangled(self, node: SchemaNode) -> bool:
        """For `unevaluated*` the validator unfolds every schema of the same value, which could fill the memory."""
        waiting: list[tuple[SchemaNode, ...]] = [(node,)]
        for _ in range(limits.SCHEMA_OPTIONS * 4):
            if not waiting:
                return False
            way = waiting.pop()
            waiting += ((*way, inner) for inner in self._in_place(way[-1]) if inner and inner not in way)
        return True

    def _in_place(self, node: SchemaNode) -> Iterator[SchemaNode | None]:
        for keyword in node.keywords:
            if keyword in ("allOf", *CHOOSING, "dependencies", "dependentSchemas"):
                yield from (each for each in node[keyword] if isinstance(each.value, dict))
            elif keyword in ("if", "then", "else"):
                yield node[keyword]
            elif keyword == "$ref":
                yield self._references.target(node)
            elif keyword.startswith("$"):
                yield self._references.dynamic_target(node, keyword)[0]

    def _items(self, node: SchemaNode, keyword: str, scope: Scope) -> Iterator[tuple[str, Json]]:
        if not isinstance(node.keywords[keyword], list):
            yield "items", self.whole(node[keyword], scope)
            return
        if node.keywords[keyword]:
            yield "prefixItems", [self.whole(each, scope) for each in node[keyword]]
        if keyword == "items" and "additionalItems" in node.keywords:
            yield "items", self.whole(node["additionalItems"], scope)

    def _resolved(self, node: SchemaNode, keyword: str, scope: Scope) -> Iterator[tuple[str, Json]]:
        if keyword == "$ref":
            target, anchor = self._references.target(node), None
        else:
            target, anchor = self._references.dynamic_target(node, keyword)
        if anchor is not None:
            name = self._names.get((node, keyword)) or self._claim((node, keyword), node.address + keyword)
            self.dynamic.add(name)
            yield "$ref", DEFINITIONS + name
            anchors = self._references.dynamic_anchors
            target = next((each for each in scope or () if anchors[each] == anchor), target)
        if target is not None:
            yield "$ref", self.reference(target, scope)["$ref"]

    def _entering(self, resource: SchemaNode, scope: Scope) -> Scope:
        anchors = self._references.dynamic_anchors
        bound = {anchors[each] for each in scope or ()}
        own = (each for each, name in anchors.items() if name not in bound and resource_of(each) is resource)
        return (*(scope or ()), *own)

    def _unread(self, flaw: Unenforceable) -> str:
        if flaw not in self._names:
            name = self._claim(flaw, flaw.name)
            self.flaws[name], self.subschemas[name] = flaw, json.dumps({"$ref": DEFINITIONS + UNREAD})
        return DEFINITIONS + self._names[flaw]

    def _claim(self, key: object, address: str) -> str:
        """A name that stays the same while the rest of the file changes."""
        name = blake2b(address.encode(errors="replace"), digest_size=6).hexdigest()
        while name in self.subschemas:
            name = blake2b(f"{name}{len(self.subschemas)}".encode(), digest_size=6).hexdigest()
        self._names[key], self.subschemas[name] = name, "true"
        return name


def _add(schema: dict[str, Json], keywords: Iterable[tuple[str, Json]]) -> None:
    for keyword, value in keywords:
        if keyword in schema:
            schema.setdefault("allOf", []).append({keyword: value})
        else:
            schema[keyword] = value


def _finite(value: Json, keyword: str) -> Json:
    """YAML can list an infinity, which no message holds."""
    if keyword != "enum":
        return value
    return [each for each in value if not isinstance(each, float) or math.isfinite(each)]


def _of_scalars(node: SchemaNode, keyword: str) -> Iterator[tuple[str, Json]]:
    value = node.keywords[keyword]
    if keyword == "type":
        names = list(dict.fromkeys(type_names(value) + ["null"] * ("nullable" in node.keywords)))
        yield ("type", names) if names else ("enum", [])
    elif keyword in ("minimum", "maximum"):
        # In draft 4 and OpenAPI 3.0 the exclusive keyword is a flag on the other one.
        exclusive = f"exclusive{keyword.title()}"
        yield exclusive if node.keywords.get(exclusive) is True else keyword, value
    elif keyword.startswith("exclusive") and not isinstance(value, bool):
        yield keyword, value
    elif keyword in ("format", "contentEncoding"):
        if value in INTEGER_RANGES:
            yield from zip(("minimum", "maximum"), INTEGER_RANGES[value], strict=True)
        elif (name := OTHER_NAMES.get(value, value)) in FORMATS or name in ASSERTED_FORMATS:
            yield "format", name
        if value == "duration":
            yield "pattern", UNSIGNED_DURATION.text
