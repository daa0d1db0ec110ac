"""Compiles the relay of a concept over one route, around the fields that the pair has decided itself."""

from collections import defaultdict
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Field, FieldUnit, Ontology
from semantic.model.operation_rows import concepts_held, terms_used_by
from semantic.model.pointers import format_key, parse_pointer

from ..compiler import Compiler, Planner
from ..context import CompileContext
from ..field_spec import FieldSpec
from ..rule_binding import BoundRule, bind
from ..steps.object_steps import ObjectStep
from .composition import Composition, RouteReading
from .flows import Flows
from .legs import LegReading, terms_of
from .relay import Bypass, RelayStep
from .stopover import for_arrival, for_departure, with_optional, with_units


class RelayPlanner:
    def __init__(self, composition: Composition, route: RouteReading, direct: Compiler) -> None:
        """`direct` has the pair's own rows, and those that are composed without rules."""
        self._composition, self._route, self._direct = composition, route, direct
        self._source, self._target = composition.source, composition.target

    def relay(self, concept: Concept) -> tuple[RelayStep, tuple[Planner, Planner]]:
        """With the planners of its two legs. Raises where a leg can't carry the concept."""
        if fault := self._route.first.fault or self._route.second.fault:
            raise SemanticError(Code.UNALIGNED_CONCEPT, f"nothing passes through {self._route.name}: {fault}")
        planners = self._planners
        flows = _flows(planners, concept)
        self._refuse_rival_units(flows[1].concept)
        theirs = flows[1].plan.target
        bypassed, refusals = self._own_decisions(concept, theirs, flows)
        bypass = self._bypass(concept, theirs, bypassed) if bypassed else None
        if bypass:
            filled = {each.name for each in bypass.steps.values() if each.name}
            sides = with_optional(self._source, concept, bypassed), with_optional(self._target, theirs, filled)
            planners = self._planners_between(*sides)
            flows = _flows(planners, sides[0].concepts[concept.iri])
        plans = flows[0].plan, flows[1].plan
        return RelayStep(self._route.route, plans, flows, bypass, refusals), planners

    def _refuse_rival_units(self, middle: Concept) -> None:
        """A number that one leg writes in one unit, and the other reads in another, would be converted twice."""
        written = [each for rule in self._rules[0] for each in rule.targets]
        read = [each for rule in self._rules[1] for each in rule.sources if not each.reads_request]
        used = terms_of(self._route.route.via, middle.iri)
        for stated, others in ((written, read), (read, written)):
            for one in (each for each in stated if each.has_stated_unit and each.term in used):
                units = {each.spec.unit for each in others if each.term == one.term} or {one.declared.unit}
                if rival := next((each for each in units if each and each != one.spec.unit), None):
                    detail = (
                        f"{one.declared.name} is in {one.spec.unit} on one leg, by a rule, and in {rival} on the other"
                    )
                    raise SemanticError(Code.AMBIGUOUS_UNIT, f"{detail}; state one unit for it")

    @cached_property
    def _rules(self) -> tuple[list[BoundRule], list[BoundRule]]:
        return _rules_of(self._route.first), _rules_of(self._route.second)

    def _own_decisions(
        self, concept: Concept, theirs: Concept, flows: tuple[Flows, Flows]
    ) -> tuple[set[str], dict[str, str]]:
        """The fields that the pair's own rows carry, and why others can't be sent."""
        composition, name = self._composition, self._route.name
        their_terms = terms_used_by(self._target, [theirs.iri], replies=False)
        bypassed, refusals = set(), {}
        for own in concept.fields:
            middles = flows[0].ends_of(format_key(own.name))
            keys = {parse_pointer(end)[0] for middle in middles for end in flows[1].ends_of(middle)}
            reached = {iri for each in theirs.fields if each.name in keys for iri in _terms_in(self._target, each)}
            terms = _terms_in(self._source, own)
            is_decided = any(their_terms & composition.own_targets(iri) for iri in terms)
            rows = (row for iri in terms for row in composition.own.rows(iri) if row.target in reached)
            is_overruled = any(composition.is_overruled(*row.terms) for row in rows)
            is_consulted = own.name in flows[0].consulted or any(
                parse_pointer(each)[0] in flows[1].consulted for each in middles
            )
            if is_decided and not is_consulted:
                bypassed.add(own.name)
            elif is_decided or is_overruled:
                pair = f"{self._source.name} and {self._target.name}"
                refusals[own.name] = (
                    f"{own.name} can't be delivered: a decision between {pair} overrules the route through {name},"
                    f" whose rules act on {concept.name}; leave it out, or give the pair rules of its own"
                )
            elif disputed := sorted(terms & composition.disputes.keys()):
                refusals[own.name] = f"{own.name} can't be delivered: {composition.disputes[disputed[0]]}"
        return bypassed, refusals

    def _bypass(self, concept: Concept, theirs: Concept, names: set[str]) -> Bypass:
        sender, receiver = (
            FieldSpec.root(self._source, "sender", concept),
            FieldSpec.root(self._target, "receiver", theirs),
        )
        whole = ObjectStep(self._direct, sender, receiver, CompileContext())
        differing = whole.defaults.differing() if whole.defaults else []
        defaults = {each.key: each.value for each in differing} | whole.fixed
        return Bypass(
            {name: whole.field_step(name) for name in names},
            {key: value for key, value in defaults.items() if key in names},
            self._direct.step(sender),
            self._direct.for_receiver(receiver),
        )

    @cached_property
    def _planners(self) -> tuple[Planner, Planner]:
        return self._planners_between(self._source, self._target)

    def _planners_between(self, source: Ontology, target: Ontology) -> tuple[Planner, Planner]:
        first, second = self._route.route.first, self._route.route.second
        arrival, departure = self._stopovers
        return (
            Planner(source, arrival, first.alignment, first.rules, first.opposite_rules, keeps_exact=True),
            Planner(departure, target, second.alignment, second.rules, second.opposite_rules),
        )

    @cached_property
    def _stopovers(self) -> tuple[Ontology, Ontology]:
        second, rules = self._route.second, self._rules[1]
        shared = with_units(self._route.route.via, self._lent_units())
        tested = {each.term for rule in rules for each in (*rule.conditions, *rule.consulted)}
        moved = {
            start.term
            for rule in rules
            for start in rule.sources
            if any(end.spec.default is not None for end in rule.targets)
        }
        defaulted = {own.iri for own in self._target.distinct_fields if own.default is not None}
        mapped = {iri for iri in shared.properties if not defaulted.isdisjoint(second.lookup.candidates(iri))}
        return for_arrival(shared, tested | moved | mapped), for_departure(shared, tested)

    def _lent_units(self) -> dict[str, FieldUnit]:
        """The sender's, for the shared fields that mappings alone carry, where all that fill one agree."""
        first = self._route.first
        rules = (*self._rules[0], *self._rules[1])
        ruled = {each.term for rule in rules for each in (*rule.read, *rule.targets)}
        units = defaultdict(set)
        for own in self._source.distinct_fields:
            for row in first.onward(own.iri):
                units[row.target].add(None if own.iri in ruled else own.unit)
        return {
            iri: unit for iri, found in units.items() if iri not in ruled and len(found) == 1 and (unit := found.pop())
        }


def _rules_of(leg: LegReading) -> list[BoundRule]:
    return [rule for entry in bind(leg.leg.rules, leg.source, leg.target).values() for rule in entry.rules]


def _flows(planners: tuple[Planner, Planner], concept: Concept) -> tuple[Flows, Flows]:
    first = Flows(planners[0].lookup, concept, planners[0].for_concept(concept))
    middle = planners[1].lookup.source.concepts[first.plan.target.iri]
    return first, Flows(planners[1].lookup, middle, planners[1].for_concept(middle))


def _terms_in(ontology: Ontology, field: Field) -> set[str]:
    held = (each.iri for each in concepts_held(ontology, field.value))
    return {field.iri, *terms_used_by(ontology, held, replies=False)}
