"""Tuples and maps whose values differ by position or key in their unit, their labels or their kind of object."""

from collections.abc import Sequence
from typing import TypeAlias

from semantic.model import Dialect, Pattern

from .flattening import Parts
from .nodes import SchemaNode, pattern_error

SchemasByPlace: TypeAlias = dict[int | Pattern | None, list[SchemaNode]]
"""The last is for every other position or key."""


def by_position(parts: Parts) -> SchemasByPlace:
    """Empty for a list that is no tuple."""
    lists = [_positions(node) for node in parts.nodes]
    length = max((len(leading) for leading, _ in lists), default=0)
    if not length:
        return {}
    places: SchemasByPlace = {
        index: [each for leading, rest in lists for each in (leading[index : index + 1] or rest)]
        for index in range(length)
    }
    return places | {None: [each for _, rest in lists for each in rest]}


def _positions(node: SchemaNode) -> tuple[list[SchemaNode], list[SchemaNode]]:
    first, rest = ("prefixItems", "items") if "prefixItems" in node.keywords else ("items", "additionalItems")
    if not isinstance(node.keywords.get(first), list):
        return [], [node["items"]] if "items" in node.keywords else []
    return list(node[first]), [node[rest]] if isinstance(node.keywords.get(rest), dict | bool) else []


def by_pattern(parts: Parts, others: Sequence[SchemaNode]) -> SchemasByPlace:
    """`others` are the schemas that the object's layout gives to its undeclared keys."""
    holders = parts.having("patternProperties")
    places: SchemasByPlace = {}
    patterned = [each for node in holders for each in node["patternProperties"] if not pattern_error(each.key)]
    common = [node for node in others if node not in patterned]
    for each in patterned:
        places.setdefault(Pattern(each.key, Dialect.ECMA), [*common]).append(each)
    rest = [node["additionalProperties"] for node in holders if "additionalProperties" in node.keywords]
    return places | {None: [*common, *rest]}


def patterned_for(parts: Parts, name: str) -> list[SchemaNode]:
    """The schemas of the patterns that a declared key matches."""
    patterned = (each for node in parts.having("patternProperties") for each in node["patternProperties"])
    return [each for each in patterned if not pattern_error(each.key) and _matches(each.key, name)]


def _matches(pattern: str, name: str) -> bool:
    try:
        return Pattern(pattern, Dialect.ECMA).matches(name)
    except TimeoutError:
        return False
