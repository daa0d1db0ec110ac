"""One client's connection to the server behind the proxy. It carries JSON-RPC messages as they are."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Protocol

import anyio
import httpx2
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from anyio.streams.memory import MemoryObjectSendStream
from mcp import MCPError
from mcp.shared import inbound
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage

from semantic import limits
from semantic.errors import Code, SemanticError

from .endpoint import Endpoint
from .revisions import ENVELOPE_KEYS, ClientHello, Fields, ServerHello, object_at, without_meta

log = logging.getLogger(__name__)

CANCELLED = "notifications/cancelled"
LISTEN = "subscriptions/listen"
MAY_HAVE_RUN = "It may or may not have acted on the request, which was not repeated."
# Some old servers give no answer at all to a method that they don't know.
_DISCOVER_SECONDS = 10
_CANCELLING_SECONDS = 5


class NoAnswer(MCPError):  # noqa: N818
    """The server crashed, took too long, or can't be reached."""


class ServerListener(Protocol):
    async def on_server_request(self, method: str, params: Fields) -> Fields: ...
    async def on_server_notification(self, method: str, params: Fields) -> None: ...
    async def on_restart(self) -> None: ...


@dataclass(slots=True)
class _Link:
    """One process, or one session at a URL."""

    dispatcher: JSONRPCDispatcher[Any]
    lost: anyio.Event = field(default_factory=anyio.Event)


class ServerConnection:
    """Once the server is lost, the next request starts it afresh. No request is ever sent twice."""

    hello: ServerHello

    def __init__(self, endpoint: Endpoint, client: ClientHello, listener: ServerListener, tasks: TaskGroup) -> None:
        self.endpoint, self.client = endpoint, client
        self._listener, self._tasks = listener, tasks
        self._link: _Link | None = None
        self._starting = anyio.Lock()
        self._ids = count(1)

    async def start(self, known: ServerHello | None = None) -> None:
        """Raises `server-unavailable`. A server of the new revision that is `known` needs no greeting."""
        self._link = await self._tasks.start(self._hold, known, (self.client.is_new, not self.client.is_new))

    async def reconnect_if_lost(self) -> None:
        await self._live_link()

    def new_id(self) -> int:
        return next(self._ids)

    async def request(
        self,
        method: str,
        params: Fields,
        *,
        request_id: int | None = None,
        headers: Mapping[str, str] | None = None,
        cancellation: Callable[[], Awaitable[Fields]] | None = None,
    ) -> Fields:
        """Cancelling this cancels the request at the server, with the params that `cancellation` gives."""
        link, request_id = await self._live_link(), request_id or self.new_id()
        params = self._addressed(params)
        options: Any = {
            "request_id": request_id,
            "cancel_on_abandon": False,
            "headers": self._headers(method, params) | dict(headers or {}),
        }
        try:
            with anyio.fail_after(None if method == LISTEN else self.endpoint.timeout):
                try:
                    return await link.dispatcher.send_raw_request(method, params, options)
                except anyio.get_cancelled_exc_class():
                    with anyio.move_on_after(_CANCELLING_SECONDS, shield=True):
                        reason = await cancellation() if cancellation else {}
                        await link.dispatcher.notify(CANCELLED, reason | {"requestId": request_id})
                    raise
        except TimeoutError:
            detail = f"The server timed out: it gave no answer within {self.endpoint.timeout:g} s. {MAY_HAVE_RUN}"
            raise NoAnswer(types.REQUEST_TIMEOUT, detail) from None
        except SessionNotFoundError:
            link.lost.set()
            detail = "The request was not taken: the server has ended the session. The next one begins another."
        except ConnectionClosedError as error:
            detail = f"The server stopped, or closed the connection. {MAY_HAVE_RUN} The next one reconnects."
            if isinstance(error.__cause__, httpx2.ConnectError):
                detail = "The request was not sent: the server can't be reached."
        raise NoAnswer(types.CONNECTION_CLOSED, detail)

    async def notify(self, method: str, params: Fields) -> None:
        """A server that is lost is not started for this."""
        if self._link:
            await self._link.dispatcher.notify(method, params or None, {"headers": self._headers(method, params)})

    def _addressed(self, params: Fields) -> Fields:
        if not self.hello.is_new:
            return without_meta(params, *ENVELOPE_KEYS) if self.client.is_new else params
        meta = object_at(params, "_meta")
        return params if types.PROTOCOL_VERSION_META_KEY in meta else params | {"_meta": self.client.envelope | meta}

    def _headers(self, method: str, params: Fields) -> dict[str, str]:
        if not self.hello.is_new:
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self.hello.result["protocolVersion"]}
        headers = self._new_headers(method)
        if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(method, "")), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
        return headers

    def _new_headers(self, method: str) -> dict[str, str]:
        version = self.client.envelope[types.PROTOCOL_VERSION_META_KEY]
        return {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}

    async def _live_link(self) -> _Link:
        async with self._starting:
            assert self._link
            if not self._link.lost.is_set():
                return self._link
            log.warning("%s stopped, or closed the connection; reconnecting", self.endpoint)
            try:
                link: _Link = await self._tasks.start(self._hold, None, (self.hello.is_new,))
            except SemanticError as error:
                raise NoAnswer(types.CONNECTION_CLOSED, f"The request was not sent: {error}") from None
            self._link = link
        await self._listener.on_restart()
        return link

    async def _hold(
        self, known: ServerHello | None, revisions: tuple[bool, ...], *, task_status: TaskStatus[_Link]
    ) -> None:
        """A transport must be closed by the task that opened it. `revisions` are those to try, true for the new one."""
        is_started = False
        while True:
            try:
                async with self._connected() as link:
                    self.hello = known or await self._greet(link, revisions)
                    if not self.hello.is_new:
                        options: Any = {"headers": self._headers("", {})}
                        await link.dispatcher.notify("notifications/initialized", None, options)
                    is_started = True
                    task_status.started(link)
                    await link.lost.wait()
                return
            except Exception as error:  # The SDK raises whatever its transports do, in groups.
                if is_started:
                    return
                fault = leaf_of(error)
                # A command may end on the other revision's greeting.
                if not (revisions[1:] and isinstance(fault, ConnectionClosedError) and self.endpoint.is_command):
                    raise SemanticError(Code.SERVER_UNAVAILABLE, f"{self.endpoint}: {self._cause(fault)}") from None
                revisions = revisions[1:]

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[_Link]:
        async with self.endpoint.open() as (reading, writing), anyio.create_task_group() as tasks:
            to_dispatcher, dispatched = anyio.create_memory_object_stream[SessionMessage | Exception]()
            link = _Link(JSONRPCDispatcher(dispatched, writing))
            try:
                await tasks.start(self._dispatch, link)
                tasks.start_soon(self._read, reading, to_dispatcher)
                yield link
            finally:
                link.lost.set()
                tasks.cancel_scope.cancel()

    async def _dispatch(self, link: _Link, *, task_status: TaskStatus[None]) -> None:
        async def on_request(_context: object, method: str, params: Mapping[str, Any] | None) -> Fields:
            return await self._listener.on_server_request(method, dict(params or {}))

        async def on_notify(_context: object, _method: str, _params: object) -> None:
            """Only a cancellation gets here, and the dispatcher has acted on it."""

        await link.dispatcher.run(on_request, on_notify, task_status=task_status)
        link.lost.set()

    async def _read(self, reading: Any, to_dispatcher: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        """Hands on each notification before it reads further, so that none is overtaken by a result."""
        with to_dispatcher, suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            async for item in reading:
                if isinstance(item, Exception):  # A line that is no message. The SDK has logged it.
                    continue
                message = item.message = self._redacted(item.message)
                if isinstance(message, types.JSONRPCNotification):
                    await self._listener.on_server_notification(message.method, message.params or {})
                if not isinstance(message, types.JSONRPCNotification) or message.method == CANCELLED:
                    await to_dispatcher.send(item)

    def _redacted(self, message: types.JSONRPCMessage) -> types.JSONRPCMessage:
        secrets = self.endpoint.headers.secrets
        if not secrets.values:
            return message
        return type(message).model_validate(secrets.redact_json(message.model_dump(exclude_unset=True)))

    async def _greet(self, link: _Link, revisions: tuple[bool, ...]) -> ServerHello:
        patience, refusals = max(self.endpoint.timeout, limits.SERVER_START_SECONDS), []
        # A new server that starts slowly misses the first try, and then refuses the handshake.
        tries = (True, False, True) if revisions == (True, False) else revisions
        for number, is_new in enumerate(tries):
            is_quick = number == 0 and len(tries) == 3
            try:
                return await self._greet_in(link, is_new, _DISCOVER_SECONDS if is_quick else patience)
            except MCPError as error:
                if isinstance(error, ConnectionClosedError) or (
                    isinstance(error, RequestTimeoutError) and not is_quick
                ):
                    raise
                refusals += [] if is_quick else [error]
        raise refusals[0]

    async def _greet_in(self, link: _Link, is_new: bool, seconds: float) -> ServerHello:
        options: Any = {"timeout": seconds, "cancel_on_abandon": False}
        if not is_new:
            result = await link.dispatcher.send_raw_request("initialize", self.client.initialize_params, options)
            if isinstance(result.get("protocolVersion"), str):
                return ServerHello(result, is_new=False)
            raise MCPError(types.INTERNAL_ERROR, "its answer to initialize names no version of the protocol")
        envelope, options["headers"] = self.client.envelope, self._new_headers("server/discover")
        result = await link.dispatcher.send_raw_request("server/discover", {"_meta": envelope}, options)
        versions = result.get("supportedVersions")
        if isinstance(versions, list) and envelope[types.PROTOCOL_VERSION_META_KEY] in versions:
            return ServerHello(result, is_new=True)
        raise MCPError(types.UNSUPPORTED_PROTOCOL_VERSION, "it supports no version of the protocol that we know")

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, OSError):
            return f"the command can't be started: {str(error.strerror).lower()}"
        if self.endpoint.is_command and isinstance(error, ConnectionClosedError | anyio.BrokenResourceError):
            return "the command ended before it spoke MCP; its own errors are above"
        hint = "; check the URL's path, and any --header that the server needs" if self.endpoint.url else ""
        return f"no MCP server answers: {str(error.__cause__ or error) or type(error).__name__}{hint}"


def leaf_of(error: BaseException) -> BaseException:
    return leaf_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
