"""The embeddings of two ontologies' terms and words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .candidates import Candidates, Indexes, Rows, Scores
from .embeddings import Embedder
from .encoders import Vectors
from .languages import reads_other_languages
from .name_similarity import KeyedName, NameSimilarity
from .term_index import TermEntry, TermIndex, Via
from .words import STOP_WORDS, Phrase, phrase_key, stem, words_of

# What these have in common is the model's own bias, which differs from model to model.
_UNRELATED = ("river", "invoice", "to jump", "blue", "protein", "violin", "parliament", "Tuesday", "a broken window")
# Two words with a lower cosine are unrelated.
UNRELATED_WORDS = 0.15
SAME_WORDS = 0.85
_GIST = 200
_SHOWN_VALUES = 6
_PRIOR_NAMES = 10
"""A few names say little about their subject, so their mean is shrunk as if this many had none."""


@dataclass(frozen=True, slots=True)
class SideVectors:
    """A row for each term of one side."""

    names: Vectors
    descriptions: Vectors
    in_place: Vectors
    """Of the name and description, after the name of the owner or parent."""
    whole: Vectors
    """Of the name, the description and the listed values."""
    vocabulary: list[list[int]]


class CenteredEmbedder:
    """Embeds text without the model's bias, so that unrelated texts have a cosine near zero."""

    def __init__(self, embedder: Embedder, progress: Callable[[int, int], None]) -> None:
        self._embedder, self._progress = embedder, progress
        self._bias = _unit(embedder.embed(_UNRELATED).mean(axis=0))

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Unit rows, and zeros for an empty text."""
        vectors = self._embedder.embed(texts, self._progress)
        vectors -= np.outer(vectors @ self._bias, self._bias)
        vectors[[not text for text in texts]] = 0
        return _unit(vectors)


class TermVectors:
    """Both sides' embeddings. Large ontologies are embedded word by word, as they have far fewer words than names."""

    def __init__(
        self,
        source: TermIndex,
        target: TermIndex,
        embedder: Embedder,
        by_word: bool,
        progress: Callable[[int, int], None],
    ) -> None:
        self._embed = CenteredEmbedder(embedder, progress)
        self.is_multilingual = reads_other_languages(embedder)
        # Descriptions double a large vocabulary, and help only where both sides have some.
        with_descriptions = not by_word or all(
            any(entry.description for entry in side.entries) for side in (source, target)
        )
        words = {
            word for side in (source, target) for entry in side.entries for word in _words(entry, with_descriptions)
        }
        by_stem = {stem(word): word for word in sorted(words, reverse=True)}
        self._words = self._embed(["", *by_stem.values()])
        self._row_of = {each: row for row, each in enumerate(by_stem, 1)}
        self.source, self.target = (self._read(side, by_word) for side in (source, target))

    def _read(self, side: TermIndex, by_word: bool) -> SideVectors:
        names = [entry.spoken for entry in side.entries]
        descriptions = [entry.description for entry in side.entries]
        own = [self._rows(entry.names[0].stems) for entry in side.entries]
        description_rows = [self._rows(phrase_key(description)) for description in descriptions]
        vocabulary = [
            [0, *own[at], *description_rows[at], *(row for above in side.context(at) for row in own[above])]
            for at in range(len(side))
        ]
        if by_word:
            named, described = self._summed(own), self._summed(description_rows)
            above = _unit((side.adjacency[Via.OWNERS] + side.adjacency[Via.PARENTS]).astype(np.float32) @ named)
            whole = _unit(named + described)
            return SideVectors(named, described, _unit(whole + above / 2), whole, vocabulary)
        placed = [
            " ".join([*(names[above] for above in side.context(at)[:1]), names[at]]) + (f": {text}" if text else "")
            for at, text in enumerate(descriptions)
        ]
        named, whole = self._embed(names), self._embed([_whole(entry) for entry in side.entries])
        return SideVectors(named, self._embed(descriptions), self._embed(placed), whole, vocabulary)

    def _summed(self, bags: list[list[int]]) -> Vectors:
        rows = np.array([row for bag in bags for row in bag], dtype=int)
        ends = np.cumsum([0, *map(len, bags)])
        rarity = np.log(1 + len(bags) / np.bincount(rows)[rows]).astype(np.float32)
        return _unit(csr_array((rarity, rows, ends), shape=(len(bags), len(self._words))) @ self._words)

    def _rows(self, stems: Iterable[str]) -> list[int]:
        return [self._row_of.get(word, 0) for word in stems]

    def _cosines(self, rows: list[int], other_rows: list[int]) -> list[list[float]]:
        """As lists: these tables have a handful of cells, for which NumPy's calls cost more than its arithmetic."""
        cosines: list[list[float]] = self._words.take(rows, 0).dot(self._words.take(other_rows, 0).T).tolist()
        return cosines

    def leftover_similarity(self, similarity: NameSimilarity) -> float:
        """How close the words are that the names don't share, weighted by their share of the names."""
        left, other_left = similarity.leftovers
        if not (left and other_left):
            return 0
        cosines = self._cosines(self._rows(left), self._rows(other_left))
        closest = [_closest(each) for each in (*cosines, *zip(*cosines, strict=True))]
        return sum(closest) / len(closest) * (1 - similarity.score)

    def coverage(self, candidates: Candidates, similarities: Sequence[NameSimilarity]) -> Scores:
        covers = [
            self._cover(similarity.source, similarity.source_credit, self.target.vocabulary[column])
            + self._cover(similarity.target, similarity.target_credit, self.source.vocabulary[row])
            for (row, column), similarity in zip(candidates, similarities, strict=True)
        ]
        return np.asarray(np.round(np.array(covers) / 2, 4))

    def _cover(self, keyed: KeyedName, credit: list[float], vocabulary: list[int]) -> float:
        """How much of a name has a word of close meaning in or around the other term."""
        if min(credit) == 1:
            return 1
        closest = map(_closest, self._cosines(self._rows(keyed.name.stems), vocabulary))
        earned = zip(keyed.weights, credit, closest, strict=True)
        return float(sum(weight * max(known, min(close, 1)) for weight, known, close in earned) / sum(keyed.weights))


def distinctive(names: Vectors, concepts: Indexes) -> Vectors:
    """Concepts' names without what they have in common: their ontology's subject, and its language. Others are zero."""
    own = np.zeros_like(names)
    own[concepts] = names[concepts] - names[concepts].sum(axis=0) / (len(concepts) + _PRIOR_NAMES)
    return _unit(own)


def _closest(cosines: Sequence[float]) -> float:
    """The best cosine, rescaled so that 0 is chance and 1 is the same word."""
    return max(max(cosines) - UNRELATED_WORDS, 0) / (SAME_WORDS - UNRELATED_WORDS)


def _words(entry: TermEntry, with_description: bool) -> Phrase:
    names = [name for name in entry.names if name.language in ("", entry.names[0].language)]
    words = words_of(entry.description) if with_description else ()
    return (*(word for name in names for word in name.words), *(word for word in words if word not in STOP_WORDS))


def _whole(entry: TermEntry) -> str:
    parts = entry.spoken, entry.description[:_GIST], ", ".join(entry.values[:_SHOWN_VALUES])
    return ": ".join(filter(None, parts))


def _unit(vectors: Rows) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return unit
