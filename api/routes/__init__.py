"""Every router. They are tried in order, so the busiest come first."""

from . import (
    agents,
    alignments,
    boards,
    conversations,
    costs,
    finding,
    health,
    inboxes,
    messages,
    ontologies,
    pairs,
    protocols,
    rejections,
    tasks,
    units,
)

ROUTERS = [
    messages.router,
    inboxes.router,
    conversations.router,
    boards.router,
    tasks.router,
    finding.router,
    costs.router,
    ontologies.router,
    units.router,
    alignments.router,
    pairs.router,
    agents.router,
    protocols.router,
    rejections.router,
    health.router,
]
