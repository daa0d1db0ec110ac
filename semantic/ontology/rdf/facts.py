"""What a property, a restriction or a shape says about a field, and how such statements combine."""

from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple, TypeAlias, TypeVar

from semantic import units
from semantic.model import Field, Kind, Unenforceable, ValueType
from semantic.model.ontology import UNNAMED

from ..faults import says_difference
from ..narrowing import ANYTHING, both, converted, least_of, unit_conversion
from .graph import Graph, Node
from .hierarchy import Hierarchy
from .term_reader import words

_Names: TypeAlias = tuple[str, ...]
_Item = TypeVar("_Item")


class Some(NamedTuple):
    """A qualified cardinality: how many of a field's values are of this type."""

    value: ValueType
    least: int = 1
    most: int | None = None
    is_partial: bool = False
    """Whether it is known to leave room for other values. If not, it may be all that says what the field holds."""


class Facts(NamedTuple):
    value: ValueType = ANYTHING
    """Of one value. Further statements can only narrow it."""
    limits: ValueType = ANYTHING
    """The stated bounds and lengths, apart from the datatype's own, since they are in the field's unit."""
    least: int = 0
    most: int | None = None
    some: tuple[Some, ...] = ()
    units: tuple[str, ...] = ()
    quantity_kinds: tuple[str, ...] = ()
    default: Node | None = None
    name: str | None = None
    exported: Field | None = None
    """The parts that only an export's annotations hold. Such a statement is complete, and inherits nothing."""
    usual_limits: ValueType = ANYTHING
    """The property's own, each of which gives way to a class's."""
    lost: tuple[Unenforceable, ...] = ()
    """What can't be enforced of each value."""
    is_rechecked: bool = False
    """Whether a shape's constraint repeats its facets, for values of a kind that can't have them."""
    has_stray_bounds: bool = False
    """Whether it inherits bounds in a unit that can't be converted to its own."""

    @property
    def overridable(self) -> object:
        """The part that a subclass's statement overrides."""
        return self.limits, self.units, self.quantity_kinds, self.default, self.name


NO_FACTS = Facts()
FURTHER_KINDS = Some(ANYTHING, 0)
"""Ends a field's kinds where it has more. Large ontologies inherit hundreds of part-of restrictions on each class."""
_MOST_KINDS = 4


class Merger:
    def __init__(self, graph: Graph, hierarchy: Hierarchy) -> None:
        self._graph, self._spend, self._hierarchy = graph, graph.spend, hierarchy
        self.intersections: dict[str, tuple[str, ...]] = {}
        """The unnamed classes that were made for values of several classes, with those."""

    def narrow(self, far: ValueType, near: ValueType) -> ValueType:
        return both(far, near, self._is_a, self._spend, self._meet)

    def whole(self, facts: Facts) -> ValueType:
        """The type of one value, with its limits."""
        return self.narrow(facts.value, _overlay_limits(facts.usual_limits, facts.limits))

    def _is_a(self, iri: str, ancestor: str) -> bool:
        is_a = self._hierarchy.is_a
        if ancestor in self.intersections:
            return all(is_a(iri, each) for each in self.intersections[ancestor])
        return iri == ancestor or is_a(iri, ancestor)

    def _meet(self, first: str, second: str) -> str:
        parts: list[str] = []
        for part in (each for iri in (first, second) for each in self.intersections.get(iri, (iri,))):
            if not any(self._is_a(kept, part) for kept in parts):
                parts = [*(kept for kept in parts if not self._is_a(part, kept)), part]
        self._spend(len(parts) ** 2)
        iri = UNNAMED + blake2b(" ".join(sorted(parts)).encode(errors="replace"), digest_size=8).hexdigest()
        self.intersections.setdefault(iri, tuple(parts))
        self._hierarchy.include(iri, *parts)
        return iri

    def together(self, *statements: Facts) -> Facts:
        """Statements that are equally near: all of them hold."""
        merged = NO_FACTS
        for facts in statements:
            if merged is NO_FACTS or facts is NO_FACTS:
                merged = facts if merged is NO_FACTS else merged
                continue
            few = len(merged.some) + len(facts.some) <= _MOST_KINDS
            self._spend(len(merged.some) // 100)
            facts = self.in_unit_of(facts, merged)
            merged = self._merge(
                merged,
                facts,
                self.narrow(merged.limits, facts.limits),
                self._add_some(merged.some, facts.some) if few else merged.some + facts.some,
                _joined(merged.units, facts.units),
                _joined(merged.quantity_kinds, facts.quantity_kinds),
            )
        return merged

    def overlay(self, far: Facts, near: Facts, iri: str = "") -> Facts:
        """The nearer statement's unit and default override the farther one's. `iri` is their property."""
        if far is NO_FACTS or near is NO_FACTS:
            return near if far is NO_FACTS else far
        if near.exported:
            return near
        far = self.in_unit_of(far, near, iri)
        limits, some = self.narrow(far.limits, near.limits), self._overlay_some(far, near)
        return self._merge(far, near, limits, some, near.units or far.units, near.quantity_kinds or far.quantity_kinds)

    def in_unit_of(self, facts: Facts, other: Facts, iri: str = "") -> Facts:
        """A bound keeps the unit that it was written in, so its number changes with the field's unit."""
        if not (facts.units and other.units) or facts.units[0] == other.units[0]:
            return facts
        difference = says_difference(facts.quantity_kinds + other.quantity_kinds) or self._is_difference(iri)
        conversion = unit_conversion(facts.units[0], other.units[0], difference=difference)
        if conversion is None:
            usual, stated = facts.usual_limits, other.limits
            is_left = (usual.minimum and not stated.minimum) or (usual.maximum and not stated.maximum)
            is_stray = bool(is_left or facts.limits.minimum or facts.limits.maximum)
            limits, usual = (replace(each, minimum=None, maximum=None) for each in (facts.limits, usual))
            return facts._replace(
                limits=limits, usual_limits=usual, has_stray_bounds=facts.has_stray_bounds or is_stray
            )
        # The bounds of a datatype such as xsd:byte are on the number as it is written.
        is_measured = facts.value.choices or facts.value.kind is Kind.UNION
        return facts._replace(
            value=converted(facts.value, conversion) if is_measured else facts.value,
            limits=converted(facts.limits, conversion),
            usual_limits=converted(facts.usual_limits, conversion),
            some=tuple(each._replace(value=converted(each.value, conversion)) for each in facts.some),
        )

    def _is_difference(self, iri: str) -> bool:
        said = words(self._graph, iri)
        names = (said["name"], *(label.value for label in said["labels"]))
        descriptions = [text.value for text in said["descriptions"]] or [""]
        return any(units.temperature_sense(names, text) is units.Sense.DIFFERENCE for text in descriptions)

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
            near.usual_limits if far.usual_limits is ANYTHING else far.usual_limits,
            _joined(far.lost, near.lost),
            far.is_rechecked or near.is_rechecked,
            far.has_stray_bounds or near.has_stray_bounds,
        )

    def _overlay_some(self, far: Facts, near: Facts) -> tuple[Some, ...]:
        if not far.some or not near.some or far.some is near.some:
            return near.some or far.some
        if 1 in (far.most, near.most):
            return self._add_some(far.some, near.some)
        if far.some[-1] == FURTHER_KINDS:
            return far.some
        if len(far.some) + len(near.some) > _MOST_KINDS:
            return (*(far.some + near.some)[:_MOST_KINDS], FURTHER_KINDS)
        return self._add_some(far.some, near.some)

    def _add_some(self, known: tuple[Some, ...], new: tuple[Some, ...]) -> tuple[Some, ...]:
        for added in new:
            kept = []
            for other in known:
                narrow, broad = (other, added) if self._stands_for(other, added) else (added, other)
                if narrow is other or self._stands_for(narrow, broad):
                    added = narrow._replace(least=max(other.least, added.least), most=least_of(other.most, added.most))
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


def _joined(first: tuple[_Item, ...], second: tuple[_Item, ...]) -> tuple[_Item, ...]:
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
