"""A label names another unit on arrival only where each of its numbers was converted."""

import pytest

from tests.gate.pairs import NUMBER, TEXT, Rejected, gate_for, outcome, record

MISMATCH = Rejected({"/unit": "unit-mismatch"})
TABLE = [{"from": "/unit", "to": "/unit", "values": {"in": "cm"}}]
CONSTANT = [{"from": "/unit", "drop": True}, {"to": "/unit", "value": "cm"}]


def converting(name, **how):
    return {"from": f"/{name}", "to": f"/{name}", **(how or {"from_unit": "in", "to_unit": "cm"})}


def gate(rules, *others, label=TEXT):
    fields = record(unit=label, width=NUMBER, **dict.fromkeys(others, NUMBER))
    return gate_for(fields, fields, rules)


@pytest.mark.parametrize("label", [TEXT, {"enum": ["cm", "in"]}])
@pytest.mark.parametrize("relabelling", [TABLE, CONSTANT])
@pytest.mark.parametrize("how", [{}, {"scale": 2.54}, {"compute": "width * 2.54"}])
def test_one_converted_number_does_not_answer_for_another(label, relabelling, how):
    half = gate([converting("width", **how), *relabelling], "height", label=label)
    assert outcome(half, {"width": 1, "height": 1, "unit": "in"}) == MISMATCH
    assert outcome(half, {"height": 1, "unit": "in"}) == MISMATCH
    assert outcome(half, {"width": 1, "unit": "in"}) == {"width": 2.54, "unit": "cm"}
    assert any("height would not be converted" in each.detail for each in half.compat()[0].reasons)


@pytest.mark.parametrize(
    ("name", "rule", "arrives"),
    [
        ("height", converting("height"), {"height": 2.54}),
        ("height", {"from": "/height", "drop": True}, {}),
        ("layers", converting("layers", scale=1), {"layers": 1}),
        ("sensor_id", None, {"sensor_id": 1}),
        ("weight", None, {"weight": 1}),
    ],
)
def test_a_number_that_is_settled_or_measures_something_else_passes(name, rule, arrives):
    whole = gate([converting("width"), *TABLE, *filter(None, [rule])], name)
    assert outcome(whole, {"width": 1, name: 1, "unit": "in"}) == {"width": 2.54, "unit": "cm", **arrives}


def test_a_constant_in_place_of_a_label_passes_the_numbers_that_are_in_its_unit():
    assert outcome(gate(CONSTANT), {"width": 1, "unit": "cm"}) == {"width": 1, "unit": "cm"}
    assert outcome(gate(CONSTANT), {"width": 1, "unit": "in"}) == MISMATCH


def test_a_label_that_names_its_numbers_covers_those_alone():
    fields = record(depth_unit=TEXT, min_depth=NUMBER, max_depth=NUMBER, width=NUMBER)
    named = gate_for(fields, fields, [converting("min_depth"), converting("depth_unit", values={"in": "cm"})])
    sent = {"min_depth": 1, "width": 1, "depth_unit": "in"}
    assert outcome(named, sent) == {"min_depth": 2.54, "width": 1, "depth_unit": "cm"}
    assert outcome(named, sent | {"max_depth": 1}) == Rejected({"/depth_unit": "unit-mismatch"})
