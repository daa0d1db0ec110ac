"""Writes Turtle that keeps the order of what it is given, which rdflib's writer does not."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias
from urllib.parse import quote

from semantic.units import decimal_text

from .rdf.graph import Literal
from .rdf.namespaces import OWL, PREFIXES, RDF, prefixed


@dataclass(frozen=True, slots=True)
class Blank:
    about: "About"


Value: TypeAlias = "str | Literal | bool | int | Fraction | Blank | list[Value]"
"""A string is an IRI, and a list is an RDF list."""

About: TypeAlias = Sequence[tuple[str, "Value | None"]]
"""Predicates with their values. One whose value is None is left out."""

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_LINE = 110


def write_turtle(subjects: Iterable[tuple[str, About]]) -> str:
    statements = (f"{_iri(subject)}\n    {_about(about, 1)} ." for subject, about in subjects)
    text = "\n\n".join([write_prefixes(PREFIXES), *statements]) + "\n"
    # RDF has no way to hold half of a surrogate pair, which JSON can.
    return text.encode(errors="replace").decode()


def write_prefixes(prefixes: Mapping[str, object]) -> str:
    return "\n".join(f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in prefixes.items())


def write_string(text: str) -> str:
    # Every escape of JSON is one of Turtle's.
    return json.dumps(text, ensure_ascii=False)


def write_iri(iri: str, *, verbatim: bool = False) -> str:
    """Percent-encodes what no IRI may hold. With `verbatim` it is escaped instead, and so reads back unchanged."""
    return "<" + _NOT_IN_IRI.sub(lambda found: f"\\u{ord(found[0]):04X}" if verbatim else quote(found[0]), iri) + ">"


def _about(about: About, depth: int) -> str:
    pairs = [
        f"{'a' if predicate == RDF.type else _iri(predicate)} {_value(value, depth)}"
        for predicate, value in about
        if value is not None
    ]
    return _joined(pairs, " ;", depth)


def _joined(parts: list[str], separator: str, depth: int) -> str:
    line = f"{separator} ".join(parts)
    return line if len(line) + 4 * depth < _LINE else f"{separator}\n{'    ' * depth}".join(parts)


def _value(value: Value, depth: int) -> str:
    if isinstance(value, Blank):
        return _bracketed("[]", _about(value.about, depth + 1), depth)
    if isinstance(value, list):
        return _bracketed("()", _joined([_value(item, depth + 1) for item in value], "", depth + 1), depth)
    if isinstance(value, Literal):
        suffix = f"@{value.language}" if value.language else f"^^{_iri(value.datatype)}" if value.datatype else ""
        return write_string(value.text) + suffix
    if isinstance(value, str):
        return _iri(value)
    return _fraction(value) if isinstance(value, Fraction) else json.dumps(value)


def _bracketed(brackets: str, inside: str, depth: int) -> str:
    if "\n" not in inside:
        return f"{brackets[0]} {inside} {brackets[1]}"
    return f"{brackets[0]}\n{'    ' * (depth + 1)}{inside}\n{'    ' * depth}{brackets[1]}"


def _iri(iri: str) -> str:
    return prefixed(iri) or write_iri(iri)


def _fraction(number: Fraction) -> str:
    return decimal_text(number) or _value(Literal(str(number), OWL.rational), 0)
