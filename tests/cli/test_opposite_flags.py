"""`review --pair` moves no flag into one that may mean the opposite, until it is told whether it does."""

import shlex
from functools import partial

import pytest

from tests.cli.reviewing import delivered, start_review
from tests.pairs.vendors import record

FLAG = {"type": "boolean"}


@pytest.fixture
def review(run):
    return partial(start_review, run)


def described(words):
    return FLAG | {"description": words}


def printed_options(result):
    """Inverted, then the same."""
    return [shlex.split(line.partition(": ")[2]) for line in result.err.splitlines() if "if they are" in line]


@pytest.mark.parametrize("inverted", [True, False])
@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (("refundable", FLAG), ("nonRefundable", FLAG)),
        (("notify_guest", FLAG), ("silent", FLAG)),
        (("notify_guest", FLAG), ("stealth", described("Don't tell the guest."))),
        (("mail", described("Send a mail.")), ("mail", described("Send no mail."))),
        (("cache", FLAG), ("nocache", FLAG)),
        (("valid", FLAG), ("is_invalid", FLAG)),
        (("ascending", FLAG), ("descending", FLAG)),
        (("live", FLAG | {"default": True}), ("simulate", FLAG | {"default": False})),
        (("tracking", {"type": ["boolean", "null"]}), ("disable_tracking", FLAG)),
        (("tracking", {}), ("disable_tracking", FLAG)),
    ],
)
def test_a_move_is_refused_and_each_printed_option_works(review, own, theirs, inverted):
    reviewing = review(record(dict([own])), record(dict([theirs])))
    refusal = reviewing("--move", f"{own[0]}={theirs[0]}")
    assert (refusal.status, delivered({own[0]: True})) == (2, None)
    assert reviewing(*printed_options(refusal)[not inverted]).status == 0
    assert [delivered({own[0]: each}) for each in (True, False)] == [{theirs[0]: not inverted}, {theirs[0]: inverted}]


def test_a_flag_that_is_written_as_text_is_asked_about(review):
    yes_no = {"enum": ["Y", "N"]}
    reviewing = review(record({"insured": yes_no}), record({"uninsured": yes_no}))
    reviewing(*printed_options(reviewing("--move", "insured=uninsured"))[0])
    assert delivered({"insured": "Y"}) == {"uninsured": "N"}


@pytest.mark.parametrize("required", [(), ("silent",)])
def test_a_drafted_move_is_asked_about(review, required):
    theirs = record({"silent": described("Do not notify the guest")}, *required)
    reviewing = review(record({"notify_guest": FLAG}, *["notify_guest"] * len(required)), theirs)
    refusal = reviewing("--likely", "--approve", "notify_guest")
    assert (refusal.status, delivered({"notify_guest": True})) == (2, None)
    assert reviewing(*printed_options(refusal)[0]).status == 0
    assert delivered({"notify_guest": True}) == {"silent": False}


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (("rush", FLAG), ("express", FLAG)),
        (("notify", FLAG), ("send_notification", FLAG)),
        (("is_silent", FLAG), ("silent", described("Sends silently. The guest is not told."))),
        (("disable_preview", FLAG), ("previewDisabled", FLAG)),
    ],
)
def test_flags_with_no_such_sign_just_move(review, own, theirs):
    result = review(record(dict([own])), record(dict([theirs])))("--move", f"{own[0]}={theirs[0]}")
    assert (result.status, delivered({own[0]: True})) == (0, {theirs[0]: True}), result.err
