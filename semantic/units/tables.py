"""The tables in data/units: one row a line, with `|` between cells and `,` between the items of a cell."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path


def rows(table: str, columns: int) -> list[list[str]]:
    """Cells left off the end of a row are empty."""
    text = (files("semantic._data") / "units" / f"{table}.txt").read_text(encoding="utf-8")
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return [([cell.strip() for cell in line.split("|")] + [""] * columns)[:columns] for line in lines]


def items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split(",") if item]


def pairs(table: str) -> dict[str, str]:
    """A table of names, several to a row, and what each stands for."""
    return {name: meaning for names, meaning in rows(table, 2) for name in items(names)}


def folder_of(package: str) -> Path:
    """Where another package keeps its tables, found without the second that importing it would take."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent
