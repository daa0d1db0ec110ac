"""Mappings as the store keeps them."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from hashlib import blake2b
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from semantic.model import Mapping, Relation, Status
from semantic.store import Transaction, tables

from .names import timestamp

_COLUMNS = tables.mappings.c
_FIELDS = [field.name for field in fields(Mapping)]


def mapping_id(mapping: Mapping) -> str:
    """Made from what the mapping says, so that a stale page can never decide another one."""
    said = f"{mapping.source} {mapping.relation} {mapping.target}"
    return blake2b(said.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def read(connection: Connection, alignment: str) -> tuple[tuple[Mapping, ...], tuple[Mapping, ...]]:
    """An alignment's mappings, and its suggestions."""
    query = select(tables.mappings).where(_COLUMNS.alignment == alignment).order_by(_COLUMNS.position)
    rows = connection.execute(query).all()
    return tuple(_mapping(row) for row in rows if not row.suggested), tuple(_mapping(r) for r in rows if r.suggested)


def find(connection: Connection, alignment: str, id: str) -> Mapping | None:
    query = select(tables.mappings).where(_COLUMNS.alignment == alignment, _COLUMNS.id == id)
    row = connection.execute(query).first()
    return _mapping(row) if row else None


def rivals(connection: Connection, alignment: str, mapping: Mapping) -> list[Mapping]:
    """The mappings that relate the same two terms in another way."""
    same_terms = (_COLUMNS.source == mapping.source, _COLUMNS.target == mapping.target)
    query = select(tables.mappings).where(_COLUMNS.alignment == alignment, *same_terms, ~_COLUMNS.suggested)
    return [_mapping(row) for row in connection.execute(query) if row.relation != mapping.relation]


def write(
    transaction: Transaction, alignment: str, mappings: Iterable[Mapping], suggestions: Iterable[Mapping]
) -> None:
    """Replaces all of an alignment's rows. Of two that say the same, a rejection stands, else the first."""
    rows: dict[str, dict[str, Any]] = {}
    for suggested, group in ((False, mappings), (True, suggestions)):
        for mapping in group:
            id = mapping_id(mapping)
            if id not in rows or (mapping.status == Status.REJECTED and not suggested):
                rows[id] = {**_values(mapping), "alignment": alignment, "id": id, "suggested": suggested}
    transaction.execute(delete(tables.mappings).where(_COLUMNS.alignment == alignment))
    if rows:
        placed = [{**row, "position": position} for position, row in enumerate(rows.values())]
        transaction.execute(insert(tables.mappings), placed)


def add(transaction: Transaction, alignment: str, mapping: Mapping) -> None:
    last = transaction.execute(select(func.max(_COLUMNS.position)).where(_COLUMNS.alignment == alignment)).scalar()
    place = {"alignment": alignment, "id": mapping_id(mapping), "position": (last or 0) + 1, "suggested": False}
    transaction.execute(insert(tables.mappings), {**_values(mapping), **place})


def amend(transaction: Transaction, alignment: str, mappings: Sequence[Mapping]) -> None:
    """Updates rows in place, as the alignment's next revision. A suggestion among them becomes a mapping."""
    statement = update(tables.mappings).where(_COLUMNS.alignment == alignment, _COLUMNS.id == bindparam("which"))
    transaction.execute(statement, [{**_values(m), "suggested": False, "which": mapping_id(m)} for m in mappings])
    next_revision(transaction, alignment)


def next_revision(transaction: Transaction, alignment: str, **changes: object) -> None:
    columns = tables.alignments.c
    statement = update(tables.alignments).where(columns.id == alignment)
    transaction.execute(statement.values(revision=columns.revision + 1, updated_at=timestamp(), **changes))
    transaction.change_catalogue()


def _values(mapping: Mapping) -> dict[str, Any]:
    values = {name: getattr(mapping, name) for name in _FIELDS}
    return values | {name: str(values[name]) for name in ("relation", "status", "method")}


def _mapping(row: Row[Any]) -> Mapping:
    values = {name: getattr(row, name) for name in _FIELDS}
    typed = {"relation": Relation(row.relation), "status": Status(row.status), "evidence": tuple(row.evidence)}
    return Mapping(**values | typed)
