"""Once every rule has written: the receiver's required fields and counts, reported in the sender's words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind
from semantic.model.pointers import KeyPath, format_pointer, keys_of, path_of, pointer_to

from ..binding import BoundPointer, BoundRule, ItemKey, Key
from ..constraints import check_items
from ..context import StepCompiler
from ..field_spec import FieldSpec
from ..state import FAILED, TAKEN, CheckStep
from ..steps.object_steps import ObjectStep
from .read import run_as_one
from .write import GAP, ContentWriter

# The objects and lists on the way to a value in the receiver's content, each with the key that leads on.
Ancestry: TypeAlias = "tuple[Ancestry, Json, str | int] | None"

_SCALARS = (Kind.TEXT, Kind.NUMBER, Kind.INTEGER, Kind.BOOLEAN)


class Requirements:
    """What the receiver demands of an object or a list."""

    def __init__(self, compiler: StepCompiler, spec: FieldSpec) -> None:
        self.compiler, self.spec = compiler, spec
        self.required = {own.name for own in spec.fields if own.required}
        self.is_list = spec.kind is Kind.LIST
        self.union_step: CheckStep | None = compiler.for_receiver(spec) if spec.kind is Kind.UNION else None
        # A lone value is a list of one, which only a minimum above one can refuse.
        self.counted = {own.name for own in spec.fields if own.value.min_items > 1}
        closed = spec.kind is Kind.OBJECT and spec.other_member() is None
        self.demands_nothing = closed and all(not own.required and own.value.kind in _SCALARS for own in spec.fields)
        self._members: dict[str | None, Requirements] = {}
        self._names = {own.name for own in spec.fields}

    @cached_property
    def item(self) -> Requirements:
        return Requirements(self.compiler, self.spec.item) if self.spec.type != ANY else self

    def member(self, name: str) -> Requirements:
        key = name if name in self._names else None
        if key not in self._members:
            spec = self.spec.named_member(name) or self.spec.typed(ANY)
            self._members[key] = self if spec.type == self.spec.type == ANY else Requirements(self.compiler, spec)
        return self._members[key]

    def below(self, keys: Sequence[Key]) -> Requirements:
        shape = self
        for key in keys:
            shape = shape.member(key) if isinstance(key, str) else shape.item
        return shape


def filled_in(resolved: BoundPointer, indexes: Sequence[int]) -> list[str | int]:
    """The keys with an index for each star, as far as the indexes reach."""
    keys: list[str | int] = []
    left = list(indexes)
    for key in resolved.keys:
        if key is ItemKey.NEW_LAST or (key is ItemKey.EACH and not left):
            break
        keys.append(left.pop(0) if isinstance(key, ItemKey) else key)
    return keys


class FinalCheck:
    def __init__(self, writer: ContentWriter, rules: Sequence[BoundRule]) -> None:
        self.writer, self.rules, self.state = writer, rules, writer.state

    def run(self, shape: Requirements) -> None:
        self._inspect(self.writer.content, shape, None)

    def _inspect(self, value: Json, shape: Requirements, ancestry: Ancestry) -> None:
        if type(value) is list:
            self._inspect_list(value, shape, ancestry)
        elif shape.is_list:
            self._check_items([value], shape, ancestry)
            if type(value) is dict:
                self._inspect(value, shape.item, ancestry)
        else:
            self._inspect_object(value, shape, ancestry)
        if shape.union_step and not self.state.problems:
            apart = self.state.branch()
            run_as_one(shape.union_step, value, self._sent_place(value, ancestry), apart)
            self.state.problems |= apart.problems

    def _inspect_object(self, value: dict[str, Json], shape: Requirements, ancestry: Ancestry) -> None:
        emptied = []
        for name, member in value.items():
            if type(member) is dict or type(member) is list or name in shape.counted:
                below = shape.member(name)
                if not below.demands_nothing:
                    self._inspect(member, below, (ancestry, value, name))
                if not member and name not in shape.required and self._held_something(member):
                    emptied.append(name)
        for name in emptied:
            del value[name]
        if not value.keys() >= shape.required:
            for own in shape.spec.fields:
                if own.required and own.name not in value:
                    self._reject_missing(shape.spec.member(own), (ancestry, value, own.name))

    def _inspect_list(self, items: list[Json], shape: Requirements, ancestry: Ancestry) -> None:
        of_objects = shape.item.spec.kind is Kind.OBJECT
        for index, item in enumerate(items):
            if of_objects and type(item) is dict:
                self._inspect_object(item, shape.item, (ancestry, items, index))
            elif type(item) is dict or type(item) is list:
                self._inspect(item, shape.item, (ancestry, items, index))
            elif item is GAP:
                self._reject_missing(shape.spec.item, (ancestry, items, index))
        if TAKEN in items:
            items[:] = [item for item in items if item is not TAKEN]
        self._check_items(items, shape, ancestry)

    def _check_items(self, items: list[Json], shape: Requirements, ancestry: Ancestry) -> None:
        try:
            check_items(shape.spec, items)
        except SemanticError as error:
            if FAILED not in items:
                self.state.reject_for(self._sent_place(items, ancestry), error)

    def _held_something(self, container: Json) -> bool:
        """Whether it is empty only because rules took all that it held."""
        return id(container) in self.writer.origins and bool(self.writer.origins[id(container)][2])

    def _reject_missing(self, theirs: FieldSpec, ancestry: Ancestry) -> None:
        required = [own for own in theirs.fields if own.required]
        if required and self._is_built_by_rules(ancestry):
            for own in required:
                self._reject_missing(theirs.member(own), (ancestry, None, own.name))
            return
        options = self._options_to_supply(theirs, ancestry)
        # A value that was sent and refused, or that the sender lacks too, is not reported again.
        if not any(self._is_rejected(place) for option in options for place, _ in option):
            for place, detail in options[0]:
                self.state.reject(place, Code.MISSING_FIELD, detail)

    def _is_built_by_rules(self, ancestry: Ancestry) -> bool:
        """Whether the sender has no such object, but only values that rules put into it."""
        assert ancestry
        keys = _keys_of(ancestry)
        step = self.writer.origins.get(id(ancestry[1]), (None,))[0]
        if isinstance(step, ObjectStep) and step.keys_for(str(keys[-1])):
            return False
        targets = [rule.targets[0] for rule, _ in self._writers(keys)]
        return bool(targets) and all(
            len(each.keys) > len(keys) and ItemKey.NEW_LAST not in each.keys for each in targets
        )

    def _options_to_supply(self, theirs: FieldSpec, ancestry: Ancestry) -> list[list[tuple[KeyPath, str]]]:
        """Each way in which the sender could fill the place, likeliest first."""
        assert ancestry
        _, holder, key = ancestry
        keys = _keys_of(ancestry)
        needed = f"the receiver requires {format_pointer(keys)}"
        options = []
        for rule, indexes in self._writers(keys):
            places = [(path_of(filled_in(source, indexes)), source.spec) for source in rule.sources]
            options.append([(at, f"{needed}, which {rule} fills from here; add it as {s.expects}") for at, s in places])
        step, at, _ = self.writer.origins.get(id(holder), (None, None, None))
        if isinstance(step, ObjectStep) and key in step.their_fields and step.keys_for(str(key)):
            name, detail = step.missing_for_receiver(str(key))
            options.append([((at, name), detail)])
        unfilled = f"{needed}, and nothing of the sender's fills it; accept a mapping or add a rule"
        return options or [[(self._under_nearest_origin(ancestry), unfilled)]]

    def _writers(self, keys: list[str | int]) -> list[tuple[BoundRule, list[int]]]:
        """The rules that would write at or below a place, with the indexes that lead them there."""
        found = []
        for rule in self.rules:
            for target in rule.targets if rule.sources else ():
                pairs = list(zip(target.keys, keys, strict=False))
                if len(pairs) == len(keys) and all(
                    wanted == key or (isinstance(wanted, ItemKey) and isinstance(key, int)) for wanted, key in pairs
                ):
                    found.append((rule, [int(key) for wanted, key in pairs if wanted is ItemKey.EACH]))
        return found

    def _sent_place(self, value: Json, ancestry: Ancestry) -> KeyPath:
        if id(value) in self.writer.origins:
            return self.writer.origins[id(value)][1]
        for rule, indexes in self._writers(_keys_of(ancestry)):
            return path_of(filled_in(rule.sources[0], indexes))
        return self._under_nearest_origin(ancestry)

    def _under_nearest_origin(self, ancestry: Ancestry) -> KeyPath:
        keys: list[str | int] = []
        while ancestry is not None:
            ancestry, holder, key = ancestry
            step, at, _ = self.writer.origins.get(id(holder), (None, None, None))
            own = step.keys_for(str(key)) if isinstance(step, ObjectStep) else []
            keys.insert(0, own[0] if own else key)
            if step:
                return path_of(keys, at)
        return path_of(keys)

    def _is_rejected(self, place: KeyPath) -> bool:
        keys = keys_of(place)
        return any(pointer_to(path_of(keys[:end])) in self.state.problems for end in range(1, len(keys) + 1))


def _keys_of(ancestry: Ancestry) -> list[str | int]:
    return [] if ancestry is None else [*_keys_of(ancestry[0]), ancestry[2]]
