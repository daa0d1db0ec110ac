"""The history, restoring from it, and writes by several people."""

from dataclasses import replace

import pytest

import semantic
from semantic import Alignment, Mapping, Rules, mapping_id
from semantic.alignment_files import dump_alignment
from semantic.client import Client
from tests.serving import VENDORS, proposed, serving, trip, vendor
from tests.support import refused

TRIP, DISTANCE, NOTE = map(mapping_id, proposed("acme", "globex"))
DROP_NOTE = "- from: trip\n  to: journey\n  rules:\n    - {from: /note, drop: true}\n"
ROUND = "    - {from: /distance, to: /length, round: up}\n"


@pytest.fixture
def id(hub):
    guesses = Alignment(tuple(each.as_guess() for each in proposed("acme", "globex")))
    return hub.alignments.put("acme", "globex", guesses, by="setup", overwrite=True).id


def standing(hub):
    rows = hub.alignments.current("acme", "globex").decisions
    return {each.source.partition("#")[2]: (each.status, each.decided_by) for each in rows}


def latest(hub):
    return hub.history.read("acme", "globex")[0]


def rules(text):
    return semantic.load_rules(text.encode())


def refusal(action, *arguments, **options):
    with pytest.raises(semantic.SemanticError) as raised:
        action(*arguments, **options)
    assert raised.value.code == "would-overwrite"
    return str(raised.value)


def test_an_entry_says_who_when_why_and_what_stood_before(hub, id):
    hub.alignments.decide(id, NOTE, "accepted", by="ann")
    hub.alignments.decide(id, NOTE, "rejected", by="ann", reason="theirs is public")
    last, first, *_ = hub.history.read("acme", "globex", mapping_id=NOTE)
    assert (last.by, last.reason, last.at[-1]) == ("ann", "theirs is public", "Z")
    assert (last.summary, last.before) == ("rejected note = note (it was accepted by ann)", first.after)


def test_a_rows_history_outlives_aligning_the_other_way_round(hub, id):
    concept = proposed("acme", "globex").mappings[0]
    narrower = hub.alignments.add(id, concept.source, concept.target, "<", by="ann")
    hub.alignments.align("globex", "acme")
    [entry] = hub.history.read("globex", "acme", mapping_id=mapping_id(narrower.reversed()))
    assert entry.summary == "accepted journey > trip"
    hub.history.restore(entry.id, "undo", by="ann")
    assert standing(hub) == {}


def test_restoring_adds_entries_and_rewrites_none(hub, id):
    hub.alignments.decide(id, NOTE, "accepted", by="ann")
    accepted = latest(hub)
    hub.alignments.decide(id, NOTE, "rejected", by="bob", overwrite=True)
    before = hub.history.read("acme", "globex")
    assert "what bob did" in refusal(hub.history.restore, accepted.id, by="ann")
    assert "what bob did" in hub.history.restore(accepted.id, by="ann", dry_run=True).refusal
    assert hub.history.read("acme", "globex") == before

    [made] = hub.history.restore(accepted.id, by="cy", seen=before[0].id).entries
    assert hub.history.read("acme", "globex") == [made, *before]
    assert (made.by, standing(hub)) == ("cy", {"note": ("accepted", "ann")})
    assert hub.history.restore(accepted.id, by="cy").entries == []
    refused("unknown-entry", hub.history.restore, 10**30)


def test_a_wrong_import_is_undone_whole(hub, id):
    hub.alignments.decide(id, NOTE, "rejected", by="ann")
    hub.alignments.decide(id, TRIP, "accepted", by="bob")
    before = standing(hub)
    hub.alignments.revise(id, Alignment(proposed("acme", "globex").mappings[1:2]), by="cy", overwrite=True)
    hub.history.restore(latest(hub).id, "undo", by="ann")
    assert standing(hub) == before


def test_a_pair_goes_back_to_an_earlier_moment_with_its_rules(hub, id):
    hub.alignments.decide(id, TRIP, "accepted", by="ann")
    moment = latest(hub).id
    hub.alignments.decide(id, TRIP, "rejected", by="ann")
    hub.alignments.decide(id, NOTE, "accepted", by="ann")
    hub.rules.put("acme", "globex", rules(DROP_NOTE), by="ann")
    hub.history.restore(moment, "pair", by="ann")
    assert (standing(hub), hub.rules.get("acme", "globex")) == ({"trip": ("accepted", "ann")}, None)


def test_a_removed_ontology_comes_back_with_all_that_was_decided(hub, id):
    hub.ontologies.correct_units("acme", {"distance": "mi"})
    for row in (TRIP, DISTANCE):
        hub.alignments.decide(id, row, "accepted", by="ann")
    hub.rules.put("acme", "globex", rules(DROP_NOTE))
    verdict, before = hub.messages.validate(trip()), standing(hub)
    hub.agents.remove("a")
    hub.ontologies.remove("acme", by="bob")
    hub.history.restore(hub.history.read("acme")[0].id, "undo", by="ann")
    hub.agents.put("a", "acme")
    assert (standing(hub), hub.rules.get("acme", "globex").text) == (before, DROP_NOTE)
    assert hub.messages.validate(trip())["content"] == verdict["content"] == {"type": "journey", "length": 8046.72}
    assert hub.ontologies.info("acme").revision == 3


def test_no_path_undoes_a_decision_that_it_has_not_seen(hub, store, id):
    concept = proposed("acme", "globex").mappings[0]
    with serving(store) as http:
        at = f"/v1/alignments/{id}"
        old, row = {"If-Match": http.get(at).headers["etag"]}, f"{at}/mappings/{TRIP}"
        http.patch(row, json={"status": "accepted", "by": "ann", "reason": "same trip"}).raise_for_status()
        guess = {"status": "review", "method": "CompositeMatching", "decided_by": None, "decided_at": None}
        rejected = dump_alignment(Alignment((concept.decided("rejected", "bob"),)), "tsv")
        for headers in ({}, old):
            for answer in (
                http.patch(row, json={"status": "rejected", "by": "bob"}, headers=headers),
                http.put(f"{row}?by=bob", json=guess | {"suggested": False}, headers=headers),
                http.delete(f"{row}?by=bob", headers=headers),
                http.post(f"{at}/mappings", json={"source": concept.source, "target": concept.target, "relation": "<"}),
                http.put(f"{at}?by=bob", content=rejected, headers=headers),
            ):
                assert answer.status_code in (409, 412) and "ann did" in answer.text and "same trip" in answer.text
        assert http.patch(f"{at}/mappings/{NOTE}", json={"status": "rejected"}, headers=old).status_code == 200
        assert http.patch(row, json={"status": "rejected"}, headers={"If-Match": '"99"'}).status_code == 412
        seen = {"If-Match": http.get(at).headers["etag"]}
        assert http.patch(row, json={"status": "rejected", "by": "bob"}, headers=seen).status_code == 200


def test_agreeing_first_is_no_way_round_and_nor_is_an_older_alignments_revision(hub, id):
    seen = hub.alignments.get(id)[0].revision
    id = hub.alignments.align("acme", "globex").id
    hub.alignments.decide(id, NOTE, "accepted", by="ann")
    hub.alignments.decide(id, NOTE, "accepted", by="bob")
    assert "what ann did" in refusal(hub.alignments.decide, id, NOTE, "rejected", by="bob", if_revision=seen)


def test_two_people_without_names_are_told_apart_by_what_they_saw(hub, id):
    seen = hub.alignments.get(id)[0].revision
    hub.alignments.decide(id, NOTE, "accepted", by="admin")
    refusal(hub.alignments.decide, id, NOTE, "rejected", by="admin", if_revision=seen)
    assert hub.alignments.decide(id, NOTE, "rejected", by="admin").status == "rejected"


def test_nobody_signs_for_another_by_undoing(hub, store, id):
    forged = {"status": "accepted", "method": "ManualMappingCuration", "decided_by": "ann", "decided_at": None}
    with serving(store) as http:
        http.put(f"/v1/alignments/{id}/mappings/{NOTE}?by=bob", json=forged | {"suggested": False})
    assert standing(hub) == {"note": ("accepted", "bob")}


def test_rules_may_be_added_to_but_not_undone_unseen(hub):
    hub.rules.put("acme", "globex", rules(DROP_NOTE), by="ann")
    assert hub.rules.put("acme", "globex", rules(DROP_NOTE + ROUND), by="bob") == 2
    assert "what bob did" in refusal(hub.rules.put, "acme", "globex", rules(DROP_NOTE), by="ann", if_revision=1)
    assert "what ann did" in refusal(hub.rules.put, "acme", "globex", Rules(), by="bob")
    assert hub.rules.put("acme", "globex", rules(DROP_NOTE), by="bob") == 3
    assert hub.rules.put("acme", "globex", Rules(), by="bob", if_revision=3) == 4


def test_corrections_of_different_fields_do_not_collide(hub, store):
    more = ":height rdfs:domain :trip ; rdfs:range xsd:decimal ."
    hub.ontologies.put(vendor("acme", *VENDORS["acme"], more), name="acme", replace=True)
    with serving(store) as http, Client(str(http.base_url)) as client:
        correct = client.ontologies.correct_units
        correct("acme", {"distance": "mi"}, by="ann")
        assert "corrected distance to mi" in refusal(correct, "acme", {"height": "m"}, by="bob", if_revision=2)
        assert correct("acme", {"height": "m"}, keep_others=True, by="bob", if_revision=2).units.keys() == {
            "distance",
            "height",
        }
        refusal(client.ontologies.put, vendor("acme", *VENDORS["acme"], more), name="acme", units={"distance": "m"})
        entry = next(each for each in client.history.read("acme") if each.by == "ann")
        client.history.restore(entry.id, "undo", by="bob")
    assert hub.ontologies.info("acme").units == {"height": "m"}


def exported(hub, change=lambda text: text):
    return semantic.load_alignment(change(dump_alignment(hub.alignments.current("acme", "globex"), "json")).encode())


def test_an_old_file_is_refused_over_newer_decisions_even_ones_own(hub, id):
    hub.alignments.decide(id, NOTE, "accepted", by="ann")
    old = exported(hub)
    hub.alignments.decide(id, NOTE, "rejected", by="ann")
    assert "note = note, rejected by ann" in refusal(hub.alignments.revise, id, old, by="ann")
    shown = hub.alignments.revise(id, old, by="bob", dry_run=True)
    assert [each.summary for each in shown.changes] == ["accepted note = note, signed by ann (it was rejected by ann)"]
    assert shown.refusal and standing(hub) == {"note": ("rejected", "ann")}
    hub.history.restore(hub.history.read("acme", "globex", mapping_id=NOTE)[1].id, "undo", by="ann")
    assert "since taken back" in refusal(hub.alignments.revise, id, old, by="ann")


def test_an_edit_of_a_fresh_export_is_applied_and_signed_by_its_importer(hub, id):
    for row in (NOTE, TRIP):
        hub.alignments.decide(id, row, "accepted", by="ann")
    concept, field, note = hub.alignments.current("acme", "globex")
    hub.alignments.revise(id, Alignment((replace(concept, status="rejected"), field, note)), by="bob")
    assert standing(hub) == {"trip": ("rejected", "bob"), "note": ("accepted", "ann")}
    hub.alignments.revise(id, exported(hub, lambda text: text.replace('"accepted"', '"rejected"')), by="cy")
    assert standing(hub) == {"trip": ("rejected", "bob"), "note": ("rejected", "cy")}


def test_an_import_is_whole_or_nothing(hub, id):
    concept, *_ = proposed("acme", "globex")
    misspelt = Alignment((concept, Mapping(concept.source + "s", concept.target)))
    with pytest.raises(semantic.SemanticError, match=r"neither has the term \S+acme#trips"):
        hub.alignments.revise(id, misspelt, by="ann", overwrite=True)
    hub.rules.put("acme", "globex", rules(DROP_NOTE), by="bob")
    refusal(hub.alignments.put, "acme", "globex", Alignment((concept,)), rules=Rules(), by="ann")
    assert standing(hub) == {}


def test_a_dry_run_of_a_first_import_stores_nothing(hub, store):
    with serving(store) as http, Client(str(http.base_url)) as client:
        shown = client.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann", dry_run=True)
    assert len(shown.changes) == 3 and hub.alignments.current("acme", "initech") is None
