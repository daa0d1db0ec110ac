"""Limits that hold for a whole message, and not only for each value in it."""

import json

import pytest

import semantic
from semantic import limits
from semantic._util.work_budget import one_request

SLOW = {"type": "string", "pattern": "^(a+)+$|b"}


def schema(name, **properties):
    return semantic.load({"title": "record", "type": "object", "properties": properties}, name=name)


def gate_within(**properties):
    ontology = schema("own", **properties)
    return semantic.Gate(ontology, ontology, semantic.Alignment())


def array(items):
    return {"type": "array", "items": items}


def tagged(number):
    properties = {"kind": {"const": f"v{number}"}, "size": {"type": "number"}}
    return {"type": "object", "required": ["kind"], "properties": properties}


def untagged(number):
    return {"type": "object", "required": [f"k{number}"], "properties": {f"k{number}": {"type": "number"}}}


@pytest.mark.parametrize(
    ("items", "value"),
    [
        pytest.param(SLOW, "a" * 16 + "b", id="pattern"),
        pytest.param({"not": {"not": SLOW}}, "a" * 16 + "b", id="validator"),
        pytest.param({"oneOf": [untagged(number) for number in range(50)]}, {"k49": 1}, id="union"),
    ],
)
def test_many_slow_values_share_one_limit(items, value, monkeypatch):
    gate = gate_within(values=array(items))
    assert gate.check_fields("record", {"values": [value]}).status == "accepted"
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CHECK_SECONDS", 0.05)
        verdict = gate.check_fields("record", {"values": [value] * 100_000})
    assert any("send fewer values" in problem.detail for problem in verdict.problems)
    assert gate.check_fields("record", {"values": [value]}).status == "accepted"


def test_the_messages_of_one_request_share_it_too():
    gate = gate_within(value=SLOW)
    with one_request(0.05) as budget:
        verdicts = (gate.check_fields("record", {"value": "a" * 16 + "b"}) for _ in range(100_000))
        assert any(verdict.problems for verdict in verdicts)
    assert budget.timed_out


def test_a_tagged_union_compiles_only_the_options_that_are_used():
    gate = gate_within(values=array({"oneOf": [tagged(number) for number in range(300)]}))
    assert gate.check_fields("record", {"values": [{"kind": "v299", "size": 1}] * 100}).status == "accepted"
    assert len(gate._planner.compiler._steps) < 50
    [problem] = gate.check_fields("record", {"values": [{"kind": "v7", "size": "big"}]}).problems
    assert (problem.code, problem.path) == ("wrong-type", "/values/0/size")
    assert gate.check_fields("record", {"values": [{"kind": "none"}]}).problems[0].path == "/values/0/kind"
    assert [each.passes for each in gate.compat()] == ["always"]
    assert len(gate._planner.compiler._steps) < 300 * 20


def test_an_option_without_the_tag_still_counts():
    gate = gate_within(value={"oneOf": [tagged(1), tagged(2), {"type": "object", "required": ["size"]}]})
    assert gate.check_fields("record", {"value": {"kind": "v1"}}).status == "accepted"
    assert "fits several" in gate.check_fields("record", {"value": {"kind": "v1", "size": 1}}).problems[0].detail


def test_numbers_that_swell_are_rejected():
    gate = gate_within(values=array({"type": "number"}))
    assert gate.check_fields("record", {"values": [1e300] * 1000}).status == "accepted"
    [problem] = gate.check_fields("record", {"values": [1e300] * 30_000}).problems
    assert (problem.code, problem.path) == ("out-of-range", "") and "8 MiB" in problem.detail


def test_a_table_cannot_blow_a_message_up(tmp_path):
    ours, theirs = (schema(name, values=array({"type": "string"})) for name in ("ours", "theirs"))
    rule = {"from": "/values/*", "to": "/values/*", "values": {"a": "x" * 100_000}}
    (tmp_path / "rules.yaml").write_text(json.dumps([{"from": "record", "to": "record", "rules": [rule]}]))
    gate = semantic.Gate(ours, theirs, semantic.Alignment(), semantic.load_rules(tmp_path / "rules.yaml"))
    assert gate.check_fields("record", {"values": ["a"] * 20}).status == "translated"
    assert "8 MiB" in gate.check_fields("record", {"values": ["a"] * 100}).problems[0].detail


def test_a_written_verdict_counts_the_changes_past_the_limit():
    verdict = semantic.Verdict("translated", {}, [semantic.Change("/a", "b")] * (limits.CHANGES + 5))
    listed = verdict.to_dict()["changes"]
    assert (len(listed), listed[-1]["detail"]) == (limits.CHANGES + 1, "and 5 more changes")
