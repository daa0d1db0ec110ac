"""Builds each concept's fields from its own facts and those it inherits. The nearest unit and bounds win."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple, TypeAlias

from semantic.model import Bound, Field, FieldUnit, Kind, ValueType
from semantic.model.text_formats import FORMATS

from ..faults import says_difference, unit_fault
from ..narrowing import ANYTHING, amount, either, least_of
from ..warnings import LoadWarnings
from .datatypes import scalar
from .facts import MANY_KINDS, NO_FACTS, Facts, Merger
from .graph import Graph, Literal, Node
from .hierarchy import Hierarchy
from .namespaces import OWL, RDF, XSD
from .term_reader import wire_name
from .unit_statements import unclear_unit

_DECLARED = FieldUnit("")


class FieldBuilder:
    def __init__(self, graph: Graph, merger: Merger, warnings: LoadWarnings) -> None:
        self._graph, self._merger, self._warnings = graph, merger, warnings

    def build(self, iri: str, facts: Facts) -> Field:
        name = wire_name(self._graph, iri) if facts.name is None else facts.name
        element, least, most = self._element(name, facts)
        if not facts.exported:
            element = self._enforceable(name, element, bool(facts.units))
        elif facts.exported.value.kind is Kind.LIST:
            listing = facts.exported.value
            item = element if listing.item or element is not ANYTHING else None
            least_items = max(listing.min_items, least if least > 1 else 0)
            value = replace(listing, item=item, min_items=least_items, max_items=most)
            return self._field(iri, name, value, least, facts)
        if most == 1 and least <= 1:
            return self._field(iri, name, element, least, facts)
        return self._field(iri, name, ValueType(Kind.LIST, item=element, min_items=least, max_items=most), least, facts)

    def _field(self, iri: str, name: str, value: ValueType, least: int, facts: Facts) -> Field:
        default = None if facts.default is None else self._default(facts.default, value.element, bool(facts.exported))
        exported = facts.exported
        unit, fault = None, exported.fault if exported else None
        if unclear := unclear_unit(facts.units):
            fault = fault or unclear
        elif facts.units:
            said = exported.unit if exported and exported.unit else _DECLARED
            difference = said.difference or says_difference(facts.quantity_kinds)
            unit = FieldUnit(facts.units[0], said.basis, said.clue, difference)
            fault = fault or unit_fault(facts.units, facts.quantity_kinds, difference)
        field = Field(iri, name, value, least > 0, unit, default, fault, quantity_kinds=facts.quantity_kinds)
        if exported:
            return replace(field, remarks=exported.remarks, unitless=exported.unitless, is_fixed=exported.is_fixed)
        # Only `owl:hasValue` calls for a value without asking that it be sent.
        is_fixed = bool(facts.some) and all(some.value.choices and not some.least for some in facts.some)
        return replace(field, is_fixed=True) if is_fixed else field

    def _element(self, name: str, facts: Facts) -> tuple[ValueType, int, int | None]:
        """One value's type, and how many there may be."""
        merger = self._merger
        element = merger.whole(facts)
        if facts.most == 1 or (len(facts.some) == 1 and facts.some is not MANY_KINDS):
            least, most = facts.least, facts.most
            for some in facts.some:
                element = merger.narrow(element, some.value)
                least, most = max(least, some.least), least_of(most, some.most)
            return element, least, most
        if facts.some:
            self._warnings.add(
                "values of several kinds are called for; which occur, and how often, is not enforced", name
            )
            element = merger.narrow(element, either(some.value for some in facts.some))
        return element, facts.least, facts.most

    def _enforceable(self, name: str, value: ValueType, has_unit: bool) -> ValueType:
        """Gives an untyped value the kind that its facets imply, and drops those that its kind can't have."""
        if value.kind is Kind.UNION:
            if all(option.kind is Kind.OBJECT for option in value.options):
                return value
            return replace(value, options=tuple(self._enforceable(name, option, False) for option in value.options))
        bounds = [bound for bound in (value.minimum, value.maximum) if bound]
        of_text = bool(value.patterns or value.min_length or value.max_length is not None)
        if value.kind is Kind.ANY and value.choices is None:
            if has_unit or any(not isinstance(bound.value, str) for bound in bounds):
                value = replace(value, kind=Kind.NUMBER)
            elif of_text:
                value = replace(value, kind=Kind.TEXT)
        if of_text and (value.kind not in (Kind.TEXT, Kind.ANY) or value.format in ("hex", "base64")):
            value = self._without_text_facets(name, value)
        if not all(_is_ordered(value, bound) for bound in bounds):
            self._warnings.add("a bound that is no number, date, time or duration like the field is not enforced", name)
            minimum, maximum = (
                end if end and _is_ordered(value, end) else None for end in (value.minimum, value.maximum)
            )
            value = replace(value, minimum=minimum, maximum=maximum)
        return value

    def _without_text_facets(self, name: str, value: ValueType) -> ValueType:
        if value.kind is Kind.TEXT and not value.min_length and value.max_length is None:
            return value
        self._warnings.add("a length or pattern on a value that is not plain text is not enforced", name)
        return replace(value, patterns=value.patterns if value.kind is Kind.TEXT else (), min_length=0, max_length=None)

    def _default(self, node: Node, element: ValueType, exported: bool) -> str:
        if not isinstance(node, Literal):
            listed = self._graph.items(node)
            parts = [item if isinstance(item, Literal) else Literal(wire_name(self._graph, item)) for item in listed]
            return json.dumps([*map(scalar, parts)] if listed or node == RDF.nil else wire_name(self._graph, node))
        if node.datatype == RDF.JSON:
            try:
                json.loads(node.text)
                return node.text
            except (ValueError, RecursionError):
                return json.dumps(node.text)
        # RDF/XML and schema.org's own examples write numbers as plain text.
        return json.dumps(scalar(node, element.kind if node.datatype == XSD.string and not exported else None))


def _is_ordered(value: ValueType, bound: Bound) -> bool:
    if isinstance(bound.value, str):
        fits = value.format is not None and FORMATS[value.format].fits(bound.value)
        as_midnight = value.format in ("date-time", "local-date-time") and FORMATS["zoned-date"].fits(bound.value)
        return bool(fits or as_midnight) and amount(bound, value.format) is not None
    return value.is_numeric or value.kind is Kind.ANY


Statements: TypeAlias = Mapping[str, Mapping[str, Facts]]
"""Each class's own facts, by class and then by property. Those of owl:Thing apply to every class."""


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
        """Where parents disagree, the facts of the nearest ancestor win."""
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
