"""Turtle, N-Triples, RDF/XML, JSON-LD and rdflib's graphs, as triples."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from sys import intern
from typing import TYPE_CHECKING, Any, TypeAlias

import pyoxigraph
from pyoxigraph import RdfFormat

from semantic import limits
from semantic._util.document import Document
from semantic.errors import Code, SemanticError
from semantic.model import Json

from ..warnings import LoadWarnings
from .graph import Graph, Literal, Triple
from .namespaces import OWL, RDF, SCHEMA, XSD

if TYPE_CHECKING:
    from .xml_prepass import Markup

if TYPE_CHECKING:
    import rdflib

_LineFinder: TypeAlias = Callable[[Exception, bool], int | None]
"""The line of a parser's error, given whether it was lenient."""

_PARSER_FAULTS = (SyntaxError, MemoryError, ValueError, OSError)
_POSITION = re.compile(r"^Parser error (?:at|between) line [^:]*: ")


def read_turtle(document: Document, base: str, warnings: LoadWarnings) -> Graph:
    document.text()  # Gives the line of a byte that is not UTF-8.
    data = document.data.removeprefix("\N{BOM}".encode())
    # pyoxigraph recurses on nested triple terms until the process dies.
    if data.count(b"<<(") > limits.TRIPLE_TERMS:
        raise SemanticError(
            Code.TOO_LARGE, f"a file may hold at most {limits.TRIPLE_TERMS} triple terms", document.name
        )
    try:
        return _read(document.name, data, RdfFormat.TURTLE, base, warnings, _reported_line)
    except SemanticError as error:
        raise SemanticError(error.code, error.detail + _unended(data, error), error.file, error.line) from None


def _unended(data: bytes, error: SemanticError) -> str:
    """A missing full stop is noticed only at the next statement, which may be well below it."""
    if not error.line or not error.detail.endswith("end of statements"):
        return ""
    above = enumerate((line.strip() for line in data.splitlines()[: error.line - 1]), 1)
    number, last = max((each for each in above if each[1] and not each[1].startswith(b"#")), default=(0, b"."))
    return "" if last.endswith((b".", b";", b",", b"[", b"(")) else f"; line {number} may lack its . or ;"


def read_xml(document: Document, base: str, warnings: LoadWarnings) -> Graph:
    from .owl_xml import owl_xml_triples
    from .xml_prepass import read_markup

    markup = read_markup(document, warnings)
    if markup.root == OWL.Ontology and not markup.uses_rdf:
        return Graph(document.name, owl_xml_triples(markup, document.name, base))
    if markup.root != RDF.RDF and not markup.uses_rdf:
        detail = f"this XML is neither RDF/XML nor OWL/XML: its root element is {markup.root[:100]}"
        raise SemanticError(Code.UNKNOWN_FORMAT, detail, document.name, markup.lines[0])

    def find_line(_: Exception, lenient: bool) -> int:
        return _failing_line(markup, base, lenient)

    data = "".join(markup.pieces).encode()
    return _read(document.name, data, RdfFormat.RDF_XML, base, warnings, find_line)


def read_json_ld(tree: Json, file: str, base: str, contexts: Callable[[str], Json], warnings: LoadWarnings) -> Graph:
    """`contexts` gives the named file that stands for a URL, or None."""
    try:
        data = json.dumps(_Inliner(file, contexts, warnings).inline(tree, 0)).encode()
    except (TypeError, ValueError) as error:
        raise SemanticError(Code.BAD_SYNTAX, f"this is not JSON-LD: {error}", file) from None
    return _read(file, data, RdfFormat.JSON_LD, base, warnings, lambda *_: None)


def read_rdflib(source: "rdflib.Graph", file: str) -> Graph:
    import rdflib

    def node(term: Any) -> Any:
        if isinstance(term, rdflib.Literal):
            datatype = RDF.langString if term.language else str(term.datatype or XSD.string)
            return Literal(str(term), datatype, term.language or "")
        return f"_:{term}" if isinstance(term, rdflib.BNode) else str(term)

    graphs = source.graphs() if isinstance(source, rdflib.Dataset) else [source]
    # rdflib's order changes from run to run.
    rows = sorted((row for graph in graphs for row in graph.triples((None, None, None))), key=str)
    return Graph(file, ((node(subject), str(predicate), node(value)) for subject, predicate, value in rows))


def _read(
    file: str, data: bytes, syntax: RdfFormat, base: str, warnings: LoadWarnings, find_line: _LineFinder
) -> Graph:
    """Strictly if it can, else forgiving the bad IRIs and language tags that real files have."""

    def refusal(cause: str, line: int | None) -> SemanticError:
        return SemanticError(Code.BAD_SYNTAX, f"this is not valid {syntax.name}: {cause}", file, line)

    try:
        return Graph(file, _triples(io.BytesIO(data), syntax, base, lenient=False))
    except _PARSER_FAULTS as error:
        line, cause = find_line(error, False), _cause(error)
    # Forgiving a quote or an IRI that is left open would let it swallow the statements after it.
    if cause.startswith("Line jumps"):
        raise refusal("a quote is not closed on its line", line)
    try:
        graph = Graph(file, _triples(io.BytesIO(data), syntax, base, lenient=True))
    except _PARSER_FAULTS as error:
        later = find_line(error, True)
        earlier = f" (and before that, on line {line}: {cause})" if line != later else ""
        raise refusal(_cause(error) + earlier, later) from None
    for iri in (node for triple in graph for node in triple if isinstance(node, str) and "<" in node):
        if syntax == RdfFormat.TURTLE and "\n" in iri:
            start = data.find(iri.partition("<")[0].encode())
            raise refusal("an IRI lacks its closing >", data.count(b"\n", 0, start) + 1 if start > 0 else line)
    warnings.add(f"this breaks a rule of {syntax.name}, and was read anyway ({cause})", f"line {line}" if line else "")
    return graph


def _triples(stream: Any, syntax: RdfFormat, base: str, *, lenient: bool) -> Iterator[Triple]:
    named, literal, make = pyoxigraph.NamedNode, pyoxigraph.Literal, tuple.__new__
    tagged = RDF.langString
    statements = count()
    quad: Any
    for quad in pyoxigraph.parse(stream, syntax, base_iri=base, lenient=lenient):
        subject, value = quad.subject, quad.object
        kind = type(value)
        if kind is named:
            value = value.value
        elif kind is not literal:
            value = str(value) if kind is pyoxigraph.BlankNode else f"_:statement {next(statements)}"
        elif language := value.language:
            value = make(Literal, (value.value, tagged, intern(language)))
        else:
            value = make(Literal, (value.value, intern(value.datatype.value), ""))
        yield subject.value if type(subject) is named else str(subject), quad.predicate.value, value


def _cause(error: Exception) -> str:
    cause = _POSITION.sub("", getattr(error, "msg", None) or str(error))[:300]
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in cause)


def _reported_line(error: Exception, _lenient: bool) -> int | None:
    return getattr(error, "lineno", None)


def _failing_line(markup: "Markup", base: str, lenient: bool) -> int:
    """pyoxigraph gives no line for RDF/XML, so this feeds it a tag at a time and sees where it stops."""
    feed = _Feed(markup)
    try:
        for _ in _triples(feed, RdfFormat.RDF_XML, base, lenient=lenient):
            pass
    except _PARSER_FAULTS:
        return feed.line
    return markup.lines[-1]


class _Feed:
    def __init__(self, markup: "Markup") -> None:
        self._pieces = zip(markup.pieces, markup.lines, strict=True)
        self._piece = io.BytesIO()
        self.line = 1

    def read(self, size: int) -> bytes:
        if data := self._piece.read(size):
            return data
        text, self.line = next(self._pieces, ("", self.line))
        self._piece = io.BytesIO(text.encode())
        return self._piece.read(size)


_SCHEMA_ORG = re.compile(r"https?://schema\.org/?")


class _Inliner:
    """Puts named files in the place of remote contexts, and bounds the depth, on which pyoxigraph aborts."""

    def __init__(self, file: str, contexts: Callable[[str], Json], warnings: LoadWarnings) -> None:
        self._file, self._contexts, self._warnings = file, contexts, warnings
        self._inlined = 0

    def inline(self, tree: Json, depth: int) -> Json:
        if depth > limits.FILE_DEPTH:
            raise SemanticError(Code.TOO_DEEP, f"it nests more than {limits.FILE_DEPTH} levels deep", self._file)
        if isinstance(tree, list):
            return [self.inline(item, depth + 1) for item in tree]
        if not isinstance(tree, Mapping):
            return tree
        return {key: (self._context if key == "@context" else self.inline)(tree[key], depth + 1) for key in tree}

    def _context(self, context: Json, depth: int) -> list[Json]:
        parts: list[Json] = []
        for part in self.inline(context if isinstance(context, list) else [context], depth):
            if isinstance(part, dict) and isinstance(part.get("@import"), str):
                parts += self._remote(part.pop("@import"), depth)
            parts += self._remote(part, depth) if isinstance(part, str) else [part]
        for part in parts:
            self._check_chains(part)
        return parts

    def _remote(self, url: str, depth: int) -> list[Json]:
        found = self._contexts(url)
        if found is None and _SCHEMA_ORG.fullmatch(url):
            self._warnings.add("this context is not fetched, so each plain term is taken to be schema.org's", url)
            return [{"@vocab": str(SCHEMA)}]
        if not isinstance(found, dict):
            cause = "this context is not fetched, so its terms are unread; name its file as an import"
            self._warnings.add_unread(cause, url, f"context.{url.rstrip('#/').rpartition('/')[2]}")
            return []
        self._inlined += 1
        if self._inlined > limits.CONTEXTS:
            raise SemanticError(
                Code.TOO_LARGE, f"it uses remote contexts more than {limits.CONTEXTS} times", self._file
            )
        return self._context(found.get("@context", found), depth + 1)

    def _check_chains(self, context: Json) -> None:
        """pyoxigraph recurses through terms that are defined by other terms."""
        terms = context if isinstance(context, dict) else {}
        uses = {term: _uses(term, definition) & terms.keys() for term, definition in terms.items()}
        generation = set(terms)
        for _ in range(limits.FILE_DEPTH):
            generation = {used for term in generation for used in uses[term]}
            if not generation:
                return
        raise SemanticError(Code.TOO_DEEP, "the terms of its context are defined by each other, too deeply", self._file)


def _uses(term: str, definition: Json) -> set[str]:
    parts = definition.values() if isinstance(definition, dict) else [definition]
    texts = [text for text in (term, *parts) if isinstance(text, str)]
    return {*texts, *(text.partition(":")[0] for text in texts if "://" not in text)} - {term}
