"""Proposes casts, conversions of units and arithmetic that give a wanted number."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, permutations

from semantic import units
from semantic.model import Json
from semantic.model.pointers import Pointer, format_pointer
from semantic.rules import Rounding
from semantic.rules.rounding import rounded

from .program import Candidate
from .scopes import Column, Input, Scope, mapped
from .values import ABSENT, FAILS, is_number

_DIGITS = re.compile(r"-?(?:0|[1-9][0-9]{0,40})(?:\.[0-9]{1,40})?")
_SCALES = [Fraction(base) ** sign for base in (10, 100, 1000, 10**4, 10**6, 10**9, 60, 3600, 1024) for sign in (1, -1)]
# Units whose ratio is no scale above. Of two pairs with one ratio, the examples can't show which is meant.
_UNITS = ("kg g lb oz", "m cm mm km inch ft mi", "°C °F K", "L US_gal", "km/h m/s mph", "Pa bar psi", "d h min s")
_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "*": operator.mul,
    "-": operator.sub,
    "/": operator.truediv,
}
_TOTALS: dict[str, Callable[[list[Fraction]], Json]] = {"sum(a)": sum, "max(a)": max, "min(a)": min}
_MOST_OPERANDS = 16
_ZERO = Fraction(0)

_Linear = tuple[dict[str, Json], Fraction, Fraction, float]
"""A rule's keys, its scale, its offset and its cost."""
_CAST: _Linear = {}, Fraction(1), _ZERO, 0.1


def amount_of(value: Json) -> Fraction | None:
    """Of a number, or of its digits as text."""
    if isinstance(value, str):
        return Fraction(value) if _DIGITS.fullmatch(value) else None
    return units.exact(value) if is_number(value) else None


class NumberSearch:
    """For one of the receiver's places, whose values show how it writes a number."""

    def __init__(self, scope: Scope, wanted: Column) -> None:
        self._scope, self._wanted = scope, [amount_of(value) for value in wanted]
        written = [value for value, amount in zip(wanted, self._wanted, strict=True) if amount is not None]
        places = [len(_digits(value).partition(".")[2]) for value in written] or [0]
        self._is_text = any(isinstance(value, str) for value in written)
        is_padded = any(isinstance(value, str) and "." in value and value.endswith("0") for value in written)
        self._fewest, self._most = min(places) * is_padded, max(places)
        self._is_even = self._is_text and min(places) == self._most > 0
        self._numbers = [(each, list(map(amount_of, each.column))) for each in scope.inputs]
        self._numbers = [(each, column) for each, column in self._numbers if any(n is not None for n in column)]

    def conversions(self, row: int) -> Iterator[Candidate]:
        if self._wanted[row] is None:
            return
        for source, column in self._numbers:
            if (sent := column[row]) is None:
                continue
            for keys, scale, offset, cost in _CAST, *_conversions(), *self._line(column):
                if self._is_near(sent * scale + offset, row) and (not keys or self._has_evidence(column)):
                    exact = [_failing(value, n, scale, offset) for value, n in zip(source.column, column, strict=True)]
                    yield from self._finished(Candidate((source.pointer,), keys, exact, cost, source.when))

    def formulas(self, row: int) -> Iterator[Candidate]:
        if not self._wanted[row] or len(set(self._wanted) - {None}) < 3:
            return
        varying = [(each, column) for each, column in self._numbers if not each.when and len(set(column)) > 2]
        operands = [each for each in varying if each[1][row]][:_MOST_OPERANDS]
        for sign, apply in _OPERATORS.items():
            for (one, left), (other, right) in (combinations if sign in "+*" else permutations)(operands, 2):
                if self._is_near(apply(left[row] or _ZERO, right[row] or _ZERO), row):
                    exact = _combined(apply, left, right, one, other)
                    yield from self._computed(f"a {sign} b", (one.pointer, other.pointer), exact, ())
        for view in self._scope.views:
            keys = [key for item in view.items[row][:1] for key in item if amount_of(item[key]) is not None]
            terms: list[tuple[tuple[Pointer, ...], str]] = [((key,), each) for key in keys for each in _TOTALS]
            terms += [(pair, "sum(a * b)") for pair in combinations(keys[:_MOST_OPERANDS], 2)]
            terms += [((key,), "count(a)") for key in keys[:1]]
            for pointers, formula in terms:
                total = partial(_total, formula, pointers)
                if (value := mapped([view.items[row]], total)[0]) is not FAILS and self._is_near(value, row):
                    exact = mapped([items or ABSENT for items in view.items], total)
                    yield from self._computed(formula, pointers, exact, view.when)

    def _computed(self, formula: str, pointers: tuple[Pointer, ...], exact: Column, when: Json) -> Iterator[Candidate]:
        keys = {"from": dict(zip("ab", map(format_pointer, pointers), strict=False)), "compute": formula}
        return self._finished(Candidate(pointers, keys, exact, 1.0 + 0.1 * len(when), when))

    def _pairs(self, column: list[Fraction | None]) -> list[tuple[Fraction, Fraction]]:
        both = zip(column, self._wanted, strict=True)
        return list(dict.fromkeys((sent, wanted) for sent, wanted in both if sent is not None and wanted is not None))

    def _has_evidence(self, column: list[Fraction | None]) -> bool:
        return len([pair for pair in self._pairs(column) if all(pair)]) >= 2

    def _line(self, column: list[Fraction | None]) -> Iterator[_Linear]:
        """Any scale and offset that four values bear out exactly."""
        points = list(dict(self._pairs(column)[:20]).items())[:4]
        if len(points) == 4 and (scale := (points[1][1] - points[0][1]) / (points[1][0] - points[0][0])):
            offset = points[0][1] - scale * points[0][0]
            if all(sent * scale + offset == wanted for sent, wanted in points) and (scale != 1 or offset):
                keys = {"scale": _written(scale), "offset": _written(offset)}
                yield {key: each for key, each in keys.items() if each != (key == "scale")}, scale, offset, 0.9

    def _is_near(self, exact: Fraction, row: int) -> bool:
        wanted = self._wanted[row]
        return wanted is not None and abs(exact - wanted) < Fraction(1, 10**self._most) + abs(wanted) / 10**14

    def _finished(self, exact: Candidate) -> Iterator[Candidate]:
        """Rounded and written as the receiver's values are. Where several roundings fit, there is none."""
        pairs = [(got, self._wanted[row]) for row, got in enumerate(exact.outputs) if isinstance(got, Fraction)]
        near = [(got, wanted) for got, wanted in pairs if wanted is not None and abs(got - wanted) < 1]
        inexact = [(got, wanted) for got, wanted in near if abs(got - wanted) > abs(wanted) / 10**14]
        step = Fraction(1, 10**self._most)
        ways = [way for way in Rounding if all(rounded(got, step, way) == wanted for got, wanted in inexact)]
        way = ways[0] if len(inexact) > 1 and len(ways) == 1 else None
        keys: dict[str, Json] = {"round": way.value} if way else {}
        # A receiver whose digits are always as many may round or refuse more.
        is_fixed = bool(way) or self._is_even or (exact.keys and not self._most)
        keys |= {"places": self._most} if is_fixed else {}
        if self._is_text and self._fewest != keys.get("places", 0):
            keys["min_places"] = self._fewest
        keys["cast"] = "text" if self._is_text else "number"
        outputs = mapped(exact.outputs, lambda number: self._write(number, way, step if is_fixed else None))
        yield Candidate(exact.sources, exact.keys | keys, outputs, exact.cost + 0.2 * bool(way), exact.when)

    def _write(self, number: Fraction, way: Rounding | None, step: Fraction | None) -> Json:
        number = rounded(number, step, way)
        if step and number % step:
            return FAILS
        if not self._is_text:
            return units.with_all_digits(number)
        whole, _, fraction = _digits(units.with_all_digits(number)).partition(".")
        return f"{whole}.{fraction.ljust(self._fewest, '0')}".removesuffix(".")


@cache
def _conversions() -> list[_Linear]:
    found = {(scale, Fraction(0)): ({"scale": _written(scale)}, 0.4) for scale in (*_SCALES, Fraction(-1))}
    for one, other in (pair for names in _UNITS for pair in permutations(names.split(), 2)):
        conversion = units.conversion(units.read_unit(one), units.read_unit(other))
        found.setdefault((conversion.scale, conversion.offset), ({"from_unit": one, "to_unit": other}, 0.6))
    return [(keys, scale, offset, cost) for (scale, offset), (keys, cost) in found.items()]


def _failing(value: Json, amount: Fraction | None, scale: Fraction, offset: Fraction) -> Json:
    return value if value is ABSENT else FAILS if amount is None else amount * scale + offset


def _combined(apply: Json, left: Column, right: Column, one: Input, other: Input) -> Column:
    is_sent = (a is not ABSENT or b is not ABSENT for a, b in zip(one.column, other.column, strict=True))
    pairs = [pair if sent else ABSENT for sent, pair in zip(is_sent, zip(left, right, strict=True), strict=True)]
    return mapped(pairs, lambda pair: apply(*pair))


def _total(formula: str, pointers: tuple[Pointer, ...], items: list[dict[Pointer, Json]]) -> Json:
    if formula == "count(a)":
        return Fraction(sum(pointers[0] in item for item in items))
    rows: list[list[Json]] = [[amount_of(item[pointer]) for pointer in pointers] for item in items]
    return _TOTALS.get(formula, sum)([math.prod(factors, start=Fraction(1)) for factors in rows])


def _digits(value: Json) -> str:
    if isinstance(value, str):
        return value
    text = format(Decimal(str(value)), "f")
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _written(number: Fraction) -> Json:
    plain = units.plain(number)
    return plain if units.exact(plain) == number else f"{number.numerator}/{number.denominator}"
