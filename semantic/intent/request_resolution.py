"""Turns a request in plain English into typed content, or into the reasons why it can't."""

import os
import re
from collections.abc import Iterator

from semantic import limits
from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.matching.embeddings import DEFAULT_MODEL
from semantic.model import Change, Concept, Field, Json, Kind, Ontology, Problem, Verdict
from semantic.model.wording import describe_type, listing, show

from .ranking import Found, rank, with_confidences
from .request_doubts import RankedConcept
from .slot_filling import SlotFilling

_CANDIDATES_OFFERED = 3
_CONFIRMATION = re.compile(r"\s*confirm\s*(\{.*)", re.IGNORECASE | re.DOTALL)


def resolve(text: str, ontology: Ontology, *, model: str | os.PathLike[str] | None = DEFAULT_MODEL) -> Verdict:
    """Content in that ontology, only where one concept clearly wins, and nothing is guessed or lost.

    Quantities stay as they were written. The content has yet to pass the gate, which converts them and tests bounds.
    """
    if isinstance(text, str) and (confirmation := _CONFIRMATION.match(text)):
        return _confirmed(confirmation[1])
    if isinstance(text, str) and len(text) > limits.REQUEST_LENGTH:
        return _ambiguous([f"it has over {limits.REQUEST_LENGTH} characters"], [])
    candidates = rank(text, ontology, model)
    found = with_confidences(candidates, ontology)
    if not found:
        return _ambiguous([f"no concept of {ontology.name} fits it"], [])
    if hazard := candidates[0].fit.request.hazard:
        # No candidate means what a negation or a condition says.
        return _ambiguous([hazard], [])
    concept, filling = candidates[0].fit.entry.concept, SlotFilling(text, candidates[0].fit)
    reasons = list(found[0].doubts or _losses(concept, filling))
    reasons += [f"{concept.name} needs {own.name}, as {_expected(own)}" for own in filling.missing]
    if reasons:
        return _ambiguous(reasons, _offers(text, candidates, found))
    changes = [Change("", f"the text → {concept.name}")]
    changes += [Change("", f"{show(each.slot_value.value)} → {each.field.name}") for each in filling.placed]
    return Verdict("translated", _content(concept, filling), changes)


def _confirmed(content: str) -> Verdict:
    try:
        return Verdict("translated", read_json(content), [Change("", "the text → the content that it confirms")])
    except SemanticError as error:
        return _ambiguous([f"what follows `confirm` is not a JSON object ({error.detail})"], [])


def _content(concept: Concept, filling: SlotFilling) -> dict[str, Json]:
    branches = {own.name: own.encoding.branch(0) for own in concept.fields if own.encoding}
    values = {key: {branches[key]: each} if branches.get(key) else each for key, each in filling.values.items()}
    return {concept.type_key: concept.name, **values}


def _offers(text: str, candidates: list[RankedConcept], found: list[Found]) -> list[dict[str, Json]]:
    """The best readings, each with the text that confirms it, and with what that would lack or leave out."""
    usable = [(own.fit, each) for own, each in zip(candidates, found, strict=True) if not own.fit.entry.unfit]
    offers = []
    for fit, each in usable[:_CANDIDATES_OFFERED]:
        filling = SlotFilling(text, fit)
        offers.append(
            {
                "concept": each.name,
                "description": fit.entry.description,
                "confidence": each.confidence,
                "reply": f"confirm {write_json(_content(fit.entry.concept, filling))}",
                "missing": [own.name for own in filling.missing],
                "ignored": [*filling.unplaced, *filling.unread],
            }
        )
    return offers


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


def _ambiguous(reasons: list[str], offers: list[dict[str, Json]]) -> Verdict:
    detail = f"the text is ambiguous: {'; '.join(reasons)}. "
    if offers:
        first, names = offers[0], listing(f"{each['concept']} ({each['confidence']:.2f})" for each in offers)
        add = f"add {listing(first['missing'])} to this text and send it" if first["missing"] else "send this text"
        detail += f"Candidates: {names}. Reword it, or, if you mean {first['concept']}, {add}: {first['reply']}"
    else:
        detail += "Reword it, or send typed content"
    return Verdict("rejected", problems=[Problem(Code.AMBIGUOUS_CONTENT.value, "", detail, tuple(offers))])
