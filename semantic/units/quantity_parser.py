"""A number and its unit in one string: `5 km`, `€1,5`, `5 ft 3 in`, `PT1H30M`."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from ..errors import Code, SemanticError
from ..limits import NUMBER_DIGITS, UNIT_LENGTH
from .converter import conversion
from .numbers import exact_digits
from .unit import Unit
from .unit_names import unit_names
from .unit_parser import normalised
from .vocabularies import read_unit

_NUMERAL = re.compile(
    r"""(?: (?P<whole>[0-9]+) [ ] )? (?P<above>[0-9]{1,3}) / (?P<below>[1-9][0-9]?) (?=[ ]?[^0-9\s/.,:-])
      | (?P<digits> [1-9][0-9]{0,2} (?:[ '][0-9]{3})+ (?:[.,][0-9]+)? (?![0-9]) | [0-9]+ (?:[.,][0-9]+)* | \.[0-9]+ )
        (?: (?: [eE] | (?: [ ]?[x×*·][ ]? | [ ] ) 10 (?: \^ | \*(?=[0-9]+/) ) ) (?P<exponent>[-+]?[0-9]+) )?""",
    re.VERBOSE,
)
_EVERYDAY_PARTS = (2, 3, 4, 8, 16, 32, 64)
_PLAIN = re.compile(r"[0-9]*\.?[0-9]+")
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[ ',.])[0-9]{3}(?:(?P=mark)[0-9]{3})*)(?:(?!(?P=mark))[.,](?P<part>[0-9]+))?"
)
_UNCLEAR_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+")

_UNIT_START = re.compile(r"(?:1 ?)?/.*[^0-9/ ]|[^0-9/_.,:;^*+=<>-]")
_RANGE = re.compile(r"[±~]|\+/-|(?:\b(?:to|or)| -) ?[0-9]|-[0-9][0-9.,]|([^\W\d]+)-[0-9] ?\1$")
# In `120 mmHg/80` and `5/100 km` it is not part of a unit, as it is in `8 L/100 km`.
_SECOND_FIGURE = re.compile(r"^(?:1 ?)?/ ?[0-9]|(?:/|\bper )[ (]*[0-9][0-9.,]*[ )]*(?:$|/)")
_CURRENCY_FIRST = re.compile(r"(?P<currency>[A-Z]{3}|[A-Z]{0,3}[$£¥€₹₩₽₺₪₿]) ?(?P<sign>-?)(?=[0-9.])")
_MONEY_MULTIPLE = re.compile(r"(?:[kKmMB]|bn| ?(?:thousand|million|billion|trillion))\b")

_PART = re.compile(r"""([0-9]+(?:\.[0-9]+)?) ?([A-Za-z]+\.?|[°"]|''?)(?:,? and |,? )?""")
_ONE_NUMBER = re.compile(r"[0-9.]+ ?(?:[eE][0-9]|'[0-9]{3}|(?<= )[A-Za-z]+[0-9])")  # 1e3m, 1'200 mm, 2 m2 s
_DURATION_LETTERS = {"y": "year", "w": "week", "d": "d", "h": "h", "m": "min", "s": "s"}
_ISO_NUMBER = r"([0-9]+(?:[.,][0-9]+)?)"
_ISO_DURATION = re.compile(
    "P(?=.)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?=.)(?:#H)?(?:#M)?(?:#S)?)?".replace("#", _ISO_NUMBER)
)
_ISO_UNITS = ("year", "month", "week", "d", "h", "min", "s")
_CLOCK = re.compile(r"([0-9]+):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)")


def read_quantity(text: str, *, difference: bool = False) -> tuple[Fraction, Unit | None]:
    """The exact amount and its unit, which is None for a bare number.

    >>> amount, unit = read_quantity("5 ft 3 in")
    >>> print(amount, unit)
    63 inch
    """
    if len(text) > NUMBER_DIGITS + UNIT_LENGTH:
        raise SemanticError(Code.WRONG_TYPE, f"expected a quantity such as '5 km', not {len(text)} characters of text")
    return _read(text, difference)


@lru_cache(maxsize=4096)
def _read(text: str, difference: bool) -> tuple[Fraction, Unit | None]:
    signed = normalised(text)
    body = signed[1:].lstrip() if signed.startswith(("-", "+")) else signed
    if body != signed and (money := _CURRENCY_FIRST.match(body)) and money["sign"]:
        raise _no_quantity(text)
    amount, unit = _duration(body) or _sum_of_parts(body) or _money(body) or _single(body, difference)
    return -amount if signed.startswith("-") else amount, unit


def _single(text: str, difference: bool) -> tuple[Fraction, Unit | None]:
    amount, unit = _split(text)
    return amount, read_unit(unit, difference=difference) if unit else None


def _money(text: str) -> tuple[Fraction, Unit] | None:
    """The currency comes first in `€5`, `USD 2M` and `£3 per hour`."""
    first = _CURRENCY_FIRST.match(text)
    if not first:
        return None
    amount, rest = _split(text[first.end() :])
    multiple = found[0] if (found := _MONEY_MULTIPLE.match(rest)) else ""
    currency, rest = first["currency"], rest.removeprefix(multiple).strip()
    if currency == "$" and re.match(r"[A-Z]{2}D\b", rest):
        currency = ""  # "$5 USD" says which dollar it is.
    return -amount if first["sign"] else amount, read_unit(f"{'M' if multiple == 'm' else multiple} {currency} {rest}")


def _split(text: str) -> tuple[Fraction, str]:
    numeral = _NUMERAL.match(text)
    unit = text[numeral.end() :].lstrip() if numeral else ""
    if not numeral or (unit and (not _UNIT_START.match(unit) or _RANGE.search(unit) or _SECOND_FIGURE.search(unit))):
        raise _no_quantity(text)
    if numeral["digits"]:
        return exact_digits(f"{_without_marks(numeral['digits'])}e{numeral['exponent'] or 0}"), unit
    part = Fraction(int(numeral["above"]), int(numeral["below"]))
    if not (part < 1 and part.denominator == int(numeral["below"]) and part.denominator in _EVERYDAY_PARTS):
        detail = f"{text[:80]!r} may be two figures, as a blood pressure is; write one number, as a decimal"
        raise SemanticError(Code.WRONG_TYPE, detail)
    return exact_digits(numeral["whole"] or "0") + part, unit


def _without_marks(digits: str) -> str:
    """A lone point is always the decimal point. A lone comma is too, unless it could as well group thousands."""
    if _PLAIN.fullmatch(digits):
        return digits
    if _UNCLEAR_COMMA.fullmatch(digits):
        detail = f"the comma in {digits!r} is ambiguous; write {digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise SemanticError(Code.WRONG_TYPE, detail)
    if _DECIMAL_COMMA.fullmatch(digits):
        return digits.replace(",", ".")
    if grouped := _GROUPED.fullmatch(digits):
        return f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['part'] or 0}"
    raise _no_quantity(digits)


def _duration(text: str) -> tuple[Fraction, Unit] | None:
    if iso := _ISO_DURATION.fullmatch(text):
        given = [
            (digits.replace(",", "."), unit) for digits, unit in zip(iso.groups(), _ISO_UNITS, strict=True) if digits
        ]
        # Some libraries write every part, as in P0Y0M0DT1H.
        return _total([part for part in given if exact_digits(part[0])] or given[-1:])
    if clock := _CLOCK.fullmatch(text):
        return _total(list(zip(clock.groups(), ("h", "min", "s"), strict=True)))
    return None


def _sum_of_parts(text: str) -> tuple[Fraction, Unit] | None:
    """`1h30m`, `5 ft 3 in` or `12°30'`: parts of one kind, from the largest to the smallest."""
    found = list(_PART.finditer(text))
    if len(found) < 2 or sum(len(part[0]) for part in found) < len(text) or _ONE_NUMBER.match(text):
        return None
    names = _disambiguated([part[2] for part in found])
    if not all(map(unit_names().look_up, names)):
        return None  # The second number is inside a name, as in `5 cmH2O`.
    parts = list(zip((part[1] for part in found), names, strict=True))
    if not all(_continues(larger, smaller) for larger, smaller in pairwise(parts)):
        raise _no_quantity(text)
    return _total(parts)


def _continues(first: tuple[str, str], second: tuple[str, str]) -> bool:
    """Whether the second part is the rest of the first. In `1 lb 454 g` and `1.5 h 90 min` it says the same again."""
    larger, smaller = read_unit(first[1]), read_unit(second[1])
    ratio = larger.scale / smaller.scale
    is_rest = first[0].isdecimal() and ratio.denominator == 1 and ratio > 1 and ratio > exact_digits(second[0])
    return is_rest and larger.dimensions == smaller.dimensions and larger.zero is None


def _disambiguated(names: list[str]) -> list[str]:
    """Resolves a symbol that is ambiguous alone by its neighbours: the m of 1h30m, and the marks of 5'3"."""
    if {name.lower() for name in names} & {"d", "h", "hr", "s"}:
        return [_DURATION_LETTERS.get(name.lower(), name) for name in names]
    first, second = ("arcmin", "arcsec") if "°" in names else ("ft", "in")
    return [{"'": first, '"': second, "''": second}.get(name, name) for name in names]


def _total(parts: list[tuple[str, str]]) -> tuple[Fraction, Unit]:
    smallest = read_unit(parts[-1][1])
    amounts = (conversion(read_unit(name), smallest).apply(exact_digits(digits)) for digits, name in parts)
    return sum(amounts, Fraction(0)), smallest


def _no_quantity(text: str) -> SemanticError:
    return SemanticError(Code.WRONG_TYPE, f"expected one number and its unit, such as '5 km', not {text[:80]!r}")
