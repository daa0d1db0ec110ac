"""Units as messages name them: by an IRI, a code or text."""

from enum import StrEnum
from functools import cache, lru_cache

from ..errors import Code, SemanticError
from .unit import Unit
from .unit_names import unit_names
from .unit_tables import pairs, rows
from .vocabularies import read_unit, unit_or_none

_QUDT_UNITS = "http://qudt.org/vocab/unit/"
_OM_UNITS = "http://www.ontology-of-units-of-measure.org/resource/om-2/"
_SHORTEST_CODE = 3


class Notation(StrEnum):
    QUDT = "qudt"
    OM = "om"
    IRI = "iri"
    """Of either vocabulary."""
    UNECE = "unece"
    UCUM = "ucum"
    TEXT = "text"


_PREFIXES = {Notation.QUDT: "unit:", Notation.OM: "om:", Notation.UNECE: "unece:", Notation.UCUM: "ucum:"}


def is_unit_iri(iri: str) -> bool:
    """Whether it names a unit of QUDT or OM. Their classes, such as om:Length, are none."""
    if "qudt.org/" in iri:
        return "/vocab/unit" in iri or "/vocab/currency/" in iri
    return "units-of-measure.org/" in iri and iri.rpartition("/")[2][:1].islower() and unit_or_none(iri) is not None


@lru_cache(maxsize=4096)
def identify(text: str, notation: Notation) -> str:
    """What `read_unit` reads, for a unit named where this notation is expected. That notation is tried first.

    >>> identify("MIN", Notation.UNECE), identify("MIN_Angle", Notation.TEXT), identify("km", Notation.QUDT)
    ('unece:MIN', 'unit:MIN_Angle', 'km')
    """
    text = text.strip()
    # A bare C or F is a temperature to most senders, and a coulomb to QUDT.
    if ":" in text or (text in ("C", "F") and notation is not Notation.UCUM):
        return text
    own = _PREFIXES.get(notation, "") + text
    # A code that we lack only looks like a symbol: KT is a kit.
    if unit_or_none(own) or (notation is Notation.UNECE and text.isalnum() and text == text.upper()):
        return own
    try:
        read_unit(text)
    except SemanticError as error:
        if error.code == Code.UNKNOWN_UNIT and len(text) >= _SHORTEST_CODE:
            found = {unit: prefix + text for prefix in _PREFIXES.values() if (unit := unit_or_none(prefix + text))}
            return next(iter(found.values())) if len(found) == 1 else text
    return text


def is_written_in(text: str, notation: Notation) -> bool:
    """Whether a receiver that wants this notation can read the text as it stands."""
    if notation is Notation.TEXT:
        return ":" not in text and identify(text, notation) == text
    if notation in (Notation.UNECE, Notation.UCUM):
        return unit_or_none(_PREFIXES[notation] + text) is not None
    return text.startswith({Notation.QUDT: _QUDT_UNITS, Notation.OM: _OM_UNITS}.get(notation, (_QUDT_UNITS, _OM_UNITS)))


@lru_cache(maxsize=4096)
def written(unit: Unit, symbol: str, notation: Notation) -> tuple[str, ...]:
    """How the notation writes this unit, if it can, and then the others that measure the same.

    `symbol` is the unit's own, since equal units may be written differently.
    """
    if notation is Notation.TEXT and ":" not in symbol:
        return (symbol,)
    alike = [(each, text) for each, text in _identifiers(notation).items() if each.measures_like(unit)]
    return tuple(text for each, text in sorted(alike, key=lambda pair: not pair[0].is_as_large_as(unit)))


@cache
def _identifiers(notation: Notation) -> dict[Unit, str]:
    if notation is Notation.IRI:
        return _identifiers(Notation.QUDT) | _identifiers(Notation.OM)
    if notation is Notation.TEXT:
        return {unit: unit.symbol for unit in _identifiers(Notation.UNECE) if ":" not in unit.symbol}
    if notation is Notation.UNECE:
        texts = list(pairs("unece"))
    else:
        column, home = {Notation.QUDT: (0, _QUDT_UNITS), Notation.OM: (1, _OM_UNITS), Notation.UCUM: (2, "")}[notation]
        texts = [home + row[column] for row in rows("identifiers", 3) if row[column] != "-"]
    if notation is Notation.QUDT:
        texts += [f"{_QUDT_UNITS}CCY_{code}" for code in unit_names().currencies]
    found: dict[Unit, str] = {}
    for text in texts:
        found.setdefault(read_unit(identify(text, notation)), text)
    return found
