"""The outermost middleware of the service and of the HTTP proxy."""

import logging
from collections.abc import Awaitable, Callable
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic.errors import Code

log = logging.getLogger(__name__)

_CLIENT_LEFT = 499


class RequestRecorder:
    """Gives `record` each request's scope, status and seconds. `failure` answers after an unexpected exception."""

    def __init__(self, app: ASGIApp, record: Callable[[Scope, int, float], None], failure: ASGIApp) -> None:
        self._app = app
        self._record = record
        self._failure = failure

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), _CLIENT_LEFT

        def noting(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        try:
            await self._app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception(Code.INTERNAL_ERROR)
            if status == _CLIENT_LEFT:
                await self._failure(scope, receive, noting)
        return self._record(scope, status, perf_counter() - started)
