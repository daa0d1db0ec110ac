"""Exact arithmetic on named values, with their units. Python's parser reads a formula; nothing in it is ever run."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.units import Conversion, Unit, conversion, exact, product, read_quantity, read_unit

Values = Mapping[str, Json]
"""A number for each name, or one for each item of a list."""

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_PRODUCTS = (ast.Mult, ast.Div)
_FUNCTIONS = ("abs", "count", "max", "min", "sum")
_GRAMMAR = f'names, numbers, quantities such as "5 kg", + - * /, brackets, and {", ".join(_FUNCTIONS)}'


@dataclass(frozen=True)
class Term:
    value: Callable[[Values], Fraction]
    unit: Unit | None = None
    is_whole: bool = False
    lists: frozenset[str] = frozenset()
    """The names in it that have a value for each item."""
    ratios: tuple[Unit, ...] = ()
    """The units such as % that it is a multiple of. Each stands for a factor that is applied unwritten."""
    factors: tuple[Fraction, ...] = ()
    """The bare numbers that it is a multiple of."""
    is_bare_number: bool = False

    def converted(self, by: Conversion, unit: Unit | None) -> "Term":
        is_whole = self.is_whole and by.scale.denominator == by.offset.denominator == 1
        return Term(lambda values: by.apply(self.value(values)), unit, is_whole, self.lists)


class Formula:
    """
    >>> given = {"net": Term(lambda values: values["net"], read_unit("kg"))}
    >>> gross = Formula('net + "250 g"').term(given)
    >>> gross.value({"net": Fraction(2)}), str(gross.unit)
    (Fraction(9, 4), 'kg')
    """

    def __init__(self, text: str) -> None:
        """Raises `SemanticError` with a detail that follows "the formula"."""
        self.text = text.strip()
        if len(text) > limits.FORMULA_LENGTH:
            raise _bad(f"is longer than {limits.FORMULA_LENGTH} characters")
        try:
            self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError):
            raise _bad(f"can't be read; it may hold {_GRAMMAR}") from None
        calls = [node for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        functions = [call.func for call in calls]
        self.names = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name) and node not in functions}
        self.has_totals = any(map(_is_total, calls))
        if any(_is_total(inner) for call in calls if _is_total(call) for inner in ast.walk(call.args[0])):
            raise _bad("has one total inside another")
        self.divides = any(isinstance(node, ast.Div) for node in ast.walk(self._tree))
        products = [each for each in ast.walk(self._tree) if isinstance(each, ast.BinOp) and type(each.op) in _PRODUCTS]
        operands = [side for each in products for side in (each.left, each.right)]
        self.factors = [each.value for each in operands if isinstance(each, ast.Constant)]
        """The constants that it multiplies or divides by."""
        self.multiplies = bool(products)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def term(self, given: Mapping[str, Term]) -> Term:
        """Raises where it is no formula, or its units don't agree."""
        term = self._term(self._tree, given)
        if term.lists:
            raise _bad(f"has a value of {min(term.lists)} for each item; total them, as in sum({min(term.lists)})")
        return term

    def _term(self, node: ast.expr, given: Mapping[str, Term]) -> Term:
        match node:
            case ast.Name(id=name):
                return replace(given[name], ratios=_ratios(given[name].unit))
            case ast.Constant(value=str() as text):
                return _constant(text)
            case ast.Constant(value=int() | float()):
                return _constant(ast.get_source_segment(self.text, node) or "")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _mapped(operator.neg, self._term(operand, given))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                sides = self._term(left, given), self._term(right, given)
                term = _operation(type(sign), *sides)
                return _as_product(term, type(sign), *sides) if type(sign) in _PRODUCTS else _as_sum(term, sides)
            case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]) if name in _FUNCTIONS:
                terms = [self._term(argument, given) for argument in arguments]
                if name == "count":
                    return _call(name, terms)
                term = _as_sum(_call(name, terms), terms)
                return replace(term, ratios=next((each.ratios for each in terms if each.ratios), ()))
        raise _bad(f"has {ast.get_source_segment(self.text, node)}, and may hold only {_GRAMMAR}")


def _bad(detail: str) -> SemanticError:
    return SemanticError(Code.BAD_RULES, detail)


def _is_total(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and len(node.args) == 1 and ast.unparse(node.func) != "abs"


def _constant(text: str) -> Term:
    try:
        number, unit = read_quantity(text)
    except SemanticError as error:
        raise _bad(f"has {text}: {error.detail}") from None
    term = Term(lambda _: number, unit, number.denominator == 1, ratios=_ratios(unit))
    return replace(term, factors=(abs(number),), is_bare_number=True) if number and not unit else term


def _ratios(unit: Unit | None) -> tuple[Unit, ...]:
    return (unit,) if unit and not unit.dimensions and unit.scale != 1 else ()


def _as_product(term: Term, sign: type, left: Term, right: Term) -> Term:
    """Refuses one that applies a ratio's factor by hand, as `price * rate / 100` does to a rate in %."""
    power = 1 if sign is ast.Mult else -1
    ratios = (*left.ratios, *(product([(each, power)]) for each in right.ratios)) or _ratios(term.unit)
    factors = (*left.factors, *(each**power for each in right.factors))
    if prod(each.scale for each in ratios) == 1:
        return replace(term, factors=factors)
    by_hand = {*factors, prod(factors)}
    for ratio in (*ratios, product([(each, 1) for each in ratios])):
        if ratio.scale in by_hand or (_ratios(term.unit) and 1 / ratio.scale in by_hand):
            raise _scaled_twice((*left.ratios, *right.ratios, ratio)[0])
        if folded := next((each for each in factors if hides_factor(each, ratio.scale) and ratio.scale < 1), None):
            split = f"; if {1 / folded} holds no such factor, divide in smaller steps, as in / 60 / 60"
            raise _scaled_twice((*left.ratios, *right.ratios, ratio)[0], split)
    return replace(term, ratios=ratios, factors=factors)


def hides_factor(number: Fraction, factor: Fraction) -> bool:
    """Whether it is `factor` merged with a whole number, as 1/1200 is 1/100 with 12, and 2000 is 1000 with 2."""
    return (factor / number if factor < 1 else number / factor).denominator == 1


def _as_sum(term: Term, parts: Sequence[Term]) -> Term:
    """Refuses `100 + rate` for a rate in %. `1 + rate` is a plain number again."""
    ratios = next((each.ratios for each in parts if each.ratios), ())
    numbers = [each.factors[0] for each in parts if each.is_bare_number]
    for ratio in ratios:
        if 1 / ratio.scale in numbers:
            raise _scaled_twice(ratio)
    factors = next((each.factors for each in parts if each.factors and not each.is_bare_number), ())
    return replace(term, ratios=() if numbers else ratios, factors=factors)


def _scaled_twice(ratio: Unit, advice: str = "") -> SemanticError:
    return _bad(
        f"scales a value in {ratio} by hand, though 1 {ratio} already counts as {ratio.scale}; leave that factor out,"
        f' as in price * (1 + rate), or write rate / "1 {ratio}" for the bare number{advice}'
    )


def _is_reading(term: Term) -> bool:
    return term.unit is not None and term.unit.zero is not None


def _refuse_readings(*terms: Term) -> None:
    if any(map(_is_reading, terms)):
        raise _bad("may only compare or subtract temperature readings, or move one by a difference, such as Δ°C")


def _mapped(function: Callable[[Fraction], Fraction], term: Term) -> Term:
    _refuse_readings(term)
    return replace(term, value=lambda values: function(term.value(values)))


def _in_unit(term: Term, unit: Unit | None) -> Term:
    if term.unit == unit:
        return term
    if any(each and each.dimensions for each in (term.unit, unit)) and not (term.unit and unit):
        raise _bad(f"puts a bare number with one in {term.unit or unit}; state its unit, by from_unit or as in '5 kg'")
    try:
        return term.converted(conversion(term.unit or read_unit("1"), unit or read_unit("1")), unit)
    except SemanticError as error:
        raise _bad(f"mixes units: {error.detail}") from None


def _operation(sign: type, left: Term, right: Term) -> Term:
    unit = left.unit
    if sign in _PRODUCTS:
        _refuse_readings(left, right)
        if right.unit:
            unit = product([*([(unit, 1)] if unit else []), (right.unit, 1 if sign is ast.Mult else -1)])
    elif unit and _is_reading(left) and not _is_reading(right):
        right = _in_unit(right, unit.as_difference())
    elif unit and _is_reading(left) and sign is ast.Sub:
        right, unit = _in_unit(right, unit), unit.as_difference()
    else:
        _refuse_readings(left, right)
        right = _in_unit(right, unit)
    apply, is_whole = _OPERATORS[sign], left.is_whole and right.is_whole and sign is not ast.Div
    # `exact` refuses a number past the limit, which keeps each step's work bounded.
    return Term(lambda v: exact(apply(left.value(v), right.value(v))), unit, is_whole, left.lists | right.lists)


def _call(name: str, terms: list[Term]) -> Term:
    first, choose = terms[0], min if name == "min" else max
    if len(terms) > 1:
        if name not in ("min", "max"):
            raise _bad(f"gives {name} several values, and it takes one")
        alike = [_in_unit(term, first.unit) for term in terms]
        is_whole, lists = all(each.is_whole for each in alike), frozenset().union(*(each.lists for each in alike))
        return Term(lambda values: choose(each.value(values) for each in alike), first.unit, is_whole, lists)
    if name == "abs":
        return _mapped(abs, first)
    if not first.lists:
        raise _bad(f"takes the {name} of one value; give it a name whose pointer has a * that `to` lacks")
    if name == "count":
        return Term(lambda values: Fraction(len(values[min(first.lists)])), is_whole=True)
    if name == "sum":
        _refuse_readings(first)
        return Term(lambda values: _sum(_each(first, values)), first.unit, first.is_whole)
    return Term(lambda values: choose(_at_least_one(_each(first, values), name)), first.unit, first.is_whole)


def _each(term: Term, values: Values) -> list[Fraction]:
    names = list(term.lists)
    rows = zip(*(values[name] for name in names), strict=True)
    return [term.value({**values, **dict(zip(names, row, strict=True))}) for row in rows]


def _sum(numbers: Sequence[Fraction]) -> Fraction:
    total = Fraction(0)
    for number in numbers:
        total = exact(total + number)
    return total


def _at_least_one(numbers: list[Fraction], function: str) -> list[Fraction]:
    if not numbers:
        raise SemanticError(Code.OUT_OF_RANGE, f"has no items, and so no {function}")
    return numbers
