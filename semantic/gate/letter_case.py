"""Where letter case may be the meaning: `1m` and `1M`, `mW` and `MW`, `Mb` and `MB`, `-v` and `-V`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from semantic.errors import Code, SemanticError
from semantic.units import Unit, read_unit

_LETTERS = re.compile(r"[^\W\d_]+")
_FLAG = re.compile(r"(?:^-|%)[A-Za-z]\b")
_BITS_OR_BYTES = re.compile(r"(?:[kmgtp]i?)?b(?:ps)?", re.IGNORECASE)
_LONGEST_SYMBOL = 4
# Beside one of these, a lone `m` is a period or a multiple, and no size of clothing.
_PERIODS_AND_MULTIPLES = frozenset("hdwyk")


def case_may_matter(one: str, other: str, enumerations: Sequence[Sequence[str]]) -> bool:
    """For two spellings that differ only by case and separators, among both sides' values."""
    if _FLAG.findall(one) != _FLAG.findall(other):
        return True
    runs = zip(_LETTERS.findall(one), _LETTERS.findall(other), strict=False)
    rivals = [(a, b) for a, b in runs if a != b and a.lower() == b.lower() and _are_different_symbols(a, b)]
    for pair in rivals:
        has_inner_capital = any(not (run.isupper() or run.islower() or run.istitle()) for run in pair)
        follows_number = re.search(rf"\d[\s_-]?{re.escape(pair[0])}(?![^\W\d_])", one)
        if has_inner_capital or follows_number or any(_are_units(values, pair[0]) for values in enumerations):
            return True
    return False


@lru_cache(maxsize=1024)
def _are_different_symbols(one: str, other: str) -> bool:
    if len(one) > _LONGEST_SYMBOL:
        return False
    if _BITS_OR_BYTES.fullmatch(one) and ("b" in one) != ("b" in other):
        return True
    units = _unit(one), _unit(other)
    if units[0] and units[0] == units[1]:
        return False
    # Milli and mega, pico and peta; also minute and month.
    if one[0] != other[0] and one[0] in "mMpP":
        return one.lower() == "m" or (
            any(_is_unit(run[1:]) for run in (one, other)) and any(map(_is_unit, (one, other)))
        )
    return all(units) and len(one) > 1 and not (one.isupper() or other.isupper())


def _are_units(values: Sequence[str], symbol: str) -> bool:
    if len(symbol) == 1:
        return any(value.lower() in _PERIODS_AND_MULTIPLES or value.lower().endswith(("ms", "kb")) for value in values)
    return 2 * sum(map(_is_unit, values)) > len(values)


@lru_cache(maxsize=4096)
def _is_unit(text: str) -> bool:
    """Also one with several readings."""
    try:
        return bool(text and read_unit(text))
    except SemanticError as error:
        return error.code == Code.AMBIGUOUS_UNIT


def _unit(text: str) -> Unit | None:
    try:
        return read_unit(text)
    except SemanticError:
        return None
