"""MCP servers for the proxy to stand before. As a script it serves `busy_server`: on stdio, `old` or `http`."""

import json
import os
import sys
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

if not find_spec("mcp_types"):
    from tests.support import need

    need(False, "the mcp extra")

import anyio
import mcp_types as types
from mcp import Client
from mcp.server import NotificationOptions, Server
from mcp.server.runner import _serve_modern_stream, serve_loop
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated, ToolsListChanged
from mcp.shared.memory import create_client_server_memory_streams
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.subscriptions import event_to_notification

PIXEL = types.ImageContent(data="iVBORw0KGgo=", mime_type="image/png")
SAMPLING = types.CreateMessageRequest(
    params={"messages": [{"role": "user", "content": {"type": "text", "text": "Say hi."}}], "maxTokens": 9}
)
ELICITATION = types.ElicitRequest(
    params={"message": "Who?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}
)


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def tool(name, schema=None, output=None):
    return {"name": name, "inputSchema": schema or record()} | ({"outputSchema": output} if output else {})


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def answer(structured, *blocks):
    content = blocks or [types.TextContent(text=json.dumps(structured))]
    return types.CallToolResult(content=list(content), structured_content=structured)


class Vendor:
    """Lists its tools two a page, notes each call, and echoes it unless a reply is set."""

    def __init__(self, *tools):
        self.tools, self.calls, self.replies = list(tools), [], {}
        self.bus = InMemorySubscriptionBus()
        self.server = Server(
            "vendor",
            instructions="Be brief.",
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self.bus),
        )

    async def announce(self, ctx, event):
        await self.bus.publish(event)
        await ctx.session.send_notification(event_to_notification(event, {}))

    async def _list(self, _ctx, params):
        start = int(params.cursor or 0)
        following = str(start + 2) if start + 2 < len(self.tools) else None
        return types.ListToolsResult(tools=self.tools[start : start + 2], next_cursor=following)

    async def _call(self, ctx, params):
        self.calls.append((params.name, params.arguments))
        reply = self.replies.get(params.name) or answer(params.arguments)
        return await reply(ctx) if callable(reply) else reply


@asynccontextmanager
async def proxy_streams(server, planner=None, timeout=30):
    """The client's ends of the streams to a proxy in this process."""
    from semantic.bridges.mcp.endpoint import Endpoint
    from semantic.bridges.mcp.one_client import serve_streams
    from semantic.bridges.mcp.tool_list import ToolPlans
    from semantic.bridges.mcp.validate_only import ValidatingPlanner

    async with create_client_server_memory_streams() as (ours, theirs), anyio.create_task_group() as tasks:
        plans = ToolPlans(planner or ValidatingPlanner())
        tasks.start_soon(serve_streams, Endpoint(server, timeout=timeout), plans, *theirs)
        yield ours
        tasks.cancel_scope.cancel()


def proxied(server, planner=None, mode="auto", timeout=30, **options):
    """A client of a proxy in this process."""
    return Client(proxy_streams(server, planner, timeout), mode=mode, **options)


async def until(condition):
    with anyio.fail_after(20):
        while not condition():
            await anyio.sleep(0.01)


def only_in(revision, server):
    """Makes the server speak just the `old` or the `new` revision."""

    async def run(reading, writing, _options, **_more):
        if revision == "new":
            return await _serve_modern_stream(server, reading, writing, lifespan_state=None, raise_exceptions=False)
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        return await serve_loop(server, reading, writing, lifespan_state=None, init_options=options)

    if revision:
        server.run = run
    return server


async def every_tool(client):
    tools, cursor = {}, None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {each.name: each for each in page.tools}
        if not (cursor := page.next_cursor):
            return tools


def busy_server():  # noqa: C901
    """Uses every part of the protocol."""
    names = ("work", "hang", "crash", "grow", "touch", "picture", "secret", "roots", "ask", "state")
    vendor = Vendor(tool("wait", record(duration_ms={"type": "integer"})), *map(tool, names))

    levels = ["debug"]

    async def set_level(_ctx, params):
        levels.append(params.level)
        return types.EmptyResult()

    async def work(ctx):
        wanted = (ctx.meta or {}).get(types.LOG_LEVEL_META_KEY, levels[-1])
        await ctx.session.report_progress(1, 2, "half")
        for level in ("debug", "error") if wanted == "debug" else ("error",):
            note = types.LoggingMessageNotificationParams(level=level, data=f"an {level} line")
            await ctx.session.send_notification(types.LoggingMessageNotification(params=note), ctx.request_id)
        return answer({"meta": (ctx.meta or {}).get("example.org/trace")})

    async def hang(ctx):
        try:
            await ctx.session.report_progress(0)
            await anyio.sleep_forever()
        finally:
            vendor.calls.append("cancelled")

    async def crash(_ctx):
        with Path(os.environ["CRASH_LOG"]).open("a") as log:
            print("called", file=log)
        os._exit(3)

    async def grow(ctx):
        vendor.tools[0] = tool("wait", record(duration_ms={"type": "integer", "x-unit": "s"}))
        await vendor.announce(ctx, ToolsListChanged())
        return answer({})

    async def touch(ctx):
        await vendor.announce(ctx, ResourceUpdated("note://a"))
        return answer({})

    async def roots(ctx):
        listed = await ctx.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        return answer({"roots": [str(root.uri) for root in listed.roots]})

    async def ask(ctx):
        if ctx.protocol_version < "2026":
            related = ServerMessageMetadata(related_request_id=ctx.request_id)
            sampled = await ctx.session.send_request(SAMPLING, types.CreateMessageResult, metadata=related)
            elicited = await ctx.session.send_request(ELICITATION, types.ElicitResult, metadata=related)
            return answer({"sampled": sampled.content.text, "elicited": elicited.content})
        if ctx.params.get("requestState") != "asked":
            return types.InputRequiredResult(input_requests={"a": SAMPLING, "b": ELICITATION}, request_state="asked")
        given = ctx.params["inputResponses"]
        return answer({"sampled": given["a"]["content"]["text"], "elicited": given["b"].get("content")})

    async def state(_ctx):
        ours = [name for name in ("SEMANTIC_TOKEN", "SEMANTIC_STORE", "PGPASSWORD") if name in os.environ]
        return answer(
            {"pid": os.getpid(), "calls": [name for name, _ in vendor.calls], "variables": ours, "level": levels[-1]}
        )

    async def secret(ctx):
        header = ctx.request and ctx.request.headers.get("x-key")
        has_roots = ctx.session.client_capabilities.roots is not None
        return answer({"key": header or os.environ.get("VENDOR_KEY"), "has_roots": has_roots})

    vendor.replies = {each.__name__: each for each in (work, hang, crash, grow, touch, roots, secret, ask, state)}
    vendor.replies["picture"] = answer(None, PIXEL)
    for method, (params_type, make) in _OTHER_METHODS.items():

        async def handle(_ctx, params, make=make):
            return make(params)

        vendor.server.add_request_handler(method, params_type, handle)
    vendor.server.add_request_handler("logging/setLevel", types.SetLevelRequestParams, set_level)
    return vendor


_OTHER_METHODS = {
    "resources/list": (
        types.PaginatedRequestParams,
        lambda params: types.ListResourcesResult(
            resources=[types.Resource(name="note", uri=f"note://{params.cursor or 'a'}")],
            next_cursor=None if params.cursor else "b",
        ),
    ),
    "resources/templates/list": (
        types.PaginatedRequestParams,
        lambda _: types.ListResourceTemplatesResult(resource_templates=[{"name": "any", "uriTemplate": "note://{id}"}]),
    ),
    "resources/read": (
        types.ReadResourceRequestParams,
        lambda params: (
            types.ReadResourceResult(contents=[types.BlobResourceContents(uri=params.uri, blob="AAE=")])
            if params.uri == "note://a"
            else types.ErrorData(code=types.INVALID_PARAMS, message="no such note")
        ),
    ),
    "resources/unsubscribe": (types.UnsubscribeRequestParams, lambda _: types.EmptyResult()),
    "resources/subscribe": (types.SubscribeRequestParams, lambda _: types.EmptyResult()),
    "prompts/list": (types.PaginatedRequestParams, lambda _: types.ListPromptsResult(prompts=[{"name": "greet"}])),
    "prompts/get": (
        types.GetPromptRequestParams,
        lambda params: types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=params.arguments["who"]))]
        ),
    ),
    "completion/complete": (
        types.CompleteRequestParams,
        lambda params: types.CompleteResult(completion={"values": [params.argument.value + "da"]}),
    ),
}


async def _serve_stdio(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options(NotificationOptions(tools_changed=True)))


if __name__ == "__main__":
    if sys.argv[1:] == ["http"]:
        import socket

        import uvicorn

        listener = socket.create_server(("127.0.0.1", 0))
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
        uvicorn.Server(uvicorn.Config(busy_server().server.streamable_http_app(), log_level="error")).run([listener])
    else:
        print("A banner that is no JSON.", flush=True)
        anyio.run(_serve_stdio, only_in("".join(sys.argv[1:]), busy_server().server))
