"""Limits that hold for a whole request."""

import asyncio
import json
import threading

import pytest

import semantic
from semantic import limits
from semantic.service import AsyncHub
from tests.serving import proposed, trip, vendor

CODES = {"title": "t", "type": "object", "properties": {"x": {"type": "string", "pattern": "^(a+)+$|b"}}}


def code(text, sender="p", receiver="q"):
    return {"performative": "inform", "sender": sender, "receiver": receiver, "content": {"type": "t", "x": text}}


@pytest.fixture
def coders(hub):
    hub.ontologies.put(json.dumps(CODES).encode(), name="t")
    for name in "pq":
        hub.agents.put(name, "t")
    return hub


def refusal(call, *args):
    with pytest.raises(semantic.SemanticError) as raised:
        call(*args)
    return raised.value.code


def test_the_copies_of_a_batch_are_counted_together(hub, monkeypatch):
    monkeypatch.setattr(limits, "COPIES_BYTES", 10 * limits.COPY_FLOOR_BYTES)
    assert refusal(hub.messages.dispatch_batch, [trip(receiver=["a", "b"])] * 6) == "too-large"
    assert hub.inboxes.read("b") == hub.rejections.recent() == []
    assert all(each["id"] for each in hub.messages.dispatch_batch([trip(receiver=["a", "b"])] * 5))


def test_a_copy_counts_as_it_is_delivered(hub, monkeypatch):
    monkeypatch.setattr(limits, "COPIES_BYTES", 20_000)
    assert hub.messages.dispatch(trip([1.5] * 100, ["a", "b"]))["status"] == "translated"
    [problem] = hub.messages.dispatch(trip([1e300] * 100, ["a", "b"]))["problems"]
    assert "copies in all" in problem["detail"]


def test_a_batch_that_spends_its_time_stores_nothing(coders, monkeypatch):
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.05)
    assert refusal(coders.messages.dispatch_batch, [code("a" * 16 + "b")] * 1000) == "too-large"
    assert coders.inboxes.read("q") == coders.rejections.recent() == []


def test_one_value_that_is_too_slow_sinks_no_other_message_of_its_batch(coders):
    verdicts = coders.messages.dispatch_batch([code("a" * 90 + "!"), code("aaa")])
    assert [each["status"] for each in verdicts] == ["rejected", "accepted"]


def test_a_check_that_is_too_slow_for_the_loop_is_redone_in_a_thread(coders, monkeypatch):
    monkeypatch.setattr("semantic.service.async_hub._SECONDS_IN_THE_LOOP", 1e-9)

    async def check():
        live = AsyncHub(coders)
        body = json.dumps(code("a" * 16 + "b")).encode()
        return [(await live.check(body, None)).receipt().status for _ in range(3)]

    assert asyncio.run(check()) == ["accepted"] * 3


def test_one_party_cannot_take_all_threads(hub):
    async def race():
        live, release = AsyncHub(hub), threading.Event()
        slow = [asyncio.create_task(live.call_in_turn("slow", release.wait, 30)) for _ in range(50)]
        await asyncio.sleep(0)
        await live.call_in_turn("other", release.set)
        return await asyncio.gather(*slow)

    assert all(asyncio.run(race()))


@pytest.fixture
def no_time(monkeypatch):
    return lambda: monkeypatch.setattr(limits, "CHECK_SECONDS", 1e-9)


def test_a_board_is_read_on_from_a_page_that_ran_out_of_time(hub, no_time):
    for key in "xyz":
        hub.boards.write("map", key, trip()["content"], agent="a")
    no_time()
    pages = [hub.boards.changes("map", agent="b")]
    while pages[-1]["more"]:
        pages.append(hub.boards.changes("map", agent="b", after=pages[-1]["cursor"]))
    assert [[(mark["key"], mark["status"]) for mark in page["marks"]] for page in pages] == [
        [(key, "translated")] for key in "xyz"
    ]


def test_so_is_a_replay(hub, no_time):
    for distance in (1, 2, 3):
        hub.messages.dispatch(trip(distance, "late"))
    hub.agents.put("late", "globex")
    no_time()
    pages = [hub.rejections.replay_all()]
    while pages[-1]["next"]:
        pages.append(hub.rejections.replay_all(after=pages[-1]["next"]))
    assert [len(page["delivered"]) for page in pages] == [1, 1, 1]
    assert [each["content"]["length"] for each in hub.inboxes.read("late")] == [1000, 2000, 3000]


def test_so_is_an_impact_report(hub, no_time):
    ids = [hub.messages.dispatch(trip(distance))["id"] for distance in (1, 2)]
    no_time()
    first = hub.traces.impact("acme", "globex", alignment=semantic.Alignment())
    second = hub.traces.impact("acme", "globex", alignment=semantic.Alignment(), before=first["next"])
    assert [each["id"] for page in (second, first) for each in page["differences"]] == ids
    assert (first["compared"], second["next"]) == (1, None)


def test_so_is_an_inbox_that_must_be_translated_again(hub, no_time):
    for distance in (1, 2):
        hub.messages.dispatch(trip(distance))
    hub.ontologies.put(vendor("globex", "journey", "length", "cm"), name="globex", replace=True)
    hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="setup", overwrite=True)
    no_time()
    [first] = hub.inboxes.read("b")
    [second] = hub.inboxes.read("b", after=first["id"])
    assert [each["content"]["length"] for each in (first, second)] == [100_000, 200_000]
