"""Every place in a concept's content, and which of the receiver's each of the sender's should fill."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product

from semantic import limits
from semantic.model import Concept, Field, Kind, Mapping, Ontology
from semantic.model.operation_rows import concepts_held
from semantic.model.pointers import EACH, Pointer, format_pointer

Rows = dict[str, dict[str, Mapping]]
"""The mappings that a rule could follow, by source and target."""


@dataclass(frozen=True, eq=False)
class FieldPath:
    field: Field
    holder: FieldPath | None
    description: str
    is_leaf: bool

    @cached_property
    def chain(self) -> list[Field]:
        return [*(self.holder.chain if self.holder else []), self.field]

    @cached_property
    def lists_above(self) -> int:
        return sum(_is_list(field) for field in self.chain[:-1])

    @property
    def is_list(self) -> bool:
        return _is_list(self.field)

    @property
    def names(self) -> Pointer:
        return tuple(field.name for field in self.chain)

    def with_holders(self) -> Iterator[FieldPath]:
        yield self
        if self.holder:
            yield from self.holder.with_holders()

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
    """Shallow ones first. An object counts as a leaf below the level at which it is first opened."""
    places: list[FieldPath] = []
    levels, promised = {concept.iri: 0}, len(concept.fields)
    queue: deque[tuple[Concept, FieldPath | None]] = deque([(concept, None)])
    while queue:
        owner, holder = queue.popleft()
        level = levels[owner.iri] + 1
        for field in owner.fields:
            inner = ontology.concepts.get(field.value.element.concept or "")
            fits = inner and inner.fields and promised + len(inner.fields) <= limits.DRAFT_PLACES
            opens = inner and fits and levels.setdefault(inner.iri, level) == level
            places.append(FieldPath(field, holder, _description(ontology, field), is_leaf=not opens))
            if inner and opens:
                promised += len(inner.fields)
                queue.append((inner, places[-1]))
    return places


def field_path_at(ontology: Ontology, concept: Concept, names: Pointer) -> FieldPath:
    """At any depth, and in any option of a union. A field that no schema declares takes any value."""
    place, owners = None, [concept]
    for name in names or ("",):
        field = next((own for each in owners for own in each.fields if own.name == name), Field("", name))
        place = FieldPath(field, place, _description(ontology, field), is_leaf=True)
        owners = concepts_held(ontology, field.value)
    assert place
    return place


def lone_field(ontology: Ontology, field: Field) -> FieldPath:
    """Where its holders are not known."""
    return FieldPath(field, None, _description(ontology, field), is_leaf=True)


def _description(ontology: Ontology, field: Field) -> str:
    term = ontology.properties.get(field.iri)
    return " ".join(text.value for text in term.descriptions) if term else ""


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
        for end in by_iri.get(target, ())[: limits.DRAFT_RIVALS]
    }
    pairs: dict[FieldPath, FieldPath] = {}
    taken_starts: set[FieldPath] = set()
    taken_ends: set[FieldPath] = set()
    for _, equally_good in groupby(sorted(fits, key=fits.__getitem__, reverse=True), fits.__getitem__):
        leading = [(start, end) for start, end in equally_good if start not in taken_starts and end not in taken_ends]
        starts, ends = Counter(start for start, _ in leading), Counter(end for _, end in leading)
        pairs |= {start: end for start, end in leading if starts[start] == ends[end] == 1}
        taken_starts.update(starts)
        taken_ends.update(ends)
    return pairs


def _fit(start: FieldPath, end: FieldPath, rows: Rows) -> tuple[int, int, float, int]:
    holders = sum(b.iri in rows.get(a.iri, ()) for a, b in product(start.chain[:-1], end.chain[:-1]))
    confidence = rows[start.field.iri][end.field.iri].confidence
    return holders, -abs(start.lists_above - end.lists_above), confidence, -abs(len(start.chain) - len(end.chain))
