"""Writes large answers and streams in slices, so that readers who stall hold little memory, and not for long."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic.errors import Code, SemanticError

from .rate_limiter import caller_key
from .rendering import error_response

log = logging.getLogger(__name__)

_SLICE_BYTES = 64 * 2**10
_STALLED_AFTER_SECONDS = 1


@dataclass(slots=True, eq=False)
class _Unsent:
    """A body that is held until its reader has taken the last of it."""

    size: int
    timeout: asyncio.Timeout

    def stalled_for(self, now: float) -> float:
        deadline = self.timeout.when()
        return 0 if deadline is None else now - deadline + limits.READER_SECONDS


class Outflow:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._unsent: defaultdict[Hashable, set[_Unsent]] = defaultdict(set)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if "caller" not in scope:
            return await self._app(scope, receive, send)
        caller = caller_key(scope)
        # The answer to a write can't be refused afterwards, so a caller that is past its share makes none.
        if not self._make_room(caller, 0):
            return await _refusal(scope, receive, send)
        held: list[Message] = []

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                return held.append(message)
            size = len(message.get("body", b""))
            if size <= _SLICE_BYTES and not message.get("more_body"):
                if held:
                    await send(held.pop())
                return await send(message)
            if size > _SLICE_BYTES and scope["method"] == "GET" and not self._make_room(caller, size):
                await (_refusal(scope, receive, send) if held else send({"type": "http.response.body"}))
                raise ClientDisconnect
            return await self._write(caller, held.pop() if held else None, message, send)

        return await self._app(scope, receive, sending)

    async def _write(self, caller: Hashable, start: Message | None, message: Message, send: Send) -> None:
        body, has_more, now = message["body"], message.get("more_body", False), asyncio.get_running_loop().time
        unsent = _Unsent(len(body), asyncio.timeout(limits.READER_SECONDS))
        self._unsent[caller].add(unsent)
        try:
            async with unsent.timeout:
                if start:
                    await send(start)
                for at in range(0, len(body), _SLICE_BYTES):
                    end = at + _SLICE_BYTES
                    await send({**message, "body": body[at:end], "more_body": has_more or end < len(body)})
                    unsent.timeout.reschedule(now() + limits.READER_SECONDS)
        except TimeoutError:
            log.warning("reader-stalled", extra={"bytes": len(body)})
            raise ClientDisconnect from None
        finally:
            self._forget(caller, unsent)

    def _make_room(self, caller: Hashable, size: int) -> bool:
        """Cuts off the caller's stalled readers if need be, the longest stalled first. Returns whether it fits."""
        if caller not in self._unsent:
            return True
        excess = size + sum(each.size for each in self._unsent[caller]) - limits.UNSENT_BYTES
        if excess > 0:
            now = asyncio.get_running_loop().time()
            for each in sorted(self._unsent[caller], key=lambda each: -each.stalled_for(now)):
                if excess > 0 and each.stalled_for(now) >= _STALLED_AFTER_SECONDS:
                    excess -= each.size
                    self._forget(caller, each)
                    if not each.timeout.expired():
                        each.timeout.reschedule(now)
        return excess <= 0

    def _forget(self, caller: Hashable, unsent: _Unsent) -> None:
        self._unsent[caller].discard(unsent)
        if not self._unsent[caller]:
            del self._unsent[caller]


async def _refusal(scope: Scope, receive: Receive, send: Send) -> None:
    detail = f"a caller may have {limits.UNSENT_BYTES >> 20} MiB of answers on their way; read those first"
    await error_response(scope, SemanticError(Code.TOO_MANY_REQUESTS, detail))(scope, receive, send)
