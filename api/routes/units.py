"""How one unit converts to another."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel

from semantic.units import conversion, plain, read_unit

from ..context import admin_router
from ..responses import JsonResponse

router = admin_router("ontologies")


class Conversion(BaseModel):
    scale: float
    offset: float


@router.get("/units/conversion", response_model=Conversion)
def read_conversion(
    source: Annotated[str, Query(examples=["km"])], target: Annotated[str, Query(examples=["m"])]
) -> Response:
    """An amount in `source`, times `scale`, plus `offset`, is that amount in `target`."""
    found = conversion(read_unit(source), read_unit(target))
    return JsonResponse({"scale": plain(found.scale), "offset": plain(found.offset)})
