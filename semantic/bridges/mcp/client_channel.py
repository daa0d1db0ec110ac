"""The way back to one client, for the notifications and requests that its server sends."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, get_args

import anyio
import mcp_types as types
from mcp.shared.dispatcher import DispatchContext, Outbound

from semantic import limits

from .revisions import Fields, object_at

LOG_LEVELS: tuple[str, ...] = get_args(types.LoggingLevel)


@dataclass(eq=False, slots=True)
class ClientRequest:
    """A request that is not yet answered. Over HTTP it has a stream of its own."""

    context: DispatchContext[Any]
    method: str
    params: Fields
    _cancellation: Fields = field(default_factory=dict)
    _is_cancelled: anyio.Event = field(default_factory=anyio.Event)

    @property
    def meta(self) -> Fields:
        return object_at(self.params, "_meta")

    def cancel(self, params: Fields) -> None:
        self._cancellation = params
        self._is_cancelled.set()

    async def cancellation(self) -> Fields:
        """The params of the client's cancellation, if it sent one. The SDK hands that on after it has acted on it."""
        if self.context.cancel_requested.is_set():
            await self._is_cancelled.wait()
        return self._cancellation

    def wants_log(self, level: object) -> bool:
        lowest = self.meta.get(types.LOG_LEVEL_META_KEY)
        return lowest in LOG_LEVELS and level in LOG_LEVELS[LOG_LEVELS.index(lowest) :]


class ClientChannel:
    """A server does not say which request a message belongs to, so it goes with the latest that is open."""

    def __init__(self, standalone: Outbound | None) -> None:
        """`standalone` reaches a client of the old revision outside its requests. The new revision has no such way."""
        self._standalone = standalone
        self._listeners = 0
        self._requests: list[ClientRequest] = []
        self._backlog: deque[tuple[str, Fields]] = deque(maxlen=limits.MCP_BACKLOG)
        self._opened = anyio.Event()

    @property
    def is_answering(self) -> bool:
        return bool(self._requests)

    @asynccontextmanager
    async def answering(self, request: ClientRequest) -> AsyncIterator[None]:
        self._requests.append(request)
        try:
            await self._on_opening()
            yield
        finally:
            self._requests.remove(request)

    async def start_listening(self) -> None:
        self._listeners += 1
        await self._on_opening()

    def stop_listening(self) -> None:
        self._listeners -= 1

    def cancel(self, params: Fields) -> None:
        for request in self._requests:
            if str(request.context.request_id) == str(params.get("requestId")):
                request.cancel(params)

    async def notify(self, method: str, params: Fields) -> None:
        if outlet := self._outlet(method, params):
            await outlet.notify(method, params or None)
        elif self._standalone:
            self._backlog.append((method, params))

    async def request(self, method: str, params: Fields) -> Fields:
        """Waits until there is a way to the client: a server may ask for roots right after its handshake."""
        while not (outlet := self._outlet(method, params)):
            await self._opened.wait()
        return await outlet.send_raw_request(method, params)

    def _outlet(self, method: str, params: Fields) -> Outbound | None:
        requests = [each for each in self._requests if each.method != "subscriptions/listen"]
        if method == "notifications/progress":
            requests = [each for each in requests if each.meta.get("progressToken") == params.get("progressToken")]
        elif method == "notifications/message" and not self._standalone:
            requests = [each for each in requests if each.wants_log(params.get("level"))]
        if requests:
            return requests[-1].context
        return self._standalone if self._listeners > 0 else None

    async def _on_opening(self) -> None:
        self._opened.set()
        self._opened = anyio.Event()
        waiting = list(self._backlog)
        self._backlog.clear()
        for method, params in waiting:
            await self.notify(method, params)
