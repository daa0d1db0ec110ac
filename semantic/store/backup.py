"""Copies a whole store to a file and back. The file is itself a SQLite store, so migrations keep it readable."""

import os
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Table, insert, select, update

from semantic.errors import Code, SemanticError

from . import tables
from .database import Store, Transaction

_CONTENT = [table for table in tables.metadata.sorted_tables if table is not tables.counters]
_SQLITE_HEADER = b"SQLite format 3\0"


def export_store(store: Store, path: str | os.PathLike[str]) -> dict[str, int]:
    """Writes a consistent copy of a store, which may be in use. Returns the number of rows in each table."""
    if Path(path).exists():
        raise SemanticError(Code.UNWRITABLE_FILE, "this file exists; export to a new one", os.fspath(path))
    try:
        # Beside its final place, so that the file appears whole or not at all.
        with TemporaryDirectory(dir=Path(path).parent) as folder:
            with closing(Store(Path(folder, "export.db"))) as copy:
                counts = _copy(store, copy, restoring=False)
            Path(copy.location).rename(path)
    except OSError as error:
        raise SemanticError(Code.UNWRITABLE_FILE, f"it can't be written: {error.strerror}", os.fspath(path)) from None
    return counts


def import_store(store: Store, path: str | os.PathLike[str]) -> dict[str, int]:
    """Fills an empty store from an export, all or nothing. Returns the number of rows in each table."""
    name = os.fspath(path)
    with TemporaryDirectory() as folder:
        # An export from an older release is migrated, and that must not change the user's file.
        scratch = Path(folder, "import.db")
        _copy_file(name, scratch)
        try:
            with closing(Store(scratch)) as exported:
                return _copy(exported, store, restoring=True)
        except SemanticError as error:
            raise SemanticError(error.code, error.detail, name if error.file == str(scratch) else error.file) from None


def _copy_file(name: str, scratch: Path) -> None:
    try:
        shutil.copyfile(name, scratch)
    except OSError as error:
        raise SemanticError(Code.UNREADABLE_FILE, f"it can't be read: {error.strerror or error}", name) from None
    with scratch.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
            raise SemanticError(Code.BAD_STORE, "this was not written by `semantic store export`", name)
    if Path(f"{name}-wal").exists():
        detail = "this store is in use or was not closed, so the file is not all of it; export it first"
        raise SemanticError(Code.BAD_STORE, detail, name)


def _copy(source: Store, target: Store, *, restoring: bool) -> dict[str, int]:
    with source.read() as connection, target.write() as transaction:
        if any(transaction.execute(select(table).limit(1)).first() for table in _CONTENT):
            raise SemanticError(Code.STORE_NOT_EMPTY, "this store is not empty; import into a new one", target.label)
        counters = connection.execute(select(tables.counters)).one()
        transaction.serial = counters.serial
        kept = {name: getattr(counters, name) for name in ("swept", "lost_after", "lost_before")}
        if restoring:
            # The store may have gone on after the export.
            kept |= {"lost_after": counters.lost_after or counters.serial, "lost_before": transaction.next_serial()}
        transaction.execute(update(tables.counters), kept)
        transaction.change_registry()
        return {table.name: _copy_table(table, connection, transaction) for table in _CONTENT}


def _copy_table(table: Table, connection: Connection, transaction: Transaction) -> int:
    count = 0
    rows_at_once = 1 if table in (tables.ontology_files, tables.earlier_files) else 200
    for rows in connection.execute(select(table).execution_options(yield_per=rows_at_once)).mappings().partitions():
        transaction.execute(insert(table), [dict(row) for row in rows])
        count += len(rows)
    return count
