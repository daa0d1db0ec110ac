"""The service's results. The hub makes them, the OpenAPI document describes them and the client parses them."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NotRequired, TypeAlias

# Before Python 3.12, pydantic can't describe the standard library's TypedDict.
from typing_extensions import TypedDict

from . import limits
from ._util.roles import Role
from .errors import SemanticError
from .model import Change, Json, Mapping, Problem, Status, Verdict
from .model.verdict import VerdictStatus

FreeText: TypeAlias = Literal["reject", "read", "resolve"]
DeliveryState: TypeAlias = Literal["waiting", "acknowledged", "set-aside"]
OnFailure: TypeAlias = Literal["next-bid", "announce-again", "give-up"]
Restoring: TypeAlias = Literal["entry", "undo", "pair"]


class ChangeJson(TypedDict):
    """`path` is a JSON Pointer into the content as it was sent. `sets` is the `to` of a rule that set a constant."""

    path: str
    detail: str
    sets: NotRequired[str]


class ProblemJson(TypedDict):
    """`path` is a JSON Pointer into the content as it was sent."""

    code: str
    path: str
    detail: str
    candidates: NotRequired[list[dict[str, Json]]]


class Revisions(TypedDict):
    source: int | None
    target: int | None
    alignment: int | None
    rules: int | None


class TracedRevisions(Revisions):
    """`opposite_rules` are those of the other direction, whose inverse may act too."""

    opposite_rules: int | None


class LegJson(TypedDict):
    """One half of a route through a shared ontology. It has no `alignment` where links in a file make it."""

    source: str
    target: str
    alignment: str | None
    revisions: TracedRevisions


class VerdictJson(TypedDict):
    """`alignment` is the id of the pair's own. `via` and `legs` are present where it went through shared ontologies.

    `receivers` is present where `receiver` is a list, and `id` once the message is stored for its receivers.
    """

    status: VerdictStatus
    content: Json
    changes: list[ChangeJson]
    problems: list[ProblemJson]
    alignment: str | None
    revisions: Revisions | None
    via: NotRequired[list[str]]
    legs: NotRequired[list[LegJson]]
    receivers: NotRequired[dict[str, "VerdictJson"]]
    id: NotRequired[str]


class Receipt(Verdict):
    """The service's verdict. It has an `id` once the message is stored for its receivers."""

    __slots__ = ("alignment", "id", "legs", "pair", "receivers", "revisions", "written")

    def __init__(
        self,
        verdict: Verdict,
        alignment: str | None = None,
        revisions: Revisions | None = None,
        receivers: dict[str, "Receipt"] | None = None,
        id: str | None = None,
        pair: tuple[str, str] = ("", ""),
    ) -> None:
        super().__init__(verdict.status, verdict.content, verdict._changes, verdict.problems, verdict.via)
        self.legs: list[LegJson] = []
        self.alignment = alignment
        self.revisions = revisions
        self.receivers = receivers or {}
        self.id = id
        self.pair = pair
        """The names of the two ontologies, where a gate in this process gave the verdict."""
        self.written: str | None = None
        """Its JSON, where the service has written that already and will not change it."""

    @classmethod
    def from_json(cls, body: VerdictJson) -> "Receipt":
        changes = [Change(each["path"], each["detail"], sets=each.get("sets")) for each in body["changes"]]
        problems = [
            Problem(each["code"], each["path"], each["detail"], tuple(each.get("candidates", ())))
            for each in body["problems"]
        ]
        receivers = {name: cls.from_json(own) for name, own in body.get("receivers", {}).items()}
        verdict = Verdict(body["status"], body["content"], changes, problems)
        receipt = cls(
            verdict.through(body.get("via", ())), body["alignment"], body["revisions"], receivers, body.get("id")
        )
        receipt.legs = body.get("legs", [])
        return receipt

    def to_json(self) -> VerdictJson:
        body: VerdictJson = self.to_dict()  # type: ignore[assignment]
        body["alignment"], body["revisions"] = self.alignment, self.revisions
        if self.sets_constants():
            body["changes"] = changes_as_json(self)
        if self.legs:
            body["legs"] = self.legs
        if self.receivers:
            body["receivers"] = {name: own.to_json() for name, own in self.receivers.items()}
        if self.id:
            body["id"] = self.id
        return body


def changes_as_json(verdict: Verdict) -> list[ChangeJson]:
    """Past the limit, one change is still listed for each constant, since that is how it is kept from the sender."""
    listed: list[ChangeJson] = [{"path": path, "detail": detail} for path, detail in verdict.listed_changes()]
    if not verdict.sets_constants():
        return listed
    changes = verdict.changes
    for written, change in zip(listed, changes[: limits.CHANGES], strict=False):
        if change.sets is not None:
            written["sets"] = change.sets
    constants = {each.sets: each for each in changes[limits.CHANGES :] if each.sets is not None}
    listed.extend({"path": each.path, "detail": each.detail, "sets": sets} for sets, each in constants.items())
    return listed


class RejectedError(SemanticError):
    """A rejection by a call that returns no verdict. `code` is the first problem's."""

    verdict: Verdict | VerdictJson
    """A dict when a `Hub` raises it, as all of a hub's verdicts are."""


def rejected_error(receipt: Receipt, *, as_dict: bool) -> RejectedError:
    first = receipt.problems[0]
    error = RejectedError(first.code, f"{first.path}: {first.detail}" if first.path else first.detail)
    error.verdict = receipt.to_json() if as_dict else receipt
    return error


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredMapping(Mapping):
    """A mapping in the store.

    `likely` marks a guess with strong evidence and no doubt, and `in_bulk` a mapping that was accepted in bulk.
    `operation` is the IRI of the one operation to which the mapping is limited, if any.
    """

    __pydantic_config__: ClassVar = {"json_schema_serialization_defaults_required": True}

    id: str


@dataclass(frozen=True, slots=True)
class Agent:
    """A registered agent. `waiting` is the size of its inbox."""

    name: str
    ontology: str
    free_text: FreeText = field(
        metadata={
            "description": "Whether a request in free text is rejected, delivered as it is, or resolved to one concept."
        }
    )
    waiting: int = field(metadata={"description": "The number of its unacknowledged messages."})
    paused: bool = field(default=False, metadata={"description": "Whether delivery from its inbox is paused."})
    max_age: float | None = field(default=None, metadata={"description": "The seconds that a message may wait."})


@dataclass(frozen=True, slots=True)
class Caller:
    """The holder of a token."""

    role: Role
    name: str | None = field(metadata={"description": "Null for SEMANTIC_TOKEN, and where the service has no token."})
    expires_at: str | None = None


@dataclass(frozen=True, slots=True)
class Found:
    """A concept that may serve a request, with its agents."""

    ontology: str
    concept: str = field(metadata={"description": "Its IRI."})
    name: str = field(metadata={"description": "Its name in messages."})
    confidence: float
    status: Status
    doubts: list[str] = field(metadata={"description": "Why an ontology's best concept is not accepted."})
    agents: list[str] = field(metadata={"description": "The agents that use the ontology."})


@dataclass(frozen=True, slots=True)
class ConversationState:
    id: str
    state: str
    ended: bool
    protocol: str | None
    initiator: str
    participants: dict[str, str]


@dataclass(frozen=True, slots=True)
class Conversation(ConversationState):
    """A conversation's state and messages."""

    messages: list[dict[str, Json]] = field(
        metadata={"description": "Envelopes with `id` and `at`; for the admin, also the content as `delivered`."}
    )


@dataclass(frozen=True, slots=True)
class Failure:
    """A count of rejections with the same problem."""

    source: str
    target: str
    concept: str
    code: str
    path: str
    count: int
    last_at: str
    detail: str


@dataclass(frozen=True, slots=True)
class Ask:
    """A concept in one direction. It is sent from the ontology `source` to `target`."""

    source: str
    target: str
    concept: str


@dataclass(frozen=True, slots=True)
class BestDecision:
    """The pending mapping that would unblock the most. It is in the alignment from `source` to `target`."""

    source: str
    target: str
    alignment: str
    mapping: str
    claim: str = field(metadata={"description": "The mapping in words, as in `payload = mass`."})
    term: str = field(metadata={"description": "The name of the mapping's term in `source`."})
    likely: bool
    doubts: list[str]
    opens: list[Ask] = field(metadata={"description": "What never passes now, and could once it is accepted."})
    eases: list[Ask] = field(metadata={"description": "What else would have one obstacle fewer."})


@dataclass(frozen=True, slots=True)
class MatrixCell:
    """What can pass from one ontology to another."""

    source: str
    target: str
    concepts: list[dict[str, Json]] = field(metadata={"description": "As in the pair's own report."})


@dataclass(frozen=True, slots=True)
class Matrix:
    """The compatibility of every pair of ontologies."""

    vendors: list[str]
    cells: list[MatrixCell]
    decision: BestDecision | None
    is_exhaustive: bool = field(metadata={"description": "False if the search for the decision reached its limit."})


@dataclass(frozen=True, slots=True)
class Delivery:
    """One message to one receiver. `source` and `target` are their ontologies."""

    id: str
    at: str
    sender: str
    receiver: str
    conversation_id: str | None
    state: DeliveryState
    source: str | None
    target: str | None
    alignment: str | None
    revisions: TracedRevisions
    legs: list[LegJson] = field(metadata={"description": "Of its routes through shared ontologies, if it took any."})


@dataclass(frozen=True, slots=True)
class DeliveryPage:
    deliveries: list[Delivery]
    next: str | None = field(metadata={"description": "The `before` of the next page, if there may be one."})


@dataclass(frozen=True, slots=True)
class TracedDelivery(Delivery):
    """A delivery with what arrived."""

    arrived: Json = field(metadata={"description": "The envelope, as the receiver reads it."})
    changes: list[ChangeJson] | None = field(metadata={"description": "Null for a message that 0.1.0 stored."})
    earlier: list[Json] = field(metadata={"description": "Its translations before the receiver's ontology changed."})
    acknowledged_at: str | None
    set_aside_at: str | None
    rejection: str | None = field(metadata={"description": "The id under which it is kept, if it was set aside."})


@dataclass(frozen=True, slots=True)
class Trace:
    """What happened to one message."""

    id: str
    at: str
    kind: Literal["message", "rejection", "observation"]
    sent: Json
    ontology: str | None = field(metadata={"description": "The sender's, in which it was written."})
    revision: int | None
    deliveries: list[TracedDelivery]
    verdict: VerdictJson | None = field(default=None, metadata={"description": "Where nothing was delivered."})
    came_from: str | None = field(
        default=None, metadata={"description": "The rejection that it replays, or the message that was set aside."}
    )
    replayed_as: str | None = None


@dataclass(frozen=True, slots=True)
class Difference:
    """A message whose verdict a change would alter."""

    id: str
    at: str
    sender: str
    receiver: str
    now: VerdictJson
    after: VerdictJson


@dataclass(frozen=True, slots=True)
class Impact:
    """The effect of a proposed change on recent messages."""

    compared: int = field(metadata={"description": "Messages, each counted once for each receiver."})
    skipped: int = field(metadata={"description": "Those whose sender's terms have changed since."})
    differences: list[Difference]
    next: str | None = field(metadata={"description": "The `before` from which older messages are compared."})


@dataclass(frozen=True, slots=True)
class Lease:
    """A message that one process holds."""

    id: str
    attempt: int = field(metadata={"description": "1 the first time that the message is taken."})
    until: str
    message: dict[str, Json] = field(metadata={"description": "Its envelope, with its own `id`."})


@dataclass(frozen=True, slots=True)
class FailedAttempt:
    """A winner's failure at a task."""

    worker: str
    cause: str


@dataclass(frozen=True, slots=True)
class Bid:
    """A worker's bid for a task."""

    worker: str
    amount: int | float | None = field(metadata={"description": "In the manager's unit."})
    excluded: str | None = field(metadata={"description": "Why it can't win."})


@dataclass(frozen=True, slots=True)
class TaskState:
    """The part of a task that a worker may see."""

    id: str
    manager: str
    reply_by: str
    status: Literal["bidding", "awarded", "unallocated", "done"]
    winner: str | None
    reason: str | None = field(metadata={"description": "Why it is unallocated."})
    bids: list[Bid] = field(metadata={"description": "The best first, once the bidding has closed."})
    workers: dict[str, str] = field(metadata={"description": "The state of each worker's part in the conversation."})


@dataclass(frozen=True, slots=True)
class Task(TaskState):
    """A contract-net task."""

    content: Json = None
    terms: dict[str, Json] | None = None
    passed_over: dict[str, str] = field(
        default_factory=dict, metadata={"description": "By ontology, why its agents were not called."}
    )
    problems: list[Problem] = field(
        default_factory=list, metadata={"description": "Why `content` is withheld: it would be misread now."}
    )
    on_failure: OnFailure | None = field(default=None, metadata={"description": "Null if it ends with its award."})
    finish_by: str | None = field(default=None, metadata={"description": "The present winner's deadline."})
    failures: list[FailedAttempt] = field(default_factory=list, metadata={"description": "Its earlier winners."})


@dataclass(frozen=True, slots=True)
class Board:
    """A blackboard, with the agents that may use it."""

    name: str
    agents: list[str] | None = field(metadata={"description": "Who may read and write it. Null means every agent."})


@dataclass(frozen=True, slots=True)
class MarkVersion:
    key: str
    version: str
    author: str
    expires_at: str | None


@dataclass(frozen=True, slots=True)
class Mark(MarkVersion):
    """An entry on a blackboard."""

    status: Literal["accepted", "translated", "rejected", "removed"]
    content: Json = field(metadata={"description": "In the reader's vocabulary. Null if it is rejected or removed."})
    problems: list[Problem] = field(metadata={"description": "Why it can't be translated for the reader."})


@dataclass(frozen=True, slots=True)
class Marks:
    """A page of marks."""

    marks: list[Mark]
    cursor: str = field(metadata={"description": "The `after` of the next read."})
    more: bool
