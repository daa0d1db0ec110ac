"""A union's options, indexed by the constant field that tells them apart, so that a value tries only its own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

from semantic.model import Json, Kind

from .field_spec import FieldSpec
from .state import CheckStep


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

    def open_to(self, value: Json) -> Sequence[int]:
        """Those that a value in this side's terms may fit."""
        tag = value.get(self._key) if isinstance(value, dict) else None
        if isinstance(tag, str) and tag in self._by_tag:
            return sorted((*self._by_tag[tag], *self._untagged))
        return range(len(self.all))

    def tagged_like(self, other: FieldSpec) -> Collection[int]:
        """Those whose constant is one of the other side's object, under whatever name."""
        return {number for tag in _tags(other).values() for number in self._by_tag.get(tag, ())}

    def compiled(self, compile: Callable[[FieldSpec], CheckStep]) -> Callable[[int], CheckStep]:
        """An option's step, made when a value first needs it. All at once, two unions would take their product."""
        return cache(lambda number: compile(self.all[number]))


def _tags(spec: FieldSpec) -> dict[str, str]:
    """An object's fields that allow one text alone."""
    fields = spec.fields if spec.kind is Kind.OBJECT else ()
    single = ((own.name, own.value.choices[0]) for own in fields if own.value.choices and len(own.value.choices) == 1)
    return {name: choice.value for name, choice in single if isinstance(choice.value, str) and not choice.iri}
