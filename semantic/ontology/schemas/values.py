"""Turns a schema into the type of a value."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from semantic import limits
from semantic.model import ANY, Choice, Kind, ValueType

from .keywords import EVERY_TYPE
from .nodes import Node
from .objects import layout_of
from .parts import Flattener, Fork, Parts
from .scalars import constrain_number, constrain_text, greatest_count, least_count
from .unions import KIND_TYPES, NOTHING, ONLY_NULL, any_of, one_of, with_null

_ARRAY_COUNTS = frozenset({"minItems", "maxItems", "uniqueItems"})


class Slot(NamedTuple):
    """Where a value stands, which names its concept if it is an object without a name."""

    concept: str
    field: str


class ValueReader:
    def __init__(self, flattener: Flattener, concept_of: Callable[[Parts, Slot], str]) -> None:
        self._flattener = flattener
        self._concept_of = concept_of
        self._known: dict[object, ValueType | None] = {}
        self._open: set[object] = set()

    def read(self, parts: Parts, slot: Slot) -> ValueType:
        if parts.key not in self._known:
            if parts.key in self._open:
                return self._give_up(parts, "it contains itself, and not through an object's property")
            if len(self._open) >= limits.SCHEMA_DEPTH:
                return self._give_up(parts, "it is nested too deeply")
            self._open.add(parts.key)
            value = self._forked(parts, parts.forks[0], slot) if parts.forks else self._unforked(parts, slot)
            self._open.remove(parts.key)
            if parts.wraps_nullable and not parts.taken:
                value = with_null(value)
            self._known[parts.key] = None if _is_oversized(value) else value
        return self._known[parts.key] or self._give_up(parts, "it has too many combinations")

    def _give_up(self, parts: Parts, why: str) -> ValueType:
        """Warns where the schema is used. What that refers to is still enforced in its other uses."""
        reached = {self._flattener.references.target(node) for node in parts.having("$ref")}
        reached.update(branch for node in parts.having("allOf") for branch in node["allOf"])
        for node in [node for node in parts.nodes if node not in reached] or parts.nodes:
            for keyword in node.keywords:
                node.skip(keyword, why)
        return ANY

    def _forked(self, parts: Parts, fork: Fork, slot: Slot) -> ValueType:
        combinations = 1
        for each in (*parts.taken, *parts.forks):
            combinations *= len(each.node.keywords[each.keyword])
        if combinations > limits.SCHEMA_OPTIONS:
            return self.read(self._flattener.abandon(parts, "it has too many combinations"), slot)
        ways = self._flattener.take(parts, fork)
        options = [self.read(way, slot) for way in ways]
        if fork.keyword == "anyOf" or len(ways) == 1:
            return any_of(options)
        return one_of(fork, options, ways, self._flattener)

    def _unforked(self, parts: Parts, slot: Slot) -> ValueType:
        if parts.enumeration:
            self._flattener.spend(len(parts.enumeration) // 4, parts.nodes[0])
        types = parts.meant_types
        if types == EVERY_TYPE and not parts.uses(_ARRAY_COUNTS):
            return constrain_number(constrain_text(ANY, parts), parts)
        kinds = [kind for kind, own in KIND_TYPES.items() if types & own]
        if Kind.NUMBER in kinds:
            whole = "fraction" not in types
            kinds = [kind for kind in kinds if kind is not (Kind.NUMBER if whole else Kind.INTEGER)]
        options = [self._of_kind(kind, parts, slot) for kind in kinds]
        if len(options) == 1 and "null" not in types:
            return options[0]
        return any_of([*options, ONLY_NULL if "null" in types else NOTHING])

    def _of_kind(self, kind: Kind, parts: Parts, slot: Slot) -> ValueType:
        if kind is Kind.OBJECT:
            return self._object(parts, slot)
        if kind is Kind.LIST:
            return self._list(parts, slot)
        value = ValueType(kind)
        if parts.enumeration is not None:
            listed = [member for type_name, member in parts.enumeration if type_name in KIND_TYPES[kind]]
            value = replace(value, choices=tuple(map(Choice, listed)))
        if kind is Kind.BOOLEAN:
            return value
        return constrain_text(value, parts) if kind is Kind.TEXT else constrain_number(value, parts)

    def _object(self, parts: Parts, slot: Slot) -> ValueType:
        layout = layout_of(parts, self._flattener)
        if layout.members or layout.others is None:
            return ValueType(Kind.OBJECT, concept=self._concept_of(parts, slot))
        item = self.read(self._flattener.flatten(layout.others), slot)
        return ValueType(Kind.OBJECT, item=None if item == ANY else item)

    def _list(self, parts: Parts, slot: Slot) -> ValueType:
        most = least_count(parts, "maxItems")
        schemas: list[Node] = []
        for node in parts.nodes:
            own, most = _item_schemas(node, most)
            schemas += own
        return ValueType(
            Kind.LIST,
            item=self.read(self._flattener.flatten(schemas), slot),
            min_items=greatest_count(parts, "minItems"),
            max_items=most,
            unique=any(parts.values("uniqueItems")),
            demands_array=True,
        )


def _item_schemas(node: Node, most: int | None) -> tuple[list[Node], int | None]:
    """The schemas of every item, and the greatest count. A tuple is enforced where its items are alike."""
    first, rest = ("prefixItems", "items") if "prefixItems" in node.keywords else ("items", "additionalItems")
    leading = node.keywords.get(first)
    if not isinstance(leading, list):
        return ([] if leading is None else [node["items"]]), most
    if node.keywords.get(rest) is False:
        most = len(leading) if most is None else min(most, len(leading))
    # Drafts before 2020-12 apply `items` to the leading items too, so it always counts.
    ends = most is not None and most <= len(leading) and not isinstance(node.keywords.get(rest), dict)
    alike = leading if ends else [*leading, node.keywords.get(rest)]
    if leading and all(repr(schema) == repr(leading[0]) for schema in alike):
        return [node[first]["0"]], most
    node.skip(first, "its items differ by position")
    if isinstance(node.keywords.get(rest), dict | list):
        node.skip(rest, "its items differ by position")
    return [], most


def _is_oversized(value: ValueType) -> bool:
    """Types share their parts, so a short schema can stand for a tree that no later stage could walk."""
    waiting = [value]
    for _ in range(limits.SCHEMA_OPTIONS * 4):
        if not waiting:
            return False
        value = waiting.pop()
        waiting += value.options if value.item is None else [value.item]
    return True
