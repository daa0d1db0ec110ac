"""Joins options into one type, and proves where a `oneOf` needs no counting.

Our objects are closed and our formats are checked, so a value that fits one of our options may fit two of the schema's.
Counting our options is then not enough, unless they can be told apart by type, by a constant or by a required key.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations

from semantic.model import Choice, Kind, ValueType

from .flattening import Flattener, Fork, Parts, layout_of
from .nodes import CHOOSING, EVERY_TYPE, TYPES, UNENFORCED, Listed, type_of

NOTHING = ValueType(choices=())
ONLY_NULL = ValueType(nullable=True, choices=(Choice(None),))

KIND_TYPES = {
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
        if option not in (NOTHING, ONLY_NULL):
            shape = replace(option, nullable=False, choices=None if option.choices is None else ())
            joined.setdefault(shape, []).append(option)
    distinct = [_join_choices(group) for group in joined.values()]
    return _union(distinct, nullable=any(option.nullable for option in options), exactly_one=False)


def one_of(fork: Fork, options: list[ValueType], variants: list[Parts], flattener: Flattener) -> ValueType:
    """The type of a `oneOf`, given each branch with the parts around it, and our type for that."""
    branches = [_Branch(option, variant, flattener) for option, variant in zip(options, variants, strict=True)]
    flattener.spend(len(branches) ** 2 // 64, fork.node)
    if all(one.excludes(other) for one, other in permutations(branches, 2)):
        return any_of(options)
    plain = all(_is_plain(flattener.flatten([branch])) for branch in fork.branches)
    if not plain or any(branch.our_types & {"object", "array"} for branch in branches):
        fork.skip("its options overlap, so a value that fits several may pass")
    possible = [replace(option, nullable=False) for option in options if option not in (NOTHING, ONLY_NULL)]
    return _union(possible, nullable=sum(option.nullable for option in options) == 1, exactly_one=True)


def with_null(value: ValueType) -> ValueType:
    return ONLY_NULL if value == NOTHING else replace(value, nullable=True)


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
    return with_null(value) if nullable else value


def _is_plain(parts: Parts) -> bool:
    return not parts.incomplete and not parts.uses(_INEXACT) and all(len(n.keywords) == 1 for n in parts.having("$ref"))


def _types_of(value: ValueType) -> frozenset[str]:
    if value.kind is Kind.UNION:
        types = frozenset[str]().union(*map(_types_of, value.options))
    elif value.choices is not None:
        types = frozenset(type_of(choice.value) for choice in value.choices)
    else:
        types = KIND_TYPES.get(value.kind, EVERY_TYPE) - {"null"}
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
