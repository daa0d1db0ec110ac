"""Where an alignment is written, a file or the store, without losing the decisions that are already there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from semantic._util.phrases import counted
from semantic.alignment_files import format_of, load_alignment, save_alignment
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Mapping, Ontology
from semantic.pair_files import write_meanings
from semantic.resolver import PairResolver
from semantic.translator import Pair

if TYPE_CHECKING:
    from semantic.service import Hub

_RESUME = "so the last change was not saved; run the command again to resume"
_WAY_OUT = "name another file, or add --overwrite"


@dataclass(frozen=True, slots=True)
class Edit:
    """What one step of a review does to an alignment."""

    alignment: Alignment
    """As it is afterwards."""
    added: list[Mapping]
    removed: list[Mapping]
    """A row that was altered is in both lists."""


def edit_between(before: Alignment, after: Alignment) -> Edit:
    old, new = set(before), set(after)
    return Edit(after, [row for row in after if row not in old], [row for row in before if row not in new])


class FileDestination:
    """Make it before the file is read: it refuses to write over any change since."""

    def __init__(self, name: str, source: Ontology, target: Ontology) -> None:
        _check_writable(name)
        self.name, self._pair = name, (source, target)
        self._stamp = self._stamp_now()
        self._turned = False
        self._held = Alignment()

    def holds(self, alignment: Alignment | None) -> bool:
        return alignment is not None and alignment.file == self.name

    def read(self, resolver: PairResolver) -> Alignment | None:
        """What it holds of the pair, if anything."""
        if self._stamp is None or not Path(self.name).stat().st_size:
            return None
        (source, target), given = self._pair, resolver.files.alignment
        held = given if given is not None and self.holds(given) else load_alignment(self.name)
        fitting = _fitted(held, resolver)
        self._turned = held.source_name == target.name != source.name
        if held.pair_folder:
            self._held = held.reversed() if self._turned else held
        else:
            strays = len(held.decisions) - len(fitting.decisions)
            _refuse_strays(strays, self.name, source, target, "name another file with -o")
        return fitting

    def save(self, change: Edit) -> None:
        self.write(change.alignment)

    def write(self, alignment: Alignment) -> None:
        if self._stamp_now() != self._stamp:
            raise SemanticError(Code.WOULD_OVERWRITE, f"something else has changed it, {_RESUME}", self.name)
        alignment = alignment.stamped(*self._pair).with_strays_of(self._held, *self._pair)
        save_alignment(alignment.reversed() if self._turned else alignment, self.name)
        self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int] | None:
        file = Path(self.name)
        return (file.stat().st_mtime_ns, file.stat().st_size) if file.is_file() else None


@dataclass(frozen=True, slots=True)
class Signature:
    """What the store's history says of a review's writes."""

    by: str
    reason: str | None = None
    sees_rows: bool = False
    """Whether the reviewer is shown each row, and so knows what others had decided when the review began."""
    overwrite: bool = False


class StoreDestination:
    name = "the store"

    def __init__(self, hub: Hub, id: str, source: Ontology, signature: Signature) -> None:
        self._hub, self._id, self._signature = hub, id, signature
        stored, alignment = hub.alignments.get(id)
        self._digests = hub.ontologies.with_digests(stored.source, stored.target)[1]
        self._seen = stored.revision if signature.sees_rows else None
        self._turned = stored.source != source.name
        self.alignment = alignment.reversed() if self._turned else alignment

    def save(self, change: Edit) -> None:
        from semantic.service import Actor

        added, removed = (
            [row.reversed() if self._turned else row for row in rows] for rows in (change.added, change.removed)
        )
        actor = Actor(self._signature.by, self._signature.reason, self._seen, self._signature.overwrite)
        revision = self._hub.alignments.record(self._id, added, removed, actor, self._digests)
        if self._seen == revision - 1:
            self._seen = revision


Destination = FileDestination | StoreDestination


def save_edit(destination: Destination, before: Alignment, after: Alignment) -> Alignment:
    """Saves what differs, if anything does, and gives `after`."""
    if after is not before and ((edit := edit_between(before, after)).added or edit.removed):
        destination.save(edit)
    return after


def record_meanings(pair: Pair, file: FileDestination | None) -> None:
    """For a folder: what its terms mean today. The rows that a change put back in review are first written as such."""
    if pair.manifest and file:
        contents = pair.contents()
        if any(row.is_reopened for row in contents.alignment):
            file.write(contents.alignment)
        write_meanings(contents)


def open_review(
    resolver: PairResolver, file: FileDestination | None, signature: Signature
) -> tuple[Alignment, Destination]:
    """The alignment from source to target, made and saved now if there is none, and the file or else the store."""
    if file is None:
        store = _open_store(resolver, signature)
        return store.alignment, store
    held = file.read(resolver)
    start = held if held is not None and file.holds(resolver.files.alignment) else fitted_alignment(resolver)
    if start is None:
        start = resolver.align() if held is None else held
    alignment = start if held is None or held is start else start.merged(held)
    if held is None or alignment.mappings != held.mappings:
        file.write(alignment)
    return alignment, file


def fitted_alignment(resolver: PairResolver) -> Alignment | None:
    """The pair's existing alignment, from source to target."""
    given = resolver.files.alignment
    return resolver.existing_alignment() if given is None else _fitted(given, resolver)


def _open_store(resolver: PairResolver, signature: Signature) -> StoreDestination:
    workspace, names = resolver.workspace, (resolver.source.name, resolver.target.name)
    alignments = workspace.hub.alignments
    stored = next((each for each in alignments.all() if {each.source, each.target} == set(names)), None)
    if stored is None:
        with workspace.reporter.progress() as report:
            stored = alignments.align(*names, by=signature.by, progress=report, **workspace.matching)
    return StoreDestination(workspace.hub, stored.id, resolver.source, signature)


def _fitted(alignment: Alignment, resolver: PairResolver) -> Alignment:
    # The reader warns of waiting rows, which the review is about to settle.
    fitting = replace(alignment, warnings=()).fitted(resolver.source, resolver.target)
    resolver.workspace.reporter.warn(f"{alignment.file}: {warning}" for warning in fitting.warnings)
    return replace(fitting, warnings=())


class OutputFile:
    """The file of `align -o` or `export -o`. Its name is checked, and its decisions are read, before any long work."""

    def __init__(self, name: str, source: Ontology, target: Ontology, *, overwrite: bool) -> None:
        _check_writable(name)
        self.name, self._pair = name, (source, target)
        held = Alignment() if overwrite else _decisions_in(name)
        self.decisions = held.between(source, target)
        _refuse_strays(len(held) - len(self.decisions), name, source, target, _WAY_OUT)

    def with_decisions(self, alignment: Alignment) -> Alignment:
        """With the file's decisions in the place of guesses. `write` refuses any that another decision overrules."""
        return alignment.merged(self.decisions).merged(alignment.decisions)

    def write(self, alignment: Alignment) -> str:
        """Gives a line that says what was written."""
        kept = {(each.key, each.relation, each.status) for each in alignment}
        decided = (each for each in self.decisions if not each.is_reopened)
        if lost := [each for each in decided if (each.key, each.relation, each.status) not in kept]:
            detail = f"it holds {counted(len(lost), 'decision')} that would be lost, as on {lost[0].source}"
            raise SemanticError(
                Code.WOULD_OVERWRITE, f"{detail}; store it with `semantic adopt`, {_WAY_OUT}", self.name
            )
        save_alignment(alignment.stamped(*self._pair), self.name)
        keeping = f", keeping its {counted(len(self.decisions), 'decision')}" if self.decisions else ""
        return f"Wrote {self.name}{keeping}."


def _decisions_in(name: str) -> Alignment:
    try:
        held = load_alignment(name).decisions if Path(name).is_file() and Path(name).stat().st_size else []
    except (SemanticError, OSError) as error:
        raise SemanticError(
            Code.WOULD_OVERWRITE, f"{name} exists and is not a readable alignment ({error}); fix it, {_WAY_OUT}"
        ) from None
    return Alignment(tuple(held))


def _check_writable(name: str) -> None:
    format_of(name)
    if not Path(name).parent.is_dir():
        raise SemanticError(Code.UNWRITABLE_FILE, "there is no such folder", name)


def _refuse_strays(count: int, file: str, source: Ontology, target: Ontology, remedy: str) -> None:
    if count > 0:
        detail = f"it holds {counted(count, 'decision')} on terms that {source.name} and {target.name} lack"
        raise SemanticError(Code.WOULD_OVERWRITE, f"{detail}; {remedy}", file)
