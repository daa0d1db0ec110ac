"""Writes the draft of a whole pair's rules: one entry for each matched concept that needs any."""

from semantic._util.yaml_lines import comment, scalar
from semantic.gate import Gate
from semantic.gate.lookup import how_to_confirm
from semantic.matching.background import Background
from semantic.model import Alignment, Ontology
from semantic.model.flat_quantities import flattened
from semantic.model.wording import listing

from .entry_draft import EntryDraft, entry_head, followable_rows

_HEADER = """\
# A draft of rules from {source} to {target}. An entry does nothing while it says `draft: true`.
# Check each line marked GUESS, settle each line marked GAP, then delete that line to approve the entry.
# Approving it confirms its two concepts and every move in it.
# A field with no rule and no accepted mapping is never dropped: a message that has it is rejected.
"""


def draft_rules(source: Ontology, target: Ontology, alignment: Alignment) -> str:
    rows = followable_rows(alignment.between(source, target).within())
    gate, background = Gate(source, target, alignment), Background()
    source, target = flattened(source), flattened(target)
    entries = []
    for concept in source.concepts.values():
        targets = [target.concepts[iri] for iri in rows.get(concept.iri, ()) if iri in target.concepts]
        if targets and not concept.nested:
            likeliest = max(targets, key=lambda each: rows[concept.iri][each.iri].confidence)
            routed = gate.target_of(concept.iri)
            entry = EntryDraft((source, concept), (target, routed or likeliest), rows, background)
            how = how_to_confirm(source, target, alignment, "--operation", concept.name)
            entries.append(_text(entry, how, concept_is_accepted=routed is not None))
    header = _HEADER.format(source=scalar(source.name), target=scalar(target.name))
    return "\n".join([header, *filter(None, entries)]) + ("" if any(entries) else "# No matched concept needs rules.\n")


def _text(entry: EntryDraft, how_to_confirm: str, *, concept_is_accepted: bool) -> str:
    name, lines = entry.start[1].name, [each.text for each in entry.rules]
    waiting = [pointer for pointer, _ in entry.waiting]
    waiting = waiting if lines or concept_is_accepted else [name, *waiting]
    reminder = [comment(f"Confirm {listing(waiting)} {how_to_confirm}")] if waiting else []
    if not lines:
        return f"{comment(f'{name} needs no rules.')}\n{reminder[0]}\n" if reminder else ""
    doubt = "" if concept_is_accepted else "GUESS: the mapping of these two concepts waits for review"
    return "\n".join([*entry_head(entry.start, entry.end, doubt), *(f"    {each}" for each in (*reminder, *lines)), ""])
