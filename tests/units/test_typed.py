from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semantic import SemanticError
from semantic.units import read_unit

SPELLINGS = {
    "km": ["Kilometres", "kilometers", "kilo-metre", "KM", "Km", "kms", "km.", "㎞", "ｋｍ", " km\u00a0", "1000 m"],
    "µs": ["us", "μs", "microseconds", "usec"],
    "s": ["sec", "Secs", "SECONDS", "second(s)"],
    "ft²": ["ft2", "ft^2", "ft**2", "ft^(2)", "sq ft", "sq. ft.", "sqft", "square feet", "feet squared"],
    "m³": ["m3", "cubic metres", "cu m", "cubic_meter", "kL"],
    "m/s": ["m·s⁻¹", "m s-1", "m.s-1", "m*s^-1", "m / sec", "metres per second", "meter_per_second", "m s^−1"],
    "m/s²": ["m/s/s", "metres per second squared", "m/s^2"],
    "km/h": ["kph", "KM/H", "km/hr", "kilometres an hour"],
    "°C": ["℃", "ºC", "° C", "degC", "deg. C", "degrees Celsius", "degree_Celsius", "Celsius degrees", "centigrade"],
    "Δ°C": ["delta_degC", "delta degrees Celsius", "∆°C"],
    "kWh": ["KWH", "kwh", "kW h", "kW-h", "kW·h", "kilowatt-hours"],
    "kΩ": ["kOhm", "kohm", "kiloohms", "k\u2126"],
    "W/(m²·K)": ["W/m²K", "W/m2/K", "W m-2 K-1", "watts per square metre kelvin"],
    "Mbit/s": ["Mbps", "mbps", "Mb/s", "Mb/sec", "megabits per second"],
    "MB/s": ["MBps", "MB/sec", "MBytes/s"],
    "US_fl_oz": ["US fl oz", "fl. oz. (US)", "US fluid ounces"],
    "cmH2O": ["cm H₂O", "centimetres of water"],
    "%": ["percent", "per cent", "％", "0.01"],
    "1000 tokens": ["1k tokens", "1K tokens", "thousand tokens", "ktok", "1,000 tokens", "10^3 tokens"],
    "EUR": ["€", "eur", "Euros"],
    "N·m²": ["m²·N", "N m^2"],
    "mg/(L·min)": ["mg/L/min"],
    "µF": ["uF", "microfarads"],
}


def refusal(text):
    with pytest.raises(SemanticError) as caught:
        read_unit(text)
    return caught.value


@pytest.mark.parametrize(("symbol", "text"), [(symbol, text) for symbol, texts in SPELLINGS.items() for text in texts])
def test_spellings_of_one_unit_read_alike(symbol, text):
    assert read_unit(text) == read_unit(symbol)


@pytest.mark.parametrize(
    ("symbol", "name"),
    [("m", "metre"), ("Mm", "megametre"), ("ML", "megalitre"), ("nm", "nanometre"), ("S", "siemens"), ("ft", "foot")],
)
def test_a_symbol_keeps_its_own_reading(symbol, name):
    assert read_unit(symbol) == read_unit(name)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("C", "°C or coulomb"),
        ("F/min", "°F or farad"),
        ("KB", "KiB"),
        ("Gb", "Gbit"),
        ("Tons", "short_ton"),
        ("cups", "metric_cup"),
        ("fl. oz.", "UK_fl_oz"),
        ("$/h", "USD"),
        ("mhz", "mHz or MHz"),
        ("MG", "mg or Mg"),
        ("KGS", "kg"),
        ("calories", "kcal"),
        ("J/kg*K", "J/(kg*K)"),
    ],
)
def test_a_doubtful_spelling_is_refused_with_those_that_settle_it(text, offered):
    error = refusal(text)
    assert error.code == "ambiguous-unit"
    assert offered in error.detail


@pytest.mark.parametrize(
    "text",
    [
        "",
        "cats",
        "gl",
        "m/",
        "(m",
        "m)",
        "m^",
        "m^0",
        "m^2.5",
        "0 m",
        "million",
        "km 5",
        "\ud800",
        "urn:unit:m",
        None,
        5,
    ],
    ids=ascii,
)
def test_what_is_no_unit_is_unknown(text):
    assert refusal(text).code == "unknown-unit"


def test_a_misspelt_name_gets_a_suggestion():
    assert refusal("secnds").detail == "'secnds' is not a known unit; did you mean second?"


@pytest.mark.parametrize(
    "text",
    ["m**9**9**9", "m" * 10**6, "(" * 99 + "m" + ")" * 99, "︵" * 199, "(" * 16 + "km" + ")^9" * 16, "1e999999999 m"],
    ids=["tower", "long", "deep", "deep look-alikes", "nested powers", "huge scale"],
)
def test_a_unit_that_would_take_long_is_refused(text):
    assert refusal(text).code == "unknown-unit"


PIECES = [*"msKgLBC%°€/·*^()-. 210²", " per ", "square ", "delta ", "k", "°F", "ft", "lb", "N", "tokens", "month", "Hz"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=20), st.booleans())
def test_text_is_refused_or_has_a_symbol_that_reads_back(text, difference):
    unit = None
    with suppress(SemanticError):
        unit = read_unit(text, difference=difference)
    assert unit is None or read_unit(unit.symbol) == unit
