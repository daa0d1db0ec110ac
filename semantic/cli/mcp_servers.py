"""Turns what a user says of an MCP server into an endpoint, and a live server's tools into a file."""

from __future__ import annotations

import json
import logging
import re
from typing import TYPE_CHECKING, Annotated

import typer

from semantic import limits
from semantic.errors import SemanticError

from .output import warn

if TYPE_CHECKING:
    from semantic._util.document import Document
    from semantic.bridges.mcp.upstream import Endpoint

Headers = Annotated[
    list[str] | None,
    typer.Option("--header", metavar="'NAME: VALUE'", help="Send this to the MCP server at a URL. May be repeated."),
]

_HEADER = re.compile(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", re.ASCII)


def endpoint_of(server: list[str], headers: list[str] | None, timeout: float = limits.TOOL_SECONDS) -> Endpoint:
    from semantic.bridges.mcp.upstream import Endpoint

    pairs = [found for header in headers or [] if (found := _HEADER.fullmatch(header))]
    if len(pairs) < len(headers or []):
        raise SemanticError("bad-usage", "--header takes NAME: VALUE in ASCII, such as 'Authorization: Bearer abc'")
    endpoint = Endpoint(server, {pair[1]: pair[2] for pair in pairs}, timeout)
    if endpoint.url and len(server) > 1:
        raise SemanticError("bad-usage", "nothing may follow a server's URL; put the options before it")
    if headers and not endpoint.url:
        raise SemanticError("bad-usage", "--header is for a server at a URL; a command gets our environment instead")
    logging.lastResort = LoggedWarnings(logging.WARNING)
    return endpoint


def ontology_name(server_name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", server_name).strip("-.")[: limits.NAME_LENGTH] or "server"


def live_tools(server: list[str], headers: list[str] | None) -> Document:
    from semantic._util.document import Document
    from semantic.bridges.mcp.serving import fetch_tools

    name, tools = fetch_tools(endpoint_of(server, headers))
    return Document(f"{ontology_name(name)}.json", json.dumps({"tools": tools}, indent=1).encode())


class LoggedWarnings(logging.Handler):
    """The SDK logs a traceback for each stray line that a server prints."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        warn(
            [record.getMessage() + (f": {type(error).__name__}: {' '.join(str(error).split())[:300]}" if error else "")]
        )
