import asyncio
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from sqlalchemy import func, select

import semantic
from semantic import limits
from semantic.service import group_commit, mapping_id
from semantic.service.group_commit import GroupCommit
from semantic.service.messaging.dispatch import Submission
from semantic.store import tables
from tests.serving import proposed, trip, vendor
from tests.support import refused


def codes(verdict):
    return [problem["code"] for problem in verdict["problems"]]


def lengths(hub, agent="b"):
    return [each["content"]["length"] for each in hub.inboxes.read(agent)]


def reply(performative, **parameters):
    return {"performative": performative, "sender": "b", "receiver": "a", "conversation_id": "c", **parameters}


OPENING = trip(conversation_id="c", protocol="fipa-request")


def test_a_message_waits_in_the_receivers_words_until_it_is_acknowledged(hub):
    verdict = hub.messages.dispatch(trip(ontology="acme"))
    expected = trip(ontology="globex") | {"id": verdict["id"], "content": {"type": "journey", "length": 5000}}
    assert hub.inboxes.read("b") == hub.inboxes.read("b") == [expected]
    refused("unknown-message", hub.inboxes.acknowledge, "c", verdict["id"])
    hub.inboxes.acknowledge("b", verdict["id"], verdict["id"])
    hub.inboxes.acknowledge("b", verdict["id"])
    assert hub.inboxes.read("b") == [] and hub.agents.get("b").waiting == 0
    refused("unknown-message", hub.inboxes.acknowledge, "b", "99")


def test_what_is_rejected_or_validated_is_not_delivered(hub):
    for message, code in [
        (trip("8 kg"), "unit-mismatch"),
        (trip(float("nan")), "wrong-type"),
        (trip(receiver="c"), "unaligned-concept"),
        (trip(receiver="nobody\0"), "unknown-agent"),
        (trip(sender="nobody"), "unknown-agent"),
        (trip(x_score=[float("inf")]), "malformed-message"),
        (trip(conversation_id="c" * 257), "malformed-message"),
        (trip(receiver=list(map(str, range(100))), x_pad="x" * 10**6), "malformed-message"),
        ([], "malformed-message"),
    ]:
        assert codes(hub.messages.validate(message)) == codes(hub.messages.dispatch(message, key=repr(message)[-99:]))
        assert hub.rejections.recent()[0]["verdict"]["problems"][0]["code"] == code
    assert hub.messages.validate(trip())["status"] == "translated"
    assert [agent.waiting for agent in hub.agents.all()] == [0, 0, 0]


def test_numbers_and_text_survive_exactly(hub):
    own = {"x_big": 10**30 + 1, "x_fine": Decimal("0.12345678901234567890123"), "conversation_id": "\0\\0000𝄞"}
    hub.messages.dispatch(trip(**own) | {"content": {"type": "trip", "distance": 2**53 + 1, "note": "a\0b\u2028"}})
    [got] = hub.inboxes.read("b")
    assert got["content"] == {"type": "journey", "length": (2**53 + 1) * 1000, "note": "a\0b\u2028"}
    assert own.items() <= got.items()
    assert len(hub.conversations.get(own["conversation_id"])["messages"]) == 1
    for value in ("\ud800", {1, 2}):
        refused("malformed-message", hub.messages.dispatch, trip(x_odd=value))


def test_several_receivers_get_all_or_nothing_unless_partial(hub):
    both = trip(receiver=["b", "c"])
    verdict = hub.messages.dispatch(both)
    assert verdict["status"] == "rejected" and "id" not in verdict and lengths(hub) == []
    assert [each["status"] for each in verdict["receivers"].values()] == ["translated", "rejected"]
    assert "id" in hub.messages.dispatch(both, partial=True)
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    assert hub.messages.dispatch(both)["status"] == "translated"
    assert lengths(hub) == [5000, 5000]
    assert [(each["receiver"], each["content"]["span"]) for each in hub.inboxes.read("c")] == [("c", 500_000)]


def test_a_repeated_key_gets_the_first_answer(hub):
    first = hub.messages.dispatch(trip(), key="k")
    assert hub.messages.dispatch(dict(reversed(trip().items())), key="k") == first
    refused("key-reused", hub.messages.dispatch, trip(6), key="k")
    assert "id" in hub.messages.dispatch(reply("inform"), key="k")
    assert lengths(hub) == [5000]


def test_replicas_that_race_with_one_key_store_one_message(hub, store):
    with semantic.Hub(store) as other, ThreadPoolExecutor(8) as pool:
        sends = [(replica, str(key)) for key in range(6) for replica in (hub, other) * 2]
        ids = set(pool.map(lambda send: send[0].messages.dispatch(trip(), key=send[1])["id"], sends))
    assert len(ids) == len(lengths(hub)) == 6


def test_a_cursor_skips_nothing_while_replicas_write(hub, store):
    with semantic.Hub(store) as other, ThreadPoolExecutor(4) as pool:
        sends = [pool.submit((hub, other)[n % 2].messages.dispatch, trip(n)) for n in range(40)]
        seen, done = ["0"], False
        while not done:
            done = all(send.done() for send in sends)
            seen += [each["id"] for each in hub.inboxes.read("b", after=seen[-1])]
    assert seen[1:] == sorted(send.result()["id"] for send in sends)


@pytest.mark.parametrize("change", ["mapping", "agent"])
def test_a_verdict_that_went_stale_before_its_commit_is_not_acted_on(hub, store, change):
    judged = Submission(hub.checker.check(trip(), hub.gate_cache.snapshot()))
    assert judged.checked.passing() == ["b"]
    with semantic.Hub(store) as other:
        if change == "agent":
            other.agents.put("b", "initech")
        else:
            id = other.alignments.all()[0].id
            other.alignments.decide(id, mapping_id(proposed("acme", "globex").mappings[1]), "rejected", by="setup")
    assert hub.dispatcher.commit([judged])[0].status == "rejected"
    assert hub.inboxes.read("b") == []


def test_a_batch_keeps_its_order_and_each_message_its_own_fate(hub):
    batch = [trip(1), trip("far"), OPENING, reply("agree"), reply("agree"), trip(2)]
    verdicts = hub.messages.dispatch_batch(batch, key="k")
    assert ["id" in each for each in verdicts] == [True, False, True, True, False, True]
    assert hub.messages.dispatch_batch(batch, key="k") == verdicts
    assert lengths(hub) == [1000, 5000, 2000]
    refused("too-large", hub.messages.dispatch_batch, [None] * (limits.BATCH_MESSAGES + 1))


def test_a_full_inbox_refuses_and_drops_nothing(hub, store):
    hub.agents.put("d", "globex")
    with semantic.Hub(store, inbox_limit=2) as small:
        assert [codes(each) for each in small.messages.dispatch_batch(map(trip, (1, 2, 3)))] == [[], [], ["inbox-full"]]
        refused("inbox-full", small.messages.dispatch, trip(4, ["d", "b"]), key="k")
        assert codes(small.messages.dispatch(trip(5, ["d", "b"]), partial=True)) == ["inbox-full"]
        small.inboxes.acknowledge("b", small.inboxes.read("b")[0]["id"])
        assert "id" in small.messages.dispatch(trip(4, ["d", "b"]), key="k")
    assert (lengths(hub), lengths(hub, "d")) == ([2000, 4000], [5000, 4000])


def test_observing_records_verdicts_and_uses_up_nothing(hub):
    assert "id" not in hub.messages.dispatch(OPENING, key="k", observe=True)
    hub.messages.dispatch(trip("8 kg"), observe=True)
    assert hub.rejections.summary(observed=True)["counts"] == {"translated": 1, "rejected": 1}
    assert lengths(hub) == hub.rejections.recent() == hub.conversations.recent() == []
    refused("only-observed", hub.rejections.replay, hub.rejections.recent(observed=True)[0]["id"])
    assert "id" in hub.messages.dispatch(OPENING, key="k")


def test_rejections_are_counted_and_replayed_once(hub):
    hub.messages.dispatch(trip("8 kg"))
    hub.messages.dispatch(trip(1, "c"))
    hub.messages.dispatch(trip(2, ["b", "c"]), partial=True)
    assert hub.rejections.replay_all()["delivered"] == {}
    failures = hub.rejections.summary()["failures"]
    assert [(each["target"], each["code"], each["count"]) for each in failures] == [
        ("initech", "unaligned-concept", 2),
        ("globex", "unit-mismatch", 1),
    ]
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    replayed = hub.rejections.replay_all(target="initech")["delivered"]
    refused("already-replayed", hub.rejections.replay, next(iter(replayed)))
    assert [each["content"]["span"] for each in hub.inboxes.read("c")] == [100_000, 200_000]
    assert lengths(hub) == [2000]
    assert hub.rejections.summary()["counts"] == {"rejected": 1}


def test_only_a_delivered_message_moves_its_conversation(hub, store):
    hub.messages.dispatch(OPENING | {"content": {"type": "nothing"}})
    hub.messages.validate(OPENING)
    refused("unknown-conversation", hub.conversations.get, "c")
    hub.messages.dispatch(OPENING)
    with semantic.Hub(store) as other:
        assert codes(other.messages.validate(reply("propose"))) == ["protocol-violation"]
        assert codes(other.messages.dispatch(reply("inform", sender="c"))) == ["protocol-violation"]
        assert codes(other.messages.dispatch(reply("inform", content={"type": "nothing"}))) == ["unknown-concept"]
        assert other.conversations.get("c")["state"] == "requested"
        other.messages.dispatch(reply("inform"))
    conversation = hub.conversations.get("c")
    assert conversation["ended"] and [each["performative"] for each in conversation["messages"]] == [
        "request",
        "inform",
    ]


def test_a_receiver_that_a_partial_dispatch_missed_has_no_part(hub):
    hub.messages.dispatch(OPENING | {"receiver": ["b", "c"]}, partial=True)
    assert hub.conversations.get("c")["participants"] == {"b": "requested"}


def test_a_users_protocol_is_enforced(hub):
    moves = [{"from": "new", "by": "initiator", "performative": "inform", "to": "told"}]
    hub.protocols.put({"name": "notice", "moves": moves})
    assert codes(hub.messages.dispatch(OPENING | {"protocol": "notice"})) == ["protocol-violation"]
    assert "id" in hub.messages.dispatch(OPENING | {"protocol": "notice", "performative": "inform"})
    refused("name-taken", hub.protocols.put, {"name": "FIPA-Request", "moves": moves})


def test_free_text_goes_as_the_receiver_chose(hub):
    request = trip() | {"content": "plan a route with a length of 5 km"}
    assert codes(hub.messages.validate(request)) == ["ambiguous-content"]
    hub.agents.put("b", "globex", free_text="read")
    assert hub.messages.validate(request)["content"] == request["content"]
    hub.ontologies.put(vendor("planner", "plan_route", "length", "m"), name="planner")
    hub.agents.put("b", "planner", free_text="resolve")
    assert codes(hub.messages.dispatch(request | {"content": "bake me a cake"})) == ["ambiguous-content"]
    assert hub.messages.dispatch(request)["status"] == "translated"
    assert lengths(hub) == [5000]


def test_retention_removes_only_what_is_old_and_done_with(hub, monkeypatch):
    monkeypatch.setattr("semantic.service.retention._AT_ONCE", 2)
    hub.agents.put("d", "globex")
    sent = [trip(receiver=["b", "d"]), OPENING, *(trip(conversation_id="chat") for _ in range(3))]
    ids = [each["id"] for each in hub.messages.dispatch_batch(sent, key="k")]
    hub.messages.dispatch(trip("far"))
    hub.inboxes.acknowledge("b", *ids)
    assert hub.sweep() == 0
    assert hub.sweep(days=-1) == 4
    assert lengths(hub, "d") == [5000] and hub.rejections.recent() == []
    assert [each["id"] for each in hub.conversations.recent()] == ["c"]
    hub.inboxes.acknowledge("b", *ids)
    with hub.store.read() as connection:
        left = [connection.scalar(select(func.count()).select_from(t)) for t in (tables.deliveries, tables.answers)]
    assert left == [2, 0]


@pytest.mark.parametrize(
    ("fault", "stored", "tries"),
    [(ValueError(), [1, 3], 4), (semantic.SemanticError("store-unavailable", "gone"), [], 1)],
)
def test_one_bad_item_sinks_no_other_and_a_doubtful_commit_is_not_tried_again(fault, stored, tries):
    attempts = []

    def commit(items):
        attempts.append(items)
        if 2 in items:
            raise fault
        return items

    async def submit_together():
        group = GroupCommit(commit)
        answers = await asyncio.gather(*(group.submit([n]) for n in (1, 2, 3)), return_exceptions=True)
        await group.close()
        return answers

    assert [each[0] for each in asyncio.run(submit_together()) if each is not fault] == stored
    assert attempts[0] == [1, 2, 3] and len(attempts) == tries


def test_requests_that_the_loop_is_about_to_read_share_the_commit(monkeypatch):
    monkeypatch.setattr(group_commit, "_GATHER_SECONDS", 600)
    groups = []

    async def one_in_every_other_turn():
        group = GroupCommit(lambda items: groups.append(items) or items)
        for number in range(5):
            group.submit([number])
            await asyncio.sleep(0)
            await asyncio.sleep(0)
        await group.close()

    asyncio.run(one_in_every_other_turn())
    assert groups == [[0, 1, 2, 3, 4]]


def test_steady_arrivals_do_not_put_off_the_commit():
    async def one_in_every_turn():
        group = GroupCommit(lambda items: items)
        first = group.submit(["first"])
        while not first.done():
            group.submit(["more"])
            await asyncio.sleep(0)
        await group.close()
        return first.result()

    assert asyncio.run(asyncio.wait_for(one_in_every_turn(), 60)) == ["first"]


@pytest.mark.parametrize("number", [0.5, Decimal("0.50000000000000000001")])
def test_a_retry_may_write_its_keys_in_any_order(hub, number):
    first = hub.messages.dispatch(trip(x_notes=[{"b": number, "a": "é"}]), key="k")
    again = dict(reversed(trip(x_notes=[{"a": "é", "b": number}]).items()))
    assert first["id"] and hub.messages.dispatch(again, key="k") == first
