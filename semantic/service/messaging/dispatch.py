"""Validation and dispatch. A message that gets an id is never lost, and a rejected one is never delivered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import Row, Table, bindparam, delete, insert, select, update

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.json_codec import read_json, write_json, write_sorted_json
from semantic._util.work_budget import one_request
from semantic.acl import Conversation
from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem, Verdict
from semantic.responses import Receipt, VerdictJson
from semantic.store import Store, Transaction, read_among, tables, write_each

from ..meanings import Edition, Meanings
from ..registry.gate_cache import GateCache, Snapshot
from ..stored_values import id_of, read_stored, timestamp
from . import replay_rows, verdict_rows
from .checker import CheckedMessage, MessageChecker, check_time
from .conversations import state_columns, states_for, take_turn
from .delivery_rows import count_waiting, expiry_of, inbox_topic, prepare_rows, translation_row

_ANSWERS, _AGENTS = tables.answers.c, tables.agents.c
# Two lists rather than one of pairs, for which SQLite would not use the index.
_FIRST_ANSWERS = select(_ANSWERS.sender, _ANSWERS.key, _ANSWERS.digest, _ANSWERS.answer).where(
    _ANSWERS.sender.in_(bindparam("senders", expanding=True)), _ANSWERS.key.in_(bindparam("keys", expanding=True))
)
_DEPTHS = select(_AGENTS.name, _AGENTS.waiting).where(_AGENTS.name.in_(bindparam("names", expanding=True)))
_MOVE_CONVERSATION = update(tables.conversations).where(tables.conversations.c.id == bindparam("which"))
_INSERTS = {table: insert(table) for table in tables.metadata.tables.values()}
_TOO_MANY_COPIES = (
    f"a batch makes at most {limits.COPIES_BYTES >> 20} MiB of copies, each counted as {limits.COPY_FLOOR_BYTES >> 10} "
    "KiB or more; send fewer messages at once"
)


@dataclass(slots=True)
class Submission:
    checked: CheckedMessage
    key: str | None = None
    partial: bool = False
    observe: bool = False
    replays: int | None = None
    """The serial of the stored rejection that this replays."""

    @property
    def answer_key(self) -> tuple[str, str] | None:
        # A copy of live traffic carries the live keys, and must not use them up.
        if self.key is None or self.observe or self.checked.malformed:
            return None
        sender = self.checked.message["sender"]
        return (sender, self.key) if sender in self.checked.snapshot.agents else None


class Dispatcher:
    """Stores checked messages. For each it gives a receipt, or an error that left nothing in the store."""

    def __init__(
        self, store: Store, gates: GateCache, checker: MessageChecker, meanings: Meanings, inbox_limit: int
    ) -> None:
        self._store = store
        self._gates = gates
        self._checker = checker
        self._meanings = meanings
        self._inbox_limit = inbox_limit

    def check_batch(self, messages: Sequence[Json], key: str | None, partial: bool, observe: bool) -> list[Submission]:
        """Raises `too-large` if together they take too long, or make too many copies."""
        check_key(key)
        check_batch_size(messages)
        snapshot, submissions, size = self._gates.snapshot(), [], 0
        with one_request() as budget:
            for place, message in enumerate(messages):
                checked = self._checker.check(message, snapshot)
                check_time(budget)
                if (size := size + checked.copies_size) > limits.COPIES_BYTES:
                    raise SemanticError(Code.TOO_LARGE, _TOO_MANY_COPIES)
                # No header can hold NUL, so these keys never collide with a single message's.
                submissions.append(Submission(checked, key and f"{key}\0{place}", partial, observe))
        for each in () if observe else submissions:
            prepare_rows(each.checked)
        return submissions

    def check_turns(self, batch: Sequence[CheckedMessage]) -> list[CheckedMessage]:
        """Checks each against the stored state of its conversation, and changes nothing."""
        with self._store.read() as connection:
            states = states_for(connection, batch)
        now = datetime.now(UTC)
        return [take_turn(each, states, each.snapshot, now, partial=False)[0] for each in batch]

    def commit(self, submissions: Sequence[Submission]) -> list[Receipt | SemanticError]:
        """In one transaction. A message whose gate or agents have changed since its check is checked again."""
        with self._store.write() as transaction:
            snapshot = self._gates.snapshot_at(transaction.generation)
            if all(each.checked.is_current(snapshot) for each in submissions):
                return _BatchWriter(transaction, snapshot, self._meanings, self._inbox_limit).write(submissions)
        # Compiling a gate may be slow, so it is done outside the transaction.
        submissions = self._rechecked(submissions, self._gates.snapshot())
        with self._store.write() as transaction:
            return self.write(transaction, submissions)

    def write(self, transaction: Transaction, submissions: Sequence[Submission]) -> list[Receipt | SemanticError]:
        """As `commit`, inside the caller's transaction, which must not have changed the registry."""
        snapshot = self._gates.snapshot_at(transaction.generation)
        return _BatchWriter(transaction, snapshot, self._meanings, self._inbox_limit).write(
            self._rechecked(submissions, snapshot)
        )

    def _rechecked(self, submissions: Sequence[Submission], snapshot: Snapshot) -> list[Submission]:
        return [
            each
            if each.checked.is_current(snapshot)
            else replace(each, checked=self._checker.check(each.checked.message, snapshot))
            for each in submissions
        ]


class Messages:
    """The hub's calls for messages. Verdicts are dicts, as HTTP gives them; one with an `id` has been delivered."""

    def __init__(self, checker: MessageChecker, dispatcher: Dispatcher) -> None:
        self._checker = checker
        self._dispatcher = dispatcher

    def validate(self, message: Json) -> VerdictJson:
        """The verdict that dispatch would give now. Changes nothing."""
        [checked] = self._dispatcher.check_turns([self._checker.check(_json_copy(message))])
        return checked.receipt().to_json()

    def dispatch(
        self, message: Json, *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> VerdictJson:
        """Stores the message for every receiver, or for none unless `partial`. `observe` only records the verdict.

        A repeat with the same `key` gets the first verdict, or that of a replay which has since delivered it.
        Raises `inbox-full`, `key-reused` or `store-unavailable`.
        """
        check_key(key)
        submission = Submission(self._checker.check(_json_copy(message)), key, partial, observe)
        return only_receipt(self._dispatcher.commit([submission])).to_json()

    def dispatch_batch(
        self, messages: Iterable[Json], *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> list[VerdictJson]:
        """In order, in one transaction. Each message has its own verdict, and an error becomes a rejected one."""
        submissions = self._dispatcher.check_batch([_json_copy(each) for each in messages], key, partial, observe)
        return [receipt.to_json() for receipt in as_receipts(self._dispatcher.commit(submissions))]


def only_receipt(results: Sequence[Receipt | SemanticError]) -> Receipt:
    """For one message, an error is raised."""
    [result] = results
    if isinstance(result, SemanticError):
        raise result
    return result


def as_receipts(results: Iterable[Receipt | SemanticError]) -> list[Receipt]:
    """In a batch, an error becomes a rejected verdict."""
    return [
        Receipt(Verdict.rejection(each.code, "", each.detail)) if isinstance(each, SemanticError) else each
        for each in results
    ]


def check_batch_size(messages: Sequence[Json]) -> None:
    if len(messages) > limits.BATCH_MESSAGES:
        raise SemanticError(Code.TOO_LARGE, f"a batch holds at most {limits.BATCH_MESSAGES} messages")


def check_key(key: str | None) -> None:
    expect(key, str | None, "an idempotency key is text")
    if key is not None and not 0 < len(key) <= limits.NAME_LENGTH:
        raise SemanticError(Code.BAD_REQUEST, f"an idempotency key is 1 to {limits.NAME_LENGTH} characters")


def _json_copy(message: Json) -> Json:
    """A copy, checked as if it had come over HTTP, so that the caller's later changes have no effect."""
    try:
        return read_json(write_json(message))
    except (TypeError, ValueError, RecursionError) as error:
        raise SemanticError(Code.MALFORMED_MESSAGE, f"a message holds only JSON values: {error}") from None


class _BatchWriter:
    """Gathers the rows of many messages and then writes them, so a batch costs few more statements than one message.

    The snapshot must be the transaction's, and each message's check must be current under it.
    """

    def __init__(self, transaction: Transaction, snapshot: Snapshot, meanings: Meanings, inbox_limit: int) -> None:
        self._transaction = transaction
        self._snapshot = snapshot
        self._meanings = meanings
        self._inbox_limit = inbox_limit
        self._now = datetime.now(UTC)
        self._at = timestamp(self._now)
        # What the store holds, as changed by the messages gathered so far.
        self._answers: dict[tuple[str, str], tuple[str, str]] = {}
        self._depths: dict[str, int] = {}
        self._conversations: dict[str, Conversation] = {}
        # What is yet to be written.
        self._rows: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._arrivals: Counter[str] = Counter()
        self._last_messages: dict[str, int] = {}
        self._labelled: list[replay_rows.Arrival] = []

    def write(self, submissions: Sequence[Submission]) -> list[Receipt | SemanticError]:
        keys = [each.answer_key for each in submissions]
        self._read_state([each.checked for each in submissions], [key for key in keys if key])
        stored_conversations = set(self._conversations)
        results: list[Receipt | SemanticError] = []
        for submission, key in zip(submissions, keys, strict=True):
            try:
                results.append(self._post_once(submission, key) if key else self._post(submission))
            except SemanticError as error:
                results.append(error)
        self._flush(stored_conversations)
        return results

    def _read_state(self, batch: Sequence[CheckedMessage], keys: Sequence[tuple[str, str]]) -> None:
        connection = self._transaction.connection
        answers = read_among(
            connection, _FIRST_ANSWERS, senders={sender for sender, _ in keys}, keys=[key for _, key in keys]
        )
        self._answers = {(sender, key): (digest, text) for sender, key, digest, text in answers}
        self._depths = dict(read_among(connection, _DEPTHS, names={name for each in batch for name in each.gates}))
        self._conversations = states_for(connection, batch)

    def _flush(self, stored_conversations: set[str]) -> None:
        moved = []
        for id, serial in self._last_messages.items():
            row = state_columns(self._conversations[id]) | {"last_message": serial, "at": self._at}
            if id in stored_conversations:
                moved.append({"which": id, **row})
            else:
                self._rows[tables.conversations].append({"id": id, **row})
        if moved:
            write_each(self._transaction.connection, _MOVE_CONVERSATION, moved)
        self._insert(*self._rows)
        if self._labelled:
            replay_rows.close_under_labels(self._transaction, self._labelled)
        count_waiting(self._transaction, self._arrivals)
        for receiver in self._arrivals:
            self._transaction.notify(inbox_topic(receiver))

    def _insert(self, *gathered: Table) -> None:
        for table in gathered:
            if rows := self._rows.pop(table, None):
                write_each(self._transaction.connection, _INSERTS[table], rows)

    def _post_once(self, submission: Submission, key: tuple[str, str]) -> Receipt:
        # A retry need not write its keys in the same order.
        request = write_sorted_json([submission.checked.message, submission.partial])
        digest = sha256(request.encode()).hexdigest()
        if is_used := key in self._answers:
            first_digest, answer = self._answers[key]
            first = Receipt.from_json(read_stored(answer))
            if first_digest == digest:
                return first
            # Answering 202 for a message other than the stored one would lose it.
            if first.id:
                raise SemanticError(Code.KEY_REUSED, "this Idempotency-Key was used for another message; use a new one")
            # The rejection that this one replaces may be of this very batch.
            self._insert(tables.answers, tables.verdicts, tables.problems)
        receipt = self._post(submission)
        if is_used:
            replay_rows.close_under_key(self._transaction, *key, receipt)
            self._transaction.execute(delete(tables.answers).where(_ANSWERS.sender == key[0], _ANSWERS.key == key[1]))
        answer = receipt.written = write_json(receipt.to_json())
        self._answers[key] = digest, answer
        row = {"sender": key[0], "key": key[1], "digest": digest, "answer": answer, "at": self._at}
        self._rows[tables.answers].append(row)
        return receipt

    def _post(self, submission: Submission) -> Receipt:
        """Any error must be raised before a row is gathered, so that it leaves nothing behind."""
        checked, partial, conversation, receivers = submission.checked, submission.partial, None, []
        replayed = None
        if submission.replays:
            replayed = verdict_rows.require_verdict(self._transaction.connection, submission.replays)
            replay_rows.check_replayable(self._transaction.connection, replayed, checked, self._meanings)
            checked = replay_rows.with_first_cause(replayed, checked)
        if not submission.observe:
            checked = self._within_inbox_limits(checked, partial)
            # A message that was set aside made its move when it was first stored.
            if not (replayed and replayed.set_aside_from):
                checked, conversation = take_turn(checked, self._conversations, self._snapshot, self._now, partial)
            if len(passing := checked.passing()) == len(checked.verdicts) or partial:
                receivers = passing
        receipt = checked.receipt()
        if receivers:
            receipt.id = id_of(self._deliver(checked, receivers, conversation, submission.replays))
        if replayed:
            replay_rows.settle(self._transaction, replayed, checked, receipt)
        if submission.observe or receipt.status == "rejected":
            self._record_verdict(submission, receipt, replayed)
        return receipt

    def _within_inbox_limits(self, checked: CheckedMessage, partial: bool) -> CheckedMessage:
        passing = checked.passing()
        full = [name for name in passing if self._depths[name] + self._arrivals[name] >= self._inbox_limit]
        if not full or (len(passing) < len(checked.verdicts) and not partial):
            return checked
        details = {
            name: f"the inbox of {name} is full ({self._inbox_limit} unacknowledged); try later" for name in full
        }
        if not partial or full == passing:
            raise SemanticError(Code.INBOX_FULL, details[full[0]])
        return checked.rejected_for(
            {name: Problem(Code.INBOX_FULL.value, "", detail) for name, detail in details.items()}
        )

    def _deliver(
        self, checked: CheckedMessage, receivers: list[str], conversation: Conversation | None, replays: int | None
    ) -> int:
        message = checked.message
        sent, sender, expiry = write_json(message), message["sender"], expiry_of(message)
        translations = [translation_row(checked, name) for name in receivers]
        serial, id = self._transaction.next_serial(), message.get("conversation_id")
        ontology, revision = Edition.spoken_by(self._snapshot, sender)
        row = {"id": serial, "at": self._at, "sender": sender, "conversation": id, "envelope": sent}
        self._rows[tables.messages].append({**row, "replay_of": replays, "ontology": ontology, "revision": revision})
        for name, translation in zip(receivers, translations, strict=True):
            self._rows[tables.deliveries].append(
                {**translation, "message": serial, "receiver": name, "expires_at": expiry}
            )
            self._arrivals[name] += 1
        if label := verdict_rows.label_of(message):
            self._labelled.append(replay_rows.Arrival(serial, label, receivers))
        if conversation:
            self._conversations[id] = conversation
            self._last_messages[id] = serial
        return serial

    def _record_verdict(self, submission: Submission, receipt: Receipt, replayed: Row[Any] | None) -> None:
        message, sent_in = submission.checked.message, Edition(None, None)
        columns: dict[str, Any] = {"at": self._at, "observed": submission.observe, "partial": submission.partial}
        if not submission.checked.malformed:
            sent_in = Edition.spoken_by(self._snapshot, message["sender"])
            columns["label"] = None if submission.observe else verdict_rows.label_of(message)
        if replayed:
            columns |= {"at": replayed.at, "key": replayed.key, "set_aside_from": replayed.set_aside_from}
        elif submission.answer_key:
            columns["key"] = submission.key
        # A replay that fails again keeps its serial, so it is not counted twice.
        serial = replayed.id if replayed and not receipt.id else self._transaction.next_serial()
        self._rows[tables.verdicts].append(verdict_rows.verdict_row(serial, message, receipt, sent_in, **columns))
        self._rows[tables.problems] += verdict_rows.problem_rows(serial, message, receipt)
