"""The order of a value's parts, where a description gives it: DD/MM/YYYY, or latitude before longitude."""

import re
from functools import lru_cache

from .unit_hints import pattern

_DATE = pattern(r"\b (?: (?:dd|mm) ([-/.]?) (?:dd|mm) \1 (?:yy){1,2} | (?:yy){1,2} ([-/.]?) (?:dd|mm) \2 (?:dd|mm) )")
_CLOCK = pattern(r"[\sT] hh :? m[mi] (?: :? ss )?")
_LATITUDE, _LONGITUDE = "lat(?:itude)?", "(?:lng|long?|longitude)"
_COORDINATES = {
    "latitude, longitude": re.compile(rf"\b{_LATITUDE}\W{{0,2}}[,.]\W{{0,3}}{_LONGITUDE}\b", re.IGNORECASE),
    "longitude, latitude": re.compile(rf"\b{_LONGITUDE}\W{{0,2}}[,.]\W{{0,3}}{_LATITUDE}\b", re.IGNORECASE),
}


def rival_layouts(one: str, other: str) -> tuple[str, str] | None:
    """Where each of two descriptions gives a layout that the other lacks, for the same kind of value."""
    pairs = ((own - theirs, theirs - own) for own, theirs in zip(_layouts(one), _layouts(other), strict=True))
    return next(((min(own), min(theirs)) for own, theirs in pairs if own and theirs), None)


def date_layout(description: str) -> str:
    """With any time of day that follows it. It is empty unless the description gives just one."""
    found = _DATE.search(description) if len(_layouts(description)[0]) == 1 else None
    clock = found and _CLOCK.match(description, found.end())
    return "".join(each[0] for each in (found, clock) if each)


@lru_cache(maxsize=4096)
def _layouts(description: str) -> tuple[frozenset[str], ...]:
    dates = frozenset(found[0].upper() for found in _DATE.finditer(description))
    return dates, frozenset(order for order, words in _COORDINATES.items() if words.search(description))
