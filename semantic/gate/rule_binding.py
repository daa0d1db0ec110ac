"""Checks a rules file against both ontologies, and binds each rule to their fields."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Json, Kind, Ontology, Rule, RuleEntry, Rules, UnitBasis
from semantic.model.operation_rows import renaming_hint, takes_any_keys, terms_inside
from semantic.model.pointers import EACH, NEW_LAST, KeyPath, Pointer, is_index
from semantic.model.wording import listing
from semantic.rules import ConstantRule, Operand, RuleKind, with_example
from semantic.units import encoding_of

from .field_spec import FieldHints, FieldSpec, Unmapped
from .filled_terms import terms_filled
from .rule_pointers import BoundPointer, ItemKey, resolve, resolve_read


@dataclass(frozen=True, eq=False)
class BoundRule:
    rule: RuleKind
    sources: tuple[BoundPointer, ...]
    targets: tuple[BoundPointer, ...]
    conditions: tuple[BoundPointer, ...] = ()
    consulted: tuple[BoundPointer, ...] = ()
    beside: tuple[tuple[BoundPointer, Json], ...] = ()
    origin: "BoundRule | None" = None
    """The same rule at its entry's own concepts, where this one is bound to an object that is met in a message."""
    withholds: bool = False
    """Whether it only keeps the alignment from carrying a value that its origin would drop or change."""
    tested: tuple[Pointer, ...] = ()
    """For a drop, the fields inside its value that other rules' conditions compare or look up."""
    new_label: str | None = None
    """For a drop of a field such as `unit`, the constant that another rule gives the receiver in its place."""

    @property
    def written(self) -> "BoundRule":
        return self.origin or self

    @property
    def read(self) -> tuple[BoundPointer, ...]:
        return *self.sources, *self.conditions, *self.consulted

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

    def terms_bound_to_units(self) -> Iterator[str]:
        """The fields whose numbers it takes or writes in the unit that it was written for. A move converts them."""
        rule = self.rule
        takes_numbers = rule.computes or rule.alters or rule.retimes
        if takes_numbers or rule.from_unit:
            yield from (each.term for each in self.sources)
        if takes_numbers or rule.to_unit or not self.sources:
            yield from (each.term for each in self.targets)
        if any(each.compares or each.comparison for each in rule.when):
            yield from (each.term for each in self.conditions)
        yield from (each.term for each in (*self.consulted, *(place for place, _ in self.beside)))
        yield from (iri for _, iri in self.inner_terms())

    def inner_terms(self) -> Iterator[tuple[FieldSpec, str]]:
        """The terms below its pointers whose values it writes or takes as they stand, each with its pointer's spec."""
        rule = self.rule
        results = [rule.value] if isinstance(rule, ConstantRule) else []
        results += (result for _, result in (rule.values.rows if rule.values else ()))
        tested = zip(self.conditions, (each.value for each in rule.when), strict=False)
        for place, value in (*self.beside, *tested, *((each, results) for each in self.targets)):
            yield from ((place.spec, iri) for iri in terms_filled(place.spec.ontology, [place.spec.type], value))
        is_carried_whole = rule.computes or any(takes_any_keys(each.spec.type) for each in self.targets)
        for place in (*self.sources, *self.targets) if self.sources and self.targets and is_carried_whole else ():
            yield from ((place.spec, iri) for iri in terms_inside(place.spec.ontology, [place.spec.type]))

    def unit_conflict(self, met: FieldSpec, written: BoundPointer) -> Unmapped | None:
        """Why it can't act on a field to which a subclass gives another unit than the rule was written for."""
        rule = self.rule
        if met.unit in (None, written.declared.unit):
            return None
        states_unit = rule.from_unit if written.spec.role != "receiver" else rule.to_unit
        if rule.alters or rule.rescales or not rule.sources or (states_unit and met.unit != written.spec.unit):
            detail = f"{met} is in {met.unit} here, which {self} was not written for; give the subclass its own entry"
            return Unmapped(Code.AMBIGUOUS_UNIT, detail)
        return None

    @cached_property
    def spreads(self) -> bool:
        """Whether it writes into each item that other rules and the alignment have made."""
        return any(target.stars > max((s.stars for s in self.sources), default=0) for target in self.targets)

    @cached_property
    def gathers(self) -> bool:
        """Whether it combines a value from each item of a list."""
        if not (self.rule.may_gather and max(each.stars for each in self.sources) > self.targets[0].stars):
            return False
        return self.rule.has_names or ItemKey.NEW_LAST not in self.targets[0].keys

    @cached_property
    def hints(self) -> FieldHints | None:
        """For a formula, the words that hint at the scale of its inputs and its result, where no unit settles it."""
        specs = [each.spec for each in self.sources]
        encoded = [each for each in specs if encoding_of(each.hints.description, each.unit)]
        hinted = encoded or [each for each in specs if not each.unit and each.scale.clue]
        is_kept = hinted and (encoded or not self.rule.result_unit) and self.rule.keeps_scale(len(hinted))
        return replace(hinted[0].hints, sentinels=None) if is_kept else None

    @cached_property
    def only_moves(self) -> bool:
        """Whether each value that it reads goes to one place, and nothing with it."""
        return not (self.rule.computes or self.spreads or self.beside)

    @cached_property
    def filters(self) -> bool:
        """Whether it has a condition on each item of a list."""
        return any(pointer.stars for pointer in self.conditions)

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


def terms_of(concept: str, bound: BoundEntry) -> Iterator[tuple[int, str]]:
    """The IRIs on which the entry of this concept rests, each with its side: 0 for the sender's, 1 for the other."""
    yield from enumerate((concept, bound.target.iri))
    for rule in bound.rules:
        for pointer in (*rule.read, *rule.targets, *(place for place, _ in rule.beside)):
            # A reply's request is in the receiver's terms.
            yield from ((int(spec.role != "sender"), spec.iri) for spec in pointer.way if spec.iri)
        yield from ((int(spec.role != "sender"), iri) for spec, iri in rule.inner_terms())


def bind_what_fits(rules: Rules, source: Ontology, target: Ontology) -> Iterator[list[BoundRule]]:
    """Each entry's rules, with those of their pointers that lead somewhere. They can't run, but they are evidence."""
    for entry in (entry for entry in rules.entries if not entry.draft):
        senders = [FieldSpec.root(source, "sender", each) for each in source.named(entry.source)]
        receivers = [FieldSpec.root(target, "receiver", each) for each in target.named(entry.target)]
        yield [
            BoundRule(
                rule, _found(senders, rule.sources, rule.from_unit), _found(receivers, rule.targets, rule.to_unit)
            )
            for rule in _expanded(entry)
        ]


def _expanded(entry: RuleEntry) -> Iterator[RuleKind]:
    for rule in entry.rules:
        assert isinstance(rule, RuleKind)
        yield from rule.expanded()


def _found(roots: list[FieldSpec], pointers: Sequence[Pointer], unit: str | None) -> tuple[BoundPointer, ...]:
    found = []
    for root, pointer in product(roots, pointers):
        with suppress(SemanticError):
            found.append(resolve(root, pointer, unit))
    return tuple(found)


def _bind_each(rules: Rules, entry: RuleEntry, sender: FieldSpec, receiver: FieldSpec) -> Iterator[BoundRule]:
    for rule in _expanded(entry):
        with _errors_at(rules, rule):
            yield bind_rule(replace(rule, file=rules.file), sender, receiver)


@contextmanager
def _errors_at(rules: Rules, part: Rule | RuleEntry) -> Iterator[None]:
    try:
        yield
    except SemanticError as error:
        raise SemanticError(Code.BAD_RULES, error.detail, rules.file, part.line) from None


def _bad(detail: str) -> SemanticError:
    return SemanticError(Code.BAD_RULES, detail)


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
    sources = [
        resolve_read(sender, receiver, each, None if rule.consulted else rule.from_unit) for each in rule.sources
    ]
    targets = [resolve(receiver, pointer, rule.to_unit) for pointer in rule.targets]
    conditions = [resolve_read(sender, receiver, condition.pointer) for condition in rule.when]
    consulted = [resolve_read(sender, receiver, pointer) for pointer in rule.consulted]
    if any(ItemKey.NEW_LAST in each.keys for each in sources + conditions + consulted):
        raise _bad(f"{NEW_LAST} makes a new last item, so it belongs in `to`; read items by {EACH} or a number")
    if len(sources) == len(targets) == 1 and not rule.computes:
        sources[0], targets[0] = _with_implied_items(sources[0], targets[0])
    inputs, outputs = ([_operand(each) for each in pointers] for pointers in (sources + consulted, targets))
    rule = rule.with_implied_formats(inputs, outputs)
    for detail in rule.check(inputs, outputs):
        raise _bad(with_example(detail, rule.closest_example))
    for condition, pointer in zip(rule.when, conditions, strict=True):
        for detail in condition.check(_operand(pointer)):
            raise _bad(detail)
    if rule.beside and not isinstance(targets[0].keys[-1], str):
        raise _bad("`beside` fills the object that gets the value, so `to` must end at a field, as in /parts/-/text")
    if targets and targets[0].keys[-1] in dict(rule.beside):
        raise _bad(f"`beside` sets {targets[0].keys[-1]}, which is the rule's own `to`")
    beside = tuple((resolve(receiver, (*rule.targets[0][:-1], name)), value) for name, value in rule.beside)
    ends = tuple(sources), tuple(targets), tuple(conditions), tuple(consulted)
    return BoundRule(rule.fitted(inputs, outputs), *ends, beside)


def _operand(pointer: BoundPointer) -> Operand:
    spec = pointer.spec
    inner = (own.unit for own in spec.typed(spec.type.element).fields)
    has_inner_units = any(unit and unit.basis is not UnitBasis.HINTED for unit in inner)
    return Operand(str(pointer), spec.flat_type, spec.unit, has_inner_units)


def _with_implied_items(source: BoundPointer, target: BoundPointer) -> tuple[BoundPointer, BoundPointer]:
    """A list on one side stands for its items where the other side's pointer names items."""
    names_items = target.stars == source.stars + 1 or target.keys[-1:] == (ItemKey.NEW_LAST,)
    if names_items and source.spec.kind is Kind.LIST and target.spec.kind is not Kind.LIST:
        return source.into(ItemKey.EACH), target
    if source.stars > target.stars and target.spec.kind is Kind.LIST and ItemKey.NEW_LAST not in target.keys:
        target = target.into(ItemKey.NEW_LAST)
        return (source.into(ItemKey.EACH) if source.spec.kind is Kind.LIST else source), target
    return source, target
