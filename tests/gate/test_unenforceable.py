"""Constraints that can't be enforced reject the messages that they cover, until a person waives them."""

import json

import pytest

import semantic
from semantic.model import Alignment
from semantic.ontology import export_turtle
from tests.gate.pairs import INTEGER, TEXT, Rejected, array, gate_for, outcome, record

ABSENT = {"$ref": "https://example.org/absent.json#/Thing"}
NAME = "ref:https://example.org/absent.json"


def load(schema, **options):
    return semantic.load({"tools": [{"name": "act", "inputSchema": schema}]}, name="v", **options)


def own_gate(ontology):
    return semantic.Gate(ontology, ontology, Alignment())


@pytest.mark.parametrize(
    ("schema", "name", "value", "path"),
    [
        (ABSENT, NAME, None, "/x"),
        (array(ABSENT), NAME, [1], "/x/0"),
        ({"not": ABSENT}, NAME, 1, "/x"),
        ({"anyOf": [TEXT, ABSENT]}, NAME, 1, "/x"),
        ({"additionalProperties": ABSENT}, NAME, {"k": 1}, "/x/k"),
        ({"$ref": "#/$defs/None"}, "act.x.ref", 1, "/x"),
        ({"type": "string", "pattern": "("}, "act.x.pattern", "a", "/x"),
        ({"patternProperties": {"(": {}}}, "act.x.patternProperties", {}, "/x"),
        ({"type": "number", "minimum": "3"}, "act.x.minimum", 1, "/x"),
        ({"type": "float"}, "act.x.type", 1, "/x"),
        ({"formatMinimum": "2030-01-01"}, "act.x.formatMinimum", "a", "/x"),
        ("string", "act.x.schema", 1, "/x"),
    ],
    ids=str,
)
def test_it_rejects_what_it_covers_until_it_is_waived(schema, name, value, path):
    strict, waived = load(record(x=schema, y=TEXT)), load(record(x=schema, y=TEXT), waive=[name])
    assert [f"--waive {name}" in line for line in strict.warnings] == [True]
    (problem,) = own_gate(strict).check_content({"type": "act", "x": value}).problems
    assert (problem.code, problem.path, problem.detail.endswith(f"--waive {name}")) == ("unenforceable", path, True)
    assert outcome(own_gate(strict), {"y": "a"}) == {"y": "a"}
    assert own_gate(strict).compat()[0].passes == "sometimes"
    assert (outcome(own_gate(waived), {"x": value}), waived.warnings) == ({"x": value}, ())
    for ontology in (strict, waived):
        again = semantic.load(export_turtle(ontology).encode(), name="v")
        assert (again, again.warnings) == (ontology, ontology.warnings)


@pytest.mark.parametrize("schema", [record(["x"], x=ABSENT), record(x=TEXT) | {"allOf": [ABSENT]}])
def test_compat_says_never_where_it_covers_every_message(schema):
    (report,) = own_gate(load(schema)).compat()
    assert (report.passes, report.reasons[0].code) == ("never", "unenforceable")
    assert own_gate(load(schema, waive=[NAME])).compat()[0].passes == "always"


def test_the_senders_own_rejects_nothing():
    assert outcome(gate_for(record(x=ABSENT), record(x=INTEGER)), {"x": 1}) == {"x": 1}


def test_it_covers_what_rules_build():
    receiver = record(box=record(x=INTEGER) | {"minProperties": "1"})
    gate = gate_for(record(["n"], n=INTEGER), receiver, [{"from": "/n", "to": "/box/x"}])
    assert outcome(gate, {"n": 1}) == Rejected({"/n": "unenforceable"})
    assert gate.compat(["act"])[0].passes == "never"


def test_a_parameter_that_cannot_be_read_covers_its_operation():
    api = {"openapi": "3.0.3", "paths": {"/a": {"get": {"operationId": "act", "parameters": [ABSENT]}}}}
    assert outcome(own_gate(semantic.load(api)), {}) == Rejected({"": "unenforceable"})


def test_an_unknown_name_is_an_error():
    with pytest.raises(semantic.SemanticError, match=r"act\.x\.pattern") as raised:
        load(record(x={"pattern": "("}), waive=["act.x.patern"])
    assert raised.value.code == "unknown-constraint"


def test_the_store_keeps_a_waiver(tmp_path):
    file = json.dumps(record(x=ABSENT, n=INTEGER) | {"title": "act"}).encode()
    with semantic.Hub(tmp_path / "store.db") as hub:
        assert len(hub.ontologies.put(file, name="v").warnings) == 1
        assert hub.ontologies.put(file, name="v", waive=[NAME]).revision == 2
        assert hub.ontologies.correct_units("v", {"n": "s"}).waivers == [NAME]
    with semantic.Hub(tmp_path / "store.db") as hub:
        assert outcome(own_gate(hub.ontologies.get("v")), {"x": 1}) == {"x": 1}
        assert hub.ontologies.waive("v", []).waivers == []
        assert outcome(own_gate(hub.ontologies.get("v")), {"x": 1}) == Rejected({"/x": "unenforceable"})
