"""The order of a value's parts, where a description gives it: DD/MM/YYYY, or latitude before longitude."""

import re
from functools import lru_cache

from .unit_hints import pattern

_DESCRIPTION_READ = 300
_DATE = pattern(r"\b (?: (?:dd|mm) ([-/.]?) (?:dd|mm) \1 (?:yy){1,2} | (?:yy){1,2} ([-/.]?) (?:dd|mm) \2 (?:dd|mm) )")
_CLOCK = pattern(r"[\sT] hh :? m[mi] (?: :? ss )?")
_LATITUDE, _LONGITUDE = "lat(?:itude)?", "(?:lng|long?|longitude)"
_COORDINATES = {
    "latitude, longitude": re.compile(rf"\b{_LATITUDE}\W{{0,2}}[,.]\W{{0,3}}{_LONGITUDE}\b", re.IGNORECASE),
    "longitude, latitude": re.compile(rf"\b{_LONGITUDE}\W{{0,2}}[,.]\W{{0,3}}{_LATITUDE}\b", re.IGNORECASE),
}


def rival_layouts(one: str, other: str) -> tuple[str, str] | None:
    """Where two descriptions each give one layout for the same kind of value, and these differ."""
    pairs = zip(_layouts(one), _layouts(other), strict=True)
    return next(((own, theirs) for own, theirs in pairs if own and theirs and own != theirs), None)


def date_layout(description: str) -> str:
    """With any time of day that follows it. It is empty unless the description gives just one."""
    found = _DATE.search(description) if _layouts(description)[0] else None
    clock = found and _CLOCK.match(description, found.end())
    return "".join(each[0] for each in (found, clock) if each)


@lru_cache(maxsize=4096)
def _layouts(description: str) -> tuple[str, ...]:
    text = description[:_DESCRIPTION_READ]
    dates = {found[0].upper() for found in _DATE.finditer(text)}
    orders = {order for order, words in _COORDINATES.items() if words.search(text)}
    return tuple(found.pop() if len(found) == 1 else "" for found in (dates, orders))
