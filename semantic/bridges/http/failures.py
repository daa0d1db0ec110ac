"""The proxy's errors, in a form that vendors' SDKs show readably and don't retry by mistake."""

from collections.abc import Iterable, Mapping, Sequence

from semantic._util.http_responses import JsonResponse
from semantic.errors import Code
from semantic.model import Json, Problem
from semantic.model.pointers import format_key

from ..credentials import Secrets

NO_RETRY = {"x-should-retry": "false", "stripe-should-retry": "false"}
"""The first is read by the SDKs of OpenAI, Anthropic and many more."""

_PROBLEMS_IN_MESSAGE = 5
_CAUSE_LENGTH = 2000
_CAUSE_KEYS = ("message", "error_description", "detail", "error", "errors", "msg", "title")


class ProxyError(Exception):
    """Ends a call with this answer. `upstream` is the receiver's own body, where it gave an error."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        problems: Sequence[Problem] = (),
        headers: Mapping[str, str] | None = None,
        upstream: Json = None,
    ) -> None:
        self.status, self.code, self.problems, self.upstream = status, str(code), problems, upstream
        self.headers = dict(headers or {})
        more = len(problems) - _PROBLEMS_IN_MESSAGE
        listed = [*map(str, problems[:_PROBLEMS_IN_MESSAGE]), *([f"And {more} more"] if more > 0 else [])]
        self.message = ". ".join([message, *listed])

    def body(self) -> dict[str, Json]:
        """SDKs look for the cause in `message` or `error.message`, and for its kind in `code`, `name` or `type`."""
        body: dict[str, Json] = {"message": self.message, "code": self.code, "name": self.code}
        body["error"] = {"message": self.message, "type": self.code, "code": self.code}
        if self.problems:
            body["problems"] = [each.to_dict() for each in self.problems]
        return body if self.upstream is None else body | {"upstream": self.upstream}

    def response(self, secrets: Secrets) -> JsonResponse:
        return JsonResponse(secrets.redact_json(self.body()), self.status, self.headers)


class UnfitValueError(Exception):
    """A value that can't be read from its place in a call, or written to it."""

    def __init__(self, code: Code, field: str, detail: str) -> None:
        self.problem = Problem(str(code), format_key(field) if field else "", detail)


def rejection(problems: Sequence[Problem]) -> ProxyError:
    return ProxyError(422, problems[0].code, "The proxy rejected this call, and did not send it", problems=problems)


def refusal(status: int, code: str, detail: str) -> JsonResponse:
    """The answer to a caller that is not let in."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return ProxyError(status, code, detail, headers=headers).response(Secrets())


def internal_error() -> JsonResponse:
    message = "The proxy failed, and the call may have been made"
    return ProxyError(500, Code.INTERNAL_ERROR, message, headers=NO_RETRY).response(Secrets())


def cause_in(error: Json) -> str:
    """The words of a vendor's error, wherever it usually puts them.

    >>> cause_in({"errors": [{"message": "no sender"}, {"message": "no subject"}]})
    'no sender; no subject'
    """
    return "; ".join(dict.fromkeys(_causes(error)))[:_CAUSE_LENGTH]


def _causes(error: Json) -> Iterable[str]:
    if isinstance(error, str) and error.strip():
        yield error.strip()
    elif isinstance(error, list):
        for item in error:
            yield from _causes(item)
    elif isinstance(error, dict):
        for key in _CAUSE_KEYS:
            yield from _causes(error.get(key))
