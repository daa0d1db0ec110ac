"""Rejects the weakest mapping of each logical conflict, without a reasoner."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from semantic.model import Mapping, Ontology, Status
from semantic.model.alignment import CONFLICT

from .axioms import Axioms
from .merged_ontology import MergedOntology

_OUTWEIGHED = 5
"""A mapping that displaces this much confidence in all is tried last, however strong it is."""


def repair(mappings: Iterable[Mapping], source: Ontology, target: Ontology) -> list[Mapping]:
    """The mappings in their order, with those rejected that make a class unsatisfiable or collapse a hierarchy.

    They are taken strongest first, so the one that completes a conflict is its weakest. A person's decision stands.
    """
    given = list(mappings)
    live = [mapping for mapping in dict.fromkeys(given) if mapping.status != Status.REJECTED]
    candidates = sorted((mapping for mapping in live if not mapping.is_decision), key=_strongest_first)
    axioms = Axioms(source, target)
    decided = [mapping for mapping in live if mapping.is_decision]
    rejected, displaced = _add_in_turn(axioms, decided, candidates)
    if culprits := {mapping for mapping in candidates if displaced[mapping] >= _OUTWEIGHED}:
        rejected, _ = _add_in_turn(axioms, decided, sorted(candidates, key=culprits.__contains__))
    return [rejected.get(mapping, mapping) for mapping in given]


def _add_in_turn(
    axioms: Axioms, decided: list[Mapping], candidates: list[Mapping]
) -> tuple[dict[Mapping, Mapping], dict[Mapping, float]]:
    """The rejected form of each loser, and for each winner the summed confidence of those that it displaced."""
    merged = MergedOntology(axioms, decided, candidates)
    rejected = {}
    displaced: dict[Mapping, float] = defaultdict(float)
    for mapping in candidates:
        if conflict := merged.add(mapping):
            winners = list(merged.mappings_in(conflict))
            others = " and ".join(_describe(axioms, other) for other in winners)
            reason = f"{CONFLICT}{f'with {others}, ' if others else ''}it would {conflict.effect}"
            rejected[mapping] = replace(
                mapping, status=Status.REJECTED, likely=False, evidence=(*mapping.evidence, reason)
            )
            for winner in winners:
                displaced[winner] += mapping.confidence
    return rejected, displaced


def _strongest_first(mapping: Mapping) -> tuple[bool, float, str, str]:
    return mapping.status != Status.ACCEPTED and not mapping.likely, -mapping.confidence, mapping.source, mapping.target


def _describe(axioms: Axioms, mapping: Mapping) -> str:
    return f"{axioms.name(0, mapping.source)} {mapping.relation} {axioms.name(1, mapping.target)}"
