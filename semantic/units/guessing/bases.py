"""What a field's words say that its number is measured against: gauge or absolute, "as N", sea level or ground."""

import re
from functools import lru_cache

from ..unit import ABSOLUTE, PRESSURE, Unit
from .unit_hints import pattern, words_of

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
_OF_HEIGHTS = {
    "above sea level": pattern(r"\b (?: a?msl | asl | above \s (?:mean\s)? sea ) \b"),
    "above the ground": pattern(r"\b (?: agl | above \s (?:the\s)? (?:ground|terrain) ) \b"),
    "above the ellipsoid": pattern(r"\b (?: ellipsoidal | above \s (?:\S+\s){0,3}? ellipsoid ) \b"),
}
_OF_BEARINGS = {
    f"from {north} north": pattern(rf"\b {north} \s (?:north|heading|bearing) \b | \b degrees \s {north} \b")
    for north in ("true", "magnetic", "grid")
}
_OF_WEEKS = {
    f"with {day} as {number}": pattern(
        rf"""(?<![\w.-]) {number} \s? (?: [=:(] | is\b | for\b | means\b ) \s? {day}
           | \b {day} \s? (?: [=:(] | is\b | as\b ) \s? {number} \b"""
    )
    for day in ("Sunday", "Monday")
    for number in (0, 1)
}
_OF_TIMES = {
    "since the Unix epoch": pattern(r"(?<!local\stime\s) \b since \s (?:the\s)? (?:unix\s)? epoch \b"),
    "in local time": pattern(r"\b local \s time \s since \b"),
    "since midnight": pattern(r"\b (?: since \s midnight | time \s of \s day ) \b"),
}
_OF_SIGNS = [
    {
        f"positive for {way}": pattern(rf"\b positive \b (?: (?!negative) [^.;,] ){{0,30}}? \b {words} \b")
        for way, words in ways
    }
    for ways in (
        (("charging", r"charging"), ("discharging", r"discharg\w+")),
        (("import", r"(?:import|consum)\w*"), ("export", r"(?:export|produc|generat|feed)\w*")),
        (("credits", r"(?:credits?|inflows?|deposits?)"), ("debits", r"(?:debits?|outflows?|withdrawals?)")),
        (("up", r"up(?:wards?)?(?!\sto)"), ("down", r"down(?:wards?)?")),
        (("east", r"east\w*"), ("west", r"west\w*")),
    )
]
_QUESTIONS = (_OF_ALTERNATING, _OF_MOISTURE, _OF_SHARES, _OF_HEIGHTS, _OF_BEARINGS, _OF_TIMES, *_OF_SIGNS)
_ENCODING = re.compile(r"Encoded with (\S+ \S*[0-9])")
_AS_SUBSTANCE = re.compile(r"\bas ((?:[A-Z][a-z]?[0-9]?){1,5})\b(?! [a-z]{4})")

Bases = tuple[str | None, ...]
"""One for each question, where the words answer it in just one way."""


@lru_cache(maxsize=4096)
def bases_of(name: str, description: str, unit: Unit | None) -> Bases:
    text = f"{' '.join(words_of(name))}. {description}"
    is_pressure = unit.dimensions == PRESSURE if unit else "pressure" in text.lower()
    pressure = "absolute" if unit and ABSOLUTE in unit.kinds else _only(_OF_PRESSURE, text) if is_pressure else None
    substance = _AS_SUBSTANCE.search(text) if unit and "/" in unit.symbol else None
    # Sunday as 0 and Monday as 1 are one numbering.
    week = _only(_OF_WEEKS, text)
    week = "with Sunday as 0" if week == "with Monday as 1" else week
    return pressure, substance[0] if substance else None, week, *(_only(table, text) for table in _QUESTIONS)


def encoding_remark(key: str, number: object) -> str:
    """For a schema's `x-scale` or the like. Nothing says whether that multiplies, divides or counts decimal places."""
    return f"Encoded with {key} {number}"


def encoding_of(description: str, unit: Unit | None) -> str:
    """What those remarks say, unless a scaled unit such as 0.1 K has settled it."""
    is_settled = unit is not None and unit.symbol[0].isdigit()
    return "" if is_settled else " and ".join(sorted(set(_ENCODING.findall(description))))


def rival_bases(one: Bases, other: Bases) -> tuple[str, str] | None:
    return next(
        ((own, theirs) for own, theirs in zip(one, other, strict=True) if own and theirs and own != theirs), None
    )


def _only(table: dict[str, re.Pattern[str]], text: str) -> str | None:
    found = [basis for basis, words in table.items() if words.search(text)]
    return found[0] if len(found) == 1 else None
