"""No spelling of a value takes a message past a rule's condition."""

import json

import pytest

import semantic
from tests.support import refused, turtle

from .pairs import NUMBER, TEXT, Rejected, array, by_name, gate_for, measured, outcome, record

REFUSED = Rejected({"/x": "unaligned-value"})


def rejecting(test, field):
    return gate_for(record(x=field), record(x=field), [{"reject": "no", "when": {"/x": test}}])


@pytest.mark.parametrize(
    ("test", "item", "harmless", "meant"),
    [
        ("urgent", TEXT, "calm", "urgent"),
        ({"one_of": ["urgent", "late"]}, TEXT, "calm", "late"),
        ({"matches": "^X-"}, TEXT, "A-1", "X-1"),
        ({"above": 5}, NUMBER, 5, 6),
        ({"below": "1 kg"}, measured("g"), 1000, "0.5 kg"),
    ],
)
def test_a_comparison_reaches_each_item_of_a_list(test, item, harmless, meant):
    gate = rejecting(test, array(item))
    for sent in meant, [meant], [harmless, meant]:
        assert outcome(gate, {"x": sent}) == REFUSED
    for sent in [], [harmless, harmless]:
        assert outcome(gate, {"x": sent}) == {"x": sent}


def test_a_list_is_compared_whole_with_a_list_or_a_null():
    gate = rejecting(["a", "b"], array(TEXT))
    assert [outcome(gate, {"x": sent}) for sent in (["a", "b"], ["a"])] == [REFUSED, {"x": ["a"]}]
    gate = rejecting(None, {"type": ["array", "null"]})
    assert [outcome(gate, {"x": sent}) for sent in (None, [None])] == [REFUSED, {"x": [None]}]


def rdf_gate(kinds, wanted):
    body = f":act a owl:Class . :x rdfs:domain :act ; rdfs:range :Kind . :Kind a owl:Class {kinds} ."
    source, target = turtle("a", body), turtle("b", body)
    entry = {"from": "act", "to": "act", "rules": [{"reject": "no", "when": {"/x": wanted}}]}
    return semantic.Gate(source, target, by_name(source, target), semantic.load_rules(json.dumps([entry]).encode()))


LIQUID = "https://example.org/a#liquid"


@pytest.mark.parametrize("wanted", ["liquid", LIQUID])
@pytest.mark.parametrize("sent", ["liquid", LIQUID, {"@id": LIQUID}])
def test_a_listed_individual_is_the_same_by_name_and_by_reference(sent, wanted):
    gate = rdf_gate("; owl:oneOf ( :liquid :solid )", wanted)
    assert outcome(gate, {"x": sent}) == REFUSED
    assert outcome(gate, {"x": "solid"}) == {"x": "solid"}


@pytest.mark.parametrize("sent", [LIQUID, {"@id": LIQUID}])
def test_both_forms_of_a_reference_are_the_same(sent):
    assert outcome(rdf_gate("", LIQUID), {"x": sent}) == REFUSED


def test_a_listed_value_in_another_spelling_could_never_hold():
    error = refused("bad-rules", rejecting, "on-hold", {"enum": ["ON_HOLD", "OPEN"]})
    assert '"ON_HOLD"' in error.detail


def test_a_flat_quantity_does_not_escape_a_condition_on_its_keys():
    node = record(x=record(value=NUMBER, unit=TEXT))
    gate = gate_for(node, node, [{"reject": "no", "when": {"/x/unit": "lb"}}])
    assert outcome(gate, {"x": {"value": 5, "unit": "lb"}}) == Rejected({"/x/unit": "unaligned-value"})
    assert outcome(gate, {"x": "5 lb"}).problems["/x"] == "wrong-type"
    assert outcome(gate, {"x": {"value": 5, "unit": "kg"}}) == {"x": {"value": 5, "unit": "kg"}}
