"""A task's stored outcome, and the task as each caller may see it."""

from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row

from semantic.errors import Code
from semantic.model import Json
from semantic.responses import Bid, FailedAttempt, OnFailure, Task, TaskState

from ..meanings import Edition, Meanings
from ..messaging.conversations import read_states
from ..registry.gate_cache import Snapshot
from ..stored_values import not_found, read_stored
from ..visibility import viewer_named
from .bids import RankedBid


def outcome_of(winner: str | None, bids: list[RankedBid], reason: str | None) -> dict[str, Json]:
    listed = [{"worker": bid.worker, "amount": _stored_amount(bid.amount), "excluded": bid.excluded} for bid in bids]
    return {"status": "awarded" if winner else "unallocated", "winner": winner, "reason": reason, "bids": listed}


def _stored_amount(amount: Json) -> Json:
    """As text where a double would lose digits."""
    return str(amount) if isinstance(amount, Decimal) else amount


def _read_bid(stored: dict[str, Json]) -> Bid:
    amount: Json = Decimal(stored["amount"]) if isinstance(stored["amount"], str) else stored["amount"]
    return Bid(stored["worker"], amount, stored["excluded"])


def _follow_up_of(task: Row[Any]) -> tuple[OnFailure | None, str | None, list[FailedAttempt]]:
    failures = [FailedAttempt(**each) for each in task.failures or ()]
    return task.follow_up and task.follow_up["on_failure"], task.finish_by, failures


def view_of(connection: Connection, task: Row[Any], viewer: str | None) -> TaskState:
    id = task.id
    conversation = read_states(connection, [id]).get(id)
    outcome = task.outcome or outcome_of(None, [], None) | {"status": "bidding"}
    ours = conversation and conversation.initiator == task.manager
    workers = conversation.summary()["participants"] if conversation and ours else {}
    common = id, task.manager, task.reply_by, outcome["status"]
    winner, bids = outcome["winner"], list(map(_read_bid, outcome["bids"]))
    if viewer is not None and not viewer_named(connection, viewer).is_among({task.manager, *workers}, task.serial):
        raise not_found(Code.UNKNOWN_TASK, id)
    if viewer is None or viewer == task.manager:
        content = read_stored(task.content)
        return Task(
            *common,
            winner,
            outcome["reason"],
            bids,
            workers,
            content,
            task.terms,
            task.passed_over,
            [],
            *_follow_up_of(task),
        )
    own_bids = [bid for bid in bids if bid.worker == viewer]
    return TaskState(*common, winner if winner == viewer else None, None, own_bids, {viewer: workers[viewer]})


def change_in_task(meanings: Meanings, task: Row[Any], snapshot: Snapshot) -> str | None:
    """Why its content would be misread now, if it would."""
    now = Edition.spoken_by(snapshot, task.manager)
    return meanings.change_in({"content": read_stored(task.content)}, Edition.of(task), now)
