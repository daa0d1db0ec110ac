"""What the gate has no reason to touch passes through the MCP proxy, within a revision and between the two."""

import anyio
import pytest

from tests.bridges.mcp_peers import (
    Vendor,
    answer,
    busy_server,
    every_tool,
    only_in,
    proxied,
    proxy_streams,
    record,
    tool,
    until,
)

# isort: split
import mcp_types as types
from mcp import Client, MCPError
from mcp.server import Server
from mcp.shared.message import SessionMessage

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]

HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"sampling": {}, "experimental": {"example.org/x": {"on": True}}},
    "clientInfo": {"name": "editor", "version": "7"},
}
GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}, "tasks": {"list": {}}, "experimental": {"example.org/y": {}}},
    "serverInfo": {"name": "vendor", "version": "2"},
    "_meta": {"example.org/build": 5},
}
TOOL = tool("note", record(text={"type": "string"})) | {"execution": {"taskSupport": "optional"}, "x-own": [1]}
ODD = {"_meta": {"progressToken": "p", "example.org/trace": None}, "unknown": {"deep": [None, 2**70]}}


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Scripted:
    """A server that notes each message as it was on the wire, and answers with what `results` holds for its method."""

    def __init__(self, **results):
        self.heard = []
        self.results = {"initialize": GREETING, "tools/list": {"tools": [TOOL], "_meta": {"a/b": 1}}} | results
        self.server = Server("vendor")
        self.server.middleware = [self._answer]

    async def _answer(self, ctx, _call_next):
        self.heard.append((ctx.method, ctx.params))
        result = self.results.get(ctx.method, {})
        return await result(ctx) if callable(result) else result


class Wire:
    """A client that writes and reads bare JSON-RPC."""

    def __init__(self, reading, writing):
        self._reading, self._writing = reading, writing

    async def send(self, **members):
        await self._writing.send(
            SessionMessage(types.jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0"} | members))
        )

    async def receive(self):
        with anyio.fail_after(20):
            return (await self._reading.receive()).message.model_dump(exclude_unset=True, exclude={"jsonrpc"})

    async def ask(self, method, params=None):
        await self.send(id="q", method=method, params=params)
        return await self.receive()

    async def greet(self):
        greeting = await self.ask("initialize", HANDSHAKE)
        await self.send(method="notifications/initialized")
        return greeting["result"]


def notify(ctx, method, params):
    return ctx.session.send_notification(types.Notification[dict, str](method=method, params=params), ctx.request_id)


async def test_each_side_is_introduced_in_its_own_words():
    vendor = Scripted()
    async with proxy_streams(vendor.server) as streams:
        wire = Wire(*streams)
        assert await wire.greet() == GREETING
        assert (await wire.ask("tools/list"))["result"] == vendor.results["tools/list"]
    assert vendor.heard[:2] == [("initialize", HANDSHAKE), ("notifications/initialized", None)]
    assert [method for method, _ in vendor.heard].count("notifications/initialized") == 1


@pytest.mark.parametrize(
    "method",
    [
        *("ping", "resources/read", "resources/subscribe", "resources/unsubscribe", "prompts/get", "tools/call"),
        *("completion/complete", "logging/setLevel", "tasks/result", "example.org/custom"),
    ],
)
async def test_a_request_its_result_and_its_error_arrive_as_they_were_sent(method):
    params = ODD | {"name": "note", "arguments": {"text": "x"}, "task": {"ttl": 5}}
    error = {"code": -32042, "message": "log in first", "data": {"url": "https://example.org", "more": None}}

    async def refuse(_ctx):
        raise MCPError(**error)

    vendor = Scripted(**{method: ODD})
    async with proxy_streams(vendor.server) as streams:
        wire = Wire(*streams)
        await wire.greet()
        assert await wire.ask(method, params) == {"id": "q", "result": ODD}
        vendor.results[method] = refuse
        assert await wire.ask(method, params) == {"id": "q", "error": error}
    assert vendor.heard[-2:] == [(method, params)] * 2


async def test_notifications_arrive_whole_and_in_order_before_the_result():
    sent = [
        *(("notifications/progress", {"progressToken": "p", "progress": n, "_meta": {"a/b": n}}) for n in range(20)),
        ("notifications/message", {"level": "info", "logger": "db", "data": {"rows": None}}),
        ("notifications/elicitation/complete", {"elicitationId": "e"}),
        ("example.org/custom", ODD),
    ]

    async def work(ctx):
        for method, params in sent:
            await notify(ctx, method, params)
        return {"content": []}

    vendor = Scripted(**{"tools/call": work})
    async with proxy_streams(vendor.server) as streams:
        wire = Wire(*streams)
        await wire.greet()
        await wire.send(id=1, method="tools/call", params={"name": "note", "_meta": {"progressToken": "p"}})
        heard = [await wire.receive() for _ in range(len(sent) + 1)]
        await wire.send(method="example.org/back", params=ODD)
        await until(lambda: vendor.heard[-1] == ("example.org/back", ODD))
    assert heard == [
        *({"method": method, "params": params} for method, params in sent),
        {"id": 1, "result": {"content": []}},
    ]


async def test_a_cancellation_keeps_its_reason_and_names_the_servers_own_request():
    ids = []

    async def hang(ctx):
        ids.append(ctx.request_id)
        await anyio.sleep_forever()

    vendor = Scripted(**{"resources/read": hang})
    async with proxy_streams(vendor.server) as streams:
        wire = Wire(*streams)
        await wire.greet()
        await wire.send(id="slow", method="resources/read", params={"uri": "note://a"})
        await until(lambda: ids)
        await wire.send(method="notifications/cancelled", params={"requestId": "slow", "reason": "the user left"})
        await until(lambda: vendor.heard[-1][0] == "notifications/cancelled")
        assert await wire.ask("ping") == {"id": "q", "result": {}}
    assert vendor.heard[-2] == ("notifications/cancelled", {"requestId": ids[0], "reason": "the user left"})


async def test_no_call_goes_round_the_gate():
    vendor = Scripted()
    async with proxy_streams(vendor.server) as streams:
        wire = Wire(*streams)
        await wire.greet()
        await wire.send(method="tools/call", params={"name": "note", "arguments": {"text": 5}})
        await wire.ask("tools/call", {"name": "note", "Arguments": {"text": 5}, "NAME": "other"})
        for params in ({"name": "note", "arguments": [5]}, {"name": "note", "arguments": {"text": 5}, "task": {}}, {}):
            assert (await wire.ask("tools/call", params))["error"]["code"] == types.INVALID_PARAMS
    assert [params for method, params in vendor.heard if method == "tools/call"] == [{"name": "note"}]


@pytest.mark.parametrize(
    ("on_empty_cursor", "names"),
    [({"tools": [tool("b")]}, ["a", "b"]), ({"tools": [tool("a")], "nextCursor": ""}, ["a"]), (None, ["a"])],
    ids=["a further page", "starts over", "refuses it"],
)
async def test_an_empty_cursor_is_followed(on_empty_cursor, names):
    async def page(ctx):
        if not ctx.params:
            return {"tools": [tool("a")], "nextCursor": ""}
        if on_empty_cursor is None:
            raise MCPError(types.INVALID_PARAMS, "bad cursor")
        return on_empty_cursor

    async with proxied(Scripted(**{"tools/list": page}).server, mode="legacy") as client:
        assert list(await every_tool(client)) == names


async def test_a_server_may_ask_for_roots_before_it_lists_its_tools():
    async def page(ctx):
        listed = await ctx.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        return {"tools": [tool(root.name) for root in listed.roots]}

    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri="file:///project", name="project")])

    with anyio.fail_after(20):
        async with proxied(Scripted(**{"tools/list": page}).server, mode="legacy", list_roots_callback=roots) as client:
            assert list(await every_tool(client)) == ["project"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("revision", [None, "old", "new"])
async def test_sampling_and_elicitation_reach_the_client_in_any_pairing_of_revisions(mode, revision):
    async def sample(_context, params):
        return types.CreateMessageResult(role="assistant", model="m", content=params.messages[0].content)

    async def elicit(_context, params):
        return types.ElicitResult(action="accept", content={"name": params.message})

    server = only_in(revision, busy_server().server)
    async with proxied(server, mode=mode, sampling_callback=sample, elicitation_callback=elicit) as client:
        result = await client.call_tool("ask")
    assert result.structured_content == {"sampled": "Say hi.", "elicited": {"name": "Who?"}}


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "new"), ("auto", "old")])
async def test_results_logs_and_progress_cross_between_the_revisions(mode, revision):
    heard = []

    async def hear(*what):
        heard.append(what[0].data if len(what) == 1 else what)

    server = only_in(revision, busy_server().server)
    async with proxied(server, mode=mode, logging_callback=hear, log_level="warning") as client:
        assert (client.server_info.name, client.instructions) == ("vendor", "Be brief.")
        assert (client.protocol_version > "2026") == (mode == "auto")
        if mode == "legacy":
            await client.set_logging_level("warning")
        assert (await client.read_resource("note://a")).contents[0].blob == "AAE="
        assert "wait" in await every_tool(client)
        assert (await client.call_tool("wait", {"duration_ms": "1 s"})).structured_content == {"duration_ms": 1000}
        await client.call_tool("work", progress_callback=hear)
        await until(lambda: len(heard) >= 2)
    assert set(heard) == {(1, 2, "half"), "an error line"}


async def test_an_old_client_subscribes_at_a_new_server():
    heard = []

    async def hear(message):
        heard.append(message.method)

    async with proxied(only_in("new", busy_server().server), mode="legacy", message_handler=hear) as client:
        await client.subscribe_resource("note://a")
        await client.call_tool("touch")
        await until(lambda: heard)
        await client.unsubscribe_resource("note://a")
        await client.call_tool("touch")
        await client.call_tool("grow")
        await until(lambda: len(heard) == 2)
    assert heard == ["notifications/resources/updated", "notifications/tools/list_changed"]


async def test_a_new_client_listens_to_an_old_server():
    vendor = busy_server()
    async with (
        proxied(only_in("old", vendor.server)) as client,
        client.listen(tools_list_changed=True, resource_subscriptions=["note://a"]) as events,
    ):
        with anyio.fail_after(20):
            await client.call_tool("touch")
            assert (await anext(events)).uri == "note://a"
            await client.call_tool("grow")
            assert type(await anext(events)).__name__ == "ToolsListChanged"


async def test_a_new_client_is_introduced_in_its_own_words():
    async def who(ctx):
        return answer({"name": ctx.session.client_params.client_info.name})

    vendor = Vendor(tool("who"))
    vendor.replies["who"] = who
    async with Client(
        proxy_streams(vendor.server), client_info=types.Implementation(name="editor", version="7")
    ) as client:
        assert (await client.call_tool("who")).structured_content == {"name": "editor"}
