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
