"""The interface behind which SQLite and PostgreSQL differ."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from threading import Event
from typing import Protocol

from sqlalchemy import Connection, Engine

from .change_feed import ChangeFeed


class Backend(Protocol):
    engine: Engine
    label: str
    """Names the store in errors, without its password."""

    def begin_read(self, connection: Connection) -> None:
        """Starts a transaction that reads a consistent snapshot."""

    def begin_write(self, connection: Connection) -> None:
        """Starts a transaction once no other writer has one, in any process."""

    def make_durable(self) -> None:
        """Changes the database's own settings, once it is known to be ours."""

    def announce(self, connection: Connection, topics: Collection[str]) -> None:
        """Arranges that other processes hear of this transaction when it commits."""

    def watch(self, feed: ChangeFeed, stop: Event) -> None:
        """Passes on other processes' changes, until `stop` is set or the connection fails."""

    def claim(self, name: str) -> AbstractContextManager[None]:
        """Holds a name until the block ends or this process dies."""

    def is_claimed(self, name: str) -> bool: ...
