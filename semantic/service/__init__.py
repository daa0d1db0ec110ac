"""The registry, messaging and coordination over one store, shared by the command line and the HTTP routes."""

from typing import TYPE_CHECKING

from semantic._util.lazy import lazy_exports

if TYPE_CHECKING:
    from .async_hub import AsyncHub
    from .hub import Hub, find_among
    from .registry.agents import Token
    from .registry.alignment_rows import ImportedAlignment, StoredAlignment
    from .registry.journal import Actor
    from .registry.mapping_rows import mapping_id
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "async_hub": "AsyncHub",
            "hub": "Hub find_among",
            "registry.agents": "Token",
            "registry.alignment_rows": "ImportedAlignment StoredAlignment",
            "registry.journal": "Actor",
            "registry.mapping_rows": "mapping_id",
        },
    )

__all__ = ["Actor", "AsyncHub", "Hub", "ImportedAlignment", "StoredAlignment", "Token", "find_among", "mapping_id"]
