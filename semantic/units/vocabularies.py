"""Reads a unit in any vocabulary. QUDT and OM names are composed of parts; UN/CEFACT codes are looked up."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from urllib.parse import unquote

from ..errors import Code, SemanticError
from ..limits import UNIT_BRACKETS, UNIT_LENGTH
from .unit import Factor, Unit, product
from .unit_names import unit_names
from .unit_parser import normalised, read_typed
from .unit_tables import pairs

_table = cache(pairs)

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9A-Z])(?=[A-Z][a-z])|[-_]")


def read_qudt(name: str) -> Unit:
    """A name such as KiloW-HR-PER-M2, in which all that follows PER is below the line."""
    if name in _table("qudt"):
        return _in_its_vocabulary(_table("qudt")[name])
    factors, sign = [], 1
    for part in name.replace("V-A_Reactive", "VAR").replace("V-A", "VA").split("-"):
        if part == "PER":
            sign = -1
        elif factor := _qudt_factor(part):
            factors.append((factor[0], sign * factor[1]))
        else:
            raise SemanticError(
                Code.UNKNOWN_UNIT, f"{name!r} is not a QUDT unit that we know; give the unit as plain text"
            )
    if name.endswith("PER"):
        raise SemanticError(Code.UNKNOWN_UNIT, f"{name!r} is not a QUDT unit: nothing follows PER")
    return product(factors)


def _qudt_factor(part: str) -> Factor | None:
    if part.startswith("CCY_"):
        return read_currency(part), 1
    bases = _table("qudt")
    base, power = (part[:-1], int(part[-1])) if part.endswith(tuple("23456789")) else (part, 1)
    if base in bases:
        return _in_its_vocabulary(bases[base]), power
    for word, prefix in unit_names().prefixes.items():
        if base.startswith(word.capitalize()) and (rest := base[len(word) :]) in bases:
            return _in_its_vocabulary(bases[rest]).prefixed(prefix), power
    return None


def read_currency(name: str) -> Unit:
    """QUDT names a currency by its ISO 4217 code, since release 3 with CCY_ before it."""
    if unit := unit_names().currencies.get(name.removeprefix("CCY_")):
        return unit
    raise SemanticError(Code.UNKNOWN_UNIT, f"{name!r} is not a currency; give its ISO 4217 code, such as USD")


def read_spelt_out(name: str) -> Unit:
    """The names of OM and of QUDT 1 are English words run together, such as metrePerSecond-TimeSquared."""
    words = " ".join(_WORD_BREAK.sub(" ", unquote(name)).lower().split())
    plain = _special_words().sub(lambda found: _table("spelt-out")[found[0]], words)
    return read_typed(plain, spaces_multiply=True)


@cache
def _special_words() -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(_table("spelt-out"), key=len, reverse=True)))
    after_a_prefix = "|".join(f"(?<={prefix})" for prefix in unit_names().prefixes)
    return re.compile(rf"(?:\b|{after_a_prefix})(?:{longest_first})\b")


def read_unece(code: str) -> Unit:
    """A common code of Recommendation 20. They only look like symbols: KT is a kit."""
    if code not in _table("unece"):
        detail = f"{code!r} is not a UN/CEFACT code that we know (kg is KGM); give the unit as plain text"
        raise SemanticError(Code.UNKNOWN_UNIT, detail)
    return read_typed(_table("unece")[code])


def _read_ucum(code: str) -> Unit:
    from .ucum import read_ucum  # It imports an XML parser.

    return read_ucum(code)


_VOCABULARIES: list[tuple[re.Pattern[str], Callable[[str], Unit]]] = [
    (re.compile(r"https?://(?:www\.)?qudt\.org/(?:[0-9.]+/)?vocab/unit/|unit:"), read_qudt),
    (re.compile(r"https?://(?:www\.)?qudt\.org/(?:[0-9.]+/)?vocab/currency/"), read_currency),
    (
        re.compile(r"https?://(?:www\.)?qudt\.org/(?:1\.1/)?vocab/unit#|https?://data\.nasa\.gov/qudt/owl/unit#"),
        read_spelt_out,
    ),
    (re.compile(r"https?://(?:www\.)?ontology-of-units-of-measure\.org/resource/om-2/|om:"), read_spelt_out),
    (re.compile(r"https?://(?:www\.)?wurvoc\.org/vocabularies/om-1\.[0-9]/"), read_spelt_out),
    (re.compile("ucum:", re.IGNORECASE), _read_ucum),
    (re.compile("unece:", re.IGNORECASE), read_unece),
]


def prepare() -> None:
    """Loads the unit tables now. Nothing needs pint afterwards."""
    unit_names()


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


def unit_or_none(text: str, *, difference: bool = False) -> Unit | None:
    with suppress(SemanticError):
        return read_unit(text, difference=difference)
    return None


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
