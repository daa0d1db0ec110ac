"""Reads the agent's HTTP answers before the SDK does, and gives the caller what the SDK would lose of them.

The SDK knows only A2A's own error codes. It drops an error's data, its HTTP status and its challenge.
"""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

import httpx
from a2a.utils.errors import InternalError, InvalidAgentResponseError
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic.model import Json

from ..credentials import Secrets

_KEPT_HEADERS = ("a2a-extensions", "x-a2a-extensions", "retry-after", "www-authenticate")
_END_OF_EVENT = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_DATA_LINE = re.compile(rb"^data: ?([^\r\n]*)", re.MULTILINE)


@dataclass(slots=True)
class _Kept:
    """Of the agent's latest answer to one caller's request."""

    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    status: int = 200
    error: Json = None
    """A JSON-RPC error object."""
    refusal: Response | None = None
    """An HTTP error that is no A2A error."""


_kept: ContextVar[_Kept] = ContextVar("kept")


class AnswerReader:
    """A response hook for httpx. It bounds each answer or event, hides secrets in it, and raises the agent's errors."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets

    async def __call__(self, response: httpx.Response) -> None:
        kept, chunks = _kept.get(), response.aiter_bytes
        headers = ((name, value) for name, value in response.headers.raw if name.decode().lower() in _KEPT_HEADERS)
        kept.headers = [(name.lower(), self._secrets.redact_bytes(value)) for name, value in headers]
        is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")

        async def checked(chunk_size: int | None = None) -> AsyncIterator[bytes]:
            async for unit in _units(chunks(chunk_size), is_stream):
                data = self._secrets.redact_bytes(unit)
                if error := _error_in(b"\n".join(_DATA_LINE.findall(data)) if is_stream else data):
                    kept.error, kept.status = error, response.status_code
                    raise InternalError(f"The upstream agent answered with an error: {error.get('message')}")
                yield data

        response.aiter_bytes = checked  # type: ignore[method-assign]


def keep_refusal(response: httpx.Response) -> None:
    """The caller gets this HTTP error as it is."""
    _kept.get().refusal = Response(
        response.content, response.status_code, media_type=response.headers.get("content-type")
    )


async def _units(chunks: AsyncIterator[bytes], is_stream: bool) -> AsyncIterator[bytes]:
    """A stream's events, or else the whole body."""
    waiting = bytearray()
    async for chunk in chunks:
        searched = max(len(waiting) - 3, 0)
        waiting += chunk
        while is_stream and (end := _END_OF_EVENT.search(waiting, searched)):
            _check_size(end.end())
            yield bytes(waiting[: end.end()])
            del waiting[: end.end()]
            searched = 0
        _check_size(len(waiting))
    yield bytes(waiting)


def _check_size(size: int) -> None:
    if size > limits.A2A_ANSWER_BYTES:
        most = limits.A2A_ANSWER_BYTES >> 20
        raise InvalidAgentResponseError(f"The upstream agent has acted, but its answer is larger than {most} MiB")


def _error_in(data: bytes) -> Json:
    if b'"error"' in data:
        with suppress(ValueError, RecursionError):
            message = json.loads(data)
            if isinstance(message, dict) and "jsonrpc" in message and isinstance(message.get("error"), dict):
                return message["error"]
    return None


class KeepAgentErrors:
    """ASGI middleware. It puts the agent's own error in the place of the one that the SDK writes."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        kept = _Kept()
        start: Message | None = None
        is_replaced = False

        async def rewrite(message: Message) -> None:
            nonlocal start, is_replaced
            if message["type"] == "http.response.start":  # It waits for the first event, which may be the error.
                start = message
            elif start and (replacement := _replacement(kept, message["body"])):
                start, is_replaced = None, True
                replacement.raw_headers += kept.headers
                await replacement(scope, receive, send)
            elif not is_replaced:
                if start:
                    first, start = start, None
                    await send({**first, "headers": [*first["headers"], *kept.headers]})
                await send(_with_error_event(message, kept.error) if kept.error else message)

        token = _kept.set(kept)
        try:
            return await self._app(scope, receive, rewrite)
        finally:
            _kept.reset(token)


def _replacement(kept: _Kept, body: bytes) -> Response | None:
    """A whole answer, where the SDK's begins with an error."""
    if kept.refusal:
        return kept.refusal
    event = _DATA_LINE.search(body)
    if not kept.error or (event and kept.status == 200):
        return None
    return Response(_with_error(event[1] if event else body, kept.error), kept.status, media_type="application/json")


def _with_error_event(message: Message, error: Json) -> Message:
    return {**message, "body": _DATA_LINE.sub(lambda line: b"data: " + _with_error(line[1], error), message["body"])}


def _with_error(data: bytes, error: Json) -> bytes:
    return json.dumps(json.loads(data) | {"error": error}).encode() if _error_in(data) else data
