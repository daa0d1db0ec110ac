"""Bare fields, and the structured members of a change."""

import pytest

from .pairs import INTEGER, TEXT, array, gate_for, measured, record

OPEN = {"type": "object", "additionalProperties": TEXT}


@pytest.mark.parametrize("schema", [OPEN, record(**{"type": TEXT, "@type": TEXT})])
def test_type_keys_are_ordinary_fields(schema):
    fields = {"type": "a", "@type": "b"}
    verdict = gate_for(schema, schema).check_fields("act", fields)
    assert (verdict.status, verdict.content) == ("accepted", fields)


@pytest.mark.parametrize(
    ("concept", "fields", "problem"),
    [
        ("act", {"type": "act"}, ("unknown-field", "/type")),
        ("act", [1], ("wrong-type", "")),
        ("other", {}, ("unknown-concept", "/type")),
    ],
)
def test_bad_fields_are_rejected(concept, fields, problem):
    verdict = gate_for(record(n=INTEGER), record(n=INTEGER)).check_fields(concept, fields)
    assert [(each.code, each.path) for each in verdict.problems] == [problem]


def test_a_change_holds_its_values_and_their_delivered_path():
    ours, theirs = record(leg=record(km=measured("km"))), record(legs=array(record(m=measured("m"))))
    verdict = gate_for(ours, theirs, renames={"leg": "legs", "km": "m"}).check_fields("act", {"leg": {"km": 2}})
    assert verdict.content == {"legs": [{"m": 2000}]}
    change = verdict.changes[0]
    assert (change.path, change.delivered_path, change.sent, change.delivered) == ("/leg/km", "/legs/0/m", 2, 2000)
