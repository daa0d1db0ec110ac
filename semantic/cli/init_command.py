"""`init`: makes a pair folder for some operations, or adds operations to one."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic import limits
from semantic._util.phrases import command_line, counted
from semantic.errors import Code, SemanticError
from semantic.resolver import Workspace

from .options import By, Lexical, Model, SourceUnlessPair, Store, TargetUnlessPair, open_workspace, user_name
from .output import progress, say, tell

if TYPE_CHECKING:
    from semantic.translator import Pair


def init(
    source: SourceUnlessPair = None,
    target: TargetUnlessPair = None,
    folder: Annotated[
        str | None,
        typer.Option("--output", "-o", "--pair", metavar="DIR", help="The pair folder to create or update."),
    ] = None,
    operations: Annotated[
        list[str] | None,
        typer.Option(
            "--operation",
            metavar="NAME[=NAME]",
            help="An operation of SOURCE and its counterpart. Omit that to list candidates. May be repeated.",
        ),
    ] = None,
    by: By = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Create a pair folder, with draft rules for the chosen operations."""
    from semantic.review.new_pair import Choice, read_choice, with_operations

    from .review_report import state_of

    if folder is None:
        raise SemanticError(Code.BAD_USAGE, "name the folder to make with -o DIR")
    with open_workspace(store, model, lexical) as workspace:
        pair = opened_pair(workspace, source, target, Path(folder))
    choices = [read_choice(pair, text) for text in operations or ()]
    if not choices and len(pair.translator.operations) <= limits.INIT_OPERATIONS:
        choices = [Choice(each) for each in pair.translator.operations]
    decider = by or (user_name() if any(each.counterpart for each in choices) else "")
    with progress() as report:
        pair = with_operations(pair, choices, decider, progress=report, **workspace.matching)
    pair.save(folder)
    for operation in {each.operation.iri: each.operation for each in choices}.values():
        for line in state_of(pair, operation):
            say(line)
    if choices:
        tell(f"Wrote {folder}. Next: {command_line('review', '--pair', folder)}")
    else:
        count = counted(len(pair.translator.operations), "operation")
        how = command_line("init", "--pair", folder, "--operation", "NAME")
        tell(f"Wrote {folder}. {pair.source.name} has {count}, which `semantic show` lists; choose some with {how}")


def opened_pair(
    workspace: Workspace, source: str | None, target: str | None, folder: Path, *, needs_schemas: bool = True
) -> Pair:
    """The pair in that folder, or else a new one."""
    from semantic.pair_files import MANIFEST, REPLY_RULES, RULES, Manifest, Side

    if (folder / MANIFEST).exists():
        pair = semantic.load_pair(folder)
        assert pair.manifest
        for given, side in ((source, pair.manifest.source), (target, pair.manifest.target)):
            if given and not side.is_named_by(given):
                detail = f"it joins {pair.source.name} to {pair.target.name}, not {given}; name another folder"
                raise SemanticError(Code.WOULD_OVERWRITE, detail, str(folder))
        return pair
    if needs_schemas and (source is None or target is None):
        raise SemanticError(Code.BAD_USAGE, f"name SOURCE and TARGET, since {folder} is not a pair folder yet")
    manifest = Manifest.between(
        *(
            workspace.pair_side(given) if given else Side(role)
            for given, role in ((source, "source"), (target, "target"))
        )
    )
    with progress() as report:
        report("reading the schemas", 0, 0)
        sides = manifest.source.load(), manifest.target.load()
    rules = (semantic.Rules(file=str(folder / name)) for name in (RULES, REPLY_RULES))
    return replace(semantic.Pair(*sides, semantic.Alignment(), *rules), manifest=manifest)
