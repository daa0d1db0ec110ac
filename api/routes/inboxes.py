"""Reading an inbox by page, long poll or stream, and acknowledging."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from fastapi import Body, Header, Path, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic._util.json_codec import write_json
from semantic.acl.wire import WireFormat
from semantic.errors import SemanticError
from semantic.responses import Agent

from .. import openapi
from ..dependencies import (
    Limit,
    RequestBody,
    TheHub,
    Wait,
    act_as,
    admin_router,
    agent_router,
    check_query,
    check_still_allowed,
    state_of,
)

router = agent_router("inboxes")
operators_router = admin_router("inboxes")

AgentName = Annotated[str, Path(examples=["reader"], description="Percent-encoded.")]

_EVENT_STREAM = "text/event-stream"
_KEEP_ALIVE_SECONDS = 15
_EVENTS_AT_ONCE = 200


class Delivered(openapi.Envelope):
    id: str


class DeliveredText(BaseModel):
    id: str
    text: str


class Inbox(BaseModel):
    messages: list[Delivered | DeliveredText]
    next: str | None = Field(description="The `after` of the next page, if more messages wait.")


@router.get("/agents/{name:quoted}/inbox", response_model=Inbox, responses={200: {"content": {_EVENT_STREAM: {}}}})
async def read_inbox(
    request: Request,
    name: AgentName,
    after: Annotated[str, Query(description="Only messages after this id.")] = "0",
    limit: Limit = limits.BATCH_MESSAGES,
    wait: Wait = 0,
    format: WireFormat = "json",
    last_event_id: Annotated[str | None, Header(description="Where a stream resumes.")] = None,
) -> Response:
    """Unacknowledged messages, oldest first. With `Accept: text/event-stream`, they come as events as they arrive."""
    act_as(request, name)
    async_hub = state_of(request).async_hub
    if _EVENT_STREAM in request.headers.get("accept", ""):
        # Once the stream has begun, a wrong name or cursor could no longer be an error.
        await async_hub.inbox(name, after := last_event_id or after, 1, "json", 0)
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingResponse(_events(request, name, after, format), headers=headers, media_type=_EVENT_STREAM)
    page = await async_hub.inbox(name, after, limit, format, wait)
    if wait:
        await check_still_allowed(request)
    messages = ",".join([text for _id, text in page.envelopes])
    return Response(f'{{"messages":[{messages}],"next":{write_json(page.next)}}}', media_type="application/json")


@router.delete(
    "/agents/{name:quoted}/inbox/{id:quoted}", status_code=204, response_class=Response, summary="Acknowledge a message"
)
async def acknowledge(
    request: Request, name: AgentName, id: Annotated[str, Path(examples=["1893499200000000"])]
) -> Response:
    """The message is not delivered again. Repeating the call is 204 too.

    If it was read in time but has since been set aside, this withdraws its rejection.
    """
    # `DirectRouter` calls this route.
    check_query(request, ())
    act_as(request, name)
    await state_of(request).async_hub.acknowledge(name, [id])
    return Response(status_code=204)


@router.post(
    "/agents/{name:quoted}/inbox/acknowledge",
    status_code=204,
    response_class=Response,
    summary="Acknowledge several messages",
)
async def acknowledge_many(
    request: Request,
    name: AgentName,
    ids: Annotated[list[str], Body(embed=True, max_length=limits.BATCH_MESSAGES, examples=[["1893499200000000"]])],
) -> None:
    """404 if any id was never this agent's; the others are acknowledged all the same."""
    act_as(request, name)
    await state_of(request).async_hub.acknowledge(name, ids)


class InboxSettings(RequestBody):
    """What is left out stays as it is."""

    paused: bool = Field(False, description="Stops delivery. Messages are still stored, and still age.")
    max_age: float | None = Field(
        None, gt=0, le=limits.DURATION_SECONDS, description="The seconds after which a message is set aside, or null."
    )


class Emptied(BaseModel):
    set_aside: int = Field(description="The number of messages.")


@operators_router.patch("/agents/{name:quoted}/inbox", response_model=Agent, summary="Pause, resume or set max age")
def configure_inbox(hub: TheHub, name: AgentName, settings: InboxSettings) -> Response:
    """Pauses or resumes an inbox, or gives it a maximum age."""
    if "max_age" in settings.model_fields_set:
        hub.inboxes.set_max_age(name, settings.max_age)
    if "paused" in settings.model_fields_set:
        (hub.inboxes.pause if settings.paused else hub.inboxes.resume)(name)
    return JsonResponse(asdict(hub.agents.get(name)))


@operators_router.post("/agents/{name:quoted}/inbox/empty", response_model=Emptied)
def empty_inbox(hub: TheHub, name: AgentName) -> Response:
    """Sets aside every waiting message. Each message is kept among the rejections."""
    return JsonResponse({"set_aside": hub.inboxes.empty(name)})


async def _events(request: Request, name: str, after: str, format: WireFormat) -> AsyncIterator[str]:
    async_hub = state_of(request).async_hub
    yield ": connected\n\n"
    # The client connects again, and is then told what is wrong.
    with suppress(SemanticError):
        while not async_hub.draining:
            page = await async_hub.inbox(
                name, after, _EVENTS_AT_ONCE, format, _KEEP_ALIVE_SECONDS, limits.STREAM_PAGE_BYTES
            )
            await check_still_allowed(request)
            yield "".join(f"id: {id}\ndata: {text}\n\n" for id, text in page.envelopes) or ": waiting\n\n"
            after = page.envelopes[-1][0] if page.envelopes else after
