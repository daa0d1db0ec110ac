"""An example's durations and times compare by their values, where the receiver's schema says what they are."""

import json

import pytest

import semantic
from semantic.pair_checks.outcomes import run_example
from tests.pairs.vendors import TEXT, api, record

DURATION, INSTANT = TEXT | {"format": "duration"}, TEXT | {"format": "date-time"}
RULES = "- {from: add, to: add, rules: [{from: /a, to: /a}]}\n- {from: list, to: list}"


def differences(folder, field, sent, expected, kind="call"):
    """Between two copies of one API, whose field `a` is moved as it is."""
    content = record({"a": field})
    for name in "ours", "theirs":
        (folder / f"{name}.json").write_text(json.dumps(api("/x", ("add", "list"), content, "Item", content)))
    (folder / "pair.yaml").write_text("{source: ours.json, target: theirs.json}")
    (folder / "rules.yaml").write_text(RULES)
    (folder / "reply-rules.yaml").write_text("- {from: Item, to: Item, rules: [{from: /a, to: /a}]}")
    source, target = ([{"a": each}] if kind == "list" else {"a": each} for each in (sent, expected))
    example = {"concept": "list" if kind == "list" else "add", "source": source, "target": target}
    (folder / "examples.jsonl").write_text(json.dumps(example | ({} if kind == "call" else {"reply": True})))
    pair = semantic.load_pair(folder)
    return [str(each) for each in run_example(pair, pair.examples[0]).differences]


@pytest.mark.parametrize("kind", ["call", "reply", "list"])
@pytest.mark.parametrize(
    ("field", "sent", "expected"),
    [
        (DURATION, "PT5400S", "PT1H30M"),
        (DURATION, "P14M", "P1Y2M"),
        (INSTANT, "2030-01-01T12:00:00Z", "2030-01-01T13:00:00.000+01:00"),
        ({"type": "array", "items": DURATION}, ["PT60S"], ["PT1M"]),
        ({"type": "object", "additionalProperties": DURATION}, {"k": "PT60S"}, {"k": "PT1M"}),
    ],
)
def test_another_spelling_is_no_difference(tmp_path, field, sent, expected, kind):
    assert differences(tmp_path, field, sent, expected, kind) == []


@pytest.mark.parametrize(
    ("field", "sent", "expected"),
    [
        (DURATION, "PT5400S", "PT1H31M"),
        (DURATION, "P1M", "P30D"),
        (INSTANT, "2030-01-01T12:00:00Z", "2030-01-01T12:00:00+01:00"),
        (INSTANT, "2030-01-01T12:00:00Z", "2030-01-01T12:00:00"),
    ],
)
def test_another_value_is_one(tmp_path, field, sent, expected):
    assert differences(tmp_path, field, sent, expected) == [f'/a: expected "{expected}", got "{sent}"']


def test_plain_text_must_be_spelt_as_expected(tmp_path):
    [difference] = differences(tmp_path, TEXT, "PT5400S", "PT1H30M")
    assert "only the spelling differs" in difference
