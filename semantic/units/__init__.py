"""Reading units and quantities, and converting between them exactly."""

from .conversions import Conversion, conversion, convert
from .guessing import Scale, Sense, UnitGuess, guess_unit, read_scale, scale_around, temperature_sense
from .numbers import exact, plain
from .quantities import read_quantity
from .quantity_kinds import fits_quantity_kind
from .reading import prepare, read_unit
from .unit import Unit

__all__ = [
    "Conversion",
    "Scale",
    "Sense",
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
    "read_scale",
    "read_unit",
    "scale_around",
    "temperature_sense",
]
