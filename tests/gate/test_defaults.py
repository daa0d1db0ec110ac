from dataclasses import replace

import pytest

import semantic

from .pairs import INTEGER, TEXT, Rejected, array, by_name, gate_for, measured, outcome, record, tool

ON, OFF = ({"type": "boolean", "default": value} for value in (True, False))
OTHER_RULE = [{"from": "/note", "drop": True}]


@pytest.mark.parametrize("rules", [None, OTHER_RULE])
@pytest.mark.parametrize(
    ("own", "theirs", "delivered"),
    [
        (ON, OFF, {"x": True}),
        (ON, ON, {}),
        (ON, {"type": "boolean"}, {}),
        (measured("s", default=30), measured("ms", default=30), {"x": 30000}),
        (measured("s", default=30), measured("ms", default=30000), {}),
        ({"enum": ["low", "high"], "default": "low"}, {"enum": ["LOW", "HIGH"], "default": "LOW"}, {}),
        ({"enum": ["a", "b"], "default": "a"}, {"enum": ["b"], "default": "b"}, Rejected({"/x": "unaligned-value"})),
        (TEXT | {"default": None}, TEXT | {"default": "a"}, {}),
        (record(y=ON) | {"default": {}}, record(y=OFF) | {"default": {}}, {"x": {"y": True}}),
        (record(y=ON), record(y=OFF), {}),
    ],
)
def test_a_default_that_differs_counts_as_sent(own, theirs, delivered, rules):
    assert outcome(gate_for(record(x=own, note=TEXT), record(x=theirs), rules), {}) == delivered


@pytest.mark.parametrize("rules", [None, OTHER_RULE])
def test_each_nested_object_gets_it_and_the_changes_say_so(rules):
    gate = gate_for(record(items=array(record(x=ON)), note=TEXT), record(items=array(record(x=OFF))), rules)
    content = {"type": "act", "items": [{}, {"x": False}]}
    verdict = gate.check_content(content)
    assert (verdict.status, verdict.content["items"]) == ("translated", [{"x": True}, {"x": False}])
    assert [(change.path, "default" in change.detail) for change in verdict.changes] == [("/items/0/x", True)]
    assert content["items"][0] == {}


def test_rules_move_it_and_a_constant_comes_first():
    sender, receiver = record(x=ON, n=INTEGER), record(box=record(y=OFF), n=INTEGER)
    move = {"from": "/x", "to": "/box/y"}
    assert outcome(gate_for(sender, receiver, [move]), {}) == {"box": {"y": True}}
    gate = gate_for(sender, receiver, [move, {"to": "/box/y", "value": False, "when": "/n"}])
    assert (outcome(gate, {"n": 1})["box"], outcome(gate, {})["box"]) == ({"y": False}, {"y": True})
    assert outcome(gate_for(record(x=ON), record(x=OFF), [{"to": "/x", "value": False}]), {}) == {"x": False}
    assert outcome(gate_for(record(x=ON), record(x=OFF), [{"from": "/x", "drop": True}]), {}) == {}


@pytest.mark.parametrize(("theirs", "passes"), [(OFF, "never"), (ON, "sometimes")])
def test_it_is_rejected_while_the_row_waits(theirs, passes):
    source, target = tool("a", record(x=ON)), tool("b", record(x=theirs))
    concept, field = by_name(source, target)
    gate = semantic.Gate(source, target, semantic.Alignment((concept, replace(field, status="review"))))
    assert outcome(gate, {}) == (Rejected({"/x": "unaligned-field"}) if theirs is OFF else {})
    assert gate.compat()[0].passes == passes


def test_a_default_of_a_recursive_concept_ends():
    sides = [record(x=flag, next={"$ref": "#", "default": {}}) for flag in (ON, OFF)]
    assert outcome(gate_for(*sides), {"next": {}}) == {"x": True, "next": {"x": True}}
