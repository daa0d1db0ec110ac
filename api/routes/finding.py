"""Who can serve a request in plain English."""

from typing import Literal

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from semantic import limits

from ..context import TheHub, agent_router
from ..responses import JsonResponse

router = agent_router("finding")


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(examples=["plan a route for this delivery"])
    limit: int = Field(10, ge=1, le=limits.BATCH_MESSAGES)


class Found(BaseModel):
    ontology: str
    concept: str = Field(description="Its IRI.")
    name: str = Field(description="Its name on the wire.")
    confidence: float
    status: Literal["accepted", "review"]
    doubts: list[str] = Field(description="Why an ontology's best concept is not accepted.")
    agents: list[str] = Field(description="Those that speak the ontology.")


class Findings(BaseModel):
    found: list[Found]


@router.post("/find", response_model=Findings)
def find(hub: TheHub, search: Search) -> Response:
    """The concepts and agents that can serve a request, best first. Any agent's token may ask."""
    return JsonResponse({"found": hub.find(search.text, limit=search.limit)})
