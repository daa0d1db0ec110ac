"""`load`: from anything that describes a vendor's vocabulary to a checked ontology."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import PurePath
from typing import Any

from semantic._util.document import Document, read_document
from semantic.collecting import collector_paused
from semantic.errors import SemanticError
from semantic.expecting import PATH, expect, one_or_many
from semantic.model import Ontology, minted_namespace

from .differences import mark_differences
from .faults import mark_faults
from .notes import Notes
from .rdf.graph import Graph
from .rdf.reader import read_graph
from .rdf.syntaxes import read_rdflib
from .sources import Parser
from .stated_units import state_units

_UNNAMED = "ontology"


def load(
    source: object,
    *,
    name: str | None = None,
    imports: Iterable[str | PathLike[str] | Document] = (),
    units: Mapping[str, str | None] | None = None,
) -> Ontology:
    """Reads an ontology or a schema. The content decides the format, and nothing is ever fetched.

    `source` is a path, a file's bytes, an `rdflib.Graph`, a parsed schema, or pydantic models or dataclasses.
    `name` defaults to the file's stem. `imports` are the files that stand for `owl:imports`, JSON-LD contexts and
    remote `$ref`s. `units` states or corrects units, by `"concept.field"`, `"field"` or IRI; None means no unit.
    """
    expect(name, str | None, "a name is text")
    documents = one_or_many(imports, PATH | Document, "imports are the paths of files")
    location = None
    if isinstance(source, str | PathLike):
        source = read_document(source)
        location = source.name
    name = name or (PurePath(source.name).stem if isinstance(source, Document) else "") or _UNNAMED
    if isinstance(source, bytes | bytearray):
        source = Document(name, bytes(source))
    file = source.name if isinstance(source, Document) else name
    if not isinstance(units, Mapping | None):
        raise SemanticError("bad-argument", "units must map the names of fields to their units", file)
    notes = Notes()
    with collector_paused():
        ontology = _read(source, name, file, _documents(documents), notes)
        if units:
            ontology = state_units(ontology, units, file)
        ontology = mark_faults(mark_differences(ontology), notes)
    if not ontology.concepts:
        notes.add("it has no concepts: nothing is an owl:Class, rdfs:Class or skos:Concept, or an operation")
    return replace(ontology, warnings=ontology.warnings + notes.lines(), location=location)


def _read(source: Any, name: str, file: str, imports: list[Document], notes: Notes) -> Ontology:
    parser = Parser(minted_namespace(name).rstrip("#"), imports, notes)
    several = list(source) if isinstance(source, list | tuple) else [source]
    # Whoever holds an rdflib graph has imported rdflib, and nobody else should have to.
    rdflib = sys.modules.get("rdflib")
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
        raise SemanticError("bad-argument", f"an ontology is loaded from {expected}, not a {type(source).__name__}")
    if isinstance(parsed, Graph):
        return read_graph(parsed, name, parser.imported_graphs(parsed), notes)
    from .schemas import read_schema

    return read_schema(parsed, name=name, file=file, imports=parser.imported_trees())


def _documents(given: list[str | PathLike[str] | Document]) -> list[Document]:
    return [each if isinstance(each, Document) else read_document(each) for each in given]
