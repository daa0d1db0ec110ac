"""`a2a`: the gate in front of an A2A agent."""

from __future__ import annotations

import logging
import signal
import socket
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

import typer

import semantic
from semantic import limits
from semantic.errors import SemanticError

from .mcp_servers import LoggedWarnings
from .options import AlignmentFile, Lexical, Model, RulesFile, Store
from .output import counted, progress, tell, warn
from .workspace import Workspace, model_options

if TYPE_CHECKING:
    from starlette.applications import Starlette

    from semantic import Alignment, Ontology

_GRACE_SECONDS = 5
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def a2a(
    agent: Annotated[str, typer.Argument(metavar="URL", help="The agent's address, or that of its card.")],
    source: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="SOURCE", help="The callers' ontology: a file or a stored name. Else the agent's."
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option("--to", metavar="TARGET", help="The agent's ontology. Without it: what its card declares."),
    ] = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rules that reshape replies. Without it: the stored ones.")
    ] = None,
    free_text: Annotated[bool, typer.Option("--free-text", help="The agent reads requests in plain text.")] = False,
    forward_header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A caller's header to pass on, such as Authorization. May be repeated."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=10**7, metavar="SECONDS", help="How long the agent may be silent.")
    ] = limits.A2A_SILENCE_SECONDS,
    host: Annotated[str, typer.Option(help="Off loopback it needs --no-auth.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8001,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Serve off loopback; the proxy checks no caller.")] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The proxy's address in its card, if not its host and port.")
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Offer an A2A agent in its callers' words, as a proxy agent."""
    from semantic.bridges.a2a import Upstream, create_app

    matching = model_options(model, lexical)
    with _listen(host, port, no_auth, public_url) as listener:
        upstream = Upstream(agent, forward_headers=forward_header or (), timeout=timeout)
        there, back = (semantic.load_rules(file) if file else None for file in (rules, reply_rules))
        mappings = semantic.load_alignment(alignment) if alignment else None
        with Workspace(store) as workspace:
            theirs = workspace.ontology(target) if target else upstream.ontology()
            ours = workspace.ontology(source) if source else theirs
            if target and workspace.is_stored(target, theirs) and workspace.is_stored(source or target, ours):
                hub = workspace.hub
                ours, theirs = hub.ontologies.get(ours.name), hub.ontologies.get(theirs.name)
                there = there or hub.rules.get(ours.name, theirs.name)
                back = back or hub.rules.get(theirs.name, ours.name)
                mappings = hub.alignments.current(ours.name, theirs.name) if mappings is None else mappings
        warn(upstream.warnings)
        if mappings is None:
            mappings = _align(ours, theirs, matching)
        warn(mappings.warnings)
        url = public_url or f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        app = create_app(upstream, ours, theirs, mappings, there, reply_rules=back, url=url, free_text=free_text)
        warn(app.state.warnings)
        skills = counted(len(app.state.card.skills), "skill")
        _serve(app, listener, f"Offering {skills} of {upstream.card.name} in the words of {ours.name} at {url}")


def _listen(host: str, port: int, no_auth: bool, public_url: str | None) -> socket.socket:
    if not (no_auth or import_module("semantic.api.guard").is_loopback(host)):
        raise SemanticError("bad-usage", f"on {host} others can reach the agent through the proxy; pass --no-auth")
    if host in _EVERY_ADDRESS and not public_url:
        raise SemanticError(
            "bad-usage", "the card needs one address at which callers find the proxy; pass --public-url"
        )
    listener: socket.socket = import_module("semantic.api.server").listen(host, port)
    return listener


def _align(ours: Ontology, theirs: Ontology, matching: dict[str, Any]) -> Alignment:
    if ours is theirs:
        return semantic.Alignment()
    with progress() as report:
        alignment = semantic.align(ours, theirs, progress=report, **matching)
    tell("Using an alignment made just now, which confirms nothing. Run `semantic review`, then give --alignment.")
    return alignment


def _serve(app: Starlette, listener: socket.socket, greeting: str) -> None:
    import uvicorn

    logging.basicConfig(handlers=[LoggedWarnings()], force=True)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=_GRACE_SECONDS))
    # uvicorn raises the signal again once it has shut down, and a clean stop should end with status 0.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    tell(greeting)
    server.run([listener])
