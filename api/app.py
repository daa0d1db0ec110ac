"""Puts the routes, the guard and the docs together."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from semantic import limits
from semantic.errors import SemanticError
from semantic.service import Hub, LiveHub

from . import page
from .context import Service
from .guard import Guard
from .metrics import Metrics
from .openapi import DESCRIPTION, PROBLEMS, complete_openapi
from .rates import Rates
from .recorder import Recorder
from .responses import JsonResponse, add_error_handlers
from .routes import ROUTERS, messages
from .shortcut import Shortcut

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
    service = Service(LiveHub(hub), Metrics(hub), Rates(rate_limit))

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(_keep_sweeping(service.live, retention_days))
        timekeeper = asyncio.create_task(_keep_deadlines(service.live))
        yield
        timekeeper.cancel()
        sweeper.cancel()
        await service.live.close()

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
    app.state.service = service
    for router in (*ROUTERS, page.router):
        app.include_router(router)
    add_error_handlers(app)
    complete_openapi(app)
    # The last to be added is the first to see a request.
    app.add_middleware(Shortcut, routes=messages.router.routes)
    app.add_middleware(Guard, service=service, token=token, loopback_only=loopback_only)
    app.add_middleware(Recorder, metrics=service.metrics)
    return app


async def _keep_sweeping(live: LiveHub, days: float) -> None:
    while True:
        try:
            if removed := await live.call(live.hub.sweep, days):
                log.info("swept", extra={"messages": removed})
        except SemanticError as error:
            log.warning("sweep-failed", extra={"cause": str(error)})
        await asyncio.sleep(max(1, min(_SWEEP_SECONDS, days * 86400)))


async def _keep_deadlines(live: LiveHub) -> None:
    while True:
        await asyncio.sleep(_DEADLINE_SECONDS)
        # The next round tries again, and readiness and the watcher already report a store that is down.
        with suppress(SemanticError):
            await live.meet_deadlines()
