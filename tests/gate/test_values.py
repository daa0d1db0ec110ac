from dataclasses import replace
from decimal import Decimal

import pytest

import semantic
from tests.support import message

from .pairs import INTEGER, NUMBER, TEXT, Rejected, array, by_name, gate_for, measured, outcome, record, tool

SECONDS, WHOLE_MS = measured("s"), measured("ms", "integer")
INFERRED_MS = {"type": "integer", "description": "The wait, in milliseconds."}


def carried(sender, receiver, value):
    got = outcome(gate_for(record(x=sender), record(x=receiver)), {"x": value})
    return got if isinstance(got, Rejected) else got["x"]


@pytest.mark.parametrize(
    ("sender", "receiver", "value", "delivered"),
    [
        (SECONDS, WHOLE_MS, 1.001, 1001),
        (SECONDS, WHOLE_MS, Decimal("1.001"), 1001),
        (SECONDS, WHOLE_MS, "2 min", 120000),
        (SECONDS, WHOLE_MS, "PT1M30S", 90000),
        (SECONDS, WHOLE_MS, {"value": 0.5, "unit": "h"}, 1800000),
        (measured("s", "integer"), WHOLE_MS, "1500 ms", 1500),
        (NUMBER, WHOLE_MS, "3 s", 3000),
        (measured("°C"), measured("°F"), 36.6, 97.88),
        (measured("m"), measured("ft"), 1, 1250 / 381),
        (measured("0.1 K"), measured("°C"), 2981.5, 25),
        (NUMBER, INTEGER, 7.0, 7),
        (INTEGER, INTEGER, 2**64 + 1, 2**64 + 1),
        (SECONDS, {"type": "string", "format": "duration"}, 90.5, "PT90.5S"),
        ({"type": "string", "format": "duration"}, WHOLE_MS, "PT2S", 2000),
        (measured("s", "string"), measured("ms", "string"), "30", "30000"),
        ({"enum": ["in progress"]}, {"enum": ["IN_PROGRESS", "DONE"]}, "in progress", "IN_PROGRESS"),
        (TEXT, {"enum": ["high", "HIGH"]}, "HIGH", "HIGH"),
        (TEXT, array(TEXT), "a", ["a"]),
        (array(SECONDS), array(TEXT), [], []),
        ({"type": ["integer", "null"]}, {"type": ["number", "null"]}, None, None),
        ({"anyOf": [NUMBER, TEXT]}, {"anyOf": [TEXT, INTEGER]}, 4, 4),
        ({"additionalProperties": SECONDS}, {"additionalProperties": WHOLE_MS}, {"a": 2}, {"a": 2000}),
        ({}, {}, {"a": [1.0, None, {"b": 1e300}]}, {"a": [1.0, None, {"b": 1e300}]}),
    ],
)
def test_delivers(sender, receiver, value, delivered):
    got = carried(sender, receiver, value)
    assert (got, repr(got)) == (delivered, repr(delivered))


@pytest.mark.parametrize(
    ("sender", "receiver", "value", "code"),
    [
        (SECONDS, WHOLE_MS, 0.0005, "precision-loss"),
        (SECONDS, WHOLE_MS, "8 kg", "unit-mismatch"),
        (SECONDS, WHOLE_MS, "8 blorps", "unknown-unit"),
        (SECONDS, WHOLE_MS, "30", "wrong-type"),
        (SECONDS, WHOLE_MS, True, "wrong-type"),
        (SECONDS, WHOLE_MS, float("nan"), "wrong-type"),
        (SECONDS, WHOLE_MS, {"value": "1", "unit": "s"}, "wrong-type"),
        (SECONDS, WHOLE_MS, [1], "wrong-type"),
        (measured("kg"), measured("g"), "2 ton", "ambiguous-unit"),
        (SECONDS, NUMBER, 1, "unit-missing"),
        (NUMBER, SECONDS, 1, "unit-missing"),
        (NUMBER, NUMBER, "1 s", "unit-missing"),
        (measured("s", maximum=60), WHOLE_MS, "2 min", "out-of-range"),
        (SECONDS, measured("ms", exclusiveMaximum=1000), 1, "out-of-range"),
        (measured("ms"), measured("s", exclusiveMaximum=1), Decimal("999.99999999999999999"), "out-of-range"),
        (NUMBER, {"type": "number", "multipleOf": 0.1}, 0.35, "out-of-range"),
        (INTEGER, NUMBER, 7.5, "wrong-type"),
        (INTEGER, TEXT, 7, "wrong-type"),
        (TEXT, INTEGER, "7", "wrong-type"),
        (TEXT, {"type": "string", "format": "date"}, "2030-02-30", "wrong-type"),
        (TEXT, {"type": "string", "pattern": "^a$"}, "a\n", "out-of-range"),
        ({"enum": ["a"]}, TEXT, "b", "out-of-range"),
        (TEXT, {"enum": ["on-hold", "ON_HOLD"]}, "on hold", "unaligned-value"),
        (TEXT, {"enum": ["created"]}, "-created", "unaligned-value"),
        (TEXT, {"enum": ["12"]}, "1-2", "unaligned-value"),
        ({"enum": ["m", "M"]}, {"enum": ["M"]}, "m", "unaligned-value"),
        (INTEGER, {"enum": [True, 2]}, 1, "unaligned-value"),
        (array(TEXT), TEXT, ["a"], "wrong-type"),
        (array(TEXT), array(TEXT, maxItems=1), ["a", "b"], "out-of-range"),
        (array(NUMBER), array(NUMBER, uniqueItems=True), [1, 1.0], "out-of-range"),
        ({"type": ["string", "null"]}, TEXT, None, "wrong-type"),
        (TEXT, TEXT, None, "wrong-type"),
        (NUMBER, {"oneOf": [{"type": "number", "maximum": 5}, INTEGER]}, 3, "wrong-type"),
        ({}, {}, {1, 2}, "wrong-type"),
    ],
)
def test_rejects(sender, receiver, value, code):
    assert carried(sender, receiver, value) == Rejected({"/x": code})


def test_one_value_is_not_guessed_into_a_list_of_lists():
    table = array(array(INTEGER))
    assert carried(table, table, [1]) == Rejected({"/x/0": "wrong-type"})


def test_a_unit_inferred_on_one_side_passes_only_under_a_person_s_mapping():
    source, target = tool("ours", record(x=INFERRED_MS)), tool("theirs", record(x=INTEGER))
    approved = by_name(source, target)
    guessed = replace(approved, mappings=tuple(replace(m, in_bulk=True) for m in approved))
    assert outcome(semantic.Gate(source, target, approved), {"x": "2 s"}) == {"x": 2000}
    assert outcome(semantic.Gate(source, target, guessed), {"x": 1500}) == Rejected({"/x": "unit-missing"})


def test_changes_say_what_became_of_each_field():
    gate = gate_for(
        record(wait=INFERRED_MS, note=TEXT),
        record(delay=SECONDS, remark=TEXT),
        renames={"wait": "delay", "note": "remark"},
    )
    verdict = gate.check(message({"type": "act", "wait": 2500, "note": "hi"}))
    changes = {change.path: change.detail for change in verdict.changes}
    assert verdict.status == "translated"
    assert changes.keys() == {"/wait", "/note"}
    assert changes["/wait"].startswith("2500 ms → delay 2.5 s (the sender's wait: unit inferred from")
    assert changes["/note"] == "note → remark"


def test_a_pattern_that_backtracks_ends_the_check():
    evil = array({"type": "string", "pattern": "^(a|a|aa)+\\1{0}(?:a*)*(b)\\2$"})
    got = carried(evil, array(TEXT), ["a" * 5000 + "!b"] * 900)
    assert got == Rejected({"/x/0": "out-of-range"})


def test_a_map_s_values_are_in_the_unit_of_its_name():
    times = {"type": "object", "additionalProperties": NUMBER}
    gate = gate_for(record(waits_ms=times), record(waits_seconds=times), renames={"waits_ms": "waits_seconds"})
    assert outcome(gate, {"waits_ms": {"read": 1500}}) == {"waits_seconds": {"read": 1.5}}


@pytest.mark.parametrize(
    ("sent", "theirs", "passes"),
    [("iso-8859-1", "ISO_8859_1", True), ("in_", "IN", True), ("1-2", "12", False), ("-1", "1", False)],
)
def test_separators_are_spelling_unless_they_carry_meaning(sent, theirs, passes):
    got = outcome(gate_for(record(x={"enum": [sent]}), record(x={"enum": [theirs]})), {"x": sent})
    assert got == ({"x": theirs} if passes else Rejected({"/x": "unaligned-value"}))


@pytest.mark.parametrize(
    ("value", "fix"), [(None, "leave it out"), ("30", "without quotes"), ({"amount": 3, "unit": "s"}, "two keys")]
)
def test_a_common_slip_is_told_its_fix(value, fix):
    gate = gate_for(record(x=measured("s")), record(x=measured("s")))
    assert fix in gate.check_content({"type": "act", "x": value}).problems[0].detail


@pytest.mark.parametrize(
    ("own", "theirs", "passes"),
    [
        (["15m", "1h"], ["15M", "1H"], False),
        (["m", "h", "d"], ["M", "H", "D"], False),
        (["mV", "V"], ["MV", "V"], False),
        (["mw", "kw"], ["MW", "KW"], False),
        (["Mb/s", "Gb/s"], ["MB/s", "GB/s"], False),
        (["Nm", "J"], ["nm", "J"], False),
        (["-v", "-q"], ["-V", "-Q"], False),
        (["1h", "1d"], ["1H", "1D"], True),
        (["m", "s", "l"], ["M", "S", "L"], True),
        (["m", "f"], ["M", "F"], True),
        (["kg", "lb"], ["KG", "LB"], True),
        (["mp3", "wav"], ["MP3", "WAV"], True),
        (["min", "max"], ["MIN", "MAX"], True),
        (["Ms", "Mr", "Dr"], ["MS", "MR", "DR"], True),
        (["ml", "fr", "de"], ["ML", "FR", "DE"], True),
        (["720p", "1080p"], ["720P", "1080P"], True),
        (["gb", "us"], ["GB", "US"], True),
        (["GB", "US"], ["gb", "us"], True),
        (["pt", "us", "gb"], ["PT", "US", "GB"], True),
        (["pm", "am"], ["PM", "AM"], True),
        (["No", "Yes"], ["NO", "YES"], True),
        (["Co", "Fe"], ["CO", "FE"], True),
        (["co", "br"], ["CO", "BR"], True),
        (["Ok"], ["OK"], True),
        (["mb", "gb"], ["MB", "GB"], False),
        (["gb"], ["GB"], False),
        (["gb", "us"], ["GB", "us"], False),
        (["m"], ["M"], False),
        (["Mb", "s"], ["MB", "S"], False),
        (["mg", "ml"], ["MG", "ML"], False),
        (["Co"], ["CO"], False),
        (["Hf", "Fe"], ["HF", "Fe"], False),
        (["No", "Ni"], ["NO", "NI"], False),
        (["CoCl2"], ["COCl2"], False),
        (["Cs2", "H2O"], ["CS2", "H2O"], False),
    ],
)
def test_case_is_ignored_unless_it_may_be_the_meaning(own, theirs, passes):
    got = outcome(gate_for(record(x={"enum": own}), record(x={"enum": theirs})), {"x": own[0]})
    assert got == ({"x": theirs[0]} if passes else Rejected({"/x": "unaligned-value"}))


@pytest.mark.parametrize(
    ("own", "theirs", "passes"),
    [
        (["UTC-5"], ["UTC5"], False),
        (["Etc/GMT-3"], ["ETC/GMT_3"], False),
        (["gmt8"], ["GMT-8"], False),
        (["T-1"], ["T1"], False),
        (["now-1d"], ["now1d"], False),
        (["floor-1", "floor2"], ["FLOOR1", "FLOOR2"], False),
        (["pitch-2", "pitch+2"], ["pitch2", "pitch+2"], False),
        (["band_-5"], ["band_5"], False),
        (["bias-0.5"], ["bias0.5"], False),
        (["local-03:30"], ["local03:30"], False),
        (["1e-5"], ["1e5"], False),
        (["UTC-5"], ["utc-5"], True),
        (["utf-8", "utf-16"], ["UTF8", "UTF16"], True),
        (["sha-256"], ["SHA256"], True),
        (["h-264"], ["H264"], True),
        (["tier-1", "tier-2"], ["TIER_1", "TIER_2"], True),
        (["us-east-1"], ["US_EAST_1"], True),
        (["tls-1.2"], ["TLS1.2"], True),
    ],
)
def test_a_hyphen_before_a_number_is_kept_where_it_may_be_a_minus(own, theirs, passes):
    got = outcome(gate_for(record(x={"enum": own}), record(x={"enum": theirs})), {"x": own[0]})
    assert got == ({"x": theirs[0]} if passes else Rejected({"/x": "unaligned-value"}))


@pytest.mark.parametrize("own", [TEXT, array(TEXT)])
def test_a_list_sent_as_text_is_not_made_a_list_of_one(own):
    gate = gate_for(record(x=own), record(x=array(TEXT)))
    for text in ('["a", "b"]', " []", "['a']"):
        assert outcome(gate, {"x": text}) == Rejected({"/x": "wrong-type"})
    assert outcome(gate, {"x": "[urgent]"}) == {"x": ["[urgent]"]}
    assert gate.compat()[0].passes == ("sometimes" if own is TEXT else "always")
