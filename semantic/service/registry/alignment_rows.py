"""Alignments as the store keeps them, inside the caller's transaction."""

from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from sqlalchemy import Connection, Row, and_, func, insert, or_, select, update

from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Status
from semantic.registry_responses import HistoryEntry, Subject
from semantic.store import Transaction, tables

from ..stored_values import require_row, timestamp
from . import mapping_rows
from .journal import Scope, latest_revision

_COLUMNS = tables.alignments.c


@dataclass(frozen=True, slots=True)
class StoredAlignment:
    """An alignment in the store, without its mappings."""

    id: str
    source: str
    target: str
    revision: int
    current: bool
    updated_at: str
    counts: dict[str, int] = field(metadata={"description": "The number of its mappings, by status."})


@dataclass(frozen=True, slots=True)
class ImportedAlignment(StoredAlignment):
    """The result of an import."""

    changes: list[HistoryEntry] = field(metadata={"description": "What it did to decisions and rules, or would do."})
    dry_run: bool
    refusal: str | None = field(metadata={"description": "In a dry run, why the real one would be refused."})


def current_row(connection: Connection, source: str, target: str) -> Row[Any] | None:
    either_way = (and_(_COLUMNS.source == a, _COLUMNS.target == b) for a, b in ((source, target), (target, source)))
    return connection.execute(select(tables.alignments).where(_COLUMNS.current, or_(*either_way))).first()


def read_current(connection: Connection, source: str, target: str) -> Alignment | None:
    if (row := current_row(connection, source, target)) is None:
        return None
    alignment = read_alignment(connection, row)
    return alignment if row.source == source else alignment.reversed()


def require_current(connection: Connection, id: str) -> Row[Any]:
    row = require_alignment(connection, id)
    if not row.current:
        later = current_row(connection, row.source, row.target)
        raise SemanticError(Code.SUPERSEDED, f"the pair has been aligned again; use {later and later.id} instead")
    return row


def require_alignment(connection: Connection, id: str) -> Row[Any]:
    return require_row(connection, _COLUMNS.id, id, Code.UNKNOWN_ALIGNMENT)


def read_alignment(connection: Connection, row: Row[Any]) -> Alignment:
    mappings, suggestions = (mapping_rows.read(connection, row.id, suggested=which) for which in (False, True))
    return Alignment(mappings, row.source, row.target, suggestions, tuple(row.warnings))


def read_decisions(connection: Connection, row: Row[Any]) -> Alignment:
    return Alignment(tuple(Alignment(mapping_rows.read(connection, row.id)).decisions), row.source, row.target)


def summary_of(connection: Connection, row: Row[Any]) -> StoredAlignment:
    columns = tables.mappings.c
    query = select(columns.status, func.count()).where(columns.alignment == row.id, ~columns.suggested)
    found = dict(connection.execute(query.group_by(columns.status)).all())
    counts = {status.value: found.get(status, 0) for status in Status}
    return StoredAlignment(row.id, row.source, row.target, row.revision, row.current, row.updated_at, counts)


def create(transaction: Transaction, source: str, target: str, alignment: Alignment) -> str:
    id = token_hex(8)
    revision = _next_revision(transaction.connection, source, target)
    row = {"id": id, "source": source, "target": target, "revision": revision, "current": False}
    transaction.execute(insert(tables.alignments), {**row, "warnings": alignment.warnings, "updated_at": timestamp()})
    return id


def _next_revision(connection: Connection, source: str, target: str) -> int:
    """Revisions run on from one of a pair's alignments to the next, so that an old one never passes for the latest."""
    if earlier := current_row(connection, source, target):
        return int(earlier.revision) + 1
    return latest_revision(connection, Scope.of_pair(source, target), Subject.MAPPING, Subject.ALIGNMENT) + 1


def make_current(transaction: Transaction, id: str) -> StoredAlignment:
    row = require_alignment(transaction.connection, id)
    earlier = current_row(transaction.connection, row.source, row.target)
    if earlier:
        mapping_rows.next_revision(transaction, id, revision=earlier.revision + 1)
    both = update(tables.alignments).where(_COLUMNS.id.in_([id, earlier.id if earlier else id]))
    transaction.execute(both.values(current=_COLUMNS.id == id, updated_at=timestamp()))
    transaction.change_registry()
    return summary_of(transaction.connection, require_alignment(transaction.connection, id))
