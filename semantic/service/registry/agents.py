"""Agents, the ontology that each speaks, and their tokens."""

from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex, token_urlsafe
from typing import get_args

from sqlalchemy import Connection, delete, insert, select, update

from semantic.errors import Code, SemanticError
from semantic.responses import Agent, FreeText
from semantic.store import Store, tables

from ..stored_values import check_name, require_row, timestamp
from .ontology_revisions import require_ontology

_AGENTS = tables.agents.c
TOKEN_PREFIX = "sem_"

_TOKENS = tables.tokens.c


class Agents:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, name: str, ontology: str, *, free_text: FreeText = "reject") -> Agent:
        """Messages already in its inbox are not translated again."""
        check_name(name, "an agent")
        if free_text not in get_args(FreeText):
            raise SemanticError(Code.BAD_REQUEST, f"free_text is one of {', '.join(get_args(FreeText))}")
        with self._store.write() as transaction:
            require_ontology(transaction.connection, ontology)
            transaction.upsert(tables.agents, {"name": name, "ontology": ontology, "free_text": free_text}, waiting=0)
            transaction.change_registry()
            return require_agent(transaction.connection, name)

    def get(self, name: str) -> Agent:
        with self._store.read() as connection:
            return require_agent(connection, name)

    def all(self) -> list[Agent]:
        return sorted(
            (Agent(**row._mapping) for row in self._store.fetch(select(tables.agents))), key=lambda agent: agent.name
        )

    def remove(self, name: str) -> None:
        """Revokes its tokens too. Its inbox must be empty. A new agent of that name inherits nothing."""
        with self._store.write() as transaction:
            if waiting := require_agent(transaction.connection, name).waiting:
                raise SemanticError(
                    Code.IN_USE, f"{name} has unacknowledged messages ({waiting}); acknowledge them first"
                )
            transaction.execute(delete(tables.agents).where(_AGENTS.name == name))
            transaction.upsert(tables.former_agents, {"name": name, "removed": transaction.next_serial()})
            transaction.execute(delete(tables.answers).where(tables.answers.c.sender == name))
            live = _TOKENS.agent == name, _TOKENS.role == "agent", _TOKENS.revoked_at.is_(None)
            transaction.execute(update(tables.tokens).where(*live), {"revoked_at": timestamp()})
            transaction.change_registry()


def require_agent(connection: Connection, name: str) -> Agent:
    return Agent(**require_row(connection, _AGENTS.name, name, Code.UNKNOWN_AGENT)._mapping)


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    agent: str
    created_at: str
    revoked_at: str | None


def digest_of(secret: bytes) -> str:
    # A secret of 256 random bits can't be guessed, so it needs no salt or slow hash.
    return sha256(secret).hexdigest()


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, agent: str) -> tuple[Token, str]:
        """Also returns the secret, which can never be read again."""
        token, secret = Token(token_hex(6), agent, timestamp(), None), TOKEN_PREFIX + token_urlsafe(32)
        with self._store.write() as transaction:
            require_agent(transaction.connection, agent)
            row = {"id": token.id, "agent": agent, "digest": digest_of(secret.encode()), "created_at": token.created_at}
            transaction.execute(insert(tables.tokens), row)
            transaction.change_registry()
        return token, secret

    def revoke(self, id: str) -> None:
        with self._store.write() as transaction:
            row = require_row(transaction.connection, _TOKENS.id, id, Code.UNKNOWN_TOKEN)
            revoked = {"revoked_at": row.revoked_at or timestamp()}
            transaction.execute(update(tables.tokens).where(_TOKENS.id == id), revoked)
            transaction.change_registry()

    def all(self) -> list[Token]:
        query = select(_TOKENS.id, _TOKENS.agent, _TOKENS.created_at, _TOKENS.revoked_at)
        return [Token(*row) for row in self._store.fetch(query.order_by(_TOKENS.created_at))]
