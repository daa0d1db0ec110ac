"""Reads ontologies and schemas into the model, and writes the model out again."""

from .document import Document, read_document
from .examples import example_content
from .export import export_turtle
from .json_schema import write_schema
from .loading import load
from .trees import read_tree

__all__ = ["Document", "example_content", "export_turtle", "load", "read_document", "read_tree", "write_schema"]
