"""Times and logs each request, and answers for any fault of our own."""

import logging
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic.errors import Code

from .metrics import Metrics
from .responses import problem

log = logging.getLogger(__name__)

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_CLIENT_LEFT = 499


class Recorder:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), _CLIENT_LEFT

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception("internal-error")
            if status == _CLIENT_LEFT:
                await problem(500, Code.INTERNAL_ERROR, "the service failed; its log says where")(
                    scope, receive, noting
                )
        return self._record(scope, status, perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from a fixed set, never from the caller.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._metrics.time_request(method, route, status, seconds)
        changed = scope.get("admin_route") and method != "GET" and status < 400
        level = logging.ERROR if status >= 500 else logging.INFO if changed else logging.DEBUG
        if log.isEnabledFor(level):
            facts = {"method": method, "path": scope["path"][:300], "status": status, "ms": round(seconds * 1000, 1)}
            if error := scope.get("error"):
                facts |= {"code": error.code, **({"cause": str(error)} if status >= 500 else {})}
            log.log(level, "request", extra={**facts, "agent": scope.get("agent")})
