"""`load`: detects a source's format from its content, parses it, and hands it to that format's reader."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from semantic._util.argcheck import PATH, expect, one_or_many
from semantic._util.document import Document, read_document
from semantic._util.gc_pause import collector_paused
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology, minted_namespace

from .caching import cached
from .faults import mark_faults
from .idl_detection import language_of
from .quantity_nodes import mark_quantity_nodes
from .rdf.graph import Graph, is_iri
from .rdf.graph_reader import ontology_iris, read_graph
from .rdf.namespaces import OWL, local_name
from .rdf.syntaxes import read_json_ld, read_rdflib, read_turtle, read_xml
from .thing_contexts import is_thing_description
from .unit_overrides import INFER_UNITS, mark_temperature_deltas, state_units, with_declared_units_alone
from .waivers import blocking_warnings, check_waivers, with_waivers
from .warnings import LoadWarnings

_UNNAMED = "ontology"


def load(
    source: object,
    *,
    name: str | None = None,
    imports: Iterable[str | PathLike[str] | Document] = (),
    units: Mapping[str, str | None] | None = None,
    waive: Iterable[str] = (),
) -> Ontology:
    """Reads an ontology or a schema. The content decides the format, and nothing is ever fetched.

    `source` is a path, a file's bytes, an `rdflib.Graph`, a parsed schema, or pydantic models or dataclasses.
    `name` defaults to the file's stem. `imports` are the files that stand for `owl:imports`, JSON-LD contexts and
    remote `$ref`s. `units` states or corrects units, by `"concept.field"`, `"field"` or IRI; None means no unit.
    `waive` names constraints that can't be enforced, so that the messages which they cover pass without them.
    """
    expect(name, str | None, "a name is text")
    imported = one_or_many(imports, PATH | Document, "imports are the paths of files")
    waived = one_or_many(waive, str, "constraints are waived by name")
    location = None
    if isinstance(source, str | PathLike):
        source = read_document(source)
        location = source.name
    name = name or (PurePath(source.name).stem if isinstance(source, Document) else "") or _UNNAMED
    if isinstance(source, bytes | bytearray):
        source = Document(name, bytes(source))
    file = source.name if isinstance(source, Document) else name
    if not isinstance(units, Mapping | None):
        raise SemanticError(Code.BAD_ARGUMENT, "units must map the names of fields to their units", file)
    documents = [each if isinstance(each, Document) else read_document(each) for each in imported]
    read = partial(_checked, source, name, file, documents, units)
    ontology = cached([source, *documents], (name, dict(units or {})), read) if isinstance(source, Document) else read()
    if waived:
        check_waivers(name, ontology.unenforceable, waived, file)
        ontology = with_waivers(ontology, waived)
    return replace(ontology, location=location)


def _checked(
    source: object, name: str, file: str, imports: list[Document], units: Mapping[str, str | None] | None
) -> Ontology:
    """With its units corrected, its faults marked and all its warnings."""
    warnings = LoadWarnings()
    with collector_paused():
        ontology = mark_quantity_nodes(_read(source, name, file, imports, warnings))
        if units:
            ontology = state_units(ontology, units, file)
        ontology = mark_faults(mark_temperature_deltas(ontology), warnings)
    if not ontology.concepts:
        warnings.add("it has no concepts: nothing is an owl:Class, rdfs:Class or skos:Concept, or an operation")
    return replace(ontology, warnings=blocking_warnings(ontology.unenforceable) + ontology.warnings + warnings.lines())


def _read(source: Any, name: str, file: str, imports: list[Document], warnings: LoadWarnings) -> Ontology:
    parser = Parser(minted_namespace(name).rstrip("#"), imports, warnings)
    several = list(source) if isinstance(source, list | tuple) else [source]
    # rdflib is slow to import, and a caller with an rdflib graph has already imported it.
    rdflib = sys.modules.get("rdflib")
    if isinstance(source, Document) and (language := language_of(source)):
        from .schemas import read_idl

        return read_idl(source, language, name=name, imports=imports)
    if isinstance(source, Document):
        parsed = parser.parse(source)
    elif rdflib and isinstance(source, rdflib.Graph):
        parsed = read_rdflib(source, file)
    elif several and all(isinstance(each, type) for each in several):
        from .schemas import read_classes

        return read_classes(several, name=name)
    elif isinstance(source, dict | list):
        parsed = parser.parse_tree(source, file)
    else:
        expected = "a path, bytes, an rdflib graph, a parsed schema, or pydantic models or dataclasses"
        raise SemanticError(Code.BAD_ARGUMENT, f"an ontology is loaded from {expected}, not a {type(source).__name__}")
    if isinstance(parsed, Graph):
        return replace(read_graph(parsed, name, *parser.imported_graphs(parsed), warnings), contexts=parser.contexts())
    from .schemas import read_schema

    documents = [source, *imports] if isinstance(source, Document) else imports
    ontology = read_schema(parsed, name=name, file=file, imports=parser.imported_trees(), documents=documents)
    is_literal = isinstance(parsed, dict) and parsed.get(INFER_UNITS) is False
    return with_declared_units_alone(ontology) if is_literal else ontology


_START = rb"(?:\xef\xbb\xbf)?(?:\s++|#[^\r\n]*+)*+"
# An IRI in Turtle holds no space, and a tag that starts RDF/XML must.
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:[?!]|[\w.:-]++\s)|\xff\xfe<\x00|\xfe\xff\x00<")
_JSON = rb'\{|\[[\s\[]*+(?:[{"\d]|\]\s*+\Z)'
_YAML = rb"""---|%YAML|-\s|(?:[\w$][\w$./-]*+|"[^"\n]*+"|'[^'\n]*+'):(?:\s|\Z)"""
_TREE = re.compile(b"%s(?:%s|%s)" % (_START, _JSON, _YAML))
_TURTLE = re.compile(_START + rb"(?:[@<]|(?i:prefix|base)\s)")
_TREE_ENDINGS = (".json", ".jsonld", ".yaml", ".yml")
_SAVE_AS = "which is not read; save it as Turtle, RDF/XML or OWL/XML"
_UNREAD = (
    (_START + rb"(?:Prefix|Ontology)\s*\(", f"OWL's functional syntax, {_SAVE_AS}"),
    (_START + rb"(?:Prefix: +[\w-]*: +<|Ontology: +<)", f"OWL's Manchester syntax, {_SAVE_AS}"),
    (
        _START + rb"(?:@namespace\(|protocol\s+\w+\s*\{)",
        "Avro IDL, which is not read; run `avro-tools idl`",
    ),
    (_START + rb"format-version: ", f"the OBO format, {_SAVE_AS}"),
    (_START + rb"(?i:<!doctype html|<html[\s>])", "a web page; download the raw file that it shows"),
    (_START + rb"```", "a Markdown code block; remove the lines of backticks around it"),
    (_START + rb"/[/*]", "a file that starts with a // or /* comment, which neither JSON nor Turtle allows"),
    (rb"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file"),
    (rb"PK\x03\x04|\x1f\x8b", "a compressed file; unpack it first"),
)


class Parser:
    """Parses one source, with the files that the user named beside it."""

    def __init__(self, base: str, imports: Sequence[Document], warnings: LoadWarnings) -> None:
        self._base, self._imports, self._warnings = base, imports, warnings
        self._trees: dict[Document, Json] = {}

    def parse(self, document: Document) -> Graph | Json:
        """A graph for RDF in any syntax, or else the tree of a JSON or YAML file."""
        _refuse_unread(document)
        if _XML.match(document.data):
            return read_xml(document, self._base, self._warnings)
        if _TREE.match(document.data):
            return self.parse_tree(self._tree(document), document.name)
        try:
            return read_turtle(document, self._base, self._warnings)
        except SemanticError:
            # The content fits no format, so the file's ending decides which parser's error to report.
            if PurePath(document.name).suffix.lower() in _TREE_ENDINGS and not _TURTLE.match(document.data):
                self._tree(document)
            raise

    def parse_tree(self, tree: Json, file: str) -> Graph | Json:
        return read_json_ld(tree, file, self._base, self._context, self._warnings) if _is_json_ld(tree) else tree

    def imported_trees(self) -> dict[str, Json]:
        """A file in another language stands for its text."""
        return {each.name: each.text() if language_of(each) else self._tree(each) for each in self._imports}

    def imported_graphs(self, graph: Graph) -> tuple[list[Graph], list[str]]:
        """Every named file that is RDF, and each `owl:imports` that none of them satisfies, which it warns of."""
        parsed = (self.parse(document) for document in self._imports)
        graphs, missing = [each for each in parsed if isinstance(each, Graph)], []
        given = {iri.rstrip("#/") for each in (graph, *graphs) for iri in ontology_iris(each)}
        stems = {PurePath(document.name).stem for document in self._imports}
        for each in (graph, *graphs):
            for iri in (value for _, value in each.having(OWL.imports) if is_iri(value)):
                if iri.rstrip("#/") not in given and stem_of(iri) not in stems:
                    missing.append(iri)
                    self._warnings.add(
                        "this import is not fetched, so its terms are unknown; name its file to use it", iri
                    )
        return graphs, missing

    def contexts(self) -> dict[str, Json]:
        """Those of the JSON-LD files that have been parsed, for messages to name."""
        trees = ((document, tree) for document, tree in self._trees.items() if isinstance(tree, dict))
        return {PurePath(document.name).stem: tree["@context"] for document, tree in trees if "@context" in tree}

    def _tree(self, document: Document) -> Json:
        from semantic._util.yaml_reader import read_yaml

        if document not in self._trees:
            self._trees[document] = read_yaml(document)
        return self._trees[document]

    def _context(self, url: str) -> Json:
        trees = [document for document in self._imports if _TREE.match(document.data)]
        named = [document for document in trees if PurePath(document.name).stem == stem_of(url)]
        return self._tree(named[0]) if named else None


def stem_of(url: str) -> str:
    return PurePath(unquote(local_name(url.partition("?")[0]))).stem


def _is_json_ld(tree: Json) -> bool:
    first = tree[0] if isinstance(tree, list) and tree else tree
    if not isinstance(first, dict) or "$schema" in first or "openapi" in first or is_thing_description(tree):
        return False
    return any(keyword in first for keyword in ("@context", "@graph", "@id", "@type"))


def _refuse_unread(document: Document) -> None:
    for start, detail in _UNREAD:
        if re.match(start, document.data):
            raise SemanticError(Code.UNKNOWN_FORMAT, f"this is {detail}", document.name)
