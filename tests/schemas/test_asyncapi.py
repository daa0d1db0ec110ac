"""AsyncAPI 2 and 3, with payloads in each language; and every language on each path that loads a file."""

from importlib.util import find_spec

import pytest

import semantic
from tests.gate.pairs import INTEGER, TEXT, Rejected, measured, record
from tests.schemas.languages import document, passing_examples, reply_of, sent
from tests.schemas.reading import messages
from tests.support import need, refused

AVRO = {"type": "record", "name": "Lamp", "fields": [{"name": "level", "type": ["null", "int"]}]}
PROTO = 'syntax = "proto3"; message Lamp { int64 level = 1; }'


def ref(path):
    return {"$ref": f"#/{path}"}


def version_2(message):
    return {"asyncapi": "2.6.0", "channels": {"lamps/{id}": {"publish": {"operationId": "dim", "message": message}}}}


def version_3(message):
    return {"asyncapi": "3.0.0", "channels": {"lamps": {"messages": {"dim": message}}}}


def test_version_2():
    options = [ref("components/messages/Lit"), {"name": "Dark", "payload": INTEGER}]
    tree = version_2({"payload": record(["wait"], wait=measured("s", maximum=9))})
    tree["channels"]["state"] = {"subscribe": {"message": {"oneOf": options}}}
    tree["components"] = {"messages": {"Lit": {"payload": {"$ref": "common.json"}}}}
    ontology = semantic.load(tree, imports=[document("common.json", record(by=TEXT))])
    assert passing_examples(ontology) == {"dim": {"wait": 1}, "Lit": {"by": "text"}, "Dark": {"value": 1}}
    assert sent(ontology, "dim", {"wait": "1 min"}) == Rejected({"/wait": "out-of-range"})


def test_version_3_has_replies():
    tree = version_3({"payload": record(level=INTEGER)})
    tree["channels"]["answers"] = {"messages": {"done": ref("components/messages/Dimmed")}}
    tree["components"] = {"messages": {"Dimmed": {"payload": record(at=TEXT)}}}
    reply = {"channel": ref("channels/answers")}
    tree["operations"] = {"dimLamp": {"action": "receive", "channel": ref("channels/lamps"), "reply": reply}}
    ontology = semantic.load(tree)
    assert (messages(ontology), reply_of(ontology, "dim"), ontology.warnings) == (["dim", "Dimmed"], "Dimmed", ())
    assert [*passing_examples(ontology)] == ["dim", "Dimmed"]


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize(
    ("format", "schema", "module", "valid", "invalid"),
    [
        ("application/vnd.apache.avro;version=1.9.0", AVRO, "avro", {"int": 1}, 1),
        ("application/vnd.google.protobuf;version=3", PROTO, "grpc_tools", "1", "a"),
        ("application/vnd.oai.openapi;version=3.0.0", record(level={**TEXT, "nullable": True}), "json", None, 1),
    ],
)
def test_a_payload_in_another_language(format, schema, module, valid, invalid, is_imported):
    need(find_spec(module), module)
    imports = [document("lamp", schema)]
    schema = {"$ref": "./lamp"} if is_imported else schema
    trees = (
        version_2({"traits": [{"schemaFormat": format}], "payload": schema}),
        version_3({"payload": {"schemaFormat": format, "schema": schema}}),
    )
    for ontology in (semantic.load(tree, imports=imports) for tree in trees):
        assert sent(ontology, "dim", {"level": valid}) == {"level": valid}
        assert sent(ontology, "dim", {"level": invalid}) == Rejected({"/level": "wrong-type"})


@pytest.mark.parametrize(
    "message",
    [
        {"payload": record(), "traits": [{"headers": record(["trace"], trace=TEXT)}]},
        {"payload": {"type": "object"}, "schemaFormat": "application/raml+yaml;version=1.0"},
        {"payload": {"$ref": "absent.json"}},
        {"payload": {"$ref": "absent.avsc"}, "schemaFormat": "application/vnd.apache.avro"},
        {"payload": record(), "traits": [{"$ref": "absent.json"}]},
    ],
)
def test_what_cannot_be_checked_is_refused_until_it_is_waived(message):
    ontology = semantic.load(version_2(message))
    assert sent(ontology, "dim", {}) == Rejected({"": "unenforceable"})
    assert sent(semantic.load(version_2(message), waive=[ontology.unenforceable[0].name]), "dim", {}) == {}


def test_an_error_names_file_line_and_cause():
    error = refused("bad-schema", semantic.load, document("a.yaml", "asyncapi: 3.0.0\nchannels: [lamps]"))
    assert (error.file, error.line) == ("a.yaml", 2) and "must be an object" in error.detail


LANGUAGES = [
    ("protobuf", "grpc_tools", PROTO),
    ("avro", "avro", AVRO),
    ("graphql", "graphql", "input Lamp { level: Int }"),
]


@pytest.mark.parametrize(("extra", "module", "content"), LANGUAGES)
def test_a_missing_extra_says_what_to_install(extra, module, content, monkeypatch):
    monkeypatch.setattr("semantic._util.installation.find_spec", lambda name: None)
    assert f"semantic-interop[{extra}]" in refused("missing-extra", semantic.load, document("lamp", content)).detail


@pytest.mark.parametrize(("extra", "module", "content"), LANGUAGES)
def test_a_store_reads_each_language_from_its_content(extra, module, content, tmp_path):
    need(find_spec(module), f"the {extra} extra")
    with semantic.Hub(tmp_path / "store.db") as hub:
        hub.ontologies.put(document("lamp", content).data, name="lamps")
    with semantic.Hub(tmp_path / "store.db") as hub:
        assert messages(hub.ontologies.get("lamps")) == ["Lamp"]
