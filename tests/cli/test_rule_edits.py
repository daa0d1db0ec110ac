"""`review --pair` corrects its own rules, joins and splits, and tells of a rule that can't work."""

import shlex
from functools import partial
from pathlib import Path

import pytest

from tests.cli.reviewing import delivered, start_review
from tests.pairs.vendors import TEXT, record


@pytest.fixture
def review(run):
    return partial(start_review, run)


@pytest.fixture
def texts(review):
    return review(record({"a": TEXT, "b": TEXT}), record({"x": TEXT, "y": TEXT}))


def list_of(items):
    return {"type": "array", "items": items}


@pytest.mark.parametrize(
    ("first", "second", "arrives"),
    [
        ("--move a=x", "--move a=y", {"y": "One"}),
        ("--move a=x", "--move a=x,case=upper", {"x": "ONE"}),
        ("--move a=x", "--drop a", {}),
        ("--drop a", "--move a=x", {"x": "One"}),
        ("--move a=x --move a=y", "--move a=y", {"y": "One"}),
        ("--drop a --set x=1", "--set x=2", {"x": "2"}),
    ],
)
def test_a_second_rule_for_a_field_replaces_the_first(texts, first, second, arrives):
    texts(*first.split())
    assert "replaced  {" in texts(*second.split()).out
    assert delivered({"a": "One"}) == arrives
    assert "replaced" not in texts(*second.split()).out


def test_two_moves_in_one_command_send_a_value_to_two_places(texts):
    texts("--move", "a=x")
    assert "replaced" not in texts("--move", "a=x", "--move", "a=y").out
    assert delivered({"a": "1"}) == {"x": "1", "y": "1"}


def test_a_rule_of_several_lines_is_replaced_and_its_neighbours_stay(texts):
    rules = "  - from: /a\n    to: /x\n  # Mine.\n  - {from: /b, to: /x}\n"
    Path("pair/rules.yaml").write_text(f"- from: ship\n  to: ship\n  rules:\n{rules}")
    texts("--move", "a=y")
    assert delivered({"a": "1", "b": "2"}) == {"y": "1", "x": "2"}
    assert "# Mine." in Path("pair/rules.yaml").read_text()


def test_a_refused_correction_leaves_the_first_rule(texts):
    texts("--move", "a=x")
    assert (texts("--move", "a=z").status, delivered({"a": "1"})) == (2, {"x": "1"})


def test_a_rule_that_reads_more_stays_and_is_named(texts):
    texts("--move", "a,b=x,join=-")
    assert "/a is also read by a rule that stays" in texts("--drop", "a").err
    assert delivered({"a": "1", "b": "2"}) == {"x": "1-2"}


def test_an_answer_for_a_settled_field_is_not_ignored_in_silence(texts):
    texts("--move", "a=x")
    assert "changed nothing" in texts("--approve", "a,case=upper").err


@pytest.mark.parametrize(
    ("move", "sent", "arrives"),
    [
        ("a,b=x,join= ", {"a": "1", "b": "2"}, {"x": "1 2"}),
        ("/a, /b=/x,join=, ", {"a": "1", "b": "2"}, {"x": "1, 2"}),
        ("a,b=x,template={b} <{a}>", {"a": "1", "b": "2"}, {"x": "2 <1>"}),
        ("a=x,y,split=,", {"a": "1,2"}, {"x": "1", "y": "2"}),
        ("a=x,y,parse={y}={x}", {"a": "1=2"}, {"x": "2", "y": "1"}),
    ],
)
def test_a_move_joins_and_splits(texts, move, sent, arrives):
    result = texts("--move", move)
    assert (result.status, delivered(sent)) == (0, arrives), result.err


@pytest.mark.parametrize(("move", "words"), [("a,b=x", "name,join= '"), ("a=x,y", "last,split= '")])
def test_several_fields_without_a_separator_are_shown_how(texts, move, words):
    assert words in texts("--move", move).err


def test_a_part_that_becomes_a_number_is_asked_for_its_unit(review):
    number = {"type": "number"}
    review = review(record({"size": TEXT}), record({"width_cm": number, "height_cm": number}))
    assert "from_unit=UNIT" in review("--move", "size=width_cm,height_cm,split=x").err
    review("--move", "size=width_cm,height_cm,split=x,from_unit=m")
    assert delivered({"size": "1x2"}) == {"width_cm": 100, "height_cm": 200}


@pytest.mark.parametrize(
    ("own", "theirs", "way", "sent", "arrives"),
    [
        (list_of(TEXT), TEXT, "join=|", ["1", "2"], "1|2"),
        (list_of(record({"k": TEXT})), TEXT, "encode=json", [{"k": "1"}], '[{"k":"1"}]'),
        (
            list_of(record({"k": TEXT, "v": TEXT})),
            {"type": "object"},
            "from_pairs=[k, v]",
            [{"k": "1", "v": "2"}],
            {"1": "2"},
        ),
        (record({"k": TEXT}), TEXT, "encode=json", {"k": "1"}, '{"k":"1"}'),
        (TEXT, {"type": "object"}, "decode=json", '{"k":"1"}', {"k": "1"}),
    ],
)
def test_a_move_that_can_never_deliver_is_refused_with_a_way_that_can(review, own, theirs, way, sent, arrives):
    review = review(record({"a": own}), record({"x": theirs}))
    refusal = review("--move", "a=x")
    assert (refusal.status, f"add {way.partition('=')[0]}=" in refusal.err) == (2, True), refusal.err
    result = review("--move", f"a=x,{way}")
    assert delivered({"a": sent}) == {"x": arrives}, result.err


@pytest.mark.parametrize(
    ("own", "theirs"),
    [({"anyOf": [TEXT, list_of(TEXT)]}, TEXT), (record({"k": TEXT}, "k"), record({"v": TEXT}, "v"))],
)
def test_a_move_that_can_deliver_some_values_or_later_is_written(review, own, theirs):
    assert review(record({"a": own}), record({"x": theirs}))("--move", "a=x").status == 0


@pytest.mark.parametrize("required", [(), ("text",)])
def test_a_numbered_item_after_one_that_may_be_absent_is_warned_of(review, required):
    parts = list_of(record({"type": TEXT, "value": TEXT}))
    review = review(record({"text": TEXT, "html": TEXT}, *required), record({"content": parts}))
    said = review("--move", "text=content/0/value", "--move", "html=content/1/value").err
    assert ("unless it also fills /content/0" in said) == (not required)
    if not required:
        option = shlex.split(said.partition("a move like ")[2].splitlines()[0])
        review(*(word.replace("FIELD: VALUE", "type: html") for word in option))
        assert delivered({"html": "Hi"}) == {"content": [{"value": "Hi", "type": "html"}]}
