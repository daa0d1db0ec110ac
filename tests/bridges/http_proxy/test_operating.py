"""Credentials, health, metrics, logs and recording."""

import json
import logging
import socket
from dataclasses import replace

import pytest
from starlette.responses import JSONResponse, Response

import semantic
from semantic.bridges.http import ProxyApp
from semantic.bridges.http.monitor import Monitor
from semantic.pair_checks.outcomes import run_example
from semantic.pair_files.examples import examples_of
from tests.bridges.http_proxy.rig import (
    EVENTS,
    FLAG,
    JSON,
    TEXT,
    api,
    content,
    operation,
    pair_of,
    parameter,
    proxied,
    record,
)
from tests.serving import eventually
from tests.support import refused, turtle

OURS, THEIRS, FROM_RULE = "callers-own-key", "receivers/key", "key-from-a-rule"
KEY_IN_QUERY = {"securitySchemes": {"key": {"type": "apiKey", "in": "query", "name": "k"}}}


def vendor(name, *parameters):
    reply = {"description": "", "content": {JSON: {"schema": record(text=TEXT)}, EVENTS: {"schema": record(bit=TEXT)}}}
    body = content(record(text=TEXT, password=TEXT, account=TEXT, stream=FLAG))
    return api(name, {"POST /say": operation("say", *parameters, body=body, _200=reply)}, components=KEY_IN_QUERY)


PAIR = pair_of(vendor("ours"), vendor("theirs", parameter("X-Key", "header", required=True)))
SUPPLIED = ["X-Key: ${THEIR_KEY}"]


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("THEIR_KEY", THEIRS)
    monkeypatch.setenv("ACCOUNT", FROM_RULE)


def test_a_callers_credentials_cross_only_where_they_are_named():
    given = {"authorization": f"Bearer {OURS}", "cookie": f"a={OURS}", "x-api-key": OURS, "x-tenant": "acme"}
    with proxied(PAIR, {}, "?k=${THEIR_KEY}", headers=SUPPLIED, forward_headers=["X-Tenant"]) as (client, receiver):
        assert client.post(f"/say?k={OURS}", json={}, headers=given).status_code == 200
    [call] = receiver.calls
    assert OURS not in repr(call)
    assert (call.target, call.headers["x-key"], call.headers["x-tenant"]) == ("/say?k=receivers%2Fkey", THEIRS, "acme")


@pytest.mark.parametrize(("forward", "status"), [([], 422), (["x-api-key"], 200)])
def test_no_mapping_carries_a_credential_that_is_not_named(forward, status):
    pair = pair_of(*(vendor(name, parameter("X-Api-Key", "header")) for name in "ab"))
    with proxied(pair, {}, forward_headers=forward) as (client, receiver):
        answer = client.post("/say", json={}, headers={"x-api-key": OURS})
    assert (answer.status_code, len(receiver.calls), OURS in answer.text) == (status, len(forward), False)


def test_the_token_may_stand_where_the_senders_file_requires_a_key_and_is_never_forwarded():
    rules = "[{from: say, to: say, rules: [{from: /X-Api-Key, drop: true}]}]"
    pair = pair_of(vendor("a", parameter("X-Api-Key", "header", required=True)), vendor("b"), rules)
    with proxied(pair, {}, token=OURS, forward_headers=["x-api-key"]) as (client, receiver):
        statuses = [client.post("/say", json={}, headers={"x-api-key": key}).status_code for key in ("other", OURS)]
        assert [client.get(path).status_code for path in ("/healthz", "/metrics")] == [200, 401]
    assert (statuses, len(receiver.calls), OURS in repr(receiver.calls)) == ([401, 200], 1, False)


@pytest.mark.parametrize(
    "answer",
    [
        JSONResponse({"text": f"{THEIRS} {FROM_RULE}"}, headers={"x-request-id": THEIRS}),
        Response(r'{"text": "\u0072eceivers/key"}', media_type=JSON),
        Response(r'{"message": "bad \u0072eceivers/key"}', 401),
        JSONResponse({THEIRS: 1}),
        Response(f'data: {{"bit": "{THEIRS}"}}\n\n', media_type=EVENTS),
    ],
)
def test_the_receivers_credentials_appear_in_no_reply_or_log(answer, caplog):
    caplog.set_level(logging.DEBUG, "semantic")
    pair = pair_of(PAIR.source, PAIR.target, "[{from: say, to: say, rules: [{to: /account, env: ACCOUNT}]}]")
    with proxied(pair, answer, headers=SUPPLIED) as (client, _):
        got = client.post("/say", json={"stream": answer.media_type == EVENTS})
    seen = f"{got.text} {got.headers} {[vars(each) for each in caplog.records]}"
    assert "[redacted]" in got.text
    assert "eceivers" not in seen
    assert FROM_RULE not in seen


def test_metrics_and_the_log_count_each_outcome_without_its_content(caplog):
    caplog.set_level(logging.INFO, "semantic")
    with proxied(PAIR, {"text": 5}, headers=SUPPLIED) as (client, _):
        client.post("/say", json={"private": 1})
        client.post("/say", json={"text": "private"})
        eventually(lambda: 'route="/say",status="424"' in client.get("/metrics").text)
        metrics = client.get("/_semantic/metrics").text
    for line in (
        '{mode="call",status="rejected"} 1',
        '{mode="call",status="accepted"} 1',
        'wrong-type",mode="reply"} 1',
    ):
        assert line in metrics
    logged = [each for each in caplog.records if each.msg == "request"]
    assert [(each.levelname, each.operation, each.code) for each in logged] == [
        ("INFO", "say", "unknown-field"),
        ("ERROR", "say", "untranslatable-reply"),
    ]
    assert "private" not in f"{metrics} {[*map(vars, logged)]}"


def test_a_bug_is_a_500_that_no_sdk_retries(monkeypatch, caplog):
    monkeypatch.setattr(Monitor, "note_call", lambda *_: 1 / 0)
    with proxied(PAIR, {"text": "hello"}, headers=SUPPLIED) as (client, _):
        answers = [client.post("/say", json={"text": "hello"}) for _ in range(2)]
    for answer in answers:
        assert (answer.status_code, answer.json()["code"]) == (500, "internal-error")
        assert answer.headers["x-should-retry"] == "false"
    assert [each.exc_info[0] for each in caplog.records if each.exc_info] == [ZeroDivisionError] * 2


def test_a_caller_that_leaves_in_the_middle_of_its_call_is_no_error(caplog):
    with proxied(PAIR, {"text": "hello"}, headers=SUPPLIED) as (client, _):
        with socket.create_connection((client.base_url.host, client.base_url.port)) as caller:
            caller.sendall(b"POST /say HTTP/1.1\r\nHost: localhost\r\nContent-Length: 20\r\n\r\n{")
        eventually(lambda: 'status="499"' in client.get("/metrics").text)
    assert not [each for each in caplog.records if each.levelno >= logging.WARNING]


def test_recorded_calls_are_examples_that_pass_and_hold_no_credential(tmp_path):
    pair = pair_of(vendor("a"), vendor("b"), "[{from: say, to: say, rules: [{to: /account, env: ACCOUNT}]}]")
    (file := tmp_path / "examples.jsonl").write_text('{"source": {"x": 1}, "rejected": true}')
    with proxied(pair, {"text": THEIRS}, headers=SUPPLIED, record=file) as (client, receiver):
        client.post("/say", json={"text": f"my {OURS}", "password": "pw1"}, headers={"authorization": f"token {OURS}"})
        client.post("/say", json={"text": 1})
        receiver.answer = Response('data: {"bit": "a"}\n\n', media_type=EVENTS)
        client.post("/say", json={"stream": True})
    text = file.read_text()
    examples = examples_of(map(json.loads, text.splitlines()))
    assert [(each.reply, each.stream, each.rejected) for each in examples[1:]] == [
        *((False, False, False), (True, False, False), (False, False, True)),
        *((False, False, False), (True, True, False)),
    ]
    assert [run_example(pair, each).differences for each in examples] == [()] * 6
    assert [secret for secret in (OURS, THEIRS, FROM_RULE, "pw1") if secret in text] == []


def test_what_cannot_be_served_is_refused_at_the_start(tmp_path):
    url = "http://127.0.0.1:1"
    refused("bad-usage", ProxyApp, replace(PAIR, source=turtle("owl", ""), alignment=semantic.Alignment()), url)
    refused("bad-argument", ProxyApp, PAIR, "127.0.0.1:1")
    refused("bad-usage", ProxyApp, PAIR, url, headers=["Content-Type: a/b"])
    refused("unwritable-file", ProxyApp, PAIR, url, record=tmp_path / "no" / "file")
