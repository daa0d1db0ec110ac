import json
from fractions import Fraction

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semantic import SemanticError, load_rules
from semantic.model import RuleEntry
from semantic.rules import rules_schema
from semantic.rules.kinds import ConstantRule, DropRule, FieldMoveRule, JoinRule, SplitRule
from semantic.rules.modifiers import Condition

SCHEMA = json.loads(json.dumps(rules_schema()))
ENTRY = "- from: a\n  to: b\n  rules:\n"


def rule(text):
    return load_rules(f"{ENTRY}    - {text}".encode()).entries[0].rules[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{from: /a/*/b~1c, to: /d/-}", FieldMoveRule((("a", "*", "b/c"),), (("d", "-"),), 4)),
        ("{from: /a, drop: true, when: /b}", DropRule((("a",),), (), 4, when=(Condition(("b",)),))),
        (
            "{to: /a, value: null, when: {/b: no}}",
            ConstantRule((), (("a",),), 4, when=(Condition(("b",), True, "no"),)),
        ),
        ("{from: [/a, /b], to: /c, join: /}", JoinRule((("a",), ("b",)), (("c",),), 4, join="/")),
        ("{from: /a, to: /c, join: ''}", JoinRule((("a",),), (("c",),), 4, join="")),
        ("{from: /a, to: [/b, /c], split: ','}", SplitRule((("a",),), (("b",), ("c",)), 4, split=",")),
    ],
)
def test_kinds_of_rule(text, expected):
    assert rule(text) == expected


def test_numbers_are_exact():
    read = rule("{from: /a, to: /b, scale: 100/255, offset: 0.1, to_unit: 1}")
    assert (read.scale, read.offset, read.to_unit) == (Fraction(20, 51), Fraction(1, 10), "1")


def test_a_tables_keys_keep_their_types_even_through_an_alias():
    text = ENTRY + "    - {from: /a, to: /b, values: &t {true: a, 1: b, '2': c, no: d, null: e}}\n"
    rules = load_rules(f"{text}    - {{from: /c, to: /d, values: *t}}".encode()).entries[0].rules
    assert [[repr(key) for key, _ in each.values.rows] for each in rules] == [["True", "1", "'2'", "'no'", "None"]] * 2


def test_entries_without_rules_drafts_and_empty_files(tmp_path):
    text = "# Notes\r\n- {from: a, to: b}\r\n- {from: a, to: c, draft: true, rules: }\r\n"
    (tmp_path / "rules.yaml").write_bytes(text.encode("utf-8-sig"))
    rules = load_rules(tmp_path / "rules.yaml")
    assert rules.entries == (RuleEntry("a", "b", line=2), RuleEntry("a", "c", draft=True, line=3))
    assert rules.text == text
    assert load_rules(b"# Nothing yet.\n").entries == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{form: /a, to: /b}", "did you mean from"),
        ("{from: a.b, to: /b}", "did you mean /a/b"),
        ("{from: /a~b, to: /b}", "write ~ as ~0"),
        ("{from: /a}", "needs `from` and `to`"),
        ("{from: /a, to: /b, drop: true}", "can't have `to`"),
        ("{from: /a, drop: yes}", "drop: true"),
        ("{from: /a, to: /b, value: {x: y}}", "a table is `values`"),
        ("{from: [/a, /b], to: /b}", "only with `join`"),
        ("{from: /a, to: [/b, /c]}", "only with `split`"),
        ("{from: /a, to: /b, split: , }", "put it in quotes"),
        ("{from: /a, to: /b, round: neerest}", "did you mean nearest"),
        ("{from: /a, to: /b, to_format: epoch_ms}", "did you mean epoch-ms"),
        ("{from: /a, to: /b, scale: '0,5'}", "such as 0.5"),
        ("{from: /a, to: /b, scale: 1/0}", "such as 0.5"),
        ("{from: /a, to: /b, scale: '1e999999999'}", "such as 0.5"),
        ("{from: /a, to: /b, scale: 0}", "loses the value"),
        ("{from: /a, to: /b, values: {1: a, 1.0: b}}", "twice"),
        ("{from: /a, to: /b, values: {.nan: a}}", "NaN"),
        ("{to: /b, value: [.inf]}", "infinity"),
        ("drop /a", "has keys such as"),
    ],
)
def test_a_bad_rule_gives_its_line_and_a_fix(text, cause):
    with pytest.raises(SemanticError, match=cause) as raised:
        rule(text)
    assert (raised.value.code, raised.value.line) == ("bad-rules", 4)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("from: a\nto: b", 1, "a list of entries"),
        ("- from: a\n  to: b\n  rule: []", 3, "did you mean rules"),
        ("- {from: a, to: b}\n- {from: a, to: c}", 2, "already has an entry, on line 1"),
        ("- from: a\n  to: b\n  draft: no", 3, "true or false"),
        (ENTRY + "    - from: /a\n      to: /b\n      rond: up", 6, "did you mean round"),
    ],
)
def test_a_bad_entry(text, line, cause):
    with pytest.raises(SemanticError, match=cause) as raised:
        load_rules(text.encode())
    assert raised.value.line == line


GOOD = {
    "from": ["/a", ["/a", "/b"]],
    "to": ["/a/*", ["/a"]],
    "drop": [True],
    "value": [None, [1]],
    "join": ["", "/"],
    "split": [","],
    "values": [{"a": 1}],
    "from_unit": ["m"],
    "to_unit": [1],
    "from_format": ["epoch-s"],
    "to_format": ["iso8601"],
    "scale": [0.5, "1/3"],
    "offset": [0, "-1e3"],
    "round": ["up"],
    "when": ["/a", {"/a": None}],
}
ODD = [None, True, False, 0, 1, 2.5, "", "a", "/~", "1/0", [], ["a"], {}, {"a": 1}]
members = st.sampled_from(list(GOOD)).flatmap(
    lambda key: st.tuples(st.just(key), st.sampled_from(GOOD[key]) | st.sampled_from(ODD))
)
starts = st.sampled_from([{}, {"from": "/a", "to": "/b"}, {"from": "/a", "drop": True}, {"to": "/b", "value": 1}])


def test_the_schema_is_one_and_names_every_key():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert SCHEMA["definitions"]["rule"]["properties"].keys() == GOOD.keys()


@settings(max_examples=600)
@given(starts, st.lists(members, max_size=2))
def test_the_schema_and_the_loader_agree(start, more):
    tree = [{"from": "a", "to": "b", "rules": [start | dict(more)]}]
    try:
        loads = bool(load_rules(json.dumps(tree).encode()).entries)
    except SemanticError:
        loads = False
    assert jsonschema.Draft7Validator(SCHEMA).is_valid(tree) == loads
