"""Changes to an alignment's rows, each written together with its entry in the history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, exists, select

from semantic.model import Json, Mapping
from semantic.ontology.changes import TermChange
from semantic.registry_responses import Action, Subject
from semantic.store import tables

from . import mapping_rows
from .entry_states import Basis, Place, RowState
from .journal import Edit, Journal, Scope, entries_on, named, read_entries, seen_from
from .mapping_rows import mapping_id


@dataclass(frozen=True, slots=True)
class RowEdit:
    """Its mappings lead the way the stored alignment does."""

    action: Action
    before: RowState | None
    after: RowState | None
    terms: Sequence[TermChange] = ()


def basis_of(connection: Connection, *names: str) -> Basis:
    columns = tables.ontologies.c
    return dict(connection.execute(select(columns.name, columns.revision).where(columns.name.in_(names))).all())


def held(connection: Connection, row: Row[Any], ids: Sequence[str]) -> dict[str, RowState]:
    """By id, those of an alignment's mappings and suggestions."""
    basis = basis_of(connection, row.source, row.target)
    return {
        mapping_id(mapping): RowState(mapping, basis, Place.SUGGESTIONS if suggested else Place.MAPPINGS)
        for mapping, suggested in mapping_rows.find_all(connection, row.id, ids)
    }


def set_aside(connection: Connection, source: str, target: str) -> dict[str, RowState]:
    """By id, a pair's decisions on terms that are gone."""
    columns, later = tables.history.c, tables.history.alias().c
    same_row = later.source == columns.source, later.target == columns.target, later.subject == columns.subject
    is_latest = ~exists().where(*same_row, later.kind == columns.kind, later.id > columns.id)
    pair = Scope.of_pair(source, target).condition
    entries = read_entries(connection, pair, columns.action == str(Action.SET_ASIDE), is_latest)
    turned = (seen_from(source, entry) for entry in reversed(entries))
    return {entry.subject: RowState.from_json(entry.after) for entry in turned}


def amend(
    journal: Journal,
    row: Row[Any],
    mappings: Iterable[Mapping],
    forget: Iterable[Mapping] = (),
    *,
    place: Place = Place.MAPPINGS,
    action: Action = Action.SET,
) -> None:
    """Writes rows just as they are and removes others, as the alignment's next revision."""
    basis = basis_of(journal.connection, row.source, row.target)
    after: dict[str, RowState | None] = dict.fromkeys(map(mapping_id, forget))
    after |= {mapping_id(mapping): RowState(mapping, basis, place) for mapping in mappings}
    before = held(journal.connection, row, list(after))
    edits = [RowEdit(action, before.get(id), state) for id, state in after.items() if state != before.get(id)]
    guard(journal, row, edits)
    _guard_changed_terms(journal, row, edits)
    apply(journal, row, edits)


def _guard_changed_terms(journal: Journal, row: Row[Any], edits: Sequence[RowEdit]) -> None:
    """One who says that they read the alignment before a term changed has decided on the old term."""
    if (seen := journal.actor.seen_revision) is None or seen >= row.revision or journal.actor.overwrite:
        return
    scope, subjects = Scope.of_pair(row.source, row.target), [each.subject for each in _entered(row, edits)]
    entries = (
        each for own in entries_on(journal.connection, scope, Subject.MAPPING, subjects).values() for each in own
    )
    if found := [each for each in entries if each.action == Action.REOPENED and each.revision > seen]:
        journal.refuse_unseen(f"you have not seen {named(found)}", row.revision)


def guard(journal: Journal, row: Row[Any], edits: Iterable[RowEdit]) -> None:
    journal.guard(Scope.of_pair(row.source, row.target), Subject.MAPPING, row.revision, _entered(row, edits))


def apply(journal: Journal, row: Row[Any], edits: Sequence[RowEdit]) -> None:
    if not edits:
        return
    transaction = journal.transaction
    after = [edit.after for edit in edits if edit.after]
    gone = [
        edit.before.mapping for edit in edits if edit.before and (not edit.after or edit.after.place == Place.ASIDE)
    ]
    mapping_rows.put(transaction, row.id, [each.mapping for each in after if each.place == Place.MAPPINGS], gone)
    if suggestions := [each.mapping for each in after if each.place == Place.SUGGESTIONS]:
        mapping_rows.put(transaction, row.id, suggestions, suggested=True)
    mapping_rows.next_revision(transaction, row.id)
    record(journal, row, row.revision + 1, edits)


def record(
    journal: Journal, row: Row[Any], revision: int, edits: Iterable[RowEdit], whole: Action | None = None
) -> None:
    """Only appends the entries. `whole` adds one for the alignment itself, whose guesses have none of their own."""
    scope = Scope.of_pair(row.source, row.target)
    journal.append(scope, Subject.MAPPING, revision, _entered(row, edits), row.source)
    if whole:
        journal.append(scope, Subject.ALIGNMENT, revision, [Edit(whole, "", None, {"id": row.id})])


def differences(action: Action, basis: Basis, before: Iterable[Mapping], after: Iterable[Mapping]) -> list[RowEdit]:
    """Between two whole alignments, leaving out rows whose evidence alone differs."""
    old, new = ({mapping_id(each): each for each in rows} for rows in (before, after))
    return [
        RowEdit(action, _state(old.get(id), basis), _state(new.get(id), basis))
        for id in old | new
        if _decided(old.get(id)) != _decided(new.get(id))
    ]


def _state(mapping: Mapping | None, basis: Basis) -> RowState | None:
    return RowState(mapping, basis) if mapping else None


def _decided(mapping: Mapping | None) -> object:
    if mapping is None or not mapping.is_decision:
        return None
    return mapping.status, mapping.temperature, mapping.decided_by, mapping.is_bulk_acceptance


def _as_json(state: RowState | None, is_turned: bool) -> Json:
    return state and (state.reversed() if is_turned else state).to_json()


def _entered(row: Row[Any], edits: Iterable[RowEdit]) -> list[Edit]:
    is_turned = Scope.of_pair(row.source, row.target).source != row.source
    entered = []
    for edit in edits:
        states = edit.before, edit.after
        if any(each and each.mapping.is_decision for each in states):
            before, after = (_as_json(each, is_turned) for each in states)
            entered.append(Edit(edit.action, (after or before)["id"], before, after, edit.terms))
    return entered
