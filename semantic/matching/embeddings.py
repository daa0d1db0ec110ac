"""Opens an embedding model, and embeds text with it through a cache on disk."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import numpy as np

from semantic._util.argcheck import PATH, expect
from semantic._util.cache import cache_folder
from semantic._util.installation import command_to_install
from semantic.errors import SemanticError

from .encoders import Encoder, OnnxEncoder, TransformerEncoder, Vectors

DEFAULT_MODEL = "all-MiniLM-L6-v2"

_DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_CHUNK_TEXTS = 512
# Far more than any model reads, and it spares the tokenizer a whole document.
_TEXT_CHARACTERS = 4096
_opening = Lock()
_log = logging.getLogger(__name__)
_WAIT_SECONDS = 10


class Embedder:
    """Safe to share between threads."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cache = VectorCache(encoder.identity)
        # This also proves that the model runs, before any work depends on it.
        self.dimensions: int = encoder.encode(["text"]).shape[1]

    def embed(self, texts: Sequence[str], progress: Callable[[int, int], None] | None = None) -> Vectors:
        """A unit vector for each text, through the cache. `progress` hears (done, total) of the distinct texts."""
        rows_of: dict[str, list[int]] = {}
        for row, text in enumerate(texts):
            rows_of.setdefault(_readable(text), []).append(row)
        # Texts of like length share a chunk, and so fill its batches.
        distinct = sorted(rows_of, key=len)
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for start in range(0, len(distinct), _CHUNK_TEXTS):
            chunk = distinct[start : start + _CHUNK_TEXTS]
            for text, vector in self._through_cache(chunk).items():
                vectors[rows_of[text]] = vector
            if progress:
                progress(start + len(chunk), len(distinct))
        return vectors

    def embed_unsaved(self, texts: Sequence[str]) -> Vectors:
        """The same for a few texts from a message, of which the disk should keep no trace."""
        vectors = self._encoder.encode([_readable(text) for text in texts])
        lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return np.asarray(vectors / lengths, dtype=np.float32)

    def _through_cache(self, texts: list[str]) -> dict[str, Vectors]:
        known = self._cache.get(texts)
        if missing := [text for text in texts if text not in known]:
            fresh = self.embed_unsaved(missing)
            self._cache.put(missing, fresh)
            known.update(zip(missing, fresh, strict=True))
        return known


def _readable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which tokenizers refuse."""
    return text[:_TEXT_CHARACTERS].encode(errors="replace").decode()


def open_model(name_or_folder: str | os.PathLike[str] = DEFAULT_MODEL) -> Embedder:
    """The model, loaded once a process. Raises `model-unavailable`, and never falls back to another."""
    expect(name_or_folder, PATH, "a model is given by its name or its folder")
    with _opening:
        return _open(os.fspath(name_or_folder))


@lru_cache(maxsize=4)
def _open(name: str) -> Embedder:
    try:
        return Embedder(_encoder(name))
    # The hub's client, onnxruntime and tokenizers share no narrower class of error.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise SemanticError(
            "model-unavailable",
            f"the embedding model {name} can't be loaded: {cause}. Name a local folder that holds a model "
            "(model=FOLDER, --model FOLDER), or match by words alone (model=None, --lexical)",
        ) from error


def _encoder(name: str) -> Encoder:
    if name in (DEFAULT_MODEL, _DEFAULT_REPOSITORY):
        return OnnxEncoder(_default_file("onnx/model.onnx"), _default_file("tokenizer.json"))
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith(".") or not name:
            raise FileNotFoundError("there is no such folder")
        return _transformer(name)
    # modules.json may ask for other pooling or further layers, which only sentence-transformers applies.
    if (folder / "modules.json").is_file():
        return _transformer(str(folder))
    for graph in (folder / "onnx" / "model.onnx", folder / "model.onnx"):
        if graph.is_file():
            return OnnxEncoder(graph, folder / "tokenizer.json")
    raise FileNotFoundError("the folder holds neither model.onnx with tokenizer.json, nor modules.json")


def _transformer(name_or_folder: str) -> Encoder:
    if not find_spec("sentence_transformers"):
        raise ModuleNotFoundError(f"it needs `{command_to_install('sentence-transformers')}`")
    return TransformerEncoder(name_or_folder)


def _default_file(name: str) -> Path:
    """Asks the hub only for a file that is not yet on disk. Its client draws the progress bar, on standard error."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(_DEFAULT_REPOSITORY, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(_DEFAULT_REPOSITORY, name))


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
