"""Only a confirmed row acts, and no decision is lost, in a hub and over HTTP."""

from dataclasses import replace

import pytest

import semantic
from semantic import Alignment, Status, mapping_id
from semantic.alignment_files import dump_alignment
from semantic.client import Client
from tests.serving import proposed, serving, trip, vendor
from tests.support import refused

JOURNEY = {"type": "journey", "length": 5000}


def guesses():
    """`trip` and `distance` are likely, and `note` is in doubt."""
    rows = (each.as_guess() for each in proposed("acme", "globex"))
    return Alignment(tuple(replace(each, likely=not each.source.endswith("note")) for each in rows))


@pytest.fixture
def id(hub):
    return hub.alignments.put("acme", "globex", guesses(), by="setup", overwrite=True).id


def names(mappings):
    return [each.source.partition("#")[2] for each in mappings]


def test_a_likely_row_delivers_nothing_and_the_rejection_says_how_to_confirm_it(hub, id):
    [problem] = hub.messages.dispatch(trip())["problems"]
    assert "likely mapping to journey" in problem["detail"]
    assert problem["detail"].endswith("`semantic review acme globex --operation trip`")
    assert hub.inboxes.read("b") == []


def test_likely_rows_are_accepted_in_bulk_and_taken_back(hub, id):
    accepted = hub.alignments.accept_likely(id, by="ann")
    assert names(accepted) == ["trip", "distance"]
    assert {(each.in_bulk, each.decided_by) for each in accepted} == {(True, "ann")}
    assert hub.messages.dispatch(trip())["content"] == JOURNEY
    assert hub.alignments.accept_likely(id, by="bob") == []

    hub.alignments.decide(id, mapping_id(accepted[0]), "accepted", by="ann")
    assert names(hub.alignments.take_back_bulk(id, by="ann")) == ["distance"]
    assert hub.messages.validate(trip())["problems"][0]["path"] == "/distance"
    assert names(hub.alignments.get(id)[1].likely_guesses()) == ["distance"]


def test_bulk_acceptance_leaves_what_a_person_rejected_or_put_on_hold(hub, id):
    concept, field, _ = guesses()
    hub.alignments.decide(id, mapping_id(concept), "rejected", by="ann")
    hub.alignments.decide(id, mapping_id(field), "review", by="ann")
    assert hub.alignments.accept_likely(id, by="bob") == []


def test_a_guess_on_a_term_that_has_changed_is_likely_no_more(hub, id):
    hub.ontologies.put(vendor("acme", "trip", "distance", "mi"), name="acme", replace=True)
    assert names(hub.alignments.accept_likely(id, by="ann")) == ["trip"]


def test_a_chosen_relation_acts_though_its_rival_was_rejected(hub, id):
    concept, *_ = guesses()
    hub.alignments.add(id, concept.source, concept.target, "<", by="ann")
    assert hub.gate("acme", "globex").check_content({"type": "trip"}).content == {"type": "journey"}


def test_an_upload_that_lacks_a_decision_is_refused_unless_it_saw_it(hub, id):
    hub.alignments.decide(id, mapping_id(guesses().mappings[0]), "rejected", by="ann")
    refused("would-overwrite", hub.alignments.put, "acme", "globex", guesses(), by="bob")
    refused("would-overwrite", hub.alignments.revise, id, guesses(), by="bob")
    stored, alignment = hub.alignments.get(id)
    assert alignment.mappings[0].status == "rejected"
    assert hub.alignments.revise(id, guesses(), by="bob", if_revision=stored.revision).counts["rejected"] == 0


def test_another_tools_rejection_stands_when_the_pair_is_aligned_again(hub):
    note = replace(guesses().mappings[2], status=Status.REJECTED, method="LexicalMatching")
    file = semantic.load_alignment(dump_alignment(Alignment((note,)), "tsv").encode())
    pair = map(hub.ontologies.get, ("acme", "globex"))
    alignment = semantic.align(*pair, model=None, decisions=[file]).accept_likely(by="ann")
    assert [each.status for each in alignment if each.terms == note.terms] == ["rejected"]


def test_the_routes_accept_an_operations_rows_and_say_which(hub, store, id):
    concept, field, _ = map(mapping_id, guesses())
    with serving(store) as http:
        route = f"/v1/alignments/{id}"
        assert http.post(f"{route}/accept-likely", json={"operations": ["tirp"]}).json()["code"] == "unknown-concept"
        assert http.post(f"{route}/accept-likely", json={"operations": []}).json()["changed"] == []
        assert http.post(f"{route}/accept-likely", json={"mappings": [field]}).json()["changed"] == [field]
        answer = http.post(f"{route}/accept-likely", json={"operations": ["trip"], "by": "ann"}).json()
        assert (answer["changed"], answer["counts"]["accepted"]) == ([concept], 2)
        assert http.post("/v1/messages", json=trip()).json()["content"] == JOURNEY

        older = dump_alignment(guesses(), "tsv")
        assert http.put(route, content=older).status_code == 409
        with Client(str(http.base_url)) as client:
            assert names(client.alignments.take_back_bulk(id, by="ann")) == ["trip", "distance"]
            assert names(client.alignments.accept_likely(id, by="ann", operations=["trip"])) == ["trip", "distance"]
        assert http.put(route, params={"overwrite": True}, content=older).json()["counts"]["accepted"] == 0
