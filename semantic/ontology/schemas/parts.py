"""A schema as the flat list of all that one value must satisfy, with `$ref` and `allOf` followed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import Json, Text

from .keywords import CHOOSING, EVERY_TYPE, OF_ARRAYS, OF_OBJECTS, TYPES, type_names
from .nodes import Listed, Node
from .references import References

_JOINING = frozenset({"$ref", "allOf"})


class Fork(NamedTuple):
    """An `anyOf` or a `oneOf`."""

    node: Node
    keyword: str

    @property
    def branches(self) -> list[Node]:
        return list(self.node[self.keyword])

    def skip(self, why: str) -> None:
        self.node.skip(self.keyword, why)


@dataclass(frozen=True)
class Parts:
    nodes: tuple[Node, ...] = ()
    """Outermost first."""
    taken: frozenset[Fork] = frozenset()
    """The forks that are dealt with: their chosen branch is among the nodes."""
    incomplete: bool = False
    """Whether something was left unread, which may declare more fields."""

    @cached_property
    def key(self) -> object:
        """Equal for schemas that differ only in their words and in the way that leads to them."""
        return frozenset(node for node in self.nodes if node.keywords.keys() - _JOINING), self.taken, self.incomplete

    def having(self, keyword: str) -> list[Node]:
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
        """What every `enum` and `const` allows, or None where any value may do."""
        listings = [listing for node in self.nodes for listing in node.listings]
        return reduce(_common_members, listings) if listings else None

    @cached_property
    def types(self) -> frozenset[str]:
        """The types that `type`, `enum` and `const` allow."""
        types = EVERY_TYPE
        for node in self.having("type"):
            names = type_names(node.keywords["type"]) + ["null"] * ("nullable" in node.keywords)
            types &= frozenset().union(*(TYPES[name] for name in names))
        return types if self.enumeration is None else types & {kind for kind, _ in self.enumeration}

    @property
    def meant_types(self) -> frozenset[str]:
        """An author who gives `properties` or `items` and no type means an object or an array."""
        implied = {name for name, keywords in (("object", OF_OBJECTS), ("array", OF_ARRAYS)) if self.uses(keywords)}
        return frozenset(implied) if implied and self.types == EVERY_TYPE else self.types

    @property
    def wraps_nullable(self) -> bool:
        """OpenAPI 3.0 authors put `nullable` around a reference, to add null to what it allows."""
        wrappers = self.having("nullable")
        return any(not node.keywords.keys().isdisjoint((*_JOINING, *CHOOSING)) for node in wrappers)


def _common_members(one: list[Listed], other: list[Listed]) -> list[Listed]:
    known = set(other)
    return [member for member in one if member in known]


class Flattener:
    """Makes Parts, and refuses a schema whose combinations outgrow it."""

    def __init__(self, references: References) -> None:
        self.references = references
        self._seen: set[Node] = set()
        self._steps = 0

    def flatten(self, schemas: Iterable[Node], onto: Parts | None = None) -> Parts:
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
        return Parts(tuple(nodes), onto.taken, incomplete)

    def take(self, parts: Parts, fork: Fork) -> list[Parts]:
        """The parts with each of the fork's branches in turn."""
        rest = replace(parts, taken=parts.taken | {fork})
        for branch in fork.branches:
            # A subtype repeats its base, and the base lists its subtypes: the choice is already made.
            if "$ref" in branch.keywords and self.references.target(branch) in parts.nodes:
                fork.skip("one of its options contains it")
                return [self.flatten([branch], rest)]
        return [self.flatten([branch], rest) for branch in fork.branches]

    def abandon(self, parts: Parts, why: str) -> Parts:
        """The parts without their forks."""
        for fork in parts.forks:
            fork.skip(why)
        return Parts(parts.nodes, parts.taken.union(parts.forks), incomplete=True)

    def alternatives(self, parts: Parts) -> list[Parts]:
        """Every way through the forks that leaves an object possible."""
        ways: list[Parts] = []
        waiting = [parts]
        for _ in range(limits.SCHEMA_OPTIONS):
            if not waiting:
                return ways
            way = waiting.pop()
            if "object" in way.meant_types and way.forks:
                waiting += self.take(way, way.forks[0])[::-1]
            elif "object" in way.meant_types:
                ways.append(way)
        return [self.abandon(parts, "it has too many combinations")]

    def spend(self, steps: int, node: Node) -> None:
        self._steps += steps
        if self._steps > limits.SCHEMA_STEPS + limits.SCHEMA_STEPS_EACH * len(self._seen):
            detail = f"the $ref, allOf, anyOf and oneOf around {node.place} combine in too many ways to be read"
            raise SemanticError("too-large", detail, node.source.file)
