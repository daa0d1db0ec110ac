"""Asks a server to tell of its changes. The new revision of the protocol tells only those who listen."""

from contextlib import suppress

import anyio
import mcp_types as types
from anyio.abc import TaskGroup, TaskStatus
from mcp import Client, MCPError
from mcp.client.subscriptions import SubscriptionLost
from mcp_types.version import MODERN_PROTOCOL_VERSIONS


class Watch:
    """The notifications themselves reach the client's message handler. A resource stays watched once it is."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._resources: set[str] = set()

    async def start(self, client: Client) -> None:
        """For each new connection."""
        able = client.server_capabilities
        lists_change = any(each and each.list_changed for each in (able.tools, able.prompts, able.resources))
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
