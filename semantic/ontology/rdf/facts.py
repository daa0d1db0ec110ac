"""What a property, a restriction or a shape says about a field, and how such statements combine."""

from dataclasses import replace
from typing import NamedTuple

from semantic.model import Field, ValueType

from ..narrowing import ANYTHING, both, least_of
from .graph import Graph, Node
from .hierarchy import Hierarchy


class Some(NamedTuple):
    """So many of a field's values are of this concept, or are this value."""

    value: ValueType
    least: int = 1
    most: int | None = None


class Facts(NamedTuple):
    value: ValueType = ANYTHING
    """Of one value. Further statements can only narrow it."""
    limits: ValueType = ANYTHING
    """The stated bounds and lengths, apart from the datatype's own, since a nearer class's replace them."""
    least: int = 0
    most: int | None = None
    some: tuple[Some, ...] = ()
    units: tuple[str, ...] = ()
    quantity_kinds: tuple[str, ...] = ()
    default: Node | None = None
    name: str | None = None
    exported: Field | None = None
    """What only an export's annotations say. Such a statement is complete, and inherits nothing."""


NO_FACTS = Facts()


class Merger:
    def __init__(self, graph: Graph, hierarchy: Hierarchy) -> None:
        self._spend, self._is_a = graph.spend, hierarchy.is_a

    def narrow(self, far: ValueType, near: ValueType) -> ValueType:
        return both(far, near, self._is_a, self._spend)

    def whole(self, facts: Facts) -> ValueType:
        """The type of one value, with its limits."""
        return self.narrow(facts.value, facts.limits)

    def together(self, *statements: Facts) -> Facts:
        """Statements that are equally near: all of them hold."""
        merged = NO_FACTS
        for facts in statements:
            if merged is NO_FACTS or facts is NO_FACTS:
                merged = facts if merged is NO_FACTS else merged
                continue
            limits = self.narrow(merged.limits, facts.limits)
            units, kinds = merged.units + facts.units, merged.quantity_kinds + facts.quantity_kinds
            merged = self._merge(merged, facts, limits, tuple(dict.fromkeys(units)), tuple(dict.fromkeys(kinds)))
        return merged

    def overlay(self, far: Facts, near: Facts) -> Facts:
        """The nearer statement's unit, default and each of its bounds beat the farther one's."""
        if far is NO_FACTS or near is NO_FACTS:
            return near if far is NO_FACTS else far
        if near.exported:
            return near
        limits = _overlay_limits(far.limits, near.limits)
        return self._merge(far, near, limits, near.units or far.units, near.quantity_kinds or far.quantity_kinds)

    def _merge(
        self, far: Facts, near: Facts, limits: ValueType, units: tuple[str, ...], kinds: tuple[str, ...]
    ) -> Facts:
        return Facts(
            self.narrow(far.value, near.value),
            limits,
            max(far.least, near.least),
            least_of(far.most, near.most),
            self._add_some(far.some, near.some),
            units,
            kinds,
            far.default if near.default is None else near.default,
            far.name if near.name is None else near.name,
            near.exported or far.exported,
        )

    def _add_some(self, known: tuple[Some, ...], new: tuple[Some, ...]) -> tuple[Some, ...]:
        for added in new:
            self._spend(len(known) // 10)
            kept = []
            for other in known:
                narrow, broad = (other, added) if self._stands_for(other, added) else (added, other)
                if narrow is other or self._stands_for(narrow, broad):
                    added = Some(narrow.value, max(other.least, added.least), least_of(other.most, added.most))
                else:
                    kept.append(other)
            known = (*kept, added)
        return known

    def _stands_for(self, narrow: Some, broad: Some) -> bool:
        """`some Wheel` stands for `some Part`, but `exactly 1 SpareWheel` does not for `exactly 5 Wheel`."""
        own, other = narrow.value.concept, broad.value.concept
        if not (own and other) or own == other:
            return narrow.value == broad.value
        return broad.most in (None, 1) and broad.least <= narrow.least and self._is_a(own, other)


def _overlay_limits(far: ValueType, near: ValueType) -> ValueType:
    if far is ANYTHING or near is ANYTHING:
        return near if far is ANYTHING else far
    return replace(
        near,
        minimum=near.minimum or far.minimum,
        maximum=near.maximum or far.maximum,
        min_length=near.min_length or far.min_length,
        max_length=far.max_length if near.max_length is None else near.max_length,
    )
