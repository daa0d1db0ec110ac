"""Interaction protocols."""

from typing import Annotated, Any

from fastapi import Body, Path, Response
from pydantic import BaseModel

from semantic.errors import Code, SemanticError

from .. import examples
from ..context import TheHub, admin_router
from ..responses import JsonResponse

router = admin_router("protocols")

Name = Annotated[str, Path(examples=["ask-once"])]


class Protocol(BaseModel):
    name: str
    moves: list[dict[str, Any]]
    ends: list[str]


class Protocols(BaseModel):
    protocols: list[Protocol]


@router.put("/protocols/{name:quoted}", response_model=Protocol)
def put_protocol(
    hub: TheHub, name: Name, definition: Annotated[dict[str, Any], Body(examples=[examples.PROTOCOL])]
) -> Response:
    """Defines a protocol of your own. Conversations under way keep the definition with which they began."""
    if definition.setdefault("name", name) != name:
        raise SemanticError(Code.BAD_PROTOCOL, "the name in the definition is not the one in the path")
    return JsonResponse(hub.protocols.put(definition).to_dict())


@router.get("/protocols", response_model=Protocols)
def list_protocols(hub: TheHub) -> Response:
    return JsonResponse({"protocols": [protocol.to_dict() for protocol in hub.protocols.all()]})


@router.get("/protocols/{name:quoted}", response_model=Protocol)
def read_protocol(hub: TheHub, name: Name) -> Response:
    return JsonResponse(hub.protocols.get(name).to_dict())
