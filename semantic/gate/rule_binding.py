"""Checks a rules file against both ontologies, and resolves its pointers to their fields."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from semantic import limits
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Kind, Ontology, Rule, RuleEntry, Rules
from semantic.model.operation_rows import renaming_hint
from semantic.model.pointers import EACH, NEW_LAST, KeyPath, Pointer, format_pointer, is_index
from semantic.model.wording import listing
from semantic.rules import Operand, RuleKind

from .field_spec import FieldSpec, Unmapped


class ItemKey(Enum):
    EACH = EACH
    NEW_LAST = NEW_LAST


Key: TypeAlias = str | int | ItemKey
"""A field's name, or a position in a list."""


def format_keys(keys: Iterable[Key]) -> str:
    return format_pointer(key.value if isinstance(key, ItemKey) else key for key in keys)


def star_positions(keys: Sequence[Key]) -> list[int]:
    return [position for position, key in enumerate(keys) if key is ItemKey.EACH]


@dataclass(frozen=True, slots=True)
class BoundPointer:
    keys: tuple[Key, ...]
    spec: FieldSpec
    """With the unit that the rule states."""
    way: tuple[FieldSpec, ...] = ()
    """What the ontology declares at each key."""
    start: str = ""
    """The IRI of the concept that it starts at."""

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
    def is_whole_field(self) -> bool:
        return not (self.is_free_form or isinstance(self.keys[-1], int))

    @property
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


@dataclass(frozen=True, eq=False)
class BoundRule:
    rule: RuleKind
    sources: tuple[BoundPointer, ...]
    targets: tuple[BoundPointer, ...]
    conditions: tuple[BoundPointer, ...] = ()
    origin: "BoundRule | None" = None
    """The same rule at its entry's own concepts, where this one is bound to an object that is met in a message."""
    withholds: bool = False
    """Whether it only keeps the alignment from carrying a value that its origin would drop or change."""

    @property
    def written(self) -> "BoundRule":
        return self.origin or self

    @property
    def fits(self) -> bool:
        """False for a rule of the other direction that has lost a field."""
        return (len(self.sources), len(self.targets)) == (len(self.rule.sources), len(self.rule.targets))

    @cached_property
    def changes_value(self) -> bool:
        """Whether it shows that its fields' values differ: by a unit, format, scale or table, or only sometimes not."""
        rule, ends = self.rule, (*self.sources, *self.targets)
        if rule.alters or (rule.interprets and (rule.when or not self.fits)):
            return True
        is_one_unit = len({each.spec.unit for each in ends}) == len({each.declared.unit for each in ends}) == 1
        return any(each.has_stated_unit for each in ends) and not is_one_unit

    def unit_conflict(self, met: FieldSpec, written: BoundPointer) -> Unmapped | None:
        """Why it can't act on a field to which a subclass gives another unit than the rule was written for."""
        rule = self.rule
        if met.unit in (None, written.declared.unit):
            return None
        states_unit = rule.from_unit if written.spec.role == "sender" else rule.to_unit
        if rule.alters or rule.rescales or not rule.sources or (states_unit and met.unit != written.spec.unit):
            detail = f"{met} is in {met.unit} here, which {self} was not written for; give the subclass its own entry"
            return Unmapped(Code.AMBIGUOUS_UNIT, detail)
        return None

    @cached_property
    def spreads(self) -> bool:
        """Whether it writes into each item that other rules and the alignment have made."""
        return any(target.stars > max((s.stars for s in self.sources), default=0) for target in self.targets)

    @property
    def gathers(self) -> bool:
        """Whether it combines a value from each item of a list."""
        if not self.rule.combines or len(self.sources) > 1:
            return False
        return self.sources[0].stars > self.targets[0].stars and ItemKey.NEW_LAST not in self.targets[0].keys

    @cached_property
    def change(self) -> str:
        """Such as `moved to /title by the rule at line 4`."""
        return f"{self.rule.describe(' and '.join(map(str, self.targets)))} by {self}"

    def __str__(self) -> str:
        return f"the rule at line {self.rule.line}" if self.rule.line else "a rule"


@dataclass(frozen=True, slots=True)
class RuleCursor:
    """One of a rule's `from` pointers, followed part of the way."""

    bound: BoundRule
    part: int
    """The number of the pointer among the rule's sources."""
    rest: Pointer
    depth: int = 0
    stars: tuple[int | None, ...] = ()
    """Where in a value's path the index for each `*` stands; None for a lone value."""

    @property
    def names_item(self) -> bool:
        return bool(self.rest) and (self.rest[0] == EACH or is_index(self.rest[0]))

    @property
    def lists_passed(self) -> int:
        """About how many lists it has gone through without naming an item."""
        return self.depth + len(self.rest) - len(self.bound.sources[self.part].keys)

    def start(self, at: Any) -> KeyPath:
        """The path of the object whose rule this is."""
        for _ in range(self.depth):
            at = at[0]
        start: KeyPath = at
        return start

    def indexes(self, at: KeyPath) -> list[int]:
        """The item that each `*` stands for on the way to this path."""
        indexes = []
        for star in self.stars:
            above: Any = at
            levels = 0 if star is None else self.depth - star - 1
            while levels:
                above, levels = above[0], levels - 1
            indexes.append(0 if star is None else above[1])
        return indexes


@dataclass(frozen=True, slots=True, eq=False)
class BoundEntry:
    target: Concept
    rules: tuple[BoundRule, ...]


def bind(rules: Rules, source: Ontology, target: Ontology) -> dict[str, BoundEntry]:
    """The entries that act, by the IRI of the sender's concept."""
    entries: dict[str, BoundEntry] = {}
    for entry in rules.entries:
        if not entry.draft:
            with _errors_at(rules, entry):
                start, end = _concept(source, entry.source, "sender"), _concept(target, entry.target, "receiver")
                if start.iri in entries:
                    raise _bad(f"{start.name} has an entry already; put all its rules in one")
            sender, receiver = FieldSpec.root(source, "sender", start), FieldSpec.root(target, "receiver", end)
            entries[start.iri] = BoundEntry(end, tuple(_bind_each(rules, entry, sender, receiver)))
    return entries


def bind_what_fits(rules: Rules, source: Ontology, target: Ontology) -> Iterator[list[BoundRule]]:
    """Each entry's rules, with those of their pointers that lead somewhere. They can't run, but they are evidence."""
    for entry in (entry for entry in rules.entries if not entry.draft):
        senders = [FieldSpec.root(source, "sender", each) for each in source.named(entry.source)]
        receivers = [FieldSpec.root(target, "receiver", each) for each in target.named(entry.target)]
        yield [
            BoundRule(
                rule, _found(senders, rule.sources, rule.from_unit), _found(receivers, rule.targets, rule.to_unit)
            )
            for rule in entry.rules
            if isinstance(rule, RuleKind)
        ]


def _found(roots: list[FieldSpec], pointers: Sequence[Pointer], unit: str | None) -> tuple[BoundPointer, ...]:
    found = []
    for root, pointer in product(roots, pointers):
        with suppress(SemanticError):
            found.append(_resolve(root, pointer, unit))
    return tuple(found)


def _bind_each(rules: Rules, entry: RuleEntry, sender: FieldSpec, receiver: FieldSpec) -> Iterator[BoundRule]:
    for rule in entry.rules:
        assert isinstance(rule, RuleKind)
        with _errors_at(rules, rule):
            yield bind_rule(replace(rule, file=rules.file), sender, receiver)


@contextmanager
def _errors_at(rules: Rules, part: Rule | RuleEntry) -> Iterator[None]:
    try:
        yield
    except SemanticError as error:
        raise SemanticError("bad-rules", error.detail, rules.file, part.line) from None


def _bad(detail: str) -> SemanticError:
    return SemanticError("bad-rules", detail)


def _concept(ontology: Ontology, name: str, role: str) -> Concept:
    found = ontology.named(name)
    if len(found) > 1:
        raise _bad(f"several concepts of the {role} are called {name}; use one of {listing(c.iri for c in found)}")
    if not found:
        names = [concept.name for concept in ontology.concepts.values() if not concept.nested]
        hint = renaming_hint(ontology, name) or did_you_mean(name, names) or f"; it has {listing(names)}"
        raise _bad(f"the {role}, {ontology.name}, has no concept {name}{hint}")
    return found[0]


def bind_rule(rule: RuleKind, sender: FieldSpec, receiver: FieldSpec) -> BoundRule:
    sources = [_resolve(sender, pointer, rule.from_unit) for pointer in rule.sources]
    targets = [_resolve(receiver, pointer, rule.to_unit) for pointer in rule.targets]
    conditions = [_resolve(sender, condition.pointer) for condition in rule.when]
    if any(ItemKey.NEW_LAST in each.keys for each in sources + conditions):
        raise _bad(f"{NEW_LAST} makes a new last item, so it belongs in `to`; read items by {EACH} or a number")
    if len(sources) == len(targets) == 1 and not rule.computes:
        sources[0], targets[0] = _with_implied_items(sources[0], targets[0])
    inputs, outputs = (
        [Operand(str(each), each.spec.flat_type) for each in pointers] for pointers in (sources, targets)
    )
    for detail in rule.check(inputs, outputs):
        raise _bad(detail)
    for condition, pointer in zip(rule.when, conditions, strict=True):
        for detail in condition.check(Operand(str(pointer), pointer.spec.flat_type)):
            raise _bad(detail)
    return BoundRule(rule.fitted(inputs), tuple(sources), tuple(targets), tuple(conditions))


def _with_implied_items(source: BoundPointer, target: BoundPointer) -> tuple[BoundPointer, BoundPointer]:
    """A list on one side stands for its items where the other side's pointer names items."""
    names_items = target.stars == source.stars + 1 or target.keys[-1:] == (ItemKey.NEW_LAST,)
    if names_items and source.spec.kind is Kind.LIST and target.spec.kind is not Kind.LIST:
        return source.into(ItemKey.EACH), target
    if source.stars > target.stars and target.spec.kind is Kind.LIST and ItemKey.NEW_LAST not in target.keys:
        target = target.into(ItemKey.NEW_LAST)
        return (source.into(ItemKey.EACH) if source.spec.kind is Kind.LIST else source), target
    return source, target


def _resolve(root: FieldSpec, pointer: Pointer, unit: str | None = None) -> BoundPointer:
    try:
        found = _follow(BoundPointer((), root, start=root.type.concept or ""), pointer)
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
    failure = _bad(f"{here.spec} allows nothing")
    # Objects last, so that theirs is the error that is shown.
    for option in sorted(here.spec.options, key=lambda option: option.type.element.kind is Kind.OBJECT):
        try:
            return _follow(replace(here, spec=option), rest)
        except SemanticError as error:
            failure = error
    raise failure


def _member(spec: FieldSpec, key: str) -> FieldSpec:
    member = spec.named_member(key)
    if key in spec.barred:
        raise _bad(f"{key} is {spec.barred[key].one_way}, so {spec} can't have it")
    if member is None:
        names = [own.name for own in spec.fields]
        hint = did_you_mean(key, names) or f"; its fields are {listing(names) or 'none'}"
        raise _bad(f"{spec} has no field {key}{hint}")
    return member
