import copy
import json
from collections import Counter
from dataclasses import astuple

import jsonschema
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import semantic
from semantic.gate.state import CheckState
from semantic.gate.steps.scalar_steps import NumberStep, ScalarStep
from tests.support import message

from . import generated
from .pairs import Rejected, gate_for, measured, outcome, record


@st.composite
def gates(draw, with_rules):
    sender = draw(generated.records(generated.members(2)))
    receiver = draw(generated.altered(sender, top=True))
    rules = draw(generated.rules(sender, receiver)) if with_rules else None
    try:
        return gate_for(sender, receiver, rules), sender, receiver, rules
    except semantic.SemanticError as error:
        assume(error.code != "bad-rules")
        raise


@pytest.mark.parametrize("with_rules", [False, True])
def test_what_is_delivered_is_valid_and_the_report_agrees(with_rules):
    seen = Counter()

    @settings(max_examples=300)
    @given(gates(with_rules), st.data())
    def agree(case, data):
        gate, sender, receiver, _ = case
        [report] = gate.compat()
        for content in data.draw(st.lists(generated.values(sender), min_size=4, max_size=4)):
            before = copy.deepcopy(content)
            got = outcome(gate, content)
            assert content == before
            assert report.passes != ("always" if isinstance(got, Rejected) else "never"), got
            if not isinstance(got, Rejected):
                jsonschema.Draft202012Validator(receiver).validate(json.loads(json.dumps(got)))
            seen.update([report.passes, type(got)])

    agree()
    assert min(seen[each] for each in ("always", "sometimes", "never", dict, Rejected)) > 20, seen


@settings(max_examples=150)
@given(st.booleans().flatmap(gates), st.data())
def test_a_verdict_does_not_depend_on_earlier_messages(case, data):
    used, sender, receiver, rules = case
    for content in data.draw(st.lists(generated.values(sender), min_size=3, max_size=3)):
        spoilt = dict.fromkeys(content, data.draw(generated.ANYTHING))
        for sent in ({"type": "act", **each} for each in (content, content, spoilt)):
            verdict, first = used.check_content(sent), gate_for(sender, receiver, rules).check_content(sent)
            assert verdict == first
            assert list(map(astuple, verdict.changes)) == list(map(astuple, first.changes))
            # Now the list is made from the changes, and before from the log.
            assert verdict.to_dict() == gate_for(sender, receiver, rules).check_content(sent).to_dict()


@settings(max_examples=200)
@given(st.booleans().flatmap(gates), st.dictionaries(generated.NAMES, generated.ANYTHING))
def test_any_content_gets_a_verdict_that_can_be_written(case, content):
    verdict = case[0].check(message({"type": "act", **content}))
    assert (verdict.status == "rejected") == bool(verdict.problems) == (verdict.content is None)
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["status"] == verdict.status


BOUNDS = st.fixed_dictionaries(
    {},
    optional={
        key: st.sampled_from([0, 0.1, 1, 32, 1000])
        for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
    },
)
AMOUNTS = st.one_of(
    st.integers(), st.floats(), st.decimals(-2000, 2000, places=3).map(float), st.sampled_from([0, 0.1, 1])
)


@settings(max_examples=200)
@given(
    st.sampled_from([("s", "ms"), ("ms", "s"), ("°C", "°F"), ("in", "mm"), ("km/h", "m/s"), ("m", "m")]),
    st.tuples(*[st.sampled_from(["integer", "number"])] * 2),
    st.tuples(BOUNDS, BOUNDS),
    st.lists(AMOUNTS, min_size=10),
)
def test_the_quick_way_with_numbers_agrees_with_the_complete_one(units, kinds, bounds, amounts):
    sides = (record(x=measured(*each[:2], **each[2])) for each in zip(units, kinds, bounds, strict=True))
    step = gate_for(*sides)._planner.named("act").step.field_step("x").step
    assume(isinstance(step, NumberStep))
    for amount in amounts:
        quick, complete = CheckState(None), CheckState(None)
        assert repr(step.run(amount, None, quick)) == repr(ScalarStep.run(step, amount, None, complete))
        assert (quick.problems, quick.changes()) == (complete.problems, complete.changes())
