"""Rejections, what fails most, and replays."""

from typing import Annotated

from fastapi import Depends, Query, Response

from semantic._util.http_responses import JsonResponse
from semantic.responses import VerdictJson
from semantic.service.messaging.rejections import RejectedMessage, RejectionSummary, ReplayPage

from .. import openapi
from ..dependencies import Limit, TheHub, admin_router

router = admin_router("rejections")

Observed = Annotated[bool, Query(description="The traffic that was only observed, rather than live traffic.")]


async def _kind(
    source: str | None = None,
    target: str | None = None,
    concept: str | None = None,
    code: str | None = None,
    path: str | None = None,
) -> dict[str, str]:
    given = {"source": source, "target": target, "concept": concept, "code": code, "path": path}
    return {name: value for name, value in given.items() if value is not None}


Kind = Annotated[dict[str, str], Depends(_kind)]


@router.get("/rejections", response_model=openapi.listing("rejections", RejectedMessage))
def list_rejections(
    hub: TheHub, kind: Kind, observed: Observed = False, before: str | None = None, limit: Limit = 100
) -> Response:
    """The latest first. Narrow them by the members of a failure in the summary."""
    return JsonResponse({"rejections": hub.rejections.recent(observed=observed, before=before, limit=limit, **kind)})


@router.get("/rejections/summary", response_model=RejectionSummary)
def summarise_rejections(hub: TheHub, observed: Observed = False, limit: Limit = 50) -> Response:
    """What fails most, leaving out what a replay has delivered."""
    return JsonResponse(hub.rejections.summary(observed=observed, limit=limit))


@router.post("/rejections/replay", response_model=ReplayPage)
def replay_rejections(hub: TheHub, kind: Kind, after: str = "0") -> Response:
    """Replays a page of rejections, oldest first. While there is a `next`, call again with it as `after`."""
    return JsonResponse(hub.rejections.replay_all(after=after, **kind))


@router.post("/rejections/{id:quoted}/replay", status_code=202, response_model=VerdictJson, responses=openapi.REJECTED)
def replay_rejection(hub: TheHub, id: str) -> Response:
    """Dispatches the message again, to those who did not get it. Once it is delivered, a repeat is 409.

    It is `stale-message` if the sender's terms have changed, its `reply_by` has passed, or an agent was removed.
    """
    receipt = hub.rejections.redispatch(id)
    return JsonResponse(receipt.to_json(), 202 if receipt.id else 422)
