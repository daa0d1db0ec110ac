"""What belongs to one direction of an alignment's pair: its rules, what can pass, and trying a message."""

from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel

from semantic.formats import load_rules
from semantic.model import Alignment, Rules
from semantic.ontology import Document

from .. import examples, openapi
from ..context import TheHub, TheLiveHub, admin_router
from ..responses import JsonResponse
from ..shapes import Verdict
from .messages import format_of

router = admin_router("rules and compatibility")

_YAML = "application/yaml"
_AS_YAML: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {_YAML: {}}}}}


class Direction(NamedTuple):
    source: str
    target: str


def _direction(
    hub: TheHub, id: str, reverse: Annotated[bool, Query(description="From its target to its source.")] = False
) -> Direction:
    source, target = hub.alignments._pair_of(id)
    return Direction(target, source) if reverse else Direction(source, target)


Way = Annotated[Direction, Depends(_direction)]


class StoredRules(BaseModel):
    source: str
    target: str
    revision: int
    warnings: list[str]


class Report(BaseModel):
    source: str
    target: str
    concepts: list[dict[str, Any]]
    warnings: list[str]


@router.put(
    "/alignments/{id:quoted}/rules",
    response_model=StoredRules,
    openapi_extra=openapi.body({_YAML: openapi.text(rules=examples.RULES)}),
)
async def put_rules(request: Request, live: TheLiveHub, way: Way) -> Response:
    """Checks a rules file against both ontologies, and stores it. The pair keeps it when it is aligned again."""
    rules = await live.call(load_rules, Document("the rules", await request.body()))
    revision = await live.call(live.hub.rules.put, *way, rules)
    gate = await live.call(live.hub.gate, *way)
    return JsonResponse({**way._asdict(), "revision": revision, "warnings": list(gate.warnings)})


@router.get("/alignments/{id:quoted}/rules", **_AS_YAML)
def read_rules(hub: TheHub, way: Way) -> Response:
    """As they were written, or empty."""
    return Response((hub.rules.get(*way) or Rules()).text, media_type=_YAML)


@router.delete("/alignments/{id:quoted}/rules", status_code=204)
def remove_rules(hub: TheHub, way: Way) -> Response:
    hub.rules.put(*way, Rules())
    return Response(status_code=204)


@router.get("/alignments/{id:quoted}/rules/draft", **_AS_YAML)
def draft_rules(hub: TheHub, way: Way) -> Response:
    """A commented draft. No entry of it acts until a person approves it and puts it."""
    from semantic.drafting import draft_rules

    source, target = map(hub.ontologies.get, way)
    draft = draft_rules(source, target, hub.alignments.current(*way) or Alignment())
    return Response(draft.encode(errors="backslashreplace"), media_type=_YAML)


@router.get("/alignments/{id:quoted}/compat", response_model=Report)
def compat(hub: TheHub, way: Way) -> Response:
    """For each concept, whether it passes `always`, `sometimes` or `never`, and why."""
    gate = hub.gate(*way)
    concepts = [each.to_dict() for each in gate.compat()]
    return JsonResponse({**way._asdict(), "concepts": concepts, "warnings": list(gate.warnings)})


@router.post("/alignments/{id:quoted}/validate", response_model=Verdict, openapi_extra=openapi.body(openapi.MESSAGE))
async def try_message(request: Request, live: TheLiveHub, way: Way) -> Response:
    """The gate's verdict between the two ontologies, whatever agents the message names."""
    body = await request.body()
    return JsonResponse(await live.validate_for_pair(body, format_of(request, body), *way))
