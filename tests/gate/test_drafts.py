from dataclasses import replace

import pytest

import semantic
from semantic.drafting import draft_rules

from .pairs import INTEGER, TEXT, Rejected, array, by_name, outcome, record, tool


def drafted(sender, receiver, status="accepted", likely=True, **renames):
    source, target = tool("ours", sender), tool("theirs", receiver)
    alignment = by_name(source, target, renames)
    alignment = replace(alignment, mappings=tuple(replace(row, status=status, likely=likely) for row in alignment))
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
        state={"enum": ["OPEN", "CLOSED"], "default": "OPEN"},
        due={"type": "integer", "description": "Unix time in milliseconds."},
        lines=array(record(code=TEXT)),
    )
    receiver = record(
        options=record(size=INTEGER),
        state={"enum": ["opened", "closed", "all"], "default": "all"},
        due={"type": "string", "format": "date-time"},
        items=array(record(article=record(code=TEXT))),
    )
    _, as_written, approved = drafted(sender, receiver, status="review")
    content = {"size": 2, "due": 1893499200000, "lines": [{"code": "a"}]}
    assert outcome(as_written, content) == Rejected({"/type": "unaligned-concept"})
    assert "draft" in as_written.warnings[-1]
    assert outcome(approved, content) == {
        "options": {"size": 2},
        "state": "opened",
        "due": "2030-01-01T12:00:00Z",
        "items": [{"article": {"code": "a"}}],
    }


def test_a_table_pairs_values_that_mean_alike_and_marks_the_rest():
    text, _, _ = drafted(record(by={"enum": ["PLACED_AT", "NOT_PAID"]}), record(by={"enum": ["placed", "paid"]}))
    assert 'values: {PLACED_AT: placed}}  # GUESS: the row for "PLACED_AT"; GAP: no row for "NOT_PAID"' in text


def test_a_likely_row_is_left_to_review_and_a_guessed_move_is_marked():
    sender, receiver = record(a=TEXT, b=TEXT), record(a=TEXT, box=record(b=TEXT))
    text, _, approved = drafted(sender, receiver, "review")
    assert "# Confirm /a with `semantic review`" in text
    assert "- {from: /b, to: /box/b}  # GUESS" in text
    assert outcome(approved, {"a": "x", "b": "y"}) == Rejected({"/a": "unaligned-field"})
    text, _, approved = drafted(sender, receiver, "review", likely=False)
    assert "# - {from: /b, to: /box/b}  # GAP: GUESS" in text
    assert outcome(approved, {"b": "y"}) == Rejected({"/b": "unaligned-field"})


@pytest.mark.parametrize("own", [INTEGER, {"anyOf": [TEXT, array(INTEGER)]}, {}])
def test_a_move_that_would_cast_is_a_gap(own):
    text, _, approved = drafted(record(x=own), record(box=record(x={"anyOf": [TEXT, array(TEXT)]})))
    assert "# - {from: /x, to: /box/x}  # GAP" in text
    assert isinstance(outcome(approved, {"x": 7 if own is INTEGER else [7]}), Rejected)


def test_a_table_never_pairs_values_whose_case_is_their_meaning():
    text, _, _ = drafted(record(x={"enum": ["1m", "1h"]}), record(x={"enum": ["1M", "1H"]}))
    assert 'GAP: no row for "1m"' in text


def test_a_credential_is_never_passed_on():
    fields = record(api_key=TEXT, appid={"type": "string", "description": "Your API key."}, auth=record(password=TEXT))
    _, _, approved = drafted(fields, fields)
    assert "hunter2" not in str(
        outcome(approved, {"api_key": "hunter2", "appid": "hunter2", "auth": {"password": "hunter2"}})
    )
    assert outcome(approved, {"api_key": "hunter2"}) == {}


@pytest.mark.parametrize(
    ("description", "is_kept"),
    [
        ("The user's login.", True),
        ("Login name, sent with the password.", True),
        ("The username that the API key belongs to.", True),
        ("Login password.", False),
        ("Your username, or an API key.", False),
        ("The password for the login.", False),
    ],
)
def test_a_login_is_no_credential_for_mentioning_one(description, is_kept):
    fields = record(login=TEXT | {"description": description})
    assert outcome(drafted(fields, fields)[2], {"login": "ann"}) == ({"login": "ann"} if is_kept else {})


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
    _, _, approved = drafted(record(**{name: TEXT, "x: y": TEXT}), record(b=INTEGER, c=record(**{"x: y": TEXT})))
    assert outcome(approved, {"x: y": "1"}) == {"c": {"x: y": "1"}}
