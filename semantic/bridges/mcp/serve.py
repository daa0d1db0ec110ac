"""Runs the proxy on standard input and output, or over HTTP."""

import json
import socket
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from hmac import compare_digest
from typing import Any, TypeVar, cast

import anyio
import anyio.from_thread
import anyio.lowlevel
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream
from mcp import MCPError
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from semantic._util.document import Document
from semantic.errors import Code, SemanticError

from .proxy import open_proxy
from .server_connection import Endpoint, connect, leaf_of, ontology_name, read_pages
from .tool_list import ToolPlanner

T = TypeVar("T")

# A client writes its first request as soon as it has started us, so a second is plenty.
_OPENING_SECONDS = 1
_GRACE_SECONDS = 2


def serve_stdio(endpoint: Endpoint, planner: ToolPlanner) -> None:
    """Serves until standard input ends."""

    async def serve() -> None:
        lines, opening = _read_input(), []
        with anyio.move_on_after(_OPENING_SECONDS), suppress(anyio.EndOfStream):
            opening.append(await lines.receive())

        async def every_line() -> AsyncIterator[str]:
            for line in opening:
                yield line
            async for line in lines:
                yield line

        async with (
            stdio_server(stdin=cast(Any, every_line())) as (reading, writing),
            open_proxy(endpoint, planner, **_client_of("".join(opening))) as server,
        ):
            await server.run(reading, writing, server.create_initialization_options())

    with suppress(BrokenPipeError):  # The client has left.
        _run(serve)


def serve_http(
    endpoint: Endpoint, planner: ToolPlanner, listener: socket.socket, token: str | None, ready: Callable[[], None]
) -> None:
    """Serves until SIGINT or SIGTERM. All clients share one connection to the server."""
    from semantic._util.http_server import HttpServer

    async def serve() -> None:
        async with open_proxy(endpoint, planner) as server:
            # On loopback, the SDK refuses the Host and Origin headers of other sites.
            app: ASGIApp = server.streamable_http_app(host=listener.getsockname()[0])
            http = HttpServer(_with_token_check(app, token) if token else app, _GRACE_SECONDS)
            ready()
            await http.serve([listener])

    _run(serve)


def fetch_tools(endpoint: Endpoint) -> Document:
    """A live server's tools, as a file that is named after it."""

    async def fetch() -> Document:
        async with connect(endpoint) as client:
            try:
                pages = await read_pages(client.session)
            except (MCPError, ValueError) as error:
                raise SemanticError(
                    Code.SERVER_UNAVAILABLE, f"{endpoint}: its tools can't be listed: {error}"
                ) from None
            text = json.dumps({"tools": [tool for page in pages for tool in page]}, indent=1)
            return Document(f"{ontology_name(client)}.json", text.encode())

    return _run(fetch)


def _run(work: Callable[[], Awaitable[T]]) -> T:
    try:
        return anyio.run(work)
    except ExceptionGroup as group:
        if isinstance(error := leaf_of(group), SemanticError | BrokenPipeError):
            raise error from None
        raise


def _read_input() -> MemoryObjectReceiveStream[str]:
    """The SDK's own reader can't be interrupted, so an error at the start would wait for the client to leave."""
    sender, lines = anyio.create_memory_object_stream[str](16)
    loop = anyio.lowlevel.current_token()

    def read() -> None:
        stream = open(sys.stdin.fileno(), encoding="utf-8", errors="replace", newline="\n", closefd=False)  # noqa: SIM115
        with suppress(Exception):  # The loop may end before the input does.
            for line in stream:
                anyio.from_thread.run(sender.send, line, token=loop)
        with suppress(Exception):
            anyio.from_thread.run_sync(sender.close, token=loop)

    threading.Thread(target=read, daemon=True).start()
    return lines


def _client_of(opening: str) -> dict[str, Any]:
    """The protocol revision and capabilities that a client's first request declares."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        request = json.loads(opening)
        if request["method"] == "initialize":
            return {"legacy": True, "client": types.ClientCapabilities(**request["params"]["capabilities"])}
        return {"client": types.ClientCapabilities(**request["params"]["_meta"][types.CLIENT_CAPABILITIES_META_KEY])}
    return {}


def _with_token_check(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if not (scheme.lower() == "bearer" and compare_digest(given.strip().encode("latin-1"), token.encode())):
                problem = {"code": "unauthorized", "detail": "send the header Authorization: Bearer SEMANTIC_TOKEN"}
                return await JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return await app(scope, receive, send)

    return guard
