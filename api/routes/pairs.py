"""One direction of an alignment's pair: its rules, its compatibility report, and trying a message."""

from dataclasses import asdict
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, Field

from semantic import model
from semantic._util.document import Document
from semantic._util.http_responses import JsonResponse
from semantic.drafting.field_paths import lone_field
from semantic.drafting.flags import opposite_sense
from semantic.errors import Code, SemanticError
from semantic.gate import explain_units
from semantic.model import Alignment, Rules
from semantic.model.operation_rows import operation_named, rows_for_operations, terms_used_by
from semantic.ontology.changes import TermChange
from semantic.responses import VerdictJson
from semantic.rules import load_rules
from semantic.service import mapping_id

from .. import openapi, openapi_examples
from ..acting import Precondition, Signature
from ..dependencies import RawBody, TheAsyncHub, TheHub, admin_router, etag
from .messages import format_of

router = admin_router("rules and compatibility")

_YAML = "application/yaml"
_AS_YAML: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {_YAML: {}}}}}


class DirectedPair(NamedTuple):
    source: str
    target: str


def _direction(
    hub: TheHub, id: str, reverse: Annotated[bool, Query(description="From its target to its source.")] = False
) -> DirectedPair:
    source, target = hub.alignments.pair_of(id)
    return DirectedPair(target, source) if reverse else DirectedPair(source, target)


ThePair = Annotated[DirectedPair, Depends(_direction)]


class StoredRules(BaseModel):
    source: str
    target: str
    revision: int
    warnings: list[str]


class WaitingEntry(BaseModel):
    concept: str
    terms: list[TermChange]


class CompatReport(BaseModel):
    source: str
    target: str
    concepts: list[dict[str, Any]]
    warnings: list[str]


class Needed(BaseModel):
    mappings: list[str]
    concepts: list[str] = Field(description="The IRIs of the operation and of its inner objects.")
    reply: list[str] = Field(description="The IRIs of the concepts that only its reply uses.")


class FieldPair(BaseModel):
    """A field of each side, each with its concept, by IRI; and what their mapping says."""

    source_concept: str
    source_field: str
    target_concept: str
    target_field: str
    temperature: model.Temperature | None = None
    in_bulk: bool = False


class UnitsExplained(BaseModel):
    lines: list[str]
    temperature: model.Temperature | None = Field(description="What the gate assumes, if they are temperatures.")
    assumption: str | None = Field(description="What confirming takes for granted, if only one side gives a unit.")
    opposite_sense: str | None = Field(description="For two flags, a sign that one means the opposite of the other.")


@router.put(
    "/alignments/{id:quoted}/rules",
    response_model=StoredRules,
    openapi_extra=openapi.body({_YAML: openapi.text(rules=openapi_examples.RULES)}),
    summary="Store rules",
)
def put_rules(hub: TheHub, pair: ThePair, body: RawBody, signature: Signature, seen: Precondition) -> Response:
    """Checks a rules file against both ontologies, and stores it. The pair keeps it when it is aligned again."""
    revision = hub.rules.put(pair.source, pair.target, load_rules(Document("the rules", body)), **signature, **seen)
    gate = hub.gate(*pair)
    return JsonResponse({**pair._asdict(), "revision": revision, "warnings": list(gate.warnings)}, 200, etag(revision))


@router.get("/alignments/{id:quoted}/rules", **_AS_YAML)
def read_rules(hub: TheHub, pair: ThePair) -> Response:
    """The rules file as it was written, or an empty body. The `ETag` is its revision."""
    stored = hub.rules.stored(*pair)
    return Response(stored.text, media_type=_YAML, headers=etag(stored.revision))


@router.get(
    "/alignments/{id:quoted}/rules/waiting",
    response_model=openapi.listing("waiting", WaitingEntry),
    summary="List suspended rules",
)
def waiting_rules(hub: TheHub, pair: ThePair) -> Response:
    """The entries that are suspended because terms that they use have changed."""
    waiting = hub.rules.stored(*pair).waiting
    return JsonResponse({"waiting": [{"concept": each["concept"], "terms": each["terms"]} for each in waiting]})


@router.delete("/alignments/{id:quoted}/rules", status_code=204, response_class=Response)
def remove_rules(hub: TheHub, pair: ThePair, signature: Signature, seen: Precondition) -> None:
    hub.rules.put(pair.source, pair.target, Rules(), **signature, **seen)


@router.get("/alignments/{id:quoted}/rules/draft", **_AS_YAML)
def draft_rules(hub: TheHub, pair: ThePair) -> Response:
    """A commented draft. An entry has no effect until it is approved and stored."""
    from semantic.drafting import draft_rules

    source, target = map(hub.ontologies.get, pair)
    draft = draft_rules(source, target, hub.alignments.current(*pair) or Alignment())
    return Response(draft.encode(errors="backslashreplace"), media_type=_YAML)


@router.get("/alignments/{id:quoted}/compat", response_model=CompatReport, summary="Report compatibility")
def compat(hub: TheHub, pair: ThePair) -> Response:
    """For each concept, whether it passes `always`, `sometimes` or `never`, and why."""
    gate = hub.gate(*pair)
    concepts = [each.to_dict() for each in gate.compat()]
    return JsonResponse({**pair._asdict(), "concepts": concepts, "warnings": list(gate.warnings)})


@router.get("/alignments/{id:quoted}/needed", response_model=Needed, summary="List an operation's mappings")
def needed_mappings(hub: TheHub, id: str, pair: ThePair, operation: str) -> Response:
    """The mappings that one of the sender's operations needs, with its inner objects and its reply."""
    stored, alignment = hub.alignments.get(id)
    is_reversed = stored.source != pair.source
    source, target = map(hub.ontologies.get, pair)
    rows = rows_for_operations(alignment.reversed() if is_reversed else alignment, source, target, [operation])
    own = operation_named(source, operation).iri
    sent, used = (terms_used_by(source, [own], replies=replies) for replies in (False, True))
    concepts = [own, *(iri for iri in source.concepts if iri in sent and iri != own)]
    reply = [iri for iri in source.concepts if iri in used and iri not in sent]
    ids = [mapping_id(row.reversed() if is_reversed else row) for row in rows]
    return JsonResponse({"mappings": ids, "concepts": concepts, "reply": reply})


@router.get("/alignments/{id:quoted}/units", response_model=UnitsExplained, summary="Explain a unit conversion")
def units_between(hub: TheHub, pair: ThePair, fields: Annotated[FieldPair, Depends()]) -> Response:
    """What the gate does with the units of two fields, once their mapping is confirmed."""
    source, target = map(hub.ontologies.get, pair)
    ours = _field(source, fields.source_concept, fields.source_field)
    theirs = _field(target, fields.target_concept, fields.target_field)
    mapping = model.Mapping(ours.iri, theirs.iri, in_bulk=fields.in_bulk, temperature=fields.temperature)
    sign = opposite_sense(lone_field(source, ours), lone_field(target, theirs))
    return JsonResponse({**asdict(explain_units(source, ours, target, theirs, mapping)), "opposite_sense": sign})


@router.post(
    "/alignments/{id:quoted}/validate",
    response_model=VerdictJson,
    openapi_extra=openapi.body(openapi.MESSAGE),
    summary="Check a message without agents",
)
async def try_message(request: Request, async_hub: TheAsyncHub, pair: ThePair) -> Response:
    """The gate's verdict between the two ontologies, whatever agents the message names."""
    body = await request.body()
    receipt = await async_hub.validate_for_pair(body, format_of(request, body), *pair)
    return JsonResponse(receipt.to_json())


def _field(ontology: model.Ontology, concept: str, iri: str) -> model.Field:
    owner = ontology.concepts.get(concept)
    for field in owner.fields if owner else ():
        if field.iri == iri:
            return field
    raise SemanticError(Code.UNKNOWN_FIELD, f"{ontology.name} has no field {iri[:200]!r} in {concept[:200]!r}")
