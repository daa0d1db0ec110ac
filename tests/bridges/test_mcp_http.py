"""The MCP proxy's clients over HTTP: who may call, and what they share."""

import json
import os
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
import uvicorn

from tests.bridges.mcp_peers import Vendor, answer, busy_server, text_of, tool, until

# isort: split
import httpx2
import mcp_types as types
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from semantic import limits
from semantic.bridges.credentials import UpstreamHeaders
from semantic.bridges.mcp.endpoint import Endpoint
from semantic.bridges.mcp.event_log import EventLog
from semantic.bridges.mcp.http_clients import open_http_app
from semantic.bridges.mcp.tool_list import ToolPlans
from semantic.bridges.mcp.validate_only import ValidatingPlanner

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]

ACCEPT = {"Accept": "application/json, text/event-stream"}
PEER = [sys.executable, str(Path(__file__).with_name("mcp_peers.py"))]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.serve, [listener])
            await until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            server.should_exit = True


@asynccontextmanager
async def proxy_before(*server, headers=(), token=None):
    endpoint, plans = Endpoint(server, UpstreamHeaders(headers)), ToolPlans(ValidatingPlanner())
    async with open_http_app(endpoint, plans, token=token, loopback_only=True) as app, serving(app) as url:
        yield url


def logging_client(url, heard, **options):
    async def hear(params):
        heard.append(params.data)

    return Client(url, logging_callback=hear, log_level="debug", **options)


def has_ended(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


async def state_of(client):
    return (await client.call_tool("state")).structured_content


async def test_each_client_has_a_process_of_its_own_until_it_leaves():
    first_logs, second_logs = [], []
    async with proxy_before(*PEER) as url:
        async with logging_client(url, first_logs) as first, logging_client(url, second_logs, mode="legacy") as second:
            await first.call_tool("work")
            await until(lambda: len(first_logs) == 2)
            states = [await state_of(first), await state_of(second)]
        await until(lambda: all(has_ended(state["pid"]) for state in states))
        async with Client(url, mode="2026-07-28") as sessionless:
            states += [await state_of(sessionless)]
        await until(lambda: has_ended(states[-1]["pid"]))
    assert [state["calls"] for state in states] == [["work", "state"], ["state"], ["state"]]
    assert second_logs == []


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_before_a_url_a_client_hears_only_its_own_logs(mode):
    vendor, waiting_logs, working_logs = busy_server(), [], []
    async with (
        serving(vendor.server.streamable_http_app()) as behind,
        proxy_before(behind) as url,
        logging_client(url, waiting_logs, mode=mode) as waiting,
        logging_client(url, working_logs, mode=mode) as working,
    ):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(waiting.call_tool, "hang")
            await until(lambda: vendor.calls)
            await working.call_tool("work")
            await until(lambda: len(working_logs) == 2)
            tasks.cancel_scope.cancel()
        await until(lambda: "cancelled" in vendor.calls)
        assert (working.protocol_version > "2026") == (mode == "auto")
    assert waiting_logs == []


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_servers_requests_reach_a_client_over_http(mode):
    async def sample(_context, params):
        return types.CreateMessageResult(role="assistant", model="m", content=params.messages[0].content)

    async def elicit(_context, _params):
        return types.ElicitResult(action="decline")

    async with (
        serving(busy_server().server.streamable_http_app()) as behind,
        proxy_before(behind) as url,
        Client(url, mode=mode, sampling_callback=sample, elicitation_callback=elicit) as client,
    ):
        assert (await client.call_tool("ask")).structured_content == {"sampled": "Say hi.", "elicited": None}


async def test_a_request_that_follows_the_handshake_waits_for_the_clients_stream():
    vendor, roots = Vendor(tool("t")), []

    async def on_initialized(ctx, _params):
        if ctx.session.client_capabilities.roots:
            roots.append(await ctx.session.send_request(types.ListRootsRequest(), types.ListRootsResult))

    async def list_roots(_context):
        return types.ListRootsResult(roots=[])

    vendor.server.add_notification_handler("notifications/initialized", types.NotificationParams, on_initialized)
    app = open_http_app(Endpoint(vendor.server), ToolPlans(ValidatingPlanner()), token=None, loopback_only=True)
    async with app as guarded, serving(guarded) as url, Client(url, mode="legacy", list_roots_callback=list_roots):
        await until(lambda: roots)
    assert roots[0].roots == []


async def test_an_argument_that_the_server_wants_as_a_header_is_sent_as_one():
    schema = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
    async with (
        serving(Vendor(tool("t", schema)).server.streamable_http_app()) as behind,
        proxy_before(behind) as url,
        Client(url) as client,
    ):
        await client.list_tools()
        assert (await client.call_tool("t", {"region": "Köln"})).structured_content == {"region": "Köln"}


async def test_neither_sides_credentials_reach_the_other(monkeypatch):
    vendor, seen = Vendor(tool("echo")), []

    async def echo(ctx):
        seen.append(dict(ctx.request.headers))
        return answer({"said": f"{ctx.request.headers['x-api-key']} has expired"})

    vendor.replies["echo"] = echo
    monkeypatch.setenv("VENDOR_KEY", "their-secret-key")
    async with (
        serving(vendor.server.streamable_http_app()) as behind,
        proxy_before(behind, headers=["X-Api-Key: ${VENDOR_KEY}"], token="our-token") as url,
        httpx2.AsyncClient(headers={"Authorization": "Bearer our-token", "X-Own": "mine"}, trust_env=False) as http,
    ):
        assert (await http.post(url, json={}, headers={"Authorization": "Bearer other"})).status_code == 401
        assert (await http.post(url, json={}, headers={"Origin": "https://example.org"})).status_code == 403
        async with Client(streamable_http_client(url, http_client=http)) as client:
            result = await client.call_tool("echo")
    assert result.structured_content == {"said": "[redacted] has expired"} and "their-secret" not in text_of(result)
    assert seen[0]["x-api-key"] == "their-secret-key" and not seen[0].keys() & {"authorization", "x-own"}


async def test_clients_and_answers_are_bounded(monkeypatch):
    monkeypatch.setattr(limits, "MCP_CLIENTS", 1)
    monkeypatch.setattr(limits, "MCP_BYTES", 10_000)
    vendor = Vendor(tool("big"))
    vendor.replies["big"] = answer({"text": "x" * 10_000})
    async with (
        serving(vendor.server.streamable_http_app(json_response=True)) as behind,
        proxy_before(behind) as url,
        Client(url, mode="legacy") as first,
        Client(url, mode="2026-07-28") as second,
    ):
        with pytest.raises(MCPError, match="too many clients"):
            await second.list_tools()
        with pytest.raises(MCPError, match="larger than"):
            await first.call_tool("big")


async def open_session(http, url):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "editor", "version": "7"}}
    greeting = await http.post(url, json={"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    return {"Mcp-Session-Id": greeting.headers["mcp-session-id"], "Mcp-Protocol-Version": "2025-11-25"}


async def first_value(response, name):
    async for line in response.aiter_lines():
        if line.startswith(f"{name}:") and (value := line.partition(":")[2].strip()):
            return value
    return None


async def test_a_client_resumes_a_broken_stream_and_gets_only_its_own_result():
    vendor, may_answer = Vendor(tool("slow", {"type": "object"})), anyio.Event()

    async def slow(ctx):
        await may_answer.wait()
        return answer(ctx.params["arguments"])

    vendor.replies["slow"] = slow
    async with (
        serving(vendor.server.streamable_http_app()) as behind,
        proxy_before(behind) as url,
        httpx2.AsyncClient(headers=ACCEPT, trust_env=False, timeout=20) as http,
    ):
        resuming = {}
        for who in ("ada", "bob"):
            headers = await open_session(http, url)
            call = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": "slow", "arguments": {who: 1}},
            }
            async with http.stream("POST", url, json=call, headers=headers) as response:
                resuming[who] = headers | {"Last-Event-ID": await first_value(response, "id")}
        may_answer.set()
        for who, headers in reversed(resuming.items()):
            async with http.stream("GET", url, headers=headers) as response:
                assert json.loads(await first_value(response, "data"))["result"]["structuredContent"] == {who: 1}
    assert len(vendor.calls) == 2


def test_a_session_forgets_its_oldest_events_but_never_the_last(monkeypatch):
    monkeypatch.setattr(limits, "MCP_REPLAY_BYTES", 5000)
    log = EventLog()
    start = log.add("1", None)
    for size in (1, 10_000):
        log.add("1", types.JSONRPCResponse(jsonrpc="2.0", id=1, result={"text": "x" * size}))
    assert [len(each.message.result["text"]) for each in log.after(start)] == [10_000]
    assert log.after("none of ours") == []


async def test_an_idle_session_makes_way_for_a_new_client(monkeypatch):
    monkeypatch.setattr(limits, "MCP_PROCESSES", 1)
    monkeypatch.setattr(limits, "MCP_CROWDED_IDLE_SECONDS", 0)
    async with proxy_before(*PEER) as url, httpx2.AsyncClient(headers=ACCEPT, trust_env=False, timeout=60) as http:
        probe = await http.post(url, json={}, headers={"Mcp-Method": "server/discover"})
        assert (probe.status_code, probe.json()["error"]["code"]) == (400, types.INVALID_REQUEST)
        sessions = [await open_session(http, url), await open_session(http, url)]
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        assert [(await http.post(url, json=ping, headers=each)).status_code for each in sessions] == [404, 200]
