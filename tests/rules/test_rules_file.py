import json
from fractions import Fraction

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semantic import SemanticError, load_rules
from semantic.model import RuleEntry
from semantic.rules import Condition, ConstantRule, DropRule, rules_schema
from semantic.rules.keys import declared_keys
from semantic.rules.kinds import KINDS
from semantic.rules.rule_kind import FieldMoveRule
from semantic.rules.text_kinds import JoinRule, SplitRule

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
        ("{from: /a, to: /b, template: '{a'}", "without its partner"),
        ("{from: /a, to: /b, template: '{a.b!r}'}", "only a name"),
        ("{from: /a, to: [/b, /c], parse: '{b}{c}'}", "nothing between b and c"),
        ("{from: [/a/id, /b/id], to: /b, template: '{id}'}", "a name of its own"),
        ("{from: {x: /a}, to: /b}", "has names only with"),
        ("{from: /a, to: /b, to_format: '%Y-%q'}", "has %q"),
        ("{from: /a, to: /b, to_format: '%Y-%d'}", "leave out no part"),
        ("{from: /a, to: /b, to_format: '%I:%M'}", "both %I and %p"),
        ("{from: /a, to: /b, to_format: '%Y%-m%-d'}", "needs a separator"),
        ("{from: /a, to: /b, to_zone: Europe/Berln}", "did you mean Europe/Berlin"),
        ("{from: /a, to: /b, to_zone: ../x}", "not an IANA time zone"),
        ("{from: /a, to: /b, compute: 'a +'}", "can't be read"),
        ("{from: /a, to: /b, compute: 'sum(a * sum(a))'}", "one total inside another"),
        ("{from: /a, to: /b, compute: " + "a+" * 200 + "a}", "longer than 200"),
        ("{from: /a, to: /b, unless: {/a: 1, /b: 2}}", "both of these or either"),
        ("{from: /a, to: /b, when: {/a: {above: many}}}", "takes a number"),
        ("{from: /a, to: /b, decode: json, scale: 2}", "can't have `scale`"),
        ("{to: /b, env: $KEY}", "name of an environment variable"),
        ("{from: /a, when: /b, rules: []}", "a group of rules has no key 'from'"),
    ],
)
def test_a_bad_rule_gives_its_line_and_a_fix(text, cause):
    with pytest.raises(SemanticError, match=cause) as raised:
        rule(text)
    assert (raised.value.code, raised.value.line) == ("bad-rules", 4)
    assert "For example: {" in raised.value.detail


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
    "from": ["/a", ["/a", "/b"], {"a": "/a"}],
    "to": ["/a/*", ["/a"]],
    "drop": [True],
    "reject": ["no liquids"],
    "differ": [["/a", "/b"]],
    "value": [None, [1]],
    "join": ["", "/"],
    "split": [","],
    "values": [{"a": 1}],
    "from_unit": ["m"],
    "to_unit": [1],
    "from_format": ["epoch-s", "%Y%m%d"],
    "to_format": ["iso8601"],
    "scale": [0.5, "1/3"],
    "offset": [0, "-1e3"],
    "round": ["up"],
    "when": ["/a", {"/a": None}, ["/a", {"/b": {"above": 1}}]],
    "unless": ["/a", [{"/a": {"one_of": [1]}}]],
    "rules": [[{"from": "/a", "to": "/b"}]],
    "env": ["KEY"],
    "number_from": [1],
    "first": [True],
    "lookup": [{"key": "/a/*/b", "value": "/a/*/c"}],
    "compute": ["a + b"],
    "template": ["<{a}>", ["{a}"]],
    "parse": ["<{a}>"],
    "quote": [True, False, ","],
    "lossy": [True],
    "encode": ["spaced-json"],
    "decode": ["base64"],
    "to_pairs": [["k", "v"]],
    "from_pairs": [["k", "v"]],
    "from_zone": ["UTC"],
    "to_zone": ["Asia/Tokyo"],
    "places": [2],
    "min_places": [0],
    "wrap": [[0, 360]],
    "cast": ["text"],
    "case": ["upper"],
    "beside": [{"type": "text"}],
}
FREE_TEXT = ("from_zone", "to_zone", "compute", "template", "parse")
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
    # No schema can tell a zone, a formula or a template from other text.
    is_free_text = any(key in FREE_TEXT and value not in GOOD[key] for key, value in more)
    assert jsonschema.Draft7Validator(SCHEMA).is_valid(tree) == loads or (is_free_text and not loads)


def test_every_example_in_an_error_is_a_rule():
    keys = [key for kind in KINDS for key in declared_keys(kind).values()]
    for example in {each.example for each in (*KINDS, *keys)}:
        assert rule(example).targets or rule(example).sources or rule(example).reject
