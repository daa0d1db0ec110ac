"""Avro, against the JSON that fastavro writes and reads."""

import io
import json
from decimal import Decimal
from importlib.util import find_spec

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic.intent.request_resolution import resolve
from semantic.ontology.schema_writer import write_schema
from tests.gate.pairs import NUMBER, TEXT, Rejected, measured, record, tool
from tests.schemas.languages import document, passing_examples, reply_of, sent
from tests.schemas.reading import concept, messages
from tests.support import need, refused


def avro(name, **fields):
    listed = [{"name": key, **(own if "field" in own else {"type": own})} for key, own in fields.items()]
    return {"type": "record", "name": name, "namespace": "shop", "fields": listed}


def defaulted(own, default):
    return {"field": True, "type": own, "default": default}


ORDER = avro(
    "Order",
    id="long",
    note=defaulted(["null", "string"], None),
    tries=defaulted(["int", "null"], 3),
    price={"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2},
    placed={"type": "long", "logicalType": "timestamp-millis"},
    state={"type": "enum", "name": "State", "symbols": ["NEW", "SENT"]},
    code={"type": "fixed", "name": "Code", "size": 2},
    pay=["null", avro("Card", number="string"), "int", "string"],
    marks={"type": "map", "values": ["null", {"type": "array", "items": ["null", "bytes"]}]},
    earlier=defaulted(["null", "shop.Order"], None),
)
VALID = {
    "id": 1,
    "note": {"string": "n"},
    "tries": None,
    "price": "\x04\xd2",
    "placed": 1500,
    "state": "NEW",
    "code": "\xff\x00",
    "pay": {"shop.Card": {"number": "1"}},
    "marks": {},
    "earlier": None,
}


@pytest.fixture(autouse=True, scope="module")
def _extra():
    need(find_spec("avro") and find_spec("fastavro"), "the avro extra, and fastavro")


@pytest.fixture(scope="module")
def shop():
    return semantic.load(document("shop", ORDER))


FLAT = {
    "id": st.integers(-(2**63), 2**63 - 1),
    "note": st.none() | st.text(max_size=3),
    "tries": st.none() | st.integers(-9, 9),
    "price": st.decimals("-9999.99", "9999.99", places=2),
    "placed": st.integers(0, 2**41),
    "state": st.sampled_from(["NEW", "SENT"]),
    "code": st.binary(min_size=2, max_size=2),
    "pay": st.sampled_from([None, {"number": "1"}, 1, "1"]),
    "marks": st.dictionaries(st.just("k"), st.none() | st.lists(st.none() | st.binary(max_size=4), max_size=2)),
}
FLAT_ORDER = {**ORDER, "fields": ORDER["fields"][:-1]}


@given(st.fixed_dictionaries(FLAT))
def test_what_fastavro_writes_arrives_as_it_reads_it(shop, order):
    import fastavro

    fastavro.json_writer(written := io.StringIO(), FLAT_ORDER, [order])
    arrived = sent(shop, "Order", json.loads(written.getvalue()))
    assert arrived.pop("earlier") is None
    [read], [original] = (
        fastavro.json_reader(io.StringIO(text), FLAT_ORDER) for text in (json.dumps(arrived), written.getvalue())
    )
    assert read == original and read["price"] == order["price"]


def test_an_example_passes(shop):
    assert (messages(shop), shop.warnings) == (["Order"], ())
    assert passing_examples(shop)["Order"]["note"] == {"string": "text"}


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ({"note": "bare"}, {"/note": "wrong-type"}),
        ({"note": {"int": 1}}, {"/note": "wrong-type"}),
        ({"note": {"string": 1}}, {"/note/string": "wrong-type"}),
        ({"pay": {"int": 1, "string": "1"}}, {"/pay": "out-of-range"}),
        ({"code": "a"}, {"/code": "out-of-range"}),
        ({"code": "€€"}, {"/code": "wrong-type"}),
        ({"price": "\x7f\xff\xff"}, {"/price": "out-of-range"}),
        ({"earlier": {"shop.Order": VALID | {"id": 2**63}}}, {"/earlier/shop.Order/id": "out-of-range"}),
    ],
)
def test_problems_are_where_they_were_sent(shop, fields, problems):
    assert sent(shop, "Order", VALID) == VALID
    assert sent(shop, "Order", VALID | fields) == Rejected(problems)


def test_plain_json_gets_plain_values_and_avro_its_own():
    import fastavro

    schema = {**ORDER, "fields": [ORDER["fields"][index] for index in (1, 2, 3, 4, 6)]}
    ours = semantic.load(schema, name="ours")
    theirs = tool("theirs", record(note=TEXT, price=NUMBER, placed=measured("s"), code=TEXT), "Order")
    plain = {"note": "n", "price": 12.34, "placed": 1.5, "code": "/wA="}
    encoded = {key: VALID[key] for key in plain}
    assert sent(ours, "Order", encoded, theirs) == plain
    assert (arrived := sent(theirs, "Order", plain, ours)) == encoded | {"tries": {"int": 3}}
    assert next(fastavro.json_reader(io.StringIO(json.dumps(arrived)), schema))["price"] == Decimal("12.34")
    assert sent(theirs, "Order", plain | {"price": 0.001}, ours) == Rejected({"/price": "out-of-range"})
    assert sent(theirs, "Order", plain | {"code": "AAAA"}, ours) == Rejected({"/code": "out-of-range"})


def test_a_rule_writes_a_timestamp_as_text():
    ours = semantic.load({**ORDER, "fields": [ORDER["fields"][4]]}, name="ours")
    theirs = tool("theirs", record(at={**TEXT, "format": "date-time"}), "Order")
    rule = {"from": "/placed", "to": "/at", "from_format": "epoch-ms", "to_format": "iso8601"}
    arrived = sent(ours, "Order", {"placed": 1500}, theirs, rules=[{"from": "Order", "to": "Order", "rules": [rule]}])
    assert arrived == {"at": "1970-01-01T00:00:01.5Z"}


def test_the_written_schema_describes_the_json_form(shop):
    written = write_schema(shop, concept(shop, "Order"))
    assert [jsonschema.Draft202012Validator(written).is_valid(VALID | more) for more in ({}, {"note": "n"})] == [
        True,
        False,
    ]


def test_a_request_in_plain_english_names_its_branches():
    ontology = semantic.load(avro("BookTable", guests=["null", "int"]))
    content = resolve("book a table for 4 guests", ontology, model=None).content
    assert content == {"type": "BookTable", "guests": {"int": 4}}


def test_a_protocol_has_operations_with_replies():
    ask = {"request": [{"name": "id", "type": "long"}], "response": "Card"}
    protocol = {"protocol": "Till", "namespace": "shop", "types": [avro("Card", n="int")], "messages": {"find": ask}}
    ontology = semantic.load(protocol)
    assert reply_of(ontology, "find") == "Card"
    assert passing_examples(ontology) == {"find": {"id": 1}, "Card": {"n": 1}}


def test_imports_may_come_in_any_order():
    imports = [document("b.avsc", avro("B", c="C")), document("c.avsc", avro("C", n="int"))]
    ontology = semantic.load(document("a.avsc", avro("A", b="shop.B")), imports=imports)
    assert passing_examples(ontology) == {"A": {"b": {"c": {"n": 1}}}}


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ('{"name": "b", "type": "Money"}', "the type Money is unknown"),
        ('{"name": "a", "type": "int"}', "already in use"),
        ('{"name": "b", "type": ["int", "int"]}', "already in Union"),
        ('{"name": "b"}', "a type is missing"),
        ('{"name": "b", "type": "int", "default": "1"}', "the default of b"),
    ],
)
def test_an_error_names_file_line_and_cause(field, cause):
    text = f'{{"type": "record", "name": "A", "fields": [\n{{"name": "a", "type": "int"}},\n{field}\n]}}'
    error = refused("bad-schema", semantic.load, document("a.avsc", text))
    assert (error.file, error.line) == ("a.avsc", 3) and cause in error.detail
