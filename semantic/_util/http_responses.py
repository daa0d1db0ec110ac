"""JSON responses, and errors as RFC 9457 problem documents, for the service and the proxies."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.responses import JSONResponse, Response

from .json_codec import write_json

PROBLEM_TYPE = "application/problem+json"

_RETRY_SOON = {"Retry-After": "1"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY_SOON, 503: _RETRY_SOON}


class JsonResponse(JSONResponse):
    """Keeps every digit of a number."""

    def render(self, content: Any) -> bytes:
        return encode_json(write_json(content))


def encode_json(text: str) -> bytes:
    # What `backslashreplace` writes for a lone surrogate is also JSON's escape for it.
    return text.encode(errors="backslashreplace")


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return JsonResponse(body | more, status, {**_HEADERS.get(status, {}), **(headers or {})}, PROBLEM_TYPE)
