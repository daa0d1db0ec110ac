"""The catalogue, dispatch and conversations, over a store. The command and the HTTP routes share it."""

from .alignments import StoredAlignment
from .hub import Hub
from .ontologies import StoredOntology

__all__ = ["Hub", "StoredAlignment", "StoredOntology"]
