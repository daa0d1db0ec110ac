import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic.acl import envelope_problem
from semantic.acl.envelope import PERFORMATIVES, asks
from tests.support import message


def test_a_message_may_carry_every_parameter():
    full = message(
        {"type": "ocr"},
        receiver=["b", "c"],
        reply_to="d",
        reply_by="2030-01-01T12:00:00+02:00",
        **dict.fromkeys(["language", "encoding", "ontology", "protocol", "conversation_id", "reply_with"], "x"),
        in_reply_to=None,
        x_trace={"id": 1},
    )
    assert envelope_problem(full) is None


@pytest.mark.parametrize(
    ("sent", "says"),
    [
        ([], "not an empty list"),
        ({"sender": "a"}, "no performative and no receiver"),
        (message(None, "requst"), "did you mean request?"),
        (message(None, "accept_proposal"), "did you mean accept-proposal?"),
        (message(None, ["request"]), "performative is text"),
        (message(None, sender=""), "sender is one agent's name"),
        (message(None, sender=["a"]), "sender is one agent's name"),
        (message(None, receiver=[]), "not an empty list"),
        (message(None, receiver=["b", 10**5000]), "not a number"),
        (message(None, receiver=["b", "b"]), "lists 'b' twice"),
        (message(None, reply_to=[[]]), "reply_to is an agent's name"),
        (message(None, conversation_id=7), "conversation_id is text"),
        (message(None, reply_by="2030-01-01T12:00:00"), "with an offset"),
        (message(None, reply_by="soon"), "with an offset"),
        (message(None, **{"conversation-id": "c"}), "did you mean conversation_id?"),
        (message(None, priority=1), "start with x_"),
        (message(None) | {1: 2}, "start with x_"),
    ],
    ids=range(17),
)
def test_a_fault_is_named(sent, says):
    problem = envelope_problem(sent)
    assert (problem.code, problem.path) == ("malformed-message", "")
    assert says in problem.detail


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | st.builds(object),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@given(st.sampled_from(["performative", "sender", "receiver", "reply_by", "reply_to", "protocol", "other"]), ANYTHING)
def test_no_value_raises(name, value):
    problem = envelope_problem(message(None) | {name: value})
    assert problem is None or problem.code == "malformed-message"


def test_which_performatives_ask():
    assert len(PERFORMATIVES) == 22
    assert all(map(asks, ["request", "cfp", "query-if", "query-ref", "request-when", "subscribe"]))
    assert not any(map(asks, ["inform", "refuse", "failure", "propose"]))
