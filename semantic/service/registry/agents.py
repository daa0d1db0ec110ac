"""Agents, the ontology that each speaks, and their tokens."""

from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex, token_urlsafe
from typing import Any, get_args

from sqlalchemy import Connection, Row, delete, insert, select, update

from semantic._util.roles import Role
from semantic.errors import Code, SemanticError
from semantic.responses import Agent, FreeText
from semantic.store import Store, tables

from ..stored_values import check_name, require_row, time_after, timestamp
from .ontology_revisions import require_ontology

_AGENTS = tables.agents.c
TOKEN_PREFIX = "sem_"
SERVICE = "semantic:service"
"""The sender of the service's own notices, whose name no agent may take."""

_TOKENS = tables.tokens.c


class Agents:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, name: str, ontology: str, *, free_text: FreeText = "reject") -> Agent:
        """Messages that wait in its inbox are translated again as it reads them, where their terms differ."""
        check_name(name, "an agent")
        if name == SERVICE:
            raise SemanticError(Code.NAME_TAKEN, f"{SERVICE} is the name under which the service sends its notices")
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
                    Code.IN_USE, f"{name} has unacknowledged messages ({waiting}); acknowledge them, or empty its inbox"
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
    """A token, without its secret."""

    id: str
    agent: str | None
    """None unless that is its role."""
    created_at: str
    revoked_at: str | None
    role: Role
    name: str
    expires_at: str | None


def digest_of(secret: bytes) -> str:
    # A secret of 256 random bits can't be guessed, so it needs no salt or slow hash.
    return sha256(secret).hexdigest()


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, agent: str, *, role: Role = "agent", expires_in: float | None = None) -> tuple[Token, str]:
        """For an agent or, in another role, for anyone of that name. It lasts `expires_in` seconds, or for good.

        Also returns the secret, which can never be read again.
        """
        if role not in get_args(Role):
            raise SemanticError(Code.BAD_REQUEST, f"a token's role is one of {', '.join(get_args(Role))}")
        check_name(agent, "a token's holder")
        secret, expires_at = (
            TOKEN_PREFIX + token_urlsafe(32),
            None if expires_in is None else time_after(expires_in, "expires_in"),
        )
        row = {"id": token_hex(6), "agent": agent, "digest": digest_of(secret.encode()), "created_at": timestamp()}
        with self._store.write() as transaction:
            if role == "agent":
                require_agent(transaction.connection, agent)
            stored = transaction.execute(
                insert(tables.tokens).returning(tables.tokens), row | {"role": role, "expires_at": expires_at}
            )
            transaction.change_registry()
            return _token(stored.one()), secret

    def revoke(self, id: str) -> None:
        with self._store.write() as transaction:
            row = require_row(transaction.connection, _TOKENS.id, id, Code.UNKNOWN_TOKEN)
            revoked = {"revoked_at": row.revoked_at or timestamp()}
            transaction.execute(update(tables.tokens).where(_TOKENS.id == id), revoked)
            transaction.change_registry()

    def all(self) -> list[Token]:
        return [_token(row) for row in self._store.fetch(select(tables.tokens).order_by(_TOKENS.created_at))]


def _token(row: Row[Any]) -> Token:
    agent = row.agent if row.role == "agent" else None
    return Token(row.id, agent, row.created_at, row.revoked_at, row.role, row.agent, row.expires_at)
