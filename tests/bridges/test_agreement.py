"""Given the same options, `validate` gives a call the verdict that each proxy gives it."""

import json
import sys
from pathlib import Path

import anyio
import pytest

import semantic
from tests.bridges.a2a_agents import ALIGNMENT, FLEET, PLANNER, Fleet, listening, problems, send
from tests.bridges.test_a2a_command import command, status_of
from tests.bridges.test_mcp_command import client_of

CALL = {"length": 2, "key": "k"}
STORED_RULES = "- {from: trip, to: book_ride, rules: [{from: /key, drop: true}, {to: /ref, value: 1}]}"
ECHO = """
import json, sys, anyio, mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def tools(ctx, params):
    return types.ListToolsResult(tools=json.load(open("fleet.json")))

async def call(ctx, params):
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(params.arguments))], is_error=True)

async def main():
    server = Server("fleet", on_list_tools=tools, on_call_tool=call)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""
# The options, and what arrives under `ref`: 1 by the stored rules, 2 by the file's.
CASES = [
    ("planner.json", "", 1),
    ("planner.json", "--alignment pair.tsv", 1),
    ("planner", "--alignment pair.tsv --rules own.yaml", 2),
]


@pytest.fixture(autouse=True)
def stored_pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEMANTIC_STORE", str(tmp_path / "store.db"))
    message = {"performative": "request", "sender": "a", "receiver": "b", "content": {"type": "trip", **CALL}}
    files = {"planner.json": PLANNER, "fleet.json": FLEET, "call.json": message}
    texts = {"stored.yaml": STORED_RULES, "own.yaml": STORED_RULES.replace("1", "2"), "none.yaml": "", "echo.py": ECHO}
    for name, text in ({name: json.dumps(value) for name, value in files.items()} | texts).items():
        Path(name).write_text(text)
    semantic.save_alignment(ALIGNMENT, "pair.tsv")
    assert status_of("load", "planner.json", "fleet.json") == 0
    assert status_of("adopt", "planner", "fleet", "--alignment", "pair.tsv", "--rules", "stored.yaml") == 0


@pytest.fixture
def fleet():
    fleet = Fleet()
    with listening(fleet.app) as fleet.url:
        yield fleet


def predicted(capsys, source, target, options):
    capsys.readouterr()
    status_of("validate", "call.json", "--json", "--from", source, "--to", target, *options.split())
    return json.loads(capsys.readouterr().out)


async def through_mcp(source, options):
    async with client_of("mcp", "--as", source, *options.split(), "--", sys.executable, "echo.py") as client:
        return json.loads((await client.call_tool("trip", CALL)).content[0].text)


@pytest.mark.parametrize(("source", "options", "ref"), CASES)
def test_both_proxies_deliver_what_validate_shows(capsys, fleet, source, options, ref):
    arguments = {"distance": 2000, "ref": ref}
    assert predicted(capsys, source, "fleet", options)["content"] == {"type": "book_ride", **arguments}
    with command(fleet.url, "--as", source, "--to", "fleet", *options.split()) as (proxy, _):
        send(proxy, {"type": "trip", **CALL})
    assert fleet.heard == [[{"type": "book_ride", **arguments}]]
    assert anyio.run(through_mcp, source, options) == arguments


def test_two_files_with_an_alignment_use_no_stored_rules_and_a_proxy_says_so_first(capsys, fleet):
    [problem] = predicted(capsys, "planner.json", "fleet.json", "--alignment pair.tsv")["problems"]
    given = [fleet.url, "--as", "planner.json", "--to", "fleet.json", "--alignment", "pair.tsv"]
    assert status_of("a2a", *given, "--port", "0") == 2
    assert "rules are stored from planner to fleet" in capsys.readouterr().err
    with command(*given, "--rules", "none.yaml") as (proxy, _):
        task = send(proxy, {"type": "trip", **CALL})
    assert problems(task.status.message) == [(problem["code"], problem["path"])] == [("unaligned-field", "/key")]
