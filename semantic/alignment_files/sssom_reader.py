"""Reading SSSOM: its metadata, its prefixes and the slots of a row."""

import re
from itertools import takewhile
from pathlib import Path

from semantic._util.document import Document, read_document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Json

from .predicates import BUILT_IN_PREFIXES
from .rows import EXTENSIONS, Row, alignment_of
from .spreadsheets import split_list
from .sssom_table import Table

METADATA_KEY = re.compile(r" *(curie_map|ext_source_name|ext_target_name) *:")
_FULL_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|urn:", re.IGNORECASE)


def read_sssom(document: Document, path: Path | None) -> Alignment:
    table = Table(document)
    metadata, terms = read_metadata(table, path)
    records = ((line, cells) for line, cells in table.records() if not table.is_comment(cells))
    rows = (row_of_slots(table.slots(cells), terms, line) for line, cells in records)
    names = (str(metadata.get(key) or "") for key in ("ext_source_name", "ext_target_name"))
    return alignment_of(rows, document.name, *names)


def read_metadata(table: Table, path: Path | None) -> tuple[dict[str, Json], "Terms"]:
    """From the # lines above the table or, where they have no prefixes, from the YAML file beside `path`."""
    metadata = _metadata([line[1:] if line.startswith("#") else "" for line in table.preamble], table.file)
    beside = [path.with_suffix(suffix) for suffix in (".yml", ".yaml")] if path else []
    if "curie_map" not in metadata and (found := next(filter(Path.is_file, beside), None)):
        external = read_yaml(read_document(found))
        if not isinstance(external, dict):
            raise SemanticError(Code.BAD_ALIGNMENT, "a table's metadata has keys, such as curie_map", str(found))
        return external | metadata, Terms(external.get("curie_map"), table.file, f"curie_map in {found.name}")
    place = f"or in {beside[0].name}" if beside else "and not in a .yml file beside it"
    return metadata, Terms(metadata.get("curie_map"), table.file, f"curie_map (in # lines above the table, {place})")


class Terms:
    """Expands the CURIEs of one file."""

    def __init__(self, curie_map: Json, file: str, place: str) -> None:
        """`place` says where the prefixes are declared."""
        declared = curie_map or {}
        if not isinstance(declared, dict) or not all(isinstance(iri, str) for iri in declared.values()):
            raise SemanticError(Code.BAD_ALIGNMENT, f"{place} must give an IRI for each prefix", file)
        self.file, self._place = file, place
        self.namespaces: dict[str, str] = declared | BUILT_IN_PREFIXES
        self._folded = {prefix.casefold(): iri for prefix, iri in self.namespaces.items()}

    def expand(self, term: str, line: int | None) -> str:
        term = term.removeprefix("<").removesuffix(">")
        prefix, colon, name = term.partition(":")
        if not term or (_FULL_IRI.match(term) and prefix not in self.namespaces):
            return term
        if colon and (namespace := self.namespaces.get(prefix) or self._folded.get(prefix.casefold())):
            return namespace + name
        hint = did_you_mean(prefix, self.namespaces)
        cause = (
            f"has a prefix that {self._place} does not declare{hint}"
            if colon
            else "is neither an IRI nor a prefix:name"
        )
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
    return Row(
        terms.expand(first("subject_id"), line),
        terms.expand(first("object_id"), line),
        predicate if predicate in ("=", "<", ">") else terms.expand(predicate, line),
        negated=bool(modifier),
        confidence=first("confidence"),
        status=first("ext_status", "status"),
        agreement=first("reviewer_agreement"),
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


def _metadata(comments: list[str], file: str) -> dict[str, Json]:
    """Only the keys that we use are read as YAML, so that a note typed among them does no harm."""
    metadata: dict[str, Json] = {}
    for index, comment in enumerate(comments):
        if key := METADATA_KEY.match(comment):
            inside = re.compile(rf"$| {{{key.start(1) + 1}}}").match
            block = "\n".join([comment, *takewhile(inside, (comments[n] for n in range(index + 1, len(comments))))])
            if key[1] in metadata:
                raise SemanticError(Code.BAD_ALIGNMENT, f"{key[1]} is given twice", file, index + 1)
            tree = read_yaml(Document(file, ("\n" * index + block).encode()))
            if not isinstance(tree, dict) or key[1] not in tree:
                raise SemanticError(Code.BAD_ALIGNMENT, f"a space must follow {key[1]}:", file, index + 1)
            metadata[key[1]] = tree[key[1]]
    return metadata
