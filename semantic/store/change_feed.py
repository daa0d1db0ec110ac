"""Tells this process what has changed in the store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock

# Replicas of different releases exchange this topic, so its value is fixed.
REGISTRY = "catalogue"


class ChangeFeed:
    """A signal only tells a listener to read again, so a needless one does no harm. Listeners must not block."""

    def __init__(self) -> None:
        self._listeners: dict[str, set[Callable[[], object]]] = {}
        self._lock = Lock()
        self.registry_changes = 0
        self._told_up_to = 0
        """The serial up to which this process has heard of all traffic."""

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
                if topic == REGISTRY:
                    self.registry_changes += 1
                for listener in self._listeners.get(topic, ()):
                    listener()

    def send_own(self, topics: Iterable[str], serials: range) -> None:
        """After a commit of this process, which used these serials."""
        if self._told_up_to == serials.start:
            self._told_up_to = serials.stop
        self.send(topics)

    def catch_up(self, serial: int) -> None:
        """Wakes every listener if another process has written, since its topics are unknown."""
        if serial > self._told_up_to:
            self._told_up_to = serial
            self.wake_all()

    def wake_all(self) -> None:
        with self._lock:
            topics = list(self._listeners)
        self.send(topics)
