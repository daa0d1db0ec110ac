"""Reads units and quantities, and converts between them exactly."""

from .converter import Conversion, conversion, convert, fits_quantity_kind
from .guessing.scales import Scale, UnitGuess, guess_unit, read_scale, scale_around
from .guessing.temperatures import Sense, temperature_sense
from .guessing.unit_hints import readings
from .numbers import decimal_text, exact, plain
from .quantity_parser import read_quantity
from .unit import Unit
from .vocabularies import prepare, read_unit, unit_or_none

__all__ = [
    "Conversion",
    "Scale",
    "Sense",
    "Unit",
    "UnitGuess",
    "conversion",
    "convert",
    "decimal_text",
    "exact",
    "fits_quantity_kind",
    "guess_unit",
    "plain",
    "prepare",
    "read_quantity",
    "read_scale",
    "read_unit",
    "readings",
    "scale_around",
    "temperature_sense",
    "unit_or_none",
]
