"""Mappings as the store keeps them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from hashlib import blake2b
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from semantic.model import Mapping, Relation, Status, Temperature
from semantic.store import Transaction, tables

from ..stored_values import timestamp

_COLUMNS = tables.mappings.c
_FIELDS = [field.name for field in fields(Mapping) if field.name in _COLUMNS]
_IDS_AT_ONCE = 5000


def mapping_id(mapping: Mapping) -> str:
    """A mapping's id in a hub and over HTTP. It hashes the terms and relation, so a stale page can't hit another."""
    said = f"{mapping.source} {mapping.relation} {mapping.target}"
    said += f" in {mapping.operation}" if mapping.operation else ""
    return blake2b(said.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def read(connection: Connection, alignment: str, *, suggested: bool = False) -> tuple[Mapping, ...]:
    """An alignment's mappings, or its suggestions."""
    return _read(connection, _COLUMNS.alignment == alignment, _COLUMNS.suggested == suggested)


def find(connection: Connection, alignment: str, id: str) -> Mapping | None:
    return next(iter(_read(connection, _COLUMNS.alignment == alignment, _COLUMNS.id == id)), None)


def find_all(connection: Connection, alignment: str, ids: Sequence[str]) -> Iterator[tuple[Mapping, bool]]:
    """Each with whether it is a suggestion."""
    for start in range(0, len(ids), _IDS_AT_ONCE):
        these = _COLUMNS.alignment == alignment, _COLUMNS.id.in_(ids[start : start + _IDS_AT_ONCE])
        for row in connection.execute(select(tables.mappings).where(*these)).mappings().all():
            yield mapping_from(row), row["suggested"]


def rivals(connection: Connection, alignment: str, mapping: Mapping) -> tuple[Mapping, ...]:
    """The mappings that relate the same two terms in another way."""
    ids = [mapping_id(replace(mapping, relation=other)) for other in Relation if other != mapping.relation]
    return _read(connection, _COLUMNS.alignment == alignment, _COLUMNS.id.in_(ids), ~_COLUMNS.suggested)


def rows_of(alignment: str, mappings: Iterable[Mapping], suggestions: Iterable[Mapping] = ()) -> list[dict[str, Any]]:
    """Of two mappings with the same id, a rejected one is kept, otherwise the first."""
    rows: dict[str, dict[str, Any]] = {}
    for suggested, group in ((False, mappings), (True, suggestions)):
        for mapping in group:
            id = mapping_id(mapping)
            if id not in rows or (mapping.status == Status.REJECTED and not suggested):
                rows[id] = {**values_of(mapping), "alignment": alignment, "id": id, "suggested": suggested}
    return [{**row, "position": position} for position, row in enumerate(rows.values())]


def append(transaction: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        transaction.execute(insert(tables.mappings), rows)


def clear(transaction: Transaction, alignment: str) -> None:
    transaction.execute(delete(tables.mappings).where(_COLUMNS.alignment == alignment))


def put(
    transaction: Transaction,
    alignment: str,
    mappings: Sequence[Mapping],
    forget: Iterable[Mapping] = (),
    *,
    suggested: bool = False,
) -> None:
    """Writes rows unchanged, each at its old position or else last. They are mappings unless `suggested`."""
    ours = _COLUMNS.alignment == alignment
    rows = rows_of(alignment, (), mappings) if suggested else rows_of(alignment, mappings)
    ids = [*(row["id"] for row in rows), *map(mapping_id, forget)]
    last = transaction.execute(select(func.max(_COLUMNS.position)).where(ours)).scalar() or 0
    positions: dict[str, int] = {}
    for start in range(0, len(ids), _IDS_AT_ONCE):
        these = ours, _COLUMNS.id.in_(ids[start : start + _IDS_AT_ONCE])
        found = transaction.execute(select(_COLUMNS.id, _COLUMNS.position).where(*these))
        positions |= {row.id: row.position for row in found}
        transaction.execute(delete(tables.mappings).where(*these))
    append(transaction, [row | {"position": positions.get(row["id"], last + 1 + row["position"])} for row in rows])


def change(transaction: Transaction, alignment: str, before: Iterable[Mapping], after: Iterable[Mapping]) -> bool:
    """Writes only the rows that differ, and says whether there were any."""
    old, new = dict.fromkeys(before), dict.fromkeys(after)
    added, removed = [each for each in new if each not in old], [each for each in old if each not in new]
    put(transaction, alignment, added, removed)
    return bool(added or removed)


def next_revision(transaction: Transaction, alignment: str, **changes: object) -> None:
    columns = tables.alignments.c
    statement = update(tables.alignments).where(columns.id == alignment)
    transaction.execute(statement.values({"revision": columns.revision + 1, "updated_at": timestamp(), **changes}))
    transaction.change_registry()


def values_of(mapping: Mapping) -> dict[str, Any]:
    values = {name: getattr(mapping, name) for name in _FIELDS}
    texts = {name: str(values[name]) for name in ("relation", "status", "method")}
    return (
        values
        | texts
        | {"evidence": list(mapping.evidence), "temperature": mapping.temperature and str(mapping.temperature)}
    )


def mapping_from(values: Any) -> Mapping:
    return _mapping(**{name: values[name] for name in _FIELDS})


def _read(connection: Connection, *conditions: ColumnElement[bool]) -> tuple[Mapping, ...]:
    query = select(*(_COLUMNS[name] for name in _FIELDS)).where(*conditions).order_by(_COLUMNS.position, _COLUMNS.id)
    return tuple(_mapping(**row) for row in connection.execute(query).mappings())


def _mapping(relation: str, status: str, evidence: list[str], temperature: str | None, **rest: Any) -> Mapping:
    return Mapping(
        relation=Relation(relation),
        status=Status(status),
        evidence=tuple(evidence),
        temperature=Temperature(temperature) if temperature else None,
        **rest,
    )
