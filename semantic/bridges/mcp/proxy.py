"""The proxy for one client. It gates calls of tools, and hands all else to a relay."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import TaskGroup
from mcp import MCPError
from mcp.shared.dispatcher import DispatchContext, Outbound
from mcp.shared.inbound import mcp_param_headers, x_mcp_header_map
from pydantic import ValidationError

from semantic.errors import Code, SemanticError
from semantic.model import Verdict

from .client_channel import ClientChannel, ClientRequest
from .endpoint import Endpoint
from .relays import Relay, relay_for
from .revisions import ClientHello, Fields, ServerHello, in_version, known_old_version, object_at, with_meta, without
from .server_connection import CANCELLED, MAY_HAVE_RUN, NoAnswer, ServerConnection, leaf_of
from .tool_list import Offer, ToolList, ToolPlans
from .tool_results import failure, refusal, unchanged

_CALL_KEYS = ("name", "arguments")


@asynccontextmanager
async def open_proxy(
    endpoint: Endpoint,
    plans: ToolPlans,
    client: ClientHello,
    standalone: Outbound | None = None,
    known: ServerHello | None = None,
) -> AsyncIterator["Proxy"]:
    """Connects to the server in this client's name. `standalone` reaches the client outside its requests."""
    try:
        async with anyio.create_task_group() as tasks:
            proxy = Proxy(endpoint, plans, client, None if client.is_new else standalone, tasks)
            await proxy.connect(known)
            yield proxy
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise leaf_of(group) from None


class Proxy:
    def __init__(
        self, endpoint: Endpoint, plans: ToolPlans, client: ClientHello, standalone: Outbound | None, tasks: TaskGroup
    ) -> None:
        self.client, self.channel = client, ClientChannel(standalone)
        self.server = ServerConnection(endpoint, client, self, tasks)
        self.tool_list = ToolList(self.server, plans)
        self._tasks = tasks
        self._relay: Relay | None = None
        self._may_greet = anyio.Event()

    async def connect(self, known: ServerHello | None) -> None:
        await self.server.start(known)
        self._relay = relay_for(self.server, self.channel, self._tasks)

    @property
    def relay(self) -> Relay:
        assert self._relay
        return self._relay

    async def plan_tools(self) -> None:
        """Ends the proxy if the tools can't be offered. It does not wait for a server that waits for the client."""

        async def plan() -> None:
            try:
                if "tools" in self.server.hello.capabilities:
                    await self.tool_list.refresh()
            except MCPError as error:
                detail = f"{self.server.endpoint}: its tools can't be listed: {error}"
                raise SemanticError(Code.SERVER_UNAVAILABLE, detail) from None
            self._may_greet.set()

        self._tasks.start_soon(plan)
        await self._may_greet.wait()

    async def on_client_request(self, context: DispatchContext[Any], method: str, params: Fields) -> Fields:
        if method == "initialize" and not self.client.is_new:
            return self.server.hello.answer_to(self.client)
        if self.client.is_new:
            ClientHello.read(method, params)
        request = ClientRequest(context, method, params)
        async with self.channel.answering(request):
            result = await self._answer(request)
        stamp = {types.SERVER_INFO_META_KEY: self.server.hello.info}
        is_unstamped = self.client.is_new and types.SERVER_INFO_META_KEY not in object_at(result, "_meta")
        return with_meta(result, stamp) if is_unstamped and self.server.hello.info else result

    async def on_client_notification(self, method: str, params: Fields) -> None:
        if method == CANCELLED:
            self.channel.cancel(params)
        # The server has had its handshake. A call without an id would go round the gate.
        elif method not in ("notifications/initialized", "tools/call"):
            await self.server.notify(method, params)

    async def on_server_request(self, method: str, params: Fields) -> Fields:
        if self.client.is_new:
            if method == "ping":
                return {}
            raise MCPError(types.METHOD_NOT_FOUND, "The client takes no requests", method)
        if method == "ping" and not self._relay:  # The client still waits for the end of its handshake.
            return {}
        self._may_greet.set()
        return await self.channel.request(method, params)

    async def on_server_notification(self, method: str, params: Fields) -> None:
        self.tool_list.is_stale |= method == "notifications/tools/list_changed"
        if self._relay:
            await self._relay.on_server_notification(method, params)
        else:
            await self.channel.notify(method, params)

    async def on_restart(self) -> None:
        self.tool_list.is_stale = True  # It may be another version.
        await self.relay.resume()

    @property
    def _version(self) -> str:
        hello = self.server.hello
        is_negotiated = not (self.client.is_new or hello.is_new)
        return known_old_version(hello.result["protocolVersion"]) if is_negotiated else self.client.version

    async def _answer(self, request: ClientRequest) -> Fields:
        is_bridged = self.client.is_new != self.server.hello.is_new
        match request.method:
            case "tools/list":
                page = await self.tool_list.page(request.params.get("cursor"), self._version)
                return in_version(request.method, self._version, page) if is_bridged else page
            case "tools/call":
                result = await self._call_tool(request)
                if isinstance(result, dict):
                    return result
                return in_version(
                    request.method, self._version, result.model_dump(mode="json", by_alias=True, exclude_none=True)
                )
            case "server/discover" if is_bridged and self.client.is_new:
                return self.server.hello.answer_to(self.client)
        return await self.relay.forward(request, request.params)

    async def _call_tool(self, request: ClientRequest) -> Fields | types.CallToolResult:
        name, sent = request.params.get("name"), request.params.get("arguments")
        if not (isinstance(name, str) and isinstance(sent, dict | None)):
            raise MCPError(types.INVALID_PARAMS, "A call has the tool's name as text, and its arguments as an object")
        try:
            await self.server.reconnect_if_lost()
            offer = await self.tool_list.offer(name)
        except NoAnswer as error:
            return self._failed(
                request, failure(f"{name} was not called, as the server's tools can't be listed. {error}")
            )
        arguments = offer.check_call(sent or {})
        if isinstance(arguments, Verdict):
            return self._failed(request, refusal(name, arguments, structured="outputSchema" not in offer.tool))
        headers = mcp_param_headers(x_mcp_header_map(self.tool_list.their_schema(offer)), arguments)
        try:
            result = await self.relay.forward(
                request, _call_params(request.params, offer, arguments), headers if self.server.hello.is_new else None
            )
        except NoAnswer as error:
            return self._failed(request, failure(str(error)))
        if offer.convert_result is unchanged or result.get("resultType") == "input_required":
            return result
        try:
            return offer.result_for(sent or {}, types.CallToolResult.model_validate(result, by_name=False))
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            return failure(f"The server's answer is malformed at {place}: {fault['msg']}. {MAY_HAVE_RUN}")

    def _failed(self, request: ClientRequest, result: types.CallToolResult) -> types.CallToolResult:
        """A client that asked for a task can't read a tool's result in its place."""
        if "task" in request.params and "tasks" in self.server.hello.capabilities:
            text = "\n".join(block.text for block in result.content if isinstance(block, types.TextContent))
            raise MCPError(types.INVALID_PARAMS, text, result.meta)
        return result


def _call_params(sent: Fields, offer: Offer, arguments: Fields) -> Fields:
    # Some servers read keys in any letter case, and would take `Arguments` for what the gate has checked.
    params = {key: value for key, value in sent.items() if key in _CALL_KEYS or key.casefold() not in _CALL_KEYS}
    params |= {"name": offer.their_name} | ({"arguments": arguments} if arguments or sent.get("arguments") else {})
    if offer.convert_result is unchanged:
        return params
    # A task's result is fetched later, when nothing says which tool's it is. So these calls are never tasks.
    capabilities = object_at(object_at(params, "_meta"), types.CLIENT_CAPABILITIES_META_KEY)
    if "extensions" in capabilities:
        params = with_meta(params, {types.CLIENT_CAPABILITIES_META_KEY: without(capabilities, "extensions")})
    return without(params, "task")
