"""`export` and `rules-schema`: files for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from semantic.errors import SemanticError

from .options import Overwrite, Store
from .output import command_line, tell
from .reviewed import OutputFile
from .workspace import Workspace, is_file


def export(
    source: Annotated[str, typer.Argument(metavar="ONTOLOGY", help="A file or a stored name.")],
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="Export the stored alignment with this ontology instead.")
    ] = None,
    rules: Annotated[
        bool, typer.Option("--rules", help="Export the stored rules from ONTOLOGY to TARGET instead.")
    ] = False,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a file. An alignment's format follows its ending."),
    ] = None,
    overwrite: Overwrite = False,
    store: Store = None,
) -> None:
    """Write an ontology as OWL, or a stored alignment or rules."""
    from semantic.ontology import export_turtle

    with Workspace(store) as workspace:
        if target is not None:
            names = workspace.stored_name(source), workspace.stored_name(target)
            (_export_rules if rules else _export_alignment)(workspace, *names, output, overwrite)
            return
        if rules:
            raise SemanticError("bad-usage", "rules belong to a pair; name TARGET too")
        if output and is_file(source) and is_file(output) and Path(output).samefile(source):
            raise SemanticError("would-overwrite", "this is the file being read; name another", output)
        _write(export_turtle(workspace.ontology(source)), output)


def _export_alignment(workspace: Workspace, source: str, target: str, output: str | None, overwrite: bool) -> None:
    from semantic.formats import dump_alignment

    alignment = workspace.hub.alignments.current(source, target)
    if alignment is None:
        raise SemanticError(
            "unknown-alignment", f"the pair has no alignment yet; run {command_line('align', source, target)}"
        )
    if output:
        OutputFile(output, *map(workspace.hub.ontologies.get, (source, target)), overwrite=overwrite).write(alignment)
    else:
        _write(dump_alignment(alignment, "tsv"), None)


def _export_rules(workspace: Workspace, source: str, target: str, output: str | None, overwrite: bool) -> None:
    from semantic._util.document import read_document

    rules = workspace.hub.rules.get(source, target)
    if rules is None:
        raise SemanticError("unknown-rules", f"no rules are stored from {source} to {target}")
    if output and is_file(output) and not overwrite and read_document(output).text() not in ("", rules.text):
        raise SemanticError(
            "would-overwrite", "it differs from the stored rules; name another file, or add --overwrite", output
        )
    _write(rules.text, output)


def rules_schema() -> None:
    """Print the JSON Schema of rules files, for an editor."""
    from importlib.resources import files

    _write((files("semantic._data") / "rules.schema.json").read_text(encoding="utf-8"), None)


def _write(text: str, output: str | None) -> None:
    from semantic.formats import write_text

    if output:
        write_text(output, text)
        tell(f"Wrote {output}.")
    else:
        print(text, end="", flush=True)
