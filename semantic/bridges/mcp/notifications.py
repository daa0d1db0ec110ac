"""Relays a server's notifications, logs and requests to the proxy's clients, in either revision of the protocol."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias, get_args

import anyio
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp import Client, MCPError
from mcp.client.session import ClientRequestContext
from mcp.client.subscriptions import SubscriptionLost
from mcp.server import ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, event_to_notification
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

Context: TypeAlias = ServerRequestContext[Any]

_LEVELS: tuple[types.LoggingLevel, ...] = get_args(types.LoggingLevel)
_JOINING_SECONDS = 30


@dataclass(slots=True)
class ClientSubscription:
    """A client of the old revision, which has a session. One of the new revision says what it wants in each request."""

    session: ServerSession
    level: types.LoggingLevel = "debug"
    resources: set[str] = field(default_factory=set)


class NotificationRelay:
    def __init__(self) -> None:
        self.bus = InMemorySubscriptionBus()
        self._listeners: dict[str | None, ClientSubscription] = {}
        self._open_requests: list[tuple[Context, types.LoggingLevel]] = []
        self._joined = anyio.Event()

    def listener(self, ctx: Context) -> ClientSubscription:
        return self._listeners.setdefault(_session_id(ctx), ClientSubscription(ctx.session))

    @property
    def lowest_level(self) -> types.LoggingLevel:
        return min((listener.level for listener in self._listeners.values()), key=_LEVELS.index)

    async def hold_session(self, ctx: Context, _params: types.NotificationParams) -> None:
        """Handles `notifications/initialized`, and lasts until the SDK cancels it at the end of the session."""
        self.listener(ctx)
        self._joined.set()
        try:
            await anyio.sleep_forever()
        finally:
            self._listeners.pop(_session_id(ctx), None)

    @contextmanager
    def request_log_level(self, ctx: Context) -> Iterator[types.LoggingLevel | None]:
        """Gives the level of the logs that this request wants."""
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            yield self.listener(ctx).level
        elif (level := dict(ctx.meta or {}).get(types.LOG_LEVEL_META_KEY)) not in _LEVELS:
            yield None
        else:
            entry: Any = ctx, level
            self._open_requests.append(entry)
            try:
                yield entry[1]
            finally:
                self._open_requests = [each for each in self._open_requests if each is not entry]

    async def publish(self, event: ServerEvent) -> None:
        await self.bus.publish(event)
        for listener in list(self._listeners.values()):
            if not isinstance(event, ResourceUpdated) or any(map(event.uri.startswith, listener.resources)):
                await listener.session.send_notification(event_to_notification(event, {}))

    async def log(self, params: types.LoggingMessageNotificationParams) -> None:
        wanted = _LEVELS[: _LEVELS.index(params.level) + 1]
        notification = types.LoggingMessageNotification(params=params)
        for ctx, level in list(self._open_requests):
            if level in wanted:
                await ctx.session.send_notification(notification, ctx.request_id)
        for listener in list(self._listeners.values()):
            if listener.level in wanted:
                await listener.session.send_notification(notification)

    def callbacks(self, client: types.ClientCapabilities) -> dict[str, Any]:
        """Tells the server just what the one client can do, and passes such requests on to it."""
        callbacks: dict[str, Any] = {}
        if client.sampling is not None:
            callbacks |= {"sampling_callback": self._sample, "sampling_capabilities": client.sampling}
        if client.elicitation is not None:
            callbacks |= {"elicitation_callback": self._elicit, "elicitation_capabilities": client.elicitation}
        if client.roots is not None:
            callbacks["list_roots_callback"] = self._list_roots
        return callbacks

    async def _sample(self, _context: ClientRequestContext, params: types.CreateMessageRequestParams) -> Any:
        result_type = types.CreateMessageResultWithTools if params.tools else types.CreateMessageResult
        return await self._ask(types.CreateMessageRequest(params=params), result_type)

    async def _elicit(self, _context: ClientRequestContext, params: types.ElicitRequestParams) -> Any:
        return await self._ask(types.ElicitRequest(params=params), types.ElicitResult)

    async def _list_roots(self, _context: ClientRequestContext) -> Any:
        return await self._ask(types.ListRootsRequest(), types.ListRootsResult)

    async def _ask(self, request: types.ServerRequest, result_type: type[types.Result]) -> types.Result:
        # A server asks for roots right after its handshake, which comes before the client's handshake with us.
        with anyio.move_on_after(_JOINING_SECONDS):
            await self._joined.wait()
        if None not in self._listeners:
            raise MCPError(types.INVALID_REQUEST, "the client takes no requests")
        return await self._listeners[None].session.send_request(request, result_type)


def _session_id(ctx: Context) -> str | None:
    return ctx.request.headers.get("mcp-session-id") if ctx.request else None


class ServerSubscriptions:
    """Subscribes to the server's changes, which in the new revision it reports to subscribers only.

    The notifications arrive at the client's message handler. A resource is never unsubscribed.
    """

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._resources: set[str] = set()

    async def start(self, client: Client) -> None:
        """Subscribes on a new connection."""
        capabilities = client.server_capabilities
        lists_change = any(
            each and each.list_changed for each in (capabilities.tools, capabilities.prompts, capabilities.resources)
        )
        with suppress(MCPError, SubscriptionLost, TimeoutError):
            if lists_change and client.protocol_version in MODERN_PROTOCOL_VERSIONS:
                await self._tasks.start(_listen, client, None)
            for uri in list(self._resources):
                await self._subscribe(client, uri)

    async def add(self, client: Client, uri: str) -> None:
        if uri not in self._resources:
            await self._subscribe(client, uri)
            self._resources.add(uri)

    async def _subscribe(self, client: Client, uri: str) -> None:
        if client.protocol_version in MODERN_PROTOCOL_VERSIONS:
            await self._tasks.start(_listen, client, uri)
        else:
            request = types.SubscribeRequest(params=types.SubscribeRequestParams(uri=uri))
            await client.session.send_request(request, types.EmptyResult)


async def _listen(
    client: Client, uri: str | None, *, task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED
) -> None:
    lists = uri is None
    async with client.listen(
        tools_list_changed=lists,
        prompts_list_changed=lists,
        resources_list_changed=lists,
        resource_subscriptions=[] if uri is None else [uri],
    ) as events:
        task_status.started()
        with suppress(SubscriptionLost):
            async for _ in events:
                pass
