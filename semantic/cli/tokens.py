"""`token`: the tokens with which agents reach the service."""

from dataclasses import asdict
from typing import Annotated

import typer

from .options import AsJson, Store
from .output import say, say_json, table, tell

app = typer.Typer(help="Create, list and revoke agents' tokens.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def create(
    agent: Annotated[str, typer.Argument(metavar="AGENT")],
    ontology: Annotated[str | None, typer.Option(metavar="NAME", help="Registers a new agent as speaking it.")] = None,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Print a new token for an agent. It can't be shown again."""
    from semantic.service import Hub

    with Hub(store) as hub:
        if ontology and agent not in (known.name for known in hub.agents.all()):
            hub.agents.put(agent, ontology)
        token, secret = hub.tokens.create(agent)
    if as_json:
        say_json({**asdict(token), "token": secret})
    else:
        say(secret)
        tell(f"Keep it now; only its digest is stored. To revoke it: semantic token revoke {token.id}")


@app.command("list")
def list_tokens(as_json: AsJson = False, store: Store = None) -> None:
    """List tokens by their ids."""
    from semantic.service import Hub

    with Hub(store) as hub:
        tokens = hub.tokens.all()
    if as_json:
        for token in tokens:
            say_json(asdict(token))
    else:
        table(
            ("id", "agent", "created", "revoked"), ((t.id, t.agent, t.created_at, t.revoked_at or "") for t in tokens)
        )


@app.command()
def revoke(id: Annotated[str, typer.Argument(metavar="ID")], store: Store = None) -> None:
    """Revoke a token, on every replica."""
    from semantic.service import Hub

    with Hub(store) as hub:
        hub.tokens.revoke(id)
    tell(f"Revoked {id}.")
