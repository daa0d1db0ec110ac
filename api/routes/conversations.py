"""Conversations."""

from typing import Annotated

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel

from semantic import limits

from ..context import TheHub, admin_only, agent_router, caller_of
from ..responses import JsonResponse
from ..shapes import Conversation, ConversationSummary

router = agent_router("conversations")

Limit = Annotated[int, Query(ge=1, le=limits.BATCH_MESSAGES)]


class Conversations(BaseModel):
    conversations: list[ConversationSummary]


@router.get("/conversations", response_model=Conversations, dependencies=[Depends(admin_only)])
def list_conversations(
    hub: TheHub,
    before: Annotated[str | None, Query(description="The `last_message` at which the previous page ended.")] = None,
    limit: Limit = 100,
) -> Response:
    """The most recently active first."""
    return JsonResponse({"conversations": hub.conversations.recent(before=before, limit=limit)})


@router.get("/conversations/{id:quoted}", response_model=Conversation)
def read_conversation(
    request: Request, hub: TheHub, id: str, after: str = "0", limit: Limit = limits.BATCH_MESSAGES
) -> Response:
    """Its state, and its messages in order. An agent's token shows only what that agent sent or received."""
    return JsonResponse(hub.conversations.get(id, viewer=caller_of(request), after=after, limit=limit))
