"""Reading SSSOM, also after a spreadsheet has saved it in its own way."""

import csv
import io
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import takewhile

from semantic._util.document import Document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Json

from .predicates import BUILT_IN_PREFIXES, SSSOM
from .rows import EXTENSIONS, Row, alignment_of
from .spreadsheets import split_list, unguarded

_REQUIRED = ("subject_id", "predicate_id", "object_id")
_DECIDING = ("ext_status", "ext_operation", "predicate_modifier", "confidence", "mapping_justification")
_METADATA_KEY = re.compile(r" *(curie_map|ext_source_name|ext_target_name) *:")
_FULL_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|urn:", re.IGNORECASE)
_NO_TERM = SSSOM + "NoTermFound"


def read_sssom(document: Document) -> Alignment:
    lines = io.StringIO(document.text(), newline="").readlines()
    start, separator = _find_heading(lines, document.name)
    try:
        metadata = _metadata([_comment(line, separator) for line in lines[:start]], document.name)
    except csv.Error as error:
        raise SemanticError(
            Code.BAD_ALIGNMENT, f"the lines above the table can't be read: {error}", document.name
        ) from None
    terms = Terms(metadata.get("curie_map"), document.name)
    rows = (row_of_slots(slots, terms, line) for line, slots in _records(lines, start, separator, document.name))
    names = (str(metadata.get(key) or "") for key in ("ext_source_name", "ext_target_name"))
    return alignment_of((row for row in rows if _NO_TERM not in (row.source, row.target)), document.name, *names)


class Terms:
    """Expands the CURIEs of one file."""

    def __init__(self, curie_map: Json, file: str) -> None:
        declared = curie_map or {}
        if not isinstance(declared, dict) or not all(isinstance(iri, str) for iri in declared.values()):
            raise SemanticError(Code.BAD_ALIGNMENT, "curie_map must give an IRI for each prefix", file)
        self.file = file
        self._namespaces: dict[str, str] = declared | BUILT_IN_PREFIXES
        self._folded = {prefix.casefold(): iri for prefix, iri in self._namespaces.items()}

    def expand(self, term: str, line: int | None) -> str:
        term = term.removeprefix("<").removesuffix(">")
        prefix, colon, name = term.partition(":")
        if not term or (_FULL_IRI.match(term) and prefix not in self._namespaces):
            return term
        if colon and (namespace := self._namespaces.get(prefix) or self._folded.get(prefix.casefold())):
            return namespace + name
        hint = did_you_mean(prefix, self._namespaces) or "; were the # lines above the table lost?"
        cause = f"has a prefix that curie_map does not declare{hint}" if colon else "is no IRI and no prefix:name"
        raise SemanticError(Code.BAD_ALIGNMENT, f"{term[:200]!r} {cause}", self.file, line)


def row_of_slots(slots: dict[str, str], terms: Terms, line: int | None) -> Row:
    def first(*names: str) -> str:
        return next((slots[name] for name in names if slots.get(name)), "")

    modifier = first("predicate_modifier")
    if modifier.casefold() not in ("", "not"):
        raise SemanticError(
            Code.BAD_ALIGNMENT, f"predicate_modifier is Not or empty, not {modifier[:80]!r}", terms.file, line
        )
    predicate, method = first("predicate_id"), first("mapping_justification", "match_type")
    # The author of a guess decided nothing.
    by_hand = "manual" in method.casefold()
    extensions = {name: first(f"ext_{name}") for name in EXTENSIONS}
    status = first("ext_status", "status")
    # SSSOM's agreement runs from -1 to 1, and 0 is "unsure".
    disputed = not modifier and not re.fullmatch(r"|\+?[0.,]*[1-9][\d.,]*%?", first("reviewer_agreement"))
    return Row(
        terms.expand(first("subject_id"), line),
        terms.expand(first("object_id"), line),
        predicate if predicate in ("=", "<", ">") else terms.expand(predicate, line),
        negated=bool(modifier),
        confidence=first("confidence"),
        status="review" if disputed and not status.casefold().startswith("reject") else status,
        method=method,
        evidence=split_list(first("comment")),
        source_label=first("subject_label"),
        target_label=first("object_label"),
        decided_by=first("reviewer_label", "reviewer_id") or first("author_label", "author_id") * by_hand,
        decided_at=first("ext_decided_at", "review_date") or first("mapping_date") * by_hand,
        extensions=extensions | {"operation": terms.expand(extensions["operation"], line)},
        from_first_release="ext_alternatives" in slots and slots.keys().isdisjoint(("ext_likely", "ext_checksum")),
        line=line,
    )


def _find_heading(lines: list[str], file: str) -> tuple[int, str]:
    """The index of the line that names the columns, and their separator. A title may stand above it."""
    for index, line in enumerate(lines):
        for separator in "\t,;|" if "subject" in line.casefold() and not line.lstrip('"').startswith("#") else "":
            if "subject_id" in map(_column, line.split(separator)):
                return index, separator
    raise SemanticError(
        Code.BAD_ALIGNMENT,
        f"this is no JSON, RDF or SSSOM alignment: no line names the columns {', '.join(_REQUIRED)}",
        file,
    )


def _column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().strip('"').strip().casefold())


def _comment(line: str, separator: str) -> str:
    """A `#` line as it was before a spreadsheet split, quoted and padded it. Any other line is blank."""
    text = separator.join(next(csv.reader([line], delimiter=separator), [])).strip(separator).strip()
    return text[1:] if text.startswith("#") else ""


def _metadata(comments: list[str], file: str) -> dict[str, Json]:
    """Only the keys that we use are read as YAML, so that a note typed among them does no harm."""
    metadata: dict[str, Json] = {}
    for index, comment in enumerate(comments):
        if key := _METADATA_KEY.match(comment):
            inside = re.compile(rf"$| {{{key.start(1) + 1}}}").match
            block = "\n".join([comment, *takewhile(inside, (comments[n] for n in range(index + 1, len(comments))))])
            if key[1] in metadata:
                raise SemanticError(Code.BAD_ALIGNMENT, f"{key[1]} is given twice", file, index + 1)
            tree = read_yaml(Document(file, ("\n" * index + block).encode()))
            if not isinstance(tree, dict) or key[1] not in tree:
                raise SemanticError(Code.BAD_ALIGNMENT, f"a space must follow {key[1]}:", file, index + 1)
            metadata[key[1]] = tree[key[1]]
    return metadata


def _records(lines: list[str], start: int, separator: str, file: str) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=True)
    line = start + 1
    try:
        columns = [_column(heading) for heading in next(reader)]
        _check_columns(columns, file, line)
        line = start + reader.line_num + 1
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(columns) :]):
                detail = f"this row has more cells than the {len(columns)} columns; quote any that holds {separator!r}"
                raise SemanticError(Code.BAD_ALIGNMENT, detail, file, line)
            if any(cells) and not _is_aside(cells, columns):
                yield line, dict(zip(columns, map(unguarded, cells), strict=False))
            line = start + reader.line_num + 1
    except csv.Error as error:
        detail = f"this row can't be read ({error}); a cell that opens a quote must end by closing it"
        raise SemanticError(Code.BAD_ALIGNMENT, detail, file, line) from None


def _is_aside(cells: list[str], columns: list[str]) -> bool:
    """A comment, or the heading again. A label that starts with # and was moved to the front is neither."""
    if cells[0].startswith("#"):
        return columns[0] == "subject_id" or not any(cells[1:])
    return _column(cells[0]) == columns[0] and list(map(_column, cells)) == columns


def _check_columns(columns: list[str], file: str, line: int) -> None:
    for name in _REQUIRED:
        if name not in columns:
            raise SemanticError(Code.BAD_ALIGNMENT, f"the column {name} is missing", file, line)
    for name in (*_REQUIRED, *_DECIDING):
        if columns.count(name) > 1:
            raise SemanticError(Code.BAD_ALIGNMENT, f"there are two columns named {name}; keep one", file, line)
        # Passing over a misspelt one would turn its guesses and rejections into accepted rows.
        if name not in columns and (near := get_close_matches(name, columns, n=1, cutoff=0.85)):
            raise SemanticError(Code.BAD_ALIGNMENT, f"SSSOM has no column {near[0]}; did you mean {name}?", file, line)
