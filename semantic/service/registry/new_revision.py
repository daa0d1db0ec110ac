"""Writes a new revision of an ontology, or its removal, with all that this does to the pairs that use it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Row, Table, delete, or_, select

from semantic._util.phrases import counted
from semantic.model import Json, Status
from semantic.ontology.changes import Version
from semantic.registry_responses import Action, Subject, VersionChanges
from semantic.store import tables

from . import decision_rows, mapping_rows
from .carry_over import CarryOver
from .comparisons import Comparisons
from .decision_rows import RowEdit, basis_of
from .entry_states import RowState
from .journal import Edit, Journal, Scope
from .ontology_revisions import LoadedOntologies, Sources, add_revision, current_ontology, retire, sources_of
from .rule_rows import StoredRules, carried_rules, write_rules


class NewRevision:
    """Make it in a reading transaction: it does all the slow comparing then, so that the write is short."""

    def __init__(
        self,
        connection: Connection,
        loaded: LoadedOntologies,
        row: Row[Any] | None,
        sources: tuple[Sources | None, Sources],
        version: Version,
        summary: dict[str, Any],
    ) -> None:
        self.ontology, self._loaded, self._summary = version.ontology, loaded, summary
        self._name, self._row, (self._old, self._new) = version.ontology.name, row, sources
        self.comparisons = Comparisons(loaded, (self._new.digest, version))
        self._comparison = self.comparisons.since(connection, self._name, row.revision) if row else None
        for alignment in _alignments(connection, self._name):
            for state in decision_rows.set_aside(connection, alignment.source, alignment.target).values():
                for name in (alignment.source, alignment.target):
                    self.comparisons.since(connection, name, state.basis.get(name))
        for rules in _rules(connection, self._name):
            carried_rules(connection, self.comparisons, rules, basis_of(connection, rules.source, rules.target))

    def is_overtaken(self, connection: Connection) -> bool:
        """Whether another revision was stored since this one was made."""
        return current_ontology(connection, self._name) != self._row

    def write(self, journal: Journal) -> list[str]:
        """Returns warnings for the user."""
        row, scope = self._row, Scope(self._name)
        if row and row.digest == self._new.digest:
            return []
        edits = dict(self._edits())
        for kind, each in edits.items():
            # A vendor's new file is expected to replace the last, whoever stored that.
            if kind != Subject.ONTOLOGY or journal.actor.seen_entry is not None:
                journal.guard(scope, kind, row.revision if row else 0, each)
        if row:
            retire(journal.transaction, row)
        revision = add_revision(journal.transaction, self._name, self._new, self._summary)
        if not journal.dry_run:
            self._loaded.remember(self._new.digest, self.ontology)
        edits[Subject.ONTOLOGY] = [
            replace(edit, after=edit.after | {"revision": revision}) for edit in edits[Subject.ONTOLOGY]
        ]
        for kind, each in edits.items():
            journal.append(scope, kind, revision, each)
        return [*self._notes_on_sources(), *self._follow(journal, row.revision)] if row else []

    def changes(self, journal: Journal) -> VersionChanges:
        affected = [entry for entry in journal.entries if entry.kind != Subject.ONTOLOGY]
        changes = VersionChanges(entries=affected, dry_run=journal.dry_run, refusal=journal.refusal)
        if (found := self._comparison) is None:
            return changes
        moved = {*found.renamed, *found.renamed.values()}
        added, removed, changed = (
            [found.describe(iri) for iri in iris if iri not in moved]
            for iris in (found.added, found.removed, found.changed)
        )
        renamed = [found.describe(*iris) for iris in found.renamed.items()]
        return replace(changes, added=added, removed=removed, changed=changed, renamed=renamed)

    def _edits(self) -> Iterator[tuple[Subject, list[Edit]]]:
        old, new, found = self._old or Sources((), {}, []), self._new, self._comparison
        before = _files_state(self._row.revision, old) if self._row else None
        counts = {what: len(getattr(found, what, ())) for what in ("added", "removed", "renamed", "changed")}
        counts |= {what: counts[what] - counts["renamed"] for what in ("added", "removed")}
        edit = Edit(Action.SET, self._name, before, _files_state(0, new) | counts)
        yield Subject.ONTOLOGY, [edit] if old.file_digests != new.file_digests else []
        yield Subject.UNIT, _by_key(*({key: {"unit": unit} for key, unit in each.units.items()} for each in (old, new)))
        yield Subject.WAIVER, _by_key(*({name: {"waived": True} for name in each.waivers} for each in (old, new)))

    def _follow(self, journal: Journal, earlier: int) -> Iterator[str]:
        connection, counts = journal.connection, Counter[Action]()
        for row in _alignments(connection, self._name):
            carry = CarryOver(connection, self.comparisons, row)
            edits = carry.after_new_version(carry.basis | {self._name: earlier})
            decision_rows.apply(journal, row, edits)
            counts.update(edit.action for edit in edits if _is_news(edit))
        if count := counts[Action.SET_ASIDE]:
            yield f"{counted(count, 'decision')} on removed terms will apply again if the terms return"
        if count := counts[Action.OFFERED]:
            yield f"renamed terms are offered {counted(count, 'earlier decision')}, for review"
        for rules in _rules(connection, self._name):
            basis = basis_of(connection, rules.source, rules.target)
            before = basis | {self._name: earlier}
            carried = carried_rules(connection, self.comparisons, rules, before)
            write_rules(
                journal, rules, carried, Action.REOPENED if carried.waiting else Action.RETURNED, (before, basis)
            )
            if concepts := ", ".join(each["concept"] for each in carried.waiting):
                yield f"the rules from {rules.source} to {rules.target} for {concepts} are suspended, as terms changed"
        if count := counts[Action.REOPENED]:
            yield f"{count} of its accepted mappings went back to review, since their terms changed"

    def _notes_on_sources(self) -> Iterator[str]:
        kept = {file.name for file in self._new.files[1:]}
        if self._old and (dropped := [file.name for file in self._old.files[1:] if file.name not in kept]):
            yield f"it no longer imports {', '.join(dropped)}"
        for change in map(self._comparison.describe, self._comparison.changed) if self._comparison else ():
            before, after = change.before or {}, change.after or {}
            if "corrected unit" in after and before.get("unit") != after.get("unit"):
                declared = f"{change.name} now declares {after.get('unit', 'no unit')}"
                yield f"{declared}, but its correction to {after['corrected unit']} stays; check that it still holds"


def remove_ontology(journal: Journal, row: Row[Any]) -> None:
    connection, name = journal.connection, row.name
    for alignment in _alignments(connection, name):
        basis = basis_of(connection, alignment.source, alignment.target)
        states = [RowState(each, basis) for each in mapping_rows.read(connection, alignment.id)]
        states += decision_rows.set_aside(connection, alignment.source, alignment.target).values()
        edits = [RowEdit(Action.SET, state, None) for state in states]
        decision_rows.record(journal, alignment, alignment.revision + 1, edits)
    for rules in _rules(connection, name):
        basis = basis_of(connection, rules.source, rules.target)
        write_rules(journal, rules, replace(rules, text="", waiting=[]), Action.SET, (basis, basis))
    edit = Edit(Action.SET, name, _files_state(row.revision, sources_of(connection, row)), None)
    journal.append(Scope(name), Subject.ONTOLOGY, row.revision, [edit])
    alignments = select(tables.alignments.c.id).where(_involves(tables.alignments, name))
    connection.execute(delete(tables.mappings).where(tables.mappings.c.alignment.in_(alignments)))
    for table in (tables.alignments, tables.rules):
        connection.execute(delete(table).where(_involves(table, name)))
    retire(journal.transaction, row)


def _is_news(edit: RowEdit) -> bool:
    """Of the rows whose terms changed, only those that acted until now."""
    return edit.action != Action.REOPENED or bool(edit.before and edit.before.mapping.status == Status.ACCEPTED)


def _involves(table: Table, name: str) -> Any:
    return or_(table.c.source == name, table.c.target == name)


def _alignments(connection: Connection, name: str) -> Sequence[Row[Any]]:
    query = select(tables.alignments).where(tables.alignments.c.current, _involves(tables.alignments, name))
    return connection.execute(query).all()


def _rules(connection: Connection, name: str) -> list[StoredRules]:
    query = select(tables.rules).where(_involves(tables.rules, name), tables.rules.c.text != "")
    return [StoredRules(**row._asdict()) for row in connection.execute(query)]


def _files_state(revision: int, sources: Sources) -> dict[str, Json]:
    digest = sha256(" ".join(sources.file_digests).encode()).hexdigest()
    return {"revision": revision, "files": [file.name for file in sources.files], "digest": digest}


def _by_key(old: dict[str, Json], new: dict[str, Json]) -> list[Edit]:
    return [Edit(Action.SET, key, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]
