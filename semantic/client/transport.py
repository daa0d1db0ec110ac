"""Requests to the service: exact JSON, problem documents as exceptions, and retries only where they are safe."""

import asyncio
import json
import random
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, cast
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter

from semantic._util.json_codec import read_decimal, write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Receipt, VerdictJson, rejected_error

Value = TypeVar("Value")

_HEADER_VALUE = re.compile("[!-~]([ -~]*[!-~])?")
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_GATEWAY_STATUSES = (502, 503, 504)
# After these the request may or may not have taken effect.
_IN_DOUBT = (Code.UNREACHABLE, Code.STORE_UNAVAILABLE, Code.DRAINING)
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2.0


def is_passing(error: SemanticError) -> bool:
    """Whether the same call may well succeed later."""
    return error.code in (*_IN_DOUBT, Code.TOO_MANY_REQUESTS, Code.INBOX_FULL)


def path_of(*segments: str) -> str:
    for segment in segments:
        # However these are encoded, they would lead to another route.
        if segment in ("", ".", ".."):
            raise SemanticError(Code.BAD_NAME, f"{segment!r} can't be a name or an id")
    return "/".join(quote(segment, safe="", errors="surrogatepass") for segment in segments)


class Transport(ABC):
    http: httpx.Client | httpx.AsyncClient

    def __init__(self, url: str, token: str | None, timeout: float, retry_for: float) -> None:
        self._timeout = timeout
        self._retry_for = retry_for
        headers = _checked({"Authorization": None if token is None else f"Bearer {token.strip()}"})
        self.http = self._open(base_url=_base_of(url), headers=headers)

    @abstractmethod
    def _open(self, **settings: Any) -> httpx.Client | httpx.AsyncClient: ...

    @abstractmethod
    async def _exchange(self, request: httpx.Request) -> httpx.Response: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    async def json(self, method: str, path: str, body: Json = None, **options: Any) -> Json:
        """The answer's JSON. `options` are those of `request`."""
        if body is not None:
            # What `backslashreplace` writes for a lone surrogate is also JSON's escape for it.
            options["content"] = write_json(body).encode(errors="backslashreplace")
        return _json_of(await self.request(method, path, **options))

    async def request(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool = False,
        query: Mapping[str, str | float | list[str] | None] | None = None,
        headers: Mapping[str, str | None] | None = None,
        wait: float = 0,
        **body: Any,
    ) -> httpx.Response:
        """A GET, or a request that is `repeatable`, is sent again even where the last try may have taken effect."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        try:
            request = self.http.build_request(
                method, path, params=given, headers=_checked(headers or {}), timeout=self._timeout + wait, **body
            )
        except (UnicodeError, httpx.InvalidURL) as error:
            raise SemanticError(Code.BAD_REQUEST, f"this can't be put in a request: {error}") from None
        request.read()
        return await self._send_until_answered(request, repeatable or method == "GET")

    async def _send_until_answered(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        deadline, pause = None, _FIRST_PAUSE_SECONDS
        while True:
            try:
                return await self._send(request)
            except SemanticError as error:
                untouched = error.code == Code.TOO_MANY_REQUESTS or isinstance(error.__cause__, _NEVER_SENT)
                deadline = deadline or time.monotonic() + self._retry_for
                left = deadline - time.monotonic()
                if left <= 0 or not (untouched or (repeatable and error.code in _IN_DOUBT)):
                    raise
            # At random, so that the clients of a service that has just come back don't all return at once.
            await self.sleep(min(left, random.uniform(pause / 2, pause)))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        try:
            response = await self._exchange(request)
        except httpx.RequestError as error:
            raise SemanticError(Code.UNREACHABLE, f"no answer from {_place_of(request)}: {error!r}") from error
        if response.is_success:
            return response
        raise _error_of(response)


class BlockingTransport(Transport):
    """None of its coroutines ever suspends."""

    http: httpx.Client

    def _open(self, **settings: Any) -> httpx.Client:
        return httpx.Client(**settings)

    async def _exchange(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class AsyncTransport(Transport):
    http: httpx.AsyncClient

    def _open(self, **settings: Any) -> httpx.AsyncClient:
        return httpx.AsyncClient(**settings)

    async def _exchange(self, request: httpx.Request) -> httpx.Response:
        return await self.http.send(request)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def _error_of(response: httpx.Response) -> SemanticError:
    if response.status_code in _GATEWAY_STATUSES and "problem+json" not in response.headers.get("content-type", ""):
        return SemanticError(
            Code.UNREACHABLE, f"a proxy in front of {_place_of(response.request)} gave {response.status_code}"
        )
    match response.status_code, _json_of(response):
        case 422, {"status": "rejected", "problems": [_, *_]} as verdict:
            return rejected_error(Receipt.from_json(cast(VerdictJson, verdict)), as_dict=False)
        case _, {"code": str(code), "detail": str(detail)}:
            return SemanticError(code, detail)
    return _bad_answer(response)


def _json_of(response: httpx.Response) -> Json:
    try:
        # Not `read_json`, whose limit on depth is for one message, and an answer wraps several.
        return None if response.status_code == 204 else json.loads(response.content, parse_float=read_decimal)
    except ValueError:
        raise _bad_answer(response) from None


def _bad_answer(response: httpx.Response) -> SemanticError:
    detail = f"{_place_of(response.request)} gave {response.status_code}, but not as the service would; check the URL"
    return SemanticError(Code.BAD_ANSWER, detail)


def _place_of(request: httpx.Request) -> str:
    return request.url.netloc.decode()


def _base_of(url: str) -> httpx.URL:
    try:
        base = httpx.URL(f"{url.rstrip('/')}/v1/")
        if base.scheme in ("http", "https") and base.host:
            return base
    except httpx.InvalidURL:
        pass
    raise SemanticError(Code.BAD_REQUEST, "the service's URL is like http://127.0.0.1:8000")


def _checked(headers: Mapping[str, str | None]) -> dict[str, str]:
    given = {name: value for name, value in headers.items() if value is not None}
    for name, value in given.items():
        if not _HEADER_VALUE.fullmatch(value):
            raise SemanticError(
                Code.BAD_REQUEST, f"the value for {name} must be printable ASCII, with no space at an end"
            )
    return given


def parse_as(kind: type[Value], answer: Json) -> Value:
    value: Value = _adapter(kind).validate_python(answer)  # type: ignore[arg-type]
    return value


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
