"""What checking one message leaves behind: its changes and its problems."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final, Protocol, TypeAlias

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Change, Json, Problem
from semantic.model.pointers import format_key

# A place in the content as it was sent. Linking each to its parent is far cheaper than building pointers.
Place: TypeAlias = "tuple[Place, str | int] | None"

FAILED: Final = object()
"""Stands in for a refused value, so that its field is not reported as missing too."""

TAKEN: Final = object()
"""What is left of a value that a rule has moved or dropped."""


def keys_of(at: Place) -> list[str | int]:
    keys = []
    while at is not None:
        at, key = at
        keys.append(key)
    return keys[::-1]


def key_above(at: Any, levels: int) -> Any:
    """The key that leads to a place, or to the one so many levels above it."""
    while levels:
        at, levels = at[0], levels - 1
    return at[1]


def place_of(keys: Iterable[str | int], at: Place = None) -> Place:
    for key in keys:
        at = (at, key)
    return at


def pointer_to(at: Place) -> str:
    return pointer_to(at[0]) + format_key(at[1]) if at else ""


class Step(Protocol):
    """Judges one value for the sender and the receiver, and gives it as the receiver should read it."""

    def run(self, value: Json, at: Place, trail: Trail) -> Json: ...


class Actor:
    """What caused an event, and can word it as changes."""

    __slots__ = ()
    only_renames = False
    converts_value = False
    """Whether its events hold a single value, as sent and as delivered."""
    wraps_value = False

    def describe(self, at: Place, sent: Any, delivered: Any) -> Iterable[tuple[Place, str]]:
        return ()

    def new_names(self, at: Place, sent: Any) -> Iterable[tuple[Place, str]]:
        return ()


class LimitError(Exception):
    """Ends the check at once. The trail already holds the reason."""


class Trail:
    __slots__ = ("content", "depth", "events", "has_rules", "problems", "trials")

    def __init__(self, content: Json) -> None:
        self.content = content
        self.events: list[tuple[Actor, Place, Any, Any]] = []
        """Each with its place, what was sent and what is delivered."""
        self.problems: dict[str, Problem] = {}
        self.trials: dict[tuple[Step, Place], tuple[Json, Trail]] = {}
        self.depth = 0
        self.has_rules = False

    def refuse(self, at: Place, code: str, detail: str) -> Json:
        """Notes a problem, unless the place has one."""
        path = pointer_to(at)
        self.problems.setdefault(path, Problem(str(code), path, detail))
        if len(self.problems) >= limits.PROBLEMS:
            raise LimitError
        return FAILED

    def refuse_for(self, at: Place, error: SemanticError) -> Json:
        self.refuse(at, error.code, error.detail)
        if isinstance(error.__cause__, TimeoutError):
            # A thousand more such values would each take as long.
            raise LimitError
        return FAILED

    def too_deep(self, at: Place) -> LimitError:
        self.refuse(at, Code.OUT_OF_RANGE, f"the content is nested more than {limits.MESSAGE_DEPTH} levels deep")
        return LimitError()

    def attempt(self, step: Step, value: Json, at: Place) -> tuple[Json, Trail]:
        """Runs a step on a trail of its own. Outcomes are remembered, or nested unions would take exponential time."""
        if (step, at) not in self.trials:
            branch = self.branch()
            try:
                self.trials[step, at] = step.run(value, at, branch), branch
            except LimitError:
                self.adopt(branch)
                raise
        return self.trials[step, at]

    def start_again(self, content: Json) -> None:
        self.content, self.events, self.problems, self.trials = content, [], {}, {}

    def branch(self) -> Trail:
        branch = Trail(self.content)
        branch.depth, branch.trials = self.depth, self.trials
        return branch

    def adopt(self, branch: Trail) -> None:
        self.events += branch.events
        self.problems = branch.problems | self.problems

    def worded_changes(self) -> list[Change]:
        names = dict(pair for actor, at, sent, _ in self.events for pair in actor.new_names(at, sent))
        wrapped = [at for actor, at, _, _ in self.events if actor.wraps_value]

        def delivered_path(at: Place) -> str:
            return delivered_path(at[0]) + format_key(names.get(at, at[1])) + "/0" * wrapped.count(at) if at else ""

        changes: dict[tuple[str, str], Change] = {}
        paths = set()
        for actor, at, sent, delivered in self.events:
            values = (sent, delivered) if actor.converts_value else ()
            is_located = not self.has_rules and (actor.converts_value or actor.only_renames)
            for place, detail in actor.describe(at, sent, delivered):
                path = pointer_to(place)
                # A value's own change comes first, and gives its new name too.
                if not (actor.only_renames and path in paths):
                    changes[path, detail] = Change(path, detail, delivered_path(place) if is_located else None, *values)
                    paths.add(path)
        return list(changes.values())
