"""A typed client of the HTTP service."""

from semantic.responses import (
    Agent,
    Bid,
    Board,
    Caller,
    Conversation,
    Delivery,
    Failure,
    Found,
    Impact,
    Mark,
    Marks,
    Receipt,
    RejectedError,
    StoredMapping,
    StoredOntology,
    Task,
    Trace,
)

from .client import Client
from .registry import StoredAlignment, Token

__all__ = [
    "Agent",
    "Bid",
    "Board",
    "Caller",
    "Client",
    "Conversation",
    "Delivery",
    "Failure",
    "Found",
    "Impact",
    "Mark",
    "Marks",
    "Receipt",
    "RejectedError",
    "StoredAlignment",
    "StoredMapping",
    "StoredOntology",
    "Task",
    "Token",
    "Trace",
]
