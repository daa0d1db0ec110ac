"""Posts messages inside one transaction. Rows are gathered first, so a group costs few more statements than one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Table, bindparam, insert, select, update

from semantic.acl import Conversation, write_json
from semantic.acl.cost import cost_of
from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem
from semantic.store import Transaction, tables

from . import verdict_rows
from .catalogue import Catalogue
from .conversations import states_for, take_turn
from .inboxes import count_waiting, topic_of
from .judgement import Judgement
from .names import id_of, timestamp
from .pages import read_stored

_ANSWERS, _AGENTS = tables.answers.c, tables.agents.c
# Two lists rather than one of pairs, for which SQLite would not use the index.
_FIRST_ANSWERS = select(_ANSWERS.sender, _ANSWERS.key, _ANSWERS.digest, _ANSWERS.answer).where(
    _ANSWERS.sender.in_(bindparam("senders", expanding=True)), _ANSWERS.key.in_(bindparam("keys", expanding=True))
)
_DEPTHS = select(_AGENTS.name, _AGENTS.waiting).where(_AGENTS.name.in_(bindparam("names", expanding=True)))
_MOVE_CONVERSATION = update(tables.conversations).where(tables.conversations.c.id == bindparam("which"))
_INSERTS = {table: insert(table) for table in tables.metadata.tables.values()}


@dataclass(slots=True)
class Submission:
    judgement: Judgement
    key: str | None = None
    partial: bool = False
    observe: bool = False
    replays: int | None = None
    """The kept rejection that this is."""

    @property
    def answer_key(self) -> tuple[str, str] | None:
        # A copy of live traffic carries the live keys, and must not use them up.
        if self.key is None or self.observe or self.judgement.malformed:
            return None
        sender = self.judgement.message["sender"]
        return (sender, self.key) if sender in self.judgement.catalogue.agents else None


class _Answered(NamedTuple):
    digest: str
    text: str


@dataclass(slots=True)
class _Known:
    """What the store says, as changed by the messages posted so far."""

    answers: dict[tuple[str, str], _Answered] = field(default_factory=dict)
    depths: dict[str, int] = field(default_factory=dict)
    conversations: dict[str, Conversation] = field(default_factory=dict)


def post_all(
    transaction: Transaction, catalogue: Catalogue, submissions: Sequence[Submission], inbox_limit: int
) -> list[dict[str, Json] | SemanticError]:
    """The verdict on each, with an `id` where it is delivered; or why it was refused, leaving no trace.

    Each judgement must hold under the catalogue, and that must be the transaction's.
    """
    ledger = _Ledger(transaction, catalogue, _look_up(transaction, submissions), inbox_limit)
    answers = [ledger.post(submission) for submission in submissions]
    ledger.flush()
    return answers


def _look_up(transaction: Transaction, submissions: Sequence[Submission]) -> _Known:
    known = _Known()
    if keys := [key for each in submissions if (key := each.answer_key)]:
        wanted = {"senders": list({sender for sender, _ in keys}), "keys": [key for _, key in keys]}
        for sender, key, digest, text in transaction.execute(_FIRST_ANSWERS, wanted):
            known.answers[sender, key] = _Answered(digest, text)
    judgements = [each.judgement for each in submissions]
    if receivers := {name for each in judgements for name in each.passing()}:
        known.depths = dict(transaction.execute(_DEPTHS, {"names": list(receivers)}).all())
    known.conversations = states_for(transaction.connection, judgements)
    return known


class _Ledger:
    def __init__(self, transaction: Transaction, catalogue: Catalogue, known: _Known, inbox_limit: int) -> None:
        self._transaction = transaction
        self._catalogue = catalogue
        self._known = known
        self._inbox_limit = inbox_limit
        self._now = datetime.now(UTC)
        self._at = timestamp(self._now)
        self._rows: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._arrivals: Counter[str] = Counter()
        self._stored_conversations = set(known.conversations)
        self._last_messages: dict[str, int] = {}

    def post(self, submission: Submission) -> dict[str, Json] | SemanticError:
        try:
            key = submission.answer_key
            return self._post_once(submission, key) if key else self._post(submission)
        except SemanticError as refusal:
            return refusal

    def flush(self) -> None:
        execute, moved = self._transaction.execute, []
        for id, serial in self._last_messages.items():
            row = _conversation_row(self._known.conversations[id]) | {"last_message": serial, "at": self._at}
            if id in self._stored_conversations:
                moved.append({"which": id, **row})
            else:
                self._rows[tables.conversations].append({"id": id, **row})
        if moved:
            execute(_MOVE_CONVERSATION, moved)
        for table, rows in self._rows.items():
            if rows:
                execute(_INSERTS[table], rows)
        if self._arrivals:
            count_waiting(self._transaction, self._arrivals)
        for receiver in self._arrivals:
            self._transaction.signal(topic_of(receiver))

    def _post_once(self, submission: Submission, key: tuple[str, str]) -> dict[str, Json]:
        digest = sha256(write_json([_in_order(submission.judgement.message), submission.partial]).encode()).hexdigest()
        if first := self._known.answers.get(key):
            # To answer 202 for a message that is not the one stored would lose it.
            if first.digest != digest:
                raise SemanticError(Code.KEY_REUSED, "this Idempotency-Key was used for another message; use a new one")
            return dict(read_stored(first.text))
        answer = self._post(submission)
        first = self._known.answers[key] = _Answered(digest, write_json(answer))
        row = {"sender": key[0], "key": key[1], "digest": digest, "answer": first.text, "at": self._at}
        self._rows[tables.answers].append(row)
        return answer

    def _post(self, submission: Submission) -> dict[str, Json]:
        """Whatever raises must do so before anything is gathered."""
        judgement, conversation, receivers = submission.judgement, None, []
        if submission.replays:
            verdict_rows.check_replayable(self._transaction, submission.replays, judgement)
        if not submission.observe:
            judgement = self._with_room(judgement, submission.partial)
            states = self._known.conversations
            judgement, conversation = take_turn(judgement, states, self._catalogue, self._now, submission.partial)
            if len(passing := judgement.passing()) == len(judgement.outcomes) or submission.partial:
                receivers = passing
        answer, serial = judgement.to_dict(), None
        if receivers:
            serial = self._deliver(judgement, receivers, conversation)
            answer["id"] = id_of(serial)
        if submission.replays:
            verdict_rows.settle(self._transaction, submission.replays, serial)
        if submission.observe or answer["status"] == "rejected":
            self._keep(submission, judgement, answer)
        return answer

    def _with_room(self, judgement: Judgement, partial: bool) -> Judgement:
        passing = judgement.passing()
        full = [name for name in passing if self._known.depths[name] + self._arrivals[name] >= self._inbox_limit]
        if not full or (len(passing) < len(judgement.outcomes) and not partial):
            return judgement
        details = {
            name: f"the inbox of {name} is full ({self._inbox_limit} unacknowledged); try later" for name in full
        }
        if not partial or full == passing:
            raise SemanticError(Code.INBOX_FULL, details[full[0]])
        return judgement.stopped({name: Problem(Code.INBOX_FULL.value, "", detail) for name, detail in details.items()})

    def _deliver(self, judgement: Judgement, receivers: list[str], conversation: Conversation | None) -> int:
        message = judgement.message
        sent = write_json(message)
        deliveries = [_delivery(name, judgement.envelope_for(name)) for name in receivers]
        serial, id = self._transaction.next_serial(), message.get("conversation_id")
        row = {"id": serial, "at": self._at, "sender": message["sender"], "conversation": id, "envelope": sent}
        self._rows[tables.messages].append(row)
        self._rows[tables.deliveries] += [{**delivery, "message": serial} for delivery in deliveries]
        self._arrivals.update(receivers)
        if conversation:
            self._known.conversations[id] = conversation
            self._last_messages[id] = serial
        return serial

    def _keep(self, submission: Submission, judgement: Judgement, answer: dict[str, Json]) -> None:
        # A replay that fails again takes its own place, and is not counted twice.
        serial = submission.replays if submission.replays and "id" not in answer else self._transaction.next_serial()
        row = {"id": serial, "at": self._at, "observed": submission.observe, "partial": submission.partial}
        self._rows[tables.verdicts].append(row | verdict_rows.verdict_row(judgement, answer))
        self._rows[tables.problems] += verdict_rows.problem_rows(serial, judgement)


def _delivery(receiver: str, envelope: dict[str, Json]) -> dict[str, Any]:
    size, tokens = cost_of(envelope)
    return {"receiver": receiver, "envelope": write_json(envelope), "bytes": size, "tokens": tokens}


def _conversation_row(conversation: Conversation) -> dict[str, Any]:
    finished = conversation.protocol is None or conversation.summary()["ended"]
    return {"state": conversation.to_dict(), "finished": finished}


def _in_order(value: Json) -> Json:
    """With every object's keys sorted, since a retry need not write them in the same order."""
    if isinstance(value, dict):
        return {key: _in_order(value[key]) for key in sorted(value)}
    return [_in_order(item) for item in value] if isinstance(value, list) else value
