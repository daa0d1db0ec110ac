"""Spells out the terse names of columns, such as `dischtime` and `curr_service`, from the words around them."""

from collections.abc import Collection

from .words import STOP_WORDS, Phrase, is_abbreviation, negates, words_of

_SHORTEST_START = 4
_SHORTEST_WORD = 3


def spelt_out(words: Phrase, description: str, known: Collection[str]) -> Phrase:
    """`known` are words that stand by themselves. A word that only begins one must begin it in the description."""
    described = [word for word in words_of(description) if word not in words]
    return tuple(part for word in words for part in _spelt(word, described, known))


def _spelt(word: str, described: list[str], known: Collection[str]) -> Phrase:
    if word in known or not word.isalpha():
        return (word,)
    if whole := _completed(word, described):
        return whole
    for cut in range(2, len(word) - 1):
        start, end = word[:cut], word[cut:]
        if _is_word(end, known) and not negates(word, end):
            if _is_word(start, known) or start in ("in", "out"):
                return words_of(f"{start} {end}")
            if whole := _completed(start, described):
                return whole + words_of(end)
    return (word,)


def _is_word(word: str, known: Collection[str]) -> bool:
    return is_abbreviation(word) or (word in known and len(word) >= _SHORTEST_WORD and word not in STOP_WORDS)


def _completed(start: str, described: list[str]) -> Phrase:
    longer = (word for word in described if word.startswith(start) and len(word) > len(start) + 2)
    return tuple(sorted(longer, key=len)[:1]) if len(start) >= _SHORTEST_START else ()
