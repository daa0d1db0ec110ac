"""Keeps Python's cycle collector out of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_CONTAINERS_OF_A_START = 300_000
# Together they bring a full collection about as often as Python's own (700, 10, 10).
_THRESHOLDS_OF_A_SERVER = 10_000, 2, 2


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


def settle_for_serving() -> None:
    """Takes what the start has made out of every later collection, and lets the requests in flight cause none."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_THRESHOLDS_OF_A_SERVER)
