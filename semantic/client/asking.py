"""The request that `ask` sends, and how its answer is told from the rest of an inbox."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json

_PREFIX = "ask-"
_ANSWERS = frozenset({"agree", "failure", "inform", "not-understood", "refuse"})


def question(sender: str, receiver: str, content: Json, performative: str, seconds: float) -> dict[str, Json]:
    id = _PREFIX + uuid4().hex
    return {
        "performative": performative,
        "sender": sender,
        "receiver": receiver,
        "content": content,
        "protocol": "fipa-request" if performative == "request" else "fipa-query",
        "conversation_id": id,
        "reply_with": id,
        "reply_by": (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat(timespec="milliseconds"),
    }


def is_awaited(envelope: dict[str, Json]) -> bool:
    """Whether it answers an `ask`, which takes it out of the inbox by itself."""
    return envelope["performative"] in _ANSWERS and (envelope.get("conversation_id") or "").startswith(_PREFIX)


def result_of(answer: dict[str, Json]) -> Json:
    """Raises unless it is an `inform`. The service's own notice has the code of its cause."""
    performative, content = answer["performative"], answer.get("content")
    if performative == "inform":
        return content
    reason = content if isinstance(content, str) else "no reason" if content is None else write_json(content)
    if answer["sender"] == "semantic:service":
        raise SemanticError(answer["x_code"], reason)
    code = Code.FAILED if performative == "failure" else Code.REFUSED
    raise SemanticError(code, f"{answer['sender']} answered {performative}: {reason}")
