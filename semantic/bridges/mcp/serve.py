"""Runs the proxy on standard input and output, or over HTTP."""

import io
import json
import socket
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import anyio
import anyio.from_thread
import anyio.lowlevel
from anyio.streams.memory import MemoryObjectReceiveStream
from mcp.server.stdio import stdio_server

from semantic._util.document import Document
from semantic._util.platforms import take_standard_input
from semantic.errors import Code, SemanticError

from .endpoint import Endpoint
from .one_client import look_at_server, serve_streams
from .server_connection import leaf_of
from .server_tools import Tool
from .tool_list import OfferedTools, ToolPlanner, ToolPlans

T = TypeVar("T")

# A client writes its first request as soon as it has started us, so a second is plenty.
_OPENING_SECONDS = 1
_GRACE_SECONDS = 2


def serve_stdio(endpoint: Endpoint, planner: ToolPlanner) -> None:
    """Serves until standard input ends."""

    async def serve() -> None:
        lines, opening, plans = _read_input(), [], ToolPlans(planner)
        with anyio.move_on_after(_OPENING_SECONDS), suppress(anyio.EndOfStream):
            opening.append(await lines.receive())
        if not opening:  # Whoever tries the command by hand learns now if it is wrong.
            await look_at_server(endpoint, plans)

        async def every_line() -> AsyncIterator[str]:
            for line in opening:
                yield line
            async for line in lines:
                yield line

        async with stdio_server(stdin=cast(Any, every_line())) as (reading, writing):
            await serve_streams(endpoint, plans, reading, writing)

    with suppress(BrokenPipeError):  # The client has left.
        _run(serve)


def serve_http(
    endpoint: Endpoint, planner: ToolPlanner, listener: socket.socket, token: str | None, ready: Callable[[], None]
) -> None:
    """Serves until SIGINT or SIGTERM."""
    from semantic._util.http_server import HttpServer, is_loopback

    from .http_clients import open_http_app

    async def serve() -> None:
        loopback_only = is_loopback(listener.getsockname()[0])
        async with open_http_app(endpoint, ToolPlans(planner), token=token, loopback_only=loopback_only) as app:
            http = HttpServer(app, _GRACE_SECONDS)
            ready()
            await http.serve([listener])

    _run(serve)


def fetch_tools(endpoint: Endpoint) -> Document:
    """A live server's tools, as a file that is named after it."""
    listed: list[Tool] = []

    def note(_server: str, tools: list[Tool]) -> OfferedTools:
        listed.extend(tools)
        return OfferedTools()

    async def fetch() -> Document:
        hello = await look_at_server(endpoint, ToolPlans(note))
        if "tools" not in hello.capabilities:
            raise SemanticError(Code.SERVER_UNAVAILABLE, f"{endpoint}: its tools can't be listed: it offers none")
        return Document(f"{hello.ontology_name}.json", json.dumps({"tools": listed}, indent=1).encode())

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
    stream = io.TextIOWrapper(take_standard_input(), encoding="utf-8", errors="replace", newline="\n")

    def read() -> None:
        with suppress(Exception):  # The loop may end before the input does.
            for line in stream:
                anyio.from_thread.run(sender.send, line, token=loop)
        with suppress(Exception):
            anyio.from_thread.run_sync(sender.close, token=loop)

    threading.Thread(target=read, daemon=True).start()
    return lines
