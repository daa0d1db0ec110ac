"""The headers that cross from one JetStream message to the next."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime

from nats.aio.msg import Msg

_TTL = "Nats-TTL"
_DURATION_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?)(h|ms|m|s|$)")
_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001}


def carried_headers(message: Msg, passes: Callable[[str], bool]) -> dict[str, str]:
    """Those that begin with `Nats-` command the server, which would drop a repeated id, or purge a subject."""
    headers = {}
    for name, value in (message.headers or {}).items():
        if name == _TTL:
            headers[name] = remaining_ttl(value, (datetime.now(UTC) - message.metadata.timestamp).total_seconds())
        elif name.lower().startswith("nats-"):
            headers[f"Original-{name}"] = value
        elif passes(name):
            headers[name] = value
    return headers


def without_expiry(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name != _TTL}


def remaining_ttl(ttl: str, age: float) -> str:
    """In seconds, of which the server takes no fewer than one.

    >>> remaining_ttl("1m30s", 20.5), remaining_ttl("5", 9), remaining_ttl("never", 9)
    ('70', '1', 'never')
    """
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _DURATION_PART.findall(ttl))
    if not seconds or _DURATION_PART.sub("", ttl):
        return ttl
    return str(max(math.ceil(seconds - max(age, 0)), 1))


def size_of(headers: dict[str, str]) -> int:
    """As they are sent, with the line that opens them."""
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return len(f"NATS/1.0\r\n{lines}\r\n".encode()) if headers else 0
