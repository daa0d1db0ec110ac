"""How alike two names are, word by word."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import chain, product

from rapidfuzz.distance import LCSseq, Levenshtein, Prefix

from .background import Background
from .phrasing import GENERIC_WORDS
from .swaps import learn_swaps
from .terms import Entry, Name, Side, Tie
from .words import Phrase, stem


class Kinship(Enum):
    """Why two runs of words count as one, with the credit that it earns."""

    SAME = 1.0
    SYNONYM = 0.9
    SWAP = 0.85
    SPELLING = 0.8
    ABBREVIATION = 0.75
    ROOT = 0.5
    CONTRACTION = 0.4


Span = tuple[int, int]
Keys = dict[Hashable, list[tuple[int, int, Kinship]]]
"""Stems, senses and swaps, each with the runs of words that it stands for."""

_LONGEST_RUN = 5
_LIGHT = 0.5
_NAME_PAIRS = 3


@dataclass(frozen=True, slots=True)
class Reading:
    """A name with every key under which a run of its words can meet another's."""

    name: Name
    weights: tuple[float, ...]
    keys: Keys


@dataclass(frozen=True, slots=True)
class Likeness:
    """Two names, and the credit that each of their words gets from the other."""

    source: Reading
    target: Reading
    source_credit: list[float]
    target_credit: list[float]
    links: list[tuple[Span, Span, Kinship]]
    score: float
    leftovers: tuple[Phrase, Phrase]
    """Each name's stems that got none."""


class Wording:
    """One side's names and descriptions, as keys."""

    def __init__(self, side: Side, keys_of: Callable[[Phrase], Keys]) -> None:
        self._side, self._keys_of = side, keys_of
        counts = Counter(word for entry in side.entries for word in _vocabulary(entry))
        self._weights = {
            word: math.log(1 + len(side) / count) * (_LIGHT if word in GENERIC_WORDS else 1)
            for word, count in counts.items()
        }
        needed = [any(field.required for field in entry.uses) for entry in side.entries]
        self._required = [
            [field for field in side.neighbours(Tie.FIELDS, at) if needed[field]] for at in range(len(side))
        ]
        self._surroundings: dict[int, frozenset[Hashable]] = {}
        self.readings = [[self._read(name) for name in entry.names] for entry in side.entries]
        self.descriptions = [tuple(keys_of(Background.key(entry.description))) for entry in side.entries]

    def names(self) -> Iterator[Iterable[Hashable]]:
        return map(self._name_keys, range(len(self._side)))

    def surroundings(self, at: int) -> frozenset[Hashable]:
        """The keys of a term's description, of the names that it stands under, and of its required fields."""
        if at not in self._surroundings:
            around = map(self._name_keys, self._side.context(at) + self._required[at])
            self._surroundings[at] = frozenset(chain(self.descriptions[at], *around))
        return self._surroundings[at]

    def documents(self) -> Iterator[Iterable[Hashable]]:
        """Each term's names and description, with its fields' names or its owner's."""
        for at in range(len(self._side)):
            around = self._side.neighbours(Tie.FIELDS, at) + self._side.neighbours(Tie.OWNERS, at)[:3]
            yield chain(self.descriptions[at], *map(self._name_keys, [at, *around]))

    def _name_keys(self, at: int) -> Iterator[Hashable]:
        return (key for reading in self.readings[at] for key in reading.keys)

    def _read(self, name: Name) -> Reading:
        keys = self._keys_of(name.stems)
        for joined, start, end in _compounds(name):
            keys.setdefault(joined, []).append((start, end, Kinship.SAME))
        return Reading(name, tuple(self._weights[word] for word in name.stems), keys)


class Lexicon:
    """What the background and the two ontologies themselves know about words."""

    def __init__(self, source: Side, target: Side, background: Background) -> None:
        self.background = background
        self._swaps = learn_swaps([*source.entries, *target.entries])
        self.source, self.target = Wording(source, self._keys), Wording(target, self._keys)

    def compare(self, row: int, column: int) -> Likeness:
        """The closest pair among the names of two terms."""
        pairs = list(product(self.source.readings[row], self.target.readings[column]))
        if len(pairs) > _NAME_PAIRS:
            pairs = sorted(pairs, key=_overlap, reverse=True)[:_NAME_PAIRS]
        return max((compare_names(*pair) for pair in pairs), key=lambda likeness: likeness.score)

    def shared_names(self, row: int, column: int) -> int:
        ones, others = self.source.readings[row], self.target.readings[column]
        return len({reading.name.stems for reading in ones} & {reading.name.stems for reading in others})

    def _keys(self, stems: Phrase) -> Keys:
        keys: Keys = defaultdict(list)
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_RUN, len(stems)) + 1):
                run = stems[start:end]
                for sense in sorted(self.background.senses(run)):
                    keys[sense].append((start, end, Kinship.SYNONYM))
                for swap in self._swaps.get(run, ()):
                    keys[swap].append((start, end, Kinship.SWAP))
            keys[stems[start]].append((start, start + 1, Kinship.SAME))
        return dict(keys)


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
    score = earned / (sum(one.weights) + sum(other.weights))
    return Likeness(one, other, credit, other_credit, links, score, (_left(one, credit), _left(other, other_credit)))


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
    unpronounceable = len(short) <= 2 or set(short[1:]).isdisjoint("aeiouy")
    if unpronounceable and len(long) > len(short) + 1 and LCSseq.similarity(short, long) == len(short):
        return Kinship.CONTRACTION
    root = Prefix.similarity(short, long)
    return None if root < 5 else Kinship.SPELLING if root == len(short) - 1 else Kinship.ROOT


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
