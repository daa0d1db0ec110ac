"""Turns a schema into the type of a value: its kind, its constraints, and the options of a union."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, repeat
from typing import NamedTuple

from semantic import limits
from semantic.model import ANY, Bound, Choice, Dialect, Kind, Pattern, Place, ValueType
from semantic.model.operation_rows import types_within
from semantic.model.patterns import UNSIGNED_DURATION
from semantic.model.text_formats import FORMATS

from ..narrowing import common_multiple
from .choice_labels import labels_of
from .discriminators import Discriminators
from .field_units import InnerUnits, unit_at_place
from .flattening import Flattener, Fork, ObjectLayout, Parts, layout_of
from .formats import ASSERTED_FORMATS, HARMLESS_FORMATS, INTEGER_RANGES, OTHER_NAMES
from .nodes import ASSERTED, CHOOSING, EVERY_TYPE, OF_ARRAYS, OF_OBJECTS, TYPES, Listed, SchemaNode, type_of
from .places import SchemasByPlace, by_pattern, by_position
from .residue import NO_RESIDUE, Residue, ResidueReader

_SILENT_ON_OTHER_VALUES = OF_OBJECTS | {"$ref", "allOf", "maxProperties", "minProperties", "propertyNames"}
_SCALAR_TYPES = ("string", "integer", "number", "boolean")
_OF_CONTAINERS = OF_OBJECTS | OF_ARRAYS | {"minItems", "maxItems", "uniqueItems"}


class FieldName(NamedTuple):
    """The field that holds a value. An unnamed object is named after it."""

    concept: str
    field: str


class ValueReader:
    def __init__(
        self,
        flattener: Flattener,
        residues: ResidueReader,
        discriminators: Discriminators,
        concept_of: Callable[[Parts, FieldName], str],
    ) -> None:
        self._flattener, self._residues, self._discriminators = flattener, residues, discriminators
        self._concept_of = concept_of
        self._inner_units = InnerUnits(flattener)
        self._known: dict[object, ValueType | None] = {}
        self._bare: dict[tuple[str, bool], ValueType] = {}
        self._open: set[object] = set()

    def read(self, parts: Parts, holder: FieldName, outer: int = 0) -> ValueType:
        """The first `outer` nodes are those around a fork, whose residue stays on the union."""
        if bare := _bare_type(parts):
            if bare not in self._bare:
                self._bare[bare] = self._unforked(parts, holder)
            return self._bare[bare]
        value = _with_residue(self._compiled(parts, holder), self._residues.of_nodes(parts.nodes[outer:]))
        return _with_null(value) if not parts.taken and parts.wraps_nullable else value

    def _compiled(self, parts: Parts, holder: FieldName) -> ValueType:
        if parts.key not in self._known:
            if parts.key in self._open or len(self._open) >= limits.SCHEMA_DEPTH:
                return self._left_to_validator(parts)
            self._open.add(parts.key)
            value = self._forked(parts, parts.forks[0], holder) if parts.forks else self._plain(parts, holder)
            self._open.remove(parts.key)
            self._known[parts.key] = None if _is_oversized(value) else value
        return self._known[parts.key] or self._left_to_validator(parts)

    def _left_to_validator(self, parts: Parts) -> ValueType:
        """For a type that contains itself, and not through an object's property, or is too deep or too large."""
        nodes = self._outermost(parts)
        return _with_residue(ANY, self._residues.of_whole(nodes) + self._unconverted(nodes))

    def _unconverted(self, schemas: list[SchemaNode]) -> Residue:
        """The validator converts nothing, so a number that only it reads could arrive in another unit."""
        if (member := self._inner_units.first_below(schemas)) is None:
            return NO_RESIDUE
        why = "it is inside a list or union that contains itself or passes a limit, where no number is converted"
        return Residue(unenforceable=(member.flaw("unit", why),))

    def _outermost(self, parts: Parts) -> list[SchemaNode]:
        reached = {self._flattener.references.target(node) for node in parts.having("$ref")}
        reached.update(branch for node in parts.having("allOf") for branch in node["allOf"])
        nodes = [node for node in parts.nodes if node not in reached or node is parts.nodes[0]]
        # Not a mere reference, so that all the uses of a schema get one type.
        return list(dict.fromkeys(map(self._referred_to, nodes)))

    def _referred_to(self, node: SchemaNode) -> SchemaNode:
        return (node.keywords.keys() == {"$ref"} and self._flattener.references.target(node)) or node

    def _forked(self, parts: Parts, fork: Fork, holder: FieldName) -> ValueType:
        combinations = 1
        for each in (*parts.taken, *parts.forks):
            combinations *= len(each.node.keywords[each.keyword])
        if combinations**2 > limits.SCHEMA_OPTIONS:
            # Each option is an object of its own, and repeats the options of the fields around the fork.
            members = (member for node in parts.having("properties") for member in node["properties"])
            forks = (inner for member in members for inner in self._flattener.flatten([member]).forks)
            combinations *= max((len(inner.branches) // 8 for inner in forks), default=1) or 1
        if combinations > limits.SCHEMA_OPTIONS or self._flattener.is_strained:
            value = self._compiled(self._flattener.abandon(parts), holder)
            branches = [branch for each in parts.forks for branch in each.branches]
            return _with_residue(value, self._residues.of_forks(parts.forks) + self._unconverted(branches))
        variants = self._flattener.take(parts, fork)
        options = [self.read(variant, holder, len(parts.nodes)) for variant in variants]
        if len(variants) == 1 or _have_distinct_tags(options, variants):
            return any_of(options)
        if fork.keyword == "anyOf":
            return any_of([*options, *self._combined(parts, options, variants)])
        exact = _one_of(fork, options, variants, self._flattener)
        return exact or _with_residue(any_of(options), self._residues.of_forks([fork]))

    def _combined(self, parts: Parts, options: list[ValueType], variants: list[Parts]) -> list[ValueType]:
        """An object that fits several options at once, though we close each against the others' keys."""
        pairs = [pair for pair in zip(options, variants, strict=True) if pair[0].concept]
        if len(pairs) < 2:
            return []
        self._flattener.spend(len(pairs) ** 2 // 64, parts.nodes[0])
        branches = [(option, _Branch(option, variant, self._flattener)) for option, variant in pairs]
        joining = (option for option, one in branches if any(one.may_join(other) for _, other in branches))
        objects = tuple(ValueType(Kind.OBJECT, concept=iri) for iri in dict.fromkeys(each.concept for each in joining))
        if len(objects) < 2:
            return []
        return [self._residues.of_whole(self._outermost(parts)).on(ValueType(Kind.OBJECT, options=objects))]

    def _plain(self, parts: Parts, holder: FieldName) -> ValueType:
        """A type holds one format and one step, so any others are left to the validator."""
        value = self._unforked(parts, holder)
        for keywords in (("format", "contentEncoding"), ("multipleOf",)):
            uses = [(node, keyword) for keyword in keywords for node in parts.having(keyword)]
            if len({node.keywords[keyword] for node, keyword in uses}) > 1:
                value = sum((self._residues.of_keywords(node, [key]) for node, key in uses), NO_RESIDUE).on(value)
        return value

    def _unforked(self, parts: Parts, holder: FieldName) -> ValueType:
        if parts.enumeration:
            self._flattener.spend(len(parts.enumeration) // 4, parts.nodes[0])
        types = parts.implied_types
        if types == EVERY_TYPE and not parts.uses(_OF_CONTAINERS):
            return _constrain_number(_constrain_text(ANY, parts), parts)
        kinds = [kind for kind, own in _KIND_TYPES.items() if types & own]
        if Kind.NUMBER in kinds:
            whole = "fraction" not in types
            kinds = [kind for kind in kinds if kind is not (Kind.NUMBER if whole else Kind.INTEGER)]
        options = [self._of_kind(kind, parts, holder) for kind in kinds]
        if len(options) == 1 and "null" not in types:
            return replace(options[0], is_implied=True) if _only_implies_object(parts) else options[0]
        return any_of([*options, _ONLY_NULL if "null" in types else NOTHING])

    def _of_kind(self, kind: Kind, parts: Parts, holder: FieldName) -> ValueType:
        if kind is Kind.OBJECT:
            return self._object(parts, holder)
        if kind is Kind.LIST:
            return self._list(parts, holder)
        value = ValueType(kind)
        if parts.enumeration is not None:
            listed = [member for type_name, member in parts.enumeration if type_name in _KIND_TYPES[kind]]
            value = replace(value, choices=tuple(map(Choice, listed, repeat(None), labels_of(parts, listed))))
        if kind is Kind.BOOLEAN:
            return value
        return _constrain_text(value, parts) if kind is Kind.TEXT else _constrain_number(value, parts)

    def _object(self, parts: Parts, holder: FieldName) -> ValueType:
        layout = layout_of(parts, self._flattener)
        if layout.members or layout.others is None:
            value = ValueType(Kind.OBJECT, concept=self._concept_of(parts, holder))
        else:
            item = self.read_others(parts, layout.others, holder, is_map=True)
            value = ValueType(Kind.OBJECT, item=None if item == ANY else item)
        if not (subtypes := self._discriminators.subtypes(parts)):
            return self._selected(value, parts, layout)
        own, *others = (each.parts for each in subtypes)
        options = [self._selected(value, own, layout)] if own.selection else []
        return any_of([*options, *(self.read(each, holder) for each in others)])

    def _selected(self, value: ValueType, parts: Parts, layout: ObjectLayout) -> ValueType:
        for selection in self._discriminators.selections(parts):
            if selection.tag and selection.field in layout.members and not value.tag:
                value = replace(value, tag=selection.tag)
            else:
                value = self._residues.of_selection(selection).on(value)
        return value

    def read_others(self, parts: Parts, others: list[SchemaNode], holder: FieldName, *, is_map: bool) -> ValueType:
        """The type of an object's undeclared keys. A map's field has their unit, unless a pattern sets it."""
        value = self.read(self._flattener.flatten(others), holder)
        if not (parts.having("patternProperties") or (others and not is_map)):
            return value
        placed = self._placed(by_pattern(parts, others), holder)
        has_one_type = len(placed.places) < 2 or (len(placed.places) == 2 and placed.options[0] == value)
        has_unit = any(place.unit for place in placed.places)
        return placed if has_unit or (not has_one_type and _needs_translation(placed)) else value

    def _placed(self, schemas: SchemasByPlace, holder: FieldName) -> ValueType:
        flattened = {key: self._flattener.flatten(nodes) for key, nodes in schemas.items()}
        options = tuple(self.read(parts, holder) for parts in flattened.values())
        places = (
            Place(key, unit_at_place(option, parts.nodes, self._flattener))
            for (key, parts), option in zip(flattened.items(), options, strict=True)
        )
        return ValueType(Kind.UNION, options=options, places=tuple(places))

    def _list(self, parts: Parts, holder: FieldName) -> ValueType:
        most = _least_count(parts, "maxItems")
        schemas: list[SchemaNode] = []
        for node in parts.nodes:
            own, most = _item_schemas(node, most)
            schemas += own
        item = self.read(self._flattener.flatten(schemas), holder)
        if positions := by_position(parts):
            placed = self._placed(positions, holder)
            pairs = zip(placed.places, placed.options, strict=True)
            units = {place.unit and place.unit.text for place, option in pairs if place.unit or place.key is not None}
            if len(units) > 1 or (placed.options[0] != item and _needs_translation(placed)):
                item = placed
        return ValueType(
            Kind.LIST,
            item=item,
            min_items=_greatest_count(parts, "minItems"),
            max_items=most,
            unique=any(parts.values("uniqueItems")),
            demands_array=True,
        )


def _bare_type(parts: Parts) -> tuple[str, bool] | None:
    """A scalar's type and whether it may be null, where the schema says no more. Most fields are such."""
    if len(parts.nodes) != 1:
        return None
    node, keywords = parts.nodes[0], parts.nodes[0].keywords
    is_bare = keywords.get("type") in _SCALAR_TYPES and len(keywords) == 1 + ("nullable" in keywords)
    return (keywords["type"], "nullable" in keywords) if is_bare and not node.flaws else None


def _only_implies_object(parts: Parts) -> bool:
    """Whether it says nothing of other values. OpenAPI's tools take such a schema for an object's."""
    if parts.types != EVERY_TYPE or parts.taken or parts.incomplete or parts.nodes[0].source.openapi:
        return False
    return all(node.keywords.keys() <= _SILENT_ON_OTHER_VALUES for node in parts.nodes)


def _needs_translation(value: ValueType) -> bool:
    """Whether it holds an object with fields, a labelled code, or a unit that depends on its place."""
    inner = [each for option in value.options for each in types_within(option)]
    return any(each.concept or each.places or any(choice.labels for choice in each.choices or ()) for each in inner)


def _have_distinct_tags(options: list[ValueType], variants: list[Parts]) -> bool:
    tags = []
    for option, variant in zip(options, variants, strict=True):
        for each in _any_options(option) or [option]:
            required = (name for names in variant.values("required") for name in names)
            if not (each.tag and (each.tag.required or each.tag.field in required)) or option.nullable:
                return False
            tags.append(each.tag)
    values = [value for tag in tags for value in tag.values]
    return len({tag.field for tag in tags}) == 1 and len(set(values)) == len(values)


def _item_schemas(node: SchemaNode, most: int | None) -> tuple[list[SchemaNode], int | None]:
    """The schemas of every item, and the greatest count. A tuple has them only where its items are alike."""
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


_TOO_LARGE = 10**limits.NUMBER_DIGITS
_QUIET_FORMATS = HARMLESS_FORMATS | ASSERTED_FORMATS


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
        if name in INTEGER_RANGES:
            lower.append(Bound(Fraction(INTEGER_RANGES[name][0])))
            upper.append(Bound(Fraction(INTEGER_RANGES[name][1])))
        elif name not in _QUIET_FORMATS and OTHER_NAMES.get(name, name) not in FORMATS:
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
            name = OTHER_NAMES.get(written) or written
            if name in FORMATS and chosen in (None, name):
                chosen = name
            elif name not in FORMATS and name not in _QUIET_FORMATS:
                node.skip(keyword, f"{name[:100]} is not a format of text that we know")
    return chosen


def _patterns(parts: Parts) -> Iterator[Pattern]:
    yield from (Pattern(text, Dialect.ECMA) for text in parts.values("pattern"))
    if "duration" in parts.values("format"):
        yield UNSIGNED_DURATION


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
_INEXACT = ASSERTED | {*CHOOSING, "format", "contentEncoding"}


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
    # The null of one option among several would pass without the constraints that can't be enforced on it.
    nullable = any(option.nullable and not (option.unenforceable and len(distinct) > 1) for option in options)
    return _union(distinct, nullable=nullable, exactly_one=False)


def _one_of(fork: Fork, options: list[ValueType], variants: list[Parts], flattener: Flattener) -> ValueType | None:
    """The type of a `oneOf`, given each branch with the parts around it, and our type for that.

    Our objects are closed and our formats are checked, so a value that fits one of our options may fit two of the
    schema's. Counting ours is then not enough, unless a type, a constant or a required key tells them apart.
    Where none does, the answer is None, and the validator must count.
    """
    branches = [_Branch(option, variant, flattener) for option, variant in zip(options, variants, strict=True)]
    flattener.spend(len(branches) ** 2 // 64, fork.node)
    if all(one.excludes(other) for one, other in permutations(branches, 2)):
        return any_of(options)
    plain = all(_is_plain(flattener.flatten([branch])) for branch in fork.branches)
    if not plain or any(branch.our_types & {"object", "array"} for branch in branches):
        return None
    if any(option.has_residue for option in options):
        return None
    possible = [replace(option, nullable=False) for option in options if option not in (NOTHING, _ONLY_NULL)]
    return _union(possible, nullable=sum(option.nullable for option in options) == 1, exactly_one=True)


def _with_residue(value: ValueType, residue: Residue) -> ValueType:
    if residue is NO_RESIDUE or value == NOTHING:
        return value
    if value == _ONLY_NULL and not residue.unenforceable:
        return NOTHING if residue.refuses_null else value
    return residue.on(replace(value, nullable=False) if residue.refuses_null else value)


def _with_null(value: ValueType) -> ValueType:
    return _ONLY_NULL if value == NOTHING else replace(value, nullable=True)


def _any_options(value: ValueType) -> tuple[ValueType, ...]:
    return (
        value.options
        if value.kind is Kind.UNION and not (value.exactly_one or value.has_residue or value.places)
        else ()
    )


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
        return self._contradicts(other)

    def may_join(self, other: "_Branch") -> bool:
        """Whether one object may fit both as written, and hold keys that neither of ours takes alone."""
        if self.our_keys is None or other.our_keys is None:
            return False
        if self.key_limits or other.key_limits or self.our_keys <= other.our_keys or other.our_keys <= self.our_keys:
            return False
        return not self._contradicts(other)

    def _contradicts(self, other: "_Branch") -> bool:
        if any(not self.required <= allowed for allowed in other.key_limits):
            return True
        tags = self.constants.keys() & other.constants.keys() & (self.required | other.required)
        return any(self.constants[name].isdisjoint(other.constants[name]) for name in tags)
