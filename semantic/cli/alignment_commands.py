"""`align`, `adopt`, `evaluate`, `export` and `rules-schema`: making, storing, scoring and writing out alignments."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import semantic
from semantic._util.phrases import command_line, counted
from semantic.errors import Code, SemanticError
from semantic.resolver import Workspace, is_file

from .history_command import end_dry_run, print_entries
from .mapping_table import print_mappings, summary
from .options import (
    AnyStore,
    AsJson,
    By,
    DryRun,
    Lexical,
    Model,
    Overwrite,
    OverwriteOthers,
    PairDirectory,
    Reason,
    SourceUnlessPair,
    Store,
    TargetUnlessPair,
    author,
    model_options,
    open_workspace,
    user_name,
)
from .output import progress, say, say_json, table, tell, warn

if TYPE_CHECKING:
    from semantic import Alignment, Ontology
    from semantic.matching.evaluation import Evaluation, Score

_MOST_ROWS_BESIDE_A_FILE = 100


def align(
    source: SourceUnlessPair = None,
    target: TargetUnlessPair = None,
    folder: PairDirectory = None,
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
        bool,
        typer.Option("--verify", help="Check the merged ontology with HermiT. It needs Java and the reasoner extra."),
    ] = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Propose mappings between two ontologies.

    For two stored names the result becomes the pair's current alignment, and earlier decisions are kept.
    """
    from semantic.alignment_files import dump_alignment
    from semantic.review.destinations import OutputFile

    if folder is not None and not (source or output or draft_rules or decisions or background or verify or overwrite):
        _align_folder(folder, model_options(model, lexical), as_json)
        return
    if source is None or target is None or folder is not None:
        raise SemanticError(
            Code.BAD_USAGE, "name SOURCE and TARGET, or give --pair DIR with at most a model and --json"
        )
    options: dict[str, Any] = {**model_options(model, lexical), "verify": verify}
    if draft_rules and Path(draft_rules).is_file() and Path(draft_rules).stat().st_size:
        raise SemanticError(
            Code.WOULD_OVERWRITE, "a draft never replaces a file; remove it, or name another", draft_rules
        )
    stored = not is_file(source) and not is_file(target)
    with open_workspace(store) as workspace:
        ours, theirs = workspace.side(source), workspace.side(target)
        file = OutputFile(output, ours, theirs, overwrite=overwrite) if output else None
        options["background"] = [workspace.ontology(name) for name in background or []]
        options["decisions"] = [semantic.load_alignment(name) for name in decisions or []]
        # Only `adopt` takes a file's decisions into the store: an old file would accept again what fell to review.
        if file and not stored:
            options["decisions"].append(file.decisions)
        with progress() as report:
            if stored:
                _, alignment = workspace.hub.alignments.get(
                    workspace.hub.alignments.align(source, target, by=author(), progress=report, **options).id
                )
            else:
                alignment = semantic.align(ours, theirs, progress=report, **options)
    # The files come first, so that a closed pipe, as with `| head`, does not lose them.
    if file:
        tell(file.write(file.with_decisions(alignment) if stored else alignment))
    if draft_rules:
        _write_draft(draft_rules, ours, theirs, alignment)
    if as_json:
        print(dump_alignment(alignment, "json"), end="", flush=True)
    elif alignment and not (file and len(alignment) > _MOST_ROWS_BESIDE_A_FILE):
        print_mappings(alignment, ours, theirs)
    warn(alignment.warnings)
    tell(summary(alignment) + (f" This is now the alignment of {source} and {target}." if stored else ""))
    tell(_next_step(alignment, source, target, output, stored))


def _align_folder(folder: str, options: dict[str, Any], as_json: bool) -> None:
    """Guesses again for the folder's operations."""
    from semantic.alignment_files import dump_alignment
    from semantic.review.new_pair import Choice, with_operations

    pair = semantic.load_pair(folder)
    with progress() as report:
        pair = with_operations(pair, [*map(Choice, pair.operations)], "", progress=report, **options)
    pair.save(folder)
    if as_json:
        print(dump_alignment(pair.alignment, "json"), end="", flush=True)
    else:
        print_mappings(pair.alignment, pair.source, pair.target)
    tell(f"{summary(pair.alignment)} Next: {command_line('review', '--pair', folder)}")


def _write_draft(name: str, source: Ontology, target: Ontology, alignment: Alignment) -> None:
    from semantic._util.document import write_text
    from semantic.drafting import draft_rules

    write_text(name, draft_rules(source, target, alignment))
    tell(f"Wrote {name}. An entry takes effect once you remove its `draft: true`.")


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
    source: Annotated[str | None, typer.Argument(metavar="SOURCE", help="The sender's stored ontology.")] = None,
    target: Annotated[str | None, typer.Argument(metavar="TARGET", help="The receiver's stored ontology.")] = None,
    folder: PairDirectory = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --pair: replace stored ontologies of the same names.")
    ] = False,
    alignment_file: Annotated[
        str | None, typer.Option("--alignment", metavar="FILE", help="It replaces the pair's mappings.")
    ] = None,
    rules_file: Annotated[
        str | None, typer.Option("--rules", metavar="FILE", help="It replaces the rules from SOURCE to TARGET.")
    ] = None,
    by: By = None,
    reason: Reason = None,
    overwrite: OverwriteOthers = False,
    dry_run: DryRun = False,
    store: Store = None,
) -> None:
    """Store a reviewed alignment, rules or a pair folder, atomically."""
    from semantic.service import Actor

    if folder is not None:
        from .stored_pairs import adopt_folder

        if source or alignment_file or rules_file or dry_run:
            raise SemanticError(Code.BAD_USAGE, "--pair takes no SOURCE, TARGET, --alignment, --rules or --dry-run")
        with open_workspace(store) as workspace:
            adopt_folder(workspace, folder, by=by or user_name(), reason=reason, replace=replace, overwrite=overwrite)
        return
    if source is None or target is None or replace:
        raise SemanticError(Code.BAD_USAGE, "name SOURCE and TARGET, or give --pair DIR, which --replace goes with")
    if not alignment_file and not rules_file:
        raise SemanticError(Code.BAD_USAGE, "give --alignment FILE, --rules FILE or both")
    with open_workspace(store) as workspace:
        ours, theirs = workspace.stored(source), workspace.stored(target)
        alignment = semantic.load_alignment(alignment_file) if alignment_file else None
        rules = semantic.load_rules(rules_file) if rules_file else None
        gate = semantic.Gate(ours, theirs, alignment or semantic.Alignment(), rules)
        stored = "Would store" if dry_run else "Stored"
        if alignment is not None:
            imported = workspace.hub.alignments.put(
                source,
                target,
                alignment,
                rules=rules,
                by=by or user_name(),
                reason=reason,
                overwrite=overwrite,
                dry_run=dry_run,
            )
            changes, refusal = imported.changes, imported.refusal
            now = alignment.fitted(ours, theirs) if dry_run else workspace.hub.alignments.get(imported.id)[1]
            warn(now.warnings)
            say(f"{stored} the alignment of {source} and {target}. {summary(now)}")
        elif rules is not None:
            actor = Actor(author(by), reason, overwrite=overwrite)
            written = workspace.hub.rules.write(source, target, rules, actor, dry_run=dry_run)
            changes, refusal = written.entries, written.refusal
        if rules is not None:
            warn(gate.warnings)
            say(f"{stored} the rules from {source} to {target}: {counted(len(rules.entries), 'entry')}.")
    print_entries(changes, "No decision or rule changes.", everything=dry_run)
    end_dry_run(dry_run, refusal)
    if not dry_run:
        tell(f"Next: {command_line('compat', source, target)}")


def evaluate(
    alignment: Annotated[str, typer.Argument(metavar="ALIGNMENT", help="The file to score, in any alignment format.")],
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="The file of correct mappings.")],
    as_json: AsJson = False,
    _store: AnyStore = None,
) -> None:
    """Score an alignment against a reference, and list its errors."""
    from semantic.alignment_files import mapping_to_dict
    from semantic.matching import evaluation

    found, truth = semantic.load_alignment(alignment), semantic.load_alignment(reference)
    warn((*found.warnings, *truth.warnings))
    result = evaluation.evaluate(found, truth)
    if not result.overall.expected:
        raise SemanticError(Code.BAD_ALIGNMENT, "the reference holds no mappings to score against", reference)
    if as_json:
        errors = {"wrong": [*map(mapping_to_dict, result.wrong)], "missed": [*map(mapping_to_dict, result.missed)]}
        say_json(
            {**_figures(result.overall), "accepted": _figures(result.accepted), "unscored": result.unscored, **errors}
        )
    else:
        _print_scores(result)
    if result.unscored:
        tell(f"Not scored: {counted(result.unscored, 'mapping')} with < or >, since the reference has only =.")


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}


def _print_scores(result: Evaluation) -> None:
    scores = {"accepted and review": result.overall, "accepted or likely": result.accepted}
    rows = (
        (name, *(f"{figure:.3f}" if isinstance(figure, float) else str(figure) for figure in _figures(score).values()))
        for name, score in scores.items()
    )
    table(("mappings", "precision", "recall", "F1", "correct", "found", "expected"), rows)
    if result.wrong:
        say(f"\nWrong, {len(result.wrong):,}:")
        table(
            ("status", "conf", "mapping"),
            (
                ("likely" if each.is_likely_guess else each.status, f"{each.confidence:.2f}", _claim(each))
                for each in result.wrong
            ),
        )
    if result.missed:
        say(f"\nMissed, {len(result.missed):,}:")
        for each in result.missed:
            say(_claim(each))


def _claim(mapping: semantic.Mapping) -> str:
    source, target = _term(mapping.source, mapping.source_label), _term(mapping.target, mapping.target_label)
    return f"{source} {mapping.relation} {target}"


def _term(iri: str, label: str) -> str:
    # The last step of the namespace stays, since a local name such as `body` may be in many.
    name = iri.rpartition("/")[2].removeprefix("urn:semantic:") or iri
    return f"{name} ({label})" if label and label not in name else name


def export(
    source: Annotated[str | None, typer.Argument(metavar="ONTOLOGY", help="A file or a stored name.")] = None,
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="Export the stored alignment with this ontology instead.")
    ] = None,
    rules: Annotated[
        bool, typer.Option("--rules", help="Export the stored rules from ONTOLOGY to TARGET instead.")
    ] = False,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a file. Its extension sets an alignment's format."),
    ] = None,
    folder: Annotated[
        str | None, typer.Option("--pair", metavar="DIR", help="Write the stored pair to this pair folder instead.")
    ] = None,
    overwrite: Overwrite = False,
    store: Store = None,
) -> None:
    """Write an ontology as OWL, or a stored alignment, rules or whole pair."""
    from semantic.ontology import export_turtle

    from .stored_pairs import export_folder

    with open_workspace(store) as workspace:
        if folder is not None and not (rules or output):
            export_folder(workspace, source, target, folder, overwrite=overwrite)
            return
        if source is None or folder is not None:
            raise SemanticError(Code.BAD_USAGE, "name an ONTOLOGY, or give --pair DIR without --rules and -o")
        if target is not None:
            names = workspace.stored_name(source), workspace.stored_name(target)
            (_export_rules if rules else _export_alignment)(workspace, *names, output, overwrite)
            return
        if rules:
            raise SemanticError(Code.BAD_USAGE, "rules belong to a pair; name TARGET too")
        if output and is_file(source) and is_file(output) and Path(output).samefile(source):
            raise SemanticError(Code.WOULD_OVERWRITE, "this is the file being read; name another", output)
        _write(export_turtle(workspace.ontology(source)), output)


def _export_alignment(workspace: Workspace, source: str, target: str, output: str | None, overwrite: bool) -> None:
    from semantic.alignment_files import dump_alignment
    from semantic.review.destinations import OutputFile

    alignment = workspace.hub.alignments.current(source, target)
    if alignment is None:
        raise SemanticError(
            Code.UNKNOWN_ALIGNMENT, f"the pair has no alignment yet; run {command_line('align', source, target)}"
        )
    pair = workspace.stored(source), workspace.stored(target)
    if output:
        tell(OutputFile(output, *pair, overwrite=overwrite).write(alignment))
    else:
        _write(dump_alignment(alignment.stamped(*pair), "tsv"), None)


def _export_rules(workspace: Workspace, source: str, target: str, output: str | None, overwrite: bool) -> None:
    from semantic._util.document import read_document

    rules = workspace.hub.rules.get(source, target)
    if rules is None:
        raise SemanticError(Code.UNKNOWN_RULES, f"no rules are stored from {source} to {target}")
    if output and is_file(output) and not overwrite and read_document(output).text() not in ("", rules.text):
        raise SemanticError(
            Code.WOULD_OVERWRITE, "it differs from the stored rules; name another file, or add --overwrite", output
        )
    _write(rules.text, output)


def rules_schema() -> None:
    """Print the JSON Schema of rules files, for an editor.

    Save it as rules.schema.json, and start a rules file with `# yaml-language-server: $schema=rules.schema.json`.
    """
    from semantic import rules

    _write(json.dumps(rules.rules_schema(), indent=2) + "\n", None)


def _write(text: str, output: str | None) -> None:
    from semantic._util.document import write_text

    if output:
        write_text(output, text)
        tell(f"Wrote {output}.")
    else:
        print(text, end="", flush=True)
