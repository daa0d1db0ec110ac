"""Ranks an ontology's concepts for a request."""

import math
import os
from dataclasses import dataclass
from functools import cache

import numpy as np

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.matching.background import load_bundled
from semantic.matching.embeddings import DEFAULT_MODEL, Embedder, open_model
from semantic.matching.encoders import Vectors
from semantic.model import Ontology, Status

from .concept_fit import ConceptFit, WordSimilarity
from .concept_index import ConceptIndex, index_of
from .english import content_words
from .request_doubts import RankedConcept, request_doubts
from .request_parser import ParsedRequest, parse_request

_MOST_FOUND = 10
# Bonuses and penalties, added to the embedding similarity.
_OVERLAP, _COMMON, _COVERED, _NAMED = 0.1, 0.3, 0.2, 0.15
_OPPOSED, _BACKWARDS, _OTHER_EFFECT, _UNFIT, _HEADING = -0.15, -0.35, -0.08, -0.05, -0.2
# Without a model, shared words rank concepts, but stay below the similarity that accepts a described concept.
_WORDS_ALONE = 0.35
# Scores become confidences by a softmax in which "none of these" takes part.
_TEMPERATURE, _SCORE_OF_NONE = 0.1, 0.6
_CAPABILITY_TEMPERATURE = 0.05
# By how much a common capability must fit better than a concept, to be the likelier reading.
_CAPABILITY_LEAD = 0.05
_CAPABILITY_FIT = 0.5


@dataclass(frozen=True, slots=True)
class Found:
    """A concept that may serve a request. `concept` is its IRI."""

    concept: str
    """Its IRI."""
    name: str
    """Its name in messages."""
    confidence: float
    status: Status
    """`accepted`, for the first at most, or `review`."""
    doubts: tuple[str, ...] = ()
    """Why the first is not accepted."""


def find(text: str, ontology: Ontology, *, model: str | os.PathLike[str] | None = DEFAULT_MODEL) -> list[Found]:
    """Ranks concepts for a request in plain English, as a list of `Found`. `model=None` compares words alone."""
    return with_confidences(rank(text, ontology, model), ontology)


def with_confidences(candidates: list[RankedConcept], ontology: Ontology) -> list[Found]:
    if not candidates:
        return []
    best = candidates[0].fit.entry.concept.iri
    # A concept's ancestors are not its rivals.
    rivals = [other for other in candidates if not ontology.is_a(best, other.fit.entry.concept.iri)]
    against = tuple(dict.fromkeys(request_doubts(candidates[0], rivals)))
    weights = [math.exp((candidate.score - _SCORE_OF_NONE) / _TEMPERATURE) for candidate in candidates]
    # A doubt keeps every confidence below one half.
    whole = (1 + sum(weights)) * (2 if against else 1)
    return [
        Found(
            concept=candidate.fit.entry.concept.iri,
            name=candidate.fit.entry.concept.name,
            confidence=round(weight / whole, 3),
            status=Status.REVIEW if place or against else Status.ACCEPTED,
            doubts=() if place else against,
        )
        for place, (candidate, weight) in enumerate(zip(candidates, weights, strict=True))
    ]


def rank(text: str, ontology: Ontology, model: str | os.PathLike[str] | None) -> list[RankedConcept]:
    if not isinstance(text, str) or not isinstance(ontology, Ontology):
        raise SemanticError(Code.BAD_ARGUMENT, "expected a request as text, and an ontology from semantic.load")
    if len(text) > limits.REQUEST_LENGTH:
        detail = f"a request has at most {limits.REQUEST_LENGTH} characters, not {len(text)}"
        raise SemanticError(Code.TOO_LARGE, detail)
    index = index_of(ontology, None if model is None else open_model(model))
    request = parse_request(text)
    if not index.entries or not request.words:
        return []
    return sorted(_candidates(request, index), key=lambda candidate: -candidate.score)


def _candidates(request: ParsedRequest, index: ConceptIndex) -> list[RankedConcept]:
    """The index picks a few concepts, and only those are compared word by word."""
    overlap = index.overlap(content_words(request.words))
    if index.embedder:
        vector = index.embedder.embed_unsaved(request.sentences).mean(axis=0)
        common = CommonCapabilities(vector, index.embedder)
        meaning = index.meaning(vector)
        nearness = meaning + _COMMON * common.support(index.described)
    else:
        common = None
        meaning = nearness = _WORDS_ALONE * overlap
    rough = nearness + _OVERLAP * overlap
    chosen = [number for number in np.argsort(-rough, kind="stable")[:_MOST_FOUND] if rough[number] > 0]
    similarity = WordSimilarity(request, [index.entries[number] for number in chosen], index.embedder)
    candidates = []
    for number in chosen:
        fit = ConceptFit(request, index.entries[number], similarity)
        likelier = common.likelier_than(index.described[number], meaning[number]) if common else None
        shares = common is not None and common.is_shared_by(index.described[number])
        score = float(nearness[number]) + _adjustment(fit)
        candidates.append(RankedConcept(fit, float(meaning[number]), score, likelier, shares))
    return candidates


def _adjustment(fit: ConceptFit) -> float:
    penalties = (
        (_OTHER_EFFECT, fit.has_other_effect),
        (_OPPOSED, fit.opposition),
        (_BACKWARDS, fit.runs_backwards),
        (_UNFIT, fit.entry.unfit),
        (_HEADING, fit.entry.is_heading),
    )
    return sum((penalty for penalty, applies in penalties if applies), _COVERED * fit.coverage + _NAMED * fit.named)


@cache
def _capabilities() -> Ontology:
    return load_bundled("capabilities")


class CommonCapabilities:
    """A request compared with the bundled capabilities, whether or not this vendor has them.

    They lead from a request to a vendor's terse name, and show when it asks for something that the vendor lacks.
    """

    def __init__(self, request: Vectors, embedder: Embedder) -> None:
        self._index = index_of(_capabilities(), embedder)
        self._meaning = self._index.meaning(request)

    def support(self, concepts: Vectors) -> Vectors:
        """Each concept's similarity to the capabilities, weighted by how well those fit the request."""
        weights = np.exp(self._meaning / _CAPABILITY_TEMPERATURE)
        asked = weights @ self._index.described / weights.sum()
        return np.asarray(concepts @ asked * self._meaning.max(), dtype=np.float32)

    def is_shared_by(self, concept: Vectors) -> bool:
        """Whether the request and the concept are both clearly the same capability."""
        best, nearness = int(self._meaning.argmax()), self._index.described @ concept
        return bool(best == nearness.argmax() and min(self._meaning[best], nearness[best]) >= _CAPABILITY_FIT)

    def likelier_than(self, concept: Vectors, meaning: float) -> str | None:
        """The name of a capability that fits the request better than the concept does, and is not that concept."""
        best = int(self._meaning.argmax())
        is_other = best != (self._index.described @ concept).argmax()
        is_better = self._meaning[best] > meaning + _CAPABILITY_LEAD
        return self._index.entries[best].concept.labels[0].value if is_other and is_better else None
