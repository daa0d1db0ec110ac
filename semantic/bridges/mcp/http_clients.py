"""Serves clients over streamable HTTP, each with a connection of its own to the server."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.connection import Connection
from mcp.server.streamable_http import GET_STREAM_KEY
from mcp.server.transport_security import TransportSecuritySettings
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic.errors import SemanticError

from ..guard import ProxyGuard
from .client_channel import ClientChannel
from .endpoint import Endpoint, new_pool
from .event_log import EventLog, SessionEventStore, read_event_id, session_events
from .one_client import look_at_server
from .proxy import Proxy, open_proxy
from .revisions import HANDSHAKE_REQUIRED, ClientHello, Fields, ServerHello
from .tool_list import ToolPlans

log = logging.getLogger(__name__)

_RETRY_MILLISECONDS = 1000


@asynccontextmanager
async def open_http_app(
    endpoint: Endpoint, plans: ToolPlans, *, token: str | None, loopback_only: bool
) -> AsyncIterator[ASGIApp]:
    """Raises what would keep the proxy from serving a client."""
    async with new_pool() as pool:
        endpoint = replace(endpoint, pool=pool)
        hello = await look_at_server(endpoint, plans)
        async with anyio.create_task_group() as tasks:
            clients = _Clients(endpoint, plans, hello, tasks)
            yield ProxyGuard(clients, token=token, loopback_only=loopback_only, body_bytes=limits.MCP_BYTES)
            tasks.cancel_scope.cancel()


@dataclass(slots=True)
class _Session:
    proxy: Proxy
    events: EventLog
    has_left: anyio.Event
    open_streams: int = 0
    last_heard: float = field(default_factory=anyio.current_time)


class _Clients:
    """The SDK serves the transport and keeps the sessions. Every message then goes to its client's proxy.

    A client of the new revision has no session, so each of its requests counts as a client.
    """

    def __init__(self, endpoint: Endpoint, plans: ToolPlans, hello: ServerHello, tasks: TaskGroup) -> None:
        self._endpoint, self._plans, self._tasks = endpoint, plans, tasks
        # A process may keep anything for its one client, and so may a server that has sessions.
        self._stateless = hello if hello.is_new and not endpoint.is_command else None
        self._room = limits.MCP_PROCESSES if endpoint.is_command else limits.MCP_CLIENTS
        self._sessions: dict[str | None, _Session] = {}
        server = Server[Any]("semantic-interop", get_tool_input_schema=plans.input_schema)
        server.middleware = [self._on_message]
        self._app = server.streamable_http_app(
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # The guard's job.
            max_request_body_size=limits.MCP_BYTES,
            session_idle_timeout=limits.MCP_IDLE_SECONDS,
            max_sessions=limits.MCP_CLIENTS,
            event_store=SessionEventStore(),
            retry_interval=_RETRY_MILLISECONDS,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if headers.get("mcp-method") == "server/discover" and not self._stateless:
            return await _refusal(400, HANDSHAKE_REQUIRED)(scope, receive, send)
        key = None if headers.get("mcp-protocol-version") in MODERN_PROTOCOL_VERSIONS else headers.get("mcp-session-id")
        session = self._sessions.get(key)
        session_events.set(session.events if session else EventLog())
        if session is None:
            return await (_refusal(404, "Session not found") if key else self._app)(scope, receive, send)
        resumed = headers.get("last-event-id")
        is_standalone = scope["method"] == "GET" and (not resumed or read_event_id(resumed)[1] == GET_STREAM_KEY)
        session.open_streams += 1
        try:
            if is_standalone:
                return await self._serve_standalone(session.proxy.channel, scope, receive, send)
            return await self._app(scope, receive, send)
        finally:
            session.open_streams -= 1
            session.last_heard = anyio.current_time()

    async def _serve_standalone(self, channel: ClientChannel, scope: Scope, receive: Receive, send: Send) -> None:
        """Tells the channel while the client holds the stream for messages outside its requests."""
        is_open = False

        async def send_and_tell(message: Message) -> None:
            nonlocal is_open
            await send(message)
            if message["type"] == "http.response.start" and message["status"] == 200:
                is_open = True
                self._tasks.start_soon(channel.start_listening)

        try:
            await self._app(scope, receive, send_and_tell)
        finally:
            if is_open:
                channel.stop_listening()

    async def _on_message(self, ctx: ServerRequestContext[Any, Any], call_next: Any) -> Fields | None:
        # The SDK's public methods would check and rewrite each message, and tell no one when a session ends.
        context, connection = ctx.session._request_outbound, ctx.session._connection
        method, params = ctx.method, dict(ctx.params or {})
        session = self._sessions.get(connection.session_id)
        proxy = session.proxy if session else None
        if ctx.request_id is None:
            if proxy:
                await proxy.on_client_notification(method, params)
            return None
        proxy = proxy or await self._connect(ClientHello.read(method, params), connection)
        return await proxy.on_client_request(context, method, params)

    async def _connect(self, hello: ClientHello, connection: Connection) -> Proxy:
        if self._room <= 0 and not self._end_idlest_session():
            raise MCPError(types.INTERNAL_ERROR, "The proxy has too many clients; try again later")
        has_left = anyio.Event()
        connection.exit_stack.callback(has_left.set)
        self._room -= 1
        try:
            proxy: Proxy = await self._tasks.start(self._hold, hello, connection, has_left)
        except SemanticError as error:
            log.warning("%s", error)
            raise MCPError(types.INTERNAL_ERROR, "The request was not sent: the server can't be reached.") from None
        return proxy

    def _end_idlest_session(self) -> bool:
        """Many clients leave without a word, and their sessions must not keep others out."""
        idle = {
            key: each.last_heard
            for key, each in self._sessions.items()
            if not each.open_streams and not each.proxy.channel.is_answering
        }
        if not idle or anyio.current_time() - min(idle.values()) < limits.MCP_CROWDED_IDLE_SECONDS:
            return False
        self._sessions.pop(min(idle, key=idle.__getitem__)).has_left.set()
        return True

    async def _hold(
        self, hello: ClientHello, connection: Connection, has_left: anyio.Event, *, task_status: TaskStatus[Proxy]
    ) -> None:
        known, session = self._stateless if hello.is_new else None, connection.session_id
        try:
            async with open_proxy(self._endpoint, self._plans, hello, connection.outbound, known) as proxy:
                if session:
                    await proxy.relay.watch_lists()
                    self._sessions[session] = _Session(proxy, session_events.get(), has_left)
                task_status.started(proxy)
                await has_left.wait()
        finally:
            self._sessions.pop(session, None)
            self._room += 1


def _refusal(status: int, message: str) -> JSONResponse:
    error = {"code": types.INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)
