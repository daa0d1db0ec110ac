"""What one leg of a route confirms, term by term, and which terms mappings alone can't carry over it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from semantic.errors import SemanticError
from semantic.model import Concept, Mapping, Ontology, Relation, Rules, Status
from semantic.model.operation_rows import terms_used_by
from semantic.model.route import Leg

from ..compiler import Planner
from ..field_spec import Unmapped


class LegReading:
    def __init__(self, leg: Leg) -> None:
        self.leg, self.source, self.target = leg, leg.source, leg.target
        self.fault = ""
        """Why its rules can't be used. Nothing then passes over it."""
        try:
            self.planner = Planner(leg.source, leg.target, leg.alignment, leg.rules, leg.opposite_rules)
        except SemanticError as error:
            self.fault = f"the rules from {leg.source.name} to {leg.target.name} must be fixed or removed: {error}"
            self.planner = Planner(leg.source, leg.target, leg.alignment, Rules(), Rules())
        self.lookup = self.planner.lookup
        self._concepts: dict[str, Concept | Unmapped] = {}
        self._onward: dict[str, list[Mapping]] = {}

    def concept(self, concept: Concept) -> Mapping | None:
        """Where the leg's own gate would take a concept, by its mapping or an ancestor's."""
        if concept.iri not in self._concepts:
            self._concepts[concept.iri] = self.planner.target_for(concept)
        if not isinstance(found := self._concepts[concept.iri], Concept):
            return None
        return self._row(concept.iri, found.iri, self.lookup.targets_among(concept.iri, {found.iri}).get(found.iri))

    def onward(self, iri: str) -> list[Mapping]:
        """The confirmed rows of a field or an individual, each of which is the only one into some concept."""
        if iri not in self._onward:
            self._onward[iri] = list(dict.fromkeys(self._confirmed(iri)))
        return self._onward[iri]

    def barring(self, iri: str) -> list[Mapping]:
        """The decisions that say where a term may not go."""
        return [row for row in self.lookup.rows(iri) if row.is_decision and self.lookup.bars(iri, row.target)]

    def overridden(self, iri: str) -> set[str]:
        """The terms to which a file links this one, where a decision or a rule leads it elsewhere."""
        decided = self.lookup.targets(iri).keys() - {iri}
        return self.lookup.linked(iri).keys() - decided if decided else set()

    def waiting(self, iri: str) -> list[Mapping]:
        return [row for row in self.lookup.rows(iri) if row.status == Status.REVIEW]

    def is_ruled(self, start: set[str], end: set[str]) -> bool:
        """Whether rules, or rows limited to an operation, speak of any of these terms of its two ends."""
        ours, theirs = self._ruled_terms
        return bool(self.fault) or not (ours.isdisjoint(start) and theirs.isdisjoint(end))

    def _confirmed(self, iri: str) -> Iterator[Mapping]:
        if iri not in self.source.properties:
            found = self.lookup.individuals_for(iri)
            return (self._row(iri, each, self.lookup.targets(iri).get(each, Relation.EQUIVALENT)) for each in found)
        candidates = (each for each in self.lookup.candidates(iri) if each in self.target.properties)
        groups = (group for each in candidates for group in self._field_groups.get(each) or [frozenset({each})])
        choices = (self.lookup.targets_among(iri, group) for group in dict.fromkeys(groups))
        return (self._row(iri, *found.popitem()) for found in choices if len(found) == 1)

    def _row(self, source: str, target: str, relation: Relation | None) -> Mapping:
        said = (row.temperature for row in self.lookup.rows(source) if row.target == target)
        return Mapping(
            source,
            target,
            relation or Relation.NARROWER,
            in_bulk=not self.lookup.is_approved(source, target),
            temperature=next(filter(None, said), None),
        )

    @cached_property
    def _field_groups(self) -> dict[str, list[frozenset[str]]]:
        return field_groups(self.target)

    @cached_property
    def _ruled_terms(self) -> tuple[set[str], set[str]]:
        leg = self.leg
        ends = [(each.source, each.target) for each in leg.rules.entries if each.acts]
        ends += [(each.target, each.source) for each in leg.opposite_rules.entries if each.acts]

        def terms(side: Ontology, end: int) -> set[str]:
            named = (concept.iri for names in ends for concept in side.named(names[end]))
            return terms_used_by(side, named, replies=False) | terms_used_by(side, self.planner.limits)

        return terms(leg.source, 0), terms(leg.target, 1)


def field_groups(ontology: Ontology) -> dict[str, list[frozenset[str]]]:
    """For each field, the fields of each concept that has it."""
    groups = defaultdict(list)
    for group in dict.fromkeys(frozenset(own.iri for own in each.fields) for each in ontology.concepts.values()):
        for iri in group:
            groups[iri].append(group)
    return dict(groups)


def terms_of(ontology: Ontology, iri: str) -> set[str]:
    """All that a message of a concept can use, with the ancestors and equivalents of its objects."""
    used = terms_used_by(ontology, [iri], replies=False)
    return used.union(*(ontology.lineage(each) for each in used if each in ontology.concepts))
