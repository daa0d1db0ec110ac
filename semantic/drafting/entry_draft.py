"""The rules that would carry one concept into another, and the gaps that a person must fill."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from semantic._util.yaml_lines import comment, rule_line, scalar
from semantic.gate import explain_units
from semantic.matching.background import Background
from semantic.matching.words import is_credential
from semantic.model import Concept, Json, Kind, Mapping, Ontology, Relation, Status
from semantic.model.pointers import Pointer
from semantic.model.wording import describe_type

from .field_paths import FieldPath, Rows, field_paths, pair_up
from .rule_options import BLANK, NO_ROW, propose

End: TypeAlias = tuple[Ontology, Concept]

GAP, OTHER_WAY = "GAP: ", "or fill it from what is unused"
_ONLY_LIST = "GUESS: one side's content is a list, and the other has only this one; its items' fields come next"

# A description that opens by calling its field a secret, whatever the field's name.
_SECRET = re.compile(
    r"\b(?:(?:api|access|secret|private|licen[cs]e)[ _-]?key|(?:api|access|auth\w*|bearer|oauth2?)[ _-]token"
    r"|password|passphrase|secret|credentials?)\b",
    re.IGNORECASE,
)
# One that opens with an account's name only mentions the secret, as in "The login that goes with the password".
_ACCOUNT_NAME = re.compile(
    r"(?:[\w']+ ){0,3}(?:log-?in(?: name)?|user ?name|e-?mail(?: address)?)"
    r"(?:[,.;]| (?:of|for|to|that|which|whose|with|used)\b)(?!.*\bor\b)",
    re.IGNORECASE,
)
_OPENING_LENGTH = 60


@dataclass(frozen=True, slots=True)
class DraftedRule:
    keys: dict[str, Json]
    notes: tuple[str, ...] = ()
    is_gap: bool = False
    """Whether a person must complete or confirm it, so that it is written as a comment."""

    @property
    def lacking_rows(self) -> str | None:
        """Says which of the sender's values its table leaves out."""
        return next((note.removeprefix(GAP) for note in self.notes if note.startswith(NO_ROW)), None)

    @property
    def text(self) -> str:
        return self.as_gap if self.is_gap else rule_line(self.keys, self.notes)

    @property
    def as_gap(self) -> str:
        note = "; ".join(self.notes) or "the fields are mapped, but only a rule carries the value"
        return comment(rule_line(self.keys, [note if note == OTHER_WAY else GAP + note]))


def followable_rows(mappings: Iterable[Mapping]) -> Rows:
    rows: Rows = {}
    for row in mappings:
        if row.status != Status.REJECTED and row.relation != Relation.BROADER:
            rows.setdefault(row.source, {})[row.target] = row
    return rows


def entry_head(start: End, end: End, note: str = "") -> list[str]:
    after = f"  {comment(note)}" if note else ""
    return [f"- from: {_name(*start)}", f"  to: {_name(*end)}{after}", "  draft: true", "  rules:"]


@dataclass(frozen=True, slots=True)
class Ruled:
    """One side's fields, by their names, that approved rules settle."""

    fields: frozenset[Pointer] = frozenset()
    reached: frozenset[Pointer] = frozenset()
    """With the objects on the way from a rule's own concept. An inner object's entry does not carry that object."""

    @classmethod
    def of(cls, placed: Iterable[tuple[Pointer, Pointer]]) -> "Ruled":
        """From the place of each rule's concept, and its field from there."""
        both = list(placed)
        reached = ((*at, *names[:length]) for at, names in both for length in range(1, len(names) + 1))
        return cls(frozenset((*at, *names) for at, names in both), frozenset(reached))


_NO_RULES = Ruled()


class EntryDraft:
    """`moved` pairs the fields that approved rules only move. The fields of a moved object are still open."""

    def __init__(
        self,
        start: End,
        end: End,
        rows: Rows,
        background: Background,
        read: Ruled = _NO_RULES,
        filled: Ruled = _NO_RULES,
        moved: frozenset[tuple[Pointer, Pointer]] = frozenset(),
    ) -> None:
        self.start, self.end, self.rows, self.background = start, end, rows, background
        self.waiting: list[tuple[str, str]] = []
        """The two pointers of each field that needs no rule, once its likely mappings are confirmed."""
        own, theirs = field_paths(*start), field_paths(*end)
        known = (row for place in own for row in rows.get(place.field.iri, {}).values())
        confirmed = (row for row in known if row.status == Status.ACCEPTED and row.decided_by and not row.in_bulk)
        self._vouched_for = {iri for row in confirmed for iri in row.terms}
        """The fields that a person mapped one by one, whatever their names suggest."""
        self._ruled = {place for place in own if place.names in read.reached}
        self._filled = {place for place in theirs if place.names in filled.reached}
        starts, ends = ({place.names: place for place in side if not place.is_leaf} for side in (own, theirs))
        self._moved = {(starts[a], ends[b]) for a, b in moved if a in starts and b in ends}
        opened = {place for both in self._moved for place in both}
        self.own, self.theirs = _left_open(own, read, opened), _left_open(theirs, filled, opened)
        harmless = [[place for place in side if not self._is_credential(place)] for side in (self.own, self.theirs)]
        self.pairs = pair_up(harmless[0], harmless[1], rows)
        self._pair_whole_objects(harmless[0], harmless[1])
        self._unwrapping = self._wrapped_list()
        self.rules = [rule for place in self.own for rule in self._rules_for(place)] + list(self._gaps())

    def _pair_whole_objects(self, own: list[FieldPath], theirs: list[FieldPath]) -> None:
        """What the alignment leads somewhere is no gap to drop, though its insides could not be paired one by one."""
        by_iri: dict[str, list[FieldPath]] = {}
        for end in theirs:
            by_iri.setdefault(end.field.iri, []).append(end)
        read = self._ruled | {place for start in self.pairs for place in start.with_holders()}
        whole: set[FieldPath] = set()
        for start in own:
            if start not in read and (start.holder is None or start.holder in read):
                ends = (end for iri in self.rows.get(start.field.iri, ()) for end in by_iri.get(iri, ()))
                if found := next((end for end in ends if self._rows_along(start, end)), None):
                    self.pairs[start] = found
                    whole |= {start, found}
        self.own = [each for each in self.own if not (each.holder in whole and each.field.iri in self.rows)]
        self.theirs = [end for end in self.theirs if not (end.holder and whole.intersection(end.holder.with_holders()))]

    def _wrapped_list(self) -> dict[FieldPath, FieldPath]:
        """Where one side's content is a bare list, the other side's only such list is its counterpart."""
        own = [place for place in self.own if place not in self._read]
        theirs = [place for place in self.theirs if place not in self._made]
        found = [(start, end) for start in own if start.names == (self.start[1].wrapper,) for end in theirs]
        found = found or [(start, end) for end in theirs if end.names == (self.end[1].wrapper,) for start in own]
        lists = [(start, end) for start, end in found if start.is_list and _could_fill(start, end)]
        return dict(lists) if len(lists) == 1 else {}

    def _rules_for(self, place: FieldPath) -> Iterator[DraftedRule]:
        if self._is_credential(place):
            if not (place.holder and self._is_credential(place.holder)):
                yield DraftedRule({"from": place.pointer(), "drop": True}, ("a credential stays with its vendor",))
        elif place in self.pairs:
            yield from self._move(place, self.pairs[place])
        elif place in self._unwrapping:
            yield _gap({"from": place.pointer(), "to": self._unwrapping[place].pointer()}, [_ONLY_LIST])
        elif self._is_outermost_unmatched(place):
            always = ", and every message has it" if all(field.required for field in place.chain) else ""
            yield _gap({"from": place.pointer(), "drop": True}, [f"no counterpart{always}; move, join or drop it"])

    def _move(self, start: FieldPath, end: FieldPath) -> Iterator[DraftedRule]:
        row = self.rows[start.field.iri][end.field.iri]
        units = explain_units(self.start[0], start.field, self.end[0], end.field, row)
        proposal = propose(start, end, units, self.background)
        stars = min(start.lists_above, end.lists_above)
        if start.lists_above > stars:
            proposal.notes.append("only the first item has a place there")
        rows = self._rows_along(start, end)
        if not proposal.needed and rows and all(_is_confirmed_or_likely(each) for each in rows):
            if any(each.status == Status.REVIEW for each in rows):
                self.waiting.append((start.pointer(), end.pointer()))
            return
        if row.status == Status.REVIEW:
            how_sure = "is likely, and waits" if row.is_likely_guess else "waits"
            proposal.notes[:0] = [f"GUESS: the mapping {how_sure} for review ({row.confidence:.2f})", *row.doubts[:2]]
        elif row.is_bulk_acceptance:
            proposal.notes.insert(0, "GUESS: the mapping was accepted only in bulk")
        keys = {"from": start.pointer(stars), "to": end.pointer(stars), **proposal.keys}
        yield DraftedRule(keys, tuple(proposal.notes), proposal.open_question or not _is_confirmed_or_likely(row))

    def _rows_along(self, start: FieldPath, end: FieldPath) -> list[Mapping]:
        """The rows by which the alignment alone would lead from one place to the other, if it can."""
        ours, theirs = start.chain, end.chain
        for holders in zip(start.with_holders(), end.with_holders(), strict=False):
            if holders in self._moved:
                ours, theirs = ours[len(holders[0].chain) :], theirs[len(holders[1].chain) :]
                break
        if len(ours) != len(theirs) or start.lists_above > end.lists_above:
            return []
        rows = [self.rows.get(a.iri, {}).get(b.iri) for a, b in zip(ours, theirs, strict=True)]
        return [] if None in rows else [row for row in rows if row]

    def _is_outermost_unmatched(self, place: FieldPath) -> bool:
        return place not in self._read and (place.holder is None or place.holder in self._read)

    @cached_property
    def _read(self) -> set[FieldPath]:
        """The sender's places at or above a paired one."""
        return self._ruled | {place for start in self.pairs for place in start.with_holders()}

    @cached_property
    def _made(self) -> set[FieldPath]:
        """The receiver's places at or above a filled one."""
        return self._filled | {place for end in self.pairs.values() for place in end.with_holders()}

    def _gaps(self) -> Iterator[DraftedRule]:
        made, unwrapped = self._made, self._unwrapping.values()
        unused = [each for each in self.own if each.field.required and each not in self._read]
        for place in (each for each in self.theirs if each not in unwrapped):
            if place.field.required and place not in made and (place.holder is None or place.holder in made):
                spare = [each for each in unused if _could_fill(each, place) and not self._is_credential(each)]
                notes = [f"the receiver requires {describe_type(place.field.value)}"]
                yield _gap({"to": place.pointer(), "value": BLANK}, notes)
                if spare and not self._is_credential(place):
                    parts = [each.pointer() for each in spare[:3]]
                    is_joined = len(parts) > 1 and place.field.value.kind in (Kind.TEXT, Kind.ANY, Kind.UNION)
                    keys = {"from": parts, "join": BLANK} if is_joined else {"from": parts[0]}
                    yield _gap({**keys, "to": place.pointer()}, [OTHER_WAY])

    def _is_credential(self, place: FieldPath) -> bool:
        if place.field.iri in self._vouched_for:
            return False
        is_text = place.field.value.element.kind is Kind.TEXT
        secret = _SECRET.search(place.description[:_OPENING_LENGTH]) if is_text else None
        described = secret and not _ACCOUNT_NAME.match(place.description[: secret.start()])
        return bool(described) or any(is_credential(field.name) for field in place.chain)


def _left_open(places: list[FieldPath], ruled: Ruled, opened: set[FieldPath]) -> list[FieldPath]:
    settled = {place for place in places if place.names in ruled.fields}
    closed = settled - opened
    return [each for each in places if each not in settled and closed.isdisjoint(each.with_holders())]


def _could_fill(start: FieldPath, end: FieldPath) -> bool:
    """Whether they have one shape: a value, an object or a list of either, inside as many lists."""
    shapes = {(each.lists_above, each.is_list, each.field.value.element.kind is Kind.OBJECT) for each in (start, end)}
    return len(shapes) == 1


def _is_confirmed_or_likely(row: Mapping) -> bool:
    return row.status == Status.ACCEPTED or row.is_likely_guess


def _gap(keys: dict[str, Json], notes: list[str]) -> DraftedRule:
    return DraftedRule(keys, tuple(notes), is_gap=True)


def _name(ontology: Ontology, concept: Concept) -> str:
    return scalar(concept.name if ontology.named(concept.name) == [concept] else concept.iri)
