"""Mappings as the store keeps them."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from hashlib import blake2b
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from semantic.model import Mapping, Method, Relation, Status
from semantic.store import Transaction, tables

from .names import timestamp

_COLUMNS = tables.mappings.c
_FIELDS = [field.name for field in fields(Mapping)]


def mapping_id(mapping: Mapping) -> str:
    """Made from what the mapping says, so that a stale page can never decide another one."""
    said = f"{mapping.source} {mapping.relation} {mapping.target}"
    return blake2b(said.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def read(connection: Connection, alignment: str, *, suggested: bool = False) -> tuple[Mapping, ...]:
    """An alignment's mappings, or its suggestions."""
    return _read(connection, _COLUMNS.alignment == alignment, _COLUMNS.suggested == suggested)


def read_decisions(connection: Connection, alignment: str) -> tuple[Mapping, ...]:
    by_a_person = (_COLUMNS.method == Method.MANUAL.value) | _COLUMNS.decided_by.is_not(None)
    return _read(connection, _COLUMNS.alignment == alignment, ~_COLUMNS.suggested, by_a_person)


def find(connection: Connection, alignment: str, id: str) -> Mapping | None:
    return next(iter(_read(connection, _COLUMNS.alignment == alignment, _COLUMNS.id == id)), None)


def rivals(connection: Connection, alignment: str, mapping: Mapping) -> tuple[Mapping, ...]:
    """The mappings that relate the same two terms in another way."""
    ids = [mapping_id(replace(mapping, relation=other)) for other in Relation if other != mapping.relation]
    return _read(connection, _COLUMNS.alignment == alignment, _COLUMNS.id.in_(ids), ~_COLUMNS.suggested)


def rows_of(alignment: str, mappings: Iterable[Mapping], suggestions: Iterable[Mapping] = ()) -> list[dict[str, Any]]:
    """Of two that say the same, a rejection stands, else the first."""
    rows: dict[str, dict[str, Any]] = {}
    for suggested, group in ((False, mappings), (True, suggestions)):
        for mapping in group:
            id = mapping_id(mapping)
            if id not in rows or (mapping.status == Status.REJECTED and not suggested):
                rows[id] = {**_values(mapping), "alignment": alignment, "id": id, "suggested": suggested}
    return [{**row, "position": position} for position, row in enumerate(rows.values())]


def append(transaction: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        transaction.execute(insert(tables.mappings), rows)


def clear(transaction: Transaction, alignment: str) -> None:
    transaction.execute(delete(tables.mappings).where(_COLUMNS.alignment == alignment))


def overrule(transaction: Transaction, alignment: str, decisions: Sequence[Mapping]) -> None:
    """Each pair of terms that a person has judged then says just what the person said, in the place that it had."""
    judged = {(mapping.source, mapping.target) for mapping in decisions}
    ours = _COLUMNS.alignment == alignment
    rows = transaction.execute(select(_COLUMNS.id, _COLUMNS.position, _COLUMNS.source, _COLUMNS.target).where(ours))
    beaten = {id: position for id, position, *terms in rows if tuple(terms) in judged}
    if beaten:
        removal = delete(tables.mappings).where(ours, _COLUMNS.id == bindparam("which"))
        transaction.execute(removal, [{"which": id} for id in beaten])
    append(transaction, [row | {"position": beaten.get(row["id"], -1)} for row in rows_of(alignment, decisions)])


def add(transaction: Transaction, alignment: str, mapping: Mapping) -> None:
    last = transaction.execute(select(func.max(_COLUMNS.position)).where(_COLUMNS.alignment == alignment)).scalar()
    append(transaction, [row | {"position": (last or 0) + 1} for row in rows_of(alignment, [mapping])])


def amend(transaction: Transaction, alignment: str, mappings: Sequence[Mapping], *, suggested: bool = False) -> None:
    """Updates rows in place, as the alignment's next revision. They become mappings, unless `suggested`."""
    statement = update(tables.mappings).where(_COLUMNS.alignment == alignment, _COLUMNS.id == bindparam("which"))
    transaction.execute(statement, [{**_values(m), "suggested": suggested, "which": mapping_id(m)} for m in mappings])
    next_revision(transaction, alignment)


def remove(transaction: Transaction, alignment: str, id: str) -> None:
    transaction.execute(delete(tables.mappings).where(_COLUMNS.alignment == alignment, _COLUMNS.id == id))
    next_revision(transaction, alignment)


def next_revision(transaction: Transaction, alignment: str, **changes: object) -> None:
    columns = tables.alignments.c
    statement = update(tables.alignments).where(columns.id == alignment)
    transaction.execute(statement.values(revision=columns.revision + 1, updated_at=timestamp(), **changes))
    transaction.change_catalogue()


def _values(mapping: Mapping) -> dict[str, Any]:
    values = {name: getattr(mapping, name) for name in _FIELDS}
    return values | {name: str(values[name]) for name in ("relation", "status", "method")}


def _read(connection: Connection, *conditions: ColumnElement[bool]) -> tuple[Mapping, ...]:
    query = select(*(_COLUMNS[name] for name in _FIELDS)).where(*conditions).order_by(_COLUMNS.position, _COLUMNS.id)
    return tuple(
        Mapping(source, target, Relation(relation), confidence, Status(status), tuple(evidence), *rest)
        for source, target, relation, confidence, status, evidence, *rest in connection.execute(query)
    )
