"""Runs the app on uvicorn until it is told to stop."""

import logging
import shlex
import signal
import socket
from typing import Any

import uvicorn

from semantic.errors import Code, SemanticError
from semantic.service import AsyncHub, Hub

from .app import create_app
from .guard import is_loopback
from .observability import log_to_standard_error

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20
# Longer than a load balancer's usual minute, so that we never close a connection that it is about to use.
_KEEP_ALIVE_SECONDS = 75


class _DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, async_hub: AsyncHub) -> None:
        super().__init__(config)
        self._hub = async_hub

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("draining")
        self._hub.drain()
        await super().shutdown(sockets)


def check_exposure(host: str, token: str | None, no_auth: bool) -> None:
    if not (token or no_auth or is_loopback(host)):
        detail = f"on {host} others can reach the service; set SEMANTIC_TOKEN, or pass --no-auth to let anyone in"
        raise SemanticError(Code.NEEDS_TOKEN, detail)


def serve(hub: Hub, host: str, port: int, *, access_log: bool, **settings: Any) -> None:
    """`settings` are `create_app`'s."""
    listener = listen(host, port)
    log_to_standard_error(access_log)
    app = create_app(hub, loopback_only=is_loopback(host), **settings)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _DrainingServer(config, app.state.service.async_hub)
    # uvicorn raises the signal again once it has shut down, and a clean stop should end with status 0.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    with listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("serving", extra={"url": url, "docs": f"{url}/docs", "token": bool(settings.get("token"))})
        _name_stopped_pairs(hub)
        server.run([listener])
    log.info("stopped")


def _name_stopped_pairs(hub: Hub) -> None:
    for stored, count in hub.alignments.demoted():
        command = shlex.join(["semantic", "review", stored.source, stored.target, "--likely"])
        cause = f"an earlier release accepted {count:,} of its mappings without review, and they now wait"
        pair = {"source": stored.source, "target": stored.target}
        log.warning("pair-needs-review", extra={**pair, "cause": cause, "command": command})


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        detail = f"can't listen on {host}, port {port}: {cause.partition(' (while')[0].lower()}; try another --port"
        raise SemanticError(Code.CANNOT_LISTEN, detail) from None
