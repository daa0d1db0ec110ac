"""Each concept's fields, with those that it inherits. The nearest class's unit and bounds win."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from semantic.model import Field

from .facts import NO_FACTS, Facts, Merger
from .fields import FieldBuilder
from .graph import Graph
from .hierarchy import Hierarchy
from .vocabulary import OWL

Statements: TypeAlias = Mapping[str, Mapping[str, Facts]]
"""By class and then by property, what the class itself says. owl:Thing speaks for every class."""


class _Resolved(NamedTuple):
    facts: Facts
    field: Field


class _Table(NamedTuple):
    """Shared by every descendant that adds nothing."""

    by_property: dict[str, _Resolved]
    fields: tuple[Field, ...]


class Inheritance:
    def __init__(
        self,
        graph: Graph,
        hierarchy: Hierarchy,
        merger: Merger,
        builder: FieldBuilder,
        properties: Mapping[str, Facts],
        statements: Statements,
    ) -> None:
        self._graph, self._hierarchy, self._merger, self._builder = graph, hierarchy, merger, builder
        self._properties, self._statements = properties, statements
        self._plain: dict[str, _Resolved] = {}
        self._universal = self._extend(_Table({}, ()), statements.get(OWL.Thing, {}))
        self._own = [self._said_by(group) for group in hierarchy.groups]
        self._tables: list[_Table] = []
        for group, own in enumerate(self._own):
            self._tables.append(self._extend(self._inherited(group), own))

    def fields(self, concept: str) -> tuple[Field, ...]:
        group = self._hierarchy.group_of[concept]
        if len(self._hierarchy.groups[group]) == 1:
            return self._tables[group].fields
        # Equivalent classes share their fields, but each one's own unit and bounds are the nearest.
        return self._extend(self._tables[group], self._statements.get(concept, {})).fields

    def _said_by(self, group: list[str]) -> Mapping[str, Facts]:
        if len(group) == 1:
            return self._statements.get(group[0], {})
        said: dict[str, Facts] = {}
        for member in group:
            for name, facts in self._statements.get(member, {}).items():
                said[name] = self._merger.together(said.get(name, NO_FACTS), facts)
        return said

    def _inherited(self, group: int) -> _Table:
        parents = self._hierarchy.parents[group]
        if len(parents) == 1:
            return self._tables[parents[0]]
        distinct = {id(self._tables[parent]): self._tables[parent] for parent in parents}
        tables = [table for table in distinct.values() if table is not self._universal]
        if len(tables) < 2:
            return tables[0] if tables else self._universal
        merged: dict[str, _Resolved] = {}
        contested: dict[str, list[Facts]] = defaultdict(list)
        for table in tables:
            self._graph.spend(len(table.fields) // 10)
            for name, resolved in table.by_property.items():
                if merged.setdefault(name, resolved) is not resolved:
                    contested[name].append(resolved.facts)
        for name, others in contested.items():
            first = merged[name].facts
            if all(other.overridable == first.overridable for other in others):
                facts = reduce(self._merger.overlay, others, first)
            else:
                facts = self._by_distance(name, group)
            merged[name] = self._resolved(name, facts, merged[name])
        return _table(merged)

    def _by_distance(self, name: str, group: int) -> Facts:
        """Where parents disagree, their own ancestors decide which is nearer."""
        distances = self._hierarchy.distances(group)
        self._graph.spend(len(distances))
        layers: dict[int, list[Facts]] = defaultdict(list)
        for ancestor, distance in distances.items():
            if distance and name in self._own[ancestor]:
                layers[distance].append(self._own[ancestor][name])
        nearest_last = (self._merger.together(*layers[distance]) for distance in sorted(layers, reverse=True))
        universal = self._universal.by_property.get(name)
        return reduce(self._merger.overlay, nearest_last, universal.facts if universal else self._properties[name])

    def _resolved(self, name: str, facts: Facts, inherited: _Resolved | None) -> _Resolved:
        if inherited and inherited.facts == facts:
            return inherited
        return _Resolved(facts, self._builder.build(name, facts))

    def _extend(self, inherited: _Table, own: Mapping[str, Facts]) -> _Table:
        if not own:
            return inherited
        self._graph.spend(len(inherited.fields) // 10)
        table = dict(inherited.by_property)
        for name, said in own.items():
            far = table.get(name)
            if said is NO_FACTS:
                table[name] = far or self._on_property(name)
                continue
            if said.exported:
                # An export lists every field, in order. Only a unit that someone has since added is left to inherit.
                table.pop(name, None)
                facts = self._merger.together(said, Facts(units=() if said.units else self._properties[name].units))
            else:
                facts = self._merger.overlay(far.facts if far else self._properties[name], said)
            table[name] = self._resolved(name, facts, far)
        return _table(table)

    def _on_property(self, name: str) -> _Resolved:
        if name not in self._plain:
            self._plain[name] = _Resolved(self._properties[name], self._builder.build(name, self._properties[name]))
        return self._plain[name]


def _table(by_property: dict[str, _Resolved]) -> _Table:
    return _Table(by_property, tuple([resolved.field for resolved in by_property.values()]))
