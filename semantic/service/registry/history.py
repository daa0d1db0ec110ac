"""Reads the history, and restores what stood earlier. A restoration is a new entry: nothing is ever rewritten."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, and_, or_

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.phrases import ANONYMOUS
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Json
from semantic.registry_responses import Action, HistoryEntry, Subject, Written
from semantic.responses import Restoring
from semantic.store import Store, tables

from ..stored_values import not_found
from . import decision_rows
from .alignment_rows import create, current_row, make_current, require_alignment
from .carry_over import CarryOver
from .comparisons import Comparisons
from .decision_rows import RowEdit, basis_of
from .entry_states import Place, RowState
from .journal import Actor, Journal, Scope, journaled, latest_id, read_entries, seen_from
from .ontologies import Ontologies
from .ontology_revisions import Sources, require_ontology, sources_of
from .rule_rows import carried_rules, read_stored_rules, write_rules

_COLUMNS = tables.history.c
_OF_AN_ONTOLOGY = (Subject.ONTOLOGY, Subject.UNIT, Subject.WAIVER)
_LARGEST_ID = 2**63 - 1


class _Wanted(NamedTuple):
    """The state that an entry's subject is to have again."""

    entry: HistoryEntry
    state: Json


class History:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies

    def read(
        self,
        source: str,
        target: str | None = None,
        *,
        mapping_id: str | None = None,
        before: int | None = None,
        after: int | None = None,
        limit: int = limits.HISTORY_PAGE,
    ) -> list[HistoryEntry]:
        """The latest first: an ontology's entries, a pair's with those of its two ontologies, or one mapping's.

        A mapping leads from `source` to `target`, and `mapping_id` is its id in either direction.
        """
        expect(limit, int, "a limit is a number")
        scopes = {Scope(source)} if target is None else {Scope.of_pair(source, target), Scope(source), Scope(target)}
        conditions = [or_(*(scope.condition for scope in scopes))]
        if mapping_id is not None:
            either_way = or_(_COLUMNS.subject == mapping_id, _COLUMNS.reversed_subject == mapping_id)
            conditions += [and_(_COLUMNS.kind == str(Subject.MAPPING), either_way)]
        conditions += [] if before is None else [_COLUMNS.id < _checked(before)]
        conditions += [] if after is None else [_COLUMNS.id > _checked(after)]
        with self._store.read() as connection:
            entries = read_entries(connection, *conditions, limit=max(limit, 0))
            for name in filter(None, (source, target)) if not entries else ():
                if not read_entries(connection, Scope(name).condition, limit=1):
                    require_ontology(connection, name)
        return [seen_from(source, entry) for entry in entries]

    def latest(self) -> int:
        """The id of the latest entry, or 0."""
        with self._store.read() as connection:
            return latest_id(connection)

    def get(self, id: int) -> HistoryEntry:
        with self._store.read() as connection:
            if found := read_entries(connection, _COLUMNS.id == _checked(id)):
                return found[0]
        raise not_found(Code.UNKNOWN_ENTRY, str(id))

    def restore(
        self,
        id: int,
        how: Restoring = "entry",
        *,
        by: str = ANONYMOUS,
        reason: str | None = None,
        seen: int | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> Written:
        """Brings back an earlier state, and gives the entries that this makes.

        `entry` puts the entry's subject as the entry left it. `undo` puts all that the entry's write changed as it
        was before. `pair` puts all of the pair's decisions and rules as that write left them. `seen` is the latest
        entry that was read: what others did after it, or after this write, is not undone.
        """
        entry = self.get(id)
        with self._store.read() as connection:
            write = read_entries(connection, _COLUMNS.id >= entry.write, _COLUMNS.write == entry.write)
            wanted = _wanted(connection, entry, write, how)
            if (seen or 0) > latest_id(connection):
                raise SemanticError(Code.STALE_REVISION, f"the history has no entry {seen} yet; read it again")
        actor = Actor(by, reason, overwrite=overwrite, seen_entry=max(write[0].id, seen or 0))
        journals = []

        def restore_pairs(journal: Journal, comparisons: Comparisons) -> None:
            _restore_pairs(journal, comparisons, wanted)
            journals.append(journal)

        if own := [each for each in wanted if each.entry.kind in _OF_AN_ONTOLOGY]:
            name = own[0].entry.source
            self._ontologies.revise(
                name, lambda now, _revision: self._sources(name, now, own), actor, dry_run=dry_run, then=restore_pairs
            )
        else:
            comparisons = Comparisons(self._ontologies.loaded)
            with self._store.read() as connection:
                bases = (each.state["basis"].items() for each in wanted if each.state)
                for name, revision in {side for basis in bases for side in basis}:
                    comparisons.since(connection, name, revision)
            with journaled(self._store, actor, dry_run) as journal:
                restore_pairs(journal, comparisons)
        return Written(journals[0].entries, dry_run, journals[0].refusal)

    def _sources(self, name: str, now: Sources | None, wanted: list[_Wanted]) -> Sources:
        with self._store.read() as connection:
            for entry, state in wanted:
                if entry.kind == Subject.ONTOLOGY and state is None:
                    raise SemanticError(Code.BAD_REQUEST, f"{name} was not stored then; remove it instead")
                if entry.kind == Subject.ONTOLOGY:
                    then = sources_of(connection, require_ontology(connection, name, state["revision"]))
                    now = replace(now, files=then.files) if now else then
            now = now or sources_of(connection, require_ontology(connection, name))
        states = {(entry.kind, entry.subject): state for entry, state in wanted}
        units = {key: unit for key, unit in now.units.items() if (Subject.UNIT, key) not in states}
        units |= {key: state["unit"] for (kind, key), state in states.items() if kind == Subject.UNIT and state}
        waivers = {key for key in now.waivers if (Subject.WAIVER, key) not in states}
        waivers |= {key for (kind, key), state in states.items() if kind == Subject.WAIVER and state}
        return Sources(now.files, units, sorted(waivers))


def _checked(id: int) -> int:
    expect(id, int, "the id of an entry is a number")
    return min(max(id, 0), _LARGEST_ID)


def _wanted(connection: Connection, entry: HistoryEntry, write: list[HistoryEntry], how: str) -> list[_Wanted]:
    if how == "entry" and entry.kind != Subject.ALIGNMENT:
        return [_Wanted(entry, entry.after)]
    if how == "undo":
        return _before(write)
    if how not in ("entry", "pair"):
        raise SemanticError(Code.BAD_ARGUMENT, f"what is restored is one of entry, undo and pair, not {how!r}")
    if not entry.target:
        raise SemanticError(Code.BAD_REQUEST, f"entry {entry.id} is about {entry.source} alone; give one of the pair's")
    pair = Scope(entry.source, entry.target).condition
    return _before(read_entries(connection, pair, _COLUMNS.id > write[0].id))


def _before(entries: Sequence[HistoryEntry]) -> list[_Wanted]:
    """For each subject, what stood before the earliest of its entries. They come the latest first."""
    earliest = {(each.source, each.target, each.kind, each.subject): each for each in entries}
    return [_Wanted(each, each.before) for each in reversed(earliest.values()) if each.kind != Subject.ALIGNMENT]


def _restore_pairs(journal: Journal, comparisons: Comparisons, wanted: Iterable[_Wanted]) -> None:
    rows = defaultdict(list)
    for each in wanted:
        if each.entry.kind == Subject.MAPPING:
            rows[Scope(each.entry.source, each.entry.target)].append(each)
        elif each.entry.kind == Subject.RULES:
            _restore_rules(journal, comparisons, *each)
    for scope, own in rows.items():
        _restore_rows(journal, comparisons, scope, own)


def _restore_rules(journal: Journal, comparisons: Comparisons, entry: HistoryEntry, state: Json) -> None:
    connection, source = journal.connection, entry.subject
    target = entry.target if source == entry.source else entry.source
    for name in (source, target):
        require_ontology(connection, name)
    old, basis = read_stored_rules(connection, source, target), basis_of(connection, source, target)
    new = replace(old, text=state["text"] if state else "", waiting=state["waiting"] if state else [])
    new = carried_rules(connection, comparisons, new, state["basis"]) if state else new
    write_rules(journal, old, new, Action.RESTORED, (basis, basis))


def _restore_rows(journal: Journal, comparisons: Comparisons, scope: Scope, wanted: list[_Wanted]) -> None:
    """A state whose terms have changed since comes back waiting, as it would have had it stood all along."""
    connection = journal.connection
    for name in scope:
        require_ontology(connection, name)
    if (row := current_row(connection, *scope)) is None:
        id = make_current(journal.transaction, create(journal.transaction, *scope, Alignment())).id
        row = require_alignment(connection, id)
    turned = [(seen_from(row.source, entry).subject, state and RowState.from_json(state)) for entry, state in wanted]
    now = decision_rows.held(connection, row, [id for id, _ in turned])
    now |= decision_rows.set_aside(connection, row.source, row.target)
    carry, edits = CarryOver(connection, comparisons, row), []
    for id, state in turned:
        edit = RowEdit(Action.RESTORED, None, None)
        if state:
            edit = carry.carried(state if row.source == scope.source else state.reversed(), Action.RESTORED)
        if _standing(edit.after) != _standing(now.get(id)):
            edits.append(replace(edit, before=now.get(id)))
    decision_rows.guard(journal, row, edits)
    decision_rows.apply(journal, row, edits)


def _standing(state: RowState | None) -> object:
    """Guesses are the matcher's, so one is as good as another, or as none."""
    if state is None or not state.mapping.is_decision:
        return None
    return replace(state.mapping, evidence=()), state.place == Place.ASIDE
