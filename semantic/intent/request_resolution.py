"""Turns a request in plain English into typed content, or into the reasons why it can't."""

import os
from collections.abc import Iterator

from semantic import limits
from semantic.errors import Code
from semantic.matching.embeddings import DEFAULT_MODEL
from semantic.model import Change, Concept, Field, Kind, Ontology, Verdict
from semantic.model.wording import describe_type, listing, show

from .ranking import Found, rank, with_confidences
from .slot_filling import SlotFilling

_CANDIDATES_NAMED = 3


def resolve(text: str, ontology: Ontology, *, model: str | os.PathLike[str] | None = DEFAULT_MODEL) -> Verdict:
    """Content in that ontology, only where one concept clearly wins, and nothing is guessed or lost.

    Quantities stay as they were written. The content has yet to pass the gate, which converts them and tests bounds.
    """
    if isinstance(text, str) and len(text) > limits.REQUEST_LENGTH:
        return _ambiguous([f"it has over {limits.REQUEST_LENGTH} characters"], [])
    candidates = rank(text, ontology, model)
    found = with_confidences(candidates, ontology)
    if not found:
        return _ambiguous([f"no concept of {ontology.name} fits it"], found)
    if hazard := candidates[0].fit.request.hazard:
        return _ambiguous([hazard], found)
    concept, filling = candidates[0].fit.entry.concept, SlotFilling(text, candidates[0].fit)
    reasons = list(found[0].doubts or _losses(concept, filling))
    reasons += [f"{concept.name} needs {own.name}, as {_expected(own)}" for own in filling.missing]
    if reasons:
        return _ambiguous(reasons, found)
    changes = [Change("", f"the text → {concept.name}")]
    changes += [Change("", f"{show(each.slot_value.value)} → {each.field.name}") for each in filling.placed]
    return Verdict("translated", {concept.type_key: concept.name, **filling.values}, changes)


def _losses(concept: Concept, filling: SlotFilling) -> Iterator[str]:
    if filling.unplaced:
        yield f"no single field of {concept.name} clearly takes {listing(map(show, filling.unplaced))}"
    if filling.unread:
        yield f"{listing(map(show, filling.unread))} would be lost"


def _expected(own: Field) -> str:
    value = own.value.element
    if own.unit:
        return "a number with its unit"
    is_free_text = value.kind is Kind.TEXT and not value.format and value.choices is None
    return f"{describe_type(value)} in quotes" if is_free_text else describe_type(value)


def _ambiguous(reasons: list[str], found: list[Found]) -> Verdict:
    candidates = listing(f"{each.name} ({each.confidence:.2f})" for each in found[:_CANDIDATES_NAMED])
    offer = f"Candidates: {candidates}. " if found else ""
    detail = f"the text is ambiguous: {'; '.join(reasons)}. {offer}Reword it, or send typed content"
    return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
