"""Every place in a concept's content, and which of the receiver's each of the sender's should fill."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from itertools import product

from semantic import limits
from semantic.model import Concept, Field, Kind, Mapping, Ontology
from semantic.model.pointers import EACH, format_pointer

Rows = dict[str, dict[str, Mapping]]
"""The mappings that a rule could follow, by source and target."""


@dataclass(frozen=True, slots=True, eq=False)
class FieldPath:
    field: Field
    holder: FieldPath | None
    description: str
    is_leaf: bool

    @property
    def chain(self) -> list[Field]:
        return [*(self.holder.chain if self.holder else []), self.field]

    @property
    def lists_above(self) -> int:
        return sum(_is_list(field) for field in self.chain[:-1])

    def is_within(self, other: FieldPath | None) -> bool:
        return other is None or self is other or bool(self.holder and self.holder.is_within(other))

    def pointer(self, stars: int | None = None) -> str:
        """With a `*` for as many of the innermost lists above it, and the first item of the others."""
        firsts = 0 if stars is None else self.lists_above - stars
        keys = []
        for field in self.chain[:-1]:
            keys.append(field.name)
            if _is_list(field):
                keys.append("0" if firsts > 0 else EACH)
                firsts -= 1
        return format_pointer([*keys, self.field.name])


def _is_list(field: Field) -> bool:
    return field.value.kind is Kind.LIST


def field_paths(ontology: Ontology, concept: Concept) -> list[FieldPath]:
    """Shallow ones first. A concept inside itself counts as a leaf."""
    places: list[FieldPath] = []
    queue: deque[tuple[Concept, FieldPath | None, frozenset[str]]] = deque([(concept, None, frozenset([concept.iri]))])
    while queue:
        owner, holder, around = queue.popleft()
        for field in owner.fields:
            inner = ontology.concepts.get(field.value.element.concept or "")
            opens = inner and inner.fields and inner.iri not in around and len(places) < limits.DRAFT_PLACES
            term = ontology.properties.get(field.iri)
            description = " ".join(text.value for text in term.descriptions) if term else ""
            places.append(FieldPath(field, holder, description, is_leaf=not opens))
            if inner and opens:
                queue.append((inner, places[-1], around | {inner.iri}))
    return places


def pair_up(own: list[FieldPath], theirs: list[FieldPath], rows: Rows) -> dict[FieldPath, FieldPath]:
    """One of the receiver's leaves for each of the sender's, where the mappings of their holders single it out."""
    by_iri: dict[str, list[FieldPath]] = {}
    for place in theirs:
        if place.is_leaf:
            by_iri.setdefault(place.field.iri, []).append(place)
    fits = {
        (start, end): _fit(start, end, rows)
        for start in own
        if start.is_leaf
        for target in rows.get(start.field.iri, ())
        for end in by_iri.get(target, ())
    }
    pairs: dict[FieldPath, FieldPath] = {}
    while fits:
        best = max(fits.values())
        leading = [pair for pair, fit in fits.items() if fit == best]
        starts, ends = [start for start, _ in leading], [end for _, end in leading]
        pairs |= {start: end for start, end in leading if starts.count(start) == ends.count(end) == 1}
        fits = {(start, end): fit for (start, end), fit in fits.items() if start not in starts and end not in ends}
    return pairs


def _fit(start: FieldPath, end: FieldPath, rows: Rows) -> tuple[int, int, float, int]:
    holders = sum(b.iri in rows.get(a.iri, ()) for a, b in product(start.chain[:-1], end.chain[:-1]))
    confidence = rows[start.field.iri][end.field.iri].confidence
    return holders, -abs(start.lists_above - end.lists_above), confidence, -abs(len(start.chain) - len(end.chain))
