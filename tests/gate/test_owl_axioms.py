"""OWL axioms that reach a message through a superproperty, or that name no class of their own, are enforced."""

import pytest

import semantic
from semantic.ontology import export_turtle
from tests.support import turtle

from .pairs import Rejected, by_name, outcome

FIELDS = ":act a owl:Class . " + "".join(
    f":{name} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :act ; rdfs:range xsd:decimal . "
    for name in "xyz"
)
BELOW = ":x rdfs:subPropertyOf :mid . :mid rdfs:subPropertyOf :top . :y rdfs:subPropertyOf :top . "
SMALL = "[ a rdfs:Datatype ; owl:onDatatype xsd:decimal ; owl:withRestrictions ( [ xsd:maxInclusive 10 ] ) ]"


def on(name, what):
    return f"[ a owl:Restriction ; owl:onProperty :{name} ; {what} ]"


def both(*parts):
    return f"[ a owl:Class ; owl:intersectionOf ( {' '.join(parts)} ) ]"


GRAMS = ":x qudt:hasUnit unit:GM . :y qudt:hasUnit unit:KiloGM ."
X_IS_ONE, Y_IS_SMALL = on("x", "owl:hasValue 1"), on("y", f"owl:allValuesFrom {SMALL}")
TOP_IS_SMALL = on("top", f"owl:allValuesFrom {SMALL}")
CONDITIONAL = [{"x": 1, "y": 5}, {"x": 2, "y": 11}, {"y": 11}], [{"x": 1, "y": 11}]
DISJOINT = [{"x": 1, "y": 2}, {"x": 1}], [{"x": 1, "y": 1}]
CASES = {
    "bounds above": (f"{BELOW} :act rdfs:subClassOf {TOP_IS_SMALL}", [{"x": 10, "z": 11}], [{"x": 11}, {"y": 11}]),
    "bounds in another unit": (
        f"{BELOW} :top qudt:hasUnit unit:KiloGM . {GRAMS} :act rdfs:subClassOf {TOP_IS_SMALL}",
        [{"x": 10000}],
        [{"x": 10001}],
    ),
    "bounds of an equivalent": (
        f":x owl:equivalentProperty :top . :act rdfs:subClassOf :base . :base rdfs:subClassOf {TOP_IS_SMALL}",
        [{"x": 10}],
        [{"x": 11}],
    ),
    "type above": (f"{BELOW} :act rdfs:subClassOf {on('top', 'owl:allValuesFrom xsd:int')}", [{"x": 1}], [{"x": 1.5}]),
    "count above": (
        f"{BELOW} :act rdfs:subClassOf {on('top', 'owl:maxCardinality 1')}",
        [{"x": 1}],
        [{"x": 1, "y": 2}],
    ),
    "none above": (f"{BELOW} :act rdfs:subClassOf {on('mid', 'owl:maxCardinality 0')}", [{"y": 1}], [{"x": 1}]),
    "functional above": (f"{BELOW} :top a owl:FunctionalProperty", [{"x": 1, "y": 1}], [{"x": 1, "y": 2}]),
    "nothing": (":act rdfs:subClassOf owl:Nothing", [], [{}]),
    "nothing above": (":act rdfs:subClassOf :base . owl:Nothing owl:equivalentClass :base", [], [{"x": 1}]),
    "nothing elsewhere": (":other rdfs:subClassOf :act, owl:Nothing", [{"x": 1}], []),
    "disjoint": (":x owl:propertyDisjointWith :y", *DISJOINT),
    "disjoint group": ("[] a owl:AllDisjointProperties ; owl:members ( :x :z :y )", *DISJOINT),
    "disjoint above": (f"{BELOW} :y owl:propertyDisjointWith :mid", *DISJOINT),
    "general": (f"{both(':act', X_IS_ONE)} rdfs:subClassOf {Y_IS_SMALL}", *CONDITIONAL),
    "general, of no class": (f"{X_IS_ONE} rdfs:subClassOf {Y_IS_SMALL}", *CONDITIONAL),
    "general, to a class": (f"{X_IS_ONE} rdfs:subClassOf :light . :light rdfs:subClassOf {Y_IS_SMALL}", *CONDITIONAL),
    "general, of a union": (f"[ owl:unionOf ( :act :b ) ] rdfs:subClassOf {Y_IS_SMALL}", [{"y": 5}], [{"y": 11}]),
    "general, elsewhere": (f"{both(':other', X_IS_ONE)} rdfs:subClassOf owl:Nothing", [{"x": 1}], []),
    "general, to nothing": (f"{both(':act', X_IS_ONE)} rdfs:subClassOf owl:Nothing", [{"x": 2}], [{"x": 1}]),
    "disjoint from an expression": (f":act owl:disjointWith {X_IS_ONE}", [{"x": 2}, {}], [{"x": 1}]),
}


def gate_to(receiver, stated=""):
    sender = turtle("sender", FIELDS + stated)
    return semantic.Gate(sender, receiver, by_name(sender, receiver))


@pytest.mark.parametrize(("axioms", "valid", "invalid"), CASES.values(), ids=CASES)
def test_an_axiom_rejects_what_breaks_it_and_no_more(axioms, valid, invalid):
    written = turtle("v", f"{FIELDS} {axioms} .")
    exported = semantic.load(export_turtle(written).encode(), name="v")
    assert exported == written
    for ontology in (written, exported):
        gate = gate_to(ontology, GRAMS if GRAMS in axioms else "")
        assert [outcome(gate, each) for each in valid] == valid
        for each in invalid:
            assert set(outcome(gate, each).problems.values()) in ({"out-of-range"}, {"wrong-type"})
        assert (gate.compat(["act"])[0].passes != "always") == bool(invalid)


def test_a_general_axiom_that_cannot_be_checked_covers_only_its_property():
    left = "[ owl:onProperty [ owl:inverseOf :x ] ; owl:minCardinality 1 ]"
    gate = gate_to(turtle("v", f"{FIELDS} {left} rdfs:subClassOf {Y_IS_SMALL} ."))
    assert outcome(gate, {"x": 1}) == Rejected({"/x": "unenforceable"})
    assert outcome(gate, {"y": 11}) == {"y": 11}
