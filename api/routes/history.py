"""Reading the history of decisions, rules and ontologies, and restoring an earlier state."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from semantic import limits
from semantic._util.http_responses import JsonResponse
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.registry_responses import HistoryEntry, Subject, Written
from semantic.responses import Restoring

from .. import openapi
from ..acting import DryRun, Overwrite, SignedRequest, TheSigner
from ..dependencies import ExpectedRevision, Limit, TheCaller, TheHub, admin_router, etag

router = admin_router("history")


class Restoration(SignedRequest):
    how: Restoring = Field(
        "entry",
        description="`entry`: its subject, as the entry left it. `undo`: all that its write changed, as it was before. "
        "`pair`: all of the pair's decisions and rules, as its write left them.",
    )


@router.get("/history", response_model=openapi.listing("entries", HistoryEntry))
def read_history(
    hub: TheHub,
    source: Annotated[str, Query(examples=["acme"])],
    target: Annotated[str | None, Query(description="Without it, the entries of `source` alone.")] = None,
    mapping: Annotated[str | None, Query(description="Only the entries of the mapping with this id.")] = None,
    before: int | None = None,
    after: int | None = None,
    limit: Limit = limits.HISTORY_PAGE,
) -> Response:
    """The latest first. The `ETag` is the id of the store's latest entry."""
    latest = hub.history.latest()
    entries = hub.history.read(source, target, mapping_id=mapping, before=before, after=after, limit=limit)
    return JsonResponse({"entries": [*map(as_dict, entries)]}, headers=etag(latest))


@router.post("/history/{id}/restore", response_model=Written, summary="Restore an earlier state")
def restore(
    hub: TheHub,
    caller: TheCaller,
    sign: TheSigner,
    id: int,
    seen: ExpectedRevision,
    body: Restoration | None = None,
    overwrite: Overwrite = False,
    dry_run: DryRun = False,
) -> Response:
    """Brings back an earlier state, as new entries. `If-Match` is the id of the latest entry that was read."""
    body = body or Restoration.model_validate({})
    options = {**sign(body.by, body.reason), "seen": seen, "overwrite": overwrite, "dry_run": dry_run}
    if caller.role == "reviewer":
        trial = hub.history.restore(id, body.how, by=options["by"], overwrite=True, dry_run=True)
        if any(each.kind == Subject.ONTOLOGY for each in trial.entries):
            raise SemanticError(Code.FORBIDDEN, "this would replace an ontology's files, which needs the admin token")
    return JsonResponse(as_dict(hub.history.restore(id, body.how, **options)))
