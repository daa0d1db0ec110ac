"""Blackboards: an agent writes a mark in its own vocabulary, and every other agent reads it in theirs."""

import re
from collections.abc import Callable, Iterable
from threading import Event
from time import monotonic
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select

from semantic import limits
from semantic._util.json_codec import write_json
from semantic._util.records import as_dict
from semantic._util.work_budget import one_request
from semantic.errors import Code, SemanticError
from semantic.model import Json, Verdict
from semantic.model.content import type_in, type_key_in
from semantic.responses import Board, Mark, Marks, MarkVersion, Receipt, rejected_error
from semantic.store import Store, Transaction, tables

from ..meanings import Edition, Meanings
from ..messaging.copies import size_of
from ..registry.gate_cache import GateCache, PairGate, Snapshot
from ..stored_values import (
    check_name,
    checked_content,
    cut_to_page,
    fill_page,
    id_of,
    not_found,
    read_stored,
    time_after,
    timestamp,
)
from .board_access import admit, agents_of, limit_to
from .deltas import apply_patch, has_unseen, merged, reads_alike

_ABSENT = "0"
"""The version of a key that holds no mark."""

_LOOK_FOR_EXPIRY_SECONDS = 1
_COLUMNS, _HORIZONS = tables.marks.c, tables.board_horizons.c
_CURSOR = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_AT_ONCE = 1000


class Boards:
    """Marks are dicts, just as HTTP gives them. A write with `if_version` raises `version-conflict` unless the mark
    has that version; "0" means that there must be none. Content that the gate rejects raises with its `verdict`.
    """

    def __init__(self, store: Store, gates: GateCache, meanings: Meanings) -> None:
        self._store = store
        self._gates = gates
        self._meanings = meanings

    def limit(self, board: str, agents: Iterable[str] | None) -> dict[str, Json]:
        """From now on only these agents read and write it. None opens it to all again."""
        check_name(board, "a board")
        with self._store.write() as transaction:
            limit_to(transaction, board, agents)
            transaction.notify(board_topic(board))
            return as_dict(Board(board, agents_of(transaction.connection, board)))

    def get(self, board: str) -> dict[str, Json]:
        """Its `agents`, which are None while it is open to all."""
        with self._store.read() as connection:
            return as_dict(Board(board, agents_of(connection, board)))

    def write(
        self,
        board: str,
        key: str,
        content: Json,
        *,
        agent: str,
        if_version: str | None = None,
        ttl: float | None = None,
    ) -> dict[str, Json]:
        """Replaces the whole mark. With `ttl`, it is removed after that many seconds."""
        check_name(board, "a board")
        check_name(key, "a mark")
        if (content := checked_content(content)) is None:
            raise SemanticError(Code.BAD_REQUEST, "a mark needs content; to remove one, delete it")
        expires_at = None if ttl is None else time_after(ttl, "ttl")

        def columns(_row: Row[Any] | None, snapshot: Snapshot) -> dict[str, Json]:
            return self._checked(content, snapshot.ontology_of(agent), snapshot) | {"expires_at": expires_at}

        return self._save(board, key, agent, if_version, columns, reads_mark=False)

    def update(
        self, board: str, key: str, delta: Json, *, agent: str, if_version: str | None = None, ttl: float | None = None
    ) -> dict[str, Json]:
        """Applies a JSON merge patch, in the agent's own vocabulary, to the mark as that agent reads it.

        What the delta does not touch stays exactly as its author wrote it. So does the time to live, without `ttl`.
        """
        if not isinstance(delta := checked_content(delta), dict):
            raise SemanticError(Code.BAD_REQUEST, "a delta is an object of the fields to change; null removes a field")

        def columns(row: Row[Any] | None, snapshot: Snapshot) -> dict[str, Json]:
            if row is None:
                raise not_found(Code.UNKNOWN_MARK, key)
            changed = checked_content(self._changed(row, delta, snapshot.ontology_of(agent), snapshot))
            expires_at = row.expires_at if ttl is None else time_after(ttl, "ttl")
            return self._checked(changed, row.ontology, snapshot) | {"expires_at": expires_at}

        return self._save(board, key, agent, if_version, columns, reads_mark=True)

    def delete(self, board: str, key: str, *, agent: str, if_version: str | None = None) -> None:
        """A repeat is no error."""
        with self._store.write() as transaction:
            self._gates.snapshot_at(transaction.generation).ontology_of(agent)
            if _mark_to_change(transaction.connection, board, key, agent, if_version):
                _save_mark(transaction, board, key, author=agent, content=None, expires_at=None)

    def read(self, board: str, key: str, *, agent: str) -> dict[str, Json]:
        """A mark that can't be translated for the agent has the status `rejected`, its problems and no content."""
        with self._store.read() as connection:
            admit(connection, board, agent)
            row = _live_mark(connection, board, key)
        snapshot = self._gates.snapshot()
        reader = snapshot.ontology_of(agent)
        if row is None:
            raise not_found(Code.UNKNOWN_MARK, key)
        return as_dict(self._as_read(row, reader, snapshot))

    def changes(
        self, board: str, *, agent: str, after: str = "0", limit: int = limits.BATCH_MESSAGES, wait: float = 0
    ) -> dict[str, Json]:
        """The `marks` that changed after a cursor, in order; the next `cursor`; and whether there are `more`.

        From "0" that is the whole board. A removed mark has the status `removed`. Waits up to `wait` seconds for one.
        """
        if not wait:
            return as_dict(self._changes(board, agent, after, limit))
        self._store.watch()
        changed, deadline = Event(), monotonic() + wait
        with self._store.feed.listening(board_topic(board), changed.set):
            while not (page := self._changes(board, agent, after, limit)).marks and monotonic() < deadline:
                changed.wait(min(deadline - monotonic(), _LOOK_FOR_EXPIRY_SECONDS))
                changed.clear()
        return as_dict(page)

    def _changes(self, board: str, agent: str, after: str, limit: int) -> Marks:
        expire_marks(self._store)
        with self._store.read() as connection:
            admit(connection, board, agent)
            rows, more, since, latest = _changes_after(connection, board, after, limit)
        snapshot = self._gates.snapshot()
        reader = snapshot.ontology_of(agent)
        marks = fill_page(rows, lambda row: self._as_read(row, reader, snapshot), _size_of)
        if len(marks) < len(rows):
            return Marks(marks, f"{marks[-1].version}-{id_of(since)}", True)
        return Marks(marks, f"{more}-{id_of(since)}" if more else id_of(latest), more is not None)

    def _save(
        self,
        board: str,
        key: str,
        agent: str,
        if_version: str | None,
        columns: Callable[[Row[Any] | None, Snapshot], dict[str, Json]],
        reads_mark: bool,
    ) -> dict[str, Json]:
        """Checks before the transaction, so that no other writer waits, and again if what it read has changed."""
        while True:
            snapshot = self._gates.snapshot()
            snapshot.ontology_of(agent)
            with self._store.read() as connection:
                row = _mark_to_change(connection, board, key, agent, if_version)
            with one_request():
                values = columns(row, snapshot)
            with self._store.write() as transaction:
                latest = _mark_to_change(transaction.connection, board, key, agent, if_version)
                if transaction.generation == snapshot.generation and (latest == row or not reads_mark):
                    version = _save_mark(transaction, board, key, author=agent, **values)
                    return as_dict(MarkVersion(key, version, agent, values["expires_at"]))

    def _checked(self, content: Json, ontology: str, snapshot: Snapshot) -> dict[str, Json]:
        """Validates content and returns its columns. It is stored as written, so that readers lose no digit."""
        gate = self._gates.get(snapshot, ontology, ontology)
        gate.translate(content)
        return {"ontology": ontology, "content": write_json(content), "revision": gate.revisions["source"]}

    def _changed(self, row: Row[Any], delta: dict[str, Json], writer: str, snapshot: Snapshot) -> Json:
        seen, written = self._content_for(row, writer, snapshot), read_stored(row.content)
        if type_in(apply_patch(seen, delta)) != type_in(seen) or not isinstance(seen, dict):
            raise SemanticError(
                Code.BAD_REQUEST, "a delta changes the fields of one concept; write the whole mark instead"
            )
        wanted = apply_patch(seen, delta)
        own = self._content_for(row, row.ontology, snapshot)
        written = {type_key_in(own): type_in(own)} | {
            name: value for name, value in written.items() if name != type_key_in(written)
        }
        # JSON-LD spells its keys otherwise than any reading does. A reading loses nothing where no rule drops a field.
        if has_unseen(written, own) and snapshot.version(row.ontology, row.ontology).rules is None:
            written = own
        if writer == row.ontology:
            return merged(written, seen, wanted)
        gate_back = self._gates.get(snapshot, writer, row.ontology)
        before, after = gate_back.translate(seen), gate_back.translate(wanted)
        try:
            if type_in(after) != type_in(own):
                detail = f"this goes back to {row.ontology} as {type_in(after)}, not {type_in(own)}; write it whole"
                raise SemanticError(Code.UNALIGNED_CONCEPT, detail)
            changed = merged(written, before, after)
            _check_reads_back(changed, after, self._gates.get(snapshot, row.ontology, writer), gate_back)
        except SemanticError as error:
            verdict = Verdict.rejection(
                error.code, "/type" if error.code == Code.UNALIGNED_CONCEPT else "", error.detail
            )
            raise rejected_error(gate_back.receipt(verdict), as_dict=True) from None
        return changed

    def _gate_for(self, row: Row[Any], content: Json, reader: str, snapshot: Snapshot) -> PairGate | Verdict:
        """A rejection instead, if the mark's terms or units have changed since it was written."""
        change: str | None = f"{row.ontology} has been removed"
        if row.ontology in snapshot.ontologies:
            gate = self._gates.get(snapshot, row.ontology, reader)
            now = Edition(row.ontology, gate.revisions["source"])
            if (change := self._meanings.change_in({"content": content}, Edition.of(row), now)) is None:
                return gate
        return Verdict.rejection(Code.STALE_MARK, "", f"{change}, so the mark must be written again")

    def _content_for(self, row: Row[Any], reader: str, snapshot: Snapshot) -> Json:
        content = read_stored(row.content)
        if isinstance(gate := self._gate_for(row, content, reader, snapshot), Verdict):
            raise rejected_error(Receipt(gate), as_dict=True)
        return gate.translate(content)

    def _as_read(self, row: Row[Any], reader: str, snapshot: Snapshot) -> Mark:
        version = row.key, id_of(row.version), row.author, row.expires_at
        if not _is_live(row):
            return Mark(*version, "removed", None, [])
        content = read_stored(row.content)
        gate = self._gate_for(row, content, reader, snapshot)
        verdict = gate if isinstance(gate, Verdict) else gate.check(content, "inform")
        return Mark(*version, verdict.status, verdict.content, verdict.problems)


def _check_reads_back(changed: Json, meant: Json, gate: PairGate, gate_back: PairGate) -> None:
    """What the delta's writer now reads must mean what it wrote. The two are compared in the author's vocabulary."""
    verdict = gate.check(changed, "inform")
    verdict = verdict if verdict.problems else gate_back.check(verdict.content, "inform")
    if verdict.problems or not reads_alike(verdict.content, meant):
        outcome = f"be unreadable ({verdict.problems[0]})" if verdict.problems else "read otherwise"
        detail = f"beside the rest as {gate.source.name} wrote it, this change would {outcome}; write the whole mark"
        raise SemanticError(Code.UNALIGNED_VALUE, detail)


def _size_of(mark: Mark) -> int:
    return size_of(Verdict("accepted", mark.content, problems=mark.problems))


def _mark_to_change(connection: Connection, board: str, key: str, agent: str, expected: str | None) -> Row[Any] | None:
    admit(connection, board, agent)
    row = _live_mark(connection, board, key)
    actual = id_of(row.version) if row else _ABSENT
    if expected not in (None, actual):
        state = f"is now at version {actual}" if row else "is not there"
        raise SemanticError(Code.VERSION_CONFLICT, f"the mark {state}; read it again, and retry")
    return row


def board_topic(board: str) -> str:
    return f"board/{board}"


def _is_live(row: Row[Any]) -> bool:
    return row.content is not None and (row.expires_at is None or row.expires_at > timestamp())


def _live_mark(connection: Connection, board: str, key: str) -> Row[Any] | None:
    row = connection.execute(select(tables.marks).where(_COLUMNS.board == board, _COLUMNS.key == key)).first()
    return row if row and _is_live(row) else None


def _save_mark(transaction: Transaction, board: str, key: str, **values: Any) -> str:
    """Returns the new version: the serial of this change, so that no version is ever used twice."""
    version = transaction.next_serial()
    transaction.upsert(tables.marks, {"board": board, "key": key, "version": version, "at": timestamp(), **values})
    transaction.notify(board_topic(board))
    return id_of(version)


def _changes_after(
    connection: Connection, board: str, cursor: str, limit: int
) -> tuple[list[Row[Any]], str | None, int, int]:
    """A page of changed marks, its last version if there are more, `since`, and the latest serial.

    While a reader is paging, its cursor also holds `since`: from which version on it must be told of removals.
    """
    if not (match := _CURSOR.fullmatch(cursor)):
        raise SemanticError(Code.BAD_ID, "a cursor is 0, or one that an earlier reading of the board gave")
    counters = connection.execute(select(tables.counters)).one()
    after, latest = int(match[1]), counters.serial
    since = max(after, int(match[2] or 0)) or latest
    if not _horizon(connection, board) <= since <= latest or counters.lost_after < since < counters.lost_before:
        raise SemanticError(Code.CURSOR_EXPIRED, "the changes since this cursor are not all known; read again from 0")
    wanted = (_COLUMNS.board == board) & (_COLUMNS.content.is_not(None) | (_COLUMNS.version > since))
    wanted &= _COLUMNS.version > after
    sizes = select(_COLUMNS.version, func.coalesce(func.length(_COLUMNS.content), 0)).where(wanted)
    versions, more = cut_to_page(connection.execute(sizes.order_by(_COLUMNS.version).limit(limit + 1)).all(), limit)
    page = select(tables.marks).where(wanted, _COLUMNS.version <= max(versions, default=0)).order_by(_COLUMNS.version)
    rows = list(connection.execute(page)) if versions else []
    return rows, more, since, latest


def expire_marks(store: Store) -> None:
    """Records a removal for each expired mark, so that readers who follow a cursor are told of it."""
    due = select(_COLUMNS.board, _COLUMNS.key).where(_COLUMNS.expires_at <= timestamp()).limit(_AT_ONCE)
    while store.fetch(due.limit(1)):
        with store.write() as transaction:
            for board, key in transaction.execute(due).all():
                _save_mark(transaction, board, key, content=None, expires_at=None)


def forget_removals(store: Store, before: str) -> None:
    old = _COLUMNS.content.is_(None) & (_COLUMNS.at < before)
    some = select(_COLUMNS.board, _COLUMNS.version).where(old).order_by(_COLUMNS.version).limit(_AT_ONCE)
    while store.fetch(some.limit(1)):
        with store.write() as transaction:
            for board, version in dict(transaction.execute(some).all()).items():
                horizon = max(version, _horizon(transaction.connection, board))
                transaction.upsert(tables.board_horizons, {"board": board, "version": horizon})
                forgotten = old, _COLUMNS.board == board, _COLUMNS.version <= version
                transaction.execute(delete(tables.marks).where(*forgotten))


def _horizon(connection: Connection, board: str) -> int:
    return connection.scalar(select(_HORIZONS.version).where(_HORIZONS.board == board)) or 0
