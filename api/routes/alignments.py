"""Making, reading, replacing and reviewing alignments."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Literal

from fastapi import Header, Query, Response
from pydantic import Field

from semantic import limits, model
from semantic._util.document import Document
from semantic._util.http_responses import JsonResponse
from semantic._util.records import as_dict
from semantic.alignment_files import dump_alignment, load_alignment, mapping_to_dict
from semantic.errors import SemanticError
from semantic.registry_responses import HistoryEntry
from semantic.responses import StoredMapping
from semantic.service import Actor, Hub, ImportedAlignment, StoredAlignment, mapping_id
from semantic.service.registry.jobs import Job

from .. import openapi, openapi_examples
from ..acting import DryRun, Options, Precondition, Signature, SignedRequest, Signer, TheSigner, TrustsNames
from ..dependencies import RawBody, RequestBody, TheAsyncHub, TheHub, admin_router, etag

router = admin_router("alignments")

_MEDIA_TYPES = {
    "tsv": "text/tab-separated-values",
    "rdf": "application/rdf+xml",
    "ttl": "text/turtle",
    "json": "application/json",
}
_REVIEWED_FILE = openapi.body(
    {
        "text/tab-separated-values": openapi.text(sssom=openapi_examples.ALIGNMENT),
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
    }
)


class AlignmentRequest(RequestBody):
    source: str = Field(examples=["acme"])
    target: str = Field(examples=["globex"])


class DecisionRequest(SignedRequest):
    status: model.Status
    temperature: model.Temperature | None = Field(None, description="What two fields of temperatures hold.")


class NewMapping(SignedRequest):
    source: str = Field(examples=["https://example.org/acme#distance"])
    target: str = Field(examples=["https://example.org/globex#distance"])
    relation: model.Relation = model.Relation.EQUIVALENT
    operation: str | None = Field(None, description="Limits it to one of the source's operations, by name or IRI.")


class RowSelection(SignedRequest):
    """Optionally limits the request to some mappings."""

    operations: list[str] | None = Field(None, description="The source's operations, with their fields and replies.")
    mappings: list[str] | None = Field(None, description="Ids of mappings.")


class EarlierState(RequestBody):
    status: model.Status
    method: str = Field(max_length=limits.NAME_LENGTH, examples=[model.Method.COMPOSITE])
    decided_by: str | None = Field(max_length=limits.NAME_LENGTH)
    decided_at: str | None = Field(max_length=limits.NAME_LENGTH)
    suggested: bool = Field(description="Whether it was among the suggestions.")
    in_bulk: bool = False
    temperature: model.Temperature | None = None


@dataclass(frozen=True, slots=True)
class AlignmentJson(StoredAlignment):
    warnings: list[str]
    mappings: list[StoredMapping]
    suggestions: list[StoredMapping] = field(
        metadata={"description": "Weaker alternatives. A decision makes one a mapping."}
    )
    demoted: list[str] = field(
        metadata={"description": "The ids of waiting mappings that an earlier release accepted by itself."}
    )
    set_aside: list[StoredMapping] = field(
        metadata={"description": "Decisions on removed terms. Each applies again if its terms return unchanged."}
    )


@dataclass(frozen=True, slots=True)
class ImportJson(AlignmentJson):
    """After a dry run, the alignment is as it was."""

    changes: list[HistoryEntry]
    dry_run: bool
    refusal: str | None = field(metadata={"description": "In a dry run, why the real one would be refused."})


@dataclass(frozen=True, slots=True)
class ChangedAlignment(AlignmentJson):
    changed: list[str] = field(
        metadata={"description": "The ids of the mappings that this request accepted, or took back."}
    )


@router.post(
    "/alignments",
    status_code=201,
    response_model=AlignmentJson,
    responses={202: {"model": Job}},
    summary="Run the matcher",
)
async def align(
    async_hub: TheAsyncHub,
    pair: AlignmentRequest,
    signature: Signature,
    prefer: Annotated[str, Header(description="`respond-async` answers at once, with a job.")] = "",
) -> Response:
    """Aligns two stored ontologies. This becomes the pair's current alignment, and keeps people's earlier decisions.

    The previous alignment stays readable, but changing it is 409.
    """
    at_once = "respond-async" in prefer.lower()
    job = await async_hub.start_job(pair.source, pair.target, Actor(**signature), wait=not at_once)
    if at_once:
        return JsonResponse(asdict(job), 202, {"Location": f"/v1/jobs/{job.id}", "Preference-Applied": "respond-async"})
    if job.error:
        raise SemanticError(job.error["code"], job.error["detail"])
    return await async_hub.call(_answer, async_hub.hub, job.alignment or "", 201)


@router.get("/jobs/{id:quoted}", response_model=Job)
async def read_job(async_hub: TheAsyncHub, id: str) -> Response:
    """`queued`, `running`, then `done` with its `alignment`, or `failed` with an `error`."""
    return JsonResponse(asdict(await async_hub.job(id)))


@router.get("/alignments", response_model=openapi.listing("alignments", StoredAlignment))
def list_alignments(hub: TheHub) -> Response:
    """Each pair's current alignment, the latest first."""
    return JsonResponse({"alignments": [asdict(each) for each in hub.alignments.all()]})


@router.put("/alignments", response_model=ImportJson, openapi_extra=_REVIEWED_FILE)
def upload_alignment(
    hub: TheHub,
    body: RawBody,
    source: Annotated[str, Query(examples=["acme"])],
    target: Annotated[str, Query(examples=["globex"])],
    signature: Signature,
    precondition: Precondition,
    trust_names: TrustsNames,
    dry_run: DryRun = False,
) -> Response:
    """Gives a pair its mappings from a reviewed file, whether or not it has been aligned here."""
    reviewed = load_alignment(Document("the alignment", body))
    options: Options = signature | precondition | {"dry_run": dry_run, "trust_names": trust_names}
    return _imported(hub, hub.alignments.put(source, target, reviewed, **options))


@router.get("/alignments/{id:quoted}", response_model=AlignmentJson)
def read_alignment(hub: TheHub, id: str) -> Response:
    return _answer(hub, id)


@router.get(
    "/alignments/{id:quoted}/file",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def download_alignment(hub: TheHub, id: str, format: Literal["tsv", "rdf", "ttl", "json"] = "tsv") -> Response:
    """As SSSOM, the OAEI format, Turtle or JSON."""
    stored, alignment = hub.alignments.get(id)
    name = f"alignment-{stored.id}.{'sssom.tsv' if format == 'tsv' else format}"
    headers = {**etag(stored.revision), "Content-Disposition": f'attachment; filename="{name}"'}
    if stored.current:
        alignment = alignment.stamped(hub.ontologies.get(stored.source), hub.ontologies.get(stored.target))
    text = dump_alignment(alignment, format)
    return Response(text.encode(errors="backslashreplace"), headers=headers, media_type=_MEDIA_TYPES[format])


@router.put("/alignments/{id:quoted}", response_model=ImportJson, openapi_extra=_REVIEWED_FILE)
def replace_alignment(
    hub: TheHub,
    body: RawBody,
    id: str,
    signature: Signature,
    precondition: Precondition,
    trust_names: TrustsNames,
    dry_run: DryRun = False,
) -> Response:
    """Replaces its mappings by a reviewed file, in any of the four formats. It is applied whole or not at all."""
    reviewed = load_alignment(Document("the alignment", body))
    options: Options = signature | precondition | {"dry_run": dry_run, "trust_names": trust_names}
    return _imported(hub, hub.alignments.revise(id, reviewed, **options))


@router.post("/alignments/{id:quoted}/accept-likely", response_model=ChangedAlignment, summary="Accept likely mappings")
def accept_likely(hub: TheHub, sign: TheSigner, id: str, body: RowSelection | None = None) -> Response:
    """Accepts the likely mappings in bulk."""
    rows = hub.alignments.accept_likely(id, **_selection(sign, body))
    return _answer(hub, id, changed=list(map(mapping_id, rows)))


@router.post("/alignments/{id:quoted}/take-back", response_model=ChangedAlignment, summary="Undo bulk acceptances")
def take_back_bulk(
    hub: TheHub, sign: TheSigner, precondition: Precondition, id: str, body: RowSelection | None = None
) -> Response:
    """Returns the mappings that were accepted in bulk to review."""
    rows = hub.alignments.take_back_bulk(id, **_selection(sign, body), **precondition)
    return _answer(hub, id, changed=list(map(mapping_id, rows)))


@router.patch(
    "/alignments/{id:quoted}/mappings/{mapping_id:quoted}",
    response_model=StoredMapping,
    summary="Accept or reject a mapping",
)
def decide(
    hub: TheHub, sign: TheSigner, precondition: Precondition, id: str, mapping_id: str, decision: DecisionRequest
) -> Response:
    """Records a person's decision on a mapping. Deciding on a suggestion makes it a mapping.

    One that reverses another person's is 409, unless `If-Match` is an `ETag` of the alignment that shows theirs.
    """
    options = decision.model_dump() | sign(decision.by, decision.reason) | precondition
    return JsonResponse(_with_id(hub.alignments.decide(id, mapping_id, **options)))


@router.put(
    "/alignments/{id:quoted}/mappings/{mapping_id:quoted}", response_model=StoredMapping, summary="Undo a decision"
)
def restore_mapping(
    hub: TheHub, signature: Signature, precondition: Precondition, id: str, mapping_id: str, earlier: EarlierState
) -> Response:
    """Undoes a decision: puts the mapping back as it was read, so that a guess is a guess again."""
    actor = _actor(**signature, **precondition)
    return JsonResponse(_with_id(hub.alignments.restore(id, mapping_id, actor, **earlier.model_dump())))


@router.delete("/alignments/{id:quoted}/mappings/{mapping_id:quoted}", status_code=204, response_class=Response)
def remove_mapping(hub: TheHub, signature: Signature, precondition: Precondition, id: str, mapping_id: str) -> None:
    """Forgets a mapping. Unlike a rejected one, it may be proposed again."""
    hub.alignments.remove_mapping(id, mapping_id, _actor(**signature, **precondition))


@router.post("/alignments/{id:quoted}/mappings", status_code=201, response_model=StoredMapping)
def add_mapping(hub: TheHub, sign: TheSigner, precondition: Precondition, id: str, new: NewMapping) -> Response:
    """Accepts a mapping between two terms, given by IRI."""
    added = hub.alignments.add(id, **new.model_dump() | sign(new.by, new.reason) | precondition)
    return JsonResponse(_with_id(added), 201)


def _actor(by: str, reason: str | None, if_revision: int | None, overwrite: bool) -> Actor:
    return Actor(by, reason, if_revision, overwrite)


def _selection(sign: Signer, body: RowSelection | None) -> Options:
    body = body or RowSelection.model_validate({})
    return {"operations": body.operations, "mapping_ids": body.mappings, **sign(body.by, body.reason)}


def _imported(hub: Hub, imported: ImportedAlignment) -> Response:
    told = as_dict(imported)
    if imported.dry_run and hub.alignments.current(imported.source, imported.target) is None:
        nothing = dict.fromkeys(("warnings", "mappings", "suggestions", "demoted", "set_aside"), ())
        return JsonResponse(told | nothing)
    return _answer(hub, imported.id, **{name: told[name] for name in ("changes", "dry_run", "refusal")})


def _answer(hub: Hub, id: str, status: int = 200, **more: model.Json) -> Response:
    stored, alignment = hub.alignments.get(id)
    body = asdict(stored) | {
        "warnings": alignment.warnings,
        "mappings": [_with_id(mapping) for mapping in alignment],
        "suggestions": [_with_id(mapping) for mapping in alignment.suggestions],
        "demoted": [mapping_id(mapping) for mapping in alignment.demoted],
        "set_aside": [_with_id(mapping) for mapping in hub.alignments.set_aside(stored.source, stored.target)],
    }
    location = {"Location": f"/v1/alignments/{stored.id}"} if status == 201 else {}
    return JsonResponse(body | more, status, etag(stored.revision) | location)


def _with_id(mapping: model.Mapping) -> dict[str, model.Json]:
    return {"id": mapping_id(mapping), **mapping_to_dict(mapping)}
