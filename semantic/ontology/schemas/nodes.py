"""The values of a schema file with their locations, and the keywords that constrain a value."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TypeAlias

from semantic.errors import Code, SemanticError
from semantic.model import Dialect, Json, Pattern, Scalar, Text, Unenforceable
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

ENCODING = "x-encoding"
"""Holds the `Encoding` of a field in a schema that we restated from another language."""

CHOOSING = ("anyOf", "oneOf")
OF_OBJECTS = frozenset({"properties", "required", "additionalProperties", "patternProperties", "unevaluatedProperties"})
OF_ARRAYS = frozenset({"items", "prefixItems"})
CONDITIONAL = frozenset({"if", "dependencies", "dependentSchemas"})

ASSERTED = CONDITIONAL | {
    "$dynamicRef",
    "$recursiveRef",
    "contains",
    "dependentRequired",
    "maxProperties",
    "minProperties",
    "not",
    "patternProperties",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
}
"""The keywords that the model's types can't hold, which a validator checks."""

_EXTENSIONS = frozenset({"formatExclusiveMaximum", "formatExclusiveMinimum", "formatMaximum", "formatMinimum"})
_OF_DRAFT_3 = frozenset({"disallow", "divisibleBy", "extends"})
_DRAFT = re.compile(r"json-schema\.org/draft(?:-0|/)(\d+)")
_DEFINING = ("components", "schemas", "$defs", "definitions", "paths")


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
        ("required", False),
    )


def _is_number(value: Json) -> bool:
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def _of(*kinds: type) -> Callable[[Json], bool]:
    return lambda value: isinstance(value, kinds)


def _is_names(value: Json) -> bool:
    return isinstance(value, list) and all(map(_of(str), value))


_NUMBER = "a finite number", _is_number
_COUNT = "a whole number, 0 or more", lambda value: type_of(value) == "integer" and value >= 0
_EXCLUSIVE = "a finite number", lambda value: isinstance(value, bool) or _is_number(value)
_TEXT = "text", _of(str)
_SCHEMA = "a schema", _of(dict, bool)
_SCHEMAS = "a list of schemas", lambda value: isinstance(value, list) and len(value) > 0
_BY_NAME = "an object of schemas", _of(dict)

SHAPES: dict[str, tuple[str, Callable[[Json], bool]]] = {
    **dict.fromkeys(("$dynamicRef", "$recursiveRef", "$ref"), _TEXT),
    **dict.fromkeys(("contains", "else", "if", "not", "propertyNames", "then", "unevaluatedItems"), _SCHEMA),
    **dict.fromkeys(("maxContains", "maxProperties", "minContains", "minProperties"), _COUNT),
    **dict.fromkeys(("dependencies", "dependentSchemas", "patternProperties", "properties"), _BY_NAME),
    "dependentRequired": (
        "an object of lists of names",
        lambda value: isinstance(value, dict) and all(map(_is_names, value.values())),
    ),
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
    "required": ("a list of names", _is_names),
    "type": (
        f"one or more of {', '.join(TYPES)}",
        lambda value: all(isinstance(name, str) and name in TYPES for name in type_names(value)),
    ),
    "unevaluatedProperties": _SCHEMA,
    "uniqueItems": ("true or false", _of(bool)),
}
"""What the value of each enforced keyword must be, in words and as a test."""


def _malformation(keyword: str, value: Json) -> str:
    expected, fits = SHAPES[keyword]
    if not fits(value):
        return f"it must be {expected}"
    for text in [value] if keyword == "pattern" else value if keyword == "patternProperties" else ():
        if error := pattern_error(text):
            return error
    return ""


def pattern_error(text: str) -> str:
    try:
        Pattern(text, Dialect.ECMA).check()
    except SemanticError as error:
        return error.detail
    return ""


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
    dialect: str = ""
    """The `$schema` of a schema that names none."""


class SchemaNode:
    """There is one node for each place, so nodes are compared by identity."""

    def __init__(self, value: Json, source: Source, parent: SchemaNode | None = None, key: str = "") -> None:
        self.value = value
        self.source = source
        self.parent = parent
        self.key = key
        self.tool = ""
        """Set on a tool's schema, which is a document of its own inside the file."""
        self.flaws: tuple[Unenforceable, ...] = ()
        """What can't be read here, as far as its keywords and references have been looked at."""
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

    @property
    def address(self) -> str:
        """Its place in short, as in `book_courier.weight`. It does not depend on the order of tools."""
        keys: list[str] = []
        for node in self.ancestry():
            if node.tool:
                keys += [node.tool] if "output" not in node.key else ["result", node.tool]
                break
            if node.parent is None:
                keys += [PurePath(node.source.file or "").stem] * node.source.imported
            elif node.key != "properties" or node.parent.key == "properties":
                keys += [] if node.key in _DEFINING and node.parent.key != "properties" else [node.key]
        return ".".join(reversed(keys))

    @cached_property
    def draft(self) -> int | None:
        """The draft of JSON Schema that it declares, as 3 to 7, 2019 or 2020."""
        dialect = self.text("$schema") or (self.source.dialect if self.parent is None else "")
        if not dialect and self.parent is not None:
            return next((each.draft for each in self.ancestry() if each.text("$schema") or not each.parent), None)
        found = _DRAFT.search(dialect)
        return int(found[1]) if found else None

    @property
    def is_only_reference(self) -> bool:
        """Whether it has a `$ref` in a dialect that ignores what stands beside one."""
        is_old = self.draft < 2019 if self.draft else self.source.openapi.startswith(("2", "3.0"))
        return is_old and bool(self.text("$ref"))

    def get(self, key: str) -> Json:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def text(self, key: str) -> str:
        value = self.get(key)
        return value.strip() if isinstance(value, str) else ""

    def texts(self, *keys: str) -> tuple[Text, ...]:
        return tuple(Text(text) for text in dict.fromkeys(map(self.text, keys)) if text)

    @cached_property
    def keywords(self) -> dict[str, Json]:
        """The well-formed constraints of this node as a schema. Malformed ones become its flaws."""
        if self.value is False or self.get("not") == {} or self.get("not") is True:
            return {"enum": []}
        if not isinstance(self.value, dict):
            if self.value not in (True, None):
                self.refuse("schema", "it is neither an object nor a boolean")
            return {}
        keywords = {keyword: value for keyword, value in self.value.items() if self._constrains(keyword, value)}
        return keywords | self._of_swagger() if self.source.openapi[:1] == "2" else keywords

    def _of_swagger(self) -> dict[str, Json]:
        """What stands for the keywords that only Swagger 2 has."""
        own: dict[str, Json] = {"type": "string"} if self.get("type") == "file" else {}
        return own | {"nullable": True} if True in (self.get("x-nullable"), self.get("x-isnullable")) else own

    @cached_property
    def listings(self) -> list[list[Listed]]:
        """What `const` allows and what `enum` does."""
        listings = []
        for keyword in filter(self.keywords.__contains__, ("const", "enum")):
            values = [self.keywords[keyword]] if keyword == "const" else self.keywords[keyword]
            if not any(isinstance(value, dict | list) for value in values):
                listings.append(list(dict.fromkeys((type_of(value), value) for value in values)))
                if self.get("type") == "string" and any(isinstance(value, int | float) for value in values):
                    self.warn(f"is text, so the numbers and booleans of its {keyword} can't be sent; quote them")
        return listings

    def _constrains(self, keyword: str, value: Json) -> bool:
        if keyword not in SHAPES:
            if type(value) is Unenforceable:  # Only in a schema that we restated from another language.
                self.flaws += (value,)
            if keyword in _EXTENSIONS or (keyword in _OF_DRAFT_3 and self.draft == 3):
                self.refuse(keyword, "it is not a keyword of drafts 4 to 2020-12")
            return False
        if (value is None and keyword != "const") or (not value and is_vacuous(keyword, value)):
            return False
        if keyword == "propertyNames" and is_vacuous(keyword, value):
            return False
        if why := _malformation(keyword, value):
            # Swagger 2 has the type `file`, for bytes that are no JSON.
            if (keyword, value, self.source.openapi[:1]) != ("type", "file", "2"):
                self.refuse(keyword, why)
            return keyword == "patternProperties" and isinstance(value, dict)
        if keyword == "nullable" and value and not self.source.openapi.startswith("3.0"):
            self.skip(keyword, 'only OpenAPI 3.0 has it, so null is refused; add "null" to the type')
            return False
        return keyword != "nullable" or bool(value)

    def flaw(self, keyword: str, why: str, name: str = "") -> Unenforceable:
        name = name or ".".join(filter(None, (self.address, keyword.lstrip("$"))))
        return Unenforceable.named(name, f"{keyword} at {self.place} can't be enforced: {why}")

    def refuse(self, keyword: str, why: str, name: str = "") -> None:
        """Notes a constraint that can't be enforced."""
        self.flaws = tuple(dict.fromkeys((*self.flaws, self.flaw(keyword, why, name))))

    def skip(self, keyword: str, why: str = "") -> None:
        """Warns of a keyword that asserts nothing as it is written."""
        self.source.warnings[f"{keyword} at {self.place} is not enforced{why and ': '}{why}"] = None

    def warn(self, predicate: str) -> None:
        self.source.warnings[f"{self.place} {predicate}"] = None

    def fault(self, predicate: str) -> SemanticError:
        return SemanticError(Code.BAD_SCHEMA, f"{self.place} {predicate}", self.source.file)
