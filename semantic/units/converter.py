"""What a unit measures, whether it converts to another, and how."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache

from ..errors import Code, SemanticError
from .numbers import exact, plain
from .unit import ABSOLUTE, Unit, with_power
from .unit_names import unit_names
from .unit_parser import read_typed
from .unit_tables import items, pairs, rows
from .vocabularies import read_unit

_AVERAGE_YEAR = ("calendar", "average months and years")


@dataclass(frozen=True, slots=True)
class Conversion:
    scale: Fraction
    offset: Fraction = Fraction(0)

    def apply(self, amount: Fraction) -> Fraction:
        return amount * self.scale + self.offset if self.offset else amount * self.scale


def convert(value: int | float | Decimal | Fraction, source: str, target: str) -> int | float:
    """Converts a value to another unit. The result is an integer if it is whole, else the nearest double.

    A unit is plain text, a QUDT or OM IRI, `ucum:CODE` or `unece:CODE`.

    >>> convert(1.001, "s", "ms")
    1001
    """
    return plain(conversion(read_unit(source), read_unit(target)).apply(exact(value)))


@lru_cache(maxsize=4096)
def conversion(source: Unit, target: Unit) -> Conversion:
    if _is_pulse_and_bare_rate(source, target) or _is_pulse_and_bare_rate(target, source):
        return Conversion(source.scale / target.scale)
    if source.plain_dimensions != target.plain_dimensions:
        raise _mismatch(source, target, _difference(source, target) + _what_was_meant(source, target))
    if rivals := source.rival_kinds(target):
        raise _mismatch(source, target, f"{source} is for {rivals[0]}, and {target} for {rivals[1]}")
    if source.dimensions != target.dimensions and _AVERAGE_YEAR not in source.kinds | target.kinds:
        detail = (
            f"{source} can't be converted to {target}, as months and years vary in length;"
            " use days, or julian_month and julian_year for the averages"
        )
        raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
    if source.zero is None and target.zero is None:
        return Conversion(source.scale / target.scale)
    if source.zero is None or target.zero is None:
        reading, difference = (target, source) if source.zero is None else (source, target)
        cause = f"{difference} is a temperature difference, and {reading} a reading"
        raise _mismatch(source, target, f"{cause}, whose difference is written {reading.as_difference()}")
    return Conversion(source.scale / target.scale, (source.zero - target.zero) / target.scale)


def _is_pulse_and_bare_rate(one: Unit, other: Unit) -> bool:
    """Medicine writes beats and breaths a minute as /min."""
    is_pulse = one.dimensions in ((("[beats]", 1), ("time", -1)), (("[breaths]", 1), ("time", -1)))
    return is_pulse and other.dimensions == (("time", -1),) and not other.kinds


def _difference(source: Unit, target: Unit) -> str:
    """Between units of different dimensions, in words that do not repeat their names."""
    if source.is_money and target.is_money:
        return "they are of different currencies, and no exchange rate is applied"
    if source.is_level and target.is_level:
        return "they are levels against different references"
    if source.is_counted and target.is_counted and not (source.is_money or target.is_money):
        return "they count different things"
    if any(unit.is_counted or unit.is_level for unit in (source, target)):
        return f"one {_purpose(source)}, and the other {_purpose(target)}"
    return f"{source} measures {measured_by(source)}, and {target} {measured_by(target)}"


def _purpose(unit: Unit) -> str:
    if unit.is_money:
        return "is an amount of money"
    if unit.is_level:
        return "is a logarithmic level"
    return f"{'counts' if unit.is_counted else 'measures'} {measured_by(unit)}"


def _what_was_meant(source: Unit, target: Unit) -> str:
    meant = [each for each in items(pairs("mistaken").get(source.symbol, "")) if read_typed(each).measures_like(target)]
    return f"; if you mean {' or '.join(meant)}, write that" if meant else ""


def _mismatch(source: Unit, target: Unit, cause: str) -> SemanticError:
    return SemanticError(Code.UNIT_MISMATCH, f"{source} can't be converted to {target}: {cause}")


_DATATYPES = r"w3id\.org/(?:cdt/|lindt/custom_datatypes#)"
_DATATYPE_IRI = re.compile(rf"https?://{_DATATYPES}(?!ucumunit)\w+")
_KIND_IRI = re.compile(
    rf"https?://(?:www\.)?(?:{_DATATYPES}|qudt\.org/(?:[0-9.]+/)?vocab/quantity(?:kind)?[/#]"
    r"|ontology-of-units-of-measure\.org/resource/om-2/|wurvoc\.org/vocabularies/om-1\.[0-9]/)(\w+)"
)
_MONEY = ("currency", "amountofmoney", "cost")
# The quantity kinds that tell apart what one unit may measure, with a unit that is of that kind alone.
_NARROWING = {
    "absolutepressure": "psia",
    "atmosphericpressure": "psia",
    "massfraction": "wt%",
    "massratio": "wt%",
    "volumefraction": "vol%",
    "molefraction": "mol%",
    "amountofsubstancefraction": "mol%",
    "relativehumidity": "%RH",
    "frequency": "Hz",
    "activity": "Bq",
    "absorbeddose": "Gy",
    "doseequivalent": "Sv",
    "torque": "N·m",
    "energy": "J",
}


def of_quantity_kinds(unit: Unit, kind_iris: Iterable[str]) -> Unit:
    """With what only the quantity kind says. QUDT has one psi for gauge and absolute pressures, and one % for all."""
    for name in map(_kind_name, kind_iris):
        if name == "gaugepressure":
            unit = unit.as_gauge()
        elif name in _NARROWING and (example := read_typed(_NARROWING[name])).dimensions == unit.dimensions:
            unit = unit.of_kind(*example.kinds)
    return unit


def _kind_name(iri: str) -> str:
    found = _KIND_IRI.fullmatch(iri)
    return found[1].replace("_", "").lower() if found else ""


def is_quantity_datatype(iri: str) -> bool:
    """Whether it is a `cdt:` datatype, whose text is a number and a UCUM code. It names a quantity kind too."""
    return bool(_DATATYPE_IRI.fullmatch(iri))


def fits_quantity_kind(unit: Unit, kind_iri: str) -> bool | None:
    """None where we don't know the kind."""
    name = _kind_name(kind_iri)
    if name == "gaugepressure" and ABSOLUTE in unit.kinds:
        return False
    if name in _MONEY:
        return any(unit.dimensions == currency.dimensions for currency in unit_names().currencies.values())
    examples = _units_by_kind().get(name)
    return any(map(unit.measures_like, examples)) if examples else None


def are_rival_kinds(one: str, other: str) -> bool:
    """Whether we know both quantity kinds, and no unit measures the two."""
    ours, theirs = (_units_of_kind(kind) for kind in (one, other))
    return bool(ours and theirs) and not any(a.measures_like(b) for a in ours for b in theirs)


def _units_of_kind(kind_iri: str) -> list[Unit]:
    name = _kind_name(kind_iri)
    if name in _MONEY:
        return [*unit_names().currencies.values()]
    examples = [read_typed(_NARROWING[name])] if name in _NARROWING else _units_by_kind().get(name, [])
    return [of_quantity_kinds(unit, [kind_iri]) for unit in examples]


def example_unit(kind_iri: str) -> Unit | None:
    """A unit that measures the quantity kind, if we know the kind."""
    found = _KIND_IRI.fullmatch(kind_iri)
    return next(iter(_units_by_kind().get(found[1].replace("_", "").lower(), ())), None) if found else None


def measured_by(unit: Unit) -> str:
    """In words, for a refusal: `length`, `[token]/time`."""
    for names, examples in _quantity_kinds():
        if unit.measures_like(examples[0]):
            return names[0]
    above = "·".join(with_power(name, power) for name, power in unit.dimensions if power > 0) or "a number"
    below = "".join(f" per {with_power(name, -power)}" for name, power in unit.dimensions if power < 0)
    return (above + below).replace("[", "").replace("]", "")


@cache
def _units_by_kind() -> dict[str, list[Unit]]:
    return {name.replace(" ", ""): units for names, units in _quantity_kinds() for name in names}


@cache
def _quantity_kinds() -> list[tuple[list[str], list[Unit]]]:
    return [(items(names), [*map(read_typed, items(units))]) for names, units in rows("quantity-kinds", 2)]
