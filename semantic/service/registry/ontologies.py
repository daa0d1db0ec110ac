"""Ontologies by name. The store keeps the user's own files, and they are read again when needed."""

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from os import PathLike
from pathlib import PurePath
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, or_, select

from semantic._util.argcheck import one_or_many
from semantic._util.document import Document, read_document
from semantic.errors import Code, SemanticError
from semantic.model import Ontology
from semantic.model.flat_quantities import flat_field
from semantic.ontology import export_turtle, load
from semantic.ontology.waivers import check_waivers, with_waivers
from semantic.responses import StoredOntology
from semantic.store import Store, Transaction, tables

from ..stored_values import check_name, not_found, timestamp
from .ontology_changes import changed_terms, follow_change, is_same_ontology

_COLUMNS, _FILES = tables.ontologies.c, tables.ontology_files.c
_KEPT_IN_MEMORY = 256


class Ontologies:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[str, tuple[str, Ontology]] = {}

    def put(
        self,
        source: object,
        *,
        name: str | None = None,
        imports: Iterable[str | PathLike[str] | Document] = (),
        units: Mapping[str, str | None] | None = None,
        waive: Iterable[str] = (),
        replace: bool = False,
        if_revision: int | None = None,
    ) -> StoredOntology:
        """Stores an `Ontology`, or whatever `semantic.load` reads. Mappings of changed terms go back to review."""
        files = _files_of(source, name, imports)
        units = dict(units or {})
        check_name(name if name is not None else PurePath(files[0].name).stem, "an ontology")
        waivers = sorted(set(one_or_many(waive, str, "constraints are waived by name")))
        ontology = _load(files, name, units, waivers)
        check_waivers(ontology.name, ontology.unenforceable, waivers, files[0].name)
        digest = _digest(files, units, waivers)
        while True:
            # Comparing is slow, so it is done before the write, and again if another writer came between.
            with self._store.read() as connection:
                old = _row(connection, ontology.name)
                _check_revision(old, ontology.name, if_revision)
                if old and old.digest == digest:
                    return _stored(old)
                previous = self._load_row(connection, old) if old else ontology
            if not replace and not is_same_ontology(previous, ontology):
                detail = f"another ontology is stored as {ontology.name}; replace it (--replace), or give another name"
                raise SemanticError(Code.NAME_TAKEN, detail, files[0].name)
            changed = changed_terms(previous, ontology) if old else set()
            with self._store.write() as transaction:
                if _row(transaction.connection, ontology.name) == old:
                    revision = old.revision + 1 if old else 1
                    summary = _summary(ontology, follow_change(transaction, ontology.name, revision, changed))
                    row = {
                        "revision": revision,
                        "digest": digest,
                        "units": units,
                        "waivers": waivers,
                        "summary": summary,
                    }
                    self._remember(digest, ontology)
                    return _write(transaction, ontology.name, row, files)

    def get(self, name: str) -> Ontology:
        with self._store.read() as connection:
            return self.read(connection, name)

    def info(self, name: str) -> StoredOntology:
        with self._store.read() as connection:
            return _stored(require_ontology(connection, name))

    def files(self, name: str) -> list[Document]:
        """The ontology's own file as it was given, then its imports."""
        with self._store.read() as connection:
            require_ontology(connection, name)
            return _files(connection, name)

    def correct_units(self, name: str, units: Mapping[str, str | None]) -> StoredOntology:
        """Replaces the corrections, and keeps the files."""
        stored = self.info(name)
        return self._put_again(stored, units, stored.waivers)

    def waive(self, name: str, constraints: Iterable[str]) -> StoredOntology:
        """Replaces the waivers, and keeps the files."""
        stored = self.info(name)
        return self._put_again(stored, stored.units, constraints)

    def _put_again(self, old: StoredOntology, units: Mapping[str, str | None], waive: Iterable[str]) -> StoredOntology:
        own, *imports = self.files(old.name)
        return self.put(
            own, name=old.name, imports=imports, units=units, waive=waive, replace=True, if_revision=old.revision
        )

    def remove(self, name: str) -> None:
        """Removes its alignments and rules too."""
        with self._store.write() as transaction:
            require_ontology(transaction.connection, name)
            if agent := transaction.execute(select(tables.agents).where(tables.agents.c.ontology == name)).first():
                raise SemanticError(Code.IN_USE, f"the agent {agent.name} speaks {name}; remove or change it first")
            alignments = select(tables.alignments.c.id).where(_involves(tables.alignments, name))
            transaction.execute(delete(tables.mappings).where(tables.mappings.c.alignment.in_(alignments)))
            for table in (tables.alignments, tables.rules):
                transaction.execute(delete(table).where(_involves(table, name)))
            _erase(transaction, name)

    def all(self) -> list[StoredOntology]:
        return sorted(map(_stored, self._store.fetch(select(tables.ontologies))), key=lambda each: each.name)

    def __contains__(self, name: str) -> bool:
        with self._store.read() as connection:
            return _row(connection, name) is not None

    def read(self, connection: Connection, name: str) -> Ontology:
        """As `get`, inside the caller's transaction."""
        return self._load_row(connection, require_ontology(connection, name))

    def _load_row(self, connection: Connection, row: Row[Any]) -> Ontology:
        digest, ontology = self._loaded.get(row.name, (None, None))
        if ontology is None or digest != row.digest:
            ontology = _load(_files(connection, row.name), row.name, row.units, row.waivers)
            self._remember(row.digest, ontology)
        return ontology

    def _remember(self, digest: str, ontology: Ontology) -> None:
        if len(self._loaded) >= _KEPT_IN_MEMORY:
            self._loaded.clear()
        self._loaded[ontology.name] = digest, ontology


def require_ontology(connection: Connection, name: str) -> Row[Any]:
    if row := _row(connection, name):
        return row
    raise not_found(Code.UNKNOWN_ONTOLOGY, name, connection.scalars(select(_COLUMNS.name)))


def _row(connection: Connection, name: str) -> Row[Any] | None:
    return connection.execute(select(tables.ontologies).where(_COLUMNS.name == name)).first()


def _check_revision(row: Row[Any] | None, name: str, expected: int | None) -> None:
    if expected is not None and expected != (row.revision if row else 0):
        found = f"at revision {row.revision}" if row else "not stored"
        raise SemanticError(Code.STALE_REVISION, f"{name} is {found}, and revision {expected} was expected")


def _involves(table: Any, name: str) -> Any:
    return or_(table.c.source == name, table.c.target == name)


def _document(source: str | PathLike[str] | Document) -> Document:
    return source if isinstance(source, Document) else read_document(source)


def _files_of(source: object, name: str | None, imports: Iterable[str | PathLike[str] | Document]) -> list[Document]:
    if isinstance(source, bytes):
        source = Document(name or "ontology", source)
    if isinstance(source, str | PathLike | Document):
        return [_document(each) for each in (source, *imports)]
    # A graph or a class has no file of its own.
    ontology = source if isinstance(source, Ontology) else load(source, name=name, imports=imports)
    return [Document(f"{ontology.name}.ttl", export_turtle(ontology).encode())]


def _load(files: Sequence[Document], name: str | None, units: Mapping[str, str | None], waivers: list[str]) -> Ontology:
    ontology = load(files[0], name=name, imports=files[1:], units=units)
    # A stored waiver may name a constraint that a later release enforces.
    ontology = with_waivers(ontology, waivers) if waivers else ontology
    return dataclasses.replace(ontology, location=ontology.name)


def _files(connection: Connection, name: str) -> list[Document]:
    query = select(_FILES.name, _FILES.data).where(_FILES.ontology == name).order_by(_FILES.position)
    return [Document(*row) for row in connection.execute(query)]


def _digest(files: Sequence[Document], units: Mapping[str, str | None], waivers: list[str]) -> str:
    parts = [[sha256(file.data).hexdigest() for file in files], sorted(units.items()), *waivers]
    return sha256(json.dumps(parts).encode()).hexdigest()


def _summary(ontology: Ontology, notes: list[str]) -> dict[str, Any]:
    fields = [field for concept in ontology.concepts.values() for field in concept.fields]
    return {
        "triples": ontology.triples,
        "concepts": sum(concept.declared for concept in ontology.concepts.values()),
        "fields": len({field.iri for field in fields}),
        "quantities": len({field.iri for field in fields if field.unit or flat_field(ontology, field).names_unit}),
        "warnings": [*ontology.warnings, *notes],
    }


def _erase(transaction: Transaction, name: str) -> None:
    transaction.execute(delete(tables.ontologies).where(_COLUMNS.name == name))
    transaction.execute(delete(tables.ontology_files).where(_FILES.ontology == name))
    transaction.change_registry()


def _write(transaction: Transaction, name: str, row: dict[str, Any], files: Sequence[Document]) -> StoredOntology:
    _erase(transaction, name)
    transaction.execute(insert(tables.ontologies), {**row, "name": name, "updated_at": timestamp()})
    transaction.execute(
        insert(tables.ontology_files),
        [{"ontology": name, "position": at, "name": file.name, "data": file.data} for at, file in enumerate(files)],
    )
    return _stored(require_ontology(transaction.connection, name))


def _stored(row: Row[Any]) -> StoredOntology:
    return StoredOntology(row.name, row.revision, row.updated_at, units=row.units, waivers=row.waivers, **row.summary)
