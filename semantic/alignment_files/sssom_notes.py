"""What a user has added to an SSSOM table, so that writing over the file keeps it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from semantic._util.document import read_document
from semantic.errors import SemanticError

from .checksums import Checksum
from .predicates import INTEROP, SSSOM, local_name
from .rows import EXTENSIONS, Row
from .sssom_reader import METADATA_KEY, read_metadata, row_of_slots
from .sssom_table import Table

COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("ext_status", "confidence", "comment", "ext_alternatives", "mapping_justification", "reviewer_label"),
    *(f"ext_{name}" for name in ("decided_at", *EXTENSIONS)),
)
"""Those that we write, with the ones that a reviewer needs first."""
INSTRUCTION = "comment: To decide a row set its ext_status to accepted or rejected. Leave ext_checksum as it is."
NO_LICENSE = f"license: {SSSOM}license/unspecified"
SET_ID = "mapping_set_id: urn:semantic-interop:mappings:"

_NOTE_COLUMN = "notes"
# These speak of one decision, and would be read as part of the next.
_SIGNING = ("reviewer_id", "reviewer_agreement", "review_date", "author_id", "author_label", "mapping_date")
_KEY = re.compile(r"[a-z_]+:(?: |$)")


@dataclass(slots=True)
class Notes:
    headings: dict[str, str] = field(default_factory=dict)
    """The user's own columns, each with its heading as they wrote it."""
    metadata: list[str] = field(default_factory=list)
    """Lines of YAML."""
    comments: list[str] = field(default_factory=list)
    """Free text from above the table and among its rows, as YAML comments."""
    extension_definitions: list[str] = field(default_factory=list)
    namespaces: dict[str, str] = field(default_factory=dict)
    other_rows: list[dict[str, str]] = field(default_factory=list)
    """The cells of rows that are no mappings."""
    earlier: dict[object, list[tuple[Row, dict[str, str]]]] = field(default_factory=lambda: defaultdict(list))

    def take(self, row: Row) -> dict[str, str]:
        """The user's cells for a row that is being written, and the alternatives that it had."""
        if not (rivals := self.earlier.get(_place(row))):
            return {}
        best = max(rivals, key=lambda each: (each[0].source == row.source, each[0].predicate == row.predicate))
        rivals.remove(best)
        old, cells = best
        moved = [] if row.decided_by and set(old.evidence) <= set(row.evidence) else _typed_comment(old)
        status = "review" if old.is_disputed else old.status.casefold() or row.status
        if (status, old.decided_by) != (row.status, row.decided_by):
            moved += [f"{name} was {text}" for name in _SIGNING if (text := cells.pop(name, ""))]
        if moved := [text for text in moved if text not in cells.get(_NOTE_COLUMN, "")]:
            self.headings.setdefault(_NOTE_COLUMN, _NOTE_COLUMN)
            cells[_NOTE_COLUMN] = " | ".join(filter(None, [cells.get(_NOTE_COLUMN), *moved]))
        return {name: text for name, text in cells.items() if name in self.headings or name == "ext_alternatives"}

    def orphans(self) -> list[str]:
        """Comment lines for the notes on rows that were not taken."""
        lines = []
        for row, cells in (each for rivals in self.earlier.values() for each in rivals):
            texts = [f"{heading}: {cells[name]}" for name, heading in self.headings.items() if cells.get(name)]
            if texts := [*texts, *_typed_comment(row)]:
                lines.append(_comment(f"On {cells['subject_id']} and {cells['object_id']} - {' | '.join(texts)}"))
        return lines


def read_notes(file: Path) -> Notes:
    """None are kept from a file that is absent, or is no table that can be read."""
    try:
        return _read(Table(read_document(file)), file) if file.is_file() else Notes()
    except SemanticError:
        return Notes()


def _read(table: Table, file: Path) -> Notes:
    _, terms = read_metadata(table, file)
    notes = Notes(namespaces=terms.namespaces)
    _read_preamble(table.preamble, notes)
    names, filled = _distinct(table.columns), set[str]()
    for line, cells in table.records():
        if table.is_comment(cells):
            notes.comments.append(_comment(" ".join(cells)))
            continue
        row, by_name = row_of_slots(table.slots(cells), terms, line), dict(zip(names, cells, strict=False))
        filled.update(name for name, cell in by_name.items() if cell)
        if row.is_mapping:
            notes.earlier[_place(row)].append((row, by_name))
        else:
            notes.other_rows.append(by_name)
    # Without ext_status, a column named status stands for it.
    ours = {*COLUMNS, *(() if "ext_status" in names else ("status",))}
    for name, heading in zip(names, table.headings, strict=True):
        if name not in ours and (heading or name in filled):
            notes.headings[name] = heading if name in table.columns else name
    return notes


def _distinct(columns: list[str]) -> list[str]:
    """A column with no name, or with another's, gets one from its position."""
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(columns, 1):
        seen[name] += 1
        names.append(name if name and seen[name] == 1 else f"{name or 'column'}_{position}")
    return names


def _read_preamble(lines: list[str], notes: Notes) -> None:
    found = (key.start(1) for line in lines if line.startswith("#") and (key := METADATA_KEY.match(line[1:])))
    margin = "#" + " " * next(found, 0)
    blocks: list[list[str]] = []
    for line in lines:
        text = line.removeprefix(margin) if line.startswith(margin) else ""
        if _KEY.match(text):
            blocks.append([text])
        elif blocks and text.startswith(("  ", "- ")):
            blocks[-1].append(text)
        elif line.strip("# ") and not line.startswith("sep="):
            notes.comments.append(_comment(line))
    for first, *rest in blocks:
        if first.startswith("extension_definitions:"):
            notes.extension_definitions = _own_definitions(rest)
        elif not (METADATA_KEY.match(first) or first in (INSTRUCTION, NO_LICENSE) or first.startswith(SET_ID)):
            notes.metadata += [first, *rest]


def _own_definitions(lines: list[str]) -> list[str]:
    entries = re.split(r"(?m)^- +", "\n".join(line.strip() for line in lines))[1:]
    own = (entry.splitlines() for entry in entries if "interop:" not in entry and INTEROP not in entry)
    return [f"  {'  ' if index else '- '}{line}" for entry in own for index, line in enumerate(entry)]


def _place(row: Row) -> object:
    """It stays the same when the alignment is turned round, or a schema gets a new name."""
    return frozenset(map(local_name, (row.source, row.target))), local_name(row.extensions["operation"])


def _typed_comment(row: Row) -> list[str]:
    """The row's comment if a person wrote in it. Aligning again would put new evidence there."""
    written = Checksum.read(row.extensions["checksum"])
    is_ours = written.has_evidence(row.evidence) if written else row.from_first_release
    return [] if is_ours else list(row.evidence)


def _comment(text: str) -> str:
    return "# " + " ".join(text.lstrip("# ").split())
