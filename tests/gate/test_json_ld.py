"""References to individuals, and content that is JSON-LD."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic.ontology import example_content
from tests.gate.pairs import record, tool
from tests.gate.vendors import arrives, between, holding, joined, refused, vendor

A, B = "https://a.example/#", "https://b.example/#"
SENSORS = holding("rdfs:range :Sensor", ":Sensor a owl:Class . :one a :Sensor .")
COLOURS = holding("rdfs:range :Colour", ":Colour a owl:Class ; owl:oneOf ( :red :green ) .")


@pytest.mark.parametrize("form", [str, lambda iri: {"@id": iri}])
def test_a_reference_arrives_unchanged_unless_it_is_mapped(form):
    assert arrives(between(SENSORS, SENSORS), form(A + "one")) == form(A + "one")
    assert arrives(between(SENSORS, SENSORS, rows=[(A + "one", B + "one")]), form(A + "one")) == form(B + "one")
    assert arrives(between(SENSORS, SENSORS, rows=[("urn:x:1", "urn:y:1")]), form("urn:x:1")) == form("urn:y:1")
    assert arrives(between(SENSORS + ":one owl:sameAs b:one .", SENSORS), form(A + "one")) == form(B + "one")
    assert arrives(between(COLOURS, COLOURS), form(A + "red")) == form(B + "red")
    assert arrives(between(COLOURS, COLOURS), form(A + "blue")) == refused("out-of-range")
    assert arrives(between(SENSORS, SENSORS), form("the one by the door")) == refused("wrong-type")


def test_a_schemas_object_takes_no_reference():
    gate = joined(vendor("a", SENSORS), tool("b", record(x=record())))
    assert arrives(gate, A + "one") == refused("wrong-type")
    assert gate.compat(["act"])[0].passes == "sometimes"


def test_a_reference_passes_to_and_from_a_field_of_uris():
    sensors, uris = vendor("a", SENSORS), tool("b", record(x={"type": "string", "format": "uri"}))
    assert arrives(joined(sensors, uris), {"@id": "urn:x:1"}) == arrives(joined(uris, sensors), "urn:x:1") == "urn:x:1"
    assert arrives(joined(sensors, uris), {}) == refused("wrong-type")


def test_an_example_refers_to_what_has_no_fields():
    ontology = vendor("a", SENSORS)
    example = example_content(ontology, ontology.named("act")[0])
    assert arrives(joined(ontology, ontology), example["x"]) == {"@id": "https://example.org/Sensor/1"}


CONTEXT = {"a": A, "q": "http://qudt.org/schema/qudt/", "u": "http://qudt.org/vocab/unit/", "kind": "@type"}
XSD = "http://www.w3.org/2001/XMLSchema#"


@pytest.fixture(scope="module")
def gate():
    terms = semantic.Document("terms.jsonld", json.dumps({"@context": CONTEXT | {"heat": "a:x"}}).encode())
    source = vendor("a", holding("rdfs:range qudt:QuantityValue ; qudt:hasUnit unit:DEG_F"), terms)
    return joined(source, vendor("b", holding("rdfs:range xsd:decimal ; qudt:hasUnit unit:DEG_C")))


@pytest.mark.parametrize(
    "content",
    [
        {"@context": {"@vocab": A}, "@type": "act", "x": {"numericValue": 68}},
        {"@context": CONTEXT, "kind": ["a:act"], "a:x": {"q:numericValue": 68, "q:unit": {"@id": "u:DEG_F"}}},
        {"@context": [CONTEXT, {"x": {"@id": "a:x", "@type": XSD + "double"}}], "type": "act", "x": "68"},
        {"@context": "https://a.example/terms.jsonld", "@type": "a:act", "heat": 68},
        {
            "@context": CONTEXT,
            "@graph": [{"@type": "a:act", "x": {"@value": "20 Cel", "@type": "https://w3id.org/cdt/ucum"}}],
        },
        {"@type": [A + "act"], A + "x": [{"@value": "68", "@type": XSD + "decimal"}]},
        {"@type": "act", "heat": 68},
    ],
)
def test_json_ld_means_what_the_plain_content_does(gate, content):
    assert gate.check_content(content).content == {"type": "act", "x": 20}


@pytest.mark.parametrize(
    ("content", "code", "path"),
    [
        ({"@context": "https://a.example/other.jsonld", "@type": "act"}, "unknown-field", "/@context"),
        ({"@context": {"x": B + "x"}, "@type": "act", "x": 68}, "unknown-field", "/x"),
        ({"@context": {"@vocab": B}, "@type": "act"}, "unknown-concept", "/type"),
        ({"@context": CONTEXT, "@type": "act", "x": 68, "a:x": 70}, "wrong-type", "/a:x"),
        ({"@context": CONTEXT, "@type": "act", A + "x": "5 kg"}, "unit-mismatch", "/https:~1~1a.example~1#x"),
        ({"@context": CONTEXT, "@type": "act", "@reverse": {}}, "unknown-field", "/@reverse"),
    ],
)
def test_json_ld_that_means_something_else_is_rejected_where_it_was_sent(gate, content, code, path):
    assert [(each.code, each.path) for each in gate.check_content(content).problems] == [(code, path)]


def test_a_messages_id_is_kept(gate):
    content = {"@context": {"job": "urn:job:"}, "@id": "job:1", "@type": "act"}
    assert gate.check_content(content).content == {"type": "act", "@id": "urn:job:1"}


KEYWORDS = ["@context", "@type", "@id", "@value", "@vocab", "@list", "@graph", "@container", "@base"]
WORDS = st.sampled_from([*KEYWORDS, "x", "act", "a:x", "unit", "numericValue", "terms", A])
TREES = st.recursive(
    WORDS | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(context=TREES, value=TREES, more=st.dictionaries(WORDS, TREES, max_size=1))
def test_no_json_ld_makes_the_gate_raise(gate, context, value, more):
    for given_context in (context, {}):
        verdict = gate.check_content({"@context": given_context, "@type": "act", "x": value, **more})
        assert (verdict.content is None) == bool(verdict.problems)
