"""Serves clients over streamable HTTP, each with a connection of its own to the server."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.connection import Connection
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic.errors import SemanticError

from ..guard import ProxyGuard
from .endpoint import Endpoint, new_pool
from .one_client import look_at_server
from .proxy import Proxy, open_proxy
from .revisions import ClientHello, Fields, ServerHello, handshake_required
from .tool_list import ToolPlans

log = logging.getLogger(__name__)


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


class _Clients:
    """The SDK serves the transport and keeps the sessions. Every message then goes to its client's proxy.

    A client of the new revision has no session, so each of its requests counts as a client.
    """

    def __init__(self, endpoint: Endpoint, plans: ToolPlans, hello: ServerHello, tasks: TaskGroup) -> None:
        self._endpoint, self._plans, self._tasks = endpoint, plans, tasks
        # A process may keep anything for its one client, and so may a server that has sessions.
        self._stateless = hello if hello.is_new and not endpoint.is_command else None
        self._room = limits.MCP_PROCESSES if endpoint.is_command else limits.MCP_CLIENTS
        self._sessions: dict[str | None, Proxy] = {}
        server = Server[Any]("semantic-interop", get_tool_input_schema=plans.input_schema)
        server.middleware = [self._on_message]
        self._app = server.streamable_http_app(
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # The guard's job.
            max_request_body_size=limits.MCP_BYTES,
            session_idle_timeout=limits.MCP_IDLE_SECONDS,
            max_sessions=self._room,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Tells a session's proxy while the client holds the stream for messages outside its requests."""
        proxy = self._sessions.get(Headers(scope=scope).get("mcp-session-id")) if scope.get("method") == "GET" else None
        if proxy is None:
            return await self._app(scope, receive, send)
        channel, is_open = proxy.channel, False

        async def send_and_tell(message: Message) -> None:
            nonlocal is_open
            await send(message)
            if message["type"] == "http.response.start" and message["status"] == 200:
                is_open = True
                self._tasks.start_soon(channel.start_listening)

        try:
            return await self._app(scope, receive, send_and_tell)
        finally:
            if is_open:
                channel.stop_listening()

    async def _on_message(self, ctx: ServerRequestContext[Any, Any], call_next: Any) -> Fields | None:
        # The SDK's public methods would check and rewrite each message, and tell no one when a session ends.
        context, connection = ctx.session._request_outbound, ctx.session._connection
        method, params = ctx.method, dict(ctx.params or {})
        proxy = self._sessions.get(connection.session_id)
        if ctx.request_id is None:
            if proxy:
                await proxy.on_client_notification(method, params)
            return None
        if method == "server/discover" and not self._stateless:
            raise handshake_required()
        proxy = proxy or await self._connect(ClientHello.read(method, params), connection)
        return await proxy.on_client_request(context, method, params)

    async def _connect(self, hello: ClientHello, connection: Connection) -> Proxy:
        if self._room == 0:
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

    async def _hold(
        self, hello: ClientHello, connection: Connection, has_left: anyio.Event, *, task_status: TaskStatus[Proxy]
    ) -> None:
        known, session = self._stateless if hello.is_new else None, connection.session_id
        try:
            async with open_proxy(self._endpoint, self._plans, hello, connection.outbound, known) as proxy:
                if session:
                    await proxy.relay.watch_lists()
                    self._sessions[session] = proxy
                task_status.started(proxy)
                await has_left.wait()
        finally:
            self._sessions.pop(session, None)
            self._room += 1
