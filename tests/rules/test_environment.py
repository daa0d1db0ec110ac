"""A constant from the environment is delivered, and is never shown or stored."""

import json
import subprocess
import sys

import pytest

import semantic
from tests.gate.pairs import TEXT, Rejected, array, gate_for, outcome, record
from tests.support import message, refused

SECRET = "k-4711-private"
RULES = [{"to": "/key", "env": "VENDOR_KEY"}]
ENTRY = json.dumps([{"from": "act", "to": "act", "rules": RULES}])


@pytest.fixture(autouse=True)
def _variable(monkeypatch):
    monkeypatch.setenv("VENDOR_KEY", SECRET)


def shown(gate):
    verdict = gate.check(message({"type": "act"}))
    return repr([verdict, verdict.to_dict(), verdict.changes, verdict.problems, gate.compat(), gate.warnings])


@pytest.mark.parametrize("key", [TEXT, array(TEXT), {}, {"anyOf": [{"type": "integer"}, TEXT]}])
def test_it_is_delivered_and_not_shown(key):
    gate = gate_for(record(), record(key=key), RULES)
    assert SECRET in json.dumps(outcome(gate, {}))
    assert SECRET not in shown(gate)
    assert "${VENDOR_KEY}" in shown(gate)


@pytest.mark.parametrize(
    "theirs",
    [
        record(key=TEXT | {"maxLength": 3}),
        record(key={"enum": ["other"]}),
        record(key=TEXT | {"not": {"pattern": "private"}}),
        record(key=TEXT) | {"not": {"required": ["key"]}},
    ],
)
def test_a_refusal_does_not_quote_it(theirs):
    gate = gate_for(record(), theirs, RULES)
    assert isinstance(outcome(gate, {}), Rejected)
    assert SECRET[:6] not in shown(gate)


def test_a_variable_that_is_not_set_is_named(monkeypatch):
    gate = gate_for(record(), record(key=TEXT), RULES)
    monkeypatch.delenv("VENDOR_KEY")
    assert outcome(gate, {}) == Rejected({"/key": "missing-field"})
    assert "VENDOR_KEY, which is not set" in shown(gate)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_the_command_line_does_not_print_it(tmp_path, flags):
    for name, schema in (("ours", record()), ("theirs", record(key=TEXT))):
        (tmp_path / f"{name}.json").write_text(json.dumps({"tools": [{"name": "act", "inputSchema": schema}]}))
    (tmp_path / "rules.yaml").write_text(ENTRY)
    (tmp_path / "none.tsv").write_text("subject_id\tpredicate_id\tobject_id\tmapping_justification\n")
    sides = ["--from", "ours.json", "--to", "theirs.json", "--rules", "rules.yaml", "--alignment", "none.tsv"]
    command = [sys.executable, "-m", "semantic", "validate", "-", *sides, *flags]
    done = subprocess.run(
        command, input=json.dumps(message({"type": "act"})), cwd=tmp_path, capture_output=True, text=True
    )
    assert "${VENDOR_KEY}" in done.stdout, done.stderr
    assert SECRET not in done.stdout + done.stderr


def test_the_store_refuses_such_rules(tmp_path):
    with semantic.Hub(tmp_path / "store.db") as hub:
        for name, schema in (("ours", record()), ("theirs", record(key=TEXT))):
            tools = {"tools": [{"name": "act", "inputSchema": schema}]}
            hub.ontologies.put(semantic.Document(f"{name}.json", json.dumps(tools).encode()))
        error = refused("bad-rules", hub.rules.put, "ours", "theirs", semantic.load_rules(ENTRY.encode()))
    assert "$VENDOR_KEY" in error.detail
