"""A store in PostgreSQL, which any number of replicas may share."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from threading import Event
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, text
from sqlalchemy.exc import DBAPIError

from semantic import limits
from semantic._util.installation import command_to_install
from semantic.errors import Code, SemanticError

from .change_feed import REGISTRY, ChangeFeed

# Advisory locks and channels span the database, so each is named after the schema that holds this store.
_KEY = "hashtextextended(current_schema() || :name, 0)"
_CHANNEL = "'semantic_' || md5(current_schema())"
# The time-out is for a replica that freezes while it holds the lock.
_LOCK_WRITERS = text(
    f"SELECT pg_advisory_xact_lock({_KEY}), set_config('idle_in_transaction_session_timeout', '60s', true)"
).bindparams(name="/writers")
_NOTIFY = text(f"SELECT pg_notify({_CHANNEL}, topic) FROM unnest(CAST(:topics AS text[])) AS topic")

_CONNECT_DEFAULTS = {
    "connect_timeout": str(limits.STORE_WAIT_SECONDS),
    "application_name": "semantic",
    "client_encoding": "utf8",
    # Notice a server that vanished without closing the connection.
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "20000",
}


class Postgresql:
    def __init__(self, url: URL) -> None:
        self.label = url.difference_update_query(["password"]).render_as_string()
        url = url.set(drivername="postgresql+psycopg", query={**_CONNECT_DEFAULTS, **url.query})
        try:
            self.engine = create_engine(
                url, isolation_level="READ COMMITTED", pool_pre_ping=True, pool_size=10, hide_parameters=True
            )
        except ImportError:
            detail = f"PostgreSQL needs the extra of that name: {command_to_install('postgresql')}"
            raise SemanticError(Code.MISSING_EXTRA, detail) from None
        event.listen(self.engine, "connect", _configure_session)

    def begin_read(self, connection: Connection) -> None:
        connection.execution_options(isolation_level="REPEATABLE READ")

    def begin_write(self, connection: Connection) -> None:
        # Under READ COMMITTED each later statement sees all that the lock's last holder wrote.
        connection.execute(_LOCK_WRITERS)

    def make_durable(self) -> None:
        """Each session does so for itself as it connects."""

    def announce(self, connection: Connection, topics: Collection[str]) -> None:
        if topics:
            connection.execute(_NOTIFY, {"topics": list(topics)})

    def watch(self, feed: ChangeFeed, stop: Event) -> None:
        with self._session() as connection:
            connection.exec_driver_sql(f"LISTEN {connection.scalar(text(f'SELECT {_CHANNEL}'))}")
            # For whatever arrived while nobody listened.
            feed.wake_all()
            driver: Any = connection.connection.dbapi_connection
            seen_generation = None
            while not stop.is_set():
                # A pooler in between may swallow notices, and a revoked token must stop working all the same.
                generation = connection.scalar(text("SELECT generation FROM counters"))
                if generation != seen_generation:
                    seen_generation = generation
                    feed.send([REGISTRY])
                for notice in driver.notifies(timeout=0.25):
                    feed.send([notice.payload])

    @contextmanager
    def claim(self, name: str) -> Iterator[None]:
        with self._session() as connection:
            connection.execute(text(f"SELECT pg_advisory_lock({_KEY})"), {"name": f"/claim/{name}"})
            yield

    def is_claimed(self, name: str) -> bool:
        with self.engine.connect() as connection:
            attempt = text(f"SELECT pg_try_advisory_xact_lock_shared({_KEY})")
            return not connection.scalar(attempt, {"name": f"/claim/{name}"})

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        """A connection that never returns to the pool, so that what it holds ends with it."""
        connection = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()
        try:
            yield connection
        finally:
            with suppress(DBAPIError):
                connection.invalidate()
                connection.close()


def _configure_session(connection: Any, _record: object) -> None:
    connection.execute(f"SET lock_timeout = '{limits.STORE_WAIT_SECONDS}s'")
    # Any setting but "off" waits for the disk, and a stricter one is the operator's to keep.
    connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
    )
    connection.commit()
