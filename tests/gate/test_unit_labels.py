"""A number and a field beside it that names its unit never arrive in contradiction."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from .pairs import INTEGER, NUMBER, TEXT, Rejected, array, gate_for, measured, outcome, record

GRAMS = {"mg": Fraction(1, 1000), "g": Fraction(1), "kg": Fraction(1000)}
DROP = {"from": "/unit", "drop": True}


def one_of(*values):
    return {"type": "string", "enum": list(values)}


def mismatch(name):
    return Rejected({f"/{name}": "unit-mismatch"})


def passes(gate):
    return gate.compat(["act"])[0].passes


def weighing(name="unit", label=TEXT, rules=None):
    ours, theirs = (record(["mass", name], mass=measured(unit), **{name: label}) for unit in ("g", "kg"))
    return gate_for(ours, theirs, rules)


@pytest.mark.parametrize(
    "name", ["unit", "units", "uom", "mass_unit", "unitCode", "unitOfMeasure", "Einheit", "suffix"]
)
def test_a_label_is_not_carried_past_a_converted_number(name):
    gate = weighing(name)
    assert outcome(gate, {"mass": 500, name: "g"}) == mismatch(name)
    assert passes(gate) != "always"


@pytest.mark.parametrize("label", [{**TEXT, "description": "The unit of the mass."}, one_of("g", "kg")])
def test_a_label_is_known_by_its_description_or_its_choices(label):
    assert outcome(weighing("x", label), {"mass": 500, "x": "g"}) == mismatch("x")


@pytest.mark.parametrize(("name", "said"), [("business_unit", "g"), ("display_unit", "g"), ("size", "L")])
def test_other_fields_are_no_labels(name, said):
    gate = weighing(name, one_of("S", "M", "L") if name == "size" else TEXT)
    assert outcome(gate, {"mass": 500, name: said}) == {"mass": 0.5, name: said}
    assert passes(gate) == "always"


def test_a_rule_may_drop_the_label_or_translate_it():
    sent, table = {"mass": 500, "unit": "g"}, {"from": "/unit", "to": "/unit", "values": {"g": "kg"}}
    assert outcome(weighing(rules=[table]), sent) == {"mass": 0.5, "unit": "kg"}
    gate = gate_for(record(mass=measured("g"), unit=TEXT), record(mass=measured("kg")), [DROP])
    assert outcome(gate, sent) == {"mass": 0.5}
    assert outcome(gate, {"mass": 500, "unit": "mg"}) == mismatch("unit")


def test_a_label_may_choose_the_rule():
    rules = [{"from": "/mass", "to": "/mass", "from_unit": unit, "when": {"/unit": unit}} for unit in ("mg", "g")]
    gate = gate_for(record(mass=NUMBER, unit=one_of("mg", "g")), record(mass=measured("kg")), [*rules, DROP])
    assert outcome(gate, {"mass": 500, "unit": "mg"}) == {"mass": 0.0005}


def test_a_label_above_its_numbers_or_in_an_object_beside_them():
    above = (record(items=array(record(mass=measured(unit))), unit=TEXT) for unit in ("g", "kg"))
    assert outcome(gate_for(*above), {"items": [{"mass": 9}], "unit": "g"}) == mismatch("unit")
    gate = gate_for(*(record(mass=measured(unit), meta=record(unit=TEXT, by=TEXT)) for unit in ("g", "kg")))
    assert outcome(gate, {"mass": 9, "meta": {"unit": "g"}}) == mismatch("meta")
    assert outcome(gate, {"mass": 9, "meta": {"by": "Ann"}}) == {"mass": 0.009, "meta": {"by": "Ann"}}
    assert passes(gate) == "sometimes"


def test_a_system_of_units_speaks_only_of_what_differs_between_systems():
    def gate(ours, theirs):
        return gate_for(*(record(a=measured(unit), b=NUMBER, units=TEXT) for unit in (ours, theirs)))

    assert outcome(gate("m", "ft"), {"a": 1, "units": "metric"}) == mismatch("units")
    assert outcome(gate("°", "arcmin"), {"a": 1, "units": "metric"}) == {"a": 60, "units": "metric"}


def test_a_currency_stays_true_between_cents_and_whole_units():
    def scaled(name, scale):
        both = record(price=NUMBER, stars=INTEGER, currency=TEXT)
        gate = gate_for(both, both, [{"from": f"/{name}", "to": f"/{name}", "scale": scale}])
        return outcome(gate, {name: 2, "currency": "EUR"})

    assert scaled("price", 100) == {"price": 200, "currency": "EUR"}
    assert scaled("stars", 20) == {"stars": 40, "currency": "EUR"}
    assert scaled("price", 1.1) == mismatch("currency")


@pytest.mark.parametrize(("unit", "delivered"), [("USD", 2), ("US_cent", 200)])
def test_a_currency_must_be_that_of_the_amount(unit, delivered):
    gate = gate_for(*(record(price=measured(each), currency=TEXT) for each in ("USD", unit)))
    assert outcome(gate, {"price": 2, "currency": "usd"}) == {"price": delivered, "currency": "usd"}
    assert outcome(gate, {"price": 2, "currency": "EUR"}) == mismatch("currency")
    assert passes(gate) == "sometimes"


UNITS = st.sampled_from(list(GRAMS))


@given(ours=UNITS, theirs=UNITS, choices=st.sets(UNITS, min_size=1), table=st.none() | UNITS)
def test_exactly_the_truthful_labels_arrive_and_compat_agrees(ours, theirs, choices, table):
    rules = table and [{"from": "/unit", "to": "/unit", "values": dict.fromkeys(choices, table)}]
    sender = record(["mass", "unit"], mass=measured(ours, minimum=0, maximum=9), unit=one_of(*sorted(choices)))
    gate = gate_for(sender, record(mass=measured(theirs), unit=TEXT), rules)
    passed = []
    for said in choices:
        got = outcome(gate, {"mass": 5, "unit": said})
        passed.append(said == ours and (table or said) == theirs)
        expected = {"mass": float(5 * GRAMS[ours] / GRAMS[theirs]), "unit": theirs}
        assert got == (expected if passed[-1] else mismatch("unit"))
    assert passes(gate) == ("always" if all(passed) else "sometimes" if any(passed) else "never")


def test_a_constant_must_name_the_receivers_unit():
    def gate(unit):
        rules = [{"to": "/unit", "value": unit}]
        return gate_for(record(mass=measured("g")), record(mass=measured("kg"), unit=TEXT), rules)

    assert outcome(gate("kg"), {"mass": 500}) == {"mass": 0.5, "unit": "kg"}
    assert outcome(gate("g"), {"mass": 500}) == mismatch("unit")
    assert passes(gate("g")) == "never"


def test_an_earlier_message_does_not_vouch_for_a_later_one():
    gate = gate_for(*(record(mass=measured(unit), unit=TEXT) for unit in ("g", "kg")))
    for sent in [{"unit": "g"}, {"mass": 1}, {"mass": "1 kg", "unit": "kg"}] * 2:
        assert not isinstance(outcome(gate, sent), Rejected)
    for sent in [{"mass": 1, "unit": "g"}, {"mass": "1 g", "unit": "kg"}, {"mass": 1, "unit": "kg"}] * 2:
        assert outcome(gate, sent) == mismatch("unit")


def test_a_label_of_one_unit_speaks_where_it_is_left_out():
    pounds, kilograms = (record(["mass"], mass=NUMBER, unit=one_of(unit)) for unit in ("lb", "kg"))
    gate = gate_for(pounds, kilograms)
    assert (outcome(gate, {"mass": 1}), passes(gate)) == (mismatch("mass"), "never")
    assert outcome(gate_for(pounds, pounds), {"mass": 1}) == {"mass": 1}
    gate = gate_for(pounds, record(mass_kg=NUMBER), renames={"mass": "mass_kg"})
    assert outcome(gate, {"mass": 1}) == mismatch("unit")


@pytest.mark.parametrize("label", [one_of("kg"), one_of("kg", "lb") | {"default": "kg"}])
def test_a_number_is_held_to_the_unit_that_the_receivers_label_implies(label):
    def sending(name, rules=None):
        gate = gate_for(record(**{name: NUMBER}), record(mass=NUMBER, unit=label), rules, {name: "mass"})
        return outcome(gate, {name: 1})

    assert sending("mass_lb") == mismatch("mass_lb")
    assert sending("mass_kg") == {"mass": 1}
    assert sending("mass_lb", [{"from": "/mass_lb", "to": "/mass", "to_unit": "kg"}]) == {"mass": 0.45359237}


def relabelling(table, *rules, name="unit", ours=NUMBER, theirs=NUMBER, **more):
    sides = (record(mass=number, **{name: TEXT}, **more) for number in (ours, theirs))
    return gate_for(*sides, [{"from": f"/{name}", "to": f"/{name}", "values": table}, *rules])


@pytest.mark.parametrize(
    ("name", "said", "made"), [("unit", "lb", "kg"), ("mass_uom", "LBR", "KGM"), ("currency", "USD", "EUR")]
)
@pytest.mark.parametrize("more", [{}, {"height": measured("m"), "count": INTEGER}])
def test_a_table_does_not_relabel_a_number_that_stays_as_it_is(name, said, made, more):
    gate = relabelling({said: made, made: made}, name=name, **more)
    assert outcome(gate, {"mass": 5, name: said}) == mismatch(name)
    assert outcome(gate, {"mass": 5, name: made}) == {"mass": 5, name: made}
    assert "unit-mismatch" in {reason.code for reason in gate.compat(["act"])[0].reasons}


@pytest.mark.parametrize(("said", "made"), [("lbs", "lb"), ("kg", "KGM"), ("ST", "EA"), ("box", "carton")])
def test_a_table_may_respell_a_label(said, made):
    assert outcome(relabelling({said: made}), {"mass": 5, "unit": said}) == {"mass": 5, "unit": made}


@pytest.mark.parametrize("how", [{"from_unit": "g", "to_unit": "kg"}, {"scale": 0.001}, {"compute": "mass / 1000"}])
def test_a_table_may_relabel_a_number_that_a_rule_converts(how):
    gate = relabelling({"g": "kg"}, {"from": "/mass", "to": "/mass", **how})
    assert outcome(gate, {"mass": 500, "unit": "g"}) == {"mass": 0.5, "unit": "kg"}
