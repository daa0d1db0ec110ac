"""What the stored traffic has cost. A message counts once for each receiver, as that receiver got it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Select, func, or_, select

from semantic import limits
from semantic.model import Json
from semantic.store import Store, tables

_MESSAGES, _DELIVERIES = tables.messages.c, tables.deliveries.c
_NOTHING = {"messages": 0, "bytes": 0, "tokens": 0}


class Costs:
    """The costliest come first. With `agent`, only what that agent sent or received counts."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def by_agent(self, *, agent: str | None = None, conversation: str | None = None) -> list[dict[str, Json]]:
        """For each agent, the `messages`, `bytes` and `tokens` that it `sent` and `received`."""
        with self._store.read() as connection:
            sent, received = (
                {row[0]: _totals(row) for row in connection.execute(_sums(column, agent, conversation))}
                for column in (_MESSAGES.sender, _DELIVERIES.receiver)
            )
        costs: list[dict[str, Json]] = [
            {"agent": name, "sent": sent.get(name, {**_NOTHING}), "received": received.get(name, {**_NOTHING})}
            for name in sorted(sent.keys() | received.keys())
            if agent in (None, name)
        ]
        return sorted(costs, key=lambda cost: -cost["sent"]["bytes"] - cost["received"]["bytes"])

    def by_conversation(
        self, *, agent: str | None = None, conversation: str | None = None, limit: int = limits.BATCH_MESSAGES
    ) -> list[dict[str, Json]]:
        """Messages outside any conversation are counted together, under None."""
        query = _sums(_MESSAGES.conversation, agent, conversation)
        query = query.order_by(func.sum(_DELIVERIES.bytes).desc(), func.min(_MESSAGES.id)).limit(limit)
        with self._store.read() as connection:
            return [{"conversation": row[0], **_totals(row)} for row in connection.execute(query)]


def _sums(column: Column[Any], agent: str | None, conversation: str | None) -> Select[Any, int, Any, Any]:
    query = select(column, func.count(), func.sum(_DELIVERIES.bytes), func.sum(_DELIVERIES.tokens))
    query = query.join_from(tables.messages, tables.deliveries, _MESSAGES.id == _DELIVERIES.message).group_by(column)
    if agent is not None:
        query = query.where(or_(_MESSAGES.sender == agent, _DELIVERIES.receiver == agent))
    return query if conversation is None else query.where(_MESSAGES.conversation == conversation)


def _totals(row: Sequence[Any]) -> dict[str, int]:
    return dict(zip(_NOTHING, row[1:], strict=True))
