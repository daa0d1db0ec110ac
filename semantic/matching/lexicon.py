"""How alike two names are, word by word."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from os.path import commonprefix

from rapidfuzz.distance import Levenshtein

from .background import Background
from .swaps import learn_swaps
from .terms import Entry, Name, Side
from .words import Phrase, stem


class Kinship(Enum):
    """Why two runs of words count as one, with the credit that it earns."""

    SAME = 1.0
    SYNONYM = 0.9
    SWAP = 0.85
    SPELLING = 0.8
    ABBREVIATION = 0.7
    ROOT = 0.5


Span = tuple[int, int]

_LONGEST_RUN = 5


@dataclass(frozen=True, slots=True)
class Reading:
    """A name with every key under which a run of its words can meet another's."""

    name: Name
    weights: tuple[float, ...]
    keys: dict[Hashable, list[tuple[int, int, Kinship]]]


@dataclass(frozen=True, slots=True)
class Likeness:
    """Two names, and the credit that each of their words gets from the other."""

    source: Reading
    target: Reading
    source_credit: list[float]
    target_credit: list[float]
    links: list[tuple[Span, Span, Kinship]]
    score: float

    @property
    def leftovers(self) -> tuple[Phrase, Phrase]:
        return _left(self.source, self.source_credit), _left(self.target, self.target_credit)


class Lexicon:
    """What the background and the two ontologies themselves know about words."""

    def __init__(self, source: Side, target: Side, background: Background) -> None:
        self.background = background
        self._swaps = learn_swaps([*source.entries, *target.entries])
        self.source = self._read_side(source)
        self.target = self._read_side(target)

    def compare(self, source: int, target: int) -> Likeness:
        """The closest pair among the names of two terms."""
        ones, others = self.source[source], self.target[target]
        if len(ones) == len(others) == 1:
            return compare_names(ones[0], others[0])
        pairs = sorted(((one, other) for one in ones for other in others), key=_overlap, reverse=True)
        return max((compare_names(*pair) for pair in pairs[:3]), key=lambda likeness: likeness.score)

    def keys(self, stems: Phrase) -> dict[Hashable, list[tuple[int, int, Kinship]]]:
        keys = defaultdict(list)
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_RUN, len(stems)) + 1):
                run = stems[start:end]
                for sense in self.background.senses(run):
                    keys["sense", sense].append((start, end, Kinship.SYNONYM))
                for swap in self._swaps.get(run, ()):
                    keys[swap].append((start, end, Kinship.SWAP))
            keys[stems[start]].append((start, start + 1, Kinship.SAME))
        return dict(keys)

    def _read_side(self, side: Side) -> list[list[Reading]]:
        counts = Counter(word for entry in side.entries for word in _vocabulary(entry))
        weights = {word: math.log(1 + len(side) / count) for word, count in counts.items()}
        return [[self._read(name, weights) for name in entry.names] for entry in side.entries]

    def _read(self, name: Name, weights: dict[str, float]) -> Reading:
        keys = self.keys(name.stems)
        for joined, start, end in _compounds(name):
            keys.setdefault(joined, []).append((start, end, Kinship.SAME))
        return Reading(name, tuple(weights[word] for word in name.stems), keys)


def compare_names(one: Reading, other: Reading) -> Likeness:
    links = [
        ((start, end), (other_start, other_end), kinship)
        for key in one.keys.keys() & other.keys.keys()
        for start, end, kinship in one.keys[key]
        for other_start, other_end, _ in other.keys[key]
    ]
    credit, other_credit = [0.0] * len(one.weights), [0.0] * len(other.weights)
    _credit(links, credit, other_credit)
    if not (all(credit) or all(other_credit)):
        loose = list(_loose_links(one.name, other.name, credit, other_credit))
        _credit(loose, credit, other_credit)
        links += loose
    earned = weighted(one.weights, credit) + weighted(other.weights, other_credit)
    return Likeness(one, other, credit, other_credit, links, earned / (sum(one.weights) + sum(other.weights)))


def weighted(weights: Iterable[float], credit: Iterable[float]) -> float:
    return sum(map(float.__mul__, weights, credit))


def _credit(links: list[tuple[Span, Span, Kinship]], credit: list[float], other_credit: list[float]) -> None:
    for span, other_span, kinship in links:
        earned = kinship.value
        for at in range(*span):
            credit[at] = max(credit[at], earned)
        for at in range(*other_span):
            other_credit[at] = max(other_credit[at], earned)


def _loose_links(
    one: Name, other: Name, credit: list[float], other_credit: list[float]
) -> Iterator[tuple[Span, Span, Kinship]]:
    """Links between the words that are left, which no index holds: spellings, abbreviations and acronyms."""
    left = [at for at, earned in enumerate(credit) if not earned]
    other_left = [at for at, earned in enumerate(other_credit) if not earned]
    for at in left:
        for other_at in other_left:
            if kinship := _word_kinship(one.stems[at], other.stems[other_at]):
                yield (at, at + 1), (other_at, other_at + 1), kinship
    for span, other_span in _acronyms(one, left, other):
        yield span, other_span, Kinship.ABBREVIATION
    for other_span, span in _acronyms(other, other_left, one):
        yield span, other_span, Kinship.ABBREVIATION


def _acronyms(short: Name, left: list[int], long: Name) -> Iterator[tuple[Span, Span]]:
    initials = "".join(word[0] for word in long.stems)
    for at in left:
        word = short.stems[at]
        if 2 <= len(word) <= len(initials) and (start := initials.find(word)) >= 0:
            yield (at, at + 1), (start, start + len(word))


@lru_cache(maxsize=2**16)
def _word_kinship(one: str, other: str) -> Kinship | None:
    short, long = sorted((one, other), key=len)
    if not (short.isalpha() and long.isalpha()) or short[0] != long[0]:
        return None
    if len(short) >= 5 and Levenshtein.distance(short, long) <= 1 + (len(short) >= 9):
        return Kinship.SPELLING
    if len(short) >= 3 and long.startswith(short):
        return Kinship.ABBREVIATION
    return Kinship.ROOT if len(commonprefix([short, long])) >= 5 else None


def _compounds(name: Name) -> Iterator[tuple[str, int, int]]:
    """`WayPoint` meets `waypoint`."""
    if len(name.words) != len(name.stems):
        yield stem("".join(name.words)), 0, len(name.stems)
        return
    for at in range(len(name.words) - 1):
        yield stem(name.words[at] + name.words[at + 1]), at, at + 2


def _overlap(pair: tuple[Reading, Reading]) -> float:
    one, other = pair
    return len(one.keys.keys() & other.keys.keys()) / (len(one.keys) + len(other.keys))


def _vocabulary(entry: Entry) -> set[str]:
    return {word for name in entry.names for word in name.stems}


def _left(reading: Reading, credit: list[float]) -> Phrase:
    return tuple(word for word, earned in zip(reading.name.stems, credit, strict=True) if not earned)
