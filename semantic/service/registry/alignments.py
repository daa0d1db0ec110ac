"""Stored alignments and people's decisions on them. Each pair of ontologies has one current alignment."""

import time
from collections import abc
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from semantic._util.argcheck import expect, one_or_many
from semantic._util.phrases import ANONYMOUS
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Mapping, Ontology, Relation, Rules, Status, Temperature
from semantic.model.alignment import merge
from semantic.model.operation_rows import operation_named, rows_for_operations
from semantic.registry_responses import Action, Subject
from semantic.store import Store, Transaction, tables

from ..stored_values import not_found
from . import decision_rows, mapping_rows
from .alignment_rows import (
    ImportedAlignment,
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
from .decision_rows import RowEdit
from .entry_states import Place, RowState
from .gate_cache import GateCache
from .importing import ReviewedFile, earlier_states, imported
from .journal import Actor, Journal, Scope, journaled, named, read_entries
from .ontologies import Ontologies
from .ontology_revisions import check_unchanged
from .pair_rules import put_rules
from .routed_guesses import without_routed_guesses

_COLUMNS = tables.alignments.c
_ROWS_AT_ONCE = 5000
# A writer that waits for SQLite from another process looks again every 0.1 s at the slowest.
_PAUSE_SECONDS = 0.1


class Alignments:
    def __init__(self, store: Store, ontologies: Ontologies, options: abc.Mapping[str, Any]) -> None:
        self._store = store
        self._ontologies = ontologies
        self._options = options

    def align(self, source: str, target: str, *, by: str = ANONYMOUS, **options: Any) -> StoredAlignment:
        """Aligns the pair again, keeping people's decisions. `options` are `semantic.align`'s."""
        return self.align_then(source, target, lambda _transaction, _id: None, Actor(by), **options)

    def align_then(
        self, source: str, target: str, finish: abc.Callable[[Transaction, str], None], actor: Actor, **options: Any
    ) -> StoredAlignment:
        """As `align`. `finish` runs in the transaction that makes the new id current, and may raise to prevent that."""
        from semantic.matching import align

        ontologies, digests = self._ontologies.with_digests(source, target)
        with self._store.read() as connection:
            stood = _decisions_of(connection, source, target)
        decisions = [Alignment(tuple(stood), source, target), *options.pop("decisions", ())]
        proposed = align(*ontologies, decisions=decisions, **{**self._options, **options})
        proposed = without_routed_guesses(proposed, GateCache(self._store, self._ontologies).pair(source, target))
        # In short transactions while it is not yet current, so that dispatch is not kept waiting.
        with self._store.write() as transaction:
            id = create(transaction, source, target, proposed)
        rows = mapping_rows.rows_of(id, proposed, proposed.suggestions)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            time.sleep(_PAUSE_SECONDS if start else 0)
            with self._store.write() as transaction:
                mapping_rows.append(transaction, rows[start : start + _ROWS_AT_ONCE])
        with journaled(self._store, actor) as journal:
            check_unchanged(journal.connection, digests)
            # Read again, for what people decided or took back while the matcher ran.
            stands = _decisions_of(journal.connection, source, target)
            kept = [each for each in stands if each.source in ontologies[0] and each.target in ontologies[1]]
            taken_back = set(stood) - set(stands)
            mappings = merge((each.as_guess() if each in taken_back else each for each in proposed), kept)
            mapping_rows.change(journal.transaction, id, proposed, mappings)
            finish(journal.transaction, id)
            stored = make_current(journal.transaction, id)
            _record_aligning(journal, require_alignment(journal.connection, id), stands, kept, mappings)
            return stored

    def put(
        self,
        source: str,
        target: str,
        alignment: Alignment,
        *,
        by: str,
        overwrite: bool = False,
        reason: str | None = None,
        if_revision: int | None = None,
        rules: Rules | None = None,
        dry_run: bool = False,
        trust_names: bool = True,
    ) -> ImportedAlignment:
        """Replaces the mappings of the pair's current alignment by reviewed ones, or makes them its first.

        Unless `overwrite` or `if_revision` is given, it may not lack a stored decision, nor overturn another person's
        that it shows no sign of having seen. `rules` are stored in the same write. Without `trust_names`, `by` signs
        each new decision, whatever name it has.
        """
        actor = Actor(by, reason, if_revision, overwrite)
        return self._import((source, target), None, alignment, rules, actor, dry_run, trust_names)

    def revise(
        self,
        id: str,
        alignment: Alignment,
        *,
        by: str,
        if_revision: int | None = None,
        overwrite: bool = False,
        reason: str | None = None,
        dry_run: bool = False,
        trust_names: bool = True,
    ) -> ImportedAlignment:
        """As `put`, for one alignment, which must still be current."""
        actor = Actor(by, reason, if_revision, overwrite)
        return self._import(self.pair_of(id), id, alignment, None, actor, dry_run, trust_names)

    def decide(
        self,
        id: str,
        mapping_id: str,
        status: str,
        *,
        by: str,
        temperature: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> Mapping:
        """Records a person's decision on a mapping. Deciding on a suggestion makes it a mapping.

        To reverse another person's decision, give as `if_revision` a revision of the alignment that shows it.
        """
        with journaled(self._store, Actor(by, reason, if_revision, overwrite)) as journal:
            row = require_current(journal.connection, id)
            mapping = _require_mapping(journal.connection, id, mapping_id)
            if temperature is not None:
                mapping = replace(mapping, temperature=_one_of(Temperature, temperature))
            return _decide(journal, row, mapping.decided(_one_of(Status, status), by))

    def accept_likely(
        self,
        id: str,
        *,
        by: str,
        operations: abc.Iterable[str] | None = None,
        mapping_ids: abc.Iterable[str] | None = None,
        reason: str | None = None,
    ) -> list[Mapping]:
        """Accepts the likely rows in bulk and returns them. `operations` and `mapping_ids` narrow the choice."""
        actor = Actor(by, reason)
        self.rejudge(id, by=by)
        narrowed = self._narrowing(id, operations, mapping_ids)
        return self._change(id, actor, lambda alignment: alignment.accept_likely(by, narrowed(alignment)))

    def take_back_bulk(
        self,
        id: str,
        *,
        operations: abc.Iterable[str] | None = None,
        mapping_ids: abc.Iterable[str] | None = None,
        by: str = ANONYMOUS,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> list[Mapping]:
        """Sends the rows that were accepted in bulk back to review, and returns them."""
        narrowed, actor = self._narrowing(id, operations, mapping_ids), Actor(by, reason, if_revision, overwrite)
        return self._change(id, actor, lambda alignment: alignment.take_back_bulk(narrowed(alignment)))

    def rejudge(self, id: str, *, by: str = ANONYMOUS, **options: Any) -> list[Mapping]:
        """Runs the matcher again on the rows that an earlier release accepted without review, and returns them."""
        if not (stored := self.get(id)[1]).demoted:
            return []
        (ours, theirs), digests = self._ontologies.with_digests(*self.pair_of(id))
        from semantic.matching import rejudge

        judged = {each.terms: each for each in rejudge(stored, ours, theirs, **{**self._options, **options})}
        # Only the rows that nobody decided while the matcher ran.
        return self._change(id, Actor(by), lambda now: now.merged(judged[each.terms] for each in now.demoted), digests)

    def record(
        self,
        id: str,
        mappings: abc.Iterable[Mapping],
        forget: abc.Iterable[Mapping],
        actor: Actor,
        digests: dict[str, str],
    ) -> int:
        """Writes rows just as they are and removes others, and gives the revision. For a review, and its undo.

        `digests` are those of the ontologies that the reviewer sees.
        """
        with journaled(self._store, actor) as journal:
            check_unchanged(journal.connection, digests)
            decision_rows.amend(journal, require_current(journal.connection, id), mappings, forget)
            return int(require_current(journal.connection, id).revision)

    def set_aside(self, source: str, target: str) -> list[Mapping]:
        """The pair's decisions on terms that are gone. Each stands again when its terms return unchanged."""
        with self._store.read() as connection:
            return [each.mapping for each in decision_rows.set_aside(connection, source, target).values()]

    def demoted(self) -> list[tuple[StoredAlignment, int]]:
        """The pairs with rows that an earlier release accepted by itself and that now wait, and how many."""
        counts = ((each, len(self.get(each.id)[1].demoted)) for each in self.all() if each.counts[Status.REVIEW])
        return [(stored, count) for stored, count in counts if count]

    def _import(
        self,
        names: tuple[str, str],
        id: str | None,
        alignment: Alignment,
        rules: Rules | None,
        actor: Actor,
        dry_run: bool,
        trust_names: bool,
    ) -> ImportedAlignment:
        expect(alignment, Alignment, "alignment must be what semantic.align or load_alignment returns")
        (ours, theirs), digests = self._ontologies.with_digests(*names)
        file = ReviewedFile(alignment, ours, theirs, trust_names=trust_names)
        if rules is not None:
            Gate(ours, theirs, file.fitting, rules)
        with journaled(self._store, actor, dry_run) as journal:
            connection = journal.connection
            check_unchanged(connection, digests)
            row = require_current(connection, id) if id else current_row(connection, *names)
            _check_revision(connection, row, actor.seen_revision)
            stored = file.write(journal, row)
            if rules is not None:
                journal.actor = replace(actor, seen_revision=None)
                put_rules(journal, *names, rules)
        return imported(stored, journal)

    def _change(
        self,
        id: str,
        actor: Actor,
        changed: abc.Callable[[Alignment], Alignment],
        digests: dict[str, str] | None = None,
    ) -> list[Mapping]:
        """Applies `changed` to the stored alignment, and returns the rows that are new."""
        with journaled(self._store, actor) as journal:
            row = require_current(journal.connection, id)
            before = read_alignment(journal.connection, row)
            check_unchanged(journal.connection, digests or {})
            after = changed(before)
            old, new = set(before), set(after)
            added = [each for each in after if each not in old]
            decision_rows.amend(journal, row, added, old - new)
            if added and not journal.entries:
                decision_rows.record(journal, row, row.revision + 1, [], Action.SET)
        return added

    def _narrowing(
        self, id: str, operations: abc.Iterable[str] | None, mapping_ids: abc.Iterable[str] | None
    ) -> abc.Callable[[Alignment], list[Mapping]]:
        """Returns a filter of rows. The ontologies are read here, so that no write waits for their parsing."""
        names = None if operations is None else one_or_many(operations, str, "operations are given by name")
        ids = None if mapping_ids is None else set(one_or_many(mapping_ids, str, "mapping_ids are strings"))
        pair = [] if names is None else [self._ontologies.get(name) for name in self.pair_of(id)]

        def narrowed(alignment: Alignment) -> list[Mapping]:
            rows = alignment if names is None else rows_for_operations(alignment, pair[0], pair[1], names)
            return [each for each in rows if ids is None or mapping_rows.mapping_id(each) in ids]

        return narrowed

    def restore(self, id: str, mapping_id: str, actor: Actor, *, suggested: bool, **earlier: Any) -> Mapping:
        """Undoes a decision, given the mapping's earlier members. Deciding again would leave a name on a guess."""
        with journaled(self._store, actor) as journal:
            row = require_current(journal.connection, id)
            now = _require_mapping(journal.connection, id, mapping_id)
            mapping = replace(now, **earlier)
            states = [now, *earlier_states(journal.connection, row, [now])[mapping_id]]
            if same := [each for each in states if replace(each, **earlier) == each]:
                mapping = same[0]
            elif mapping.decided_by:
                # It never stood so, and nobody signs for another.
                mapping = mapping.decided(mapping.status, actor.by)
            place = Place.SUGGESTIONS if suggested else Place.MAPPINGS
            decision_rows.amend(journal, row, [mapping], place=place, action=Action.RESTORED)
        return mapping

    def remove_mapping(self, id: str, mapping_id: str, actor: Actor) -> None:
        with journaled(self._store, actor) as journal:
            row = require_current(journal.connection, id)
            decision_rows.amend(journal, row, [], [_require_mapping(journal.connection, id, mapping_id)])

    def add(
        self,
        id: str,
        source: str,
        target: str,
        relation: str = "=",
        *,
        by: str,
        operation: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> Mapping:
        """Accepts a mapping between two terms, given by IRI: everywhere, or in one of the source's operations."""
        (ours, theirs), digests = self._ontologies.with_digests(*self.pair_of(id))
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
        with journaled(self._store, Actor(by, reason, if_revision, overwrite)) as journal:
            row = require_current(journal.connection, id)
            check_unchanged(journal.connection, digests)
            known = mapping_rows.find(journal.connection, id, mapping_rows.mapping_id(new))
            return _decide(journal, row, (known or new).decided(Status.ACCEPTED, by))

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


def _check_revision(connection: Connection, row: Row[Any] | None, expected: int | None) -> None:
    if expected in (None, row.revision if row else 0):
        return
    if row is None:
        raise SemanticError(Code.STALE_REVISION, "the pair has no alignment yet")
    history = tables.history.c
    since = history.kind == str(Subject.MAPPING), history.revision > expected
    entries = read_entries(connection, Scope.of_pair(row.source, row.target).condition, *since)
    after = f", after {named(entries)}" if entries else ""
    raise SemanticError(Code.STALE_REVISION, f"the alignment is at revision {row.revision}{after}; read it again")


def _require_mapping(connection: Connection, id: str, mapping_id: str) -> Mapping:
    if mapping := mapping_rows.find(connection, id, mapping_id):
        return mapping
    raise not_found(Code.UNKNOWN_MAPPING, mapping_id)


def _decide(journal: Journal, row: Row[Any], mapping: Mapping) -> Mapping:
    # Two terms stand in one relation, so accepting this one rejects the others.
    rivals = mapping_rows.rivals(journal.connection, row.id, mapping) if mapping.status == Status.ACCEPTED else ()
    standing = (each for each in rivals if not (each.is_decision and each.status == Status.REJECTED))
    decision_rows.amend(
        journal, row, [mapping, *(each.decided(Status.REJECTED, journal.actor.by) for each in standing)]
    )
    return mapping


def _decisions_of(connection: Connection, source: str, target: str) -> list[Mapping]:
    if (row := current_row(connection, source, target)) is None:
        return []
    decisions = read_decisions(connection, row)
    return list(decisions if row.source == source else decisions.reversed())


def _record_aligning(
    journal: Journal, row: Row[Any], stood: list[Mapping], kept: list[Mapping], mappings: list[Mapping]
) -> None:
    """Decisions change only where a file brought some, or where an earlier release left some on terms that are gone."""
    basis = decision_rows.basis_of(journal.connection, row.source, row.target)
    edits = decision_rows.differences(Action.IMPORTED, basis, kept, mappings)
    decision_rows.guard(journal, row, edits)
    for each in set(stood) - set(kept):
        edits.append(RowEdit(Action.SET_ASIDE, RowState(each), RowState(each, place=Place.ASIDE)))
    decision_rows.record(journal, row, row.revision, edits, Action.ALIGNED)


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
