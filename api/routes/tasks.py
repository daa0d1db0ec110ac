"""Contract nets that the service runs for a manager."""

from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic._util.json_codec import read_json
from semantic.responses import OnFailure, Task
from semantic.service.coordination.bids import Preference

from .. import openapi
from ..dependencies import RawBody, TheAsyncHub, TheHub, act_as, agent_router, caller_of

router = agent_router("tasks")


class Announcement(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    manager: str
    content: Any = Field(description="The task, in the manager's vocabulary.")
    bid: str = Field(description="The manager's concept for a bid.")
    by: str = Field(description="The field of that concept by which bids are compared: a name or a JSON Pointer.")
    seconds: float = Field(gt=0, le=limits.DURATION_SECONDS, description="How long the bidding stays open.")
    prefer: Preference = "lowest"
    require: dict[str, str | bool | int | float] | None = Field(None, description="Values that a bid must have.")
    workers: list[str] | None = Field(None, description="Whom to consider. By default, every other agent.")
    id: str | None = Field(None, description="The conversation's id. A repeat with it calls nobody again.")
    on_failure: OnFailure | None = Field(
        None, description="What to do if the winner fails, or does not finish in time."
    )
    finish_within: float | None = Field(
        None, gt=0, le=limits.DURATION_SECONDS, description="The seconds that a winner has to finish."
    )
    attempts: int = Field(limits.TASK_ATTEMPTS, ge=1, le=limits.MOST_ATTEMPTS, description="The most winners to try.")


@router.post("/tasks", status_code=201, response_model=Task, responses=openapi.REJECTED)
async def announce_task(
    request: Request, async_hub: TheAsyncHub, body: RawBody, announcement: Announcement
) -> Response:
    """Sends a `cfp` to each agent that can serve the task. Workers answer with `propose` or `refuse` messages."""
    act_as(request, announcement.manager)
    # Read again, since FastAPI has rounded the content's numbers.
    announce = async_hub.hub.tasks.announce
    return JsonResponse(
        await async_hub.call_in_turn(("tasks", announcement.manager), lambda: announce(**read_json(body))), 201
    )


@router.get("/tasks/{id:quoted}", response_model=Task)
def read_task(request: Request, hub: TheHub, id: str) -> Response:
    """A worker's token shows only its own bid, and whether it won."""
    return JsonResponse(hub.tasks.get(id, viewer=caller_of(request)))


@router.post("/tasks/{id:quoted}/award", response_model=Task)
def award_task(request: Request, hub: TheHub, id: str) -> Response:
    """Awards it now if every worker has answered, else 409. At the deadline the service awards it by itself."""
    act_as(request, hub.tasks.get(id, viewer=caller_of(request))["manager"])
    return JsonResponse(hub.tasks.award(id))
