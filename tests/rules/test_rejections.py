import json

import pytest

import semantic
from semantic.pair_files import schemaless
from tests.support import refused


def pair(*rules):
    moves = [{"from": f"/{key}", "to": f"/{key}"} for key in ("items", "a", "b")]
    entry = {"from": "message", "to": "message", "rules": [*moves, *rules]}
    sides = schemaless("ours"), schemaless("theirs")
    return semantic.Pair(*sides, semantic.Alignment(), semantic.load_rules(json.dumps([entry]).encode()))


def paths(rule, content):
    return [problem.path for problem in pair({"reject": "no", **rule}).translate(content).problems]


def test_conditions_hold_together_for_one_item():
    rule = {"when": {"/items/*/kind": "liquid"}, "unless": "/items/*/sealed"}
    items = [{"kind": "solid"}, {"kind": "liquid", "sealed": True}, {"kind": "liquid"}]
    assert paths(rule, {"items": items[:2]}) == []
    assert paths(rule, {"items": items}) == ["/items/2/kind"]


def test_the_problem_gives_the_reason_and_compat_agrees():
    joined = pair({"reject": "send a", "unless": "/a"})
    [problem] = joined.translate({"b": 1}).problems
    assert (problem.code, problem.path) == ("unaligned-value", "") and problem.detail.startswith("send a")
    assert any("send a" in reason.detail for reason in joined.translator.calls.compat(["message"])[0].reasons)
    assert pair({"reject": "closed"}).translator.calls.compat(["message"])[0].passes == "never"


@pytest.mark.parametrize(
    ("content", "rejected"), [({"a": 1, "b": 1.0}, []), ({}, []), ({"a": 1, "b": 2}, ["/a"]), ({"b": 2}, ["/b"])]
)
def test_two_values_that_must_be_the_same(content, rejected):
    assert paths({"differ": ["/a", "/b"]}, content) == rejected


@pytest.mark.parametrize(("value", "rejected"), [("x,y", ["/a"]), ("xy", []), (5, [])])
def test_a_pattern_tests_text(value, rejected):
    assert paths({"when": {"/a": {"matches": "[,;]"}}}, {"a": value}) == rejected


@pytest.mark.parametrize("pattern", ["(", 5])
def test_a_bad_pattern_names_its_line(pattern):
    assert refused("bad-rules", pair, {"reject": "no", "when": {"/a": {"matches": pattern}}}).line == 1
