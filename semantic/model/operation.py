"""How an operation is called over HTTP: its method and path, where each field goes, and its responses."""

import re
from dataclasses import dataclass
from enum import StrEnum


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

    def __str__(self) -> str:
        return f"{self.method} {self.base_path}{self.path}" if self.path else f"{self.method} webhook"

    def parameter_for(self, field: str) -> Parameter:
        listed = (parameter for parameter in self.parameters if parameter.field == field)
        return next(listed, Parameter(field, Location.BODY, field))

    def responses_for(self, status: int) -> list[Response]:
        """Those of the code itself, else of its range, else the default ones."""
        for wanted in (str(status), f"{status // 100}XX", "default"):
            if found := [response for response in self.responses if response.status == wanted]:
                return found
        return []
