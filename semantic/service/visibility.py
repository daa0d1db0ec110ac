"""What an agent may see: the records that name it, and that were made since it got its name.

Every reading on an agent's behalf goes through a `Viewer`, and every check of a name in an old record through
`removed_after`.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, bindparam, exists, or_, select

from semantic.store import tables

from .stored_values import timestamp

_FORMER, _MESSAGES, _DELIVERIES = tables.former_agents.c, tables.messages.c, tables.deliveries.c
_REMOVED = select(_FORMER.removed).where(_FORMER.name == bindparam("name"))
_REMOVED_AFTER = select(_FORMER.name, _FORMER.removed).where(_FORMER.removed > bindparam("serial"))


@dataclass(frozen=True, slots=True)
class Viewer:
    name: str
    since: int
    """A record with an earlier serial is a predecessor's. It is 0 for the first agent of its name."""

    def is_among(self, names: Collection[str], serial: int) -> bool:
        """Whether a record with this serial, which gives these names, means this agent."""
        return self.name in names and serial >= self.since

    def deliveries(self) -> ColumnElement[bool]:
        """In a join of messages and deliveries, those that it sent or received."""
        is_named = or_(_MESSAGES.sender == self.name, _DELIVERIES.receiver == self.name)
        return and_(is_named, _MESSAGES.id >= self.since)

    def messages(self) -> ColumnElement[bool]:
        """Those that it sent, or received. One that its inbox no longer hands over, unacknowledged, never arrived."""
        is_in_time = or_(_DELIVERIES.expires_at.is_(None), _DELIVERIES.expires_at > timestamp())
        arrived = or_(and_(_DELIVERIES.set_aside_at.is_(None), is_in_time), _DELIVERIES.acknowledged_at.is_not(None))
        received = exists().where(_DELIVERIES.message == _MESSAGES.id, _DELIVERIES.receiver == self.name, arrived)
        return and_(or_(_MESSAGES.sender == self.name, received), _MESSAGES.id >= self.since)


def viewer_named(connection: Connection, name: str) -> Viewer:
    return Viewer(name, connection.scalar(_REMOVED, {"name": name}) or 0)


def removed_after(connection: Connection, serial: int) -> dict[str, int]:
    """The names that no longer mean the agent that they meant at this serial, each with when it was removed."""
    return dict(connection.execute(_REMOVED_AFTER, {"serial": serial}).all())
