"""One moment of all that decides what becomes of a message, small enough to keep in memory."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, select

from semantic.acl import Protocol
from semantic.model import Json
from semantic.store import tables

from .agents import FreeText
from .protocols import read_protocols


class Speaker(NamedTuple):
    ontology: str
    free_text: FreeText


class Edition(NamedTuple):
    revision: int
    stamp: str
    """Tells apart two ontologies that had one name and revision, with a removal between them."""


class Basis(NamedTuple):
    """All that a gate is compiled from. Two gates with one basis give the same verdicts."""

    source: Edition | None
    target: Edition | None
    alignment: tuple[str, int] | None
    rules: int | None

    def to_dict(self) -> dict[str, Json]:
        id, revision = self.alignment or (None, None)
        source, target = (edition and edition.revision for edition in (self.source, self.target))
        revisions = {"source": source, "target": target, "alignment": revision, "rules": self.rules}
        return {"alignment": id, "revisions": revisions}


@dataclass(frozen=True, slots=True)
class Catalogue:
    generation: int
    agents: dict[str, Speaker]
    tokens: dict[str, str]
    """The agent of each live token, by its digest."""
    protocols: dict[str, Protocol]
    ontologies: dict[str, Edition]
    alignments: dict[tuple[str, str], tuple[str, int]]
    rules: dict[tuple[str, str], int]

    def basis(self, source: str, target: str) -> Basis:
        pair = source, target
        return Basis(
            self.ontologies.get(source), self.ontologies.get(target), self.alignments.get(pair), self.rules.get(pair)
        )


def read_generation(connection: Connection) -> int:
    generation: int = connection.execute(select(tables.counters.c.generation)).scalar_one()
    return generation


def read_catalogue(connection: Connection) -> Catalogue:
    run = connection.execute
    ontologies, alignments, rules, tokens = tables.ontologies.c, tables.alignments.c, tables.rules.c, tables.tokens.c
    editions = run(select(ontologies.name, ontologies.revision, ontologies.digest, ontologies.updated_at))
    current = select(alignments.source, alignments.target, alignments.id, alignments.revision).where(alignments.current)
    return Catalogue(
        read_generation(connection),
        {row.name: Speaker(row.ontology, row.free_text) for row in run(select(tables.agents))},
        dict(run(select(tokens.digest, tokens.agent).where(tokens.revoked_at.is_(None))).all()),
        read_protocols(connection),
        {name: Edition(revision, digest + at) for name, revision, digest, at in editions},
        {pair: (id, revision) for a, b, id, revision in run(current) for pair in ((a, b), (b, a))},
        {(a, b): revision for a, b, revision in run(select(rules.source, rules.target, rules.revision))},
    )
