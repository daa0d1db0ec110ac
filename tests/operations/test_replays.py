"""A rejection may wait for days, and its sender's ontology may change meanwhile."""

import pytest

import semantic
from tests.serving import populate, proposed, trip, vendor
from tests.support import refused

IN_METRES = vendor("acme", "trip", "distance", "m")


@pytest.fixture
def hub(store):
    with semantic.Hub(store) as hub:
        populate(hub)
        yield hub


def replayed(hub, source="acme"):
    """What `c` gets once the alignment is fixed."""
    hub.alignments.put(source, "initech", proposed("acme", "initech"), by="ann")
    hub.rejections.replay_all()
    return [each["content"]["span"] for each in hub.inboxes.read("c")]


def test_kilometres_are_not_replayed_as_metres(hub):
    hub.messages.dispatch(trip(5, "c"))
    hub.ontologies.put(IN_METRES, name="acme", replace=True)
    hub.messages.dispatch(trip(7, "c"))
    assert replayed(hub) == [700]
    refused("stale-message", hub.rejections.replay, hub.rejections.recent()[-1]["id"])


def test_nor_when_the_sender_has_moved_to_another_ontology(hub):
    hub.messages.dispatch(trip(5, "c"))
    hub.ontologies.put(IN_METRES, name="acme-2")
    hub.agents.put("a", "acme-2")
    assert replayed(hub, "acme-2") == []


@pytest.mark.parametrize(("changed", "expected"), [(False, [500_000]), (True, [])])
def test_a_message_for_an_agent_that_did_not_exist_yet(hub, changed, expected):
    hub.agents.remove("c")
    hub.messages.dispatch(trip(5, "c"))
    if changed:
        hub.ontologies.put(IN_METRES, name="acme", replace=True)
    hub.agents.put("c", "initech")
    assert replayed(hub) == expected


def test_giving_a_field_the_unit_that_it_lacked_mends_a_rejection(hub):
    hub.ontologies.correct_units("acme", {"distance": None})
    hub.messages.dispatch(trip(5, "c"))
    hub.ontologies.correct_units("acme", {"distance": "km"})
    assert replayed(hub) == [500_000]


def test_a_change_to_other_terms_stops_no_replay(hub):
    hub.messages.dispatch(trip(5, "c"))
    hub.ontologies.put(vendor("acme", "trip", "distance", "km", ":more a owl:Class ."), name="acme", replace=True)
    assert replayed(hub) == [500_000]


def test_any_text_may_narrow_a_replay(hub):
    hub.messages.dispatch(trip("8 kg"))
    for member in ("source", "target", "concept", "code", "path"):
        assert hub.rejections.recent(**{member: "\0"}) == []
        assert hub.rejections.replay_all(**{member: "\0"})["undelivered"] == []
