"""How similar two names are, word by word."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import chain, combinations, product

from rapidfuzz.distance import LCSseq, Levenshtein, Prefix

from .background import Background
from .names import GENERIC_WORDS, Name
from .term_index import TermEntry, TermIndex, Via
from .words import Phrase, phrase_key, stem

Swap = tuple[Phrase, Phrase]

_LONGEST_SWAP = 3
_SWAP_NAMES = 12


class WordMatch(Enum):
    """How two runs of words match. The value is the credit that each word gets."""

    SAME = 1.0
    SYNONYM = 0.9
    SWAP = 0.85
    SPELLING = 0.8
    ABBREVIATION = 0.75
    ROOT = 0.5
    CONTRACTION = 0.4


Span = tuple[int, int]
KeySpans = dict[Hashable, list[tuple[int, int, WordMatch]]]
"""Stems, senses and swaps, each with the runs of words that it stands for."""

_LONGEST_RUN = 5
_LIGHT = 0.5
_NAME_PAIRS = 3
_GUESS_MARGIN = 0.3


@dataclass(frozen=True, slots=True)
class KeyedName:
    """A name with every key under which a run of its words can match another's."""

    name: Name
    weights: tuple[float, ...]
    keys: KeySpans


@dataclass(frozen=True, slots=True)
class NameSimilarity:
    """Two names, and the credit that each of their words gets from the other."""

    source: KeyedName
    target: KeyedName
    source_credit: list[float]
    target_credit: list[float]
    links: list[tuple[Span, Span, WordMatch]]
    score: float
    leftovers: tuple[Phrase, Phrase]
    """Each name's stems that got no credit."""


class KeyIndex:
    """One side's names and descriptions, as keys."""

    def __init__(self, side: TermIndex, keys_of: Callable[[Phrase], KeySpans]) -> None:
        self._side, self._keys_of = side, keys_of
        counts = Counter(word for entry in side.entries for word in _vocabulary(entry))
        self._weights = {
            word: math.log(1 + len(side) / count) * (_LIGHT if word in GENERIC_WORDS else 1)
            for word, count in counts.items()
        }
        needed = [any(field.required for field in entry.uses) for entry in side.entries]
        self._required = [
            [field for field in side.neighbours(Via.FIELDS, at) if needed[field]] for at in range(len(side))
        ]
        self._surroundings: dict[int, frozenset[Hashable]] = {}
        self.keyed_names = [[self._read(name) for name in entry.names] for entry in side.entries]
        self.descriptions = [tuple(keys_of(phrase_key(entry.description))) for entry in side.entries]

    def names(self) -> Iterator[Iterable[Hashable]]:
        return map(self._name_keys, range(len(self._side)))

    def surroundings(self, at: int) -> frozenset[Hashable]:
        """The keys of a term's description, of its parents' or owners' names, its ranges' and its required fields'."""
        if at not in self._surroundings:
            held = self._side.neighbours(Via.RANGES, at)[:3]
            around = map(self._name_keys, self._side.context(at) + self._required[at] + held)
            self._surroundings[at] = frozenset(chain(self.descriptions[at], *around))
        return self._surroundings[at]

    def statements(self) -> Iterator[Iterable[Hashable]]:
        """Each term's names, description and listed values."""
        for at, entry in enumerate(self._side.entries):
            yield chain(self._name_keys(at), self.descriptions[at], phrase_key(" ".join(entry.values)))

    def documents(self) -> Iterator[Iterable[Hashable]]:
        """Each term's names and description, with its fields' names or its owner's."""
        for at in range(len(self._side)):
            around = self._side.neighbours(Via.FIELDS, at) + self._side.neighbours(Via.OWNERS, at)[:3]
            yield chain(self.descriptions[at], *map(self._name_keys, [at, *around]))

    def _name_keys(self, at: int) -> Iterator[Hashable]:
        return (key for keyed in self.keyed_names[at] for key in keyed.keys)

    def _read(self, name: Name) -> KeyedName:
        keys = self._keys_of(name.stems)
        for joined, start, end in _compounds(name):
            keys.setdefault(joined, []).append((start, end, WordMatch.SAME))
        return KeyedName(name, tuple(self._weights[word] for word in name.stems), keys)


class Lexicon:
    """What the background and the two ontologies themselves know about words."""

    def __init__(self, source: TermIndex, target: TermIndex, background: Background) -> None:
        self.background = background
        self._swaps = _learn_swaps([*source.entries, *target.entries])
        self.source, self.target = KeyIndex(source, self._keys), KeyIndex(target, self._keys)

    def compare(self, row: int, column: int) -> NameSimilarity:
        """The closest pair among the names of two terms."""
        pairs = list(product(self.source.keyed_names[row], self.target.keyed_names[column]))
        if len(pairs) > _NAME_PAIRS:
            closest = sorted(pairs, key=_overlap, reverse=True)[:_NAME_PAIRS]
            has_guess = any(keyed.name.is_guess for pair in closest for keyed in pair)
            pairs = [*closest, pairs[0]] if has_guess else closest
        return max((compare_names(*pair) for pair in pairs), key=_preference)

    def shared_names(self, row: int, column: int) -> int:
        ones, others = self.source.keyed_names[row], self.target.keyed_names[column]
        return len({keyed.name.stems for keyed in ones} & {keyed.name.stems for keyed in others})

    def _keys(self, stems: Phrase) -> KeySpans:
        keys: KeySpans = defaultdict(list)
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_RUN, len(stems)) + 1):
                run = stems[start:end]
                for sense in sorted(self.background.senses(run)):
                    keys[sense].append((start, end, WordMatch.SYNONYM))
                for swap in self._swaps.get(run, ()):
                    keys[swap].append((start, end, WordMatch.SWAP))
            keys[stems[start]].append((start, start + 1, WordMatch.SAME))
        return dict(keys)


def compare_names(one: KeyedName, other: KeyedName) -> NameSimilarity:
    links = [
        ((start, end), (other_start, other_end), match)
        for key in one.keys.keys() & other.keys.keys()
        for start, end, match in one.keys[key]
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
    return NameSimilarity(
        one, other, credit, other_credit, links, score, (_left(one, credit), _left(other, other_credit))
    )


def weighted(weights: Iterable[float], credit: Iterable[float]) -> float:
    return sum(map(float.__mul__, weights, credit))


def _credit(links: list[tuple[Span, Span, WordMatch]], credit: list[float], other_credit: list[float]) -> None:
    for span, other_span, match in links:
        earned = match.value
        for at in range(*span):
            credit[at] = max(credit[at], earned)
        for at in range(*other_span):
            other_credit[at] = max(other_credit[at], earned)


def _loose_links(
    one: Name, other: Name, credit: list[float], other_credit: list[float]
) -> Iterator[tuple[Span, Span, WordMatch]]:
    """Links between unmatched words that no key finds: spellings, abbreviations and acronyms."""
    left = [at for at, earned in enumerate(credit) if not earned]
    other_left = [at for at, earned in enumerate(other_credit) if not earned]
    for at in left:
        for other_at in other_left:
            if match := _word_match(one.stems[at], other.stems[other_at]):
                yield (at, at + 1), (other_at, other_at + 1), match
    for span, other_span in _acronyms(one, left, other):
        yield span, other_span, WordMatch.ABBREVIATION
    for other_span, span in _acronyms(other, other_left, one):
        yield span, other_span, WordMatch.ABBREVIATION


def _acronyms(short: Name, left: list[int], long: Name) -> Iterator[tuple[Span, Span]]:
    initials = "".join(word[0] for word in long.stems)
    for at in left:
        word = short.stems[at]
        if 2 <= len(word) <= len(initials) and (start := initials.find(word)) >= 0:
            yield (at, at + 1), (start, start + len(word))


@lru_cache(maxsize=2**16)
def _word_match(one: str, other: str) -> WordMatch | None:
    short, long = sorted((one, other), key=len)
    if not (short.isalpha() and long.isalpha()) or short[0] != long[0]:
        return None
    if len(short) >= 5 and Levenshtein.distance(short, long) <= 1 + (len(short) >= 9):
        return WordMatch.SPELLING
    if len(short) >= 3 and long.startswith(short):
        return WordMatch.ABBREVIATION
    unpronounceable = len(short) <= 2 or set(short[1:]).isdisjoint("aeiouy")
    if unpronounceable and len(long) > len(short) + 1 and LCSseq.similarity(short, long) == len(short):
        return WordMatch.CONTRACTION
    root = Prefix.similarity(short, long)
    return None if root < 5 else WordMatch.SPELLING if root == len(short) - 1 else WordMatch.ROOT


def _compounds(name: Name) -> Iterator[tuple[str, int, int]]:
    """Adjacent words joined, so that `WayPoint` matches `waypoint`."""
    if len(name.words) != len(name.stems):
        yield stem("".join(name.words)), 0, len(name.stems)
        return
    for at in range(len(name.words) - 1):
        yield stem(name.words[at] + name.words[at + 1]), at, at + 2


def _preference(similarity: NameSimilarity) -> float:
    """Names as they are written, unless one that we cut into words is much closer."""
    return similarity.score - _GUESS_MARGIN * (similarity.source.name.is_guess or similarity.target.name.is_guess)


def _overlap(pair: tuple[KeyedName, KeyedName]) -> float:
    one, other = pair
    return len(one.keys.keys() & other.keys.keys()) / (len(one.keys) + len(other.keys))


def _vocabulary(entry: TermEntry) -> set[str]:
    return {word for name in entry.names for word in name.stems}


def _left(keyed: KeyedName, credit: list[float]) -> Phrase:
    return tuple(word for word, earned in zip(keyed.name.stems, credit, strict=True) if not earned)


def _learn_swaps(entries: Iterable[TermEntry]) -> dict[Phrase, list[Swap]]:
    """The words that the terms' own synonyms show to be interchangeable, such as `renal` and `kidney`, by run."""
    seen: Counter[Swap] = Counter()
    for entry in entries:
        seen.update(_swaps_in(entry))
    swaps = defaultdict(list)
    for swap, count in sorted(seen.items()):
        if count >= 2:
            for run in swap:
                swaps[run].append(swap)
    return dict(swaps)


def _swaps_in(entry: TermEntry) -> Counter[Swap]:
    found: Counter[Swap] = Counter()
    for one, other in combinations(entry.names[:_SWAP_NAMES], 2):
        if one.language and other.language and one.language != other.language:
            continue
        only_one = tuple(word for word in one.stems if word not in other.stems)
        only_other = tuple(word for word in other.stems if word not in one.stems)
        if 0 < len(only_one) <= _LONGEST_SWAP and 0 < len(only_other) <= _LONGEST_SWAP:
            whole = only_one == one.stems
            found[min(only_one, only_other), max(only_one, only_other)] = 2 if whole else 1
    return found
