"""The catalogue, dispatch and conversations, over a store. The command and the HTTP routes share it."""

from semantic.store import store_exists

from .agents import Agent, FreeText
from .alignment_rows import StoredAlignment
from .finding import find_among
from .hub import Hub
from .jobs import Job
from .live import LiveHub
from .mapping_rows import mapping_id
from .ontologies import StoredOntology
from .tokens import TOKEN_PREFIX, Token

__all__ = [
    "TOKEN_PREFIX",
    "Agent",
    "FreeText",
    "Hub",
    "Job",
    "LiveHub",
    "StoredAlignment",
    "StoredOntology",
    "Token",
    "find_among",
    "mapping_id",
    "store_exists",
]
