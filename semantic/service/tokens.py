"""Tokens with which an agent acts as itself alone. Only their digests are stored."""

from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex, token_urlsafe

from sqlalchemy import insert, select, update

from semantic.errors import Code
from semantic.store import Store, tables

from .agents import require_agent
from .names import not_found, timestamp

TOKEN_PREFIX = "sem_"

_COLUMNS = tables.tokens.c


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
        """Gives the secret too, which can never be read again."""
        token, secret = Token(token_hex(6), agent, timestamp(), None), TOKEN_PREFIX + token_urlsafe(32)
        with self._store.write() as transaction:
            require_agent(transaction.connection, agent)
            row = {"id": token.id, "agent": agent, "digest": digest_of(secret.encode()), "created_at": token.created_at}
            transaction.execute(insert(tables.tokens), row)
            transaction.change_catalogue()
        return token, secret

    def revoke(self, id: str) -> None:
        with self._store.write() as transaction:
            row = transaction.execute(select(tables.tokens).where(_COLUMNS.id == id)).first()
            if row is None:
                raise not_found(Code.UNKNOWN_TOKEN, id)
            revoked = {"revoked_at": row.revoked_at or timestamp()}
            transaction.execute(update(tables.tokens).where(_COLUMNS.id == id), revoked)
            transaction.change_catalogue()

    def all(self) -> list[Token]:
        query = select(_COLUMNS.id, _COLUMNS.agent, _COLUMNS.created_at, _COLUMNS.revoked_at)
        with self._store.read() as connection:
            return [Token(*row) for row in connection.execute(query.order_by(_COLUMNS.created_at))]
