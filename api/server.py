"""Runs the app on uvicorn until it is told to stop."""

import logging
from typing import Any

from semantic._util.gc_pause import settle_for_serving
from semantic._util.http_server import KEEP_ALIVE_SECONDS, HttpServer, base_url, is_loopback, listen
from semantic._util.json_logs import log_to_standard_error
from semantic._util.phrases import command_line
from semantic.service import Hub

from .app import create_app

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20


def serve(hub: Hub, host: str, port: int, *, access_log: bool, **settings: Any) -> None:
    """`settings` are `create_app`'s."""
    listener = listen(host, port)
    log_to_standard_error(access_log)
    app = create_app(hub, loopback_only=is_loopback(host), **settings)

    def drain() -> None:
        log.info("draining")
        app.state.service.async_hub.drain()

    server = HttpServer(
        app, _GRACE_SECONDS, drain, server_header=False, proxy_headers=False, timeout_keep_alive=KEEP_ALIVE_SECONDS
    )
    with listener:
        url = base_url(host, listener)
        log.info("serving", extra={"url": url, "docs": f"{url}/docs", "token": bool(settings.get("token"))})
        _name_stopped_pairs(hub)
        settle_for_serving()
        server.run([listener])
    log.info("stopped")


def _name_stopped_pairs(hub: Hub) -> None:
    for stored, count in hub.alignments.demoted():
        command = command_line("review", stored.source, stored.target, "--likely")
        cause = f"an earlier release accepted {count:,} of its mappings without review, and they now wait"
        pair = {"source": stored.source, "target": stored.target}
        log.warning("pair-needs-review", extra={**pair, "cause": cause, "command": command})
