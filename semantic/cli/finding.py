"""`find`: the concepts, and the agents, that can serve a request in plain English."""

from typing import Annotated

import typer

import semantic
from semantic.errors import SemanticError

from .options import AsJson, Lexical, Model, Store
from .output import say_json, table, tell
from .workspace import Workspace, is_file, model_options


def find(
    request: Annotated[str, typer.Argument(metavar="REQUEST", help="Such as 'pull the text out of this scan'.")],
    ontologies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ONTOLOGY]...", help="Files or stored names. By default, those that agents speak."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many concepts to list.")] = 5,
    model: Model = None,
    lexical: Lexical = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Rank the concepts and agents that can serve a request."""
    from semantic.service import find_among

    options = model_options(model, lexical)
    with Workspace(store) as workspace:
        if ontologies:
            vendors = [(workspace.ontology(name), _agents_of(name, workspace)) for name in ontologies]
            found = find_among(request, vendors, limit, options)
        elif workspace.has_store and workspace.hub.ontologies.all():
            with semantic.Hub(store, matching=options) as hub:
                found = hub.find(request, limit=limit)
        else:
            raise SemanticError("bad-usage", "no ontology is stored; name one or more files after the request")
    if as_json:
        for each in found:
            say_json(each)
    elif found:
        rows = (
            (each["name"], each["ontology"], f"{each['confidence']:.2f}", each["status"], ", ".join(each["agents"]))
            for each in found
        )
        table(("CONCEPT", "ONTOLOGY", "CONFIDENCE", "STATUS", "AGENTS"), rows)
    if not found:
        tell("No concept fits.")
    elif found[0]["doubts"]:
        tell(f"{found[0]['name']} is not a clear reading: {'; '.join(found[0]['doubts'])}")


def _agents_of(name: str, workspace: Workspace) -> list[str]:
    return [] if is_file(name) else [agent.name for agent in workspace.hub.agents.all() if agent.ontology == name]
