"""Steps for single values. `Leaf` is complete; its subclasses answer the common cases sooner, and agree with it."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from semantic.errors import SemanticError
from semantic.model import Json, Kind, Scalar, ValueType
from semantic.model.text_formats import FORMATS
from semantic.model.wording import show
from semantic.units import Conversion, Sense, exact

from .judging import NUMBERS, read
from .scaling import UNCHANGED
from .sides import Side
from .trail import Actor, Place, Trail
from .transfer import Transfer

# Below this, every integer is a double, and six decimal places fit in a double's 15 safe digits.
_QUICK_RANGE = Fraction(10**15)
_SIX_PLACES_RANGE = 1e9


class Leaf(Actor):
    """Without a transfer, it judges for the sender alone."""

    __slots__ = ("difference", "sender", "transfer")
    converts_value = True

    def __init__(self, sender: Side, transfer: Transfer | None) -> None:
        self.sender, self.transfer = sender, transfer
        self.difference = (
            transfer.scaling.reads_differences
            if transfer
            else sender.holds_temperatures and sender.sense is Sense.DIFFERENCE
        )

    def translate(self, value: Json) -> Json:
        reading = read(self.sender, value, difference=self.difference)
        return self.transfer.carry(reading) if self.transfer else value

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        try:
            delivered = self.translate(value)
        except SemanticError as error:
            return trail.refuse_for(at, error)
        if delivered != value:
            if isinstance(value, dict):
                # The change is worded later, when the caller may have altered its object.
                value = f"{show(value['value'])} {value['unit']}"
            elif isinstance(value, NUMBERS) and isinstance(delivered, NUMBERS) and exact(value) == exact(delivered):
                return delivered
            trail.events.append((self, at, value, delivered))
        return delivered

    def describe(self, at: Place, sent: Json, delivered: Scalar) -> Iterable[tuple[Place, str]]:
        assert self.transfer
        own_unit, arrow, their_unit, clues = self.transfer.wording
        before = show(sent) if isinstance(sent, str) else show(sent) + own_unit
        after = show(delivered) if isinstance(delivered, str) else show(delivered) + their_unit
        return ((at, before + arrow + after + clues),)


class MemoLeaf(Leaf):
    """Remembers what short texts became: enumerated words, and quantities such as `2 min`."""

    __slots__ = ("known",)

    def __init__(self, sender: Side, transfer: Transfer | None) -> None:
        super().__init__(sender, transfer)
        self.known = lru_cache(maxsize=256)(super().translate)

    def translate(self, value: Json) -> Json:
        return self.known(value) if type(value) is str and len(value) < 100 else super().translate(value)


class NumberLeaf(MemoLeaf):
    """Converts a bare number in integer arithmetic, where it lies within both sides' bounds."""

    __slots__ = ("add", "converts", "divide", "highest", "lowest", "multiply", "sends_whole", "wants_whole")

    def __init__(self, sender: Side, transfer: Transfer | None, way: Conversion) -> None:
        super().__init__(sender, transfer)
        theirs = transfer.receiver.type if transfer else ValueType()
        self.converts = way != UNCHANGED
        self.sends_whole, self.wants_whole = sender.kind is Kind.INTEGER, theirs.kind is Kind.INTEGER
        self.divide = math.lcm(way.scale.denominator, way.offset.denominator)
        self.multiply, self.add = int(way.scale * self.divide), int(way.offset * self.divide)
        ranges = (_sure_range(sender.type, UNCHANGED), _sure_range(theirs, way))
        self.lowest = _double_within(max(low for low, _ in ranges), math.inf)
        self.highest = _double_within(min(high for _, high in ranges), -math.inf)

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        kind = type(value)
        if not ((kind is int or kind is float) and self.lowest <= value <= self.highest):
            return Leaf.run(self, value, at, trail)
        if kind is int or value.is_integer():
            if not self.converts:
                return int(value)
            top, bottom = int(value) * self.multiply + self.add, self.divide
        elif self.sends_whole:
            return Leaf.run(self, value, at, trail)
        elif not self.converts:
            return Leaf.run(self, value, at, trail) if self.wants_whole else value
        else:
            top, bottom = round(value * 1e6), 1_000_000
            if not (top / 1e6 == value and abs(value) < _SIX_PLACES_RANGE):
                top, bottom = Decimal(repr(value)).as_integer_ratio()
            top, bottom = top * self.multiply + bottom * self.add, bottom * self.divide
        # Dividing Python's integers gives the nearest double.
        delivered = top / bottom if top % bottom else top // bottom
        if type(delivered) is float and (self.wants_whole or not delivered):
            return Leaf.run(self, value, at, trail)
        if delivered != value:
            trail.events.append((self, at, value, delivered))
        return delivered


def _sure_range(declared: ValueType, way: Conversion) -> tuple[Fraction, Fraction]:
    """The sent numbers that surely meet these bounds after `way`. It stays well clear of an exclusive one."""
    edges = [-_QUICK_RANGE, _QUICK_RANGE]
    for end, (bound, inward) in enumerate(((declared.minimum, 1), (declared.maximum, -1))):
        if bound and not isinstance(bound.value, str):
            margin = inward * bound.exclusive * max(abs(bound.value), Fraction(1)) * Fraction(1, 10**9)
            edge = (bound.value + margin - way.offset) / way.scale
            edges[end] = inward * _clamped(edge * inward)
    return edges[0], edges[1]


def _clamped(lower_edge: Fraction) -> Fraction:
    return min(max(lower_edge, -_QUICK_RANGE), 2 * _QUICK_RANGE)


def _double_within(edge: Fraction, inward: float) -> float:
    double = float(edge)
    return double if exact(double) == edge else math.nextafter(double, inward)


class TextLeaf(Leaf):
    """Passes text whose only constraints are formats."""

    __slots__ = ("formats",)

    def __init__(self, sender: Side, transfer: Transfer | None, formats: Iterable[Callable[[str], object]]) -> None:
        super().__init__(sender, transfer)
        self.formats = tuple(formats)

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if type(value) is not str:
            return Leaf.run(self, value, at, trail)
        for fits in self.formats:
            if not fits(value):
                return Leaf.run(self, value, at, trail)
        return value


def leaf_for(sender: Side, transfer: Transfer | None) -> Leaf:
    types = [sender.type, transfer.receiver.type] if transfer else [sender.type]
    if sender.kind is Kind.TEXT and sender.type.choices is not None:
        return MemoLeaf(sender, transfer)
    if transfer and (transfer.retimes or transfer.rule.round):
        return Leaf(sender, transfer)
    if all(each.is_numeric and each.choices is None and not each.multiple_of for each in types):
        with suppress(SemanticError):
            way = transfer.scaling.conversion_from(sender.unit) if transfer else UNCHANGED
            if 1e-100 < way.scale < 1e100 and abs(way.offset) < 1e100:
                return NumberLeaf(sender, transfer, way)
    bare_text = all(each == ValueType(Kind.TEXT, each.nullable, format=each.format) for each in types)
    if bare_text and not (transfer and transfer.reads_text_as_number("0")):
        return TextLeaf(sender, transfer, (FORMATS[name].fits for name in {each.format for each in types} if name))
    return Leaf(sender, transfer)
