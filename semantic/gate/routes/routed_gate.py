"""The gate of a pair that has routes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from semantic.errors import SemanticError
from semantic.model import Alignment, Concept, Ontology, Rules
from semantic.model.route import Route

from ..compat.report import Compatibility, report
from ..gate import Gate
from .relay import AgreementStep, RelayStep
from .relay_analysis import of_relays
from .routed_planner import RoutedPlanner


class RoutedGate(Gate):
    """A `Gate` that also follows `routes`, wherever the pair's own alignment and rules say nothing."""

    _planner: RoutedPlanner

    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        alignment: Alignment,
        rules: Rules | None = None,
        *,
        routes: Sequence[Route],
        opposite_rules: Rules | None = None,
        free_text: bool = False,
    ) -> None:
        self._routes = routes
        super().__init__(source, target, alignment, rules, opposite_rules=opposite_rules, free_text=free_text)
        composition = self._planner.composition
        self.warnings += (leg.fault for each in composition.routes for leg in (each.first, each.second) if leg.fault)

    def carried(self) -> dict[tuple[str, str], str]:
        """Each two terms that follow from the legs, with the shared ontology through which they do."""
        chains = self._planner.composition.chains
        return {(iri, each.target): each.route.name for iri in chains for each in chains[iri]}

    def _plan(
        self, source: Ontology, target: Ontology, alignment: Alignment, rules: Rules, opposite: Rules
    ) -> RoutedPlanner:
        return RoutedPlanner(source, target, alignment, rules, opposite, self._routes)

    def _report(self, concepts: Iterable[Concept]) -> list[Compatibility]:
        relays = [(each, self._relays_of(each)) for each in concepts]
        direct = iter(report(self._planner, (concept for concept, steps in relays if not steps)))
        return [of_relays(self._planner, concept, steps) if steps else next(direct) for concept, steps in relays]

    def _relays_of(self, concept: Concept) -> Sequence[RelayStep]:
        with suppress(SemanticError):
            step = self._planner.named(concept.iri).step
            return step.relays if isinstance(step, AgreementStep) else [step] if isinstance(step, RelayStep) else []
        return []
