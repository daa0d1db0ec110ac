"""Inboxes: the messages that wait for each agent until it acknowledges them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, select, tuple_, update

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.store import Store, Transaction, tables

from ..registry.agents import require_agent
from ..stored_values import cut_to_page, id_of, not_found, read_stored, serial_of, timestamp

_COLUMNS, _AGENTS = tables.deliveries.c, tables.agents.c
_AGENT, _UNACKNOWLEDGED = (
    bindparam("agent", type_=_COLUMNS.receiver.type),
    _COLUMNS.acknowledged_at.is_(None) & _COLUMNS.set_aside_at.is_(None),
)
_PLACE = (_COLUMNS.receiver, _COLUMNS.message)
# A range, in an order that only the index `inboxes` has. Given `receiver = …`, PostgreSQL would walk all deliveries
# by their key whenever this agent has had many and another has many waiting.
_SIZES = (
    select(_COLUMNS.message, _COLUMNS.bytes)
    .where(tuple_(*_PLACE) > tuple_(_AGENT, bindparam("after", type_=_COLUMNS.message.type)))
    .where(_COLUMNS.receiver <= _AGENT, _UNACKNOWLEDGED)
    .order_by(*_PLACE)
    .limit(bindparam("limit", type_=Integer))
)
_ENVELOPES = (
    select(_COLUMNS.message, _COLUMNS.envelope)
    .where(_COLUMNS.receiver == _AGENT, _COLUMNS.message.in_(bindparam("serials", expanding=True)))
    .order_by(_COLUMNS.message)
)
_STATES = select(_COLUMNS.message, _COLUMNS.receiver, _COLUMNS.acknowledged_at).where(
    _COLUMNS.message.in_(bindparam("serials", expanding=True))
)
_ACKNOWLEDGE = update(tables.deliveries).where(_COLUMNS.receiver == _AGENT, _COLUMNS.message == bindparam("serial"))
_SWEPT = select(tables.counters.c.swept)
_COUNT = (
    update(tables.agents).where(_AGENTS.name == bindparam("agent")).values(waiting=_AGENTS.waiting + bindparam("by"))
)


class InboxPage(NamedTuple):
    envelopes: list[tuple[str, str]]
    """Each id, with its envelope as JSON text that starts with the id."""
    next: str | None


class Inboxes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, agent: str, *, after: str = "0", limit: int = limits.BATCH_MESSAGES) -> list[dict[str, Json]]:
        """Unacknowledged envelopes with their `id`, oldest first, as the agent should read them."""
        return [read_stored(text) for _id, text in self.page(agent, after, limit).envelopes]

    def acknowledge(self, agent: str, *ids: str) -> None:
        """A repeat is no error."""
        if error := next(filter(None, self.acknowledge_all([(agent, serial_of(id)) for id in ids])), None):
            raise error

    def page(self, agent: str, after: str, limit: int) -> InboxPage:
        wanted = {"agent": agent, "after": serial_of(after), "limit": limit + 1}
        with self._store.read() as connection:
            serials, more = cut_to_page(connection.execute(_SIZES, wanted).all(), limit)
            if not serials:
                require_agent(connection, agent)
                return InboxPage([], None)
            rows = connection.execute(_ENVELOPES, {"agent": agent, "serials": serials})
            return InboxPage([(id := id_of(serial), f'{{"id":"{id}",{text[1:]}') for serial, text in rows], more)

    def acknowledge_all(self, asked: Sequence[tuple[str, int]]) -> list[SemanticError | None]:
        """Acknowledges many (agent, serial) pairs in one transaction, and returns an error or None for each."""
        serials = [serial for _agent, serial in asked]
        with self._store.write() as transaction:
            rows = transaction.execute(_STATES, {"serials": serials})
            done = {(receiver, serial): at is not None for serial, receiver, at in rows}
            kept = {serial for _receiver, serial in done}
            if due := [each for each in dict.fromkeys(asked) if done.get(each) is False]:
                now = timestamp()
                transaction.execute(_ACKNOWLEDGE, [{"agent": a, "serial": s, "acknowledged_at": now} for a, s in due])
                count_waiting(transaction, {agent: -n for agent, n in Counter(agent for agent, _ in due).items()})
            # An old serial that has no row was acknowledged earlier, and removed by retention.
            missing = set(serials) - kept
            swept = transaction.execute(_SWEPT).scalar_one() if missing else 0
            gone = {serial for serial in missing if 0 < serial <= swept}
        return [
            None if each in done or each[1] in gone else not_found(Code.UNKNOWN_MESSAGE, id_of(each[1]))
            for each in asked
        ]


def inbox_topic(agent: str) -> str:
    return f"inbox/{agent}"


def count_waiting(transaction: Transaction, changes: Mapping[str, int]) -> None:
    transaction.execute(_COUNT, [{"agent": agent, "by": by} for agent, by in changes.items()])
