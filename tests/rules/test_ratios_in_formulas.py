"""A formula never applies the factor of a percentage twice."""

import pytest

from tests.gate.pairs import NUMBER, gate_for, measured, outcome, record
from tests.support import refused


def computing(formula, unit="%"):
    rule = {"from": ["/a", "/c"], "to": "/x", "compute": formula}
    return gate_for(record(a=NUMBER, c=measured(unit)), record(x=NUMBER), [rule])


@pytest.mark.parametrize(
    ("formula", "unit"),
    [
        ("a * (1 + c / 100)", "%"),
        ("a * (1 - 0.01 * c)", "%"),
        ("a / 100 * c", "%"),
        ("a * c / 12 / 100", "%"),
        ("a * c / 10 / 10", "%"),
        ("a * (100 - c) / 100", "%"),
        ("a * 100 / c", "%"),
        ("a * (c * 100)", "%"),
        ("a * abs(-c) / 100", "%"),
        ("a * max(c, 0) / 100", "%"),
        ("a * (c + c) / 100", "%"),
        ("a * c / 1e6", "ppm"),
        ("a * c / 1200", "%"),
        ("a / 36500 * c", "%"),
        ("a * (1 + c * 0.005)", "%"),
        ("a * c / 2000", "‰"),
    ],
)
def test_the_factor_of_a_ratio_is_refused(formula, unit):
    error = refused("bad-rules", computing, formula, unit)
    assert (error.line, "price * (1 + rate)" in error.detail, f'"1 {unit}"' in error.detail) == (1, True, True)


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("a * (1 + c)", 60),
        ("a * c / 2", 5),
        ("a * c / 20 / 25", 0.02),
        ("a + 500 * c", 150),
        ('a * c / "1 %" / 200', 5),
        ("a * (1 + c) / 100", 0.6),
        ('a * ("100 %" - c)', 40),
        ('a + c / "1 %"', 70),
        ("a * c / c * 100", 5000),
    ],
)
def test_a_ratio_counts_as_its_fraction(formula, result):
    assert outcome(computing(formula), {"a": 50, "c": 20}) == {"x": result}


@pytest.mark.parametrize(("formula", "result"), [("t / 1000 / 60", None), ("t / 120000", None), ("t / 2", 1)])
def test_the_factor_of_a_conversion_is_refused_in_pieces_or_merged_with_another(formula, result):
    sides = record(t=measured("ms")), record(x=measured("min")), [{"from": ["/t"], "to": "/x", "compute": formula}]
    if result is None:
        assert "converted as well" in refused("bad-rules", gate_for, *sides).detail
    else:
        assert outcome(gate_for(*sides), {"t": 120000}) == {"x": result}
