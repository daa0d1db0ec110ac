from decimal import Decimal

import pytest

import semantic
from tests.support import message

from .pairs import INTEGER, NUMBER, TEXT, Rejected, array, by_name, gate_for, measured, outcome, record, tool

POINT = record(["lat", "lon"], lat=NUMBER, lon=NUMBER)


def move(source, target, **more):
    return {"from": source, "to": target, **more}


def drop(source, **more):
    return {"from": source, "drop": True, **more}


@pytest.mark.parametrize(
    ("sender", "receiver", "keys", "value", "expected"),
    [
        (INTEGER, TEXT, {}, 412, "412"),
        (NUMBER, TEXT, {}, 1e-7, "0.0000001"),
        (TEXT, INTEGER, {}, "412", 412),
        (TEXT, INTEGER, {}, "007", "wrong-type!"),
        (TEXT, INTEGER, {}, " 7", "wrong-type!"),
        (TEXT, NUMBER, {}, "1e999", "out-of-range!"),
        (INTEGER, measured("%"), {"scale": "100/255"}, "50 %", "unit-mismatch!"),
        (TEXT, INTEGER, {"from_format": "iso8601", "to_format": "epoch-s"}, "2030-01-01T17:30+0530", 1893499200),
        (TEXT, NUMBER, {"from_format": "iso8601", "to_format": "epoch-s"}, "1969-12-31 23:00:01,5-01", 1.5),
        (TEXT, INTEGER, {}, "1.5", "wrong-type!"),
        (TEXT, NUMBER, {}, "0.12345678901234567890123", Decimal("0.12345678901234567890123")),
        ({"type": "boolean"}, TEXT, {}, True, "wrong-type!"),
        (TEXT, measured("m"), {}, "2 km", 2000),
        (measured("s"), measured("ms"), {}, 2, 2000),
        (measured("s"), NUMBER, {}, 2, "unit-missing!"),
        (measured("s"), measured("ms"), {"from_unit": "min"}, 2, 120000),
        (NUMBER, NUMBER, {"from_unit": "km", "to_unit": "m"}, "3 cm", 0.03),
        (INTEGER, measured("%", "integer", maximum=100), {"scale": "100/255", "round": "nearest"}, 255, 100),
        (NUMBER, NUMBER, {"scale": -2, "offset": 0.1}, 0.1, -0.1),
        (NUMBER, INTEGER, {"round": "nearest"}, -2.5, -3),
        (NUMBER, INTEGER, {"round": "down"}, -2.1, -3),
        (NUMBER, {"type": "integer", "maximum": 2}, {"round": "up"}, 2.1, "out-of-range!"),
        (NUMBER, TEXT, {"from_format": "epoch-ms", "to_format": "iso8601"}, 1893499200250, "2030-01-01T12:00:00.25Z"),
        (NUMBER, TEXT, {"from_format": "epoch-s", "to_format": "iso8601"}, 1893499200000, "out-of-range!"),
        (TEXT, INTEGER, {"from_format": "iso8601", "to_format": "epoch-s"}, "2030-01-01T13:00:00+01:00", 1893499200),
        (TEXT, INTEGER, {"from_format": "iso8601", "to_format": "epoch-s"}, "2030-01-01T13:00:00", "wrong-type!"),
        (
            TEXT,
            INTEGER,
            {"from_format": "iso8601", "to_format": "epoch-s"},
            "1970-01-01T00:00:00.5Z",
            "precision-loss!",
        ),
        (TEXT, {"type": "boolean"}, {"values": {"yes": True}}, "yes", True),
        (TEXT, {"type": "boolean"}, {"values": {"yes": True}}, "no", "unaligned-value!"),
        (TEXT, {"type": "integer", "maximum": 1}, {"values": {"a": 2}}, "a", "out-of-range!"),
        (TEXT, measured("m"), {"values": {"far": 2}, "from_unit": "km"}, "far", 2000),
        (TEXT, measured("m"), {"values": {"far": 2.2}, "scale": 2, "round": "up"}, "far", 5),
        (array(TEXT), array(INTEGER), {"values": {"a": 1, "b": 2}}, ["b", "a"], [2, 1]),
        (TEXT, array(INTEGER), {"split": ","}, "1, 2", [1, 2]),
        (TEXT, array(INTEGER), {"split": ","}, "1,x", "wrong-type!"),
        (array(INTEGER), TEXT, {"join": "|"}, [1, 2], "1|2"),
    ],
)
def test_one_value(sender, receiver, keys, value, expected):
    got = outcome(gate_for(record(a=sender), record(b=receiver), [move("/a", "/b", **keys)]), {"a": value})
    assert got == (Rejected({"/a": expected[:-1]}) if str(expected).endswith("!") else {"b": expected})


def test_a_join_needs_all_its_parts_or_none():
    gate = gate_for(record(a=TEXT, b=INTEGER), record(c=TEXT), [move(["/a", "/b"], "/c", join="/")])
    assert outcome(gate, {"a": "x", "b": 2}) == {"c": "x/2"}
    assert outcome(gate, {}) == {}
    assert outcome(gate, {"b": 2}) == Rejected({"/a": "missing-field"})


def test_appending_keeps_the_order_of_the_rules_and_one_item_for_each_split():
    targets = ["/stops/-/lat", "/stops/-/lon"]
    rules = [move(source, targets, split=",") for source in ("/start", "/via/*", "/end")]
    gate = gate_for(record(start=TEXT, via=array(TEXT), end=TEXT), record(stops=array(POINT, minItems=2)), rules)
    stops = outcome(gate, {"end": "4,4", "via": ["2,2", "3,3"], "start": "1,1"})["stops"]
    assert stops == [{"lat": n, "lon": n} for n in (1, 2, 3, 4)]
    assert outcome(gate, {"start": "1,1"}) == Rejected({"/start": "out-of-range"})
    assert outcome(gate, {"start": "1", "end": "4,4"}) == Rejected({"/start": "wrong-type"})


def test_a_later_item_never_slides_into_an_empty_position():
    gate = gate_for(record(a=TEXT, b=TEXT), record(pair=array(TEXT)), [move("/a", "/pair/0"), move("/b", "/pair/1")])
    assert outcome(gate, {"b": "end"}) == Rejected({"/a": "missing-field"})


def test_a_moved_object_follows_the_alignment_and_shares_its_place():
    sender = record(old=record(wait=measured("s"), tag=TEXT, odd=TEXT), n=INTEGER)
    receiver = record(new=record(["n"], wait=measured("ms"), n=INTEGER), label=TEXT)
    gate = gate_for(sender, receiver, [move("/n", "/new/n"), move("/old", "/new"), move("/old/tag", "/label")])
    assert outcome(gate, {"old": {"wait": 2, "tag": "t"}, "n": 1}) == {"new": {"wait": 2000, "n": 1}, "label": "t"}
    assert outcome(gate, {"old": {"odd": "x"}}) == Rejected({"/old/odd": "unaligned-field", "/n": "missing-field"})


def test_a_drop_spares_what_other_rules_read_and_does_not_judge_the_rest():
    gate = gate_for(record(box=record(a=TEXT, b=INTEGER)), record(c=TEXT), [drop("/box"), move("/box/a", "/c")])
    assert outcome(gate, {"box": {"a": "x", "b": 1}}) == {"c": "x"}
    assert outcome(gate, {"box": {"b": "x", "stray": 1}}) == outcome(gate, {"box": None}) == {}
    assert outcome(gate, {"box": {"a": []}}) == Rejected({"/box/a": "wrong-type"})


def test_items_that_no_rule_reads_do_not_vanish():
    gate = gate_for(record(all=array(TEXT)), record(first=TEXT), [move("/all/0", "/first")])
    assert outcome(gate, {"all": ["a"]}) == outcome(gate, {"all": "a"}) == {"first": "a"}
    assert outcome(gate, {"all": ["a", "b"]}) == Rejected({"/all/1": "unaligned-field"})


def test_items_keep_their_own_values_when_another_is_dropped():
    rules = [drop("/rows/0"), move("/rows/*/a", "/rows/*/b", when={"/rows/*/keep": True})]
    row = {"keep": {"type": "boolean"}}
    gate = gate_for(record(rows=array(record(a=TEXT, **row))), record(rows=array(record(b=TEXT, **row))), rules)
    sent = [{"a": "header"}, {"a": "x", "keep": True}]
    assert outcome(gate, {"rows": sent}) == {"rows": [{"b": "x", "keep": True}]}


def test_two_values_for_one_place_are_both_refused_unless_a_condition_parts_them():
    sides = record(a=INTEGER, b=INTEGER), record(a=INTEGER)
    both = Rejected({"/a": "unaligned-field", "/b": "unaligned-field"})
    assert outcome(gate_for(*sides, [move("/b", "/a")]), {"a": 1, "b": 2}) == both
    parted = gate_for(*sides, [move("/b", "/a"), drop("/a", when="/b")])
    assert outcome(parted, {"a": 1, "b": 2}) == {"a": 2}
    assert outcome(parted, {"a": 1}) == {"a": 1}


def test_a_constant_yields_to_the_message_and_reaches_each_item():
    rows = record(rows=array(record(n=INTEGER, kind=TEXT)))
    gate = gate_for(rows, rows, [{"to": "/rows/*/kind", "value": "plain"}])
    sent = [{"n": 1}, {"n": 2, "kind": "bold"}]
    assert outcome(gate, {"rows": sent}) == {"rows": [{"n": 1, "kind": "plain"}, sent[1]]}
    assert outcome(gate, {}) == {}


def test_a_constant_is_judged_and_never_shared_between_messages():
    gate = gate_for(record(n=INTEGER), record(tags=array(TEXT)), [{"to": "/tags", "value": ["a"]}])
    outcome(gate, {})["tags"].append("b")
    assert outcome(gate, {}) == {"tags": ["a"]}
    faulty = gate_for(record(n=INTEGER), record(tags=array(TEXT)), [{"to": "/tags", "value": [1]}])
    assert outcome(faulty, {}) == Rejected({"/tags": "wrong-type"})


def test_an_object_that_rules_emptied_is_left_out():
    gate = gate_for(record(box=record(a=TEXT)), record(box=record(z=TEXT), c=TEXT), [move("/box/a", "/c")])
    assert outcome(gate, {"box": {"a": "x"}}) == {"c": "x"}


def test_values_of_items_gather_in_a_list():
    gate = gate_for(record(rows=array(record(a=TEXT))), record(all=array(TEXT)), [move("/rows/*/a", "/all")])
    assert outcome(gate, {"rows": [{"a": "x"}, {"a": "y"}]}) == {"all": ["x", "y"]}
    assert outcome(gate, {"rows": [{"a": "x"}, {}]}) == Rejected({"/rows/1": "unaligned-field"})


def test_values_of_items_join_into_one_text():
    sender, receiver = record(tags=array(record(name=TEXT))), record(tags={"type": "string", "maxLength": 3})
    gate = gate_for(sender, receiver, [move("/tags/*/name", "/tags", join=",")])
    assert outcome(gate, {"tags": [{"name": "a"}, {"name": "b"}]}) == {"tags": "a,b"}
    assert outcome(gate, {"tags": [{"name": "aa"}, {"name": "b"}]}) == Rejected({"/tags": "out-of-range"})
    assert outcome(gate, {"tags": [{"name": "a"}, {"name": 1}]}) == Rejected({"/tags/1/name": "wrong-type"})


@pytest.mark.parametrize(
    ("sender", "receiver", "rule", "value", "expected"),
    [
        (record(name=TEXT), TEXT, move("/a/name", "/a"), {"name": "x"}, "x"),
        (array(record(name=TEXT)), array(TEXT), move("/a/*/name", "/a/*"), [{"name": "x"}], ["x"]),
        (array(TEXT), TEXT, move("/a/0", "/a"), ["x"], "x"),
    ],
)
def test_a_mapping_between_unlike_shapes_yields_to_the_rule_that_bridges_them(sender, receiver, rule, value, expected):
    assert outcome(gate_for(record(a=sender), record(a=receiver), [rule]), {"a": value}) == {"a": expected}


def test_a_rule_for_items_reads_the_lone_value_of_a_union():
    sides = record(a={"anyOf": [INTEGER, array(INTEGER)]}), record(a=array(INTEGER))
    gate = gate_for(*sides, [move("/a/*", "/a/*", scale=2)])
    assert outcome(gate, {"a": 1}) == outcome(gate, {"a": [1]}) == {"a": [2]}


def test_an_empty_list_arrives_where_the_receiver_takes_an_empty_array():
    sender, rules = record(results=array(record(title=TEXT))), [move("/results/*/title", "/hits/*/name")]
    hits = array(record(name=TEXT))
    assert outcome(gate_for(sender, record(["hits"], hits=hits), rules), {"results": []}) == {"hits": []}
    assert outcome(gate_for(sender, record(hits=hits), rules), {}) == {}
    assert outcome(gate_for(sender, record(hits=hits | {"minItems": 1}), rules), {"results": []}) == Rejected(
        {"/results": "unaligned-field"}
    )


def test_a_constant_list_yields_to_appended_values():
    gate = gate_for(record(a=TEXT), record(all=array(TEXT)), [{"to": "/all", "value": ["any"]}, move("/a", "/all/-")])
    assert outcome(gate, {"a": "x"}) == {"all": ["x"]}
    assert outcome(gate, {}) == {"all": ["any"]}


def test_an_absent_object_that_rules_build_is_missing_by_its_required_fields():
    receiver = record(["at"], at=record(["lat", "lon"], name=TEXT, lat=NUMBER, lon=NUMBER))
    rules = [move("/name", "/at/name"), move("/y", "/at/lat"), move("/x", "/at/lon")]
    gate = gate_for(record(name=TEXT, x=NUMBER, y=NUMBER), receiver, rules)
    assert outcome(gate, {}) == Rejected({"/x": "missing-field", "/y": "missing-field"})


def test_every_rule_that_fires_shows_in_the_changes():
    rules = [move("/a", "/b"), drop("/key"), {"to": "/c", "value": 1}, move("/absent", "/d")]
    gate = gate_for(record(a=TEXT, key=TEXT, absent=TEXT), record(b=TEXT, c=INTEGER, d=TEXT), rules)
    changes = gate.check(message({"type": "act", "a": "x", "key": "hunter2"})).changes
    assert {change.path: change.detail.partition(" by ")[0] for change in changes} == {
        "/a": "moved to /b",
        "/key": "dropped",
        "/c": "set to 1",
    }


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("{from: /titel, to: /name}", "did you mean title?"),
        ("{from: /rows/n, to: /name}", "did you mean /rows/*/n?"),
        ("{from: /title/x, to: /name}", "nothing below it"),
        ("{from: /rows/-, to: /name}", "belongs in `to`"),
        ("{from: /title, to: /name, to_unit: blorps}", "blorps"),
        ("{from: /title, to: /name, split: ','}", "takes one value"),
        ("{from: /rows/0, to: /name, round: up}", "is an object"),
        ("{from: /title, to: /name, from_format: epoch-s, offset: 1}", "can't take `scale`, `offset`"),
        ("{from: /title, to: /name, when: /titel}", "did you mean title?"),
    ],
)
def test_a_rule_that_does_not_fit_gives_its_line(rule, complaint):
    source, target = tool("ours", record(title=TEXT, rows=array(record(n=INTEGER)))), tool("theirs", record(name=TEXT))
    rules = semantic.load_rules(f"- from: act\n  to: act\n  rules:\n    - {rule}\n".encode())
    with pytest.raises(semantic.SemanticError) as caught:
        semantic.Gate(source, target, by_name(source, target), rules)
    assert (caught.value.code, caught.value.line) == ("bad-rules", 4)
    assert complaint in caught.value.detail


def test_a_join_leaves_out_the_items_that_another_rule_took():
    rules = [{"from": "/names/0", "to": "/first"}, {"from": ["/names"], "to": "/rest", "join": " "}]
    gate = gate_for(record(names=array(TEXT)), record(first=TEXT, rest=TEXT), rules)
    assert outcome(gate, {"names": ["a", "b", "c"]}) == {"first": "a", "rest": "b c"}


def test_a_split_with_more_bad_parts_than_the_limit_on_problems_is_rejected():
    gate = gate_for(record(ids=TEXT), record(ids=array(INTEGER)), [{"from": "/ids", "to": "/ids", "split": ","}])
    assert outcome(gate, {"ids": ",".join("x" * 1001)}) == Rejected({"": "out-of-range"})


def test_a_table_may_give_a_list():
    rules = [{"from": "/a", "to": "/a", "values": {"all": [1, 2]}}]
    assert outcome(gate_for(record(a=TEXT), record(a=array(INTEGER)), rules), {"a": "all"}) == {"a": [1, 2]}
