"""SHACL shapes and OWL class expressions as constraints, for the check of the finished content."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from semantic import limits
from semantic.model import Dialect, Unenforceable, ValueType
from semantic.model.shapes import Component, Constraint, Path, PathForm, shapes_used

from ..narrowing import ANYTHING
from .facts import Merger
from .graph import Graph, Literal, Node, is_iri
from .namespaces import OURS, OWL, RDF, RDFS, SH, local_name, prefixed
from .owl import AT_LEAST, AT_MOST, OwlReader
from .term_reader import Relation

AND, OR, NOT, IN, CLASS = (f"{SH}{word}" for word in ("and", "or", "not", "in", "class"))
PAIRS = {f"{SH}{name}": Component(name) for name in ("equals", "disjoint", "lessThan", "lessThanOrEquals")}
BOUNDS = frozenset(f"{SH}{end}{edge}clusive" for end in ("min", "max") for edge in ("In", "Ex"))
FACETS = BOUNDS | {SH.minLength, SH.maxLength, SH.pattern}
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target)

_LOGICAL = {AND: Component.AND, OR: Component.OR, SH.xone: Component.XONE}
_NODE_KINDS = frozenset(
    f"{SH}{name}" for name in ("IRI", "BlankNode", "Literal", "BlankNodeOrIRI", "BlankNodeOrLiteral", "IRIOrLiteral")
)
_PATH_FORMS = {
    f"{OURS if form is PathForm.SUBPROPERTIES else SH}{form}Path": form
    for form in PathForm
    if form not in (PathForm.PROPERTY, PathForm.SEQUENCE)
}
# Beside notes for people and forms, these are parts of another constraint. Delivered text never has a language tag,
# so it can't repeat one.
_NO_CONSTRAINTS = frozenset(TARGETS) | {
    f"{SH}{name}"
    for name in """path name description order group defaultValue message severity deactivated rule values declare
    prefixes flags ignoredProperties qualifiedMinCount qualifiedMaxCount qualifiedValueShapesDisjoint uniqueLang
    labelTemplate optional""".split()  # noqa: SIM905
}
_DASH_CONSTRAINTS = frozenset(
    f"http://datashapes.org/dash#{name}"
    for name in """closedByTypes coExistsWith hasValueIn hasValueWithClass nonRecursive rootClass singleLine stem
    subSetOf symmetric uniqueValueForClass uriStart""".split()  # noqa: SIM905
)
_SHACL = str(SH)
_TESTS_ABSENCE = re.compile(r"NOT\s+EXISTS|!\s*(?:EXISTS|BOUND)|OPTIONAL|MINUS|COUNT|UNION", re.IGNORECASE)
UNREAD = Constraint(Component.UNREAD)


class ConstraintReader:
    def __init__(self, graph: Graph, owl: OwlReader, merger: Merger) -> None:
        self._graph, self._owl, self._merger = graph, owl, merger
        self.shapes: dict[str, tuple[Constraint, ...]] = {}
        """Those that constraints refer to."""
        self._names: dict[object, str] = {}
        self._wide_paths: dict[str, Path] = {}
        self._waiting: list[tuple[str, Callable[[], Iterable[Constraint]]]] = []
        self._lost: dict[str, tuple[Unenforceable, ...]] = {}

    def finished(self, constraints: Iterable[Constraint]) -> tuple[Constraint, ...]:
        """Reads the shapes that the constraints lead to, and reports what can't be enforced in them."""
        constraints = tuple(constraints)
        while self._waiting:
            name, read = self._waiting.pop()
            mark = len(self._owl.lost)
            self.shapes[name] = tuple(read())
            self._lost[name] = self._owl.lost_since(mark)
        for name in shapes_used(constraints, self.shapes):
            self._graph.spend(1)
            self._owl.lost += self._lost[name]
        return constraints

    def constrains(self, predicate: str) -> bool:
        return predicate not in _NO_CONSTRAINTS if predicate.startswith(_SHACL) else predicate in self._parameters

    def predicates(self, shape: Node) -> list[str]:
        """Those of a shape that constrain something."""
        graph = self._graph
        constraining = filter(self.constrains, graph.about(shape))
        return [name for name in constraining if name != SH.closed or graph.is_true(shape, name)]

    def is_missing(self, shape: Node) -> bool:
        return isinstance(shape, Literal) or (is_iri(shape) and not self._graph.about(shape))

    def of_shape(self, shape: Node) -> Iterator[Constraint]:
        """All of a node shape or a property shape."""
        graph, owl = self._graph, self._owl
        if self.is_missing(shape):
            name = local_name(shape) if isinstance(shape, str) else "literal"
            owl.unenforced(name, "no file describes this shape; name its file with --import")
            yield UNREAD
        elif not graph.is_true(shape, SH.deactivated):
            yield from self.of_predicates(shape, self.predicates(shape))

    def of_predicates(self, shape: Node, predicates: Iterable[str]) -> Iterator[Constraint]:
        nodes = self._graph.values(shape, SH.path)
        path = self.path(nodes[0]) if len(nodes) == 1 else None
        if nodes and path is None:
            self._owl.unenforced(SH.path, "it is not one well-formed path")
            yield UNREAD
            return
        for predicate in predicates:
            for value in self._graph.values(shape, predicate):
                mark = len(self._owl.lost)
                constraint = self._component(shape, predicate, value)
                yield replace(constraint, path=path) if len(self._owl.lost) == mark else UNREAD

    def path(self, node: Node, depth: int = 0) -> Path | None:
        """None for one that is malformed."""
        graph = self._graph
        graph.spend(1)
        if is_iri(node) and node != RDF.nil:
            return Path(node)
        form, nodes = PathForm.SEQUENCE, graph.items(node)
        for predicate in () if nodes else _PATH_FORMS.keys() & graph.about(node).keys():
            form, inner = _PATH_FORMS[predicate], graph.values(node, predicate)[0]
            nodes = graph.items(inner) if form in (PathForm.ALTERNATIVE, PathForm.SUBPROPERTIES) else [inner]
        parts = [self.path(each, depth + 1) for each in nodes] if depth < limits.DEFINITION_DEPTH else []
        return Path(form=form, parts=tuple(filter(None, parts))) if parts and all(parts) else None

    def may_need_a_value(self, shape: Node) -> bool:
        """Whether a property shape has a query that can fail where its field is left out."""
        graph, path = self._graph, self._graph.value(shape, SH.path)
        queries = (graph.text(each, SH.select) for each in graph.values(shape, SH.sparql))
        names = ("PATH", local_name(path) if is_iri(path) else "PATH")
        return any(_TESTS_ABSENCE.search(text) or not any(name in text for name in names) for text in queries if text)

    def shape(self, node: Node) -> str:
        return self._name(node, lambda: self.of_shape(node))

    def shape_of(self, constraints: Iterable[Constraint]) -> str:
        return self._name(object(), lambda: constraints)

    def of_expression(self, node: Node) -> Iterator[Constraint]:
        """Of an OWL class expression."""
        graph, owl, about = self._graph, self._owl, self._graph.about(node)
        if OWL.onProperty in about:
            yield from self.of_restriction(node)
        elif is_iri(node) or about.keys().isdisjoint((OWL.unionOf, OWL.intersectionOf, *_COMPLEMENTS)):
            mark, value = len(owl.lost), self._merger.whole(owl.range(node))
            yield Constraint(Component.VALUE, value=value) if len(owl.lost) == mark else UNREAD
        else:
            for predicate, component in ((OWL.unionOf, Component.OR), (OWL.intersectionOf, Component.AND)):
                for parts in graph.lists(node, predicate):
                    yield Constraint(component, shapes=tuple(map(self._expression, parts)))
            for other in (other for predicate in _COMPLEMENTS for other in about.get(predicate, ())):
                yield Constraint(Component.NOT, shapes=(self._expression(other),))

    def _expression(self, node: Node) -> str:
        return self._name(("class", node), lambda: self.of_expression(node))

    def values_of(self, iri: str) -> Path:
        """Leads to all that OWL counts as a property's values."""
        if iri not in self._below:
            return Path(iri)
        if iri not in self._wide_paths:
            found = [iri]
            seen = {iri}
            for each in found:
                found += (fresh := [below for below in self._below.get(each, ()) if below not in seen])
                seen.update(fresh)
            self._graph.spend(len(found) // 10)
            self._wide_paths[iri] = Path(form=PathForm.SUBPROPERTIES, parts=tuple(map(Path, found)))
        return self._wide_paths[iri]

    def of_restriction(self, node: Node, *, only_limits: bool = False) -> Iterator[Constraint]:
        """`only_limits` leaves out what demands a value."""
        graph, owl, about = self._graph, self._owl, self._graph.about(node)
        name = about[OWL.onProperty][0]
        inverse = None if is_iri(name) else graph.value(name, OWL.inverseOf)
        if OWL.hasSelf in about or not (is_iri(name) or is_iri(inverse)):
            owl.unenforced(OWL.hasSelf if OWL.hasSelf in about else OWL.onProperty)
            yield UNREAD
            return
        path = Path(form=PathForm.INVERSE, parts=(Path(inverse),)) if is_iri(inverse) else self.values_of(str(name))
        for each in about.get(OWL.allValuesFrom, ()):
            yield Constraint(Component.AND, path, shapes=(self._expression(each),))
        # What holds an object may well stand outside the message, so none is demanded.
        demanded = int(inverse is None and not only_limits)
        for each in about.get(OWL.someValuesFrom, ()) if demanded else ():
            yield Constraint(Component.COUNT, path, shapes=(self._expression(each),), least=1)
        for each in about.get(OWL.hasValue, ()) if demanded else ():
            yield Constraint(Component.COUNT, path, owl.choices([each]), least=1)
        least, most = max(owl.count(node, *AT_LEAST), default=0), min(owl.count(node, *AT_MOST), default=None)
        if least * demanded or most is not None:
            filler = graph.value(node, OWL.onClass) or graph.value(node, OWL.onDataRange)
            shapes = (self._expression(filler),) if filler else ()
            yield Constraint(Component.COUNT, path, shapes=shapes, least=least * demanded, most=most)

    def _name(self, node: object, read: Callable[[], Iterable[Constraint]]) -> str:
        if node not in self._names:
            # An export's own shapes keep their names.
            self._names[node] = f"shape {self._exported + len(self._names) + 1}"
            self._waiting.append((self._names[node], read))
        return self._names[node]

    def _component(self, shape: Node, predicate: str, value: Node) -> Constraint:
        graph, owl = self._graph, self._owl
        if (wanted := self._value_type(shape, predicate, value)) is not None:
            return Constraint(Component.VALUE, value=wanted)
        if predicate in (SH.minCount, SH.maxCount):
            counts = owl.count(shape, predicate)
            if predicate == SH.minCount:
                return Constraint(Component.COUNT, least=max(counts, default=0))
            return Constraint(Component.COUNT, most=min(counts, default=None))
        if predicate == SH.hasValue:
            return Constraint(Component.COUNT, value=owl.choices([value]), least=1)
        if predicate == SH.qualifiedValueShape:
            least, most = owl.count(shape, SH.qualifiedMinCount), owl.count(shape, SH.qualifiedMaxCount)
            shapes = tuple(map(self.shape, (value, *self._siblings(shape, value))))
            return Constraint(Component.COUNT, shapes=shapes, least=max(least, default=0), most=min(most, default=None))
        if predicate in (SH.node, SH.property, NOT):
            return Constraint(Component.NOT if predicate == NOT else Component.AND, shapes=(self.shape(value),))
        if predicate in _LOGICAL and self.is_list(value):
            return Constraint(_LOGICAL[predicate], shapes=tuple(map(self.shape, graph.items(value))))
        if predicate in PAIRS and is_iri(value):
            return Constraint(PAIRS[predicate], terms=(value,))
        if predicate == SH.nodeKind and value in _NODE_KINDS:
            return Constraint(Component.NODE_KIND, terms=(str(value),))
        if predicate == SH.closed:
            paths = (graph.value(each, SH.path) for each in graph.values(shape, SH.property))
            ignored = (each for items in graph.lists(shape, SH.ignoredProperties) for each in items)
            return Constraint(Component.CLOSED, terms=tuple(dict.fromkeys(filter(is_iri, (*paths, *ignored)))))
        if predicate == SH.sparql and graph.is_true(value, SH.deactivated):
            return Constraint(Component.AND)
        owl.unenforced(
            prefixed(predicate) or local_name(predicate), _WHY.get(predicate, "it is not well-formed SHACL Core")
        )
        return UNREAD

    def is_list(self, node: Node) -> bool:
        return node == RDF.nil or RDF.first in self._graph.about(node)

    def _value_type(self, shape: Node, predicate: str, value: Node) -> ValueType | None:
        graph, owl = self._graph, self._owl
        if predicate in (SH.datatype, CLASS):
            return self._merger.whole(owl.range(value, of_data=predicate == SH.datatype))
        if predicate == IN and self.is_list(value):
            return owl.choices(graph.items(value))
        if predicate == SH.pattern:
            return replace(ANYTHING, patterns=owl.patterns([value], Dialect.SHACL, graph.text(shape, SH.flags) or ""))
        return owl.limits({predicate: [value]}) if predicate in FACETS else None

    def _siblings(self, shape: Node, own: Node) -> list[Node]:
        """The other qualified shapes of the shapes that have this one, where a value may not fit those too."""
        graph = self._graph
        if not graph.is_true(shape, SH.qualifiedValueShapesDisjoint):
            return []
        beside = (each for parent in self._parents.get(shape, ()) for each in graph.values(parent, SH.property))
        others = (other for each in beside for other in graph.values(each, SH.qualifiedValueShape))
        return [other for other in dict.fromkeys(others) if other != own]

    @cached_property
    def _below(self) -> Relation:
        """Each property's own subproperties and equivalents."""
        equivalent = [*self._graph.having(OWL.equivalentProperty)]
        below: Relation = {}
        for child, parent in (*self._graph.having(RDFS.subPropertyOf), *equivalent, *((b, a) for a, b in equivalent)):
            if is_iri(child) and is_iri(parent) and child != parent:
                below.setdefault(parent, {})[child] = None
        return below

    @cached_property
    def _exported(self) -> int:
        names = (self._graph.text(shape, OURS.name) or "" for _, shape in self._graph.having(OURS.shape))
        return max((int(name[6:]) for name in names if re.fullmatch("shape [0-9]{1,9}", name)), default=0)

    @cached_property
    def _parents(self) -> dict[Node, list[str]]:
        parents: dict[Node, list[str]] = {}
        for parent, shape in self._graph.having(SH.property):
            parents.setdefault(shape, []).append(parent)
        return parents

    @cached_property
    def _parameters(self) -> frozenset[Node]:
        """Those of constraint components from outside SHACL."""
        graph = self._graph
        validators = (SH.validator, SH.nodeValidator, SH.propertyValidator)
        declared = (
            graph.value(parameter, SH.path)
            for component, parameter in graph.having(SH.parameter)
            if SH.ConstraintComponent in graph.values(component, RDF.type)
            or not graph.about(component).keys().isdisjoint(validators)
        )
        return (_DASH_CONSTRAINTS | frozenset(filter(is_iri, declared))) - {RDFS.label, RDFS.comment}


_COMPLEMENTS = (OWL.complementOf, OWL.datatypeComplementOf)
_WHY = {
    **dict.fromkeys((SH.sparql, SH.js, SH.expression), "queries and scripts are never run"),
    SH.languageIn: "text is delivered without a language tag",
}
