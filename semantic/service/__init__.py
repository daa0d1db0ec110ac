"""The registry, messaging and coordination over one store, shared by the command line and the HTTP routes."""

from .async_hub import AsyncHub
from .hub import Hub, find_among
from .registry.agents import Token
from .registry.alignment_rows import ImportedAlignment, StoredAlignment
from .registry.journal import Actor
from .registry.mapping_rows import mapping_id

__all__ = ["Actor", "AsyncHub", "Hub", "ImportedAlignment", "StoredAlignment", "Token", "find_among", "mapping_id"]
