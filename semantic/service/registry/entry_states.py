"""What stands before and after an entry of the history: how it is kept, what it claims, and how it is told."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import StrEnum
from functools import lru_cache
from urllib.parse import unquote

from semantic._util.phrases import counted
from semantic.errors import SemanticError
from semantic.model import Json, Mapping, Status
from semantic.registry_responses import Action, HistoryEntry, Subject

from .mapping_rows import mapping_from, mapping_id, values_of

Basis = dict[str, int]
"""By name, the revisions of a pair's ontologies under which something stood."""


class Place(StrEnum):
    MAPPINGS = "mappings"
    SUGGESTIONS = "suggestions"
    ASIDE = "aside"
    """Kept by the history alone, while one of its terms is gone."""


@dataclass(frozen=True, slots=True)
class RowState:
    mapping: Mapping
    basis: Basis = field(default_factory=dict)
    place: Place = Place.MAPPINGS

    def reversed(self) -> "RowState":
        return replace(self, mapping=self.mapping.reversed())

    def to_json(self) -> Json:
        return {
            "id": mapping_id(self.mapping),
            **values_of(self.mapping),
            "basis": self.basis,
            "place": self.place.value,
        }

    @classmethod
    def from_json(cls, state: Json) -> "RowState":
        return cls(mapping_from(state), state["basis"], Place(state["place"]))


def turned_state(state: Json) -> Json:
    return state and RowState.from_json(state).reversed().to_json()


def claims_of(kind: Subject, state: Json) -> set[Hashable]:
    """What a person has said by this state. A write undoes it where a claim is there before and not after."""
    if state is None:
        return set()
    if kind == Subject.MAPPING:
        mapping = mapping_from(state)
        if not is_persons_word(mapping):
            return set()
        return {claim for claim in (mapping.status, mapping.temperature) if claim}
    if kind == Subject.RULES:
        return set(_rule_claims(state["text"]))
    return {state["digest"] if kind == Subject.ONTOLOGY else state.get("unit")}


def is_persons_word(mapping: Mapping) -> bool:
    """A row that a new version sent back to review is kept as a decision is, but nobody stands behind it."""
    return mapping.is_decision and (mapping.status != Status.REVIEW or mapping.decided_by is not None)


@lru_cache(maxsize=64)
def _rule_claims(text: str) -> frozenset[Hashable]:
    """Each entry, rule and comment, so that adding one undoes nothing."""
    from semantic.rules import load_rules

    lines = [line.strip() for line in text.splitlines()]
    try:
        entries = load_rules(text.encode()).entries if text else ()
    except SemanticError:
        return frozenset(lines)
    rules = ((entry, replace(rule, line=None, file=None)) for entry in entries for rule in entry.rules)
    return frozenset(
        (
            *(line for line in lines if line.startswith("#")),
            *((entry.source, entry.target) for entry in entries if not entry.draft),
            *((entry.source, entry.target, repr(rule)) for entry, rule in rules),
        )
    )


def claim_in_words(mapping: Mapping) -> str:
    """Such as `ship.note = send.remark`."""
    limit = f" in {_short(mapping.operation)}" if mapping.operation else ""
    return f"{_short(mapping.source)} {mapping.relation} {_short(mapping.target)}{limit}"


def in_words(entry: HistoryEntry) -> str:
    """What its author did, as the rest of a sentence."""
    before, after = entry.before, entry.after
    match entry.kind:
        case Subject.MAPPING:
            return _mapping_in_words(entry)
        case Subject.ALIGNMENT:
            return {Action.ALIGNED: "aligned the pair", Action.IMPORTED: "imported a file"}.get(
                entry.action, "reassessed the proposed mappings"
            )
        case Subject.RULES:
            return _rules_in_words(entry)
        case Subject.UNIT:
            was = f" (it was {before['unit'] or 'no unit'})" if before else ""
            if after is None:
                return f"took back the unit correction of {entry.subject}{was}"
            return f"corrected {entry.subject} to {after['unit'] or 'no unit'}{was}"
        case Subject.WAIVER:
            return f"waived {entry.subject}" if after else f"took back the waiver of {entry.subject}"
    if after is None:
        return f"removed {entry.source}"
    counts = ", ".join(
        f"{after[what]:,} {what}" for what in ("added", "removed", "renamed", "changed") if after.get(what)
    )
    return f"stored revision {entry.revision} of {entry.source}" + (f" (terms: {counts})" if counts else "")


def _mapping_in_words(entry: HistoryEntry) -> str:
    claim = claim_in_words(mapping_from(entry.after or entry.before))
    terms = " and ".join(f"{each.ontology}'s {each.name}" for each in entry.terms) or "a term"
    was = f" (it was {_standing(entry.before)})" if claims_of(entry.kind, entry.before) else ""
    if entry.after is None:
        return f"removed {claim}{was}"
    now = _standing(entry.after)
    match entry.action:
        case Action.SET_ASIDE:
            return f"set aside {claim}, {now}, while {terms} is gone"
        case Action.RETURNED:
            return f"brought back {claim}, {now}, since its terms are back unchanged"
        case Action.OFFERED:
            return f"offered {claim} for review, since {terms} was renamed"
        case Action.REOPENED if entry.after["status"] == Status.REJECTED:
            return f"flagged {claim}, which stays {now}, since {terms} changed"
        case Action.REOPENED:
            return f"sent {claim} back to review{was}, since {terms} changed"
        case Action.RESTORED:
            return f"restored {claim} as {now}{was}"
    if entry.after["status"] == Status.REVIEW:
        return f"put {claim} on hold{was}" if entry.after["decided_by"] else f"sent {claim} back to review{was}"
    how = " in bulk" if entry.after["in_bulk"] else ""
    how += f" as a {entry.after['temperature']}" if entry.after["temperature"] else ""
    how += f", signed by {signer}" if (signer := entry.after["decided_by"]) not in (None, entry.by) else ""
    return f"{entry.after['status']} {claim}{how}{was}"


def _standing(state: Json) -> str:
    if state["status"] == Status.REVIEW:
        return f"put on hold by {state['decided_by']}" if state["decided_by"] else "waiting for review"
    return str(state["status"]) + (f" by {state['decided_by']}" if state["decided_by"] else "")


def _rules_in_words(entry: HistoryEntry) -> str:
    which = f"the rules from {entry.subject} to {entry.target if entry.subject == entry.source else entry.source}"
    waiting = ", ".join(each["concept"] for each in entry.after["waiting"]) if entry.after else ""
    if entry.action == Action.RETURNED:
        return f"let {which} apply again, since their terms are back unchanged"
    if entry.action == Action.REOPENED:
        return f"held back {which} for {waiting}, since terms that they use changed"
    old, new = ((state["text"] if state else "").splitlines() for state in (entry.before, entry.after))
    if not new:
        return f"removed {which}"
    if old == new:
        return f"confirmed {which}"
    same = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    verb = "restored" if entry.action == Action.RESTORED else "changed" if old else "wrote"
    return f"{verb} {which} ({counted(len(new) - same, 'line')} added, {len(old) - same:,} removed)"


def _short(iri: str) -> str:
    return unquote(iri.rpartition("#")[2].rpartition("/")[2]) or iri
