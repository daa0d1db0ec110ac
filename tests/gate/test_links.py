"""Links that the ontologies assert are confirmed mappings, and links to disjoint terms rule a pair out."""

import pytest

import semantic
from semantic.model import Alignment, Mapping, Status
from semantic.ontology import export_turtle
from tests.gate.vendors import document, vendor

A, B = "https://a.example/#", "https://b.example/#"
DOMAIN = document(
    "dom",
    """:Transport a owl:Class . :Road a owl:Class ; rdfs:subClassOf :Transport .
    :mass a owl:FunctionalProperty ; rdfs:domain :Transport ; rdfs:range xsd:decimal ; qudt:hasUnit unit:KiloGM .
    :gross a owl:DatatypeProperty ; owl:propertyDisjointWith :net . :tare rdfs:subPropertyOf :gross .""",
)
HAUL, ORDER = {"type": "Haul", "load": 2}, {"type": "Order", "grams": 2000}
SAME_CLASS, SAME_FIELD = "owl:equivalentClass dom:Transport", "owl:equivalentProperty dom:mass"


def side(name, of_class, of_field, imports=(DOMAIN,)):
    concept, field, unit = ("Haul", "load", "KiloGM") if name == "a" else ("Order", "grams", "GM")
    number = f"a owl:FunctionalProperty ; rdfs:range xsd:decimal ; qudt:hasUnit unit:{unit}"
    said = f":{concept} a owl:Class ; {of_class} . :{field} {number} ; rdfs:domain :{concept} ; {of_field} ."
    return vendor(name, said, *imports)


def delivered(source, target, content, *rows):
    return semantic.Gate(source, target, Alignment(rows)).check_content(content).content


@pytest.mark.parametrize("imports", [(), (DOMAIN,)])
@pytest.mark.parametrize(
    ("ours", "theirs", "relation"),
    [
        ((SAME_CLASS, SAME_FIELD), (SAME_CLASS, SAME_FIELD), "="),
        (("skos:exactMatch dom:Transport", "skos:exactMatch dom:mass"), (SAME_CLASS, SAME_FIELD), "="),
        (("owl:equivalentClass b:Order", "owl:equivalentProperty b:grams"), ("", ""), "="),
        (("", ""), ("skos:exactMatch a:Haul", "skos:exactMatch a:load"), "="),
        (("rdfs:subClassOf dom:Transport", "rdfs:subPropertyOf dom:mass"), (SAME_CLASS, SAME_FIELD), "<"),
    ],
)
def test_links_act_with_no_alignment_and_are_listed_as_accepted(ours, theirs, relation, imports):
    source, target = side("a", *ours, imports), side("b", *theirs, imports)
    assert delivered(source, target, HAUL) == ORDER
    assert (delivered(target, source, ORDER) == HAUL) is (relation == "=")
    alignment = semantic.align(source, target, model=None)
    rows = {row.terms: row for row in alignment}
    for row in rows[f"{A}Haul", f"{B}Order"], rows[f"{A}load", f"{B}grams"]:
        assert (row.status, row.relation, row.is_decision) == ("accepted", relation, False)
    assert delivered(source, target, HAUL, *alignment) == ORDER
    assert semantic.load(export_turtle(source).encode(), name="a") == source


def test_links_compose_through_an_imported_hierarchy_but_never_downwards():
    target = side("b", SAME_CLASS, SAME_FIELD)
    assert delivered(side("a", "owl:equivalentClass dom:Road", SAME_FIELD), target, HAUL) == ORDER
    siblings = (
        side("a", "rdfs:subClassOf dom:Transport", SAME_FIELD),
        side("b", "rdfs:subClassOf dom:Transport", SAME_FIELD),
    )
    assert delivered(*siblings, HAUL) is None


def test_the_receiver_gets_its_own_terms_and_not_those_that_it_imports():
    assert (
        delivered(semantic.load(DOMAIN), side("b", SAME_CLASS, SAME_FIELD), {"type": "Transport", "mass": 2}) == ORDER
    )


@pytest.mark.parametrize("terms", [("Haul", "Order"), ("load", "grams")])
def test_a_persons_rejection_beats_a_link(terms):
    source, target = side("a", SAME_CLASS, SAME_FIELD), side("b", SAME_CLASS, SAME_FIELD)
    rejection = Mapping(A + terms[0], B + terms[1]).decided(Status.REJECTED, "me")
    assert delivered(source, target, HAUL, rejection) is None
    again = semantic.align(source, target, model=None, decisions=[Alignment((rejection,))])
    assert rejection in again.mappings
    assert delivered(source, target, HAUL, *again) is None


def test_a_link_that_is_withdrawn_stops_acting():
    target = side("b", SAME_CLASS, SAME_FIELD)
    earlier = semantic.align(side("a", SAME_CLASS, SAME_FIELD), target, model=None)
    assert delivered(side("a", SAME_CLASS, ""), target, HAUL, *earlier) is None


def test_links_to_disjoint_properties_rule_a_pair_out():
    def weighing(name, link):
        return vendor(name, f":Ship a owl:Class . :weight rdfs:domain :Ship ; rdfs:range xsd:int ; {link} .", DOMAIN)

    source, target = weighing("a", "rdfs:subPropertyOf dom:tare"), weighing("b", "skos:exactMatch dom:net")
    rows = {row.terms: row.status for row in semantic.align(source, target, model=None)}
    assert rows[f"{A}weight", f"{B}weight"] == "rejected"
    ship, weight, sent = (
        Mapping(f"{A}Ship", f"{B}Ship"),
        Mapping(f"{A}weight", f"{B}weight"),
        {"type": "Ship", "weight": 1},
    )
    assert delivered(source, target, sent, ship, weight.decided(Status.ACCEPTED, "me", in_bulk=True)) is None
    assert delivered(source, target, sent, ship, weight.decided(Status.ACCEPTED, "me")) == sent
