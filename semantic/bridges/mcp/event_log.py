"""The latest events of each HTTP session, with which its client resumes a stream that broke."""

from collections import deque
from contextvars import ContextVar
from itertools import count
from typing import NamedTuple

from mcp.server.streamable_http import EventCallback, EventMessage, EventStore
from mcp_types import JSONRPCMessage

from semantic import limits

_OVERHEAD_BYTES = 1000


class _Event(NamedTuple):
    id: str
    stream: str
    message: JSONRPCMessage | None
    size: int


class EventLog:
    """One session's. It always keeps the last event, however large."""

    def __init__(self) -> None:
        self._events: deque[_Event] = deque()
        self._ids, self._size = count(1), 0

    def add(self, stream: str, message: JSONRPCMessage | None) -> str:
        size = _OVERHEAD_BYTES + (len(message.model_dump_json()) if message else 0)
        # An id names its stream, so that it can be resumed after the event itself is forgotten.
        event = _Event(f"{next(self._ids)}-{stream.encode().hex()}", stream, message, size)
        self._events.append(event)
        self._size += size
        while self._size > limits.MCP_REPLAY_BYTES and len(self._events) > 1:
            self._size -= self._events.popleft().size
        return event.id

    def after(self, event_id: str) -> list[EventMessage]:
        number, stream = read_event_id(event_id)
        later = (each for each in self._events if each.stream == stream and read_event_id(each.id)[0] > number)
        return [EventMessage(each.message, each.id) for each in later if each.message]


def read_event_id(event_id: str) -> tuple[int, str | None]:
    """Its number and its stream, or no stream if it is none of ours."""
    number, _, stream = event_id.partition("-")
    try:
        return int(number), bytes.fromhex(stream).decode() or None
    except ValueError:
        return 0, None


session_events: ContextVar[EventLog] = ContextVar("session_events")
"""Set for each request. The task that the SDK starts for a session inherits it from the first."""


class SessionEventStore(EventStore):
    """The SDK gives all sessions one store, and names streams by request ids, which clients have in common."""

    async def store_event(self, stream_id: str, message: JSONRPCMessage | None) -> str:
        return session_events.get().add(stream_id, message)

    async def replay_events_after(self, last_event_id: str, send_callback: EventCallback) -> str | None:
        log, latest = session_events.get(), last_event_id
        while events := log.after(latest):  # More may come while these are sent.
            for event in events:
                await send_callback(event)
                latest = event.event_id or latest
        return read_event_id(last_event_id)[1]
