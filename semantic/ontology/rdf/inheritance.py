"""Builds each concept's fields from its own facts and those it inherits. The nearest unit wins, and all bounds hold."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from semantic.model import Bound, Field, FieldUnit, Kind, Unenforceable, ValueType
from semantic.model.shapes import EVERY_CLASS

from ..faults import says_difference, unit_fault
from ..narrowing import ANYTHING, amount, either, enumeration, least_of
from .datatypes import scalar
from .facts import NO_FACTS, Facts, Merger, Some
from .graph import Graph, Literal, Node
from .hierarchy import Hierarchy
from .namespaces import OM, OWL, QUDT, RDF, SAREF, SCHEMA, XSD, usual_spelling
from .term_reader import wire_name
from .unit_statements import unclear_unit

_DECLARED = FieldUnit("")
_QUANTITIES = (
    str(QUDT),
    str(OM),
    SAREF.Measurement,
    SAREF.PropertyValue,
    SCHEMA.QuantitativeValue,
    SCHEMA.PropertyValue,
)


class FieldBuilder:
    def __init__(self, graph: Graph, merger: Merger) -> None:
        self._graph, self._merger = graph, merger

    def build(self, iri: str, facts: Facts) -> Field:
        name = wire_name(self._graph, iri) if facts.name is None else facts.name
        element, least, most = self._element(facts)
        dropped = ["bound"] if facts.has_stray_bounds else []
        if not facts.exported:
            element = _enforceable(element, bool(facts.units), [] if facts.is_rechecked else dropped)
        if facts.lost or dropped:
            lost = (*element.unenforceable, *facts.lost, *(_unfit(name, what) for what in dropped))
            element = replace(element, unenforceable=tuple(dict.fromkeys(lost)))
        if facts.exported and facts.exported.value.kind is Kind.LIST:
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
            field = replace(field, remarks=exported.remarks, unitless=exported.unitless, one_way=exported.one_way)
            return replace(field, is_fixed=exported.is_fixed, encoding=exported.encoding)
        # Only `owl:hasValue` calls for a value without asking that it be sent.
        is_fixed = bool(facts.some) and all(some.value.choices and not some.least for some in facts.some)
        return replace(field, is_fixed=True) if is_fixed else field

    def _element(self, facts: Facts) -> tuple[ValueType, int, int | None]:
        """One value's type, and how many there may be. A constraint counts the values of each kind."""
        merger = self._merger
        element, least, most = merger.whole(facts), facts.least, facts.most
        if not facts.some:
            return element, least, most
        kinds = [some for some in facts.some if some.value is not ANYTHING]
        if most == 1 or self._types_every_value(element, facts.some):
            for some in (some for some in kinds if some.least or not some.is_partial):
                element = merger.narrow(element, some.value)
                least, most = max(least, some.least), least_of(most, some.most)
            return element, least, most
        typing = [some.value for some in kinds if _may_type(element, some)]
        named = [choice for some in kinds if some.is_partial for choice in some.value.choices or () if choice.iri]
        if typing:
            broader = EVERY_CLASS if element is ANYTHING else element.concept
            options = (merger.narrow(element, kind) for kind in typing)
            element = either(_or_any_kind_of(broader, option) for option in options)
        if named and element.kind is Kind.OBJECT:
            element = either([enumeration(named), element])
        return element, least, most

    def _types_every_value(self, declared: ValueType, kinds: tuple[Some, ...]) -> bool:
        """Whether a field has one kind of value, and nothing says that it has others too."""
        if len(kinds) > 1:
            return False
        if declared.concept and _holds_objects(kinds[0].value):
            is_quantity = usual_spelling(declared.concept).startswith(_QUANTITIES)
            return is_quantity or self._merger.narrow(declared, kinds[0].value) == declared
        return not kinds[0].is_partial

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


def _may_type(declared: ValueType, kind: Some) -> bool:
    """Whether a value that names no concept may be taken for this kind. A cap on a subclass is no reason to."""
    return bool(kind.least or not declared.concept) if _holds_objects(kind.value) else not kind.is_partial


def _holds_objects(value: ValueType) -> bool:
    return bool(value.concept) or any(option.concept for option in value.options)


def _or_any_kind_of(broader: str | None, value: ValueType) -> ValueType:
    if value.options:
        return replace(value, options=tuple(_or_any_kind_of(broader, option) for option in value.options))
    return replace(value, broader=broader) if value.concept and value.concept != broader else value


def _enforceable(value: ValueType, has_unit: bool, dropped: list[str]) -> ValueType:
    """Gives an untyped value the kind that its facets imply. Those that its kind can't have go to `dropped`."""
    if value.kind is Kind.UNION:
        if all(option.kind is Kind.OBJECT for option in value.options):
            return value
        return replace(value, options=tuple(_enforceable(option, False, dropped) for option in value.options))
    bounds = [bound for bound in (value.minimum, value.maximum) if bound]
    has_length = bool(value.min_length or value.max_length is not None)
    if value.kind is Kind.ANY and value.choices is None:
        if has_unit or value.total_digits or any(not isinstance(bound.value, str) for bound in bounds):
            value = replace(value, kind=Kind.NUMBER)
        elif has_length or value.patterns:
            value = replace(value, kind=Kind.TEXT)
    is_text = value.kind in (Kind.TEXT, Kind.ANY) and not any(choice.iri for choice in value.choices or ())
    if value.patterns and not is_text:
        dropped.append("pattern")
        value = replace(value, patterns=())
    if has_length and (not is_text or value.format in ("hex", "base64")):
        dropped.append("length")
        value = replace(value, min_length=0, max_length=None)
    if not all(_is_ordered(value, bound) for bound in bounds):
        dropped.append("bound")
        minimum, maximum = (end if end and _is_ordered(value, end) else None for end in (value.minimum, value.maximum))
        value = replace(value, minimum=minimum, maximum=maximum)
    return value


def enforces(value: ValueType, facets: ValueType) -> bool:
    """Whether a field of this type keeps the facets, which are then no matter for a shape."""
    is_ordered = value.is_numeric or value.format
    if value.kind is Kind.UNION or not (is_ordered if facets.minimum or facets.maximum else value.kind is Kind.TEXT):
        return False
    dropped: list[str] = []
    _enforceable(replace(facets, kind=value.kind, format=value.format, choices=value.choices), False, dropped)
    return not dropped


def _unfit(name: str, facet: str) -> Unenforceable:
    why = "it does not fit the type or unit of the field" if facet == "bound" else "the field is not plain text"
    return Unenforceable.named(f"{name}.{facet}", f"a {facet} at {name} can't be enforced: {why}")


def _is_ordered(value: ValueType, bound: Bound) -> bool:
    if isinstance(bound.value, str):
        from semantic.model.text_formats import FORMATS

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
        self._properties = {
            name: facts if facts.limits is ANYTHING else facts._replace(limits=ANYTHING, usual_limits=facts.limits)
            for name, facts in properties.items()
        }
        self._statements = statements
        self._plain: dict[str, _Resolved] = {}
        self._universal = self._extend(_Table({}, ()), statements.get(OWL.Thing, {}))
        self._own: list[Mapping[str, Facts]] = []
        self._tables: list[_Table] = []
        self.fields: dict[str, tuple[Field, ...]] = {}
        # Building a field may add an intersection of classes to the groups.
        for number, group in enumerate(hierarchy.groups):
            self._own.append(self._said_by(group))
            self._tables.append(table := self._extend(self._inherited(number), self._own[number]))
            for concept in group:
                # Equivalent classes share their fields, but each one's own unit is the nearest.
                self.fields[concept] = (self._extend(table, statements.get(concept, {})) if group[1:] else table).fields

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
                facts = self._by_distance(name, group, [first, *others])
            merged[name] = self._resolved(name, facts, merged[name])
        return _table(merged)

    def _by_distance(self, name: str, group: int, parents: list[Facts]) -> Facts:
        """Where parents disagree, the unit of the nearest ancestor wins. Each one's bounds keep that one's unit."""
        distances = self._hierarchy.distances(group)
        self._graph.spend(len(distances))
        layers: dict[int, list[Facts]] = defaultdict(list)
        for ancestor, distance in distances.items():
            if distance and name in self._own[ancestor]:
                layers[distance].append(self._own[ancestor][name])
        nearest_last = (self._merger.together(*layers[distance]) for distance in sorted(layers, reverse=True))
        universal = self._universal.by_property.get(name)
        overlay = partial(self._merger.overlay, iri=name)
        facts = reduce(overlay, nearest_last, universal.facts if universal else self._properties[name])
        limits = (self._merger.in_unit_of(parent, facts, name).limits for parent in parents)
        return facts._replace(limits=reduce(self._merger.narrow, limits))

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
                facts = self._merger.overlay(far.facts if far else self._properties[name], said, name)
            table[name] = self._resolved(name, facts, far)
        return _table(table)

    def _on_property(self, name: str) -> _Resolved:
        if name not in self._plain:
            self._plain[name] = _Resolved(self._properties[name], self._builder.build(name, self._properties[name]))
        return self._plain[name]


def _table(by_property: dict[str, _Resolved]) -> _Table:
    return _Table(by_property, tuple([resolved.field for resolved in by_property.values()]))
