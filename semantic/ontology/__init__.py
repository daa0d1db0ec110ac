"""Reads ontologies and schemas into the model, and writes the model out again."""

from typing import TYPE_CHECKING

from semantic._util.lazy import lazy_exports

if TYPE_CHECKING:
    from .examples import example_content
    from .export import export_turtle
    from .loading import load
    from .schema_writer import write_schema
else:
    __getattr__ = lazy_exports(
        __name__,
        {"examples": "example_content", "export": "export_turtle", "loading": "load", "schema_writer": "write_schema"},
    )

__all__ = ["example_content", "export_turtle", "load", "write_schema"]
