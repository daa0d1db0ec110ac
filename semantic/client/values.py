"""What the service answers. Members that a later service adds are ignored."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from semantic.model import Alignment, Change, Json, Mapping, Problem, Status, Verdict

Value = TypeVar("Value")


class Receipt(Verdict):
    """The service's verdict on a message. It has an `id` once the message is stored for its receivers."""

    __slots__ = ("alignment", "id", "receivers", "revisions")

    def __init__(self, answer: dict[str, Json]) -> None:
        changes, problems = parse_as(list[Change], answer["changes"]), parse_as(list[Problem], answer["problems"])
        super().__init__(answer["status"], answer["content"], changes, problems)
        self.id: str | None = answer.get("id")
        self.alignment: str | None = answer["alignment"]
        self.revisions: dict[str, int | None] | None = answer["revisions"]
        self.receivers = {name: Receipt(own) for name, own in answer.get("receivers", {}).items()}


@dataclass(frozen=True, slots=True)
class StoredOntology:
    name: str
    revision: int
    concepts: int
    fields: int
    quantities: int
    warnings: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredMapping(Mapping):
    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredAlignment(Alignment):
    """Serves wherever an `Alignment` does."""

    mappings: tuple[StoredMapping, ...] = ()
    suggestions: tuple[StoredMapping, ...] = field(default=(), repr=False)
    id: str
    revision: int

    def __iter__(self) -> Iterator[StoredMapping]:
        return iter(self.mappings)


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    ontology: str
    free_text: str
    waiting: int
    """Its unacknowledged messages."""


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    agent: str
    token: str = field(repr=False)
    """The secret, which is given this once."""


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    state: str
    ended: bool
    protocol: str | None
    initiator: str
    participants: dict[str, str]
    messages: list[dict[str, Json]]


@dataclass(frozen=True, slots=True)
class Failure:
    """One kind of problem, and the number of rejected messages that have it."""

    source: str
    target: str
    concept: str
    code: str
    path: str
    count: int
    detail: str


@dataclass(frozen=True, slots=True)
class Found:
    ontology: str
    concept: str
    name: str
    confidence: float
    status: Status
    doubts: list[str]
    agents: list[str]


@dataclass(frozen=True, slots=True)
class Bid:
    worker: str
    amount: int | float | None
    excluded: str | None


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    manager: str
    status: Literal["bidding", "awarded", "unallocated"]
    reply_by: str
    winner: str | None
    reason: str | None
    bids: list[Bid]
    workers: dict[str, str]
    passed_over: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Mark:
    key: str
    version: str
    author: str
    expires_at: str | None
    status: Literal["accepted", "translated", "rejected", "removed"]
    content: Json
    problems: list[Problem]


@dataclass(frozen=True, slots=True)
class Marks:
    marks: list[Mark]
    cursor: str
    more: bool


def parse_as(kind: type[Value], answer: Json) -> Value:
    value: Value = _adapter(kind).validate_python(answer)  # type: ignore[arg-type]
    return value


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
