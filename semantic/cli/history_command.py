"""`history`: who changed what, and restoring an earlier state. Also how other commands show what they change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from semantic import limits
from semantic._util.phrases import command_line, counted
from semantic.errors import Code, SemanticError

from .options import AsJson, By, DryRun, OverwriteOthers, Reason, Store, author, open_workspace
from .output import paragraph, say, say_json, table, tell

if TYPE_CHECKING:
    from semantic.ontology.changes import TermChange
    from semantic.registry_responses import HistoryEntry, VersionChanges
    from semantic.responses import Restoring
    from semantic.service import Hub

_MOST_LISTED = 20


def history(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A stored ontology, or one that was removed.")],
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="Show the pair's decisions and rules too.")
    ] = None,
    term: Annotated[
        str | None, typer.Option("--term", metavar="NAME", help="Only changes to this term: NAME or CONCEPT.FIELD.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", metavar="N", min=1, help="The latest N.")] = limits.HISTORY_PAGE,
    restore: Annotated[
        int | None,
        typer.Option("--restore", metavar="ENTRY", help="Restore the mapping, rules or unit as of this entry."),
    ] = None,
    undo: Annotated[
        int | None, typer.Option("--undo", metavar="ENTRY", help="Undo the whole write that made this entry.")
    ] = None,
    restore_pair: Annotated[
        int | None,
        typer.Option("--restore-pair", metavar="ENTRY", help="Restore all decisions and rules as of this entry."),
    ] = None,
    by: By = None,
    reason: Reason = None,
    overwrite: OverwriteOthers = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Show who changed a pair or ontology, or restore an earlier state.

    A restoration is a new entry, so it can be undone too.
    """
    from semantic._util.records import as_dict

    ways: dict[Restoring, int | None] = {"entry": restore, "undo": undo, "pair": restore_pair}
    asked = [(id, how) for how, id in ways.items() if id is not None]
    if len(asked) > 1:
        raise SemanticError(Code.BAD_USAGE, "give only one of --restore, --undo and --restore-pair")
    if term is not None and (asked or target is None):
        raise SemanticError(Code.BAD_USAGE, "--term narrows the list of a pair; give TARGET, and nothing to restore")
    names = [source] if target is None else [source, target]
    with open_workspace(store) as workspace:
        if not workspace.has_store:
            workspace.stored_name(source)
        hub = workspace.hub
        if not asked:
            entries = _read(hub, source, target, term, limit)
        else:
            entry = hub.history.get(asked[0][0])
            if not {entry.source, entry.target} <= {*names, ""}:
                raise SemanticError(Code.UNKNOWN_ENTRY, f"entry {entry.id} is not part of this history")
            restored = hub.history.restore(
                *asked[0], by=author(by), reason=reason, overwrite=overwrite, dry_run=dry_run
            )
            entries = restored.entries
    if as_json:
        for each in entries:
            say_json(as_dict(each))
    elif asked:
        print_entries(entries, "That is already the current state.", everything=dry_run)
    elif entries:
        rows = ((str(each.id), each.at[:19].replace("T", " "), each.by, _with_reason(each)) for each in entries)
        table(("entry", "when (UTC)", "who", "what"), rows)
        tell(f"To go back: {command_line('history', *names)} --undo ENTRY, --restore ENTRY or --restore-pair ENTRY")
    else:
        tell("The history has no such entry yet.")
    if asked:
        end_dry_run(dry_run, restored.refusal)


def _read(hub: Hub, source: str, target: str | None, term: str | None, limit: int) -> list[HistoryEntry]:
    if term is None:
        return hub.history.read(source, target, limit=limit)
    found: list[HistoryEntry] = []
    page = hub.history.read(source, target, limit=limits.BATCH_MESSAGES)
    while page and len(found) < limit:
        found += (each for each in page if _is_about(each, term))
        page = hub.history.read(source, target, before=page[-1].id, limit=limits.BATCH_MESSAGES)
    return found[:limit]


def _is_about(entry: HistoryEntry, term: str) -> bool:
    state = entry.after or entry.before
    if entry.kind != "mapping":
        return entry.kind == "unit" and f".{entry.subject}".endswith(f".{term}")
    names = (state[member] for member in ("source", "target", "source_label", "target_label"))
    return any(name == term or name.endswith((f"#{term}", f"/{term}", f".{term}")) for name in names)


def _with_reason(entry: HistoryEntry) -> str:
    return f"{entry.summary}: “{entry.reason}”" if entry.reason else entry.summary


def print_entries(entries: Sequence[HistoryEntry], otherwise: str = "", *, everything: bool) -> None:
    listed = entries if everything else entries[:_MOST_LISTED]
    for entry in listed:
        paragraph(entry.summary, 2, 2)
    if len(entries) > len(listed):
        say(f"  and {counted(len(entries) - len(listed), 'more change')}, which `semantic history` lists")
    if not entries and otherwise:
        say(otherwise)


def print_version(changes: VersionChanges) -> None:
    """A dry run is there to be read, so it lists everything."""
    most = None if changes.dry_run else _MOST_LISTED
    for what in ("added", "removed", "renamed", "changed"):
        terms: list[TermChange] = getattr(changes, what)
        if terms:
            say(f"{counted(len(terms), 'term')} {what}:")
        for each in terms[:most]:
            _print_term(each)
        if most is not None and len(terms) > most:
            say(f"  and {len(terms) - most:,} more")
    if changes.entries:
        say("Decisions, rules and corrections:")
        print_entries(changes.entries, everything=changes.dry_run)


def _print_term(term: TermChange) -> None:
    say(f"  {term.name}")
    if term.before and term.after:
        for fact in term.before | term.after:
            if (old := term.before.get(fact, "none")) != (new := term.after.get(fact, "none")):
                paragraph(f"{fact}: {old} → {new}", 4, 2)
        if term.before == term.after:
            paragraph("its format, constraints or links changed", 4, 2)


def end_dry_run(dry_run: bool, refusal: str | None) -> None:
    if refusal:
        tell(f"warning: without --overwrite this is refused, since {refusal}", "yellow")
    if dry_run:
        tell("This was a dry run, and nothing was stored.")
