"""The parameters of a message: their checks, and what a message costs. The gate checks the content."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal

from semantic import limits
from semantic._util.parse_errors import shown
from semantic.errors import Code, did_you_mean
from semantic.model import Json, Problem

_ASKING = frozenset(
    {"cfp", "proxy", "query-if", "query-ref", "request", "request-when", "request-whenever", "subscribe"}
)
PERFORMATIVES = _ASKING | {
    "accept-proposal",
    "agree",
    "cancel",
    "confirm",
    "disconfirm",
    "failure",
    "inform",
    "inform-if",
    "inform-ref",
    "not-understood",
    "propagate",
    "propose",
    "refuse",
    "reject-proposal",
}

ACTOR = "x_sl_actor"
"""The parameter that keeps the actor of an SL action, where the performative implies another or none."""
_ORDERS = frozenset({"request", "request-when", "request-whenever"})

TEXT_PARAMETERS = ("language", "encoding", "ontology", "protocol", "conversation_id", "reply_with", "in_reply_to")
_LARGEST: int = 10**limits.NUMBER_DIGITS
_TEXT = frozenset(TEXT_PARAMETERS)
_REQUIRED = ("performative", "sender", "receiver")
_CHECKED_FIRST = frozenset({*_REQUIRED, "content"})
_PARAMETERS = (*_REQUIRED, "content", "reply_to", "reply_by", *TEXT_PARAMETERS)


def asks(performative: str) -> bool:
    """Whether text sent with this performative asks the receiver for something."""
    return performative in _ASKING


def receivers_of(message: Mapping[str, Json]) -> list[str]:
    return names_in(message["receiver"])


def names_in(agents: str | list[str]) -> list[str]:
    return [agents] if isinstance(agents, str) else list(agents)


def read_utc(text: object) -> datetime | None:
    """In UTC. None unless it is an ISO 8601 date and time with an offset."""
    try:
        instant = datetime.fromisoformat(text) if isinstance(text, str) else None
        return instant.astimezone(UTC) if instant and instant.tzinfo else None
    except (ValueError, OverflowError):
        return None


def envelope_problem(message: object) -> Problem | None:
    """Why a value is not a valid message, or None if it is."""
    if not isinstance(message, dict):
        return _malformed(f"a message is an object with performative, sender and receiver, not {shown(message)}")
    performative, sender, receiver = message.get("performative"), message.get("sender"), message.get("receiver")
    # This runs for every message, so the common case calls no helper.
    if not (
        type(performative) is str
        and performative in PERFORMATIVES
        and type(sender) is str
        and sender
        and type(receiver) is str
        and receiver
    ) and (fault := _required_fault(performative, sender, receiver)):
        return _malformed(fault)
    if len(message) == 4 and "content" in message:
        return None
    for name in message:
        if name not in _CHECKED_FIRST:
            value = message[name]
            if not (name in _TEXT and isinstance(value, str) and value) and (fault := _optional_fault(name, value)):
                return _malformed(fault)
    return None


def actor_problem(message: Mapping[str, Json]) -> Problem | None:
    """A receiver would take an order as its own, whoever the actor is."""
    actor, performative = message.get(ACTOR), message["performative"]
    if actor is None or performative not in _ORDERS or receivers_of(message) == [actor]:
        return None
    return _malformed(f"the actor of a {performative} is its receiver; send this one to {shown(actor)} alone")


def _required_fault(performative: object, sender: object, receiver: object) -> str | None:
    if missing := [
        name for name, value in zip(_REQUIRED, (performative, sender, receiver), strict=True) if value is None
    ]:
        return f"the message has no {' and no '.join(missing)}; it needs performative, sender and receiver"
    if not isinstance(performative, str):
        return f"performative is text such as request or inform, not {shown(performative)}"
    if performative not in PERFORMATIVES:
        hint = did_you_mean(performative, PERFORMATIVES) or f"; use one of {', '.join(sorted(PERFORMATIVES))}"
        return f"{shown(performative)} is not a FIPA performative{hint}"
    if not (isinstance(sender, str) and sender):
        return f"sender is one agent's name, not {shown(sender)}"
    return _agents_fault("receiver", receiver)


def _optional_fault(name: object, value: object) -> str | None:
    if name not in _PARAMETERS:
        if isinstance(name, str) and name.startswith("x_"):
            return None if _is_json(value, limits.MESSAGE_DEPTH) else f"{shown(name)} holds a value that is not JSON"
        hint = isinstance(name, str) and did_you_mean(name, _PARAMETERS)
        return f"{shown(name)} is not a FIPA parameter{hint or '; the names of your own start with x_'}"
    if value is None:
        return None
    if name == "reply_by":
        expected = "reply_by is a date and time with an offset, such as 2030-01-01T12:00:00Z"
        return None if read_utc(value) else f"{expected}, not {shown(value)}"
    if name == "reply_to":
        return _agents_fault("reply_to", value)
    return f"{name} is text that is not empty, not {shown(value)}"


def _agents_fault(parameter: str, value: object) -> str | None:
    names = value if isinstance(value, list) and value else [value]
    seen = set()
    for name in names:
        if not (isinstance(name, str) and name):
            return f"{parameter} is an agent's name or a list of one or more names, not {shown(name)}"
        if name in seen:
            return f"{parameter} lists {shown(name)} twice; name each agent once"
        seen.add(name)
    return None


def _is_json(value: object, depth: int) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) for key in value) and _is_json(list(value.values()), depth)
    if isinstance(value, list):
        return depth > 0 and all(_is_json(item, depth - 1) for item in value)
    if isinstance(value, float | Decimal):
        return value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)
    return value is None or isinstance(value, str) or (isinstance(value, int) and abs(value) < _LARGEST)


def _malformed(detail: str) -> Problem:
    return Problem(Code.MALFORMED_MESSAGE.value, "", detail)


# The usual rule of thumb for language models' tokenizers, which work on UTF-8.
_BYTES_PER_TOKEN = 4


def tokens_of(message: Mapping[str, Json]) -> int:
    """The approximate tokens of the text in its content."""
    return -(-_text_bytes(message.get("content")) // _BYTES_PER_TOKEN)


def _text_bytes(value: Json) -> int:
    if isinstance(value, str):
        return len(value.encode())
    if isinstance(value, dict):
        return sum([_text_bytes(item) for name, item in value.items() if name not in ("type", "@type")])
    return sum(map(_text_bytes, value)) if isinstance(value, list) else 0
