"""Validation and dispatch. A message that gets an id is never lost, and a rejected one is never delivered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Table, bindparam, insert, select, update

from semantic import limits
from semantic.acl import Conversation, read_json, write_json
from semantic.acl.cost import cost_of
from semantic.errors import Code, SemanticError
from semantic.expecting import expect
from semantic.model import Json, Problem, Verdict
from semantic.store import Store, Transaction, tables

from ..registry.gate_cache import GateCache, Snapshot
from ..stored_values import id_of, read_stored, timestamp
from . import verdict_rows
from .checker import CheckedMessage, MessageChecker, Outcome
from .conversations import states_for, take_turn
from .inboxes import count_waiting, inbox_topic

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
    checked: CheckedMessage
    key: str | None = None
    partial: bool = False
    observe: bool = False
    replays: int | None = None
    """The kept rejection that this is."""

    @property
    def answer_key(self) -> tuple[str, str] | None:
        # A copy of live traffic carries the live keys, and must not use them up.
        if self.key is None or self.observe or self.checked.malformed:
            return None
        sender = self.checked.message["sender"]
        return (sender, self.key) if sender in self.checked.snapshot.agents else None


class Messages:
    """Verdicts are dicts, just as HTTP gives them. One with an `id` has been delivered."""

    def __init__(self, store: Store, gates: GateCache, checker: MessageChecker, inbox_limit: int) -> None:
        self._store = store
        self._gates = gates
        self._checker = checker
        self._inbox_limit = inbox_limit

    def validate(self, message: Json) -> dict[str, Json]:
        """The verdict that dispatch would give now. MarkRows nothing."""
        checked = self._checker.check(_as_json(message), self._gates.snapshot())
        return self._in_turn([checked])[0].to_dict()

    def dispatch(
        self, message: Json, *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> dict[str, Json]:
        """Stores the message for every receiver, or for none unless `partial`. `observe` only records the verdict.

        A repeat with the same `key` gets the first verdict. Raises `inbox-full`, `key-reused` or `store-unavailable`.
        """
        check_key(key)
        checked = self._checker.check(_as_json(message), self._gates.snapshot())
        [answer] = self._commit([Submission(checked, key, partial, observe)])
        if isinstance(answer, SemanticError):
            raise answer
        return answer

    def dispatch_batch(
        self, messages: Iterable[Json], *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> list[dict[str, Json]]:
        """In order, in one transaction. Each message has its own fate, and a refusal is a rejected verdict."""
        return verdicts_of(self._commit(self._batch([_as_json(each) for each in messages], key, partial, observe)))

    def _batch(self, messages: Sequence[Json], key: str | None, partial: bool, observe: bool) -> list[Submission]:
        check_key(key)
        if len(messages) > limits.BATCH_MESSAGES:
            raise SemanticError(Code.TOO_LARGE, f"a batch holds at most {limits.BATCH_MESSAGES} messages")
        snapshot = self._gates.snapshot()
        # No header can hold NUL, so these keys never meet a single message's.
        return [
            Submission(self._checker.check(message, snapshot), key and f"{key}\0{place}", partial, observe)
            for place, message in enumerate(messages)
        ]

    def _in_turn(self, batch: Sequence[CheckedMessage]) -> list[CheckedMessage]:
        """Each against its conversation as it stands in the store."""
        with self._store.read() as connection:
            states = states_for(connection, batch)
        now = datetime.now(UTC)
        return [take_turn(each, states, each.snapshot, now, partial=False)[0] for each in batch]

    def _commit(self, submissions: Sequence[Submission]) -> list[dict[str, Json] | SemanticError]:
        with self._store.write() as transaction:
            snapshot = self._gates.snapshot_at(transaction.generation)
            if all(each.checked.is_current(snapshot) for each in submissions):
                return post_all(transaction, snapshot, submissions, self._inbox_limit)
        # Compiling a gate may be slow, so other writers are not kept waiting for it.
        submissions = self._rechecked(submissions, self._gates.snapshot())
        with self._store.write() as transaction:
            return self._post(transaction, submissions)

    def _post(
        self, transaction: Transaction, submissions: Sequence[Submission]
    ) -> list[dict[str, Json] | SemanticError]:
        """Inside the caller's transaction, which must not have changed the snapshot."""
        snapshot = self._gates.snapshot_at(transaction.generation)
        return post_all(transaction, snapshot, self._rechecked(submissions, snapshot), self._inbox_limit)

    def _rechecked(self, submissions: Sequence[Submission], snapshot: Snapshot) -> list[Submission]:
        return [
            each
            if each.checked.is_current(snapshot)
            else replace(each, checked=self._checker.check(each.checked.message, snapshot))
            for each in submissions
        ]


def verdicts_of(answers: Iterable[dict[str, Json] | SemanticError]) -> list[dict[str, Json]]:
    return [
        Outcome(Verdict.rejection(each.code, "", each.detail)).to_dict() if isinstance(each, SemanticError) else each
        for each in answers
    ]


def check_key(key: str | None) -> None:
    expect(key, str | None, "an idempotency key is text")
    if key is not None and not 0 < len(key) <= limits.NAME_LENGTH:
        raise SemanticError(Code.BAD_REQUEST, f"an idempotency key is 1 to {limits.NAME_LENGTH} characters")


def _as_json(message: Json) -> Json:
    """A caller's value is held to what could have come over the wire, and later changes to it count for nothing."""
    try:
        return read_json(write_json(message))
    except (TypeError, ValueError, RecursionError) as error:
        raise SemanticError(Code.MALFORMED_MESSAGE, f"a message holds only JSON values: {error}") from None


class _FirstAnswer(NamedTuple):
    digest: str
    text: str


@dataclass(slots=True)
class _StoredState:
    """What the store says, as changed by the messages posted so far."""

    answers: dict[tuple[str, str], _FirstAnswer] = field(default_factory=dict)
    depths: dict[str, int] = field(default_factory=dict)
    conversations: dict[str, Conversation] = field(default_factory=dict)


def post_all(
    transaction: Transaction, snapshot: Snapshot, submissions: Sequence[Submission], inbox_limit: int
) -> list[dict[str, Json] | SemanticError]:
    """The verdict on each, with an `id` where it is delivered; or why it was refused, leaving no trace.

    Each checked must hold under the snapshot, and that must be the transaction's.
    """
    writer = _BatchWriter(transaction, snapshot, _look_up(transaction, submissions), inbox_limit)
    answers = [writer.post(submission) for submission in submissions]
    writer.flush()
    return answers


def _look_up(transaction: Transaction, submissions: Sequence[Submission]) -> _StoredState:
    known = _StoredState()
    if keys := [key for each in submissions if (key := each.answer_key)]:
        wanted = {"senders": list({sender for sender, _ in keys}), "keys": [key for _, key in keys]}
        for sender, key, digest, text in transaction.execute(_FIRST_ANSWERS, wanted):
            known.answers[sender, key] = _FirstAnswer(digest, text)
    batch = [each.checked for each in submissions]
    if receivers := {name for each in batch for name in each.passing()}:
        known.depths = dict(transaction.execute(_DEPTHS, {"names": list(receivers)}).all())
    known.conversations = states_for(transaction.connection, batch)
    return known


class _BatchWriter:
    def __init__(self, transaction: Transaction, snapshot: Snapshot, known: _StoredState, inbox_limit: int) -> None:
        self._transaction = transaction
        self._catalogue = snapshot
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
            self._transaction.signal(inbox_topic(receiver))

    def _post_once(self, submission: Submission, key: tuple[str, str]) -> dict[str, Json]:
        digest = sha256(
            write_json([_with_sorted_keys(submission.checked.message), submission.partial]).encode()
        ).hexdigest()
        if first := self._known.answers.get(key):
            # To answer 202 for a message that is not the one stored would lose it.
            if first.digest != digest:
                raise SemanticError(Code.KEY_REUSED, "this Idempotency-Key was used for another message; use a new one")
            return dict(read_stored(first.text))
        answer = self._post(submission)
        first = self._known.answers[key] = _FirstAnswer(digest, write_json(answer))
        row = {"sender": key[0], "key": key[1], "digest": digest, "answer": first.text, "at": self._at}
        self._rows[tables.answers].append(row)
        return answer

    def _post(self, submission: Submission) -> dict[str, Json]:
        """Whatever raises must do so before anything is gathered."""
        checked, conversation, receivers = submission.checked, None, []
        if submission.replays:
            verdict_rows.check_replayable(self._transaction, submission.replays, checked)
        if not submission.observe:
            checked = self._within_inbox_limits(checked, submission.partial)
            states = self._known.conversations
            checked, conversation = take_turn(checked, states, self._catalogue, self._now, submission.partial)
            if len(passing := checked.passing()) == len(checked.outcomes) or submission.partial:
                receivers = passing
        answer, serial = checked.to_dict(), None
        if receivers:
            serial = self._deliver(checked, receivers, conversation)
            answer["id"] = id_of(serial)
        if submission.replays:
            verdict_rows.settle(self._transaction, submission.replays, serial)
        if submission.observe or answer["status"] == "rejected":
            self._record_verdict(submission, checked, answer)
        return answer

    def _within_inbox_limits(self, checked: CheckedMessage, partial: bool) -> CheckedMessage:
        passing = checked.passing()
        full = [name for name in passing if self._known.depths[name] + self._arrivals[name] >= self._inbox_limit]
        if not full or (len(passing) < len(checked.outcomes) and not partial):
            return checked
        details = {
            name: f"the inbox of {name} is full ({self._inbox_limit} unacknowledged); try later" for name in full
        }
        if not partial or full == passing:
            raise SemanticError(Code.INBOX_FULL, details[full[0]])
        return checked.rejected_for(
            {name: Problem(Code.INBOX_FULL.value, "", detail) for name, detail in details.items()}
        )

    def _deliver(self, checked: CheckedMessage, receivers: list[str], conversation: Conversation | None) -> int:
        message = checked.message
        sent = write_json(message)
        deliveries = [_delivery(name, checked.envelope_for(name)) for name in receivers]
        serial, id = self._transaction.next_serial(), message.get("conversation_id")
        row = {"id": serial, "at": self._at, "sender": message["sender"], "conversation": id, "envelope": sent}
        self._rows[tables.messages].append(row)
        self._rows[tables.deliveries] += [{**delivery, "message": serial} for delivery in deliveries]
        self._arrivals.update(receivers)
        if conversation:
            self._known.conversations[id] = conversation
            self._last_messages[id] = serial
        return serial

    def _record_verdict(self, submission: Submission, checked: CheckedMessage, answer: dict[str, Json]) -> None:
        # A replay that fails again takes its own place, and is not counted twice.
        serial = submission.replays if submission.replays and "id" not in answer else self._transaction.next_serial()
        row = {"id": serial, "at": self._at, "observed": submission.observe, "partial": submission.partial}
        self._rows[tables.verdicts].append(row | verdict_rows.verdict_row(checked, answer))
        self._rows[tables.problems] += verdict_rows.problem_rows(serial, checked)


def _delivery(receiver: str, envelope: dict[str, Json]) -> dict[str, Any]:
    size, tokens = cost_of(envelope)
    return {"receiver": receiver, "envelope": write_json(envelope), "bytes": size, "tokens": tokens}


def _conversation_row(conversation: Conversation) -> dict[str, Any]:
    finished = conversation.protocol is None or conversation.summary()["ended"]
    return {"state": conversation.to_dict(), "finished": finished}


def _with_sorted_keys(value: Json) -> Json:
    """With every object's keys sorted, since a retry need not write them in the same order."""
    if isinstance(value, dict):
        return {key: _with_sorted_keys(value[key]) for key in sorted(value)}
    return [_with_sorted_keys(item) for item in value] if isinstance(value, list) else value
