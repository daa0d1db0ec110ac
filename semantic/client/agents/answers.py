"""Which function a message is for, and what its protocol wants said of the outcome."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from semantic.acl.envelope import asks
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.content import type_in

from .signatures import TypedFunction

_ORDERS = frozenset({"accept-proposal", "query-if", "query-ref", "request"})
_NEED_NO_WORK = frozenset({"agree", "cancel", "reject-proposal"})


class Refusal(Exception):  # noqa: N818
    """Raise it in an agent to refuse a request. The asker gets its text, and nothing is retried."""


class Answer(NamedTuple):
    performative: str
    content: Json = None


@dataclass(slots=True)
class Functions:
    """Each by the name of the concept that it takes."""

    work: dict[str, TypedFunction] = field(default_factory=dict)
    bids: dict[str, TypedFunction] = field(default_factory=dict)

    def can_settle(self, envelope: dict[str, Json]) -> bool:
        """Otherwise acknowledging it would lose it."""
        performative = envelope["performative"]
        is_news = performative == "inform" and type_in(envelope.get("content")) in self.work
        return is_news or performative in _NEED_NO_WORK or wants_answer(envelope)

    async def answer(self, envelope: dict[str, Json]) -> Answer | None:
        """Runs the message's function, and raises what that does."""
        performative, content = envelope["performative"], envelope.get("content")
        if performative in _NEED_NO_WORK:
            return None
        if (function := self.work.get(concept := type_in(content))) and performative == "inform":
            await function.run(function.read(content), envelope)
            return None
        if function is None or not (performative in _ORDERS or (performative == "cfp" and concept in self.bids)):
            return declining(envelope, f"this agent takes no {performative} for {concept or 'such content'}")
        try:
            taken = function.read(content)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return declining(envelope, "; ".join(faults))
        try:
            if performative != "cfp":
                return Answer("inform", await function.run(taken, envelope))
            bid = await self.bids[concept].run(taken, envelope)
        except Refusal as refusal:
            return declining(envelope, str(refusal))
        return Answer("refuse") if bid is None else Answer("propose", bid)

    def add_work(self, function: TypedFunction) -> None:
        if self.work.setdefault(function.takes.__name__, function) is not function:
            raise SemanticError(Code.BAD_SCHEMA, f"two functions of this agent take {function.takes.__name__}")

    def add_bid(self, bid: TypedFunction) -> None:
        """It is for the last work that it fits."""
        fitting = [name for name, work in self.work.items() if bid.can_bid_for(work)]
        if not (fitting and bid.gives):
            detail = "a bid returns a model, and takes some of its work's parameters, with no other units"
            raise SemanticError(Code.BAD_SCHEMA, f"{bid.function.__name__} can't be a bid: {detail}")
        self.bids[fitting[-1]] = bid

    @property
    def classes(self) -> list[type]:
        given = (kind for each in (*self.work.values(), *self.bids.values()) for kind in each.gives)
        return [*(each.takes for each in self.work.values()), *given]


def wants_answer(envelope: dict[str, Json]) -> bool:
    return asks(envelope["performative"]) or envelope["performative"] == "accept-proposal"


def declining(envelope: dict[str, Json], reason: str) -> Answer:
    """A winner has promised already, so it can only fail."""
    return Answer("failure" if envelope["performative"] == "accept-proposal" else "refuse", reason or None)


def reply_to(envelope: dict[str, Json], sender: str, answer: Answer) -> dict[str, Json]:
    parameters = {
        "content": answer.content,
        "conversation_id": envelope.get("conversation_id"),
        "protocol": envelope.get("protocol"),
        "in_reply_to": envelope.get("reply_with"),
    }
    return {
        "performative": answer.performative,
        "sender": sender,
        "receiver": envelope.get("reply_to") or envelope["sender"],
        **{name: value for name, value in parameters.items() if value is not None},
    }
