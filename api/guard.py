"""Checks a request's token, host, origin, rate and size before its body is read."""

from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic import limits
from semantic._util.http_server import is_loopback
from semantic.errors import Code, SemanticError
from semantic.service.registry.agents import TOKEN_PREFIX

from .dependencies import AppState
from .rendering import error_response

_READS = frozenset({"GET", "HEAD", "OPTIONS"})
# All else is health, the docs and the review page's files, which hold no data.
_GUARDED = ("/v1/", "/metrics")
_UPLOADS = ("/v1/ontologies", "/v1/alignments")
_AGENT_TOKEN = TOKEN_PREFIX.encode()
_HOSTS_KEPT = 100


class Guard:
    def __init__(self, app: ASGIApp, state: AppState, token: str | None, loopback_only: bool) -> None:
        self._app = app
        self._state = state
        self._token = token.encode() if token else None
        self._checks_host = loopback_only and not token
        self._good_hosts: set[bytes] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["service"] = self._state
        if b"%" in (raw_path := scope.get("raw_path", b"")):
            scope["path"] = raw_path.decode("latin-1")
        headers = dict(scope["headers"])
        try:
            if self._token is None:
                self._check_browser(scope, headers)
            if scope["path"].startswith(_GUARDED):
                scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
                scope["secret"] = secret.strip() if scheme.lower() == b"bearer" else b""
                scope["agent"] = await self._authenticate(scope["secret"])
                self._state.rates.spend(scope)
            receive = _bounded(receive, headers, _body_limit(scope))
        except SemanticError as error:
            return await error_response(scope, error)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_browser(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        """Without a token, only the host and origin checks keep out other sites' pages in the user's browser."""
        host = headers.get(b"host", b"")
        if self._checks_host and host not in self._good_hosts:
            if not is_loopback(_hostname(host)):
                raise SemanticError(Code.FORBIDDEN, "without SEMANTIC_TOKEN, this service answers only as localhost")
            if len(self._good_hosts) < _HOSTS_KEPT:
                self._good_hosts.add(host)
        if scope["method"] not in _READS:
            origin = headers.get(b"origin")
            if (origin and origin.partition(b"://")[2] != host) or headers.get(b"sec-fetch-site") == b"cross-site":
                raise SemanticError(Code.FORBIDDEN, "a page from another origin may not write to this service")

    async def _authenticate(self, secret: bytes) -> str | None:
        if self._token and compare_digest(secret, self._token):
            return None
        if secret.startswith(_AGENT_TOKEN):
            if agent := await self._state.async_hub.agent_with(secret):
                return agent
            raise SemanticError(Code.UNAUTHENTICATED, "this token is unknown, or has been revoked")
        if self._token:
            raise SemanticError(
                Code.UNAUTHENTICATED, "send the admin's or an agent's token, as Authorization: Bearer TOKEN"
            )
        return None


def _hostname(host: bytes) -> str:
    try:
        return "" if b"@" in host else urlsplit(f"//{host.decode('latin-1')}").hostname or ""
    except ValueError:
        return ""


def _body_limit(scope: Scope) -> int:
    if scope["method"] == "PUT" and scope["path"].startswith(_UPLOADS):
        return limits.FILE_BYTES
    return limits.BATCH_BYTES if scope["path"] == "/v1/messages/batch" else limits.MESSAGE_BYTES


def _bounded(receive: Receive, headers: dict[bytes, bytes], limit: int) -> Receive:
    if int(headers.get(b"content-length", 0)) > limit:
        raise SemanticError(Code.TOO_LARGE, _too_large(limit))
    if b"transfer-encoding" not in headers:
        return receive
    left = limit

    async def counting() -> Message:
        nonlocal left
        message = await receive()
        if (left := left - len(message.get("body", b""))) < 0:
            # The one kind of error that FastAPI lets through while it reads a body.
            raise HTTPException(413, _too_large(limit))
        return message

    return counting


def _too_large(limit: int) -> str:
    return f"this body may hold at most {limit >> 20} MiB"
