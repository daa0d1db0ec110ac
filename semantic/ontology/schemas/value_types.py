"""Turns a schema into the type of a value, with its constraints."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import ANY, Bound, Choice, Dialect, Kind, Pattern, ValueType
from semantic.model.text_formats import FORMATS

from ..narrowing import common_multiple
from .flattening import Flattener, Fork, Parts, layout_of
from .nodes import EVERY_TYPE, SchemaNode
from .unions import KIND_TYPES, NOTHING, ONLY_NULL, any_of, one_of, with_null

_ARRAY_COUNTS = frozenset({"minItems", "maxItems", "uniqueItems"})


class FieldName(NamedTuple):
    """The field that holds a value. An unnamed object is named after it."""

    concept: str
    field: str


class ValueReader:
    def __init__(self, flattener: Flattener, concept_of: Callable[[Parts, FieldName], str]) -> None:
        self._flattener = flattener
        self._concept_of = concept_of
        self._known: dict[object, ValueType | None] = {}
        self._open: set[object] = set()

    def read(self, parts: Parts, holder: FieldName) -> ValueType:
        if parts.key not in self._known:
            if parts.key in self._open:
                return self._give_up(parts, "it contains itself, and not through an object's property")
            if len(self._open) >= limits.SCHEMA_DEPTH:
                return self._give_up(parts, "it is nested too deeply")
            self._open.add(parts.key)
            value = self._forked(parts, parts.forks[0], holder) if parts.forks else self._unforked(parts, holder)
            self._open.remove(parts.key)
            if parts.wraps_nullable and not parts.taken:
                value = with_null(value)
            self._known[parts.key] = None if _is_oversized(value) else value
        return self._known[parts.key] or self._give_up(parts, "it has too many combinations")

    def _give_up(self, parts: Parts, why: str) -> ValueType:
        """Warns where the schema is used. What that refers to is still enforced in its other uses."""
        reached = {self._flattener.references.target(node) for node in parts.having("$ref")}
        reached.update(branch for node in parts.having("allOf") for branch in node["allOf"])
        for node in [node for node in parts.nodes if node not in reached] or parts.nodes:
            for keyword in node.keywords:
                node.skip(keyword, why)
        return ANY

    def _forked(self, parts: Parts, fork: Fork, holder: FieldName) -> ValueType:
        combinations = 1
        for each in (*parts.taken, *parts.forks):
            combinations *= len(each.node.keywords[each.keyword])
        if combinations > limits.SCHEMA_OPTIONS:
            return self.read(self._flattener.abandon(parts, "it has too many combinations"), holder)
        variants = self._flattener.take(parts, fork)
        options = [self.read(variant, holder) for variant in variants]
        if fork.keyword == "anyOf" or len(variants) == 1:
            return any_of(options)
        return one_of(fork, options, variants, self._flattener)

    def _unforked(self, parts: Parts, holder: FieldName) -> ValueType:
        if parts.enumeration:
            self._flattener.spend(len(parts.enumeration) // 4, parts.nodes[0])
        types = parts.implied_types
        if types == EVERY_TYPE and not parts.uses(_ARRAY_COUNTS):
            return _constrain_number(_constrain_text(ANY, parts), parts)
        kinds = [kind for kind, own in KIND_TYPES.items() if types & own]
        if Kind.NUMBER in kinds:
            whole = "fraction" not in types
            kinds = [kind for kind in kinds if kind is not (Kind.NUMBER if whole else Kind.INTEGER)]
        options = [self._of_kind(kind, parts, holder) for kind in kinds]
        if len(options) == 1 and "null" not in types:
            return options[0]
        return any_of([*options, ONLY_NULL if "null" in types else NOTHING])

    def _of_kind(self, kind: Kind, parts: Parts, holder: FieldName) -> ValueType:
        if kind is Kind.OBJECT:
            return self._object(parts, holder)
        if kind is Kind.LIST:
            return self._list(parts, holder)
        value = ValueType(kind)
        if parts.enumeration is not None:
            listed = [member for type_name, member in parts.enumeration if type_name in KIND_TYPES[kind]]
            value = replace(value, choices=tuple(map(Choice, listed)))
        if kind is Kind.BOOLEAN:
            return value
        return _constrain_text(value, parts) if kind is Kind.TEXT else _constrain_number(value, parts)

    def _object(self, parts: Parts, holder: FieldName) -> ValueType:
        layout = layout_of(parts, self._flattener)
        if layout.members or layout.others is None:
            return ValueType(Kind.OBJECT, concept=self._concept_of(parts, holder))
        item = self.read(self._flattener.flatten(layout.others), holder)
        return ValueType(Kind.OBJECT, item=None if item == ANY else item)

    def _list(self, parts: Parts, holder: FieldName) -> ValueType:
        most = _least_count(parts, "maxItems")
        schemas: list[SchemaNode] = []
        for node in parts.nodes:
            own, most = _item_schemas(node, most)
            schemas += own
        return ValueType(
            Kind.LIST,
            item=self.read(self._flattener.flatten(schemas), holder),
            min_items=_greatest_count(parts, "minItems"),
            max_items=most,
            unique=any(parts.values("uniqueItems")),
            demands_array=True,
        )


def _item_schemas(node: SchemaNode, most: int | None) -> tuple[list[SchemaNode], int | None]:
    """The schemas of every item, and the greatest count. A tuple is enforced where its items are alike."""
    first, rest = ("prefixItems", "items") if "prefixItems" in node.keywords else ("items", "additionalItems")
    leading = node.keywords.get(first)
    if not isinstance(leading, list):
        return ([] if leading is None else [node["items"]]), most
    if node.keywords.get(rest) is False:
        most = len(leading) if most is None else min(most, len(leading))
    # Drafts before 2020-12 apply `items` to the leading items too, so it always counts.
    ends = most is not None and most <= len(leading) and not isinstance(node.keywords.get(rest), dict)
    alike = leading if ends else [*leading, node.keywords.get(rest)]
    if leading and all(repr(schema) == repr(leading[0]) for schema in alike):
        return [node[first]["0"]], most
    node.skip(first, "its items differ by position")
    if isinstance(node.keywords.get(rest), dict | list):
        node.skip(rest, "its items differ by position")
    return [], most


def _is_oversized(value: ValueType) -> bool:
    """Types share their parts, so a short schema can stand for a tree that no later stage could walk."""
    waiting = [value]
    for _ in range(limits.SCHEMA_OPTIONS * 4):
        if not waiting:
            return False
        value = waiting.pop()
        waiting += value.options if value.item is None else [value.item]
    return True


_OTHER_NAMES = {"byte": "base64", "url": "uri", "guid": "uuid"} | {f"uuid{version}": "uuid" for version in "1345678"}
_INTEGER_RANGES = {f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)} | {
    f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)
}
_TOO_LARGE = 10**limits.NUMBER_DIGITS
# These say how a value is stored or shown, and constrain nothing.
_HARMLESS_FORMATS = frozenset({"", "binary", "decimal", "double", "enum", "float", "password", "path"})


def _constrain_text(value: ValueType, parts: Parts) -> ValueType:
    return replace(
        value,
        format=_text_format(parts),
        patterns=tuple(dict.fromkeys(_patterns(parts))),
        min_length=_greatest_count(parts, "minLength"),
        max_length=_least_count(parts, "maxLength"),
    )


def _constrain_number(value: ValueType, parts: Parts) -> ValueType:
    lower = list(_bounds(parts, "minimum", "exclusiveMinimum"))
    upper = list(_bounds(parts, "maximum", "exclusiveMaximum"))
    for node in parts.having("format"):
        name = node.keywords["format"]
        if name in _INTEGER_RANGES:
            lower.append(Bound(Fraction(_INTEGER_RANGES[name][0])))
            upper.append(Bound(Fraction(_INTEGER_RANGES[name][1])))
        elif name not in _HARMLESS_FORMATS and _OTHER_NAMES.get(name, name) not in FORMATS:
            node.skip("format", f"{name[:100]} is not a format that we know")
    return replace(
        value,
        minimum=max(lower, key=lambda bound: (bound.value, bound.exclusive), default=None),
        maximum=min(upper, key=lambda bound: (bound.value, not bound.exclusive), default=None),
        multiple_of=_common_multiple(parts),
    )


def _greatest_count(parts: Parts, keyword: str) -> int:
    return max(map(int, parts.values(keyword)), default=0)


def _least_count(parts: Parts, keyword: str) -> int | None:
    return min(map(int, parts.values(keyword)), default=None)


def _text_format(parts: Parts) -> str | None:
    chosen = None
    for keyword in ("format", "contentEncoding"):
        for node in parts.having(keyword):
            written = node.keywords[keyword]
            name = _OTHER_NAMES.get(written) or written
            if name in FORMATS and chosen in (None, name):
                chosen = name
            elif name in FORMATS:
                node.skip(keyword, f"the value already has the format {chosen}")
            elif name not in _HARMLESS_FORMATS:
                node.skip(keyword, f"{name[:100]} is not a format of text that we know")
    return chosen


def _patterns(parts: Parts) -> Iterator[Pattern]:
    for node in parts.having("pattern"):
        pattern = Pattern(node.keywords["pattern"], Dialect.ECMA)
        try:
            pattern.compile()
        except SemanticError as error:
            node.skip("pattern", error.detail)
        else:
            yield pattern


def _bounds(parts: Parts, inclusive: str, exclusive: str) -> Iterator[Bound]:
    for node in parts.nodes:
        # In draft 4 and OpenAPI 3.0 the exclusive keyword is a flag on the other one.
        strict = node.keywords.get(exclusive, False)
        if inclusive in node.keywords:
            yield Bound(_written(node.keywords[inclusive]), exclusive=strict is True)
        if not isinstance(strict, bool):
            yield Bound(_written(strict), exclusive=True)


def _written(number: int | float) -> Fraction:
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def _common_multiple(parts: Parts) -> Fraction | None:
    common = None
    for node in parts.having("multipleOf"):
        step = common_multiple(common, _written(node.keywords["multipleOf"]))
        if step and step < _TOO_LARGE:
            common = step
        else:
            node.skip("multipleOf", "with the others, it makes too large a number")
    return common
