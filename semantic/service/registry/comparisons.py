"""Compares the stored revisions of an ontology."""

from typing import Any

from sqlalchemy import Connection, Row

from semantic.model import Ontology
from semantic.ontology.changes import Comparison, Version

from .ontology_revisions import LoadedOntologies, require_ontology, sources_of


class Comparisons:
    """Compares earlier revisions with the latest, each once. That is slow, so ask before a write begins too."""

    def __init__(self, loaded: LoadedOntologies, coming: tuple[str, Version] | None = None) -> None:
        """`coming` is a digest and a version that is about to be stored, and counts as the latest of its name."""
        self._loaded, self._coming = loaded, coming
        self._made: dict[tuple[str, str | None, str], Comparison] = {}

    def since(self, connection: Connection, name: str, revision: int | None) -> Comparison | None:
        """None where nothing differs. From an unknown revision, every term is new."""
        old = None if revision is None else require_ontology(connection, name, revision)
        if self._coming and self._coming[1].ontology.name == name:
            digest, new = self._coming
        else:
            digest, new = require_ontology(connection, name).digest, None
        key = name, old and old.digest, digest
        if key[1] == digest:
            return None
        if key not in self._made:
            nothing = Ontology(name, {}, {})
            earlier = self._version(connection, old) if old else Version(nothing, nothing)
            self._made[key] = Comparison(earlier, new or self._version(connection, require_ontology(connection, name)))
        return self._made[key]

    def ontology(self, connection: Connection, name: str, revision: int) -> Ontology:
        return self._loaded.read(connection, require_ontology(connection, name, revision))

    def _version(self, connection: Connection, row: Row[Any]) -> Version:
        ontology = self._loaded.read(connection, row)
        return Version(ontology, sources_of(connection, row).load(row.name, row.units) if row.units else ontology)
