"""Serves the one client at the other end of a pair of streams, such as standard input and output."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import MCPError
from mcp.shared.dispatcher import DispatchContext
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import METHOD_NOT_FOUND

from .endpoint import Endpoint
from .proxy import Proxy, open_proxy
from .revisions import HANDSHAKE_REQUIRED, OUR_HELLO, ClientHello, Fields, ServerHello
from .tool_list import ToolPlans


async def look_at_server(endpoint: Endpoint, plans: ToolPlans) -> ServerHello:
    """Raises what would keep the proxy from serving a client."""
    async with open_proxy(endpoint, plans, OUR_HELLO) as proxy:
        await proxy.plan_tools()
        return proxy.server.hello


async def serve_streams(endpoint: Endpoint, plans: ToolPlans, reading: Any, writing: Any) -> None:
    """Connects to the server on the client's first request. Raises if that fails, or its tools can't be offered."""
    dispatcher = JSONRPCDispatcher[Any](reading, writing, inline_methods=frozenset({"initialize"}))
    async with anyio.create_task_group() as tasks:
        client = _Client(endpoint, plans, dispatcher, tasks)
        await dispatcher.run(client.on_request, client.on_notification)
        tasks.cancel_scope.cancel()


@dataclass(slots=True)
class _HeldProxy:
    hello: ClientHello
    proxy: Proxy | None = None
    is_ready: anyio.Event = field(default_factory=anyio.Event)
    is_replaced: anyio.Event = field(default_factory=anyio.Event)
    is_closed: anyio.Event = field(default_factory=anyio.Event)


class _Client:
    def __init__(
        self, endpoint: Endpoint, plans: ToolPlans, dispatcher: JSONRPCDispatcher[Any], tasks: TaskGroup
    ) -> None:
        self._endpoint, self._plans, self._dispatcher, self._tasks = endpoint, plans, dispatcher, tasks
        self._held: _HeldProxy | None = None

    async def on_request(self, context: DispatchContext[Any], method: str, params: Mapping[str, Any] | None) -> Fields:
        fields = dict(params or {})
        if method == "ping" and not self._held:
            return {}
        proxy = await self._proxy_for(method, fields)
        if method == "server/discover" and proxy.client.takes_requests and not proxy.server.hello.is_new:
            raise MCPError(METHOD_NOT_FOUND, HANDSHAKE_REQUIRED)  # Only then can the server's requests reach it.
        return await proxy.on_client_request(context, method, fields)

    async def on_notification(self, _context: object, method: str, params: Mapping[str, Any] | None) -> None:
        if self._held and (proxy := self._held.proxy):
            if method == "notifications/initialized":
                await proxy.channel.start_listening()
            await proxy.on_client_notification(method, dict(params or {}))

    async def _proxy_for(self, method: str, params: Fields) -> Proxy:
        """A client that began in the new revision may still turn to the handshake, and the server is then told so."""
        if self._held is None or (method == "initialize" and self._held.hello.is_new):
            earlier, self._held = self._held, _HeldProxy(ClientHello.read(method, params))
            self._tasks.start_soon(self._hold, self._held, earlier)
        held = self._held
        await held.is_ready.wait()
        assert held.proxy
        return held.proxy

    async def _hold(self, held: _HeldProxy, earlier: _HeldProxy | None) -> None:
        if earlier:  # Two processes of a server may not be able to run at once.
            earlier.is_replaced.set()
            await earlier.is_closed.wait()
        async with open_proxy(self._endpoint, self._plans, held.hello, self._dispatcher) as held.proxy:
            await held.proxy.relay.watch_lists()
            await held.proxy.plan_tools()
            held.is_ready.set()
            await held.is_replaced.wait()
        held.is_closed.set()
