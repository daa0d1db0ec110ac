"""What the sessions with the two kinds of broker have in common."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass

from semantic import limits

from .broker import Broker
from .router import Router

POLL_SECONDS = 0.2
"""How soon an idle session notices that it should stop."""


@dataclass(frozen=True, slots=True)
class Settings:
    broker: Broker
    router: Router
    group: str | None = None
    name: str | None = None
    """Tells the copies of a group apart."""
    mqtt_version: str = "5"
    max_bytes: int = limits.MESSAGE_BYTES

    @property
    def session_id(self) -> str:
        """The same for the same command, so that it resumes. Every MQTT broker takes 23 letters and digits."""
        topics = self.router.topics
        identity = json.dumps([topics.read, topics.write, self.group, self.name])
        return f"semantic{hashlib.sha256(identity.encode()).hexdigest()[:14]}"


@dataclass(frozen=True, slots=True)
class Lifecycle:
    """A session relays until `is_stopping`, and then finishes the messages in hand.

    It raises `OSError` where the connection fails, and `SemanticError` where the broker is not set up for it.
    """

    on_ready: Callable[[], None]
    is_stopping: Callable[[], bool]
