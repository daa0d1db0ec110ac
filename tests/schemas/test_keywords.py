from fractions import Fraction

import pytest

from semantic.model import ANY, Bound, Choice, Dialect, Kind, Pattern, ValueType
from tests.schemas.reading import concept, fields, read, read_field, record

TEXT, NUMBER, INTEGER = ValueType(Kind.TEXT), ValueType(Kind.NUMBER), ValueType(Kind.INTEGER)


def choices(*values):
    return tuple(map(Choice, values))


def list_of(item, **limits):
    return ValueType(Kind.LIST, item=item, demands_array=True, **limits)


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({}, ANY),
        (True, ANY),
        (False, ValueType(choices=())),
        ({"type": "null"}, ValueType(nullable=True, choices=choices(None))),
        ({"type": ["string", None]}, ValueType(Kind.TEXT, nullable=True)),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, ValueType(Kind.TEXT, nullable=True)),
        ({"anyOf": [{"not": {}}, {"type": "string"}]}, TEXT),
        ({"type": ["integer", "number"]}, NUMBER),
        ({"type": ["string", "integer"]}, ValueType(Kind.UNION, options=(TEXT, INTEGER))),
        ({"allOf": [{"type": "number"}, {"type": "integer"}]}, INTEGER),
        ({"enum": ["a", None]}, ValueType(Kind.TEXT, nullable=True, choices=choices("a"))),
        ({"type": ["string", "null"], "enum": ["a", 1]}, ValueType(Kind.TEXT, choices=choices("a"))),
        ({"allOf": [{"enum": [1, 2]}, {"enum": [True, 2.0]}]}, ValueType(Kind.INTEGER, choices=choices(2))),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, ValueType(Kind.TEXT, choices=choices("a", "b"))),
        (
            {"oneOf": [{"type": "number"}, {"type": "integer"}]},
            ValueType(Kind.UNION, options=(NUMBER, INTEGER), exactly_one=True),
        ),
        (
            {"type": "number", "minimum": 0.1, "exclusiveMinimum": 0.1, "maximum": 5, "exclusiveMaximum": 9},
            ValueType(Kind.NUMBER, minimum=Bound(Fraction(1, 10), True), maximum=Bound(Fraction(5))),
        ),
        (
            {"type": "number", "maximum": 5, "exclusiveMaximum": True},
            ValueType(Kind.NUMBER, maximum=Bound(Fraction(5), True)),
        ),
        (
            {"type": "integer", "format": "uint8"},
            ValueType(Kind.INTEGER, minimum=Bound(Fraction(0)), maximum=Bound(Fraction(255))),
        ),
        (
            {"type": "number", "multipleOf": 0.4, "allOf": [{"multipleOf": 0.6}]},
            ValueType(Kind.NUMBER, multiple_of=Fraction(6, 5)),
        ),
        (
            {"type": "string", "format": "url", "pattern": "^h", "maxLength": 9, "minimum": 3},
            ValueType(Kind.TEXT, format="uri", patterns=(Pattern("^h", Dialect.ECMA),), max_length=9),
        ),
        ({"minLength": 2}, ValueType(nullable=True, min_length=2)),
        ({"items": {"type": "string"}, "uniqueItems": True, "minItems": 1}, list_of(TEXT, unique=True, min_items=1)),
        ({"type": "array", "prefixItems": [{"type": "number"}] * 2, "items": False}, list_of(NUMBER, max_items=2)),
        ({"type": "object", "properties": {}}, ValueType(Kind.OBJECT)),
        (
            {"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "string"}},
            ValueType(Kind.OBJECT, item=TEXT),
        ),
    ],
    ids=str,
)
def test_enforced_keywords(schema, expected):
    field, ontology = read_field(schema)
    assert (field.value.compiled, ontology.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("keyword", "schema"),
    [("format", {"type": "string", "format": "phone"}), ("nullable", {"type": "string", "nullable": True})],
    ids=str,
)
def test_a_keyword_that_asserts_nothing_is_named_with_its_place(keyword, schema):
    _, ontology = read_field(schema)
    assert any(line.startswith(f"{keyword} at #/properties/x is not enforced") for line in ontology.warnings)


@pytest.mark.parametrize(
    ("keywords", "others"),
    [
        ({}, None),
        ({"unevaluatedProperties": False}, None),
        ({"additionalProperties": True}, ANY),
        ({"additionalProperties": {"type": "string"}}, TEXT),
        ({"allOf": [{"$ref": "https://example.org/more.json"}]}, ANY),
        ({"if": {"required": ["a"]}, "then": {"properties": {"b": {}}}}, ANY),
    ],
)
def test_an_object_is_closed_unless_it_may_have_more(keywords, others):
    assert concept(read(record({"a": {}}, title="Job", **keywords)), "Job").other_fields == others


def test_all_of_joins_fields_and_their_limits():
    base = record({"id": {"type": "integer", "minimum": 1}}, required=["id"])
    more = record({"id": {"maximum": 9}, "note": {"type": "string", "default": "né"}})
    found = fields(read({"title": "Job", "allOf": [{"$ref": "#/$defs/Base"}, more], "$defs": {"Base": base}}), "Job")
    assert found["id"].value == ValueType(Kind.INTEGER, minimum=Bound(Fraction(1)), maximum=Bound(Fraction(9)))
    assert (found["id"].required, found["note"].required, found["note"].default) == (True, False, '"né"')


def test_a_closed_part_forbids_the_fields_of_the_others():
    ontology = read({"title": "Job", "allOf": [record({"a": {}}, additionalProperties=False), record({"b": {}})]})
    assert fields(ontology, "Job")["b"].value.choices == ()
    assert "#/allOf/0 forbids b" in ontology.warnings[0]


@pytest.mark.parametrize(
    ("branches", "names"),
    [
        ([record({"kind": {"const": kind}}, required=["kind"]) for kind in ("cat", "dog")], ["cat", "dog"]),
        ([record({key: {}, "note": {}}, required=[key]) for key in ("line", "position")], ["line", "position"]),
    ],
)
def test_options_that_a_tag_or_a_key_tells_apart_need_no_warning(branches, names):
    field, ontology = read_field({"oneOf": branches})
    assert [ontology.concepts[option.concept].name for option in field.value.options] == [f"Job_x_{n}" for n in names]
    assert (field.value.exactly_one, ontology.warnings) == (False, ())


def test_a_message_with_options_has_the_fields_of_all():
    by_id = record({"kind": {"const": "id"}, "id": {"type": "integer"}}, required=["kind", "id"])
    by_name = record({"kind": {"const": "name"}, "name": {"type": "string"}}, required=["kind", "name"])
    ontology = read({"title": "Find", "oneOf": [by_id, by_name]})
    found = fields(ontology, "Find")
    assert {name: field.required for name, field in found.items()} == {"kind": True, "id": False, "name": False}
    assert found["kind"].value.choices == choices("id", "name")
    assert (len(concept(ontology, "Find").assertions), ontology.warnings) == (1, ())


def test_properties_carry_the_words_that_matching_reads():
    place = record({"city": {"type": "string"}}, description="A town.")
    field, ontology = read_field({"title": "Where", "description": "The goal.", "$ref": "#/$defs/Place"}, Place=place)
    described = ontology.properties["urn:semantic:vendor#Job.x"]
    assert (described.labels[0].value, described.descriptions[0].value) == ("Where", "The goal.")
    assert (described.domains, described.ranges) == (("urn:semantic:vendor#Job",), (field.value.concept,))
    assert concept(ontology, "Place").descriptions[0].value == "A town."


def test_a_property_with_the_name_of_our_own_key_is_a_warning():
    assert read_field({"const": "Thing"}, "@type")[1].warnings[0].startswith("#/properties/@type can't be sent")
