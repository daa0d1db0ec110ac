"""The shapes of messages and answers, for the OpenAPI document. No message passes through them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from semantic import limits
from semantic.acl.envelope import PERFORMATIVES
from semantic.model import Relation, Status, Temperature


class ProblemDocument(BaseModel):
    """RFC 9457."""

    type: str
    title: str
    status: int
    code: str = Field(description="Stable, unlike the wording of `detail`.")
    detail: str
    file: str | None = None
    line: int | None = None


class Envelope(BaseModel):
    """The other FIPA parameters keep their names, with `_` for `-`. Your own start with `x_`."""

    model_config = ConfigDict(extra="allow")

    performative: str = Field(json_schema_extra={"enum": [*sorted(PERFORMATIVES)]})
    sender: str
    receiver: str | list[str]
    content: Any = None
    conversation_id: str | None = None
    protocol: str | None = None
    reply_by: str | None = None


class Batch(BaseModel):
    messages: list[Envelope] = Field(max_length=limits.BATCH_MESSAGES)


class Problem(BaseModel):
    code: str
    path: str = Field(description="A JSON Pointer into the content as it was sent.")
    detail: str


class Change(BaseModel):
    path: str
    detail: str


class Revisions(BaseModel):
    source: int | None
    target: int | None
    alignment: int | None
    rules: int | None


class ReceiverVerdict(BaseModel):
    status: Literal["accepted", "translated", "rejected"]
    content: Any
    changes: list[Change]
    problems: list[Problem]
    alignment: str | None = Field(description="The id of the alignment that was used.")
    revisions: Revisions | None


class Verdict(ReceiverVerdict):
    id: str | None = Field(None, description="Present once the message is stored for its receivers.")
    receivers: dict[str, ReceiverVerdict] | None = Field(None, description="Present where `receiver` is a list.")


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class Delivered(Envelope):
    id: str


class DeliveredText(BaseModel):
    id: str
    text: str


class Inbox(BaseModel):
    messages: list[Delivered | DeliveredText]
    next: str | None = Field(description="The `after` of the next page, if more messages wait.")


class ConversationState(BaseModel):
    id: str
    state: str
    ended: bool
    protocol: str | None
    initiator: str
    participants: dict[str, str]


class Said(Delivered):
    at: str
    delivered: dict[str, Any] | None = Field(None, description="The content that each receiver got; for the admin.")


class Conversation(ConversationState):
    messages: list[Said]
    next: str | None


class ConversationSummary(ConversationState):
    last_message: str
    updated_at: str


class Mapping(BaseModel):
    id: str
    source: str
    target: str
    relation: Relation
    confidence: float
    status: Status
    likely: bool = Field(description="Whether a guess has strong evidence and no doubt.")
    evidence: list[str]
    method: str
    source_label: str
    target_label: str
    decided_by: str | None
    decided_at: str | None
    in_bulk: bool = Field(description="Whether it was accepted together with other likely rows.")
    temperature: Temperature | None


class Alignment(BaseModel):
    id: str
    source: str
    target: str
    revision: int
    current: bool
    updated_at: str
    counts: dict[Status, int]
    warnings: list[str]
    mappings: list[Mapping]
    suggestions: list[Mapping] = Field(description="Weaker alternatives. A decision makes one a mapping.")
    demoted: list[str] = Field(description="The ids of waiting mappings that an earlier release accepted by itself.")


class Rejection(BaseModel):
    id: str
    at: str
    message: Any = Field(description="As it was sent, less the receivers that got it.")
    verdict: Verdict
    replayed_as: str | None


class Failure(BaseModel):
    source: str
    target: str
    concept: str
    code: str
    path: str
    count: int
    last_at: str
    detail: str


class RejectionSummary(BaseModel):
    counts: dict[str, int]
    failures: list[Failure]


class Replayed(BaseModel):
    delivered: dict[str, str] = Field(description="The id of the new message, by the rejection's.")
    undelivered: list[str]
    next: str | None
