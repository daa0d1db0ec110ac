"""What OpenAPI adds to JSON Schema, and messages that name their own concept."""

import pytest

import semantic
from semantic.model import Alignment
from semantic.ontology import example_content, export_turtle
from tests.gate.pairs import INTEGER, TEXT, by_name
from tests.schemas.reading import concept, messages, record
from tests.support import turtle


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def body(schema, **more):
    return {"content": {"application/json": {"schema": schema}}, **more}


def post(name, schema, required=True, **more):
    return {"post": {"operationId": name, "requestBody": body(schema, required=required), **more}}


SCHEMAS = {
    "Pet": record({"kind": TEXT}, required=["kind"], discriminator={"propertyName": "kind"}),
    "Cat": {"allOf": [ref("Pet"), record({"lives": INTEGER}, required=["lives"])]},
    "Dog": {"allOf": [ref("Pet"), record({"bark": TEXT})]},
    "Branch": record({"sort": TEXT, "name": TEXT}, required=["sort"]),
    "Tag": record({"sort": TEXT, "name": {"type": "string", "pattern": "^v"}}, required=["sort"]),
    "User": record(
        {"id": {**INTEGER, "readOnly": True}, "secret": {**TEXT, "writeOnly": True}}, required=["id", "secret"]
    ),
}
REVISION = {
    "oneOf": [ref("Branch"), ref("Tag")],
    "discriminator": {"propertyName": "sort", "mapping": {"b": "Branch", "t": "#/components/schemas/Tag"}},
}
API = {
    "openapi": "3.1.0",
    "components": {"schemas": SCHEMAS},
    "paths": {
        "/pets": post("adopt", ref("Pet")),
        "/visits": post("visit", record({"pet": ref("Pet")})),
        "/checkouts": post("check_out", record({"at": REVISION})),
        "/users": post("join", ref("User"), responses={"200": body(ref("User")), "202": body(record({"job": TEXT}))}),
        "/stops": post("stop", record({"why": TEXT, "note": TEXT}, required=["why"]), required=False),
        "/watches": post("watch", record({"url": TEXT}), callbacks={"on": {"{$url}": post("changed", ref("User"))}}),
        "/files": {"put": {"operationId": "upload", "requestBody": {"required": True, "content": {"image/png": {}}}}},
    },
    "webhooks": {"joined": post("joined", ref("User"))},
}


@pytest.fixture(scope="module")
def api():
    return semantic.load(API, name="api")


def problems(ontology, content):
    verdict = semantic.Gate(ontology, ontology, Alignment()).check_content(content)
    return {problem.path: problem.code for problem in verdict.problems}


@pytest.mark.parametrize(
    ("name", "valid", "invalid"),
    [
        ("adopt", {"kind": "Cat", "lives": 9}, {"kind": "Cat"}),
        ("adopt", {"kind": "Dog"}, {"kind": "Eel"}),
        ("visit", {"pet": {"kind": "Cat", "lives": 9}}, {"pet": {"kind": "Dog", "lives": 9}}),
        ("check_out", {"at": {"sort": "b", "name": "v1"}}, {"at": {"sort": "t", "name": "main"}}),
        ("check_out", {"at": {"sort": "t", "name": "v1"}}, {"at": {"sort": "Tag", "name": "v1"}}),
        ("join", {"secret": "s"}, {"id": 1, "secret": "s"}),
        ("join", {"secret": "s"}, {}),
        ("User", {"id": 1}, {"id": 1, "secret": "s"}),
        ("joined", {"id": 1}, {"secret": "s"}),
        ("changed", {"id": 1}, {"secret": "s"}),
        ("stop", {}, {"note": "n"}),
        ("upload", {"body": "bytes"}, {}),
    ],
)
def test_what_passes_and_what_does_not(api, name, valid, invalid):
    assert problems(api, {"type": name, **valid}) == {}
    assert problems(api, {"type": name, **invalid}) != {}


def test_each_success_has_its_reply(api):
    assert [api.concepts[iri].name for iri in api.replies_to(concept(api, "join"))] == ["User", "join_result_202"]


def test_examples_pass_and_an_export_loads_back(api):
    assert api.warnings == ()
    for name in messages(api):
        assert problems(api, example_content(api, concept(api, name))) == {}, name
    assert semantic.load(export_turtle(api).encode(), name="api") == api


def test_a_discriminator_follows_the_mapping_of_its_concept(api):
    renamed = {name.replace("Cat", "Feline"): schema for name, schema in SCHEMAS.items()}
    other = semantic.load({**API, "components": {"schemas": renamed}}, name="other")
    gate = semantic.Gate(api, other, by_name(api, other, {"Cat": "Feline"}))
    verdict = gate.check_content({"type": "visit", "pet": {"kind": "Cat", "lives": 9}})
    assert verdict.content == {"type": "visit", "pet": {"kind": "Feline", "lives": 9}}


def test_swagger_2_has_its_own_null():
    schema = record({"note": {**TEXT, "x-nullable": True}})
    operation = {"operationId": "op", "parameters": [{"in": "body", "name": "b", "schema": schema}]}
    ontology = semantic.load({"swagger": "2.0", "paths": {"/x": {"post": operation}}})
    assert problems(ontology, {"type": "op", "note": None}) == {}


def test_an_entity_names_its_concept_in_its_own_type_field():
    source, target = (
        semantic.load(record({"id": TEXT, "type": {"const": name}}, required=["type"]), name=name.lower())
        for name in ("Meter", "Gauge")
    )
    gate = semantic.Gate(source, target, by_name(source, target, {"Meter": "Gauge"}))
    assert gate.check_content({"type": "Meter", "id": "m"}).content == {"type": "Gauge", "id": "m"}
    assert "@type" not in example_content(source, concept(source, "Meter"))


def test_linkml_lists_values_as_classes():
    ontology = turtle(
        "v",
        """:Order a owl:Class . :pace rdfs:domain :Order ; rdfs:range :Pace .
        :Pace a owl:Class ; <https://w3id.org/linkml/permissible_values> :RUSH, :CALM .
        :RUSH a owl:Class ; rdfs:label "RUSH" . :CALM a owl:Class ; rdfs:label "CALM" .""",
    )
    found = [problems(ontology, {"type": "Order", "pace": pace}) for pace in ("RUSH", "SLOW", {})]
    assert found == [{}, {"/pace": "out-of-range"}, {"/pace": "wrong-type"}]
