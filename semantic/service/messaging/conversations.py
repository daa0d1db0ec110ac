"""Conversations: the state and the messages of each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from semantic import limits, responses
from semantic._util.records import as_dict
from semantic.acl import Conversation, step
from semantic.errors import Code
from semantic.model import Json, Problem
from semantic.store import Store, Transaction, read_among, tables

from ..meanings import Edition, Meanings
from ..registry.gate_cache import GateCache, Snapshot
from ..stored_values import AnyRow, cut_to_page, id_of, not_found, read_stored, serial_of
from ..visibility import removed_after, viewer_named
from .checker import CheckedMessage

_COLUMNS, _MESSAGES, _DELIVERIES = tables.conversations.c, tables.messages.c, tables.deliveries.c
_STATES = select(_COLUMNS.id, _COLUMNS.state, _COLUMNS.last_message).where(
    _COLUMNS.id.in_(bindparam("ids", expanding=True))
)


@dataclass(frozen=True, slots=True)
class ConversationPage(responses.Conversation):
    next: str | None = field(metadata={"description": "The `after` of the next page, if there is one."})


@dataclass(frozen=True, slots=True)
class ConversationSummary(responses.ConversationState):
    last_message: str
    updated_at: str


class Conversations:
    def __init__(self, store: Store, gates: GateCache, meanings: Meanings) -> None:
        self._store = store
        self._gates = gates
        self._meanings = meanings

    def get(
        self, id: str, *, viewer: str | None = None, after: str = "0", limit: int = limits.BATCH_MESSAGES
    ) -> dict[str, Json]:
        """Its state, and its messages in order. `next` is the `after` of the following page, if there is one.

        Each message is as it was sent, with the content that each receiver got under `delivered`. An agent that is
        the `viewer` gets only what it sent, and what it received as it received it. Content that it would now misread
        is withheld, and `problems` says why.
        """
        theirs = select(_MESSAGES.id).where(_MESSAGES.conversation == id)
        with self._store.read() as connection:
            conversation = read_states(connection, [id]).get(id)
            if conversation and viewer is not None:
                theirs = theirs.where(viewer_named(connection, viewer).messages())
                first_sender = connection.scalar(
                    theirs.with_only_columns(_MESSAGES.sender).order_by(_MESSAGES.id).limit(1)
                )
                conversation = _as_known(conversation, first_sender)
            if conversation is None:
                raise not_found(Code.UNKNOWN_CONVERSATION, id)
            size = select(func.sum(_DELIVERIES.bytes)).where(_DELIVERIES.message == _MESSAGES.id).scalar_subquery()
            page = theirs.add_columns(size).where(_MESSAGES.id > serial_of(after)).order_by(_MESSAGES.id)
            serials, more = cut_to_page(connection.execute(page.limit(limit + 1)).all(), limit)
            sent, delivered = _rows_of(connection, serials, viewer)
        if viewer is None:
            envelopes = [_with_deliveries(row, delivered[row.id]) for row in sent]
        else:
            now = Edition.spoken_by(self._gates.snapshot(), viewer)
            envelopes = [self._as_read(row if row.sender == viewer else delivered[row.id][0], now) for row in sent]
        messages = [{"id": id_of(row.id), "at": row.at, **each} for row, each in zip(sent, envelopes, strict=True)]
        return as_dict(ConversationPage(id, **conversation.summary(viewer), messages=messages, next=more))

    def recent(self, *, before: str | None = None, limit: int = 100) -> list[dict[str, Json]]:
        """Summaries, the most recently active first. For the next page, `before` is the last one's `last_message`."""
        query = select(tables.conversations).order_by(_COLUMNS.last_message.desc()).limit(limit)
        if before is not None:
            query = query.where(_COLUMNS.last_message < serial_of(before))
        return [as_dict(_summary(row)) for row in self._store.fetch(query)]

    def _as_read(self, row: AnyRow, now: Edition) -> Json:
        envelope = read_stored(row.envelope)
        if change := self._meanings.change_in(envelope, Edition.of(row), now):
            return envelope | {"content": None, "problems": [as_dict(Problem(Code.STALE_MESSAGE.value, "", change))]}
        return envelope


def read_states(connection: Connection, ids: Collection[str]) -> dict[str, Conversation]:
    if not (rows := read_among(connection, _STATES, ids=ids)):
        return {}
    removed = removed_after(connection, min(last for _id, _state, last in rows))
    return {id: _with_departures(Conversation.from_dict(state), last, removed) for id, state, last in rows}


def last_message_of(connection: Connection, id: str) -> int:
    serial: int = connection.execute(select(_COLUMNS.last_message).where(_COLUMNS.id == id)).scalar_one()
    return serial


def state_columns(conversation: Conversation) -> dict[str, Any]:
    return {"state": conversation.to_dict(), "finished": not conversation.is_under_way}


def replace_state(transaction: Transaction, id: str, conversation: Conversation) -> None:
    """For what the service itself does to a conversation, which is no agent's move."""
    transaction.execute(update(tables.conversations).where(_COLUMNS.id == id), state_columns(conversation))


def _with_departures(conversation: Conversation, last_message: int, removed: Mapping[str, int]) -> Conversation:
    """Those from before its last message are in its stored state already."""
    if not (removed and conversation.protocol):
        return conversation
    gone = {name for name in conversation.names if removed.get(name, 0) > last_message}
    return replace(conversation, departed=tuple(sorted({*conversation.departed, *gone})))


def _as_known(conversation: Conversation, first_sender: str | None) -> Conversation | None:
    """To an agent whose first message in it is from that sender. Without a protocol, anyone can use the same id."""
    if first_sender is None:
        return None
    return conversation if conversation.protocol else Conversation(first_sender)


def states_for(connection: Connection, batch: Iterable[CheckedMessage]) -> dict[str, Conversation]:
    ids = {each.message.get("conversation_id") for each in batch if each.in_conversation}
    return read_states(connection, ids - {None})


def take_turn(
    checked: CheckedMessage, states: Mapping[str, Conversation], snapshot: Snapshot, now: datetime, partial: bool
) -> tuple[CheckedMessage, Conversation | None]:
    """Rejects the receivers for whom the message is out of turn. The new state counts only if it is delivered."""
    if not checked.in_conversation:
        return checked, None
    message = checked.message
    if partial and (passing := checked.passing()):
        message = {**message, "receiver": passing}
    moved = step(states.get(message.get("conversation_id")), message, now, snapshot.protocols)
    # An unknown receiver keeps its `unknown-agent` problem, which says more than a protocol violation.
    problems = {name: problem for name, problem in moved.problems.items() if name in checked.gates}
    return checked.rejected_for(problems) if problems else checked, moved.conversation


def _summary(row: AnyRow) -> ConversationSummary:
    summary = Conversation.from_dict(row.state).summary()
    return ConversationSummary(row.id, **summary, last_message=id_of(row.last_message), updated_at=row.at)


def _rows_of(
    connection: Connection, serials: list[int], viewer: str | None
) -> tuple[Sequence[AnyRow], dict[int, list[AnyRow]]]:
    """The messages, and the deliveries of each: to the viewer, or to all."""
    delivered: dict[int, list[AnyRow]] = {serial: [] for serial in serials}
    query = select(*_DELIVERIES["message", "receiver", "envelope", "ontology", "revision"]).where(
        _DELIVERIES.message.in_(serials)
    )
    for row in connection.execute(query if viewer is None else query.where(_DELIVERIES.receiver == viewer)):
        delivered[row.message].append(row)
    return connection.execute(
        select(tables.messages).where(_MESSAGES.id.in_(serials)).order_by(_MESSAGES.id)
    ).all(), delivered


def _with_deliveries(sent: AnyRow, deliveries: list[AnyRow]) -> Json:
    contents = {row.receiver: read_stored(row.envelope).get("content") for row in deliveries}
    return {**read_stored(sent.envelope), "delivered": contents}
