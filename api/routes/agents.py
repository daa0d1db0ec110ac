"""Agents, their tokens, and finding one that can serve a request in plain English."""

from dataclasses import asdict

from fastapi import Response
from pydantic import BaseModel, Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic.responses import Agent, Found, FreeText
from semantic.service import Token

from .. import openapi
from ..dependencies import RequestBody, TheHub, admin_router, agent_router
from .inboxes import AgentName

router = admin_router("agents")
search_router = agent_router("finding")


class AgentRequest(RequestBody):
    ontology: str = Field(examples=["globex"])
    free_text: FreeText = Field("reject", description="How a request in free text is handled.")


class NewToken(BaseModel):
    id: str
    agent: str
    created_at: str
    token: str = Field(description="Given this once.")


@router.put("/agents/{name:quoted}", response_model=Agent)
def put_agent(hub: TheHub, name: AgentName, settings: AgentRequest) -> Response:
    """Says which ontology an agent speaks."""
    return JsonResponse(asdict(hub.agents.put(name, settings.ontology, free_text=settings.free_text)))


@router.get("/agents", response_model=openapi.listing("agents", Agent))
def list_agents(hub: TheHub) -> Response:
    return JsonResponse({"agents": [asdict(agent) for agent in hub.agents.all()]})


@router.get("/agents/{name:quoted}", response_model=Agent)
def read_agent(hub: TheHub, name: AgentName) -> Response:
    return JsonResponse(asdict(hub.agents.get(name)))


@router.delete("/agents/{name:quoted}", status_code=204, response_class=Response)
def remove_agent(hub: TheHub, name: AgentName) -> None:
    """Revokes its tokens too. Its inbox must be empty."""
    hub.agents.remove(name)


@router.post("/agents/{name:quoted}/tokens", status_code=201, response_model=NewToken)
def create_token(hub: TheHub, name: AgentName) -> Response:
    """With it the agent sends as itself, and reads its own inbox and its part of a conversation."""
    token, secret = hub.tokens.create(name)
    return JsonResponse({**asdict(token), "token": secret}, 201, {"Cache-Control": "no-store"})


@router.get("/tokens", response_model=openapi.listing("tokens", Token))
def list_tokens(hub: TheHub) -> Response:
    return JsonResponse({"tokens": [asdict(token) for token in hub.tokens.all()]})


@router.delete("/tokens/{id:quoted}", status_code=204, response_class=Response)
def revoke_token(hub: TheHub, id: str) -> None:
    hub.tokens.revoke(id)


class FindRequest(RequestBody):
    text: str = Field(examples=["plan a route for this delivery"])
    limit: int = Field(10, ge=1, le=limits.BATCH_MESSAGES)


@search_router.post("/find", response_model=openapi.listing("found", Found))
def find(hub: TheHub, search: FindRequest) -> Response:
    """The concepts and agents that can serve a request, best first. Any agent's token may ask."""
    return JsonResponse({"found": hub.find(search.text, limit=search.limit)})
