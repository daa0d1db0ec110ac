"""Every revision of each ontology, as the store keeps it: the user's own files, which are read again when needed."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select

from semantic._util.document import Document
from semantic._util.work_budget import unmetered
from semantic.errors import Code, SemanticError
from semantic.model import Ontology
from semantic.ontology import load
from semantic.ontology.waivers import with_waivers
from semantic.store import Transaction, tables

from ..stored_values import not_found, timestamp

_CURRENT, _FILES = tables.ontologies.c, tables.ontology_files.c
_EARLIER, _EARLIER_FILES = tables.earlier_ontologies.c, tables.earlier_files.c
_CURRENT_IN_MEMORY, _OTHERS_IN_MEMORY = 256, 16


@dataclass(frozen=True)
class Sources:
    """All that a revision is read from. The first file is the ontology's own, and the rest are its imports."""

    files: Sequence[Document]
    units: dict[str, str | None]
    waivers: list[str]

    @cached_property
    def file_digests(self) -> list[str]:
        return [sha256(file.data).hexdigest() for file in self.files]

    @property
    def digest(self) -> str:
        return sha256(json.dumps([self.file_digests, sorted(self.units.items()), *self.waivers]).encode()).hexdigest()

    @unmetered()
    def load(self, name: str, idle_units: Collection[str] = ()) -> Ontology:
        """`idle_units` are the corrections that are left out."""
        units = {key: unit for key, unit in self.units.items() if key not in idle_units}
        ontology = load(self.files[0], name=name, imports=self.files[1:], units=units)
        # A stored waiver may name a constraint that a later version lacks, or that a later release enforces.
        ontology = with_waivers(ontology, self.waivers) if self.waivers else ontology
        return replace(ontology, location=name)


class LoadedOntologies:
    """Reads revisions, and keeps in memory the current ones and a few others."""

    def __init__(self) -> None:
        self._current: dict[str, tuple[str, Ontology]] = {}
        self._others: dict[tuple[str, str], Ontology] = {}

    def read(self, connection: Connection, row: Row[Any]) -> Ontology:
        digest, ontology = self._current.get(row.name, (None, None))
        if ontology is not None and digest == row.digest:
            return ontology
        ontology = self._others.get((row.name, row.digest))
        if ontology is None:
            ontology = sources_of(connection, row).load(row.name, row.summary.get("idle_units", ()))
        if _is_earlier(row):
            self._keep_other(row.digest, ontology)
        else:
            self.remember(row.digest, ontology)
        return ontology

    def remember(self, digest: str, ontology: Ontology) -> None:
        if len(self._current) >= _CURRENT_IN_MEMORY:
            self._current.clear()
        if replaced := self._current.get(ontology.name):
            self._keep_other(*replaced)
        self._current[ontology.name] = digest, ontology

    def _keep_other(self, digest: str, ontology: Ontology) -> None:
        if len(self._others) >= _OTHERS_IN_MEMORY:
            self._others.clear()
        self._others[ontology.name, digest] = ontology


def current_ontology(connection: Connection, name: str) -> Row[Any] | None:
    return connection.execute(select(tables.ontologies).where(_CURRENT.name == name)).first()


def require_ontology(connection: Connection, name: str, revision: int | None = None) -> Row[Any]:
    """The current revision, or that one, which is there even after the ontology has been removed."""
    row = current_ontology(connection, name)
    if row and revision in (None, row.revision):
        return row
    if revision is None:
        raise not_found(Code.UNKNOWN_ONTOLOGY, name, connection.scalars(select(_CURRENT.name)))
    query = select(tables.earlier_ontologies).where(_EARLIER.name == name, _EARLIER.revision == revision)
    if row := connection.execute(query).first():
        return row
    raise not_found(Code.UNKNOWN_REVISION, f"{revision} of {name}")


def check_unchanged(connection: Connection, digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        if require_ontology(connection, name).digest != digest:
            raise SemanticError(
                Code.ONTOLOGY_CHANGED, f"{name} was replaced meanwhile, so nothing was stored; try again"
            )


def sources_of(connection: Connection, row: Row[Any]) -> Sources:
    if _is_earlier(row):
        data = select(_EARLIER_FILES.data)
        files = [(name, connection.scalar(data.where(_EARLIER_FILES.digest == digest))) for name, digest in row.files]
    else:
        query = select(_FILES.name, _FILES.data).where(_FILES.ontology == row.name).order_by(_FILES.position)
        files = [(name, data) for name, data in connection.execute(query)]
    return Sources([Document(*file) for file in files], row.units, row.waivers)


def retire(transaction: Transaction, row: Row[Any]) -> None:
    """Makes the current revision an earlier one. A file that several revisions share is kept once."""
    sources = sources_of(transaction.connection, row)
    for digest, file in zip(sources.file_digests, sources.files, strict=True):
        if not transaction.execute(select(_EARLIER_FILES.digest).where(_EARLIER_FILES.digest == digest)).first():
            transaction.execute(insert(tables.earlier_files), {"digest": digest, "data": file.data})
    files = list(zip((file.name for file in sources.files), sources.file_digests, strict=True))
    transaction.execute(insert(tables.earlier_ontologies), {**row._asdict(), "files": files})
    transaction.execute(delete(tables.ontologies).where(_CURRENT.name == row.name))
    transaction.execute(delete(tables.ontology_files).where(_FILES.ontology == row.name))
    transaction.change_registry()


def add_revision(transaction: Transaction, name: str, sources: Sources, summary: dict[str, Any]) -> int:
    """After `retire`. No name has the same revision twice, even where it was removed between."""
    revision = (transaction.execute(select(func.max(_EARLIER.revision)).where(_EARLIER.name == name)).scalar() or 0) + 1
    row = {"name": name, "revision": revision, "digest": sources.digest, "updated_at": timestamp()}
    row |= {"units": sources.units, "waivers": sources.waivers, "summary": summary}
    transaction.execute(insert(tables.ontologies), row)
    files = enumerate(sources.files)
    transaction.execute(
        insert(tables.ontology_files),
        [{"ontology": name, "position": at, "name": file.name, "data": file.data} for at, file in files],
    )
    transaction.change_registry()
    return revision


def _is_earlier(row: Row[Any]) -> bool:
    return "files" in row._fields
