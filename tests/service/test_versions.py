"""What a new version of an ontology does to decisions, rules and corrections."""

import json

import pytest

import semantic
from semantic import Alignment, Document, Mapping, mapping_id
from tests.serving import serving
from tests.support import refused

WEIGHT, NOTE = {"type": "number"}, {"type": "string", "description": "Shown to the driver."}
IN_POUNDS = b"- {from: ship, to: ship, rules: [{from: /weight, to: /weight, from_unit: lb}]}\n- {from: ping, to: ping}"


def tools(name="ship", **fields):
    listed = [{"name": name, "inputSchema": {"properties": fields}}, {"name": "ping", "inputSchema": {}}]
    return json.dumps({"tools": listed}).encode()


FIRST = tools(weight=WEIGHT, note=NOTE)


def row(term):
    return Mapping(f"urn:semantic:shop#{term}", f"urn:semantic:depot#{term}")


@pytest.fixture
def hub(store):
    with semantic.Hub(store, matching={"model": None}) as hub:
        hub.ontologies.put(FIRST, name="shop")
        hub.ontologies.put(tools(weight=WEIGHT | {"x-unit": "kg"}, note=NOTE), name="depot")
        rows = *map(row, ("ship", "ship.weight", "ping")), row("ship.note").decided("rejected", "bob")
        hub.alignments.put("shop", "depot", Alignment(rows), by="ann")
        yield hub


def put(hub, file, **options):
    return hub.ontologies.put(file, name="shop", replace=True, **options)


def standing(hub):
    rows = hub.alignments.current("shop", "depot").decisions
    return {each.source.partition("#")[2]: (each.status, each.decided_by) for each in rows}


def verdict(hub, source="shop", target="depot", **content):
    return hub.gate(source, target).check_content({"type": "ship", **content})


def test_a_dry_run_says_all_that_the_real_one_does_and_stores_nothing(hub, store):
    new, before = tools(weight=WEIGHT | {"x-unit": "g"}, code={"type": "integer"}), standing(hub)
    with serving(store) as http:
        dry = http.put("/v1/ontologies/shop?dry_run=true", content=new).json()["changes"]
        assert (hub.ontologies.info("shop").revision, standing(hub)) == (1, before)
        real = http.put("/v1/ontologies/shop", content=new).json()["changes"]
        assert http.get("/v1/ontologies/shop/file?revision=1").content == FIRST
    for changes in (dry, real):
        named = {what: [each["name"] for each in changes[what]] for what in ("added", "removed", "changed")}
        assert named == {"added": ["ship.code"], "removed": ["ship.note"], "changed": ["ship.weight"]}
        assert [each["action"] for each in changes["entries"]] == ["reopened", "set-aside"]
    [term] = real["entries"][0]["terms"]
    assert (term["before"].get("unit"), term["after"]["unit"]) == (None, "g")


def test_every_revision_stays_readable(hub, store):
    put(hub, tools(note=NOTE))
    hub.ontologies.remove("shop")
    with semantic.Hub(store) as other:
        assert [len(other.ontologies.get("shop", each).named("ship")[0].fields) for each in (1, 2)] == [2, 1]
        refused("unknown-revision", other.ontologies.get, "shop", 3)


def test_decisions_stand_again_when_their_terms_return_unchanged(hub):
    before = standing(hub)
    put(hub, b"")
    hub.alignments.align("depot", "shop")
    assert standing(hub) == {} and len(hub.alignments.set_aside("shop", "depot")) == 4
    put(hub, tools(weight=WEIGHT | {"description": "With its pallet."}, note=NOTE))
    assert standing(hub) == before | {"ship.weight": ("review", None)}
    assert hub.alignments.set_aside("shop", "depot") == []


def test_a_changed_term_waits_until_a_person_decides_and_a_rejection_stays(hub):
    put(hub, tools(weight=WEIGHT | {"description": "With its pallet."}, note={"type": "string"}))
    for _ in range(2):
        id = hub.alignments.align("shop", "depot").id
        hub.alignments.accept_likely(id, by="cy")
    assert (standing(hub)["ship.weight"], standing(hub)["ship.note"]) == (("review", None), ("rejected", "bob"))
    [waiting] = (each for each in hub.alignments.get(id)[1] if each.source.endswith("weight"))
    assert "description: none → “With its pallet.”" in waiting.doubts[0]
    assert hub.alignments.decide(id, mapping_id(waiting), "accepted", by="cy").doubts == []


def test_a_decision_on_a_term_as_it_used_to_be_is_refused(hub):
    stored = hub.alignments.all()[0]
    put(hub, tools(weight={"type": "string"}, note=NOTE), by="cy")
    decision = stored.id, mapping_id(row("ship.weight")), "accepted"
    refused("would-overwrite", hub.alignments.decide, *decision, by="ann", if_revision=stored.revision)


def test_a_wrong_version_is_undone_with_all_that_it_did(hub):
    before = standing(hub)
    put(hub, tools(weight={"type": "string"}, remark=NOTE), by="cy")
    hub.history.restore(hub.history.read("shop")[0].id, "undo", by="ann")
    assert (standing(hub), hub.ontologies.files("shop")[0].data) == (before, FIRST)


def test_an_acceptance_that_is_restored_onto_a_changed_term_waits(hub):
    [accepted] = hub.history.read("shop", "depot", mapping_id=mapping_id(row("ship.weight")))
    put(hub, tools(weight={"type": "string"}, note=NOTE))
    hub.history.restore(accepted.id, by="ann")
    assert standing(hub)["ship.weight"] == ("review", None)


def test_a_renamed_term_is_offered_its_decisions_and_takes_none_unasked(hub):
    changes = put(hub, tools("send", weight=WEIGHT, remark=NOTE)).changes
    assert {each.name: each.after["name"] for each in changes.renamed} == {
        "ship": "send",
        "ship.weight": "weight",
        "ship.note": "remark",
    }
    hub.alignments.accept_likely(hub.alignments.align("shop", "depot").id, by="cy")
    offered = {each.source.partition("#")[2]: each for each in hub.alignments.current("shop", "depot").decisions}
    assert {offered[name].status for name in ("send", "send.weight", "send.remark")} == {"review"}
    assert "bob had rejected it" in offered["send.remark"].doubts[0]


def test_operations_that_look_alike_are_told_apart_by_their_paths(hub):
    def api(**names):
        body = {"content": {"application/json": {"schema": {"properties": {"box": {"properties": {"size": WEIGHT}}}}}}}
        paths = {f"/{path}": {"post": {"operationId": name, "requestBody": body}} for path, name in names.items()}
        return json.dumps({"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": paths}).encode()

    put(hub, api(a="send", b="fetch"))
    changes = put(hub, api(a="post_a", b="post_b")).changes
    assert changes.added == changes.removed == []
    assert {each.name: each.after["name"] for each in changes.renamed}.items() >= {
        ("send", "post_a"),
        ("fetch", "post_b"),
    }


def test_a_correction_stays_and_outlasts_its_fields_absence(hub):
    hub.ontologies.correct_units("shop", {"ship.weight": "lb"})
    hub.alignments.decide(hub.alignments.all()[0].id, mapping_id(row("ship.weight")), "accepted", by="ann")
    assert "correction of ship.weight names no field" in put(hub, tools(note=NOTE)).warnings[0]
    put(hub, FIRST)
    assert verdict(hub, weight=100).content["weight"] == 45.359237
    refused("unknown-field", put, hub, FIRST, units={"ship.height": "m"})
    assert put(hub, FIRST, reset=True).units == {}


def test_a_correction_does_not_hide_that_the_vendor_has_declared_a_unit(hub):
    hub.ontologies.correct_units("shop", {"ship.weight": "lb"})
    hub.alignments.decide(hub.alignments.all()[0].id, mapping_id(row("ship.weight")), "accepted", by="ann")
    stored = put(hub, tools(weight=WEIGHT | {"x-unit": "g"}, note=NOTE))
    assert "now declares g, but its correction to lb stays" in stored.warnings[0]
    assert verdict(hub, weight=100).status == "rejected"


def test_imports_stay_until_others_are_given(hub):
    file, common = tools(weight={"$ref": "common.json#/$defs/weight"}), json.dumps({"$defs": {"weight": WEIGHT}})
    put(hub, file, imports=[Document("common.json", common.encode())])
    assert put(hub, file + b"\n").changes.changed == []
    assert put(hub, FIRST, imports=[Document("other.json", b"{}")]).warnings[0] == "it no longer imports common.json"


def test_a_rule_on_a_changed_term_waits_in_both_directions_and_others_act(hub):
    hub.rules.put("shop", "depot", semantic.load_rules(IN_POUNDS), by="ann")
    put(hub, tools(weight=WEIGHT | {"x-unit": "g"}, note=NOTE))
    id = hub.alignments.align("shop", "depot").id
    hub.alignments.decide(id, mapping_id(row("ship.weight")), "accepted", by="ann")
    for way in (("shop", "depot"), ("depot", "shop")):
        assert "unit: none → “g”" in verdict(hub, *way, weight=100).problems[0].detail
    assert verdict(hub, type="ping").status != "rejected"

    edited_elsewhere = semantic.load_rules(b"# Pounds.\n" + IN_POUNDS)
    hub.rules.put("shop", "depot", edited_elsewhere, by="bob")
    assert verdict(hub, weight=100).status == "rejected"
    hub.rules.put("shop", "depot", edited_elsewhere, by="bob")
    assert verdict(hub, weight=100).content["weight"] == 45.359237


@pytest.mark.parametrize(
    ("vendor", "rule", "sent"),
    [
        ("depot", "to: /how, value: {wait: 30}", {}),
        ("shop", "from: /how, to: /note, encode: json", {"how": {"wait": 3}}),
    ],
)
def test_a_rule_waits_when_a_field_inside_its_value_changes(hub, vendor, rule, sent):
    def publish(words):
        how = {"type": "object", "properties": {"wait": WEIGHT | {"description": words}}}
        hub.ontologies.put(tools(note=NOTE, how=how), name=vendor, replace=True)

    publish("To connect.")
    hub.rules.put("shop", "depot", semantic.load_rules(f"- {{from: ship, to: ship, rules: [{{{rule}}}]}}".encode()))
    assert verdict(hub, **sent).status == "translated"
    publish("To finish.")
    assert "wait changed" in verdict(hub, **sent).problems[0].detail


def test_a_mapping_into_a_free_form_field_waits_when_a_field_inside_changes(hub):
    def holding(words):
        return tools(how={"type": "object", "properties": {"wait": WEIGHT | {"description": words}}})

    put(hub, holding("To connect."))
    hub.ontologies.put(tools(how={"type": "object"}), name="depot", replace=True)
    hub.alignments.put("shop", "depot", Alignment((row("ship"), row("ship.how"))), by="ann", overwrite=True)
    assert verdict(hub, how={"wait": 3}).content["how"] == {"wait": 3}
    put(hub, holding("To finish."))
    assert "changed after it was decided" in verdict(hub, how={"wait": 3}).problems[0].detail


def test_a_rule_acts_again_when_its_field_returns_unchanged(hub):
    hub.rules.put("shop", "depot", semantic.load_rules(IN_POUNDS))
    put(hub, tools(note=NOTE))
    put(hub, FIRST)
    assert verdict(hub, weight=100).content["weight"] == 45.359237


def test_a_files_acceptance_waits_once_its_term_has_changed(tmp_path):
    def side(name, note):
        return semantic.load(tools(note={"type": "string", "description": note}), name=name)

    def passes(shop):
        gate = semantic.Gate(shop, depot, semantic.load_alignment(file))
        return gate.check_content({"type": "ship", "note": "x"}).status != "rejected"

    old, new, depot, file = (
        side("shop", "Public."),
        side("shop", "Secret."),
        side("depot", "Public."),
        tmp_path / "a.tsv",
    )
    semantic.save_alignment(Alignment((row("ship"), row("ship.note"))).stamped(old, depot), file)
    assert passes(old) and not passes(new)
    again = semantic.align(new, depot, model=None, decisions=[semantic.load_alignment(file)]).accept_likely(by="ann")
    [waiting] = (each for each in again if each.source.endswith("note"))
    semantic.save_alignment(again.merged([waiting.decided("accepted", "ann")]), file)
    assert waiting.status == "review" and passes(new)
