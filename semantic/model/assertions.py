"""What a schema asserts beyond the model's types, as JSON Schema 2020-12 for a validator."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from semantic.errors import Code

DEFINITIONS = "#/$defs/"
UNREAD = "unread"
"""The name of the subschema that stands for each part that could not be read."""

_REFERENCE = re.compile(r'"#/\$defs/(\w+)"')


@dataclass(frozen=True, slots=True)
class SchemaAssertion:
    schema: str
    """As JSON text. Each `$ref` names one of the ontology's `subschemas`. Null is never checked against it."""
    other_keys: tuple[str, ...] = ()
    """The keys of the object that it does not describe, such as parameters beside a request's body."""


class Violation(NamedTuple):
    keys: tuple[str | int, ...]
    code: Code
    detail: str
    """What follows the name of the field."""


def subschemas_used(schema: str, subschemas: Mapping[str, str]) -> list[str]:
    """The names of all that a schema's references lead to."""
    names = list(dict.fromkeys(_REFERENCE.findall(schema)))
    seen = set(names)
    for name in names:
        for inner in _REFERENCE.findall(subschemas.get(name, "")):
            if inner not in seen:
                seen.add(inner)
                names.append(inner)
    return names
