"""Steps for single values. `ScalarStep` is complete; its subclasses are fast paths that agree with it."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import floor

from semantic.errors import SemanticError
from semantic.model import Json, Kind, Scalar, ValueType
from semantic.model.content import NUMBERS
from semantic.model.pointers import KeyPath
from semantic.model.text_formats import FORMATS
from semantic.model.wording import show
from semantic.units import Conversion, Sense, Unrounded, exact

from ..constraints import read_scalar
from ..convert import Converter
from ..field_spec import FieldSpec
from ..scaling import UNCHANGED
from ..state import ChangeSource, CheckState

# Below this, every integer is a double, and six decimal places fit in a double's 15 safe digits.
_FAST_RANGE = Fraction(10**15)
_SIX_PLACES_SQUARED = 1e9**2


class ScalarStep(ChangeSource):
    """Without a converter, it checks for the sender only."""

    __slots__ = ("converter", "difference", "sender")
    converts_value = True

    def __init__(self, sender: FieldSpec, converter: Converter | None) -> None:
        self.sender, self.converter = sender, converter
        self.difference = (
            converter.scaling.reads_differences
            if converter
            else sender.holds_temperatures and sender.sense is Sense.DIFFERENCE
        )

    def translate(self, value: Json) -> Json:
        reading = read_scalar(self.sender, value, difference=self.difference)
        delivered = self.converter.convert(reading) if self.converter else value
        # Only a number that the sender wrote keeps more digits than a double has.
        return float(delivered) if type(value) is Unrounded and type(delivered) is Decimal else delivered

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        try:
            delivered = self.translate(value)
        except SemanticError as error:
            return state.reject_for(at, error)
        if delivered != value:
            if isinstance(value, dict):
                # The change is worded later, when the caller may have altered its object.
                value = f"{show(value['value'])} {value['unit']}"
            elif isinstance(value, NUMBERS) and isinstance(delivered, NUMBERS) and exact(value) == exact(delivered):
                return delivered
            state.events.append((self, at, value, delivered))
        return delivered

    def describe(self, at: KeyPath, sent: Json, delivered: Scalar) -> Iterable[tuple[KeyPath, str]]:
        assert self.converter
        own_unit, arrow, their_unit, clues = self.converter.wording
        if isinstance(sent, str):
            own_unit = ""
        if isinstance(delivered, str):
            their_unit = ""
        return ((at, f"{show(sent)}{own_unit}{arrow}{show(delivered)}{their_unit}{clues}"),)


class CachedScalarStep(ScalarStep):
    """Remembers what short texts became: enumerated words, and quantities such as `2 min`."""

    __slots__ = ("known",)

    def __init__(self, sender: FieldSpec, converter: Converter | None) -> None:
        super().__init__(sender, converter)
        self.known = lru_cache(maxsize=256)(super().translate)

    def translate(self, value: Json) -> Json:
        return self.known(value) if type(value) is str and len(value) < 100 else super().translate(value)


class NumberStep(CachedScalarStep):
    """Converts a bare number in integer arithmetic, where it lies within both sides' bounds."""

    __slots__ = (
        "add",
        "add_millionths",
        "converts",
        "divide",
        "divide_millionths",
        "highest",
        "highest_whole",
        "keeps_exact",
        "lowest",
        "lowest_whole",
        "multiply",
        "sends_whole",
        "wants_whole",
    )

    def __init__(self, sender: FieldSpec, converter: Converter | None, conversion: Conversion) -> None:
        super().__init__(sender, converter)
        theirs = converter.receiver.type if converter else ValueType()
        self.converts = conversion != UNCHANGED
        self.keeps_exact = bool(converter and converter.keeps_exact)
        self.sends_whole, self.wants_whole = sender.kind is Kind.INTEGER, theirs.kind is Kind.INTEGER
        self.divide = math.lcm(conversion.scale.denominator, conversion.offset.denominator)
        self.multiply, self.add = int(conversion.scale * self.divide), int(conversion.offset * self.divide)
        self.add_millionths, self.divide_millionths = self.add * 10**6, self.divide * 10**6
        ranges = (_sure_range(sender.type, UNCHANGED), _sure_range(theirs, conversion))
        self.lowest = _double_within(max(low for low, _ in ranges), math.inf)
        self.highest = _double_within(min(high for _, high in ranges), -math.inf)
        self.lowest_whole, self.highest_whole = math.ceil(self.lowest), floor(self.highest)

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        kind = type(value)
        if kind is int and self.lowest_whole <= value <= self.highest_whole:
            if not self.converts:
                return value
            top, bottom = value * self.multiply + self.add, self.divide
        elif kind is float and self.lowest <= value <= self.highest and (not self.sends_whole or value.is_integer()):
            if not self.converts:
                if value.is_integer():
                    return int(value)
                return ScalarStep.run(self, value, at, state) if self.wants_whole else value
            top = floor(value * 1e6 + 0.5)  # `round` takes twice as long.
            if top / 1e6 == value and value * value < _SIX_PLACES_SQUARED:
                top, bottom = top * self.multiply + self.add_millionths, self.divide_millionths
            else:
                top, bottom = self._converted(Decimal(repr(value)))
        elif kind is Unrounded and not self.sends_whole and self.lowest < _roughly(value) < self.highest:
            top, bottom = self._converted(value)
        else:
            return ScalarStep.run(self, value, at, state)
        if top % bottom:
            # Dividing Python's integers gives the nearest double.
            delivered: Json = top / bottom
            if self.wants_whole or not delivered:
                return ScalarStep.run(self, value, at, state)
            if self.keeps_exact:
                delivered = Unrounded(top, bottom)
        else:
            delivered = top // bottom
        if self.converts if kind is Unrounded else delivered != value:
            state.events.append((self, at, value, delivered))
        return delivered

    def _converted(self, number: Decimal | Fraction) -> tuple[int, int]:
        top, bottom = number.as_integer_ratio()
        return top * self.multiply + bottom * self.add, bottom * self.divide


def _roughly(number: Fraction) -> float:
    return number.numerator / number.denominator if abs(number.numerator).bit_length() < 1000 else math.inf


def _sure_range(declared: ValueType, conversion: Conversion) -> tuple[Fraction, Fraction]:
    """The sent numbers that surely meet these bounds after the conversion. It stays well clear of an exclusive one."""
    edges = [-_FAST_RANGE, _FAST_RANGE]
    for end, (bound, inward) in enumerate(((declared.minimum, 1), (declared.maximum, -1))):
        if bound and not isinstance(bound.value, str):
            margin = inward * bound.exclusive * max(abs(bound.value), Fraction(1)) * Fraction(1, 10**9)
            edge = (bound.value + margin - conversion.offset) / conversion.scale
            edges[end] = inward * _clamped(edge * inward)
    return edges[0], edges[1]


def _clamped(lower_edge: Fraction) -> Fraction:
    return min(max(lower_edge, -_FAST_RANGE), 2 * _FAST_RANGE)


def _double_within(edge: Fraction, inward: float) -> float:
    double = float(edge)
    return double if exact(double) == edge else math.nextafter(double, inward)


class TextStep(ScalarStep):
    """Passes text whose only constraints are formats."""

    __slots__ = ("fits", "takes_any")

    def __init__(
        self, sender: FieldSpec, converter: Converter | None, formats: Sequence[Callable[[str], object]]
    ) -> None:
        super().__init__(sender, converter)
        self.fits = formats[0] if len(formats) == 1 else lambda text: all(fits(text) for fits in formats)
        self.takes_any = not formats

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if type(value) is str and (self.takes_any or self.fits(value)):
            return value
        return ScalarStep.run(self, value, at, state)


def scalar_step(sender: FieldSpec, converter: Converter | None) -> ScalarStep:
    types = [sender.type, converter.receiver.type] if converter else [sender.type]
    if sender.kind is Kind.TEXT and sender.type.choices is not None:
        return CachedScalarStep(sender, converter)
    if converter and not converter.is_plain:
        return ScalarStep(sender, converter)
    if all(each.is_numeric and each.choices is None and not (each.multiple_of or each.total_digits) for each in types):
        with suppress(SemanticError):
            conversion = converter.scaling.conversion_from(sender.unit) if converter else UNCHANGED
            if 1e-100 < conversion.scale < 1e100 and abs(conversion.offset) < 1e100:
                return NumberStep(sender, converter, conversion)
    bare_text = all(each == ValueType(Kind.TEXT, each.nullable, format=each.format) for each in types)
    if bare_text and not (converter and converter.reads_text_as_number("0")):
        return TextStep(sender, converter, [FORMATS[name].fits for name in {each.format for each in types} if name])
    return ScalarStep(sender, converter)
