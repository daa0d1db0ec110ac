"""A union's options, indexed by the constant field that tells them apart, so that a value tries only its own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from semantic.model import Json, Kind
from semantic.model.content import NUMBERS

from .field_spec import FieldSpec
from .rival_units import ANY_VALUE, RivalUnits, rival_units
from .state import CheckStep

_KINDS: dict[type, Kind] = {str: Kind.TEXT, bool: Kind.BOOLEAN, dict: Kind.OBJECT, list: Kind.LIST, tuple: Kind.LIST}
_KINDS |= dict.fromkeys(NUMBERS, Kind.NUMBER)


def kind_of(value: Json) -> Kind | None:
    return _KINDS.get(type(value)) or next((kind for each, kind in _KINDS.items() if isinstance(value, each)), None)


class Candidates(NamedTuple):
    all: Sequence[int]
    native: Sequence[int]
    """Those that take this kind of value as it stands."""
    others: Sequence[int]


class UnionOptions:
    """Options go by their numbers."""

    def __init__(self, union: FieldSpec) -> None:
        self.all = union.options
        self.concepts = tuple(each.type.element.concept for each in self.all if each.type.element.concept)
        tags = [_tags(option) for option in self.all]
        counts = Counter(name for own in tags for name in own)
        self._key = max(counts, key=counts.__getitem__, default="")
        self._by_tag: dict[str | None, list[int]] = defaultdict(list)
        for number, own in enumerate(tags):
            self._by_tag[own.get(self._key)].append(number)
        self._untagged = self._by_tag.pop(None, [])
        self._candidates: dict[tuple[Kind | None, str | None], Candidates] = {}
        self._native: dict[Kind, list[bool]] = {}

    def open_to(self, value: Json) -> Candidates:
        """Those that a value in this side's terms may fit."""
        tag = value.get(self._key) if isinstance(value, dict) else None
        key = kind_of(value), tag if isinstance(tag, str) and tag in self._by_tag else None
        return self._candidates.get(key) or self._candidates.setdefault(key, self._open_to(*key))

    def _open_to(self, kind: Kind | None, tag: str | None) -> Candidates:
        numbers = range(len(self.all)) if tag is None else sorted((*self._by_tag[tag], *self._untagged))
        native = [number for number in numbers if is_native(self.all[number], kind)]
        return Candidates(numbers, native, sorted({*numbers} - {*native}))

    def tagged_like(self, other: FieldSpec) -> Collection[int]:
        """Those whose constant is one of the other side's object, under whatever name."""
        return {number for tag in _tags(other).values() for number in self._by_tag.get(tag, ())}

    def in_order(self, kind: Kind, tagged: Collection[int]) -> Iterator[int]:
        """First those that take this kind of value as it stands, and among either sort first the `tagged`."""
        if kind not in self._native:
            self._native[kind] = [is_native(option, kind) for option in self.all]
        native = self._native[kind]
        for wanted in (True, False):
            yield from (number for number in sorted(tagged) if native[number] is wanted)
            yield from (number for number, own in enumerate(native) if own is wanted and number not in tagged)

    def possible_rival(self) -> RivalUnits | None:
        """A number with different units in two options that some value may fit at once."""
        groups = [(*numbers, *self._untagged) for numbers in self._by_tag.values()] or [tuple(self._untagged)]
        pairs = ((self.all[a], self.all[b]) for group in groups for a, b in combinations(group, 2))
        rivals = (rival_units(a, b, ANY_VALUE) for a, b in pairs if _may_fit(a, b) and _may_fit(b, a))
        return next(filter(None, rivals), None)

    def compiled(self, compile: Callable[[FieldSpec], CheckStep]) -> Callable[[int], CheckStep]:
        """An option's step, made when a value first needs it. All at once, two unions would take their product."""
        return cache(lambda number: compile(self.all[number]))


def is_native(spec: FieldSpec, kind: Kind | None) -> bool:
    """Whether the side takes this kind of value as it stands: no quantity to read, no list to make."""
    if spec.kind is Kind.UNION:
        return any(is_native(option, kind) for option in spec.options)
    return spec.kind in (kind, Kind.ANY) or (spec.kind is Kind.INTEGER and kind is Kind.NUMBER)


def _may_fit(spec: FieldSpec, other: FieldSpec) -> bool:
    """Whether an object with the fields that the one requires may fit the other."""
    return all(other.named_member(own.name) for own in spec.fields if own.required)


def _tags(spec: FieldSpec) -> dict[str, str]:
    """An object's fields that allow one text alone."""
    fields = spec.fields if spec.kind is Kind.OBJECT else ()
    single = ((own.name, own.value.choices[0]) for own in fields if own.value.choices and len(own.value.choices) == 1)
    return {name: choice.value for name, choice in single if isinstance(choice.value, str) and not choice.iri}
