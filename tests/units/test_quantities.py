from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semantic import SemanticError
from semantic.units import conversion, read_quantity, read_unit


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        ("2 min", "120", "s"),
        ("  +2.5e3ms ", "2.5", "s"),
        ("1E3m", "1", "km"),
        ("2.5×10³ g", "2.5", "kg"),
        ("−7\u202f°C", "-7", "°C"),
        ("2,25 kg", "2.25", "kg"),
        ("0,750 L", "750", "mL"),
        ("2,500,000 B", "2.5", "MB"),
        ("2,500.5 m", "2500.5", "m"),
        ("2.500,5 m", "2500.5", "m"),
        ("12\u00a0000 km", "12000", "km"),
        ("1'200 mm", "1.2", "m"),
        ("3/4 in", "0.75", "in"),
        ("2¼ in", "2.25", "in"),
        ("5/min", "300", "1/h"),
        ("5 1/s", "5", "Hz"),
        ("4 kg m-3", "4", "g/L"),
        ("2 m2 s", "2", "m²·s"),
        ("15%", "0.15", "1"),
        ("128k tokens", "128000", "tokens"),
        ("€9.99", "9.99", "EUR"),
        ("-£5", "-5", "GBP"),
        ("€2m", "2000000", "EUR"),
        ("$5 USD", "5", "USD"),
        ("USD 3 per million tokens", "0.003", "USD/1k tokens"),
        ("2h15m", "135", "min"),
        ("1 day, 2 hours and 30 minutes", "26.5", "h"),
        ("6'2\"", "74", "in"),
        ("7 lb 4 oz", "7.25", "lb"),
        ("-12°30'", "-12.5", "°"),
        ("01:15:30", "4530", "s"),
        ("P1DT12H", "36", "h"),
        ("-PT0,5S", "-500", "ms"),
        ("P0Y0M2DT0H", "2", "d"),
        ("P1Y6M", "18", "month"),
        ("PT0S", "0", "s"),
    ],
)
def test_a_quantity_is_read_exactly(text, amount, unit):
    read, its_unit = read_quantity(text)
    assert conversion(its_unit, read_unit(unit)).apply(read) == Fraction(amount)


def test_a_bare_number_has_no_unit():
    assert read_quantity("-1.5e2") == (-150, None)


def test_a_field_can_make_a_quantity_a_difference():
    assert read_quantity("5 °C", difference=True) == (5, read_unit("Δ°C"))


REFUSED = {
    "wrong-type": [
        *("", "far", "km", "NaN m", "about 5 km", "<5 km", "5±1 km", "--5 m", "٥ km", "5_000 m", "5 " * 1000),
        *("5-10 km", "5km-8km", "5 km - 8 km", "5 to 10 km", "5 km or 6 km", "5 10 km"),
        *("2,500 kg", "1.2.3 m", "12,34,567 m", "10³ m", "3/4", "12/25/2024", "2024-01-01", "1:30", "P", "P1DT"),
        *("3 in 5 ft", "5 m 3 m", "5 kg 3 m", "1 lb 454 g", "1 h 60 min", "0.5 h 30 min"),
    ],
    "ambiguous-unit": ["$5", "5k", "64 KB", "P1M2D", '12"'],
    "unknown-unit": ["8 blorps", "5 million", "1h30", "5 m**9**9**9"],
    "out-of-range": ["1e999999999 s", "1e-999999999 s", "1e" + "9" * 50, "PT" + "9" * 1100 + "S"],
}


@pytest.mark.parametrize(
    ("text", "code"), [(text, code) for code, texts in REFUSED.items() for text in texts], ids=lambda text: text[:20]
)
def test_text_without_one_clear_value_is_refused(text, code):
    with pytest.raises(SemanticError) as caught:
        read_quantity(text)
    assert caught.value.code == code


@given(
    st.decimals(allow_nan=False, allow_infinity=False, min_value=-(10**30), max_value=10**30, places=6),
    st.sampled_from(["m", "eV", "°F", "kB/s", "%", "tokens", "EUR", "m²", "L/min", "min", "d"]),
    st.sampled_from(["", " ", "\u00a0"]),
)
def test_a_written_quantity_reads_back(number, unit, gap):
    assert read_quantity(f"{number}{gap}{unit}") == (number, read_unit(unit))


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"0159.,-+e/:' PTHMmhs€$°½²", "ft", "000"]), max_size=9).map("".join) | st.text())
def test_any_text_gives_an_amount_or_a_clear_error(text):
    with suppress(SemanticError):
        assert isinstance(read_quantity(text)[0], Fraction)
