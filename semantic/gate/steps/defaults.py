"""Fields whose absence means one thing to the sender and another to the receiver. They count as sent."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace

from semantic.errors import Code
from semantic.model import Field, Json
from semantic.model.pointers import NEW_LAST, KeyPath, pointer_to

from ..binding import RuleCursor
from ..constraints import identity_of
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec, Unmapped
from ..state import FAILED, ChangeSource, CheckState, CheckStep, FixedChange, LimitError

# Where a default can't be carried for one of these reasons, nothing shows that the same one means something else.
_SAYS_NOTHING = (Code.UNIT_MISSING, Code.WRONG_TYPE, Code.UNALIGNED_FIELD, Code.UNALIGNED_VALUE)
# A default may hold an object of the very concept whose defaults are being compared.
_comparing: ContextVar[tuple[Defaults, ...]] = ContextVar("comparing", default=())


@dataclass(frozen=True, slots=True, eq=False)
class Default(ChangeSource):
    """As an event, it asks for the field to be filled in unless the rules fill its counterpart."""

    own: FieldSpec
    theirs: FieldSpec
    context: CompileContext
    cursor: RuleCursor | None = None
    """Of the rule that moves the field, if it does not follow the alignment."""
    only_renames = True

    @property
    def key(self) -> str:
        return self.own.name

    @property
    def value(self) -> Json:
        return _default_of(self.own)

    def __str__(self) -> str:
        own, theirs = (f"{spec.default} {spec.unit or ''}".strip() for spec in (self.own, self.theirs))
        return f"left out, it means {own} to the sender and {theirs} to the receiver, so it counts as sent"

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        return ()

    def account_for(self, at: KeyPath, state: CheckState) -> None:
        """Says, among the changes or in its problems, why a value that was not sent is there."""
        name = "" if self.key == self.theirs.name else f" ({self.theirs.name})"
        state.events.append((FixedChange(f"the sender's default is filled in{name}: {self}"), at, None, None))
        here = pointer_to(at)
        for path, problem in state.problems.items():
            if path == here or path.startswith(f"{here}/"):
                detail = problem.detail.replace("leave it out, or ", "")
                state.problems[path] = replace(problem, detail=f"{self}: {detail}")


class Defaults:
    """Those of one object. They are compared when a message first needs it."""

    def __init__(
        self,
        compiler: StepCompiler,
        sender: FieldSpec,
        receiver: Destination,
        context: CompileContext,
        destinations: Mapping[str, Field | Unmapped | None],
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context, self.destinations = (
            compiler,
            sender,
            receiver,
            context,
            destinations,
        )
        self.waits_for_rules = bool(context.unfinished or context.cursors)
        self.known: list[Default] | None = None

    def differing(self) -> list[Default]:
        if self.known is None and self not in _comparing.get():
            token = _comparing.set((*_comparing.get(), self))
            try:
                self.known = [each for each in self._candidates() if self._differs(each)]
            finally:
                _comparing.reset(token)
        return self.known or []

    def _candidates(self) -> Iterator[Default]:
        for own in self.sender.fields:
            if own.default is not None and not own.required:
                yield from (each for each in self._counterparts(own) if each.theirs.default is not None)

    def _counterparts(self, own: Field) -> Iterator[Default]:
        lookup = self.compiler.lookup
        readers = [cursor for cursor in self.context.into_field(own.name).cursors if not cursor.rest]
        for cursor in filter(_moves_to_one_field, readers):
            start, end = lookup.with_temperature(cursor.rule.sources[0].spec, cursor.rule.targets[0].spec)
            yield Default(start, end, CompileContext(cursor.rule.rule), cursor)
        if isinstance(self.receiver, FieldSpec) and all(cursor.rule.rule.when for cursor in readers):
            route = self.destinations[own.name]
            for theirs in [route] if isinstance(route, Field) else lookup.waiting(own, self.receiver.fields):
                start, end = lookup.with_temperature(self.sender.member(own), self.receiver.member(theirs))
                if theirs is not own:
                    yield Default(
                        start,
                        end,
                        CompileContext(approved=theirs is not route or lookup.is_approved(own.iri, theirs.iri)),
                    )

    def _differs(self, default: Default) -> bool:
        compiler, value, their_value = self.compiler, default.value, _default_of(default.theirs)
        if _tried(compiler.step(default.own), value)[1]:
            return False  # A default that its own field refuses is no value, such as null for a text.
        meant, codes = _tried(compiler.step(default.own, default.theirs, default.context), value)
        if codes:
            is_zero = value == 0 and codes == {Code.AMBIGUOUS_UNIT}
            return not (_is_same(value, their_value) and (is_zero or codes.issubset(_SAYS_NOTHING)))
        understood, codes = _tried(compiler.for_receiver(default.theirs), their_value)
        return not _is_same(meant, their_value if codes else understood)


def _moves_to_one_field(cursor: RuleCursor) -> bool:
    bound = cursor.rule
    if not bound.targets or bound.spreads or bound.rule.join is not None or bound.rule.split is not None:
        return False
    pointer = bound.targets[0].pointer
    return isinstance(bound.targets[0].keys[-1] if pointer else None, str) and NEW_LAST not in pointer


def _default_of(spec: FieldSpec) -> Json:
    return json.loads(spec.default or "null")


def _tried(step: CheckStep, value: Json) -> tuple[Json, set[str]]:
    state = CheckState({})
    try:
        delivered = step.run(value, None, state)
    except LimitError:
        delivered = FAILED
    return delivered, {problem.code for problem in state.problems.values()}


def _is_same(one: Json, other: Json) -> bool:
    """A lone value is its list's only item."""
    return identity_of(one) in (identity_of(other), identity_of([other])) or identity_of([one]) == identity_of(other)


def with_value(content: Json, keys: list[str | int], value: Json) -> Json:
    """A copy of the content that also has this value."""
    if not keys:
        return value
    copy: Json = dict(content) if isinstance(content, dict) else list(content)
    copy[keys[0]] = with_value(content[keys[0]] if keys[1:] else None, keys[1:], value)
    return copy
