"""Writing SSSOM."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from semantic.model import Alignment

from .predicates import BUILT_IN_PREFIXES, INTEROP, local_name
from .rows import Row, rows_of
from .spreadsheets import guarded, join_list, quoted
from .sssom_notes import COLUMNS, INSTRUCTION, NO_LICENSE, SET_ID, Notes

_EXTENSIONS = ("source_name", "target_name", *(name[4:] for name in COLUMNS if name.startswith("ext_")))
# Readers of YAML 1.1 take these for booleans and null.
_NOT_TEXT = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def write_sssom(alignment: Alignment, notes: Notes | None = None) -> str:
    notes = notes or Notes()
    rows = [(row, notes.take(row)) for row in rows_of(alignment)]
    alternatives = defaultdict(list)
    for suggestion in alignment.suggestions:
        alternatives[suggestion.source].append(suggestion.target)
    if alternatives:
        for _, kept in rows:
            kept.pop("ext_alternatives", None)
    prefixes = _Prefixes(_still_used(notes, [kept for _, kept in rows]))
    table = [_cells(row, alternatives[row.source], prefixes) | kept for row, kept in rows] + notes.other_rows
    columns = (*COLUMNS, *notes.headings)
    lines = [
        *("#" + line for line in _metadata(alignment, prefixes, notes)),
        "\t".join(map(_written, (*COLUMNS, *notes.headings.values()))),
        *("\t".join(_written(cells.get(name, "")) for name in columns) for cells in table),
    ]
    return "\n".join(lines) + "\n"


def _still_used(notes: Notes, kept: list[dict[str, str]]) -> dict[str, str]:
    """The earlier file's prefixes that the text kept from it needs."""
    cells = (text for row in (*kept, *notes.other_rows) for text in row.values())
    used = set(re.findall(r"([\w.-]+):", " ".join((*notes.metadata, *notes.extension_definitions, *cells))))
    return {prefix: iri for prefix, iri in notes.namespaces.items() if prefix in used}


# A review writes the whole file again after each key, with nearly the same cells.
@lru_cache(maxsize=2**16)
def _written(cell: str) -> str:
    return quoted(guarded(cell))


class _Prefixes:
    """Names a prefix for each namespace as it is met."""

    def __init__(self, kept: dict[str, str]) -> None:
        declared = kept | BUILT_IN_PREFIXES | {"interop": INTEROP}
        self._known = {iri: prefix for prefix, iri in declared.items()}
        self._taken = {*declared, *_NOT_TEXT, "http", "https", "urn"}
        self.used = {name: declared[name] for name in (*kept, "interop", "semapv", "skos")}

    def compact(self, iri: str) -> str:
        name = local_name(iri)
        namespace = iri.removesuffix(name)
        if not namespace:
            return iri
        if namespace not in self._known:
            self._known[namespace] = self._new_prefix(namespace)
        self.used[self._known[namespace]] = namespace
        return f"{self._known[namespace]}:{name}"

    def _new_prefix(self, namespace: str) -> str:
        last = re.sub(r"\.(owl|rdf|ttl)$", "", local_name(namespace.rstrip("#/:")).lower())
        stem = re.sub(r"[^a-z0-9]+", "_", last).lstrip("_0123456789")[:40].rstrip("_") or "ns"
        prefix = stem if stem not in self._taken else ""
        prefix = prefix or next(f"{stem}{n}" for n in count(2) if f"{stem}{n}" not in self._taken)
        self._taken.add(prefix)
        return prefix


def _cells(row: Row, alternatives: list[str], prefixes: _Prefixes) -> dict[str, str]:
    cells = (
        prefixes.compact(row.source),
        row.source_label,
        prefixes.compact(row.predicate),
        "Not" if row.negated else "",
        prefixes.compact(row.target),
        row.target_label,
        row.status,
        row.confidence,
        join_list(row.evidence),
        join_list(map(prefixes.compact, alternatives)),
        f"semapv:{row.method}",
        row.decided_by,
        row.decided_at,
        *(row.extensions | {"operation": prefixes.compact(row.extensions["operation"])}).values(),
    )
    return dict(zip(COLUMNS, cells, strict=True))


def _metadata(alignment: Alignment, prefixes: _Prefixes, notes: Notes) -> Iterator[str]:
    yield "curie_map:"
    yield from (f"  {prefix}: {_yaml(iri)}" for prefix, iri in sorted(prefixes.used.items()))
    pair = json.dumps([alignment.source_name, alignment.target_name, sorted(prefixes.used.values())])
    defaults = (SET_ID + hashlib.sha256(pair.encode()).hexdigest()[:16], NO_LICENSE, INSTRUCTION)
    given = {line.partition(":")[0] for line in notes.metadata}
    yield from (line for line in defaults if line.partition(":")[0] not in given)
    yield from notes.metadata
    yield from notes.comments
    yield from notes.orphans()
    yield "extension_definitions:"
    for name in _EXTENSIONS:
        yield f"  - slot_name: ext_{name}"
        yield f"    property: interop:{name}"
    yield from notes.extension_definitions
    names = {"source": alignment.source_name, "target": alignment.target_name}
    yield from (f"ext_{side}_name: {_yaml(name)}" for side, name in names.items() if name)


def _yaml(text: str) -> str:
    """Text on one line, in which a spreadsheet finds nowhere to split."""
    if re.fullmatch(r"[A-Za-z][\w:/#.%~-]*(?<!:)", text, re.ASCII) and text.lower() not in _NOT_TEXT:
        return text
    return '"' + re.sub(r'[^ -~]|[",;\\]', lambda found: f"\\U{ord(found[0]):08x}", text) + '"'
