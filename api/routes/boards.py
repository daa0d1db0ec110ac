"""Blackboards."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Depends, Header, Query, Request, Response
from pydantic import Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic._util.json_codec import read_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Board, Mark, Marks, MarkVersion

from .. import openapi, openapi_examples
from ..dependencies import (
    Limit,
    RawBody,
    RequestBody,
    TheAsyncHub,
    TheHub,
    Wait,
    act_as,
    admin_router,
    agent_router,
    check_still_allowed,
)

router = agent_router("blackboards")
limits_router = admin_router("blackboards")

_MARK = "/boards/{board:quoted}/marks/{key:quoted}"
_CONTENT = openapi.body({"application/json": {"schema": {}, "example": openapi_examples.MESSAGE["content"]}})
_DELTA = openapi.body({"application/json": {"schema": {"type": "object"}, "example": {"distance": 6}}})


async def _agent(request: Request, agent: Annotated[str, Query(description="Who writes or reads.")]) -> str:
    act_as(request, agent)
    return agent


async def _expected_version(
    if_match: Annotated[str | None, Header(description="The mark's version; 412 if it has another.")] = None,
    if_none_match: Annotated[Literal["*"] | None, Header(description="412 if there is a mark already.")] = None,
) -> str | None:
    if if_match is not None and if_none_match:
        raise SemanticError(Code.BAD_REQUEST, "give If-Match or If-None-Match, not both")
    return "0" if if_none_match else if_match and if_match.removeprefix("W/").strip('"')


ActingAgent = Annotated[str, Depends(_agent)]
IfVersion = Annotated[str | None, Depends(_expected_version)]
Ttl = Annotated[float | None, Query(gt=0, le=limits.DURATION_SECONDS, description="In seconds.")]


@router.put(_MARK, response_model=MarkVersion, responses=openapi.REJECTED, openapi_extra=_CONTENT)
async def write_mark(
    async_hub: TheAsyncHub, board: str, key: str, agent: ActingAgent, body: RawBody, version: IfVersion, ttl: Ttl = None
) -> Response:
    """The body is the content, in the agent's own vocabulary. It is on disk before the answer."""
    write = partial(async_hub.hub.boards.write, board, key, agent=agent, if_version=version, ttl=ttl)
    return await async_hub.call_in_turn(("boards", agent), lambda: _tagged(write(read_json(body))))


@router.patch(_MARK, response_model=MarkVersion, responses=openapi.REJECTED, openapi_extra=_DELTA)
async def update_mark(
    async_hub: TheAsyncHub, board: str, key: str, agent: ActingAgent, body: RawBody, version: IfVersion, ttl: Ttl = None
) -> Response:
    """The body is a JSON merge patch of the mark as the agent reads it."""
    update = partial(async_hub.hub.boards.update, board, key, agent=agent, if_version=version, ttl=ttl)
    return await async_hub.call_in_turn(("boards", agent), lambda: _tagged(update(read_json(body))))


@router.delete(_MARK, status_code=204, response_class=Response)
def delete_mark(hub: TheHub, board: str, key: str, agent: ActingAgent, version: IfVersion) -> None:
    """Repeating the call is 204 too."""
    hub.boards.delete(board, key, agent=agent, if_version=version)


@router.get(_MARK, response_model=Mark)
async def read_mark(async_hub: TheAsyncHub, board: str, key: str, agent: ActingAgent) -> Response:
    """In the agent's own vocabulary and units."""
    read = partial(async_hub.hub.boards.read, board, key, agent=agent)
    return await async_hub.call_in_turn(("boards", agent), lambda: _tagged(read()))


@router.get("/boards/{board:quoted}/marks", response_model=Marks)
async def read_board(
    request: Request,
    async_hub: TheAsyncHub,
    board: str,
    agent: ActingAgent,
    after: Annotated[str, Query(description="The last reading's `cursor`; 0 gives the whole board.")] = "0",
    limit: Limit = limits.BATCH_MESSAGES,
    wait: Wait = 0,
) -> Response:
    """The marks that changed after a cursor, the oldest change first."""
    page = await async_hub.board_changes(board, agent, after, limit, wait)
    if wait:
        await check_still_allowed(request)
    return JsonResponse(page)


class BoardRequest(RequestBody):
    agents: list[str] | None = Field(max_length=limits.RECEIVERS, description="Null opens it to every agent.")


@limits_router.put("/boards/{board:quoted}", response_model=Board, summary="Restrict a board to agents")
def limit_board(hub: TheHub, board: str, settings: BoardRequest) -> Response:
    """Limits a board to the named agents. Any other gets 403."""
    return JsonResponse(hub.boards.limit(board, settings.agents))


@limits_router.get("/boards/{board:quoted}", response_model=Board, summary="List a board's agents")
def read_board_limit(hub: TheHub, board: str) -> Response:
    return JsonResponse(hub.boards.get(board))


def _tagged(mark: dict[str, Json]) -> Response:
    return JsonResponse(mark, headers={"ETag": f'"{mark["version"]}"'})
