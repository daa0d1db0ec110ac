"""A typed client of the HTTP service."""

from semantic.responses import (
    Agent,
    Bid,
    Board,
    Conversation,
    Failure,
    Found,
    Mark,
    Marks,
    Receipt,
    RejectedError,
    StoredMapping,
    StoredOntology,
    Task,
)

from .client import Client
from .registry import StoredAlignment, Token

__all__ = [
    "Agent",
    "Bid",
    "Board",
    "Client",
    "Conversation",
    "Failure",
    "Found",
    "Mark",
    "Marks",
    "Receipt",
    "RejectedError",
    "StoredAlignment",
    "StoredMapping",
    "StoredOntology",
    "Task",
    "Token",
]
