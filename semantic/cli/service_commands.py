"""`serve`, `find`, `costs`, `token` and `store`: running the service, and looking after its agents and its store."""

from dataclasses import asdict
from typing import Annotated

import typer

import semantic
from semantic import limits
from semantic._util.phrases import counted
from semantic._util.roles import Role
from semantic.errors import Code, SemanticError
from semantic.resolver import Workspace, is_file

from .options import AsJson, Lexical, Model, Store, model_options, open_workspace, read_seconds
from .output import say, say_json, table, tell

_MEASURES = ("messages", "bytes", "tokens")
token_app = typer.Typer(help="Create, list and revoke tokens.", no_args_is_help=True, rich_markup_mode=None)
store_app = typer.Typer(help="Export or import a whole store.", no_args_is_help=True, rich_markup_mode=None)

File = Annotated[str, typer.Argument(metavar="FILE")]


def serve(
    host: Annotated[str, typer.Option(help="Needs SEMANTIC_TOKEN or --no-auth, except on loopback.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Serve on any address without a token.")] = False,
    retention: Annotated[
        float,
        typer.Option(
            min=0, max=36500, metavar="DAYS", help="How long acknowledged messages, rejections and keys are kept."
        ),
    ] = limits.RETENTION_DAYS,
    inbox_limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="The unacknowledged messages at which an inbox refuses more.")
    ] = limits.INBOX_MESSAGES,
    rate_limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Requests per second for each caller.")
    ] = limits.REQUESTS_PER_SECOND,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log every request.")] = False,
    background: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="An ontology whose synonyms help. May be repeated."),
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Run the HTTP service, with its review page and API docs."""
    from semantic._util.http_server import required_token
    from semantic.api.server import serve as serve_hub

    token = required_token(host, no_auth)
    for file in background or []:
        semantic.load(file)  # A fault is better told now than at the first alignment.
    matching = {**model_options(model, lexical), "background": background or []}
    with semantic.Hub(store, inbox_limit=inbox_limit, matching=matching) as hub:
        serve_hub(hub, host, port, access_log=access_log, token=token, rate_limit=rate_limit, retention_days=retention)


def find(
    request: Annotated[str, typer.Argument(metavar="REQUEST", help="Such as 'pull the text out of this scan'.")],
    ontologies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ONTOLOGY]...", help="Files or stored names. By default, those that agents use."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many concepts to list.")] = 5,
    model: Model = None,
    lexical: Lexical = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Rank the concepts and agents that can serve a request."""
    from semantic.service import find_among

    with open_workspace(store, model, lexical) as workspace:
        if ontologies:
            vendors = [(workspace.ontology(name), _agents_of(name, workspace)) for name in ontologies]
            found = find_among(request, vendors, limit, workspace.matching)
        elif workspace.has_store and workspace.hub.ontologies.all():
            with semantic.Hub(store, matching=workspace.matching) as hub:
                found = hub.find(request, limit=limit)
        else:
            raise SemanticError(Code.BAD_USAGE, "no ontology is stored; name one or more files after the request")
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


def costs(
    by_conversation: Annotated[bool, typer.Option("--by-conversation", help="A row for each conversation.")] = False,
    agent: Annotated[str | None, typer.Option("--agent", metavar="NAME", help="Only this agent's traffic.")] = None,
    conversation: Annotated[str | None, typer.Option("--conversation", metavar="ID", help="Only this one.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Count the messages, bytes and tokens that agents have sent."""
    rows = []
    with open_workspace(store) as workspace:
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


@token_app.command("create")
def create_token(
    agent: Annotated[str, typer.Argument(metavar="NAME", help="An agent, or with --role the token's holder.")],
    role: Annotated[Role, typer.Option(help="A reviewer's decisions are signed with NAME.")] = "agent",
    expires_in: Annotated[str | None, typer.Option(metavar="TIME", help="Such as 8h or 30d.")] = None,
    ontology: Annotated[
        str | None, typer.Option(metavar="NAME", help="Register a new agent that uses this ontology.")
    ] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Print a new token. It can't be shown again."""
    if ontology and role != "agent":
        raise SemanticError(Code.BAD_USAGE, "only an agent has an ontology; give --ontology or --role, not both")
    seconds = None if expires_in is None else read_seconds(expires_in, "--expires-in")
    with semantic.Hub(store) as hub:
        if ontology and agent not in (known.name for known in hub.agents.all()):
            hub.agents.put(agent, ontology)
        token, secret = hub.tokens.create(agent, role=role, expires_in=seconds)
    if as_json:
        say_json({**asdict(token), "token": secret})
    else:
        say(secret)
        tell(f"Keep it now; only its digest is stored. To revoke it: semantic token revoke {token.id}")


@token_app.command("list")
def list_tokens(as_json: AsJson = False, store: Store = None) -> None:
    """List tokens by their ids."""
    with semantic.Hub(store) as hub:
        tokens = hub.tokens.all()
    if as_json:
        for token in tokens:
            say_json(asdict(token))
    else:
        rows = ((t.id, t.name, t.role, t.created_at, t.expires_at or "", t.revoked_at or "") for t in tokens)
        table(("id", "name", "role", "created", "expires", "revoked"), rows)


@token_app.command("revoke")
def revoke_token(id: Annotated[str, typer.Argument(metavar="ID")], store: Store = None) -> None:
    """Revoke a token, on every replica."""
    with semantic.Hub(store) as hub:
        hub.tokens.revoke(id)
    tell(f"Revoked {id}.")


@store_app.command("export")
def export_store(file: File, store: Store = None) -> None:
    """Back up the store to a new file. The service may keep running."""
    from semantic.store import store_exists

    if not store_exists(store):
        raise SemanticError(Code.UNREADABLE_FILE, "there is no store to export", store)
    with semantic.Hub(store) as hub:
        tell(f"Exported {_summary(hub.export_to(file))} to {file}.")


@store_app.command("import")
def import_store(file: File, store: Store = None) -> None:
    """Fill an empty store from an export. This also moves data from SQLite to PostgreSQL."""
    with semantic.Hub(store) as hub:
        tell(f"Imported {_summary(hub.import_from(file))}.")


def _summary(rows: dict[str, int]) -> str:
    nouns = {"ontologies": "ontology", "alignments": "alignment", "agents": "agent", "messages": "message"}
    return ", ".join(counted(rows[table], noun) for table, noun in nouns.items())
