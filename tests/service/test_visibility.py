"""An agent sees only its own, and one that takes an old name inherits nothing."""

import pytest

from semantic import Document, load_rules
from semantic.service.constants import HIDDEN, without_constants
from tests.serving import proposed, trip
from tests.support import message, refused


def replace_agent(hub, name):
    ontology = hub.agents.get(name).ontology
    hub.inboxes.acknowledge(name, *(each["id"] for each in hub.inboxes.read(name)))
    hub.agents.remove(name)
    hub.agents.put(name, ontology)


def say(hub, performative, sender, receiver, **parameters):
    sent = message(None, performative, sender=sender, receiver=receiver, conversation_id="t", **parameters)
    return hub.messages.dispatch(sent)


def test_using_a_conversations_id_shows_nothing_of_it(hub):
    hub.messages.dispatch(trip(conversation_id="t"))
    say(hub, "inform", "c", "c")
    view = hub.conversations.get("t", viewer="c")
    assert (view["initiator"], [each["sender"] for each in view["messages"]]) == ("c", ["c"])
    assert hub.conversations.get("t", viewer="b")["initiator"] == "a"


def test_an_outsiders_rejection_does_not_name_the_protocol(hub):
    say(hub, "request", "a", "b", protocol="fipa-request")
    [problem] = say(hub, "query-if", "c", "a", protocol="fipa-query")["problems"]
    assert "has no part" in problem["detail"] and "fipa-request" not in problem["detail"]


@pytest.mark.parametrize("name", "ab")
def test_a_successor_has_no_place_in_a_conversation(hub, name):
    say(hub, "request", "a", ["b", "c"], protocol="fipa-request")
    replace_agent(hub, name)
    # A move by others must not make it forget the removal.
    assert ("id" in say(hub, "agree", "c", "a")) == (name == "b")
    for move in (("agree", "b", "a"), ("cancel", "a", "b")):
        assert say(hub, *move)["problems"][0]["code"] == "protocol-violation"
    refused("unknown-conversation", hub.conversations.get, "t", viewer=name)
    assert hub.costs.by_agent(agent=name) == hub.costs.by_conversation(agent=name) == []


def test_a_successor_reads_only_what_came_after_it(hub):
    old = hub.messages.dispatch(trip(1, conversation_id="t"))["id"]
    replace_agent(hub, "b")
    new = hub.messages.dispatch(trip(2, conversation_id="t"))["id"]
    assert [each["id"] for each in hub.conversations.get("t", viewer="b")["messages"]] == [new]
    refused("unknown-message", hub.inboxes.acknowledge, "b", old)


@pytest.mark.parametrize("name", "ac")
def test_a_successor_gets_no_keys_or_replays(hub, name):
    first = hub.messages.dispatch(trip(), key="k")["id"]
    hub.messages.dispatch(trip(5, "c"))
    replace_agent(hub, name)
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    refused("stale-message", hub.rejections.replay, hub.rejections.recent()[0]["id"])
    assert (hub.messages.dispatch(trip(), key="k")["id"] == first) == (name == "c")


@pytest.mark.parametrize("name", "ab")
def test_a_successor_neither_reads_nor_wins_a_task(hub, name):
    terms = {"bid": "trip", "by": "distance", "seconds": 600, "id": "t"}
    hub.tasks.announce("a", trip()["content"], **terms)
    bid = {"type": "journey", "length": 3}
    assert "id" in hub.messages.dispatch(message(bid, "propose", sender="b", receiver="a", conversation_id="t"))
    replace_agent(hub, name)
    refused("unknown-task", hub.tasks.get, "t", viewer=name)
    if name == "a":
        refused("name-taken", hub.tasks.announce, "a", trip()["content"], **terms)
    assert (hub.tasks.award("t")["winner"], hub.inboxes.read(name)) == (None, [])


def test_a_limited_board_admits_only_its_agents(hub):
    content = trip()["content"]
    hub.boards.write("map", "here", content, agent="a")
    refused("unknown-agent", hub.boards.limit, "map", ["a", "typo"])
    hub.boards.limit("map", ["a", "b"])
    assert hub.boards.read("map", "here", agent="b")["status"] == "translated"
    replace_agent(hub, "b")
    assert hub.boards.get("map")["agents"] == ["a"]
    for name in "bc":
        for call, *arguments in (
            ("write", "here", content),
            ("update", "here", {}),
            ("delete", "here"),
            ("read", "here"),
            ("changes",),
        ):
            refused("forbidden", getattr(hub.boards, call), "map", *arguments, agent=name)
    hub.boards.limit("map", None)
    assert hub.boards.read("map", "here", agent="b")["status"] == "translated"


RECEIVER = """{"tools": [{"name": "pick", "inputSchema": {"type": "object", "properties": {
    "order": {"type": "string"}, "key": {"type": "string", "maxLength": 9}, "pin": {"type": "integer"}, "tag": {},
    "lines": {"type": "array", "items": {"type": "object", "properties": {"n": {}, "shop": {}}}}}}}]}"""
SENDER = """{"tools": [{"name": "pick", "inputSchema": {"type": "object", "properties": {"order": {"type": "string"},
    "lines": {"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}}}}}]}"""
RULES = """
- from: pick
  to: pick
  rules:
    - {from: /order, to: /order, beside: {tag: SECRET-3}}
    - {from: /lines/*/n, to: /lines/*/n}
    - {to: /key, value: SECRET-too-long, when: {/order: long}}
    - {to: /key, value: SECRET-1}
    - {to: /pin, value: 424242}
    - {to: /lines/*/shop, value: {id: SECRET-2}}
"""


@pytest.mark.parametrize("receiver", ["b", ["b", "c"]])
@pytest.mark.parametrize("order", ["7", "long"])
def test_a_sender_is_shown_no_constant(hub, receiver, order):
    for name, text, agents in (("shop", SENDER, "a"), ("depot", RECEIVER, "bc")):
        hub.ontologies.put(Document(f"{name}.json", text.encode()))
        for agent in agents:
            hub.agents.put(agent, name)
    hub.rules.put("shop", "depot", load_rules(RULES.encode()))
    sent = message({"type": "pick", "order": order, "lines": [{"n": 1}]}, receiver=receiver)
    for verdict in (hub.messages.dispatch(sent, key="k") for _first_and_retry in range(2)):
        shown = without_constants(verdict)
        assert "SECRET" in str(verdict) and "SECRET" not in str(shown) and "424242" not in str(shown | {"id": ""})
        assert (verdict["status"] == "rejected") == (order != "7")
    if order == "7":
        own = shown.get("receivers", {"b": shown})["b"]
        assert own["content"] == {
            "type": "pick",
            "order": "7",
            "key": HIDDEN,
            "pin": HIDDEN,
            "tag": HIDDEN,
            "lines": [{"n": 1, "shop": HIDDEN}],
        }
        assert ("/key", "set by a rule") in [(each["path"], each["detail"]) for each in own["changes"]]
