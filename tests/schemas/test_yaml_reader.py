import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from semantic import limits
from semantic._util.document import Document
from semantic._util.yaml_reader import Position, read_positions, read_yaml
from semantic.errors import SemanticError


def read(text, name="file.yaml"):
    return read_yaml(Document(name, text.encode()))


def refusal(text, name="file.yaml"):
    with pytest.raises(SemanticError) as raised:
        read(text, name)
    assert raised.value.file == name
    return raised.value


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("no", "no"),
        ("on", "on"),
        ("12:30", "12:30"),
        ("2030-01-01", "2030-01-01"),
        ("2030-01-01T12:00:00Z", "2030-01-01T12:00:00Z"),
        ("1_000", "1_000"),
        ("010", 10),
        ("0o10", 8),
        ("0x1f", 31),
        ("1e3", 1000.0),
        ("-.5", -0.5),
        ("-.inf", float("-inf")),
        ("TRUE", True),
        ("~", None),
        ("", None),
        ("'true'", "true"),
        ("!!str 5", "5"),
        ("=", "="),
    ],
)
def test_scalars_follow_yaml_1_2(written, value):
    found = read(f"key: {written}")["key"]
    assert (found, type(found)) == (value, type(value))


def test_keys_are_text_and_places_keep_their_type():
    document = Document("rules.yaml", b"# comment\n- values:\n    200: a\n    'true': b\n    false: c\n")
    assert read_yaml(document) == [{"values": {"200": "a", "true": "b", "false": "c"}}]
    places = read_positions(document)
    assert [places["0", "values", key] for key in ("200", "true", "false")] == [(3, 200), (4, "true"), (5, False)]
    assert places["0",] == Position(2, None)


def test_aliases_and_merges():
    tree = read("base: &b {x: 1, y: 2}\nother: {y: 3, <<: *b}\nsame: *b")
    assert tree["other"] == {"x": 1, "y": 3}
    assert tree["same"] == tree["base"]


@pytest.mark.parametrize("name", ["a.json", "a.yaml", "a.txt"])
@pytest.mark.parametrize(
    "text", ['\ufeff{\r\n\t"a": [1]\r\n}', "\ufeffa:\r\n\r\n- 1\r\n", "{a: [1]}", "---\na: [1]\n---\n"]
)
def test_the_content_decides_the_syntax(name, text):
    assert read(text, name) == {"a": [1]}


@pytest.mark.parametrize(
    ("name", "text", "code", "line", "words"),
    [
        ("a.yaml", "a: 1\nb: 2\na: 3", "duplicate-key", 3, "'a'"),
        ("a.json", '{"a": 1,\n"a": 2}', "duplicate-key", 2, "'a'"),
        ("a.json", '{\n"a": 1,}', "bad-syntax", 2, "comma"),
        ("a.json", '{\n// why\n"a": 1}', "bad-syntax", 2, "comments"),
        ("a.json", '{"a":\n[1,', "bad-syntax", 2, "cut off"),
        ("a.json", '{"a": [1 2]}', "bad-syntax", 1, "column 10"),
        ("a.json", '{"a": NaN}', "bad-syntax", None, "NaN"),
        ("a.yaml", "a:\n\tb: 1", "bad-syntax", 2, "YAML"),
        ("a.yaml", "a: é\nb: \x01", "bad-syntax", 2, "control"),
        ("a.yaml", "a: 1\n---\nb: 2", "bad-syntax", 3, "second"),
        ("a.yaml", "a: &a [*a]", "bad-syntax", 1, "*a"),
        ("a.yaml", "a: !include other.yaml", "bad-syntax", 1, "!include"),
        ("a.yaml", "a: {{name}}", "bad-syntax", 1, "quotes"),
        ("a.yaml", "a: " + "9" * 5000, "too-large", 1, "digits"),
        ("a.json", "[" + "9" * 5000 + "]", "too-large", None, "digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_name_their_line_and_cause(name, text, code, line, words):
    error = refusal(text, name)
    assert (error.code, error.line) == (code, line)
    assert words in error.detail


@pytest.mark.parametrize("leaf", ["1", "yaml"])
def test_depth_is_limited(leaf):
    assert read("[" * limits.FILE_DEPTH + leaf + "]" * limits.FILE_DEPTH)
    for depth in (limits.FILE_DEPTH + 1, 200_000):
        assert refusal("[" * depth + leaf + "]" * depth).code == "too-deep"


def test_aliases_can_neither_multiply_nor_deepen_past_the_limits():
    wide = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 20))
    deep = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
    assert (refusal(wide).code, refusal(deep).code) == ("too-large", "too-deep")


WORDS = st.text("abé #:-*&\n'", max_size=8)
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=10,
)


@given(TREES)
def test_what_others_write_reads_back(tree):
    assert read(json.dumps(tree), "a.json") == tree
    assert read(yaml.safe_dump(tree, allow_unicode=True)) == tree


@given(st.text("a1.:-[]{},&*!?|>\"'\\% \n<#", max_size=30))
def test_any_text_gives_json_values_or_a_clear_error(text):
    try:
        tree = read(text)
    except SemanticError as error:
        assert error.detail
    else:
        assert json.loads(json.dumps(tree)) == tree
