"""Two ontologies side by side: the candidate pairs, their evidence, and how likely each is."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from semantic.model import Ontology

from .background import Background
from .candidates import Scores, tf_idf
from .embeddings import Embedder
from .lexicon import Lexicon, Likeness
from .scoring import Signals, Weights, compete, log_odds, tabulate
from .search import find_candidates
from .signals.fields import value_signals
from .signals.habits import Habits
from .signals.meaning import Meaning
from .signals.names import name_signals
from .signals.structure import neighbour_signals, setting_signals
from .terms import Entry, Side

Progress = Callable[[str, int, int], None]

_LARGE = 2000
"""Past this many terms in all, a term with just one namesake gets no other candidate, and words are embedded singly."""
_ROUNDS = 3
_REPORT_EVERY = 2000


@dataclass(frozen=True, slots=True)
class Judgement:
    probabilities: Scores
    signals: Signals


@dataclass(frozen=True, slots=True)
class Pair:
    """One candidate, with all that is known of it."""

    row: int
    column: int
    source: Entry
    target: Entry
    likeness: Likeness
    signals: dict[str, float]
    probability: float

    @property
    def iris(self) -> tuple[str, str]:
        return self.source.term.iri, self.target.term.iri


class Comparison:
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        background: Background,
        embedder: Embedder | None,
        leanings: Mapping[tuple[str, str], float],
        progress: Progress,
    ) -> None:
        """`leanings` are added to some pairs' log odds. A negative one rules its pair out."""
        self.source, self.target = sides = Side(source), Side(target)
        self.background = background
        large = sum(map(len, sides)) > _LARGE
        # The model works outside the interpreter's lock, so the words are read meanwhile.
        with ThreadPoolExecutor(1) as meanwhile:
            reading = meanwhile.submit(Lexicon, *sides, background)
            meaning = embedder and Meaning(*sides, embedder, large, partial(progress, "embedding"))
        lexicon = reading.result()

        progress("finding candidates", 0, 1)
        split = len(self.source)
        letters = tf_idf(map(_trigrams, self.source.entries), map(_trigrams, self.target.entries), split)
        spaces = [tf_idf(lexicon.source.documents(), lexicon.target.documents(), split)]
        if meaning:
            spaces += [(meaning.source.in_place, meaning.target.in_place)]
        if not large:
            spaces += [letters, tf_idf(lexicon.source.names(), lexicon.target.names(), split)]
            spaces += [(meaning.source.names, meaning.target.names)] if meaning else []
        leaning = {at: lean for iris, lean in leanings.items() for at in self._positions(*iris)}
        self.candidates = candidates = find_candidates(*sides, spaces, leaning, large)
        self._leanings = np.array([leaning.get(pair, 0.0) for pair in candidates])
        progress("finding candidates", 1, 1)

        self.likenesses = [lexicon.compare(row, column) for row, column in self._reported(progress)]
        self._habits = Habits(self.likenesses)
        named = (name_signals(lexicon, each, *pair) for each, pair in zip(self.likenesses, candidates, strict=True))
        self.signals = tabulate(named, len(candidates))
        self.signals |= value_signals(*sides, candidates) | setting_signals(*sides, candidates)
        if meaning:
            self.signals |= meaning.signals(candidates, self.likenesses)
            # A record is known by its fields, so a rival with a closer name counts for less.
            self.signals["meaning lags between records"] = (
                self.signals["meaning in place lags"] * self.signals["both records"]
            )
        name = np.array([likeness.score for likeness in self.likenesses])
        descriptions = tf_idf(lexicon.source.descriptions, lexicon.target.descriptions, split)
        self.signals |= {
            "name lags": candidates.lag(name),
            "name leads": (candidates.lag(name) == 0) * 1.0,
            "letters": candidates.products(*letters),
            "description words": candidates.products(*descriptions),
        }

    def judge(self, weights: Weights) -> Judgement:
        """A first opinion on each pair alone, then rounds in which it also draws on its neighbours' opinions."""
        signals = self.signals
        probabilities = self.probabilities(signals, weights["alone"])
        for _ in range(_ROUNDS):
            signals = (
                self.signals
                | neighbour_signals(self.source, self.target, self.candidates, self.signals, probabilities)
                | self._habits.signals(probabilities)
            )
            probabilities = self.probabilities(signals, weights["among neighbours"])
        return Judgement(probabilities, signals)

    def probabilities(self, signals: Signals, weights: Mapping[str, tuple[float, float]]) -> Scores:
        odds = log_odds(signals, weights, self.candidates.rows < len(self.source.concepts))
        return compete(odds + self._leanings, self.candidates)

    def pair(self, at: int, judgement: Judgement) -> Pair:
        row, column = int(self.candidates.rows[at]), int(self.candidates.columns[at])
        entries = self.source.entries[row], self.target.entries[column]
        signals = {name: float(values[at]) for name, values in judgement.signals.items() if values[at]}
        return Pair(row, column, *entries, self.likenesses[at], signals, float(judgement.probabilities[at]))

    def _positions(self, source: str, target: str) -> Iterator[tuple[int, int]]:
        """An IRI may name both a concept and a property."""
        for ones, others in zip(self.source.positions, self.target.positions, strict=True):
            if source in ones and target in others:
                yield ones[source], others[target]

    def _reported(self, progress: Progress) -> Iterator[tuple[int, int]]:
        for done, pair in enumerate(self.candidates):
            if done % _REPORT_EVERY == 0:
                progress("comparing", done, len(self.candidates))
            yield pair
        progress("comparing", len(self.candidates), len(self.candidates))


def _trigrams(entry: Entry) -> Iterator[Hashable]:
    for name in entry.names:
        text = f" {' '.join(name.words)} "
        yield from (text[at : at + 3] for at in range(len(text) - 2))
