"""Rules as the search builds them, before they are written as YAML."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from semantic.model import Json
from semantic.model.pointers import Pointer, format_pointer

from .scopes import Column, Rows, Test


@dataclass(slots=True)
class Candidate:
    """A way to make a value, with what it gives in each row."""

    sources: tuple[Pointer, ...]
    keys: dict[str, Json]
    """Of its rule, without `to`, and without `from` where that is the one source."""
    outputs: Column
    cost: float = 0
    when: tuple[Test, ...] = ()
    reads_text: bool = False
    """Whether characters that no example had may call for another result."""


@dataclass(slots=True)
class LearntRule:
    sources: tuple[Pointer, ...]
    target: Pointer | None
    keys: dict[str, Json]
    when: tuple[Test, ...] = ()
    rows: Rows = 0
    """Those of its scope in which it acts."""
    reads_text: bool = False

    @classmethod
    def rejection(cls, reason: str, *when: Test, **keys: Json) -> LearntRule:
        return cls((), None, {"reject": reason, **keys}, when)

    @property
    def is_constant(self) -> bool:
        return "value" in self.keys

    def written(self) -> dict[str, Json]:
        ends = {"from": self.sources[:1], "to": [self.target] if self.target is not None else []}
        keys = {end: format_pointer(pointers[0]) for end, pointers in ends.items() if pointers} | self.keys
        for key, is_negated in ("when", False), ("unless", True):
            if tests := [test.written() for test in _simplified(self.when) if test.is_negated == is_negated]:
                keys[key] = tests if tests[1:] else tests[0]
        return keys


@dataclass(slots=True)
class Program:
    rules: list[LearntRule] = field(default_factory=list)
    guards: list[LearntRule] = field(default_factory=list)
    """Reject the messages that the examples leave open."""
    unexplained: list[tuple[Pointer, Json]] = field(default_factory=list)
    """For each value that no rule gives, the receiver's place and the message that was sent."""
    whole: list[tuple[Pointer | None, Pointer | None]] = field(default_factory=list)
    """The sender's and the receiver's places that a rule takes whole, whatever keys they have."""

    def add(self, other: Program) -> None:
        self.rules += other.rules
        self.guards += other.guards
        self.unexplained += other.unexplained
        self.whole += other.whole

    def give_up(self, rule: LearntRule) -> None:
        """For one that does not fit a schema. What it would have read stays unread, and so is rejected."""
        self.rules = [each for each in self.rules if each is not rule]
        self.guards = [each for each in self.guards if each is not rule]
        if rule.target:
            self.unexplained.append((rule.target, None))
        # A guard for a field or a value that the schema lacks has nothing to reject.
        if not rule.sources and not (rule.when and not rule.when[0].is_negated and "reject" in rule.keys):
            self.guards.append(LearntRule.rejection("a rule that the examples show does not fit the schemas"))


def fewest(guards: list[LearntRule]) -> list[LearntRule]:
    """Without those that can never hold, and those that hold only where another does."""
    simple = [replace(guard, when=_simplified(guard.when)) for guard in guards if _may_hold(guard.when)]
    kept: list[LearntRule] = []
    for guard in sorted(simple, key=lambda each: len(each.when)):
        alike = (
            each for each in kept if set(each.keys.get("differ", ())) in (set(), set(guard.keys.get("differ", ())))
        )
        if not any(all(any(own.implies(test) for own in guard.when) for test in each.when) for each in alike):
            kept.append(guard)
    return [guard for guard in simple if any(guard is each for each in kept)]


def _may_hold(tests: tuple[Test, ...]) -> bool:
    return not any(one.implies(~other) for one in tests for other in tests)


def _simplified(tests: tuple[Test, ...]) -> tuple[Test, ...]:
    tests = tuple(test for position, test in enumerate(tests) if test not in tests[:position])
    return tuple(test for test in tests if not any(other.implies(test) and not test.implies(other) for other in tests))
