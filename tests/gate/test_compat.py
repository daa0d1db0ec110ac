import pytest

from .pairs import INTEGER, NUMBER, TEXT, array, gate_for, measured, record

MOVE = [{"from": "/a", "to": "/box/b"}]


@pytest.mark.parametrize(
    ("sender", "receiver", "rules", "passes", "reasons"),
    [
        (record(a=measured("s", "integer")), record(a=measured("ms", "integer")), None, "always", {}),
        (
            record(a=measured("ms", "integer")),
            record(a=measured("s", "integer")),
            None,
            "sometimes",
            {"/a": "precision-loss"},
        ),
        (record(["a"], a=measured("s")), record(a=measured("kg")), None, "never", {"/a": "unit-mismatch"}),
        (record(a=measured("s")), record(a=measured("kg")), None, "sometimes", {"/a": "unit-mismatch"}),
        (record(a=TEXT), record(["b"], a=TEXT, b=TEXT), None, "never", {"/b": "missing-field"}),
        (record(a=TEXT), record(["a"], a=TEXT), None, "sometimes", {"/a": "missing-field"}),
        (record(["a"], a={"enum": ["x"]}), record(a={"enum": ["y"]}), None, "never", {"/a": "unaligned-value"}),
        (
            record(a=array(record(n=NUMBER))),
            record(a=array(record(n=INTEGER))),
            None,
            "sometimes",
            {"/a/*/n": "precision-loss"},
        ),
        (record(["a"], a=TEXT), record(["box"], box=record(["b"], b=TEXT)), MOVE, "always", {}),
        (record(a=TEXT), record(box=record(["b"], b=TEXT)), MOVE, "always", {}),
        (record(a=TEXT), record(["box"], box=record(b=TEXT)), MOVE, "sometimes", {"/a": "missing-field"}),
        (record(["a"], a=TEXT), record(box=record(["c"], b=TEXT, c=TEXT)), MOVE, "never", {"/box/c": "missing-field"}),
        (record(a=TEXT), record(["a"], a=TEXT), [{"to": "/a", "value": "x"}], "always", {}),
    ],
)
def test_report(sender, receiver, rules, passes, reasons):
    [report] = gate_for(sender, receiver, rules).compat()
    assert (report.passes, {reason.path: reason.code for reason in report.reasons}) == (passes, reasons)
    assert report.blocks == (passes == "never")


def test_a_recursive_concept_is_surveyed_once():
    tree = record(n=NUMBER, below=array({"$ref": "#"}))
    [report] = gate_for(tree, tree | {"properties": {**tree["properties"], "n": INTEGER}}).compat(["act"])
    assert report.passes == "sometimes"
    assert report.reasons[0].path == "/n"


def test_defaults_that_differ_are_listed_until_a_constant_settles_them():
    sender = record(wait=measured("s", default=30))
    assert not gate_for(sender, record(wait=measured("ms", default=30000))).compat()[0].differing_defaults
    receiver = record(["wait"], wait=measured("ms", default=30))
    [report] = gate_for(sender, receiver).compat()
    assert (report.passes, report.blocks) == ("always", False)
    assert "30 s to the sender and 30 ms to the receiver" in report.differing_defaults[0].detail
    assert not gate_for(sender, receiver, [{"to": "/wait", "value": 30000}]).compat()[0].differing_defaults


def test_identifiers_are_warned_of():
    fields = record(userId=TEXT, project_id=TEXT, grid=TEXT, paid=TEXT)
    [report] = gate_for(fields, fields).compat()
    assert [warning.path for warning in report.warnings] == ["/userId", "/project_id"]
