"""What reaches the upstream agent, and what a caller is told when it fails."""

import asyncio
import json
import socket
from contextlib import ExitStack
from functools import partial

import httpx
import pytest

from tests.bridges.a2a_agents import (
    ALIGNMENT,
    SKILLS,
    Fleet,
    ask,
    contents,
    listening,
    proxy_before,
    request,
    send,
    stream,
    vocabularies,
)
from tests.support import refused

# isort: split
from a2a.types import GetTaskRequest
from a2a.utils.errors import InternalError, InvalidAgentResponseError, TaskNotFoundError
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse

import semantic
from semantic import limits
from semantic.bridges.a2a import EXTENSION, Upstream, create_app
from semantic.bridges.upstream_http import web_address

TRIP, RIDE = {"type": "trip", "length": 1.5}, {"type": "book_ride", "distance": 1500}


def answering(respond, calls):
    """An agent with a sound card, whose calls `respond` answers."""

    def make(url):
        agent = Fleet().app(url)

        async def app(scope, receive, send):
            if scope.get("method") != "POST":
                return await agent(scope, receive, send)
            calls.append(dict(scope["headers"]))
            return await respond(scope, receive, send)

        return app

    return listening(make)


def card_of(url):
    return httpx.get(f"{url}/.well-known/agent-card.json", trust_env=False).json()


@pytest.mark.parametrize(
    "kind", [{"binding": "HTTP+JSON"}, {"version": "0.3"}, {"capabilities": {"streaming": False}}], ids=str
)
def test_each_kind_of_agent_is_reached(kind):
    fleet = Fleet()
    fleet.answer = {"duration": 600}
    with listening(partial(fleet.app, **kind)) as agent, proxy_before(agent) as proxy:
        answers = [send(proxy, TRIP), *stream(proxy, request(TRIP))]
    assert [contents(each) for each in answers] == [[{"type": "trip_result", "takes": 10}]] * 2
    assert fleet.heard == [[RIDE]] * 2


def test_an_agent_with_one_skill_needs_no_type():
    fleet = Fleet()
    with listening(partial(fleet.app, skills=SKILLS[:1])) as agent, proxy_before(agent) as proxy:
        send(proxy, {"length": 1.5})
    assert fleet.heard == [[RIDE]]


def test_where_no_skill_names_a_concept_all_that_pass_are_offered():
    skills = [SKILLS[0] | {"id": "anything", "name": "Anything"}]
    with listening(partial(Fleet().app, skills=skills)) as agent, proxy_before(agent) as proxy:
        assert [each["id"] for each in card_of(proxy)["skills"]] == ["trip", "parcel", "payout"]


def test_a_proxy_that_nothing_can_pass_does_not_start():
    with listening(Fleet().app) as agent:
        error = refused("nothing-passes", create_app, Upstream(agent), *vocabularies(), semantic.Alignment(), url=agent)
    assert "trip can't be delivered" in error.detail


def test_a_reply_that_can_never_pass_is_warned_of_at_the_start():
    requests_only = semantic.Alignment(tuple(each for each in ALIGNMENT if "trip_result" not in each.source))
    with listening(Fleet().app) as agent:
        warnings = create_app(Upstream(agent), *vocabularies(), requests_only, url=agent).state.warnings
    assert [each.split()[0] for each in warnings if "will fail" in each] == ["trip"]


def test_an_agents_ontology_is_the_declared_one_or_else_its_skills():
    with listening(Fleet().app) as agent, proxy_before(agent) as proxy:
        assert Upstream(f"{proxy}/.well-known/agent-card.json").ontology() == vocabularies()[0]
        assert {each.name for each in Upstream(agent).ontology().concepts.values()} == {"book-ride", "7", "charter"}


def test_credentials_go_upstream_only_where_configured():
    fleet = Fleet()
    headers = {"Authorization": "Bearer a", "X-Api-Key": "b", "Cookie": "c=d", "A2A-Extensions": f"{EXTENSION},urn:x:y"}
    with listening(fleet.app) as agent:
        for forwarded in ([], ["AUTHORIZATION"]):
            with proxy_before(Upstream(agent, forward_headers=forwarded)) as proxy:
                send(proxy, TRIP, headers=headers)
                assert ("securitySchemes" in card_of(proxy)) == bool(forwarded)
        assert "--forward-header" in Upstream(agent).warnings[0]
    passed = [{name: seen.get(name.lower()) for name in headers if name.lower() in seen} for seen in fleet.headers]
    assert passed == [{"A2A-Extensions": "urn:x:y"}, {"Authorization": "Bearer a", "A2A-Extensions": "urn:x:y"}]


def test_neither_a_card_nor_a_redirect_nor_the_environment_leads_elsewhere(monkeypatch):
    fleet, strays = Fleet(), []
    with answering(PlainTextResponse("no"), strays) as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere)
        monkeypatch.setenv("no_proxy", "")
        with listening(lambda _: fleet.app(elsewhere)) as agent:
            upstream = Upstream(agent, forward_headers=["Authorization"])
            with proxy_before(upstream) as proxy:
                send(proxy, TRIP, headers={"Authorization": "Bearer a"})
        moving = answering(RedirectResponse(f"{elsewhere}/rpc"), [])
        with moving as agent, proxy_before(agent) as proxy, pytest.raises(InternalError, match="HTTP 307"):
            send(proxy, TRIP)
    assert (strays, fleet.heard) == ([], [[RIDE]])
    assert elsewhere in upstream.warnings[0]


def test_one_callers_cookie_is_not_sent_for_the_next():
    calls = []
    result = {"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "hi"}]}}
    answer = JSONResponse({"jsonrpc": "2.0", "id": 1, "result": result}, headers={"Set-Cookie": "session=ada"})
    with answering(answer, calls) as agent, proxy_before(agent) as proxy:
        assert contents(send(proxy, TRIP)) == contents(send(proxy, TRIP)) == ["hi"]
    assert [b"cookie" in headers for headers in calls] == [False, False]


async def silent(scope, receive, send):
    while (await receive())["type"] != "http.disconnect":
        pass


async def breaking(scope, receive, send):
    event = b'data: {"jsonrpc": "2.0", "id": 1, "result": {"task": {"id": "t", "contextId": "c"}}}\n\n'
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
    await send({"type": "http.response.body", "body": event, "more_body": True})
    await asyncio.sleep(0.05)


@pytest.mark.parametrize(
    ("respond", "kind", "words"),
    [
        (silent, InternalError, "silent for 0.5 s.*not repeated"),
        (breaking, InternalError, "connection broke"),
        (PlainTextResponse("<html>"), InternalError, "upstream agent failed"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {}}), InvalidAgentResponseError, "upstream agent"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {"task": 5}}), InvalidAgentResponseError, "not A2A"),
    ],
)
def test_a_failure_is_told_and_the_call_is_not_repeated(respond, kind, words):
    calls = []
    with answering(respond, calls) as agent:
        upstream = Upstream(agent)
        upstream.timeout = 0.5 if respond is silent else 30
        with proxy_before(upstream) as proxy:
            for streaming in (False, True):
                with pytest.raises(kind, match=words):
                    stream(proxy, request(TRIP), streaming)
    assert len(calls) == 2


CALLS = {
    "SendMessage": ("1.0", {"role": "ROLE_USER", "parts": [{"data": TRIP}]}),
    "message/send": ("0.3", {"role": "user", "parts": [{"kind": "data", "data": TRIP}]}),
}
CALLS |= {"SendStreamingMessage": CALLS["SendMessage"], "message/stream": CALLS["message/send"]}
OWN_ERRORS = [
    {"code": -32050, "message": "quota used up", "data": [{"@type": "RetryInfo", "retryDelay": "30s"}]},
    {"code": -32602, "message": "no such street", "data": {"near": ["Elm"]}},
]
WORKING = {"task": {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_WORKING"}}}


def call(proxy, method="SendMessage", **headers):
    version, message = CALLS[method]
    body = {"jsonrpc": "2.0", "id": "q", "method": method, "params": {"message": message | {"messageId": "m"}}}
    return httpx.post(proxy, json=body, headers={"A2A-Version": version} | headers, trust_env=False, timeout=30)


def last_message(response):
    return json.loads(response.text.strip().splitlines()[-1].removeprefix("data:"))


@pytest.mark.parametrize("status", [200, 429])
@pytest.mark.parametrize("error", OWN_ERRORS, ids=lambda error: error["message"])
def test_the_agents_error_keeps_its_code_data_and_status(error, status):
    answer = JSONResponse({"jsonrpc": "2.0", "id": 1, "error": error}, status, {"Retry-After": "30"})
    with answering(answer, []) as agent, proxy_before(agent) as proxy:
        for method in CALLS:
            response = call(proxy, method)
            assert last_message(response) == {"jsonrpc": "2.0", "id": "q", "error": error}
            assert (response.status_code, response.headers["retry-after"]) == (status, "30")


def test_the_agents_error_in_a_stream_follows_its_events():
    events = [{"result": WORKING}, {"error": OWN_ERRORS[0]}]
    body = "".join(f"data: {json.dumps({'jsonrpc': '2.0', 'id': 1} | each)}\r\n\r\n" for each in events)
    answer = PlainTextResponse(body, media_type="text/event-stream", headers={"A2A-Extensions": "urn:x:y"})
    with answering(answer, []) as agent, proxy_before(agent) as proxy:
        for method in ("SendStreamingMessage", "message/stream"):
            response = call(proxy, method)
            assert (response.text.count("data: "), last_message(response)["error"]) == (2, OWN_ERRORS[0])
            assert response.headers["a2a-extensions"] == "urn:x:y"


@pytest.mark.parametrize("status", [401, 403, 503])
def test_an_http_error_keeps_its_status_challenge_and_body(status):
    challenge, calls = 'Bearer error="invalid_token"', []
    answer = PlainTextResponse("who?", status, {"WWW-Authenticate": challenge, "Set-Cookie": "a=b"})
    with answering(answer, calls) as agent, proxy_before(agent) as proxy:
        responses = [call(proxy, method) for method in CALLS]
    told = {(each.status_code, each.text, each.headers["www-authenticate"], *each.cookies) for each in responses}
    assert (told, len(calls)) == ({(status, "who?", challenge)}, len(CALLS))


def test_an_a2a_error_by_http_and_json_becomes_the_same_by_json_rpc():
    by_http = listening(partial(Fleet().app, binding="HTTP+JSON"))
    with by_http as agent, proxy_before(agent) as proxy, pytest.raises(TaskNotFoundError):
        ask(proxy, "get_task", GetTaskRequest(id="none"))


def test_an_agent_that_does_not_stream_is_not_made_to_seem_to():
    fleet = Fleet()
    with listening(partial(fleet.app, capabilities={})) as agent, proxy_before(agent) as proxy:
        assert (call(proxy, "SendStreamingMessage").json()["error"]["code"], fleet.heard) == (-32004, [])


@pytest.mark.parametrize("forwarded", [[], ["Authorization"]])
def test_with_a_token_only_its_holders_reach_the_agent_and_the_card_says_how(forwarded):
    fleet = Fleet()
    with (
        listening(fleet.app) as agent,
        proxy_before(Upstream(agent, forward_headers=forwarded), token="t0ken") as proxy,
    ):
        assert [call(proxy).status_code, call(proxy, Authorization="Bearer other").status_code] == [401, 401]
        assert fleet.heard == []
        send(proxy, TRIP, headers={"Authorization": "Bearer t0ken"})
        send(proxy, TRIP, headers={"Authorization": "Bearer theirs", "Semantic-Token": "t0ken"})
        card = httpx.get(f"{proxy}/.well-known/agent-card.json", trust_env=False)
    assert [each.get("authorization") for each in fleet.headers] == [None, "Bearer theirs" if forwarded else None]
    assert "t0ken" not in str(fleet.headers) and "max-age" in card.headers["cache-control"]
    (requirement,), schemes = card.json()["securityRequirements"], card.json()["securitySchemes"]
    assert set(requirement["schemes"]) == set(schemes) == {"semanticToken", *(["token"] if forwarded else [])}
    assert ("Semantic-Token" in str(schemes)) == bool(forwarded)


def test_the_agents_own_credentials_never_reach_a_caller(monkeypatch):
    monkeypatch.setenv("FLEET_KEY", "their-secret-key")
    fleet = Fleet()
    fleet.answer = "their-secret-key has expired"
    with listening(fleet.app) as agent, proxy_before(Upstream(agent, headers=["X-Api-Key: ${FLEET_KEY}"])) as proxy:
        answers = [send(proxy, TRIP, headers={"X-Api-Key": "mine"}), *stream(proxy, request(TRIP))]
    assert [contents(each) for each in answers] == [["[redacted] has expired"]] * 2
    assert [each["x-api-key"] for each in fleet.headers] == ["their-secret-key"] * 2


def test_an_answer_that_is_too_large_is_an_error(monkeypatch):
    monkeypatch.setattr(limits, "A2A_ANSWER_BYTES", 1000)
    fleet = Fleet()
    fleet.answer = "x" * 1001
    with listening(fleet.app) as agent, proxy_before(agent) as proxy:
        for streaming in (False, True):
            with pytest.raises(InvalidAgentResponseError, match="has acted"):
                stream(proxy, request(TRIP), streaming)


def test_a_stream_that_stops_early_is_an_error():
    working = '{"task": {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_WORKING"}}}'
    answer = PlainTextResponse(
        f'data: {{"jsonrpc": "2.0", "id": 1, "result": {working}}}\n\n', media_type="text/event-stream"
    )
    with answering(answer, []) as agent, proxy_before(agent) as proxy, pytest.raises(InternalError, match="stopped"):
        stream(proxy, request(TRIP))


def test_an_agent_that_has_gone_is_told():
    with ExitStack() as agent_runs, socket.socket() as deaf:
        agent = agent_runs.enter_context(listening(Fleet().app))
        with proxy_before(agent) as proxy:
            agent_runs.close()
            # The port stays ours, so that nobody else's server can answer.
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            deaf.bind(("127.0.0.1", httpx.URL(agent).port))
            with pytest.raises(InternalError, match="can't be reached"):
                send(proxy, TRIP)
        assert "does not answer" in refused("server-unavailable", Upstream, agent).detail


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (PlainTextResponse("no", 404), "HTTP 404"),
        (PlainTextResponse("<html>"), "not an A2A agent card"),
        (JSONResponse([1]), "not an A2A agent card"),
        (JSONResponse({"supportedInterfaces": [{"url": "x", "protocolBinding": "GRPC"}]}), "neither JSON-RPC"),
    ],
)
def test_an_address_without_a_usable_card_is_refused(answer, words):
    with listening(lambda _: answer) as url:
        assert words in refused("server-unavailable", Upstream, url).detail


@pytest.mark.parametrize("address", ["localhost:9999", "file:///card.json", "http://", "http://a:b", "http://ada:pw@"])
def test_a_bad_address_is_refused(address):
    assert "pw" not in str(refused("bad-argument", web_address, address))
