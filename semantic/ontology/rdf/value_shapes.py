"""What a property shape says of each value, as the widest type that is sure to hold. The rest is left over."""

from collections.abc import Container, Sequence
from functools import partial

from semantic import limits
from semantic.model import Dialect, Kind, ValueType
from semantic.units import is_unit_iri

from ..narrowing import ANYTHING
from .constraint_reader import AND, BOUNDS, CLASS, FACETS, IN, OR, ConstraintReader
from .datatypes import bound_number, datatype, number
from .facts import NO_FACTS, Facts, Merger, Some
from .graph import Graph, Node, is_iri
from .hierarchy import Hierarchy
from .namespaces import RDFS, SH, local_name, usual_spelling
from .owl import UNITS, OwlReader


class ValueShapeReader:
    def __init__(
        self,
        graph: Graph,
        owl: OwlReader,
        merger: Merger,
        hierarchy: Hierarchy,
        constraints: ConstraintReader,
        classes: Container[str],
    ) -> None:
        self._graph, self._owl, self._merger, self._hierarchy = graph, owl, merger, hierarchy
        self._constraints, self._classes = constraints, classes
        self.records: dict[str, str | None] = {}
        """The concepts made for shapes that describe a nested object and target no class, each with its parent."""
        self.waiting: list[tuple[str, Node, bool]] = []
        """Each of them with a shape that is yet to be read, and whether that only names its fields."""
        self._record_of: dict[tuple[Node, ...], str] = {}
        self._exact: dict[Node, bool] = {}
        self._open: set[Node] = set()

    def classes_of(self, shape: Node) -> list[str]:
        """Those that a shape targets."""
        about = self._graph.about(shape)
        is_class = RDFS.subClassOf in about or shape in self._classes
        targets = dict.fromkeys((*([shape] if is_class else []), *about.get(SH.targetClass, ())))
        return [node for node in targets if is_iri(node)]

    def listed(self, shape: Node, *predicates: str) -> list[Node]:
        return [item for predicate in predicates for items in self._graph.lists(shape, predicate) for item in items]

    def conjuncts(self, shape: Node) -> list[Node]:
        return [*self._graph.values(shape, SH.node), *self.listed(shape, AND)]

    def of_field(self, shape: Node, path: str, *, is_single: bool) -> Facts:
        graph, owl = self._graph, self._owl
        parts = [self._of_values(shape, path)]
        for value in graph.values(shape, SH.hasValue):
            # A quantity has one unit, whether or not its shape says so.
            is_unit = usual_spelling(path) in UNITS or "unit" in local_name(path).lower()
            is_unit = is_unit or (is_iri(value) and is_unit_iri(value))
            parts.append(Facts(least=1, some=(Some(owl.choices([value]), is_partial=not is_unit),)))
        for qualifier in graph.values(shape, SH.qualifiedValueShape):
            least = max(owl.count(shape, SH.qualifiedMinCount), default=0)
            if least and is_single:
                parts.append(self._part(qualifier, path))
            elif self._record_shapes([qualifier]):
                parts.append(self._any_of_their_fields([qualifier], path))
            elif (kind := self._part(qualifier, path)).value.concept:
                parts.append(Facts(some=(Some(kind.value, least, is_partial=True),)))
            else:
                parts.append(Facts(units=kind.units))
            parts.append(Facts(least=min(least, 1)))
        return self._merger.together(*parts)

    def left_over(self, shape: Node) -> list[str]:
        """The constraints of a property shape that `of_field` does not say exactly."""
        # RDF counts equal values once, which a list's length does not.
        repeats_matter = any((number(each) or 0) > 1 for each in self._graph.values(shape, SH.minCount))
        counts = (SH.maxCount, *([] if repeats_matter else [SH.minCount]))
        predicates = (each for each in self._constraints.predicates(shape) if each not in counts)
        return [each for each in predicates if each == SH.hasValue or not self._says_exactly(shape, each)]

    def _says_exactly(self, shape: Node, predicate: str) -> bool:
        graph, about = self._graph, self._graph.about(shape)
        values = about[predicate]
        if predicate in (IN, AND, OR) and not all(map(self._constraints.is_list, values)):
            return False
        if predicate in (SH.node, AND, OR):
            parts = values if predicate == SH.node else self.listed(shape, predicate)
            return all(map(self._is_exact, parts)) and not (predicate == OR and self._may_mix(parts))
        declared = datatype(str(graph.value(shape, SH.datatype))) or ANYTHING
        if predicate in BOUNDS:
            return declared.is_numeric and all(bound_number(each) is not None for each in values)
        if predicate in FACETS:
            return declared.kind is Kind.TEXT and not declared.format
        if predicate == SH.nodeKind:
            is_literal = list(values) == [SH.Literal] and declared.kind is not Kind.ANY
            return is_literal or (list(values) == [SH.BlankNodeOrIRI] and CLASS in about)
        return predicate in (SH.datatype, CLASS, IN, SH.hasValue, SH.property)

    def _is_exact(self, shape: Node) -> bool:
        """Whether `_part` says all of a shape. A concept's own constraints say the rest of a nested object."""
        if self._constraints.is_missing(shape) or len(self._open) > limits.DEFINITION_DEPTH:
            return False
        if self._graph.is_true(shape, SH.deactivated) or self._is_record(shape) or self.classes_of(shape):
            return True
        if shape not in self._exact:
            self._exact[shape] = False
            self._open.add(shape)
            self._exact[shape] = all(self._says_exactly(shape, each) for each in self._constraints.predicates(shape))
            self._open.remove(shape)
        return self._exact[shape]

    def _is_record(self, shape: Node) -> bool:
        about = self._graph.about(shape)
        return (SH.property in about or SH.path in about) and not self.classes_of(shape)

    def _record_shapes(self, shapes: Sequence[Node]) -> list[Node]:
        """Those among the shapes, and the shapes that they include, which describe a nested object."""
        inner = (part for shape in shapes if not self._is_record(shape) for part in self.conjuncts(shape))
        return [each for each in (*shapes, *inner) if self._is_record(each)]

    def _may_mix(self, options: Sequence[Node]) -> bool:
        """Whether an object could have the fields of several options, and so be of none of their concepts."""
        graph, records = self._graph, self._record_shapes(options)
        paths = {
            frozenset(graph.value(each, SH.path) for each in (record, *graph.values(record, SH.property)))
            for record in records
        }
        return len(paths) > 1

    def _part(self, shape: Node, path: str) -> Facts:
        """A shape that each value must fit."""
        graph, owl = self._graph, self._owl
        if graph.is_true(shape, SH.deactivated):
            return NO_FACTS
        if classes := self.classes_of(shape):
            return owl.union([owl.range(concept) for concept in classes])
        if self._is_record(shape):
            classes = [] if SH.path in graph.about(shape) else [*filter(is_iri, graph.values(shape, CLASS))]
            return self._merger.together(self._record(shape, [shape], path), *map(owl.range, classes))
        values = [Facts(owl.choices([value])) for value in graph.values(shape, SH.hasValue)]
        return self._merger.together(self._of_values(shape, path), *values)

    def _of_values(self, shape: Node, path: str) -> Facts:
        return self._owl.guarded(shape, partial(self._read_values, shape, path))

    def _read_values(self, shape: Node, path: str) -> Facts:
        graph, owl, about = self._graph, self._owl, self._graph.about(shape)
        parts = [owl.range(name, of_data=True) for name in about.get(SH.datatype, ())]
        parts += [owl.range(name) for name in about.get(CLASS, ())]
        parts += [Facts(owl.choices(listed)) for listed in graph.lists(shape, IN)]
        if SH.property in about:
            parts.append(self._record(shape, list(about[SH.property]), path, graph.value(shape, CLASS)))
        parts += [self._part(part, path) for part in self.conjuncts(shape)]
        for options in (*graph.lists(shape, OR), *graph.lists(shape, SH.xone)):
            mixed = [self._any_of_their_fields(options, path)] if self._may_mix(options) else []
            parts.append(owl.union([*(self._part(option, path) for option in options), *mixed]))
        if not FACETS.isdisjoint(about):
            patterns = owl.patterns(about.get(SH.pattern, ()), Dialect.SHACL, graph.text(shape, SH.flags) or "")
            value = ValueType(patterns=patterns) if patterns else ANYTHING
            parts.append(Facts(value, owl.limits(about), is_rechecked=True))
        return self._merger.overlay(self._merger.together(*parts), owl.annotations(shape), path)

    def _any_of_their_fields(self, options: list[Node], path: str) -> Facts:
        """An object that may have the fields that any of the shapes name."""
        return self._record(None, self._record_shapes(options), path)

    def _record(self, own: Node | None, shapes: list[Node], path: str, parent: Node | None = None) -> Facts:
        key = (own or "", *shapes)
        if key not in self._record_of:
            is_named = is_iri(own) and own not in self.records
            iri = self._record_of[key] = str(own) if is_named else f"{path}.{len(self._record_of) + 1}"
            parents = [parent] if is_iri(parent) and self._owl.range(parent).value.concept == parent != iri else []
            self.records[iri] = next(iter(parents), None)
            self._hierarchy.include(iri, *parents)
            self.waiting += [(iri, shape, own is None) for shape in shapes]
        return Facts(ValueType(Kind.OBJECT, concept=self._record_of[key]))
