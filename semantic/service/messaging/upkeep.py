"""Keeps what waits in inboxes fit to hand over: not past its time, and in the receiver's present terms."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, select, tuple_

from semantic import limits
from semantic._util.json_codec import write_json
from semantic.errors import Code
from semantic.model import Problem
from semantic.store import Store, tables

from ..meanings import Edition, Meanings
from ..registry.gate_cache import GateCache, Snapshot
from ..stored_values import AnyRow, cut_to_page, fill_page, read_stored, timestamp
from .checker import MessageChecker
from .delivery_rows import IS_WAITING, UPDATE_ONE, translation_of, translation_row
from .set_aside import Removal, set_aside

_COLUMNS, _MESSAGES, _AGENTS = tables.deliveries.c, tables.messages.c, tables.agents.c
_PLACE = _COLUMNS.receiver, _COLUMNS.message
_SIZES = select(_COLUMNS.message, _COLUMNS.bytes, _COLUMNS.receiver).where(IS_WAITING).limit(limits.BATCH_MESSAGES)

_Finder = Callable[[Connection], Sequence[AnyRow]]
"""Gives rows of `_SIZES`."""


class Upkeep:
    def __init__(self, store: Store, gates: GateCache, checker: MessageChecker, meanings: Meanings) -> None:
        self._store = store
        self._gates = gates
        self._checker = checker
        self._meanings = meanings

    def set_aside_due(self, agent: str | None = None, after: int = 0) -> None:
        """Whatever is past its `reply_by` or its inbox's maximum age, in every inbox, or in one from a position on."""
        late = _SIZES.where(_COLUMNS.expires_at <= timestamp()).order_by(_COLUMNS.expires_at)
        aging = select(_AGENTS.name, _AGENTS.max_age).where(_AGENTS.max_age.is_not(None), _AGENTS.waiting > 0)
        if agent is not None:
            late, aging = late.where(_COLUMNS.receiver == agent), aging.where(_AGENTS.name == agent)
        cause = Problem(Code.DEADLINE_PASSED.value, "", "its reply_by passed while it waited")
        self._set_aside_all(lambda connection: connection.execute(late).all(), cause)
        for name, seconds in self._store.fetch(aging):
            cause = Problem(Code.TOO_OLD.value, "", f"it waited for more than the {seconds:g} s that its inbox allows")
            self._set_aside_all(_stored_before(name, oldest_allowed(seconds), after), cause)

    def empty(self, agent: str) -> int:
        """Sets aside all that waits now, and returns how many."""
        [(latest,)] = self._store.fetch(select(tables.counters.c.serial))
        waiting = _inbox_of(agent).where(_COLUMNS.message <= latest)
        cause = Problem(Code.INBOX_EMPTIED.value, "", "an operator emptied the inbox in which it waited")
        return self._set_aside_all(lambda connection: connection.execute(waiting).all(), cause)

    def bring_up_to_date(self, agent: str, deliveries: Sequence[AnyRow]) -> tuple[int, bool]:
        """For rows of an earlier edition than the agent's. Any that it would misread is translated again or set aside.

        Returns how many of them there was time for, and whether all of those may be handed over as they are.
        """
        snapshot = self._gates.snapshot()
        now = Edition.current(snapshot, snapshot.ontology_of(agent))

        def outcome_of(row: AnyRow) -> dict[str, Any] | list[Problem] | None:
            if (cause := self._misreading(row, now, snapshot)) is None:
                return None
            sent = self._store.fetch(select(tables.messages).where(_MESSAGES.id == row.message))
            return self._translated_again(sent[0], agent, cause, snapshot) if sent else None

        page = fill_page(deliveries, outcome_of, lambda each: each["bytes"] if isinstance(each, dict) else 0)
        outcomes = {row.message: each for row, each in zip(deliveries, page, strict=False) if each}
        if outcomes:
            self._store_outcomes(agent, outcomes, now, snapshot)
        return len(page), not outcomes

    def _store_outcomes(
        self, agent: str, outcomes: Mapping[int, dict[str, Any] | list[Problem]], now: Edition, snapshot: Snapshot
    ) -> None:
        with self._store.write() as transaction:
            if transaction.generation != snapshot.generation:
                return
            chosen = select(tables.deliveries).where(
                _COLUMNS.receiver == agent, _COLUMNS.message.in_(outcomes), IS_WAITING
            )
            held = []
            for row in transaction.execute(chosen.order_by(_COLUMNS.message)).all():
                if isinstance(outcome := outcomes[row.message], list):
                    held.append(Removal(row, outcome))
                elif Edition.of(row) != now:
                    earlier = write_json([*read_stored(row.earlier or "[]"), translation_of(row)])
                    transaction.execute(
                        UPDATE_ONE, outcome | {"agent": agent, "serial": row.message, "earlier": earlier}
                    )
            set_aside(transaction, snapshot, held)

    def _misreading(self, row: AnyRow, now: Edition, snapshot: Snapshot) -> str | None:
        assert now.ontology
        envelope = read_stored(row.envelope)
        if cause := self._meanings.change_in(envelope, Edition.of(row), now):
            return cause
        if Edition.of(row) == now or not isinstance(content := envelope.get("content"), dict):
            return None
        # The same words may break a new bound, or lack a field that is now required.
        own = self._gates.get(snapshot, now.ontology, now.ontology).check(content, envelope["performative"])
        return f"it does not fit revision {now.revision} of {now.ontology}" if own.problems else None

    def _translated_again(
        self, sent: AnyRow, agent: str, cause: str, snapshot: Snapshot
    ) -> dict[str, Any] | list[Problem]:
        """The delivery's new columns, or why there are none."""
        message, source = read_stored(sent.envelope), Edition.current(snapshot, sent.ontology)
        change = self._meanings.change_in(message, Edition.of(sent), source)
        if change or source.revision is None:
            detail = f"{cause}, and the sender's terms have changed too; it must be sent again"
            return [Problem(Code.STALE_MESSAGE.value, "", detail)]
        checked = self._checker.check_again(message, sent.ontology, agent, snapshot)
        if problems := checked.verdicts[agent].problems:
            detail = f"{cause}, and it does not translate now; it is kept for a replay"
            return [Problem(Code.STALE_MESSAGE.value, "", detail), *(each for each in problems if each.path)]
        return translation_row(checked, agent)

    def _set_aside_all(self, find: _Finder, cause: Problem) -> int:
        """A page in each transaction, so that dispatch never waits long."""
        count = 0
        while True:
            with self._store.read() as connection:
                if not find(connection):
                    return count
            with self._store.write() as transaction:
                found = find(transaction.connection)
                serials, _more = cut_to_page([row[:2] for row in found], limits.BATCH_MESSAGES)
                page = {(row.receiver, row.message) for row in found[: len(serials)]}
                wanted = select(tables.deliveries).where(
                    _COLUMNS.message.in_(serials), _COLUMNS.receiver.in_({name for name, _ in page})
                )
                rows = transaction.execute(wanted.order_by(_COLUMNS.message))
                removals = [Removal(row, [cause]) for row in rows if (row.receiver, row.message) in page]
                set_aside(transaction, self._gates.snapshot_at(transaction.generation), removals)
            count += len(removals)


def oldest_allowed(max_age: float) -> str:
    return timestamp(datetime.now(UTC) - timedelta(seconds=max_age))


def in_inbox(agent: Any, after: Any = 0) -> ColumnElement[bool]:
    """A range, to be read in an order that only the index `inboxes` has.

    Given `receiver = …`, PostgreSQL would walk all deliveries by their key whenever this agent has had many and
    another has many waiting.
    """
    start = tuple_(agent, after, types=[column.type for column in _PLACE])
    return and_(tuple_(*_PLACE) > start, _COLUMNS.receiver <= agent, IS_WAITING)


def _inbox_of(agent: str, after: int = 0) -> Select[int, int, str]:
    return _SIZES.where(in_inbox(agent, after)).order_by(*_PLACE)


def _stored_before(agent: str, time: str, after: int) -> _Finder:
    """Serials rise with time, so only the head of the inbox is read."""
    at = select(_MESSAGES.at).where(_MESSAGES.id == _COLUMNS.message).scalar_subquery().label("at")
    head = _inbox_of(agent, after).add_columns(at)

    def find(connection: Connection) -> Sequence[AnyRow]:
        first = connection.execute(head.limit(1)).first()
        return [row for row in connection.execute(head) if row.at < time] if first and first.at < time else []

    return find
