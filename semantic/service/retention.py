"""Removes old, finished records, in small transactions so that dispatch never waits long."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Table, delete, exists, select, tuple_, update

from semantic.errors import Code
from semantic.store import Store, tables

from .coordination.boards import expire_marks, forget_removals
from .stored_values import timestamp

_AT_ONCE = 1000
_SWEPT = tables.counters.c.swept
_MESSAGES, _DELIVERIES, _ALIGNMENTS = tables.messages.c, tables.deliveries.c, tables.alignments.c


def sweep(store: Store, days: float) -> int:
    """Returns the number of messages removed. None goes while it waits, or is held back by a change of terms."""
    cutoff = timestamp(datetime.now(UTC) - timedelta(days=days))
    verdicts, problems = tables.verdicts.c, tables.problems.c
    is_kept = _DELIVERIES.set_aside_at.is_(None) | exists().where(verdicts.id == _DELIVERIES.rejection)
    waited_for = exists().where(_DELIVERIES.message == _MESSAGES.id, _DELIVERIES.acknowledged_at.is_(None), is_kept)
    tasks = tables.tasks.c
    is_open = tasks.outcome.is_(None) | tasks.award.is_not(None)
    in_open_task = exists().where(tasks.id == _MESSAGES.conversation, is_open)
    young = _first_young_serial(store, cutoff)
    old = (_MESSAGES.id < young) & (_MESSAGES.at < cutoff)
    held = exists().where(problems.verdict == verdicts.id, problems.code == Code.STALE_MESSAGE.value)
    _remove(store, tables.verdicts, (verdicts.id < young) & (verdicts.at < cutoff) & ~held, problems.verdict)
    removed = _remove(store, tables.messages, old & ~waited_for & ~in_open_task, _DELIVERIES.message)
    _remove(store, tables.tasks, (tasks.at < cutoff) & ~is_open)
    expire_marks(store)
    forget_removals(store, cutoff)
    _remove(store, tables.answers, tables.answers.c.at < cutoff)
    _remove(store, tables.jobs, tables.jobs.c.at < cutoff)
    _remove(
        store, tables.alignments, (_ALIGNMENTS.updated_at < cutoff) & ~_ALIGNMENTS.current, tables.mappings.c.alignment
    )
    conversations = tables.conversations.c
    empty = ~exists().where(_MESSAGES.conversation == conversations.id)
    _remove(store, tables.conversations, (conversations.last_message < young) & conversations.finished & empty)
    return removed


def _first_young_serial(store: Store, cutoff: str) -> int:
    """Serials rise with time, so a sweep need not read past this one."""
    with store.read() as connection:
        first = connection.scalar(select(_MESSAGES.id).where(_MESSAGES.at >= cutoff).order_by(_MESSAGES.id).limit(1))
        return int(first or connection.execute(select(tables.counters.c.serial)).scalar_one() + 1)


def _remove(store: Store, table: Table, expired: ColumnElement[bool], foreign_key: Any = None) -> int:
    """`foreign_key` is the column of a child table, whose rows are removed too."""
    key, removed = tuple_(*table.primary_key), 0
    query = select(*table.primary_key).where(expired).order_by(*table.primary_key).limit(_AT_ONCE)
    page = query
    while True:
        # The search may be long, so it holds no lock; the deletion checks again.
        if not (found := store.fetch(page)):
            return removed
        chosen = (key >= tuple(found[0])) & (key <= tuple(found[-1])) & expired
        with store.write() as transaction:
            gone = transaction.execute(delete(table).where(chosen).returning(*table.primary_key)).scalars().all()
            if foreign_key is not None:
                transaction.execute(delete(foreign_key.table).where(foreign_key.in_(gone)))
            if table is tables.messages and gone:
                transaction.execute(update(tables.counters).where(max(gone) > _SWEPT), {"swept": max(gone)})
        removed += len(gone)
        page = query.where(key > tuple(found[-1]))
