"""Every router. They are tried in order, so the busiest come first."""

from . import (
    agents,
    alignments,
    boards,
    conversations,
    health,
    history,
    inboxes,
    messages,
    ontologies,
    pairs,
    rejections,
    tasks,
    traces,
)

ROUTERS = [
    messages.router,
    inboxes.router,
    conversations.router,
    boards.router,
    tasks.router,
    agents.search_router,
    conversations.costs_router,
    ontologies.router,
    alignments.router,
    pairs.router,
    history.router,
    agents.router,
    inboxes.operators_router,
    boards.limits_router,
    conversations.protocols_router,
    rejections.router,
    traces.router,
    health.router,
]
