"""The keywords of JSON Schema that constrain a value: those that we enforce, and those that we warn of."""

import math
from collections.abc import Callable

from semantic.model import Json

# JSON's types, with numbers cut in two so that sets of them can be intersected.
TYPES = {
    "string": frozenset({"string"}),
    "number": frozenset({"integer", "fraction"}),
    "integer": frozenset({"integer"}),
    "boolean": frozenset({"boolean"}),
    "object": frozenset({"object"}),
    "array": frozenset({"array"}),
    "null": frozenset({"null"}),
}
EVERY_TYPE: frozenset[str] = frozenset().union(*TYPES.values())

CHOOSING = ("anyOf", "oneOf")
OF_OBJECTS = frozenset({"properties", "required", "additionalProperties", "patternProperties", "unevaluatedProperties"})
OF_ARRAYS = frozenset({"items", "prefixItems"})
CONDITIONAL = frozenset({"if", "dependencies", "dependentSchemas"})

UNENFORCED = CONDITIONAL | {
    "$dynamicRef",
    "$recursiveRef",
    "contains",
    "dependentRequired",
    "else",
    "formatExclusiveMaximum",
    "formatExclusiveMinimum",
    "formatMaximum",
    "formatMinimum",
    "maxContains",
    "maxProperties",
    "minContains",
    "minProperties",
    "not",
    "patternProperties",
    "propertyNames",
    "then",
    "unevaluatedItems",
}


def type_of(value: Json) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "fraction"
    kinds = ((bool, "boolean"), (int, "integer"), (str, "string"), (dict, "object"), (list, "array"))
    return next((name for kind, name in kinds if isinstance(value, kind)), "null")


def type_names(value: Json) -> list[Json]:
    """YAML reads the `null` of `[string, null]` as no text."""
    return ["null" if name is None else name for name in value] if isinstance(value, list) else [value]


def is_vacuous(keyword: str, value: Json) -> bool:
    """Generators write these, though every value satisfies them."""
    return (keyword, value) in (
        ("propertyNames", {"type": "string"}),
        ("minProperties", 0),
        ("patternProperties", {}),
    )


def _is_number(value: Json) -> bool:
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def _of(*kinds: type) -> Callable[[Json], bool]:
    return lambda value: isinstance(value, kinds)


_NUMBER = "a finite number", _is_number
_COUNT = "a whole number, 0 or more", lambda value: type_of(value) == "integer" and value >= 0
_EXCLUSIVE = "a finite number", lambda value: isinstance(value, bool) or _is_number(value)
_TEXT = "text", _of(str)
_SCHEMA = "a schema", _of(dict, bool)
_SCHEMAS = "a list of schemas", lambda value: isinstance(value, list) and len(value) > 0

SHAPES: dict[str, tuple[str, Callable[[Json], bool]]] = {
    "$ref": _TEXT,
    "additionalItems": _SCHEMA,
    "additionalProperties": _SCHEMA,
    "allOf": _SCHEMAS,
    "anyOf": _SCHEMAS,
    "const": ("a value", _of(object)),
    "contentEncoding": _TEXT,
    "enum": ("a list", _of(list)),
    "exclusiveMaximum": _EXCLUSIVE,
    "exclusiveMinimum": _EXCLUSIVE,
    "format": _TEXT,
    "items": ("a schema", _of(dict, bool, list)),
    "maxItems": _COUNT,
    "maxLength": _COUNT,
    "maximum": _NUMBER,
    "minItems": _COUNT,
    "minLength": _COUNT,
    "minimum": _NUMBER,
    "multipleOf": ("a number above 0", lambda value: _is_number(value) and value > 0),
    "nullable": ("true or false", _of(bool)),
    "oneOf": _SCHEMAS,
    "pattern": _TEXT,
    "prefixItems": _SCHEMAS,
    "properties": ("an object of schemas", _of(dict)),
    "required": ("a list of names", lambda value: isinstance(value, list) and all(map(_of(str), value))),
    "type": (
        f"one or more of {', '.join(TYPES)}",
        lambda value: all(isinstance(name, str) and name in TYPES for name in type_names(value)),
    ),
    "unevaluatedProperties": _SCHEMA,
    "uniqueItems": ("true or false", _of(bool)),
}
"""What the value of each enforced keyword must be, in words and as a test."""
