"""What the service and the proxies share to serve HTTP: who may reach them, their socket, and uvicorn."""

import os
import signal
import socket
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

import uvicorn

from semantic.errors import Code, SemanticError

from .platforms import STOP_SIGNALS

# Longer than a load balancer's usual minute, so that we never close a connection that it is about to use.
KEEP_ALIVE_SECONDS = 75


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def required_token(host: str, no_auth: bool) -> str | None:
    """The bearer token that callers must send. Off loopback there must be one, unless `no_auth`."""
    token = os.environ.get("SEMANTIC_TOKEN", "").strip() or None
    if not (token or no_auth or is_loopback(host)):
        detail = f"on {host} others can reach the service; set SEMANTIC_TOKEN, or pass --no-auth to let anyone in"
        raise SemanticError(Code.NEEDS_TOKEN, detail)
    return token


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        detail = f"can't listen on {host}, port {port}: {cause.partition(' (while')[0].lower()}; try another --port"
        raise SemanticError(Code.CANNOT_LISTEN, detail) from None
    # Connections inherit it. Without uvloop nothing else sets it, and each answer's body would wait for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def base_url(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


class HttpServer(uvicorn.Server):
    """Stops on SIGINT or SIGTERM: it calls `before_shutdown`, then gives open requests `grace_seconds` to end."""

    def __init__(
        self, app: Any, grace_seconds: int, before_shutdown: Callable[[], None] | None = None, **config: Any
    ) -> None:
        config |= {"log_config": None, "access_log": False, "ws": "none", "timeout_graceful_shutdown": grace_seconds}
        super().__init__(uvicorn.Config(app, **config))
        self._before_shutdown = before_shutdown
        # uvicorn raises the signal again once it has shut down, which would skip our clean-up and exit status 0.
        for stop in STOP_SIGNALS:
            signal.signal(stop, self.handle_exit)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._before_shutdown:
            self._before_shutdown()
        await super().shutdown(sockets)
