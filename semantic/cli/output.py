"""Results on standard output; progress, hints and errors on standard error. Users' text is never markup."""

import json
import os
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import typer

from semantic._util.platforms import terminal_shows_colours

_COLOURS = {
    **dict.fromkeys(("accepted", "translated", "always", "holds"), "green"),
    **dict.fromkeys(("review", "sometimes"), "yellow"),
    "likely": "cyan",
    **dict.fromkeys(("rejected", "never", "breaks"), "red"),
}

_GAP = "  "
_NARROWEST = 30
_SECONDS_BETWEEN_REPORTS = 5
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With the characters that would command a terminal spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def coloured(text: str, stream: TextIO, **style: Any) -> str:
    is_wanted = stream.isatty() and not os.environ.get("NO_COLOR")
    return typer.style(text, **style) if is_wanted and terminal_shows_colours() else text


def status_word(word: str) -> str:
    return coloured(word, sys.stdout, fg=_COLOURS[word]) if word in _COLOURS else word


def say(text: str = "") -> None:
    """A line of the result."""
    print(printable(text), flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def tell(text: str, colour: str | None = None) -> None:
    """A hint or an error."""
    print(coloured(printable(text), sys.stderr, fg=colour), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}", "yellow")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Only the last column wraps, so a name is never cut. Where it has too little room it goes below its row."""
    from rich.cells import cell_len

    cells = [[printable(re.sub(r"[\t\n]", " ", cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(cell_len(row[column]) for row in cells) for column in range(len(headings) - 1)]
    start = sum(widths) + len(_GAP) * len(widths)
    beside = start + min(max(cell_len(row[-1]) for row in cells), _NARROWEST) <= width()
    for row in cells:
        *fixed, last = row
        padded = (
            _shaded(cell, row is cells[0]) + " " * (size - cell_len(cell))
            for cell, size in zip(fixed, widths, strict=True)
        )
        lead = "".join(cell + _GAP for cell in padded)
        if beside:
            first, *rest = wrapped(last, start) or [""]
            lines = [lead + _shaded(first.lstrip(), row is cells[0]), *rest]
        else:
            lines = [lead, *(_dim(line) for line in wrapped(last, 6) if row is not cells[0])]
        print("\n".join(line.rstrip() for line in lines))
    sys.stdout.flush()


def width() -> int:
    return max(shutil.get_terminal_size().columns, 40)


def wrapped(text: str, indent: int = 0, hang: int = 0) -> list[str]:
    wrapper = textwrap.TextWrapper(
        width(), " " * indent, " " * (indent + hang), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(text)


def paragraph(text: str, indent: int = 0, hang: int = 0) -> None:
    """Prose in the result, wrapped to the terminal."""
    for line in wrapped(text, indent, hang):
        say(line)


def _shaded(cell: str, is_heading: bool) -> str:
    return coloured(cell, sys.stdout, bold=True) if is_heading else status_word(cell)


def _dim(text: str) -> str:
    return coloured(text, sys.stdout, dim=True)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `report(stage, done, total)`: a bar on a terminal, else a line now and then, for a log."""
    if not sys.stderr.isatty():
        yield _logged_progress()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def report(stage: str, done: int, total: int) -> None:
            bar.update(task, description=printable(stage), completed=done, total=total or None)

        yield report


def _logged_progress() -> Callable[[str, int, int], None]:
    last = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            tell(f"{stage}: {done:,} of {total:,}" if total else stage)
            last = time.monotonic()

    return report
