"""Where a review starts from, and where each of its changes is written at once: a file or the store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import semantic
from semantic.errors import SemanticError

from .output import command_line, counted, progress, warn
from .workspace import Workspace

if TYPE_CHECKING:
    from semantic import Alignment, Hub, Ontology
    from semantic.review import Edit

_RESUME = "so the last change was not saved; run the command again to go on from there"


class FileDestination:
    def __init__(self, name: str, source: Ontology, target: Ontology) -> None:
        from semantic.formats import format_of

        format_of(name)
        if not Path(name).parent.is_dir():
            raise SemanticError("unwritable-file", "there is no such folder", name)
        self.name, self._pair = name, (source, target)
        self._stamp = self._stamp_now()
        self._turned = False

    def read(self) -> Alignment | None:
        source, target = self._pair
        if self._stamp is None or not Path(self.name).stat().st_size:
            return None
        held = semantic.load_alignment(self.name)
        fitting = _fitted(held, self.name, source, target)
        if (strays := len(held.decisions) - len(fitting.decisions)) > 0:
            detail = f"it holds {counted(strays, 'decision')} on terms that {source.name} and {target.name} lack"
            raise SemanticError("would-overwrite", f"{detail}; name another file with -o", self.name)
        self._turned = held.source_name == target.name != source.name
        return fitting

    def save(self, change: Edit) -> None:
        self.write(change.alignment)

    def write(self, alignment: Alignment) -> None:
        if self._stamp_now() != self._stamp:
            raise SemanticError("would-overwrite", f"something else has changed it, {_RESUME}", self.name)
        alignment = alignment.stamped(*self._pair)
        semantic.save_alignment(alignment.reversed() if self._turned else alignment, self.name)
        self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int] | None:
        file = Path(self.name)
        return (file.stat().st_mtime_ns, file.stat().st_size) if file.is_file() else None


class StoreDestination:
    name = "the store"

    def __init__(self, hub: Hub, id: str, source: Ontology) -> None:
        self._alignments, self._id = hub.alignments, id
        stored, alignment = hub.alignments.get(id)
        self._revision, self._turned = stored.revision, stored.source != source.name
        self.alignment = alignment.reversed() if self._turned else alignment

    def save(self, change: Edit) -> None:
        added, removed = (
            [row.reversed() if self._turned else row for row in rows] for rows in (change.added, change.removed)
        )
        if not any((each.id, each.revision) == (self._id, self._revision) for each in self._alignments.all()):
            touched, seen = {row.terms for row in (*added, *removed)}, set(removed)
            for row in self._alignments.get(self._id)[1].decisions:
                if row.terms in touched and row not in seen:
                    detail = (
                        f"{row.decided_by or 'someone'} has meanwhile {row.status} {row.source_label or row.source}"
                    )
                    raise SemanticError("would-overwrite", f"{detail}, {_RESUME}")
        self._alignments.record(self._id, added, forget=removed)
        self._revision += 1


Destination = FileDestination | StoreDestination


def open_review(
    workspace: Workspace, source: str, target: str, given: str | None, output: str | None, options: dict[str, Any]
) -> tuple[Alignment, Destination]:
    """The alignment, leading from `source` to `target`. It is made and written now if there is none."""
    ours, theirs = workspace.ontology(source), workspace.ontology(target)
    name = output or given
    if name is None:
        if not is_stored_pair(workspace, source, target):
            way_out = f"add -o review.sssom.tsv, or first run {command_line('load', source, target)}"
            raise SemanticError("bad-usage", f"there is nowhere to write the decisions; {way_out}")
        alignments, names = workspace.hub.alignments, (ours.name, theirs.name)
        stored = next((each for each in alignments.all() if {each.source, each.target} == set(names)), None)
        stored = stored or _reported(alignments.align, *names, **options)
        store = StoreDestination(workspace.hub, stored.id, ours)
        return store.alignment, store
    file = FileDestination(name, ours, theirs)
    held = file.read()
    start = held if held is not None and name == given else existing_alignment(workspace, source, target, given)
    if start is None:
        start = held if held is not None else _reported(semantic.align, ours, theirs, **options)
    alignment = start if held is None or held is start else start.merged(held)
    if held is None or alignment.mappings != held.mappings:
        file.write(alignment)
    return alignment, file


def existing_alignment(workspace: Workspace, source: str, target: str, file: str | None) -> Alignment | None:
    """The file's, else the stored one."""
    ours, theirs = workspace.ontology(source), workspace.ontology(target)
    if file:
        return _fitted(semantic.load_alignment(file), file, ours, theirs)
    return (
        workspace.hub.alignments.current(ours.name, theirs.name) if is_stored_pair(workspace, source, target) else None
    )


def is_stored_pair(workspace: Workspace, *names: str) -> bool:
    return all(workspace.is_stored(name, workspace.ontology(name)) for name in names)


def _fitted(alignment: Alignment, file: str, source: Ontology, target: Ontology) -> Alignment:
    fitting, pair = alignment.between(source, target), f"between {source.name} and {target.name}"
    if alignment and not fitting:
        raise SemanticError("bad-alignment", f"none of its mappings is {pair}; is it for another pair?", file)
    if (strays := len(alignment) - len(fitting)) > 0:
        warn([f"{file}: left out {counted(strays, 'mapping')} not {pair}"])
    # What the reader says of waiting rows is what this command is about to settle.
    return replace(fitting, warnings=())


def _reported(align: Callable[..., Any], *pair: Any, **options: Any) -> Any:
    with progress() as report:
        return align(*pair, progress=report, **options)
