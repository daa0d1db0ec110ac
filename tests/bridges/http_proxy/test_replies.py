"""Replies, errors, streams and links come back in the sender's words."""

import asyncio
import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import JSONResponse, RedirectResponse, Response, StreamingResponse

from semantic import limits
from semantic.bridges.http import ProxyApp
from semantic.bridges.http.streams import Item, read_events, write_event
from tests.bridges.http_proxy.rig import (
    EVENTS,
    FLAG,
    INTEGER,
    JSON,
    LINES,
    NUMBER,
    TEXT,
    Receiver,
    api,
    array,
    content,
    operation,
    pair_of,
    parameter,
    proxied,
    record,
    running,
)
from tests.serving import client_of, eventually


def job(unit):
    return record(time=NUMBER | {"x-unit": unit}, note=TEXT, url=TEXT)


def vendor(name, base, unit, created, stream, paging):
    either = {"description": "", "content": {JSON: {"schema": job(unit)}, stream: {"schema": record(step=job(unit))}}}
    page = record(jobs=array(job(unit)), next=TEXT)
    routes = {
        "POST /jobs": operation("start", body=content(record(stream=FLAG)), **{f"_{created}": either}),
        "GET /jobs": operation("list", *paging, parameter("state", "query"), _200=content(page)),
        "GET /jobs/{id}": operation("get", parameter("id", "path", INTEGER), _200=content(job(unit))),
        "GET /file": operation("file", _200=content(TEXT | {"format": "binary"}, "image/*")),
        "POST /ping": operation("ping", **({"_200": content(record(id=TEXT))} if name == "ours" else {})),
    }
    return api(name, routes, base)


def pair(ours=EVENTS, theirs=LINES):
    their_paging = parameter("p", "query", INTEGER), parameter("cursor", "query")
    return pair_of(
        vendor("ours", "/v1", "s", 201, ours, [parameter("page", "query", INTEGER)]),
        vendor("theirs", "/api", "ms", 200, theirs, their_paging),
        "[{from: list, to: list, rules: [{from: /page, to: /p}]}]",
    )


@pytest.fixture(scope="module")
def served():
    with proxied(pair()) as both:
        yield both


@pytest.fixture
def rig(served):
    served[1].calls.clear()
    return served


def test_a_reply_has_the_senders_words_and_status(rig):
    client, receiver = rig
    receiver.answer = JSONResponse({"time": 1500}, headers={"set-cookie": "a=b", "x-request-id": "r1"})
    answer = client.post("/v1/jobs", json={})
    assert (answer.status_code, answer.json(), answer.headers["x-request-id"]) == (201, {"time": 1.5}, "r1")
    assert "set-cookie" not in answer.headers


def test_a_reply_with_no_body_and_a_file(rig):
    client, receiver = rig
    receiver.answer = Response(status_code=204)
    assert client.post("/v1/ping").json() == {}
    receiver.answer = Response(b"\x89PNG\xff", media_type="image/png")
    assert client.get("/v1/file").content == b"\x89PNG\xff"


@pytest.mark.parametrize("body", ['{"errors": [{"message": "slow down"}]}', '{"error": "slow down"}', "slow down"])
def test_the_receivers_error_keeps_its_status_wait_and_cause(rig, body):
    client, receiver = rig
    receiver.answer = Response(body, 429, {"retry-after": "7"})
    answer = client.post("/v1/jobs", json={})
    assert (answer.status_code, answer.headers["retry-after"], answer.json()["message"]) == (429, "7", "slow down")
    assert len(receiver.calls) == 1


UNUSABLE = [
    {"time": "soon"},
    Response("<html>", media_type="text/html"),
    Response(),
    Response('{"step": {}}\n', media_type=LINES),
    Response(b" " * 2000 + b"{}", media_type=JSON),
    RedirectResponse("/api/jobs", 307),
]


@pytest.mark.parametrize("answer", UNUSABLE)
def test_a_reply_that_cannot_be_translated_is_no_success_and_says_that_the_call_was_made(rig, answer, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_BYTES", 2000)
    client, receiver = rig
    receiver.answer = answer
    got = client.post("/v1/jobs", json={})
    assert (got.status_code, got.headers["x-should-retry"], got.json()["code"]) == (
        424,
        "false",
        "untranslatable-reply",
    )
    assert "call was made" in got.json()["message"]
    assert len(receiver.calls) == 1


def test_a_get_follows_a_redirect_only_on_the_receivers_host(rig):
    client, receiver = rig
    receiver.answer = lambda call: RedirectResponse("/api/jobs/2") if call.target.endswith("1") else {"time": 2000}
    assert client.get("/v1/jobs/1").json() == {"time": 2}
    with running(other := Receiver({})) as elsewhere:
        receiver.answer = RedirectResponse(elsewhere)
        answer = client.get("/v1/jobs/1")
    assert (answer.status_code, other.calls, "location" in answer.headers) == (502, [], False)


def test_a_failure_says_whether_the_call_went_out():
    async def silent(scope, receive, send):
        await receive()

    with proxied(pair(), Response(), timeout=0.3) as (client, receiver):
        receiver.answer = lambda _: silent
        answer = client.post("/v1/jobs", json={})
    assert (answer.status_code, answer.headers["x-should-retry"]) == (504, "false")
    assert "may have acted" in answer.json()["message"]
    with running(ProxyApp(pair(), receiver.url)) as url, client_of(url) as client:
        answer = client.post("/v1/jobs", json={})
    assert (answer.status_code, answer.json()["code"], "x-should-retry" in answer.headers) == (
        502,
        "unreachable",
        False,
    )


def test_a_paging_link_leads_back_in_the_senders_words(rig):
    client, receiver = rig
    link = f"{receiver.url}/api/jobs?state=a,b&p=2"
    jobs = [{"url": f"{receiver.url}/api/jobs/7", "note": link}]
    receiver.answer = JSONResponse({"jobs": jobs, "next": link}, headers={"link": f'<{link}>; rel="next"'})
    answer = client.get("/v1/jobs?state=a,b")
    assert answer.links["next"]["url"] == answer.json()["next"] == f"{client.base_url}/v1/jobs?page=2&state=a,b"
    assert answer.json()["jobs"] == [{"url": f"{client.base_url}/v1/jobs/7", "note": link}]


def test_a_link_for_which_the_sender_has_no_words_is_carried_and_cannot_be_changed(rig):
    client, receiver = rig
    receiver.answer = JSONResponse({}, headers={"link": '</api/jobs?cursor=c%261&state=a>; rel="next"'})
    link = client.get("/v1/jobs?state=a").links["next"]["url"]
    changed = link.replace("state=a", "state=b"), link.replace("semantic-page=", "semantic-page=A")
    assert [client.get(each).status_code for each in (link, *changed)] == [200, 400, 400]
    assert [call.target for call in receiver.calls] == ["/api/jobs?state=a", "/api/jobs?cursor=c%261&state=a"]


def test_a_page_on_another_host_is_an_error_when_it_is_asked_for(rig):
    client, receiver = rig
    with running(other := Receiver({})) as elsewhere:
        receiver.answer = JSONResponse({}, headers={"link": f'<{elsewhere}/more?p=2>; rel="next"'})
        answer = client.get(client.get("/v1/jobs").links["next"]["url"])
    assert (answer.status_code, other.calls, len(receiver.calls)) == (424, [], 1)


def framed(kind, item):
    return f"data: {json.dumps(item)}\r\n\r\n" if kind == EVENTS else json.dumps(item) + "\n"


def items_of(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.endswith("}"))


@pytest.mark.parametrize("ours", [EVENTS, LINES])
@pytest.mark.parametrize("theirs", [EVENTS, LINES])
def test_a_stream_is_translated_item_by_item_as_it_comes(ours, theirs):
    first_is_read = threading.Event()

    def steps():
        yield framed(theirs, {"step": {"time": 500}})
        assert first_is_read.wait(30)
        yield framed(theirs, {"step": {"time": 2000}})

    with (
        proxied(pair(ours, theirs), StreamingResponse(steps(), media_type=theirs)) as (client, _),
        client.stream("POST", "/v1/jobs", json={"stream": True}) as answer,
    ):
        items = items_of(answer.iter_lines())
        assert (next(items), answer.headers["content-type"].split(";")[0]) == ({"step": {"time": 0.5}}, ours)
        first_is_read.set()
        assert list(items) == [{"step": {"time": 2}}]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('{"step": 1}', "untranslatable-reply"),
        ('{"step"', "untranslatable-reply"),
        ('{"error": "full"}', "upstream-error"),
    ],
)
def test_a_bad_item_ends_the_stream_with_an_error(rig, line, code):
    client, receiver = rig
    receiver.answer = Response(f'{{"step": {{}}}}\n{line}\n{{"step": {{}}}}\n', media_type=LINES)
    text = client.post("/v1/jobs", json={"stream": True}).text
    first, last = items_of(text.splitlines())
    assert (first, last["error"]["code"], "event: error" in text) == ({"step": {}}, code, True)


def test_a_stream_that_breaks_off_ends_with_an_error(rig):
    async def breaking(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", LINES.encode())]})
        await send({"type": "http.response.body", "body": b'{"step": {}}\n', "more_body": True})

    client, receiver = rig
    receiver.answer = lambda _: breaking
    assert [*items_of(client.post("/v1/jobs", json={"stream": True}).text.splitlines())][-1][
        "code"
    ] == "upstream-broke-off"


def test_a_caller_that_leaves_closes_the_receivers_stream(rig):
    closed = []

    async def endless():
        try:
            yield '{"step": {}}\n'
            await asyncio.Event().wait()
        finally:
            closed.append(True)

    client, receiver = rig
    receiver.answer = StreamingResponse(endless(), media_type=LINES)
    with client.stream("POST", "/v1/jobs", json={"stream": True}) as answer:
        next(answer.iter_lines())
    assert eventually(lambda: closed)


def test_a_stream_that_is_described_as_a_list_crosses_item_by_item():
    def listed(name, unit):
        reply = {"description": "", "content": {LINES: {"itemSchema": job(unit)}}}
        return api(name, {"GET /log": operation("log", _200=reply)})

    with proxied(pair_of(listed("a", "s"), listed("b", "ms")), Response('{"time":500}', media_type=LINES)) as (
        client,
        _,
    ):
        assert client.get("/log").text == '{"time":0.5}\n'


@given(
    st.lists(
        st.builds(Item, st.text("a: é\n", max_size=5).map(str.encode), st.sampled_from([b"", b"step"])), max_size=4
    ),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.integers(1, 9),
)
def test_events_are_read_however_they_are_cut_and_their_lines_end(items, line_end, size):
    data = b"\xef\xbb\xbf" + b"".join(map(write_event, items)).replace(b"\n", line_end)

    async def chunks():
        for start in range(0, len(data), size):
            yield data[start : start + size]

    async def read():
        return [item async for item in read_events(chunks())]

    assert asyncio.run(read()) == items


@pytest.mark.parametrize(("ending", "last"), [("data: [DONE]\n\n", "data: [DONE]"), ("", "upstream-broke-off")])
def test_events_keep_their_names_and_need_the_end_mark_that_the_file_promises(ending, last):
    def marked(name, kind):
        reply = content(record(type={"enum": [kind]}), EVENTS)
        return api(name, {"GET /log": operation("log", _200=reply) | {"description": "Ends with [DONE]."}})

    rules = "[{from: log_result, to: log_result, rules: [{from: /type, to: /type, values: {tick: step}}]}]"
    events = Response(f': alive\n\nevent: tick\nid: 7\ndata: {{"type": "tick"}}\n\n{ending}', media_type=EVENTS)
    with proxied(pair_of(marked("a", "step"), marked("b", "tick"), reply_rules=rules), events) as (client, _):
        *first, final, _ = client.get("/log").text.split("\n\n")
    assert first == [":", 'event: step\nid: 7\ndata: {"type":"step"}']
    assert last in final


def test_a_reply_with_another_status_has_its_own_schema():
    def slow(name, unit, done):
        replies = {f"_{done}": content(record(note=TEXT)), "_202": content(record(wait=NUMBER | {"x-unit": unit}))}
        return api(name, {"POST /jobs": operation("start", **replies)})

    with proxied(pair_of(slow("a", "s", 201), slow("b", "ms", 200)), {"note": "n"}) as (client, receiver):
        assert client.post("/jobs").status_code == 201
        receiver.answer = JSONResponse({"wait": 500}, 202)
        answer = client.post("/jobs")
    assert (answer.status_code, answer.json()) == (202, {"wait": 0.5})
