"""Contract nets across vendors: call every agent that can serve a task, and award it to the best bid, once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, insert, select, update

from semantic import limits
from semantic._util.json_codec import write_json
from semantic._util.records import as_dict
from semantic.acl import Conversation
from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem
from semantic.responses import OnFailure, Task, TaskState
from semantic.store import Store, Transaction, tables

from ..meanings import Edition, Meanings
from ..messaging.checker import MessageChecker
from ..messaging.conversations import read_states
from ..messaging.dispatch import Dispatcher
from ..registry.gate_cache import GateCache
from ..stored_values import check_name, checked_content, require_row, timestamp
from ..visibility import removed_after
from .allocation import Allocation, check_closed
from .bids import BidTerms, Preference
from .follow_up import FollowUp, may_have_ended
from .task_rows import change_in_task, view_of

_COLUMNS = tables.tasks.c


class Tasks:
    """A task is a dict, just as HTTP gives it. Its `status` is `bidding`, `awarded`, `unallocated` or `done`."""

    def __init__(
        self, store: Store, gates: GateCache, checker: MessageChecker, dispatcher: Dispatcher, meanings: Meanings
    ) -> None:
        self._store = store
        self._gates = gates
        self._allocation = partial(Allocation, gates, checker, dispatcher, meanings)
        self._meanings = meanings

    def announce(
        self,
        manager: str,
        content: Json,
        *,
        bid: str,
        by: str,
        seconds: float,
        prefer: Preference = "lowest",
        require: Mapping[str, Json] | None = None,
        workers: Sequence[str] | None = None,
        id: str | None = None,
        on_failure: OnFailure | None = None,
        finish_within: float | None = None,
        attempts: int = limits.TASK_ATTEMPTS,
    ) -> dict[str, Json]:
        """Sends a translated `cfp` to each agent (of `workers`, if given) whose gate the content passes.

        Bids come within `seconds` as `propose` messages in the conversation `id`. They must translate to the manager's
        concept `bid`, have the values in `require`, and are compared by its field `by`. A repeat with the same `id`
        calls nobody again.

        With `on_failure` or `finish_within`, the task is followed until it is `done`. If its winner fails, or takes
        more seconds than that, it goes to the next bid or is announced again, for up to `attempts` winners in all.
        """
        id, content = uuid4().hex if id is None else id, checked_content(content)
        check_name(id, "a task")
        snapshot = self._gates.snapshot()
        own = snapshot.ontology_of(manager)
        gate = self._gates.get(snapshot, own, own, free_text=True)
        gate.translate(content, "cfp")
        written_in = Edition(own, gate.revisions["source"])
        terms = BidTerms(bid, by, prefer, dict(require or {})).under(gate.source)
        row: dict[str, Json] = {"id": id, "manager": manager, "content": write_json(content), "terms": asdict(terms)}
        row["follow_up"] = None
        if on_failure is not None or finish_within is not None:
            named = None if workers is None else list(workers)
            row["follow_up"] = asdict(FollowUp(on_failure or "give-up", finish_within, attempts, seconds, named))
        allocation = self._allocation()
        call = allocation.prepare_call(id, manager, content, seconds, workers, snapshot)
        with self._store.write() as transaction:
            if not _is_repeat(transaction.connection, row):
                if Edition.spoken_by(self._gates.snapshot_at(transaction.generation), manager) != written_in:
                    raise SemanticError(
                        Code.ONTOLOGY_CHANGED, f"{own} changed meanwhile, so nobody was called; try again"
                    )
                row |= allocation.open_bidding(transaction, call) | written_in._asdict()
                transaction.execute(
                    insert(tables.tasks), row | {"at": timestamp(), "serial": transaction.next_serial()}
                )
            return as_dict(self._view(transaction.connection, id, None))

    def get(self, id: str, *, viewer: str | None = None) -> dict[str, Json]:
        """A worker that is the `viewer` learns only its own bid, and whether it won."""
        with self._store.read() as connection:
            return as_dict(self._view(connection, id, viewer))

    def award(self, id: str) -> dict[str, Json]:
        """Accepts the best bid and rejects the rest. A repeat changes nothing.

        Raises `bidding-open` until every worker has answered or the deadline has passed.
        """
        task, conversation = self._read(id)
        if task.outcome is not None or conversation is None:
            return self.get(id)
        check_closed(task, conversation)
        (allocation := self._allocation()).check_ahead(task, conversation)
        with self._store.write() as transaction:
            task = require_row(transaction.connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
            if task.outcome is None:
                _update(transaction, id, allocation.close(transaction, task))
            return as_dict(self._view(transaction.connection, id, None))

    def award_due(self) -> None:
        """Awards each task whose deadline has passed, and follows up each winner. The HTTP service does so itself."""
        due = select(_COLUMNS.id).where(_COLUMNS.outcome.is_(None), _COLUMNS.reply_by < timestamp())
        for (id,) in self._store.fetch(due.order_by(_COLUMNS.reply_by)):
            self.award(id)
        for (id,) in self._store.fetch(select(_COLUMNS.id).where(may_have_ended())):
            task, conversation = self._read(id)
            assert conversation
            (allocation := self._allocation()).check_ahead(task, conversation)
            with self._store.write() as transaction:
                task = require_row(transaction.connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
                # Another replica may have been first.
                if task.award is not None:
                    _update(transaction, id, allocation.follow_up(transaction, task))

    def _read(self, id: str) -> tuple[Row[Any], Conversation | None]:
        """A task for which nobody could be called has no conversation."""
        with self._store.read() as connection:
            return require_row(connection, _COLUMNS.id, id, Code.UNKNOWN_TASK), read_states(connection, [id]).get(id)

    def _view(self, connection: Connection, id: str, viewer: str | None) -> TaskState:
        task = require_row(connection, _COLUMNS.id, id, Code.UNKNOWN_TASK)
        view = view_of(connection, task, viewer)
        if isinstance(view, Task) and (change := change_in_task(self._meanings, task, self._gates.snapshot())):
            return replace(view, content=None, problems=[Problem(Code.STALE_MESSAGE.value, "", change)])
        return view


def _update(transaction: Transaction, id: str, columns: dict[str, Json]) -> None:
    transaction.execute(update(tables.tasks).where(_COLUMNS.id == id), columns | {"at": timestamp()})


def _is_repeat(connection: Connection, row: dict[str, Json]) -> bool:
    first = connection.execute(select(tables.tasks).where(_COLUMNS.id == row["id"])).first()
    is_own = first and first.manager not in removed_after(connection, first.serial)
    if is_own and all(getattr(first, name) == value for name, value in row.items()):
        return True
    if first or read_states(connection, [row["id"]]):
        raise SemanticError(Code.NAME_TAKEN, "another task or conversation has this id; use a new one")
    return False
