"""OWL's ranges, datatypes and restrictions as facts about fields."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from urllib.parse import unquote

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import Bound, Choice, Dialect, Kind, Pattern, Unenforceable, ValueType
from semantic.model.ontology import UNNAMED
from semantic.units import is_quantity_datatype, is_unit_iri

from ..narrowing import ANYTHING, NOTHING, either, enumeration
from .datatypes import bound_number, datatype, number, scalar
from .facts import NO_FACTS, Facts, Merger
from .graph import Graph, Literal, Node, is_iri
from .namespaces import (
    LINKML,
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
from .term_reader import is_built_in, is_datatype, labels_of_value, wire_name
from .unit_statements import ForeignUnits

UNITS = (QUDT.hasUnit, QUDT.unit, OM.hasUnit, SAREF.isMeasuredIn, SCHEMA.unitCode, SCHEMA.unitText)
_NOTATIONS = {SCHEMA.unitCode: "unece:", QUDT.ucumCode: "ucum:"}
_QUANTITY_KINDS = (QUDT.hasQuantityKind, QUDT.quantityKind)
_DEFAULTS = (SH.defaultValue, SCHEMA.defaultValue)
_MEASURING = frozenset((*UNITS, *_QUANTITY_KINDS))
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
_SCHEMA_BOUNDS = {SCHEMA.minValue: XSD.minInclusive, SCHEMA.maxValue: XSD.maxInclusive}
_FACETS = frozenset((*_BOUNDS, *_LENGTHS, *_SCHEMA_BOUNDS, XSD.pattern, XSD.totalDigits, XSD.fractionDigits))
_TIME_ZONES = {"required": ".*(Z|[+-]..:..)", "prohibited": "[^Z+]*([^-+]..:..|[^:Z]{3})", "optional": ".*"}
_BUILT_IN_CLASSES = frozenset(
    (OWL.Nothing, OWL.Class, RDFS.Class, RDFS.Datatype, RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty)
)
AT_LEAST = (OWL.cardinality, OWL.minCardinality, OWL.qualifiedCardinality, OWL.minQualifiedCardinality)
AT_MOST = (OWL.cardinality, OWL.maxCardinality, OWL.qualifiedCardinality, OWL.maxQualifiedCardinality)


class OwlReader:
    def __init__(self, graph: Graph, merger: Merger, classes: Container[str]) -> None:
        self._graph, self._merger, self._classes = graph, merger, classes
        self._foreign = ForeignUnits(graph)
        self._annotating = _ANNOTATIONS | self._foreign.predicates
        self._classes_are_annotated = self._foreign.names_units() or not _MEASURING.isdisjoint(graph.predicates)
        self._open: set[Node] = set()
        self._ranges: dict[tuple[Node, bool], Facts] = {}
        self._partly_read: dict[tuple[Node, bool, str], tuple[Facts, tuple[Unenforceable, ...]]] = {}
        self.mentioned: dict[str, None] = {}
        """The classes that are the type of some value."""
        self.place = ""
        """The term being read."""
        self.lost: list[Unenforceable] = []
        """What was read and can't be enforced, until its reader takes it with `lost_since`."""
        self.unnamed: list[tuple[str, Node]] = []
        """The IRI made for each type of value that is a restriction or a complement, with that."""
        self._unnamed: dict[Node, str] = {}

    def unenforced(self, what: str, why: str = "the gate has no check for it") -> None:
        what = prefixed(what) or what
        name = ".".join(filter(None, (self.place, what.rpartition(":")[2])))
        self.lost.append(Unenforceable.named(name, f"{what} at {self.place or 'a shape'} can't be enforced: {why}"))

    def lost_since(self, mark: int) -> tuple[Unenforceable, ...]:
        """Takes what was lost since `lost` had that length."""
        if len(self.lost) == mark:
            return ()
        taken, self.lost[mark:] = tuple(dict.fromkeys(self.lost[mark:])), []
        return taken

    def with_lost(self, facts: Facts, mark: int) -> Facts:
        lost = self.lost_since(mark)
        return facts._replace(lost=facts.lost + lost) if lost else facts

    def guarded(self, node: Node, read: Callable[[], Facts]) -> Facts:
        """Reads a definition, unless it is inside itself or too many others."""
        self._graph.spend(5)
        if node in self._open or len(self._open) >= limits.DEFINITION_DEPTH:
            self.unenforced("definition", "it contains itself, or nests too deeply")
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
        predicates = [name for name in UNITS[:-1] if name in about] or UNITS[-1:]
        stated = tuple(self._unit(name, value) for name in predicates for value in about.get(name, ()))
        # Of a class, "unit" may mean much else, so only a known unit counts there.
        if not stated and node not in self._classes:
            stated = tuple(self._unit(*each) for each in self._foreign.stated(node) if each[0] not in UNITS)
        if not (stated := stated or self._foreign.of(node)) and _ANNOTATIONS.isdisjoint(about):
            return NO_FACTS
        return Facts(
            units=stated,
            quantity_kinds=tuple(kind for name in _QUANTITY_KINDS for kind in about.get(name, ()) if is_iri(kind)),
            default=next((value for name in _DEFAULTS for value in about.get(name, ())), None),
        )

    def own_facets(self, node: Node) -> Facts:
        """The bounds and the like that are written straight on a property, without a datatype or a shape."""
        about = self._graph.about(node)
        if _FACETS.isdisjoint(about) or SH.path in about:
            return NO_FACTS
        return self._facets({_SCHEMA_BOUNDS.get(name, name): about[name] for name in about if name in _FACETS})

    def unit_of_class(self, iri: str) -> tuple[str, ...]:
        return self.annotations(iri).units if self._classes_are_annotated else ()

    def range(self, node: Node, *, of_data: bool = False) -> Facts:
        """What a class or a datatype says of a value. `of_data` tells how to take a name that nothing defines."""
        known = self._ranges.get((node, of_data))
        if known is None:
            # What can't be enforced is named after the field that uses it, so it is read anew for each.
            key, mark = (node, of_data, self.place), len(self.lost)
            known, lost = self._partly_read.get(key) or (
                self.guarded(node, partial(self._range, node, of_data)),
                self.lost_since(mark),
            )
            if lost:
                self._partly_read[key] = known, lost
                self.lost += lost
            else:
                self._ranges[node, of_data] = known
        self._graph.spend(len(known.value.options))
        return known

    def union(self, options: Sequence[Facts], *, exactly_one: bool = False) -> Facts:
        if len(options) == 1:
            return options[0]
        value = either(map(self._merger.whole, options), exactly_one=exactly_one)
        units = tuple(dict.fromkeys(unit for option in options for unit in option.units))
        return Facts(value, units=units, is_rechecked=any(option.is_rechecked for option in options))

    def choices(self, nodes: Sequence[Node]) -> ValueType:
        if not all(isinstance(node, Literal) or is_iri(node) for node in nodes):
            self.unenforced("enumeration", "some of its members have no names")
            return ANYTHING
        return enumeration(map(self.choice, nodes))

    def choice(self, node: Node) -> Choice:
        if isinstance(node, Literal):
            return Choice(scalar(node))
        if node == OURS.null:
            return Choice(None)
        return Choice(wire_name(self._graph, node), node, labels_of_value(self._graph, node))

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
        if not all(isinstance(text, Literal) for text in texts):
            self.unenforced("pattern", "it is not a string")
        for pattern in (Pattern(text.text, dialect, flags) for text in texts if isinstance(text, Literal)):
            try:
                pattern.check()
                usable.append(pattern)
            except SemanticError as error:
                self.unenforced("pattern", error.detail)
        return tuple(usable)

    def _unit(self, predicate: str, value: Node) -> str:
        if isinstance(value, Literal):
            text = value.text.strip()
            return text if ":" in text else _NOTATIONS.get(predicate, "") + text
        if is_iri(value) and any(home in value for home in ("qudt.org/", "units-of-measure.org/")):
            return value
        code = self._graph.text(value, QUDT.ucumCode)
        return f"ucum:{code}" if code else value if is_iri(value) else "an unnamed unit"

    def _range(self, node: Node, of_data: bool) -> Facts:
        if isinstance(node, Literal):
            self.unenforced("type", "it is written as a literal")
            return NO_FACTS
        if known := datatype(node):
            return Facts(known)
        if node in _BUILT_IN_CLASSES:
            return Facts(NOTHING if node == OWL.Nothing else ValueType(Kind.TEXT, format="iri"))
        if is_quantity_datatype(node):
            return Facts(ValueType(Kind.TEXT), quantity_kinds=(node,))
        if fixed := self._fixed_by(node):
            return fixed
        graph = self._graph
        of_data = is_datatype(graph, node) or (of_data and node not in self._classes)
        if is_iri(node) and not of_data and not is_built_in(node):
            return self._named_class(node)
        if not of_data and not graph.about(node).keys().isdisjoint((OWL.onProperty, OWL.complementOf)):
            return self._unnamed_class(node)
        parts = list(self._definition(node, of_data))
        if not parts and is_iri(node):
            self.unenforced(prefixed(node) or local_name(node), "no file defines this type")
        elif not parts or OWL.datatypeComplementOf in graph.about(node):
            self.unenforced("type", "the gate has no check for its definition")
        return self._merger.overlay(self._merger.together(*parts), self.annotations(node))

    def _unnamed_class(self, node: Node) -> Facts:
        if node not in self._unnamed:
            self._unnamed[node] = f"{UNNAMED}{len(self._unnamed) + 1}"
            self.unnamed.append((self._unnamed[node], node))
        return Facts(ValueType(Kind.OBJECT, concept=self._unnamed[node]))

    def _named_class(self, iri: str) -> Facts:
        graph = self._graph
        self.mentioned[iri] = None
        if permitted := graph.values(iri, LINKML.permissible_values):
            return Facts(enumeration(map(self._permissible_value, permitted)))
        unnamed = [parent for parent in graph.values(iri, RDFS.subClassOf) if not is_iri(parent)]
        definitions = (iri, *graph.values(iri, OWL.equivalentClass), *unnamed)
        if listed := [Facts(self.choices(items)) for each in definitions for items in graph.lists(each, OWL.oneOf)]:
            return self._merger.together(*listed)
        said = self._said_of_class(iri) if self._classes_are_annotated else NO_FACTS
        return Facts(ValueType(Kind.OBJECT, concept=iri), units=said.units, quantity_kinds=said.quantity_kinds)

    def _fixed_by(self, restriction: Node) -> Facts | None:
        """For the unnamed class in `qudt:QuantityValue and (qudt:unit value unit:DEG_C)`."""
        name, value = (self._graph.value(restriction, each) for each in (OWL.onProperty, OWL.hasValue))
        if not is_iri(name) or value is None:
            return None
        if usual_spelling(name) in UNITS or (is_iri(value) and is_unit_iri(value)):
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

    def _permissible_value(self, node: Node) -> Choice:
        """LinkML writes a value's text as its label, and its meaning, if any, as its IRI."""
        choice = self.choice(node)
        text = self._graph.text(node, SKOS.notation) or self._graph.text(node, RDFS.label)
        return replace(choice, value=text or unquote(str(choice.value))) if choice.iri else choice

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
                value = replace(value, patterns=value.patterns + self.patterns(values, Dialect.XSD))
            elif facet == XSD.explicitTimezone and (zone := _TIME_ZONES.get(getattr(values[0], "text", ""))):
                value = replace(value, patterns=(*value.patterns, Pattern(zone, Dialect.XSD)))
            elif facet == XSD.totalDigits and (digits := self._natural(facet, values[0])):
                value = replace(value, total_digits=min(digits, limits.NUMBER_DIGITS))
            elif facet == XSD.fractionDigits and (digits := self._natural(facet, values[0])) is not None:
                value = replace(value, multiple_of=Fraction(1, 10 ** min(digits, limits.NUMBER_DIGITS)))
            elif facet not in _BOUNDS and facet not in _LENGTHS and facet not in (RDF.type, XSD.whiteSpace):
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
            self.unenforced(facet, "it is not a literal")
            return ANYTHING
        end, exclusive = _BOUNDS[facet]
        amount = bound_number(value)
        bound = Bound(value.text.strip() if amount is None else amount, exclusive)
        return ValueType(minimum=bound) if end == "minimum" else ValueType(maximum=bound)

    def _natural(self, predicate: str, value: Node) -> int | None:
        amount = number(value)
        if amount is None or amount < 0 or amount.denominator != 1:
            self.unenforced(predicate, "it is not a whole number")
            return None
        return int(amount)
