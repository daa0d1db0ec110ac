"""What a review is about: the operations that a user names, those of some messages, or all."""

from collections.abc import Iterable
from dataclasses import dataclass

from semantic.model import Concept, Json, Mapping, Ontology, Status
from semantic.model.operation_rows import operation_named, rows_for_operations

from .pair_view import PairView
from .sheets import operation_sheet


@dataclass(frozen=True, slots=True)
class Topic:
    operation: Concept
    contents: tuple[Json, ...] = ()
    """Where there are any, only the rows that they need are asked about."""


def topics_of(source: Ontology, names: Iterable[str], contents: Iterable[tuple[Concept, Json]]) -> list[Topic]:
    """An operation that is named is reviewed whole, even if messages use it too."""
    named = {each.iri: Topic(each) for each in (operation_named(source, name) for name in names)}
    sent: dict[str, list[Json]] = {}
    for concept, content in contents:
        sent.setdefault(concept.iri, []).append(content)
    return [*named.values(), *(Topic(source.concepts[iri], tuple(sent[iri])) for iri in sent if iri not in named)]


def all_topics(view: PairView) -> list[Topic]:
    """Every concept with a counterpart: calls before replies, and the surest first."""
    concepts = view.sender.concepts.values()
    replies = view.sender.replies
    confidences = {
        concept.iri: max((row.confidence for row in live), default=0)
        for concept in concepts
        if concept.is_message and (live := [r for r in view.rows(concept.iri) if r.status != Status.REJECTED])
    }
    order = sorted(confidences, key=lambda iri: (iri in replies, -confidences[iri]))
    return [Topic(view.sender.concepts[iri]) for iri in order]


def rows_for_topics(view: PairView, topics: Iterable[Topic] | None) -> list[Mapping]:
    """Without `topics`, all rows."""
    if topics is None:
        return list(view.alignment)
    needed: list[Mapping] = []
    for topic in topics:
        if topic.contents:
            lines = operation_sheet(view, topic.operation, topic.contents).lines
            needed += [row for line in lines if not line.ruled for row in line.rows]
        else:
            pair = view.sender, view.receiver
            needed += rows_for_operations(view.alignment, *pair, [topic.operation.iri])
    return list(dict.fromkeys(needed))
