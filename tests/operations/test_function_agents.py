"""Agents made of functions, against the real service."""

import asyncio
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

import pydantic
import pytest

import semantic
from semantic.client import AsyncClient, Client, Envelope, Refusal, agent, unit
from tests.serving import eventually, serving
from tests.support import refused

Metres = Annotated[float, unit("m")]


class Area(pydantic.BaseModel):
    size: Annotated[float, unit("m2")]
    remark: str | None = None


def square(side: Metres) -> Area:
    """The area of a square."""
    return Area(size=side**2)


@pytest.fixture
def url(tmp_path):
    with serving(tmp_path / "store.db") as http:
        yield str(http.base_url)


@pytest.fixture
def client(url):
    with Client(url) as client:
        yield client


@contextmanager
def running(worker, url, **options):
    thread = threading.Thread(target=worker.run, args=(url,), kwargs=options)
    thread.start()
    try:
        yield thread
    finally:
        eventually(lambda: worker.stop() or thread.join(0.1) or not thread.is_alive())


def joined(client, function, **settings):
    """The agent `w`, and `me`, who speaks its ontology."""
    worker = agent("w", retry_seconds=0, **settings)(function)
    worker.register(client)
    client.agents.put("me", "w")
    return worker


def order(concept, **fields):
    return {"performative": "request", "sender": "me", "receiver": "w", "content": {"type": concept, **fields}}


def waiting(client):
    return sum(each.waiting for each in client.agents.all())


def test_a_signature_is_an_ontology():
    worker = agent("w")(square)
    ontology = semantic.load(semantic.Document("w.json", worker.schema))
    [call], [reply] = ontology.named("square"), ontology.named("Area")
    assert [(each.name, each.required, each.unit.text) for each in call.fields] == [("side", True, "m")]
    assert (reply.fields[0].unit.text, worker(2)) == ("m2", Area(size=4))


def test_a_signature_that_says_too_little_is_refused():
    def untyped(side) -> None: ...
    def silent(side: float): ...
    def in_feet(side: Annotated[float, unit("ft")]) -> Area: ...

    refused("bad-schema", agent("w"), untyped)
    refused("bad-schema", agent("w"), silent)
    refused("bad-schema", agent("w")(square).bid, in_feet)
    refused("bad-argument", agent, square)


def test_asking_is_one_call_and_leaves_both_inboxes_empty(client, url):
    worker = joined(client, square)

    @dataclass
    class Pile:
        heights: list[float]

    @worker.also
    async def total(pile: Pile, message: Envelope) -> float:
        return sum(pile.heights) if message["sender"] == "me" else 0

    async def ask_twice():
        async with AsyncClient(url) as asker:
            contents = {"type": "square", "side": "0.003 km"}, {"type": "Pile", "heights": [1, 2.5]}
            return await asyncio.gather(*(asker.ask("me", "w", each) for each in contents))

    worker.register(client)
    with running(worker, url, token=client.agents.create_token("w").token):
        assert asyncio.run(ask_twice()) == [{"type": "Area", "size": 9}, {"type": "total_result", "result": 3.5}]
        refused("unit-mismatch", client.ask, "me", "w", {"type": "square", "side": "3 kg"})
        refused("refused", client.ask, "me", "w", {"type": "Area", "size": 1})
    assert waiting(client) == 0


def test_silence_ends_an_ask(client):
    joined(client, square)
    refused("deadline-passed", client.ask, "me", "w", {"type": "square", "side": 1}, seconds=0.1)


def test_a_refusal_is_final_and_an_error_is_tried_again_and_then_set_aside(client, url):
    tries = []

    def fragile(number: int) -> str:
        tries.append(number)
        if number == 0:
            raise Refusal("not zero")
        return f"{1 / (tries.count(1) - 1) if number == 1 else 1 / 0}"

    with running(joined(client, fragile, attempts=3), url):
        refused("refused", client.ask, "me", "w", {"type": "fragile", "number": 0})
        assert client.ask("me", "w", {"type": "fragile", "number": 1}) == "1.0"
        refused("kept-failing", client.ask, "me", "w", {"type": "fragile", "number": 2})
    [failure] = client.rejections.summary()
    assert (tries, failure.code, "ZeroDivisionError" in failure.detail) == ([0, 1, 1, 2, 2, 2], "kept-failing", True)


def test_two_processes_share_an_inbox_and_no_job_is_done_twice(client, url):
    done, together = [], threading.Barrier(2, timeout=60)

    def job(number: int) -> None:
        together.wait()
        done.append(number)

    with running(joined(client, job), url), running(joined(client, job), url):
        client.send_batch([order("job", number=number) for number in range(10)])
        eventually(lambda: len(client.inbox("me")) == 10, 90)
    assert (sorted(done), client.inbox("w")) == (list(range(10)), [])


def test_stopping_finishes_the_job_in_hand_and_takes_no_other(client, url):
    def last(number: int) -> bool:
        worker.stop()
        return True

    worker = joined(client, last)
    _first, second = client.send_batch([order("last", number=number) for number in (1, 2)])
    worker.run(url)
    assert [each["content"] for each in client.inbox("me")] == [True]
    assert [(each.message["id"], each.attempt) for each in client.leases.take("w")] == [(second.id, 1)]


def test_what_was_cancelled_or_answered_already_is_not_done(client, url):
    done = []

    def job() -> None:
        done.append(1)

    worker, talk = joined(client, job), {"protocol": "fipa-request"}
    client.send_batch([order("job") | talk | {"conversation_id": id} for id in ("cancelled", "answered")])
    client.send({"performative": "cancel", "sender": "me", "receiver": "w", "conversation_id": "cancelled"})
    client.send({"performative": "inform", "sender": "w", "receiver": "me", "conversation_id": "answered"})
    with running(worker, url):
        eventually(lambda: not client.inbox("w"))
    assert (done, client.conversation("cancelled").state) == ([], "cancelled")


def test_an_agent_can_ask_while_it_serves(client, url):
    async def double_area(side: Metres) -> Area:
        async with AsyncClient(url) as asker:
            return Area(size=2 * (await asker.ask("w", "w2", {"type": "square", "side": side}))["size"])

    worker, helper = joined(client, double_area, concurrency=2), agent("w2")(square)
    worker.also(square)
    for each in (worker, helper):
        each.register(client)
    terms = ("square", "square.side", "Area", "Area.size")
    rows = tuple(semantic.Mapping(f"urn:semantic:w#{term}", f"urn:semantic:w2#{term}") for term in terms)
    client.alignments.put("w", "w2", semantic.Alignment(rows), by="a test")
    with running(worker, url), running(helper, url):
        assert client.ask("me", "w", {"type": "double_area", "side": 3})["size"] == 18


def test_an_outdated_process_stops_and_a_vendors_own_file_is_never_replaced(client, url):
    def square(side: Annotated[float, unit("ft")]) -> None: ...

    outdated = agent("w")(square)
    joined(client, globals()["square"])
    refused("ontology-changed", outdated.run, url, token=client.agents.create_token("w").token)
    client.ontologies.put(b'{"title": "own", "type": "object", "properties": {}}', name="vendor")
    refused("name-taken", agent("vendor")(square).register, client)


def test_it_waits_for_the_service_and_comes_back_after_a_restart(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with running(agent("w", lease_seconds=2)(square), url := f"http://127.0.0.1:{port}"):
        for side in (2, 3):
            with serving(tmp_path / "store.db", port=port), Client(url) as client:
                eventually(client.agents.all)
                client.agents.put("me", "w")
                assert client.ask("me", "w", {"type": "square", "side": side})["size"] == side**2
