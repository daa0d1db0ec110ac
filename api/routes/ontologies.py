"""Ontologies, and conversions between units."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Body, Path, Query, Request, Response
from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.datastructures import FormData

from semantic import limits
from semantic._util.document import Document
from semantic._util.http_responses import JsonResponse
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.ontology.describe import describe_concept
from semantic.registry_responses import StoredOntology
from semantic.units import conversion, plain, read_unit

from .. import openapi, openapi_examples
from ..acting import DryRun, Precondition, Signature
from ..dependencies import TheAsyncHub, TheHub, admin_router, etag

router = admin_router("ontologies")

Name = Annotated[str, Path(openapi_examples={name: {"value": name} for name in ("acme", "globex")})]
Units = dict[str, str | None]
UnitsBody = Annotated[Units, Body(examples=[{"distance": "km"}])]

_FILE = {"type": "string", "format": "binary"}
_PARTS = {
    "file": _FILE,
    "imports": {"type": "array", "items": _FILE, "description": "For owl:imports, JSON-LD contexts and $refs."},
    "units": {"type": "string", "description": 'JSON, such as {"ocr.timeout": "ms"}; null for no unit.'},
    "waive": {"type": "array", "items": {"type": "string"}, "description": "Names of unenforceable constraints."},
}
_UPLOAD = {
    "text/turtle": openapi.text(acme=openapi_examples.ACME, globex=openapi_examples.GLOBEX),
    "application/octet-stream": {"schema": _FILE},
    "multipart/form-data": {"schema": {"type": "object", "properties": _PARTS, "required": ["file"]}},
}


class ConceptPage(BaseModel):
    total: int
    concepts: list[dict[str, Any]]


@router.put(
    "/ontologies/{name:quoted}",
    response_model=StoredOntology,
    responses={201: {"model": StoredOntology}},
    openapi_extra=openapi.body(_UPLOAD),
    summary="Store an ontology",
)
async def put_ontology(
    request: Request,
    async_hub: TheAsyncHub,
    name: Name,
    signature: Signature,
    precondition: Precondition,
    dry_run: DryRun = False,
    reset: Annotated[bool, Query(description="Drops the stored imports, unit corrections and waivers.")] = False,
) -> Response:
    """The body is the file, in any format that `load` reads. Send a form to add imports, unit corrections and waivers.

    Where it replaces another, `changes` lists the terms that differ, and the decisions and rules that this affects.
    """
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_part_size=limits.FILE_BYTES) as form:
            file, imports, units = await async_hub.call(_parts, form, name)
            waive = [each.text() for each in _documents(form, "waive", "waive")]
    else:
        file, imports, units, waive = Document(name, await request.body()), [], {}, []
    ontologies = async_hub.hub.ontologies
    is_new = not await async_hub.call(lambda: name in ontologies)
    options = {"imports": imports, "units": units, "waive": waive, "reset": reset, **signature, **precondition}
    stored = await async_hub.call(ontologies.put, file, name=name, replace=True, dry_run=dry_run, **options)
    return JsonResponse(as_dict(stored)) if dry_run else _answer(stored, 201 if is_new else 200)


@router.get("/ontologies", response_model=openapi.listing("ontologies", StoredOntology))
def list_ontologies(hub: TheHub) -> Response:
    return JsonResponse({"ontologies": [as_dict(each) for each in hub.ontologies.all()]})


@router.get("/ontologies/{name:quoted}", response_model=StoredOntology)
def read_ontology(hub: TheHub, name: Name) -> Response:
    return _answer(hub.ontologies.info(name))


@router.get("/ontologies/{name:quoted}/concepts", response_model=ConceptPage)
def list_concepts(
    hub: TheHub,
    name: Name,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Response:
    """Each concept with its fields, their types and units, and an example of its content."""
    ontology = hub.ontologies.get(name)
    page = list(ontology.concepts.values())[offset : offset + limit]
    return JsonResponse({"total": len(ontology.concepts), "concepts": [describe_concept(ontology, c) for c in page]})


@router.get(
    "/ontologies/{name:quoted}/file",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_ontology(
    hub: TheHub, name: Name, revision: Annotated[int | None, Query(ge=1, lt=2**31)] = None
) -> Response:
    """The file as it was given, of the current revision or an earlier one."""
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return Response(
        hub.ontologies.files(name, revision)[0].data, headers=headers, media_type="application/octet-stream"
    )


@router.put("/ontologies/{name:quoted}/units", response_model=StoredOntology, summary="Replace unit corrections")
def correct_units(hub: TheHub, name: Name, units: UnitsBody, signature: Signature, seen: Precondition) -> Response:
    """Replaces the unit corrections. A key is `concept.field`, a field or an IRI; null says that it has no unit."""
    return _answer(hub.ontologies.correct_units(name, units, **signature, **seen))


@router.patch("/ontologies/{name:quoted}/units", response_model=StoredOntology, summary="Add unit corrections")
def correct_some_units(hub: TheHub, name: Name, units: UnitsBody, signature: Signature, seen: Precondition) -> Response:
    """Sets these unit corrections, and keeps the others."""
    return _answer(hub.ontologies.correct_units(name, units, keep_others=True, **signature, **seen))


@router.put("/ontologies/{name:quoted}/waivers", response_model=StoredOntology)
def waive_constraints(
    hub: TheHub,
    name: Name,
    waivers: Annotated[list[str], Body(examples=[[]])],
    signature: Signature,
    seen: Precondition,
) -> Response:
    """Replaces the waivers. Each names a constraint that can't be enforced; the messages that it covers then pass."""
    return _answer(hub.ontologies.waive(name, waivers, **signature, **seen))


@router.delete("/ontologies/{name:quoted}", status_code=204, response_class=Response)
def remove_ontology(hub: TheHub, name: Name, signature: Signature) -> None:
    """With its alignments and rules, all of which the history can bring back. It fails if an agent uses it."""
    hub.ontologies.remove(name, **signature)


def _answer(stored: StoredOntology, status: int = 200) -> Response:
    return JsonResponse(as_dict(stored), status, etag(stored.revision))


def _parts(form: FormData, name: str) -> tuple[Document, list[Document], Units]:
    files = list(_documents(form, "file", name))
    if len(files) != 1 or form.keys() - _PARTS.keys():
        raise SemanticError(Code.BAD_REQUEST, "the form holds one `file`, and may hold `imports`, `units` and `waive`")
    units: Units = {}
    for document in _documents(form, "units", "units"):
        try:
            units |= TypeAdapter(Units).validate_json(document.text())
        except ValidationError:
            raise SemanticError(Code.BAD_REQUEST, 'units is a JSON object, such as {"ocr.timeout": "ms"}') from None
    return files[0], list(_documents(form, "imports", "import")), units


def _documents(form: FormData, part: str, unnamed: str) -> Iterator[Document]:
    for value in form.getlist(part):
        if not isinstance(value, str):
            yield Document(value.filename or unnamed, value.file.read())
        elif value:
            yield Document(unnamed, value.encode())


class UnitConversion(BaseModel):
    scale: float
    offset: float


@router.get("/units/conversion", response_model=UnitConversion, summary="Relate two units")
def read_conversion(
    source: Annotated[str, Query(examples=["km"])], target: Annotated[str, Query(examples=["m"])]
) -> Response:
    """An amount in `source`, times `scale`, plus `offset`, is that amount in `target`."""
    found = conversion(read_unit(source), read_unit(target))
    return JsonResponse({"scale": plain(found.scale), "offset": plain(found.offset)})
