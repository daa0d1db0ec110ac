"""Liveness, readiness and metrics."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from semantic.errors import Code, SemanticError

from ..dependencies import TheAsyncHub, state_of

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    """200 once the service can answer. Needs no token."""
    return {"status": "ok"}


@router.get("/readyz")
async def readiness(async_hub: TheAsyncHub) -> dict[str, str]:
    """200 while the store takes writes and the service is not stopping. Needs no token."""
    if async_hub.draining:
        raise SemanticError(Code.DRAINING, "the service is stopping")
    await async_hub.check_store()
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(state_of(request).metrics.render(), media_type=CONTENT_TYPE_LATEST)
