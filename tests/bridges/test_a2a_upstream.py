"""What reaches the upstream agent, and what a caller is told when it fails."""

import asyncio
import socket
from contextlib import ExitStack
from functools import partial

import httpx
import pytest

from tests.bridges.a2a_agents import (
    ALIGNMENT,
    SKILLS,
    Fleet,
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
from a2a.utils.errors import InternalError, InvalidAgentResponseError
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse

import semantic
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
        (PlainTextResponse("who?", 401), InternalError, "HTTP 401 Unauthorized"),
        (PlainTextResponse("busy", 503), InternalError, "HTTP 503"),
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
        (PlainTextResponse("<html>"), "no A2A agent card"),
        (JSONResponse([1]), "no A2A agent card"),
        (JSONResponse({"supportedInterfaces": [{"url": "x", "protocolBinding": "GRPC"}]}), "neither JSON-RPC"),
    ],
)
def test_an_address_without_a_usable_card_is_refused(answer, words):
    with listening(lambda _: answer) as url:
        assert words in refused("server-unavailable", Upstream, url).detail


@pytest.mark.parametrize("address", ["localhost:9999", "file:///card.json", "http://", "http://a:b", "http://ada:pw@"])
def test_a_bad_address_is_refused(address):
    assert "pw" not in str(refused("bad-argument", web_address, address))
