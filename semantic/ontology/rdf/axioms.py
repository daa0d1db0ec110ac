"""The OWL axioms that belong to no one named class, as constraints: general class axioms, and those of properties."""

from collections.abc import Container, Iterator

from semantic.model.shapes import EVERY_CLASS, UNSATISFIABLE, Component, Constraint, Path, holders_of

from .constraint_reader import UNREAD, ConstraintReader
from .graph import Graph, Node, is_iri
from .namespaces import OWL, RDFS, TOP_CLASSES
from .owl import OwlReader
from .restrictions import RestrictionReader
from .statements import ClassStatements
from .term_reader import ClassRelations, is_datatype, members, wire_name


class AxiomReader:
    def __init__(
        self,
        graph: Graph,
        owl: OwlReader,
        constraints: ConstraintReader,
        restrictions: RestrictionReader,
        relations: ClassRelations,
        said: ClassStatements,
    ) -> None:
        self._graph, self._owl, self._constraints = graph, owl, constraints
        self._restrictions, self._relations, self._said = restrictions, relations, said

    def read_general_axioms(self) -> None:
        """Those whose left side is no named class. Each says that an object which fits it must fit the right side."""
        graph = self._graph
        unnamed = [pair for pair in graph.having(OWL.equivalentClass) if not any(map(is_iri, pair))]
        inclusions = [pair for pair in graph.having(RDFS.subClassOf) if not is_iri(pair[0])]
        for left, right in (*inclusions, *unnamed, *((b, a) for a, b in unnamed)):
            if not is_datatype(graph, left):
                expressions, excluded = self._demands_of(right)
                self._read(left, expressions, excluded)
        groups = [items for node in graph.typed(OWL.AllDisjointClasses) for items in graph.lists(node, OWL.members)]
        for group in (*graph.having(OWL.disjointWith), *groups):
            for left in (each for each in group if not is_iri(each)):
                graph.spend(len(group))
                for other in (each for each in group if each != left):
                    self._read(other, [], [left])

    def read_property_axioms(self, fields: Container[str]) -> None:
        """Disjoint properties share no value, and a functional one has one value under all its names."""
        graph = self._graph
        groups = [items for node in graph.typed(OWL.AllDisjointProperties) for items in graph.lists(node, OWL.members)]
        for group in (*graph.having(OWL.propertyDisjointWith), *groups):
            names = [[name for name in self._names_of(each) if name in fields] for each in group]
            for position, own in enumerate(names):
                others = tuple(name for later in names[position + 1 :] for name in later)
                graph.spend(len(own) + len(others) // 10)
                for name in own if others else ():
                    self._said.constrain(holders_of(name), [Constraint(Component.DISJOINT, Path(name), terms=others)])
        for name in filter(is_iri, graph.typed(OWL.FunctionalProperty)):
            path = self._constraints.values_of(name)
            for each in (part for part in path.parts[1:] if part.iri in fields):
                self._said.constrain(holders_of(each.iri), [Constraint(Component.COUNT, path, most=1)])

    def _names_of(self, node: Node | None) -> list[str]:
        return self._constraints.values_of(node).first_properties if is_iri(node) else []

    def _demands_of(self, right: Node) -> tuple[list[Node], list[Node]]:
        """The expressions that its members fit, and those that they don't. A named class is known by its axioms."""
        graph, relations = self._graph, self._relations
        parts = [*members(graph, right, OWL.intersectionOf)]
        seen, excluded = set(parts), list[Node]()
        for part in filter(is_iri, parts):
            stated = (*graph.values(part, RDFS.subClassOf), *graph.values(part, OWL.equivalentClass))
            above = [each for node in stated for each in members(graph, node, OWL.intersectionOf)]
            parts += (fresh := [each for each in (*above, *relations.parents.get(part, ())) if each not in seen])
            seen.update(fresh)
            excluded += [each for each in relations.disjoint.get(part, ()) if each != part]
            graph.spend(1 + len(above) + len(excluded) // 10)
        excluded += [each for part in parts for each in graph.values(part, OWL.complementOf) if is_iri(each)]
        demands = [each for each in parts if each == OWL.Nothing or self._restrictions.restrictions_in(each)]
        return demands, excluded

    def _read(self, left: Node, expressions: list[Node], excluded: list[Node]) -> None:
        graph, owl, said = self._graph, self._owl, self._said
        for option in members(graph, left, OWL.unionOf) if expressions or excluded else ():
            conjuncts = members(graph, option, OWL.intersectionOf)
            concept = next((each for each in conjuncts if is_iri(each) and each not in TOP_CLASSES), None)
            tests = self._restrictions.restrictions_in(option)
            named = (name for each in tests for name in self._names_of(self._property_of(each)))
            holders = [] if concept else list(dict.fromkeys(named))
            owl.place = wire_name(graph, concept or next(iter(holders), EVERY_CLASS))
            mark = len(owl.lost)
            constraints = self._constraints.finished([self._implication(option, expressions, excluded)])
            lost = owl.lost_since(mark)
            for name in holders:
                said.constrain(holders_of(name), constraints)
                said.lost_by_property[name] += lost
            if not holders:
                said.constrain(concept or EVERY_CLASS, constraints)
                said.lose(concept or EVERY_CLASS, lost)
            for each in (option, *expressions) if concept else ():
                self._restrictions.state_fields(concept or "", self._restrictions.restrictions_in(each))

    def _property_of(self, restriction: Node) -> Node | None:
        name = self._graph.values(restriction, OWL.onProperty)[0]
        return name if is_iri(name) else self._graph.value(name, OWL.inverseOf)

    def _implication(self, left: Node, expressions: list[Node], excluded: list[Node]) -> Constraint:
        shape_of = self._constraints.shape_of
        demands = [
            *(each for node in expressions for each in self._fitting(node)),
            *(each for node in excluded for each in self._not_fitting(node)),
        ]
        return Constraint(Component.OR, shapes=(shape_of([*self._not_fitting(left)]), shape_of(demands)))

    def _fitting(self, node: Node) -> Iterator[Constraint]:
        yield from [UNSATISFIABLE] if node == OWL.Nothing else self._constraints.of_expression(node)

    def _not_fitting(self, node: Node) -> Iterator[Constraint]:
        tests = self._restrictions.restrictions_in(node)
        if all(is_iri(self._graph.value(each, OWL.onProperty)) for each in tests):
            yield Constraint(Component.NOT, shapes=(self._constraints.shape_of([*self._fitting(node)]),))
        else:
            self._owl.unenforced(OWL.inverseOf, "what holds an object may stand outside the message")
            yield UNREAD
