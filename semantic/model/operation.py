"""How an operation is called over HTTP: its method and path, where each field goes, and its responses."""

import re
from dataclasses import dataclass
from enum import StrEnum

EVENT_STREAM = "text/event-stream"
_JSON_LINES = re.compile(r"application/(?:x-)?(?:nd-?json|jsonl|json-?lines)")


def essence(media_type: str) -> str:
    """Without its parameters, and in lower case."""
    return media_type.partition(";")[0].strip().lower()


def is_stream(media_type: str) -> bool:
    """Whether a body of this type comes item by item: as server-sent events, or as JSON Lines."""
    return (kind := essence(media_type)) == EVENT_STREAM or bool(_JSON_LINES.fullmatch(kind))


def route_name(method: str, path: str) -> str:
    """The name of an operation that has no `operationId`.

    >>> route_name("GET", "/emails/{id}")
    'get_emails_id'
    """
    return "_".join([method.lower(), *re.findall(r"\w+", path)])


class Location(StrEnum):
    PATH = "path"
    QUERY = "query"
    HEADER = "header"
    COOKIE = "cookie"
    BODY = "body"
    """One property of the body, or one field of a form."""
    WHOLE_BODY = "whole-body"
    WHOLE_QUERY = "whole-query"
    UNKNOWN = "unknown"
    """The file gives no location that OpenAPI defines."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """Where one field goes in a request. `name`, `style` and `explode` are as in OpenAPI 3."""

    field: str
    location: Location
    name: str
    style: str = "form"
    explode: bool = True
    media_type: str = ""
    """Set where the value is encoded in a media type, such as JSON in a query, instead of by `style`."""
    is_file: bool = False
    """Whether it is a file, or a list of files, in a multipart form."""


@dataclass(frozen=True, slots=True)
class Response:
    status: str
    """A code, a range such as `4XX`, or `default`."""
    media_type: str = ""
    """Empty where no body is described."""
    concept: str | None = None
    """That of a success with a schema. Other bodies, such as errors, are not concepts."""
    field: str = ""
    """The concept's field that holds the whole body, where that is not an object."""


@dataclass(frozen=True, slots=True)
class Operation:
    method: str
    path: str
    """A template such as `/parcels/{id}`, which follows `base_path`. Empty for a webhook or a callback."""
    base_path: str = ""
    media_type: str = ""
    """Of the request's body. Empty where it has none."""
    parameters: tuple[Parameter, ...] = ()
    """Leaves out the plain properties of the body: see `parameter_for`."""
    responses: tuple[Response, ...] = ()
    """One for each status and media type."""
    tags: tuple[str, ...] = ()
    api_keys: tuple[Parameter, ...] = ()
    """Where the file's security schemes put a key. They are no fields."""

    def __str__(self) -> str:
        return f"{self.method} {self.base_path}{self.path}" if self.path else f"{self.method} webhook"

    def parameter_for(self, field: str) -> Parameter:
        listed = (parameter for parameter in self.parameters if parameter.field == field)
        return next(listed, Parameter(field, Location.BODY, field))

    @property
    def successes(self) -> list[Response]:
        """By status. Beside a success, the default response is the error."""
        found = sorted((each for each in self.responses if each.status.startswith("2")), key=lambda each: each.status)
        return found or [each for each in self.responses if each.status == "default"]

    def replies_for(self, status: int | None, *, stream: bool) -> list[str]:
        """The concepts of its whole or its streamed successes: those of this status, or where it has none, all."""
        described = [each for each in self.successes if each.concept and is_stream(each.media_type) == stream]
        own = [each for each in described if status and each in self.responses_for(status)]
        return list(dict.fromkeys(each.concept for each in own or described if each.concept))

    def responses_for(self, status: int) -> list[Response]:
        """Those of the code itself, else of its range, else the default ones."""
        for wanted in (str(status), f"{status // 100}XX", "default"):
            if found := [response for response in self.responses if response.status == wanted]:
                return found
        return []
