"""Checks what callers hand to tasks and blackboards."""

from datetime import UTC, datetime, timedelta

from semantic import limits
from semantic.acl import read_json, write_json
from semantic.errors import Code, RejectedError, SemanticError, rejected
from semantic.model import Json

from .catalogue import Catalogue
from .judgement import Outcome
from .names import not_found, timestamp


def rejection_of(outcome: Outcome) -> RejectedError:
    first = outcome.verdict.problems[0]
    return rejected(first.code, first.path, first.detail, outcome.to_dict())


def require_passing(outcome: Outcome) -> Json:
    if not outcome.passes:
        raise rejection_of(outcome)
    return outcome.verdict.content


def ontology_of(agent: str, catalogue: Catalogue) -> str:
    if agent not in catalogue.agents:
        raise not_found(Code.UNKNOWN_AGENT, agent)
    return catalogue.agents[agent].ontology


def checked_content(content: Json) -> Json:
    """A copy, held to what could have come over the wire."""
    text = write_json(content)
    if len(text.encode(errors="replace")) > limits.MESSAGE_BYTES:
        raise SemanticError(Code.TOO_LARGE, f"content may have {limits.MESSAGE_BYTES} bytes at most")
    return read_json(text)


def time_after(seconds: float, what: str) -> str:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= limits.DURATION_SECONDS:
        raise SemanticError(
            Code.BAD_REQUEST, f"{what} is a number of seconds, over 0 and up to {limits.DURATION_SECONDS}"
        )
    return timestamp(datetime.now(UTC) + timedelta(seconds=seconds))
