"""One concept laid out for review: a line for itself, and one for each term that its content uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from semantic import limits
from semantic.drafting.operation_rules import read_by_rules
from semantic.model import Concept, Field, Json, Mapping, Relation, Status
from semantic.model.flat_quantities import flat_field
from semantic.model.operation_rows import concepts_held, leading_rows
from semantic.model.pointers import EACH, Pointer, field_names

from .pair_view import Option, PairView, field_option, individual_options, option_for, option_of


class LineRole(StrEnum):
    OPERATION = "operation"
    REPLY = "reply"
    FIELD = "field"
    VALUE = "value"
    """An individual of an enumeration."""
    OTHER = "term"
    NEEDED = "needed"
    """A field that the receiver requires and nothing fills. Only a rule can settle it."""


@dataclass(frozen=True, slots=True)
class SheetLine:
    role: LineRole
    own: Option
    options: dict[str, Option] = field(repr=False)
    """The terms that it could be mapped to here, by IRI."""
    rows: tuple[Mapping, ...] = ()
    """Its rows to those options, the one that counts first."""
    chain: tuple[Field, ...] = ()
    """The fields that lead to it, and its own."""
    depth: int = 0
    ruled: bool = False
    """Whether a rule settles it, so that it needs no row."""

    @property
    def row(self) -> Mapping | None:
        return self.rows[0] if self.rows else None

    @property
    def status(self) -> Status | None:
        return Status(self.rows[0].status) if self.rows else None

    @property
    def counterpart(self) -> Option | None:
        """The confirmed target, else the guessed one."""
        return self.options[self.rows[0].target] if self.status in (Status.ACCEPTED, Status.REVIEW) else None

    @property
    def waits(self) -> bool:
        return self.status == Status.REVIEW and not self.ruled

    @property
    def is_settled(self) -> bool:
        return self.status == Status.ACCEPTED or self.ruled

    @property
    def path(self) -> Pointer:
        """Its pointer, as a rule would write it."""
        keys: list[str] = []
        for holder in self.chain[:-1]:
            keys += [holder.name, EACH] if holder.value.element is not holder.value else [holder.name]
        return (*keys, *(own.name for own in self.chain[-1:]))


@dataclass(frozen=True, slots=True)
class Sheet:
    view: PairView
    lines: tuple[SheetLine, ...]
    concept: Concept | None = None
    """The concept of the first line. A sheet of loose rows has none."""
    counterpart: Concept | None = None
    contents: tuple[Json, ...] = ()
    """The user's own messages, where the sheet holds only what they need."""


def operation_sheet(view: PairView, concept: Concept, contents: Sequence[Json] = ()) -> Sheet:
    receiver = view.receiver
    ancestors = [iri for generation in view.sender.generations(concept.iri) for iri in generation]
    leading = leading_rows(view.rows_of([concept.iri, *ancestors]), view.sender, concept)
    rows = [row for row in dict.fromkeys([*view.rows(concept.iri), *leading]) if row.target in receiver.concepts]
    options = view.operations | {row.target: option_of(receiver.concepts[row.target]) for row in rows}
    head = SheetLine(LineRole.OPERATION, option_of(concept), options, _ranked(rows))
    if (entry := view.entry_for(concept)) and (ruled := receiver.named(entry.target)):
        options[ruled[0].iri] = option_of(ruled[0])
        head = replace(head, rows=(Mapping(concept.iri, ruled[0].iri),), ruled=True)
    return _sheet(view, concept, head, contents)


def reply_sheet(view: PairView, reply: Concept, expected: Concept) -> Sheet:
    head = _line(view, LineRole.REPLY, option_of(reply), {expected.iri: option_of(expected)})
    if view.writes_rules:
        # Pairing two operations pairs their replies, so a folder has nothing to decide here.
        head = replace(head, rows=(Mapping(reply.iri, expected.iri),), ruled=True)
    return _sheet(view, reply, head, ())


def loose_sheet(view: PairView, rows: Iterable[Mapping]) -> Sheet:
    """For rows that belong to no operation's sheet."""
    lines = []
    for source, target in dict.fromkeys(row.terms for row in rows):
        options = {target: option_for(view.receiver, target)}
        lines.append(_line(view, LineRole.OTHER, option_for(view.sender, source), options))
    return Sheet(view, tuple(lines))


def _sheet(view: PairView, concept: Concept, head: SheetLine, contents: Sequence[Json]) -> Sheet:
    if head.counterpart is None:
        return Sheet(view, (head,), concept, None, tuple(contents))
    counterpart = view.receiver.concepts[head.counterpart.iri]
    sent = [{key: value for key, value in each.items() if key != "@type"} for each in contents]
    lines = _FieldWalk(view, read_by_rules(view.rules, view.sender, concept)).fields(
        [concept], [counterpart], (), sent if contents else None
    )
    return Sheet(view, (head, *lines), concept, counterpart, tuple(contents))


class _FieldWalk:
    """Goes through both sides' objects in step, as the gate does."""

    def __init__(self, view: PairView, read: frozenset[Pointer]) -> None:
        self._direction, self._read_by_rules = view, read
        self._root: tuple[str, ...] = ()
        self._seen: set[tuple[str, ...]] = set()
        # A mapping holds wherever its object occurs, but a rule is for one place, so each place is then shown.
        self._repeats_left = limits.DRAFT_FIELDS if view.writes_rules else 0

    def fields(
        self, ours: list[Concept], theirs: list[Concept], chain: tuple[Field, ...], sent: list[Json] | None
    ) -> Iterator[SheetLine]:
        """`sent` holds the messages' objects at this place. Without it, each pair of objects is shown once."""
        pair = tuple(each.iri for each in (*ours, *theirs))
        if not theirs:
            return
        if sent is None and pair in self._seen:
            self._repeats_left -= sum(len(each.fields) for each in ours)
            if (
                self._repeats_left < 0
                or any(chain[-1].value == each.value for each in chain[:-1])
                or pair == self._root
            ):
                return
        self._root = self._root or pair
        self._seen.add(pair)
        view = self._direction
        options = {own.iri: field_option(view.receiver, own) for each in theirs for own in each.fields}
        for own in {own.iri: own for each in ours for own in each.fields}.values():
            line = _line(view, LineRole.FIELD, field_option(view.sender, own), options)
            ruled = field_names(each.name for each in (*chain, own)) in self._read_by_rules
            line = replace(line, chain=(*chain, own), depth=len(chain) + 1, ruled=ruled)
            values = None if sent is None else [each[own.name] for each in sent if own.name in each]
            if values is None or values or _defaults_differ(line):
                yield line
                if line.counterpart and line.counterpart.field and not ruled and values != []:
                    yield from self._inside(line, line.counterpart.field, values and list(_items(values)))

    def _inside(self, line: SheetLine, theirs: Field, values: list[Json] | None) -> Iterator[SheetLine]:
        sender, receiver = self._direction.sender, self._direction.receiver
        own = flat_field(sender, line.chain[-1])
        their_values = individual_options(theirs.value)
        for value in individual_options(own.value).values():
            if values is None or value.name in values or value.iri in values:
                inner = _line(self._direction, LineRole.VALUE, value, their_values)
                if inner.rows or (their_values and all(value.name != each.name for each in their_values.values())):
                    yield replace(inner, chain=line.chain, depth=line.depth + 1)
        objects = None if values is None else [each for each in values if isinstance(each, dict)]
        if objects == []:
            return
        ours, others = concepts_held(sender, own.value), concepts_held(receiver, theirs.value)
        # An inner object may name a subclass, which then needs a mapping of its own.
        kinds = [sender.concepts[iri] for each in ours for iri in sender.children(each.iri)]
        if objects is not None:
            tags = [each.get("@type", each.get("type")) for each in objects]
            kinds = [kind for kind in kinds if kind.name in tags or kind.iri in tags]
        their_kinds = [receiver.concepts[iri] for each in others for iri in receiver.children(each.iri)]
        for kind in kinds:
            options = {each.iri: option_of(each) for each in (*others, *their_kinds)}
            inner = _line(self._direction, LineRole.OTHER, option_of(kind), options)
            if inner.rows:
                yield replace(inner, chain=line.chain, depth=line.depth + 1)
        yield from self.fields([*ours, *kinds], [*others, *their_kinds], line.chain, objects)


def _line(view: PairView, role: LineRole, own: Option, options: dict[str, Option]) -> SheetLine:
    return SheetLine(role, own, options, _ranked(row for row in view.rows(own.iri) if row.target in options))


def _ranked(rows: Iterable[Mapping]) -> tuple[Mapping, ...]:
    order = [Status.ACCEPTED, Status.REVIEW, Status.REJECTED]

    def rank(row: Mapping) -> tuple[int, bool, bool, float]:
        return order.index(row.status), row.relation == Relation.BROADER, not row.is_likely_guess, -row.confidence

    return tuple(sorted(rows, key=rank))


def _defaults_differ(line: SheetLine) -> bool:
    """If they do, a message that leaves the field out needs its row too."""
    own = line.chain[-1]
    others = (line.options[row.target].field for row in line.rows if row.status != Status.REJECTED)
    return own.default is not None and any(
        theirs and theirs.default is not None and _default_of(theirs) != _default_of(own) for theirs in others
    )


def _default_of(own: Field) -> tuple[str | None, str | None]:
    return own.default, own.unit.text if own.unit else None


def _items(values: list[Json]) -> Iterator[Json]:
    for value in values:
        yield from _items(value) if isinstance(value, list) else [value]
