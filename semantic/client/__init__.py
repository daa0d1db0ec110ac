"""Typed clients of the HTTP service, and agents made of functions."""

from semantic.responses import (
    Agent,
    Bid,
    Board,
    Caller,
    Conversation,
    Delivery,
    FailedAttempt,
    Failure,
    Found,
    Impact,
    Lease,
    Mark,
    Marks,
    Receipt,
    RejectedError,
    StoredMapping,
    StoredOntology,
    Task,
    Trace,
)

from .agents import Envelope, FunctionAgent, Refusal, agent, unit
from .client import AsyncClient, Client
from .registry import StoredAlignment, Token

__all__ = [
    "Agent",
    "AsyncClient",
    "Bid",
    "Board",
    "Caller",
    "Client",
    "Conversation",
    "Delivery",
    "Envelope",
    "FailedAttempt",
    "Failure",
    "Found",
    "FunctionAgent",
    "Impact",
    "Lease",
    "Mark",
    "Marks",
    "Receipt",
    "Refusal",
    "RejectedError",
    "StoredAlignment",
    "StoredMapping",
    "StoredOntology",
    "Task",
    "Token",
    "Trace",
    "agent",
    "unit",
]
