"""SHACL shapes as facts about the fields of classes, with the `sem:` annotations that `export_turtle` adds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import TypeVar

from semantic.errors import Code
from semantic.model import (
    Dialect,
    Fault,
    Field,
    FieldUnit,
    Kind,
    Pattern,
    SchemaAssertion,
    Unenforceable,
    UnitBasis,
    ValueType,
)
from semantic.model.operation import Location, Operation, Parameter, Response
from semantic.model.text_formats import FORMATS

from ..narrowing import ANYTHING
from .datatypes import number
from .facts import NO_FACTS, Facts, Merger, Some
from .graph import Graph, Literal, Node, is_iri
from .namespaces import CLASS_TYPES, OURS, RDF, RDFS, SH, SKOS, local_name, prefixed
from .owl import OwlReader
from .term_reader import wire_name

_AND, _OR, _NOT, _IN, _CLASS = (f"{SH}{word}" for word in ("and", "or", "not", "in", "class"))
_UNENFORCED = (_NOT, SH.sparql, SH.js, SH.expression)
_UNENFORCED_ON_VALUES = (
    *_UNENFORCED,
    *(SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals, SH.languageIn, SH.uniqueLang),
)
_SIGNS = (SH.targetClass, SH.property, SH.node, _AND, _OR, SH.xone, *_UNENFORCED)
_OTHER_TARGETS = (SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target)


class ShapeReader:
    def __init__(self, graph: Graph, owl: OwlReader, merger: Merger) -> None:
        self._graph, self._owl, self._merger = graph, owl, merger
        self.exports = ExportReader(graph, owl)
        self.shapes_of: dict[str, dict[str, None]] = defaultdict(dict)
        """The shapes that describe each class or property."""
        self.records: dict[str, str | None] = {}
        """The concepts made for shapes that describe a nested object and target no class, each with its parent."""
        self._record_of: dict[Node, str] = {}
        self._waiting: list[tuple[str, Node]] = []

    def statements(self) -> Iterator[tuple[str, str, Facts]]:
        """Each class, a property that a shape of it names, and what that says."""
        graph = self._graph
        shapes = dict.fromkeys(node for name in _SIGNS for node, _ in graph.having(name))
        for shape in shapes:
            self._waiting += [(concept, shape) for concept in self._classes(shape)]
        for name in _OTHER_TARGETS:
            for shape, _ in graph.having(name):
                self._owl.place = local_name(shape) if is_iri(shape) else ""
                self._owl.unenforced(name)
        for shape in self._unused(shapes):
            self._owl.place = local_name(shape)
            self._owl.unenforced("a shape that has no sh:targetClass and that no other uses")
        yield from self._read_waiting()

    def _read_waiting(self) -> Iterator[tuple[str, str, Facts]]:
        """Reading a shape may add those of its nested objects to the queue."""
        for concept, shape in self._waiting:
            self._owl.mentioned[concept] = None
            if shape != concept and isinstance(shape, str):
                self.shapes_of[concept][shape] = None
            for path, facts in self._node_shape(concept, shape):
                yield concept, path, facts

    def _unused(self, shapes: Iterable[str]) -> list[str]:
        graph = self._graph
        loose = [
            each for each in shapes if is_iri(each) and SH.property in graph.about(each) and not self._classes(each)
        ]
        used = {value for _, _, value in graph} if loose else set()
        return [each for each in loose if each not in used and graph.about(each).keys().isdisjoint(_OTHER_TARGETS)]

    def _classes(self, shape: Node) -> list[str]:
        about = self._graph.about(shape)
        is_class = RDFS.subClassOf in about or not CLASS_TYPES.isdisjoint(about.get(RDF.type, ()))
        targets = dict.fromkeys((*([shape] if is_class else []), *about.get(SH.targetClass, ())))
        return [node for node in targets if is_iri(node)]

    def _node_shape(self, concept: str, first: Node) -> Iterator[tuple[str, Facts]]:
        graph = self._graph
        shapes = [(first, False)]
        seen = set(shapes)
        for shape, optional in shapes:
            graph.spend(1)
            self._owl.place = name = wire_name(graph, concept)
            if graph.is_true(shape, SH.deactivated):
                continue
            if SH.path in graph.about(shape):
                yield from self._property_shape(name, shape, optional)
                continue
            self._warn(shape, _UNENFORCED)
            parts = [*graph.values(shape, SH.property), *graph.values(shape, SH.node), *self._listed(shape, _AND)]
            alternatives = self._listed(shape, _OR) + self._listed(shape, SH.xone)
            if alternatives:
                self._owl.unenforced("a choice between whole shapes (sh:or, sh:xone)")
            for part in [(part, optional) for part in parts] + [(part, True) for part in alternatives]:
                if part not in seen:
                    seen.add(part)
                    shapes.append(part)

    def _property_shape(self, owner: str, shape: Node, optional: bool) -> Iterator[tuple[str, Facts]]:
        graph, owl = self._graph, self._owl
        path = graph.value(shape, SH.path)
        if not is_iri(path) or path == RDF.type:
            owl.unenforced("a shape whose sh:path is no single field")
            return
        owl.place = f"{owner}.{wire_name(graph, path)}"
        self.shapes_of[path][str(shape)] = None
        named = owl.annotations(shape)._replace(name=graph.text(shape, SKOS.notation))
        if optional:
            yield path, named
            return
        least, most = max(owl.count(shape, SH.minCount), default=0), min(owl.count(shape, SH.maxCount), default=None)
        self._warn(shape, _UNENFORCED_ON_VALUES)
        stated = self.exports.field(shape, path) or self._value_shape(shape, path)
        yield path, self._merger.together(stated, self._some(shape, path), named._replace(least=least, most=most))

    def _some(self, shape: Node, path: str) -> Facts:
        graph, owl = self._graph, self._owl
        parts = [Facts(least=1, some=(Some(owl.choices([value])),)) for value in graph.values(shape, SH.hasValue)]
        for qualifier in graph.values(shape, SH.qualifiedValueShape):
            least, most = owl.count(shape, SH.qualifiedMinCount), owl.count(shape, SH.qualifiedMaxCount)
            parts.append(owl.qualified(self._part(qualifier, path), max(least, default=0), min(most, default=None)))
        return self._merger.together(*parts)

    def _value_shape(self, shape: Node, path: str) -> Facts:
        if self._graph.is_true(shape, SH.deactivated):
            return NO_FACTS
        return self._owl.guarded(shape, partial(self._constraints, shape, path))

    def _part(self, shape: Node, path: str) -> Facts:
        """A shape that each value must fit."""
        if classes := self._classes(shape):
            return self._owl.union([self._owl.range(concept) for concept in classes])
        values = [Facts(self._owl.choices([value])) for value in self._graph.values(shape, SH.hasValue)]
        self._warn(shape, (SH.path, SH.minCount, SH.maxCount))
        return self._merger.together(self._value_shape(shape, path), *values)

    def _constraints(self, shape: Node, path: str) -> Facts:
        graph, owl, about = self._graph, self._owl, self._graph.about(shape)
        self._warn(shape, _UNENFORCED_ON_VALUES)
        parts = [owl.range(name, of_data=True) for name in about.get(SH.datatype, ())]
        parts += [owl.range(name) for name in about.get(_CLASS, ())]
        parts += [Facts(owl.choices(listed)) for listed in graph.lists(shape, _IN)]
        if SH.property in about:
            parts.append(self._record(shape, shape, path))
        for part in (*about.get(SH.node, ()), *self._listed(shape, _AND)):
            is_record = SH.property in graph.about(part) and not self._classes(part)
            parts.append(self._record(part, shape, path) if is_record else self._part(part, path))
        for name in (_OR, SH.xone):
            for options in graph.lists(shape, name):
                parts.append(owl.union([self._part(option, path) for option in options], exactly_one=name != _OR))
        if not parts:
            self._warn(shape, (SH.nodeKind,))
        patterns = owl.patterns(about.get(SH.pattern, ()), Dialect.SHACL, graph.text(shape, SH.flags) or "")
        own = Facts(ValueType(patterns=patterns) if patterns else ANYTHING, owl.limits(about))
        merged = self._merger.together(*parts, own)
        return self._merger.overlay(merged, owl.annotations(shape))

    def _record(self, shape: Node, user: Node, path: str) -> Facts:
        if shape not in self._record_of:
            iri = self._record_of[shape] = shape if is_iri(shape) else f"{path}.{len(self._record_of) + 1}"
            parent = self._graph.value(user, _CLASS)
            self.records[iri] = parent if is_iri(parent) and parent != iri else None
            inline = SH.path in self._graph.about(shape)
            self._waiting += [(iri, part) for part in (self._graph.values(shape, SH.property) if inline else [shape])]
        return Facts(ValueType(Kind.OBJECT, concept=self._record_of[shape]))

    def _listed(self, shape: Node, predicate: str) -> list[Node]:
        return [item for items in self._graph.lists(shape, predicate) for item in items]

    def _warn(self, shape: Node, predicates: tuple[str, ...]) -> None:
        for predicate in predicates:
            if predicate in self._graph.about(shape):
                self._owl.unenforced(predicate)


_Word = TypeVar("_Word", bound=StrEnum)


class ExportReader:
    def __init__(self, graph: Graph, owl: OwlReader) -> None:
        self._graph, self._owl = graph, owl

    def field(self, shape: Node, path: str) -> Facts | None:
        """None for a shape that we did not write."""
        graph = self._graph
        listing = self.value(graph.value(shape, OURS.list))
        element = self.value(shape) if OURS.kind in graph.about(shape) else None
        if not (listing or element):
            return None
        basis = self._word(shape, OURS.unitBasis, UnitBasis) or UnitBasis.DECLARED
        unit = FieldUnit("", basis, graph.text(shape, OURS.unitClue) or "", graph.is_true(shape, OURS.difference))
        value = replace(listing, item=element) if listing else ANYTHING
        remarks, unitless = graph.text(shape, OURS.remarks) or "", graph.is_true(shape, OURS.unitless)
        field = Field(path, "", value, unit=unit, fault=self.fault(shape), remarks=remarks, unitless=unitless)
        return Facts(element or ANYTHING, exported=replace(field, is_fixed=graph.is_true(shape, OURS.fixed)))

    def value(self, shape: Node | None) -> ValueType | None:
        return None if shape is None else self._owl.guarded(shape, partial(self._value, shape)).value

    def fault(self, node: Node) -> Fault | None:
        code = self._word(node, OURS.faultCode, Code)
        return Fault(code, self._graph.text(node, OURS.fault) or "") if code else None

    def subschemas(self) -> dict[str, str]:
        texts = (self._texts(node, OURS.name, OURS.schema) for _, node in self._graph.having(OURS.subschema))
        return {name: schema for name, schema in texts}  # noqa: C416

    def assertions(self, node: Node) -> tuple[SchemaAssertion, ...]:
        graph = self._graph

        def read(each: Node) -> SchemaAssertion:
            keys = (key for items in graph.lists(each, OURS.otherKeys) for key in items)
            return SchemaAssertion(
                graph.text(each, OURS.schema) or "", tuple(k.text for k in keys if isinstance(k, Literal))
            )

        return tuple(read(each) for items in graph.lists(node, OURS.assertions) for each in items)

    def unenforceable(self, node: Node) -> tuple[Unenforceable, ...]:
        graph = self._graph
        return tuple(
            Unenforceable(name, detail, graph.is_true(each, OURS.waived))
            for items in graph.lists(node, OURS.unenforceable)
            for each in items
            for name, detail in [self._texts(each, OURS.name, OURS.detail)]
        )

    def operation(self, node: Node) -> Operation:
        graph = self._graph
        parameters = (each for items in graph.lists(node, OURS.parameters) for each in items)
        responses = (each for items in graph.lists(node, OURS.responses) for each in items)
        method, path, base, media = self._texts(node, OURS.method, OURS.path, OURS.basePath, OURS.mediaType)
        return Operation(
            method, path, base, media, tuple(map(self._parameter, parameters)), tuple(map(self._response, responses))
        )

    def _parameter(self, node: Node) -> Parameter:
        field, name, style, media_type = self._texts(node, OURS.field, OURS.name, OURS.style, OURS.mediaType)
        location = self._word(node, OURS.location, Location) or Location.UNKNOWN
        return Parameter(field, location, name, style, self._graph.is_true(node, OURS.explode), media_type)

    def _response(self, node: Node) -> Response:
        status, media_type, field = self._texts(node, OURS.status, OURS.mediaType, OURS.field)
        concept = self._graph.value(node, OURS.concept)
        return Response(status, media_type, concept if is_iri(concept) else None, field)

    def _texts(self, node: Node, *predicates: str) -> list[str]:
        return [self._graph.text(node, predicate) or "" for predicate in predicates]

    def _value(self, shape: Node) -> Facts:
        graph, owl = self._graph, self._owl
        listed, concept = graph.value(shape, f"{SH}in"), graph.value(shape, f"{SH}class")
        format = graph.text(shape, OURS.format)
        options = graph.value(shape, SH.xone) or graph.value(shape, f"{SH}or")
        if is_iri(concept):
            owl.mentioned[concept] = None
        if format and format not in FORMATS:
            owl.unenforced(f"the format {format[:100]}")
        value = replace(
            owl.limits(graph.about(shape)),
            kind=self._word(shape, OURS.kind, Kind) or Kind.ANY,
            nullable=graph.is_true(shape, OURS.nullable),
            choices=None if listed is None else tuple(map(owl.choice, graph.items(listed))),
            format=format if format in FORMATS else None,
            patterns=self._patterns(shape),
            multiple_of=number(graph.value(shape, OURS.multipleOf)) or None,
            concept=concept if is_iri(concept) else None,
            is_implied=graph.is_true(shape, OURS.implied),
            item=self.value(graph.value(shape, OURS.item)),
            min_items=max(owl.count(shape, OURS.minItems), default=0),
            max_items=min(owl.count(shape, OURS.maxItems), default=None),
            unique=graph.is_true(shape, OURS.unique),
            demands_array=graph.is_true(shape, OURS.demandsArray),
            options=tuple(self.value(option) or ANYTHING for option in (graph.items(options) if options else ())),
            exactly_one=SH.xone in graph.about(shape),
            assertions=self.assertions(shape),
            unenforceable=self.unenforceable(shape),
        )
        return Facts(value)

    def _patterns(self, shape: Node) -> tuple[Pattern, ...]:
        graph = self._graph
        patterns: tuple[Pattern, ...] = ()
        for part in (shape, *(item for items in graph.lists(shape, f"{SH}and") for item in items)):
            dialect = self._word(part, OURS.dialect, Dialect) or Dialect.SHACL
            texts = graph.values(part, OURS.pattern if dialect is Dialect.XSD else SH.pattern)
            patterns += self._owl.patterns(texts, dialect, graph.text(part, SH.flags) or "")
        return patterns

    def _word(self, node: Node, predicate: str, words: type[_Word]) -> _Word | None:
        text = self._graph.text(node, predicate)
        if text is not None and text not in list(words):
            self._owl.unenforced(f"{prefixed(predicate)} {text[:100]!r}, which is unknown,")
            return None
        return None if text is None else words(text)
