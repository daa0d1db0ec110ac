from dataclasses import replace

import pytest

import semantic
from semantic.drafting import draft_rules

from .pairs import INTEGER, TEXT, Rejected, array, by_name, outcome, record, tool


def drafted(sender, receiver, status="accepted", **renames):
    source, target = tool("ours", sender), tool("theirs", receiver)
    alignment = by_name(source, target, renames)
    alignment = replace(alignment, mappings=tuple(replace(row, status=status) for row in alignment))
    text = draft_rules(source, target, alignment)
    as_written, approved = (semantic.load_rules(each.encode()) for each in (text, text.replace("  draft: true\n", "")))
    return (
        text,
        semantic.Gate(source, target, alignment, as_written),
        semantic.Gate(source, target, alignment, approved),
    )


def test_a_draft_acts_only_once_approved():
    sender = record(
        size=INTEGER,
        number=INTEGER,
        state={"enum": ["OPEN", "CLOSED"], "default": "OPEN"},
        due={"type": "integer", "description": "Unix time in milliseconds."},
        lines=array(record(code=TEXT)),
    )
    receiver = record(
        options=record(size=INTEGER),
        number=TEXT,
        state={"enum": ["opened", "closed", "all"], "default": "all"},
        due={"type": "string", "format": "date-time"},
        items=array(record(article=record(code=TEXT))),
    )
    _, as_written, approved = drafted(sender, receiver, status="review")
    content = {"size": 2, "number": 7, "due": 1893499200000, "lines": [{"code": "a"}]}
    assert outcome(as_written, content) == Rejected({"/type": "unaligned-concept"})
    assert "draft" in as_written.warnings[0]
    assert outcome(approved, content) == {
        "options": {"size": 2},
        "number": "7",
        "state": "opened",
        "due": "2030-01-01T12:00:00Z",
        "items": [{"article": {"code": "a"}}],
    }


def test_a_table_pairs_values_that_mean_alike_and_marks_the_rest():
    text, _, _ = drafted(record(by={"enum": ["PLACED_AT", "NOT_PAID"]}), record(by={"enum": ["placed", "paid"]}))
    assert 'values: {PLACED_AT: placed}}  # GAP: no row for "NOT_PAID"' in text


@pytest.mark.parametrize(("default", "delivered"), [("low", {"x": "LOW"}), ("high", {}), ("urgent", {})])
def test_a_default_is_set_only_in_the_receiver_s_own_words(default, delivered):
    sender = record(x={"enum": ["low", "high", "urgent"], "default": default})
    text, _, approved = drafted(sender, record(x={"enum": ["LOW", "HIGH"], "default": "HIGH"}))
    assert outcome(approved, {}) == delivered
    assert ("GAP: the defaults" in text) == (default == "urgent")


def test_a_credential_is_never_passed_on():
    fields = record(api_key=TEXT, appid={"type": "string", "description": "Your API key."}, auth=record(password=TEXT))
    _, _, approved = drafted(fields, fields)
    assert "hunter2" not in str(
        outcome(approved, {"api_key": "hunter2", "appid": "hunter2", "auth": {"password": "hunter2"}})
    )
    assert outcome(approved, {"api_key": "hunter2"}) == {}


def test_a_unit_in_doubt_leaves_the_rule_open():
    text, _, approved = drafted(record(timeout_ms=INTEGER), record(timeout=INTEGER), "review", timeout_ms="timeout")
    assert "GAP: " in text
    assert outcome(approved, {"timeout_ms": 1500}) == Rejected({"/timeout_ms": "unaligned-field"})


def test_a_required_field_that_nothing_fills_is_a_marked_gap():
    text, _, approved = drafted(record(["owner", "repo"], owner=TEXT, repo=TEXT), record(["project"], project=TEXT))
    assert '# - {to: /project, value: "?"}  # GAP: the receiver requires text' in text
    assert approved.compat()[0].passes == "never"


def test_a_vendor_s_words_stay_text():
    name = "a\n- {to: /b, value: 1} #"
    _, _, approved = drafted(record(**{name: TEXT, "x: y": INTEGER}), record(b=INTEGER, **{"x: y": TEXT}))
    assert outcome(approved, {"x: y": 1}) == {"x: y": "1"}
