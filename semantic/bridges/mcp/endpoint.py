"""Where the server behind the proxy is, and the transport that reaches it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx2
from mcp import StdioServerParameters
from mcp.client._memory import InMemoryTransport
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server import Server
from mcp.server.mcpserver import MCPServer

from semantic import limits

from ..credentials import UpstreamHeaders, child_environment
from ..upstream_http import KEEP_ALIVE_SECONDS

OWN_HEADERS = ("mcp-session-id", "mcp-protocol-version", "mcp-method", "mcp-name")
_CONNECT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Endpoint:
    server: Sequence[str] | MCPServer | Server[Any]
    """A command, a URL as the one item, or a server in this process."""
    headers: UpstreamHeaders = field(default_factory=UpstreamHeaders)
    timeout: float = limits.TOOL_SECONDS
    pool: httpx2.AsyncHTTPTransport | None = None
    """Open sockets to a URL, for many connections to share. They share no cookies."""

    @property
    def url(self) -> str | None:
        first = self.server[0] if isinstance(self.server, Sequence) else ""
        return first if first.lower().startswith(("http://", "https://")) else None

    @property
    def is_command(self) -> bool:
        return isinstance(self.server, Sequence) and not self.url

    def __str__(self) -> str:
        """Without arguments, user or query, any of which may hold a secret."""
        if self.url:
            return self.url.partition("?")[0].partition("://")[2].rpartition("@")[2]
        return self.server[0] if isinstance(self.server, Sequence) else self.server.name

    def open(self) -> Any:
        """A context manager that gives the streams from and to the server. For a command, it starts a process."""
        if not isinstance(self.server, Sequence):
            return InMemoryTransport(self.server)
        if self.url:
            return self._open_url(self.url)
        command, *arguments = self.server
        # Left to itself, the SDK passes on only a few variables, and no server's key.
        return stdio_client(StdioServerParameters(command=command, args=arguments, env=child_environment()))

    @asynccontextmanager
    async def _open_url(self, url: str) -> AsyncIterator[Any]:
        """With a transport of its own, the client ignores HTTP_PROXY. The SDK follows no redirect to another origin."""
        pool = self.pool or new_pool()
        http = httpx2.AsyncClient(
            transport=pool,
            headers=self.headers.fixed,
            timeout=httpx2.Timeout(_CONNECT_SECONDS, read=None),
            event_hooks={"response": [_bound_body]},
        )
        try:
            async with streamable_http_client(
                url, http_client=http, max_sse_event_size=limits.MCP_BYTES, keep_open_on_network_error=True
            ) as streams:
                yield streams
        finally:
            if pool is not self.pool:
                await pool.aclose()


def new_pool() -> httpx2.AsyncHTTPTransport:
    return httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS))


async def _bound_body(response: httpx2.Response) -> None:
    """The SDK bounds each event of a stream, but would read any other body whole."""
    if response.headers.get("content-type", "").lower().startswith("text/event-stream"):
        return
    chunks = response.aiter_bytes

    async def bounded(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in chunks(chunk_size):
            if (size := size + len(chunk)) > limits.MCP_BYTES:
                raise httpx2.StreamError(f"the answer is larger than {limits.MCP_BYTES >> 20} MiB")
            yield chunk

    response.aiter_bytes = bounded  # type: ignore[method-assign,assignment]
