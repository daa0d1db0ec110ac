"""Files that keep what can be worked out again. A cache that can't be used costs time, and never a result."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from semantic import limits

_ENTRY = re.compile(r"[a-z]+-[0-9a-f]{64}(\.\w+)?")
"""With an ending, it is a draft."""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SEMANTIC_CACHE") or user_cache_path("semantic-interop"))


def digest_of(parts: Iterable[bytes]) -> bytes:
    return sha256(b"".join(sha256(part).digest() for part in parts)).digest()


class CacheEntry:
    """`inputs` are all that its content depends on."""

    def __init__(self, kind: str, inputs: Iterable[bytes]) -> None:
        self._key = digest_of(inputs)
        self._file = cache_folder() / f"{kind}-{self._key.hex()}"

    def read(self) -> bytes | None:
        """None unless the file is whole, was written for these inputs, and can only have come from this user."""
        with suppress(OSError):
            if not self._file.is_file():
                return None
            with self._file.open("rb") as file:
                if not _is_own(os.fstat(file.fileno())):
                    return None
                checksum, content = file.read(len(self._key)), file.read(limits.CACHE_BYTES)
            if checksum == digest_of([self._key, content]):
                with suppress(OSError):
                    self._file.touch()
                return content
        return None

    def write(self, content: bytes) -> None:
        """Others may be writing the same entry. Each replaces it whole."""
        from tempfile import mkstemp

        if len(content) > limits.CACHE_BYTES // 2:
            return
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            descriptor, draft = mkstemp(prefix=f"{self._file.name}.", dir=self._file.parent)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.writelines([digest_of([self._key, content]), content])
                Path(draft).replace(self._file)
            finally:
                Path(draft).unlink(missing_ok=True)
            _trim(self._file.parent)


def _is_own(file: os.stat_result) -> bool:
    """Windows has no such owners and modes. There, the default folder is private."""
    return not hasattr(os, "geteuid") or (file.st_uid == os.geteuid() and not file.st_mode & 0o022)


def _trim(folder: Path) -> None:
    """Deletes the entries that were used longest ago, until the rest fit the limit."""
    entries = []
    for file in folder.iterdir():
        with suppress(OSError):
            if _ENTRY.fullmatch(file.name) and _is_own(status := file.lstat()):
                entries.append((status.st_mtime_ns, status.st_size, file))
    total = 0
    for _, size, file in sorted(entries, reverse=True):
        total += size
        if total > limits.CACHE_BYTES:
            with suppress(OSError):
                file.unlink()
