"""An MCP server that gates calls of another's tools, and passes on all else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import anyio
import mcp_types as types
from anyio.abc import TaskGroup
from mcp import ClientSession, MCPError
from mcp.server import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import ListenHandler
from mcp.shared.subscriptions import SUBSCRIPTION_ID_META_KEY, ToolsListChanged, event_from_wire
from mcp_types.methods import MONOLITH_REQUESTS, MONOLITH_RESULTS
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import TypeAdapter

from semantic.errors import Code, SemanticError
from semantic.model import Json, Verdict

from .notifications import Context, NotificationRelay, ServerSubscriptions
from .server_connection import Endpoint, NoAnswer, ServerConnection
from .tool_list import ToolList, ToolPlanner
from .tool_results import failure, refusal

_PASSED_ON: dict[str, dict[str, type[types.RequestParams]]] = {
    "prompts": {"prompts/list": types.PaginatedRequestParams, "prompts/get": types.GetPromptRequestParams},
    "resources": {
        "resources/list": types.PaginatedRequestParams,
        "resources/templates/list": types.PaginatedRequestParams,
        "resources/read": types.ReadResourceRequestParams,
    },
    "completions": {"completion/complete": types.CompleteRequestParams},
}
_RESULTS: dict[str, TypeAdapter[Any]] = {
    method: TypeAdapter(cast(Any, MONOLITH_RESULTS[method]))
    for method in ("tools/call", *(method for methods in _PASSED_ON.values() for method in methods))
}
_ABOUT_ONE_HOP = frozenset(
    {
        "progress_token",
        types.PROTOCOL_VERSION_META_KEY,
        types.CLIENT_INFO_META_KEY,
        types.CLIENT_CAPABILITIES_META_KEY,
        types.LOG_LEVEL_META_KEY,
        SUBSCRIPTION_ID_META_KEY,
    }
)


class _Server(Server[Any]):
    def create_initialization_options(self, *_given: Any, **_named: Any) -> InitializationOptions:
        """The SDK's HTTP side asks for these itself, and by default would announce no changes of lists."""
        return super().create_initialization_options(NotificationOptions(True, True, True))


@asynccontextmanager
async def open_proxy(
    endpoint: Endpoint, planner: ToolPlanner, *, legacy: bool = False, client: types.ClientCapabilities | None = None
) -> AsyncIterator[Server[Any]]:
    """`legacy` and `client` describe the one client, where there is only one. The server is told the same of us."""
    async with anyio.create_task_group() as tasks:
        yield await _Proxy(endpoint, planner, tasks, legacy, client or types.ClientCapabilities()).start()
        tasks.cancel_scope.cancel()


class _Proxy:
    def __init__(
        self, endpoint: Endpoint, planner: ToolPlanner, tasks: TaskGroup, legacy: bool, client: types.ClientCapabilities
    ) -> None:
        self.relay, self.subscriptions = NotificationRelay(), ServerSubscriptions(tasks)
        options = {"legacy": legacy, "message_handler": self._on_notification, **self.relay.callbacks(client)}
        self.upstream = ServerConnection(endpoint, tasks, self.subscriptions.start, self._lost, **options)
        self.tool_list = ToolList(self.upstream, planner)
        self.listen = ListenHandler(self.relay.bus)

    async def start(self) -> Server[Any]:
        client = await self.upstream.client()
        info = client.server_info or types.Implementation(name="semantic-interop", version="")
        server = _Server(
            **dict(info),
            instructions=client.instructions,
            get_tool_input_schema=self.tool_list.input_schema,
            on_subscriptions_listen=self._listen,
        )
        self._register(server, client.server_capabilities)
        if client.server_capabilities.tools is not None:
            try:
                await self.tool_list.refresh()
            except MCPError as error:
                detail = f"{self.upstream.endpoint}: its tools can't be listed: {error}"
                raise SemanticError(Code.SERVER_UNAVAILABLE, detail) from None
        return server

    def _register(self, server: Server[Any], capabilities: types.ServerCapabilities) -> None:
        """The SDK announces a capability where there is a handler."""
        handle = server.add_request_handler
        for capability, methods in _PASSED_ON.items():
            for method, params_type in methods.items() if getattr(capabilities, capability) is not None else ():
                handle(method, params_type, self._pass_on)
        if capabilities.tools is not None:
            handle("tools/list", types.PaginatedRequestParams, self._list_tools)
            handle("tools/call", types.CallToolRequestParams, self._call_tool)
        if capabilities.resources and capabilities.resources.subscribe:
            handle("resources/subscribe", types.SubscribeRequestParams, self._subscribe)
            handle("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe)
        if capabilities.logging is not None:
            handle("logging/setLevel", types.SetLevelRequestParams, self._set_level)
        server.add_notification_handler("notifications/initialized", types.NotificationParams, self.relay.hold_session)
        server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, self._new_roots)

    def _lost(self) -> None:
        """The server that starts next may be another version."""
        self.tool_list.is_stale = True

    async def _on_notification(self, message: types.ServerNotification | Exception) -> None:
        if isinstance(message, types.LoggingMessageNotification):
            await self.relay.log(message.params)
        elif not isinstance(message, Exception):
            event = event_from_wire(message.method, dict(message.params or ()))
            self.tool_list.is_stale |= isinstance(event, ToolsListChanged)
            if event:
                await self.relay.publish(event)

    async def _list_tools(self, ctx: Context, params: types.PaginatedRequestParams) -> types.ListToolsResult:
        return await self.tool_list.page(params.cursor, ctx.protocol_version)

    async def _call_tool(self, ctx: Context, params: types.CallToolRequestParams) -> types.Result:
        try:
            offer = await self.tool_list.offer(params.name)
        except NoAnswer as error:
            return failure(f"{params.name} was not called, as the server's tools can't be listed. {error}")
        if isinstance(offer, Verdict):
            return refusal(params.name, offer, structured=True)
        arguments = offer.check_call(params.arguments or {})
        if isinstance(arguments, Verdict):
            return refusal(params.name, arguments, structured="outputSchema" not in offer.tool)
        try:
            result = await self._pass_on(ctx, params, name=offer.their_name, arguments=arguments, task=None)
        except NoAnswer as error:
            return failure(str(error))
        if not isinstance(result, types.CallToolResult):
            return result
        result = offer.result_for(params.arguments or {}, result)
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS and not isinstance(result.structured_content, dict):
            result.structured_content = None  # The old revision allows only an object; the text has the rest.
        return result

    async def _pass_on(self, ctx: Context, params: types.RequestParams, **changes: Json) -> types.Result:
        """Cancelling this, as the SDK does when the client cancels, cancels the request at the server."""
        meta = {key: value for key, value in (params.meta or {}).items() if key not in _ABOUT_ONE_HOP}
        progress = ctx.session.report_progress if "progress_token" in (params.meta or {}) else None
        request_type: Any = MONOLITH_REQUESTS[ctx.method]

        async def send(session: ClientSession) -> types.Result:
            if level and session.protocol_version in MODERN_PROTOCOL_VERSIONS:
                meta[types.LOG_LEVEL_META_KEY] = level
            request = request_type(params=params.model_copy(update={"meta": meta or None, **changes}))
            result: types.Result = await session.send_request(request, _RESULTS[ctx.method], progress_callback=progress)
            return result

        with self.relay.request_log_level(ctx) as level:
            result = await self.upstream.ask(send)
        if isinstance(result, types.InputRequiredResult) and ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            detail = "The server asks for further input in a way that this client's revision of the protocol lacks."
            raise NoAnswer(types.INTERNAL_ERROR, detail)
        return result

    async def _listen(
        self, ctx: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        for uri in params.notifications.resource_subscriptions or ():
            with suppress(MCPError):  # A server without resource subscriptions may still announce changed lists.
                await self._watch(uri)
        return await self.listen(ctx, params)

    async def _subscribe(self, ctx: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        self.relay.listener(ctx).resources.add(params.uri)
        await self._watch(params.uri)
        return types.EmptyResult()

    async def _unsubscribe(self, ctx: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        self.relay.listener(ctx).resources.discard(params.uri)
        return types.EmptyResult()

    async def _watch(self, uri: str) -> None:
        async def send(_session: ClientSession) -> None:
            await self.subscriptions.add(await self.upstream.client(), uri)

        await self.upstream.ask(send)

    async def _set_level(self, ctx: Context, params: types.SetLevelRequestParams) -> types.EmptyResult:
        """The server is asked for all that any client wants, and each is told only its own share."""
        self.relay.listener(ctx).level = params.level
        if (await self.upstream.client()).protocol_version not in MODERN_PROTOCOL_VERSIONS:
            request = types.SetLevelRequest(params=types.SetLevelRequestParams(level=self.relay.lowest_level))
            await self.upstream.ask(lambda session: session.send_request(request, types.EmptyResult))
        return types.EmptyResult()

    async def _new_roots(self, _ctx: Context, _params: types.NotificationParams) -> None:
        await self.upstream.ask(lambda session: session.send_notification(types.RootsListChangedNotification()))
