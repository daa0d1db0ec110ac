"""Thing Descriptions, OWL-S processes and schema.org actions, from the file to the verdict."""

import json

import pytest

import semantic
from semantic.ontology import example_content, export_turtle

PREFIXES = """
@prefix : <https://lab.example/terms#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix schema: <http://schema.org/> . @prefix qudt: <http://qudt.org/schema/qudt/> .
@prefix process: <http://www.daml.org/services/owl-s/1.1/Process.owl#> .
@prefix profile: <http://www.daml.org/services/owl-s/1.1/Profile.owl#> .
@prefix service: <http://www.daml.org/services/owl-s/1.1/Service.owl#> .
"""
OWL_S = """
:Spinning service:presents :Advert ; service:describedBy :Spin .
:Advert profile:serviceName "centrifuge" ; profile:textDescription "Spins a tube." ; profile:hasInput :tube .
:Spin a process:AtomicProcess ; process:hasInput :tube, :time, :brake ; process:hasOutput :pellet .
:tube process:parameterType "#Tube"^^xsd:anyURI .
:time process:parameterType "http://www.w3.org/2001/XMLSchema#decimal"^^xsd:anyURI ;
    qudt:hasUnit <http://qudt.org/vocab/unit/MIN> .
:brake process:parameterType xsd:boolean ; process:parameterValue true .
:pellet process:parameterType xsd:boolean .
:Tube a owl:Class . :barcode rdfs:domain :Tube ; rdfs:range xsd:string .
:Weigh profile:hasInput [ rdfs:label "tray" ; process:parameterType xsd:integer ] .
"""
ACTIONS = """
:lab schema:potentialAction
  [ a schema:SearchAction ; schema:query-input "required maxlength=5 name=q pattern=[a-z]+" ] ,
  [ a schema:Action ; schema:name "heat" ;
    schema:object [ schema:temperature-input [ a schema:PropertyValueSpecification ; schema:valueRequired true ;
        schema:minValue 4 ; schema:maxValue 90 ; schema:stepValue 0.5 ; schema:unitCode "CEL" ] ] ;
    schema:tag-input "multiple" ; schema:result [ schema:url-output "required" ] ] .
"""


def thing(context="https://www.w3.org/2022/wot/td/v1.1", unit="om:degree_Celsius"):
    degrees = {"type": "number", "unit": unit}
    return {
        "@context": [context, {"om": "http://www.wurvoc.org/vocabularies/om-1.8/"}],
        "title": "Incubator",
        "properties": {"temperature": degrees | {"readOnly": True, "titles": {"de": "Temperatur"}}},
        "actions": {
            "warm": {
                "input": {"type": "object", "properties": {"to": degrees}, "required": ["to"]},
                "output": {"type": "integer", "unit": "unit:SEC"},
                "uriVariables": {"shelf": {"type": "integer"}, "to": {"type": "string"}},
            },
            "shake": {"input": {"tm:ref": "#/properties/temperature"}},
            "stop": {},
        },
        "events": {"overheated": {"data": degrees, "subscription": {"type": "string"}}},
    }


def turtle(text):
    return semantic.load((PREFIXES + text).encode(), name="lab")


def problems(ontology, **content):
    verdict = semantic.Gate(ontology, ontology, semantic.Alignment()).check_content(content)
    return [(each.code, each.path) for each in verdict.problems]


def layout(ontology):
    return {each.name: [field.name for field in each.fields] for each in ontology.concepts.values()}


@pytest.mark.parametrize("context", ["https://www.w3.org/2019/wot/td/v1", "https://www.w3.org/2022/wot/td/v1.1"])
def test_each_affordance_of_a_thing_is_a_concept(context):
    ontology = semantic.load(thing(context))
    assert layout(ontology) == {
        "warm": ["shelf", "uri_to", "to"],
        "shake": ["input"],
        "stop": [],
        "temperature": ["value"],
        "overheated": ["data"],
        "overheated_subscription": ["value"],
        "warm_result": ["result"],
    }
    assert not ontology.warnings
    assert problems(ontology, type="warm") == [("missing-field", "/to")]


@pytest.mark.parametrize(("name", "field"), [("warm", "to"), ("temperature", "value"), ("overheated", "data")])
def test_the_units_of_a_thing_convert(name, field):
    ours, theirs = semantic.load(thing(unit="unit:DEG_F"), name="a"), semantic.load(thing(), name="b")
    pairs = ((f"urn:semantic:a#{term}", f"urn:semantic:b#{term}") for term in (name, f"{name}.{field}"))
    rows = (semantic.Mapping(*pair, semantic.Relation.EQUIVALENT, 1.0, semantic.Status.ACCEPTED) for pair in pairs)
    gate = semantic.Gate(ours, theirs, semantic.Alignment(tuple(rows)))
    assert gate.check_content({"type": name, field: 41}).content == {"type": name, field: 5}


def test_a_malformed_thing_names_the_place():
    with pytest.raises(semantic.SemanticError, match="#/actions/stop must be an object"):
        semantic.load(thing() | {"actions": {"stop": 1}})


def test_a_process_needs_its_inputs_and_answers_with_its_outputs():
    ontology = turtle(OWL_S)
    (spin,) = ontology.named("centrifuge")
    assert layout(ontology) == {
        "Spin": ["tube", "time", "brake"],
        "Spin_result": ["pellet"],
        "Tube": ["barcode"],
        "Weigh": ["tray"],
    }
    assert (spin.descriptions[0].value, ontology.concepts[spin.reply].name) == ("Spins a tube.", "Spin_result")
    assert problems(ontology, type="Spin", tube={"barcode": "7"}, time="90 s") == []
    assert problems(ontology, type="Spin", time="2 kg") == [("unit-mismatch", "/time"), ("missing-field", "/tube")]


def test_a_potential_action_keeps_to_its_specifications():
    ontology = turtle(ACTIONS)
    assert layout(ontology) == {"SearchAction": ["q"], "heat": ["tag", "temperature"], "heat_result": ["url"]}
    assert problems(ontology, type="SearchAction", q="dna") == []
    assert problems(ontology, type="heat", temperature="41 °F", tag=["a", "b"]) == []
    for wrong in ({"q": "dna7"}, {"q": "protein"}):
        assert problems(ontology, type="SearchAction", **wrong) == [("out-of-range", "/q")]
    for wrong in (3, 4.2):
        assert problems(ontology, type="heat", temperature=wrong) == [("out-of-range", "/temperature")]


def test_a_potential_action_needs_no_copy_of_the_context():
    action = {"@type": "SearchAction", "query-input": "required name=q"}
    site = {"@context": "https://schema.org", "@type": "WebSite", "potentialAction": action}
    assert layout(semantic.load(site)) == {"SearchAction": ["q"]}


@pytest.mark.parametrize("source", [PREFIXES + OWL_S, PREFIXES + ACTIONS, json.dumps(thing())], ids=list("abc"))
def test_examples_pass_and_an_export_loads_back(source):
    ontology = semantic.load(source.encode(), name="lab")
    assert semantic.load(export_turtle(ontology).encode(), name="lab") == ontology
    for concept in ontology.concepts.values():
        assert problems(ontology, **example_content(ontology, concept)) == []
