"""The client and the real service, with a proxy between them that fails as it is told to."""

import asyncio
import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from semantic.client import AsyncClient, Client
from tests.service.markets import open_market
from tests.serving import eventually, serving, trip
from tests.support import refused


@contextmanager
def proxy_before(http, faults):
    """Every request reaches the service. While there are `faults`, each replaces an answer: by a status, or by none."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = http.request(self.command, self.path, content=body, headers=dict(self.headers))
            status, content = (faults.pop(0), b"<h1>Oops</h1>") if faults else (answer.status_code, answer.content)
            if status:
                self.send_response_only(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = relay  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def faults():
    return []


@pytest.fixture
def url(hub, faults, tmp_path):
    with serving(tmp_path / "store.db") as http, proxy_before(http, faults) as url:
        yield url


@pytest.fixture
def client(url):
    with Client(url) as client:
        yield client


def test_a_message_whose_answer_is_lost_is_stored_once(client, hub, faults):
    faults += [None, 502, 504]
    sent = [client.send(trip())]
    faults += [None, 503]
    sent += client.send_batch([trip(), trip()])
    assert [each["id"] for each in hub.inboxes.read("b")] == [each.id for each in sent]
    faults += [None]
    client.acknowledge("b", *(each.id for each in sent))
    assert (faults, hub.inboxes.read("b")) == ([], [])


def test_the_async_client_makes_the_same_calls_side_by_side(url, hub, faults):
    async def converse():
        async with AsyncClient(url) as client:
            faults.extend([None, 502])
            sent = await asyncio.gather(client.send(trip(1)), client.send(trip(2)))
            return {each.id for each in sent}, [each.id async for each in client.traces.deliveries(limit=1)]

    sent, listed = asyncio.run(converse())
    assert sorted(sent) == sorted(listed) == [each["id"] for each in hub.inboxes.read("b")]


def test_the_blocking_client_works_inside_an_event_loop(client):
    async def in_a_notebook():
        return client.validate(trip()).status

    assert asyncio.run(in_a_notebook()) == "translated"


def test_a_task_whose_answer_is_lost_is_announced_once(client, hub, faults):
    open_market(hub)
    faults += [None]
    task = client.tasks.announce("manager", {"type": "ocr", "size": 1}, bid="estimate", by="duration", seconds=600)
    assert [each["conversation_id"] for each in hub.inboxes.read("mia")] == [task.id]


def test_what_is_not_safe_to_repeat_is_tried_once(client, hub, faults):
    faults += [None, 502, None]
    refused("unreachable", client.agents.create_token, "a")
    refused("unreachable", client.boards.write, "map", "k", trip()["content"], agent="a")
    refused("unreachable", client.send, trip(), observe=True)
    assert (len(hub.tokens.all()), hub.rejections.summary(observed=True)["counts"]) == (1, {"translated": 1})


def test_after_giving_up_the_same_key_finds_out_what_happened(url, client, hub, faults):
    faults += [None] * 100
    with Client(url, retry_for=0.2) as impatient:
        refused("unreachable", impatient.send, trip(), key="k")
    faults.clear()
    assert [client.send(trip(), key="k").id] == [each["id"] for each in hub.inboxes.read("b")]


def test_an_answer_from_something_else_is_a_plain_error(client, faults):
    faults += [200, 404]
    for _ in range(2):
        refused("bad-answer", client.inbox, "b")


def test_a_service_that_is_not_there():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with Client(f"http://127.0.0.1:{not_listening.getsockname()[1]}", retry_for=0.1) as client:
            refused("unreachable", client.send, trip())


def test_a_rate_limit_is_waited_out(hub, tmp_path):
    with serving(tmp_path / "store.db", rate_limit=5) as http, Client(str(http.base_url)) as client:
        client.send_batch([trip()] * 10)
        assert client.agents.create_token("a").agent == "a"
        assert 'status="429"' in eventually(lambda: (got := http.get("/metrics")).is_success and got.text)
