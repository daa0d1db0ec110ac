"""Each kind of rule at the gate: what arrives, what is rejected, and what `compat` says."""

import json
from decimal import Decimal
from email.utils import formataddr, getaddresses

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic.pair_files.schemaless import schemaless
from semantic.rules.text_kinds import ParseRule, TemplateRule
from tests.gate.pairs import INTEGER, NUMBER, TEXT, Rejected, array, gate_for, measured, outcome, record
from tests.support import refused

MAILBOX = ["{name} <{email}>", "{email}"]
MAIL = TemplateRule, ParseRule
BERLIN = {"from_format": "%d.%m.%Y %H:%M", "from_zone": "Europe/Berlin"}


def move(source="/a", target="/b", **more):
    return {"from": source, "to": target, **more}


def drop(source, **more):
    return {"from": source, "drop": True, **more}


def entry(rules, concept="message"):
    return semantic.load_rules(json.dumps([{"from": concept, "to": concept, "rules": rules}]).encode())


def bare(rules, content):
    """What arrives between two sides with no schema, or else the problems."""
    verdict = semantic.Pair(schemaless("x"), schemaless("y"), semantic.Alignment(), entry(rules)).translate(content)
    return Rejected({each.path: each.code for each in verdict.problems}) if verdict.problems else verdict.content


def passes(gate):
    return gate.compat()[0].passes


@pytest.mark.parametrize(
    ("keys", "value", "expected"),
    [
        ({"cast": "text"}, [7, 0.5], ["7", "0.5"]),
        ({"cast": "number"}, "0.50", 0.5),
        ({"cast": "integer"}, "0.5", "wrong-type!"),
        ({"cast": "text"}, True, "wrong-type!"),
        ({"case": "upper"}, "eur", "EUR"),
        ({"places": 2, "cast": "text"}, 12.5, "12.50"),
        ({"places": 2}, 12.505, "precision-loss!"),
        ({"places": 2, "round": "nearest"}, 1.005, 1.01),
        ({"places": 0, "round": "down"}, "-0.5", "-1"),
        ({"min_places": 1}, 14, "14.0"),
        ({"min_places": 1}, 14.25, "14.25"),
        ({"wrap": [0, 360]}, -90, 270),
        ({"wrap": [-180, 180]}, 180, -180),
        ({"wrap": [180, -180]}, -180, 180),
        ({"wrap": [0, 360], "round": "nearest"}, 359.6, 0),
        ({"wrap": [0, 360], "scale": -1, "offset": 90}, 135, 315),
        ({"decode": "json"}, '{"n": 0.10000000000000000001}', {"n": Decimal("0.10000000000000000001")}),
        ({"decode": "json"}, '{"n": 1, "n": 2}', "wrong-type!"),
        ({"decode": "json"}, "NaN", "wrong-type!"),
        ({"decode": "json"}, "[" * 5000, "wrong-type!"),
        ({"decode": "base64"}, "w6k=", "é"),
        ({"decode": "base64"}, "/w==", "wrong-type!"),
        ({"encode": "json"}, {"k": ["é", None, 1]}, '{"k":["é",null,1]}'),
        ({"encode": "json"}, {"k": float("nan")}, "wrong-type!"),
        ({"encode": "base64"}, "é", "w6k="),
        ({"to_pairs": ["k", "v"]}, {"x": 1, "y": None}, [{"k": "x", "v": 1}, {"k": "y", "v": None}]),
        ({"to_pairs": ["k", "v"]}, {}, []),
        ({"to_pairs": ["k", "v"]}, None, "wrong-type!"),
        ({"from_pairs": ["k", "v"]}, [{"k": "x", "v": 1}], {"x": 1}),
        ({"from_pairs": ["k", "v"]}, [{"k": "x", "v": 1}, {"k": "x", "v": 2}], "unaligned-value!"),
        ({"from_pairs": ["k", "v"]}, [{"k": "x", "v": 1, "more": 2}], "wrong-type!"),
        ({"template": "#{a}"}, 7, "#7"),
        ({"template": "{{{a}}}"}, "x", "{x}"),
        ({"parse": "refs/heads/{b}"}, "refs/heads/a/b", "a/b"),
        ({"parse": "refs/heads/{b}"}, "refs/tags/v1", "wrong-type!"),
        ({"parse": "{b} kg", "cast": "number"}, "1.5 kg", 1.5),
        ({"split": ",", "quote": True}, 'x,"y,\\"z"', ["x", 'y,"z']),
        ({"join": ",", "quote": True}, ["x", 'y,"z'], 'x,"y,\\"z"'),
        ({"split": ","}, 'x,"y,z"', "wrong-type!"),
        ({"split": ","}, 'x,"y"', "wrong-type!"),
        ({"split": ","}, '"Roe, Jo" <j@x>', "wrong-type!"),
        ({"split": ",", "quote": False}, 'x,"y,z"', ["x", '"y', 'z"']),
        ({"split": ","}, '5" nail,6" screw', ['5" nail', '6" screw']),
        ({"parse": '"{b}" <{_}>'}, '"Jo" <j@x>', "Jo"),
        ({"parse": "{_} <{b}>"}, '"Roe, Jo" <j@x>', "j@x"),
        ({"join": " ", "lossy": True}, ["Mary Ann", "de Vries"], "Mary Ann de Vries"),
        ({"join": "", "lossy": True}, ["a", "bc"], "abc"),
        ({"join": ",", "lossy": True}, [""], ""),
        (BERLIN, "01.07.2030 12:00", "2030-07-01T10:00:00Z"),
        (BERLIN, "1.7.2030 12:00", "wrong-type!"),
        (BERLIN, "31.06.2030 12:00", "wrong-type!"),
        (BERLIN, "31.03.2030 02:30", "out-of-range!"),
        (BERLIN, "27.10.2030 02:30", "out-of-range!"),
        ({"from_zone": "Asia/Tokyo"}, "2030-01-01T09:00:00", "2030-01-01T00:00:00Z"),
        ({"from_zone": "Asia/Tokyo"}, "2030-01-01T09:00:00Z", "2030-01-01T09:00:00Z"),
        ({"to_zone": "Asia/Kolkata"}, "2030-01-01T00:00:00.5Z", "2030-01-01T05:30:00.5+05:30"),
        ({"to_zone": "Asia/Tokyo"}, "9999-12-31T23:00:00Z", "out-of-range!"),
        ({"to_format": "%Y%m%d %H%M", "to_zone": "Europe/Berlin"}, "2030-10-27T00:30:00Z", "out-of-range!"),
        ({"to_format": "%Y%m%d %H%M%z", "to_zone": "Europe/Berlin"}, "2030-10-27T01:30:00Z", "20301027 0230+0100"),
        ({"to_format": "%Y-%m-%d", "to_zone": "Asia/Tokyo"}, "2030-01-01T20:00:00Z", "precision-loss!"),
        ({"to_format": "%Y-%m-%d", "to_zone": "Asia/Tokyo", "round": "down"}, "2030-01-01T20:00:00Z", "2030-01-02"),
        ({"to_format": "%Y%m%d%H%M%S%3f", "to_zone": "UTC"}, "2030-01-01T00:00:00.25Z", "20300101000000250"),
        ({"to_format": "%Y%m%d%H%M%S%f", "to_zone": "UTC"}, "2030-01-01T00:00:00.0000001Z", "precision-loss!"),
        ({"from_format": "%Y-%m-%d", "to_format": "%m/%y", "round": "down"}, "2030-07-09", "07/30"),
        ({"from_format": "%Y-%m", "to_format": "%m/%y"}, "2070-07", "out-of-range!"),
        ({"from_format": "%H:%M", "to_format": "%-I:%M %p"}, "00:05", "12:05 AM"),
        ({"from_format": "%H:%M:%S", "to_format": "%H:%M", "round": "up"}, "23:59:30", "precision-loss!"),
        ({"from_format": "%a, %d %b %Y %H:%M:%S %z"}, "Tue, 01 Jan 2030 12:00:00 -0330", "2030-01-01T15:30:00Z"),
        ({"from_format": "%a, %d %b %Y %H:%M:%S %z"}, "Mon, 01 Jan 2030 12:00:00 -0330", "wrong-type!"),
    ],
)
def test_one_value(keys, value, expected):
    got = bare([move(**keys)], {"a": value})
    if isinstance(expected, str) and expected.endswith("!"):
        assert set(got.problems.values()) == {expected[:-1]}
    else:
        assert got == {"b": expected}


def test_a_template_takes_the_form_for_the_parts_that_were_sent():
    rules = [move(["/to/*/name", "/to/*/email"], "/To", template=MAILBOX, join=", ", quote=True)]
    people = [{"name": "Roe, Jo", "email": "j@x"}, {"email": "k@x"}]
    assert bare(rules, {"to": people}) == {"To": '"Roe, Jo" <j@x>, k@x'}
    assert bare(rules, {"to": []}) == {"To": ""}
    assert bare(rules, {"to": [{"name": "Jo"}]}) == Rejected({"/to/0/email": "missing-field"})


def detail(rules, content):
    pair = semantic.Pair(schemaless("x"), schemaless("y"), semantic.Alignment(), entry(rules))
    return pair.translate(content).problems[0].detail


@pytest.mark.parametrize("name", ["Acme, Inc.", "Acme", "a <b>"])
def test_a_quoted_part_waits_until_the_rule_says_what_quotes_are(name):
    rule, sent = move("/a", ["/name", "/email"], parse=MAILBOX), {"a": f'"{name}" <a@example.org>'}
    assert "add `quote: true`" in detail([rule], sent)
    assert bare([rule | {"quote": True}], sent) == {"name": name, "email": "a@example.org"}
    assert bare([rule | {"quote": False}], {"a": '"Acme" <a@x>'}) == {"name": '"Acme"', "email": "a@x"}


@pytest.mark.parametrize("name", ["Acme, Inc.", "Jo (sales)", "Sales: Jo", "a;b", 'Jo "J" Roe', "a\\b", "[x]"])
def test_the_examples_for_mailboxes_write_and_read_what_mail_programs_do(name):
    writing, parsing = (semantic.load_rules(f"- {{from: a, to: a, rules: [{kind.example}]}}".encode()) for kind in MAIL)
    [text] = writing.entries[0].rules[0].evaluate([name, "a@example.org"])
    assert getaddresses([text]) == [(name, "a@example.org")]
    assert parsing.entries[0].rules[0].evaluate([formataddr((name, "a@example.org"))]) == [name, "a@example.org"]


@pytest.mark.parametrize("keys", [{"join": " "}, {"template": "{first} {last}"}])
def test_a_lossy_rule_joins_parts_that_hold_the_separator(keys):
    rule, sent = move(["/first", "/last"], **keys), {"first": "Mary Ann", "last": "de Vries"}
    assert "add `lossy: true`" in detail([rule], sent)
    assert bare([rule | {"lossy": True}], sent) == {"b": "Mary Ann de Vries"}
    assert bare([rule | {"lossy": True}], {"first": "Jo"}) == Rejected({"/last": "missing-field"})
    sides = record(["first", "last"], first=TEXT, last=TEXT), record(b=TEXT)
    assert [passes(gate_for(*sides, [each])) for each in (rule, rule | {"lossy": True})] == ["sometimes", "always"]


def test_a_template_refuses_what_other_parts_would_give():
    rules = [move(["/name", "/email"], template=MAILBOX)]
    assert bare(rules, {"email": "Jo <j@x>"}) == Rejected({"/email": "wrong-type"})
    assert bare(rules, {"name": "Jo <j", "email": "x"}) == Rejected({"/name": "wrong-type"})
    assert bare([move("/a", ["/x", "/y"], parse="{x}-{y}")], {"a": "1-2-3"}) == Rejected({"/a": "wrong-type"})


PART = st.text('ab ,<>"\\', max_size=5)


@given(st.lists(st.fixed_dictionaries({"email": PART}, optional={"name": PART}), min_size=1, max_size=3), st.booleans())
def test_what_a_template_writes_is_parsed_back_or_rejected(people, quotes):
    quote = {"quote": True} if quotes else {}
    written = bare([move(["/a/*/name", "/a/*/email"], template=MAILBOX, join=", ", **quote)], {"a": people})
    if not isinstance(written, Rejected):
        read = bare([move("/b", ["/a/-/name", "/a/-/email"], parse=MAILBOX, split=", ", **quote)], written)
        assert read == {"a": people} or (isinstance(read, Rejected) and not quotes)


@given(st.lists(PART, min_size=2, max_size=3))
def test_a_join_with_quotes_splits_back(parts):
    written = bare([move(join=",", quote=True)], {"a": parts})
    assert bare([move("/b", "/a", split=",", quote=True)], written) == {"a": parts}


DATE, DAY_FIRST = TEXT | {"format": "date"}, TEXT | {"description": "Arrival, DD/MM/YYYY"}


@pytest.mark.parametrize(
    ("ours", "theirs", "keys", "sent", "expected"),
    [
        (TEXT, DATE, {"from_format": "%d/%m/%Y"}, "05/04/2027", "2027-04-05"),
        (TEXT, DATE, {"from_format": "%d/%m/%Y", "to_format": "iso8601"}, "05/04/2027", "2027-04-05"),
        (TEXT, DATE, {"from_format": "%d/%m/%Y", "from_zone": "Asia/Tokyo"}, "05/04/2027", "2027-04-05"),
        (TEXT, DATE, {"from_format": "%d/%m/%Y %H:%M", "round": "down"}, "05/04/2027 23:00", "2027-04-05"),
        (TEXT, DATE, {"to_zone": "Asia/Tokyo", "round": "down"}, "2027-04-05T20:00:00Z", "2027-04-06"),
        (DATE, TEXT, {"to_format": "%d/%m/%Y"}, "2027-04-05", "05/04/2027"),
        (DATE, INTEGER, {"from_zone": "Europe/London", "to_format": "epoch-s"}, "1970-01-02", 82_800),
        (array(TEXT), array(DATE), {"from_format": "%d/%m/%Y"}, ["05/04/2027"], ["2027-04-05"]),
    ],
)
def test_a_field_of_dates_implies_its_format(ours, theirs, keys, sent, expected):
    assert outcome(gate_for(record(a=ours), record(b=theirs), [move(**keys)]), {"a": sent}) == {"b": expected}


def test_a_date_does_not_lose_its_time_unasked():
    gate = gate_for(record(a=TEXT), record(b=DATE), [move(from_format="%d/%m/%Y %H:%M")])
    assert outcome(gate, {"a": "05/04/2027 23:00"}) == Rejected({"/a": "precision-loss"})


@pytest.mark.parametrize(("ours", "theirs", "sent"), [(DAY_FIRST, DATE, "05/04/2027"), (DATE, DAY_FIRST, "2027-04-05")])
def test_a_bare_move_between_a_layout_and_a_date_never_passes(ours, theirs, sent):
    gate = gate_for(record(["a"], a=ours), record(b=theirs), [move()])
    assert (outcome(gate, {"a": sent}), passes(gate)) == (Rejected({"/a": "unaligned-value"}), "never")


@pytest.mark.parametrize(
    ("layout", "pattern"),
    [("DD/MM/YYYY", "%d/%m/%Y"), ("yyyyMMddHHmmss", "%Y%m%d%H%M%S"), ("D MMM YY", "%-d %b %y"), ("HH:mm", "%H:%M")],
)
def test_a_layout_is_refused_with_its_pattern(layout, pattern):
    error = refused("bad-rules", entry, [move(from_format=layout)])
    assert "strftime" in error.detail and f'did you mean "{pattern}"?' in error.detail
    assert error.detail.count("For example") == 1


def test_a_filter_closes_the_list_up():
    rules = [move("/a/*/n", "/b/*/n", when={"/a/*/ok": True}), {"to": "/b/*/at", "number_from": 1}, drop("/a")]
    items = [{"ok": False}, {"ok": True, "n": 5}, {"ok": False, "n": 6}, {"ok": True, "n": 7}]
    assert bare(rules, {"a": items}) == {"b": [{"n": 5, "at": 1}, {"n": 7, "at": 2}]}
    assert bare([move("/a/*", "/b/*", when={"/a/*": {"above": 1}}), drop("/a")], {"a": [1, 2, 0, 3]}) == {"b": [2, 3]}


def test_a_filter_leaves_no_empty_item_in_a_list_that_follows_the_alignment():
    item = record(role=TEXT, text=TEXT)
    is_system = {"/m/*/role": "system"}
    rules = [move("/m/*/text", "/system", when=is_system), drop("/m/*/role", when=is_system)]
    gate = gate_for(record(m=array(item)), record(m=array(item), system=TEXT), rules)
    turns = [{"role": "system", "text": "s"}, {"role": "user", "text": "u"}]
    assert outcome(gate, {"m": turns}) == {"m": turns[1:], "system": "s"}


def test_appended_items_stay_whole_and_in_order():
    sent = {"a": [{"k": "x", "p": 1, "q": 2}, {"k": "y", "p": 3}, {"k": "x", "q": 4}]}
    fields = [move("/a/*/p", "/b/-/p"), move("/a/*/q", "/b/-/q"), drop("/a/*/k")]
    assert bare(fields, sent) == {"b": [{"p": 1, "q": 2}, {"p": 3}, {"q": 4}]}
    by_kind = [move("/a/*/k", "/b/-", when={"/a/*/k": kind}) for kind in "yx"]
    assert bare([*by_kind, drop("/a")], sent) == {"b": ["x", "y", "x"]}
    assert bare([move("/a/*/p", "/b/-"), move("/a/*/q", "/b/-"), drop("/a")], sent) == {"b": [1, 3, 2, 4]}


def test_conditions():
    def holds(content, **condition):
        return bare([{"to": "/b", "value": 1, **condition}, drop("/a"), drop("/c")], content)

    assert holds({"a": "x"}, when={"/a": {"one_of": ["x", "y"]}}) == {"b": 1}
    assert holds({"a": "x", "c": 0}, when=["/c", {"/a": "x"}]) == {"b": 1}
    assert holds({"a": None}, unless="/a") == holds({"a": "2.5"}, when={"/a": {"above": 2}}) == {"b": 1}
    assert holds({"c": 1}, unless=["/a", {"/c": 1}]) == holds({"a": 2}, when={"/a": {"below": 2}}) == {}
    assert holds({"a": "many"}, when={"/a": {"above": 2}}) == Rejected({"/a": "wrong-type"})
    rules = [{"to": "/b", "value": "heavy", "when": {"/a": {"above": "500 g"}}}, drop("/a")]
    gate = gate_for(record(a=measured("kg")), record(b=TEXT), rules)
    assert [outcome(gate, {"a": each}) for each in (0.5, "2 lb")] == [{}, {"b": "heavy"}]


def test_a_dropped_value_is_judged_where_a_condition_compares_it():
    rules = [{"to": "/b", "value": "yes", "when": {"/user/role": "admin"}}, drop("/user")]
    gate = gate_for(record(user=record(["id"], id=INTEGER, role={"enum": ["admin"]})), record(b=TEXT), rules)
    assert outcome(gate, {"user": {"role": "admin", "stray": 1}}) == {"b": "yes"}
    assert outcome(gate, {"user": {"role": "Admin"}}) == Rejected({"/user/role": "out-of-range"})


def test_a_faulty_dropped_value_does_not_excuse_the_senders_assertions():
    ours = record(a=TEXT, b=TEXT, c=TEXT) | {"not": {"required": ["a", "b"]}}
    gate = gate_for(ours, record(a=TEXT, b=TEXT), [drop("/c")])
    assert outcome(gate, {"a": "x", "c": 1}) == {"a": "x"}
    assert isinstance(outcome(gate, {"a": "x", "b": "y", "c": 1}), Rejected)


def test_a_value_that_is_dropped_inside_json_stays_out():
    rules = [move(encode="json"), drop("/a/token"), drop("/a/all/0")]
    assert bare(rules, {"a": {"token": "t", "all": [1, 2]}}) == {"b": '{"all":[2]}'}


def test_the_first_present_value_is_converted_from_its_own_unit():
    rules = [move(["/a", "/c"], first=True)]
    gate = gate_for(
        record(a=measured("s") | {"type": ["number", "null"]}, c=measured("min")), record(b=measured("s")), rules
    )
    sent = [{"a": 1, "c": 2}, {"a": None, "c": 2}, {"c": 2}, {}]
    assert [outcome(gate, each) for each in sent] == [{"b": 1}, {"b": 120}, {"b": 120}, {}]
    assert passes(gate_for(record(a=TEXT, c=TEXT), record(b=TEXT), rules)) == "always"


def test_a_lookup():
    rules = [move("/id", lookup={"key": "/all/*/id", "value": "/all/*/mass"}), drop("/all")]
    ours = record(id=TEXT, all=array(record(id=TEXT, mass=measured("kg"))))
    gate = gate_for(ours, record(b=measured("g")), rules)
    rows = [{"id": "x", "mass": 1}, {"id": "y", "mass": 2}, {"id": "y", "mass": 3}, {"id": "z", "mass": "much"}]
    assert outcome(gate, {"id": "x", "all": rows}) == {"b": 1000}
    assert outcome(gate, {"id": "y", "all": rows}) == outcome(gate, {"id": "x"}) == Rejected({"/id": "unaligned-value"})
    assert outcome(gate, {"id": "z", "all": rows}) == Rejected({"/all/3/mass": "wrong-type"})
    assert passes(gate) == "sometimes"


@pytest.mark.parametrize(
    ("formula", "units", "sent", "expected"),
    [
        ("a + c", (None, None, None), (0.1, 0.2), 0.3),
        ("a / 3 * 3 - c", (None, None, None), (1, 1), 0),
        ("a + c", ("kg", "g", "g"), (1.5, "2 kg"), 3500),
        ("a + c", ("min", "min", "s"), ("1 s", "1 s"), 2),
        ("a / c", ("km", "min", "m/s"), (3, 2), 25),
        ("a / c", ("km", "m", None), (3, 2), 1500),
        ("a * c", ("kg", "%", "g"), (2, 10), 200),
        ("a - c", ("°C", "°F", "Δ°F"), (10, 32), 18),
        ("max(a, c, '1 kg')", ("g", "lb", "g"), (5, 1), 1000),
        ("abs(-a) / c", (None, None, None), (1, 0), Rejected({"/a": "out-of-range"})),
        ("a + c", ("kg", "kg", "m"), (1, 1), Rejected({"/a": "unit-mismatch"})),
        ("a + c", ("kg", "kg", None), (1, 1), Rejected({"/a": "unit-missing"})),
        ("a + c", (None, None, None), (1, "1 kg"), Rejected({"/c": "unit-missing"})),
    ],
)
def test_arithmetic_is_exact_and_keeps_units(formula, units, sent, expected):
    a, c, b = (measured(unit) if unit else NUMBER for unit in units)
    gate = gate_for(record(a=a, c=c), record(b=b), [move(["/a", "/c"], compute=formula)])
    assert outcome(gate, dict(zip("ac", sent, strict=True))) == (
        expected if isinstance(expected, Rejected) else {"b": expected}
    )


def test_totals():
    rules = [move(["/all/*/price", "/all/*/n", "/fee"], compute="sum(price * n) + fee")]
    assert bare(rules, {"all": [{"price": "0.10", "n": 3}, {"price": 2, "n": 1}], "fee": 1}) == {"b": 3.3}
    assert bare(rules, {"all": [], "fee": 1}) == {"b": 1}
    assert bare(rules, {"all": [{"price": 1}], "fee": 1}) == Rejected({"/all/0/n": "missing-field"})
    assert bare(rules, {"fee": 1}) == Rejected({"/all": "missing-field"})
    assert bare([move("/a/*", compute="max(a)")], {"a": []}) == Rejected({"/a": "out-of-range"})
    assert bare([move("/a/*/n/*", "/b/*", compute="count(n)")], {"a": [{"n": [4, 4]}, {"n": []}]}) == {"b": [2, 0]}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (move(["/mass", "/n"], compute="mass + n"), "bare number"),
        (move(["/mass", "/heat"], compute="mass * heat"), "temperature readings"),
        (move("/mass", compute="mass + '1 m'"), "mixes units"),
        (move("/n", compute="n ** 9"), "may hold only"),
        (move("/n", compute="n.real"), "may hold only"),
        (move("/n", compute="open(n)"), "may hold only"),
        (move("/n", compute="m"), "uses m"),
        (move("/n", compute="sum(n)"), "of one value"),
        (move("/n", template="{m}"), "has the parts m"),
        (move("/mass", encode="json"), "has a unit"),
        (move("/text", from_format="%Y%m%d", to_format="epoch-s"), "from_zone"),
        (move("/text", "/c", to_format="%Y%m%d"), "to_zone"),
        (move("/n", cast="text"), "another kind"),
        (move("/n", lookup={"key": "/text", "value": "/n"}), "each item"),
        ({"to": "/b", "env": "KEY"}, "gives text"),
        ({"to": "/b", "number_from": 0}, "each item"),
    ],
)
def test_a_rule_that_does_not_fit_is_refused_with_an_example(rule, cause):
    ours = record(mass=measured("kg"), heat=measured("°C"), n=NUMBER, text=TEXT)
    error = refused("bad-rules", gate_for, ours, record(b=NUMBER, c=TEXT), [rule])
    assert cause in error.detail
    assert error.line and "For example: {" in error.detail


@pytest.mark.parametrize(
    ("ours", "theirs", "rule", "expected"),
    [
        (INTEGER, INTEGER, move(compute="a * 2 + 1"), "always"),
        (INTEGER, INTEGER, move(compute="a / 2"), "sometimes"),
        (measured("kg"), measured("m"), move(compute="a * 2"), "never"),
        (TEXT, TEXT, move(template="#{a}"), "always"),
        (TEXT, TEXT, move(parse="#{b}"), "sometimes"),
        (TEXT, array(TEXT), move(split=","), "sometimes"),
        (TEXT, array(TEXT), move(split=",", quote=False), "always"),
        (array(TEXT), TEXT, move(join=",", lossy=True), "always"),
        (record(n=INTEGER), TEXT, move(encode="json"), "always"),
        (TEXT, record(), move(decode="json"), "sometimes"),
        (NUMBER, NUMBER | {"minimum": 0, "maximum": 360}, move(wrap=[0, 360]), "always"),
        (NUMBER, NUMBER | {"maximum": 180}, move(wrap=[0, 360]), "sometimes"),
        (NUMBER, NUMBER, move(places=2), "sometimes"),
        (NUMBER, NUMBER | {"multipleOf": 0.5}, move(round="up"), "always"),
        (TEXT | {"format": "date"}, TEXT, move(from_format="%Y-%m-%d", to_format="%d.%m.%Y"), "always"),
        (TEXT, record(["k"], v=TEXT, k={"const": "x"}), move("/a", "/b/v", beside={"k": "x"}), "always"),
        (TEXT, record(v=TEXT, k={"const": "x"}), move("/a", "/b/v", beside={"k": "y"}), "sometimes"),
    ],
)
def test_compat(ours, theirs, rule, expected):
    assert passes(gate_for(record(["a"], a=ours), record(["b"], b=theirs), [rule])) == expected


def test_a_field_of_several_options_takes_what_any_does():
    def method(kind):
        options = [record(kind={"const": each}, token=TEXT) for each in ("bank", "card")]
        rules = [move("/a", "/b/token"), {"to": "/b/kind", "value": kind}]
        return outcome(gate_for(record(a=TEXT), record(b={"oneOf": options}), rules), {"a": "t"})

    assert method("card") == {"b": {"token": "t", "kind": "card"}}
    assert isinstance(method("cash"), Rejected)


def test_a_reply_reads_its_request():
    def vendor(name, call, reply):
        return semantic.load({"tools": [{"name": "act", "inputSchema": call, "outputSchema": reply}]}, name=name)

    ours = vendor("ours", record(mass=measured("kg"), fast={"type": "boolean"}), record(mass=measured("g"), by=TEXT))
    rules = [move("/$request/mass", "/mass"), {"to": "/by", "value": "air", "when": {"/$request/fast": True}}]
    theirs = vendor("theirs", record(), record())
    pair = semantic.Pair(ours, theirs, semantic.Alignment(), entry([], "act"), entry(rules, "act_result"))
    assert pair.translate_reply({}, request={"mass": 2, "fast": True}).content == {"mass": 2000, "by": "air"}
    assert pair.translate_reply({}, request={}).content == {}
    assert [(each.path, each.code) for each in pair.translate_reply({}).problems] == [("/$request", "missing-field")]
    assert pair.translate_reply({"$request": {"mass": 1}}, request={}).problems
    assert pair.translator.replies.compat(["act_result"])[0].passes == "always"


def test_a_reply_with_no_schema_reads_its_request():
    rules = [move(["/model", "/$request/model"], "/model", first=True), move("/$request/meta", "/meta")]
    sides = schemaless("x"), schemaless("y")
    pair = semantic.Pair(*sides, semantic.Alignment(), entry([]), entry(rules, "message_result"))
    request = {"model": "m", "meta": {"k": [1]}, "other": 1}
    assert pair.translate_reply({}, request=request).content == {"model": "m", "meta": {"k": [1]}}
    assert pair.translate_reply({"model": "n"}, request={"model": "m"}).content == {"model": "n"}


def test_a_lone_value_that_is_read_as_an_item_is_not_moved_whole_too():
    ours = record(a={"anyOf": [TEXT, array(TEXT)]})
    gate = gate_for(ours, record(b={}, c=array(TEXT)), [move(), move("/a/*", "/c/*")])
    assert outcome(gate, {"a": "x"}) == {"c": ["x"]}


@pytest.mark.parametrize("pointer", ["/a/p", "/a/*/p/*/q", "/a" + "/p" * 8])
def test_compat_ends_on_unions_over_untyped_fields(pointer):
    anything = {"anyOf": [TEXT, {"type": "array"}, {"type": "object"}, array({"anyOf": [{}, array({})]})]}
    for theirs in (anything, {}):
        rules = [move(pointer, "/b/p"), move("/a", "/a")]
        assert passes(gate_for(record(a=anything), record(a=theirs, b=theirs), rules)) == "sometimes"


def test_items_that_may_be_null_do_not_let_their_list_be():
    ours, theirs = record(a={"type": "array"}), record(a={"type": ["array", "null"]})
    assert outcome(gate_for(ours, theirs), {"a": None}) == Rejected({"/a": "wrong-type"})
    assert passes(gate_for(ours, ours)) == "always"


def test_a_drop_with_a_condition_is_an_exception_to_a_move():
    assert bare([move("/a/*", "/b/*"), drop("/a/*", when={"/a/*": 0})], {"a": [0, 1, 0, 2]}) == {"b": [1, 2]}
    assert bare([move(unless="/c"), drop("/a", when={"/a": None})], {"a": None}) == {}
    assert bare([move(unless="/c"), drop("/a", when={"/a": 1})], {"a": 1}) == {"b": 1}


def test_a_formula_does_not_settle_scales_that_words_hint_at():
    def total(formula, a, c, b, **more):
        a, c, b = (NUMBER | {"description": words} for words in (a, c, b))
        gate = gate_for(record(a=a, c=c), record(b=b), [move(["/a", "/c"], compute=formula, **more)])
        got = outcome(gate, {"a": 2, "c": 3})
        return set(got.problems.values()) if isinstance(got, Rejected) else got["b"]

    cents, dollars = "The price in cents.", "The price in USD."
    assert total("a + c", cents, cents, cents) == 5
    assert total("a * c", cents, "How many.", cents) == 6
    assert total("a * c / 100", cents, "How many.", dollars) == 0.06
    assert total("a + c", cents, cents, dollars) == total("a * c", cents, "How many.", dollars) == {"ambiguous-unit"}


def test_a_formula_does_not_convert_twice():
    ours, theirs = record(a=measured("s")), record(b=measured("ms"))
    assert "converted as well" in refused("bad-rules", gate_for, ours, theirs, [move(compute="a * 1000")]).detail
    assert outcome(gate_for(ours, theirs, [move(compute="a * 1000", to_unit="ms")]), {"a": 1}) == {"b": 10**6}


@pytest.mark.parametrize("seconds", [-62135596800, -62135596801, 253402300799, 10**400])
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak"])
@pytest.mark.parametrize("format", ["iso8601", "%Y%m%d%H%M%S", "%Y%m%d%H%M%S%z"])
def test_the_ends_of_the_calendar_come_back_or_are_rejected(seconds, zone, format):
    written = bare([move(from_format="epoch-s", to_format=format, to_zone=zone)], {"a": seconds})
    if not isinstance(written, Rejected):
        assert bare([move("/b", "/a", from_format=format, from_zone=zone, to_format="epoch-s")], written) == {
            "a": seconds
        }
