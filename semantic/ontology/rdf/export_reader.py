"""Reads the `sem:` annotations that `export_turtle` adds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import TypeVar

from semantic.errors import Code, SemanticError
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
from semantic.model.encoding import Encoding
from semantic.model.operation import Location, Operation, Parameter, Response
from semantic.model.shapes import Component, Constraint, Path

from ..narrowing import ANYTHING
from .datatypes import number
from .exported_uses import UseReader
from .facts import Facts
from .graph import Graph, Literal, Node, is_iri
from .namespaces import OURS, SH
from .owl import OwlReader

_Word = TypeVar("_Word", bound=StrEnum)


class ExportReader:
    def __init__(self, graph: Graph, owl: OwlReader) -> None:
        self._graph, self._owl = graph, owl
        self.uses = UseReader(graph)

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
        field = replace(field, one_way=self.uses.one_way(shape), is_fixed=graph.is_true(shape, OURS.fixed))
        return Facts(element or ANYTHING, exported=replace(field, encoding=self._encoding(shape)))

    def _encoding(self, shape: Node) -> Encoding | None:
        text = self._graph.text(shape, OURS.encoding)
        try:
            return Encoding.from_text(text) if text else None
        except ValueError:
            raise SemanticError(Code.BAD_SCHEMA, f"this sem:encoding can't be read: {text!r:.200}") from None

    def value(self, shape: Node | None) -> ValueType | None:
        return None if shape is None else self._owl.guarded(shape, partial(self._value, shape)).value

    def fault(self, node: Node) -> Fault | None:
        code = self._word(node, OURS.faultCode, Code)
        return Fault(code, self._graph.text(node, OURS.fault) or "") if code else None

    def subschemas(self) -> dict[str, str]:
        texts = (self._texts(node, OURS.name, OURS.schema) for _, node in self._graph.having(OURS.subschema))
        return {name: schema for name, schema in texts}  # noqa: C416

    def shapes(self, read_path: Callable[[Node], Path | None]) -> Iterator[tuple[str, list[Constraint]]]:
        graph = self._graph
        for _, shape in graph.having(OURS.shape):
            constraints = [self._constraint(each, read_path) for each in self._listed(shape, OURS.constraints)]
            yield graph.text(shape, OURS.name) or "", constraints

    def _constraint(self, node: Node, read_path: Callable[[Node], Path | None]) -> Constraint:
        graph, owl, path = self._graph, self._owl, self._graph.value(node, OURS.path)
        constraint = Constraint(
            self._word(node, OURS.component, Component) or Component.UNREAD,
            read_path(path) if path else None,
            self.value(graph.value(node, OURS.value)),
            tuple(filter(is_iri, self._listed(node, OURS.terms))),
            tuple(each.text for each in self._listed(node, OURS.shapes) if isinstance(each, Literal)),
            max(owl.count(node, OURS.least), default=0),
            min(owl.count(node, OURS.most), default=None),
        )
        if constraint.is_complete and bool(path) == bool(constraint.path):
            return constraint
        owl.unenforced(OURS.constraints, "one of them is malformed")
        return Constraint(Component.UNREAD)

    def _listed(self, node: Node, predicate: str) -> list[Node]:
        return [each for items in self._graph.lists(node, predicate) for each in items]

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
        def listed(predicate: str) -> list[Node]:
            return [each for items in self._graph.lists(node, predicate) for each in items]

        method, path, base, media = self._texts(node, OURS.method, OURS.path, OURS.basePath, OURS.mediaType)
        parameters, keys = (tuple(map(self._parameter, listed(each))) for each in (OURS.parameters, OURS.apiKeys))
        responses = tuple(map(self._response, listed(OURS.responses)))
        tags = tuple(each.text for each in listed(OURS.tags) if isinstance(each, Literal))
        return Operation(method, path, base, media, parameters, responses, tags, keys)

    def _parameter(self, node: Node) -> Parameter:
        field, name, style, media_type = self._texts(node, OURS.field, OURS.name, OURS.style, OURS.mediaType)
        location = self._word(node, OURS.location, Location) or Location.UNKNOWN
        explode, is_file = (self._graph.is_true(node, each) for each in (OURS.explode, OURS.isFile))
        return Parameter(field, location, name, style, explode, media_type, is_file)

    def _response(self, node: Node) -> Response:
        status, media_type, field = self._texts(node, OURS.status, OURS.mediaType, OURS.field)
        concept = self._graph.value(node, OURS.concept)
        return Response(status, media_type, concept if is_iri(concept) else None, field)

    def _texts(self, node: Node, *predicates: str) -> list[str]:
        return [self._graph.text(node, predicate) or "" for predicate in predicates]

    def _value(self, shape: Node) -> Facts:
        from semantic.model.text_formats import FORMATS

        graph, owl = self._graph, self._owl
        listed, concept = graph.value(shape, f"{SH}in"), graph.value(shape, f"{SH}class")
        format = graph.text(shape, OURS.format)
        options = graph.value(shape, SH.xone) or graph.value(shape, f"{SH}or")
        if is_iri(concept):
            owl.mentioned[concept] = None
        if format and format not in FORMATS:
            owl.unenforced(OURS.format, f"{format[:100]!r} is unknown")
        value = replace(
            owl.limits(graph.about(shape)),
            kind=self._word(shape, OURS.kind, Kind) or Kind.ANY,
            nullable=graph.is_true(shape, OURS.nullable),
            choices=None if listed is None else self.uses.labelled(shape, map(owl.choice, graph.items(listed))),
            tag=self.uses.tag(shape),
            places=self.uses.places(shape, len(graph.items(options)) if options else 0),
            format=format if format in FORMATS else None,
            patterns=self._patterns(shape),
            multiple_of=number(graph.value(shape, OURS.multipleOf)) or None,
            total_digits=min(owl.count(shape, OURS.totalDigits), default=None),
            concept=concept if is_iri(concept) else None,
            broader=broader if is_iri(broader := graph.value(shape, OURS.broader)) else None,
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
            self._owl.unenforced(predicate, f"{text[:100]!r} is unknown")
            return None
        return None if text is None else words(text)
