"""The tools that the proxy offers, kept in step with the server's."""

import json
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

from .revisions import Fields, without
from .server_connection import ServerConnection
from .server_tools import Tool, read_pages, tools_in, valid_tools
from .tool_results import VERDICT_KEY, ResultTranslator, unchanged

log = logging.getLogger(__name__)

_KEPT_PLANS = 8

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


class ToolPlans:
    """Plans each list of tools once, however many clients are offered it."""

    def __init__(self, planner: ToolPlanner) -> None:
        self._planner = planner
        self._plans: dict[str, OfferedTools] = {}
        self._told: set[str] = set()
        self._planning = anyio.Lock()

    async def plan(self, server: str, tools: list[Tool]) -> OfferedTools:
        key = json.dumps([server, tools])
        async with self._planning:
            plan = self._plans.pop(key, None) or self._told_of(
                await anyio.to_thread.run_sync(self._planner, server, tools)
            )
            self._plans = dict([*self._plans.items(), (key, plan)][-_KEPT_PLANS:])
        return plan

    def input_schema(self, name: str) -> dict[str, Json] | None:
        """As it was offered last."""
        offers = (plan.offers[name] for plan in reversed(self._plans.values()) if name in plan.offers)
        return next((offer.tool["inputSchema"] for offer in offers), None)

    def _told_of(self, plan: OfferedTools) -> OfferedTools:
        lines = [*plan.warnings, *(f"{name} is not offered: {why}" for name, why in plan.withheld.items())]
        for line in lines:
            if line not in self._told:
                log.warning("%s", line)
        self._told = set(lines)
        return plan


class ToolList:
    """One client's. A server may show each client other tools."""

    def __init__(self, server: ServerConnection, plans: ToolPlans) -> None:
        self.is_stale = True
        self._server, self._plans = server, plans
        self._pages: list[Fields] = []
        self._plan = OfferedTools()
        self._refreshing = anyio.Lock()

    async def refresh(self, *, only_if_stale: bool = False) -> None:
        """Raises the planner's errors."""
        async with self._refreshing:
            if only_if_stale and not self.is_stale:
                return
            # Cleared first, so that a change which is announced meanwhile is not lost.
            self.is_stale = False
            try:
                pages = await read_pages(self._server)
                self._plan = await self._plans.plan(self._server.hello.ontology_name, tools_in(pages))
                self._pages = pages
            except BaseException:
                self.is_stale = True
                raise

    async def page(self, cursor: Json, version: str) -> Fields:
        """Each offered tool is on the same page as the server's tool that it calls."""
        cursor = None if cursor == "" else cursor
        await self._refresh_for_client(only_if_stale=cursor is not None)
        cursors = [str(number) for number in range(len(self._pages))]
        if cursor is not None and cursor not in cursors:
            raise MCPError(types.INVALID_PARAMS, "that cursor is unknown; list the tools from the start")
        number = int(cursor or 0)
        page = without(self._pages[number], "nextCursor")
        names = {tool["name"] for tool in page["tools"]}
        tools = valid_tools([offer.tool for offer in self._plan.offers.values() if offer.their_name in names], version)
        following = {"nextCursor": cursors[number + 1]} if cursors[number + 1 :] else {}
        return page | {"tools": tools} | following

    async def offer(self, name: str) -> Offer:
        """MCP makes the call of a tool that is not listed an error of the protocol."""
        # Not every server announces a new tool.
        await self._refresh_for_client(only_if_stale=name in self._plan.offers)
        plan = self._plan
        if name in plan.offers:
            return plan.offers[name]
        if name in plan.withheld:
            verdict = Verdict.rejection(Code.UNALIGNED_CONCEPT, "", f"{name} is not offered: {plan.withheld[name]}")
        else:
            hint = did_you_mean(name, plan.offers) or f"; the tools are {listing(plan.offers) or 'none'}"
            verdict = Verdict.rejection(Code.UNKNOWN_CONCEPT, "", f"there is no tool {show(name)}{hint}")
        raise MCPError(types.INVALID_PARAMS, str(verdict.problems[0]), {VERDICT_KEY: verdict.to_dict()})

    def their_schema(self, offer: Offer) -> Json:
        return next(tool["inputSchema"] for tool in tools_in(self._pages) if tool["name"] == offer.their_name)

    async def _refresh_for_client(self, *, only_if_stale: bool) -> None:
        try:
            await self.refresh(only_if_stale=only_if_stale)
        except SemanticError as error:
            raise MCPError(types.INTERNAL_ERROR, f"the server's tools have changed, and now: {error}") from None
