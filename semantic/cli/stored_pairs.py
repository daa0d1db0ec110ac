"""`adopt --pair` and `export --pair`: a pair folder into the store, and a stored pair into a folder."""

from dataclasses import replace
from pathlib import Path

import semantic
from semantic._util.phrases import command_line, counted
from semantic.errors import Code, SemanticError
from semantic.pair_files import MANIFEST
from semantic.resolver import Workspace

from .output import say, tell, warn


def adopt_folder(
    workspace: Workspace, folder: str, *, by: str, reason: str | None, replace: bool, overwrite: bool
) -> None:
    pair = semantic.load_pair(folder)
    workspace.hub.pairs.put(pair, by=by, reason=reason, replace=replace, overwrite=overwrite)
    operations = counted(len(pair.operations), "operation")
    say(f"Stored {pair.source.name} and {pair.target.name}, with their alignment and rules: {operations}.")
    names = pair.source.name, pair.target.name
    stored = filter(None, (workspace.hub.rules.get(*way) for way in (names, names[::-1])))
    warn(entry.waits for rules in stored for entry in rules.entries if entry.waits)
    if count := sum(row.is_reopened for row in workspace.hub.alignments.current(*names) or ()):
        how = command_line("review", *names)
        warn([f"a term has changed in {counted(count, 'mapping')}, which the gate does not use until `{how}`"])
    tell(f"Next: {command_line('serve')}")


def export_folder(
    workspace: Workspace, source: str | None, target: str | None, folder: str, *, overwrite: bool
) -> None:
    """A folder that exists keeps its schemas, corrections and examples."""
    held = semantic.load_pair(folder) if Path(folder, MANIFEST).exists() else None
    own = (held.source.name, held.target.name) if held else None
    names = (source, target) if source and target else None if source else own
    if names is None or own not in (None, names):
        cause = (
            f"it joins {own[0]} to {own[1]}; name those or none" if own else "name SOURCE and TARGET for a new folder"
        )
        raise SemanticError(Code.BAD_USAGE, cause, folder)
    pair = workspace.hub.pairs.get(*map(workspace.stored_name, names))
    (_updated(workspace.hub, held, pair, overwrite) if held else pair).save(folder, overwrite=overwrite)
    tell(f"Wrote {folder}.")


def _updated(hub: semantic.Hub, held: semantic.Pair, stored: semantic.Pair, overwrite: bool) -> semantic.Pair:
    assert held.manifest
    assert stored.manifest
    if (held.source, held.target) != (stored.source, stored.target):
        detail = "its schemas differ from the stored ones; export to a new folder"
        raise SemanticError(Code.WOULD_OVERWRITE, detail, held.alignment.pair_folder)
    if not overwrite:
        if lost := _unknown_to_store(hub, held, stored):
            detail = f"it holds {counted(len(lost), 'decision')} that the store lacks; adopt it, or add --overwrite"
            raise SemanticError(Code.WOULD_OVERWRITE, detail, held.alignment.file)
        for own, theirs in ((held.rules, stored.rules), (held.reply_rules, stored.reply_rules)):
            if own and own.text not in ("", theirs.text if theirs else ""):
                raise SemanticError(Code.WOULD_OVERWRITE, "it differs from the stored rules; add --overwrite", own.file)
    chosen = held.manifest.operations and tuple(dict.fromkeys((*held.manifest.operations, *stored.manifest.operations)))
    manifest = replace(held.manifest, operations=chosen)
    alignment = stored.alignment.with_strays_of(held.alignment, held.source, held.target)
    return replace(stored, alignment=alignment, manifest=manifest, examples=held.examples)


def _unknown_to_store(hub: semantic.Hub, held: semantic.Pair, stored: semantic.Pair) -> list[semantic.Mapping]:
    """The folder's decisions that the store neither repeats, nor once held and has replaced since."""

    def was_stored(row: semantic.Mapping) -> bool:
        entries = hub.history.read(held.source.name, held.target.name, mapping_id=semantic.mapping_id(row))
        states = (state for entry in entries for state in (entry.before, entry.after) if state)
        signed = row.status, row.decided_by, row.decided_at
        return any((each["status"], each["decided_by"], each["decided_at"]) == signed for each in states)

    said = {(each.key, each.relation, each.status) for each in stored.alignment}
    decided = (each for each in held.alignment.between(held.source, held.target).decisions if not each.is_reopened)
    return [each for each in decided if (each.key, each.relation, each.status) not in said and not was_stored(each)]
