"""Vectors kept on disk between runs. SQLite makes that safe across threads and processes."""

import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np

from semantic.folders import cache_folder

from .encoders import Vectors

_log = logging.getLogger(__name__)
_WAIT_SECONDS = 10


class VectorCache:
    """One model's vectors. A cache that can't be used costs time and one warning, never a result."""

    def __init__(self, model_identity: str) -> None:
        self._file_name = f"vectors-{blake2b(os.fsencode(model_identity), digest_size=8).hexdigest()}.sqlite"
        self._warned = False

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        by_key = {_key(text): text for text in texts}
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(by_key))})"
        with self._tolerating_faults(), self._connection() as database:
            rows = database.execute(query, list(by_key))
            return {by_key[key]: np.frombuffer(vector, dtype=np.float32) for key, vector in rows}
        return {}

    def put(self, texts: Sequence[str], vectors: Vectors) -> None:
        rows = [(_key(text), vector.tobytes()) for text, vector in zip(texts, vectors, strict=True)]
        with self._tolerating_faults(), self._connection() as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @property
    def _file(self) -> Path:
        return cache_folder() / self._file_name

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file, timeout=_WAIT_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            yield database

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                _log.warning("%s can't cache embeddings (%s); delete it, or set SEMANTIC_CACHE", self._file, error)
            self._warned = True


def _key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
