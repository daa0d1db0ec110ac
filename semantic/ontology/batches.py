"""Which of the files that are loaded together import one another."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from semantic._util.document import Document, read_document
from semantic.errors import SemanticError
from semantic.model import minted_namespace

from .loading import Parser, stem_of
from .rdf.graph import Graph, is_iri
from .rdf.graph_reader import ontology_iris
from .rdf.namespaces import OWL
from .warnings import LoadWarnings

# It spares every other file a second parse. OWL/XML writes <Import>.
_MAY_IMPORT = re.compile(rb"[:#]imports\b|\"imports\"|[<:]Import\b|i\0m\0p\0o\0r\0t\0s")


class Batch:
    """A file that can't be read imports nothing and serves as no import; loading it says why."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._headers: dict[str, tuple[set[str], list[str]]] = {}

    def imported_by(self, document: Document) -> list[Document]:
        """The other files that its `owl:imports` lead to, directly or not."""
        found = [document.name]
        if len(self._files) > 1 and _MAY_IMPORT.search(document.data):
            for file in found:
                named = (self._file_for(iri) for iri in self._header(file)[1])
                found += (each for each in dict.fromkeys(named) if each and each not in found)
        return [read_document(file) for file in found[1:]]

    def _file_for(self, iri: str) -> str | None:
        """The one that declares the IRI, or else an RDF file of its name, as with `--import`."""
        named = [file for file in self._files if PurePath(file).stem == stem_of(iri)]
        declaring = (file for file in (*named, *self._files) if iri.rstrip("#/") in self._header(file)[0])
        return next(declaring, None) or next((file for file in named if not self._header(file)[0]), None)

    def _header(self, file: str) -> tuple[set[str], list[str]]:
        """The IRIs by which it may be imported, and those that it imports."""
        if file not in self._headers:
            self._headers[file] = {""}, []
            with suppress(SemanticError):
                base = minted_namespace(PurePath(file).stem).rstrip("#")
                if isinstance(graph := Parser(base, (), LoadWarnings()).parse(read_document(file)), Graph):
                    imported = [value for _, value in graph.having(OWL.imports) if is_iri(value)]
                    self._headers[file] = {each.rstrip("#/") for each in ontology_iris(graph)}, imported
        return self._headers[file]
