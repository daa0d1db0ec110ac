"""Stored alignments and people's decisions on them. Each pair of ontologies has one current alignment."""

import time
from collections import abc
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, or_, select

from semantic._util.argcheck import one_or_many
from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Mapping, Ontology, Relation, Status, Temperature
from semantic.model.alignment import lost_decisions, merge
from semantic.model.operation_rows import operation_named, rows_for_operations
from semantic.store import Store, Transaction, tables

from ..stored_values import not_found, timestamp
from . import mapping_rows
from .alignment_rows import (
    StoredAlignment,
    create,
    current_row,
    make_current,
    read_alignment,
    read_current,
    read_decisions,
    require_alignment,
    require_current,
    summary_of,
)
from .mapping_rows import mapping_id
from .ontologies import Ontologies, require_ontology

_COLUMNS = tables.alignments.c
_ROWS_AT_ONCE = 5000
# A writer that waits for SQLite from another process looks again every 0.1 s at the slowest.
_PAUSE_SECONDS = 0.1


class Alignments:
    def __init__(self, store: Store, ontologies: Ontologies, options: abc.Mapping[str, Any]) -> None:
        self._store = store
        self._ontologies = ontologies
        self._options = options

    def align(self, source: str, target: str, **options: Any) -> StoredAlignment:
        """Aligns the pair again, keeping people's decisions. `options` are `semantic.align`'s."""
        return self.align_then(source, target, lambda _transaction, _id: None, **options)

    def align_then(
        self, source: str, target: str, finish: abc.Callable[[Transaction, str], None], **options: Any
    ) -> StoredAlignment:
        """As `align`. `finish` runs in the transaction that makes the new id current, and may raise to prevent that."""
        from semantic.matching import align

        ontologies, digests = self._pair(source, target)
        with self._store.read() as connection:
            decisions = [*_decisions_near(connection, *ontologies), *options.pop("decisions", ())]
        proposed = align(*ontologies, decisions=decisions, **{**self._options, **options})
        # In short transactions while it is not yet current, so that dispatch is not kept waiting.
        with self._store.write() as transaction:
            id = create(transaction, source, target, proposed)
        rows = mapping_rows.rows_of(id, proposed, proposed.suggestions)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            time.sleep(_PAUSE_SECONDS if start else 0)
            with self._store.write() as transaction:
                mapping_rows.append(transaction, rows[start : start + _ROWS_AT_ONCE])
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            # Read again, for what people decided while the matcher ran.
            if earlier := current_row(transaction.connection, source, target):
                kept = read_decisions(transaction.connection, earlier)
                kept = (kept if earlier.source == source else kept.reversed()).between(*ontologies)
                mapping_rows.change(transaction, id, proposed, merge(proposed, kept))
            finish(transaction, id)
            return make_current(transaction, id)

    def put(
        self, source: str, target: str, alignment: Alignment, *, by: str, overwrite: bool = False
    ) -> StoredAlignment:
        """Replaces the mappings of the pair's current alignment by reviewed ones, or makes them its first.

        It may replace a stored decision by another, but may not omit one unless `overwrite`.
        """
        ontologies, digests = self._pair(source, target)
        reviewed = alignment.fitted(*ontologies)
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            if row := current_row(transaction.connection, source, target):
                turned = reviewed if row.source == source else reviewed.reversed()
                return _revise(transaction, row, turned, by, overwrite)
            id = create(transaction, source, target, reviewed)
            rows = mapping_rows.rows_of(id, signed(reviewed, Alignment(), by), reviewed.suggestions)
            mapping_rows.append(transaction, rows)
            return make_current(transaction, id)

    def revise(
        self, id: str, alignment: Alignment, *, by: str, if_revision: int | None = None, overwrite: bool = False
    ) -> StoredAlignment:
        """As `put`, for one alignment, which must still be current. Giving `if_revision` implies `overwrite`."""
        ontologies, digests = self._pair(*self.pair_of(id))
        reviewed = alignment.fitted(*ontologies)
        with self._store.write() as transaction:
            _check_unchanged(transaction.connection, digests)
            row = require_current(transaction.connection, id)
            if if_revision not in (None, row.revision):
                raise SemanticError(Code.STALE_REVISION, f"the alignment is at revision {row.revision}; read it again")
            return _revise(transaction, row, reviewed, by, overwrite or if_revision is not None)

    def decide(self, id: str, mapping_id: str, status: str, *, by: str, temperature: str | None = None) -> Mapping:
        """Records a person's decision on a mapping. Deciding on a suggestion makes it a mapping."""
        with self._store.write() as transaction:
            mapping = _require_mapping(transaction.connection, id, mapping_id)
            if temperature is not None:
                mapping = replace(mapping, temperature=_one_of(Temperature, temperature))
            return _decide(transaction, id, mapping.decided(_one_of(Status, status), by))

    def accept_likely(
        self,
        id: str,
        *,
        by: str,
        operations: abc.Iterable[str] | None = None,
        mapping_ids: abc.Iterable[str] | None = None,
    ) -> list[Mapping]:
        """Accepts the likely rows in bulk and returns them. `operations` and `mapping_ids` narrow the choice."""
        self.rejudge(id)
        narrowed = self._narrowing(id, operations, mapping_ids)
        return self._change(id, lambda alignment: alignment.accept_likely(by, narrowed(alignment)))

    def take_back_bulk(
        self, id: str, *, operations: abc.Iterable[str] | None = None, mapping_ids: abc.Iterable[str] | None = None
    ) -> list[Mapping]:
        """Sends the rows that were accepted in bulk back to review, and returns them."""
        narrowed = self._narrowing(id, operations, mapping_ids)
        return self._change(id, lambda alignment: alignment.take_back_bulk(narrowed(alignment)))

    def rejudge(self, id: str, **options: Any) -> list[Mapping]:
        """Runs the matcher again on the rows that an earlier release accepted without review, and returns them."""
        if not (stored := self.get(id)[1]).demoted:
            return []
        (ours, theirs), digests = self._pair(*self.pair_of(id))
        from semantic.matching import rejudge

        judged = {each.terms: each for each in rejudge(stored, ours, theirs, **{**self._options, **options})}
        # Only the rows that nobody decided while the matcher ran.
        return self._change(id, lambda now: now.merged(judged[each.terms] for each in now.demoted), digests)

    def record(self, id: str, mappings: abc.Iterable[Mapping], forget: abc.Iterable[Mapping] = ()) -> None:
        """Writes rows just as they are and removes others, in one revision. For a review, and its undo."""
        with self._store.write() as transaction:
            require_current(transaction.connection, id)
            mapping_rows.amend(transaction, id, list(mappings), forget)

    def demoted(self) -> list[tuple[StoredAlignment, int]]:
        """The pairs with rows that an earlier release accepted by itself and that now wait, and how many."""
        counts = ((each, len(self.get(each.id)[1].demoted)) for each in self.all() if each.counts[Status.REVIEW])
        return [(stored, count) for stored, count in counts if count]

    def _change(
        self, id: str, changed: abc.Callable[[Alignment], Alignment], digests: dict[str, str] | None = None
    ) -> list[Mapping]:
        """Applies `changed` to the stored alignment, and returns the rows that are new."""
        with self._store.write() as transaction:
            before = read_alignment(transaction.connection, require_current(transaction.connection, id))
            _check_unchanged(transaction.connection, digests or {})
            after = changed(before)
            if mapping_rows.change(transaction, id, before, after):
                mapping_rows.next_revision(transaction, id)
        unchanged = set(before)
        return [each for each in after if each not in unchanged]

    def _narrowing(
        self, id: str, operations: abc.Iterable[str] | None, mapping_ids: abc.Iterable[str] | None
    ) -> abc.Callable[[Alignment], list[Mapping]]:
        """Returns a filter of rows. The ontologies are read here, so that no write waits for their parsing."""
        names = None if operations is None else one_or_many(operations, str, "operations are given by name")
        ids = None if mapping_ids is None else set(one_or_many(mapping_ids, str, "mapping_ids are texts"))
        pair = [] if names is None else [self._ontologies.get(name) for name in self.pair_of(id)]

        def narrowed(alignment: Alignment) -> list[Mapping]:
            rows = alignment if names is None else rows_for_operations(alignment, pair[0], pair[1], names)
            return [each for each in rows if ids is None or mapping_rows.mapping_id(each) in ids]

        return narrowed

    def restore(self, id: str, mapping_id: str, *, suggested: bool, **earlier: Any) -> Mapping:
        """Undoes a decision, given the mapping's earlier members. Deciding again would leave a name on a guess."""
        with self._store.write() as transaction:
            mapping = replace(_require_mapping(transaction.connection, id, mapping_id), **earlier)
            mapping_rows.amend(transaction, id, [mapping], suggested=suggested)
        return mapping

    def remove_mapping(self, id: str, mapping_id: str) -> None:
        with self._store.write() as transaction:
            mapping_rows.amend(transaction, id, [], [_require_mapping(transaction.connection, id, mapping_id)])

    def add(
        self, id: str, source: str, target: str, relation: str = "=", *, by: str, operation: str | None = None
    ) -> Mapping:
        """Accepts a mapping between two terms, given by IRI: everywhere, or in one of the source's operations."""
        (ours, theirs), digests = self._pair(*self.pair_of(id))
        new = Mapping(
            source,
            target,
            _one_of(Relation, relation),
            source_label=_label(ours, source),
            target_label=_label(theirs, target),
            operation=None if operation is None else operation_named(ours, operation).iri,
        )
        if _kinds(ours, source).isdisjoint(_kinds(theirs, target)):
            raise SemanticError(
                Code.BAD_MAPPING, "a concept maps to a concept, a field to a field and a value to a value"
            )
        with self._store.write() as transaction:
            require_current(transaction.connection, id)
            _check_unchanged(transaction.connection, digests)
            known = mapping_rows.find(transaction.connection, id, mapping_rows.mapping_id(new))
            return _decide(transaction, id, (known or new).decided(Status.ACCEPTED, by))

    def current(self, source: str, target: str) -> Alignment | None:
        """The pair's alignment, reversed if necessary to lead from `source` to `target`."""
        with self._store.read() as connection:
            return read_current(connection, source, target)

    def get(self, id: str) -> tuple[StoredAlignment, Alignment]:
        with self._store.read() as connection:
            row = require_alignment(connection, id)
            return summary_of(connection, row), read_alignment(connection, row)

    def pair_of(self, id: str) -> tuple[str, str]:
        """The source and target of an alignment, which must still be current."""
        with self._store.read() as connection:
            row = require_current(connection, id)
        return row.source, row.target

    def all(self) -> list[StoredAlignment]:
        """Each pair's current alignment, the latest first."""
        with self._store.read() as connection:
            query = select(tables.alignments).where(_COLUMNS.current).order_by(_COLUMNS.updated_at.desc())
            return [summary_of(connection, row) for row in connection.execute(query).all()]

    def _pair(self, *names: str) -> tuple[list[Ontology], dict[str, str]]:
        """The ontologies, and their digests for `_check_unchanged`."""
        with self._store.read() as connection:
            digests = {name: require_ontology(connection, name).digest for name in names}
            return [self._ontologies.read(connection, name) for name in names], digests


def _revise(transaction: Transaction, row: Row[Any], reviewed: Alignment, by: str, overwrite: bool) -> StoredAlignment:
    stored = read_alignment(transaction.connection, row)
    if not overwrite and (lost := lost_decisions(stored, reviewed)):
        cause = f"it would undo {counted(len(lost), 'stored decision')} that it lacks, as on {lost[0].source}"
        fix = "start from `semantic export` or `align -o`, or pass --overwrite (over HTTP, ?overwrite=true)"
        raise SemanticError(Code.WOULD_OVERWRITE, f"{cause}; {fix}", reviewed.file)
    rows = mapping_rows.rows_of(row.id, signed(reviewed, stored, by), (*reviewed.suggestions, *stored.suggestions))
    mapping_rows.clear(transaction, row.id)
    mapping_rows.append(transaction, rows)
    mapping_rows.next_revision(transaction, row.id, warnings=reviewed.warnings)
    return summary_of(transaction.connection, require_alignment(transaction.connection, row.id))


def _require_mapping(connection: Connection, id: str, mapping_id: str) -> Mapping:
    require_current(connection, id)
    if mapping := mapping_rows.find(connection, id, mapping_id):
        return mapping
    raise not_found(Code.UNKNOWN_MAPPING, mapping_id)


def _decide(transaction: Transaction, id: str, mapping: Mapping) -> Mapping:
    # Two terms stand in one relation, so accepting this one rejects the others.
    rivals = mapping_rows.rivals(transaction.connection, id, mapping) if mapping.status == Status.ACCEPTED else []
    beaten = [rival.decided(Status.REJECTED, mapping.decided_by or "") for rival in rivals]
    mapping_rows.amend(transaction, id, [mapping, *beaten])
    return mapping


def _decisions_near(connection: Connection, source: Ontology, target: Ontology) -> list[Alignment]:
    """The decisions on this pair, and those that lead from either side to a third ontology."""
    names = {source.name, target.name}
    near = or_(_COLUMNS.source.in_(names), _COLUMNS.target.in_(names))
    rows = connection.execute(select(tables.alignments).where(_COLUMNS.current, near)).all()
    found = (read_decisions(connection, row) for row in rows)
    # A third ontology with the same terms, such as another version, would pass its decisions off as this pair's.
    return [
        each
        for each in found
        if each and ({each.source_name, each.target_name} == names or not each.between(source, target))
    ]


def _check_unchanged(connection: Connection, digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        if require_ontology(connection, name).digest != digest:
            raise SemanticError(
                Code.ONTOLOGY_CHANGED, f"{name} was replaced meanwhile, so nothing was stored; try again"
            )


def _label(ontology: Ontology, iri: str) -> str:
    if iri not in ontology:
        raise SemanticError(Code.BAD_MAPPING, f"{ontology.name} has no term {iri[:200]!r}")
    term = ontology.concepts.get(iri) or ontology.properties.get(iri)
    return term.name if term else ""


def _kinds(ontology: Ontology, iri: str) -> set[str]:
    """OWL lets one IRI be both a class and a property."""
    terms = {"concept": ontology.concepts.keys(), "field": ontology.properties.keys()}
    return {kind for kind, iris in terms.items() if iri in iris} or {"value"}


def _one_of(choices: Any, value: str) -> Any:
    try:
        return choices(value)
    except ValueError:
        detail = f"a mapping's {choices.__name__.lower()} is one of {', '.join(choices)}, not {value[:60]!r}"
        raise SemanticError(Code.BAD_MAPPING, detail) from None


def signed(reviewed: Alignment, stored: Alignment, by: str) -> tuple[Mapping, ...]:
    """A reviewed file's mappings, with the reviewer and time on each decision. A guess stays a guess."""
    before = {mapping_id(mapping): mapping for mapping in stored}
    return tuple(_signed(mapping, before.get(mapping_id(mapping)), by) for mapping in reviewed)


def _signed(mapping: Mapping, before: Mapping | None, by: str) -> Mapping:
    if not mapping.is_decision:
        return mapping
    if before and before.is_decision and before.status == mapping.status:
        mapping = replace(mapping, in_bulk=before.in_bulk)
        return replace(mapping, method=before.method, decided_by=before.decided_by, decided_at=before.decided_at)
    # An edited row still carries the name of whoever decided it last.
    if mapping.decided_by and not (before and before.decided_by == mapping.decided_by):
        return replace(mapping, decided_at=mapping.decided_at or timestamp())
    return mapping.decided(mapping.status, by, in_bulk=mapping.is_bulk_acceptance)
