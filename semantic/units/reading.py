"""Reading a unit in whichever vocabulary it is written."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ..errors import Code, SemanticError
from ..limits import UNIT_BRACKETS, UNIT_LENGTH
from .lexicon import lexicon
from .typed import normalised, read_typed
from .ucum import read_ucum
from .unit import Unit
from .vocabularies import read_currency, read_qudt, read_spelt_out, read_unece

_VOCABULARIES = [
    (re.compile(r"https?://(?:www\.)?qudt\.org/(?:[0-9.]+/)?vocab/unit/|unit:"), read_qudt),
    (re.compile(r"https?://(?:www\.)?qudt\.org/(?:[0-9.]+/)?vocab/currency/"), read_currency),
    (
        re.compile(r"https?://(?:www\.)?qudt\.org/(?:1\.1/)?vocab/unit#|https?://data\.nasa\.gov/qudt/owl/unit#"),
        read_spelt_out,
    ),
    (re.compile(r"https?://(?:www\.)?ontology-of-units-of-measure\.org/resource/om-2/|om:"), read_spelt_out),
    (re.compile(r"https?://(?:www\.)?wurvoc\.org/vocabularies/om-1\.[0-9]/"), read_spelt_out),
    (re.compile("ucum:", re.IGNORECASE), read_ucum),
    (re.compile("unece:", re.IGNORECASE), read_unece),
]


def prepare() -> None:
    """Does the slow part now: from here on, nothing needs pint."""
    lexicon()


def read_unit(text: str, *, difference: bool = False) -> Unit:
    """Plain text, a QUDT or OM IRI, `ucum:CODE` or `unece:CODE`.

    With `difference`, a lone temperature unit measures differences rather than readings.
    """
    if not isinstance(text, str):
        raise SemanticError(
            Code.UNKNOWN_UNIT, f"a unit is text, such as 'km', not a value of type {type(text).__name__}"
        )
    if len(text) > UNIT_LENGTH:
        raise SemanticError(Code.UNKNOWN_UNIT, f"a unit may have at most {UNIT_LENGTH} characters")
    return _read(text.strip(), difference)


@lru_cache(maxsize=4096)
def _read(text: str, difference: bool) -> Unit:
    if normalised(text).count("(") > UNIT_BRACKETS:
        raise SemanticError(Code.UNKNOWN_UNIT, f"a unit may have at most {UNIT_BRACKETS} pairs of brackets")
    unit = _in_its_vocabulary(text)
    if difference and unit.zero is not None:
        unit = unit.as_difference()
        return (
            unit if _reads_back(unit) else replace(unit, symbol=f"{unit.scale.numerator} ΔK/{unit.scale.denominator}")
        )
    return unit if _reads_back(unit) else replace(unit, symbol=text)


def _in_its_vocabulary(text: str) -> Unit:
    for namespace, read in _VOCABULARIES:
        if found := namespace.match(text):
            return read(text[found.end() :])
    if "://" in text:
        raise SemanticError(
            Code.UNKNOWN_UNIT, f"{text!r} is not the IRI of a QUDT or OM unit; give one, or text such as km"
        )
    return read_typed(text)


def _reads_back(unit: Unit) -> bool:
    with suppress(SemanticError):
        return len(unit.symbol) <= UNIT_LENGTH and read_typed(unit.symbol) == unit
    return False
