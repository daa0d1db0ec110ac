"""`load`, `list`, `remove` and `show`: the stored ontologies, and what was understood of each."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from semantic._util.phrases import command_line, counted
from semantic._util.platforms import with_wildcards_expanded
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.resolver import Workspace

from .history_command import end_dry_run, print_version
from .options import AsJson, By, DryRun, OverwriteOthers, Reason, Store, Waive, author, open_workspace
from .output import paragraph, progress, say, say_json, table, tell, warn
from .proxy_commands import Headers, endpoint_of

if TYPE_CHECKING:
    from semantic._util.document import Document
    from semantic.model import Concept, Field, FieldUnit, Json, Ontology, Term

_MOST_IN_FULL = 200
_DESCRIPTION_LENGTH = 300


def load(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="RDF in any usual syntax, JSON Schema, OpenAPI, an MCP tool list, an A2A card or OASF skills.",
        ),
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Store it under this name, not the file's stem.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace another ontology of the same name.")] = False,
    imports: Annotated[
        list[str] | None,
        typer.Option(
            "--import",
            metavar="FILE",
            help="A file for an owl:imports, a JSON-LD context or a remote $ref. May be repeated.",
        ),
    ] = None,
    units: Annotated[
        list[str] | None,
        typer.Option(
            "--unit",
            metavar="CONCEPT.FIELD=UNIT",
            help="Set or correct a field's unit. An empty UNIT means that it has none. May be repeated.",
        ),
    ] = None,
    waive: Waive = None,
    mcp: Annotated[
        bool,
        typer.Option("--mcp", help="Instead of files, take a live MCP server's tools: --mcp -- COMMAND, or a URL."),
    ] = False,
    headers: Headers = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Discard the stored imports, unit corrections and waivers.")
    ] = False,
    by: By = None,
    reason: Reason = None,
    overwrite: OverwriteOthers = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Check ontologies or schemas, and store them.

    An invalid file does not stop the others. Imports, units and waivers apply wherever you use the stored name.
    """
    from semantic._util.document import read_document
    from semantic.ontology.batches import Batch

    if headers and not mcp:
        raise SemanticError(Code.BAD_USAGE, "--header goes with --mcp; no file is ever fetched")
    live = None
    if mcp:
        from semantic.bridges.mcp.serve import fetch_tools

        live = fetch_tools(endpoint_of(files, headers))
        files = [live.name]
    else:
        files = with_wildcards_expanded(files)
    if len(files) > 1 and (name is not None or units or waive):
        raise SemanticError(Code.BAD_USAGE, "--name, --unit and --waive are about one file; load each by itself")
    options = {
        "name": name,
        "replace": replace or dry_run,
        "reset": reset,
        "by": author(by),
        "reason": reason,
        "overwrite": overwrite,
        "dry_run": dry_run,
        "units": _read_units(units or []),
        "waive": waive or [],
    }
    named_imports = [read_document(file) for file in imports or []]
    batch, names = Batch(files), []
    with open_workspace(store) as workspace:
        for file in files:
            try:
                document = live or read_document(file)
                imported = named_imports
                if beside := batch.imported_by(document):
                    imported = _joined(imported or ([] if reset else _stored_imports(workspace, document)), beside)
                names.append(_store_one(workspace, document, options | {"imports": imported}, as_json))
            except SemanticError as error:
                tell(f"error: {error}", "red")
    if len(names) < len(files):
        raise typer.Exit(2)
    if not (as_json or dry_run):
        tell(f"Next: {command_line('align', *names) if len(names) == 2 else command_line('show', names[0])}")


def _stored_imports(workspace: Workspace, document: Document) -> list[Document]:
    with suppress(SemanticError):
        return workspace.stored_ontologies.files(PurePath(document.name).stem)[1:]
    return []


def _joined(imports: list[Document], newer: list[Document]) -> list[Document]:
    """A newer file takes the place of the one of its name."""
    return list({PurePath(each.name).name: each for each in (*imports, *newer)}.values())


def _store_one(workspace: Workspace, document: Document, options: dict[str, Any], as_json: bool) -> str:
    with progress() as report:
        report(f"reading {document.name}", 0, 0)
        stored = workspace.stored_ontologies.put(document, **options)
    if as_json:
        say_json(asdict(stored))
    else:
        counts = (
            counted(stored.concepts, "concept"),
            counted(stored.fields, "field"),
            counted(stored.quantities, "quantity"),
        )
        say(f"{stored.name}: {', '.join(counts)}" + (f" (revision {stored.revision})" if stored.revision > 1 else ""))
        if stored.changes and stored.revision > 1:
            print_version(stored.changes)
        warn(f"{stored.name}: {warning}" for warning in stored.warnings)
    end_dry_run(options["dry_run"], stored.changes.refusal if stored.changes else None)
    return stored.name


def _read_units(statements: list[str]) -> dict[str, str | None]:
    units: dict[str, str | None] = {}
    for statement in statements:
        field, _, unit = (part.strip() for part in statement.rpartition("="))
        if not field:
            raise SemanticError(
                Code.BAD_USAGE, f"--unit takes CONCEPT.FIELD=UNIT, such as ocr.timeout=ms, not {statement!r}"
            )
        if units.setdefault(field, unit or None) != (unit or None):
            raise SemanticError(Code.BAD_USAGE, f"--unit gives {field} two units")
    return units


def list_stored(as_json: AsJson = False, store: Store = None) -> None:
    """List the stored ontologies and alignments."""
    with open_workspace(store) as workspace:
        ontologies = workspace.hub.ontologies.all() if workspace.has_store else []
        alignments = workspace.hub.alignments.all() if ontologies else []
    if as_json:
        for ontology in ontologies:
            own = [asdict(each) for each in alignments if ontology.name in (each.source, each.target)]
            say_json({**asdict(ontology), "alignments": own})
        return
    if not ontologies:
        tell("Nothing is stored yet. Add an ontology or a schema: semantic load FILE")
        return
    counts = (
        (each.name, each.revision, each.concepts, each.fields, each.quantities, len(each.warnings))
        for each in ontologies
    )
    table(
        ("ontology", "revision", "concepts", "fields", "quantities", "warnings"), ([*map(str, row)] for row in counts)
    )
    if alignments:
        say()
        statuses = ("accepted", "review", "rejected")
        rows = ((each.source, each.target, *(str(each.counts[status]) for status in statuses)) for each in alignments)
        table(("aligned", "with", *statuses), rows)


def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A stored ontology.")],
    with_alignments: Annotated[
        bool, typer.Option("--with-alignments", help="Also remove its alignments, and people's decisions on them.")
    ] = False,
    by: By = None,
    reason: Reason = None,
    store: Store = None,
) -> None:
    """Remove a stored ontology and its rules."""
    with open_workspace(store) as workspace:
        workspace.stored_name(name)
        count = sum(name in (each.source, each.target) for each in workspace.hub.alignments.all())
        if count and not with_alignments:
            raise SemanticError(
                Code.IN_USE,
                f"{name} has {counted(count, 'alignment')}, which would go too; if so, add --with-alignments",
            )
        workspace.hub.ontologies.remove(name, by=author(by), reason=reason)
    say(f"Removed {name}.")
    tell(f"To bring it back, see {command_line('history', name)}")


def show(
    name: Annotated[str, typer.Argument(metavar="ONTOLOGY", help="A file or a stored name.")],
    concept: Annotated[str | None, typer.Argument(metavar="[CONCEPT]", help="Show this concept alone.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Show concepts, fields, types, units and an example message."""
    from semantic.ontology.describe import describe_concept

    with open_workspace(store) as workspace:
        ontology = workspace.ontology(name)
    concepts = (
        concepts_named(ontology, concept)
        if concept
        else [each for each in ontology.concepts.values() if each.declared or each.fields]
    )
    if as_json:
        for each in concepts:
            say_json(describe_concept(ontology, each))
    elif len(concepts) > _MOST_IN_FULL:
        table(
            ("concept", "fields", "kind of"),
            ((each.name, str(len(each.fields)), _parents(ontology, each)) for each in concepts),
        )
        tell(f"For one concept's fields and an example: {command_line('show', name, 'CONCEPT')}")
    else:
        say(f"{ontology.name}: {counted(len(concepts), 'concept')}" + (" shown" if concept else ""))
        for each in concepts:
            _show_concept(ontology, each)
        _show_example(ontology, concepts)
    if not as_json:
        _show_unenforceable(ontology)
    shown = _warnings_about(ontology, concepts) if concept else ontology.warnings
    warn(shown)
    if others := len(ontology.warnings) - len(shown):
        tell(f"For the file's {counted(others, 'other warning')}: {command_line('show', name)}")


def _warnings_about(ontology: Ontology, concepts: list[Concept]) -> tuple[str, ...]:
    """Those that name one of the concepts, an object inside them, their replies, or their path."""
    from semantic.model.operation_rows import excerpt
    from semantic.model.pointers import format_key

    part = excerpt(ontology, *(each.iri for each in concepts), replies=True)
    names = [rf"(?<![\w-]){re.escape(each.name)}(?![\w-])" for each in part.concepts.values()]
    names += (rf"/paths{re.escape(format_key(each.path))}/" for each in part.operations.values() if each.path)
    return tuple(filter(re.compile("|".join(names)).search, ontology.warnings))


def _show_unenforceable(ontology: Ontology) -> None:
    if ontology.unenforceable:
        say("\nConstraints that can't be enforced:")
    for each in ontology.unenforceable:
        say(f"  {each.name} ({'waived' if each.waived else 'rejects the messages that it covers'})")
        paragraph(each.detail, 4)


def concepts_named(ontology: Ontology, name: str) -> list[Concept]:
    if concepts := ontology.named(name):
        return concepts
    hint = did_you_mean(name, (concept.name for concept in ontology.concepts.values()))
    raise SemanticError(Code.UNKNOWN_CONCEPT, f"{ontology.name} has no concept {name!r}{hint}")


def _show_concept(ontology: Ontology, concept: Concept) -> None:
    from semantic.ontology.describe import describe_concept

    replies = [ontology.concepts[iri].name for iri in ontology.replies_to(concept) if iri in ontology.concepts]
    notes = (
        f"a kind of {parents}" if (parents := _parents(ontology, concept)) else "",
        _links(ontology, concept),
        "a quantity" if concept.quantity else "",
        "nested in others" if concept.nested else "",
        f"answered by {' or '.join(replies)}" if replies else "",
        "its body may be left out" if concept.without_body is not None else "",
        "takes other fields too" if concept.other_fields else "",
        "deprecated" if concept.deprecated else "",
    )
    say()
    paragraph(concept.name + (f" ({'; '.join(filter(None, notes))})" if any(notes) else ""), hang=2)
    if operation := ontology.operations.get(concept.iri):
        paragraph(str(operation), 2)
    if concept.descriptions:
        text = " ".join(concept.descriptions[0].value.split())
        paragraph(f"{text[:_DESCRIPTION_LENGTH]}…" if len(text) > _DESCRIPTION_LENGTH else text, 2)
    if concept.fault:
        paragraph(f"faulty: {concept.fault.detail}", 2)
    description = describe_concept(ontology, concept)
    if concept.fields:
        described = zip(concept.fields, description["fields"], strict=True)
        rows = (
            ("  " + field.name, "yes" if field.required else "", _unit(words), _holds(ontology, field))
            for field, words in described
        )
        table(("  field", "required", "unit", "holds"), rows)
    for constraint in description["constraints"]:
        paragraph(f"demands {constraint}", 2)


def _show_example(ontology: Ontology, concepts: list[Concept]) -> None:
    from semantic.ontology import example_content

    sendable = [concept for concept in concepts if not concept.nested and not concept.fault]
    if sendable:
        concept = min(sendable, key=lambda each: (not each.fields, bool(ontology.children(each.iri))))
        message = {
            "performative": "request",
            "sender": "a",
            "receiver": "b",
            "content": example_content(ontology, concept),
        }
        say(f"\nAn example message:\n{json.dumps(message, indent=2, ensure_ascii=False)}")


def _parents(ontology: Ontology, concept: Concept) -> str:
    return ", ".join(ontology.concepts[iri].name for iri in concept.parents if iri in ontology.concepts)


def _links(ontology: Ontology, term: Term | None) -> str:
    """What the term is asserted to equal, and a property to be a kind of."""
    if term is None:
        return ""
    matches = ((one, other) for one, kind, other in ontology.assertions if kind == "same")
    same = sorted({*term.equivalents, *(iri for pair in matches if term.iri in pair for iri in pair)} - {term.iri})
    broader = () if term.iri in ontology.concepts else term.parents
    return "; ".join([*(f"the same as {iri}" for iri in same), *(f"a kind of {iri}" for iri in broader)])


def _unit(described: Json) -> str:
    return described["unit"] or "" if described["unit_basis"] != "hinted" else ""


def _holds(ontology: Ontology, field: Field) -> str:
    from semantic.model.quantity_wording import describe_value
    from semantic.ontology.describe import sentinels_in

    inner = ontology.concepts.get(field.value.element.concept or "")
    notes = (
        describe_value(ontology, field.value, field.quantity_kinds) + (f": {inner.name}" if inner else ""),
        "or the IRI of one" if inner and inner.has_individuals else "",
        _links(ontology, ontology.properties.get(field.iri)),
        f"default {field.default}" if field.default else "",
        _unit_note(field.unit),
        f"{sentinels} is not a measurement" if (sentinels := sentinels_in(ontology, field)) else "",
        f"{field.one_way}{', and then required' * field.one_way.required}" if field.one_way else "",
        f"faulty: {field.fault.detail}" if field.fault else "",
    )
    return "; ".join(filter(None, notes))


def _unit_note(unit: FieldUnit | None) -> str:
    if unit is None or unit.basis == "declared":
        return ""
    if unit.basis == "inferred":
        return f"unit inferred from {unit.clue}"
    return f"perhaps in {unit.text}, from {unit.clue}; state it under `units` in pair.yaml, or with `load --unit`"
