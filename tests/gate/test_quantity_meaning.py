"""Ordinary ways to write a quantity pass, and those that would change its meaning do not."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from tests.support import message

from .pairs import INTEGER, NUMBER, TEXT, Rejected, by_name, gate_for, measured, outcome, record

DURATION = {"type": "string", "format": "duration"}
LONG = Decimal("0.12345678901234567890123")
TURTLE = """@prefix : <https://example.org/{vendor}#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix qudt: <http://qudt.org/schema/qudt/> . @prefix unit: <http://qudt.org/vocab/unit/> .
@prefix kind: <http://qudt.org/vocab/quantitykind/> .
:act a owl:Class . :x a owl:DatatypeProperty ; rdfs:domain :act ; rdfs:range xsd:decimal ; {more} ."""


def carried(sender, receiver, value):
    """What arrives, or the code of the rejection."""
    return only_value(gate_for(record(x=sender), record(x=receiver)), value)


def only_value(gate, value, name="x"):
    got = outcome(gate, {name: value})
    return got.problems[f"/{name}"] if isinstance(got, Rejected) else next(iter(got.values()))


def in_rdf(ours, theirs):
    sides = [
        semantic.load(TURTLE.format(vendor=vendor, more=more).encode(), name=vendor)
        for vendor, more in (("ours", ours), ("theirs", theirs))
    ]
    return semantic.Gate(*sides, by_name(*sides))


@pytest.mark.parametrize(
    ("ours", "theirs", "value", "result"),
    [
        ("bpm", "/min", 72, 72),
        ("bpm", "breaths/min", 72, "unit-mismatch"),
        ("10*3/uL", "10*9/L", 5, 5),
        ("/L", "10*9/L", "5 10*9/L", 5),
        ("Cel", "K", 20, 293.15),
        ("mg", "mg", "1/2 g", 500),
        ("mmHg", "mmHg", "120/80 mmHg", "wrong-type"),
        ("mg", "mg", "20/25 mg", "wrong-type"),
        ("mg", "mg", "5/325 mg", "wrong-type"),
        ("mg/L", "mg/L", "5 mg N/L", "unknown-unit"),
        ("m", "m", "5 m AGL", "unknown-unit"),
        ("m", "m", "5 ft in", "unknown-unit"),
        ("°dH", "°fH", 14, "unit-mismatch"),
        ("mired", "K", 320, "unit-mismatch"),
        ("psig", "kPa", 30, "unit-mismatch"),
        ("barg", "kPa(g)", 2, 200),
        ("dBm/Hz", "dBm/MHz", -90, "unit-mismatch"),
        ("ucum:mg{Fe}", "ucum:mg{FeSO4}", 65, "unit-mismatch"),
        ("ucum:mg{N}/g{C}", "ucum:mg{C}/g{N}", 65, "unit-mismatch"),
        ("ucum:mg{Fe}", "ucum:g{Fe}", 65, 0.065),
        ("ucum:mg{Fe}", "g", 65, 0.065),
        ("m", "metre", LONG, LONG),
        ("m", "m", f"{LONG} m", LONG),
    ],
)
def test_between_units(ours, theirs, value, result):
    assert carried(measured(ours), measured(theirs), value) == result


def test_the_refusal_of_5m_as_a_time_offers_min():
    gate = gate_for(record(x=measured("ms")), record(x=measured("ms")))
    assert "if you mean min" in gate.check(message({"type": "act", "x": "5m"})).problems[0].detail


@pytest.mark.parametrize(
    ("unit", "value", "result"), [("month", 3, "P3M"), ("year", 2, "P24M"), ("month", 1.5, "precision-loss")]
)
def test_months_into_a_duration(unit, value, result):
    assert carried(measured(unit), DURATION, value) == result


@pytest.mark.parametrize(
    ("sent", "result"),
    [
        ("0.5", "500"),
        ("5e-1", "500"),
        ("0.5 g", "500000"),
        ("auto", "auto"),
        ("0,5", "wrong-type"),
        ("1-2", "wrong-type"),
        ("½", "wrong-type"),
        ("half", "wrong-type"),
        ("Twenty", "wrong-type"),
    ],
)
def test_text_in_a_field_whose_name_gives_a_unit(sent, result):
    gate = gate_for(record(dose_mg=TEXT), record(dose_mcg=TEXT), renames={"dose_mg": "dose_mcg"})
    assert only_value(gate, sent, "dose_mg") == result
    assert gate.compat(["act"])[0].passes == "sometimes"


@pytest.mark.parametrize(
    ("separator", "sent", "result"),
    [("-", "03-09", {"a": 3, "b": 9}), (".", "12.05", None), (":", "-0:30", None), ("-", "003-9", None)],
)
def test_padded_parts_are_numbers_unless_the_padding_means_something(separator, sent, result):
    rule = {"from": "/x", "to": ["/a", "/b"], "split": separator}
    gate = gate_for(record(x=TEXT), record(a=INTEGER, b=INTEGER), [rule])
    assert outcome(gate, {"x": sent}) == (result or Rejected({"/x": "wrong-type"}))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("White, in mireds", "White, in kelvin"),
        ("Sugar in brix", "Sugar in plato"),
        ("Flow in Nm3/h", "Flow in m3/h"),
        ("Pressure in bar (gauge)", "Pressure in bar absolute"),
        ("Nitrate in mg/L as N", "Nitrate in mg/L as NO3"),
        ("Protein in g, dry weight", "Protein in g, fresh weight"),
    ],
)
def test_words_that_set_two_numbers_apart(ours, theirs):
    sender, receiver = ({**NUMBER, "description": text} for text in (ours, theirs))
    assert carried(sender, receiver, 5) in ("ambiguous-unit", "unit-mismatch")
    assert carried(sender, sender, 5) == 5


def test_a_quantity_kind_tells_apart_what_one_unit_measures():
    gauge = "qudt:hasQuantityKind kind:GaugePressure ; qudt:hasUnit unit:"
    assert only_value(in_rdf(gauge + "BAR", "qudt:hasUnit unit:KiloPA_A"), 2) == "unit-mismatch"
    assert only_value(in_rdf(gauge + "BAR", gauge + "KiloPA"), 2) == 200
    shares = (f"qudt:hasQuantityKind kind:{kind}Fraction ; qudt:hasUnit unit:PERCENT" for kind in ("Mass", "Volume"))
    assert only_value(in_rdf(*shares), 5) == "unit-mismatch"


@given(st.decimals(-(10**12), 10**12, places=25))
def test_an_xsd_decimal_keeps_its_digits_as_a_number_or_as_text(number):
    gate = in_rdf("qudt:hasUnit unit:M", "qudt:hasUnit unit:M")
    assert Decimal(str(only_value(gate, number))) == Decimal(str(only_value(gate, f"{number:f}"))) == number


@pytest.mark.parametrize(
    ("sender", "passes"),
    [
        (measured("month", "integer", minimum=0), "always"),
        (measured("month", "integer"), "sometimes"),
        (measured("month", minimum=0), "sometimes"),
        (measured("s", minimum=0), "always"),
    ],
)
def test_compat_knows_which_numbers_a_duration_holds(sender, passes):
    assert gate_for(record(x=sender), record(x=DURATION)).compat(["act"])[0].passes == passes
