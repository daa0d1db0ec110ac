"""`mcp` and `a2a`: proxies in front of an MCP server or an A2A agent. `mcp-tools`: our own functions as MCP tools."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from semantic import limits
from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.resolver import LiveOntology, PairResolver, Workspace

from . import output
from .options import (
    AlignmentFile,
    Lexical,
    Model,
    PairDirectory,
    ReplyRulesFile,
    RulesFile,
    Store,
    Waive,
    files_to_translate_with,
    model_options,
    open_workspace,
)
from .output import tell, warn

if TYPE_CHECKING:
    from semantic.bridges.credentials import Secrets
    from semantic.bridges.mcp.endpoint import Endpoint
    from semantic.bridges.mcp.tool_list import ToolPlanner

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Serve streamable HTTP at /mcp instead. 0 picks a free port.")
]
Host = Annotated[
    str | None,
    typer.Option(help="With --port; by default 127.0.0.1. Needs SEMANTIC_TOKEN or --no-auth, except on loopback."),
]
NoAuth = Annotated[bool, typer.Option("--no-auth", help="Serve on any address without a token.")]
_GRACE_SECONDS = 5
_EVERY_ADDRESS = ("", "0.0.0.0", "::")
Headers = Annotated[
    list[str] | None,
    typer.Option(
        "--header",
        metavar="'NAME: VALUE'",
        help="Send this to the URL; $NAME and ${file:PATH} are filled in. May be repeated.",
    ),
]


def mcp(
    server: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The command that starts the server, or its URL.")
    ],
    source: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="SOURCE", help="Offer the tools in this ontology's terms: a file or a stored name."
        ),
    ] = None,
    folder: PairDirectory = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: ReplyRulesFile = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="The name under which the server's tools are stored, if not its own."
        ),
    ] = None,
    waive: Waive = None,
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
    """Run a proxy for an MCP server."""
    from semantic.bridges.mcp.validate_only import ValidatingPlanner

    if folder and (source or name):
        raise SemanticError(Code.BAD_USAGE, "--pair gives the two sides; give no --as or --name beside it")
    if source is None and folder is None and (alignment or rules or reply_rules or name):
        raise SemanticError(Code.BAD_USAGE, "--alignment, --rules, --reply-rules and --name go with --as SOURCE")
    endpoint, serve = endpoint_of(server, headers, timeout), _mcp_transport(host, port, no_auth)
    if source is None and folder is None:
        serve(endpoint, ValidatingPlanner(waive or ()))
        return
    from semantic.bridges.mcp.translate import TranslatingPlanner

    files = files_to_translate_with(alignment, rules, reply_rules, folder)
    with open_workspace(store, model, lexical) as workspace:
        serve(endpoint, TranslatingPlanner(workspace, source, files, name, waive or ()))


def mcp_tools(
    host: Host = None,
    port: Port = None,
    no_auth: NoAuth = False,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Offer align, validate, convert and find as MCP tools."""
    from semantic.bridges.mcp.endpoint import Endpoint
    from semantic.bridges.mcp.own_tools import own_tools_server
    from semantic.bridges.mcp.validate_only import ValidatingPlanner

    new_workspace = partial(Workspace, store, output, model_options(model, lexical), reads_files=port is None)
    _mcp_transport(host, port, no_auth)(Endpoint(own_tools_server(new_workspace)), ValidatingPlanner())


def _mcp_transport(host: str | None, port: int | None, no_auth: bool) -> Callable[[Endpoint, ToolPlanner], None]:
    from semantic.bridges.mcp.serve import serve_http, serve_stdio

    if port is None:
        if host or no_auth:
            raise SemanticError(Code.BAD_USAGE, "--host and --no-auth go with --port")
        return serve_stdio
    from semantic._util.http_server import base_url, listen, required_token

    host = host or "127.0.0.1"
    token, listener = required_token(host, no_auth), listen(host, port)
    url = f"{base_url(host, listener)}/mcp"
    return partial(serve_http, listener=listener, token=token, ready=partial(tell, f"Serving MCP at {url}"))


def a2a(
    agent: Annotated[str, typer.Argument(metavar="URL", help="The agent's address, or that of its card.")],
    source: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="SOURCE", help="The callers' ontology: a file or a stored name. By default, the agent's."
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option("--to", metavar="TARGET", help="The agent's ontology. By default, what its card declares."),
    ] = None,
    folder: PairDirectory = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: ReplyRulesFile = None,
    free_text: Annotated[bool, typer.Option("--free-text", help="The agent reads requests in plain text.")] = False,
    forward_header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A caller's header to pass on, such as Authorization. May be repeated."),
    ] = None,
    headers: Headers = None,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=10**7, metavar="SECONDS", help="How long the agent may be silent.")
    ] = limits.A2A_SILENCE_SECONDS,
    host: Annotated[str, typer.Option(help="Needs SEMANTIC_TOKEN or --no-auth, except on loopback.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8001,
    no_auth: NoAuth = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The proxy's address in its card, if not its host and port.")
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Run a proxy for an A2A agent."""
    from semantic._util.http_server import HttpServer, base_url, is_loopback, listen, required_token
    from semantic.bridges.a2a import Upstream, create_app

    workspace = open_workspace(store, model, lexical)
    token = required_token(host, no_auth)
    if host in _EVERY_ADDRESS and not public_url:
        detail = "the card needs one address at which callers find the proxy; pass --public-url"
        raise SemanticError(Code.BAD_USAGE, detail)
    with listen(host, port) as listener:
        upstream = Upstream(agent, forward_headers=forward_header or (), timeout=timeout, headers=headers or ())
        with workspace:
            files = files_to_translate_with(alignment, rules, reply_rules, folder)
            theirs = target if target or folder else LiveOntology(upstream.ontology())
            resolver = PairResolver(workspace, source or theirs, theirs, files)
            resolver.refuse_unused_rules()
            warn(upstream.warnings)
            pair = resolver.resolve("Run `semantic review`, then give --alignment.")
        url = public_url or base_url(host, listener)
        app = create_app(
            upstream,
            pair.source,
            pair.target,
            pair.alignment,
            pair.rules,
            reply_rules=pair.reply_rules,
            routes=pair.routes,
            url=url,
            free_text=free_text,
            token=token,
            loopback_only=is_loopback(host) and not public_url,
        )
        warn(app.state.warnings)
        skills = counted(len(app.state.card.skills), "skill")
        logging.basicConfig(handlers=[LoggedWarnings(upstream.headers.secrets)], force=True)
        server = HttpServer(app, _GRACE_SECONDS)
        tell(f"Offering {skills} of {upstream.card.name} in the terms of {pair.source.name} at {url}")
        server.run([listener])


def endpoint_of(server: list[str], headers: list[str] | None, timeout: float = limits.TOOL_SECONDS) -> Endpoint:
    from semantic.bridges.credentials import UpstreamHeaders
    from semantic.bridges.mcp.endpoint import OWN_HEADERS, Endpoint

    endpoint = Endpoint(server, UpstreamHeaders(headers or (), own=OWN_HEADERS), timeout)
    if endpoint.url and len(server) > 1:
        raise SemanticError(Code.BAD_USAGE, "nothing may follow a server's URL; put the options before it")
    if headers and not endpoint.url:
        raise SemanticError(Code.BAD_USAGE, "--header is for a server at a URL; a command gets our environment instead")
    logging.lastResort = LoggedWarnings(endpoint.headers.secrets)
    return endpoint


class LoggedWarnings(logging.Handler):
    """The SDK logs a traceback for each stray line that a server prints."""

    def __init__(self, secrets: Secrets) -> None:
        super().__init__(logging.WARNING)
        self._secrets = secrets

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        cause = f": {type(error).__name__}: {self._secrets.redact(' '.join(str(error).split()))[:300]}" if error else ""
        warn([self._secrets.redact(record.getMessage()) + cause])
