"""JADE's option for Java types writes a long as `2L` and a float as `1.5F`, which could be litres or degrees too.

SL is read as JADE means it, and the envelope keeps the places of such numbers for the gate, which knows the units.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import Field, Json, Ontology, Problem, Verdict
from semantic.model.content_terms import field_at
from semantic.model.pointers import format_key, parse_pointer

from .notations import Word, read_number

SUFFIXES = "x_sl_suffixes"
"""The parameter that lists those places, as in `L/volume F/dose/rate`. It is not delivered."""

_LONG_OR_FLOAT = re.compile(r"[+-]?[0-9]+L|[+-]?[0-9]*[.eE][0-9eE+-]*F")
_UNITS = {"L": ("L",), "F": ("°F", "farad")}


def read_java_numbers(content: Json) -> dict[str, Json]:
    """`content` with every word settled, and the parameter for its suffixes if it has any."""
    places: list[str] = []
    content = _settled(content, "", places)
    return {"content": content, SUFFIXES: " ".join(places)} if places else {"content": content}


def _settled(value: Json, path: str, places: list[str]) -> Json:
    if isinstance(value, dict):
        return {key: _settled(item, path + format_key(key), places) for key, item in value.items()}
    if isinstance(value, list):
        return [_settled(item, f"{path}/{index}", places) for index, item in enumerate(value)]
    if not isinstance(value, Word):
        return value
    with suppress(ValueError, ArithmeticError):
        if _LONG_OR_FLOAT.fullmatch(value) and (number := read_number(value[:-1])) is not None:
            places.append(value[-1] + path)
            return number
    return str(value)


def suffix_problems(
    message: Mapping[str, Json], content: Json, verdict: Verdict, ontology: Ontology
) -> Iterator[Problem]:
    """One for each number whose suffix, read as a unit, would make it another amount."""
    converted = {change.path for change in verdict.changes if change.sent != change.delivered}
    for place in str(message[SUFFIXES]).split():
        suffix, path = place[0], place[1:]
        with suppress(LookupError, TypeError, ValueError):  # The content has been changed since it was read.
            field = field_at(parse_pointer(path), content, ontology)
            # Where the field has no unit, a rule may have given it one.
            if _fits_otherwise(_UNITS[suffix], field) if field and field.unit else path in converted:
                unit = _UNITS[suffix][0]
                detail = f'this number\'s {suffix} may be a unit or a Java type; leave it out, or write "5 {unit}"'
                yield Problem(Code.AMBIGUOUS_UNIT.value, path, detail)


def _fits_otherwise(readings: tuple[str, ...], field: Field) -> bool:
    own = units.unit_or_none(field.unit.text) if field.unit else None
    with suppress(SemanticError):
        return own is None or any(unit != own and unit.measures_like(own) for unit in map(units.read_unit, readings))
    return True
