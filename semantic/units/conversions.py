"""Whether one unit converts to another, and how."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from ..errors import Code, SemanticError
from .numbers import exact, plain
from .quantity_kinds import measured_by
from .reading import read_unit
from .unit import Unit

_AVERAGE_YEAR = ("calendar", "average months and years")


@dataclass(frozen=True, slots=True)
class Conversion:
    scale: Fraction
    offset: Fraction = Fraction(0)

    def apply(self, amount: Fraction) -> Fraction:
        return amount * self.scale + self.offset if self.offset else amount * self.scale


def convert(value: int | float | Decimal | Fraction, source: str, target: str) -> int | float:
    """The value in another unit: an integer if it is whole, else the nearest double.

    A unit is plain text, a QUDT or OM IRI, `ucum:CODE` or `unece:CODE`.

    >>> convert(1.001, "s", "ms")
    1001
    """
    return plain(conversion(read_unit(source), read_unit(target)).apply(exact(value)))


@lru_cache(maxsize=4096)
def conversion(source: Unit, target: Unit) -> Conversion:
    if source.plain_dimensions != target.plain_dimensions:
        raise _mismatch(source, target, f"{source} measures {measured_by(source)}, and {target} {measured_by(target)}")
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


def _mismatch(source: Unit, target: Unit, cause: str) -> SemanticError:
    return SemanticError(Code.UNIT_MISMATCH, f"{source} can't be converted to {target}: {cause}")
