"""Files that are very deep, cyclic or made to explode are read or refused, and the process lives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic._util.document import Document
from semantic.ontology import example_content, export_turtle
from semantic.ontology.rdf.hierarchy import Hierarchy
from tests.support import turtle

RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2002/07/owl#"'
DEEP = 20_000


def with_entities(declarations, text):
    return f"<!DOCTYPE x [{declarations}]><rdf:RDF {RDF}><Class><note>{text}</note></Class></rdf:RDF>"


def entities(order, uses):
    return "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * uses if n else "ha"}">' for n in order)


REFUSED = {
    "nested entities": with_entities(entities(range(12), 10), "&e11;"),
    "nested entities, declared backwards": with_entities(entities(range(11, -1, -1), 10), "&e11;"),
    "a chain of entities": with_entities(entities(range(DEEP, -1, -1), 1), f"&e{DEEP};"),
    "one entity, often": with_entities(f'<!ENTITY e "{"a" * 9000}">', "&e;" * DEEP),
    "deep RDF/XML": f"<rdf:RDF {RDF}>{'<Class><p>' * DEEP}{'</p></Class>' * DEEP}</rdf:RDF>",
    "deep OWL/XML": f"<Ontology {RDF}>{'<ObjectComplementOf>' * 2000}{'</ObjectComplementOf>' * 2000}</Ontology>",
    "deep JSON-LD": '{"@id": "x:a", "x:p": ' * DEEP + "1" + "}" * DEEP,
    "a chain of terms": json.dumps({"@context": {f"t{n}": f"t{n + 1}:a" for n in range(DEEP)}, "t0": 1}),
    "deep triple terms": f"<x:a> <x:p> {'<<( <x:a> <x:p> ' * DEEP} 1 {')>> ' * DEEP} .",
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    with pytest.raises(semantic.SemanticError) as raised:
        semantic.load(REFUSED[name].encode())
    assert raised.value.code in ("too-large", "too-deep")


def test_a_context_or_a_parsed_tree_that_holds_itself_is_refused():
    tree = {"@id": "x:a"}
    tree["x:p"] = tree
    looping = Document("terms.json", b'{"@context": ["x:terms", "x:terms"]}')
    for source in (tree, {"@context": "x:terms"}):
        with pytest.raises(semantic.SemanticError):
            semantic.load(source, imports=[looping])


LIST = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#{}>"
READ = {
    "deep unions": f":x rdfs:range {'[ owl:unionOf ( xsd:string ' * DEEP}{') ]' * DEEP}",
    "deep intersections": f":Job rdfs:subClassOf {'[ owl:intersectionOf ( :A ' * DEEP}{') ]' * DEEP}",
    "deep shapes": f":Job a owl:Class ; {'sh:property [ sh:path :x ; sh:minCount 1 ; ' * 2000}{']' * 2000}",
    "a cyclic list": f":x rdfs:range [ owl:oneOf _:l ] . _:l {LIST.format('first')} 1 ; {LIST.format('rest')} _:l",
    "a cyclic union": ":x rdfs:range _:u . _:u owl:unionOf ( _:u xsd:string ) . :y rdfs:domain _:u",
    "a cyclic datatype": ":x rdfs:range :A . :A owl:onDatatype :B . :B owl:onDatatype :A",
    "cyclic properties": ":x rdfs:subPropertyOf :y . :y rdfs:subPropertyOf :x",
    "a huge bound": ":x rdfs:range [ owl:withRestrictions ( [ xsd:maxInclusive 1e999999999 ] ) ]",
    "a huge count": ":Job rdfs:subClassOf [ owl:onProperty :x ; owl:minCardinality 99999999999999999999 ]",
    "many disjoint classes": f"[] a owl:AllDisjointClasses ; owl:members ({' '.join(f':C{n}' for n in range(3000))})",
    "shared intersections": ":x rdfs:range _:0 . "
    + ". ".join(f"_:{n} owl:intersectionOf ( _:{n + 1} _:{n + 1} )" for n in range(40)),
}


@pytest.mark.parametrize("name", READ)
def test_read(name):
    ontology = turtle("v", f":x rdfs:domain :Job . {READ[name]} .")
    (job,) = ontology.named("Job")
    assert "x" in [field.name for field in job.fields]
    assert example_content(ontology, job)["type"] == "Job"
    assert semantic.load(export_turtle(ontology).encode()) == ontology


@pytest.mark.parametrize(
    "body",
    [
        ":Job a owl:Class ; sh:property [ sh:path :x ; sh:node _:0 ] . "
        + "".join(f"_:{n} sh:xone ( _:{n + 1} _:{n + 1} ) . " for n in range(40)),
        "".join(f":C{n + 1} rdfs:subClassOf :C{n} . :x{n} rdfs:domain :C{n} . " for n in range(6000)),
    ],
    ids=["shapes that double at each step", "fields that add up along a chain"],
)
def test_definitions_that_multiply_are_refused(body, monkeypatch):
    monkeypatch.setattr("semantic.limits.DEFINITION_STEPS", 10_000)
    with pytest.raises(semantic.SemanticError, match="too many parts"):
        turtle("v", body)


@pytest.mark.parametrize("ending", ["", f":C0 rdfs:subClassOf :C{DEEP} ."], ids=["chain", "cycle"])
def test_fields_reach_the_end_of_a_long_hierarchy(ending):
    chain = "".join(f":C{n + 1} rdfs:subClassOf :C{n} . " for n in range(DEEP))
    ontology = turtle("v", f":x rdfs:domain :C0 . {chain} {ending}")
    assert [field.name for field in ontology.named(f"C{DEEP}")[0].fields] == ["x"]


def test_inherited_part_of_restrictions_do_not_pile_up():
    some = "[ owl:onProperty :in ; owl:someValuesFrom :Whole{} ]"
    ontology = turtle(
        "v", "".join(f":C{n + 2} rdfs:subClassOf :C{n}, :C{n + 1}, {some.format(n)} ." for n in range(2000))
    )
    (field,) = ontology.named("C2001")[0].fields
    assert field.required and len(field.value.element.options) <= 4
    assert ontology.named("C2001")[0].links[0][1].endswith("#Whole1999")
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    wholes = [{"type": f"Whole{n}"} for n in range(8)]
    assert gate.check_content({"type": "C9", "in": wholes}).status == "accepted"
    assert gate.check_content({"type": "C9", "in": wholes[:-1]}).status == "rejected"


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from("abcdef"), st.lists(st.sampled_from("abcdef"), max_size=3)))
def test_the_hierarchy_agrees_with_a_plain_search(parents):
    hierarchy = Hierarchy(parents, lambda _: None)
    for term in parents:
        reached = {term}
        for _ in "abcdef":
            reached |= {parent for child in reached for parent in parents.get(child, ())}
        assert {other for other in "abcdef" if hierarchy.is_a(term, other)} == reached
    assert all(parent < group for group, above in enumerate(hierarchy.parents) for parent in above)


PREDICATES = """a rdfs:subClassOf rdfs:domain rdfs:range rdfs:subPropertyOf rdfs:label skos:notation skos:related
    owl:equivalentClass owl:onProperty owl:someValuesFrom owl:allValuesFrom owl:hasValue owl:cardinality owl:onClass
    owl:maxQualifiedCardinality owl:unionOf owl:intersectionOf owl:oneOf owl:onDatatype owl:withRestrictions
    owl:complementOf owl:disjointUnionOf owl:inverseOf owl:annotatedSource owl:annotatedTarget xsd:minInclusive
    xsd:pattern xsd:length sh:targetClass sh:property sh:path sh:node sh:class sh:datatype sh:in sh:or sh:xone sh:and
    sh:minCount sh:maxCount sh:maxExclusive sh:pattern sh:flags sh:hasValue sh:qualifiedValueShape sh:defaultValue
    qudt:hasUnit schema:rangeIncludes"""
CONSTANTS = """owl:Class owl:Thing owl:FunctionalProperty rdfs:Datatype xsd:integer xsd:string xsd:date unit:M
    0 1 2.5 true "a" "2030-01-01" "NaN"^^xsd:double"""
NODES = st.sampled_from([":Job", ":x", "_:a", "_:b"])
VALUES = NODES | st.sampled_from(CONSTANTS.split())
TRIPLES = st.tuples(
    NODES,
    st.sampled_from(PREDICATES.split()),
    VALUES | st.lists(VALUES, max_size=3).map(lambda items: f"( {' '.join(items)} )"),
)


@settings(max_examples=300)
@given(st.lists(TRIPLES, min_size=5, max_size=25))
def test_any_jumble_of_the_vocabulary_loads(triples):
    start = ":Job a owl:Class ; rdfs:subClassOf _:a ; sh:property _:b . _:a owl:onProperty :x . _:b sh:path :x . "
    ontology = turtle("v", start + "".join(f"{' '.join(triple)} .\n" for triple in triples))
    for concept in ontology.concepts.values():
        assert all(field.iri in ontology.properties for field in concept.fields)
        used = {field.value.element.concept for field in concept.fields} - {None}
        assert {*used, *concept.parents, *concept.disjoint, *concept.equivalents} <= ontology.concepts.keys()
        json.dumps(example_content(ontology, concept), allow_nan=False)
    again = semantic.load(export_turtle(ontology).encode())
    assert {iri: each.fields for iri, each in again.concepts.items()} == {
        iri: each.fields for iri, each in ontology.concepts.items()
    }
