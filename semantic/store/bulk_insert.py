"""Inserts many rows at once. SQLAlchemy takes longer to bind a row's values than the database takes to store them."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Table


def insert_all(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Every row has the keys of the first."""
    sql, encoders = _plan(connection.dialect, table, tuple(rows[0]))
    columns = []
    for name, encode in encoders.items():
        values = map(itemgetter(name), rows)
        columns.append(map(encode, values) if encode else values)
    connection.exec_driver_sql(sql, list(zip(*columns, strict=True)))


@lru_cache(maxsize=100)
def _plan(dialect: Dialect, table: Table, names: tuple[str, ...]) -> tuple[str, dict[str, Callable[[Any], Any] | None]]:
    """The statement, and what each column's type does to a value for the driver."""
    quote, mark = dialect.identifier_preparer.quote, "?" if dialect.paramstyle == "qmark" else "%s"
    sql = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) VALUES ({', '.join([mark] * len(names))})"
    return sql, {name: table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names}
