"""Reads a server's whole list of tools. The SDK refuses a list for one malformed tool, so each is looked at first."""

import logging

from mcp import ClientSession, MCPError
from mcp.client import MCPMessage, SendNext
from mcp_types import INTERNAL_ERROR, PaginatedRequestParams
from mcp_types.methods import validate_server_result
from mcp_types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION
from pydantic import ValidationError

from semantic import limits
from semantic.model import Json

from .offers import Tool

log = logging.getLogger(__name__)


async def read_pages(session: ClientSession) -> list[list[Tool]]:
    """Of two tools with one name, the first counts."""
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


async def mend_tools(message: MCPMessage[ClientSession], call_next: SendNext) -> dict[str, Json]:
    """Middleware for the client."""
    result = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    version = message.context.protocol_version or LATEST_HANDSHAKE_VERSION
    return result | {"tools": presentable(result["tools"], version)}


def presentable(tools: list[Json], version: str) -> list[Tool]:
    """The tools as that revision of the protocol allows them, less any that can't be mended."""
    kept = []
    for tool in tools:
        mended = _mended(tool, version) if isinstance(tool, dict) else {}
        listing = {"tools": [mended], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        try:
            validate_server_result("tools/list", version, listing)
            kept.append(mended)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"][2:]))
            log.warning("the tool %s is malformed, and left out: %s: %s", mended.get("name"), place, fault["msg"])
    return kept


def _mended(tool: Tool, version: str) -> Tool:
    arguments, output = tool.get("inputSchema") or {}, tool.get("outputSchema")
    mended = tool | {"inputSchema": arguments | {"type": "object"} if isinstance(arguments, dict) else arguments}
    if version < LATEST_MODERN_VERSION and not (isinstance(output, dict) and output.get("type") == "object"):
        mended.pop("outputSchema", None)
    return mended
