"""Renders results as JSON, and errors as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import Scope

from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import RejectedError

PROBLEM_TYPE = "application/problem+json"

_STATUSES = {code.value: code.http_status for code in Code}
_RETRY_SOON = {"Retry-After": "1"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY_SOON, 503: _RETRY_SOON}


class JsonResponse(JSONResponse):
    """Keeps every digit of a number."""

    def render(self, content: Json) -> bytes:
        # What `backslashreplace` writes for a lone surrogate is also JSON's escape for it.
        return write_json(content).encode(errors="backslashreplace")


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Json) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return JsonResponse(body | more, status, {**_HEADERS.get(status, {}), **(headers or {})}, PROBLEM_TYPE)


def error_response(scope: Scope, error: SemanticError | HTTPException) -> Response:
    if isinstance(error, HTTPException):
        code = Code.TOO_LARGE if error.status_code == 413 else HTTPStatus(error.status_code).phrase
        return problem(error.status_code, code.lower().replace(" ", "-"), error.detail, error.headers)
    if isinstance(error, RejectedError):
        return JsonResponse(error.verdict, 422)
    scope["error"] = error
    if error.code == Code.STORE_UNAVAILABLE:
        # Its path or host is for the log.
        return problem(503, error.code, "the store can't be used just now; try again, with the same Idempotency-Key")
    place = {name: value for name, value in (("file", error.file), ("line", error.line)) if value}
    return problem(_STATUSES.get(error.code, 400), error.code, str(error), None, **place)


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    @app.exception_handler(SemanticError)
    async def refused(request: Request, error: SemanticError | HTTPException) -> Response:
        return error_response(request.scope, error)

    @app.exception_handler(RequestValidationError)
    async def invalid_request(_request: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, each['loc']))[:100]}: {each['msg']}" for each in error.errors()[:10])
        return problem(400, Code.BAD_REQUEST, "; ".join(faults))
