"""Resolves a rule's pointer to the fields on its way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import TypeAlias

from semantic import limits
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import ANY, Kind, ValueType
from semantic.model.pointers import EACH, NEW_LAST, KeyPath, Pointer, format_pointer, is_index
from semantic.model.wording import listing

from .field_spec import FieldSpec

REQUEST = "$request"
"""The key under which a reply's rules find the call that it answers."""


class ItemKey(Enum):
    EACH = EACH
    NEW_LAST = NEW_LAST


Key: TypeAlias = str | int | ItemKey
"""A field's name, or a position in a list."""


def format_keys(keys: Iterable[Key]) -> str:
    return format_pointer(key.value if isinstance(key, ItemKey) else key for key in keys)


def star_positions(keys: Sequence[Key]) -> list[int]:
    return [position for position, key in enumerate(keys) if key is ItemKey.EACH]


@dataclass(frozen=True)
class BoundPointer:
    keys: tuple[Key, ...]
    spec: FieldSpec
    """With the unit that the rule states."""
    way: tuple[FieldSpec, ...] = ()
    """What the ontology declares at each key."""
    start: str = ""
    """The IRI of the concept that it starts at."""
    has_rival_defaults: bool = False
    """Whether the options of a receiver's union give it different defaults."""

    @property
    def declared(self) -> FieldSpec:
        return self.way[-1]

    @property
    def has_stated_unit(self) -> bool:
        """Whether the rule gives it another unit than its ontology does."""
        return self.spec.unit != self.declared.unit

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(key for key in self.keys if isinstance(key, str))

    @property
    def term(self) -> str:
        """The IRI of its field. For a free-form key, that of the nearest field or concept around it."""
        return next((spec.iri for spec in reversed(self.way) if spec.iri), self.start)

    @property
    def is_free_form(self) -> bool:
        iris = [spec.iri for key, spec in zip(self.keys, self.way, strict=True) if isinstance(key, str)]
        return not iris[-1] or iris[-1] in iris[-2:-1]

    @property
    def reads_request(self) -> bool:
        return self.way[0].role == "request"

    @property
    def is_whole_field(self) -> bool:
        return not (self.is_free_form or isinstance(self.keys[-1], int))

    @cached_property
    def pointer(self) -> Pointer:
        return tuple(key.value if isinstance(key, ItemKey) else str(key) for key in self.keys)

    @property
    def stars(self) -> int:
        return self.keys.count(ItemKey.EACH)

    def __str__(self) -> str:
        return format_keys(self.keys) or "the content"

    def into(self, key: Key, spec: FieldSpec | None = None) -> "BoundPointer":
        """To a member with that spec, or else to an item."""
        if spec:
            return BoundPointer((*self.keys, key), spec, (*self.way, spec), self.start)
        item = _item(self.spec, key)
        return BoundPointer((*self.keys, key), item, (*self.way, replace(item, unit=self.declared.unit)), self.start)

    def path(self, indexes: Sequence[int], path: KeyPath) -> KeyPath:
        """From the object at `path`, with an index for each star, as far as the indexes reach."""
        left = list(indexes)
        for key in self.keys:
            if key is ItemKey.NEW_LAST or (key is ItemKey.EACH and not left):
                break
            path = path, left.pop(0) if isinstance(key, ItemKey) else key
        return path


def request_of(reply: FieldSpec) -> FieldSpec:
    """The calls of the receiver's that have this reply. Anything, where it declares none."""
    concepts = reply.ontology.concepts.values()
    calls = [ValueType(Kind.OBJECT, concept=each.iri) for each in concepts if each.reply == reply.type.concept]
    declared = ValueType(Kind.UNION, options=tuple(calls)) if len(calls) > 1 else next(iter(calls), ANY)
    return FieldSpec(reply.ontology, "request", "content", declared)


def resolve_read(sender: FieldSpec, receiver: FieldSpec, pointer: Pointer, unit: str | None = None) -> BoundPointer:
    """A pointer into the sender's content, or into the call that it answers."""
    if pointer[0] != REQUEST or any(own.name == REQUEST for own in sender.fields):
        return resolve(sender, pointer, unit)
    if len(pointer) == 1:
        raise _bad(f"point at a field of the request, as in /{REQUEST}/model")
    return _resolve(BoundPointer((), sender).into(REQUEST, request_of(receiver)), pointer, unit)


def resolve(root: FieldSpec, pointer: Pointer, unit: str | None = None) -> BoundPointer:
    return _resolve(BoundPointer((), root, start=root.type.concept or ""), pointer, unit)


def _bad(detail: str) -> SemanticError:
    return SemanticError(Code.BAD_RULES, detail)


def _resolve(start: BoundPointer, pointer: Pointer, unit: str | None) -> BoundPointer:
    try:
        found = _follow(start, pointer[len(start.keys) :])
    except SemanticError as error:
        raise _bad(f"{format_pointer(pointer)} leads nowhere: {error.detail}") from None
    return replace(found, spec=found.spec.with_unit(unit))


def _follow(here: BoundPointer, rest: Pointer) -> BoundPointer:
    if not rest:
        return here
    spec, key = here.spec, rest[0]
    position = int(key) if is_index(key) else ItemKey(key) if key in (EACH, NEW_LAST) else None
    if spec.kind is Kind.UNION:
        return _follow_any_option(here, rest)
    if spec.kind is Kind.ANY:
        spec = spec.narrowed(Kind.OBJECT if position is None else Kind.LIST)
    if spec.kind is Kind.OBJECT:
        return _follow(here.into(key, _member(spec, key)), rest[1:])
    if spec.kind is not Kind.LIST:
        raise _bad(f"{spec} is {spec.expects}, with nothing below it")
    if isinstance(position, int) and position > limits.RULE_INDEX:
        raise _bad(f"an index may be at most {limits.RULE_INDEX}")
    if position is not None:
        return _follow(here.into(position, _item(spec, position)), rest[1:])
    if spec.type.demands_array:
        raise _bad(f"{spec} is a list; did you mean {format_pointer((*here.pointer, EACH, *rest))}?")
    return _follow(replace(here, spec=spec.item), rest)


def _item(spec: FieldSpec, position: Key) -> FieldSpec:
    if isinstance(position, int):
        return spec.item.at(position)
    if spec.item.type.places:
        raise _bad(f"{spec} is a tuple whose positions differ; name one by its number")
    return spec.item


def _follow_any_option(here: BoundPointer, rest: Pointer) -> BoundPointer:
    failure, found = _bad(f"{here.spec} allows nothing"), []
    # Objects last, so that theirs is the error that is shown.
    for option in sorted(here.spec.options, key=lambda option: option.type.element.kind is Kind.OBJECT):
        try:
            found.append(_follow(replace(here, spec=option), rest))
        except SemanticError as error:
            failure = error
    if not found:
        raise failure
    return _merged([each for each in found if each.keys == found[0].keys])


def _merged(options: list[BoundPointer]) -> BoundPointer:
    """A field that several options have takes what any of them does. The finished object must then fit one."""
    first, types = options[0], tuple(dict.fromkeys(each.spec.type for each in options))
    if len({each.spec.unit for each in options}) > 1 and first.spec.role != "sender":
        raise _bad(f"the options that have {first.spec.name} give it different units; correct the schema to one")
    defaults = sorted({each.spec.default for each in options if each.spec.default is not None})
    if first.spec.role == "receiver" and defaults:
        has_rivals = len(defaults) > 1 or any(each.has_rival_defaults for each in options)
        first = replace(first, spec=replace(first.spec, default=defaults[0]), has_rival_defaults=has_rivals)
    if len(types) == 1 or first.spec.role == "sender" or any(each.element.concept for each in types):
        return first
    spec = first.spec.typed(ValueType(Kind.UNION, options=types))
    return replace(first, spec=spec, way=(*first.way[:-1], spec))


def _member(spec: FieldSpec, key: str) -> FieldSpec:
    member = spec.named_member(key)
    if key in spec.barred:
        raise _bad(f"{key} is {spec.barred[key].one_way}, so {spec} can't have it")
    if member is None:
        names = [own.name for own in spec.fields]
        hint = did_you_mean(key, names) or f"; its fields are {listing(names) or 'none'}"
        raise _bad(f"{spec} has no field {key}{hint}")
    return member
