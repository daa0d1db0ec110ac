"""The matcher's guesses for a few operations, without matching the two whole APIs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from semantic import limits
from semantic.matching import align
from semantic.matching.words import phrase_key
from semantic.model import Alignment, Concept, Mapping, Ontology, Relation, Status, Text
from semantic.model.operation_rows import excerpt

_CANDIDATES = 5
_SHORTLIST = 100
_OPENING_LENGTH = 300


def guess_operations(source: Ontology, target: Ontology, chosen: Sequence[Concept], **options: Any) -> Alignment:
    """For each, a row to its best candidate and suggestions of the next. `options` are `align`'s."""
    offered = [each for each in target.concepts.values() if each.is_message and each.iri not in target.replies]
    shortlists = list(_shortlists(source, target, chosen, offered))
    listed = {each.iri: each for shortlist in shortlists for each in shortlist}
    found = align(_heads(source, chosen), _heads(target, list(listed.values())), **options)
    best: list[Mapping] = []
    others: list[Mapping] = []
    for operation, shortlist in zip(chosen, shortlists, strict=True):
        ranked = [*_ranked(found.mappings, operation), *_ranked(found.suggestions, operation)]
        proposed = {row.target for row in ranked}
        ranked += (_weak_guess(operation, each) for each in shortlist if each.iri not in proposed)
        # Without the matcher's word, only a lack of choice makes a candidate worth a draft.
        leading = 1 if proposed or len(offered) == 1 else 0
        best += ranked[:leading]
        others += ranked[leading:_CANDIDATES]
    return Alignment(tuple(best), source.name, target.name, tuple(others))


def _shortlists(
    source: Ontology, target: Ontology, chosen: Sequence[Concept], offered: Sequence[Concept]
) -> Iterator[list[Concept]]:
    """For each, the operations whose words are most alike, by the cosine of their IDF weights."""
    words = {each.iri: _words(target, each) for each in offered}
    counts = Counter(word for each in words.values() for word in each)
    weights = {word: math.log(1 + len(offered) / count) ** 2 for word, count in counts.items()}
    lengths = {iri: math.sqrt(math.fsum(map(weights.__getitem__, each))) or 1 for iri, each in words.items()}
    for operation in chosen:
        own = _words(source, operation)
        scores = {iri: math.fsum(map(weights.__getitem__, own & each)) / lengths[iri] for iri, each in words.items()}
        yield sorted(offered, key=lambda each: -scores[each.iri])[:_SHORTLIST]


def _words(ontology: Ontology, concept: Concept) -> set[str]:
    route = ontology.operations.get(concept.iri)
    texts = [text.value[:_OPENING_LENGTH] for text in concept.labels or concept.descriptions]
    return set(phrase_key(" ".join([concept.name, *texts, f"{route.method} {route.path}" if route else ""])))


def _weak_guess(operation: Concept, candidate: Concept) -> Mapping:
    why = ("the matcher does not propose it, and it is among those with the most words in common",)
    names = operation.name, candidate.name
    row = Mapping(
        operation.iri, candidate.iri, confidence=0.01, evidence=why, source_label=names[0], target_label=names[1]
    )
    return row.as_guess()


def _ranked(rows: Sequence[Mapping], operation: Concept) -> Iterator[Mapping]:
    own = (row for row in rows if row.source == operation.iri and row.status != Status.REJECTED)
    for row in sorted(own, key=lambda row: -row.confidence):
        # It was judged without its fields, so it is not likely.
        relation = Relation.EQUIVALENT if row.relation == Relation.BROADER else row.relation
        yield replace(row, relation=relation, likely=False, fingerprints=None)


def _heads(ontology: Ontology, concepts: Sequence[Concept]) -> Ontology:
    """What the operations say of themselves. Their fields and long texts would take the model minutes."""

    def head(concept: Concept) -> Concept:
        openings = tuple(Text(each.value[:_OPENING_LENGTH], each.language) for each in concept.descriptions)
        return replace(concept, descriptions=openings, fields=(), other_fields=None, reply=None, wrapper="")

    routes = {
        each.iri: replace(route, responses=()) for each in concepts if (route := ontology.operations.get(each.iri))
    }
    return replace(ontology, concepts={each.iri: head(each) for each in concepts}, properties={}, operations=routes)


def guess_fields(
    source: Ontology, target: Ontology, alignment: Alignment, ends: Mapping, **options: Any
) -> list[Mapping]:
    """From matching only what the two concepts of `ends` hold. The alignment leads from `source` to `target`."""
    ours = excerpt(source, ends.source, most=limits.DRAFT_FIELDS)
    theirs = excerpt(target, ends.target, most=limits.DRAFT_FIELDS)
    decided = [row for row in alignment.decisions if row.source in ours and row.target in theirs]
    fresh = align(ours, theirs, decisions=[Alignment((ends, *decided))], **options)
    # A row that still waits may hold a person's choice between a temperature and a difference.
    marked = {row.terms for row in alignment if row.temperature}
    inner = (row for row in fresh if row.source != ends.source and row.target != ends.target)
    return [row for row in inner if row.status == Status.REVIEW and not row.is_decision and row.terms not in marked]
