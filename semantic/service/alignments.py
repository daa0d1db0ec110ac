"""Alignments, of which each pair of ontologies has one that is current, and people's decisions on them."""

from collections import abc
from dataclasses import dataclass, replace
from secrets import token_hex
from typing import Any

from sqlalchemy import Connection, Row, and_, func, insert, or_, select, update

from semantic.errors import SemanticError
from semantic.model import Alignment, Mapping, Ontology, Relation, Status
from semantic.store import Store, Transaction, tables

from . import mapping_rows
from .decisions import decided, decisions_in, overruled, signed
from .names import timestamp, unknown
from .ontologies import Ontologies, require_ontology

_COLUMNS = tables.alignments.c


@dataclass(frozen=True, slots=True)
class StoredAlignment:
    id: str
    source: str
    target: str
    revision: int
    current: bool
    updated_at: str
    counts: dict[str, int]
    """Its mappings, by status."""


class Alignments:
    def __init__(self, store: Store, ontologies: Ontologies, options: abc.Mapping[str, Any]) -> None:
        self._store = store
        self._ontologies = ontologies
        self._options = options

    def align(self, source: str, target: str, **options: Any) -> StoredAlignment:
        """Makes the pair's current alignment anew, keeping people's decisions. `options` are `semantic.align`'s."""
        from semantic.matching import align

        with self._store.read() as connection:
            ontologies, digests = self._pair(connection, source, target)
            decisions = [*_decisions_near(connection, source, target), *options.pop("decisions", ())]
        proposed = align(*ontologies, decisions=decisions, **{**self._options, **options})
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            # Read again, for what people decided while the matcher ran.
            earlier = read_current(transaction.connection, source, target) or Alignment()
            kept = decisions_in(earlier).between(*ontologies)
            return _make_current(transaction, source, target, overruled(proposed, kept))

    def put(self, source: str, target: str, alignment: Alignment, *, by: str) -> StoredAlignment:
        """Replaces the mappings of the pair's current alignment by reviewed ones, or makes them its first."""
        with self._store.read() as connection:
            ontologies, digests = self._pair(connection, source, target)
        reviewed = _fitted(alignment, *ontologies)
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            if row := current_row(transaction.connection, source, target):
                return _revise(transaction, row, reviewed if row.source == source else reviewed.reversed(), by)
            first = replace(reviewed, mappings=signed(reviewed, Alignment(), by))
            return _make_current(transaction, source, target, first)

    def revise(self, id: str, alignment: Alignment, *, by: str, if_revision: int | None = None) -> StoredAlignment:
        """Replaces the mappings of one alignment, which must still be current."""
        with self._store.read() as connection:
            row = require_current(connection, id)
            ontologies, digests = self._pair(connection, row.source, row.target)
        reviewed = _fitted(alignment, *ontologies)
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            row = require_current(transaction.connection, id)
            if if_revision not in (None, row.revision):
                raise SemanticError("stale-revision", f"the alignment is at revision {row.revision}; read it again")
            return _revise(transaction, row, reviewed, by)

    def decide(self, id: str, mapping_id: str, status: str, *, by: str) -> Mapping:
        """A person's word on a mapping, or on a suggestion, which thereby becomes one."""
        with self._store.write() as transaction:
            require_current(transaction.connection, id)
            mapping = mapping_rows.find(transaction.connection, id, mapping_id)
            if mapping is None:
                raise unknown("mapping", mapping_id)
            return _decide(transaction, id, decided(mapping, _one_of(Status, status), by))

    def add(self, id: str, source: str, target: str, relation: str = "=", *, by: str) -> Mapping:
        """Accepts a mapping between two terms, given by IRI, whether or not the matcher thought of it."""
        with self._store.read() as connection:
            row = require_current(connection, id)
            (ours, theirs), digests = self._pair(connection, row.source, row.target)
        new = Mapping(
            source,
            target,
            _one_of(Relation, relation),
            source_label=_label(ours, source),
            target_label=_label(theirs, target),
        )
        if (source in ours.concepts) != (target in theirs.concepts) and (source in ours.properties) != (
            target in theirs.properties
        ):
            raise SemanticError("bad-mapping", "a concept maps to a concept, a field to a field and a value to a value")
        with self._store.write() as transaction:
            require_current(transaction.connection, id)
            _check_unchanged(transaction.connection, digests)
            known = mapping_rows.find(transaction.connection, id, mapping_rows.mapping_id(new))
            if known is None:
                mapping_rows.add(transaction, id, new)
            return _decide(transaction, id, decided(known or new, Status.ACCEPTED, by))

    def current(self, source: str, target: str) -> Alignment | None:
        """The pair's alignment, turned to lead from `source` to `target`."""
        with self._store.read() as connection:
            return read_current(connection, source, target)

    def get(self, id: str) -> tuple[StoredAlignment, Alignment]:
        with self._store.read() as connection:
            row = _row(connection, id)
            return _stored(connection, row), _read(connection, row)

    def pair_of(self, id: str) -> tuple[str, str]:
        """The source and target of an alignment, which must still be current."""
        with self._store.read() as connection:
            row = require_current(connection, id)
        return row.source, row.target

    def all(self) -> list[StoredAlignment]:
        """The current ones, the latest first."""
        with self._store.read() as connection:
            query = select(tables.alignments).where(_COLUMNS.current).order_by(_COLUMNS.updated_at.desc())
            return [_stored(connection, row) for row in connection.execute(query).all()]

    def _pair(self, connection: Connection, source: str, target: str) -> tuple[list[Ontology], dict[str, str]]:
        (ours, our_digest), (theirs, their_digest) = (self._ontologies._read(connection, n) for n in (source, target))
        return [ours, theirs], {source: our_digest, target: their_digest}


def current_row(connection: Connection, source: str, target: str) -> Row[Any] | None:
    either_way = (and_(_COLUMNS.source == a, _COLUMNS.target == b) for a, b in ((source, target), (target, source)))
    return connection.execute(select(tables.alignments).where(_COLUMNS.current, or_(*either_way))).first()


def read_current(connection: Connection, source: str, target: str) -> Alignment | None:
    if (row := current_row(connection, source, target)) is None:
        return None
    alignment = _read(connection, row)
    return alignment if row.source == source else alignment.reversed()


def require_current(connection: Connection, id: str) -> Row[Any]:
    row = _row(connection, id)
    if not row.current:
        later = current_row(connection, row.source, row.target)
        raise SemanticError("superseded", f"the pair has been aligned again; use {later and later.id} instead")
    return row


def _row(connection: Connection, id: str) -> Row[Any]:
    if row := connection.execute(select(tables.alignments).where(_COLUMNS.id == id)).first():
        return row
    raise unknown("alignment", id)


def _read(connection: Connection, row: Row[Any]) -> Alignment:
    mappings, suggestions = mapping_rows.read(connection, row.id)
    return Alignment(mappings, row.source, row.target, suggestions, tuple(row.warnings))


def _stored(connection: Connection, row: Row[Any]) -> StoredAlignment:
    columns = tables.mappings.c
    query = select(columns.status, func.count()).where(columns.alignment == row.id, ~columns.suggested)
    found = dict(connection.execute(query.group_by(columns.status)).all())
    counts = {status.value: found.get(status, 0) for status in Status}
    return StoredAlignment(row.id, row.source, row.target, row.revision, row.current, row.updated_at, counts)


def _make_current(transaction: Transaction, source: str, target: str, alignment: Alignment) -> StoredAlignment:
    if earlier := current_row(transaction.connection, source, target):
        transaction.execute(update(tables.alignments).where(_COLUMNS.id == earlier.id).values(current=False))
    id = token_hex(8)
    row = {"id": id, "source": source, "target": target, "revision": 1, "current": True}
    transaction.execute(insert(tables.alignments), {**row, "warnings": alignment.warnings, "updated_at": timestamp()})
    mapping_rows.write(transaction, id, alignment, alignment.suggestions)
    transaction.change_catalogue()
    return _stored(transaction.connection, _row(transaction.connection, id))


def _revise(transaction: Transaction, row: Row[Any], reviewed: Alignment, by: str) -> StoredAlignment:
    stored = _read(transaction.connection, row)
    mapping_rows.write(transaction, row.id, signed(reviewed, stored, by), (*reviewed.suggestions, *stored.suggestions))
    mapping_rows.next_revision(transaction, row.id, warnings=reviewed.warnings)
    return _stored(transaction.connection, _row(transaction.connection, row.id))


def _decide(transaction: Transaction, id: str, mapping: Mapping) -> Mapping:
    # Two terms stand in one relation, so accepting this one rejects the others.
    rivals = mapping_rows.rivals(transaction.connection, id, mapping) if mapping.status == Status.ACCEPTED else []
    beaten = [decided(rival, Status.REJECTED, mapping.decided_by or "") for rival in rivals]
    mapping_rows.amend(transaction, id, [mapping, *beaten])
    return mapping


def _decisions_near(connection: Connection, source: str, target: str) -> list[Alignment]:
    """Those on this pair, and those that lead from either side to a third ontology."""
    names = (source, target)
    near = or_(_COLUMNS.source.in_(names), _COLUMNS.target.in_(names))
    rows = connection.execute(select(tables.alignments).where(_COLUMNS.current, near)).all()
    return [decisions for row in rows if (decisions := decisions_in(_read(connection, row)))]


def _check_unchanged(connection: Connection, digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        if require_ontology(connection, name).digest != digest:
            raise SemanticError("ontology-changed", f"{name} was replaced meanwhile, so nothing was stored; try again")


def _fitted(alignment: Alignment, source: Ontology, target: Ontology) -> Alignment:
    fitting = alignment.between(source, target)
    strays, pair = len(alignment) - len(fitting), f"between {source.name} and {target.name}"
    if strays > 0 and not fitting:
        raise SemanticError("bad-alignment", f"none of its {strays} mappings is {pair}; is it for another pair?")
    left_out = (f"{strays} of {len(alignment)} mappings are left out: they are not {pair}",) if strays > 0 else ()
    return replace(fitting, warnings=(*fitting.warnings, *left_out))


def _label(ontology: Ontology, iri: str) -> str:
    if iri not in ontology:
        raise SemanticError("bad-mapping", f"{ontology.name} has no term {iri[:200]!r}")
    term = ontology.concepts.get(iri) or ontology.properties.get(iri)
    return term.name if term else ""


def _one_of(choices: Any, value: str) -> Any:
    try:
        return choices(value)
    except ValueError:
        detail = f"a mapping's {choices.__name__.lower()} is one of {', '.join(choices)}, not {value[:60]!r}"
        raise SemanticError("bad-mapping", detail) from None
