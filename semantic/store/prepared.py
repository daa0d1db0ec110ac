"""Runs the statements of the busiest paths, whose values SQLAlchemy takes longer to bind than the database to use.

A statement here is a constant, in which every value is a parameter. It is compiled once, and its columns' types still
convert each value.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import Connection, Dialect, Insert, Select, Update
from sqlalchemy.sql.compiler import SQLCompiler

_Query: TypeAlias = Select[*tuple[Any, ...]]
_Converter: TypeAlias = Callable[[Any], Any] | None

_LONGEST_PADDED = 1024


class _Plan(NamedTuple):
    sql: str
    encoders: Sequence[tuple[str, _Converter]]
    """By the parameter's name, in the order of the statement."""
    decoders: Sequence[_Converter]


def write_each(connection: Connection, statement: Insert | Update, rows: Sequence[Mapping[str, Any]]) -> None:
    """Runs it once for each row. There is at least one, and all have the same keys."""
    plan = _plan(connection.dialect, statement, tuple(rows[0]), ())
    columns = [_converted(map(itemgetter(name), rows), encode) for name, encode in plan.encoders]
    connection.exec_driver_sql(plan.sql, list(zip(*columns, strict=True)))


def read_among(connection: Connection, query: _Query, **choices: Collection[Any]) -> list[tuple[Any, ...]]:
    """The rows of a query whose parameters, if it has any, are the lists of an `IN`."""
    if not all(choices.values()):
        return []
    padded = {name: _padded([*values]) for name, values in choices.items()}
    plan = _plan(connection.dialect, query, tuple(padded), tuple(map(len, padded.values())))
    values = [each for name, encode in plan.encoders for each in _converted(padded[name], encode)]
    rows = connection.exec_driver_sql(plan.sql, tuple(values)).all()
    return list(zip(*map(_converted, zip(*rows, strict=True), plan.decoders), strict=True))


def _padded(values: list[Any]) -> list[Any]:
    """Each length needs a statement of its own, so a short list grows to a power of two."""
    length = min(1 << (len(values) - 1).bit_length(), _LONGEST_PADDED)
    return values + values[-1:] * (length - len(values))


def _converted(values: Iterable[Any], convert: _Converter) -> Iterable[Any]:
    return map(convert, values) if convert else values


@lru_cache(maxsize=200)
def _plan(
    dialect: Dialect, statement: Insert | Update | _Query, names: tuple[str, ...], lengths: tuple[int, ...]
) -> _Plan:
    # psycopg takes values by position too, though SQLAlchemy gives them by name.
    by_position = dialect if dialect.positional else type(dialect)(paramstyle="format")  # type: ignore[call-arg]
    compiled = statement.compile(dialect=by_position, column_keys=names)
    assert isinstance(compiled, SQLCompiler) and compiled.positiontup is not None
    kinds = [(name, compiled.binds[name].type.dialect_impl(dialect)) for name in compiled.positiontup]
    encoders = [(name, kind.bind_processor(dialect)) for name, kind in kinds]
    if not isinstance(statement, Select):
        return _Plan(compiled.string, encoders, [])
    expanded = compiled.construct_expanded_state({name: [None] * n for name, n in zip(names, lengths, strict=True)})
    decoders = [each.type.dialect_impl(dialect).result_processor(dialect, None) for each in statement.selected_columns]
    return _Plan(expanded.statement, encoders, decoders)
