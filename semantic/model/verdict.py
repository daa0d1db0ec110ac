"""The gate's answer to one message."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeAlias

from semantic import limits

from .secrets import masked
from .values import Json

VerdictStatus: TypeAlias = Literal["accepted", "translated", "rejected"]


@dataclass(frozen=True, slots=True)
class Problem:
    """One cause of a rejection."""

    code: str
    path: str
    detail: str
    candidates: tuple[dict[str, Json], ...] = field(default=(), compare=False, repr=False)
    """For a request in plain English, the readings that its sender can confirm."""

    def to_dict(self) -> dict[str, Json]:
        members = {"code": self.code, "path": self.path, "detail": self.detail}
        return members | {"candidates": list(self.candidates)} if self.candidates else members

    def __str__(self) -> str:
        return f"{self.code} at {self.path}: {self.detail}" if self.path else f"{self.code}: {self.detail}"


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes three times as long to make.
class Change:
    """One step of a translation."""

    path: str
    detail: str
    delivered_path: str | None = field(default=None, compare=False)
    """The value's pointer in the delivered content, where it is known."""
    sent: Json = field(default=None, compare=False)
    delivered: Json = field(default=None, compare=False)
    """The value before and after, where a single value was converted. Both are None for other changes."""
    sets: str | None = field(default=None, compare=False)
    """Where a rule set a constant, that rule's `to`."""


class ChangeLog:
    """What a check changed. Wording it costs more than the check, and many callers never look."""

    __slots__ = ()

    def changes(self) -> list[Change]:
        raise NotImplementedError

    def worded(self) -> Collection[tuple[str, str]]:
        """The path and detail of each change, which is quicker to give than the whole of it."""
        raise NotImplementedError

    def sets_constants(self) -> bool:
        raise NotImplementedError


class Verdict:
    """The result of a check. A rejection has problems and no content; any other has the receiver's content."""

    __slots__ = ("_changes", "content", "problems", "status", "via")

    def __init__(
        self,
        status: VerdictStatus,
        content: Json = None,
        changes: Sequence[Change] | Callable[[], Sequence[Change]] | ChangeLog = (),
        problems: Iterable[Problem] = (),
        via: tuple[str, ...] = (),
    ) -> None:
        self.status = status
        self.content = content
        self._changes = changes
        self.problems = [*problems] if problems else []
        self.via = via
        """The names of the shared ontologies that the message went through. Empty where the pair's own rows did."""

    def through(self, via: Iterable[str]) -> "Verdict":
        self.via = tuple(via)
        return self

    @property
    def changes(self) -> list[Change]:
        if isinstance(self._changes, ChangeLog):
            self._changes = self._changes.changes()
        elif callable(self._changes):
            self._changes = self._changes()
        return list(self._changes)

    @classmethod
    def rejection(cls, code: str, path: str, detail: str) -> "Verdict":
        return cls("rejected", problems=[Problem(str(code), path, detail)])

    def listed_changes(self) -> Collection[tuple[str, str]]:
        """The path and detail of each up to the limit, and then one that counts the rest."""
        log = self._changes
        worded = log.worded() if isinstance(log, ChangeLog) else [(each.path, each.detail) for each in self.changes]
        more = len(worded) - limits.CHANGES
        return worded if more <= 0 else [*islice(worded, limits.CHANGES), ("", f"and {more:,} more changes")]

    def sets_constants(self) -> bool:
        log = self._changes
        return log.sets_constants() if isinstance(log, ChangeLog) else any(c.sets is not None for c in self.changes)

    def to_dict(self) -> dict[str, Json]:
        """For showing or storing, so a value from the environment appears as `${NAME}`."""
        members = {
            "status": self.status,
            "content": masked(self.content),
            "changes": [{"path": path, "detail": detail} for path, detail in self.listed_changes()],
            "problems": [each.to_dict() for each in self.problems] if self.problems else [],
        }
        return members | {"via": list(self.via)} if self.via else members

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Verdict({self.status}, {self.problems or self.content!r})"
