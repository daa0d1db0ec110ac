"""An alignment as a table, with each concept's fields below it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from semantic._util.phrases import counted

from .output import table

if TYPE_CHECKING:
    from semantic import Alignment, Mapping, Ontology


def print_mappings(alignment: Alignment, source: Ontology, target: Ontology, *, evidence: bool = True) -> None:
    rows = [
        (
            indent + term_name(source, mapping.source, qualified=not indent),
            mapping.relation,
            indent + term_name(target, mapping.target, qualified=not indent),
            _confidence(mapping),
            _status(mapping),
            _why(mapping) if evidence else "",
        )
        for indent, mapping in _grouped(alignment, source, target)
    ]
    table((source.name, "", target.name, "conf", "status", "evidence" if evidence else ""), rows)


def summary(alignment: Alignment) -> str:
    counts = Counter(map(_status, alignment))
    words = {"accepted": "accepted", "likely": "likely", "review": "in doubt", "rejected": "rejected"}
    parts = ", ".join(f"{counts[status]:,} {word}" for status, word in words.items() if counts[status])
    return f"{counted(len(alignment), 'mapping')}: {parts}." if parts else "No mappings."


def _status(mapping: Mapping) -> str:
    return "likely" if mapping.is_likely_guess else str(mapping.status)


def term_name(ontology: Ontology, iri: str, *, qualified: bool) -> str:
    """The name on the wire. A qualified field has its concept's before it."""
    if concept := ontology.concepts.get(iri):
        label = concept.labels[0].value if concept.labels else ""
        # A name such as MA_0000012 tells a reviewer nothing.
        return f"{concept.name} ({label})" if label and sum(map(str.isdigit, concept.name)) > 3 else concept.name
    if field := ontology.properties.get(iri):
        owner = ontology.concepts.get(field.domains[0]) if qualified and len(field.domains) == 1 else None
        return f"{owner.name}.{field.name}" if owner else field.name
    return iri


def _confidence(mapping: Mapping) -> str:
    # A guess is never rounded up to certainty.
    return f"{min(mapping.confidence, 0.99) if mapping.confidence < 1 else 1:.2f}"


def _why(mapping: Mapping) -> str:
    how = "accepted in bulk" if mapping.is_bulk_acceptance else "decided"
    decided = [f"{how} by {mapping.decided_by or 'a person'}"] if mapping.is_decision else []
    limit = [f"only in {mapping.operation.rpartition('#')[2]}"] if mapping.operation else []
    return "; ".join([*limit, *decided, *mapping.evidence])


def _grouped(alignment: Alignment, source: Ontology, target: Ontology) -> Iterator[tuple[str, Mapping]]:
    """Each mapping once, with its indent: a field's goes under the first mapping of concepts that have it."""
    loose: dict[str, list[Mapping]] = defaultdict(list)
    concepts: list[Mapping] = []
    for mapping in alignment:
        is_concepts = mapping.source in source.concepts and mapping.target in target.concepts
        (concepts if is_concepts else loose[mapping.source]).append(mapping)
    for parent in sorted(concepts, key=lambda each: source.concepts[each.source].name.casefold()):
        yield "", parent
        theirs = {field.iri for field in target.concepts[parent.target].fields}
        for field in source.concepts[parent.source].fields:
            yield from (("  ", mapping) for mapping in loose[field.iri] if mapping.target in theirs)
            loose[field.iri] = [mapping for mapping in loose[field.iri] if mapping.target not in theirs]
    yield from (("", mapping) for mappings in loose.values() for mapping in mappings)
