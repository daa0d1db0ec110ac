"""Puts a reviewed file in the place of a pair's mappings: whole or not at all, and never over what it has not seen.

A row that was exported carries its decision's signature, who and when. That shows which decision its editor saw,
and the latest of the signatures shows how old the file is.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Row

from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Mapping, Ontology
from semantic.model.alignment import REOPENED, lost_decisions
from semantic.registry_responses import Action, Subject
from semantic.store import tables

from ..stored_values import timestamp
from . import decision_rows, mapping_rows
from .alignment_rows import (
    ImportedAlignment,
    StoredAlignment,
    create,
    make_current,
    read_alignment,
    require_alignment,
    summary_of,
)
from .decision_rows import RowEdit
from .entry_states import claim_in_words, is_persons_word
from .journal import Journal, Scope, entries_on, read_entries, seen_from
from .mapping_rows import mapping_from, mapping_id

_NAMED = 3


class ReviewedFile:
    """Make it before the write: fitting a large file to the ontologies is slow."""

    def __init__(self, alignment: Alignment, source: Ontology, target: Ontology, *, trust_names: bool = True) -> None:
        """Without `trust_names`, the importer signs each new decision, whatever name the file gives it."""
        self._source, self._trust_names = source.name, trust_names
        self.fitting = alignment.fitted(source, target)
        self._strays = [each for each in alignment.strays(source, target) if is_persons_word(each)]
        self._pair = source, target

    def write(self, journal: Journal, row: Row[Any] | None) -> StoredAlignment:
        """`row` is the pair's current alignment, if it has one."""
        connection, (source, target) = journal.connection, self._pair
        row = row or require_alignment(connection, create(journal.transaction, source.name, target.name, self.fitting))
        self._replace(journal, row)
        if not row.current:
            make_current(journal.transaction, row.id)
        return summary_of(connection, require_alignment(connection, row.id))

    def _replace(self, journal: Journal, row: Row[Any]) -> None:
        connection = journal.connection
        reviewed = self.fitting if row.source == self._source else self.fitting.reversed()
        stored = read_alignment(connection, row)
        self._refuse_strays(connection, row, stored)
        reviewed = _still_waiting(connection, row, stored, reviewed)
        signing = _Signing(journal, row, stored, reviewed)
        mappings = [signing.signed(each, self._trust_names) for each in reviewed]
        basis = decision_rows.basis_of(connection, row.source, row.target)
        edits = decision_rows.differences(Action.IMPORTED, basis, stored, mappings)
        if not journal.actor.overwrite and journal.actor.seen_revision is None:
            if lost := signing.lost():
                cause = f"it would undo {counted(len(lost), 'stored decision')} that it lacks: {_listed(lost)}"
                fix = "start from `semantic export` or `align -o`, or pass --overwrite (over HTTP, ?overwrite=true)"
                journal.refuse(cause, fix, reviewed.file)
            decision_rows.guard(journal, row, [edit for edit in edits if not signing.shows_that_it_saw(edit)])
        suggestions = (*reviewed.suggestions, *stored.suggestions)
        mapping_rows.clear(journal.transaction, row.id)
        mapping_rows.append(journal.transaction, mapping_rows.rows_of(row.id, mappings, suggestions))
        revision = row.revision + 1 if row.current else row.revision
        mapping_rows.next_revision(journal.transaction, row.id, revision=revision, warnings=reviewed.warnings)
        decision_rows.record(journal, row, revision, edits, Action.IMPORTED)

    def _refuse_strays(self, connection: Connection, row: Row[Any], stored: Alignment) -> None:
        """A decision on a term that the ontologies lack can't be stored, unless the pair keeps it already."""
        if not self._strays:
            return
        aside = (each.mapping for each in decision_rows.set_aside(connection, row.source, row.target).values())
        kept = {(mapping_id(turned), each.status) for each in (*stored, *aside) for turned in (each, each.reversed())}
        if strays := [each for each in self._strays if (mapping_id(each), each.status) not in kept]:
            first, names = strays[0], " and ".join(each.name for each in self._pair)
            unknown = [iri for iri in first.terms if not any(iri in each for each in self._pair)]
            cause = f"neither has the term {unknown[0][:200]}" if unknown else "it does not join one to the other"
            more = f", nor can {len(strays) - 1:,} more" if len(strays) > 1 else ""
            detail = f"the row {claim_in_words(first)} can't be stored for {names}, since {cause}{more}"
            detail += "; fix or delete it. Nothing was stored"
            file, line = self.fitting.file or "the alignment", self.fitting.lines.get(first.key)
            raise SemanticError(Code.BAD_ALIGNMENT, detail, file, line)


def imported(stored: StoredAlignment, journal: Journal) -> ImportedAlignment:
    changes = [each for each in journal.entries if each.kind != Subject.ALIGNMENT]
    return ImportedAlignment(**asdict(stored), changes=changes, dry_run=journal.dry_run, refusal=journal.refusal)


class _Signing:
    """Tells the file's rows apart: as stored, as they once were, edited, or new."""

    def __init__(self, journal: Journal, row: Row[Any], stored: Alignment, reviewed: Alignment) -> None:
        self._by, self._stored, self._reviewed = journal.actor.by, stored, reviewed
        self._connection, self._row = journal.connection, row
        self._now = {mapping_id(each): each for each in stored}
        self._filed = {mapping_id(each): each for each in reviewed}
        differing = [each for id, each in self._filed.items() if _said(each) != _said(self._now.get(id))]
        self._earlier = earlier_states(journal.connection, row, [each for each in differing if each.decided_by])
        self._signatures = {_signature(each) for each in stored.decisions}
        # The decisions that the file no longer has, by each of their terms and who made them.
        self._left: dict[tuple[str, str | None], list[Mapping]] = defaultdict(list)
        for id, each in self._now.items():
            if each.decided_by and id not in self._filed:
                for term in each.terms:
                    self._left[term, each.decided_by].append(each)
        pairs = ((old, new) for new in differing for old in self._moved_from(new))
        self._moved = {mapping_id(old) for old, new in pairs if _signature(old) == _signature_seen(new)}

    def signed(self, mapping: Mapping, trust_name: bool) -> Mapping:
        """A guess stays a guess, and an edited row never keeps another person's name."""
        before = self._now.get(mapping_id(mapping))
        if before and before.is_decision and _said(before) == _said(mapping):
            evidence = (line for line in mapping.evidence if not line.startswith(REOPENED))
            return replace(
                before, evidence=(*(line for line in before.evidence if line.startswith(REOPENED)), *evidence)
            )
        if not mapping.is_decision or self._is_as_it_once_was(mapping):
            return mapping
        if mapping.is_reopened:
            return mapping
        earlier = [*([before] if before else []), *self._earlier[mapping_id(mapping)], *self._moved_from(mapping)]
        is_copied = _signature(mapping) in self._signatures
        is_edited = mapping.decided_by and (is_copied or any(each.decided_by == mapping.decided_by for each in earlier))
        if mapping.decided_by and trust_name and not is_edited:
            return replace(mapping, decided_at=mapping.decided_at or timestamp())
        return mapping.decided(mapping.status, self._by, in_bulk=mapping.is_bulk_acceptance and not is_edited)

    def lost(self) -> list[str]:
        """The stored decisions that the file is older than, whoever made them."""
        words = [each for each in self._reviewed if is_persons_word(each) and not self._is_as_it_once_was(each)]
        words += [each for id, each in self._filed.items() if _said(each) == _said(self._now.get(id))]
        decided = {each.key for each in words}
        lost = [each for each in lost_decisions(self._stored, words) if not self._saw(each)]
        revived = [each for each in self._reviewed if each.key not in decided and self._is_as_it_once_was(each)]
        now = (self._now.get(mapping_id(each)) for each in revived)
        gone = [each for each, stored in zip(revived, now, strict=True) if not (stored and stored.is_decision)]
        return [*map(_decision_in_words, lost), *(f"{claim_in_words(each)}, since taken back" for each in gone)]

    def shows_that_it_saw(self, edit: RowEdit) -> bool:
        if edit.before is None or not is_persons_word(stored := edit.before.mapping) or self._saw(stored):
            return True
        return self._newer is not None and mapping_id(stored) not in self._newer

    @cached_property
    def _newer(self) -> set[str] | None:
        """The rows decided after the latest decision that the file holds unchanged. None if it holds none."""
        scope, history = Scope.of_pair(self._row.source, self._row.target), tables.history.c
        revisions: dict[str, int] = {}
        for entry in read_entries(self._connection, scope.condition, history.kind == str(Subject.MAPPING)):
            turned = seen_from(self._row.source, entry)
            revisions.setdefault(turned.subject, entry.revision)
            filed = self._filed.get(turned.subject)
            if filed and filed.decided_by and turned.after and entry.action in (Action.SET, Action.IMPORTED):
                made = mapping_from(turned.after)
                if (_said(made), _signature(made)) == (_said(filed), _signature(filed)):
                    return {id for id, revision in revisions.items() if revision > entry.revision}
        return None

    def _saw(self, stored: Mapping) -> bool:
        id = mapping_id(stored)
        filed = self._filed.get(id)
        return id in self._moved or bool(filed and stored.decided_at and _signature_seen(filed) == _signature(stored))

    def _is_as_it_once_was(self, mapping: Mapping) -> bool:
        return _is_among(mapping, self._earlier[mapping_id(mapping)])

    def _moved_from(self, mapping: Mapping) -> Iterator[Mapping]:
        for term in mapping.terms:
            yield from self._left.get((term, _signature_seen(mapping)[0]), ())


def _still_waiting(connection: Connection, row: Row[Any], stored: Alignment, reviewed: Alignment) -> Alignment:
    """A decision from before its term changed says nothing of the new term, so the stored row waits on."""
    waiting = {mapping_id(each): each for each in stored if each.is_reopened}
    signed = [each for each in reviewed if each.decided_by and mapping_id(each) in waiting]
    earlier = earlier_states(connection, row, signed)
    outdated = {each: waiting[mapping_id(each)] for each in signed if _is_among(each, earlier[mapping_id(each)])}
    return replace(reviewed, mappings=tuple(outdated.get(each, each) for each in reviewed))


def _is_among(mapping: Mapping, states: list[Mapping]) -> bool:
    return any((_said(each), _signature(each)) == (_said(mapping), _signature(mapping)) for each in states)


def earlier_states(connection: Connection, row: Row[Any], mappings: list[Mapping]) -> dict[str, list[Mapping]]:
    """By id, the states that these rows have had, the latest first."""
    scope = Scope.of_pair(row.source, row.target)
    found: dict[str, list[Mapping]] = defaultdict(list)
    subjects = [mapping_id(each if scope.source == row.source else each.reversed()) for each in mappings]
    for entries in entries_on(connection, scope, Subject.MAPPING, subjects).values():
        for entry in (seen_from(row.source, each) for each in entries):
            found[entry.subject] += (mapping_from(each) for each in (entry.after, entry.before) if each)
    return found


def _said(mapping: Mapping | None) -> object:
    return (mapping.status, mapping.temperature) if mapping and mapping.is_decision else None


def _signature(mapping: Mapping) -> tuple[str | None, str | None]:
    return mapping.decided_by, mapping.decided_at


def _signature_seen(mapping: Mapping) -> tuple[str | None, str | None]:
    return mapping.edited_from or _signature(mapping)


def _decision_in_words(mapping: Mapping) -> str:
    who = f" by {mapping.decided_by} at {mapping.decided_at}" if mapping.decided_by else ""
    return f"{claim_in_words(mapping)}, {'held for review' if mapping.status == 'review' else mapping.status}{who}"


def _listed(losses: list[str]) -> str:
    more = [f"{len(losses) - _NAMED:,} more"] if len(losses) > _NAMED else []
    return ", and ".join([*losses[:_NAMED], *more])
