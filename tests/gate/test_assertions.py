"""The keywords that a validator checks, on the finished content and at the sender's paths."""

from decimal import Decimal

import pytest

import semantic
from semantic._util.json_codec import write_json
from semantic.model import Alignment
from semantic.ontology import example_content
from tests.gate.pairs import INTEGER, NUMBER, TEXT, Rejected, array, gate_for, measured, outcome, record

DRAFT_7, DRAFT_2019 = "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema"


def gate_of(schema):
    """For a file whose root is the field `x`."""
    tool = {"name": "act", "inputSchema": record(x={"$ref": "x.json"})}
    file = semantic.Document("x.json", write_json(schema).encode())
    ontology = semantic.load({"tools": [tool]}, imports=[file])
    assert ontology.warnings == ()
    return semantic.Gate(ontology, ontology, Alignment())


def tree(anchor, reference):
    """Only by a dynamic reference are the children closed too."""
    loose = {
        "$id": "loose",
        **anchor,
        "type": "object",
        "properties": {"child": reference},
        "additionalProperties": True,
    }
    return {"$id": "https://example.org/strict", **anchor, "$ref": "loose", "maxProperties": 1, "$defs": {"t": loose}}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid", "problems"),
    [
        ({"not": {"type": "null"}}, 1, None, {"/x": "wrong-type"}),
        ({"if": {"minimum": 5}, "then": {"multipleOf": 0.1}}, 5.3, 5.35, {"/x": "out-of-range"}),
        ({"not": {"maximum": 10**30}}, 10**30 + 1, Decimal("1e30"), {"/x": "out-of-range"}),
        ({"dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}, {"/x/b": "missing-field"}),
        ({"$schema": DRAFT_7, "dependencies": {"a": False}}, {"b": 1}, {"a": 1}, {"/x": "out-of-range"}),
        ({"propertyNames": {"pattern": r"^\w$"}}, {"a": 1}, {"é": 1}, {"/x/é": "unknown-field"}),
        ({"patternProperties": {"^.$": False, "^(?!a)": TEXT}}, {"\r": "a"}, {"bb": 1}, {"/x/bb": "wrong-type"}),
        ({"contains": TEXT, "maxContains": 1}, ["a", 1], ["a", "b"], {"/x": "out-of-range"}),
        ({"$schema": DRAFT_7, "contains": TEXT, "minContains": 0}, ["a"], [], {"/x": "out-of-range"}),
        ({"prefixItems": [TEXT, NUMBER]}, ["a", 1], ["a", "b"], {"/x/1": "wrong-type"}),
        (
            {"$schema": DRAFT_7, "items": [TEXT], "additionalItems": NUMBER},
            ["a", 1],
            ["a", "b"],
            {"/x/1": "wrong-type"},
        ),
        ({"prefixItems": [TEXT], "unevaluatedItems": False}, ["a"], ["a", 1], {"/x": "out-of-range"}),
        ({"enum": [[1], 2]}, [1.0], [True], {"/x": "out-of-range"}),
        ({"format": "json-pointer"}, "/a", "a", {"/x": "wrong-type"}),
        ({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": 1}, {"a": 1, "b": 1}, {"/x": "wrong-type"}),
        ({"anyOf": [INTEGER, array({"$ref": "#"})]}, [[1]], [[{}]], {"/x/0/0": "wrong-type"}),
        ({"properties": {"a": TEXT}}, "no object", {"a": 1}, {"/x/a": "wrong-type"}),
        (
            tree({"$dynamicAnchor": "node"}, {"$dynamicRef": "#node"}),
            {"child": {"a": 1}},
            {"child": {"a": 1, "b": 2}},
            {"/x/child": "out-of-range"},
        ),
        (
            {"$schema": DRAFT_2019, **tree({"$recursiveAnchor": True}, {"$recursiveRef": "#"})},
            {"child": {"a": 1}},
            {"child": {"a": 1, "b": 2}},
            {"/x/child": "out-of-range"},
        ),
        (
            {"$schema": DRAFT_7, "not": {"$ref": "#/definitions/n", "minimum": 5}, "definitions": {"n": INTEGER}},
            "a",
            1,
            {"/x": "out-of-range"},
        ),
    ],
    ids=str,
)
def test_each_keyword(schema, valid, invalid, problems):
    gate = gate_of(schema)
    assert outcome(gate, {"x": valid}) == {"x": valid}
    assert outcome(gate, {"x": invalid}) == Rejected(problems)


def test_openapi_3_0_inside_an_assertion():
    above = {"type": "number", "nullable": True, "minimum": 1, "exclusiveMinimum": True}
    body = {"content": {"application/json": {"schema": record(x={"not": above}) | {"maxProperties": 1}}}}
    post = {"operationId": "act", "parameters": [{"name": "id", "in": "query", "schema": TEXT}], "requestBody": body}
    api = semantic.load({"openapi": "3.0.3", "paths": {"/a": {"post": post}}})
    gate = semantic.Gate(api, api, Alignment())
    assert outcome(gate, {"id": "a", "x": 1}) == {"id": "a", "x": 1}
    assert [outcome(gate, {"x": x}).problems for x in (2, None)] == [{"/x": "out-of-range"}, {"/x": "wrong-type"}]


def test_the_receiver_judges_converted_values_and_problems_are_at_the_senders_paths():
    theirs = record(wait=measured("ms"), why=TEXT) | {"if": {"properties": {"wait": {"maximum": 1000}}}}
    theirs |= {"else": {"required": ["why"], "properties": {"wait": {"multipleOf": 1000}}}}
    gate = gate_for(record(delay=measured("s"), reason=TEXT), theirs, renames={"delay": "wait", "reason": "why"})
    assert outcome(gate, {"delay": 1}) == {"wait": 1000}
    assert outcome(gate, {"delay": 1.5}) == Rejected({"/reason": "missing-field", "/delay": "out-of-range"})
    assert gate.compat(["act"])[0].passes == "sometimes"


def test_the_sender_judges_the_canonical_form():
    ours = record(wait=measured("s", **{"not": {"const": 60}}), tags=array(TEXT, contains={"const": "a"}))
    gate = gate_for(ours, record(wait=measured("s"), tags=array(TEXT)))
    assert outcome(gate, {"wait": "2 min", "tags": "a"}) == {"wait": 120, "tags": ["a"]}
    assert outcome(gate, {"wait": "1 min", "tags": "b"}) == Rejected({"/wait": "out-of-range", "/tags": "out-of-range"})
    assert gate.compat(["act"])[0].passes == "always"


def test_what_rules_build_is_judged_when_it_is_finished():
    box = record(a=INTEGER, b=INTEGER) | {
        "dependentRequired": {"a": ["b"]},
        "not": {"properties": {"b": {"const": 0}}, "required": ["b"]},
    }
    rules = [{"from": "/m", "to": "/box/a"}, {"from": "/n", "to": "/box/b"}]
    gate = gate_for(record(m=INTEGER, n=INTEGER), record(box=box), rules)
    assert outcome(gate, {"m": 1, "n": 2}) == {"box": {"a": 1, "b": 2}}
    assert outcome(gate, {"m": 1}) == Rejected({"/n": "missing-field"})
    assert list(outcome(gate, {"n": 0}).problems.values()) == ["out-of-range"]
    assert gate.compat(["act"])[0].passes == "sometimes"
    in_list = gate_for(record(m=INTEGER), record(boxes=array(box)), [{"from": "/m", "to": "/boxes/0/a"}])
    assert list(outcome(in_list, {"m": 1}).problems.values()) == ["missing-field"]


def test_a_message_must_fit_one_of_its_options_and_so_does_its_example():
    schema = {"type": "object", "oneOf": [record(["id"], id=INTEGER), record(["name"], name=TEXT)]}
    gate = gate_for(schema, schema)
    assert outcome(gate, {"name": "a"}) == {"name": "a"}
    assert outcome(gate, {}) == Rejected({"/id": "missing-field"})
    ontology = semantic.load({"title": "act", **schema})
    assert example_content(ontology, ontology.named("act")[0]) == {"type": "act", "id": 1}


def test_an_object_may_fit_two_options_of_any_of():
    options = [{"type": "object", "properties": {key: TEXT}, "required": [key]} for key in ("mail", "phone")]
    gate = gate_for(record(to={"anyOf": options}), record(to={"anyOf": options}))
    assert outcome(gate, {"to": {"mail": "a", "phone": "1"}}) == {"to": {"mail": "a", "phone": "1"}}
    assert outcome(gate, {"to": {"mail": "a", "fone": "1"}}) == Rejected({"/to/fone": "unknown-field"})
    assert outcome(gate, {"to": {}}) == Rejected({"/to/mail": "missing-field"})


def test_a_list_never_fills_a_field_that_is_only_null():
    assert outcome(gate_for(record(x=array(TEXT)), record(x={"type": "null"})), {"x": []}) == Rejected(
        {"/x": "wrong-type"}
    )


def test_hundreds_of_options_on_hundreds_are_left_to_the_validator():
    step = record(action={"anyOf": [{"const": f"a{n}"} for n in range(300)]})
    step["anyOf"] = [{"properties": {"action": {"const": f"a{n}"}}} for n in range(299)]
    gate = gate_of(step)
    assert outcome(gate, {"x": {"action": "a298"}}) == {"x": {"action": "a298"}}
    assert isinstance(outcome(gate, {"x": {"action": "a299"}}), Rejected)


SLOW, SLOW_TEXT = "^(a+)+$", "a" * 60 + "!"
DOUBLING = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)} | {"d60": TEXT}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, SLOW_TEXT),
        ({"not": {"pattern": SLOW}}, SLOW_TEXT),
        ({"patternProperties": {SLOW: False, "b": True}}, {SLOW_TEXT: 1}),
    ],
)
def test_a_check_that_would_never_end_rejects(schema, value):
    assert outcome(gate_of(schema), {"x": value}) == Rejected({"/x": "out-of-range"})


def test_references_that_double_at_each_step_get_a_verdict():
    """The value is valid, which newer releases of the validator find out within the limit."""
    gate = gate_of({"not": {"$ref": "#/$defs/d0"}, "$defs": DOUBLING})
    assert outcome(gate, {"x": [1]}) in (Rejected({"/x": "out-of-range"}), {"x": [1]})


def test_unevaluated_beside_endless_combinations_is_unenforceable():
    schema = {"title": "act", **record(a=TEXT), "not": {"$ref": "#/$defs/d0", "unevaluatedProperties": False}}
    ontology = semantic.load(schema | {"$defs": DOUBLING})
    assert [each.name for each in ontology.unenforceable] == ["not.unevaluatedProperties"]
