"""What the options of a union, or the branches of a condition, say differently of one field."""

from itertools import permutations

import pytest

from .pairs import TEXT, Rejected, array, gate_for, measured, outcome, record

GRAMS = record(g=measured("g"))
KILOS, POUNDS = record(w=measured("kg"), metric=TEXT), record(w=measured("lb"), imperial=TEXT)
TO_GRAMS = [{"from": "/p/w", "to": "/g"}, {"from": "/p", "drop": True}]


def kind(tag, default):
    return record(["k"], k={"const": tag}, mode=TEXT | ({"default": default} if default else {}))


@pytest.mark.parametrize("options", [*permutations([kind("a", "live"), kind("b", "test"), kind("c", None)])])
def test_a_moved_field_has_the_default_of_its_own_option(options):
    rules = [{"from": "/p/mode", "to": "/mode"}, {"from": "/p/k", "drop": True}]
    gate = gate_for(record(p={"oneOf": options}), record(mode=TEXT | {"default": "live"}), rules)
    assert [outcome(gate, {"p": {"k": tag}}) for tag in "abc"] == [{}, {"mode": "test"}, {}]


@pytest.mark.parametrize("options", [*permutations([kind("a", "live"), kind("b", "test"), kind("c", None)])])
def test_a_default_is_sent_where_the_receivers_options_have_several(options):
    rules = [{"from": "/mode", "to": "/p/mode"}, {"from": "/k", "to": "/p/k"}]
    gate = gate_for(record(["k"], k=TEXT, mode=TEXT | {"default": "live"}), record(p={"oneOf": options}), rules)
    assert outcome(gate, {"k": "b"}) == {"p": {"k": "b", "mode": "live"}}


@pytest.mark.parametrize("options", [*permutations([KILOS, POUNDS])])
def test_a_number_that_fits_options_with_different_units_is_rejected(options):
    gate = gate_for(record(p={"anyOf": options}), GRAMS, TO_GRAMS)
    assert outcome(gate, {"p": {"w": 1}}) == Rejected({"/p/w": "ambiguous-unit"})
    assert outcome(gate, {"p": {"w": 1, "metric": ""}}) == {"g": 1000}
    assert outcome(gate, {"p": {"w": 1, "imperial": ""}}) == {"g": 453.59237}
    assert outcome(gate, {"p": {"w": "2 kg"}}) == {"g": 2000}


def test_such_a_number_is_found_at_any_depth():
    options = [record(boxes=array(each), **{name: TEXT}) for name, each in (("a", KILOS), ("b", POUNDS))]
    rules = [{"from": "/p/boxes/*/w", "to": "/all/*/g"}, {"from": "/p", "drop": True}]
    gate = gate_for(record(p={"anyOf": options}), record(all=array(GRAMS)), rules)
    assert outcome(gate, {"p": {"boxes": [{}, {"w": 1}]}}) == Rejected({"/p/boxes/1/w": "ambiguous-unit"})
    assert outcome(gate, {"p": {"boxes": [{"w": 1}], "a": ""}}) == {"all": [{"g": 1000}]}


def test_a_receiver_gets_no_number_that_it_could_read_in_two_units():
    gate = gate_for(record(p=record(w=measured("g"), metric=TEXT)), record(p={"anyOf": [KILOS, POUNDS]}))
    assert outcome(gate, {"p": {"w": 1000}}) == Rejected({"/p": "ambiguous-unit"})
    assert outcome(gate, {"p": {"w": 1000, "metric": ""}}) == {"p": {"w": 1, "metric": ""}}
    assert [each.passes for each in gate.compat()] == ["sometimes"]


IMPERIAL = {"properties": {"kind": {"const": "imperial"}}, "required": ["kind"]}
IN_POUNDS = {"properties": {"w": measured("lb")}}


@pytest.mark.parametrize(
    "condition",
    [
        {"if": IMPERIAL, "then": IN_POUNDS},
        {"if": {"not": IMPERIAL}, "else": {"allOf": [IN_POUNDS]}},
        {"allOf": [{"if": False, "else": {"if": IMPERIAL, "then": IN_POUNDS}}]},
        {"dependentSchemas": {"kind": IN_POUNDS}},
        {"if": IMPERIAL, "then": {"properties": {"w": {"description": "The weight, in pounds."}}}},
    ],
)
def test_a_unit_under_a_condition_needs_a_rule_for_each_case(condition):
    sender, sent = record(kind=TEXT, w=measured("kg")) | condition, {"kind": "imperial", "w": 1}
    move, drop = {"from": "/w", "to": "/g"}, {"from": "/kind", "drop": True}
    assert outcome(gate_for(sender, GRAMS, [move, drop]), sent) == Rejected({"/w": "ambiguous-unit"})
    stated = move | {"from_unit": "lb", "when": {"/kind": "imperial"}}
    assert outcome(gate_for(sender, GRAMS, [stated, drop]), sent) == {"g": 453.59237}


def test_a_condition_may_repeat_the_unit():
    sender = record(kind=TEXT, w=measured("lb")) | {"if": IMPERIAL, "then": IN_POUNDS}
    assert outcome(gate_for(sender, record(w=measured("g"))), {"w": 1}) == {"w": 453.59237}


def test_a_unit_deeper_under_a_condition_is_rejected():
    sender = record(kind=TEXT, p=KILOS) | {"if": IMPERIAL, "then": {"properties": {"p": IN_POUNDS}}}
    assert outcome(gate_for(sender, record(p=KILOS)), {"p": {"w": 1}}) == Rejected({"/p": "ambiguous-unit"})
