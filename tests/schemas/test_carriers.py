import dataclasses
import datetime
import enum

import pydantic
import pytest

import semantic
from semantic.errors import SemanticError
from semantic.model import ANY, FieldUnit, Kind
from semantic.ontology.schemas import read_classes
from tests.schemas.reading import concept, fields, messages, read, record
from tests.support import SHARED, need

TEXT = {"type": "string"}
TOOL = {
    "name": "translate",
    "annotations": {"title": "Translate text"},
    "description": "Puts text into another language.",
    "inputSchema": record({"text": TEXT, "style": record({"formal": {"type": "boolean"}})}, required=["text"]),
    "outputSchema": record({"text": TEXT}),
}


@pytest.mark.parametrize(
    "tree", [TOOL, [TOOL], {"tools": [TOOL]}, {"jsonrpc": "2.0", "id": 1, "result": {"tools": [TOOL]}}]
)
def test_a_tool_in_each_wrapping(tree):
    ontology = read(tree)
    tool = concept(ontology, "Translate text")
    assert (tool.iri, tool.reply) == ("urn:semantic:vendor#translate", "urn:semantic:vendor#translate_result")
    assert [(field.name, field.required) for field in tool.fields] == [("text", True), ("style", False)]
    assert messages(ontology) == ["translate", "translate_result"]
    assert concept(ontology, "translate_style").nested


def test_function_tools_of_language_models():
    tools = [
        {"type": "function", "function": {"name": "a", "parameters": record({"x": TEXT})}},
        {"name": "b", "input_schema": record({"y": TEXT})},
    ]
    assert [list(fields(read(tools), name)) for name in "ab"] == [["x"], ["y"]]


@pytest.mark.parametrize(("schema", "others"), [(record({}), None), ({"type": "object"}, ANY), ({}, ANY)])
def test_a_tool_takes_no_arguments_or_any(schema, others):
    tool = concept(read({"name": "ping", "inputSchema": schema}), "ping")
    assert (tool.fields, tool.other_fields) == ((), others)


def test_each_tool_has_its_own_definitions():
    def tool(name, key):
        schema = record({"to": {"$ref": "#/$defs/Place"}}, **{"$defs": {"Place": record({key: {"minimum": "0"}})}})
        return {"name": name, "inputSchema": schema}

    ontology = read([tool("walk", "street"), tool("fly", "airport")])
    assert (list(fields(ontology, "walk_Place")), list(fields(ontology, "fly_Place"))) == (["street"], ["airport"])
    assert [each.name for each in ontology.unenforceable] == [
        "walk.Place.street.minimum",
        "fly.Place.airport.minimum",
    ]


def test_names_never_clash():
    names = ["translate_style", "translate_result", "translate.text", "translate"]
    ontology = read([TOOL, *({"name": name, "inputSchema": record({})} for name in names)])
    assert len({each.name for each in ontology.concepts.values()}) == 7
    assert all(not concept(ontology, name).fields for name in names[:3])
    assert ontology.concepts.keys().isdisjoint(ontology.properties)
    assert ontology.warnings == ("#/4 is called translate_2, because another has the name translate",)


def json_of(schema):
    return {"content": {"text/plain": {"schema": TEXT}, "application/json": {"schema": schema}}}


PARCEL = {"$ref": "#/components/schemas/Parcel"}
SIZE = {"$ref": "#/components/schemas/Size"}
API = {
    "openapi": "3.0.3",
    "paths": {
        "/parcels/{id}": {
            "parameters": [{"name": "id", "in": "path", "schema": TEXT}, {"$ref": "#/components/parameters/wait"}],
            "get": {"responses": {"404": json_of(TEXT), "200": json_of(PARCEL)}},
            "put": {
                "operationId": "replaceParcel",
                "parameters": [
                    {"name": "wait", "in": "query", "required": True, "schema": {"type": "boolean"}},
                    {"name": "Authorization", "in": "header", "required": True, "schema": TEXT},
                ],
                "requestBody": json_of(PARCEL),
                "responses": {"200": json_of(PARCEL)},
            },
        },
        "/parcels": {
            "post": {
                "operationId": "addParcels",
                "requestBody": {"required": True, **json_of({"type": "array", "items": PARCEL})},
                "responses": {"201": json_of({"type": "array", "items": TEXT})},
            }
        },
    },
    "components": {
        "parameters": {
            "wait": {"name": "wait", "in": "query", "description": "Time in seconds.", "schema": {"type": "integer"}}
        },
        "schemas": {
            "Parcel": record(
                {
                    "id": {"type": "integer", "readOnly": True},
                    "note": {"type": "string", "nullable": True},
                    "size": {"nullable": True, "allOf": [SIZE]},
                    "box": SIZE,
                },
                required=["id", "note"],
            ),
            "Size": record({"width": {"type": "number"}}),
        },
    },
}


def test_an_operation_has_its_parameters_and_its_body_as_fields():
    ontology = read(API)
    assert messages(ontology) == ["get_parcels_id", "replaceParcel", "addParcels", "Parcel", "addParcels_result"]
    found = fields(ontology, "replaceParcel")
    required = {name: field.required for name, field in found.items()}
    assert required == {"path_id": True, "wait": True, "id": False, "note": True, "size": False, "box": False}
    assert found["wait"].value.kind is Kind.BOOLEAN
    assert [found[name].value.nullable for name in ("note", "size", "box")] == [True, True, False]
    assert fields(ontology, "get_parcels_id")["wait"].unit.text == "s"


def test_replies_and_bodies_that_are_no_objects():
    ontology = read(API)
    parcel = concept(ontology, "Parcel").iri
    assert concept(ontology, "get_parcels_id").reply == concept(ontology, "replaceParcel").reply == parcel
    assert fields(ontology, "addParcels")["body"].value.item.concept == parcel
    assert fields(ontology, "addParcels_result")["result"].value.kind is Kind.LIST


def test_openapi_without_operations_offers_its_schemas():
    assert messages(read({"openapi": 3.1, "components": API["components"]})) == ["Parcel", "Size"]


def test_swagger():
    parameters = [
        {"name": "limit", "in": "query", "required": True, "type": "integer", "maximum": 50},
        {"name": "body", "in": "body", "schema": {"$ref": "#/definitions/Note"}},
    ]
    operation = {"operationId": "add", "parameters": parameters, "responses": {"200": {"schema": record({"id": TEXT})}}}
    ontology = read({"swagger": "2.0", "paths": {"/": {"post": operation}}, "definitions": {"Note": record({"a": {}})}})
    assert (list(fields(ontology, "add")), list(fields(ontology, "add_result"))) == (["limit", "a"], ["id"])
    assert (fields(ontology, "add")["limit"].value.maximum.value, ontology.warnings) == (50, ())


def test_an_agent_card():
    skill = {"id": "fx", "name": "Exchange money", "description": "Converts.", "tags": ["money"], "examples": ["5 EUR"]}
    found = concept(read({"name": "Bank", "url": "https://example.org", "skills": [skill]}), "Exchange money")
    assert (found.name, found.fields, found.synonyms) == ("fx", (), ())
    assert [text.value for text in found.descriptions] == ["Converts.", "5 EUR", "money"]


@pytest.mark.parametrize(
    "tree",
    [
        {"uid": 3, "name": "dubbing", "caption": "Dubbing", "extends": "speech", "attributes": {}},
        [{"name": "dubbing", "extends": "speech"}, {"name": "speech", "caption": "Speech"}],
        {"name": "studio", "schema_version": "0.7.0", "skills": [{"id": 703, "name": "audio/speech/dubbing"}]},
    ],
)
def test_oasf_skills_keep_their_families(tree):
    ontology = read(tree)
    assert concept(ontology, "dubbing").parents == (concept(ontology, "speech").iri,)


@pytest.mark.parametrize(
    ("tree", "code"),
    [
        ({"performative": "request", "content": {}}, "unknown-format"),
        ({"type": "ocr", "pages": 2}, "unknown-format"),
        ([1, 2], "unknown-format"),
        (None, "unknown-format"),
        ({"tools": [{"inputSchema": {}}]}, "bad-schema"),
        ({"tools": [{"name": "a", "inputSchema": "{}"}]}, "bad-schema"),
        ({"openapi": "4.0.0"}, "bad-schema"),
    ],
)
def test_other_files_are_refused(tree, code):
    with pytest.raises(SemanticError) as raised:
        read(tree)
    assert (raised.value.code, raised.value.file) == (code, "vendor.json")


def test_a_tree_made_in_python_is_read_as_its_json():
    reply = record({"day": {"enum": ("a", "b"), "default": datetime.date(2030, 1, 1)}})
    tree = {"openapi": "3.1.0", "paths": {"/": {"get": {"responses": {200: json_of(reply)}}}}}
    day = fields(read(tree), "get_result")["day"]
    assert (len(day.value.choices), day.default) == (2, '"2030-01-01"')
    reply["properties"]["again"] = reply
    with pytest.raises(SemanticError, match="Circular"):
        read(tree)


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclasses.dataclass
class Stop:
    wait: float = dataclasses.field(metadata={"x-unit": "min"})
    at: datetime.datetime | None = None


class Trip(pydantic.BaseModel):
    """A journey."""

    length: float = pydantic.Field(gt=0, json_schema_extra={"x-unit": "km"})
    speed: Speed = pydantic.Field(Speed.SLOW, alias="pace")
    stops: list[Stop] = []
    back: "Trip | None" = None


def test_models_and_dataclasses():
    ontology = read_classes([Trip], name="vendor")
    trip, stop = fields(ontology, "Trip"), fields(ontology, "Stop")
    assert (messages(ontology), ontology.warnings) == (["Trip"], ())
    assert (trip["length"].unit, stop["wait"].unit) == (FieldUnit("km"), FieldUnit("min"))
    assert ([choice.value for choice in trip["pace"].value.choices], trip["pace"].default) == (
        ["slow", "fast"],
        '"slow"',
    )
    assert (trip["back"].value.concept, trip["back"].value.nullable) == (concept(ontology, "Trip").iri, True)
    assert stop["at"].value.format == "local-date-time"
    assert concept(ontology, "Trip").descriptions[0].value == "A journey."


def test_each_class_given_is_a_message():
    empty = dataclasses.make_dataclass("Ping", [])
    ontology = read_classes([Trip, Stop, empty], name="vendor")
    assert [each.name for each in ontology.concepts.values()] == messages(ontology) == ["Trip", "Stop", "Ping"]
    assert concept(ontology, "Ping").other_fields is None


@pytest.mark.parametrize(
    "classes",
    [
        [int],
        [Stop, dataclasses.make_dataclass("Stop", [])],
        [dataclasses.make_dataclass("Odd", [("error", SemanticError)])],
        [dataclasses.make_dataclass("Early", [("later", "Undefined")])],
    ],
)
def test_classes_that_cannot_be_described(classes):
    with pytest.raises(SemanticError) as raised:
        read_classes(classes, name="vendor")
    assert raised.value.code == "bad-schema"


def test_published_schemas_load():
    folder = SHARED / "data" / "schemas"
    need(folder.is_dir(), "the published schemas")
    loaded = [semantic.load(path) for path in folder.iterdir() if path.suffix != ".md"]
    assert loaded
    for ontology in loaded:
        assert messages(ontology)
        assert all(line.startswith("$ref at") for line in ontology.warnings)
