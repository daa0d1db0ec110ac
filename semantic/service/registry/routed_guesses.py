"""Keeps a pair's review clear of the terms that a shared ontology already carries.

A guess that was accepted in bulk would come before the route, and outlast a change to its legs.
"""

from dataclasses import replace

from semantic.gate.routes import RoutedGate
from semantic.model import Alignment, Mapping, Status
from semantic.translator import Pair


def without_routed_guesses(proposed: Alignment, pair: Pair) -> Alignment:
    """They become suggestions, by which a person can still overrule the route."""
    if not pair.routes:
        return proposed
    there = RoutedGate(pair.source, pair.target, Alignment(), routes=pair.routes).carried()
    back = RoutedGate(pair.target, pair.source, Alignment(), routes=[each.reversed() for each in pair.routes]).carried()
    ours, theirs = ({terms[0]: via for terms, via in each.items()} for each in (there, back))
    kept: list[Mapping] = []
    routed: list[Mapping] = []
    for row in proposed:
        if (
            row.status == Status.REVIEW
            and not row.is_decision
            and (via := ours.get(row.source) or theirs.get(row.target))
        ):
            reason = f"a confirmed route through {via} already carries this term; accept it only to overrule that"
            routed.append(replace(row, likely=False, evidence=(reason, *row.evidence)))
        else:
            kept.append(row)
    return replace(proposed, mappings=tuple(kept), suggestions=(*routed, *proposed.suggestions))
