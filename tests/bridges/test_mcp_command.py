"""`semantic mcp`, `mcp-tools` and `load --mcp`, as processes."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import semantic
from semantic.cli import main
from tests.bridges.mcp_peers import every_tool, text_of

# isort: split
import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]

ROOT = Path(__file__).parents[2]
PEER = [sys.executable, str(Path(__file__).with_name("mcp_peers.py"))]
EXAMPLE = [sys.executable, str(ROOT / "examples/mcp_server.py")]
SEMANTIC = [sys.executable, "-m", "semantic"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


def client_of(*arguments, **options):
    parameters = StdioServerParameters(command=SEMANTIC[0], args=[*SEMANTIC[1:], *arguments], env=dict(os.environ))
    return Client(parameters, **options)


@contextmanager
def listening(command, stream):
    """The process, and the URL that it prints."""
    with subprocess.Popen(command, text=True, **{stream: subprocess.PIPE}) as process:
        try:
            yield process, next(found[0] for line in getattr(process, stream) if (found := re.search(r"http\S+", line)))
        finally:
            process.terminate()


def status_of(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


async def list_roots(_context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///project")])


def test_the_example():
    printed = subprocess.check_output([sys.executable, "-X", "utf8", ROOT / "examples/mcp_client.py"], encoding="utf-8")
    for expected in ("rings in 120000 ms", "unit-mismatch", "mean label?", "['estimate_trip']", "_minutes': 15}"):
        assert expected in printed


async def test_the_server_gets_our_environment_and_the_clients_roots_and_is_restarted_after_a_crash(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("VENDOR_KEY", "k1")
    monkeypatch.setenv("SEMANTIC_TOKEN", "t1")
    monkeypatch.setenv("SEMANTIC_STORE", "postgresql://ada:pw@127.0.0.1:1/store")
    monkeypatch.setenv("PGPASSWORD", "pw")
    monkeypatch.setenv("CRASH_LOG", str(tmp_path / "crashes"))
    async with client_of("mcp", "--", *PEER, mode="legacy", list_roots_callback=list_roots) as client:
        assert (await client.call_tool("secret")).structured_content == {"key": "k1", "has_roots": True}
        assert (await client.call_tool("roots")).structured_content == {"roots": ["file:///project"]}
        await client.set_logging_level("error")
        crashed = await client.call_tool("crash")
        assert crashed.is_error and "stopped" in text_of(crashed) and "not repeated" in text_of(crashed)
        assert (await client.call_tool("wait", {"duration_ms": "1 s"})).structured_content == {"duration_ms": 1000}
        state = (await client.call_tool("state")).structured_content
    assert (state["variables"], state["level"]) == ([], "error")
    assert (tmp_path / "crashes").read_text() == "called\n"


async def test_a_new_client_uses_an_old_server_which_is_promised_nothing():
    async with client_of("mcp", "--", *PEER, "old", mode="2026-07-28", list_roots_callback=list_roots) as client:
        assert (await client.call_tool("wait", {"duration_ms": "1 s"})).structured_content == {"duration_ms": 1000}
        assert (await client.call_tool("secret")).structured_content["has_roots"] is False


async def test_http_on_both_sides(monkeypatch):
    monkeypatch.setenv("SEMANTIC_TOKEN", "t1")
    with (
        listening([*PEER, "http"], "stdout") as (server, behind),
        listening([*SEMANTIC, "mcp", "--port", "0", "--header", "X-Key: k2", behind], "stderr") as (proxy, url),
    ):
        assert url.startswith("http://127.0.0.1:")
        async with httpx2.AsyncClient(headers={"Authorization": "Bearer t1"}, timeout=60) as http:
            assert (await http.post(url, json={}, headers={"Authorization": "Bearer t2"})).status_code == 401
            assert (await http.post(url, json={}, headers={"Origin": "https://example.org"})).status_code == 403
            for mode in ("legacy", "auto"):
                async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
                    assert (await client.call_tool("secret")).structured_content["key"] == "k2"
                    result = await client.call_tool("wait", {"duration_ms": "2 min"})
                    assert result.structured_content == {"duration_ms": 120000}
            async with Client(streamable_http_client(url, http_client=http)) as client:
                server.kill()
                server.wait()
                assert "was not called" in text_of(await client.call_tool("wait"))
        proxy.terminate()
        assert proxy.wait(30) == 0


async def test_a_live_servers_tools_are_stored_and_their_alignment_and_units_are_used(capsys):
    planner, rows = ROOT / "examples/mcp_planner.yaml", ROOT / "examples/mcp_planner.sssom.tsv"
    stated = ["--unit", "quote_ride.distance=cm"]
    loaded = subprocess.check_output([*SEMANTIC, "load", "--mcp", "--json", "--name", "velo", *stated, "--", *EXAMPLE])
    assert json.loads(loaded)["name"] == "velo"
    assert status_of("load", planner) == 0
    assert status_of("adopt", "mcp_planner", "velo", "--alignment", rows) == 0, capsys.readouterr().err
    async with client_of("mcp", "--as", "mcp_planner", "--", *EXAMPLE) as client:
        result = await client.call_tool("estimate_trip", {"length_km": 0.03})
    assert result.structured_content == {"duration_minutes": 10}


async def test_a_pair_folder_gives_the_source_and_corrects_the_live_tools(tmp_path):
    subprocess.check_call(
        [*SEMANTIC, "load", "--mcp", "--name", "velo", "--unit", "quote_ride.distance=cm", "--", *EXAMPLE]
    )
    assert status_of("load", ROOT / "examples/mcp_planner.yaml") == 0
    assert status_of("adopt", "mcp_planner", "velo", "--alignment", ROOT / "examples/mcp_planner.sssom.tsv") == 0
    assert status_of("export", "mcp_planner", "velo", "--pair", tmp_path / "pair") == 0
    manifest = tmp_path / "pair/pair.yaml"
    correction = "  corrections: [{target: $..distance, update: {maximum: 5000}}]\noperations:"
    manifest.write_text(manifest.read_text().replace("operations:", correction))
    async with client_of("mcp", "--pair", str(tmp_path / "pair"), "--", *EXAMPLE) as client:
        near, far = [await client.call_tool("estimate_trip", {"length_km": each}) for each in (0.03, 0.06)]
    assert near.structured_content == {"duration_minutes": 10}
    assert "out-of-range" in text_of(far)


async def test_with_nothing_confirmed_it_says_so_and_offers_nothing_until_a_review(tmp_path):
    schema = {
        "type": "object",
        "required": ["duration_seconds"],
        "properties": {"duration_seconds": {"type": "number"}},
    }
    (tmp_path / "ours.json").write_text(json.dumps([{"name": "startTimer", "inputSchema": schema}]))
    with (tmp_path / "log").open("w") as log:
        arguments = [*SEMANTIC[1:], "mcp", "--as", str(tmp_path / "ours.json"), "--lexical", *EXAMPLE]
        server = StdioServerParameters(command=SEMANTIC[0], args=arguments, env=dict(os.environ))
        async with Client(stdio_client(server, errlog=log), mode="legacy") as client:
            assert await every_tool(client) == {}
    assert "no concept is confirmed" in (tmp_path / "log").read_text()

    for words in (
        ["load", tmp_path / "ours.json"],
        ["load", "--mcp", "--", *EXAMPLE],
        ["review", "ours", "velofleet-tools", "--likely", "--lexical"],
    ):
        subprocess.run([*SEMANTIC, *words], check=True, capture_output=True)
    async with client_of("mcp", "--as", "ours", *EXAMPLE, mode="legacy") as client:
        assert text_of(await client.call_tool("startTimer", {"duration_seconds": 2})) == "timer rings in 2000 ms"


async def test_our_own_tools():
    pair = {"source": str(ROOT / "ontologies/inkwell.ttl"), "target": str(ROOT / "ontologies/papyra.ttl")}
    async with client_of("mcp-tools", "--lexical") as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            return text_of(result) if result.is_error else result.structured_content

        assert list(await every_tool(client)) == ["align", "validate", "convert", "find"]
        assert await call("convert", value=1.001, source="s", target="ms") == {"value": 1001, "unit": "ms"}
        assert "unit-mismatch" in await call("convert", value=1, source="s", target="kg")
        assert "did you mean target?" in await call("convert", value=1, source="s", traget="ms")
        assert any(row["source"].endswith("#ocr") for row in (await call("align", **pair))["mappings"])
        same = {"source": pair["source"], "target": pair["source"]}
        verdict = await call("validate", **same, message={"type": "ocr", "scan_url": "a:b", "timeout": "2 min"})
        assert verdict["content"]["timeout"] == 120
        found = await call("find", text="summarize this text", ontology=pair["source"])
        assert found["concepts"][0]["name"] == "summarize"


async def test_over_http_our_own_tools_read_no_files():
    with listening([*SEMANTIC, "mcp-tools", "--lexical", "--port", "0"], "stderr") as (_, url):
        async with Client(url) as client:
            result = await client.call_tool("find", {"text": "ocr", "ontology": str(ROOT / "ontologies/inkwell.ttl")})
    assert result.is_error and "unknown-ontology" in text_of(result)


def test_a_server_that_ends_at_once_is_an_error_though_the_client_stays():
    command = [*SEMANTIC, "mcp", "--", sys.executable, "-c", "print('usage: x')"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 2
        errors = process.stderr.read()
        assert process.stdout.read() == b"" and b"ended before it spoke MCP" in errors and b"Traceback" not in errors


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["mcp", "--rules", "r.yaml", "--", "x"], "go with --as"),
        (["mcp", "--header", "A: b", "--", "x"], "at a URL"),
        (["mcp", "--header", "no colon", "http://127.0.0.1/mcp"], "NAME: VALUE"),
        (["mcp", "--host", "0.0.0.0", "--port", "0", "--", "x"], "SEMANTIC_TOKEN"),
        (["mcp", "--as", "absent.ttl", "--", "x"], "no such file"),
        (["load", "--mcp", "--", "no-such-command"], "can't be started"),
    ],
)
def test_bad_usage(arguments, told, capsys):
    assert status_of(*arguments) == 2
    assert told in capsys.readouterr().err


def test_a_missing_extra_names_the_install_command(monkeypatch, capsys):
    for name in [name for name in sys.modules if name.startswith(f"{semantic.__name__}.bridges.mcp")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mcp_types", None)
    assert status_of("mcp", "--", "x") == 2
    assert f"{sys.executable} -m pip install 'semantic-interop[mcp]'" in capsys.readouterr().err
