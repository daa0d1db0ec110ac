"""`serve`: the HTTP service."""

import os
from importlib import import_module
from typing import Annotated

import typer

import semantic
from semantic import limits

from .options import Lexical, Model, Store
from .workspace import model_options


def serve(
    host: Annotated[str, typer.Option(help="Off loopback it needs SEMANTIC_TOKEN, or --no-auth.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Serve off loopback without a token.")] = False,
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
        int, typer.Option(min=1, metavar="N", help="Requests a second, for each caller.")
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
    from semantic.service import Hub

    server = import_module("semantic.api.server")
    token = os.environ.get("SEMANTIC_TOKEN", "").strip() or None
    server.check_exposure(host, token, no_auth)
    for file in background or []:
        semantic.load(file)  # A fault is better told now than at the first alignment.
    matching = {**model_options(model, lexical), "background": background or []}
    with Hub(store, inbox_limit=inbox_limit, matching=matching) as hub:
        server.serve(
            hub, host, port, access_log=access_log, token=token, rate_limit=rate_limit, retention_days=retention
        )
