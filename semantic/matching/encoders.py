"""The two back ends that turn text into vectors: onnxruntime and sentence-transformers."""

import json
import os
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]

# Where sentence-transformers cuts text for MiniLM, so that both back ends agree.
_TEXT_TOKENS = 256
# Larger batches leave the processor's cache, and are slower as well as bigger.
_BATCH_TOKENS = 1024


class Encoder(Protocol):
    identity: str
    """Changes whenever the vectors would."""

    def encode(self, texts: Sequence[str]) -> Vectors: ...


class OnnxEncoder:
    """A BERT-like model whose sentence vector is the mean of its token vectors."""

    def __init__(self, graph: Path, tokenizer: Path) -> None:
        # Else the library reports each run to its maker. It reads this as it starts; a call afterwards is too late.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Spinning threads starve the service, and each other, on a busy machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = _read_tokenizer(tokenizer)
        self.identity = repr([(file.resolve(), file.stat().st_mtime_ns) for file in (graph, tokenizer)])

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [list(encoding.ids) for encoding in self._tokenizer.encode_batch(list(texts))]
        batches = list(_batches_of_one_length(tokens))
        vectors = np.concatenate([self._run([tokens[row] for row in batch]) for batch in batches])
        return vectors[np.argsort(np.concatenate(batches))]

    def _run(self, tokens: list[list[int]]) -> Vectors:
        ids = np.array(tokens, dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        token_vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return np.asarray(token_vectors.mean(axis=1), dtype=np.float32)


def _read_tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    # The file's format is the same in tokenizers 0 and 1; their methods for these settings are not.
    truncation = {"direction": "Right", "max_length": _TEXT_TOKENS, "strategy": "LongestFirst", "stride": 0}
    settings = json.loads(file.read_bytes()) | {"padding": None, "truncation": truncation}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _batches_of_one_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Row numbers, grouped so that no work is spent on padding."""
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for length, group in groupby(by_length, key=lambda row: len(tokens[row])):
        rows, size = list(group), max(1, _BATCH_TOKENS // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


class TransformerEncoder:
    """Whatever sentence-transformers can load, on a GPU where there is one."""

    def __init__(self, name_or_folder: str) -> None:
        from sentence_transformers import SentenceTransformer

        try:
            self._model = SentenceTransformer(name_or_folder, local_files_only=True)
        except (OSError, ValueError):
            self._model = SentenceTransformer(name_or_folder)
        samples = [weights.flatten()[:16].tolist() for weights in self._model.parameters()]
        self.identity = name_or_folder + blake2b(repr(samples).encode()).hexdigest()

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.asarray(self._model.encode(list(texts), show_progress_bar=False), dtype=np.float32)
