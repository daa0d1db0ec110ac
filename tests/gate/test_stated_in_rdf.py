"""Units and facets hold wherever an ontology writes them."""

import pytest

import semantic
from semantic.ontology import export_turtle
from tests.support import turtle

from .pairs import Rejected, by_name, outcome

QUDT = "http://qudt.org/vocab/unit/"
KILOGRAMS = ":x rdfs:range xsd:decimal ; qudt:hasUnit unit:KiloGM ."


def vendor(name, body):
    return turtle(name, f":act a owl:Class . :x a owl:FunctionalProperty ; rdfs:domain :act . {body}")


def gate(own, theirs):
    source, target = vendor("a", own), vendor("b", theirs)
    return semantic.Gate(source, target, by_name(source, target))


def sent(own, theirs, value):
    result = outcome(gate(own, theirs), {"x": value})
    return list(result.problems.values()) if isinstance(result, Rejected) else result["x"]


@pytest.mark.parametrize(
    "stated", [':x :unit "g"', ':x :unitOfMeasure "grams"', ':x qudt:ucumCode "g"', ":act qudt:hasUnit unit:GM"]
)
def test_a_unit_converts_wherever_it_is_stated(stated):
    assert sent(f":x rdfs:range xsd:decimal . {stated} .", KILOGRAMS, 500) == 0.5


@pytest.mark.parametrize(
    ("own", "theirs", "code"),
    [
        (":x :hasUnit :Pound", ":x :hasUnit :Kilo", "unknown-unit"),
        (':x schema:priceCurrency "USD"', ':x schema:priceCurrency "EUR"', "unit-mismatch"),
        (":act qudt:hasUnit unit:GM . :y rdfs:domain :act ; rdfs:range xsd:int", ':x rdfs:label "x"', "ambiguous-unit"),
    ],
)
def test_a_unit_that_cannot_be_used_is_not_ignored(own, theirs, code):
    assert sent(*(f":x rdfs:range xsd:decimal . {each} ." for each in (own, theirs)), 1) == [code]


def restricted(datatype, facet):
    return f":x rdfs:range [ a rdfs:Datatype ; owl:onDatatype {datatype} ; owl:withRestrictions ( [ {facet} ] ) ] ."


NOON = "2030-01-01T12:00:00"


@pytest.mark.parametrize(
    ("theirs", "valid", "invalid"),
    [
        (":x rdfs:range xsd:decimal ; xsd:maxInclusive 5 .", [5], [6]),
        (":x rdfs:range xsd:decimal ; sh:minExclusive 0 .", [1], [0]),
        (":x rdfs:range xsd:decimal ; schema:maxValue 5 .", [5], [6]),
        (restricted("xsd:decimal", "xsd:totalDigits 3"), [999, -99.9, 0.123, 0.001, 0], [1000, 12.34, 0.0001]),
        (restricted("xsd:decimal", "xsd:fractionDigits 1"), [12.3], [1.23]),
        (restricted("xsd:dateTime", 'xsd:explicitTimezone "required"'), [f"{NOON}Z", f"{NOON}-05:00"], [NOON]),
        (restricted("xsd:dateTime", 'xsd:explicitTimezone "prohibited"'), [NOON, f"{NOON}.5"], [f"{NOON}-05:00"]),
        (restricted("xsd:date", 'xsd:explicitTimezone "prohibited"'), ["2030-01-01"], ["2030-01-01Z"]),
    ],
)
def test_facets_are_enforced_and_exported(theirs, valid, invalid):
    own = ":x rdfs:range xsd:string ." if isinstance(valid[0], str) else ":x rdfs:range xsd:decimal ."
    assert [sent(own, theirs, each) for each in valid] == valid
    assert [sent(own, theirs, each) for each in invalid] == [["out-of-range"]] * len(invalid)
    assert gate(own, theirs).compat(["act"])[0].passes == "sometimes"
    target = vendor("b", theirs)
    again = semantic.load(export_turtle(target).encode(), name="b")
    assert again.named("act")[0].fields == target.named("act")[0].fields


QUANTITY = ":x rdfs:range qudt:Quantity ."
GRAMS = {"numericValue": 500, "unit": QUDT + "GM"}


@pytest.mark.parametrize(
    "value",
    [{"quantityValue": GRAMS}, {"@type": "Quantity", "quantityValue": [GRAMS]}, "500 g", {"value": 500, "unit": "g"}],
)
def test_a_quantity_that_wraps_its_value_is_one_quantity(value):
    assert sent(QUANTITY, KILOGRAMS, value) == 0.5
    assert sent(QUANTITY, ":x rdfs:range qudt:QuantityValue .", value) == GRAMS
    assert sent(QUANTITY, QUANTITY, value) == {"quantityValue": GRAMS}


def test_the_receiver_gets_its_quantity_in_its_own_unit():
    grams = ":x rdfs:range qudt:Quantity ; qudt:hasUnit unit:GM ."
    assert sent(KILOGRAMS, QUANTITY, 2) == {"quantityValue": {"numericValue": 2, "unit": QUDT + "KiloGM"}}
    assert sent(KILOGRAMS, grams, 2) == {"quantityValue": {"numericValue": 2000}}
    assert sent(grams, KILOGRAMS, {"quantityValue": {"numericValue": 500}}) == 0.5
    assert [gate(*ends).compat(["act"])[0].passes for ends in ((KILOGRAMS, grams), (grams, KILOGRAMS))] == [
        "always",
        "sometimes",
    ]


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ({}, "missing-field"),
        ({"quantityValue": [GRAMS, GRAMS]}, "wrong-type"),
        ({"quantityValue": GRAMS, "note": "tare"}, "unaligned-field"),
        ({"@id": "https://example.org/q"}, "unaligned-field"),
        ({"@type": "Mass", "quantityValue": GRAMS}, "unaligned-field"),
        ("500 m", "unit-mismatch"),
    ],
)
def test_nothing_of_a_wrapped_quantity_is_lost(value, code):
    own = f"{QUANTITY} :note rdfs:domain qudt:Quantity . :Mass a owl:Class ; rdfs:subClassOf qudt:Quantity ."
    assert sent(own, KILOGRAMS, value) == [code]


def test_a_wrapped_quantity_keeps_to_its_kind():
    mass = """:x rdfs:range :Mass . :Mass a owl:Class ; rdfs:subClassOf qudt:Quantity, [ a owl:Restriction ;
        owl:onProperty qudt:hasQuantityKind ; owl:hasValue <http://qudt.org/vocab/quantitykind/Mass> ] ."""
    assert (sent(QUANTITY, mass, "1 m"), sent(QUANTITY, mass, "500 g")) == (["unit-mismatch"], {"quantityValue": GRAMS})


def of_kind(kind, stated=":x rdfs:range xsd:decimal ."):
    return f"{stated} :x qudt:hasQuantityKind <http://qudt.org/vocab/quantitykind/{kind}> ."


@pytest.mark.parametrize(
    "kinds",
    [
        ("Mass", "Length"),
        ("Energy", "Torque"),
        ("MassFraction", "VolumeFraction"),
        ("Temperature", "TemperatureDifference"),
        ("Currency", "Time"),
    ],
)
@pytest.mark.parametrize("stated", [":x rdfs:range xsd:decimal .", ""])
def test_different_quantity_kinds_need_no_unit_to_be_kept_apart(kinds, stated):
    own, theirs = (of_kind(kind, stated) for kind in kinds)
    assert sent(own, theirs, 5) == sent(theirs, own, 5) == ["unit-mismatch"]
    assert "unit-mismatch" in {reason.code for reason in gate(own, theirs).compat(["act"])[0].reasons}


@pytest.mark.parametrize("kinds", [("Mass", "Mass"), ("Height", "Length"), ("Weight", "Mass"), ("Mass", "Unheard")])
def test_quantity_kinds_that_may_be_one_pass(kinds):
    assert sent(*map(of_kind, kinds), 5) == 5


@pytest.mark.parametrize("how", ["scale: 2", "compute: x * 2"])
def test_a_rule_may_relate_two_quantity_kinds(how):
    source, target = vendor("a", of_kind("Volume")), vendor("b", of_kind("Mass"))
    rules = semantic.load_rules(f"[{{from: act, to: act, rules: [{{from: /x, to: /x, {how}}}]}}]".encode())
    assert outcome(semantic.Gate(source, target, by_name(source, target), rules), {"x": 5}) == {"x": 10}
