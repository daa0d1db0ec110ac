"""Fields whose absence means one thing to the sender and another to the receiver. They count as sent."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace

from semantic._util.work_budget import unmetered
from semantic.errors import Code
from semantic.model import Field, Json, Status
from semantic.model.content import identity_of
from semantic.model.pointers import NEW_LAST, KeyPath, pointer_to

from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..rule_binding import RuleCursor
from ..state import CheckState, FixedChange, dry_run

# Where a default can't be carried for one of these reasons, an equal default is taken to mean the same.
_SAYS_NOTHING = (Code.UNIT_MISSING, Code.WRONG_TYPE, Code.UNALIGNED_FIELD, Code.UNALIGNED_VALUE)
# A default may hold an object of the very concept whose defaults are being compared.
_comparing: ContextVar[tuple[Defaults, ...]] = ContextVar("comparing", default=())


@dataclass(frozen=True, slots=True, eq=False)
class Default:
    """A field of the sender's with a default, and its counterpart with another."""

    own: FieldSpec
    theirs: FieldSpec
    context: CompileContext
    cursor: RuleCursor | None = None
    """Of the rule that moves the field, if it does not follow the alignment."""
    is_doubted: bool = False
    """Whether equal defaults are not the same: a rule shows that the values differ, or the receiver has several."""

    @property
    def key(self) -> str:
        return self.own.name

    @property
    def value(self) -> Json:
        return _default_of(self.own)

    def __str__(self) -> str:
        own, theirs = (f"{spec.default} {spec.unit or ''}".strip() for spec in (self.own, self.theirs))
        return f"left out, it means {own} to the sender and {theirs} to the receiver, so it counts as sent"

    def explain(self, at: KeyPath, state: CheckState) -> None:
        """Says, among the changes or in its problems, why a value that was not sent is there."""
        name = "" if self.key == self.theirs.name else f" ({self.theirs.name})"
        state.events.append((FixedChange(f"the sender's default is filled in{name}: {self}"), at, None, None))
        here = pointer_to(at)
        for path, problem in state.problems.items():
            if path == here or path.startswith(f"{here}/"):
                detail = problem.detail.replace("leave it out, or ", "")
                state.problems[path] = replace(problem, detail=f"{self}: {detail}")


class Defaults:
    """The defaults of one object's fields. They are compared when a message first needs them."""

    def __init__(
        self,
        compiler: StepCompiler,
        sender: FieldSpec,
        receiver: Destination,
        context: CompileContext,
        destinations: Mapping[str, Field | Unmapped | None],
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        self.destinations = destinations
        self.waits_for_rules = bool(context.unfinished or context.cursors)
        self.known: list[Default] | None = None

    def differing(self) -> list[Default]:
        if self.known is None and self not in _comparing.get():
            token = _comparing.set((*_comparing.get(), self))
            try:
                self.known = [each for each in self._candidates() if each.is_doubted or self._differs(each)]
            finally:
                _comparing.reset(token)
        return self.known or []

    def must_be_told(self, own: Field) -> bool:
        """Whether the value that the sender's class fixes counts as sent: the receiver has a place, and lacks it."""
        if any(cursor.bound.targets for cursor in self.context.into_field(own.name).cursors):
            return True
        if self.sender.concept and self.sender.concept.quantity:
            return False  # A node's fixed unit is its number's unit, and is converted with that.
        route = self.destinations[own.name]
        if isinstance(route, Field):
            return not (route.is_fixed and (route.implied, route.unit) == (own.implied, own.unit))
        if not isinstance(self.receiver, FieldSpec):
            return False
        lookup = self.compiler.lookup
        targets = {row.target for row in lookup.rows(own.iri) if row.status != Status.REJECTED}
        return route is None or any(each.iri in targets for each in self.receiver.fields)

    def _candidates(self) -> Iterator[Default]:
        for own in self.sender.fields:
            if own.default is not None and not (own.required or own.is_fixed):
                yield from (each for each in self._counterparts(own) if each.theirs.default is not None)

    def _counterparts(self, own: Field) -> Iterator[Default]:
        lookup = self.compiler.lookup
        readers = [cursor for cursor in self.context.into_field(own.name).cursors if not cursor.rest]
        for cursor in filter(_moves_to_one_field, readers):
            bound, target = cursor.bound, cursor.bound.targets[0]
            # The rule's own pointer stands for the field in every option of a union, and this is one of them.
            met = replace(self.sender.member(own).with_unit(bound.rule.from_unit), iri=bound.sources[0].spec.iri)
            start, end = lookup.with_temperature(met, target.spec)
            yield Default(start, end, CompileContext(bound.rule), cursor, target.has_rival_defaults)
        if isinstance(self.receiver, FieldSpec) and all(c.bound.rule.when or c.bound.withholds for c in readers):
            route = self.destinations[own.name]
            for theirs in [route] if isinstance(route, Field) else lookup.waiting(own, self.receiver.fields):
                ends = self.sender.member(own), self.receiver.member(theirs)
                start, end = lookup.with_temperature(*ends)
                is_changed = any(cursor.bound.written.changes_value for cursor in readers)
                if theirs is not own:
                    approved = theirs is not route or lookup.is_approved(own.iri, theirs.iri)
                    is_doubted = is_changed or bool(self.compiler.rulebook.differences.against_mapping(*ends))
                    yield Default(start, end, CompileContext(approved=approved), is_doubted=is_doubted)

    @unmetered()
    def _differs(self, default: Default) -> bool:
        compiler, value, their_value = self.compiler, default.value, _default_of(default.theirs)
        if dry_run(compiler.step(default.own), value)[1]:
            return False  # A default that its own field refuses is no value, such as null for a text.
        meant, problems = dry_run(compiler.step(default.own, default.theirs, default.context), value)
        if codes := {problem.code for problem in problems}:
            is_zero = value == 0 and codes == {Code.AMBIGUOUS_UNIT}
            return not (_is_same(value, their_value) and (is_zero or codes.issubset(_SAYS_NOTHING)))
        understood, problems = dry_run(compiler.for_receiver(default.theirs), their_value)
        return not _is_same(meant, their_value if problems else understood)


def _moves_to_one_field(cursor: RuleCursor) -> bool:
    bound = cursor.bound
    if not bound.targets or bound.spreads or bound.rule.computes:
        return False
    pointer = bound.targets[0].pointer
    return isinstance(bound.targets[0].keys[-1] if pointer else None, str) and NEW_LAST not in pointer


def _default_of(spec: FieldSpec) -> Json:
    return json.loads(spec.default or "null")


def _is_same(one: Json, other: Json) -> bool:
    """A lone value is its list's only item."""
    return identity_of(one) in (identity_of(other), identity_of([other])) or identity_of([one]) == identity_of(other)
