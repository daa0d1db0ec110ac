"""The shapes that `export_turtle` writes, whose `sem:` annotations say what SHACL has no words for."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import TypeVar

from semantic.errors import Code
from semantic.model import Dialect, Fault, Field, FieldUnit, Kind, Pattern, UnitBasis, ValueType
from semantic.model.operation import Location, Operation, Parameter, Response
from semantic.model.text_formats import FORMATS

from ..narrowing import ANYTHING
from .datatypes import number
from .facts import Facts
from .graph import Graph, Node, is_iri
from .namespaces import OURS, SH, prefixed
from .owl import OwlReader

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
        return Facts(element or ANYTHING, exported=field)

    def value(self, shape: Node | None) -> ValueType | None:
        return None if shape is None else self._owl.guarded(shape, partial(self._value, shape)).value

    def fault(self, node: Node) -> Fault | None:
        code = self._word(node, OURS.faultCode, Code)
        return Fault(code, self._graph.text(node, OURS.fault) or "") if code else None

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
            item=self.value(graph.value(shape, OURS.item)),
            min_items=max(owl.count(shape, OURS.minItems), default=0),
            max_items=min(owl.count(shape, OURS.maxItems), default=None),
            unique=graph.is_true(shape, OURS.unique),
            demands_array=graph.is_true(shape, OURS.demandsArray),
            options=tuple(self.value(option) or ANYTHING for option in (graph.items(options) if options else ())),
            exactly_one=SH.xone in graph.about(shape),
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
