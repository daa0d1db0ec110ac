"""Inboxes: the messages that wait for each agent until it acknowledges them, or they are set aside."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Integer, bindparam, select, update

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Agent
from semantic.store import Store, tables, write_each

from ..meanings import Edition
from ..registry.agents import require_agent
from ..stored_values import AnyRow, check_seconds, cut_to_page, id_of, not_found, read_stored, serial_of, timestamp
from ..visibility import viewer_named
from .delivery_rows import UPDATE_ONE, count_waiting, inbox_topic, is_free
from .upkeep import Upkeep, in_inbox, oldest_allowed
from .verdict_rows import remove_verdicts

_COLUMNS, _AGENTS, _MESSAGES = tables.deliveries.c, tables.agents.c, tables.messages.c
_AGENT = bindparam("agent", type_=_COLUMNS.receiver.type)
_READER = (
    select(_AGENTS.ontology, tables.ontologies.c.revision, _AGENTS.paused, _AGENTS.max_age)
    .join_from(tables.agents, tables.ontologies, _AGENTS.ontology == tables.ontologies.c.name)
    .where(_AGENTS.name == _AGENT)
)
_SIZES = (
    select(_COLUMNS.message, _COLUMNS.bytes)
    .where(in_inbox(_AGENT, bindparam("after", type_=_COLUMNS.message.type)))
    .order_by(_COLUMNS.receiver, _COLUMNS.message)
    .limit(bindparam("limit", type_=Integer))
)
_ENVELOPES = _SIZES.with_only_columns(*_COLUMNS["message", "envelope", "ontology", "revision", "expires_at"])
_IS_FREE = is_free(bindparam("now", type_=_COLUMNS.leased_until.type))
_FREE = _SIZES.where(_IS_FREE), _ENVELOPES.where(_IS_FREE)
_STATES = select(_COLUMNS.message, _COLUMNS.receiver, _COLUMNS.acknowledged_at, _COLUMNS.rejection).where(
    _COLUMNS.message.in_(bindparam("serials", expanding=True))
)
_HEAD = select(_COLUMNS.message).where(in_inbox(_AGENTS.name)).order_by(_COLUMNS.receiver, _COLUMNS.message).limit(1)
_BACKLOGS = select(
    _AGENTS.name,
    _AGENTS.waiting,
    select(_MESSAGES.at).where(_MESSAGES.id == _HEAD.correlate(tables.agents).scalar_subquery()).scalar_subquery(),
)
_SWEPT = select(tables.counters.c.swept)


class InboxPage(NamedTuple):
    envelopes: list[tuple[str, str]]
    """Each id, with its envelope as JSON text that starts with the id."""
    next: str | None


class Backlog(NamedTuple):
    agent: str
    waiting: int
    oldest_seconds: float


class Inboxes:
    def __init__(self, store: Store, upkeep: Upkeep) -> None:
        self._store = store
        self._upkeep = upkeep

    def read(self, agent: str, *, after: str = "0", limit: int = limits.BATCH_MESSAGES) -> list[dict[str, Json]]:
        """Waiting envelopes with their `id`, oldest first, as the agent should read them."""
        # In process nothing runs in the background, and this agent may be owed a notice.
        self.set_aside_due()
        return [read_stored(text) for _id, text in self.page(agent, after, limit).envelopes]

    def acknowledge(self, agent: str, *ids: str) -> None:
        """A repeat is no error."""
        if error := next(filter(None, self.acknowledge_all([(agent, serial_of(id)) for id in ids])), None):
            raise error

    def pause(self, agent: str) -> Agent:
        """Hands nothing over until `resume`. Messages are still taken in, and still grow old."""
        return self._set(agent, paused=True)

    def resume(self, agent: str) -> Agent:
        return self._set(agent, paused=False)

    def set_max_age(self, agent: str, seconds: float | None) -> Agent:
        """A message that has waited longer is set aside. None lifts the limit."""
        if seconds is not None:
            check_seconds(seconds, "max_age")
        return self._set(agent, max_age=seconds)

    def empty(self, agent: str) -> int:
        """Sets aside all that waits, without acknowledging it, and returns the number of messages."""
        with self._store.read() as connection:
            require_agent(connection, agent)
        return self._upkeep.empty(agent)

    def set_aside_due(self) -> None:
        """Whatever is past its `reply_by` or its inbox's maximum age. The HTTP service does so by itself."""
        self._upkeep.set_aside_due()

    def backlogs(self) -> list[Backlog]:
        """Every agent's, for metrics."""
        now = datetime.now(UTC)
        return [
            Backlog(name, waiting, max(0, (now - datetime.fromisoformat(at)).total_seconds()) if at else 0)
            for name, waiting, at in self._store.fetch(_BACKLOGS)
        ]

    def page(
        self, agent: str, after: str, limit: int, page_bytes: int | None = None, only_free: bool = False
    ) -> InboxPage:
        """`only_free` leaves out the messages that are leased."""
        sizes_query, envelopes_query = _FREE if only_free else (_SIZES, _ENVELOPES)
        wanted = {"agent": agent, "after": serial_of(after), "now": timestamp()}
        while True:
            with self._store.read() as connection:
                if (reader := connection.execute(_READER, {"agent": agent}).first()) is None:
                    raise not_found(Code.UNKNOWN_AGENT, agent)
                sizes = [] if reader.paused else connection.execute(sizes_query, wanted | {"limit": limit + 1}).all()
                serials, more = cut_to_page(sizes, limit, page_bytes)
                if not serials:
                    return InboxPage([], None)
                rows = connection.execute(envelopes_query, wanted | {"limit": len(serials)}).all()
                is_due = _is_any_due(connection, rows, reader.max_age)
            if is_due:
                self._upkeep.set_aside_due(agent, serial_of(after))
                continue
            edition = Edition.of(reader)
            older = [row for row in rows if row[2:4] != edition]
            reached, is_fit = self._upkeep.bring_up_to_date(agent, older) if older else (0, True)
            if reached < len(older):
                rows = rows[: rows.index(older[reached])]
                limit, more = len(rows), id_of(rows[-1].message)
            if is_fit:
                return InboxPage(
                    [(id := id_of(serial), f'{{"id":"{id}",{text[1:]}') for serial, text, *_ in rows], more
                )

    def acknowledge_all(self, asked: Sequence[tuple[str, int]]) -> list[SemanticError | None]:
        """Acknowledges many (agent, serial) pairs in one transaction, and returns an error or None for each."""
        serials = {serial for _agent, serial in asked}
        with self._store.write() as transaction:
            rows = transaction.execute(_STATES, {"serials": list(serials)}).all()
            missing, wanted = serials - {row.message for row in rows}, set(asked)
            own = [
                row for row in rows if (row.receiver, row.message) in wanted and _is_own(transaction.connection, row)
            ]
            if due := [row for row in own if row.acknowledged_at is None]:
                now = timestamp()
                marked = [{"agent": row.receiver, "serial": row.message, "acknowledged_at": now} for row in due]
                write_each(transaction.connection, UPDATE_ONE, marked)
                waited = Counter(row.receiver for row in due if row.rejection is None)
                count_waiting(transaction, {agent: -n for agent, n in waited.items()})
            # The agent had read these before they were set aside, so no replay may bring them again.
            if done := [row.rejection for row in due if row.rejection]:
                remove_verdicts(transaction, tables.verdicts.c.id.in_(done) & tables.verdicts.c.replayed_as.is_(None))
            # An old serial that has no row was acknowledged earlier, and removed by retention.
            swept = transaction.execute(_SWEPT).scalar_one() if missing else 0
        known = {(row.receiver, row.message) for row in own}
        return [
            None
            if (agent, serial) in known or (serial in missing and 0 < serial <= swept)
            else not_found(Code.UNKNOWN_MESSAGE, id_of(serial))
            for agent, serial in asked
        ]

    def _set(self, agent: str, **settings: Any) -> Agent:
        with self._store.write() as transaction:
            transaction.execute(update(tables.agents).where(_AGENTS.name == agent), settings)
            # On SQLite, other processes hear of a write only by its serial.
            transaction.next_serial()
            transaction.notify(inbox_topic(agent))
            return require_agent(transaction.connection, agent)


def _is_any_due(connection: Connection, rows: Sequence[AnyRow], max_age: float | None) -> bool:
    now = timestamp()
    if any(row.expires_at <= now for row in rows if row.expires_at):
        return True
    if max_age is None:
        return False
    stored_at: str = connection.execute(select(_MESSAGES.at).where(_MESSAGES.id == rows[0].message)).scalar_one()
    return stored_at < oldest_allowed(max_age)


def _is_own(connection: Connection, row: AnyRow) -> bool:
    """An agent is removed only with an empty inbox, so what still waits is no predecessor's."""
    is_waiting = row.acknowledged_at is None and row.rejection is None
    return is_waiting or row.message >= viewer_named(connection, row.receiver).since
