"""Reads ontologies and schemas into the model, and writes the model out again."""

from .document import Document, read_document
from .loading import load
from .trees import read_tree

__all__ = ["Document", "load", "read_document", "read_tree"]
