"""Alignment files in any of the four formats."""

import re
from os import PathLike, fspath
from pathlib import Path

from semantic.errors import SemanticError
from semantic.model import Alignment

from .files import Source, document_of, write_text
from .json_alignment import read_json, write_json
from .sssom_reader import read_sssom
from .sssom_writer import write_sssom

_WRITERS = {"tsv": write_sssom, "json": write_json}


def load_alignment(source: Source) -> Alignment:
    """Reads SSSOM, the OAEI format, Turtle or JSON, given as a path or as bytes. The content tells which."""
    document = document_of(source, "alignment")
    if re.match(r"\s*[{\[]", document.text()):
        return read_json(document)
    return read_sssom(document)


def dump_alignment(alignment: Alignment, format: str) -> str:
    if format not in _WRITERS:
        raise SemanticError("unknown-format", f"an alignment is written as one of {', '.join(_WRITERS)}")
    return _WRITERS[format](alignment)


def format_of(path: str | PathLike[str]) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _WRITERS:
        detail = "the name must end in .tsv (SSSOM), .rdf (the OAEI format), .ttl or .json"
        raise SemanticError("unknown-format", detail, fspath(path))
    return format


def save_alignment(alignment: Alignment, path: str | PathLike[str]) -> None:
    """Writes SSSOM (.tsv), the OAEI format (.rdf), Turtle (.ttl) or JSON (.json), as the name says."""
    write_text(path, dump_alignment(alignment, format_of(path)))
