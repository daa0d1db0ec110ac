"""What the stored traffic has cost."""

from typing import Annotated

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, Field

from semantic import limits

from ..context import TheHub, act_as, agent_router, caller_of
from ..responses import JsonResponse

router = agent_router("costs")


class Cost(BaseModel):
    messages: int = Field(description="One for each receiver.")
    bytes: int
    tokens: int = Field(description="An estimate, for the text in the content.")


class AgentCost(BaseModel):
    agent: str
    sent: Cost
    received: Cost


class AgentCosts(BaseModel):
    agents: list[AgentCost]


class ConversationCost(Cost):
    conversation: str | None


class ConversationCosts(BaseModel):
    conversations: list[ConversationCost]


async def _agent(
    request: Request, agent: Annotated[str | None, Query(description="Only its traffic.")] = None
) -> str | None:
    if agent is None:
        return caller_of(request)
    act_as(request, agent)
    return agent


Agent = Annotated[str | None, Depends(_agent)]


@router.get("/costs/agents", response_model=AgentCosts)
def costs_by_agent(hub: TheHub, agent: Agent, conversation: str | None = None) -> Response:
    """The costliest first. An agent's token shows only its own."""
    return JsonResponse({"agents": hub.costs.by_agent(agent=agent, conversation=conversation)})


@router.get("/costs/conversations", response_model=ConversationCosts)
def costs_by_conversation(
    hub: TheHub,
    agent: Agent,
    conversation: str | None = None,
    limit: Annotated[int, Query(ge=1, le=limits.BATCH_MESSAGES)] = 100,
) -> Response:
    """The costliest first. An agent's token counts only what that agent sent or received."""
    return JsonResponse(
        {"conversations": hub.costs.by_conversation(agent=agent, conversation=conversation, limit=limit)}
    )
