"""What the routes share: the app's state, the caller, routers and common parameters."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.convertors import Convertor, register_url_convertor

from semantic import limits
from semantic._util.json_codec import read_json
from semantic.errors import Code, SemanticError
from semantic.service import AsyncHub, Hub

from .observability import Metrics
from .rate_limiter import RateLimiter


@dataclass(frozen=True, slots=True)
class AppState:
    async_hub: AsyncHub
    metrics: Metrics
    rates: RateLimiter


def state_of(request: Request) -> AppState:
    state: AppState = request.scope["service"]
    return state


async def _async_hub(request: Request) -> AsyncHub:
    return state_of(request).async_hub


async def _hub(request: Request) -> Hub:
    return state_of(request).async_hub.hub


async def _body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_body)]
TheAsyncHub = Annotated[AsyncHub, Depends(_async_hub)]
TheHub = Annotated[Hub, Depends(_hub)]
Limit = Annotated[int, Query(ge=1, le=limits.BATCH_MESSAGES)]
Wait = Annotated[float, Query(ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for something to read.")]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid")


def caller_of(request: Request) -> str | None:
    """The agent whose token was given. None for the admin, and for anyone where the service has no token."""
    agent: str | None = request.scope["agent"]
    return agent


def act_as(request: Request, agent: object) -> None:
    if (caller := caller_of(request)) is not None and agent != caller:
        raise SemanticError(Code.FORBIDDEN, f"this token is for {caller}, who may act only as itself")


async def check_still_allowed(request: Request) -> None:
    """Checks the token again after a wait, during which it may have been revoked."""
    if caller_of(request) and not await state_of(request).async_hub.agent_with(request.scope["secret"]):
        raise SemanticError(Code.UNAUTHENTICATED, "this token has been revoked")


async def admin_only(request: Request) -> None:
    request.scope["admin_route"] = True
    if caller_of(request) is not None:
        raise SemanticError(Code.FORBIDDEN, "this needs the admin token; an agent's token can only act as that agent")


class _JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def as_json(request: Request) -> Response:
            headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            request = Request(request.scope, request.receive)
            _check_depth(await request.body())
            return await handle(request)

        # `curl -d` labels any body as a form. The guard, not the type, is what keeps other sites' forms out.
        return as_json if self.body_field else handle


def _check_depth(body: bytes) -> None:
    """FastAPI reports a body's other faults, but would report excessive depth as bad syntax."""
    try:
        read_json(body)
    except SemanticError as error:
        if error.code == Code.TOO_DEEP:
            raise


def admin_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], dependencies=[Depends(admin_only)], route_class=_JsonRoute)


def agent_router(tag: str) -> APIRouter:
    """Agents' tokens reach these routes, so each must call `act_as` or `caller_of`."""
    return APIRouter(prefix="/v1", tags=[tag], route_class=_JsonRoute)


async def _expected_revision(
    if_match: Annotated[str | None, Header(description="The ETag that was read; 412 if it has changed since.")] = None,
) -> int | None:
    if if_match is None:
        return None
    revision = if_match.strip().removeprefix("W/").strip('"')
    if not (revision.isascii() and revision.isdecimal() and len(revision) < 10):
        raise SemanticError(Code.STALE_REVISION, 'If-Match is not an ETag that this service gave, such as "3"')
    return int(revision)


ExpectedRevision = Annotated[int | None, Depends(_expected_revision)]


def etag(revision: int) -> dict[str, str]:
    return {"ETag": f'"{revision}"'}


class _Quoted(Convertor[str]):
    """`{name:quoted}`: the guard leaves paths encoded, so that a name may hold a slash."""

    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("quoted", _Quoted())
