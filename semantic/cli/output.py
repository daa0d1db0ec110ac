"""Results on standard output; progress, hints and errors on standard error. Users' text is never markup."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import typer

if TYPE_CHECKING:
    from rich.console import Console

COLOURS = {
    **dict.fromkeys(("accepted", "translated", "always"), "green"),
    **dict.fromkeys(("review", "sometimes"), "yellow"),
    **dict.fromkeys(("rejected", "never"), "red"),
}

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With the characters that would command a terminal spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def coloured(text: str, colour: str | None, stream: TextIO) -> str:
    return typer.style(text, fg=colour) if colour and stream.isatty() and not os.environ.get("NO_COLOR") else text


def say(text: str = "") -> None:
    """A line of the result."""
    print(printable(text), flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def tell(text: str, colour: str | None = None) -> None:
    """A hint or an error."""
    print(coloured(printable(text), colour, sys.stderr), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}", "yellow")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {re.sub('y$', 'ie', noun)}s"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Cells wrap and are never cut. A cell that is a status has its colour."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        grid.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell), COLOURS.get(cell, "")) for cell in row))
    _console(sys.stdout).print(grid)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `report(stage, done, total)`, which draws a bar where standard error is a terminal."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Progress(
        *columns, console=_console(sys.stderr), transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    )
    with bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=printable(stage), completed=done, total=total or None
        )


def _console(stream: TextIO) -> Console:
    from rich.console import Console

    return Console(file=stream, markup=False, emoji=False, highlight=False)
