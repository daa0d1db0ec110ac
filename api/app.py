"""Assembles the FastAPI app: routes, middleware, docs and background tasks."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from semantic import limits
from semantic._util.http_responses import JsonResponse, problem
from semantic._util.request_recorder import RequestRecorder
from semantic.errors import Code, SemanticError
from semantic.service import AsyncHub, Hub

from . import page
from .dependencies import AppState
from .direct_router import DirectRouter
from .guard import Guard
from .observability import Metrics
from .openapi import DESCRIPTION, PROBLEMS, complete_openapi
from .outflow import Outflow
from .rate_limiter import RateLimiter
from .rendering import add_error_handlers
from .routes import DIRECT_ROUTES, ROUTERS

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 600
_DEADLINE_SECONDS = 0.5


def create_app(
    hub: Hub,
    *,
    token: str | None = None,
    loopback_only: bool = True,
    rate_limit: int = limits.REQUESTS_PER_SECOND,
    retention_days: float = limits.RETENTION_DAYS,
) -> FastAPI:
    state = AppState(AsyncHub(hub), Metrics(hub), RateLimiter(rate_limit))

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(_keep_sweeping(state.async_hub, retention_days))
        timekeeper = asyncio.create_task(_keep_deadlines(state.async_hub))
        yield
        timekeeper.cancel()
        sweeper.cancel()
        await state.async_hub.close()

    app = FastAPIOffline(
        title="semantic-interop",
        version=version("semantic-interop"),
        description=DESCRIPTION,
        lifespan=lifespan,
        default_response_class=JsonResponse,
        responses=PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        redoc_url=None,
        # Where FastAPI has telemetry of its own, it would record errors' text, which may quote a message.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        # By default the page would send the document's address to a validator on the web.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True, "defaultModelsExpandDepth": 0},
    )
    app.state.service = state
    for router in (*ROUTERS, page.router):
        app.include_router(router)
    add_error_handlers(app)
    complete_openapi(app)
    # `add_middleware` would put these inside FastAPI's own, which the busiest routes have no use for.
    routed = DirectRouter(app.build_middleware_stack(), DIRECT_ROUTES)
    guarded = Guard(Outflow(routed), state, token, loopback_only)
    failure = problem(500, Code.INTERNAL_ERROR, "the service failed; its log says where")
    app.middleware_stack = RequestRecorder(guarded, state.metrics.record_request, failure)
    return app


async def _keep_sweeping(async_hub: AsyncHub, days: float) -> None:
    while True:
        try:
            if removed := await async_hub.call(async_hub.hub.sweep, days):
                log.info("swept", extra={"messages": removed})
        except SemanticError as error:
            log.warning("sweep-failed", extra={"cause": str(error)})
        await asyncio.sleep(max(1, min(_SWEEP_SECONDS, days * 86400)))


async def _keep_deadlines(async_hub: AsyncHub) -> None:
    while True:
        await asyncio.sleep(_DEADLINE_SECONDS)
        # The next round tries again, and readiness and the watcher already report a store that is down.
        with suppress(SemanticError):
            await async_hub.meet_deadlines()
