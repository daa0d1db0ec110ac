"""OWL's ranges, datatypes and restrictions as facts about fields."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import Bound, Choice, Dialect, Kind, Pattern, ValueType
from semantic.units import is_quantity_datatype, is_unit_iri

from ..narrowing import ANYTHING, either, enumeration
from ..warnings import LoadWarnings
from .datatypes import datatype, number, scalar
from .facts import NO_FACTS, Facts, Merger, Some
from .graph import Graph, Literal, Node, is_iri
from .namespaces import (
    CLASS_TYPES,
    OM,
    OURS,
    OWL,
    QUDT,
    RDF,
    RDFS,
    SAREF,
    SCHEMA,
    SH,
    SKOS,
    XSD,
    local_name,
    prefixed,
    usual_spelling,
)
from .term_reader import is_built_in, is_datatype, members, wire_name
from .unit_statements import ForeignUnits

_UNITS = (QUDT.hasUnit, QUDT.unit, OM.hasUnit, SAREF.isMeasuredIn, SCHEMA.unitCode, SCHEMA.unitText)
_QUANTITY_KINDS = (QUDT.hasQuantityKind, QUDT.quantityKind)
_DEFAULTS = (SH.defaultValue, SCHEMA.defaultValue)
_MEASURING = frozenset((*_UNITS, *_QUANTITY_KINDS))
_ANNOTATIONS = _MEASURING | {*_DEFAULTS}
_BOUNDS = {
    f"{namespace}{end}{edge}": (f"{end}imum", edge == "Exclusive")
    for namespace in (XSD, SH)
    for end in ("min", "max")
    for edge in ("Inclusive", "Exclusive")
}
_LENGTHS = {
    XSD.length: ("min_length", "max_length"),
    **dict.fromkeys((XSD.minLength, SH.minLength), ("min_length",)),
    **dict.fromkeys((XSD.maxLength, SH.maxLength), ("max_length",)),
}
_AT_LEAST = (OWL.cardinality, OWL.minCardinality, OWL.qualifiedCardinality, OWL.minQualifiedCardinality)
_AT_MOST = (OWL.cardinality, OWL.maxCardinality, OWL.qualifiedCardinality, OWL.maxQualifiedCardinality)


class OwlReader:
    def __init__(self, graph: Graph, merger: Merger, warnings: LoadWarnings) -> None:
        self._graph, self._merger, self._warnings = graph, merger, warnings
        self._foreign = ForeignUnits(graph)
        self._annotating = _ANNOTATIONS | self._foreign.predicates
        self._classes_are_annotated = self._foreign.names_units() or not _MEASURING.isdisjoint(graph.predicates)
        self._open: set[Node] = set()
        self._ranges: dict[tuple[Node, bool], Facts] = {}
        self.mentioned: dict[str, None] = {}
        """The classes that are the type of some value."""
        self.place = ""
        """The term being read, for warnings."""

    def unenforced(self, what: str) -> None:
        self._warnings.add(f"{prefixed(what) or what} is not enforced", self.place)

    def guarded(self, node: Node, read: Callable[[], Facts]) -> Facts:
        """Reads a definition, unless it is inside itself or too many others."""
        self._graph.spend(5)
        if node in self._open or len(self._open) >= limits.DEFINITION_DEPTH:
            self.unenforced("a definition that contains itself, or nests too deeply,")
            return NO_FACTS
        self._open.add(node)
        try:
            return read()
        finally:
            self._open.remove(node)

    def annotations(self, node: Node) -> Facts:
        """The unit, quantity kind and default on a property, restriction, datatype or shape."""
        about = self._graph.about(node)
        if self._annotating.isdisjoint(about):
            return NO_FACTS
        # A code or an IRI is more reliable than the display text beside it.
        predicates = [name for name in _UNITS[:-1] if name in about] or _UNITS[-1:]
        stated = tuple(self._unit(name, value) for name in predicates for value in about.get(name, ()))
        if not (stated := stated or self._foreign.of(node)) and _ANNOTATIONS.isdisjoint(about):
            return NO_FACTS
        return Facts(
            units=stated,
            quantity_kinds=tuple(kind for name in _QUANTITY_KINDS for kind in about.get(name, ()) if is_iri(kind)),
            default=next((value for name in _DEFAULTS for value in about.get(name, ())), None),
        )

    def range(self, node: Node, *, of_data: bool = False) -> Facts:
        """What a class or a datatype says of a value. `of_data` tells how to take a name that nothing defines."""
        known = self._ranges.get((node, of_data))
        if known is None:
            known = self.guarded(node, partial(self._range, node, of_data))
            # A name that nothing defines is read anew, so that the warning lists each field that uses it.
            if known is not NO_FACTS or not is_iri(node):
                self._ranges[node, of_data] = known
        self._graph.spend(len(known.value.options))
        return known

    def union(self, options: Sequence[Facts], *, exactly_one: bool = False) -> Facts:
        if len(options) == 1:
            return options[0]
        value = either(map(self._merger.whole, options), exactly_one=exactly_one)
        return Facts(value, units=tuple(dict.fromkeys(unit for option in options for unit in option.units)))

    def restrictions(self, expression: Node, *, optional: bool = False) -> Iterator[tuple[str, Facts]]:
        """Each property that a superclass expression names, with what it says of it."""
        graph = self._graph
        connectives = (OWL.intersectionOf, OWL.unionOf) if optional else (OWL.intersectionOf,)
        for part in (
            [expression] if OWL.onProperty in graph.about(expression) else members(graph, expression, *connectives)
        ):
            about = graph.about(part)
            if OWL.onProperty in about:
                if is_iri(name := about[OWL.onProperty][0]):
                    yield name, self.annotations(part) if optional else self._restriction(part)
                else:
                    self.unenforced("a restriction on an inverse property")
            elif not is_iri(part) and OWL.unionOf in about:
                alternatives = list(self.restrictions(part, optional=True)) if not optional else []
                if alternatives:
                    self.unenforced("a union of restrictions")
                yield from alternatives
            elif not is_iri(part) and not all(map(is_iri, about.get(OWL.complementOf, ()))):
                self.unenforced(OWL.complementOf)

    def qualified(self, filler: Facts, least: int, most: int | None) -> Facts:
        """Counts of the values that are of some type."""
        if most == 0 and filler.value is not ANYTHING:
            self.unenforced("a ban on values of one type")
            return NO_FACTS
        if filler.value.concept or any(option.concept for option in filler.value.options):
            return Facts(least=min(least, 1), some=(Some(filler.value, least, most),))
        # Applying the datatype to every value is stricter than OWL, which is the safe side.
        return filler._replace(least=least, most=most)

    def choices(self, nodes: Sequence[Node]) -> ValueType:
        if not all(isinstance(node, Literal) or is_iri(node) for node in nodes):
            self.unenforced("an enumeration with unnamed members")
            return ANYTHING
        return enumeration(map(self.choice, nodes))

    def choice(self, node: Node) -> Choice:
        if isinstance(node, Literal):
            return Choice(scalar(node))
        return Choice(None) if node == OURS.null else Choice(wire_name(self._graph, node), node)

    def count(self, node: Node, *predicates: str) -> list[int]:
        about = self._graph.about(node)
        counts = [self._natural(name, value) for name in predicates if name in about for value in about[name]]
        return [count for count in counts if count is not None]

    def limits(self, facets: Mapping[str, Sequence[Node]]) -> ValueType:
        """The bounds and lengths among XSD's facets or a shape's constraints."""
        merged = ANYTHING
        for facet, values in facets.items():
            for value in values if facet in _BOUNDS or facet in _LENGTHS else ():
                merged = self._merger.narrow(merged, self._limit(facet, value))
        return merged

    def patterns(self, texts: Sequence[Node], dialect: Dialect, flags: str = "") -> tuple[Pattern, ...]:
        usable = []
        for pattern in (Pattern(text.text, dialect, flags) for text in texts if isinstance(text, Literal)):
            try:
                pattern.check()
                usable.append(pattern)
            except SemanticError as error:
                self._warnings.add(f"{error.detail}, so it is not enforced", self.place)
        return tuple(usable)

    def _unit(self, predicate: str, value: Node) -> str:
        if isinstance(value, Literal):
            text = value.text.strip()
            return f"unece:{text}" if predicate == SCHEMA.unitCode and ":" not in text else text
        if is_iri(value) and any(home in value for home in ("qudt.org/", "units-of-measure.org/")):
            return value
        code = self._graph.text(value, QUDT.ucumCode)
        return f"ucum:{code}" if code else value if is_iri(value) else "an unnamed unit"

    def _restriction(self, node: Node) -> Facts:
        graph, about = self._graph, self._graph.about(node)
        parts = [self.range(value) for value in about.get(OWL.allValuesFrom, ())]
        parts += [self.qualified(self.range(value), 1, None) for value in about.get(OWL.someValuesFrom, ())]
        parts += [Facts(some=(Some(self.choices([value]), 0),)) for value in about.get(OWL.hasValue, ())]
        least, most = self.count(node, *_AT_LEAST), self.count(node, *_AT_MOST)
        if least or most:
            filler = graph.value(node, OWL.onClass) or graph.value(node, OWL.onDataRange)
            counted = self.range(filler, of_data=OWL.onDataRange in about) if filler else NO_FACTS
            parts.append(self.qualified(counted, max(least, default=0), min(most, default=None)))
        if OWL.hasSelf in about:
            self.unenforced(OWL.hasSelf)
        if SKOS.notation in about:
            parts.append(Facts(name=graph.text(node, SKOS.notation)))
        return self._merger.overlay(self._merger.together(*parts), self.annotations(node))

    def _range(self, node: Node, of_data: bool) -> Facts:
        if isinstance(node, Literal):
            self.unenforced("a type that is written as a literal")
            return NO_FACTS
        if known := datatype(node):
            return Facts(known)
        if is_quantity_datatype(node):
            return Facts(ValueType(Kind.TEXT), quantity_kinds=(node,))
        if fixed := self._fixed_by(node):
            return fixed
        graph = self._graph
        of_data = is_datatype(graph, node) or (of_data and CLASS_TYPES.isdisjoint(graph.values(node, RDF.type)))
        if is_iri(node) and not of_data and not is_built_in(node):
            return self._named_class(node)
        parts = list(self._definition(node, of_data))
        if not parts:
            self.unenforced(f"the type {prefixed(node) or local_name(node)}" if is_iri(node) else "an unnamed class")
        return self._merger.overlay(self._merger.together(*parts), self.annotations(node))

    def _named_class(self, iri: str) -> Facts:
        graph = self._graph
        self.mentioned[iri] = None
        unnamed = [parent for parent in graph.values(iri, RDFS.subClassOf) if not is_iri(parent)]
        for definition in (iri, *graph.values(iri, OWL.equivalentClass), *unnamed):
            for listed in graph.lists(definition, OWL.oneOf):
                return Facts(self.choices(listed))
        said = self._said_of_class(iri) if self._classes_are_annotated else NO_FACTS
        return Facts(ValueType(Kind.OBJECT, concept=iri), units=said.units, quantity_kinds=said.quantity_kinds)

    def _fixed_by(self, restriction: Node) -> Facts | None:
        """For the unnamed class in `qudt:QuantityValue and (qudt:unit value unit:DEG_C)`."""
        name, value = (self._graph.value(restriction, each) for each in (OWL.onProperty, OWL.hasValue))
        if not is_iri(name) or value is None:
            return None
        if usual_spelling(name) in _UNITS or (is_iri(value) and is_unit_iri(value)):
            return Facts(units=(self._unit(usual_spelling(name), value),))
        return Facts(quantity_kinds=(value,)) if usual_spelling(name) in _QUANTITY_KINDS and is_iri(value) else None

    def _said_of_class(self, iri: str) -> Facts:
        """The unit and quantity kind on a class of values, or else on its nearest ancestor."""
        said, lineage = NO_FACTS, [iri]
        for each in lineage:
            said = self._merger.overlay(self.annotations(each), said)
            lineage += [up for up in self._graph.values(each, RDFS.subClassOf) if is_iri(up) and up not in lineage]
            self._graph.spend(1)
        return said

    def _definition(self, node: str, of_data: bool) -> Iterator[Facts]:
        graph, about = self._graph, self._graph.about(node)
        for predicate in (OWL.onDatatype, OWL.equivalentClass, RDFS.subClassOf):
            for base in about.get(predicate, ()) if of_data else ():
                yield self.range(base, of_data=True)
        for facets in graph.lists(node, OWL.withRestrictions):
            yield from (self._facets(graph.about(facet)) for facet in facets)
        for listed in graph.lists(node, OWL.oneOf):
            yield Facts(self.choices(listed))
        for options in graph.lists(node, OWL.unionOf):
            yield self.union([self.range(option, of_data=of_data) for option in options])
        for parts in graph.lists(node, OWL.intersectionOf):
            yield from (self.range(part, of_data=of_data) for part in parts)

    def _facets(self, facets: Mapping[str, Sequence[Node]]) -> Facts:
        value = ANYTHING
        for facet, values in facets.items():
            if facet == XSD.pattern:
                value = replace(value, patterns=self.patterns(values, Dialect.XSD))
            elif facet == XSD.fractionDigits and (digits := self._natural(facet, values[0])) is not None:
                value = replace(value, multiple_of=Fraction(1, 10 ** min(digits, limits.NUMBER_DIGITS)))
            elif facet not in _BOUNDS and facet not in _LENGTHS:
                self.unenforced(facet)
        return Facts(value, self.limits(facets))

    def _limit(self, facet: str, value: Node) -> ValueType:
        if facet in _LENGTHS:
            length = self._natural(facet, value)
            if length is None:
                return ANYTHING
            ends = _LENGTHS[facet]
            least = length if "min_length" in ends else 0
            return ValueType(min_length=least, max_length=length if "max_length" in ends else None)
        if not isinstance(value, Literal):
            self.unenforced(f"{prefixed(facet)} without a literal")
            return ANYTHING
        end, exclusive = _BOUNDS[facet]
        amount = number(value)
        bound = Bound(value.text.strip() if amount is None else amount, exclusive)
        return ValueType(minimum=bound) if end == "minimum" else ValueType(maximum=bound)

    def _natural(self, predicate: str, value: Node) -> int | None:
        amount = number(value)
        if amount is None or amount < 0 or amount.denominator != 1:
            self.unenforced(f"{prefixed(predicate)} without a whole number")
            return None
        return int(amount)
