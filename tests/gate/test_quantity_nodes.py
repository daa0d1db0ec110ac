"""A quantity is one value, in whichever style it is written."""

from fractions import Fraction
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.drafting import draft_rules
from semantic.ontology import example_content, export_turtle
from tests.gate.pairs import NUMBER, TEXT, array, gate_for, measured, outcome, record, tool
from tests.gate.vendors import arrives, between, holding, joined, refused, vendor

QUDT = "http://qudt.org/vocab/unit/"
OM = "http://www.ontology-of-units-of-measure.org/resource/om-2/"


class Named(NamedTuple):
    qudt: str
    om: str
    code: str
    ucum: str
    text: str
    kind: str
    scale: Fraction
    zero: Fraction = Fraction(0)


CELSIUS = Named("DEG_C", "degreeCelsius", "CEL", "Cel", "°C", "Temperature", Fraction(1), Fraction("273.15"))
FAHRENHEIT = Named(
    "DEG_F", "degreeFahrenheit", "FAH", "[degF]", "°F", "Temperature", Fraction(5, 9), Fraction(45967, 180)
)
KILOGRAM = Named("KiloGM", "kilogram", "KGM", "kg", "kg", "Mass", Fraction(1))
POUND = Named("LB", "poundAvoirdupois", "LBR", "[lb_av]", "lb", "Mass", Fraction("0.45359237"))
UNITS = [CELSIUS, FAHRENHEIT, KILOGRAM, POUND]


def subclass(base, key, unit, more=""):
    restriction = f"[ a owl:Restriction ; owl:onProperty {key} ; owl:hasValue {unit} ]"
    return f":V a owl:Class ; rdfs:subClassOf {base}, {restriction} . {more}"


def fixed(unit, more=""):
    return holding("rdfs:range :V", subclass("qudt:QuantityValue", "qudt:unit", f"unit:{unit}", more))


def flat(unit):
    return holding(f"rdfs:range xsd:decimal ; qudt:hasUnit unit:{unit}")


def shape(units):
    return f""":act a owl:Class ; sh:property [ sh:path :x ; sh:maxCount 1 ; sh:node :S ] . :S sh:property
        [ sh:path qudt:numericValue ; sh:datatype xsd:decimal ; sh:minCount 1 ; sh:maxCount 1 ] ,
        [ sh:path qudt:hasUnit ; sh:minCount 1 ; sh:maxCount 1 ; sh:in ( {units} ) ] ."""


OPEN = holding("rdfs:range qudt:QuantityValue")
# Each style's declaration, and how a number is written in it.
STYLES = {
    "flat": (lambda u: flat(u.qudt), lambda n, u: n),
    "qudt": (lambda u: fixed(u.qudt), lambda n, u: {"numericValue": n}),
    "qudt, named": (lambda u: OPEN, lambda n, u: {"numericValue": n, "unit": QUDT + u.qudt}),
    "qudt, on the property": (
        lambda u: holding(f"rdfs:range qudt:QuantityValue ; qudt:hasUnit unit:{u.qudt}"),
        lambda n, u: {"numericValue": n},
    ),
    "om": (
        lambda u: holding("rdfs:range :V", subclass("om:Measure", "om:hasUnit", f"om:{u.om}")),
        lambda n, u: {"hasNumericalValue": n, "hasUnit": u.om},
    ),
    "om, named": (
        lambda u: holding(f"rdfs:range om:Measure ; qudt:hasQuantityKind kind:{u.kind}"),
        lambda n, u: {"hasNumericalValue": n, "hasUnit": f"om:{u.om}"},
    ),
    "schema.org": (
        lambda u: holding("rdfs:range :V", subclass("schema:QuantitativeValue", "schema:unitCode", f'"{u.code}"')),
        lambda n, u: {"value": n},
    ),
    "schema.org, named": (
        lambda u: holding("rdfs:range schema:PropertyValue"),
        lambda n, u: {"value": n, "unitCode": u.code},
    ),
    "saref": (
        lambda u: holding("rdfs:range :V", subclass("saref:Measurement", "saref:isMeasuredIn", f"om:{u.om}")),
        lambda n, u: {"hasValue": n, "isMeasuredIn": {"@id": OM + u.om}},
    ),
    "shacl": (lambda u: shape(f"unit:{u.qudt}"), lambda n, u: {"numericValue": n, "hasUnit": u.qudt}),
    "cdt": (lambda u: holding(f"rdfs:range cdt:{u.kind.lower()}"), lambda n, u: f"{n} {u.ucum}"),
    "json schema": (
        lambda u: record(x=record(["value", "unit"], value=NUMBER, unit={"const": u.text})),
        lambda n, u: {"value": n, "unit": u.text},
    ),
    "json schema, named": (
        lambda u: record(x=record(["amount", "units"], amount=NUMBER, units=TEXT)),
        lambda n, u: {"amount": n, "units": u.text},
    ),
}


@cache
def styled(name, style, unit):
    declared = STYLES[style][0](unit)
    return tool(name, declared) if isinstance(declared, dict) else vendor(name, declared)


def meaning(value, otherwise):
    """The number and unit of a delivered quantity, read without the product."""
    parts = value.split(" ") if isinstance(value, str) else [*value.values()] if isinstance(value, dict) else [value]
    number, *names = parts
    named = (u for u in UNITS for name in names if name.removeprefix(QUDT).removeprefix(OM) in u[:5])
    return float(number), next(named) if names else otherwise


@pytest.mark.parametrize("ours", STYLES)
@settings(max_examples=5)
@given(
    hundredths=st.integers(-(10**7), 10**7),
    pair=st.sampled_from([*product(UNITS[:2], repeat=2), *product(UNITS[2:], repeat=2)]),
)
def test_every_style_reaches_every_other_exactly(ours, hundredths, pair):
    sent, wanted = pair
    for theirs in STYLES:
        gate = joined(styled("a", ours, sent), styled("b", theirs, wanted))
        delivered = arrives(gate, STYLES[ours][1](hundredths / 100, sent))
        number, unit = meaning(delivered, wanted)
        assert number == float((Fraction(hundredths, 100) * sent.scale + sent.zero - unit.zero) / unit.scale), theirs
        assert unit == (sent if "named" in theirs or theirs == "cdt" else wanted)
        target = styled("b", theirs, wanted)
        assert joined(target, target).check_content({"type": "act", "x": delivered}).status == "accepted"
        assert gate.compat(["act"])[0].passes != "never"


@pytest.mark.parametrize("style", STYLES)
def test_each_style_exports_and_shows_an_example_that_passes(style):
    ontology = styled("a", style, POUND)
    assert semantic.load(export_turtle(ontology).encode(), name="a") == ontology
    example = example_content(ontology, ontology.named("act")[0])
    assert "x" in example
    assert joined(ontology, ontology).check_content(example).status == "accepted"


@pytest.mark.parametrize("style", STYLES)
def test_the_matcher_asks_about_the_field_alone(style):
    source, target = styled("a", style, POUND), styled("b", "qudt", KILOGRAM)
    alignment = semantic.align(source, target, model=None)
    assert [target.concepts.get(m.target, target.properties.get(m.target)).name for m in alignment] == ["act", "x"]
    assert not any("type" in doubt or "unit" in doubt for m in alignment for doubt in m.doubts)
    assert "values" not in draft_rules(source, target, alignment)


@pytest.mark.parametrize(
    ("sent", "delivered"),
    [
        (68, {"numericValue": 20}),
        ("20 °C", {"numericValue": 20, "unit": "DEG_C"}),
        ({"value": 293.15, "unit": "K"}, {"numericValue": 20, "unit": "DEG_C"}),
        ({"numericValue": 68, "unit": "unit:DEG_F"}, {"numericValue": 20, "unit": "DEG_C"}),
        ({"@type": "V", "numericValue": 68}, {"numericValue": 20}),
        ({"numericValue": 68, "unit": "DEG_C"}, refused("out-of-range")),
        ({"numericValue": 68, "hasUnit": "DEG_C"}, refused("out-of-range")),
        ({"numericValue": 68, "unit": "KiloGM"}, refused("unit-mismatch")),
        ({"numericValue": 68, "unit": "furlongs per blorp"}, refused("unknown-unit")),
        ({"numericValue": 68, "unit": 5}, refused("wrong-type")),
        ({"numericValue": True}, refused("wrong-type")),
        ({"numericValue": 68, "extra": 1}, refused("unknown-field", "/x/extra")),
        (None, refused("wrong-type")),
    ],
)
def test_the_forms_of_a_node_whose_unit_is_fixed(sent, delivered):
    assert arrives(between(fixed("DEG_F"), fixed("DEG_C")), sent) == delivered


def test_a_named_unit_is_held_to_the_quantity_kind():
    for declared in ("qudt:QuantityValue", "xsd:decimal"):
        temperature = holding(f"rdfs:range {declared} ; qudt:hasQuantityKind kind:Temperature")
        assert arrives(between(temperature, flat("KiloGM")), "8 kg") == refused("unit-mismatch")
        assert arrives(between(flat("KiloGM"), temperature), 8) == refused("unit-mismatch")
    assert arrives(between(holding("rdfs:range cdt:temperature"), OPEN), "8 kg") == refused("unit-mismatch")
    assert arrives(between(OPEN, flat("DEG_C")), {"numericValue": 8, "unit": "C"}) == refused("ambiguous-unit")
    assert arrives(between(OPEN, flat("DEG_C")), {"numericValue": 8}) == refused("unit-missing")
    assert arrives(between(fixed("DEG_C"), holding("rdfs:range xsd:decimal")), 8) == refused("unit-missing")


def test_a_receiver_that_lists_units_gets_the_sent_one_or_else_its_first_that_fits():
    gate = between(OPEN, shape("unit:M unit:KiloGM unit:GM"))
    assert arrives(gate, "5 g") == {"numericValue": 5, "hasUnit": "GM"}
    assert arrives(gate, "2 t") == {"numericValue": 2000, "hasUnit": "KiloGM"}
    assert arrives(gate, "2 s") == refused("unit-mismatch")


def test_a_unit_that_the_receiver_cannot_name_is_converted_to_one_that_it_can():
    assert arrives(between(OPEN, OPEN), "1 furlong") == {"numericValue": 201.168, "unit": QUDT + "M"}
    assert arrives(between(OPEN, holding("rdfs:range om:Measure")), "5 tokens") == refused("unknown-unit")


def test_nodes_convert_in_lists_and_under_rules():
    several = holding("rdfs:range qudt:QuantityValue", single=False)
    gate = between(several, holding("rdfs:range xsd:decimal ; qudt:hasUnit unit:M", single=False))
    assert arrives(gate, [{"numericValue": 1, "unit": "KiloM"}, "5 cm"]) == [1000, 0.05]
    assert arrives(gate, ["5 cm", "5 s"]) == refused("unit-mismatch", "/x/1")
    rounding = between(fixed("DEG_F"), fixed("DEG_C"), [{"from": "/x", "to": "/x", "round": "nearest"}])
    assert arrives(rounding, {"numericValue": 70}) == {"numericValue": 21}
    for ours, sent in ((fixed("DEG_F"), {"numericValue": 68}), (OPEN, {"numericValue": 68, "unit": "DEG_F"})):
        taking_apart = between(ours, flat("DEG_C"), [{"from": "/x/numericValue", "to": "/x"}])
        assert arrives(taking_apart, sent) == arrives(taking_apart, "68 °F") == 20
    building = between(flat("DEG_F"), fixed("DEG_C"), [{"from": "/x", "to": "/x/numericValue"}])
    assert arrives(building, 68) == {"numericValue": 20}


@pytest.mark.parametrize("moves_number", [False, True])
def test_a_table_never_relabels_a_unit(moves_number):
    rules = [{"from": "/x/hasUnit", "to": "/x/hasUnit", "values": {"DEG_F": "DEG_C"}}]
    rules += [{"from": "/x/numericValue", "to": "/x/numericValue"}] * moves_number
    gate = between(shape("unit:DEG_F unit:DEG_R"), shape("unit:DEG_C unit:K"), rules)
    assert arrives(gate, {"numericValue": 68, "hasUnit": "DEG_F"}) == {"numericValue": 20, "hasUnit": "DEG_C"}


def test_a_unit_beside_a_number_is_not_relabelled_by_a_row_or_a_table():
    def beside(units):
        return holding("rdfs:range xsd:decimal", f":act sh:property [ sh:path :u ; sh:maxCount 1 ; sh:in ({units}) ] .")

    sides = beside("unit:DEG_F unit:K"), beside("unit:DEG_C unit:K")
    table = {"from": "/u", "to": "/u", "values": {"DEG_F": "DEG_C", "K": "K"}}
    sent = {"type": "act", "x": 68, "u": "DEG_F"}
    for gate in (between(*sides), between(*sides, [table]), between(*sides, rows=[(QUDT + "DEG_F", QUDT + "DEG_C")])):
        assert [(each.path, each.code) for each in gate.check_content(sent).problems] == [("/u", "unit-mismatch")]
        assert gate.check_content({**sent, "u": "K"}).content == {**sent, "u": "K"}
        assert gate.compat(["act"])[0].passes == "sometimes"
    converting = between(*sides, [table, {"from": "/x", "to": "/x", "from_unit": "degF", "to_unit": "degC"}])
    assert converting.check_content(sent).content == {"type": "act", "x": 20, "u": "DEG_C"}


@pytest.mark.parametrize(
    ("node", "key", "kind"),
    [("om:Measure", "om:hasUnit", "om:TemperatureUnit"), ("saref:Measurement", "saref:isMeasuredIn", ":Own")],
)
def test_a_class_of_units_says_what_a_node_measures(node, key, kind):
    restriction = f"[ owl:onProperty {key} ; owl:allValuesFrom {kind} ]"
    classes = f":V rdfs:subClassOf {node}, {restriction} . :Own rdfs:subClassOf saref:TemperatureUnit ."
    gate = between(OPEN, holding("rdfs:range :V", classes))
    assert list(arrives(gate, "68 °F").values()) == [68, OM + "degreeFahrenheit"]
    assert arrives(gate, "3 kg") == refused("unit-mismatch")


def test_the_shapes_of_either_sides_node_hold():
    shaped = shape("unit:DEG_C").replace("xsd:decimal ;", "xsd:decimal ; sh:not [ sh:hasValue 20 ] ;")
    for gate in (between(shaped, flat("DEG_F")), between(flat("DEG_F"), shaped)):
        assert arrives(gate, "68 °F") in (refused("out-of-range"), refused("out-of-range", "/x/numericValue"))
    assert arrives(between(shaped, flat("DEG_F")), "10 °C") == 50


def test_rows_for_a_nodes_inside_change_nothing():
    rows = [("http://qudt.org/schema/qudt/numericValue",) * 2, (QUDT + "DEG_F", QUDT + "DEG_C")]
    gate = between(fixed("DEG_F"), fixed("DEG_C"), rows=[*rows, ("https://a.example/#V", "https://b.example/#V")])
    assert arrives(gate, {"numericValue": 68, "unit": "DEG_F"}) == {"numericValue": 20, "unit": "DEG_C"}


OTHERS = """schema:minValue rdfs:domain :V ; rdfs:range xsd:decimal . dom:drift rdfs:domain :V .
    qudt:standardUncertainty rdfs:domain :V ; rdfs:range xsd:decimal . saref:hasTimestamp rdfs:domain :V ."""


def test_a_nodes_other_properties_are_converted_or_refused():
    gate = between(fixed("DEG_F", OTHERS), fixed("DEG_C", OTHERS))
    sent = {"numericValue": 68, "minValue": 50, "standardUncertainty": 9, "hasTimestamp": "noon"}
    assert arrives(gate, sent) == {"numericValue": 20, "minValue": 10, "standardUncertainty": 5, "hasTimestamp": "noon"}
    assert arrives(gate, {"numericValue": 68, "drift": 1}) == refused("ambiguous-unit", "/x/drift")
    to_flat = between(fixed("DEG_F", OTHERS), flat("DEG_C"))
    assert arrives(to_flat, {"numericValue": 68, "minValue": 50}) == refused("unaligned-field", "/x/minValue")
    assert {each.path for each in to_flat.compat(["act"])[0].reasons} >= {"/x/minValue", "/x/hasTimestamp"}
    timed = flat("DEG_C") + ":at rdfs:domain :act ."
    moving = between(fixed("DEG_F", OTHERS), timed, [{"from": "/x/hasTimestamp", "to": "/at"}])
    verdict = moving.check_content({"type": "act", "x": {"numericValue": 68, "hasTimestamp": "noon"}})
    assert verdict.content == {"type": "act", "x": 20, "at": "noon"}
    dropping = between(fixed("DEG_F", OTHERS), flat("DEG_C"), [{"from": "/x/minValue", "drop": True}])
    assert arrives(dropping, {"numericValue": 68, "minValue": 50}) == 20


@pytest.mark.parametrize(
    "declared",
    [
        holding("rdfs:range :V", ":V rdfs:subClassOf qudt:QuantityValue ; qudt:hasUnit unit:DEG_F ."),
        holding("rdfs:range :V", subclass("qudt:QuantityValue", "qudt:unit", ":u", ':u qudt:ucumCode "[degF]" .')),
        holding("rdfs:range :V", subclass("qudt:QuantityValue", "qudt:unit", ":u", ":u owl:sameAs unit:DEG_F .")),
        holding(
            "rdfs:range [ owl:intersectionOf (qudt:QuantityValue [owl:onProperty qudt:unit; owl:hasValue unit:DEG_F]) ]"
        ),
        shape("unit:DEG_F").replace("sh:maxCount 1 ; sh:in ( unit:DEG_F )", "sh:hasValue unit:DEG_F"),
    ],
)
def test_other_ways_to_fix_a_nodes_unit(declared):
    assert arrives(between(declared, flat("DEG_C")), {"numericValue": 68}) == 20
    assert arrives(between(flat("DEG_C"), declared), 20)["numericValue"] == 68
    ontology = vendor("a", declared)
    assert semantic.load(export_turtle(ontology).encode(), name="a") == ontology


def test_a_difference_stays_a_difference():
    rise = "rdfs:range :V ; qudt:hasQuantityKind kind:TemperatureDifference"
    ours, theirs = (holding(rise, subclass("qudt:QuantityValue", "qudt:unit", f"unit:DEG_{u}")) for u in "FC")
    assert arrives(between(ours, theirs), {"numericValue": 9, "unit": "DEG_F"}) == {"numericValue": 5, "unit": "DEG_C"}


def test_only_a_named_unit_tells_two_nodes_of_a_union_apart():
    nodes = subclass("qudt:QuantityValue", "qudt:unit", "unit:DEG_F")
    nodes += nodes.replace(":V", ":W").replace("DEG_F", "K")
    gate = between(holding("rdfs:range [ owl:unionOf ( :V :W ) ]", nodes), flat("DEG_C"))
    assert arrives(gate, {"numericValue": 300}) == refused("unit-missing")
    assert arrives(gate, {"numericValue": 300, "unit": "K"}) == 26.85


def test_a_class_of_node_may_be_the_message_itself():
    reading = subclass("saref:Measurement", "saref:isMeasuredIn", "unit:DEG_%s").replace(":V", ":act")
    verdict = between(reading % "F", reading % "C").check_content({"type": "act", "hasValue": 68})
    assert verdict.content == {"type": "act", "hasValue": 20}


def test_a_property_value_that_is_no_number_passes_as_it_is():
    any_value = holding("rdfs:range schema:PropertyValue")
    assert arrives(between(any_value, any_value), {"value": "007"}) == {"value": "007"}


def test_a_schemas_default_unit_is_the_senders_and_is_written_out():
    def weight(default):
        return record(x=array(record(value=NUMBER, unit={"enum": ["kg", "lb"], "default": default})))

    assert outcome(gate_for(weight("lb"), weight("kg")), {"x": [{"value": 2}]}) == {"x": [{"value": 2, "unit": "lb"}]}
    assert outcome(gate_for(weight("lb"), record(x=array(measured("g")))), {"x": [{"value": 1}]}) == {"x": [453.59237]}


def test_a_schemas_own_measures_pass_within_it_and_a_line_item_is_no_quantity():
    recipe = tool("a", record(x=record(amount=NUMBER, unit=TEXT), item=record(sku=TEXT, quantity=NUMBER, unit=TEXT)))
    assert arrives(joined(recipe, recipe), {"amount": 2, "unit": "cloves"}) == {"amount": 2, "unit": "cloves"}
    assert [each.name for each in recipe.concepts.values() if each.quantity] == ["act_x"]


def test_an_unknown_property_that_points_at_a_unit_is_never_ignored():
    def says(predicate):
        return between(holding(f"rdfs:range xsd:decimal ; {predicate} unit:DEG_F"), flat("DEG_C"))

    assert arrives(says("dom:measuredIn"), 68) == 20
    assert arrives(says("dom:displayUnit"), 68) == refused("ambiguous-unit")
    own_node = holding(
        "rdfs:range :V", subclass("owl:Thing", ":scale", "unit:DEG_F", ":n rdfs:domain :V ; rdfs:range xsd:int .")
    )
    assert arrives(between(own_node, flat("DEG_C")), {"n": 68}) == 20
    beside = holding("rdfs:range xsd:decimal", subclass("owl:Thing", ":scale", "unit:DEG_F").replace(":V", ":act"))
    assert arrives(between(beside, flat("DEG_C")), 68) == 20


@pytest.mark.parametrize(
    ("ours", "theirs", "passes"),
    [
        (fixed("DEG_F"), fixed("DEG_C"), "always"),
        (shape("unit:GM unit:LB"), OPEN, "always"),
        (holding("rdfs:range cdt:mass"), flat("GM"), "always"),
        (shape("unit:GM unit:M"), flat("GM"), "sometimes"),
        (OPEN, flat("GM"), "sometimes"),
        (shape("unit:GM").replace("sh:path :x ;", "sh:path :x ; sh:minCount 1 ;"), fixed("DEG_C"), "never"),
    ],
)
def test_compat_knows_nodes(ours, theirs, passes):
    assert between(ours, theirs).compat(["act"])[0].passes == passes


def test_the_bundled_vendors_understand_each_other_with_no_alignment():
    folder = files("semantic._ontologies")
    ours, theirs = (
        semantic.load(folder / f"{n}.ttl", imports=[folder / "coldchain.ttl"]) for n in ("frostline", "polarbox")
    )
    sent = {"type": "ReeferHold", "holdAt": {"numericValue": 41}, "loadWeight": "100 lb", "depot": "urn:site:leith"}
    assert semantic.Gate(ours, theirs, semantic.Alignment()).check_content(sent).content == {
        "type": "CoolingOrder",
        "temperature": {"hasNumericalValue": 5, "hasUnit": "degreeCelsius"},
        "gross": {"value": 45.359237, "unitCode": "KGM"},
        "warehouse": "urn:site:leith",
    }
    assert ours.warnings == theirs.warnings == ()
    assert [row for row in semantic.align(ours, theirs, model=None) if row.status == "review"] == []


def counted(unit, key="unit"):
    return record(["x"], x=record(["quantity", key], quantity=NUMBER, **{key: unit}))


def test_a_vendors_own_unit_crosses_unchanged_with_its_number():
    boxes = {"x": {"quantity": 3, "unit": "box"}}
    assert outcome(gate_for(counted(TEXT), counted(TEXT, "uom")), boxes) == {"x": {"quantity": 3, "uom": "box"}}
    gate = gate_for(counted({"enum": ["box", "kg"]}), counted({"enum": ["BOX", "G"]}))
    assert outcome(gate, boxes) == {"x": {"quantity": 3, "unit": "BOX"}}
    assert gate.compat()[0].passes != "never"
    for receiver in counted({"enum": ["kg", "g"]}), counted({"enum": ["kg"]}), record(x=measured("kg")):
        assert gate_for(counted(TEXT), receiver).check_content({"type": "act", **boxes}).status == "rejected"
    tons = gate_for(counted(TEXT), counted(TEXT)).check_content({"type": "act", "x": {"quantity": 3, "unit": "ton"}})
    assert [each.code for each in tons.problems] == ["ambiguous-unit"]
