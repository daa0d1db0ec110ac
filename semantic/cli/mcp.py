"""`mcp`: the gate in front of an MCP server. `mcp-tools`: our own functions as one."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic import limits
from semantic.errors import SemanticError

from .mcp_servers import Headers, endpoint_of
from .options import AlignmentFile, Lexical, Model, RulesFile, Store
from .output import tell
from .workspace import Workspace, model_options

if TYPE_CHECKING:
    from semantic.bridges.mcp.offers import Planner
    from semantic.bridges.mcp.upstream import Endpoint

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Serve streamable HTTP at /mcp instead. 0 takes any that is free.")
]
Host = Annotated[
    str | None,
    typer.Option(help="With --port; by default 127.0.0.1. Off loopback it needs SEMANTIC_TOKEN or --no-auth."),
]
NoAuth = Annotated[bool, typer.Option("--no-auth", help="Serve off loopback without a token.")]


def mcp(
    server: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The command that starts the server, or its URL.")
    ],
    source: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="SOURCE", help="Offer the tools in this ontology's words: a file or a stored name."
        ),
    ] = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rules that reshape results. Without it: the stored ones.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="The name under which the server's tools are stored, if not its own."
        ),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=10**7, metavar="SECONDS", help="How long to wait for each answer.")
    ] = limits.TOOL_SECONDS,
    headers: Headers = None,
    host: Host = None,
    port: Port = None,
    no_auth: NoAuth = False,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Gate an MCP server's tools, as a proxy on standard input and output."""
    from semantic.bridges.mcp.offers import own_words

    if source is None and (alignment or rules or reply_rules or name):
        raise SemanticError("bad-usage", "--alignment, --rules, --reply-rules and --name go with --as SOURCE")
    endpoint, serve = endpoint_of(server, headers, timeout), _way_to_serve(host, port, no_auth)
    if source is None:
        serve(endpoint, own_words)
        return
    from .mcp_pairing import Given, Pairer

    given = Given(
        source,
        name,
        semantic.load_alignment(alignment) if alignment else None,
        semantic.load_rules(rules) if rules else None,
        semantic.load_rules(reply_rules) if reply_rules else None,
        model_options(model, lexical),
    )
    with Workspace(store) as workspace:
        serve(endpoint, Pairer(workspace, given))


def mcp_tools(
    host: Host = None,
    port: Port = None,
    no_auth: NoAuth = False,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Offer align, validate, convert and find as MCP tools."""
    from semantic.bridges.mcp.offers import own_words
    from semantic.bridges.mcp.toolbox import tool_server
    from semantic.bridges.mcp.upstream import Endpoint

    from .mcp_toolbox import Toolbox

    model_options(model, lexical)  # A clash is better told now than at the first call.
    serve = _way_to_serve(host, port, no_auth)
    with Workspace(store) as workspace:
        stored = [each.name for each in workspace.hub.ontologies.all()] if workspace.has_store else []
    box = Toolbox(store, model, lexical, reads_files=port is None)
    instructions = f"Translates between vendors' vocabularies and units. Stored: {', '.join(stored) or 'no ontology'}."
    serve(Endpoint(tool_server((box.align, box.validate, box.convert, box.find), instructions)), own_words)


def _way_to_serve(host: str | None, port: int | None, no_auth: bool) -> Callable[[Endpoint, Planner], None]:
    from semantic.bridges.mcp.serving import serve_http, serve_stdio

    if port is None:
        if host or no_auth:
            raise SemanticError("bad-usage", "--host and --no-auth go with --port")
        return serve_stdio
    http, host = import_module("semantic.api.server"), host or "127.0.0.1"
    token = os.environ.get("SEMANTIC_TOKEN", "").strip() or None
    http.check_exposure(host, token, no_auth)
    listener = http.listen(host, port)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp"
    return partial(serve_http, listener=listener, token=token, ready=partial(tell, f"Serving MCP at {url}"))
