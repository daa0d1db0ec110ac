"""Agents, their tokens, and finding one that can serve a request in plain English."""

from dataclasses import asdict, dataclass, field
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic._util.roles import Role
from semantic.responses import Agent, Caller, Found, FreeText
from semantic.service import Hub, Token

from .. import openapi
from ..dependencies import RequestBody, TheCaller, TheHub, admin_router, agent_router
from .inboxes import AgentName

router = admin_router("agents")
search_router = agent_router("finding")

_LIFETIME = "The seconds until it expires. Without it, it lasts until it is revoked."


class AgentRequest(RequestBody):
    ontology: str = Field(examples=["globex"])
    free_text: FreeText = Field("reject", description="How a request in free text is handled.")


class TokenRequest(RequestBody):
    name: str = Field(examples=["ann"])
    role: Role = Field(examples=["reviewer"])
    expires_in: float | None = Field(None, description=_LIFETIME)


@dataclass(frozen=True, slots=True)
class NewToken(Token):
    token: str = field(metadata={"description": "It is shown only once."})


@router.put("/agents/{name:quoted}", response_model=Agent, summary="Register an agent")
def put_agent(hub: TheHub, name: AgentName, settings: AgentRequest) -> Response:
    """Registers an agent with its ontology, or updates it."""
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
def create_token(
    hub: TheHub, name: AgentName, expires_in: Annotated[float | None, Query(description=_LIFETIME)] = None
) -> Response:
    """With it the agent sends as itself, and reads its own inbox and its part of a conversation."""
    return _new_token(hub, name, "agent", expires_in)


@router.post("/tokens", status_code=201, response_model=NewToken)
def create_token_for_role(hub: TheHub, wanted: TokenRequest) -> Response:
    """A reviewer's token signs its decisions with its name. A read-only one suits Prometheus."""
    return _new_token(hub, wanted.name, wanted.role, wanted.expires_in)


def _new_token(hub: Hub, name: str, role: Role, expires_in: float | None) -> Response:
    token, secret = hub.tokens.create(name, role=role, expires_in=expires_in)
    return JsonResponse({**asdict(token), "token": secret}, 201, {"Cache-Control": "no-store"})


@router.get("/caller", response_model=Caller)
async def read_caller(caller: TheCaller) -> Response:
    """The role and name of the token that asks, and when it expires."""
    return JsonResponse(asdict(caller))


@router.get("/tokens", response_model=openapi.listing("tokens", Token))
def list_tokens(hub: TheHub) -> Response:
    return JsonResponse({"tokens": [asdict(token) for token in hub.tokens.all()]})


@router.delete("/tokens/{id:quoted}", status_code=204, response_class=Response)
def revoke_token(hub: TheHub, id: str) -> None:
    hub.tokens.revoke(id)


class FindRequest(RequestBody):
    text: str = Field(examples=["plan a route for this delivery"])
    limit: int = Field(10, ge=1, le=limits.BATCH_MESSAGES)


@search_router.post("/find", response_model=openapi.listing("found", Found), summary="Find concepts for a request")
def find(hub: TheHub, search: FindRequest) -> Response:
    """The concepts and agents that can serve a request, best first. Any agent's token may ask."""
    return JsonResponse({"found": hub.find(search.text, limit=search.limit)})
