"""An export loads back equal and means the same to other tools; an example is valid."""

from fractions import Fraction
from importlib.resources import files

import jsonschema
import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.model import Bound, Dialect, Pattern
from semantic.ontology import example_content, export_turtle
from semantic.ontology.examples import text_for
from tests.schemas.generated import message_schema
from tests.support import SHARED, need, turtle

SCHEMA = {
    "title": "Job",
    "type": "object",
    "required": ["code", "sizes", "due", "share", "owner"],
    "additionalProperties": {"type": "string"},
    "properties": {
        "code": {"type": "string", "pattern": r"^[A-Z]{2}-\d{3,}$", "minLength": 9},
        "sizes": {
            "type": "array",
            "items": {"type": "integer", "exclusiveMinimum": 7},
            "minItems": 3,
            "uniqueItems": True,
        },
        "due": {"type": ["string", "null"], "format": "date-time", "default": None},
        "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.25, "default": 1e-7},
        "owner": {
            "type": "object",
            "required": ["mail"],
            "properties": {"mail": {"type": "string", "format": "email"}},
        },
        "timeout_ms": {"type": "integer", "maximum": 100, "multipleOf": 25},
        "grid": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}, "x-unit": "m"},
        "extra": {"type": "object", "additionalProperties": {"type": "boolean"}, "default": {"é": True}},
        "mode": {"oneOf": [{"enum": ["a", 1.5, None]}, {"type": "boolean"}]},
    },
}


def again(ontology):
    return semantic.load(export_turtle(ontology).encode(), name="another")


def problems_of_examples(ontology):
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    concepts = [each for each in ontology.concepts.values() if each.declared and not each.nested]
    return [problem for each in concepts for problem in gate.check_content(example_content(ontology, each)).problems]


def test_a_schema_loads_back_equal_and_is_turtle_to_rdflib():
    ontology = semantic.load(SCHEMA, name="v")
    assert again(ontology) == ontology
    assert again(ontology).warnings == ()
    assert len(rdflib.Graph().parse(data=export_turtle(ontology))) == again(ontology).triples


@pytest.mark.parametrize(("timeout", "conforms"), [("50", True), ("125", False), ('"50"', False), ("25, 50", False)])
def test_a_shacl_validator_understands_an_export(timeout, conforms):
    ontology = semantic.load({**SCHEMA, "required": []}, name="v")
    data = f"[] a <urn:semantic:v#Job> ; <urn:semantic:v#Job.timeout_ms> {timeout} ."
    shapes = rdflib.Graph().parse(data=export_turtle(ontology))
    assert pyshacl.validate(rdflib.Graph().parse(data=data), shacl_graph=shapes)[0] is conforms


def test_edits_to_an_export_count():
    text = export_turtle(semantic.load(SCHEMA, name="v")).replace("sh:maxInclusive 100", "sh:maxInclusive 75")
    text += '<urn:semantic:v#Job.share> schema:unitText "%" .'
    fields = {field.name: field for field in semantic.load(text.encode()).named("Job")[0].fields}
    assert (fields["timeout_ms"].value.maximum, fields["share"].unit.text) == (Bound(75), "%")


def test_mending_an_exported_fault_clears_it():
    faulty = turtle("v", ':x rdfs:domain :Job ; schema:unitText "glorp" . :y rdfs:domain :Job ; qudt:unit "m", "ft" .')
    assert again(faulty) == faulty
    fixed = semantic.load(export_turtle(faulty).replace("glorp", "m").encode())
    assert [bool(field.fault) for field in fixed.named("Job")[0].fields] == [False, True]


def test_owl_loads_back_equal():
    ontology = turtle(
        "v",
        """:Job a owl:Class ; rdfs:label "b"@de, "a" ; rdfs:subClassOf :Task ; owl:disjointWith :Part ;
            skos:related :Task ; rdfs:subClassOf [ owl:onProperty :has ; owl:someValuesFrom :Part ],
            [ owl:onProperty :x ; qudt:unit unit:FT ] .
        :x rdfs:domain :Task ; schema:unitCode "MTR" ; rdfs:range [ owl:onDatatype owl:real ;
            owl:withRestrictions ( [ xsd:maxExclusive "1/3"^^owl:rational ] ) ] .
        :speed rdfs:domain :Job, :Part ; rdfs:range [ owl:oneOf ( :Slow :Fast ) ] ; sh:defaultValue :Fast .
        :Fast skos:notation "express" . :has owl:inverseOf :of . :of a owl:ObjectProperty .""",
    )
    assert again(ontology) == ontology
    assert again(ontology).named("Task")[0].fields[0].value.item.maximum == Bound(Fraction(1, 3), True)


@settings(max_examples=150)
@given(st.randoms(use_true_random=False))
def test_any_schema_loads_back_equal_and_its_example_is_valid(random):
    schema = message_schema(random)
    ontology = semantic.load(schema, name="v")
    assert again(ontology) == ontology
    concept = next(each for each in ontology.concepts.values() if not each.nested)
    content = example_content(ontology, concept)
    if not concept.names_itself:
        del content[concept.type_key]
    found_all = not any(field.required and content[field.name] is None for field in concept.fields)
    if found_all and not ontology.warnings and not concept.assertions:
        jsonschema.validate(content, schema)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=150)
@given(st.text(min_size=1), st.text(), JSON, st.lists(JSON, min_size=1, max_size=3), st.floats(-1e300, 1e300))
def test_any_text_and_number_survive(name, words, default, choices, bound):
    members = {name: {"description": words, "default": default, "enum": choices, "x-unit": words}}
    members[words] = {"type": "number", "minimum": bound}
    ontology = semantic.load({"title": name, "type": "object", "properties": members}, name=name)
    assert again(ontology) == ontology


def test_an_example_meets_every_constraint():
    ontology = semantic.load(SCHEMA, name="v")
    content = example_content(ontology, ontology.named("Job")[0])
    assert content.keys() == {"type", *SCHEMA["properties"]}
    jsonschema.validate(content, SCHEMA, format_checker=jsonschema.FormatChecker())


def test_an_example_keeps_within_dates_and_out_of_faults_and_cycles():
    ontology = turtle(
        "v",
        """:Job a owl:Class ; sh:property [ sh:path :next ; sh:class :Job ], [ sh:path :bad ; schema:unitText "glorp" ],
            [ sh:path :type ; sh:minCount 1 ; sh:datatype xsd:date ; sh:minExclusive "2040-02-28"^^xsd:date ],
            [ sh:path :wait ; sh:minCount 1 ; sh:datatype xsd:duration ; sh:maxExclusive "PT10S"^^xsd:duration ] .""",
    )
    content = example_content(ontology, ontology.named("Job")[0])
    assert (content["@type"], content["type"], "bad" in content) == ("Job", ["2040-02-29"], False)
    assert problems_of_examples(ontology) == []


@pytest.mark.parametrize(
    "text", [r"^(?:v\d+|latest)$", r"^[^/\s]+/[\w.-]+$", r"^#([0-9a-f]{3}){1,2}$", r"^(?=.*a)\p{Lu}a?.{2}$", r"é\.$"]
)
def test_text_for_a_pattern(text):
    pattern = Pattern(text, Dialect.ECMA)
    assert pattern.compile().search(text_for(pattern, 1))


def test_the_bundled_ontologies():
    sources = [each.read_bytes() for each in files("semantic._ontologies").iterdir() if each.name.endswith(".ttl")]
    assert sources
    for ontology in map(semantic.load, sources):
        assert again(ontology) == ontology


def test_published_schemas():
    need((SHARED / "data/schemas").is_dir(), "the published schemas")
    paths = [path for path in (SHARED / "data/schemas").iterdir() if path.suffix != ".md"]
    assert paths
    for ontology in map(semantic.load, paths):
        assert again(ontology) == ontology, ontology.name
        # Some refer to files that are not given.
        assert {problem.code for problem in problems_of_examples(ontology)} <= {"unenforceable"}, ontology.name
