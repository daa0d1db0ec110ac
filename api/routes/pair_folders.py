"""Pair folders, taken and given as ZIP archives."""

from dataclasses import asdict
from typing import Annotated

from fastapi import Query, Response

from semantic._util.http_responses import JsonResponse
from semantic.pair_files.archives import read_archive, write_archive
from semantic.service import StoredAlignment
from semantic.translator import Pair

from .. import openapi
from ..acting import Overwrite, Signature
from ..dependencies import RawBody, TheHub, admin_router
from .pairs import ThePair

router = admin_router("pair folders")

_ZIP = "application/zip"
_ARCHIVE = {_ZIP: {"schema": {"type": "string", "format": "binary"}}}


@router.put(
    "/pair-folders", response_model=StoredAlignment, openapi_extra=openapi.body(_ARCHIVE), summary="Store a pair folder"
)
def put_pair_folder(
    hub: TheHub,
    body: RawBody,
    signature: Signature,
    replace: Annotated[bool, Query(description="Replaces stored ontologies that have the same names.")] = False,
    overwrite: Overwrite = False,
) -> Response:
    """Stores a folder's two sides with their corrections, its alignment and its rules. It must hold the schemas too."""
    pair = Pair.of(read_archive(body))
    return JsonResponse(asdict(hub.pairs.put(pair, replace=replace, overwrite=overwrite, **signature)))


@router.get("/alignments/{id:quoted}/folder", response_class=Response, responses={200: {"content": _ARCHIVE}})
def read_pair_folder(hub: TheHub, pair: ThePair) -> Response:
    """The current pair, with both schemas and no examples."""
    headers = {"Content-Disposition": 'attachment; filename="pair.zip"'}
    return Response(write_archive(hub.pairs.get(*pair).contents()), media_type=_ZIP, headers=headers)
