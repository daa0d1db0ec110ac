"""The OWL expressions that a class is a subclass of, as facts about its fields and as constraints."""

from semantic.model import Kind
from semantic.model.ontology import UNNAMED
from semantic.model.shapes import UNSATISFIABLE, Component, Constraint, Path

from ..narrowing import ANYTHING
from .constraint_reader import ConstraintReader
from .facts import NO_FACTS, Facts, Merger, Some
from .graph import Graph, Node, is_iri
from .namespaces import OWL, SKOS
from .owl import AT_LEAST, AT_MOST, OwlReader
from .statements import ClassStatements
from .term_reader import members, wire_name


class RestrictionReader:
    def __init__(
        self, graph: Graph, owl: OwlReader, merger: Merger, constraints: ConstraintReader, said: ClassStatements
    ) -> None:
        self._graph, self._owl, self._merger, self._constraints, self._said = graph, owl, merger, constraints, said
        self._read_unnamed = 0

    def read(self, concept: str, expression: Node) -> None:
        graph, owl = self._graph, self._owl
        mark, is_restriction = len(owl.lost), OWL.onProperty in graph.about(expression)
        for part in [expression] if is_restriction else members(graph, expression, OWL.intersectionOf):
            about = graph.about(part)
            if OWL.onProperty in about and is_iri(name := about[OWL.onProperty][0]) and OWL.hasSelf not in about:
                self._said.state(concept, name, self._restriction(concept, name, part))
                self._limit_subproperties(concept, name, part)
            elif part == OWL.Nothing:
                self._said.constrain(concept, [UNSATISFIABLE])
            elif (part == expression and is_restriction) or not is_iri(part):
                self._read_logic(concept, part)
        if len(owl.lost) > mark:
            self._said.lose(concept, owl.lost_since(mark))

    def read_unnamed(self) -> None:
        """Those that are the type of some value. Reading one may find more."""
        while self._read_unnamed < len(self._owl.unnamed):
            iri, expression = self._owl.unnamed[self._read_unnamed]
            self._read_unnamed += 1
            self._owl.mentioned[iri] = None
            self.read(iri, expression)

    def restrictions_in(self, expression: Node) -> list[Node]:
        """Those that are about the object itself, through any unions, intersections and complements."""
        graph, parts, seen = self._graph, [expression], {expression}
        restrictions: list[Node] = []
        for part in parts:
            about = graph.about(part)
            restrictions += [part] if OWL.onProperty in about else []
            inner = [*about.get(OWL.complementOf, ()), *members(graph, part, OWL.unionOf, OWL.intersectionOf)]
            parts += [each for each in inner if each not in seen and not is_iri(each)]
            seen.update(inner)
        return restrictions

    def state_fields(self, concept: str, restrictions: list[Node]) -> None:
        """Their properties are optional fields of the class."""
        for each in restrictions:
            if is_iri(name := self._graph.value(each, OWL.onProperty)):
                self._said.state(concept, name, self._owl.annotations(each))

    def _limit_subproperties(self, concept: str, name: str, restriction: Node) -> None:
        """The field's type holds only for the values that are sent under its own name."""
        if below := self._constraints.values_of(name).parts[1:]:
            mark = len(self._owl.lost)
            limits = self._constraints.of_restriction(restriction, only_limits=True)
            self._said.constrain(concept, (each for each in self._constraints.finished(limits) if each.path))
            lost = self._owl.lost_since(mark)
            for each in below if lost else ():
                self._said.lost_by_property[each.iri] += lost

    def _read_logic(self, concept: str, expression: Node) -> None:
        """A union or complement of named classes alone is a matter of the hierarchy."""
        restrictions = self.restrictions_in(expression)
        self.state_fields(concept, restrictions)
        if restrictions or concept.startswith(UNNAMED):
            self._said.constrain(concept, self._constraints.finished(self._constraints.of_expression(expression)))

    def _restriction(self, concept: str, name: str, node: Node) -> Facts:
        graph, owl, about = self._graph, self._owl, self._graph.about(node)
        # A count that can't be read also covers an object that lacks the field.
        least, most = owl.count(node, *AT_LEAST), owl.count(node, *AT_MOST)
        mark, owner = len(owl.lost), owl.place
        parts = [owl.range(value) for value in about.get(OWL.allValuesFrom, ())]
        parts += [self._counted(concept, name, owl.range(value), 1) for value in about.get(OWL.someValuesFrom, ())]
        parts += [Facts(some=(Some(owl.choices([value]), 0),)) for value in about.get(OWL.hasValue, ())]
        if least or most:
            filler = graph.value(node, OWL.onClass) or graph.value(node, OWL.onDataRange)
            owl.place = f"{owner}.{wire_name(graph, name)}"
            kind = owl.range(filler, of_data=OWL.onDataRange in about) if filler else NO_FACTS
            owl.place = owner
            parts.append(self._counted(concept, name, kind, max(least, default=0), min(most, default=None)))
        if SKOS.notation in about:
            parts.append(Facts(name=graph.text(node, SKOS.notation)))
        return owl.with_lost(self._merger.overlay(self._merger.together(*parts), owl.annotations(node)), mark)

    def _counted(self, concept: str, name: str, filler: Facts, least: int, most: int | None = None) -> Facts:
        """Counts of the values that are of some type."""
        if least == 1 and most is None and not (filler.value.concept or UNNAMED).startswith(UNNAMED):
            return Facts(least=1, some=(Some(filler.value),))  # The concept's link stands for the constraint.
        kind = self._merger.whole(filler)
        is_of_objects = bool(kind.concept) or any(option.concept for option in kind.options)
        is_selective = filler.limits is not ANYTHING or kind.choices or kind.patterns
        is_partial = kind is not ANYTHING and (most == 0 or (is_selective and (least > 1 or (most or 1) > 1)))
        if is_of_objects or is_partial or least > 1:
            counted = None if kind is ANYTHING else kind
            self._said.constrain(concept, [Constraint(Component.COUNT, Path(name), counted, least=least, most=most)])
        if is_of_objects:
            return Facts(least=min(least, 1), some=(Some(kind, least, most),)) if most != 0 else NO_FACTS
        if is_partial:
            is_typed = most != 0 and kind.kind is not Kind.UNION and not kind.choices
            value = filler.value if is_typed and not kind.patterns else ANYTHING
            return Facts(value, least=least, units=filler.units, quantity_kinds=filler.quantity_kinds)
        # Applying the datatype to every value is stricter than OWL, which is the safe side.
        return filler._replace(least=least, most=most)
