"""Finds the terms that a new revision of an ontology changes, and sends their mappings back to review."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import or_, select

from semantic.model import Field, Mapping, Method, Ontology, Status
from semantic.model.alignment import DOUBT
from semantic.store import Transaction, tables

from . import mapping_rows


def is_same_ontology(stored: Ontology, new: Ontology) -> bool:
    """Operations may be added: an export that an earlier release stored has none."""
    return replace(stored, operations=stored.operations or new.operations) == new


def changed_terms(old: Ontology, new: Ontology) -> set[str]:
    """The terms of `old` that `new` lacks or describes otherwise. A changed field does not change its concept."""
    return {*_changed_concepts(old, new), *_changed_properties(old, new), *_changed_individuals(old, new)}


def follow_change(transaction: Transaction, ontology: str, revision: int, changed: set[str]) -> list[str]:
    """Sends the accepted mappings of those terms back to review, and returns warnings for the user."""
    if not changed:
        return []
    rules = tables.rules.c
    pairs = select(rules.source, rules.target).where(or_(rules.source == ontology, rules.target == ontology))
    notes = [
        f"the rules from {source} to {target} were written for an earlier revision; check them with compat"
        for source, target in transaction.execute(pairs.where(rules.text != ""))
    ]
    if count := _reopen_mappings(transaction, ontology, revision, changed):
        notes.append(f"{count} of its accepted mappings went back to review, since their terms changed")
    return notes


def _reopen_mappings(transaction: Transaction, ontology: str, revision: int, changed: set[str]) -> int:
    alignments, count = tables.alignments.c, 0
    involved = or_(alignments.source == ontology, alignments.target == ontology)
    for row in transaction.execute(select(tables.alignments).where(alignments.current, involved)).all():
        affected = [
            mapping
            for mapping in mapping_rows.read(transaction.connection, row.id)
            if (row.source == ontology and mapping.source in changed)
            or (row.target == ontology and mapping.target in changed)
            or mapping.operation in changed
        ]
        reason = f"a term changed in revision {revision} of {ontology}"
        fallen = [_reopened(each, reason) for each in affected if each.status == Status.ACCEPTED]
        doubted = [_doubted(each, reason) for each in affected if each.is_likely_guess]
        if fallen or doubted:
            mapping_rows.amend(transaction, row.id, [*fallen, *doubted])
        count += len(fallen)
    return count


def _reopened(mapping: Mapping, reason: str) -> Mapping:
    before = f"; {mapping.decided_by} had accepted it at {mapping.decided_at}" if mapping.decided_by else ""
    return replace(
        mapping.as_guess(),
        likely=False,
        evidence=(f"back in review: {reason}{before}", *mapping.evidence),
        # A person's decision needs a person again: a new alignment must neither mark it likely nor drop it.
        method=Method.MANUAL if mapping.is_decision else mapping.method,
    )


def _doubted(mapping: Mapping, reason: str) -> Mapping:
    return replace(mapping, likely=False, evidence=(*mapping.evidence, f"{DOUBT}{reason}, after it was matched"))


def _changed_concepts(old: Ontology, new: Ontology) -> Iterator[str]:
    for iri, concept in old.concepts.items():
        if iri not in new.concepts or replace(new.concepts[iri], fields=concept.fields) != concept:
            yield iri


def _changed_properties(old: Ontology, new: Ontology) -> Iterator[str]:
    for iri, before in old.properties.items():
        if iri not in new.properties or replace(new.properties[iri], domains=before.domains) != before:
            yield iri
    new_uses = _uses(new)
    for iri, uses in _uses(old).items():
        known = set(uses.values())
        # A concept that gains the field in a form that it already has elsewhere is no change.
        if iri not in new_uses or any(
            field != uses[concept] if concept in uses else field not in known
            for concept, field in new_uses[iri].items()
        ):
            yield iri


def _uses(ontology: Ontology) -> dict[str, dict[str, Field]]:
    uses: dict[str, dict[str, Field]] = defaultdict(dict)
    for concept in ontology.concepts.values():
        for field in concept.fields:
            uses[field.iri][concept.iri] = field
    return uses


def _changed_individuals(old: Ontology, new: Ontology) -> set[str]:
    return {iri for iri, _value in _individuals(old) - _individuals(new)}


def _individuals(ontology: Ontology) -> set[tuple[str, object]]:
    types = (field.value.element for concept in ontology.concepts.values() for field in concept.fields)
    return {(choice.iri, choice.value) for value in types for choice in value.choices or () if choice.iri}
