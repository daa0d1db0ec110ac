"""The rules of each pair of ontologies, in each direction. They outlive a new alignment."""

from sqlalchemy import Connection, select

from semantic._util.document import Document
from semantic.gate import Gate
from semantic.model import Alignment, Rules
from semantic.rules import load_rules
from semantic.store import Store, tables

from .alignment_rows import read_current
from .ontologies import Ontologies, require_ontology

_COLUMNS = tables.rules.c


class PairRules:
    def __init__(self, store: Store, ontologies: Ontologies) -> None:
        self._store = store
        self._ontologies = ontologies

    def put(self, source: str, target: str, rules: Rules) -> int:
        """Checks rules against both ontologies, stores their text and returns its revision. `Rules()` clears them."""
        with self._store.read() as connection:
            ours, theirs = (self._ontologies.read(connection, name) for name in (source, target))
            alignment = read_current(connection, source, target) or Alignment()
        Gate(ours, theirs, alignment, rules)
        with self._store.write() as transaction:
            for name in (source, target):
                require_ontology(transaction.connection, name)
            text, revision = _read_text(transaction.connection, source, target)
            if text != rules.text:
                revision += 1
                row = {"source": source, "target": target, "revision": revision, "text": rules.text}
                transaction.upsert(tables.rules, row)
                transaction.change_registry()
        return revision

    def get(self, source: str, target: str) -> Rules | None:
        with self._store.read() as connection:
            return read_rules(connection, source, target)


def _read_text(connection: Connection, source: str, target: str) -> tuple[str, int]:
    """The rules as written, and their revision, which is 0 where there have never been any."""
    query = select(_COLUMNS.text, _COLUMNS.revision).where(_COLUMNS.source == source, _COLUMNS.target == target)
    row = connection.execute(query).first()
    return (row.text, row.revision) if row else ("", 0)


def read_rules(connection: Connection, source: str, target: str) -> Rules | None:
    text, _revision = _read_text(connection, source, target)
    return load_rules(Document(f"the stored rules from {source} to {target}", text.encode())) if text else None
