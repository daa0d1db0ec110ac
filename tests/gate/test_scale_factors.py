"""A schema's `x-scale` or the like is never passed over, and never guessed at."""

import pytest

import semantic
from tests.gate.pairs import NUMBER, Rejected, gate_for, measured, outcome, record, tool

TENTHS = {"x-scale": 0.1}
AMBIGUOUS = Rejected({"/level": "ambiguous-unit"})


@pytest.mark.parametrize(
    ("ours", "theirs", "rule", "arrives"),
    [
        (NUMBER | TENTHS, NUMBER, None, None),
        (NUMBER, NUMBER | {"x-offset": -40}, None, None),
        (NUMBER | {"scale_factor": 0.01}, NUMBER | {"scale_factor": 0.1}, None, None),
        (measured("K") | TENTHS, measured("K"), None, None),
        (measured("°C") | TENTHS, measured("°F") | TENTHS, None, None),
        (NUMBER | TENTHS, measured("K"), {"from_unit": "K"}, None),
        (NUMBER | TENTHS, measured("K"), {"from_unit": "0.1 K"}, 21.5),
        (NUMBER | TENTHS, NUMBER, {"scale": 0.1}, 21.5),
        (NUMBER | TENTHS, NUMBER, {"compute": "level / 10"}, 21.5),
        (NUMBER | TENTHS, NUMBER, {"compute": "abs(level)"}, None),
        (measured("K") | TENTHS, measured("K") | TENTHS, None, 215),
        (NUMBER | {"x-scale": 1}, NUMBER, None, 215),
        (NUMBER | {"x-scale": 2, "x-precision": 10}, NUMBER, None, 215),
    ],
)
def test_a_number_crosses_where_the_factors_agree_or_a_rule_relates_them(ours, theirs, rule, arrives):
    gate = gate_for(record(level=ours), record(level=theirs), rule and [{"from": "/level", "to": "/level", **rule}])
    assert outcome(gate, {"level": 215}) == (AMBIGUOUS if arrives is None else {"level": arrives})


@pytest.mark.parametrize(
    ("ours", "theirs", "doubt"),
    [(TENTHS, {}, "x-scale 0.1"), ({"description": "Gross weight."}, {"description": "Net weight."}, "“Gross”")],
)
def test_such_a_mapping_is_not_likely(ours, theirs, doubt):
    sides = (tool(name, record(weight=measured("kg") | more)) for name, more in (("a", ours), ("b", theirs)))
    [row] = (row for row in semantic.align(*sides) if row.source_label == "weight")
    assert (row.likely, doubt in "".join(row.doubts)) == (False, True)
