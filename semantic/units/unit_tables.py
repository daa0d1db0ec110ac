"""The tables in data/units, and their definitions as exact fractions.

A table has one row a line, with `|` between cells and `,` between the items of a cell. pint resolves the definitions.
Starting it takes about a second, so its answers are kept in the user's cache until its tables or ours change.
"""

import json
from collections.abc import Sequence
from fractions import Fraction
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from semantic._util.cache import CacheEntry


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


_DIMENSION_OF_ROOT = {
    "ampere": "current",
    "bit": "information",
    "candela": "luminous intensity",
    "gram": "mass",
    "kelvin": "temperature",
    "meter": "length",
    "mole": "substance",
    "radian": "angle",
    "second": "time",
}


class Definition(NamedTuple):
    scale: Fraction
    dimensions: dict[str, int]
    zero: Fraction
    """What 0 of the unit is in base units: not 0 for the likes of °C."""


def resolve(expressions: Sequence[str]) -> dict[str, Definition]:
    """The expressions must be our own: pint's parser misreads what people type, and can be made to hang."""
    tables = (table.read_bytes() for table in sorted(folder_of("pint").glob("*.txt")))
    entry = CacheEntry("units", [json.dumps([_DIMENSION_OF_ROOT, expressions]).encode(), *tables])
    if (answers := entry.read()) is None:
        entry.write(answers := json.dumps(_ask_pint(expressions)).encode())
    return _definitions(expressions, json.loads(answers))


def _definitions(expressions: Sequence[str], answers: list[Any]) -> dict[str, Definition]:
    return {
        expression: Definition(Fraction(*scale), dimensions, Fraction(*zero))
        for expression, (scale, dimensions, zero) in zip(expressions, answers, strict=True)
    }


def _ask_pint(expressions: Sequence[str]) -> list[Any]:
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Fraction)
    answers = []
    for expression in expressions:
        quantity = registry.Quantity(registry.parse_expression(expression))
        root = quantity.to_root_units()
        zero = Fraction(registry.Quantity(Fraction(0), quantity.units).to_root_units().magnitude)
        dimensions = {_DIMENSION_OF_ROOT[name]: int(power) for name, power in root.unit_items()}
        answers.append([(Fraction(root.magnitude) - zero).as_integer_ratio(), dimensions, zero.as_integer_ratio()])
    return answers
