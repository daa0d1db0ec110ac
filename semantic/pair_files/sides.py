"""One side of a pair: its schema's files, and what the user says about them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from semantic._util.cache import digest_of
from semantic._util.document import Document, document_of, read_document
from semantic.errors import SemanticError
from semantic.model import Ontology
from semantic.ontology import export_turtle, load
from semantic.ontology.caching import cached

from .corrections import Correction, corrected, read_overlay
from .schemaless import is_schemaless, schemaless

SideFile: TypeAlias = Path | Document
"""A file that `pair.yaml` names, or one that saving writes into the folder."""


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    schema: SideFile | None = None
    imports: tuple[SideFile, ...] = ()
    units: Mapping[str, str | None] = field(default_factory=dict)
    waive: tuple[str, ...] = ()
    overlay: SideFile | None = None
    corrections: tuple[Correction, ...] = ()

    @classmethod
    def of(cls, ontology: Ontology) -> Side:
        """It names the ontology's file if that loads as the same ontology, and else holds it as Turtle."""
        if is_schemaless(ontology):
            return cls(ontology.name)
        waived = tuple(dict.fromkeys(each.name for each in ontology.unenforceable if each.waived))
        if ontology.location and Path(ontology.location).is_file():
            side = cls(ontology.name, Path(ontology.location), waive=waived)
            with suppress(SemanticError):
                if side.load() == ontology:
                    return side
        file = Document(f"{quote(ontology.name, safe='')}.ttl", export_turtle(ontology).encode())
        return cls(ontology.name, file, waive=waived)

    def is_named_by(self, given: str) -> bool:
        """Whether this is its name, its schema's file or a copy of that."""
        if self.schema and Path(given).is_file():
            return read_document(given).data == document_of(self.schema, self.name).data
        return given == self.name

    def all_corrections(self) -> tuple[Correction, ...]:
        return (*(read_overlay(document_of(self.overlay, self.name)) if self.overlay else ()), *self.corrections)

    def document(self) -> Document:
        """The schema, with its corrections."""
        assert self.schema
        schema = document_of(self.schema, self.name)
        corrections = self.all_corrections()
        if not corrections:
            return schema
        actions = [each.action for each in corrections]
        return Document(schema.name, cached([schema], actions, lambda: corrected(schema, corrections).data))

    def load(self, operations: Iterable[str] = ()) -> Ontology:
        """`operations` are the concepts of a side with no schema."""
        if self.schema is None:
            return schemaless(self.name, operations)
        schema, *imports = (document_of(each, self.name) for each in (self.schema, *self.imports))
        corrected_schema = replace(self, schema=schema).document()
        ontology = load(corrected_schema, name=self.name, imports=imports, units=self.units, waive=self.waive)
        location = str(self.schema) if isinstance(self.schema, Path) else None
        return replace(ontology, location=location, digest=digest_of(each.data for each in (schema, *imports)).hex())
