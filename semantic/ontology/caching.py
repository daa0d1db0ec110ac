"""Keeps what was read from large files in the user's cache, so that the next command need not parse them."""

import io
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from importlib.resources import files
from pathlib import Path
from time import time
from typing import Any, TypeVar

from semantic import limits
from semantic._util.cache import CacheEntry, digest_of
from semantic._util.document import Document
from semantic._util.gc_pause import collector_paused
from semantic._util.work_budget import one_request

Result = TypeVar("Result")

_HOMES_OF_VALUES = ("semantic.errors", "semantic.model.", "semantic.units.")
_is_on = ContextVar("is_caching", default=False)
_IMPORTED_AT = time()


@contextmanager
def caching() -> Iterator[None]:
    """For a command. The library leaves no copy of a caller's schema on the disk."""
    before = _is_on.set(True)
    try:
        yield
    finally:
        _is_on.reset(before)


def cached(documents: Sequence[Document], options: object, read: Callable[[], Result]) -> Result:
    """What `read` gives, which may depend only on the documents and on the `repr` of the options."""
    is_worthwhile = _is_on.get() and sum(len(each.data) for each in documents) >= limits.CACHED_FILE_BYTES
    if not is_worthwhile or (program := _program_digest()) is None:
        return read()
    described = ascii([options, [each.name for each in documents]]).encode()
    entry = CacheEntry("parsed", [program, described, *(each.data for each in documents)])
    with collector_paused():
        if content := entry.read():
            with suppress(pickle.UnpicklingError):
                kept: Result = _ModelUnpickler(io.BytesIO(content)).load()
                return kept
        with one_request() as budget:
            result = read()
        # What a pattern lacked the time for may come out otherwise on a quieter machine.
        if not budget.timed_out:
            with suppress(RecursionError):
                entry.write(pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
    return result


class _ModelUnpickler(pickle.Unpickler):
    """It imports nothing and calls no function: it only makes the model's values."""

    def find_class(self, module: str, name: str) -> Any:
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        is_value = isinstance(found, type) and (is_dataclass(found) or issubclass(found, Enum | tuple))
        if found is Fraction or (is_value and found.__module__.startswith(_HOMES_OF_VALUES)):
            return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of an ontology")


@cache
def _program_digest() -> bytes | None:
    """Of Python, each installed package's version, and our own code and tables, which change under one version too.

    None where they were changed after this process began, since it may then run other code than is on the disk.
    """
    tables = Path(str(files("semantic._data"))).rglob("*")
    own = [*Path(__file__).parents[1].rglob("*.py"), *(each for each in tables if each.suffix in (".tsv", ".txt"))]
    packages = [each for folder in sys.path for each in Path(folder).glob("*.*-info")]
    with suppress(OSError):
        parts = [sys.version.encode(), ascii(sorted(each.name for each in packages)).encode()]
        parts += (file.read_bytes() for file in sorted(own))
        if all(each.stat().st_ctime < _IMPORTED_AT for each in (*own, *packages)):
            return digest_of(parts)
    return None
