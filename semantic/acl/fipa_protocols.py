"""FIPA's interaction protocols. docs/conversations.md draws them."""

from collections.abc import Mapping
from types import MappingProxyType

from .protocol import START, Move, MoveConstraint, Protocol, Role

INITIATOR, PARTICIPANT = Role


def _outcome(state: str) -> tuple[Move, ...]:
    return Move(state, PARTICIPANT, "inform", "done"), Move(state, PARTICIPANT, "failure", "failed")


def _agreement(state: str) -> tuple[Move, ...]:
    return Move(state, PARTICIPANT, "refuse", "refused"), Move(state, PARTICIPANT, "agree", "agreed")


# FIPA makes the agree optional, so a result may come at once.
_ANSWER = (*_agreement("requested"), *_outcome("requested"), *_outcome("agreed"))

REQUEST = Protocol("fipa-request", (Move(START, INITIATOR, "request", "requested"), *_ANSWER))

QUERY = Protocol(
    "fipa-query",
    (Move(START, INITIATOR, "query-if", "requested"), Move(START, INITIATOR, "query-ref", "requested"), *_ANSWER),
)

REQUEST_WHEN = Protocol(
    "fipa-request-when",
    (Move(START, INITIATOR, "request-when", "requested"), *_agreement("requested"), *_outcome("agreed")),
)

PROPOSE = Protocol(
    "fipa-propose",
    (
        Move(START, INITIATOR, "propose", "proposed"),
        Move("proposed", PARTICIPANT, "accept-proposal", "accepted"),
        Move("proposed", PARTICIPANT, "reject-proposal", "rejected"),
    ),
)

SUBSCRIBE = Protocol(
    "fipa-subscribe",
    (
        Move(START, INITIATOR, "subscribe", "requested"),
        Move("requested", PARTICIPANT, "refuse", "refused"),
        Move("requested", PARTICIPANT, "agree", "subscribed"),
        Move("requested", PARTICIPANT, "inform", "subscribed"),
        Move("requested", PARTICIPANT, "failure", "failed"),
        Move("subscribed", PARTICIPANT, "inform", "subscribed"),
        Move("subscribed", PARTICIPANT, "failure", "failed"),
    ),
)

CONTRACT_NET = Protocol(
    "fipa-contract-net",
    (
        Move(START, INITIATOR, "cfp", "called"),
        Move("called", PARTICIPANT, "propose", "proposed"),
        Move("called", PARTICIPANT, "refuse", "refused"),
        Move("called", PARTICIPANT, "failure", "failed"),
        Move("proposed", INITIATOR, "reject-proposal", "rejected"),
        Move("proposed", INITIATOR, "accept-proposal", "awarded", (MoveConstraint.AWARDS,)),
        *_outcome("awarded"),
    ),
)

ITERATED_CONTRACT_NET = Protocol(
    "fipa-iterated-contract-net",
    (
        *CONTRACT_NET.moves,
        Move("proposed", INITIATOR, "cfp", "called", (MoveConstraint.BEFORE_AWARD, MoveConstraint.CLOSES_ENTRY)),
    ),
)

_ROUNDS = (
    Move(START, INITIATOR, "inform", "waiting"),
    Move("waiting", INITIATOR, "cfp", "called", (MoveConstraint.BEFORE_AWARD,)),
    Move("called", INITIATOR, "cfp", "called", (MoveConstraint.BEFORE_AWARD,)),
    Move("called", PARTICIPANT, "propose", "proposed"),
    Move("called", INITIATOR, "inform", "closed"),
)

ENGLISH_AUCTION = Protocol(
    "fipa-auction-english",
    (
        *_ROUNDS,
        Move(
            "proposed",
            INITIATOR,
            "accept-proposal",
            "waiting",
            (MoveConstraint.BEFORE_AWARD, MoveConstraint.GIVES_LEAD),
        ),
        Move("proposed", INITIATOR, "reject-proposal", "waiting"),
        Move("waiting", INITIATOR, "inform", "closed"),
        Move("closed", INITIATOR, "request", "requested", (MoveConstraint.TO_LEADER, MoveConstraint.AWARDS)),
        *_ANSWER,
    ),
    ends=("closed", "requested"),
)

DUTCH_AUCTION = Protocol(
    "fipa-auction-dutch",
    (
        *_ROUNDS,
        Move("proposed", INITIATOR, "accept-proposal", "awarded", (MoveConstraint.AWARDS, MoveConstraint.TO_FIRST)),
        Move("proposed", INITIATOR, "reject-proposal", "rejected"),
    ),
)

_ALL = (
    REQUEST,
    QUERY,
    REQUEST_WHEN,
    PROPOSE,
    SUBSCRIBE,
    CONTRACT_NET,
    ITERATED_CONTRACT_NET,
    ENGLISH_AUCTION,
    DUTCH_AUCTION,
)
_OTHER_NAMES = {"fipa-english-auction": ENGLISH_AUCTION, "fipa-dutch-auction": DUTCH_AUCTION}

PROTOCOLS: Mapping[str, Protocol] = MappingProxyType({protocol.name: protocol for protocol in _ALL} | _OTHER_NAMES)
