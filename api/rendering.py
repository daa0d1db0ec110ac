"""Renders the service's errors as problem documents, and its rejections as verdicts."""

from http import HTTPStatus
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import Scope

from semantic._util.http_responses import JsonResponse, problem
from semantic.errors import Code, SemanticError
from semantic.responses import RejectedError, VerdictJson
from semantic.service.constants import without_constants

_STATUSES = {code.value: code.http_status for code in Code}


def error_response(scope: Scope, error: SemanticError | HTTPException) -> Response:
    if isinstance(error, HTTPException):
        code = Code.TOO_LARGE if error.status_code == 413 else HTTPStatus(error.status_code).phrase
        return problem(error.status_code, code.lower().replace(" ", "-"), error.detail, error.headers)
    if isinstance(error, RejectedError):
        verdict = cast(VerdictJson, error.verdict)
        return JsonResponse(without_constants(verdict) if scope.get("agent") else verdict, 422)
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

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, error: Exception) -> Response:
        """Left to `RequestRecorder`. Without a handler, Starlette would answer first, in plain text."""
        raise error
