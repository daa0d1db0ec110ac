"""Ranking an ontology's concepts for a request."""

import math
import os
from dataclasses import dataclass

import numpy as np

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import Ontology, Status

from ..embeddings import DEFAULT_MODEL, open_model
from .common import CommonReading
from .doubts import Candidate, doubts
from .english import content_words
from .fitting import Fit, Likeness
from .index import Index, background, index_of
from .reading import Request, read_request

_MOST_FOUND = 10
# What is added to the nearness of meaning, or taken from it.
_OVERLAP, _COMMON, _COVERED, _NAMED = 0.1, 0.3, 0.2, 0.15
_OPPOSED, _BACKWARDS, _OTHER_EFFECT, _UNFIT, _HEADING = -0.15, -0.35, -0.08, -0.05, -0.2
# Without a model, shared words rank concepts, but never say as much as a description must.
_WORDS_ALONE = 0.35
# Scores become confidences by a softmax in which "none of these" takes part.
_TEMPERATURE, _SCORE_OF_NONE = 0.1, 0.6


@dataclass(frozen=True, slots=True)
class Found:
    concept: str
    """Its IRI."""
    name: str
    """Its name on the wire."""
    confidence: float
    status: Status
    """`accepted`, for the first at most, or `review`."""
    doubts: tuple[str, ...] = ()
    """Why the first is not accepted."""


def find(text: str, ontology: Ontology, *, model: str | os.PathLike[str] | None = DEFAULT_MODEL) -> list[Found]:
    """The concepts that may serve a request in plain English, best first. `model=None` compares words alone."""
    return judged(rank(text, ontology, model), ontology)


def judged(candidates: list[Candidate], ontology: Ontology) -> list[Found]:
    if not candidates:
        return []
    best = candidates[0].fit.entry.concept.iri
    # A concept's own family is no rival to it.
    rivals = [other for other in candidates if not ontology.is_a(best, other.fit.entry.concept.iri)]
    against = tuple(dict.fromkeys(doubts(candidates[0], rivals)))
    weights = [math.exp((candidate.score - _SCORE_OF_NONE) / _TEMPERATURE) for candidate in candidates]
    # A concept in doubt is less likely right than wrong to act on, however well its words fit.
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


def rank(text: str, ontology: Ontology, model: str | os.PathLike[str] | None) -> list[Candidate]:
    if not isinstance(text, str) or not isinstance(ontology, Ontology):
        raise SemanticError("bad-argument", "expected a request as text, and an ontology from semantic.load")
    if len(text) > limits.REQUEST_LENGTH:
        raise SemanticError("too-large", f"a request has at most {limits.REQUEST_LENGTH} characters, not {len(text)}")
    index = index_of(ontology, None if model is None else open_model(model))
    request = read_request(text, background())
    if not index.entries or not request.words:
        return []
    return sorted(_candidates(request, index), key=lambda candidate: -candidate.score)


def _candidates(request: Request, index: Index) -> list[Candidate]:
    """The index picks a few concepts, and only those are compared word by word."""
    overlap = index.overlap(content_words(request.words))
    if index.embedder:
        vector = index.embedder.embed_unsaved(request.sentences).mean(axis=0)
        common = CommonReading(vector, index.embedder)
        meaning = index.meaning(vector)
        nearness = meaning + _COMMON * common.support(index.described)
    else:
        common = None
        meaning = nearness = _WORDS_ALONE * overlap
    rough = nearness + _OVERLAP * overlap
    chosen = [number for number in np.argsort(-rough, kind="stable")[:_MOST_FOUND] if rough[number] > 0]
    likeness = Likeness(request, [index.entries[number] for number in chosen], index.embedder)
    candidates = []
    for number in chosen:
        fit = Fit(request, index.entries[number], likeness)
        likelier = common.likelier_than(index.described[number], meaning[number]) if common else None
        candidates.append(Candidate(fit, float(meaning[number]), float(nearness[number]) + _adjustment(fit), likelier))
    return candidates


def _adjustment(fit: Fit) -> float:
    return (
        _COVERED * fit.coverage
        + _NAMED * fit.named
        + _OTHER_EFFECT * fit.has_other_effect
        + _OPPOSED * bool(fit.opposition)
        + _BACKWARDS * fit.runs_backwards
        + _UNFIT * bool(fit.entry.unfit)
        + _HEADING * fit.entry.is_heading
    )
