"""Where the alignment leads a concept, a field or an individual."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from semantic.errors import Code
from semantic.model import MINTED, Alignment, Concept, Field, Mapping, Ontology, Relation, Status
from semantic.model.wording import listing

from .sides import Nowhere


class Route(NamedTuple):
    target: Concept
    through: list[str]
    """Whose mapping it is: the concept's own, or its nearest mapped ancestors'."""


class Routes:
    def __init__(self, source: Ontology, target: Ontology, alignment: Alignment, ruled: dict[str, str]) -> None:
        """`ruled` holds the pairs of concepts that entries of a rules file map. They beat the alignment."""
        self.source, self.target, self._ruled = source, target, ruled
        self.same_ontology = source is target or source == target
        self.alignment = alignment.between(source, target)
        self._rows: dict[str, list[Mapping]] = defaultdict(list)
        for row in self.alignment:
            self._rows[row.source].append(row)

    def rows(self, iri: str) -> list[Mapping]:
        return self._rows.get(iri, [])

    def targets(self, iri: str) -> dict[str, Relation]:
        """The terms that this one may become: by accepted rows, or because both sides share it."""
        if iri in self._ruled:
            return {self._ruled[iri]: Relation.EQUIVALENT}
        rows = self.rows(iri)
        found = {row.target: row.relation for row in rows if row.status == Status.ACCEPTED}
        # Two schemas can mint one IRI for unrelated terms.
        if iri in self.target and (self.same_ontology or not iri.startswith(MINTED)):
            found.setdefault(iri, Relation.EQUIVALENT)
        barred = {row.target for row in rows if _bars(row)}
        return {target: relation for target, relation in found.items() if target not in barred}

    def is_approved(self, source: str, target: str) -> bool:
        """Whether the mapping was confirmed by itself, and not in bulk."""
        rows = (row for row in self.rows(source) if row.target == target and row.status == Status.ACCEPTED)
        return any(row.is_decision and not row.in_bulk for row in rows)

    def concept(self, concept: Concept) -> Route | Nowhere:
        own = self._concepts_for([concept.iri])
        if len(own) == 1:
            return Route(own[0], [concept.iri])
        if own:
            names = listing(each.name for each in own)
            return _unaligned(concept, f"it maps to several concepts ({names}); reject all but one, or add a rule")
        return self._inherited(concept)

    def may_fall_back(self, passed: list[str], target: Concept) -> bool:
        """Whether these concepts may go as their ancestor does. A target with subclasses is only a family."""
        rows = (row for iri in passed for row in self.rows(iri))
        in_doubt = any(_bars(row) if row.target == target.iri else row.status == Status.REVIEW for row in rows)
        return not (in_doubt or self.target.children(target.iri))

    def field(self, own: Field, candidates: tuple[Field, ...], owner: str) -> Field | Nowhere:
        targets = self.targets(own.iri)
        found = [each for each in candidates if each.iri in targets]
        if len(found) == 1:
            return found[0]
        if found:
            names = listing(each.name for each in found)
            reason = f"it maps to several fields of {owner} ({names}); reject all but one mapping, or add a rule"
        else:
            names_by_iri = {each.iri: each.name for each in candidates}
            reason = self._held_up(own.iri, names_by_iri) or f"no accepted mapping leads to a field of {owner}"
            reason += "; leave it out, or accept a mapping or add a rule for it"
        return Nowhere(Code.UNALIGNED_FIELD, f"{own.name} can't be delivered: {reason}")

    def _concepts_for(self, iris: Iterable[str]) -> list[Concept]:
        """The most exact targets: the term itself, else equivalents, and of those the narrowest."""
        ranks: dict[str, int] = {}
        for iri in iris:
            for target, relation in self.targets(iri).items():
                if target in self.target.concepts:
                    ranks[target] = 0 if target == iri else 1 if relation == Relation.EQUIVALENT else 2
        best = [target for target, rank in ranks.items() if rank == min(ranks.values())]
        narrowest = [one for one in best if all(self.target.is_a(one, other) for other in best)]
        return [self.target.concepts[target] for target in narrowest or best]

    def _inherited(self, concept: Concept) -> Route | Nowhere:
        passed = [concept.iri]
        for generation in self.source.generations(concept.iri):
            found = self._concepts_for(generation)
            if len(found) == 1 and self.may_fall_back(passed, found[0]):
                return Route(found[0], [iri for iri in generation if found[0].iri in self.targets(iri)])
            if found:
                break
            passed += generation
        names = {
            row.target: self.target.concepts[row.target].name
            for row in self.rows(concept.iri)
            if row.target in self.target.concepts
        }
        reason = self._held_up(concept.iri, names) or f"no accepted mapping leads to a concept of {self.target.name}"
        return _unaligned(concept, f"{reason}; accept a mapping or add a rule for it")

    def _held_up(self, iri: str, names: dict[str, str]) -> str:
        """Why the rows that the term does have can't be followed."""
        reasons = []
        for row in self.rows(iri):
            if row.target in names:
                if row.status == Status.REJECTED:
                    reasons.append(f"its mapping to {names[row.target]} was rejected")
                elif row.relation == Relation.BROADER:
                    reasons.append(f"it is broader than {names[row.target]}")
                elif row.status == Status.REVIEW:
                    reasons.append(f"its mapping to {names[row.target]} waits for review")
        return listing(reasons, most=3)


def _bars(row: Mapping) -> bool:
    return row.status == Status.REJECTED or (row.status == Status.ACCEPTED and row.relation == Relation.BROADER)


def _unaligned(concept: Concept, reason: str) -> Nowhere:
    return Nowhere(Code.UNALIGNED_CONCEPT, f"{concept.name} can't be delivered: {reason}")
