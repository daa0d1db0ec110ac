"""The connection to the server behind the proxy, and the reading of its list of tools."""

import logging
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import anyio
import httpx2
from anyio.abc import TaskGroup, TaskStatus
from mcp import Client, ClientSession, MCPError, StdioServerParameters
from mcp.client import MCPMessage, SendNext
from mcp.client.streamable_http import streamable_http_client
from mcp.server import Server
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp_types import CONNECTION_CLOSED, INTERNAL_ERROR, REQUEST_TIMEOUT, Implementation, PaginatedRequestParams
from mcp_types.methods import validate_server_result
from mcp_types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION
from pydantic import ValidationError

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json

log = logging.getLogger(__name__)

T = TypeVar("T")

_MAY_HAVE_RUN = "It may or may not have acted on the request, which was not repeated."
Tool: TypeAlias = dict[str, Json]
"""As on the wire."""


async def read_pages(session: ClientSession) -> list[list[Tool]]:
    """The server's whole list of tools. Of two with one name, the first counts."""
    pages: list[list[Tool]] = []
    names, cursor = set(), None
    while len(pages) < limits.TOOL_PAGES:
        listed = await session.list_tools(params=PaginatedRequestParams(cursor=cursor))
        pages.append([])
        for tool in listed.tools:
            if tool.name not in names:
                names.add(tool.name)
                pages[-1].append(tool.model_dump(mode="json", by_alias=True, exclude_none=True))
        if not (cursor := listed.next_cursor):
            return pages
    raise MCPError(INTERNAL_ERROR, f"the server's list of tools has more than {limits.TOOL_PAGES} pages")


async def repair_tools(message: MCPMessage[ClientSession], call_next: SendNext) -> dict[str, Json]:
    """Client middleware. The SDK refuses a whole list for one malformed tool, so each is checked first."""
    result = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    version = message.context.protocol_version or LATEST_HANDSHAKE_VERSION
    return result | {"tools": valid_tools(result["tools"], version)}


class NoAnswer(MCPError):  # noqa: N818
    """The server crashed, took too long, or can't be reached."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    server: Sequence[str] | MCPServer | Server[Any]
    """A command, a URL as the one item, or a server in this process."""
    headers: Mapping[str, str] = field(default_factory=dict)
    timeout: float = limits.TOOL_SECONDS

    @property
    def url(self) -> str | None:
        first = self.server[0] if isinstance(self.server, Sequence) else ""
        return first if first.lower().startswith(("http://", "https://")) else None

    def __str__(self) -> str:
        """Without arguments, user or query, any of which may hold a secret."""
        if self.url:
            return self.url.partition("?")[0].partition("://")[2].rpartition("@")[2]
        return self.server[0] if isinstance(self.server, Sequence) else self.server.name


@asynccontextmanager
async def connect(endpoint: Endpoint, *, legacy: bool = False, **callbacks: Any) -> AsyncIterator[Client]:
    """Asks for the protocol's old or new revision first, and then for the other. Raises `server-unavailable`."""
    async with AsyncExitStack() as stack:
        for mode in ("legacy", "auto") if legacy else ("auto", "legacy"):
            try:
                client = Client(
                    await _transport(endpoint, stack),
                    mode=mode,
                    client_info=Implementation(name="semantic-interop", version="1"),
                    read_timeout_seconds=max(endpoint.timeout, limits.SERVER_START_SECONDS),
                    validate_tool_results=False,
                    middleware=[repair_tools] if legacy else [repair_tools, _declare_no_capabilities],
                    **callbacks,
                )
                await stack.enter_async_context(client)
                break
            except Exception as error:  # The SDK raises whatever its transports do, in groups.
                fault = leaf_of(error)
                is_final = not isinstance(fault, MCPError) or fault.code == REQUEST_TIMEOUT
                if is_final or (mode == "auto") == legacy:
                    raise SemanticError(Code.SERVER_UNAVAILABLE, f"{endpoint}: {_cause(fault, endpoint)}") from None
        yield client


async def _declare_no_capabilities(message: MCPMessage[ClientSession], call_next: SendNext) -> dict[str, Any]:
    """An old server sends requests of its own, which a client of the new revision has no way to receive."""
    if message.method == "initialize":
        message = replace(message, params={**message.params, "capabilities": {}})
    return await call_next(message)


def ontology_name(client: Client) -> str:
    """The server's name, made fit to store its tools under."""
    name = client.server_info.name if client.server_info else ""
    return re.sub(r"[^\w.-]+", "-", name).strip("-.")[: limits.NAME_LENGTH] or "server"


def leaf_of(error: BaseException) -> BaseException:
    return leaf_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def _transport(endpoint: Endpoint, stack: AsyncExitStack) -> Any:
    if not isinstance(endpoint.server, Sequence):
        return endpoint.server
    if endpoint.url is None:
        command, *arguments = endpoint.server
        # Left to itself, the SDK passes on only a few variables, and no server's key.
        return StdioServerParameters(command=command, args=arguments, env=dict(os.environ))
    http = httpx2.AsyncClient(headers=dict(endpoint.headers), timeout=httpx2.Timeout(30, read=None))
    await stack.enter_async_context(http)
    return streamable_http_client(
        endpoint.url, http_client=http, max_sse_event_size=limits.FILE_BYTES, keep_open_on_network_error=True
    )


def _cause(error: BaseException, endpoint: Endpoint) -> str:
    if isinstance(error, OSError):
        return f"the command can't be started: {str(error.strerror).lower()}"
    if isinstance(error, ConnectionClosedError) and not endpoint.url:
        return "the command ended before it spoke MCP; its own errors are above"
    hint = "; check the URL's path, and any --header that the server needs" if endpoint.url else ""
    return f"no MCP server answers: {str(error.__cause__ or error) or type(error).__name__}{hint}"


class ServerConnection:
    """One client at a time. Once the server is lost, the next request starts it afresh; none is ever sent twice."""

    def __init__(
        self,
        endpoint: Endpoint,
        tasks: TaskGroup,
        on_connect: Callable[[Client], Awaitable[None]],
        on_loss: Callable[[], None],
        **options: Any,
    ) -> None:
        self.endpoint = endpoint
        self._tasks, self._on_connect, self._on_loss, self._options = tasks, on_connect, on_loss, options
        self._current: tuple[Client, anyio.Event] | None = None
        self._starting = anyio.Lock()

    async def client(self) -> Client:
        if self._current is None:
            async with self._starting:
                if self._current is None:
                    await self._tasks.start(self._hold)
        assert self._current
        return self._current[0]

    async def ask(self, send: Callable[[ClientSession], Awaitable[T]]) -> T:
        try:
            client = await self.client()
        except SemanticError as error:
            raise NoAnswer(CONNECTION_CLOSED, f"The request was not sent: {error}") from None
        try:
            with anyio.fail_after(self.endpoint.timeout):
                return await send(client.session)
        except TimeoutError:
            detail = f"The server timed out: it gave no answer within {self.endpoint.timeout:g} s. {_MAY_HAVE_RUN}"
            raise NoAnswer(REQUEST_TIMEOUT, detail) from None
        except (ConnectionClosedError, SessionNotFoundError):
            self._lose(client)
            detail = f"The server stopped, or closed the connection. {_MAY_HAVE_RUN} The next one connects afresh."
            raise NoAnswer(CONNECTION_CLOSED, detail) from None
        except ValidationError as error:
            fault = error.errors()[0]
            detail = f"The server's answer is malformed at {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
            raise NoAnswer(INTERNAL_ERROR, f"{detail} {_MAY_HAVE_RUN}") from None

    def _lose(self, client: Client) -> None:
        if self._current and self._current[0] is client:
            log.warning("%s stopped, or closed the connection", self.endpoint)
            self._current[1].set()
            self._current = None
            self._on_loss()

    async def _hold(self, *, task_status: TaskStatus[None]) -> None:
        """A client must be closed by the task that opened it."""
        async with connect(self.endpoint, **self._options) as client:
            lost = anyio.Event()
            await self._on_connect(client)
            self._current = client, lost
            task_status.started()
            await lost.wait()


def valid_tools(tools: list[Json], version: str) -> list[Tool]:
    """The tools as that revision of the protocol allows them, less any that can't be repaired."""
    kept = []
    for tool in tools:
        repaired = _repaired(tool, version) if isinstance(tool, dict) else {}
        listing = {"tools": [repaired], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        try:
            validate_server_result("tools/list", version, listing)
            kept.append(repaired)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"][2:]))
            log.warning("the tool %s is malformed, and left out: %s: %s", repaired.get("name"), place, fault["msg"])
    return kept


def _repaired(tool: Tool, version: str) -> Tool:
    arguments, output = tool.get("inputSchema") or {}, tool.get("outputSchema")
    repaired = tool | {"inputSchema": arguments | {"type": "object"} if isinstance(arguments, dict) else arguments}
    if version < LATEST_MODERN_VERSION and not (isinstance(output, dict) and output.get("type") == "object"):
        repaired.pop("outputSchema", None)
    return repaired
