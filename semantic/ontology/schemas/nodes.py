"""The values of a schema file with their locations, and the keywords that we enforce or warn of."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from semantic.errors import Code, SemanticError
from semantic.model import Json, Scalar, Text
from semantic.model.pointers import Pointer, format_pointer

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


Listed: TypeAlias = tuple[str, Scalar]
"""A value of an enumeration beside its type, since Python takes `True` for 1."""


@dataclass(eq=False)
class Source:
    """One file of a load. All of them share the warnings."""

    file: str | None
    warnings: dict[str, None] = field(default_factory=dict)
    imported: bool = False
    openapi: str = ""
    """The version of OpenAPI or Swagger, whose schemas differ a little from JSON Schema."""


class SchemaNode:
    """There is one node for each place, so nodes are compared by identity."""

    def __init__(self, value: Json, source: Source, parent: SchemaNode | None = None, key: str = "") -> None:
        self.value = value
        self.source = source
        self.parent = parent
        self.key = key
        self.tool = ""
        """Set on a tool's schema, which is a document of its own inside the file."""
        self._children: dict[str, SchemaNode] = {}

    def __getitem__(self, key: str) -> SchemaNode:
        """A member or an item. One that is absent has the value None."""
        if key not in self._children:
            value = self.value.get(key) if isinstance(self.value, dict) else None
            if isinstance(self.value, list) and key in self:
                value = self.value[int(key)]
            self._children[key] = SchemaNode(value, self.source, self, key)
        return self._children[key]

    def __contains__(self, key: str) -> bool:
        if isinstance(self.value, list):
            return key.isdecimal() and len(key) < 10 and int(key) < len(self.value)
        return isinstance(self.value, dict) and key in self.value

    def __iter__(self) -> Iterator[SchemaNode]:
        if isinstance(self.value, dict | list):
            keys = self.value if isinstance(self.value, dict) else range(len(self.value))
            yield from (self[str(key)] for key in keys)

    def ancestry(self) -> Iterator[SchemaNode]:
        """This node, then those around it."""
        node: SchemaNode | None = self
        while node is not None:
            yield node
            node = node.parent

    @property
    def path(self) -> Pointer:
        return tuple(node.key for node in self.ancestry() if node.parent is not None)[::-1]

    @property
    def owner(self) -> str:
        """The tool whose schema holds this node, if any."""
        return next((node.tool for node in self.ancestry() if node.tool), "")

    @property
    def place(self) -> str:
        place = f"{self.source.file if self.source.imported else ''}#{format_pointer(self.path)}"
        return f"{place} (of {self.owner})" if self.owner else place

    def get(self, key: str) -> Json:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def text(self, key: str) -> str:
        value = self.get(key)
        return value.strip() if isinstance(value, str) else ""

    def texts(self, *keys: str) -> tuple[Text, ...]:
        return tuple(Text(text) for text in dict.fromkeys(map(self.text, keys)) if text)

    @cached_property
    def keywords(self) -> dict[str, Json]:
        """The well-formed constraints of this node as a schema. Malformed ones get a warning."""
        if self.value is False or self.get("not") == {} or self.get("not") is True:
            return {"enum": []}
        if not isinstance(self.value, dict):
            if self.value is not True:
                self.warn("is not a schema, so any value passes there")
            return {}
        return {keyword: value for keyword, value in self.value.items() if self._constrains(keyword, value)}

    @cached_property
    def listings(self) -> list[list[Listed]]:
        """What `const` allows and what `enum` does."""
        listings = []
        for keyword in filter(self.keywords.__contains__, ("const", "enum")):
            values = [self.keywords[keyword]] if keyword == "const" else self.keywords[keyword]
            if any(isinstance(value, dict | list) for value in values):
                self.skip(keyword, "it lists objects or arrays")
            else:
                listings.append(list(dict.fromkeys((type_of(value), value) for value in values)))
        return listings

    def _constrains(self, keyword: str, value: Json) -> bool:
        if keyword in UNENFORCED and not is_vacuous(keyword, value):
            self.skip(keyword)
            return True
        if keyword not in SHAPES:
            return False
        expected, fits = SHAPES[keyword]
        if not fits(value):
            self.skip(keyword, f"it must be {expected}")
            return False
        if keyword == "nullable" and value and not self.source.openapi.startswith("3.0"):
            self.skip(keyword, 'only OpenAPI 3.0 has it, so null is refused; add "null" to the type')
            return False
        return keyword != "nullable" or bool(value)

    def skip(self, keyword: str, why: str = "") -> None:
        self.source.warnings[f"{keyword} at {self.place} is not enforced{why and ': '}{why}"] = None

    def warn(self, predicate: str) -> None:
        self.source.warnings[f"{self.place} {predicate}"] = None

    def fault(self, predicate: str) -> SemanticError:
        return SemanticError(Code.BAD_SCHEMA, f"{self.place} {predicate}", self.source.file)
