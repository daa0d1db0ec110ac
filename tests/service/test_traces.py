"""Tracing a message, listing deliveries, and trying a change on recent traffic."""

from datetime import UTC, datetime, timedelta

import pytest

from semantic import Alignment, Rules, load_rules
from tests.serving import proposed, trip, vendor
from tests.support import message, refused, shift_clock

NOTE = load_rules(b"[{from: trip, to: journey, rules: [{to: /note, value: urgent}]}]")
BACK = message({"type": "journey", "length": 1}, sender="b", receiver="a")


def listed(hub, **filters):
    return [(each["id"], each["receiver"]) for each in hub.traces.deliveries(**filters)["deliveries"]]


def test_a_trace_has_what_was_sent_what_arrived_and_what_made_it(hub):
    hub.rules.put("acme", "globex", NOTE)
    verdict = hub.messages.dispatch(trip())
    hub.rules.put("acme", "globex", Rules())
    trace = hub.traces.get(verdict["id"])
    [delivery] = trace["deliveries"]
    assert (trace["kind"], trace["sent"], trace["ontology"], trace["revision"]) == ("message", trip(), "acme", 1)
    assert {"id": verdict["id"], **delivery["arrived"]} == hub.inboxes.read("b")[0]
    assert (delivery["changes"], delivery["alignment"]) == (verdict["changes"], verdict["alignment"])
    assert (
        delivery["revisions"] == verdict["revisions"] | {"opposite_rules": None} and verdict["revisions"]["rules"] == 1
    )
    refused("unknown-message", hub.traces.get, verdict["id"], receiver="c")
    refused("unknown-message", hub.traces.get, "17")


def test_a_trace_keeps_an_earlier_translation(hub):
    id = hub.messages.dispatch(trip())["id"]
    hub.ontologies.put(vendor("globex", "journey", "length", "cm"), name="globex", replace=True)
    hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="setup", overwrite=True)
    hub.inboxes.read("b")
    [now] = hub.traces.get(id)["deliveries"]
    assert [(each["arrived"]["content"]["length"], each["revisions"]["target"]) for each in (*now["earlier"], now)] == [
        (5000, 1),
        (500_000, 2),
    ]


def test_traces_lead_from_a_message_that_was_set_aside_to_its_replay(hub):
    first = hub.messages.dispatch(trip())["id"]
    hub.inboxes.empty("b")
    [delivery] = hub.traces.get(first)["deliveries"]
    replay = hub.rejections.replay(delivery["rejection"])["id"]
    kept = hub.traces.get(delivery["rejection"])
    assert (delivery["state"], kept["verdict"]["problems"][0]["code"]) == ("set-aside", "inbox-emptied")
    assert (kept["came_from"], kept["replayed_as"], hub.traces.get(replay)["came_from"]) == (first, replay, kept["id"])


def test_each_filter_narrows_the_deliveries(hub, monkeypatch):
    hub.agents.put("c", "globex")
    one = hub.messages.dispatch(trip(1, ["b", "c"], conversation_id="t"))["id"]
    hub.inboxes.acknowledge("b", one)
    hub.rules.put("acme", "globex", NOTE)
    shift_clock(monkeypatch, timedelta(hours=2))
    two, back = (hub.messages.dispatch(each)["id"] for each in (trip(2), BACK))
    between = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    assert listed(hub) == listed(hub, agent="a", source_revision=1) == [(back, "a"), (two, "b"), (one, "b"), (one, "c")]
    assert listed(hub, conversation="t") == listed(hub, until=between) == [(one, "b"), (one, "c")]
    assert listed(hub, rules_revision=1) == listed(hub, since=between, target="globex") == [(two, "b")]
    assert (
        listed(hub, opposite_rules_revision=1)
        == listed(hub, sender="b")
        == listed(hub, source="globex")
        == [(back, "a")]
    )
    assert (listed(hub, state="acknowledged"), listed(hub, agent="c")) == ([(one, "b")], [(one, "c")])
    assert listed(hub, alignment="other") == listed(hub, target_revision=2) == listed(hub, alignment_revision=9) == []
    pages = [hub.traces.deliveries(limit=1, before=before) for before in (None, back, two, one)]
    assert [(len(each["deliveries"]), each["next"]) for each in pages] == [(1, back), (1, two), (2, one), (0, None)]


@pytest.mark.parametrize(
    "wrong", [{"agnet": "a"}, {"since": "today"}, {"state": "lost"}, {"rules_revision": 2**40}], ids=str
)
def test_a_filter_that_cannot_be_read_is_refused(hub, wrong):
    refused("bad-request", hub.traces.deliveries, **wrong)


def test_a_change_is_tried_on_both_directions_and_on_rejections_and_stores_nothing(hub):
    only_note = trip(content={"type": "trip", "note": "hi"})
    sent, _unaffected, back = (hub.messages.dispatch(each)["id"] for each in (trip(), only_note, BACK))
    hub.messages.dispatch(trip(5, "c"))
    hub.messages.dispatch(trip("8 kg"))
    found = hub.traces.impact("acme", "globex", rules=NOTE)
    [difference] = found["differences"]
    assert (found["compared"], difference["id"]) == (4, sent)
    assert difference["after"]["content"] == difference["now"]["content"] | {"note": "urgent"}
    assert hub.rules.get("acme", "globex") is None

    no_distance = Alignment(tuple(each for each in proposed("acme", "globex") if not each.source.endswith("distance")))
    for pair in (("acme", "globex"), ("globex", "acme")):
        found = hub.traces.impact(*pair, alignment=no_distance)["differences"]
        assert [(each["id"], each["after"]["status"]) for each in found] == [(back, "rejected"), (sent, "rejected")]
    [fixed] = hub.traces.impact("acme", "initech", alignment=proposed("acme", "initech"))["differences"]
    assert (fixed["now"]["status"], fixed["after"]["content"]["span"]) == ("rejected", 500_000)

    page = hub.traces.impact("acme", "globex", rules=NOTE, limit=2)
    assert hub.traces.impact("acme", "globex", rules=NOTE, before=page["next"])["differences"] == [difference]


def test_a_trial_skips_what_means_something_else_now_and_refuses_rules_that_do_not_fit(hub):
    hub.messages.dispatch(trip())
    hub.ontologies.put(vendor("acme", "trip", "distance", "m"), name="acme", replace=True)
    assert hub.traces.impact("acme", "globex", rules=NOTE) == {
        "compared": 0,
        "skipped": 1,
        "differences": [],
        "next": None,
    }
    refused("bad-rules", hub.traces.impact, "acme", "globex", rules=load_rules(b"[{from: nothing, to: journey}]"))
