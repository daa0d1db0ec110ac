import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semantic import SemanticError
from semantic.acl import PROTOCOLS, Conversation, Protocol, step

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


class Talk:
    """A conversation that `i` opens. Its state goes through JSON after every move, as it does in a store."""

    def __init__(self, protocol, protocols=PROTOCOLS):
        self.protocol, self.protocols, self.conversation, self.now = protocol, protocols, None, NOON

    def say(self, move, **parameters):
        """Takes `i cfp a,b`, and gives the first problem."""
        sender, performative, receivers = move.split()
        message = {"performative": performative, "sender": sender, "receiver": receivers.split(",")}
        message |= {"conversation_id": "c", "protocol": self.protocol} | parameters
        result = step(self.conversation, message, self.now, self.protocols)
        if result.problems:
            return next(iter(result.problems.values()))
        self.conversation = Conversation.from_dict(json.loads(json.dumps(result.conversation.to_dict())))
        assert self.conversation == result.conversation
        return None

    def play(self, moves):
        for move in filter(None, moves.split("; ")):
            assert self.say(move) is None, move
        return self


BIDS = "i cfp a,b; a propose i; b propose i"
AUCTION = f"i inform a,b; {BIDS}"
LEADS = f"{AUCTION}; i accept-proposal a; i reject-proposal b"
OUTBID = f"{LEADS}; i cfp a,b; b propose i; i accept-proposal b; i inform a,b"


@pytest.mark.parametrize(
    ("protocol", "moves", "state"),
    [
        ("fipa-request", "i request a; a agree i; a inform i", "done"),
        ("fipa-request", "i request a; a inform i", "done"),
        ("fipa-request", "i request a; a refuse i", "refused"),
        ("fipa-request", "i request a; a agree i; i cancel a; a inform i", "cancelled"),
        ("fipa-request", "i request a; a not-understood i", "not-understood"),
        ("FIPA-Request", "i request a; a agree i; i not-understood a", "not-understood"),
        ("fipa-query", "i query-if a; a inform i", "done"),
        ("fipa-query", "i query-ref a; a agree i; a failure i", "failed"),
        ("fipa-request-when", "i request-when a; a agree i; a inform i", "done"),
        ("fipa-propose", "i propose a; a accept-proposal i", "accepted"),
        ("fipa-subscribe", "i subscribe a; a inform i; a inform i; i cancel a", "cancelling"),
        ("fipa-contract-net", f"{BIDS}; i accept-proposal a; a inform i; i reject-proposal b", "done"),
        ("fipa-contract-net", "i cfp a; i cfp b; a failure i; b refuse i", "refused"),
        ("fipa-iterated-contract-net", f"{BIDS}; i reject-proposal b; i cfp a; a refuse i", "refused"),
        ("fipa-auction-english", f"{OUTBID}; i request b", "requested"),
        ("fipa-english-auction", "i inform a,b; i cfp a,b; i inform a,b", "closed"),
        ("fipa-auction-dutch", LEADS, "awarded"),
        ("fipa-dutch-auction", "i inform a,b; i cfp a,b; i cfp a,b; i inform a,b", "closed"),
    ],
)
def test_a_legal_conversation_runs_to_its_end(protocol, moves, state):
    summary = Talk(protocol).play(moves).conversation.summary()
    assert (summary["state"], summary["ended"]) == (state, True)


@pytest.mark.parametrize(
    ("protocol", "moves", "illegal", "says"),
    [
        ("fipa-request", "", "a inform i", "opens with request"),
        ("fipa-request", "", "i request i", "both the initiator and a participant"),
        ("fipa-request", "i request a", "i request a", "i may send cancel or not-understood"),
        ("fipa-request", "i request a; a agree i", "a refuse i", "a may send inform or failure or not-understood"),
        ("fipa-request", "i request a; a inform i", "a inform i", "has ended as done"),
        ("fipa-request", "i request a", "x inform i", "x has no part"),
        ("fipa-request", "i request a", "a cancel i", "allows no cancel"),
        ("fipa-request-when", "i request-when a", "a inform i", "refuse or agree"),
        ("fipa-subscribe", "i subscribe a; i cancel a; a inform i", "a inform i", "ended as cancelled"),
        ("fipa-contract-net", "i cfp a,b", "a propose b", "only to i"),
        ("fipa-contract-net", "i cfp a,b", "i accept-proposal a", "is called"),
        ("fipa-contract-net", BIDS, "i cfp a", "is proposed"),
        ("fipa-contract-net", BIDS, "i accept-proposal a,b", "would make 2 winners"),
        ("fipa-contract-net", f"{BIDS}; i accept-proposal a", "i accept-proposal b", "a already won"),
        ("fipa-contract-net", f"{BIDS}; i accept-proposal a", "i cfp c", "too late to join"),
        ("fipa-iterated-contract-net", f"{BIDS}; i cfp a", "i cfp c", "too late to join"),
        ("fipa-iterated-contract-net", f"{BIDS}; i accept-proposal a", "i cfp b", "a already won"),
        ("fipa-auction-english", AUCTION, "i accept-proposal a,b", "only one participant leads"),
        ("fipa-auction-english", OUTBID, "i request a", "b leads"),
        ("fipa-auction-english", "i inform a; i cfp a; i inform a", "i request a", "nobody leads"),
        ("fipa-auction-dutch", AUCTION, "i accept-proposal b", "first whose part became proposed: a"),
        ("fipa-auction-dutch", f"{AUCTION}; i accept-proposal a", "i accept-proposal b", "a already won"),
        ("fipa-reqest", "", "i request a", "did you mean fipa-request?"),
    ],
)
def test_an_illegal_move_says_what_was_allowed(protocol, moves, illegal, says):
    problem = Talk(protocol).play(moves).say(illegal)
    assert (problem.code, problem.path) == ("protocol-violation", "")
    assert says in problem.detail


def test_the_protocol_binds_whether_or_not_a_reply_names_it():
    talk = Talk("fipa-request").play("i request a")
    assert talk.say("a propose i", protocol=None).code == "protocol-violation"
    assert "follows fipa-request" in talk.say("a agree i", protocol="fipa-query").detail
    assert talk.say("a agree i", protocol=None) is None


def test_a_protocol_needs_a_conversation_id():
    assert "needs a conversation_id" in Talk("fipa-request").say("i request a", conversation_id=None).detail


def test_without_a_protocol_anything_may_be_said():
    talk = Talk(None).play("i inform a; x agree a; a cfp i")
    assert talk.conversation.summary()["state"] == "open"
    assert "follows no protocol" in talk.say("i request a", protocol="fipa-request").detail


def test_reply_by_binds_the_first_reply_of_each_participant():
    talk = Talk("fipa-request")
    talk.say("i request a,b", reply_by="2030-01-01T13:00:00+01:00")
    assert talk.say("a agree i") is None
    talk.now += timedelta(microseconds=1)
    assert talk.say("b agree i").code == "deadline-passed"
    talk.play("a inform i; i cancel b; b inform i")


def test_a_lapsed_offer_can_be_rejected_but_not_accepted():
    talk = Talk("fipa-contract-net").play("i cfp a")
    talk.say("a propose i", reply_by="2030-01-01T11:00:00Z")
    assert talk.say("i accept-proposal a").code == "deadline-passed"
    assert talk.say("i reject-proposal a") is None


@pytest.mark.parametrize("winners", [2, "2"])
def test_the_call_may_allow_several_winners(winners):
    talk = Talk("fipa-contract-net")
    talk.say("i cfp a,b,c", x_winners=winners)
    talk.play("a propose i; b propose i; c propose i; i accept-proposal a; i accept-proposal b")
    assert "a and b already won" in talk.say("i accept-proposal c").detail


def test_a_reply_may_go_where_reply_to_says():
    talk = Talk("fipa-request")
    talk.say("i request a", reply_to="collector")
    talk.play("a agree collector; a inform i,collector")


def test_only_receivers_without_a_problem_move():
    before = Talk("fipa-contract-net").play("i cfp a,b; a propose i").conversation
    result = step(before, {"performative": "reject-proposal", "sender": "i", "receiver": ["a", "b"]}, NOON)
    assert list(result.problems) == ["b"]
    assert result.conversation.summary()["participants"] == {"a": "rejected", "b": "called"}


def test_a_participant_sees_only_its_own_part():
    conversation = Talk("fipa-contract-net").play(f"{BIDS}; i accept-proposal a").conversation
    assert conversation.summary("b")["participants"] == {"b": "proposed"}
    assert conversation.summary("b")["state"] == "proposed"


@pytest.mark.parametrize(
    ("protocol", "award"),
    [
        ("fipa-contract-net", "accept-proposal"),
        ("fipa-iterated-contract-net", "accept-proposal"),
        ("fipa-auction-dutch", "accept-proposal"),
        ("fipa-auction-english", "request"),
    ],
)
@given(random=st.randoms(use_true_random=True))
def test_no_order_of_messages_makes_two_winners(protocol, award, random):
    calls = [f"i {act} {to}" for act in ("inform", "cfp", "accept-proposal", "request") for to in ("a", "b", "a,b")]
    moves = random.choices([*calls, "i reject-proposal a", *["a propose i", "b propose i"] * 4], k=120)
    talk = Talk(protocol).play("i inform a,b; i cfp a,b" if "auction" in protocol else "i cfp a,b")
    delivered = [move.split() for move in moves if talk.say(move) is None]
    assert [to for _, act, to in delivered if act == award] in ([], ["a"], ["b"])


ASK = {"from": "new", "by": "initiator", "performative": "request", "to": "asked"}
CONFIRM = {"from": "asked", "by": "participant", "performative": "confirm", "to": "signed"}


def test_a_users_protocol_is_enforced_as_it_was_when_the_conversation_began():
    talk = Talk("sign-off", {"sign-off": Protocol.from_dict({"name": "sign-off", "moves": [ASK, CONFIRM]})})
    talk.play("i request a,b")
    talk.protocols = {}
    assert "may send confirm" in talk.say("a inform i").detail
    assert talk.play("a confirm i; i cancel b").conversation.summary()["ended"]


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=list(PROTOCOLS))
def test_the_bundled_tables_are_valid_definitions(protocol):
    assert Protocol.from_dict(protocol.to_dict()) == protocol


@pytest.mark.parametrize(
    ("moves", "says"),
    [
        ([], "a list of 1 to"),
        (["request"], "move 1 is an object"),
        ([CONFIRM], "no move opens"),
        ([ASK, ASK], "moves 1 and 2"),
        ([ASK, CONFIRM | {"from": "askd"}], "move 2: nothing leads to the state askd; did you mean asked?"),
        ([ASK | {"performative": "requst"}], "did you mean request?"),
        ([ASK | {"by": "participant"}], "only the initiator"),
        ([ASK | {"rule": []}], "did you mean rules?"),
        ([ASK | {"rules": [{}]}], "use one of awards"),
        ([ASK | {"to": "<b>"}], "is a name"),
    ],
)
def test_a_faulty_definition_is_refused(moves, says):
    with pytest.raises(SemanticError) as caught:
        Protocol.from_dict({"name": "mine", "moves": moves})
    assert says in caught.value.detail
