"""Writes the draft: one entry for each matched concept that needs rules."""

import re
from collections.abc import Iterator
from functools import cached_property

from semantic._util.yaml_lines import comment, rule_line, scalar
from semantic.gate import Gate, explain_units
from semantic.gate.lookup import how_to_confirm
from semantic.matching.background import Background
from semantic.matching.words import is_credential
from semantic.model import Alignment, Concept, Json, Kind, Mapping, Ontology, Relation, Status
from semantic.model.flat_quantities import flattened
from semantic.model.wording import describe_type, listing

from .field_paths import FieldPath, Rows, field_paths, pair_up
from .rule_options import propose

_HEADER = """\
# A draft of rules from {source} to {target}. An entry does nothing while it says `draft: true`.
# Check each line marked GUESS, settle each line marked GAP, then delete that line to approve the entry.
# Approving it confirms its two concepts and every move in it.
# A field with no rule and no accepted mapping is never dropped: a message that has it is rejected.
"""
# A description that opens by calling its field a secret, whatever the field's name.
_SECRET = re.compile(
    r"\b(?:(?:api|access|secret|private|licen[cs]e)[ _-]?key|(?:api|access|auth\w*|bearer|oauth2?)[ _-]token"
    r"|password|passphrase|secret|credentials?)\b",
    re.IGNORECASE,
)
_OPENING_LENGTH = 60


def draft_rules(source: Ontology, target: Ontology, alignment: Alignment) -> str:
    rows: Rows = {}
    for row in alignment.between(source, target).within():
        if row.status != Status.REJECTED and row.relation != Relation.BROADER:
            rows.setdefault(row.source, {})[row.target] = row
    gate, background = Gate(source, target, alignment), Background()
    source, target = flattened(source), flattened(target)
    entries = []
    for concept in source.concepts.values():
        targets = [target.concepts[iri] for iri in rows.get(concept.iri, ()) if iri in target.concepts]
        if targets and not concept.nested:
            likeliest = max(targets, key=lambda each: rows[concept.iri][each.iri].confidence)
            routed = gate.target_of(concept.iri)
            entry = _DraftEntry((source, concept), (target, routed or likeliest), rows, background)
            how = how_to_confirm(source, target, alignment, "--operation", concept.name)
            entries.append(entry.text(how, concept_is_accepted=routed is not None))
    header = _HEADER.format(source=scalar(source.name), target=scalar(target.name))
    return "\n".join([header, *filter(None, entries)]) + ("" if any(entries) else "# No matched concept needs rules.\n")


class _DraftEntry:
    def __init__(
        self, start: tuple[Ontology, Concept], end: tuple[Ontology, Concept], rows: Rows, background: Background
    ) -> None:
        self.start, self.end, self.rows, self.background = start, end, rows, background
        self.waiting: list[str] = []
        """The fields that need no rule, once their likely mappings are confirmed."""
        self.own, self.theirs = field_paths(*start), field_paths(*end)
        harmless = [[place for place in side if not self._is_credential(place)] for side in (self.own, self.theirs)]
        self.pairs = pair_up(harmless[0], harmless[1], rows)

    def text(self, how_to_confirm: str, *, concept_is_accepted: bool) -> str:
        lines = [line for place in self.own for line in self._lines_for(place)] + list(self._gaps())
        waiting = self.waiting if lines or concept_is_accepted else [self.start[1].name, *self.waiting]
        reminder = [comment(f"Confirm {listing(waiting)} {how_to_confirm}")] if waiting else []
        if not lines:
            return f"{comment(f'{self.start[1].name} needs no rules.')}\n{reminder[0]}\n" if reminder else ""
        doubt = "" if concept_is_accepted else "  # GUESS: the mapping of these two concepts waits for review"
        head = [f"- from: {_name(*self.start)}", f"  to: {_name(*self.end)}{doubt}", "  draft: true", "  rules:"]
        return "\n".join([*head, *(f"    {line}" for line in (*reminder, *lines)), ""])

    def _lines_for(self, place: FieldPath) -> Iterator[str]:
        if self._is_credential(place):
            if not (place.holder and self._is_credential(place.holder)):
                yield rule_line({"from": place.pointer(), "drop": True}, ["a credential stays with its vendor"])
        elif place in self.pairs:
            yield from self._move(place, self.pairs[place])
        elif self._is_outermost_unmatched(place):
            always = ", and every message has it" if all(field.required for field in place.chain) else ""
            yield _gap({"from": place.pointer(), "drop": True}, [f"no counterpart{always}; move, join or drop it"])

    def _move(self, start: FieldPath, end: FieldPath) -> Iterator[str]:
        row = self.rows[start.field.iri][end.field.iri]
        units = explain_units(self.start[0], start.field, self.end[0], end.field, row)
        proposal = propose(start, end, units, self.background)
        stars = min(start.lists_above, end.lists_above)
        if start.lists_above > stars:
            proposal.notes.append("only the first item has a place there")
        rows = self._rows_along(start, end)
        if not proposal.needed and rows and all(_is_confirmed_or_likely(each) for each in rows):
            if any(each.status == Status.REVIEW for each in rows):
                self.waiting.append(start.pointer())
            return
        if row.status == Status.REVIEW:
            how_sure = "is likely, and waits" if row.is_likely_guess else "waits"
            proposal.notes[:0] = [f"GUESS: the mapping {how_sure} for review ({row.confidence:.2f})", *row.doubts[:2]]
        elif row.is_bulk_acceptance:
            proposal.notes.insert(0, "GUESS: the mapping was accepted only in bulk")
        keys = {"from": start.pointer(stars), "to": end.pointer(stars), **proposal.keys}
        yield (_gap if proposal.open_question or not _is_confirmed_or_likely(row) else rule_line)(keys, proposal.notes)

    def _rows_along(self, start: FieldPath, end: FieldPath) -> list[Mapping]:
        """The rows by which the alignment alone would lead from one place to the other, if it can."""
        if len(start.chain) != len(end.chain) or start.lists_above > end.lists_above:
            return []
        rows = [self.rows.get(a.iri, {}).get(b.iri) for a, b in zip(start.chain, end.chain, strict=True)]
        return [] if None in rows else [row for row in rows if row]

    def _is_outermost_unmatched(self, place: FieldPath) -> bool:
        return place not in self._read and (place.holder is None or place.holder in self._read)

    @cached_property
    def _read(self) -> set[FieldPath]:
        """The sender's places at or above a paired one."""
        return {place for place in self.own if any(start.is_within(place) for start in self.pairs)}

    def _gaps(self) -> Iterator[str]:
        made = {place for place in self.theirs if any(end.is_within(place) for end in self.pairs.values())}
        unused = (place for place in self.own if place.is_leaf and place.field.required and place not in self.pairs)
        spare = [place.pointer() for place in unused if not self._is_credential(place)]
        for place in self.theirs:
            if place.field.required and place not in made and (place.holder is None or place.holder in made):
                notes = [f"the receiver requires {describe_type(place.field.value)}"]
                yield _gap({"to": place.pointer(), "value": "?"}, notes)
                if spare and not self._is_credential(place):
                    keys = {"from": spare[:3], "join": "?"} if len(spare) > 1 else {"from": spare[0]}
                    yield comment(rule_line({**keys, "to": place.pointer()}, ["or fill it from what is unused"]))

    def _is_credential(self, place: FieldPath) -> bool:
        is_text = place.field.value.element.kind is Kind.TEXT
        described = is_text and _SECRET.search(place.description[:_OPENING_LENGTH])
        return bool(described) or any(is_credential(field.name) for field in place.chain)


def _is_confirmed_or_likely(row: Mapping) -> bool:
    return row.status == Status.ACCEPTED or row.is_likely_guess


def _gap(keys: dict[str, Json], notes: list[str]) -> str:
    """A rule that a person must complete, so it is written as a comment."""
    return comment(rule_line(keys, [f"GAP: {'; '.join(notes)}"]))


def _name(ontology: Ontology, concept: Concept) -> str:
    return scalar(concept.name if ontology.named(concept.name) == [concept] else concept.iri)
