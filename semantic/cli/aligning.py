"""`align` and `adopt`: making an alignment, and storing it once it is reviewed."""

from __future__ import annotations

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import semantic
from semantic.errors import SemanticError

from .mapping_table import print_mappings, summary
from .options import AsJson, Lexical, Model, Overwrite, Source, Store, Target
from .output import command_line, counted, progress, say, tell, warn
from .reviewed import OutputFile
from .workspace import Workspace, is_file, model_options

if TYPE_CHECKING:
    from semantic import Alignment, Ontology

_MOST_ROWS_BESIDE_A_FILE = 100


def align(
    source: Source,
    target: Target,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write SSSOM (.tsv), the OAEI format (.rdf), .ttl or .json. Decisions already in the file are kept.",
        ),
    ] = None,
    draft_rules: Annotated[
        str | None,
        typer.Option("--draft-rules", metavar="FILE", help="Write a draft of the rules that this pair needs."),
    ] = None,
    decisions: Annotated[
        list[str] | None,
        typer.Option(
            "--decisions",
            metavar="FILE",
            help="A reviewed alignment of this pair, or of either side with a third. May be repeated.",
        ),
    ] = None,
    background: Annotated[
        list[str] | None,
        typer.Option(
            "--background", metavar="ONTOLOGY", help="A file or stored name whose synonyms help. May be repeated."
        ),
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the merged ontology with HermiT, which needs Java.")
    ] = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Match two ontologies' concepts and fields.

    For two stored names the result becomes the pair's current alignment, and people's earlier decisions stand.
    """
    from semantic.formats import dump_alignment

    options: dict[str, Any] = {**model_options(model, lexical), "verify": verify}
    if draft_rules and Path(draft_rules).is_file() and Path(draft_rules).stat().st_size:
        raise SemanticError("would-overwrite", "a draft never replaces a file; remove it, or name another", draft_rules)
    stored = not is_file(source) and not is_file(target)
    with Workspace(store) as workspace:
        ours, theirs = workspace.pair(source, target)
        file = OutputFile(output, ours, theirs, overwrite=overwrite) if output else None
        options["background"] = [workspace.ontology(name) for name in background or []]
        options["decisions"] = [semantic.load_alignment(name) for name in decisions or []]
        # Only `adopt` takes a file's decisions into the store: an old file would accept again what fell to review.
        if file and not stored:
            options["decisions"].append(file.decisions)
        with progress() as report:
            if stored:
                _, alignment = workspace.hub.alignments.get(
                    workspace.hub.alignments.align(source, target, progress=report, **options).id
                )
            else:
                alignment = semantic.align(ours, theirs, progress=report, **options)
    # The files come first, so that a closed pipe, as with `| head`, does not lose them.
    if file:
        file.write(file.with_decisions(alignment) if stored else alignment)
    if draft_rules:
        _write_draft(draft_rules, ours, theirs, alignment)
    if as_json:
        print(dump_alignment(alignment, "json"), end="", flush=True)
    elif alignment and not (file and len(alignment) > _MOST_ROWS_BESIDE_A_FILE):
        print_mappings(alignment, ours, theirs)
    warn(alignment.warnings)
    tell(summary(alignment) + f" This is now the alignment of {source} and {target}." * stored)
    tell(_next_step(alignment, source, target, output, stored))


def _write_draft(name: str, source: Ontology, target: Ontology, alignment: Alignment) -> None:
    from semantic.drafting import draft_rules
    from semantic.formats import write_text

    write_text(name, draft_rules(source, target, alignment))
    tell(f"Wrote {name}. An entry acts once you remove its `draft: true`.")


def _next_step(alignment: Alignment, source: str, target: str, output: str | None, stored: bool) -> str:
    if not any(mapping.status == "review" for mapping in alignment):
        return f"Next: {command_line('compat', source, target, *(['--alignment', output] if output else []))}"
    if stored:
        review = command_line("review", source, target)
    else:
        review = command_line(
            "review", source, target, *(("--alignment", output) if output else ("-o", "review.sssom.tsv"))
        )
    step = f"The gate acts on a mapping once it is confirmed. Next: {review} [--operation NAME] [--likely]"
    if not output:
        return step
    column = "ext_status" if output.lower().endswith(".tsv") else "status"
    then = command_line("adopt" if stored else "compat", source, target, "--alignment", output)
    return f"{step}\nOr set the {column} of any row of the file to accepted or rejected, then run\n  {then}"


def adopt(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The sender's stored ontology.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="The receiver's stored ontology.")],
    alignment_file: Annotated[
        str | None, typer.Option("--alignment", metavar="FILE", help="It replaces the pair's mappings.")
    ] = None,
    rules_file: Annotated[
        str | None, typer.Option("--rules", metavar="FILE", help="It replaces the rules from SOURCE to TARGET.")
    ] = None,
    by: Annotated[
        str | None, typer.Option("--by", metavar="NAME", help="Who reviewed it. By default, your user name.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also where stored decisions that the file lacks are lost.")
    ] = False,
    store: Store = None,
) -> None:
    """Store a reviewed alignment, or rules, as a pair's own."""
    if not alignment_file and not rules_file:
        raise SemanticError("bad-usage", "give --alignment FILE, --rules FILE or both")
    with Workspace(store) as workspace:
        ours, theirs = workspace.stored(source), workspace.stored(target)
        alignment = semantic.load_alignment(alignment_file) if alignment_file else None
        rules = semantic.load_rules(rules_file) if rules_file else None
        # Rules that do not fit are refused before anything is stored.
        gate = semantic.Gate(ours, theirs, alignment or semantic.Alignment(), rules)
        if alignment_file and alignment is not None:
            try:
                id = workspace.hub.alignments.put(
                    source, target, alignment, by=by or user_name(), overwrite=overwrite
                ).id
            except SemanticError as error:
                raise SemanticError(error.code, error.detail, error.file or alignment_file) from None
            _, alignment = workspace.hub.alignments.get(id)
            warn(alignment.warnings)
            say(f"Stored the alignment of {source} and {target}. {summary(alignment)}")
        if rules is not None:
            workspace.hub.rules.put(source, target, rules)
            warn(gate.warnings)
            say(f"Stored the rules from {source} to {target}: {counted(len(rules.entries), 'entry')}.")
    tell(f"Next: {command_line('compat', source, target)}")


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise SemanticError("bad-usage", "your user has no name; say who reviewed it with --by") from None
