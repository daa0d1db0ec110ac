"""The rules that every proxy shares: who may call it, and where credentials go."""

import asyncio
from base64 import b64encode

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from semantic import SemanticError, limits
from semantic.bridges.credentials import UpstreamHeaders, child_environment
from semantic.bridges.guard import ProxyGuard

TOKEN = "proxy-token"


async def echo(scope, receive, send):
    request = Request(scope, receive)
    await JSONResponse({"headers": dict(request.headers), "size": len(await request.body())})(scope, receive, send)


def call(headers=None, *, method="GET", path="/", content=None, token=None, loopback_only=True):
    app = ProxyGuard(echo, token=token, loopback_only=loopback_only, body_bytes=2**20, open_paths=["/healthz"])

    async def run():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1:8002") as client:
            return await client.request(method, path, headers=headers, content=content)

    return asyncio.run(run())


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://page.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Referer": "http://page.example/"},
        {"Host": "page.example:8002", "Origin": "http://page.example:8002"},
    ],
)
@pytest.mark.parametrize("loopback_only", [True, False])
def test_a_web_page_is_refused_even_a_get(headers, loopback_only):
    assert call(headers, loopback_only=loopback_only).json()["code"] == "forbidden"


def test_without_a_token_it_answers_only_as_localhost():
    assert call({"Host": "page.example"}).status_code == 403
    assert call({"Host": "localhost:1", "Sec-Fetch-Mode": "cors"}).status_code == 200  # As Node's fetch sends it.
    assert call({"Host": "proxy.example", "Semantic-Token": TOKEN}, token=TOKEN).status_code == 200


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("authorization", f"Bearer {TOKEN}"),
        ("authorization", f"token {TOKEN}"),
        ("authorization", "Basic " + b64encode(f"api:{TOKEN}".encode()).decode()),
        ("x-api-key", TOKEN),
    ],
)
def test_the_token_is_taken_where_an_sdk_puts_its_key_and_goes_no_further(name, value):
    assert name not in call({name: value}, token=TOKEN).json()["headers"]
    refused = call({name: value}, token="another-token")
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


def test_an_open_path_needs_no_token_to_be_read():
    assert [call(path="/healthz", method=each, token=TOKEN).status_code for each in ("GET", "POST")] == [200, 401]


def test_a_body_is_bounded_in_size_and_time(monkeypatch):
    async def chunks(count):
        for _ in range(count):
            yield b"x" * 2**19

    async def stalled():
        yield b"x"
        await asyncio.Event().wait()

    assert call(method="POST", content=chunks(2)).json()["size"] == 2**20
    assert call(method="POST", content=chunks(3)).json()["code"] == "too-large"
    assert call(method="POST", content=b"x" * (2**20 + 1)).status_code == 413
    monkeypatch.setattr(limits, "PROXY_BODY_SECONDS", 0.01)
    assert call(method="POST", content=stalled()).status_code == 408


def test_credentials_come_from_the_environment_or_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("VENDOR_KEY", "from-environment")
    (tmp_path / "key").write_text("\ufefffrom/a file\r\n")
    lines = [
        "Authorization: Bearer ${VENDOR_KEY}",
        f"X-Other: ${{file:{tmp_path}/key}}",
        "X-Price: $$5",
        "A: version-1",
    ]
    headers = UpstreamHeaders(lines)
    assert [*headers.for_call({"cookie": "a=b"}).values()] == [
        "Bearer from-environment",
        "from/a file",
        "$5",
        "version-1",
    ]
    said = r"from-environment from\/a file from%2Fa+file version-1"
    assert headers.secrets.redact(said) == "[redacted] [redacted] [redacted] version-1"


@pytest.mark.parametrize(
    "line", ["hunter22", "A: hunter22\r\nB: c", "A: hunter22${UNSET_KEY}", "A: x$hunter22", "Host: a"]
)
def test_a_bad_header_is_refused_without_showing_its_value(line):
    with pytest.raises(SemanticError) as refused:
        UpstreamHeaders([line])
    assert "hunter22" not in str(refused.value)


def test_a_child_inherits_neither_our_token_nor_the_store(monkeypatch):
    for name in ("SEMANTIC_TOKEN", "SEMANTIC_STORE", "VENDOR_KEY"):
        monkeypatch.setenv(name, "x")
    assert {"SEMANTIC_TOKEN", "SEMANTIC_STORE", "VENDOR_KEY"} & set(child_environment()) == {"VENDOR_KEY"}
