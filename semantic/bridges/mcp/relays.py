"""Carries messages between a client and its server: as they are within one revision, and adapted between the two."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import anyio
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp import MCPError
from mcp.shared.subscriptions import LISTEN_STREAM_METHODS, SUBSCRIPTION_ID_META_KEY
from mcp_types.methods import CLIENT_REQUESTS, SPEC_CLIENT_METHODS

from semantic import limits

from .client_channel import LOG_LEVELS, ClientChannel, ClientRequest
from .revisions import Fields, in_version, object_at, with_meta, without, without_meta
from .server_connection import CANCELLED, LISTEN, NoAnswer, ServerConnection

Sink: TypeAlias = Callable[[str, Fields], Awaitable[None]]

_ACKNOWLEDGED = "notifications/subscriptions/acknowledged"
_UPDATED = "notifications/resources/updated"
_LISTS = ("tools", "prompts", "resources")
_RESOURCES = "resourceSubscriptions"
_ACKNOWLEDGING_SECONDS = 10


def relay_for(server: ServerConnection, client: ClientChannel, tasks: TaskGroup) -> "Relay":
    if server.hello.is_new:
        return (NewRelay if server.client.is_new else OldToNewRelay)(server, client, tasks)
    return (NewToOldRelay if server.client.is_new else Relay)(server, client, tasks)


class Relay:
    """Both sides speak the old revision."""

    def __init__(self, server: ServerConnection, client: ClientChannel, tasks: TaskGroup) -> None:
        self._server, self._client, self._tasks = server, client, tasks
        self._standing: dict[object, tuple[str, Fields]] = {}
        """The log level and the subscriptions, which a server that starts afresh must be told again."""

    async def forward(self, request: ClientRequest, params: Fields, headers: Mapping[str, str] | None = None) -> Fields:
        result = await self._server.request(request.method, params, headers=headers, cancellation=request.cancellation)
        self._note(request.method, params)
        return result

    async def on_server_notification(self, method: str, params: Fields) -> None:
        if method != CANCELLED:  # It names the request by the server's id. The client is told by its own.
            await self._client.notify(method, params)

    async def watch_lists(self) -> None:
        """Makes the server report changes of its lists, as an old one does unasked."""

    async def resume(self) -> None:
        for method, params in list(self._standing.values()):
            with suppress(MCPError):
                await self._server.request(method, params)

    def _note(self, method: str, params: Fields) -> None:
        if method in ("logging/setLevel", "resources/subscribe"):
            self._standing[method, str(params.get("uri"))] = method, without(params, "_meta")
        elif method == "resources/unsubscribe":
            self._standing.pop(("resources/subscribe", str(params.get("uri"))), None)


class NewRelay(Relay):
    """Both sides speak the new revision, in which a subscription is a request that stays open."""

    def __init__(self, server: ServerConnection, client: ClientChannel, tasks: TaskGroup) -> None:
        super().__init__(server, client, tasks)
        self._sinks: dict[str, Sink] = {}

    async def forward(self, request: ClientRequest, params: Fields, headers: Mapping[str, str] | None = None) -> Fields:
        if request.method != LISTEN:
            return await super().forward(request, params, headers)
        own_id = request.context.request_id

        async def sink(method: str, fields: Fields) -> None:
            renamed = with_meta(fields, {SUBSCRIPTION_ID_META_KEY: own_id})
            await request.context.notify(method, renamed | {"requestId": own_id} if method == CANCELLED else renamed)

        return with_meta(await self._listen(params, sink), {SUBSCRIPTION_ID_META_KEY: own_id})

    async def on_server_notification(self, method: str, params: Fields) -> None:
        subscription = object_at(params, "_meta").get(SUBSCRIPTION_ID_META_KEY)
        if method == CANCELLED:
            subscription = params.get("requestId")
        if sink := self._sinks.get(str(subscription)):
            await sink(method, params)
        elif subscription is None and method not in LISTEN_STREAM_METHODS:
            await super().on_server_notification(method, params)

    async def watch_lists(self) -> None:
        if wanted := {f"{name}ListChanged": True for name in _LISTS if self._server.hello.can(name, "listChanged")}:
            with suppress(MCPError):
                await self._subscribe(wanted)

    async def resume(self) -> None:
        await self.watch_lists()

    async def _on_change(self, method: str, params: Fields) -> None:
        """Of a subscription that the proxy made. A client of the new revision makes its own."""

    async def _subscribe(self, wanted: Fields) -> anyio.CancelScope:
        """Returns once the server has agreed, with the scope that ends the subscription."""
        settled, scope, errors = anyio.Event(), anyio.CancelScope(), []

        async def sink(method: str, params: Fields) -> None:
            settled.set()
            if method in LISTEN_STREAM_METHODS:
                await self._on_change(method, without_meta(params, SUBSCRIPTION_ID_META_KEY))

        async def listen(*, task_status: TaskStatus[None]) -> None:
            with scope:
                task_status.started()
                try:
                    await self._listen({"notifications": wanted}, sink)
                except MCPError as error:
                    errors.append(error)
            settled.set()

        await self._tasks.start(listen)
        with anyio.move_on_after(_ACKNOWLEDGING_SECONDS):
            await settled.wait()
        if errors:
            raise errors[0]
        return scope

    async def _listen(self, params: Fields, sink: Sink) -> Fields:
        request_id = self._server.new_id()
        self._sinks[str(request_id)] = sink
        try:
            return await self._server.request(LISTEN, params, request_id=request_id)
        finally:
            del self._sinks[str(request_id)]


class OldToNewRelay(NewRelay):
    """A client with a session, proxied to a server that knows only the new revision."""

    def __init__(self, server: ServerConnection, client: ClientChannel, tasks: TaskGroup) -> None:
        super().__init__(server, client, tasks)
        self._level = LOG_LEVELS[0]
        self._resources: dict[str, anyio.CancelScope] = {}

    async def forward(self, request: ClientRequest, params: Fields, headers: Mapping[str, str] | None = None) -> Fields:
        match request.method:
            case "ping":
                pass
            case "logging/setLevel":
                self._level = types.SetLevelRequestParams.model_validate(params).level
            case "resources/subscribe":
                if (uri := types.SubscribeRequestParams.model_validate(params).uri) not in self._resources:
                    self._resources[uri] = await self._subscribe({_RESOURCES: [uri]})
            case "resources/unsubscribe":
                if scope := self._resources.pop(types.UnsubscribeRequestParams.model_validate(params).uri, None):
                    scope.cancel()
            case method:
                params = with_meta(without(params, "task"), {types.LOG_LEVEL_META_KEY: self._level})
                result = await self._with_input(partial(super().forward, request, headers=headers), params)
                return in_version(method, self._server.client.version, without_meta(result, types.SERVER_INFO_META_KEY))
        return {}

    async def resume(self) -> None:
        await super().resume()
        for uri in list(self._resources):
            with suppress(MCPError):
                self._resources[uri] = await self._subscribe({_RESOURCES: [uri]})

    async def _on_change(self, method: str, params: Fields) -> None:
        await self._client.notify(method, params)

    async def _with_input(self, send: Callable[[Fields], Awaitable[Fields]], params: Fields) -> Fields:
        """A new server asks for input in a result, and is sent the request again with the answers."""
        further: Fields = {}
        for _ in range(limits.MCP_INPUT_ROUNDS):
            result = await send(params | further)
            if result.get("resultType") != "input_required":
                return result
            asked = object_at(result, "inputRequests")
            answers = {
                key: await self._client.request(
                    str(object_at(asked, key).get("method")), object_at(asked[key], "params")
                )
                for key in asked
            }
            further = {key: result[key] for key in ("requestState",) if key in result}
            further |= {"inputResponses": answers} if answers else {}
        raise NoAnswer(types.INTERNAL_ERROR, f"The server asked for input {limits.MCP_INPUT_ROUNDS} times in a row.")


class NewToOldRelay(Relay):
    """A client without a session, proxied to a server that knows only the old revision."""

    def __init__(self, server: ServerConnection, client: ClientChannel, tasks: TaskGroup) -> None:
        super().__init__(server, client, tasks)
        self._listening: dict[ClientRequest, Fields] = {}

    async def forward(self, request: ClientRequest, params: Fields, headers: Mapping[str, str] | None = None) -> Fields:
        method, version = request.method, self._server.client.version
        if method in SPEC_CLIENT_METHODS and (method, version) not in CLIENT_REQUESTS:
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found", method)
        if method == LISTEN:
            await self._listen(request)
        if types.LOG_LEVEL_META_KEY in request.meta and "logging" in self._server.hello.capabilities:
            await self._tell_once("logging/setLevel", {"level": LOG_LEVELS[0]})  # Each request gets only its share.
        return in_version(method, version, await super().forward(request, params))

    async def on_server_notification(self, method: str, params: Fields) -> None:
        if method not in LISTEN_STREAM_METHODS:
            await super().on_server_notification(method, params)
            return
        for request, wanted in list(self._listening.items()):
            is_watched = any(map(str(params.get("uri")).startswith, wanted.get(_RESOURCES, ())))
            if is_watched if method == _UPDATED else wanted.get(f"{method.split('/')[1]}ListChanged"):
                await _notify_subscriber(request, method, params)

    async def _listen(self, request: ClientRequest) -> None:
        """Lasts until the client cancels it."""
        types.SubscriptionsListenRequestParams.model_validate(request.params, by_name=False)
        asked, hello = request.params["notifications"], self._server.hello
        names = (f"{name}ListChanged" for name in _LISTS if hello.can(name, "listChanged"))
        wanted: Fields = {name: True for name in names if asked.get(name)}
        for uri in asked.get(_RESOURCES) or () if hello.can("resources", "subscribe") else ():
            if await self._tell_once("resources/subscribe", {"uri": uri}):
                wanted.setdefault(_RESOURCES, []).append(uri)
        self._listening[request] = wanted
        try:
            await _notify_subscriber(request, _ACKNOWLEDGED, {"notifications": wanted})
            await anyio.sleep_forever()
        finally:
            del self._listening[request]

    async def _tell_once(self, method: str, params: Fields) -> bool:
        """Whether the server has agreed."""
        if (method, params) not in self._standing.values():
            with suppress(MCPError):
                await self._server.request(method, params)
                self._note(method, params)
        return (method, params) in self._standing.values()


async def _notify_subscriber(request: ClientRequest, method: str, params: Fields) -> None:
    await request.context.notify(method, with_meta(params, {SUBSCRIPTION_ID_META_KEY: request.context.request_id}))
