"""Reads a server's list of tools, and repairs what one malformed tool would spoil."""

import logging
from typing import TypeAlias

from mcp import MCPError
from mcp_types import INTERNAL_ERROR
from mcp_types.methods import validate_server_result
from mcp_types.version import LATEST_MODERN_VERSION
from pydantic import ValidationError

from semantic import limits
from semantic.model import Json

from .revisions import Fields, known_old_version
from .server_connection import NoAnswer, ServerConnection

log = logging.getLogger(__name__)

Tool: TypeAlias = dict[str, Json]
"""As on the wire."""


async def read_pages(server: ServerConnection) -> list[Fields]:
    """The results of `tools/list`. Of two tools with one name, the first counts.

    Only an absent cursor ends the list. Yet some servers end on an empty one, and then refuse it or start over.
    """
    hello = server.hello
    version = LATEST_MODERN_VERSION if hello.is_new else known_old_version(hello.result["protocolVersion"])
    pages: list[Fields] = []
    names, cursor = set(), None
    while len(pages) < limits.TOOL_PAGES:
        try:
            page = await server.request("tools/list", {} if cursor is None else {"cursor": cursor})
        except MCPError as error:
            if cursor == "" and not isinstance(error, NoAnswer):
                return pages
            raise
        if not isinstance(page.get("tools"), list):
            raise NoAnswer(INTERNAL_ERROR, "The server's answer to tools/list has no list of tools.")
        tools = []
        for tool in valid_tools(page["tools"], version):
            if tool["name"] not in names:
                names.add(tool["name"])
                tools.append(tool)
        if cursor == "" and not tools and (page["tools"] or page.get("nextCursor") == ""):
            return pages
        pages.append(page | {"tools": tools})
        if (cursor := page.get("nextCursor")) is None:
            return pages
    raise MCPError(INTERNAL_ERROR, f"the server's list of tools has more than {limits.TOOL_PAGES} pages")


def tools_in(pages: list[Fields]) -> list[Tool]:
    return [tool for page in pages for tool in page["tools"]]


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
    repaired = {key: value for key, value in tool.items() if value is not None} | {
        "inputSchema": arguments | {"type": "object"} if isinstance(arguments, dict) else arguments
    }
    if version < LATEST_MODERN_VERSION and not (isinstance(output, dict) and output.get("type") == "object"):
        repaired.pop("outputSchema", None)
    return repaired
