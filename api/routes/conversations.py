"""Conversations, their protocols and their costs."""

from functools import partial
from typing import Annotated, Any

from fastapi import Body, Depends, Path, Query, Request, Response
from pydantic import BaseModel

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic.errors import Code, SemanticError
from semantic.service.messaging.conversations import ConversationPage, ConversationSummary
from semantic.service.messaging.costs import AgentCost, ConversationCost

from .. import openapi, openapi_examples
from ..dependencies import Limit, TheAsyncHub, TheHub, act_as, admin_router, agent_router, caller_of

router = agent_router("conversations")
protocols_router = admin_router("protocols")
costs_router = agent_router("costs")

ProtocolName = Annotated[str, Path(examples=["ask-once"])]


@router.get(
    "/conversations",
    response_model=openapi.listing("conversations", ConversationSummary),
)
def list_conversations(
    hub: TheHub,
    before: Annotated[str | None, Query(description="The `last_message` at which the previous page ended.")] = None,
    limit: Limit = 100,
) -> Response:
    """The most recently active first."""
    return JsonResponse({"conversations": hub.conversations.recent(before=before, limit=limit)})


@router.get("/conversations/{id:quoted}", response_model=ConversationPage)
async def read_conversation(
    request: Request, async_hub: TheAsyncHub, id: str, after: str = "0", limit: Limit = limits.BATCH_MESSAGES
) -> Response:
    """Its state, and its messages in order. An agent's token shows only what that agent sent or received."""
    read = partial(async_hub.hub.conversations.get, id, viewer=caller_of(request), after=after, limit=limit)
    return await async_hub.call_in_turn(("conversations", caller_of(request)), lambda: JsonResponse(read()))


class ProtocolJson(BaseModel):
    name: str
    moves: list[dict[str, Any]]
    ends: list[str]


@protocols_router.put("/protocols/{name:quoted}", response_model=ProtocolJson, summary="Define a protocol")
def put_protocol(
    hub: TheHub, name: ProtocolName, definition: Annotated[dict[str, Any], Body(examples=[openapi_examples.PROTOCOL])]
) -> Response:
    """Defines a protocol of your own. Conversations under way keep the definition with which they began."""
    if definition.setdefault("name", name) != name:
        raise SemanticError(Code.BAD_PROTOCOL, "the name in the definition is not the one in the path")
    return JsonResponse(hub.protocols.put(definition).to_dict())


@protocols_router.get("/protocols", response_model=openapi.listing("protocols", ProtocolJson))
def list_protocols(hub: TheHub) -> Response:
    return JsonResponse({"protocols": [protocol.to_dict() for protocol in hub.protocols.all()]})


@protocols_router.get("/protocols/{name:quoted}", response_model=ProtocolJson)
def read_protocol(hub: TheHub, name: ProtocolName) -> Response:
    return JsonResponse(hub.protocols.get(name).to_dict())


async def _agent(
    request: Request, agent: Annotated[str | None, Query(description="Only its traffic.")] = None
) -> str | None:
    if agent is None:
        return caller_of(request)
    act_as(request, agent)
    return agent


CostsOf = Annotated[str | None, Depends(_agent)]


@costs_router.get("/costs/agents", response_model=openapi.listing("agents", AgentCost))
def costs_by_agent(hub: TheHub, agent: CostsOf, conversation: str | None = None) -> Response:
    """The costliest first. An agent's token shows only its own."""
    return JsonResponse({"agents": hub.costs.by_agent(agent=agent, conversation=conversation)})


@costs_router.get("/costs/conversations", response_model=openapi.listing("conversations", ConversationCost))
def costs_by_conversation(
    hub: TheHub,
    agent: CostsOf,
    conversation: str | None = None,
    limit: Limit = 100,
) -> Response:
    """The costliest first. An agent's token counts only what that agent sent or received."""
    return JsonResponse(
        {"conversations": hub.costs.by_conversation(agent=agent, conversation=conversation, limit=limit)}
    )
