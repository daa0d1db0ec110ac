"""The tools that the proxy offers, kept in step with the server's."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import anyio
import mcp_types as types
from mcp import MCPError

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json, Verdict
from semantic.model.wording import listing, show

from .server_connection import ServerConnection, Tool, ontology_name, read_pages, valid_tools
from .tool_results import ResultTranslator, unchanged

log = logging.getLogger(__name__)

Arguments: TypeAlias = dict[str, Json]


@dataclass(frozen=True, slots=True)
class Offer:
    tool: Tool
    """As the caller sees it."""
    their_name: str
    check_call: Callable[[Arguments], Arguments | Verdict]
    """Gives the server's arguments, or the rejection."""
    convert_result: Callable[[types.CallToolResult], types.CallToolResult] = unchanged

    def result_for(self, arguments: Arguments, result: types.CallToolResult) -> types.CallToolResult:
        convert = self.convert_result
        return (replace(convert, request=arguments) if isinstance(convert, ResultTranslator) else convert)(result)


@dataclass(slots=True)
class OfferedTools:
    offers: dict[str, Offer] = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)
    """Why a tool is not offered."""
    warnings: list[str] = field(default_factory=list)


ToolPlanner: TypeAlias = Callable[[str, list[Tool]], OfferedTools]
"""Takes the server's name and its tools. It is called again when they change, on a thread of its own."""


class ToolList:
    def __init__(self, upstream: ServerConnection, planner: ToolPlanner) -> None:
        self.is_stale = True
        self._upstream, self._planner = upstream, planner
        self._pages: list[list[Tool]] = []
        self._plan = OfferedTools()
        self._told: set[str] = set()
        self._refreshing = anyio.Lock()

    async def refresh(self, *, only_if_stale: bool = False) -> None:
        """Raises the planner's errors."""
        async with self._refreshing:
            if only_if_stale and not self.is_stale:
                return
            # Cleared first, so that a change which is announced meanwhile is not lost.
            self.is_stale = False
            try:
                await self._replan(await self._upstream.ask(read_pages))
            except BaseException:
                self.is_stale = True
                raise

    async def page(self, cursor: str | None, version: str) -> types.ListToolsResult:
        """Each offered tool is on the same page as the server's tool that it calls."""
        if not cursor:
            await self._refresh_for_client()
        cursors = [str(number) for number in range(len(self._pages))]
        if cursor and cursor not in cursors:
            raise MCPError(types.INVALID_PARAMS, "that cursor is unknown; list the tools from the start")
        number = int(cursor or 0)
        names = {tool["name"] for tool in self._pages[number]}
        tools = valid_tools([offer.tool for offer in self._plan.offers.values() if offer.their_name in names], version)
        following = next(iter(cursors[number + 1 :]), None)
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, tools)), next_cursor=following)

    async def offer(self, name: str) -> Offer | Verdict:
        if name not in self._plan.offers:  # Not every server announces a new tool.
            await self._refresh_for_client()
        elif self.is_stale or self._refreshing.locked():
            await self._refresh_for_client(only_if_stale=True)
        plan = self._plan
        if name in plan.offers:
            return plan.offers[name]
        if name in plan.withheld:
            return Verdict.rejection(Code.UNALIGNED_CONCEPT, "", f"{name} is not offered: {plan.withheld[name]}")
        hint = did_you_mean(name, plan.offers) or f"; the tools are {listing(plan.offers) or 'none'}"
        return Verdict.rejection(Code.UNKNOWN_CONCEPT, "", f"there is no tool {show(name)}{hint}")

    def input_schema(self, name: str) -> dict[str, Json] | None:
        offer = self._plan.offers.get(name)
        return offer.tool["inputSchema"] if offer else None

    async def _refresh_for_client(self, *, only_if_stale: bool = False) -> None:
        try:
            await self.refresh(only_if_stale=only_if_stale)
        except SemanticError as error:
            raise MCPError(types.INTERNAL_ERROR, f"the server's tools have changed, and now: {error}") from None

    async def _replan(self, pages: list[list[Tool]]) -> None:
        if pages == self._pages:
            return
        server = ontology_name(await self._upstream.client())
        tools = [tool for page in pages for tool in page]
        self._plan = await anyio.to_thread.run_sync(self._planner, server, tools)
        self._pages = pages
        lines = [*self._plan.warnings, *(f"{name} is not offered: {why}" for name, why in self._plan.withheld.items())]
        for line in lines:
            if line not in self._told:
                log.warning("%s", line)
        self._told = set(lines)
