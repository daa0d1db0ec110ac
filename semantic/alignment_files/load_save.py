"""Alignment files in any of the four formats."""

import re
from dataclasses import replace
from itertools import count
from os import PathLike, fspath
from pathlib import Path

from semantic._util.argcheck import PATH, expect
from semantic._util.document import Document, Source, document_of, read_document, write_text
from semantic.errors import Code, SemanticError
from semantic.model import Alignment
from semantic.ontology.rdf.syntaxes import read_turtle, read_xml
from semantic.ontology.rdf.xml_prepass import read_markup
from semantic.ontology.warnings import LoadWarnings

from .json_alignment import read_json, write_json
from .oaei import is_oaei, read_oaei, write_oaei
from .rdf_alignment import read_graph, write_turtle
from .sssom_notes import read_notes
from .sssom_reader import read_sssom
from .sssom_writer import write_sssom

_WRITERS = {"tsv": write_sssom, "rdf": write_oaei, "ttl": write_turtle, "json": write_json}

_START = rb"(?:\xef\xbb\xbf)?\s*+"
_JSON = re.compile(_START + rb'(?:\{\s*["}]|\[\s*[{\]])')
_XML = re.compile(_START + rb"<(?:[?!]|[\w.:-]+\s|Alignment>)")
_TURTLE = re.compile(_START + rb"(?:#.*+\s*+)*+(?:@?(?i:prefix\s+\S*:|base)\s*<|<\S+> )")
# Lines of ours that read back differently once a row's status is edited.
_DERIVED = re.compile(r'^\s*(?:"|<?interop:|sssom:mapping_)(?:checksum|likely|fingerprints|method|justification)\b')
_WORKBOOK = b"PK\x03\x04"
_BASE = "file:///"


def load_alignment(source: Source) -> Alignment:
    """Reads an alignment file. It is a path or bytes, and its content tells the format."""
    document = document_of(source, "alignment")
    file = document.name if isinstance(source, PATH) else None
    return replace(_read(document, Path(file) if file else None), file=file)


def _read(document: Document, path: Path | None) -> Alignment:
    if not document.data.strip():
        raise SemanticError(Code.BAD_ALIGNMENT, "the file is empty", document.name)
    if document.data.startswith(_WORKBOOK):
        raise SemanticError(
            Code.UNKNOWN_FORMAT, "this is a workbook or an archive; save the sheet as CSV, in UTF-8", document.name
        )
    if _JSON.match(document.data):
        return read_json(document)
    if _TURTLE.match(document.data):
        return read_graph(read_turtle(document, _BASE, LoadWarnings()))
    if not _XML.match(document.data):
        return read_sssom(document, path)
    markup = read_markup(document, LoadWarnings())
    return (
        read_oaei(markup, document.name) if is_oaei(markup) else read_graph(read_xml(document, _BASE, LoadWarnings()))
    )


def dump_alignment(alignment: Alignment, format: str) -> str:
    if format not in _WRITERS:
        raise SemanticError(Code.UNKNOWN_FORMAT, f"an alignment is written as one of {', '.join(_WRITERS)}")
    return _WRITERS[format](alignment)


def dump_table_for(alignment: Alignment, file: Path) -> str:
    """SSSOM, with what a user has added to the table in that file."""
    return write_sssom(alignment, read_notes(file))


def format_of(path: str | PathLike[str]) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _WRITERS:
        detail = "the name must end in .tsv (SSSOM), .rdf (the OAEI format), .ttl or .json"
        raise SemanticError(Code.UNKNOWN_FORMAT, detail, fspath(path))
    return format


def save_alignment(alignment: Alignment, path: str | PathLike[str]) -> None:
    """Writes an alignment file. The name selects SSSOM (.tsv), the OAEI format (.rdf), Turtle (.ttl) or JSON (.json).

    What a user has added to the file that it replaces is kept.
    """
    expect(alignment, Alignment, "the first argument is the alignment")
    expect(path, PATH, "an alignment is saved to a path")
    format, file = format_of(path), Path(path)
    if format == "tsv":
        write_text(path, dump_table_for(alignment, file))
    else:
        _copy_if_annotated(file, format)
        write_text(path, dump_alignment(alignment, format))


def _copy_if_annotated(file: Path, format: str) -> None:
    """These formats can hold anything, so a file with lines that we would not write stays as NAME.1.bak."""
    try:
        document = read_document(file) if file.is_file() else Document(file.name, b"")
        text, again = document.text(), dump_alignment(_read(document, file), format)
    except SemanticError:
        return
    if not _lines(text) <= _lines(again):
        copies = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
        write_text(next(copy for copy in copies if not copy.exists()), text)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines() if not _DERIVED.search(line)} - {""}
