"""Blackboards as they are stored. A mark's version is the serial of its last change, so none is ever used twice."""

import re
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from semantic.errors import Code, SemanticError
from semantic.store import Store, Transaction, tables

from ..stored_values import cut_to_page, id_of, timestamp

_COLUMNS, _HORIZONS = tables.marks.c, tables.board_horizons.c
_CURSOR = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_AT_ONCE = 1000


def board_topic(board: str) -> str:
    return f"board/{board}"


def is_live(row: Row[Any]) -> bool:
    return row.content is not None and (row.expires_at is None or row.expires_at > timestamp())


def live_mark(connection: Connection, board: str, key: str) -> Row[Any] | None:
    row = connection.execute(select(tables.marks).where(_one(board, key))).first()
    return row if row and is_live(row) else None


def save(transaction: Transaction, board: str, key: str, **values: Any) -> str:
    """Gives the new version."""
    values |= {"version": transaction.next_serial(), "at": timestamp()}
    if not transaction.execute(update(tables.marks).where(_one(board, key)), values).rowcount:
        transaction.execute(insert(tables.marks), {"board": board, "key": key, **values})
    transaction.signal(board_topic(board))
    return id_of(values["version"])


def changes_after(connection: Connection, board: str, cursor: str, limit: int) -> tuple[list[Row[Any]], str, bool]:
    """A page of changed marks, the next cursor, and whether there are more.

    While a reader is paging, its cursor also says from which version on it needs to be told of removals.
    """
    if not (match := _CURSOR.fullmatch(cursor)):
        raise SemanticError(Code.BAD_ID, "a cursor is 0, or one that an earlier reading of the board gave")
    latest = connection.execute(select(tables.counters.c.serial)).scalar_one()
    after = int(match[1])
    since = max(after, int(match[2] or 0)) or latest
    if not (connection.scalar(select(_HORIZONS.version).where(_HORIZONS.board == board)) or 0) <= since <= latest:
        raise SemanticError(Code.CURSOR_EXPIRED, "the changes since this cursor are not all known; read again from 0")
    wanted = (_COLUMNS.board == board) & (_COLUMNS.content.is_not(None) | (_COLUMNS.version > since))
    wanted &= _COLUMNS.version > after
    sizes = select(_COLUMNS.version, func.coalesce(func.length(_COLUMNS.content), 0)).where(wanted)
    versions, more = cut_to_page(connection.execute(sizes.order_by(_COLUMNS.version).limit(limit + 1)).all(), limit)
    page = select(tables.marks).where(wanted, _COLUMNS.version <= max(versions, default=0)).order_by(_COLUMNS.version)
    rows = list(connection.execute(page)) if versions else []
    return rows, f"{more}-{id_of(since)}" if more else id_of(latest), more is not None


def expire_marks(store: Store) -> None:
    """Makes a removal of each mark whose time is up, so that those who follow a cursor hear of it."""
    due = select(_COLUMNS.board, _COLUMNS.key).where(_COLUMNS.expires_at <= timestamp()).limit(_AT_ONCE)
    while _any(store, due):
        with store.write() as transaction:
            for board, key in transaction.execute(due).all():
                save(transaction, board, key, content=None, expires_at=None)


def forget_removals(store: Store, before: str) -> None:
    old = _COLUMNS.content.is_(None) & (_COLUMNS.at < before)
    some = select(_COLUMNS.board, _COLUMNS.version).where(old).order_by(_COLUMNS.version).limit(_AT_ONCE)
    while _any(store, some):
        with store.write() as transaction:
            for board, version in dict(transaction.execute(some).all()).items():
                horizon = transaction.execute(
                    delete(tables.board_horizons).where(_HORIZONS.board == board).returning(_HORIZONS.version)
                ).scalar()
                transaction.execute(
                    insert(tables.board_horizons), {"board": board, "version": max(version, horizon or 0)}
                )
                transaction.execute(
                    delete(tables.marks).where(old, _COLUMNS.board == board, _COLUMNS.version <= version)
                )


def _any(store: Store, query: Any) -> bool:
    with store.read() as connection:
        return connection.execute(query.limit(1)).first() is not None


def _one(board: str, key: str) -> ColumnElement[bool]:
    return (_COLUMNS.board == board) & (_COLUMNS.key == key)
