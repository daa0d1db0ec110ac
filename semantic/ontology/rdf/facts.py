"""What a property, a restriction or a shape says about a field, and how such statements combine."""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

from semantic.model import Field, ValueType

from ..narrowing import ANYTHING, both, least_of
from .graph import Graph, Node
from .hierarchy import Hierarchy

_Names: TypeAlias = tuple[str, ...]


class Some(NamedTuple):
    """A qualified cardinality: how many of a field's values are of this type."""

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
    """The parts that only an export's annotations hold. Such a statement is complete, and inherits nothing."""

    @property
    def overridable(self) -> object:
        """The part that a subclass's statement overrides."""
        return self.limits, self.units, self.quantity_kinds, self.default, self.name


NO_FACTS = Facts()
MANY_KINDS = (Some(ANYTHING, 0),)
"""Stands for more kinds than we follow. Large ontologies inherit hundreds of part-of restrictions on each class."""
_MOST_KINDS = 4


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
            few = len(merged.some) + len(facts.some) <= _MOST_KINDS
            self._spend(len(merged.some) // 100)
            merged = self._merge(
                merged,
                facts,
                self.narrow(merged.limits, facts.limits),
                self._add_some(merged.some, facts.some) if few else merged.some + facts.some,
                _joined(merged.units, facts.units),
                _joined(merged.quantity_kinds, facts.quantity_kinds),
            )
        return merged

    def overlay(self, far: Facts, near: Facts) -> Facts:
        """The nearer statement's unit, default and bounds each override the farther one's."""
        if far is NO_FACTS or near is NO_FACTS:
            return near if far is NO_FACTS else far
        if near.exported:
            return near
        limits, some = _overlay_limits(far.limits, near.limits), self._overlay_some(far, near)
        return self._merge(far, near, limits, some, near.units or far.units, near.quantity_kinds or far.quantity_kinds)

    def _merge(
        self, far: Facts, near: Facts, limits: ValueType, some: tuple[Some, ...], units: _Names, kinds: _Names
    ) -> Facts:
        return Facts(
            self.narrow(far.value, near.value),
            limits,
            max(far.least, near.least),
            least_of(far.most, near.most),
            some,
            units,
            kinds,
            far.default if near.default is None else near.default,
            far.name if near.name is None else near.name,
            near.exported or far.exported,
        )

    def _overlay_some(self, far: Facts, near: Facts) -> tuple[Some, ...]:
        if not far.some or not near.some or far.some is near.some:
            return near.some or far.some
        too_many = len(far.some) + len(near.some) > _MOST_KINDS or far.some is MANY_KINDS or near.some is MANY_KINDS
        if too_many:
            return near.some if 1 in (far.most, near.most) else MANY_KINDS
        return self._add_some(far.some, near.some)

    def _add_some(self, known: tuple[Some, ...], new: tuple[Some, ...]) -> tuple[Some, ...]:
        for added in new:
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


def _joined(first: _Names, second: _Names) -> _Names:
    return tuple(dict.fromkeys(first + second)) if first and second else first or second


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
