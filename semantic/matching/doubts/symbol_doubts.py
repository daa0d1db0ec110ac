"""Where two terms differ only in what splitting into words loses: signs, and the letter case of a unit."""

from collections.abc import Iterator

import regex

from ..value_agreement import read_if_unit
from .term_profiles import TermProfile, quoted

_MARKUP = regex.compile(r"</?\w[^<>]*>|[-=]>|^\s*[>*+-] ", regex.MULTILINE)
_SIGN = regex.compile(r"[<>!]=|[<>≤≥≠±×÷]|(?<= )[+*](?= )")
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*"}
_SHORT_WORD = regex.compile(r"(?:(?<!\p{L})|(?<=\p{Ll}{2})(?=\p{Lu}))\p{L}{2,4}(?!\p{L})")


def symbol_doubts(one: TermProfile, other: TermProfile) -> Iterator[str]:
    ours, theirs = _signs(one.text), _signs(other.text)
    if one.text and other.text and ours != theirs:
        yield f"the descriptions don't have the same symbols: see {quoted([*ours, *theirs])}"
    if not (one.entry.is_concept or (one.unit and other.unit)):
        symbols = _cased_symbols(other)
        for folded, symbol in _cased_symbols(one).items():
            if (counterpart := symbols.get(folded, symbol)) != symbol and _may_be_two_units(symbol, counterpart):
                yield f"“{symbol}” and “{counterpart}” may be different units"


def _signs(text: str) -> list[str]:
    return [_SPELLINGS.get(sign, sign) for sign in _SIGN.findall(_MARKUP.sub(" ", text))]


def _cased_symbols(profile: TermProfile) -> dict[str, str]:
    """Its short words that have a capital, by their lower case. One in lower case alone is mere habit."""
    words = _SHORT_WORD.findall(f"{profile.entry.term.name} {profile.text}")
    return {word.lower(): word for word in words if not word.islower()}


def _may_be_two_units(*symbols: str) -> bool:
    one, other = map(read_if_unit, symbols)
    return one != other
