"""What a unit measures, in words and as the quantity kinds of QUDT and OM."""

import re
from functools import cache

from .lexicon import lexicon
from .tables import items, rows
from .typed import read_typed
from .unit import Unit, with_power

_KIND_IRI = re.compile(
    r"https?://(?:www\.)?(?:qudt\.org/(?:[0-9.]+/)?vocab/quantity(?:kind)?[/#]"
    r"|ontology-of-units-of-measure\.org/resource/om-2/|wurvoc\.org/vocabularies/om-1\.[0-9]/)(\w+)"
)
_MONEY = ("currency", "amountofmoney", "cost")


def fits_quantity_kind(unit: Unit, kind_iri: str) -> bool | None:
    """None where we don't know the kind."""
    found = _KIND_IRI.fullmatch(kind_iri)
    name = found[1].replace("_", "").lower() if found else ""
    if name in _MONEY:
        return any(unit.dimensions == currency.dimensions for currency in lexicon().currencies.values())
    if name not in _units_by_kind():
        return None
    return any(unit.measures_like(example) for example in _units_by_kind()[name])


def measured_by(unit: Unit) -> str:
    """In words, for a refusal: `length`, `[token]/time`."""
    for words, example in _kinds_in_words():
        if unit.measures_like(example):
            return words
    above = "·".join(with_power(name, power) for name, power in unit.dimensions if power > 0) or "a number"
    below = "".join(f" per {with_power(name, -power)}" for name, power in unit.dimensions if power < 0)
    return (above + below).replace("[", "").replace("]", "")


@cache
def _units_by_kind() -> dict[str, list[Unit]]:
    return {
        name.replace(" ", ""): [read_typed(unit) for unit in items(units)]
        for names, units in rows("quantity-kinds", 2)
        for name in items(names)
    }


@cache
def _kinds_in_words() -> list[tuple[str, Unit]]:
    return [(items(names)[0], read_typed(items(units)[0])) for names, units in rows("quantity-kinds", 2)]
