"""The snapshot, dispatch and conversations, over a store. The command and the HTTP routes share it."""

from semantic.store import store_exists

from .agent_search import find_among
from .async_hub import AsyncHub
from .hub import Hub
from .registry.agents import TOKEN_PREFIX, Agent, FreeText, Token
from .registry.alignment_rows import StoredAlignment
from .registry.jobs import Job
from .registry.mapping_rows import mapping_id
from .registry.ontologies import StoredOntology

__all__ = [
    "TOKEN_PREFIX",
    "Agent",
    "AsyncHub",
    "FreeText",
    "Hub",
    "Job",
    "StoredAlignment",
    "StoredOntology",
    "Token",
    "find_among",
    "mapping_id",
    "store_exists",
]
