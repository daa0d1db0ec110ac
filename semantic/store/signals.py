"""Tells this process what has changed in the store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock

CATALOGUE = "catalogue"


class Signals:
    """A signal says only "look again", so a needless one does no harm. Listeners must not block."""

    def __init__(self) -> None:
        self._listeners: dict[str, set[Callable[[], object]]] = {}
        self._lock = Lock()
        self.catalogue_changes = 0

    @contextmanager
    def listening(self, topic: str, listener: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._listeners.setdefault(topic, set()).add(listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[topic].discard(listener)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def send(self, topics: Iterable[str]) -> None:
        with self._lock:
            for topic in topics:
                if topic == CATALOGUE:
                    self.catalogue_changes += 1
                for listener in self._listeners.get(topic, ()):
                    listener()

    def wake_all(self) -> None:
        with self._lock:
            topics = list(self._listeners)
        self.send(topics)
