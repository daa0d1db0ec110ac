"""This process's copy of the catalogue, and the gates compiled from it.

The copy may lag another process's change by a moment. That is good enough to validate by; dispatch checks it against
the store inside its transaction.
"""

from collections import defaultdict
from dataclasses import dataclass
from threading import Lock

from sqlalchemy import Connection

from semantic.errors import SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Json, Ontology
from semantic.store import Store

from .alignment_rows import read_current
from .catalogue import Basis, Catalogue, read_catalogue, read_generation
from .ontologies import Ontologies
from .rulebooks import read_rules

_ROUTES_KEPT = 4096


@dataclass(frozen=True, slots=True)
class Route:
    """From one ontology to another."""

    source: Ontology
    target: Ontology
    basis: Basis
    provenance: dict[str, Json]
    gate: Gate | None
    """None where the stored rules no longer fit. To go on without them would deliver what they were there to stop."""
    fault: str = ""


class Directory:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies
        self._copy: tuple[int, Catalogue] | None = None
        """With the number of changes that had been signalled before it was read."""
        self._routes: dict[tuple[str, str, bool], Route] = {}
        self._compiling: defaultdict[tuple[str, str, bool], Lock] = defaultdict(Lock)

    def cached(self) -> Catalogue | None:
        """Never blocks. None once a change has been signalled, which for other processes' needs `Store.watch`."""
        copy = self._copy
        return copy[1] if copy and copy[0] == self._store.signals.catalogue_changes else None

    def current(self) -> Catalogue:
        changes = self._store.signals.catalogue_changes
        with self._store.read() as connection:
            catalogue = self._seen_by(connection)
        self._copy = changes, catalogue
        return catalogue

    def at(self, generation: int) -> Catalogue:
        """For a writer, who knows the store's generation and whom nobody can overtake."""
        copy = self._copy
        return copy[1] if copy and copy[1].generation == generation else self.current()

    def compiled(self, catalogue: Catalogue, source: str, target: str, free_text: bool) -> Route | None:
        """Never blocks."""
        route = self._routes.get((source, target, free_text))
        return route if route and route.basis == catalogue.basis(source, target) else None

    def route(self, catalogue: Catalogue, source: str, target: str, free_text: bool = False) -> Route:
        """As of that catalogue or later; the route's basis says which."""
        if route := self.compiled(catalogue, source, target, free_text):
            return route
        for name in (source, target):
            if name not in catalogue.ontologies:
                self._ontologies.info(name)
        key = source, target, free_text
        with self._compiling[key], self._store.read() as connection:
            latest = self._seen_by(connection)
            route = self.compiled(latest, *key) or self._compile(connection, latest.basis(source, target), *key)
            if len(self._routes) >= _ROUTES_KEPT:
                self._routes.clear()
            self._routes[key] = route
        return route

    def _seen_by(self, connection: Connection) -> Catalogue:
        copy = self._copy
        return copy[1] if copy and copy[1].generation == read_generation(connection) else read_catalogue(connection)

    def _compile(self, connection: Connection, basis: Basis, source: str, target: str, free_text: bool) -> Route:
        ours, theirs = (self._ontologies._read(connection, name)[0] for name in (source, target))
        alignment = read_current(connection, source, target) or Alignment()
        try:
            gate = Gate(ours, theirs, alignment, read_rules(connection, source, target), free_text=free_text)
        except SemanticError as error:
            fault = f"nothing passes from {source} to {target} until their rules are mended or removed: {error}"
            return Route(ours, theirs, basis, basis.to_dict(), None, fault)
        return Route(ours, theirs, basis, basis.to_dict(), gate)
