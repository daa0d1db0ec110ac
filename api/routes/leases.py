"""Sharing one inbox among several processes."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import Path, Request, Response
from pydantic import Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic.responses import Lease

from .. import openapi
from ..dependencies import RequestBody, TheAsyncHub, TheHub, act_as, agent_router, check_still_allowed
from .inboxes import AgentName

router = agent_router("inboxes")

LeaseId = Annotated[str, Path(examples=["1893499200000000-1893499201000000"])]


class Renewal(RequestBody):
    seconds: float = Field(limits.LEASE_SECONDS, gt=0, le=limits.DURATION_SECONDS, description="How long it is held.")
    digest: str | None = Field(None, description="The SHA-256 of the ontology's file; 409 if the agent uses another.")


class LeaseRequest(Renewal):
    limit: int = Field(1, ge=1, le=limits.BATCH_MESSAGES)
    wait: float = Field(0, ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for a message.")
    attempts: int = Field(
        limits.LEASE_ATTEMPTS, ge=1, le=limits.MOST_ATTEMPTS, description="After this many failures, it is set aside."
    )


class Release(RequestBody):
    failure: str | None = Field(None, description="What went wrong. Without it, the attempt does not count.")
    delay: float = Field(0, ge=0, le=limits.DURATION_SECONDS, description="Seconds until it may be taken again.")


@router.post("/agents/{name:quoted}/leases", response_model=openapi.listing("leases", Lease))
async def take_leases(request: Request, async_hub: TheAsyncHub, name: AgentName, wanted: LeaseRequest) -> Response:
    """The oldest messages that no other process holds. Acknowledge each when its work is done.

    A plain read of the inbox still lists them. The sender never sees the text of a `failure`.
    """
    act_as(request, name)
    take = partial(async_hub.hub.leases.take, name, **wanted.model_dump(exclude={"wait"}))
    now = asyncio.get_running_loop().time
    deadline = now() + wanted.wait
    while not (leases := await async_hub.call_in_turn(("inbox", name), take)):
        is_any_free = now() < deadline and await async_hub.wait_for_free(name, wanted.digest, deadline - now())
        # A caller that has left would hold the message up until its lease ran out.
        if not is_any_free or await request.is_disconnected():
            break
        await check_still_allowed(request)
    return JsonResponse({"leases": leases})


@router.post("/agents/{name:quoted}/leases/{id:quoted}/renew", status_code=204, response_class=Response)
def renew_lease(request: Request, hub: TheHub, name: AgentName, id: LeaseId, renewal: Renewal) -> None:
    """409 if the message has gone to another process, or waits no longer."""
    act_as(request, name)
    hub.leases.renew(name, id, **renewal.model_dump())


@router.post("/agents/{name:quoted}/leases/{id:quoted}/release", status_code=204, response_class=Response)
def release_lease(request: Request, hub: TheHub, name: AgentName, id: LeaseId, release: Release) -> None:
    """Gives the message back or, after its last attempt has failed, sets it aside. Repeating the call is 204 too."""
    act_as(request, name)
    hub.leases.release(name, id, **release.model_dump())
