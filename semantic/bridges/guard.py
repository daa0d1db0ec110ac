"""Who may call a proxy: checks a request's token, host, origin, size and pace before the proxy sees it."""

import asyncio
from base64 import b64decode
from collections.abc import Callable, Collection
from contextlib import suppress
from hmac import compare_digest

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic._util.http_access import bounded, check_host, is_cross_origin, names_loopback
from semantic._util.http_responses import problem
from semantic.errors import Code, SemanticError


def _as_problem(status: int, code: str, detail: str) -> ASGIApp:
    return problem(status, code, detail)


class ProxyGuard:
    """Wraps a proxy's app. The app never sees a header that holds `token`, so it can't be forwarded.

    `loopback_only` says that the proxy listens on loopback. A GET of one of `open_paths` needs no token.
    `refusal` words an answer from its status, code and detail.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        token: str | None,
        loopback_only: bool,
        body_bytes: int,
        open_paths: Collection[str] = (),
        refusal: Callable[[int, str, str], ASGIApp] = _as_problem,
    ) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._checks_host = loopback_only and not token
        self._body_bytes = body_bytes
        self._open_paths = open_paths
        self._refusal = refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        try:
            self._check_browser(headers)
            if self._token:
                self._take_token(scope, self._token)
            receive = await _read_body(bounded(receive, headers, self._body_bytes))
        except SemanticError as error:
            refusal = Code(error.code).http_status, error.code, error.detail
        except HTTPException as error:
            refusal = error.status_code, Code.TOO_LARGE, error.detail
        except TimeoutError:
            refusal = 408, Code.BAD_REQUEST, f"the body did not arrive within {limits.PROXY_BODY_SECONDS} s"
        else:
            return await self._app(scope, receive, send)
        return await self._refusal(*refusal)(scope, receive, send)

    def _check_browser(self, headers: dict[bytes, bytes]) -> None:
        """A proxy calls with the user's credentials, so even a page's GET, as for an image, is refused."""
        if self._checks_host:
            check_host(headers)
        site = headers.get(b"sec-fetch-site", b"none")
        # Off loopback, an origin that equals the host may be a page's own name, made to lead here.
        is_rebound = (b"origin" in headers or site != b"none") and not names_loopback(headers.get(b"host", b""))
        # Over plain HTTP, a browser marks a GET to another machine by its referrer alone.
        is_referred = b"referer" in headers and not self._token
        if is_cross_origin(headers) or site == b"same-site" or is_rebound or is_referred:
            raise SemanticError(Code.FORBIDDEN, "a web page may not call this proxy")

    def _take_token(self, scope: Scope, token: bytes) -> None:
        others = [(name, value) for name, value in scope["headers"] if not _holds(name, value, token)]
        is_open = scope["method"] in ("GET", "HEAD") and scope["path"] in self._open_paths
        if len(others) == len(scope["headers"]) and not is_open:
            detail = "send SEMANTIC_TOKEN as Authorization: Bearer TOKEN, or as Semantic-Token: TOKEN"
            raise SemanticError(Code.UNAUTHENTICATED, detail)
        scope["token_headers"] = [pair[0].decode("latin-1") for pair in scope["headers"] if pair not in others]
        scope["headers"] = others


def _holds(name: bytes, value: bytes, token: bytes) -> bool:
    """An SDK sends the token wherever it sends its vendor's key: after a scheme, in Basic, or in a header by itself."""
    if name != b"authorization":
        return compare_digest(value, token)
    scheme, _, rest = value.partition(b" ")
    offered = [rest.strip()] if scheme.lower() in (b"bearer", b"token") else []
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            offered = b64decode(rest).split(b":", 1)
    return any(compare_digest(each, token) for each in offered)


async def _read_body(receive: Receive) -> Receive:
    """Reads the whole body now, so that no app begins on a request that turns out too large or too slow."""
    chunks = []
    async with asyncio.timeout(limits.PROXY_BODY_SECONDS):
        while True:
            message = await receive()
            chunks.append(message.get("body", b""))
            if not message.get("more_body"):
                break
    waiting = [{**message, "body": b"".join(chunks)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
