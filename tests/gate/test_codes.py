"""Labelled codes, numbers that stand for no measurement, and units that depend on a position or key."""

import pytest

from semantic.model.legends import read_legend
from tests.gate.pairs import NUMBER, TEXT, Rejected, gate_for, measured, outcome, record

UNALIGNED = Rejected({"/x": "unaligned-value"})
STYLES = {
    "titles": lambda labels: {"oneOf": [{"const": code, "title": label} for code, label in enumerate(labels)]},
    "names": lambda labels: {
        "enum": [*range(len(labels))],
        "x-enum-varnames": [f"X_{label.upper()}" for label in labels],
    },
    "autorest": lambda labels: {
        "enum": [*range(len(labels))],
        "x-ms-enum": {"values": [{"value": code, "name": label} for code, label in enumerate(labels)]},
    },
    "prose": lambda labels: {
        "type": "integer",
        "description": ", ".join(f"{code} = {label}" for code, label in enumerate(labels)),
    },
}


def between(sent, received, rules=None):
    return gate_for(record(x=sent), record(x=received), rules)


@pytest.mark.parametrize("theirs", STYLES)
@pytest.mark.parametrize("ours", STYLES)
def test_a_code_follows_its_label(ours, theirs):
    gate = between(STYLES[ours](["idle", "charging", "docked"]), STYLES[theirs](["idle", "moving", "charging"]))
    assert [outcome(gate, {"x": code}) for code in range(3)] == [{"x": 0}, {"x": 2}, UNALIGNED]
    assert gate.compat(["act"])[0].passes == "sometimes"


def test_a_table_beats_the_labels():
    rule = {"from": "/x", "to": "/x", "values": {"0": 0, "1": 1}}
    gate = between(STYLES["titles"](["idle", "busy"]), STYLES["titles"](["busy", "idle"]), [rule])
    assert outcome(gate, {"x": 1}) == {"x": 1}


def test_a_code_passes_as_it_is_where_one_side_has_no_labels():
    assert outcome(between(STYLES["titles"](["idle", "busy"]), {"enum": [0, 1]}), {"x": 1}) == {"x": 1}


@pytest.mark.parametrize(
    "text", ["From 1 (best) to 6 (worst).", "Default: 5, maximum: 10.", "0 = off.", "1 = a, 1 = b"]
)
def test_what_is_no_legend(text):
    assert read_legend(text) == {}


@pytest.mark.parametrize(
    "words",
    [
        {"description": "-1 means no limit."},
        {"description": "Use -1 for unlimited."},
        {"description": "Negative values disable it."},
        {"anyOf": [{"minimum": 0}, {"const": -1}]},
    ],
)
def test_a_number_that_is_no_measurement_is_never_converted(words):
    seconds = measured("s", **words)
    both = between(seconds, measured("ms", **words))
    assert [outcome(both, {"x": x}) for x in (-1, 2)] == [{"x": -1}, {"x": 2000}]
    assert outcome(between(seconds, measured("ms")), {"x": -1}) == UNALIGNED


def test_a_measurement_never_arrives_as_a_special_number():
    gate = between(measured("s"), measured("ms", description="-1 means no limit."))
    assert [outcome(gate, {"x": x}) for x in (-0.001, -1)] == [UNALIGNED, {"x": -1000}]


@pytest.mark.parametrize("text", ["From -1 to 1.", "Defaults to 0.", "At least -1."])
def test_a_bound_or_default_is_a_measurement(text):
    gate = between(measured("s", description=text), measured("ms"))
    assert [outcome(gate, {"x": x}) for x in (-1, 0)] == [{"x": -1000}, {"x": 0}]


def pose(*units):
    return {"type": "array", "prefixItems": [*map(measured, units), TEXT], "items": False}


def test_each_position_of_a_tuple_has_its_unit():
    gate = between(pose("mm", "s"), pose("m", "ms"))
    assert outcome(gate, {"x": [2000, 2, "a"]}) == {"x": [2, 2000, "a"]}
    assert outcome(between(pose("mm", "s"), pose("s", "m")), {"x": [1]}) == Rejected({"/x/0": "unit-mismatch"})


def test_a_rule_reads_a_position_in_its_unit():
    rules = [{"from": "/x/1", "to": "/wait"}, {"from": "/x", "drop": True}]
    gate = gate_for(record(x=pose("mm", "s")), record(wait=measured("ms")), rules)
    assert outcome(gate, {"x": [1, 2]}) == {"wait": 2000}


def test_each_pattern_of_a_map_has_its_unit():
    def zones(warmth, length):
        return {"type": "object", "patternProperties": {"^t": measured(warmth), "^d": measured(length)}}

    gate = between(zones("degF", "km"), zones("degC", "m"))
    assert outcome(gate, {"x": {"t1": 41, "d1": 2}}) == {"x": {"t1": 5, "d1": 2000}}


def test_an_object_of_a_value_and_its_unit_is_one_quantity():
    weight = record(["value", "unit"], value=NUMBER, unit={"enum": ["g", "kg"]})
    assert outcome(between(weight, measured("kg")), {"x": {"value": 500, "unit": "g"}}) == {"x": 0.5}
    assert outcome(between(measured("kg"), weight), {"x": 2}) == {"x": {"value": 2, "unit": "kg"}}
