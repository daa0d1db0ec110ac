import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.errors import SemanticError
from semantic.model import ANY, Kind
from semantic.ontology.schemas.nodes import SHAPES
from tests.schemas.reading import concept, fields, messages, read, read_field, record

COUNT = {"type": "integer"}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def test_a_recursive_reference_is_the_same_concept():
    ontology = read(record({"children": {"type": "array", "items": {"$ref": "#"}}}, title="Tree"))
    assert fields(ontology, "Tree")["children"].value.item.concept == concept(ontology, "Tree").iri
    assert (len(ontology.concepts), ontology.warnings) == (1, ())


@pytest.mark.parametrize(
    ("reference", "definitions"),
    [
        ("#/$defs/a~1b%20c", {"a/b c": COUNT}),
        ("#/$defs/pair/allOf/0", {"pair": {"allOf": [COUNT]}}),
        ("#count", {"n": {"$anchor": "count", **COUNT}}),
        ("#count", {"n": {"$id": "#count", **COUNT}}),
        ("vendor.json#/$defs/n", {"n": COUNT}),
        (
            "urn:example:inner",
            {"n": {"type": "string"}, "inner": {"$id": "urn:example:inner", **ref("n"), "$defs": {"n": COUNT}}},
        ),
    ],
)
def test_ways_to_point_within_a_file(reference, definitions):
    field, ontology = read_field({"$ref": reference}, **definitions)
    assert (field.value.kind, ontology.warnings) == (Kind.INTEGER, ())


@pytest.mark.parametrize(
    ("address", "file", "identity", "resolves"),
    [
        ("common/units.json", "common/units.json", {}, True),
        ("https://example.org/v1/units.json", "downloads/units.json", {}, True),
        ("https://example.org/v1/units.json", "renamed.json", {"$id": "https://example.org/v1/units.json"}, True),
        ("https://example.org/a/schema.json", "schema.json", {"$id": "https://example.org/b/schema.json"}, False),
        ("https://example.org/v1/units.json", "other.json", {}, False),
    ],
)
def test_a_remote_reference_leads_only_to_a_named_file(address, file, identity, resolves):
    imported = {**identity, "$defs": {"n": ref("count"), "count": COUNT}}
    ontology = read(record({"x": {"$ref": f"{address}#/$defs/n"}}, title="Job"), {file: imported})
    assert fields(ontology, "Job")["x"].value.kind is (Kind.INTEGER if resolves else Kind.ANY)
    assert [each.name for each in ontology.unenforceable] == ([] if resolves else [f"ref:{address}"])


def test_a_file_beside_the_schema_is_not_read_unasked(tmp_path, monkeypatch):
    (tmp_path / "count.json").write_text('{"type": "integer"}')
    monkeypatch.chdir(tmp_path)
    assert read_field({"$ref": "count.json"})[0].value.compiled == ANY


def test_definitions_are_messages_unless_the_root_uses_them():
    definitions = {"Used": record({"a": {}}), "Spare": record({"b": {}}), "Count": COUNT}
    assert messages(read(record({"x": ref("Used")}, title="Job", **{"$defs": definitions}))) == ["Job", "Spare"]
    assert messages(read({"$defs": definitions})) == ["Used", "Spare"]
    assert messages(read({**ref("Used"), "$defs": definitions})) == ["Used", "Spare"]


def test_cycles_without_an_object_end():
    assert read_field(ref("a"), a=ref("b"), b={"allOf": [ref("a"), COUNT]})[0].value.kind is Kind.INTEGER
    field, ontology = read_field(ref("nest"), nest={"anyOf": [COUNT, {"type": "array", "items": ref("nest")}]})
    assert [option.kind for option in field.value.options] == [Kind.INTEGER, Kind.LIST]
    assert (len(field.value.options[1].item.assertions), ontology.warnings) == (1, ())


def test_a_base_may_list_its_subtypes():
    subtypes = {
        name: {"allOf": [ref("Pet"), record({name.lower(): {}}, required=[name.lower()])]} for name in ("Cat", "Dog")
    }
    field, ontology = read_field(ref("Pet"), Pet=record({"name": {}}, oneOf=[ref("Cat"), ref("Dog")]), **subtypes)
    assert [ontology.concepts[option.concept].name for option in field.value.options] == ["Cat", "Dog"]
    assert set(fields(ontology, "Dog")) == {"name", "dog"}


@pytest.mark.parametrize(
    ("link", "needs_validator"),
    [
        (lambda following: {"allOf": [following] * 2}, False),
        (lambda following: record({"a": following, "b": following}), False),
        (lambda following: {"type": "array", "items": following}, True),
        (lambda following: {"anyOf": [{"items": following}, {"additionalProperties": following}]}, True),
        (lambda following: {"anyOf": [{"minimum": 1}, {"maximum": 5}], **following}, True),
    ],
)
def test_long_and_doubling_chains_are_read(link, needs_validator):
    chain = {f"d{n}": link(ref(f"d{n + 1}")) for n in range(1200)}
    field, ontology = read_field(ref("d0"), **chain, d1200=COUNT)
    assert (bool(ontology.subschemas or field.value.assertions), ontology.warnings) == (needs_validator, ())


def test_combinations_that_outgrow_the_file_are_refused():
    # Each subset of these definitions is another object.
    chain = {f"d{n}": record({"a": ref(f"d{n + 1}"), "b": ref(f"d{n + 1}")}) for n in range(1, 40)}
    first = record({"a": {"allOf": [ref("d0"), ref("d1")]}, "b": ref("d0")})
    with pytest.raises(SemanticError) as raised:
        read_field(ref("d0"), d0=first, **chain, d40=record({}))
    assert (raised.value.code, raised.value.file) == ("too-large", "vendor.json")


KEYS = [*SHAPES, "$dynamicAnchor", "$defs", "$id", "$anchor", "title", "default", "x-unit", "a"]
KEYS += ["tools", "name", "inputSchema", "outputSchema", "skills", "id", "extends", "schema", "in", "content", "200"]
LEAVES = [
    None,
    True,
    False,
    0,
    -1,
    2.5,
    float("inf"),
    "",
    "a",
    "object",
    "array",
    "#",
    "#/properties/a",
    "//[",
    "\ud800",
]
JUNK = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=150)
@given(JUNK)
def test_junk_anywhere_loads_or_gives_a_clear_error(junk):
    operation = {"parameters": [junk, {"name": "a", "schema": junk}], "requestBody": junk, "responses": {"200": junk}}
    carriers = [junk, record({"a": junk}), {"name": "t", "inputSchema": junk, "outputSchema": junk}, {"skills": [junk]}]
    for tree in (*carriers, {"openapi": "3.0.3", "paths": {"/a": {"get": operation, "put": junk}, "/b": junk}}):
        try:
            ontology = read(tree)
        except SemanticError as error:
            assert error.file == "vendor.json"
        else:
            assert all(field.iri in ontology.properties for each in ontology.concepts.values() for field in each.fields)


def test_an_api_in_several_files(tmp_path):
    files = {
        "api.yaml": "openapi: 3.0.3\npaths:\n  /pets:\n    $ref: paths/pets.yaml",
        "paths/pets.yaml": "get:\n  responses:\n    200:\n      content:\n"
        "        application/json: {schema: {$ref: ../schemas/Pet.yaml}}",
        "schemas/Pet.yaml": "properties: {owner: {$ref: 'people.yaml#/Person'}}",
        "schemas/people.yaml": "Person: {properties: {name: {type: string, nullable: true}}}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    main, *others = (tmp_path / name for name in files)
    ontology = semantic.load(main, imports=others)
    assert ([each.name for each in ontology.concepts.values()], ontology.warnings) == (
        ["get_pets", "Pet", "Person"],
        (),
    )
    assert fields(ontology, "Person")["name"].value.nullable


def test_a_long_enumeration_is_shared_but_not_copied_without_end():
    codes = {"enum": [str(number) for number in range(20_000)]}
    plain = {f"p{n}": {**ref("Code"), "description": "A code."} for n in range(500)}
    assert len(read(record(plain, **{"$defs": {"Code": codes}})).properties) == 500
    narrowed = {name: {**schema, "maxLength": 4} for name, schema in plain.items()}
    with pytest.raises(SemanticError, match="too many ways"):
        read(record(narrowed, **{"$defs": {"Code": codes}}))


def test_many_parts_give_one_warning_a_field_and_no_endless_number():
    closed = [record({f"p{n}": {}}, additionalProperties=False) for n in range(200)]
    assert len(read({"allOf": closed}).warnings) == 200
    field, ontology = read_field({"allOf": [{"multipleOf": 10**900 + n} for n in range(200)]})
    assert (field.value.multiple_of, len(field.value.assertions), ontology.warnings) == (10**900, 200, ())
