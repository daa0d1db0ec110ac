"""Turns a schema into the type of a value: its kind, its constraints, and the options of a union."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import ANY, Bound, Choice, Dialect, Kind, Pattern, ValueType
from semantic.model.text_formats import FORMATS

from ..narrowing import common_multiple
from .flattening import Flattener, Fork, Parts, layout_of
from .nodes import CHOOSING, EVERY_TYPE, TYPES, UNENFORCED, Listed, SchemaNode, type_of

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
                value = _with_null(value)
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
        return _one_of(fork, options, variants, self._flattener)

    def _unforked(self, parts: Parts, holder: FieldName) -> ValueType:
        if parts.enumeration:
            self._flattener.spend(len(parts.enumeration) // 4, parts.nodes[0])
        types = parts.implied_types
        if types == EVERY_TYPE and not parts.uses(_ARRAY_COUNTS):
            return _constrain_number(_constrain_text(ANY, parts), parts)
        kinds = [kind for kind, own in _KIND_TYPES.items() if types & own]
        if Kind.NUMBER in kinds:
            whole = "fraction" not in types
            kinds = [kind for kind in kinds if kind is not (Kind.NUMBER if whole else Kind.INTEGER)]
        options = [self._of_kind(kind, parts, holder) for kind in kinds]
        if len(options) == 1 and "null" not in types:
            return options[0]
        return any_of([*options, _ONLY_NULL if "null" in types else NOTHING])

    def _of_kind(self, kind: Kind, parts: Parts, holder: FieldName) -> ValueType:
        if kind is Kind.OBJECT:
            return self._object(parts, holder)
        if kind is Kind.LIST:
            return self._list(parts, holder)
        value = ValueType(kind)
        if parts.enumeration is not None:
            listed = [member for type_name, member in parts.enumeration if type_name in _KIND_TYPES[kind]]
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


NOTHING = ValueType(choices=())
_ONLY_NULL = ValueType(nullable=True, choices=(Choice(None),))

_KIND_TYPES = {
    Kind.TEXT: TYPES["string"],
    Kind.NUMBER: TYPES["number"],
    Kind.INTEGER: TYPES["integer"],
    Kind.BOOLEAN: TYPES["boolean"],
    Kind.OBJECT: TYPES["object"],
    Kind.LIST: TYPES["array"],
}
_INEXACT = UNENFORCED | {*CHOOSING, "format", "contentEncoding"}


def any_of(options: Iterable[ValueType]) -> ValueType:
    """The simplest type that allows what any option does. Constants become one enumeration."""
    options = list(options)
    inner = (each for option in options for each in (_any_options(option) or [option]))
    joined: dict[object, list[ValueType]] = {}
    for option in inner:
        if option not in (NOTHING, _ONLY_NULL):
            shape = replace(option, nullable=False, choices=None if option.choices is None else ())
            joined.setdefault(shape, []).append(option)
    distinct = [_join_choices(group) for group in joined.values()]
    return _union(distinct, nullable=any(option.nullable for option in options), exactly_one=False)


def _one_of(fork: Fork, options: list[ValueType], variants: list[Parts], flattener: Flattener) -> ValueType:
    """The type of a `oneOf`, given each branch with the parts around it, and our type for that.

    Our objects are closed and our formats are checked, so a value that fits one of our options may fit two of the
    schema's. Counting ours is then not enough, unless a type, a constant or a required key tells them apart.
    """
    branches = [_Branch(option, variant, flattener) for option, variant in zip(options, variants, strict=True)]
    flattener.spend(len(branches) ** 2 // 64, fork.node)
    if all(one.excludes(other) for one, other in permutations(branches, 2)):
        return any_of(options)
    plain = all(_is_plain(flattener.flatten([branch])) for branch in fork.branches)
    if not plain or any(branch.our_types & {"object", "array"} for branch in branches):
        fork.skip("its options overlap, so a value that fits several may pass")
    possible = [replace(option, nullable=False) for option in options if option not in (NOTHING, _ONLY_NULL)]
    return _union(possible, nullable=sum(option.nullable for option in options) == 1, exactly_one=True)


def _with_null(value: ValueType) -> ValueType:
    return _ONLY_NULL if value == NOTHING else replace(value, nullable=True)


def _any_options(value: ValueType) -> tuple[ValueType, ...]:
    return () if value.exactly_one else value.options


def _join_choices(group: list[ValueType]) -> ValueType:
    if group[0].choices is None:
        return replace(group[0], nullable=False)
    choices = {(type_of(choice.value), choice.value): choice for option in group for choice in option.choices or ()}
    return replace(group[0], nullable=False, choices=tuple(choices.values()))


def _union(options: list[ValueType], *, nullable: bool, exactly_one: bool) -> ValueType:
    if len(options) > 1:
        value = ValueType(Kind.UNION, options=tuple(options), exactly_one=exactly_one)
    else:
        value = options[0] if options else NOTHING
    return _with_null(value) if nullable else value


def _is_plain(parts: Parts) -> bool:
    return not parts.incomplete and not parts.uses(_INEXACT) and all(len(n.keywords) == 1 for n in parts.having("$ref"))


def _types_of(value: ValueType) -> frozenset[str]:
    if value.kind is Kind.UNION:
        types = frozenset[str]().union(*map(_types_of, value.options))
    elif value.choices is not None:
        types = frozenset(type_of(choice.value) for choice in value.choices)
    else:
        types = _KIND_TYPES.get(value.kind, EVERY_TYPE) - {"null"}
    return types | {"null"} if value.nullable else types


class _Branch:
    """What our type for one branch accepts, and what the schema as written requires of it."""

    def __init__(self, option: ValueType, variant: Parts, flattener: Flattener) -> None:
        # Before draft 2019-09, keywords beside a `$ref` are ignored.
        written = variant.without_references()
        self.our_types = _types_of(option)
        self.types = written.types
        self.values = None if written.enumeration is None else set(written.enumeration)
        self.required = {name for names in written.values("required") for name in names}
        self.constants: dict[str, set[Listed]] = {}
        for node in written.having("properties"):
            for member in node["properties"]:
                listed = flattener.flatten([member]).without_references().enumeration
                if listed is not None:
                    self.constants[member.key] = self.constants.get(member.key, set(listed)) & set(listed)
        layout = layout_of(variant, flattener) if option.concept and not variant.forks else None
        self.our_keys = set(layout.members) if layout and layout.others is None else None
        self.key_limits = [
            set(node.keywords.get("properties", ()))
            for node in written.nodes
            if node.keywords.get("additionalProperties") is False and "patternProperties" not in node.keywords
        ]

    def excludes(self, other: "_Branch") -> bool:
        """Whether nothing that we let through here can satisfy the other branch as written."""
        shared = self.our_types & other.types
        if not shared:
            return True
        if self.values is not None and other.values is not None:
            return self.values.isdisjoint(other.values)
        if shared != {"object"}:
            return False
        if self.our_keys is not None and not other.required <= self.our_keys:
            return True
        if any(not self.required <= allowed for allowed in other.key_limits):
            return True
        tags = self.constants.keys() & other.constants.keys() & (self.required | other.required)
        return any(self.constants[name].isdisjoint(other.constants[name]) for name in tags)
