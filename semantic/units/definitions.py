"""What pint says that our tables' definitions come to, in exact fractions.

Starting pint takes about a second, so its answers are kept in the user's cache until its tables or ours change.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from ..folders import cache_folder
from .tables import folder_of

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
    path = _cache_file(expressions)
    with suppress(OSError, ValueError, TypeError):
        return _definitions(expressions, json.loads(path.read_bytes()))
    answers = _ask_pint(expressions)
    with suppress(OSError):  # Without a cache, we are only slower to start.
        _keep(path, json.dumps(answers))
    return _definitions(expressions, answers)


def _cache_file(expressions: Sequence[str]) -> Path:
    digest = hashlib.sha256(json.dumps([_DIMENSION_OF_ROOT, expressions]).encode())
    for table in sorted(folder_of("pint").glob("*.txt")):
        digest.update(table.read_bytes())
    return cache_folder() / f"units-{digest.hexdigest()[:24]}.json"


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


def _keep(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
