"""The lines and cells of an SSSOM table, also after a spreadsheet has saved it in its own way."""

import csv
import io
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING

from semantic._util.document import Document
from semantic.errors import Code, SemanticError

from .spreadsheets import unguarded

if TYPE_CHECKING:
    from _csv import Reader

_REQUIRED = ("subject_id", "predicate_id", "object_id")
_DECIDING = (
    *("ext_status", "ext_operation", "predicate_modifier"),
    *("confidence", "mapping_justification", "reviewer_agreement"),
)
_TERM = re.compile(r"[\w.-]+:\S+")
_QUOTING = 'put a cell that holds a quote in quotes, and double the quote: "8"" plate"'


class Table:
    def __init__(self, document: Document) -> None:
        self.file = document.name
        self._lines = io.StringIO(document.text(), newline="").readlines()
        self._start, self._separator = _find_heading(self._lines, self.file)
        try:
            self.preamble = [self._unsplit(line) for line in self._lines[: self._start]]
            """The lines above the heading."""
            self.headings = [cell.strip() for cell in next(self._reader(self._lines[self._start : self._start + 1]))]
        except csv.Error as error:
            raise self._error(f"the lines above the first row can't be read: {error}", None) from None
        self.columns = [_column(heading) for heading in self.headings]
        _check_columns(self.columns, self.file, self._start + 1)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that holds something, with its cells: a row, or a comment among the rows."""
        first = line = self._start + 2
        reader = self._reader(self._lines[first - 1 :])
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                self._check_cells(cells, self._lines[line - 1 : first - 1 + reader.line_num], line)
                if any(cells) and not (_column(cells[0]) == self.columns[0] and [*map(_column, cells)] == self.columns):
                    yield line, [*map(unguarded, cells)]
                line = first + reader.line_num
        except csv.Error as error:
            detail = f"this row can't be read ({error}); a cell that opens a quote must end by closing it"
            raise self._error(detail, line) from None

    def is_comment(self, cells: list[str]) -> bool:
        """A label that starts with # and was moved to the front is none."""
        return cells[0].startswith("#") and (self.columns[0] == "subject_id" or not any(cells[1:]))

    def slots(self, cells: list[str]) -> dict[str, str]:
        return dict(zip(self.columns, cells, strict=False))

    def _reader(self, lines: list[str]) -> "Reader":
        return csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=True)

    def _unsplit(self, line: str) -> str:
        """As it was before a spreadsheet split, quoted and padded it."""
        cells = next(csv.reader([line], delimiter=self._separator), [])
        return self._separator.join(cells).strip(self._separator).strip()

    def _check_cells(self, cells: list[str], lines: list[str], line: int) -> None:
        width = len(self.columns)
        if any(cells[width:]):
            detail = f"this row has more cells than the {width} columns; quote any that holds {self._separator!r}"
            raise self._error(detail, line)
        # Two stray quotes make one cell of all between them, and so a row that nobody wrote.
        if any(map(self._looks_like_row, lines[1:])):
            raise self._error(f"a quote here takes in the rows down to line {line + len(lines) - 1}; {_QUOTING}", line)
        if len(cells) < width == lines[0].count(self._separator) + 1 and not self.is_comment(cells):
            raise self._error(f"a quote here takes in the cells after it; {_QUOTING}", line)

    def _looks_like_row(self, line: str) -> bool:
        slots = self.slots([cell.strip('" \r\n') for cell in line.split(self._separator)])
        return all(_TERM.fullmatch(slots.get(name, "")) for name in ("subject_id", "object_id"))

    def _error(self, detail: str, line: int | None) -> SemanticError:
        return SemanticError(Code.BAD_ALIGNMENT, detail, self.file, line)


def _find_heading(lines: list[str], file: str) -> tuple[int, str]:
    """The index of the line that names the columns, and their separator. A title may stand above it."""
    for index, line in enumerate(lines):
        for separator in "\t,;|" if "subject" in line.casefold() and not line.lstrip('"').startswith("#") else "":
            if "subject_id" in map(_column, line.split(separator)):
                return index, separator
    raise SemanticError(
        Code.BAD_ALIGNMENT,
        f"this is not a JSON, RDF or SSSOM alignment: no line names the columns {', '.join(_REQUIRED)}",
        file,
    )


def _column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().strip('"').strip().casefold())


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
