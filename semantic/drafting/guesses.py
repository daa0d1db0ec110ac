"""The matcher's guesses for a few operations, without matching the fields of two whole APIs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from semantic import limits
from semantic.matching import align
from semantic.matching.operations import are_apis
from semantic.model import Alignment, Concept, Mapping, Ontology, Relation, Status
from semantic.model.operation_rows import excerpt

_EVEN_ODDS = 0.5


def guess_operations(
    source: Ontology, target: Ontology, alignment: Alignment, chosen: Sequence[Concept], **options: Any
) -> Alignment:
    """For each, a row to its best candidate and suggestions of the next. `options` are `align`'s."""
    offered = {iri: each for iri, each in target.concepts.items() if each.is_message and iri not in target.replies}
    if are_apis(source, target):
        # Operations are ranked without matching any field, and that is most of the work.
        source, target = replace(source, properties={}), replace(target, properties={})
    found = align(source, target, decisions=[alignment], operations=[each.iri for each in chosen], **options)
    best: list[Mapping] = []
    others: list[Mapping] = []
    for operation in chosen:
        proposed, suggested = (_ranked(rows, operation, offered) for rows in (found.mappings, found.suggestions))
        ranked = proposed + suggested
        if not ranked and len(offered) == 1:
            [only] = offered.values()
            row = Mapping(operation.iri, only.iri, confidence=_EVEN_ODDS, evidence=("it is the only operation",))
            ranked = [replace(row, source_label=operation.name, target_label=only.name).as_guess()]
        # Without the matcher's word, only a lack of choice makes a candidate worth a draft.
        leading = int(bool(proposed) or len(offered) == 1)
        best += ranked[:leading]
        others += ranked[leading:]
    return Alignment(tuple(best), source.name, target.name, tuple(others))


def _ranked(rows: Sequence[Mapping], operation: Concept, offered: dict[str, Concept]) -> list[Mapping]:
    own = (row for row in rows if row.source == operation.iri and row.target in offered)
    followable = (row for row in own if row.status != Status.REJECTED and row.relation != Relation.BROADER)
    return sorted(followable, key=lambda row: -row.confidence)


def guess_fields(
    source: Ontology, target: Ontology, alignment: Alignment, ends: Mapping, **options: Any
) -> list[Mapping]:
    """From matching only what the two concepts of `ends` hold. The alignment leads from `source` to `target`."""
    ours = excerpt(source, ends.source, most=limits.DRAFT_FIELDS)
    theirs = excerpt(target, ends.target, most=limits.DRAFT_FIELDS)
    decided = [row for row in alignment.decisions if row.source in ours and row.target in theirs]
    fresh = align(ours, theirs, decisions=[Alignment((ends, *decided))], **options)
    # A row that still waits may hold a person's choice between a temperature and a difference.
    marked = {row.terms for row in alignment if row.temperature}
    inner = (row for row in fresh if row.source != ends.source and row.target != ends.target)
    return [row for row in inner if row.status == Status.REVIEW and not row.is_decision and row.terms not in marked]
