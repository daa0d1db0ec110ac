"""The state of one message's check: its changes, its problems and what its rules have read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, Protocol, TypeAlias

from semantic import limits
from semantic._util.work_budget import charge, too_slow
from semantic.errors import Code, SemanticError
from semantic.model import Change, Json, Problem
from semantic.model.pointers import KeyPath, path_of, pointer_to
from semantic.model.verdict import ChangeLog

from .rule_binding import BoundRule, RuleCursor

_TRIALS_KEPT = 20_000

FAILED: Final = object()
"""Stands in for a rejected value, so that its field is not reported as missing too."""

TAKEN: Final = object()
"""What is left of a value that a rule has moved or dropped."""


class CheckStep(Protocol):
    """Checks one value against both sides' declarations, and gives it translated."""

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json: ...


class ChangeSource:
    """Logs events during a check, and words them as changes if the caller asks."""

    __slots__ = ()
    only_renames = False
    converts_value = False
    """Whether its events hold a single value, as sent and as delivered."""
    wraps_value = False
    sets: str | None = None
    renamings: Mapping[str, str]
    """The new name of each renamed field, where it `only_renames`. Its events then hold the keys that were sent."""
    renamed: Mapping[str, tuple[str, str]]
    """For each of those fields, its pointer in the object and the wording of its change."""

    def describe(self, at: KeyPath, sent: Any, delivered: Any) -> Iterable[tuple[KeyPath, str]]:
        return ()


Event: TypeAlias = tuple[ChangeSource, KeyPath, Any, Any]
"""An entry of the change log: its source, its path, what was sent and what is delivered."""

_RETYPED: Final[Event] = ChangeSource(), None, None, None


class LimitError(Exception):
    """Ends the check at once, and the message is rejected."""


class Scope(NamedTuple):
    """An object that an entry acts on."""

    sent: Json
    conditions: Any
    """The `Conditions` of its rules."""
    tables: dict[BoundRule, Any]
    """What each look-up has indexed."""


class RuleInputs(NamedTuple):
    """What the walk over the sent content collects for the rules. The walk's branches share the dicts."""

    values: list[tuple[RuleCursor, KeyPath, Json]]
    empties: list[tuple[RuleCursor, KeyPath, Any]]
    """Each null, `[]` and `{}` inside which a rule reads, with its `Clearing`."""
    omitted: list[tuple[Any, KeyPath, Json]]
    """Each field that was left out and has a differing `Default`, with the object that it would fill."""
    scopes: dict[KeyPath, Scope]
    constants: dict[tuple[int, str | int], Json]
    """The places that nested entries' constants fill, which outer rules may overwrite: by the holder's id and key."""
    finished: dict[tuple[CheckStep, KeyPath], tuple[Json, CheckState]]
    """What nested entries made, where no outer rule adds to it."""

    def emptied(self) -> RuleInputs:
        return RuleInputs([], [], [], *self[3:])


class PartialObject(dict[str, Json]):
    """A translated object that rules may still add to. `origin` is its step, its path and what was sent."""

    __slots__ = ("origin", "rules")
    origin: tuple[CheckStep, KeyPath, Json]
    rules: Sequence[BoundRule]
    """Those that wrote into it, where an entry acts on it."""


class PartialList(list[Json]):
    """The same for a list. The final check turns both into plain containers."""

    __slots__ = ("origin",)
    origin: tuple[CheckStep, KeyPath, Json]


class CheckState(ChangeLog):
    __slots__ = ("content", "depth", "events", "problems", "request", "retyping", "rule_inputs", "trials", "wording")

    def __init__(self, content: Json, request: Json = None) -> None:
        """`request` is the call that the content answers."""
        self.content, self.request = content, request
        self.events: list[Event] = []
        self.retyping: tuple[str, str, str] | None = None
        """Where the concept's name changes: its path, which is empty for bare fields, and its two names."""
        self.wording: dict[tuple[str, str], Event] | None = None
        self.problems: dict[str, Problem] = {}
        self.trials: dict[tuple[CheckStep, KeyPath], tuple[Json, CheckState]] = {}
        self.depth = 0
        self.rule_inputs: RuleInputs | None = None

    def reject(self, at: KeyPath, code: str, detail: str) -> Json:
        """Notes a problem, unless the path has one."""
        path = pointer_to(at)
        self.problems.setdefault(path, Problem(str(code), path, detail))
        if len(self.problems) >= limits.PROBLEMS:
            raise LimitError
        return FAILED

    def reject_for(self, at: KeyPath, error: SemanticError) -> Json:
        self.reject(at, error.code, error.detail)
        if isinstance(error.__cause__, TimeoutError):
            # A thousand more such values would each take as long.
            raise LimitError
        return FAILED

    def too_deep(self, at: KeyPath) -> LimitError:
        self.reject(at, Code.OUT_OF_RANGE, f"the content is nested more than {limits.MESSAGE_DEPTH} levels deep")
        return LimitError()

    def attempt(self, step: CheckStep, value: Json, at: KeyPath) -> tuple[Json, CheckState]:
        """Runs a step on a state of its own. Outcomes are remembered, or nested unions would take exponential time."""
        if known := self.trials.get((step, at)):
            return known
        branch = self.branch()
        try:
            charge()
            outcome = step.run(value, at, branch), branch
        except TimeoutError:
            self.reject(at, Code.OUT_OF_RANGE, f"this value {too_slow()}")
            raise LimitError from None
        except LimitError:
            self.adopt(branch)
            raise
        if len(self.trials) >= _TRIALS_KEPT:
            self.trials.clear()
        self.trials[step, at] = outcome
        return outcome

    def start_again(self, content: Json) -> None:
        self.content, self.events, self.problems, self.trials = content, [], {}, {}

    def branch(self) -> CheckState:
        branch = CheckState(self.content, self.request)
        branch.depth, branch.trials = self.depth, self.trials
        branch.rule_inputs = self.rule_inputs and self.rule_inputs.emptied()
        return branch

    def adopt(self, branch: CheckState) -> None:
        self.events += branch.events
        self.problems = branch.problems | self.problems
        if self.rule_inputs and branch.rule_inputs:
            self.rule_inputs.values.extend(branch.rule_inputs.values)
            self.rule_inputs.empties.extend(branch.rule_inputs.empties)
            self.rule_inputs.omitted.extend(branch.rule_inputs.omitted)
        elif branch.rule_inputs:
            self.rule_inputs = branch.rule_inputs.emptied()

    def worded(self) -> dict[tuple[str, str], Event]:
        """Each change's path and detail, with its event at that path."""
        if self.wording is not None:
            return self.wording
        worded: dict[tuple[str, str], Event] = {}
        if self.retyping:
            path, old, new = self.retyping
            worded[path, f"{old} → {new}"] = _RETYPED
        changed = set()
        for source, at, sent, delivered in self.events:
            if source.only_renames:
                holder, renamed = pointer_to(at) if at else "", source.renamed
                for key in sent:
                    # A value's own change comes first, and gives its new name too.
                    if key in renamed and (path := holder + renamed[key][0]) not in changed:
                        changed.add(path)
                        worded[path, renamed[key][1]] = source, (at, key), None, None
            else:
                for place, detail in source.describe(at, sent, delivered):
                    changed.add(path := pointer_to(place))
                    worded[path, detail] = source, place, sent, delivered
        self.wording = worded
        return worded

    def sets_constants(self) -> bool:
        return any(event[0].sets is not None for event in self.events)

    def changes(self) -> list[Change]:
        delivered_path = None if self.rule_inputs else _delivered_paths(self.events)
        changes = []
        for (path, detail), (source, place, sent, delivered) in self.worded().items():
            changes.append(change := Change(path, detail, sets=source.sets))
            if source.converts_value:
                change.sent, change.delivered = sent, delivered
            if delivered_path and (source.converts_value or source.only_renames):
                change.delivered_path = pointer_to(delivered_path(place))
        return changes


def _delivered_paths(events: list[Event]) -> Callable[[KeyPath], KeyPath]:
    """Where each sent value arrives, if no rule acted."""
    new_names: dict[KeyPath, Mapping[Any, str]] = {}
    wrappings: dict[KeyPath, list[int]] = {}
    for source, at, _, _ in events:
        if source.only_renames:
            new_names[at] = source.renamings
        elif source.wraps_value:
            wrappings.setdefault(at, []).append(0)

    def delivered_path(at: KeyPath) -> KeyPath:
        if at is None:
            return None
        holder, key = at
        path = delivered_path(holder), new_names[holder].get(key, key) if holder in new_names else key
        return path_of(wrappings[at], path) if at in wrappings else path

    return delivered_path


def dry_run(step: CheckStep, value: Json) -> tuple[Json, list[Problem]]:
    """What a step makes of a value that is not part of a message, and its problems."""
    state, delivered = CheckState(value), FAILED
    with suppress(LimitError):
        delivered = step.run(value, None, state)
    return delivered, list(state.problems.values())


@dataclass(frozen=True, slots=True)
class RejectStep:
    """Rejects every value. A problem with the sender's own declaration is reported first."""

    code: Code
    detail: str
    check: CheckStep | None = None

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if self.check:
            self.check.run(value, at, state)
        return state.reject(at, self.code, self.detail)


class UnjudgedStep:
    """For a value that is dropped, and of which no rule reads or tests anything."""

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        return value


class FixedChange(ChangeSource):
    def __init__(self, detail: str, *, wraps_value: bool = False, sets: str | None = None) -> None:
        self.detail, self.wraps_value, self.sets = detail, wraps_value, sets

    def describe(self, at: KeyPath, sent: Json, delivered: Json) -> Iterable[tuple[KeyPath, str]]:
        yield at, self.detail
