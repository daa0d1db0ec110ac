"""Tracing a message, listing deliveries, and trying a change on recent traffic."""

from typing import Annotated

from fastapi import Depends, Path, Query, Response
from pydantic import BaseModel, Field

from semantic import limits
from semantic._util.document import Document
from semantic._util.http_responses import JsonResponse
from semantic.alignment_files import load_alignment
from semantic.responses import DeliveryPage, DeliveryState, Impact, Trace
from semantic.rules import load_rules

from ..dependencies import Limit, RequestBody, TheHub, admin_router
from .pairs import ThePair

router = admin_router("tracing")

Before = Annotated[str | None, Query(description="The `next` of the page before.")]


class DeliveryFilters(BaseModel):
    """`agent` is the sender or the receiver. `source` and `target` are their ontologies, and times have an offset."""

    agent: str | None = None
    sender: str | None = None
    receiver: str | None = None
    conversation: str | None = None
    since: str | None = None
    until: str | None = None
    state: DeliveryState | None = None
    source: str | None = None
    target: str | None = None
    alignment: str | None = None
    source_revision: int | None = None
    target_revision: int | None = None
    alignment_revision: int | None = None
    rules_revision: int | None = None
    opposite_rules_revision: int | None = None


class Proposal(RequestBody):
    """What is left out stays as it is stored."""

    alignment: str | None = Field(None, description="The text of an alignment file, in any of the four formats.")
    rules: str | None = Field(None, description="The text of a rules file. An empty one stands for no rules.")


@router.get("/messages/{id:quoted}", response_model=Trace)
def trace_message(
    hub: TheHub, id: Annotated[str, Path(examples=["1893499200000000"])], receiver: str | None = None
) -> Response:
    """What was sent, what arrived, each change, and the revisions that made it. The id may be a rejection's."""
    return JsonResponse(hub.traces.get(id, receiver=receiver))


@router.get("/deliveries", response_model=DeliveryPage)
def list_deliveries(
    hub: TheHub, filters: Annotated[DeliveryFilters, Depends()], before: Before = None, limit: Limit = 100
) -> Response:
    """One for each message and receiver, the latest first."""
    return JsonResponse(hub.traces.deliveries(before=before, limit=limit, **filters.model_dump()))


@router.post("/alignments/{id:quoted}/impact", response_model=Impact, summary="Test a change on recent messages")
def impact(
    hub: TheHub,
    pair: ThePair,
    proposal: Proposal,
    since: str | None = None,
    before: Before = None,
    limit: Limit = limits.BATCH_MESSAGES,
) -> Response:
    """The pair's latest messages that the proposed mappings or rules would treat differently. It changes nothing."""
    alignment = None if proposal.alignment is None else load_alignment(_document("the alignment", proposal.alignment))
    rules = None if proposal.rules is None else load_rules(_document("the rules", proposal.rules))
    found = hub.traces.impact(*pair, alignment=alignment, rules=rules, since=since, before=before, limit=limit)
    return JsonResponse(found)


def _document(name: str, text: str) -> Document:
    return Document(name, text.encode(errors="surrogatepass"))
