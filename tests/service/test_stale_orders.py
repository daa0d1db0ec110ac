"""What is past its time, or emptied out, is set aside undone; and a paused inbox hands over nothing."""

from datetime import UTC, datetime, timedelta

import pytest

from semantic.acl import read_message, write_message
from tests.serving import trip
from tests.support import message, refused, shift_clock


@pytest.fixture
def wait(monkeypatch):
    return lambda seconds: shift_clock(monkeypatch, timedelta(seconds=seconds))


def in_an_hour():
    return (datetime.now(UTC) + timedelta(hours=1)).isoformat()


def ids(hub, agent):
    return [each["id"] for each in hub.inboxes.read(agent)]


def test_a_late_order_is_set_aside_and_its_sender_is_told_once(hub, wait):
    talk = {"conversation_id": "c", "protocol": "fipa-request", "reply_with": "r"}
    order = hub.messages.dispatch(trip(reply_by=in_an_hour(), **talk))["id"]
    news = hub.messages.dispatch(trip(performative="inform", reply_by=in_an_hour()))["id"]
    assert ids(hub, "b") == [order, news]
    before = hub.conversations.get("c"), hub.costs.by_agent(), hub.costs.by_conversation()
    wait(3601)
    refused("unknown-conversation", hub.conversations.get, "c", viewer="b")
    assert [id for id, _text in hub.inboxes.page("b", "0", 1).envelopes] == ids(hub, "b") == [news]
    [notice] = hub.inboxes.read("a")
    wanted = {"performative": "failure", "sender": "semantic:service", "conversation_id": "c", "in_reply_to": "r"}
    assert notice.items() >= (wanted | {"x_message": order, "x_receiver": "b", "x_code": "deadline-passed"}).items()
    assert read_message(write_message(notice, "fipa"))["content"] == notice["content"]
    assert (hub.conversations.get("c"), hub.costs.by_agent(), hub.costs.by_conversation()) == before
    assert [each.waiting for each in hub.agents.all()] == [1, 1, 0]
    [kept] = hub.rejections.recent(code="deadline-passed")
    assert (kept["set_aside_from"], kept["message"]["content"]) == (order, trip()["content"])
    refused("stale-message", hub.rejections.replay, kept["id"])
    assert hub.sweep(-1) == 1 and hub.rejections.recent() == []


def test_a_sender_is_told_though_the_receiver_never_reads(hub, wait):
    hub.agents.put("c", "globex")
    order = hub.messages.dispatch(trip(5, ["b", "c"], reply_by=in_an_hour()))["id"]
    hub.inboxes.acknowledge("b", order)
    wait(3601)
    assert [each["x_receiver"] for each in hub.inboxes.read("a")] == ["c"]


def test_a_late_acknowledgement_settles_it(hub, wait):
    order = hub.messages.dispatch(trip(reply_by=in_an_hour()))["id"]
    wait(3601)
    assert ids(hub, "b") == []
    hub.inboxes.acknowledge("b", order, order)
    assert (hub.rejections.recent(), hub.agents.get("b").waiting) == ([], 0)


def test_a_notice_changes_no_task_and_reaches_no_successor(hub, wait):
    hub.agents.put("c", "globex")
    hub.tasks.announce("a", trip()["content"], bid="trip", by="distance", seconds=60, id="t")
    hub.messages.dispatch(message(None, "query-if", sender="c", reply_by=in_an_hour()))
    task = hub.tasks.get("t")
    assert hub.inboxes.empty("c") == 1
    hub.agents.remove("c")
    hub.agents.put("c", "globex")
    wait(3601)
    assert (len(ids(hub, "a")), ids(hub, "b"), ids(hub, "c"), hub.tasks.get("t")) == (2, [], [], task)


def test_a_maximum_age_holds_for_every_message_and_also_while_paused(hub, wait):
    hub.messages.dispatch(trip(1))
    hub.messages.dispatch(trip(2, performative="inform"))
    wait(100)
    young = hub.messages.dispatch(trip(3))["id"]
    assert hub.inboxes.pause("b").paused and ids(hub, "b") == []
    assert hub.inboxes.set_max_age("b", 50).max_age == 50
    assert [each["x_code"] for each in hub.inboxes.read("a")] == ["too-old"]
    hub.inboxes.resume("b")
    assert ids(hub, "b") == [young]
    wait(200)
    assert hub.inboxes.page("b", "0", 9).envelopes == []
    refused("bad-request", hub.inboxes.set_max_age, "b", -1)
    refused("unknown-agent", hub.inboxes.pause, "nobody")


def test_an_emptied_inbox_comes_back_only_when_asked_for(hub, monkeypatch):
    monkeypatch.setattr("semantic.limits.BATCH_BYTES", 200)
    for distance in range(5):
        hub.messages.dispatch(trip(distance, performative="inform"))
    assert (hub.inboxes.empty("b"), hub.agents.get("b").waiting, ids(hub, "a")) == (5, 0, [])
    assert hub.rejections.replay_all()["delivered"] == {}
    monkeypatch.undo()
    hub.rejections.replay_all(code="inbox-emptied")
    assert [each["content"]["length"] for each in hub.inboxes.read("b")] == [0, 1000, 2000, 3000, 4000]


def test_no_agent_takes_the_name_of_the_service(hub):
    refused("name-taken", hub.agents.put, "semantic:service", "acme")
