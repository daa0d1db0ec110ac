"""Reading units and quantities, and converting between them exactly."""

from .conversions import Conversion, conversion, convert
from .guessing import UnitGuess, guess_unit
from .numbers import exact, plain
from .quantities import read_quantity
from .quantity_kinds import fits_quantity_kind
from .reading import prepare, read_unit
from .unit import Unit

__all__ = [
    "Conversion",
    "Unit",
    "UnitGuess",
    "conversion",
    "convert",
    "exact",
    "fits_quantity_kind",
    "guess_unit",
    "plain",
    "prepare",
    "read_quantity",
    "read_unit",
]
