"""`show`: what was understood of an ontology."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated

import typer

from semantic.errors import SemanticError, did_you_mean

from .options import AsJson, Store
from .output import command_line, counted, paragraph, say, say_json, table, tell, warn
from .workspace import Workspace

if TYPE_CHECKING:
    from semantic.model import Concept, Field, FieldUnit, Json, Ontology

_MOST_IN_FULL = 200
_DESCRIPTION_LENGTH = 300


def show(
    name: Annotated[str, typer.Argument(metavar="ONTOLOGY", help="A file or a stored name.")],
    concept: Annotated[str | None, typer.Argument(metavar="[CONCEPT]", help="Show this concept alone.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Show concepts, fields, types, units and an example message."""
    from semantic.ontology.descriptions import describe_concept

    with Workspace(store) as workspace:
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
        say(f"{ontology.name}: {counted(len(concepts), 'concept')}" + " shown" * bool(concept))
        for each in concepts:
            _show_concept(ontology, each)
        _show_example(ontology, concepts)
    warn(ontology.warnings)


def concepts_named(ontology: Ontology, name: str) -> list[Concept]:
    if concepts := ontology.named(name):
        return concepts
    hint = did_you_mean(name, (concept.name for concept in ontology.concepts.values()))
    raise SemanticError("unknown-concept", f"{ontology.name} has no concept {name!r}{hint}")


def _show_concept(ontology: Ontology, concept: Concept) -> None:
    from semantic.ontology.descriptions import describe_concept

    reply = ontology.concepts.get(concept.reply or "")
    notes = (
        f"a kind of {parents}" if (parents := _parents(ontology, concept)) else "",
        "nested in others" * concept.nested,
        f"answered by {reply.name}" if reply else "",
        "takes other fields too" * bool(concept.other_fields),
        "deprecated" * concept.deprecated,
    )
    say()
    paragraph(concept.name + (f" ({'; '.join(filter(None, notes))})" if any(notes) else ""), hang=2)
    if concept.descriptions:
        text = " ".join(concept.descriptions[0].value.split())
        paragraph(text[:_DESCRIPTION_LENGTH] + "…" * (len(text) > _DESCRIPTION_LENGTH), 2)
    if concept.fault:
        paragraph(f"faulty: {concept.fault.detail}", 2)
    if concept.fields:
        described = zip(concept.fields, describe_concept(ontology, concept)["fields"], strict=True)
        rows = (
            ("  " + field.name, "yes" * field.required, _unit(words), _holds(ontology, field))
            for field, words in described
        )
        table(("  field", "required", "unit", "holds"), rows)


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


def _unit(described: Json) -> str:
    return described["unit"] or "" if described["unit_basis"] != "hinted" else ""


def _holds(ontology: Ontology, field: Field) -> str:
    from semantic.model.wording import describe_type

    inner = ontology.concepts.get(field.value.element.concept or "")
    notes = (
        describe_type(field.value) + (f": {inner.name}" if inner else ""),
        f"default {field.default}" if field.default else "",
        _unit_note(field.unit),
        f"faulty: {field.fault.detail}" if field.fault else "",
    )
    return "; ".join(filter(None, notes))


def _unit_note(unit: FieldUnit | None) -> str:
    if unit is None or unit.basis == "declared":
        return ""
    if unit.basis == "inferred":
        return f"unit inferred from {unit.clue}"
    return f"perhaps in {unit.text}, from {unit.clue}; state it with `load --unit`"
