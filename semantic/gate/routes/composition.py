"""The rows that follow from the confirmed rows of two legs, and why the other terms have none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from semantic.model import Concept, Mapping, Method, Ontology, Relation, Status, Term
from semantic.model.route import Route

from ..lookup import MappingLookup, how_to_confirm
from .legs import LegReading, field_groups


class RouteReading:
    def __init__(self, route: Route) -> None:
        self.route, self.name = route, route.via.name
        self.first, self.second = LegReading(route.first), LegReading(route.second)


@dataclass(frozen=True, slots=True)
class Chain:
    """A confirmed row on each leg, which meet at a term of the shared ontology."""

    route: RouteReading
    first: Mapping
    second: Mapping

    @property
    def target(self) -> str:
        return self.second.target

    @property
    def row(self) -> Mapping:
        rows = self.first, self.second
        is_equal = all(each.relation == Relation.EQUIVALENT for each in rows)
        return Mapping(
            self.first.source,
            self.target,
            Relation.EQUIVALENT if is_equal else Relation.NARROWER,
            in_bulk=any(each.in_bulk for each in rows),
            temperature=self.first.temperature or self.second.temperature,
        )

    @property
    def is_ruled(self) -> bool:
        """Whether a rule speaks of one of its terms, so that a bare row would not say what becomes of a value."""
        start, middle, end = {self.first.source}, {self.first.target}, {self.target}
        return self.route.first.is_ruled(start, middle) or self.route.second.is_ruled(middle, end)


class Composition:
    """`own` holds what the pair has by itself. Its decisions come before any chain."""

    def __init__(self, own: MappingLookup, routes: Sequence[Route]) -> None:
        self.own, self.source, self.target = own, own.source, own.target
        self.routes = [RouteReading(each) for each in routes]
        self.chains: dict[str, list[Chain]] = {}
        """By the sender's term, those that no decision and no other route contradicts."""
        self.rows: list[Mapping] = []
        self.disputes: dict[str, str] = {}
        for iri in dict.fromkeys((*self.source.concepts, *self.source.properties, *self._individuals())):
            if not (own.is_shared(iri) and self.target.owns(iri)):
                self._compose(iri)

    def why_not(self, iri: str) -> str:
        """What stops a term on each route."""
        return self.disputes.get(iri) or "; ".join(filter(None, (self._stop(each, iri) for each in self.routes)))

    def names_for(self, terms: set[str]) -> tuple[str, ...]:
        """The shared ontologies through which any of these terms goes."""
        chains = (chain for iri in terms for chain in self.chains.get(iri, ()) if not chain.is_ruled)
        return tuple(
            sorted({each.route.name for each in chains if each.target not in self.own_targets(each.first.source)})
        )

    def own_targets(self, iri: str) -> set[str]:
        """Where the pair itself says that a term goes: by a decision, a rule's entry, or a link between the two."""
        linked = (each for each in self.own.targets_among(iri, self.target) if self._is_linked(iri, each))
        mapped = (each for each in self.own.targets(iri) if each != iri or self._is_decided_on_itself(iri))
        return {*mapped, *linked}

    def is_overruled(self, iri: str, target: str) -> bool:
        """Whether a decision of the pair's own rejects this row, or waits to be made again."""
        waits = any(row.target == target and row.is_decision for row in self.own.rows(iri))
        return self.own.bars(iri, target) or (waits and target not in self.own.targets(iri))

    def is_stopped(self, iri: str, target: Concept) -> bool:
        """Whether a route to the receiver's concept has rows for this one of the sender's, yet carries it nowhere."""
        terms = target.iri, *(own.iri for own in target.fields)
        routes = {each for term in terms for each in self.routes_to.get(term, ())}
        for route in () if iri in self.chains or iri not in self.source.concepts else routes:
            first = route.first.concept(self.source.concepts[iri])
            if route.second.lookup.rows(first.target) if first else route.first.lookup.rows(iri):
                return True
        return False

    def _is_decided_on_itself(self, iri: str) -> bool:
        """A term that both sides take from a third ontology is that one's, and follows its legs."""
        return self.target.owns(iri) or iri in self.own.ruled or any(row.is_decision for row in self.own.rows(iri))

    def _individuals(self) -> Iterator[str]:
        yield from sorted(self.source.individuals)
        for own in self.source.distinct_fields:
            yield from (choice.iri for choice in own.value.element.choices or () if choice.iri)
        for route in self.routes:
            yield from (row.source for row in route.first.lookup.alignment if row.source not in self.source)

    def _compose(self, iri: str) -> None:
        chains = [chain for route in self.routes for chain in self._chains(route, iri)]
        refused = [(route, *each) for route in self.routes for each in self._refused(route, iri)]
        guessed = [] if chains or iri not in self.source.properties else [*self._guessed(iri)]
        if not (chains or refused or guessed):
            return
        decided = self.own_targets(iri)
        if not decided:
            # They carry nothing. A default that differs across one is not left to the receiver.
            unknown = (each for each in dict.fromkeys(guessed) if not self.is_overruled(iri, each))
            self.rows += (Mapping(iri, each, status=Status.REVIEW, method=Method.COMPOSITE) for each in unknown)
        chains = [each for each in chains if not self._gives_way(each, decided)]
        barred = {target for _route, target, _is_certain in refused}
        if dispute := self._dispute(chains, {target: route for route, target, is_certain in refused if is_certain}):
            self.disputes[iri] = dispute
            barred |= {each.target for each in chains}
        elif chains:
            self.chains[iri] = chains
        # Without these, the links that the two files assert would carry what a leg has refused.
        barred -= decided | {each.target for each in self.chains.get(iri, ())}
        self.rows += (Mapping(iri, each, status=Status.REJECTED) for each in sorted(barred))
        bare = (each for each in self.chains.get(iri, ()) if not (each.is_ruled or each.target in decided))
        self.rows += dict.fromkeys(each.row for each in bare)

    def _chains(self, route: RouteReading, iri: str) -> Iterator[Chain]:
        for first in _onward(route.first, iri):
            for second in _onward(route.second, first.target):
                if len({first.temperature, second.temperature} - {None}) < 2:
                    yield Chain(route, first, second)

    def _guessed(self, iri: str) -> Iterator[str]:
        """The fields that this one would reach if the rows that wait on its legs were accepted."""
        for route in self.routes:
            for first in (*route.first.onward(iri), *route.first.waiting(iri)):
                rows = *route.second.onward(first.target), *route.second.waiting(first.target)
                yield from (each.target for each in rows)

    def _refused(self, route: RouteReading, iri: str) -> Iterator[tuple[str, bool]]:
        """The terms to which a decision on one leg bars the way. That is certain where the other leg's row is `=`."""
        for row in route.first.barring(iri):
            yield from ((each.target, _is_equal(each)) for each in _onward(route.second, row.target))
        for row in _onward(route.first, iri):
            yield from ((each.target, _is_equal(row)) for each in route.second.barring(row.target))
            yield from ((each, False) for each in route.second.overridden(row.target))
        for middle in route.first.overridden(iri):
            yield from ((each.target, False) for each in _onward(route.second, middle))

    def _gives_way(self, chain: Chain, decided: set[str]) -> bool:
        iri, target = chain.first.source, chain.target
        if iri in self.source.concepts and decided == {target}:
            return False  # The pair only repeats the route, which its fields may still need.
        is_taken = _is_equal(chain.row) and any(
            self._are_rivals(self.source, iri, each) for each in self._equal_to[target]
        )
        is_decided = any(self._are_rivals(self.target, target, each) for each in decided)
        return is_taken or is_decided or self.is_overruled(iri, target)

    def _dispute(self, chains: list[Chain], refusals: dict[str, RouteReading]) -> str:
        def worded(chain: Chain) -> str:
            return f"through {chain.route.name} it is {_name(self.target, chain.target)}"

        found = [
            f"{worded(one)}, and {worded(other)}"
            for one, other in combinations(chains, 2)
            if one.route is not other.route and self._conflict(one, other, chains)
        ]
        found += (
            f"{worded(each)}, which the route through {refusals[each.target].name} rules out"
            for each in chains
            if refusals.get(each.target, each.route) is not each.route
        )
        fix = f"correct one of them, or decide it between {self.source.name} and {self.target.name}"
        return f"two routes disagree: {found[0]}; {fix}" if found else ""

    def _conflict(self, one: Chain, other: Chain, chains: list[Chain]) -> bool:
        if one.target == other.target:
            return len({one.row.temperature, other.row.temperature} - {None}) > 1
        ends = (one.target, other.target), (other.target, one.target)
        if one.target in self.target.concepts and any(self.target.is_kind_of(*each) for each in ends):
            return False
        is_agreed = any(each.route is one.route and each.target == other.target for each in chains)
        return not is_agreed and self._are_rivals(self.target, one.target, other.target)

    def _are_rivals(self, side: Ontology, one: str, other: str) -> bool:
        """Two fields compete only where one concept has both."""
        groups = self._field_groups[side is self.target].get(one)
        return groups is None or any(other in group for group in groups)

    def _is_linked(self, iri: str, other: str) -> bool:
        own, theirs = _term(self.source, iri), _term(self.target, other)
        if not (self.source.owns(iri) and self.target.owns(other)):
            return False
        return bool((own and other in (*own.parents, *own.equivalents)) or (theirs and iri in theirs.equivalents))

    def _stop(self, route: RouteReading, iri: str) -> str:
        if not (firsts := _onward(route.first, iri)):
            return _stop_on(route.first, iri)
        if any(each.route is route and each.is_ruled for each in self.chains.get(iri, ())):
            return f"through {route.name}, rules act on it, which the pair's own rules or mappings replace here"
        middle = firsts[0].target
        if _onward(route.second, middle):
            return ""
        stop = _stop_on(route.second, middle) or f"no accepted mapping leads from there to {self.target.name}"
        return f"in {route.name} it is {_name(route.route.via, middle)}, but {stop}"

    @cached_property
    def routes_to(self) -> dict[str, set[RouteReading]]:
        """By the receiver's term, the routes that reach it."""
        routes = defaultdict(set)
        for chain in (chain for chains in self.chains.values() for chain in chains):
            routes[chain.target].add(chain.route)
        return dict(routes)

    @cached_property
    def general_rows(self) -> set[Mapping]:
        return set(self.own.alignment)

    @cached_property
    def _field_groups(self) -> tuple[dict[str, list[frozenset[str]]], ...]:
        return field_groups(self.source), field_groups(self.target)

    @cached_property
    def _equal_to(self) -> dict[str, list[str]]:
        """By the receiver's field, the sender's that the pair itself says it equals."""
        equals = defaultdict(list)
        for row in self.own.alignment:
            is_field = row.target in self.target.properties
            if is_field and row.is_decision and row.status == Status.ACCEPTED and _is_equal(row):
                equals[row.target].append(row.source)
        return equals


def _onward(leg: LegReading, iri: str) -> list[Mapping]:
    if iri in leg.source.concepts:
        return list(filter(None, [leg.concept(leg.source.concepts[iri])]))
    return leg.onward(iri)


def _stop_on(leg: LegReading, iri: str) -> str:
    between = f"between {leg.source.name} and {leg.target.name}"
    for row in sorted(leg.waiting(iri), key=lambda row: not row.is_likely_guess):
        how = how_to_confirm(leg.source, leg.target, leg.leg.alignment)
        return f"{between}, its mapping to {_name(leg.target, row.target)} waits for review; confirm it {how}"
    for row in leg.barring(iri):
        cause = "was rejected" if row.status == Status.REJECTED else "is to a narrower term"
        return f"{between}, its mapping to {_name(leg.target, row.target)} {cause}"
    return ""


def _is_equal(row: Mapping) -> bool:
    return row.relation == Relation.EQUIVALENT


def _term(ontology: Ontology, iri: str) -> Term | None:
    return ontology.concepts.get(iri) or ontology.properties.get(iri)


def _name(ontology: Ontology, iri: str) -> str:
    return term.name if (term := _term(ontology, iri)) else iri
