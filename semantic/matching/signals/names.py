"""What the words of two terms' names and descriptions say."""

from collections.abc import Hashable

from ..background import Link
from ..lexicon import Kinship, Lexicon, Likeness, Reading, weighted
from ..phrasing import GENERIC_WORDS, is_reversed, opposition


def name_signals(lexicon: Lexicon, likeness: Likeness, row: int, column: int) -> dict[str, float]:
    one, other = likeness.source.name, likeness.target.name
    left, other_left = likeness.leftovers
    link = lexicon.background.link
    gain, lacking = _explained(likeness.source, likeness.source_credit, lexicon.target.surroundings(column))
    other_gain, other_lacking = _explained(likeness.target, likeness.target_credit, lexicon.source.surroundings(row))
    return {
        "name": likeness.score,
        "identical names": one.words == other.words,
        "no word left": not (left or other_left),
        "name within name": bool(left) != bool(other_left),
        "numbers differ": any(map(_is_ordinal, left)) and any(map(_is_ordinal, other_left)),
        "several names shared": lexicon.shared_names(row, column) > 1,
        "name in description": (gain + other_gain) / 2,
        "word unexplained": lacking or other_lacking,
        "related names": link(one.stems, other.stems) not in (None, Link.SAME),
        "related words": any(link((word,), (other_word,)) for word in left for other_word in other_left),
        "reversed": is_reversed(one, other),
        "opposed": opposition(one, other) is not None,
    }


def _explained(reading: Reading, credit: list[float], surroundings: frozenset[Hashable]) -> tuple[float, bool]:
    """What share of a name the other term has only around it, and whether a telling word is still lacking."""
    if min(credit) == 1:
        return 0, False
    gains = [0.0] * len(credit)
    for key in surroundings.intersection(reading.keys):
        for start, end, kinship in reading.keys[key]:
            for at in range(start, end):
                gains[at] = max(gains[at], kinship.value - credit[at])
    words = zip(reading.name.stems, credit, gains, strict=True)
    lacking = any(known + gain <= Kinship.ROOT.value and word not in GENERIC_WORDS for word, known, gain in words)
    return weighted(reading.weights, gains) / sum(reading.weights), lacking


def _is_ordinal(word: str) -> bool:
    return word.isdigit() or len(word) == 1
