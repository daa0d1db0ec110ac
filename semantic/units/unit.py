"""A unit, and products of units."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeAlias

from ..errors import Code, SemanticError

Dimensions: TypeAlias = tuple[tuple[str, int], ...]

TEMPERATURE: Dimensions = (("temperature", 1),)
LENGTH: Dimensions = (("length", 1),)
TIME: Dimensions = (("time", 1),)
FORCE: Dimensions = (("length", 1), ("mass", 1), ("time", -2))
PRESSURE: Dimensions = (("length", -1), ("mass", 1), ("time", -2))
GAUGE_PRESSURE: Dimensions = (("gauge pressure", 1), *PRESSURE)
ANGLE: Dimensions = (("angle", 1),)
TORQUE = ("work", "torque")
ABSOLUTE = ("pressure", "absolute pressure")
ANNOTATION = "annotation"
"""The family of the kinds that say what is measured, as in mg{Fe}."""
LEVEL = ("level", "a level")
"""A logarithm against a reference, such as dBm."""

_SCALE_BITS = 10_000
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, slots=True)
class Unit:
    """Two units are equal if they measure the same, however they are written."""

    symbol: str = field(compare=False)
    scale: Fraction = Fraction(1)
    """Its size in the base units of its dimensions."""
    dimensions: Dimensions = ()
    """Those of SI, and one for each of angle, information, the things that are counted and the currencies."""
    kinds: frozenset[tuple[str, str]] = frozenset()
    """(family, member) pairs that separate units of one dimension: Hz and Bq differ, and 1/s fits either."""
    zero: Fraction | None = None
    """Where a temperature reading has its zero, in kelvins. A difference has none."""
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # A message's unit is looked up by its hash, and a Fraction is slow to give one.
        object.__setattr__(self, "_hash", hash((self.scale.as_integer_ratio(), self.dimensions, self.zero is None)))

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return self.symbol

    @property
    def is_counted(self) -> bool:
        """Whether it counts things or money, whose dimensions are named in brackets."""
        return len(self.dimensions) == 1 and self.dimensions[0][0].startswith("[")

    @property
    def is_money(self) -> bool:
        return self.is_counted and self.dimensions[0][0].isupper()

    @property
    def is_level(self) -> bool:
        return LEVEL in self.kinds or self.dimensions == (("decibels", 1),)

    @property
    def is_calendar(self) -> bool:
        """Whether it is a month, or so many of them."""
        return self.plain_dimensions == TIME != self.dimensions

    @property
    def plain_dimensions(self) -> Dimensions:
        """Without the one that sets months and years apart from other times."""
        return tuple(dimension for dimension in self.dimensions if dimension[0] != "calendar")

    def rival_kinds(self, other: "Unit") -> tuple[str, str] | None:
        """What each of the two is for, if they are different members of one family."""
        for family in sorted({family for family, _ in self.kinds}):
            ours, theirs = (sorted(kind for name, kind in unit.kinds if name == family) for unit in (self, other))
            if theirs and ours != theirs:
                return " and ".join(ours), " and ".join(theirs)
        return None

    def measures_like(self, other: "Unit") -> bool:
        return self.plain_dimensions == other.plain_dimensions and not self.rival_kinds(other)

    def is_as_large_as(self, other: "Unit") -> bool:
        """Whether a number means the same in both, though one may say more of what it is for."""
        return self.measures_like(other) and (self.scale, self.dimensions, self.zero) == (
            other.scale,
            other.dimensions,
            other.zero,
        )

    def prefixed(self, prefix: "Unit") -> "Unit":
        return replace(self, symbol=prefix.symbol + self.symbol, scale=prefix.scale * self.scale)

    def of_kind(self, kind: tuple[str, str]) -> "Unit":
        """Narrowed to a member of a family, unless it is of one already."""
        is_settled = any(family == kind[0] for family, _ in self.kinds)
        return self if is_settled else replace(self, kinds=self.kinds | {kind})

    def read_for(self, field: "Unit") -> "Unit":
        """As it is meant in a field with that unit: psi in a field of gauge pressures is psig."""
        if field.dimensions == TEMPERATURE and field.zero is None:
            return self.as_difference()
        return self.as_gauge() if field.dimensions == GAUGE_PRESSURE else self

    def as_gauge(self) -> "Unit":
        if self.dimensions != PRESSURE or ABSOLUTE in self.kinds:
            return self
        return replace(self, symbol=f"{self.symbol}(g)", dimensions=GAUGE_PRESSURE)

    def as_absolute(self) -> "Unit":
        if self.dimensions != PRESSURE or ABSOLUTE in self.kinds:
            return self
        return replace(self, symbol=f"{self.symbol}(a)", kinds=self.kinds | {ABSOLUTE})

    def as_difference(self) -> "Unit":
        if self.zero is None:
            return self
        number, space, name = self.symbol.rpartition(" ")
        return replace(self, symbol=f"{number}{space}Δ{name}", zero=None)


Factor: TypeAlias = tuple[Unit, int]


def product(factors: Sequence[Factor]) -> Unit:
    """The unit that these powers make. A temperature stays a reading only where nothing but numbers is beside it."""
    if sum(max(unit.scale.as_integer_ratio()).bit_length() * abs(power) for unit, power in factors) > _SCALE_BITS:
        raise SemanticError(Code.UNKNOWN_UNIT, "the unit is too large or too small to work with")
    scale = Fraction(1)
    for unit, power in factors:
        scale *= unit.scale**power
    named = [(unit, power) for unit, power in factors if unit.dimensions]
    dimensions = _dimensions(named)
    # mg{N}/g{C} is not mg{C}/g{N}.
    kinds = {
        (family, f"amounts per {kind}" if family == ANNOTATION and power < 0 else kind)
        for unit, power in factors
        for family, kind in unit.kinds
    }
    if [(unit.dimensions, power) for unit, power in named] == [(FORCE, 1), (LENGTH, 1)]:
        kinds.add(TORQUE)  # Force comes first in a torque: ft·lbf is written for work too.
    if named and not dimensions:
        kinds.add(ratio_of(_dimensions(factor for factor in named if factor[1] > 0)))
    if LEVEL in kinds and len(named) > 1:
        # From dBm/Hz to dBm/MHz one adds 60, so no factor converts them.
        rest = [(unit, power) for unit, power in factors if LEVEL not in unit.kinds]
        kinds.add(("level", f"a reference of {product(rest).scale} in base units"))
    zero = named[0][0].zero if len(named) == 1 and named[0][1] == 1 else None
    return Unit(_written(factors), scale, dimensions, frozenset(kinds), zero)


def ratio_of(dimensions: Dimensions) -> tuple[str, str]:
    """The kind that keeps mg/kg from becoming mL/L, though either is so many ppm."""
    return "ratio", "a ratio of " + "·".join(with_power(name, power) for name, power in dimensions)


def with_power(symbol: str, power: int) -> str:
    return symbol if power == 1 else symbol + str(power).translate(_SUPERSCRIPTS)


def _dimensions(factors: Iterable[Factor]) -> Dimensions:
    total: Counter[str] = Counter()
    for unit, power in factors:
        for name, exponent in unit.dimensions:
            total[name] += exponent * power
    return tuple(sorted((name, exponent) for name, exponent in total.items() if exponent))


def _written(factors: Sequence[Factor]) -> str:
    above = _joined([(unit, power) for unit, power in factors if power > 0]) or "1"
    below = _joined([(unit, -power) for unit, power in factors if power < 0])
    if not below:
        return above
    return f"{above}/({below})" if "·" in below else f"{above}/{below}"


def _joined(factors: Sequence[Factor]) -> str:
    text = ""
    for unit, power in factors:
        if text:
            text += " " if text[-1].isdecimal() else "·"
        compound = (power != 1 or len(factors) > 1) and any(sign in unit.symbol for sign in "/·")
        text += with_power(f"({unit.symbol})" if compound else unit.symbol, power)
    return text
