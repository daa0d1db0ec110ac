"""Reads units and quantities, and converts between them exactly."""

from typing import TYPE_CHECKING

from semantic._util.lazy import lazy_exports

from .converter import (
    Conversion,
    are_rival_kinds,
    conversion,
    convert,
    example_unit,
    fits_quantity_kind,
    is_quantity_datatype,
    of_quantity_kinds,
)
from .notations import Notation, identify, is_unit_iri, is_written_in, written
from .numbers import Unrounded, decimal_text, exact, exact_digits, plain, with_all_digits
from .unit import Unit, product
from .vocabularies import prepare, read_unit, unit_or_none

if TYPE_CHECKING:
    from .guessing.bases import bases_of, encoding_of, rival_bases
    from .guessing.qualifiers import hundredth_of
    from .guessing.scales import Scale, UnitGuess, guess_unit, read_scale, scale_around
    from .guessing.temperatures import Sense, temperature_sense
    from .guessing.unit_hints import readings
    from .quantity_parser import read_quantity
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "guessing.bases": "bases_of encoding_of rival_bases",
            "guessing.qualifiers": "hundredth_of",
            "guessing.scales": "Scale UnitGuess guess_unit read_scale scale_around",
            "guessing.temperatures": "Sense temperature_sense",
            "guessing.unit_hints": "readings",
            "quantity_parser": "read_quantity",
        },
    )

__all__ = [
    "Conversion",
    "Notation",
    "Scale",
    "Sense",
    "Unit",
    "UnitGuess",
    "Unrounded",
    "are_rival_kinds",
    "bases_of",
    "conversion",
    "convert",
    "decimal_text",
    "encoding_of",
    "exact",
    "exact_digits",
    "example_unit",
    "fits_quantity_kind",
    "guess_unit",
    "hundredth_of",
    "identify",
    "is_quantity_datatype",
    "is_unit_iri",
    "is_written_in",
    "of_quantity_kinds",
    "plain",
    "prepare",
    "product",
    "read_quantity",
    "read_scale",
    "read_unit",
    "readings",
    "rival_bases",
    "scale_around",
    "temperature_sense",
    "unit_or_none",
    "with_all_digits",
    "written",
]
