"""The parts of the OpenAPI document that FastAPI can't work out, since the busy routes read their own bodies."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import models_json_schema

from semantic import limits
from semantic._util.http_responses import PROBLEM_TYPE
from semantic.acl.envelope import PERFORMATIVES
from semantic.responses import VerdictJson

from . import openapi_examples

DESCRIPTION = """Lets agents from different vendors understand each other, or says exactly why they can't.

To try it, run the examples in this order: put the ontologies `acme` and `globex`, make their alignment, put the agents
`planner` (acme) and `reader` (globex), then dispatch a message and read the inbox of `reader`.
"""


class ProblemDocument(BaseModel):
    """RFC 9457."""

    type: str
    title: str
    status: int
    code: str = Field(description="Stable, unlike the wording of `detail`.")
    detail: str
    file: str | None = None
    line: int | None = None


class Envelope(BaseModel):
    """The other FIPA parameters keep their names, with `_` for `-`. Your own start with `x_`."""

    model_config = ConfigDict(extra="allow")

    performative: str = Field(json_schema_extra={"enum": [*sorted(PERFORMATIVES)]})
    sender: str
    receiver: str | list[str]
    content: Any = None
    conversation_id: str | None = None
    protocol: str | None = None
    reply_by: str | None = None


class Batch(BaseModel):
    messages: list[Envelope] = Field(max_length=limits.BATCH_MESSAGES)


def listing(member: str, item: Any) -> type[BaseModel]:
    """The shape of a body that holds one list, such as `{"agents": [...]}`."""
    members: dict[str, Any] = {member: (list[item], ...)}
    return create_model(f"{item.__name__}List", **members)


def reference(model: type) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{model.__name__}"}


_PROBLEM = {
    "description": "A problem, with a `code`.",
    "content": {PROBLEM_TYPE: {"schema": reference(ProblemDocument)}},
}
PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": _PROBLEM, "503": _PROBLEM}
REJECTED: dict[int | str, dict[str, Any]] = {422: {"model": VerdictJson, "description": "Rejected."}}


def body(content: dict[str, dict[str, Any]], *parameters: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}, "parameters": list(parameters)}


def text(**named: str) -> dict[str, Any]:
    return {"schema": {"type": "string"}, "examples": {name: {"value": value} for name, value in named.items()}}


def parameter(name: str, place: str, kind: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": place, "schema": {"type": kind}, "description": description}


MESSAGE = {
    "application/json": {
        "schema": reference(Envelope),
        "examples": {
            "translated": {"value": openapi_examples.MESSAGE},
            "rejected": {"value": openapi_examples.WRONG_MESSAGE},
        },
    },
    "application/fipa-acl": text(fipa=openapi_examples.FIPA),
    "application/kqml": text(kqml=openapi_examples.KQML),
}


def complete_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def completed() -> dict[str, Any]:
        document = generate()
        models = [(model, "validation") for model in (Batch, Envelope, ProblemDocument)]
        schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")[1]["$defs"]  # type: ignore[arg-type]
        document["components"]["schemas"] |= schemas
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}, {}]
        return document

    app.openapi = completed  # type: ignore[method-assign]
