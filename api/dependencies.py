"""What the routes share: the app's state, the caller, routers and common parameters."""

from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Header, Query, Request, Response, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.convertors import Convertor, register_url_convertor

from semantic import limits
from semantic._util.json_codec import read_json
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.responses import Caller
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
    """The agent whose token was given. None for every other role, which sees all agents' records."""
    agent: str | None = request.scope["agent"]
    return agent


def act_as(request: Request, agent: object) -> None:
    if (caller := caller_of(request)) is not None and agent != caller:
        raise SemanticError(Code.FORBIDDEN, f"this token is for {caller}, who may act only as itself")


async def check_still_allowed(request: Request) -> None:
    """Checks a stored token again after a wait."""
    if request.scope["caller"].name and not await state_of(request).async_hub.holder_of(request.scope["secret"]):
        raise SemanticError(Code.UNAUTHENTICATED, "this token has expired or has been revoked")


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


TheCaller = Annotated[Caller, Depends(_caller)]


async def _log_writes(request: Request) -> None:
    request.scope["admin_route"] = True


def check_query(request: Request, known: Collection[str]) -> None:
    """A filter that was misspelt and ignored would give a list that looks filtered."""
    for name in request.query_params if request.scope["query_string"] else ():
        if name not in known:
            hint = did_you_mean(name, known) or f"; it takes {', '.join(sorted(known)) or 'none'}"
            raise SemanticError(Code.BAD_REQUEST, f"this route has no query parameter {name[:80]!r}{hint}")


class _JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        known = {each.alias for each in get_flat_params(self.dependant) if isinstance(each.field_info, params.Query)}

        async def checked(request: Request) -> Response:
            check_query(request, known)
            if self.body_field:
                # `curl -d` labels any body as a form. The guard, not the type, is what keeps other sites' forms out.
                headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-type"]
                request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
                request = Request(request.scope, request.receive)
                _check_depth(await request.body())
            return await handle(request)

        return checked


def _check_depth(body: bytes) -> None:
    """FastAPI reports a body's other faults, but would report excessive depth as bad syntax."""
    try:
        read_json(body)
    except SemanticError as error:
        if error.code == Code.TOO_DEEP:
            raise


def admin_router(tag: str) -> APIRouter:
    """For operators' routes, whose writes are logged. `access` says who may call them."""
    return APIRouter(prefix="/v1", tags=[tag], dependencies=[Depends(_log_writes)], route_class=_JsonRoute)


def agent_router(tag: str) -> APIRouter:
    """For the routes that `access` opens to agents. Each must call `act_as` or `caller_of`."""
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
