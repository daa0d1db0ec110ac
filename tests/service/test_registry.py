import json
from dataclasses import replace

import pytest

import semantic
import semantic.matching
from semantic._util.document import Document
from semantic.alignment_files import dump_alignment
from semantic.model import Alignment, Rules, Status
from semantic.service import mapping_id
from tests.serving import VENDORS, proposed, trip, vendor
from tests.support import PREFIXES, refused

ACME = vendor("acme", *VENDORS["acme"])
IN_MILES = vendor("acme", "trip", "distance", "mi")
DROP_NOTE = b"- {from: trip, to: journey, rules: [{from: /note, drop: true}]}"


@pytest.fixture
def id(hub):
    return hub.alignments.all()[0].id


def by_name(alignment):
    return {mapping.source.partition("#")[2]: mapping for mapping in alignment}


def current(hub):
    return by_name(hub.alignments.current("acme", "globex"))


def statuses(hub):
    return {name: mapping.status for name, mapping in current(hub).items()}


def test_the_same_file_again_is_no_new_revision(hub):
    stored = hub.ontologies.put(ACME, name="acme")
    assert (stored.revision, stored.concepts, stored.fields, stored.quantities) == (1, 1, 2, 1)


def test_another_ontology_under_a_used_name_needs_replace(hub):
    refused("name-taken", hub.ontologies.put, IN_MILES, name="acme")
    refused("stale-revision", hub.ontologies.put, IN_MILES, name="acme", replace=True, if_revision=7)
    assert hub.ontologies.put(IN_MILES, name="acme", replace=True).revision == 2


def test_a_broken_file_stores_nothing(hub):
    with pytest.raises(semantic.SemanticError):
        hub.ontologies.put(ACME + b":cut :off", name="acme", replace=True)
    assert hub.ontologies.files("acme")[0].data == ACME


def test_imports_and_corrections_are_read_again_with_the_file(hub, store):
    base = f"{PREFIXES} <urn:base> a owl:Ontology . <urn:base#size> rdfs:domain <urn:base#job> ; rdfs:range xsd:int ."
    own = f"{PREFIXES} <urn:own> owl:imports <urn:base> . <urn:own#scan> a owl:Class ; rdfs:subClassOf <urn:base#job> ."
    hub.ontologies.put(own.encode(), name="own", imports=[Document("base.ttl", base.encode())], units={"size": "kB"})
    with semantic.Hub(store) as other:
        assert other.ontologies.get("own").named("scan")[0].fields[0].unit.text == "kB"
        other.ontologies.correct_units("own", {"size": "MB"})
    assert hub.ontologies.get("own").named("scan")[0].fields[0].unit.text == "MB"


def test_what_has_no_file_is_stored_as_owl(hub, store):
    schema = {"title": "wait", "type": "object", "properties": {"timeout_ms": {"type": "integer"}}}
    hub.ontologies.put(schema, name="parsed")
    hub.ontologies.put(semantic.load(ACME, name="loaded"))
    with semantic.Hub(store) as other:
        assert other.ontologies.get("parsed") == semantic.load(schema, name="parsed")
        assert other.ontologies.get("loaded") == hub.ontologies.get("acme")


def test_only_the_mappings_of_changed_terms_fall_to_review(hub):
    assert "1 of its accepted mappings" in hub.ontologies.put(IN_MILES, name="acme", replace=True).warnings[-1]
    assert statuses(hub) == {"trip": "accepted", "distance": "review", "note": "accepted"}
    verdict = hub.messages.dispatch(trip())
    assert verdict["problems"][0]["code"] == "unaligned-field"
    assert verdict["revisions"] == {"source": 2, "target": 1, "alignment": 2, "rules": None}


def test_a_change_on_the_receivers_side_counts_too(hub):
    changed = vendor("globex", *VENDORS["globex"], ':journey rdfs:comment "Now by air only." .')
    hub.ontologies.put(changed, name="globex", replace=True)
    assert statuses(hub) == {"trip": "review", "distance": "accepted", "note": "accepted"}


def test_new_terms_unsettle_no_mapping(hub):
    more = b":flight a owl:Class ; rdfs:subClassOf :trip . :seats rdfs:domain :trip ; rdfs:range xsd:int ."
    hub.ontologies.put(ACME + more, name="acme", replace=True)
    assert set(statuses(hub).values()) == {"accepted"}


def test_a_decision_on_a_changed_term_waits_for_a_person_again(hub, id):
    hub.alignments.decide(id, mapping_id(current(hub)["distance"]), "accepted", by="ann")
    hub.ontologies.put(IN_MILES, name="acme", replace=True)
    hub.alignments.align("acme", "globex")
    mapping = current(hub)["distance"]
    assert (mapping.status, mapping.decided_by) == ("review", None)
    assert "ann had accepted it" in mapping.evidence[0]


def test_decisions_survive_aligning_again_either_way_round(hub, id):
    decided = [
        hub.alignments.decide(id, mapping_id(current(hub)[name]), status, by="ann", if_revision=1)
        for name, status in (("note", "rejected"), ("trip", "accepted"))
    ]
    for pair in (("globex", "acme"), ("acme", "globex")):
        assert hub.alignments.align(*pair).id != id
        assert [current(hub)["note"], current(hub)["trip"]] == decided
    assert decided[0].decided_by == "ann" and decided[0].decided_at.endswith("Z")
    assert len(hub.alignments.all()) == 1 and not hub.alignments.get(id)[0].current
    refused("superseded", hub.alignments.decide, id, mapping_id(decided[0]), "accepted", by="bob")


def test_a_decision_is_not_passed_on_to_another_version(hub, id):
    hub.alignments.decide(id, mapping_id(current(hub)["distance"]), "accepted", by="ann")
    hub.ontologies.put(IN_MILES, name="acme-2")
    hub.alignments.align("acme-2", "globex")
    assert not any(mapping.is_decision for mapping in hub.alignments.current("acme-2", "globex"))


def align_while(hub, monkeypatch, meanwhile):
    align = semantic.matching.align
    monkeypatch.setattr(semantic.matching, "align", lambda *pair, **options: (align(*pair, **options), meanwhile())[0])
    return hub.alignments.align("acme", "globex")


def test_a_decision_made_while_the_matcher_runs_is_kept(hub, id, monkeypatch):
    note = mapping_id(current(hub)["note"])
    align_while(hub, monkeypatch, lambda: hub.alignments.decide(id, note, "rejected", by="setup"))
    assert statuses(hub)["note"] == "rejected"


def test_an_alignment_of_an_ontology_that_was_replaced_meanwhile_is_not_stored(hub, monkeypatch):
    def replace_acme():
        hub.ontologies.put(IN_MILES, name="acme", replace=True)

    refused("ontology-changed", align_while, hub, monkeypatch, replace_acme)


def test_only_what_a_person_changed_in_a_file_is_a_decision(hub, id):
    hub.alignments.decide(id, mapping_id(current(hub)["trip"]), "accepted", by="ann")
    exported = json.loads(dump_alignment(hub.alignments.get(id)[1], "json"))
    exported["mappings"][2]["status"] = "rejected"
    hub.alignments.revise(id, semantic.load_alignment(json.dumps(exported).encode()), by="bob")
    assert {name: each.decided_by for name, each in current(hub).items()} == {
        "trip": "ann",
        "distance": "setup",
        "note": "bob",
    }


def test_a_file_for_another_pair_is_refused_and_one_the_other_way_round_is_turned(hub, id):
    refused("bad-alignment", hub.alignments.revise, id, proposed("acme", "initech"), by="ann")
    hub.alignments.revise(id, proposed("globex", "acme"), by="ann")
    assert hub.messages.validate(trip())["content"] == {"type": "journey", "length": 5000}


def test_choosing_a_suggestion_or_another_relation(hub, id):
    *mappings, note = proposed("acme", "globex")
    suggesting = Alignment(tuple(mappings), suggestions=(replace(note, status=Status.REVIEW),))
    hub.alignments.revise(id, suggesting, by="ann", overwrite=True)
    assert "note" not in current(hub)
    hub.alignments.decide(id, mapping_id(note), "accepted", by="ann")
    hub.alignments.add(id, note.source, note.target, ">", by="ann")
    notes = {each.relation: each.status for each in hub.alignments.get(id)[1] if each.source == note.source}
    assert notes == {"=": "rejected", ">": "accepted"}
    refused("bad-mapping", hub.alignments.add, id, note.source, mappings[0].target, by="ann")
    refused("bad-mapping", hub.alignments.add, id, note.source, "urn:nothing", by="ann")


def test_rules_serve_one_direction_and_outlive_the_alignment(hub):
    assert hub.rules.put("acme", "globex", semantic.load_rules(DROP_NOTE)) == 1
    hub.alignments.align("globex", "acme")
    assert hub.rules.get("globex", "acme") is None
    assert hub.gate("acme", "globex").check_content({"type": "trip", "note": "x"}).content == {"type": "journey"}
    hub.rules.put("acme", "globex", Rules())
    assert hub.rules.get("acme", "globex") is None
    refused("bad-rules", hub.rules.put, "globex", "acme", semantic.load_rules(DROP_NOTE))


def test_rules_that_no_longer_fit_stop_traffic_rather_than_being_skipped(hub):
    hub.rules.put("acme", "globex", semantic.load_rules(DROP_NOTE))
    hub.ontologies.put(ACME.replace(b":note", b":remark"), name="acme", replace=True)
    assert "rules are fixed" in hub.messages.dispatch(trip())["problems"][0]["detail"]
    refused("stale-rules", hub.gate, "acme", "globex")


def test_removal_never_strands_an_agent_or_a_message(hub):
    id = hub.messages.dispatch(trip())["id"]
    refused("in-use", hub.ontologies.remove, "globex")
    refused("in-use", hub.agents.remove, "b")
    hub.inboxes.acknowledge("b", id)
    hub.tokens.create("b")
    hub.agents.remove("b")
    hub.ontologies.remove("globex")
    assert hub.alignments.all() == [] and hub.tokens.all()[0].revoked_at


@pytest.mark.parametrize("name", ["", "..", "a\0", "a\nb", "\ud800", "x" * 257])
def test_names_are_printable_and_bounded(tmp_path, name):
    with semantic.Hub(tmp_path / "store.db") as hub:
        refused("bad-name", hub.agents.put, name, "acme")
