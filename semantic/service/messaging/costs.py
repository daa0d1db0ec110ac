"""What the stored traffic has cost. A message counts once for each receiver, as that receiver got it."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Column, Connection, Select, func, select

from semantic import limits
from semantic._util.records import as_dict
from semantic.model import Json
from semantic.store import Store, tables

from ..visibility import viewer_named
from .set_aside import NO_SENDER

_MESSAGES, _DELIVERIES = tables.messages.c, tables.deliveries.c


@dataclass(frozen=True, slots=True)
class Traffic:
    messages: int = field(metadata={"description": "One for each receiver."})
    bytes: int
    tokens: int = field(metadata={"description": "An estimate, for the text in the content."})


@dataclass(frozen=True, slots=True)
class AgentCost:
    agent: str
    sent: Traffic
    received: Traffic


@dataclass(frozen=True, slots=True)
class ConversationCost(Traffic):
    conversation: str | None


class Costs:
    """The costliest come first. With `agent`, only what that agent sent or received counts."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def by_agent(self, *, agent: str | None = None, conversation: str | None = None) -> list[dict[str, Json]]:
        """For each agent, the `messages`, `bytes` and `tokens` that it `sent` and `received`."""
        with self._store.read() as connection:
            sent, received = (
                {
                    name: Traffic(*sums)
                    for name, *sums in connection.execute(_sums(connection, column, agent, conversation))
                }
                for column in (_MESSAGES.sender, _DELIVERIES.receiver)
            )
        names, nothing = sorted(sent.keys() | received.keys()), Traffic(0, 0, 0)
        costs = [AgentCost(name, sent.get(name, nothing), received.get(name, nothing)) for name in names]
        costs.sort(key=lambda cost: -cost.sent.bytes - cost.received.bytes)
        return [as_dict(cost) for cost in costs if agent in (None, cost.agent)]

    def by_conversation(
        self, *, agent: str | None = None, conversation: str | None = None, limit: int = limits.BATCH_MESSAGES
    ) -> list[dict[str, Json]]:
        """Messages outside any conversation are counted together, under None."""
        with self._store.read() as connection:
            query = _sums(connection, _MESSAGES.conversation, agent, conversation)
            query = query.order_by(func.sum(_DELIVERIES.bytes).desc(), func.min(_MESSAGES.id)).limit(limit)
            rows = connection.execute(query).all()
        return [as_dict(ConversationCost(count, size, tokens, id)) for id, count, size, tokens in rows]


def _sums(
    connection: Connection, column: Column[Any], agent: str | None, conversation: str | None
) -> Select[Any, int, Any, Any]:
    query = select(column, func.count(), func.sum(_DELIVERIES.bytes), func.sum(_DELIVERIES.tokens))
    query = query.join_from(tables.messages, tables.deliveries, _MESSAGES.id == _DELIVERIES.message).group_by(column)
    query = query.where(_MESSAGES.sender != NO_SENDER)
    if agent is not None:
        query = query.where(viewer_named(connection, agent).deliveries())
    return query if conversation is None else query.where(_MESSAGES.conversation == conversation)
