"""Opening a store, and its transactions.

Writers take turns, in one process or many. So a serial is never committed after a greater one, and no cursor skips
a row; and whatever a writer has read stays true until it commits.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic, time_ns
from typing import Any

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Executable, Row, Table, exc, insert, make_url, select, update

from semantic import limits
from semantic._util.argcheck import PATH, expect
from semantic.errors import Code, SemanticError

from . import migrations
from .backend import Backend
from .change_feed import REGISTRY, ChangeFeed
from .postgresql import Postgresql
from .prepared import read_among, write_each
from .sqlite import Sqlite
from .tables import counters

log = logging.getLogger(__name__)

_READ_COUNTERS = select(counters.c.generation, counters.c.serial)
_WRITE_COUNTERS = update(counters)
_PROBE = update(counters).values(probes=counters.c.probes + 1)
_RECONNECT_SECONDS = 0.25


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.execute = connection.execute
        self.generation: int
        self.serial: int
        [(self.generation, self.serial)] = read_among(connection, _READ_COUNTERS)
        self.topics: set[str] = set()

    def next_serial(self) -> int:
        """Never below the clock, in microseconds, so a store that is put back to an earlier state repeats none."""
        self.serial = max(self.serial + 1, time_ns() // 1000)
        return self.serial

    def notify(self, topic: str) -> None:
        """Wakes the topic's listeners, on every replica, after the commit."""
        self.topics.add(topic)

    def upsert(self, table: Table, row: dict[str, Any], **defaults: Any) -> None:
        """Updates the row with this primary key, or inserts it with the `defaults`."""
        same_key = (column == row[column.name] for column in table.primary_key)
        if not self.execute(update(table).where(*same_key), row).rowcount:
            self.execute(insert(table), row | defaults)

    def change_registry(self) -> None:
        """Must be called by whatever changes a table that `GateCache` caches."""
        self.generation += 1
        self.notify(REGISTRY)


class Store:
    """`location` is a path or a URL. Without one it is $SEMANTIC_STORE, else a file in the user's data folder."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self.location = _or_default(location)
        self.feed = ChangeFeed()
        self._backend = _backend_for(self.location)
        self.label = self._backend.label
        self._turn = Lock()
        self._closed = Event()
        self._watcher: Thread | None = None
        self._failure: tuple[float, str] | None = None
        """When a write last failed and why, unless one has stored something since."""
        try:
            with self._plain_errors():
                migrations.make_current(self._backend)
        except SemanticError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._plain_errors(), self._backend.engine.connect() as connection:
            self._backend.begin_read(connection)
            yield connection

    def fetch(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        """The rows of one query, in a transaction of its own."""
        with self.read() as connection:
            return connection.execute(query).all()

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of the block is on disk when it ends, or none of it. The block must not start another write."""
        try:
            with self._write() as transaction:
                before = transaction.generation, transaction.serial
                yield transaction
        except SemanticError as error:
            if error.code == Code.STORE_UNAVAILABLE:
                self._failure = monotonic(), error.detail
            raise
        if before != (transaction.generation, transaction.serial):
            self._failure = None

    def check(self) -> None:
        """Raises unless the store takes writes."""
        # On a disk that is all but full, the probe may fit where a message does not.
        if (failure := self._failure) and monotonic() - failure[0] < limits.STORE_WAIT_SECONDS:
            raise SemanticError(Code.STORE_UNAVAILABLE, failure[1], self.label)
        with self._write() as transaction:
            transaction.execute(_PROBE)

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        with self._take_turn(), self._plain_errors(), self._backend.engine.begin() as connection:
            self._backend.begin_write(connection)
            transaction = Transaction(connection)
            generation, serial = transaction.generation, transaction.serial
            yield transaction
            if (generation, serial) != (transaction.generation, transaction.serial):
                counted = {"generation": transaction.generation, "serial": transaction.serial}
                write_each(connection, _WRITE_COUNTERS, [counted])
            self._backend.announce(connection, transaction.topics)
        self.feed.send_own(transaction.topics, range(serial, transaction.serial))

    def watch(self) -> None:
        """From now on, changes that other processes make reach `feed` too."""
        if self._watcher is None:
            self._watcher = Thread(target=self._keep_watching, name="store-watcher", daemon=True)
            self._watcher.start()

    @contextmanager
    def claim(self, name: str) -> Iterator[None]:
        """Shows every process that work of this name is alive, until the block ends or this process dies."""
        with self._plain_errors(), self._backend.claim(name):
            yield

    def is_claimed(self, name: str) -> bool:
        with self._plain_errors():
            return self._backend.is_claimed(name)

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.join(limits.STORE_WAIT_SECONDS)
        self._backend.engine.dispose()

    def _keep_watching(self) -> None:
        last_failure = None
        while not self._closed.is_set():
            try:
                self._backend.watch(self.feed, self._closed)
            except Exception as error:
                if type(error) is not last_failure:
                    log.warning("store-watch-failed", extra={"cause": _cause(error)})
                last_failure = type(error)
                self._closed.wait(_RECONNECT_SECONDS)

    @contextmanager
    def _take_turn(self) -> Iterator[None]:
        # SQLite's own waiting is by sleeps, in which a busy thread of this process would always get in first.
        if not self._turn.acquire(timeout=2 * limits.STORE_WAIT_SECONDS):
            raise SemanticError(Code.STORE_UNAVAILABLE, "the store is busy; try again", self.label)
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.DataError, exc.IntegrityError):
            raise  # The fault of one statement, in a store that works.
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise SemanticError(
                Code.STORE_UNAVAILABLE, f"the store can't be used: {_cause(error)}", self.label
            ) from None
        except exc.StatementError as error:
            # SQLAlchemy wraps a column type's refusal of a caller's value.
            if isinstance(error.orig, SemanticError):
                raise error.orig from None
            raise


def store_exists(location: str | os.PathLike[str] | None = None) -> bool:
    """Whether opening it would make no new file."""
    place = _place_of(_or_default(location))
    return isinstance(place, URL) or os.path.lexists(place)


def _cause(error: Exception) -> str:
    # Only the first line: PostgreSQL's further lines may quote a row.
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _or_default(location: str | os.PathLike[str] | None) -> str:
    expect(location, PATH | None, "a store is given by its path or URL")
    return os.fspath(location or os.environ.get("SEMANTIC_STORE") or user_data_path("semantic-interop") / "store.db")


def _place_of(location: str) -> URL | Path:
    """A PostgreSQL server's URL, or a SQLite file's path."""
    if "://" in location:
        try:
            url = make_url(location)
        except (exc.ArgumentError, ValueError):
            raise SemanticError(Code.BAD_STORE, "the store's URL can't be read") from None
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url
        if url.get_backend_name() != "sqlite" or not url.database:
            raise SemanticError(
                Code.BAD_STORE, "a store is a file's path, sqlite:///PATH or postgresql://HOST/DATABASE"
            )
        location = url.database
    if location == ":memory:":
        raise SemanticError(Code.BAD_STORE, "a store must outlive its process; give a file's path")
    return Path(location).expanduser() if location.startswith("~/") else Path(location)


def _backend_for(location: str) -> Backend:
    place = _place_of(location)
    if isinstance(place, URL):
        return Postgresql(place)
    try:
        return Sqlite(place)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SemanticError(Code.STORE_UNAVAILABLE, f"the store can't be made: {cause.lower()}", str(place)) from None
