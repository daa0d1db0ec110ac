"""`review --pair` writes no rule that leaves a unit, scale, time format or table open, and says what is left."""

import json
import shlex
from functools import partial

import pytest

from tests.cli.reviewing import delivered, start_review
from tests.pairs.vendors import TEXT, folder_of, record

NUMBER, FLAG = {"type": "number"}, {"type": "boolean"}
UNIX = {"type": "integer", "description": "Unix time in seconds."}
EUROS, EURO_CENTS = (NUMBER | {"description": f"Price in {unit}"} for unit in ("euros", "euro cents"))
DATE, DAY_FIRST = TEXT | {"format": "date"}, TEXT | {"description": "Arrival date, DD/MM/YYYY"}
FRACTION = NUMBER | {"description": "From 0 to 1"}
OURS, THEIRS = {"enum": ["OPEN", "CLOSED", "LOST"]}, {"enum": ["opened", "closed"]}


@pytest.fixture
def review(run):
    return partial(start_review, run)


def suggested(result):
    return shlex.split(result.err.rpartition(" with ")[2])


@pytest.mark.parametrize(
    ("own", "theirs", "asked", "answer", "sent", "arrives"),
    [
        (("weight", NUMBER), ("weight_grams", NUMBER), "from_unit=UNIT", "from_unit=kg", 2, 2000),
        (("weight", NUMBER), ("weight_grams", NUMBER), "from_unit=UNIT", "scale=1", 2, 2),
        (("load", TEXT), ("weight_grams", NUMBER), "from_unit=UNIT", "from_unit=kg", "2", 2000),
        (("wait_seconds", NUMBER), ("patience", NUMBER), "to_unit=UNIT", "to_unit=min", 90, 1.5),
        (("tax_percent", NUMBER), ("levy", NUMBER), "to_unit=UNIT", "to_unit=%", 5, 5),
        (
            ("fee", NUMBER | {"description": "In the smallest currency unit."}),
            ("cost", NUMBER),
            "scale=",
            "scale=1/100",
            250,
            2.5,
        ),
        (
            ("due", UNIX),
            ("by", TEXT),
            "from_format=epoch-s",
            "from_format=epoch-s,to_format=%d.%m.%Y,to_zone=UTC",
            0,
            "01.01.1970",
        ),
        (
            ("state", OURS),
            ("status", THEIRS),
            "CLOSED: closed",
            "values={OPEN: opened, LOST: closed}",
            "LOST",
            "closed",
        ),
        (("fee_cents", EURO_CENTS), ("cost", EUROS), "from_unit=euro_cent", "from_unit=euro_cent", 250, 2.5),
        (("cost", EUROS), ("fee_cents", EURO_CENTS), "to_unit=euro_cent", "to_unit=euro_cent", 2.5, 250),
        (("fee_cents", NUMBER), ("cost", EUROS), "from_unit=UNIT", "from_unit=euro_cent", 250, 2.5),
        (("fee_cents", NUMBER), ("cost_usd", NUMBER), "from_unit=UNIT", "from_unit=US_cent", 250, 2.5),
        (("fee_dollars", NUMBER), ("cost", EUROS), "from_unit=UNIT", "from_unit=EUR", 2, 2),
        (
            ("fee_eur", NUMBER | {"description": "In thousands"}),
            ("cost", EUROS),
            "from_unit=UNIT",
            "from_unit=kEUR",
            2,
            2000,
        ),
        (("day", DAY_FIRST), ("on", DATE), "from_format=%d/%m/%Y", "from_format=%d/%m/%Y", "05/04/2027", "2027-04-05"),
        (("on", DATE), ("day", DAY_FIRST), "to_format=%d/%m/%Y", "to_format=%d/%m/%Y", "2027-04-05", "05/04/2027"),
        (
            ("day", DAY_FIRST),
            ("due", UNIX),
            "from_zone=",
            "from_format=%d/%m/%Y,from_zone=UTC,to_format=epoch-s",
            "02/01/1970",
            86_400,
        ),
        (("off_pct", FRACTION), ("off_pct", NUMBER | {"description": "From 0 to 100"}), "scale=", "scale=100", 0.5, 50),
        (("off_pct", FRACTION), ("rebate", NUMBER | {"x-unit": "%"}), "scale=", "scale=100", 0.5, 50),
        (("off_pct", NUMBER), ("rebate_pct", FRACTION), "scale=", "scale=1/100", 50, 0.5),
        (
            ("wait_ms", NUMBER | {"description": "In seconds"}),
            ("delay_minutes", NUMBER),
            "from_unit=UNIT",
            "from_unit=s",
            90,
            1.5,
        ),
        (("rush", FLAG), ("level", NUMBER), "values={VALUE: VALUE}", "values={true: 9, false: 1}", True, 9),
    ],
)
def test_a_move_is_refused_until_its_question_is_answered(review, own, theirs, asked, answer, sent, arrives):
    review, move = review(record(dict([own])), record(dict([theirs]))), f"{own[0]}={theirs[0]}"
    refusal = review("--move", move)
    assert (refusal.status, asked in suggested(refusal)[1]) == (2, True), refusal.err
    assert delivered({own[0]: sent}) is None
    assert review("--move", f"{move},{answer}").status == 0
    assert delivered({own[0]: sent}) == {theirs[0]: arrives}


def test_a_percentage_that_runs_to_one_is_not_approved_as_percent(review):
    review = review(record({"off_pct": FRACTION}), record({"off_pct": NUMBER | {"description": "From 0 to 100"}}))
    refusal = review("--approve", "off_pct")
    assert (refusal.status, "scale" in refusal.err, delivered({"off_pct": 0.5})) == (2, True, None)


def test_a_move_between_units_that_do_not_convert_is_refused(review):
    review = review(record({"fee_cents": NUMBER}), record({"cost": EUROS}))
    assert "for cents of EUR, write euro_cent" in review("--move", "fee_cents=cost").err
    refusal = review("--move", "fee_cents=cost,from_unit=US_cent")
    assert (refusal.status, "different currencies" in refusal.err) == (2, True)


def test_the_suggested_option_works_as_it_is_printed(review):
    review = review(record({"due": UNIX}), record({"by": TEXT | {"format": "date-time"}}))
    assert review(*suggested(review("--move", "due=by"))).status == 0
    assert delivered({"due": 60}) == {"by": "1970-01-01T00:01:00Z"}


@pytest.mark.parametrize(
    ("own", "theirs", "sent", "arrives"),
    [
        (("weight_kg", NUMBER), ("mass_grams", NUMBER), 2, 2000),
        (("wait_seconds", NUMBER), ("patience", TEXT | {"format": "duration"}), 5, "PT5S"),
        (("number", NUMBER), ("id", TEXT), 7, "7"),
        (("state", {"enum": ["OPENED"]}), ("status", THEIRS), "OPENED", "opened"),
    ],
)
def test_a_move_with_nothing_open_needs_no_answer(review, own, theirs, sent, arrives):
    result = review(record(dict([own])), record(dict([theirs])))("--move", f"{own[0]}={theirs[0]}")
    assert (result.status, delivered({own[0]: sent})) == (0, {theirs[0]: arrives}), result.err


def test_a_number_in_a_list_or_a_union_is_asked_about(review):
    boxes = {"type": "array", "items": {"anyOf": [record({"weight_kg": NUMBER}), TEXT]}}
    review = review(record({"boxes": boxes}), record({"loads": {"type": "array", "items": NUMBER}}))
    assert "to_unit=UNIT" in review("--move", "boxes/*/weight_kg=loads/*").err


def test_a_side_with_no_schema_is_asked_for_its_unit(run, tmp_path):
    (tmp_path / "b.json").write_text(json.dumps({"title": "ship", **record({"weight_grams": NUMBER})}))
    folder_of(tmp_path, "source: {}\ntarget: ../b.json\n")
    run("init", "--pair", "pair", "--operation", "message=ship", "--lexical")
    assert "from_unit=UNIT" in run("review", "--pair", "pair", "--move", "w=weight_grams").err


def test_filling_a_field_from_what_is_unused_asks_too(review):
    review = review(record({"x": NUMBER}, "x"), record({"weight_grams": NUMBER}, "weight_grams"))
    assert suggested(review("--approve", "weight_grams")) == ["--approve", "weight_grams,from_unit=UNIT"]
    review("--approve", "weight_grams,from_unit=kg")
    assert delivered({"x": 2}) == {"weight_grams": 2000}


@pytest.mark.parametrize("answer", ["weight=kg", "weight,from_unit=kg"])
def test_a_drafted_blank_is_filled_either_way(review, answer):
    review = review(record({"weight": NUMBER}), record({"weight_grams": NUMBER}))
    assert suggested(review("--approve", "weight")) == ["--approve", "weight,from_unit=UNIT"]
    review("--approve", answer)
    assert delivered({"weight": 2}) == {"weight_grams": 2000}


@pytest.mark.parametrize(("rows", "lost"), [("{LOST: closed}", {"state": "closed"}), ("{}", None)])
def test_a_drafted_table_that_lacks_a_row_needs_a_word_on_it(review, rows, lost):
    review = review(record({"state": OURS}), record({"state": THEIRS}))
    assert 'no row for "LOST"' in review("--approve", "state").err
    assert review("--approve", f"state,values={rows}").status == 0
    assert (delivered({"state": "OPEN"}), delivered({"state": "LOST"})) == ({"state": "opened"}, lost)


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("wieght=weight_grams", "did you mean weight"),
        ("weight=weight_grams,from_units=kg", "from_unit"),
        ("weight=weight_grams,from_unit=?", "?"),
        ("weight=weight_grams,values={1: ", "values is YAML"),
    ],
)
def test_a_mistyped_answer_is_named(review, move, words):
    result = review(record({"weight": NUMBER}), record({"weight_grams": NUMBER}))("--move", move)
    assert (result.status, words in result.err, delivered({"weight": 2})) == (2, True, None), result.err


def test_the_next_step_is_examples_only_once_no_gap_is_left(review):
    review = review(record({"a": TEXT, "b": TEXT}), record({}))
    assert "--approve, --move" in review().err
    assert "Next: answer the GAP lines of pair/rules.yaml with" in review("--drop", "a").err.replace("\\", "/")
    assert "Next: add examples" in review("--drop", "b").err
