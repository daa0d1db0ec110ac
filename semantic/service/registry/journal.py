"""The history as the store keeps it. Every change to the registry is appended here, unless it would undo another's."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, func, insert, select

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.phrases import ANONYMOUS, counted
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.ontology.changes import TermChange
from semantic.registry_responses import Action, HistoryEntry, Subject
from semantic.store import Store, Transaction, tables

from ..stored_values import timestamp
from .entry_states import claims_of, in_words, turned_state

_COLUMNS = tables.history.c
_SUBJECTS_AT_ONCE = 5000
_CONFLICTS_NAMED = 3
_FOLLOWING_A_VERSION = (Action.REOPENED, Action.SET_ASIDE, Action.RETURNED, Action.OFFERED)


@dataclass(frozen=True, slots=True)
class Actor:
    """Who writes, why, and how much of other people's work they have seen."""

    by: str = ANONYMOUS
    reason: str | None = None
    seen_revision: int | None = None
    """Of what is written: the alignment, the rules or the ontology."""
    overwrite: bool = False
    seen_entry: int | None = None
    """The latest entry of the history, for a write that starts from there."""

    def __post_init__(self) -> None:
        if not isinstance(self.by, str) or not self.by.strip() or len(self.by) > limits.NAME_LENGTH:
            raise SemanticError(
                Code.BAD_ARGUMENT, f"by must name who decides, in up to {limits.NAME_LENGTH} characters"
            )
        expect(self.seen_revision, int | None, "a revision is a number")
        expect(self.reason, str | None, "a reason is text")
        if len(self.reason or "") > limits.REASON_LENGTH:
            raise SemanticError(Code.BAD_ARGUMENT, f"a reason may have {limits.REASON_LENGTH} characters at most")

    def has_seen(self, entry: HistoryEntry) -> bool:
        marks = ((self.seen_revision, entry.revision), (self.seen_entry, entry.id))
        given = [seen >= made for seen, made in marks if seen is not None]
        state = entry.after or {}
        if self.overwrite or any(given):
            return True
        if self.by in (entry.by, state.get("decided_by")):
            return self.by != ANONYMOUS or not given
        # Nobody in particular stands behind such a row.
        return entry.by == ANONYMOUS and state.get("in_bulk", False)


class Scope(NamedTuple):
    """What entries belong to: a pair, whichever way round it was aligned, or else one ontology."""

    source: str
    target: str = ""

    @classmethod
    def of_pair(cls, one: str, other: str) -> "Scope":
        return cls(*sorted((one, other)))

    @property
    def condition(self) -> ColumnElement[bool]:
        return and_(_COLUMNS.source == self.source, _COLUMNS.target == self.target)


@dataclass(frozen=True, slots=True)
class Edit:
    """One subject's change, before it is an entry. A mapping's states lead the way its scope does."""

    action: Action
    subject: str
    before: Json
    after: Json
    terms: Sequence[TermChange] = ()


class Journal:
    """The entries of one write."""

    def __init__(self, transaction: Transaction, actor: Actor, dry_run: bool = False) -> None:
        self.transaction, self.connection = transaction, transaction.connection
        self.actor, self.dry_run = actor, dry_run
        self.entries: list[HistoryEntry] = []
        self.refusal: str | None = None
        """In a dry run, why the real one would be refused."""
        self._first, self._at = latest_id(self.connection) + 1, timestamp()

    def append(
        self, scope: Scope, kind: Subject, revision: int, edits: Sequence[Edit], source: str | None = None
    ) -> None:
        """In `entries`, a mapping then leads from `source`."""
        start = self._first + len(self.entries)
        stamp = {"write": self._first, "at": self._at, "by": self.actor.by, "reason": self.actor.reason or None}
        made = [_entry(scope, kind, edit, id=id, revision=revision, **stamp) for id, edit in enumerate(edits, start)]
        if made:
            self.transaction.execute(insert(tables.history), [_row_of(entry) for entry in made])
        self.entries += (seen_from(source, entry) if source else entry for entry in made)

    def guard(self, scope: Scope, kind: Subject, revision: int, edits: Iterable[Edit]) -> None:
        """Refuses edits that undo what the actor has not seen. `revision` is the one that they are made on."""
        if (self.actor.seen_revision or 0) > revision:
            raise SemanticError(Code.STALE_REVISION, f"it is only at revision {revision}; read it again")
        if self.actor.overwrite:
            return
        undone = {
            edit.subject: (edit, lost)
            for edit in edits
            if (lost := claims_of(kind, edit.before) - claims_of(kind, edit.after))
        }
        earlier = entries_on(self.connection, scope, kind, list(undone))
        unseen = []
        for subject, (edit, lost) in undone.items():
            entries = earlier[subject] or [_migrated(scope, kind, edit)]
            unseen += [each for each in _behind(entries, lost) if not self.actor.has_seen(each)][:1]
        if unseen:
            self.refuse_unseen(f"it would undo {named(unseen)}", revision)

    def refuse_unseen(self, cause: str, revision: int) -> None:
        seen = revision if self.actor.seen_entry is None else self._first - 1
        self.refuse(cause, f'to go ahead, pass --overwrite, or send If-Match: "{seen}" to show that you have seen this')

    def refuse(self, cause: str, fix: str, file: str | None = None) -> None:
        if not self.dry_run:
            raise SemanticError(Code.WOULD_OVERWRITE, f"{cause}; {fix}", file)
        self.refusal = self.refusal or cause


class _DryRunEndedError(Exception):
    """Rolls the transaction back."""


@contextmanager
def journaled(store: Store, actor: Actor, dry_run: bool = False) -> Iterator[Journal]:
    """One write. A dry run does all that a real one does, and is then rolled back."""
    with suppress(_DryRunEndedError), store.write() as transaction:
        yield Journal(transaction, actor, dry_run)
        if dry_run:
            raise _DryRunEndedError


def latest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(_COLUMNS.id))) or 0


def latest_revision(connection: Connection, scope: Scope, *kinds: Subject, subject: str | None = None) -> int:
    """So that what is removed and made again never repeats a revision."""
    query = select(func.max(_COLUMNS.revision)).where(scope.condition, _COLUMNS.kind.in_([*map(str, kinds)]))
    return connection.scalar(query if subject is None else query.where(_COLUMNS.subject == subject)) or 0


def read_entries(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[HistoryEntry]:
    """The latest first."""
    query = select(tables.history).where(*conditions).order_by(_COLUMNS.id.desc()).limit(limit)
    return [_entry_of(**row) for row in connection.execute(query).mappings()]


def entries_on(
    connection: Connection, scope: Scope, kind: Subject, subjects: Sequence[str]
) -> defaultdict[str, list[HistoryEntry]]:
    """By subject, the latest first."""
    found = defaultdict(list)
    for start in range(0, len(subjects), _SUBJECTS_AT_ONCE):
        these = _COLUMNS.subject.in_(subjects[start : start + _SUBJECTS_AT_ONCE])
        for entry in read_entries(connection, scope.condition, _COLUMNS.kind == str(kind), these):
            found[entry.subject].append(entry)
    return found


def seen_from(source: str, entry: HistoryEntry) -> HistoryEntry:
    """A pair's entry, with its mapping leading from `source`."""
    if entry.target != source or entry.source == source:
        return entry
    entry = replace(entry, source=entry.target, target=entry.source)
    if entry.kind != Subject.MAPPING:
        return entry
    before, after = turned_state(entry.before), turned_state(entry.after)
    entry = replace(entry, subject=(after or before)["id"], before=before, after=after)
    return replace(entry, summary=in_words(entry))


def named(entries: Sequence[HistoryEntry]) -> str:
    """Who did what, for a refusal."""

    def one(entry: HistoryEntry) -> str:
        when, why = entry.at and f" at {entry.at}", f" (“{entry.reason}”)" if entry.reason else ""
        return f"what {entry.by} did{when}: {entry.summary}{why}"

    more = len(entries) - _CONFLICTS_NAMED
    words = [*map(one, entries[:_CONFLICTS_NAMED]), *([counted(more, "more change")] if more > 0 else [])]
    return ", and ".join(words)


def _behind(entries: list[HistoryEntry], claims: set[Hashable]) -> Iterator[HistoryEntry]:
    """People's entries that made those claims or, on a mapping, agreed with them, back to where they began."""
    for entry in entries:
        inherited = claims & claims_of(entry.kind, entry.before)
        if entry.action not in _FOLLOWING_A_VERSION and (entry.kind == Subject.MAPPING or inherited != claims):
            yield entry
        if not (claims := inherited):
            return
    oldest = entries[-1]
    edit = Edit(oldest.action, oldest.subject, oldest.before, None)
    yield _migrated(Scope(oldest.source, oldest.target), oldest.kind, edit)


def _migrated(scope: Scope, kind: Subject, edit: Edit) -> HistoryEntry:
    """Stands for what an earlier release stored, which has no entry."""
    who = {"at": edit.before.get("decided_at") or "", "by": edit.before.get("decided_by") or ANONYMOUS}
    made = Edit(Action.SET, edit.subject, None, edit.before)
    return _entry(scope, kind, made, id=0, write=0, revision=0, reason=None, **who)


def _entry(scope: Scope, kind: Subject, edit: Edit, **stamp: Any) -> HistoryEntry:
    states = {"before": edit.before, "after": edit.after, "terms": list(edit.terms)}
    return _worded(kind=kind, action=edit.action, subject=edit.subject, **scope._asdict(), **states, **stamp)


def _worded(**members: Any) -> HistoryEntry:
    entry = HistoryEntry(summary="", **members)
    return replace(entry, summary=in_words(entry))


def _row_of(entry: HistoryEntry) -> dict[str, Any]:
    row = {name: value for name, value in as_dict(entry).items() if name in _COLUMNS}
    mirrored = turned_state(entry.after or entry.before)["id"] if entry.kind == Subject.MAPPING else entry.subject
    return row | {"reversed_subject": mirrored}


def _entry_of(kind: str, action: str, terms: list[Json], reversed_subject: str, **rest: Any) -> HistoryEntry:
    return _worded(kind=Subject(kind), action=Action(action), terms=[TermChange(**each) for each in terms], **rest)
