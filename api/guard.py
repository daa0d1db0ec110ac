"""Checks a request's token, role, host, origin, rate and size before its body is read."""

from hmac import compare_digest

from starlette.types import ASGIApp, Receive, Scope, Send

from semantic import limits
from semantic._util.http_access import bearer_secret, bounded, check_host, is_cross_origin
from semantic.errors import Code, SemanticError
from semantic.responses import Caller
from semantic.service.registry.agents import TOKEN_PREFIX

from .access import ADMIN, authorize
from .dependencies import AppState
from .rendering import error_response

_READS = frozenset({"GET", "HEAD", "OPTIONS"})
# All else is health, the docs and the review page's files, which hold no data.
_GUARDED = ("/v1/", "/metrics")
_UPLOADS = ("/v1/ontologies", "/v1/alignments", "/v1/pair-folders")
_STORED_TOKEN = TOKEN_PREFIX.encode()


class Guard:
    def __init__(self, app: ASGIApp, state: AppState, token: str | None, loopback_only: bool) -> None:
        self._app = app
        self._state = state
        self._token = token.encode() if token else None
        self._checks_host = loopback_only and not token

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
                scope["secret"] = bearer_secret(headers)
                caller = scope["caller"] = await self._authenticate(scope["secret"])
                scope["agent"] = caller.name if caller.role == "agent" else None
                self._state.rates.spend(scope)
                authorize(caller, scope["method"], scope["path"])
            receive = bounded(receive, headers, _body_limit(scope))
        except SemanticError as error:
            return await error_response(scope, error)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_browser(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        """Without a token, only the host and origin checks keep out other sites' pages in the user's browser."""
        if self._checks_host:
            check_host(headers)
        if scope["method"] not in _READS and is_cross_origin(headers):
            raise SemanticError(Code.FORBIDDEN, "a page from another origin may not write to this service")

    async def _authenticate(self, secret: bytes) -> Caller:
        if self._token and compare_digest(secret, self._token):
            return ADMIN
        if secret.startswith(_STORED_TOKEN):
            if holder := await self._state.async_hub.holder_of(secret):
                return holder
            raise SemanticError(Code.UNAUTHENTICATED, "this token is unknown, has expired or has been revoked")
        if self._token:
            raise SemanticError(Code.UNAUTHENTICATED, "send your token, as Authorization: Bearer TOKEN")
        return ADMIN


def _body_limit(scope: Scope) -> int:
    if scope["method"] == "PUT" and scope["path"].startswith(_UPLOADS):
        return limits.FILE_BYTES
    is_proposal = scope["path"].startswith("/v1/alignments/") and scope["path"].endswith("/impact")
    return limits.BATCH_BYTES if is_proposal or scope["path"] == "/v1/messages/batch" else limits.MESSAGE_BYTES
