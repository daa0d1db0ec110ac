"""What a field's words say that its number is measured against: gauge or absolute, "as N", dry or wet weight."""

import re
from functools import lru_cache

from ..unit import ABSOLUTE, PRESSURE, Unit
from .unit_hints import pattern, words_of

_DESCRIPTION_READ = 300
_OF_PRESSURE = {
    "gauge": pattern(
        r"""\b (?: ga(?:u?)ge \s pressure | overpressure | (?:relative\sto|above) \s (?:the\s)? (?:atmospher|ambient) )
          | (?: [(,] \s? | (?:pa|bar|psi) \s ) gauge \b"""
    ),
    "absolute": pattern(r"\b abs(?:olute)? \b (?!\s(?:value|max|min|limit|error))"),
}
_OF_ALTERNATING = {
    "RMS": pattern(r"\b (?: rms | root[-\s]mean[-\s]square ) \b"),
    "peak to peak": pattern(r"\b peak[-\s]to[-\s]peak \b"),
}
_OF_MOISTURE = {
    "dry weight": pattern(r"\b dry[-\s] (?:weight|mass|matter|basis) \b"),
    "wet weight": pattern(r"\b (?:wet|fresh)[-\s] (?:weight|mass|matter|basis) \b"),
}
_OF_SHARES = {
    "by mass": pattern(r"\b (?: by \s (?:weight|mass) | w/w | mass \s fraction ) \b"),
    "by volume": pattern(r"\b (?: by \s volume | v/v | volume \s fraction ) \b"),
}
_AS_SUBSTANCE = re.compile(r"\bas ((?:[A-Z][a-z]?[0-9]?){1,5})\b(?! [a-z]{4})")

Bases = tuple[str | None, ...]
"""One for each question, where the words answer it in just one way."""


@lru_cache(maxsize=4096)
def bases_of(name: str, description: str, unit: Unit | None) -> Bases:
    text = f"{' '.join(words_of(name))}. {description[:_DESCRIPTION_READ]}"
    is_pressure = unit.dimensions == PRESSURE if unit else "pressure" in text.lower()
    pressure = "absolute" if unit and ABSOLUTE in unit.kinds else _only(_OF_PRESSURE, text) if is_pressure else None
    substance = _AS_SUBSTANCE.search(text) if unit and "/" in unit.symbol else None
    others = (_only(table, text) for table in (_OF_ALTERNATING, _OF_MOISTURE, _OF_SHARES))
    return pressure, substance[0] if substance else None, *others


def rival_bases(one: Bases, other: Bases) -> tuple[str, str] | None:
    return next(
        ((own, theirs) for own, theirs in zip(one, other, strict=True) if own and theirs and own != theirs), None
    )


def _only(table: dict[str, re.Pattern[str]], text: str) -> str | None:
    found = [basis for basis, words in table.items() if words.search(text)]
    return found[0] if len(found) == 1 else None
