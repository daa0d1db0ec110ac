import copy
import json

import pytest

import semantic
from semantic.cli import main
from semantic.model.operation import Location, Operation, Parameter, Response
from semantic.ontology import export_turtle
from semantic.ontology.changes import changed_terms

TEXT, JSON = {"type": "string"}, "application/json"
TEXTS = {"type": "array", "items": TEXT}
PARCEL = {"type": "object", "properties": {"id": TEXT, "tags": TEXTS}}


def content(schema, media_type=JSON, **more):
    return {"content": {media_type: {"schema": schema, **more}}}


POST = {
    "openapi": "3.1.0",
    "servers": [{"url": "https://{host}/api/{version}/", "variables": {"version": {"default": "v2"}}}],
    "components": {
        "schemas": {"Parcel": PARCEL, "Error": {"properties": {"why": TEXT}}},
        "responses": {"Error": content({"$ref": "#/components/schemas/Error"}, "application/problem+json")},
    },
    "paths": {
        "/parcels/{id}": {
            "parameters": [{"name": "id", "in": "path", "schema": TEXT}],
            "put": {
                "operationId": "put_parcel",
                "parameters": [
                    {"name": "with", "in": "query", "style": "pipeDelimited", "schema": TEXTS},
                    {"name": "filter", "in": "query", **content(PARCEL)},
                    {"name": "X-Trace", "in": "header", "schema": TEXT},
                    {"name": "visit", "in": "cookie", "explode": False, "schema": TEXT},
                    {"name": "lost", "schema": TEXT},
                ],
                "requestBody": content(
                    PARCEL,
                    "application/x-www-form-urlencoded",
                    encoding={"tags": {"style": "deepObject", "explode": True}},
                ),
                "responses": {
                    "200": content({"$ref": "#/components/schemas/Parcel"}),
                    "201": content({"$ref": "#/components/schemas/Parcel"}),
                    "204": {},
                    "404": {"$ref": "#/components/responses/Missing"},
                    "4xx": {"$ref": "#/components/responses/Error"},
                    "default": content(TEXT, "text/plain"),
                },
            },
        },
        "/labels": {
            "post": {
                "operationId": "print",
                "servers": [{"url": "/print"}],
                "requestBody": {"content": {"text/csv": {"schema": TEXT}, JSON: {"schema": TEXTS}}},
                "responses": {"200": {"content": {JSON: {"schema": TEXTS}, "text/event-stream": {}}}},
            }
        },
    },
    "webhooks": {"arrived": {"post": {"operationId": "arrived", "requestBody": content(PARCEL)}}},
}
SWAGGER = {
    "swagger": "2.0",
    "basePath": "/v1",
    "produces": [JSON, "text/html"],
    "paths": {
        "/parcels": {
            "get": {
                "parameters": [
                    {"name": "ids", "in": "query", **TEXTS},
                    {"name": "tag", "in": "query", "collectionFormat": "multi", **TEXTS},
                ],
                "responses": {"200": {"schema": PARCEL}, "500": {}},
            },
            "post": {"consumes": ["text/xml", JSON], "parameters": [{"name": "p", "in": "body", "schema": PARCEL}]},
            "put": {"parameters": [{"name": "scan", "in": "formData", "type": "file"}]},
            "patch": {"parameters": [{"name": "note", "in": "formData", **TEXT}]},
        }
    },
}


def operation(document, name):
    return semantic.load(document, name="post").operations[f"urn:semantic:post#{name}"]


def moved():
    document = copy.deepcopy(POST)
    document["paths"]["/stickers"] = document["paths"].pop("/labels")
    return document


def test_each_field_has_its_place():
    put = operation(POST, "put_parcel")
    assert (str(put), put.media_type) == ("PUT /api/v2/parcels/{id}", "application/x-www-form-urlencoded")
    fields = semantic.load(POST).named("put_parcel")[0].fields
    assert [put.parameter_for(field.name) for field in fields] == [
        Parameter("path_id", Location.PATH, "id", "simple", False),
        Parameter("with", Location.QUERY, "with", "pipeDelimited", False),
        Parameter("filter", Location.QUERY, "filter", media_type=JSON),
        Parameter("X-Trace", Location.HEADER, "X-Trace", "simple", False),
        Parameter("visit", Location.COOKIE, "visit", "form", False),
        Parameter("lost", Location.UNKNOWN, "lost"),
        Parameter("id", Location.BODY, "id"),
        Parameter("tags", Location.BODY, "tags", "deepObject", True),
    ]


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (200, Response("200", JSON, "urn:semantic:post#Parcel")),
        (201, Response("201", JSON, "urn:semantic:post#Parcel")),
        (204, Response("204")),
        (404, Response("404")),
        (429, Response("4XX", "application/problem+json")),
        (503, Response("default", "text/plain")),
    ],
)
def test_a_status_finds_its_response(status, expected):
    assert operation(POST, "put_parcel").responses_for(status) == [expected]


def test_errors_add_no_concept_and_no_warning():
    ontology = semantic.load(POST)
    assert not ontology.named("Error")
    assert not [warning for warning in ontology.warnings if "Missing" in warning]


def test_bodies_that_are_not_objects_are_one_field():
    responses = Response("200", JSON, "urn:semantic:post#print_result", "result"), Response("200", "text/event-stream")
    body = Parameter("body", Location.WHOLE_BODY, "")
    assert operation(POST, "print") == Operation("POST", "/labels", "/print", JSON, (body,), responses)


def test_a_webhook_has_no_path():
    assert operation(POST, "arrived") == Operation("POST", "", "", JSON)


def test_swagger_is_read_in_the_terms_of_openapi_3():
    get = operation(SWAGGER, "get_parcels")
    assert (str(get), get.media_type) == ("GET /v1/parcels", "")
    assert [(each.style, each.explode) for each in get.parameters] == [("form", False), ("form", True)]
    assert [each.media_type for each in get.responses] == [JSON, "text/html", ""]
    media_types = [operation(SWAGGER, f"{method}_parcels").media_type for method in ("post", "put", "patch")]
    assert media_types == [JSON, "multipart/form-data", "application/x-www-form-urlencoded"]
    assert operation(SWAGGER, "put_parcels").parameter_for("scan").location is Location.BODY


@pytest.mark.parametrize(
    ("url", "base_path"),
    [("https://a.example", ""), ("//a.example:8/v1", "/v1"), ("a.example/v1", "/v1"), ("v1", "/v1"), ("/", "")],
)
def test_the_base_path_is_the_path_of_the_server(url, base_path):
    assert operation(POST | {"servers": [{"url": url}]}, "put_parcel").base_path == base_path


@pytest.mark.parametrize("odd", [None, 5, "x", [], [5], {}, {"0": 5}, [{"url": 5, "variables": [1]}]])
def test_malformed_parts_of_an_operation_still_load(odd):
    body = content(PARCEL, encoding=odd)
    parameter = {"name": "a", "in": "query", "style": odd, "explode": odd, "content": odd}
    node = {"servers": odd, "produces": odd, "requestBody": body, "parameters": [parameter], "responses": {"400": odd}}
    assert str(operation({"openapi": "3.0.0", "basePath": odd, "paths": {"/a": {"get": node}}}, "get_a")).endswith("/a")


@pytest.mark.parametrize("document", [POST, SWAGGER])
def test_an_export_keeps_the_operations(document):
    ontology = semantic.load(document)
    assert ontology.operations
    assert semantic.load(export_turtle(ontology).encode()) == ontology


def test_a_new_path_makes_another_ontology_but_changes_no_term():
    old, new = semantic.load(POST), semantic.load(moved())
    assert old != new
    assert not changed_terms(old, new)


def test_the_store_takes_a_new_path_only_as_a_replacement(tmp_path):
    ontology = semantic.load(POST, name="post")
    with semantic.Hub(tmp_path / "store.db") as hub:
        hub.ontologies.put(semantic.Ontology("post", ontology.concepts, ontology.properties))
        hub.ontologies.put(ontology)
        assert hub.ontologies.get("post").operations == ontology.operations
        with pytest.raises(semantic.SemanticError) as raised:
            hub.ontologies.put(semantic.load(moved(), name="post"))
        assert raised.value.code == "name-taken"


def test_show_prints_the_method_and_path(tmp_path, capsys):
    (tmp_path / "post.json").write_text(json.dumps(POST))
    with pytest.raises(SystemExit):
        main(["show", str(tmp_path / "post.json"), "put_parcel"])
    assert "\n  PUT /api/v2/parcels/{id}\n" in capsys.readouterr().out
