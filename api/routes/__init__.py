"""Every router. They are tried in order, so the busiest come first."""

from fastapi.routing import APIRoute

from . import (
    agents,
    alignments,
    boards,
    conversations,
    fleet,
    health,
    history,
    inboxes,
    leases,
    messages,
    ontologies,
    pair_folders,
    pairs,
    rejections,
    tasks,
    traces,
)

ROUTERS = [
    messages.router,
    inboxes.router,
    leases.router,
    conversations.router,
    boards.router,
    tasks.router,
    agents.search_router,
    conversations.costs_router,
    ontologies.router,
    alignments.router,
    pairs.router,
    fleet.router,
    pair_folders.router,
    history.router,
    agents.router,
    inboxes.operators_router,
    boards.limits_router,
    conversations.protocols_router,
    rejections.router,
    traces.router,
    health.router,
]

_BUSIEST = messages.validate, messages.dispatch, messages.dispatch_batch, inboxes.acknowledge
DIRECT_ROUTES = [
    route for router in ROUTERS for route in router.routes if isinstance(route, APIRoute) and route.endpoint in _BUSIEST
]
