"""A store in one SQLite file."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from semantic import limits

from .change_feed import REGISTRY, ChangeFeed

_POLL_SECONDS = 0.02


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.label = str(path)
        self._path = path.resolve()
        if not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        self.engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            # The driver would begin transactions late, and none for reads; we begin our own.
            connect_args={"isolation_level": None, "timeout": limits.STORE_WAIT_SECONDS},
            max_overflow=-1,
            # A connection drops its cached pages whenever another has written.
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _sync_every_commit)

    def begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def begin_write(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def make_durable(self) -> None:
        deadline = time.monotonic() + limits.STORE_WAIT_SECONDS
        with self.engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                    return
                except OperationalError as error:
                    # This statement does not wait for another process that is opening the same new file.
                    if "locked" not in str(error.orig) or time.monotonic() > deadline:
                        raise
                    time.sleep(_POLL_SECONDS)

    def announce(self, connection: Connection, topics: Collection[str]) -> None:
        """SQLite has no notices; other processes poll the counters."""

    def watch(self, feed: ChangeFeed, stop: Event) -> None:
        seen_generation = None
        with self.engine.connect() as connection:
            while not stop.is_set():
                generation, serial = connection.exec_driver_sql("SELECT generation, serial FROM counters").one()
                if generation != seen_generation:
                    seen_generation = generation
                    feed.send([REGISTRY])
                feed.catch_up(serial)
                stop.wait(_POLL_SECONDS)

    @contextmanager
    def claim(self, name: str) -> Iterator[None]:
        from filelock import FileLock

        try:
            with FileLock(self._claim_file(name), thread_local=False):
                yield
        finally:
            with suppress(OSError):
                self._claim_file(name).unlink()

    def is_claimed(self, name: str) -> bool:
        from filelock import FileLock, Timeout

        if not self._claim_file(name).exists():
            return False
        try:
            FileLock(self._claim_file(name)).acquire(blocking=False).lock.release()
        except Timeout:
            return True
        with suppress(OSError):  # Windows refuses while another process looks at it.
            self._claim_file(name).unlink()
        return False

    def _claim_file(self, name: str) -> Path:
        return self._path.with_name(f"{self._path.name}-claim-{name.encode().hex()}")


def _sync_every_commit(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")
    # On macOS a plain fsync stops at the drive's cache.
    connection.execute("PRAGMA fullfsync=ON")
