"""Assembles the proxy: its guard, its log, its own routes and its life span."""

import os
from collections.abc import Iterable
from os import PathLike

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from semantic import limits
from semantic._util.argcheck import expect, one_or_many
from semantic._util.request_recorder import RequestRecorder
from semantic.rules.value_kinds import EnvironmentRule
from semantic.translator import Pair

from ..credentials import Secrets, UpstreamHeaders
from ..guard import ProxyGuard
from ..upstream_http import web_address
from .failures import internal_error, refusal
from .links import Links
from .monitor import Monitor
from .pairing import Pairing
from .proxy import Proxy
from .recording import Recorder
from .upstream import Upstream

_OWN_PREFIX = "/_semantic"
_OWN_HEADERS = ("content-type", "content-encoding", "accept-encoding")


class ProxyApp:
    """The HTTP proxy, as an ASGI app. It serves the source's paths, and calls the target's at `url`.

    The options are those of `semantic http`. With `loopback_only` and no `token`, it answers only as localhost.
    """

    def __init__(
        self,
        pair: Pair,
        url: str,
        *,
        headers: Iterable[str] = (),
        forward_headers: Iterable[str] = (),
        token: str | None = None,
        loopback_only: bool = True,
        timeout: float = limits.HTTP_SECONDS,
        public_url: str | None = None,
        record: str | PathLike[str] | None = None,
    ) -> None:
        expect(pair, Pair, "pair must be a semantic.Pair, as load_pair returns")
        expect(url, str, "url is the receiver's address, as text")
        lines = one_or_many(headers, str, "each header is text, as NAME: VALUE")
        upstream = Upstream(url, UpstreamHeaders(lines, forward_headers, _OWN_HEADERS), timeout)
        pairing = Pairing(pair, {*upstream.headers.fixed, *upstream.headers.forwarded})
        secrets = Secrets([*upstream.secrets.values, *_from_environment(pair)])
        origin = str(web_address(public_url)).rstrip("/") if public_url else None
        monitor = Monitor(None if record is None else Recorder(record, Secrets([*secrets.values, token or ""])))
        self._proxy = Proxy(pairing, upstream, monitor, Links(pairing, upstream, token), secrets, origin)
        self._monitor, self.upstream = monitor, upstream
        self.operations = sorted(route.concept.name for route in pairing.crossings)
        self.warnings = pairing.translator.warnings
        if not self.operations:
            names = pair.source.name, pair.target.name
            self.warnings.append(f"no operation of {names[0]} is paired with one of {names[1]}, so nothing passes")
        taken = {route.operation.path for route in pairing.crossings if route.operation.method == "GET"}
        self._health, self._metrics = ({path, _OWN_PREFIX + path} - taken for path in ("/healthz", "/metrics"))
        guard = ProxyGuard(
            self._route,
            token=token,
            loopback_only=loopback_only,
            body_bytes=limits.HTTP_BYTES,
            open_paths=self._health,
            refusal=refusal,
        )
        self._guarded = RequestRecorder(guard, monitor.record_request, internal_error())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._guarded(scope, receive, send)
        elif scope["type"] == "lifespan":
            await receive()
            await send({"type": "lifespan.startup.complete"})
            await receive()
            await self.upstream.transport.aclose()
            if self._monitor.recorder:
                self._monitor.recorder.close()
            await send({"type": "lifespan.shutdown.complete"})

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp = self._proxy
        if scope["path"] in self._health and scope["method"] in ("GET", "HEAD"):
            app = JSONResponse({"status": "ok"})
        elif scope["path"] in self._metrics and scope["method"] == "GET":
            app = Response(self._monitor.metrics.render(), media_type=CONTENT_TYPE_LATEST)
        await app(scope, receive, send)


def _from_environment(pair: Pair) -> list[str]:
    """What the rules for calls send to the receiver from the environment."""
    rules = (rule for entry in (pair.rules.entries if pair.rules else ()) for rule in entry.rules)
    return [os.environ.get(rule.env, "") for rule in rules if isinstance(rule, EnvironmentRule)]
