"""Writing SSSOM, with the columns that a reviewer needs first."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from semantic.model import Alignment

from .predicates import BUILT_IN_PREFIXES, INTEROP, SSSOM, local_name
from .rows import EXTENSIONS, Row, rows_of
from .spreadsheets import guarded, join_list, quoted

_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("ext_status", "confidence", "comment", "ext_alternatives", "mapping_justification", "reviewer_label"),
    *(f"ext_{name}" for name in ("decided_at", *EXTENSIONS)),
)
_EXTENSIONS = ("source_name", "target_name", *(name[4:] for name in _COLUMNS if name.startswith("ext_")))
# Readers of YAML 1.1 take these for booleans and null.
_NOT_TEXT = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def write_sssom(alignment: Alignment) -> str:
    prefixes = _Prefixes()
    alternatives = defaultdict(list)
    for suggestion in alignment.suggestions:
        alternatives[suggestion.source].append(suggestion.target)
    table = [_cells(row, alternatives[row.source], prefixes) for row in rows_of(alignment)]
    lines = [
        *("#" + line for line in _metadata(alignment, prefixes)),
        "\t".join(_COLUMNS),
        *("\t".join(map(_written, cells)) for cells in table),
    ]
    return "\n".join(lines) + "\n"


# A review writes the whole file again after each key, with nearly the same cells.
@lru_cache(maxsize=2**16)
def _written(cell: str) -> str:
    return quoted(guarded(cell))


class _Prefixes:
    """Names a prefix for each namespace as it is met."""

    def __init__(self) -> None:
        self._known = {iri: prefix for prefix, iri in BUILT_IN_PREFIXES.items()} | {INTEROP: "interop"}
        self._taken = {*self._known.values(), *_NOT_TEXT, "http", "https", "urn"}
        self.used = {"interop": INTEROP, **{name: BUILT_IN_PREFIXES[name] for name in ("semapv", "skos")}}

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


def _cells(row: Row, alternatives: list[str], prefixes: _Prefixes) -> tuple[str, ...]:
    return (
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


def _metadata(alignment: Alignment, prefixes: _Prefixes) -> Iterator[str]:
    yield "curie_map:"
    yield from (f"  {prefix}: {_yaml(iri)}" for prefix, iri in sorted(prefixes.used.items()))
    pair = json.dumps([alignment.source_name, alignment.target_name, sorted(prefixes.used.values())])
    yield f"mapping_set_id: urn:semantic-interop:mappings:{hashlib.sha256(pair.encode()).hexdigest()[:16]}"
    yield f"license: {SSSOM}license/unspecified"
    yield "comment: To decide a row set its ext_status to accepted or rejected. Leave ext_checksum as it is."
    yield "extension_definitions:"
    for name in _EXTENSIONS:
        yield f"  - slot_name: ext_{name}"
        yield f"    property: interop:{name}"
    names = {"source": alignment.source_name, "target": alignment.target_name}
    yield from (f"ext_{side}_name: {_yaml(name)}" for side, name in names.items() if name)


def _yaml(text: str) -> str:
    """Text on one line, in which a spreadsheet finds nowhere to split."""
    if re.fullmatch(r"[A-Za-z][\w:/#.%~-]*(?<!:)", text, re.ASCII) and text.lower() not in _NOT_TEXT:
        return text
    return '"' + re.sub(r'[^ -~]|[",;\\]', lambda found: f"\\U{ord(found[0]):08x}", text) + '"'
