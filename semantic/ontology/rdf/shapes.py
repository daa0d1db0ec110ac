"""SHACL shapes as facts about the fields of classes. What those can't say becomes a constraint of the class."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from semantic.model.shapes import EVERY_CLASS, Component, Constraint, Path, holders_of

from ..warnings import LoadWarnings
from .constraint_reader import AND, NOT, OR, PAIRS, TARGETS, ConstraintReader
from .export_reader import ExportReader
from .facts import NO_FACTS, Facts, Merger
from .graph import Graph, Node, is_iri
from .hierarchy import Hierarchy
from .namespaces import OURS, OWL, RDF, RDFS, SCHEMA, SH, SKOS, local_name
from .owl import OwlReader
from .statements import ClassStatements
from .term_reader import is_built_in, members, wire_name
from .value_shapes import ValueShapeReader

_ADVISORY = frozenset((SH.Warning, SH.Info))
_OF_COUNTS = (SH.minCount, SH.maxCount, SH.qualifiedMinCount, SH.qualifiedMaxCount)


class _Use(NamedTuple):
    shape: Node
    only_names: bool = False
    """Whether it is one alternative or the like, so that it only says which fields an object may have."""
    is_reported: bool = False
    """Whether SHACL would report it by itself, so that its severity counts."""


class ShapeReader:
    def __init__(
        self,
        graph: Graph,
        owl: OwlReader,
        merger: Merger,
        hierarchy: Hierarchy,
        constraints: ConstraintReader,
        said: ClassStatements,
        classes: Container[str],
    ) -> None:
        self._graph, self._owl, self._merger, self._constraints, self._said = graph, owl, merger, constraints, said
        self._exports = ExportReader(graph, owl)
        self._values = ValueShapeReader(graph, owl, merger, hierarchy, constraints, classes)
        self.shapes_of: dict[str, dict[str, None]] = defaultdict(dict)
        """The shapes that describe each class or property."""
        self.records = self._values.records
        self._implied: list[tuple[str, str]] = []
        """The fields that only a longer path or a comparison names. They come after the others."""

    def read(self, warnings: LoadWarnings) -> None:
        graph = self._graph
        if not any(name.startswith(str(SH)) for name in graph.predicates):
            return
        signs = {SH.targetClass, *filter(self._constraints.constrains, graph.predicates)}
        shapes = [node for node, about in graph.nodes.items() if not signs.isdisjoint(about)]
        for shape in shapes:
            for concept in self._values.classes_of(shape):
                self._read_for(concept, _Use(shape, is_reported=True))
        self._read_other_targets()
        # Reading a shape may add those of its nested objects to the queue.
        for concept, nested, only_names in self._values.waiting:
            self._read_for(concept, _Use(nested, only_names))
        for concept, name in self._implied:
            self._said.state(concept, name, NO_FACTS)
        for shape in self._unused(shapes):
            warnings.add("a shape that has no target and that no other uses applies to nothing", local_name(shape))

    def _unused(self, shapes: Iterable[str]) -> list[str]:
        graph = self._graph
        named = (each for each in shapes if is_iri(each) and SH.property in graph.about(each))
        loose = [each for each in named if not self._values.classes_of(each)]
        used = {value for _, _, value in graph} if loose else set()
        return [each for each in loose if each not in used and graph.about(each).keys().isdisjoint(TARGETS)]

    def _read_other_targets(self) -> None:
        graph, owl, constraints = self._graph, self._owl, self._constraints
        for predicate in TARGETS[1:]:
            for shape, target in graph.having(predicate):
                if graph.is_true(shape, SH.deactivated) or not constraints.predicates(shape):
                    continue
                owl.place, mark = local_name(shape) if is_iri(shape) else "", len(owl.lost)
                if predicate == SH.target:
                    owl.unenforced(predicate, "what it selects is not known")
                elif is_iri(target):
                    self._read_target(predicate, shape, target, mark)
                self._said.lose(EVERY_CLASS, owl.lost_since(mark))

    def _read_target(self, predicate: str, shape: Node, target: str, mark: int) -> None:
        graph, constraints = self._graph, self._constraints
        parts = [] if SH.path in graph.about(shape) else graph.values(shape, SH.property)
        names = [constraints.shape(each) for each in parts if not self._is_advisory(each)]
        own = [each for each in constraints.predicates(shape) if each != SH.property or not parts]
        if own and not self._is_advisory(shape):
            names.append(constraints.shape_of(constraints.of_predicates(shape, own)))
        whole = Constraint(Component.AND, shapes=tuple(names))
        if predicate == SH.targetNode:
            whole = replace(whole, component=Component.TARGET_NODE, terms=(target,))
            self._said.constrain(EVERY_CLASS, constraints.finished([whole]))
            return
        is_of_subjects = predicate == SH.targetSubjectsOf
        lacks = constraints.shape_of([Constraint(Component.COUNT, Path(target), most=0)])
        either = Constraint(Component.OR, shapes=(constraints.shape_of([whole]), lacks))
        constraint = either if is_of_subjects else replace(whole, path=Path(target))
        self._said.constrain(holders_of(target), constraints.finished([constraint]))
        self._said.lost_by_property[target] += self._owl.lost_since(mark)
        # The classes at that end of the property get the fields that the shape names.
        ends = (RDFS.domain, SCHEMA.domainIncludes) if is_of_subjects else (RDFS.range, SCHEMA.rangeIncludes)
        for node in (node for end in ends for node in graph.values(target, end)):
            for concept in members(graph, node, OWL.unionOf):
                if is_iri(concept) and not is_built_in(concept):
                    self._read_parts(concept, _Use(shape, only_names=True))

    def _is_advisory(self, shape: Node) -> bool:
        return not _ADVISORY.isdisjoint(self._graph.values(shape, SH.severity))

    def _read_for(self, concept: str, first: _Use) -> None:
        self._owl.mentioned[concept] = None
        if first.shape != concept and isinstance(first.shape, str):
            self.shapes_of[concept][first.shape] = None
        self._read_parts(concept, first)

    def _read_parts(self, concept: str, first: _Use) -> None:
        graph, owl = self._graph, self._owl
        uses, seen, mark = [first], {first}, len(owl.lost)
        for shape, only_names, is_reported in uses:
            graph.spend(1)
            owl.place = wire_name(graph, concept)
            if graph.is_true(shape, SH.deactivated):
                continue
            is_advice = only_names or (is_reported and self._is_advisory(shape))
            if SH.path in graph.about(shape):
                self._read_property_shape(concept, shape, is_advice)
                continue
            if not is_advice:
                self._constrain(concept, self._own_constraints(shape))
            parts = [_Use(each, only_names, is_reported) for each in graph.values(shape, SH.property)]
            parts += [_Use(each, is_advice) for each in self._values.conjuncts(shape)]
            alternatives = (*self._values.listed(shape, OR, SH.xone), *graph.values(shape, NOT))
            for part in parts + [_Use(each, True) for each in alternatives]:
                if part not in seen:
                    seen.add(part)
                    uses.append(part)
        self._said.lose(concept, owl.lost_since(mark))

    def _own_constraints(self, shape: Node) -> Iterator[Constraint]:
        """Those of a node shape, but for the shapes that it includes."""
        graph, constraints = self._graph, self._constraints
        if constraints.is_missing(shape):
            return constraints.of_shape(shape)
        implied = {SH.property, SH.node, *([AND] if all(map(constraints.is_list, graph.values(shape, AND))) else [])}
        implied |= {SH.nodeKind} if graph.value(shape, SH.nodeKind) == SH.BlankNodeOrIRI else set()
        return constraints.of_predicates(shape, [each for each in constraints.predicates(shape) if each not in implied])

    def _constrain(self, concept: str, constraints: Iterable[Constraint]) -> None:
        finished = self._constraints.finished(constraints)
        self._said.constrain(concept, (each for each in finished if each.component is not Component.UNREAD))

    def _read_property_shape(self, concept: str, shape: Node, only_names: bool) -> None:
        graph, owl, about = self._graph, self._owl, self._graph.about(shape)
        path = self._constraints.path(about[SH.path][0]) if len(about[SH.path]) == 1 else None
        is_field = path is not None and path.iri not in ("", RDF.type)
        others = [other for name in PAIRS for other in about.get(name, ()) if is_iri(other)]
        for name in (*([] if is_field or not path else path.first_properties), *others):
            if not is_built_in(name):
                self._implied.append((concept, name))
        if path is None or not is_field:
            self._constrain(concept, () if only_names else self._constraints.of_shape(shape))
            return
        owl.place += f".{wire_name(graph, path.iri)}"
        self.shapes_of[path.iri][str(shape)] = None
        named = owl.annotations(shape)._replace(name=graph.text(shape, SKOS.notation))
        self._said.state(concept, path.iri, named if only_names else self._field(concept, shape, path.iri, named))

    def _field(self, concept: str, shape: Node, path: str, named: Facts) -> Facts:
        graph, owl = self._graph, self._owl
        # What can't be read of a count also covers an object that lacks the field.
        least, most, *_ = (owl.count(shape, name) for name in _OF_COUNTS)
        counted = named._replace(least=max(least, default=0), most=min(most, default=None))
        mark = len(owl.lost)
        if not graph.about(shape).keys().isdisjoint((OURS.kind, OURS.list)):
            stated = self._exports.field(shape, path) or NO_FACTS
        else:
            stated = self._values.of_field(shape, path, is_single=counted.most == 1)
            self._constrain(concept, self._constraints.of_predicates(shape, self._values.left_over(shape)))
        facts = self._merger.together(stated, counted)
        return facts if self._constraints.may_need_a_value(shape) else owl.with_lost(facts, mark)
