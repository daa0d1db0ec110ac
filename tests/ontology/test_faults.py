"""Flaws in an ontology, and units that the user states."""

import pytest

import semantic
from semantic.ontology import example_content
from tests.support import PREFIXES, turtle

EX = "https://example.org/v#"
MASS = "<http://qudt.org/vocab/quantitykind/Mass>"


def between(datatype, low, high):
    facets = f"[ xsd:minExclusive {low} ] [ xsd:maxExclusive {high} ]"
    return f"[ owl:onDatatype {datatype} ; owl:withRestrictions ( {facets} ) ]"


def in_unit(unit):
    return f"rdfs:subClassOf [ owl:onProperty :x ; qudt:hasUnit unit:{unit} ]"


def verdict(ontology, **content):
    return semantic.Gate(ontology, ontology, semantic.Alignment()).check_content({"type": "Job", **content})


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (":x qudt:hasUnit unit:NoSuchThing", "unknown-unit"),
        (':x schema:unitText "C"', "ambiguous-unit"),
        (f":x qudt:hasUnit unit:M ; qudt:hasQuantityKind {MASS}", "unit-mismatch"),
        (":x qudt:hasUnit unit:M, unit:FT", "ambiguous-unit"),
        (f":Job rdfs:subClassOf :A, :B . :A {in_unit('M')} . :B {in_unit('FT')}", "ambiguous-unit"),
        (':y rdfs:domain :Job ; skos:notation "x"', "unknown-field"),
        (f":x rdfs:range {between('xsd:decimal', 5, 5)}", "out-of-range"),
        (f":x rdfs:range {between('xsd:integer', 1, 2)}", "out-of-range"),
        (":x rdfs:range " + between("xsd:date", '"2031-01-01"', '"2030-01-01"'), "out-of-range"),
        (":x rdfs:range xsd:integer, xsd:string", "out-of-range"),
        (":x rdfs:range xsd:negativeInteger, [ owl:oneOf ( 1 2 ) ]", "out-of-range"),
        (
            ":x a owl:FunctionalProperty . :Job rdfs:subClassOf [ owl:onProperty :x ; owl:cardinality 2 ]",
            "out-of-range",
        ),
        (":x rdfs:range [ owl:oneOf ( :a <https://example.org/other#a> ) ]", "out-of-range"),
    ],
)
def test_a_faulty_field_is_a_warning_and_rejects_the_messages_that_use_it(body, code):
    ontology = turtle("v", f":Job a owl:Class . :x rdfs:domain :Job . {body} .")
    assert ontology.concepts[EX + "Job"].fields[0].fault.code == code
    assert "Job.x" in ontology.warnings[0]
    assert (verdict(ontology, x=1).problems[0].code, verdict(ontology, x=1).problems[0].path) == (code, "/x")


def test_messages_without_the_faulty_field_pass():
    assert verdict(turtle("v", ':x rdfs:domain :Job ; schema:unitText "glorp" .')).status == "accepted"


@pytest.mark.parametrize(
    "body",
    [
        f":x rdfs:range {between('xsd:decimal', 1, 2)}",
        f":x qudt:hasUnit unit:GM ; qudt:hasQuantityKind {MASS}",
        ":x qudt:hasUnit unit:GM ; qudt:hasQuantityKind :OurOwnKind",
        ':y rdfs:domain :Other ; skos:notation "x"',
    ],
)
def test_what_is_no_fault(body):
    assert turtle("v", f":x rdfs:domain :Job . {body} .").warnings == ()


def test_two_concepts_with_one_name():
    ontology = turtle("v", ':Job a owl:Class . :Work a owl:Class ; skos:notation "Job" .')
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    assert [each.code for each in gate.check_content({"type": "Job"}).problems] == ["unknown-concept"]
    example = example_content(ontology, ontology.concepts[EX + "Work"])
    assert gate.check_content(example).content == {"type": EX + "Work"}
    assert ontology.warnings[0].startswith("Job: several concepts")


def test_a_faulty_unit_on_a_property_of_no_class_is_still_a_warning():
    (warning,) = turtle("v", ':Job a owl:Class . :x a owl:DatatypeProperty ; schema:unitText "glorp" .').warnings
    assert warning.startswith("x: ") and "glorp" in warning


VENDOR = f"""@prefix : <{EX}> . {PREFIXES} :x rdfs:domain :Job, :Other ; schema:unitText "glorp" .
    :Rush rdfs:subClassOf :Job . :Short rdfs:subClassOf :Job ; {in_unit("IN")} .""".encode()


def units_of_x(units):
    ontology = semantic.load(VENDOR, units=units)
    fields = {concept.name: concept.fields[0] for concept in ontology.concepts.values()}
    return {name: field.unit and field.unit.text[-2:] for name, field in fields.items() if not field.fault}


def test_stated_units_mend_faults_and_the_most_particular_wins():
    assert units_of_x({"Job.x": "km"}) == {"Job": "km", "Rush": "km", "Short": "IN"}
    assert units_of_x({EX + "x": "cm", "Rush.x": None}) == {"Job": "cm", "Rush": None, "Short": "cm", "Other": "cm"}
    assert semantic.load(VENDOR, units={"x": "m"}).warnings == ()


@pytest.mark.parametrize(
    ("units", "code", "words"),
    [
        ({"Jbo.x": "m"}, "unknown-field", "did you mean Job.x?"),
        ({"x": "glorp"}, "unknown-unit", "stated for x"),
        ({"x": 5}, "bad-argument", "'x'"),
        (["x"], "bad-argument", "must map"),
    ],
)
def test_badly_stated_units(units, code, words):
    with pytest.raises(semantic.SemanticError) as raised:
        semantic.load(VENDOR, units=units)
    assert raised.value.code == code
    assert words in str(raised.value)


def test_a_schema_gets_stated_units_and_faults_too():
    schema = {"title": "Job", "type": "object", "properties": {"rise": {"type": "number", "minimum": 2, "maximum": 1}}}
    (job,) = semantic.load(schema, name="v", units={"rise": "degC"}).concepts.values()
    assert (job.fields[0].unit.difference, job.fields[0].fault.code) == (True, "out-of-range")
