"""Plans each concept by the pair's own and composed rows, in one walk, or else as a relay over both legs."""

from collections.abc import Sequence
from dataclasses import replace

from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Concept, Field, Ontology, Rules, Status
from semantic.model.operation_rows import operations_of
from semantic.model.route import Route

from ..compiler import ConceptPlan, Planner
from ..field_spec import Unmapped
from ..lookup import MappingLookup
from .composition import Chain, Composition, RouteReading
from .legs import terms_of
from .probes import field_needing_both_legs
from .relay import AgreementStep, RelayStep
from .relay_planner import RelayPlanner


class ComposedLookup(MappingLookup):
    """A composed row already holds its legs' fallbacks, so no concept falls back on one."""

    def __init__(self, composition: Composition, own: MappingLookup) -> None:
        # Rows that are limited to an operation come first there.
        limited = (row for row in own.alignment if row not in composition.general_rows and row.is_decision)
        decided = {row.source for row in limited if row.status == Status.ACCEPTED}
        rows = (*own.alignment, *(row for row in composition.rows if row.source not in decided))
        super().__init__(own.source, own.target, replace(own.alignment, mappings=rows), own.ruled)
        self._composition, self._own = composition, own

    @property
    def has_routes(self) -> bool:
        return bool(self._composition.chains or self._composition.rows)

    def is_own(self, source: str, target: str) -> bool:
        return target in self._composition.own_targets(source)

    def concept(self, concept: Concept) -> Concept | Unmapped:
        found, iri = super().concept(concept), concept.iri
        if isinstance(found, Unmapped) or found.iri in self.targets(iri):
            return found
        if isinstance(own := self._own.concept(concept), Concept) and not self.bars(iri, own.iri):
            return own
        reason = self._why_unmapped(iri, {}, f"a concept of {self.target.name}")
        return Unmapped(Code.UNALIGNED_CONCEPT, f"{concept.name} can't be delivered: {reason}")

    def may_fall_back(self, passed: list[str], target: Concept) -> bool:
        in_doubt = any(self._composition.is_stopped(iri, target) for iri in passed)
        return not in_doubt and super().may_fall_back(passed, target)

    def _why_unmapped(self, iri: str, names: dict[str, str], wanted: str, other_remedy: str = "") -> str:
        on_routes = self._composition.why_not(iri)
        is_decided = any(row.is_decision and row.target in names for row in self._own.rows(iri))
        if iri in self._composition.disputes or (on_routes and not is_decided):
            return on_routes
        return super()._why_unmapped(iri, names, wanted, other_remedy)


class RoutedPlanner(Planner):
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        alignment: Alignment,
        rules: Rules,
        opposite: Rules,
        routes: Sequence[Route],
    ) -> None:
        self._routes, self._own_rules = routes, (rules, opposite)
        self._composition: Composition | None = None
        super().__init__(source, target, alignment, rules, opposite)
        assert self._composition
        self.composition: Composition = self._composition
        self._relay_planners: dict[RouteReading, RelayPlanner] = {
            each: RelayPlanner(self.composition, each, self.compiler) for each in self.composition.routes
        }
        self.legs_of: dict[RelayStep, tuple[Planner, Planner]] = {}

    def _lookup_with(self, source: Ontology, target: Ontology, alignment: Alignment) -> MappingLookup:
        own = super()._lookup_with(source, target, alignment)
        self._composition = self._composition or Composition(own, self._routes)
        return ComposedLookup(self._composition, own)

    def for_concept(self, concept: Concept) -> ConceptPlan:
        terms = terms_of(self.lookup.source, concept.iri)
        chains = [] if concept.fault or self._is_the_pairs_own(concept, terms) else self._chains(concept)
        if not any(self._needs_relay(each, concept, terms) for each in chains):
            plan = super().for_concept(concept)
            if not chains:
                self._refuse_unsafe_rows(concept, plan.target)
            return replace(plan, via=self.composition.names_for(terms - self._ancestors(concept)))
        relays = [self._relay(each, concept) for each in chains]
        step = relays[0] if len(relays) == 1 else AgreementStep(relays)
        rules = tuple(rule for each in relays for plan in each.plans for rule in plan.rules)
        plan = self.plan_of(concept, self.lookup.target.concepts[chains[0].target], step, rules)
        return replace(plan, via=tuple(each.name for each in relays))

    def _refuse_unsafe_rows(self, concept: Concept, target: Concept) -> None:
        """For a concept that the pair maps itself, so that no relay can stand in for a composed row."""
        for route in self.composition.routes:
            row = route.first.concept(concept)
            ends = row and (concept, route.route.via.concepts[row.target], target)
            if ends and (name := field_needing_both_legs(self.compiler, route, ends)):
                cause = f"{route.name} gives the values of {name} a meaning of its own, so map that field or add a rule"
                raise SemanticError(Code.UNALIGNED_CONCEPT, f"{concept.name} can't be delivered: {cause}")

    def _ancestors(self, concept: Concept) -> set[str]:
        return self.lookup.source.lineage(concept.iri).keys() - {concept.iri}

    def _chains(self, concept: Concept) -> list[Chain]:
        """Of those that agree, the ones to the narrowest target."""
        chains, target = self.composition.chains.get(concept.iri, []), self.lookup.target
        return [one for one in chains if all(target.is_kind_of(one.target, other.target) for other in chains)]

    def _needs_relay(self, chain: Chain, concept: Concept, terms: set[str]) -> bool:
        route, target = chain.route, self.lookup.target
        shared = route.route.via
        middle, end = terms_of(shared, chain.first.target), terms_of(target, chain.target)
        if route.first.is_ruled(terms, middle) or route.second.is_ruled(middle, end):
            return True
        concepts = concept, shared.concepts[chain.first.target], target.concepts[chain.target]
        return field_needing_both_legs(self.compiler, route, concepts) is not None

    def _is_the_pairs_own(self, concept: Concept, terms: set[str]) -> bool:
        """Whether the pair has rules for it or rows limited to it, or has decided it and all its fields."""
        source, (rules, opposite), own = self.lookup.source, self._own_rules, self.composition.own
        names = [each.source for each in rules.entries if each.acts]
        names += (each.target for each in opposite.entries if each.acts)
        if any(each.iri in terms for name in names for each in source.named(name)):
            return True
        ends = [(source, concept), *((own.target, own.target.concepts[each.target]) for each in self._chains(concept))]
        if self.limits and any(self.limits & set.union(*operations_of(*each)) for each in ends):
            return True
        theirs = own.concept(concept)
        if not (isinstance(theirs, Concept) and self.lookup.is_own(concept.iri, theirs.iri)):
            return False
        fields = ((each, own.field(each, theirs.fields, theirs.name)) for each in concept.fields)
        return all(isinstance(end, Field) and self.lookup.is_own(each.iri, end.iri) for each, end in fields)

    def _relay(self, chain: Chain, concept: Concept) -> RelayStep:
        try:
            step, planners = self._relay_planners[chain.route].relay(concept)
        except SemanticError as error:
            raise SemanticError(error.code, f"through {chain.route.name}: {error.detail}") from None
        self.legs_of[step] = planners
        return step
