"""Tells a file's format from its content, and parses it."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from urllib.parse import unquote

from semantic._util.document import Document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import SemanticError
from semantic.model import Json

from .notes import Notes
from .rdf.graph import Graph, is_iri
from .rdf.reader import ontology_iris
from .rdf.syntaxes import read_json_ld, read_turtle, read_xml
from .rdf.vocabulary import OWL, local_name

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
    (_START + rb"format-version: ", f"the OBO format, {_SAVE_AS}"),
    (_START + rb"(?i:<!doctype html|<html[\s>])", "a web page; download the raw file that it shows"),
    (_START + rb"```", "a Markdown code block; remove the lines of backticks around it"),
    (_START + rb"/[/*]", "a file that starts with a // or /* comment, which neither JSON nor Turtle allows"),
    (rb"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file"),
    (rb"PK\x03\x04|\x1f\x8b", "a compressed file; unpack it first"),
)


class Parser:
    """Parses one source, with the files that the user named beside it."""

    def __init__(self, base: str, imports: Sequence[Document], notes: Notes) -> None:
        self._base, self._imports, self._notes = base, imports, notes
        self._trees: dict[Document, Json] = {}

    def parse(self, document: Document) -> Graph | Json:
        """A graph for RDF in any syntax, or else the tree of a JSON or YAML file."""
        _refuse_unread(document)
        if _XML.match(document.data):
            return read_xml(document, self._base, self._notes)
        if _TREE.match(document.data):
            return self.parse_tree(self._tree(document), document.name)
        try:
            return read_turtle(document, self._base, self._notes)
        except SemanticError:
            # The content fits no format, so the name says in whose terms to tell the fault.
            if PurePath(document.name).suffix.lower() in _TREE_ENDINGS and not _TURTLE.match(document.data):
                self._tree(document)
            raise

    def parse_tree(self, tree: Json, file: str) -> Graph | Json:
        return read_json_ld(tree, file, self._base, self._context, self._notes) if _is_json_ld(tree) else tree

    def imported_trees(self) -> dict[str, Json]:
        return {document.name: self._tree(document) for document in self._imports}

    def imported_graphs(self, graph: Graph) -> list[Graph]:
        """Every named file that is RDF. Warns of each `owl:imports` that none of them answers."""
        parsed = (self.parse(document) for document in self._imports)
        graphs = [each for each in parsed if isinstance(each, Graph)]
        given = {iri.rstrip("#/") for each in (graph, *graphs) for iri in ontology_iris(each)}
        stems = {PurePath(document.name).stem for document in self._imports}
        for each in (graph, *graphs):
            for iri in (value for _, value in each.having(OWL.imports) if is_iri(value)):
                if iri.rstrip("#/") not in given and _stem(iri) not in stems:
                    self._notes.add(
                        "this import is not fetched, so its terms are unknown; name its file to use it", iri
                    )
        return graphs

    def _tree(self, document: Document) -> Json:
        if document not in self._trees:
            self._trees[document] = read_yaml(document)
        return self._trees[document]

    def _context(self, url: str) -> Json:
        trees = [document for document in self._imports if _TREE.match(document.data)]
        named = [document for document in trees if PurePath(document.name).stem == _stem(url)]
        return self._tree(named[0]) if named else None


def _stem(url: str) -> str:
    return PurePath(unquote(local_name(url.partition("?")[0]))).stem


def _is_json_ld(tree: Json) -> bool:
    first = tree[0] if isinstance(tree, list) and tree else tree
    if not isinstance(first, dict) or "$schema" in first or "openapi" in first:
        return False
    return any(keyword in first for keyword in ("@context", "@graph", "@id", "@type"))


def _refuse_unread(document: Document) -> None:
    for start, detail in _UNREAD:
        if re.match(start, document.data):
            raise SemanticError("unknown-format", f"this is {detail}", document.name)
