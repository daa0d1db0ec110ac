"""`http`: a proxy that serves one vendor's HTTP API and calls another's."""

import logging
from typing import Annotated

import typer

from semantic import limits
from semantic.resolver import PairResolver

from .options import (
    AlignmentFile,
    Lexical,
    Model,
    PairDirectory,
    ReplyRulesFile,
    RulesFile,
    Store,
    files_to_translate_with,
    open_workspace,
)
from .output import warn

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20


def http(
    url: Annotated[str, typer.Argument(metavar="URL", help="The receiver's address, with its base path or without.")],
    source: Annotated[
        str | None, typer.Option("--as", metavar="SOURCE", help="The API to serve: an OpenAPI file or a stored name.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar="TARGET", help="The API to call: an OpenAPI file or a stored name.")
    ] = None,
    folder: PairDirectory = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: ReplyRulesFile = None,
    headers: Annotated[
        list[str] | None,
        typer.Option(
            "--header",
            metavar="'NAME: VALUE'",
            help="Send this to the receiver. ${VARIABLE} and ${file:PATH} stand for a secret. May be repeated.",
        ),
    ] = None,
    forward_header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A caller's header to pass on, such as Authorization. May be repeated."),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(
            min=0.001, max=10**7, metavar="SECONDS", help="How long to wait for a reply or a stream's next item."
        ),
    ] = limits.HTTP_SECONDS,
    host: Annotated[str, typer.Option(help="Needs SEMANTIC_TOKEN or --no-auth, except on loopback.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8002,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Serve on any address without a token.")] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The proxy's address in links, if not the one that callers use.")
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="FILE", help="Append calls and replies as examples, without credentials.")
    ] = None,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log every request.")] = False,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Serve one vendor's HTTP API by calling another's."""
    from semantic._util.http_server import KEEP_ALIVE_SECONDS, HttpServer, base_url, is_loopback, listen, required_token
    from semantic._util.json_logs import log_to_standard_error
    from semantic.bridges.http import ProxyApp

    token = required_token(host, no_auth)
    with open_workspace(store, model, lexical) as workspace:
        files = files_to_translate_with(alignment, rules, reply_rules, folder)
        resolver = PairResolver(workspace, source, target, files)
        resolver.refuse_unused_rules()
        pair = resolver.resolve("Run `semantic review`, then give --alignment.")
    app = ProxyApp(
        pair,
        url,
        headers=headers or (),
        forward_headers=forward_header or (),
        token=token,
        loopback_only=is_loopback(host),
        timeout=timeout,
        public_url=public_url,
        record=record,
    )
    warn(app.warnings)
    with listen(host, port) as listener:
        log_to_standard_error(access_log)
        settings = {"server_header": False, "proxy_headers": False, "timeout_keep_alive": KEEP_ALIVE_SECONDS}
        server = HttpServer(app, _GRACE_SECONDS, None, limit_concurrency=limits.HTTP_CONNECTIONS, **settings)
        log.info("serving", extra={"url": base_url(host, listener), "operations": app.operations, "token": bool(token)})
        server.run([listener])
    log.info("stopped")
