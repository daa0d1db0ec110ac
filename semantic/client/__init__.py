"""A typed client of the HTTP service."""

from semantic.errors import RejectedError

from .client import Client
from .values import (
    Agent,
    Bid,
    Conversation,
    Failure,
    Found,
    Mark,
    Marks,
    Receipt,
    StoredAlignment,
    StoredMapping,
    StoredOntology,
    Task,
    Token,
)

__all__ = [
    "Agent",
    "Bid",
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
