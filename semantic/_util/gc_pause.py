"""Keeps Python's cycle collector out of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_CONTAINERS_OF_A_START = 300_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Large ontologies make millions of containers and no garbage, and collecting can double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def defer_first_collection() -> None:
    """Importing makes no garbage either. After that one collection, the collector runs as often as before."""
    usual = gc.get_threshold()

    def restore(_phase: str, _info: dict[str, int]) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(restore)

    if usual[0] != _CONTAINERS_OF_A_START:
        gc.set_threshold(_CONTAINERS_OF_A_START)
        gc.callbacks.append(restore)
