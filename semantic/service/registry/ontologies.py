"""Ontologies by name, with their imports, unit corrections and waivers."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import PurePath
from typing import Any

from sqlalchemy import Connection, Row, select

from semantic._util.argcheck import expect, one_or_many
from semantic._util.document import Document, read_document
from semantic._util.phrases import ANONYMOUS
from semantic.errors import Code, SemanticError
from semantic.model import Ontology
from semantic.model.flat_quantities import flat_field
from semantic.model.links import namespaces_of
from semantic.ontology import load
from semantic.ontology.changes import Version, is_same_ontology
from semantic.ontology.unit_overrides import unused_keys
from semantic.ontology.waivers import check_waivers
from semantic.registry_responses import StoredOntology, VersionChanges
from semantic.store import Store, tables

from ..stored_values import check_name, not_found
from .comparisons import Comparisons
from .journal import Actor, Journal, journaled
from .new_revision import NewRevision, remove_ontology
from .ontology_revisions import LoadedOntologies, Sources, current_ontology, require_ontology, sources_of

Import = str | PathLike[str] | Document


class Ontologies:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.loaded = LoadedOntologies()

    def put(
        self,
        source: object,
        *,
        name: str | None = None,
        imports: Iterable[Import] = (),
        units: Mapping[str, str | None] | None = None,
        waive: Iterable[str] = (),
        replace: bool = False,
        if_revision: int | None = None,
        reset: bool = False,
        by: str = ANONYMOUS,
        reason: str | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> StoredOntology:
        """Stores an `Ontology`, or whatever `semantic.load` reads. Its `changes` say what a new version did.

        `units` and `waive` add to what is stored, and `imports`, if any, replace the stored ones. `reset` drops those.
        """
        files = _files_of(source, name, imports)
        name = PurePath(files[0].name).stem if name is None else name
        check_name(name, "an ontology")
        given = Sources(files, _checked_units(units or {}), _checked_waivers(waive))

        def wanted(old: Sources | None, revision: int) -> Sources:
            if if_revision not in (None, revision):
                found = f"at revision {revision}" if old else "not stored"
                raise SemanticError(Code.STALE_REVISION, f"{name} is {found}, and revision {if_revision} was expected")
            if old is None or reset:
                return given
            all_files = files if len(files) > 1 or not _is_file(source) else [*files, *old.files[1:]]
            return Sources(all_files, old.units | given.units, sorted({*old.waivers, *given.waivers}))

        return self.revise(name, wanted, Actor(by, reason, if_revision, overwrite), replace=replace, dry_run=dry_run)

    def get(self, name: str, revision: int | None = None) -> Ontology:
        """The current revision, or any earlier one."""
        with self._store.read() as connection:
            return self.read(connection, name, revision)

    def read(self, connection: Connection, name: str, revision: int | None = None) -> Ontology:
        """As `get`, inside the caller's transaction."""
        return self.loaded.read(connection, require_ontology(connection, name, revision))

    def with_digests(self, *names: str) -> tuple[list[Ontology], dict[str, str]]:
        """The ontologies, and their digests for `check_unchanged`."""
        with self._store.read() as connection:
            digests = {name: require_ontology(connection, name).digest for name in names}
            return [self.read(connection, name) for name in names], digests

    def info(self, name: str) -> StoredOntology:
        with self._store.read() as connection:
            return _stored(require_ontology(connection, name))

    def files(self, name: str, revision: int | None = None) -> list[Document]:
        """The ontology's own file as it was given, then its imports."""
        with self._store.read() as connection:
            return list(sources_of(connection, require_ontology(connection, name, revision)).files)

    def correct_units(
        self,
        name: str,
        units: Mapping[str, str | None],
        *,
        keep_others: bool = False,
        by: str = ANONYMOUS,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredOntology:
        """Replaces the corrections, or with `keep_others` adds to them. It keeps the files."""
        given, actor = _checked_units(units), Actor(by, reason, if_revision, overwrite)
        return self._amend(name, actor, lambda old: {"units": old.units | given if keep_others else given})

    def waive(
        self,
        name: str,
        constraints: Iterable[str],
        *,
        by: str = ANONYMOUS,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredOntology:
        """Replaces the waivers, and keeps the files."""
        waivers = _checked_waivers(constraints)
        return self._amend(name, Actor(by, reason, if_revision, overwrite), lambda _old: {"waivers": waivers})

    def remove(self, name: str, *, by: str = ANONYMOUS, reason: str | None = None) -> None:
        """Removes its alignments and rules too. The history keeps all of it."""
        with journaled(self._store, Actor(by, reason, overwrite=True)) as journal:
            row = require_ontology(journal.connection, name)
            speaking = select(tables.agents).where(tables.agents.c.ontology == name)
            if agent := journal.connection.execute(speaking).first():
                raise SemanticError(Code.IN_USE, f"the agent {agent.name} uses {name}; remove or change it first")
            remove_ontology(journal, row)

    def all(self) -> list[StoredOntology]:
        return sorted(map(_stored, self._store.fetch(select(tables.ontologies))), key=lambda each: each.name)

    def __contains__(self, name: str) -> bool:
        with self._store.read() as connection:
            return current_ontology(connection, name) is not None

    def revise(
        self,
        name: str,
        wanted: Callable[[Sources | None, int], Sources],
        actor: Actor,
        *,
        replace: bool = True,
        dry_run: bool = False,
        then: Callable[[Journal, Comparisons], None] | None = None,
    ) -> StoredOntology:
        """Stores what `wanted` makes of the current sources and revision. `then` runs in the same write."""
        while True:
            # Reading and comparing are slow, so they are done before the write, and again if another came between.
            with self._store.read() as connection:
                row = current_ontology(connection, name)
                new = wanted(row and sources_of(connection, row), row.revision if row else 0)
                if row and row.digest == new.digest and not then:
                    return dataclasses.replace(_stored(row), changes=VersionChanges(dry_run=dry_run))
                revision = self.prepare(connection, name, new, replace=replace, is_restored=then is not None)
            with journaled(self._store, actor, dry_run) as journal:
                if revision.is_overtaken(journal.connection):
                    continue
                notes = revision.write(journal)
                if then:
                    then(journal, revision.comparisons)
                stored = _stored(require_ontology(journal.connection, name))
            changes = revision.changes(journal)
            return dataclasses.replace(stored, warnings=[*stored.warnings, *notes], changes=changes)

    def prepare(
        self, connection: Connection, name: str, new: Sources, *, replace: bool, is_restored: bool = False
    ) -> NewRevision:
        """Reads and compares a version, ready for a write."""
        row = current_ontology(connection, name)
        old = row and sources_of(connection, row)
        version, idle = _read_version(name, new, old, is_restored=is_restored)
        if row and not replace and not is_same_ontology(self.loaded.read(connection, row), version.ontology):
            detail = f"another ontology is stored as {name}; replace it (--replace), or give another name"
            raise SemanticError(Code.NAME_TAKEN, detail, new.files[0].name)
        return NewRevision(connection, self.loaded, row, (old, new), version, _summary(version.ontology, idle))

    def _amend(self, name: str, actor: Actor, members: Callable[[Sources], dict[str, Any]]) -> StoredOntology:
        def wanted(old: Sources | None, _revision: int) -> Sources:
            if old is None:
                raise not_found(Code.UNKNOWN_ONTOLOGY, name, (each.name for each in self.all()))
            return dataclasses.replace(old, **members(old))

        return self.revise(name, wanted, actor)


def _is_file(source: object) -> bool:
    return isinstance(source, bytes | str | PathLike | Document)


def _files_of(source: object, name: str | None, imports: Iterable[Import]) -> list[Document]:
    if isinstance(source, bytes):
        source = Document(name or "ontology", source)
    if isinstance(source, str | PathLike | Document):
        return [each if isinstance(each, Document) else read_document(each) for each in (source, *imports)]
    from semantic.ontology import export_turtle

    # A graph or a class has no file of its own.
    ontology = source if isinstance(source, Ontology) else load(source, name=name, imports=imports)
    return [Document(f"{ontology.name}.ttl", export_turtle(ontology).encode())]


def _checked_units(units: Mapping[str, str | None]) -> dict[str, str | None]:
    expect(units, Mapping, "units must map the names of fields to their units")
    for key, unit in units.items():
        if not isinstance(key, str) or not isinstance(unit, str | None):
            raise SemanticError(Code.BAD_ARGUMENT, f"units must map names of fields to text or None, unlike {key!r}")
    return dict(units)


def _checked_waivers(names: Iterable[str]) -> list[str]:
    return sorted(set(one_or_many(names, str, "constraints are waived by name")))


def _read_version(name: str, new: Sources, old: Sources | None, *, is_restored: bool) -> tuple[Version, list[str]]:
    """Also gives the corrections whose fields are gone. They are kept, but a new one must name a field."""
    kept = new if is_restored else old or Sources((), {}, [])
    declared = new.load(name, new.units)
    idle = [key for key in unused_keys(declared, new.units) if (key, new.units[key]) in kept.units.items()]
    ontology = new.load(name, idle) if len(idle) < len(new.units) else declared
    check_waivers(name, ontology.unenforceable, sorted({*new.waivers} - {*kept.waivers}), new.files[0].name)
    return Version(ontology, declared), idle


def _summary(ontology: Ontology, idle_units: list[str]) -> dict[str, Any]:
    fields = [field for concept in ontology.concepts.values() for field in concept.fields]
    idle = (
        f"the unit correction of {key} names no field now; it applies again if the field returns" for key in idle_units
    )
    return {
        "triples": ontology.triples,
        "concepts": sum(concept.declared for concept in ontology.concepts.values()),
        "fields": len({field.iri for field in fields}),
        "quantities": len({field.iri for field in fields if field.unit or flat_field(ontology, field).names_unit}),
        "warnings": [*ontology.warnings, *idle],
        "idle_units": idle_units,
        "namespaces": namespaces_of(ontology),
    }


def _stored(row: Row[Any]) -> StoredOntology:
    summary = {name: value for name, value in row.summary.items() if name not in ("idle_units", "namespaces")}
    return StoredOntology(row.name, row.revision, row.updated_at, units=row.units, waivers=row.waivers, **summary)
