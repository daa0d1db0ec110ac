"""An ontology's concepts, prepared once for any number of requests."""

import math
import re
import weakref
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from threading import Lock

import numpy as np

from semantic.matching.embeddings import Embedder
from semantic.matching.encoders import Vectors
from semantic.matching.words import Phrase, phrase_key, stem, words_of
from semantic.model import Concept, Ontology

from .english import LOOK_UP_VERBS, STORING_VERBS, WRAPPERS, bundled_background, content_words, is_carrier, is_change

# Enough for a description to say what it does; what follows is mostly about its arguments.
_DESCRIPTION_CHARACTERS = 300
_MOST_NAMES = 24
_NAMESPACE = re.compile(r"^\S*[/.:](?=\w\S*$)")
_BEFORE_VERBS = frozenset({"to", "and", "or", "that", "which", "can"})


@dataclass(frozen=True)
class ConceptEntry:
    concept: Concept
    own_names: tuple[Phrase, ...]
    names: tuple[Phrase, ...]
    """Its own names, and their synonyms in the background."""
    description: str
    """Its own, or else the background's definition."""
    unfit: str | None
    """Why it can't be what a request asks for."""
    is_heading: bool
    """Whether it only groups others. A family lower down, such as object detection, may be a task itself."""

    @cached_property
    def vocabulary(self) -> Phrase:
        named = (word for name in self.names for word in name)
        return tuple(dict.fromkeys((*named, *content_words(words_of(self.description)))))

    @property
    def verbs(self) -> Phrase:
        """The words that may say what it does. One that `tells whether a flight is cancelled` cancels nothing."""
        described = [word for before, word in pairwise(("to", *words_of(self.description))) if before in _BEFORE_VERBS]
        # To `log a call` is not to call.
        named = (word for name in self.names for word in (name[:1] if set(name[:1]) & STORING_VERBS else name))
        return (*named, *(word for word in described if word[-2:] != "ed"))

    @cached_property
    def changes(self) -> bool:
        """Whether its name begins with a verb of change. A namespace is none, nor is the `text` of `text ranking`."""
        leading = words_of(_local(_own_names(self.concept)[0]))[:1]
        return any(is_change(word) and not is_carrier(word) for word in leading)

    @cached_property
    def only_reads(self) -> bool:
        """Whether the concept gives information and changes nothing, as far as its verbs show."""
        verbs = [*self.own_names[0], *(word for name in (*self.names, words_of(self.description)) for word in name[:1])]
        stores = any(stem(word) in map(stem, STORING_VERBS) for word in words_of(self.description)[:1])
        return not (self.changes or stores) and not {*map(stem, LOOK_UP_VERBS)}.isdisjoint(map(stem, verbs))

    @property
    def texts(self) -> list[str]:
        names = [" ".join(name) for name in self.names]
        return [f"{names[0]}: {self.description}" if self.description else names[0], *names]


class ConceptIndex:
    def __init__(self, ontology: Ontology, embedder: Embedder | None) -> None:
        self.embedder = embedder
        self.entries = _entries(ontology)
        self.holders: dict[str, list[int]] = defaultdict(list)
        """The entries whose vocabulary has a stem."""
        for number, entry in enumerate(self.entries):
            for root in {stem(word) for word in entry.vocabulary}:
                self.holders[root].append(number)
        texts = [entry.texts for entry in self.entries]
        self._starts = np.cumsum([0, *map(len, texts)])[:-1]
        flat = [text for each in texts for text in each]
        self._vectors = embedder.embed(flat) if embedder else np.empty((len(flat), 0), dtype=np.float32)
        self.described = self._vectors[self._starts]
        """For each entry, the vector of its name and description."""

    def meaning(self, request: Vectors) -> Vectors:
        """For each entry, how near a request's vector is to its description and to the nearest of its texts."""
        cosines = self._vectors @ request
        return np.asarray((cosines[self._starts] + np.maximum.reduceat(cosines, self._starts)) / 2, dtype=np.float32)

    def overlap(self, words: Phrase) -> Vectors:
        """For each entry, the share of the words that it has, the rare ones counting most."""
        shares, total = np.zeros(len(self.entries), dtype=np.float32), 0.0
        for root in {stem(word) for word in words}:
            holders = self.holders.get(root, [])
            weight = math.log(1 + len(self.entries) / max(len(holders), 1))
            shares[holders] += weight
            total += weight
        return shares / np.float32(total or 1)


_indexes: dict[tuple[int, Embedder | None], ConceptIndex] = {}
_building = Lock()


def index_of(ontology: Ontology, embedder: Embedder | None) -> ConceptIndex:
    """Cached for the ontology's lifetime. The key is its identity, since comparing ontologies reads all of both."""
    key = id(ontology), embedder
    if key not in _indexes:
        with _building:
            if key not in _indexes:
                _indexes[key] = ConceptIndex(ontology, embedder)
                weakref.finalize(ontology, _indexes.pop, key)
    return _indexes[key]


def _entries(ontology: Ontology) -> list[ConceptEntry]:
    replies = {iri for iri in ontology.replies if iri in ontology.concepts and ontology.concepts[iri].reply != iri}
    concepts = [concept for concept in ontology.concepts.values() if concept.is_message and concept.iri not in replies]
    parts = {own.value.element.concept for concept in ontology.concepts.values() for own in concept.fields}
    outright = [_senses(_own_names(concept)) for concept in concepts]
    leaves = (senses for concept, senses in zip(concepts, outright, strict=True) if not ontology.children(concept.iri))
    taken = set().union(*leaves)
    return [
        # `StartTranslationJob` stands for translation, unless another concept is named for that outright.
        _entry(concept, ontology, senses or _wrapped_senses(concept) - taken, concept.iri in parts)
        for concept, senses in zip(concepts, outright, strict=True)
    ]


def _entry(concept: Concept, ontology: Ontology, senses: set[str], is_part: bool) -> ConceptEntry:
    own, known = _own_names(concept), bundled_background()
    every = [*own, *(name for sense in sorted(senses) for name in known.names(sense))]
    descriptions = [text.value for text in concept.descriptions] or [*map(known.definition, sorted(senses)[:1])]
    is_family = bool(ontology.children(concept.iri))
    faults = {"deprecated": concept.deprecated, "a family of concepts": is_family, "a part of other messages": is_part}
    return ConceptEntry(
        concept=concept,
        own_names=_distinct(own),
        names=_distinct(every),
        description=" ".join(descriptions)[:_DESCRIPTION_CHARACTERS],
        unfit=next((f"{concept.name} is {fault}" for fault, applies in faults.items() if applies), None),
        is_heading=is_family and not any(ontology.generations(concept.iri)),
    )


def _own_names(concept: Concept) -> list[str]:
    return [*(text.value for text in concept.labels), concept.name, *(text.value for text in concept.synonyms)]


def _senses(names: Iterable[str]) -> set[str]:
    return {sense for name in names for sense in bundled_background().senses(phrase_key(name))}


def _wrapped_senses(concept: Concept) -> set[str]:
    names = (words_of(_local(name)) for name in _own_names(concept))
    bare = ([word for word in name if word not in WRAPPERS and not word.isdigit()] for name in names)
    return set(filter(bundled_background().is_capability, _senses(map(" ".join, bare))))


def _local(name: str) -> str:
    return _NAMESPACE.sub("", name)


def _distinct(names: list[str]) -> tuple[Phrase, ...]:
    return tuple(dict.fromkeys(map(words_of, names)))[:_MOST_NAMES]
