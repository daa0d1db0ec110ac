from decimal import Decimal
from fractions import Fraction

import pint
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic import SemanticError, convert
from semantic.units import conversion, exact, plain, read_unit


def refusal(source, target, value=1):
    with pytest.raises(SemanticError) as caught:
        convert(value, source, target)
    return caught.value


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (5, "km", "m", 5000),
        (1.001, "s", "ms", 1001),
        (0.3, "m", "cm", 30),
        (7.0, "m", "m", 7),
        (1, "in", "cm", 2.54),
        (1, "km/h", "m/s", 5 / 18),
        (Decimal("0.1"), "h", "s", 360),
        (Fraction(1, 3), "min", "s", 20),
        (1, "acre", "m²", 4046.8564224),
        (1, "rev", "°", 360),
        (120, "rpm", "rev/s", 2),
        (37, "°C", "°F", 98.6),
        (-40, "°F", "°C", -40),
        (2931.5, "0.1 K", "°C", 20),
        (215, "0.1 °C", "°C", 21.5),
        (5, "Δ°C", "delta_degF", 9),
        (1, "K/s", "°F/s", 1.8),
        (1, "MiB", "kB", 1048.576),
        (8, "Gbps", "GB/s", 1),
        (3, "USD per million tokens", "USD/1k tokens", 0.003),
        (250, "US cents", "USD", 2.5),
        (30, "fps", "frames/min", 1800),
        (2, "megapixels", "px", 2_000_000),
        (500, "millicores", "cores", 0.5),
        (12, "%", "1", 0.12),
        (7, "mg/kg", "ppm", 7),
        (3, "L/m²", "mm", 3),
        (2, "years", "months", 24),
        (120, "EUR/year", "EUR/month", 10),
        (1, "julian_year", "d", 365.25),
        (6, "months", "julian_year", 0.5),
        (50, "Hz", "1/s", 50),
        (50, "1/s", "Bq", 50),
        (2, "Gy", "J/kg", 2),
        (4, "N·m/s", "W", 4),
        (1, "kWh", "MJ", 3.6),
        (3, "bel", "dB", 30),
    ],
)
def test_conversion_is_exact_and_whole_results_are_integers(value, source, target, expected):
    result = convert(value, source, target)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("kg", "m"),
        ("B", "1"),
        ("bit/s", "Hz"),
        ("rad", "%"),
        ("sr", "rad"),
        ("lm", "cd"),
        ("rpm", "Hz"),
        ("tokens", "characters"),
        ("tokens", "1"),
        ("px", "in"),
        ("fps", "Hz"),
        ("GBP", "JPY"),
        ("USD/h", "EUR/h"),
        ("kHz", "kBq"),
        ("mGy/h", "mSv/h"),
        ("Nm", "kWh"),
        ("lbf*ft", "J"),
        ("kV·A", "kW"),
        ("kvar", "kVA"),
        ("kVAh", "J"),
        ("mg/kg", "mL/L"),
        ("ppmv", "mg/kg"),
        ("psig", "psia"),
        ("dBm", "W"),
        ("dB", "dBA"),
        ("Δ°C", "°C"),
        ("ΔK", "K"),
        ("lunar_month", "julian_year"),
    ],
)
def test_different_kinds_convert_in_neither_direction(one, other):
    assert refusal(one, other).code == refusal(other, one).code == "unit-mismatch"


@pytest.mark.parametrize(("source", "target"), [("month", "d"), ("year", "s"), ("GB/month", "Mbit/s")])
def test_the_calendar_has_no_fixed_length(source, target):
    assert refusal(source, target).code == refusal(target, source).code == "ambiguous-unit"


def test_a_mismatch_says_what_each_side_measures():
    assert refusal("kg", "metres").detail == "kg can't be converted to m: kg measures mass, and m length"
    assert refusal("tokens/s", "pages").detail.endswith("one measures tokens per time, and the other counts pages")
    assert refusal("tokens", "characters").detail.endswith(": they count different things")
    assert refusal("EUR", "US_cent").detail.endswith("different currencies, and no exchange rate is applied")
    assert refusal("dB", "dBm").detail.endswith(": they are levels against different references")
    assert refusal("dBm", "W").detail.endswith(": one is a logarithmic level, and the other measures power")
    assert refusal("EUR", "tokens").detail.endswith(": one is an amount of money, and the other counts tokens")


def test_a_field_can_make_its_temperature_a_difference():
    celsius, fahrenheit = (read_unit(text, difference=True) for text in ("°C", "°F"))
    assert conversion(celsius, fahrenheit).apply(Fraction(10)) == 18
    assert read_unit("km", difference=True) == read_unit("km")


@pytest.mark.parametrize("value", [float("nan"), float("inf"), Decimal("NaN"), Decimal("-Infinity"), True, "5", None])
def test_only_finite_numbers_convert(value):
    assert refusal("m", "km", value).code == "wrong-type"


@pytest.mark.parametrize(
    "value",
    [10**1000, Decimal("1e999999999"), Decimal("1e-999999999"), Fraction(10**400 + 1, 3), Fraction(1, 10**400)],
    ids=["long", "huge", "tiny", "overflows", "underflows"],
)
def test_a_number_that_cannot_be_held_is_out_of_range(value):
    assert refusal("m", "m", value).code == "out-of-range"


FAMILIES = [
    ["nm", "mm", "km", "in", "ft", "mi", "nmi", "ucum:[yd_i]", "unece:KMT"],
    ["°C", "°F", "K", "0.1 K", "°Ra", "ucum:Cel"],
    ["bit", "kB", "GiB", "ucum:MBy"],
    ["°", "rad", "rev", "arcsec"],
    ["J", "kWh", "kcal", "Btu", "eV"],
    ["km/h", "kn", "mph", "m/s"],
]
TRIPLES = st.sampled_from(FAMILIES).flatmap(lambda units: st.tuples(*[st.sampled_from(units).map(read_unit)] * 3))


@given(TRIPLES, st.fractions())
def test_any_route_between_units_gives_the_same_amount(units, amount):
    a, b, c = units
    there = conversion(a, b).apply(amount)
    assert conversion(b, a).apply(there) == amount
    assert conversion(b, c).apply(there) == conversion(a, c).apply(amount)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_double_survives_being_made_exact(number):
    assert float(plain(exact(number))) == number


def test_compound_units_agree_with_pint():
    registry = pint.UnitRegistry(non_int_type=Fraction)
    for source, target in [("psi", "kPa"), ("lb/ft^3", "g/L"), ("kW*h", "J"), ("mi/h", "m/s"), ("degF", "degC")]:
        ours = conversion(read_unit(source), read_unit(target)).apply(Fraction(7))
        assert ours == registry.Quantity(Fraction(7), source).to(target).magnitude
