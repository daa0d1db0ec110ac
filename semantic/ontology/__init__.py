"""Reads ontologies and schemas into the model, and writes the model out again."""

from .examples import example_content
from .export import export_turtle
from .loading import load
from .schema_writer import write_schema

__all__ = ["example_content", "export_turtle", "load", "write_schema"]
