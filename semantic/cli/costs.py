"""`costs`: the messages, bytes and tokens of the stored traffic."""

from typing import Annotated

import typer

from .options import AsJson, Store
from .output import say_json, table, tell
from .workspace import Workspace

_MEASURES = ("messages", "bytes", "tokens")


def costs(
    by_conversation: Annotated[bool, typer.Option("--by-conversation", help="A row for each conversation.")] = False,
    agent: Annotated[str | None, typer.Option("--agent", metavar="NAME", help="Only this agent's traffic.")] = None,
    conversation: Annotated[str | None, typer.Option("--conversation", metavar="ID", help="Only this one.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Count the messages, bytes and tokens that agents have sent."""
    rows = []
    with Workspace(store) as workspace:
        if workspace.has_store:
            count = workspace.hub.costs.by_conversation if by_conversation else workspace.hub.costs.by_agent
            rows = count(agent=agent, conversation=conversation)
    if not rows:
        tell("No such traffic is stored.")
    elif as_json:
        for row in rows:
            say_json(row)
    elif by_conversation:
        cells = ((row["conversation"] or "(none)", *_cells(row)) for row in rows)
        table(("CONVERSATION", "MESSAGES", "BYTES", "TOKENS"), cells)
    else:
        cells = ((row["agent"], *_cells(row["sent"]), *_cells(row["received"])) for row in rows)
        table(("AGENT", "SENT", "BYTES", "TOKENS", "RECEIVED", "BYTES", "TOKENS"), cells)


def _cells(cost: dict[str, int]) -> list[str]:
    return [f"{cost[measure]:,}" for measure in _MEASURES]
