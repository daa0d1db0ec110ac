"""What all the vendors can ask of one another."""

from typing import Annotated

from fastapi import Query, Response

from semantic._util.http_responses import JsonResponse
from semantic.responses import Matrix

from ..dependencies import TheHub, admin_router
from .pairs import CompatReport, DirectedPair, compat

router = admin_router("rules and compatibility")


@router.get("/compat", response_model=Matrix, summary="Report compatibility of all pairs")
def matrix(
    hub: TheHub, among: Annotated[list[str] | None, Query(description="An ontology. May be repeated.")] = None
) -> Response:
    """The compatibility of every pair of ontologies, and the one decision that would unblock the most."""
    return JsonResponse(hub.fleet.matrix(among))


@router.get(
    "/compat/{source:quoted}/{target:quoted}", response_model=CompatReport, summary="Report compatibility of any pair"
)
def pair_compat(hub: TheHub, source: str, target: str) -> Response:
    """One pair's report, also where it has no alignment of its own."""
    return compat(hub, DirectedPair(source, target))
