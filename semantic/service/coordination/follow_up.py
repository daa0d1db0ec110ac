"""What a manager wants done when a task's winner fails, and how the service tells that it has."""

from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from sqlalchemy import ColumnElement, Connection, Row, exists, select

from semantic import limits
from semantic.acl import Conversation
from semantic.errors import Code, SemanticError
from semantic.responses import OnFailure
from semantic.store import tables

from ..stored_values import check_seconds, timestamp

_TASKS, _DELIVERIES, _CONVERSATIONS = tables.tasks.c, tables.deliveries.c, tables.conversations.c
_IS_AWARD_SET_ASIDE = exists().where(
    _DELIVERIES.message == _TASKS.award, _DELIVERIES.set_aside_at.is_not(None), _DELIVERIES.acknowledged_at.is_(None)
)


@dataclass(frozen=True, slots=True)
class FollowUp:
    on_failure: OnFailure
    finish_within: float | None
    attempts: int
    seconds: float
    workers: list[str] | None
    """These two are the announcement's, for when it is made again."""

    def __post_init__(self) -> None:
        if self.on_failure not in get_args(OnFailure):
            raise SemanticError(Code.BAD_TERMS, f"on_failure is one of {', '.join(get_args(OnFailure))}")
        if self.finish_within is not None:
            check_seconds(self.finish_within, "finish_within")
        if type(self.attempts) is not int or not 0 < self.attempts <= limits.MOST_ATTEMPTS:
            raise SemanticError(Code.BAD_TERMS, f"attempts is a whole number from 1 to {limits.MOST_ATTEMPTS}")


class Ending(NamedTuple):
    """Of a winner's part."""

    failure: str | None
    """None if it did the task."""
    is_final: bool = False


def may_have_ended() -> ColumnElement[bool]:
    """The followed tasks whose winner is late or has lost the award, or in which something new has been said."""
    has_news = exists().where(_CONVERSATIONS.id == _TASKS.id, _CONVERSATIONS.last_message > _TASKS.last_seen)
    return _TASKS.award.is_not(None) & ((_TASKS.finish_by < timestamp()) | has_news | _IS_AWARD_SET_ASIDE)


def ending_of(connection: Connection, task: Row[Any], conversation: Conversation) -> Ending | None:
    """None while the winner is still at work."""
    part = conversation.part_of(task.outcome["winner"])
    assert part
    if part.state == "done":
        return Ending(None)
    if part.state in ("cancelling", "cancelled"):
        return Ending("the manager cancelled it", is_final=True)
    if part.state != "awarded":
        return Ending("it reported a failure" if part.state == "failed" else "the award was not understood")
    if task.finish_by and task.finish_by < timestamp():
        return Ending(f"it had not finished by {task.finish_by}")
    if connection.scalar(select(_TASKS.id).where(_TASKS.id == task.id, _IS_AWARD_SET_ASIDE)):
        return Ending("the award was set aside in its inbox")
    return Ending("it was removed") if part.participant in conversation.departed else None
