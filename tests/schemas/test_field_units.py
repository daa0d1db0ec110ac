import pytest

import semantic
from semantic.model import Alignment, FieldUnit, Mapping, UnitBasis
from tests.schemas.reading import fields, read, read_field, record

NUMBER = {"type": "number"}


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ({**NUMBER, "x-unit": "km"}, "km"),
        ({**NUMBER, "x-units": " km "}, "km"),
        ({**NUMBER, "unit": 1}, "1"),
        ({**NUMBER, "unitCode": "KMT"}, "unece:KMT"),
        ({**NUMBER, "x-unit": "s", "description": "In milliseconds."}, "s"),
        ({"type": "array", "items": {**NUMBER, "x-unit": "km"}}, "km"),
        ({"anyOf": [{"$ref": "#/$defs/Length"}, {"type": "null"}]}, "m"),
    ],
)
def test_declared_units(schema, text):
    assert read_field(schema, Length={**NUMBER, "x-unit": "m"})[0].unit == FieldUnit(text, UnitBasis.DECLARED)


@pytest.mark.parametrize(
    ("name", "schema", "text"),
    [
        ("timeout_ms", NUMBER, "ms"),
        ("sizeMb", {"type": ["integer", "null"]}, "MB"),
        ("delays", {"type": "array", "items": {**NUMBER, "description": "A delay in seconds."}}, "s"),
        ("wait", {"$ref": "#/$defs/Span"}, "s"),
    ],
)
def test_inferred_units(name, schema, text):
    unit = read_field(schema, name, Span={**NUMBER, "description": "A duration in seconds."})[0].unit
    assert (unit.text, unit.basis) == (text, UnitBasis.INFERRED)


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("min_temp", NUMBER),
        ("log_in", NUMBER),
        ("radius", {**NUMBER, "description": "Capped at 10 km."}),
        ("timeout_ms", {"type": "boolean"}),
        ("note", {"type": "string", "description": "Says how long it took, in seconds."}),
    ],
)
def test_no_unit_is_inferred(name, schema):
    unit = read_field(schema, name)[0].unit
    assert unit is None or unit.basis is UnitBasis.HINTED


def test_a_sibling_that_chooses_the_unit_weakens_a_phrase_but_not_a_suffix():
    length = {**NUMBER, "description": "The length in meters."}
    properties = {"length": length, "width": length, "lengthUnit": {"enum": ["m", "ft"]}}
    found = fields(read(record(properties, title="Job")), "Job")
    assert (found["length"].unit.basis, found["width"].unit.basis) == (UnitBasis.HINTED, UnitBasis.INFERRED)
    found = fields(read(record({"length": length, "timeout_ms": NUMBER, "units": {}}, title="Job")), "Job")
    assert (found["length"].unit.basis, found["timeout_ms"].unit.basis) == (UnitBasis.HINTED, UnitBasis.INFERRED)


def test_two_declared_units_are_a_fault():
    field, _ = read_field({"anyOf": [{"type": "integer", "x-unit": "ms"}, {**NUMBER, "x-unit": "s"}]})
    assert (field.unit, field.fault.code) == (None, "ambiguous-unit")


def test_a_unit_that_cannot_be_honoured_is_a_warning():
    _, ontology = read_field({"properties": {"a": NUMBER}, "additionalProperties": {**NUMBER, "x-unit": "ms"}})
    assert ontology.warnings[0].startswith("x-unit at #/properties/x/additionalProperties is not enforced")


def test_1500_ms_arrives_as_one_and_a_half_seconds():
    sender = semantic.load({"name": "run", "inputSchema": record({"timeout_ms": NUMBER})}, name="a")
    limit = {**NUMBER, "description": "The time limit in seconds."}
    receiver = semantic.load({"name": "run", "inputSchema": record({"limit": limit})}, name="b")
    pairs = zip((*sender.concepts, *sender.properties), (*receiver.concepts, *receiver.properties), strict=True)
    gate = semantic.Gate(sender, receiver, Alignment(tuple(Mapping(*pair) for pair in pairs)))
    verdict = gate.check_content({"type": "run", "timeout_ms": 1500})
    assert verdict.content == {"type": "run", "limit": 1.5}
    assert "inferred" in verdict.changes[0].detail


@pytest.mark.parametrize(
    ("name", "number", "codes"),
    [("span", {"x-unit": "m"}, ["unenforceable"]), ("span_km", {}, ["unenforceable"]), ("count", {}, [])],
)
def test_a_unit_that_only_the_validator_would_see_stops_the_message(name, number, codes):
    leaf = {"type": "object", "properties": {name: {"type": "number", **number}}}
    tree = {"anyOf": [leaf, {"type": "array", "items": {"$ref": "#/$defs/tree"}}]}
    schema = {"title": "r", "type": "object", "properties": {"v": {"$ref": "#/$defs/tree"}}, "$defs": {"tree": tree}}
    ontology = semantic.load(schema, name="own")
    verdict = semantic.Gate(ontology, ontology, semantic.Alignment()).check_fields("r", {"v": [{name: 5}]})
    assert [problem.code for problem in verdict.problems] == codes
