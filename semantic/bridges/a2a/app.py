"""The proxy agent as an ASGI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from a2a.server.context import ServerCallContext
from a2a.server.routes import DefaultServerCallContextBuilder, create_agent_card_routes, create_jsonrpc_routes
from a2a.utils.errors import InvalidRequestError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from semantic import limits
from semantic.gate import Gate
from semantic.model import Alignment, Ontology, Rules
from semantic.ontology import export_turtle

from .card import ONTOLOGY_PATH, TURTLE, offered, proxy_card
from .connection import Connection
from .parts import Direction, only
from .proxy import Proxy
from .upstream import Upstream, web_address


def create_app(
    upstream: Upstream,
    source: Ontology,
    target: Ontology,
    alignment: Alignment,
    rules: Rules | None = None,
    *,
    url: str,
    reply_rules: Rules | None = None,
    free_text: bool = False,
) -> Starlette:
    """An agent that callers reach at `url` and that speaks `source`, before one that speaks `target`.

    `rules` reshape requests and `reply_rules` what comes back. With `free_text`, the upstream agent reads text parts.
    The app's `state` has its `card`, and `warnings` that say what is not offered and why.
    """
    url = str(web_address(url)).rstrip("/")
    there = Direction(source, target, Gate(source, target, alignment, rules, free_text=free_text), "request")
    back = Direction(target, source, Gate(target, source, alignment.reversed(), reply_rules), "inform")
    skills, warnings = offered(there, back, upstream.card)
    card = proxy_card(upstream, there, skills, url, free_text=free_text)
    connection = Connection(upstream)
    proxy = Proxy(connection, there, back, only(concept for concept, _ in skills))
    turtle = export_turtle(source)

    async def ontology(_request: Request) -> Response:
        return Response(turtle, media_type=TURTLE)

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with connection.http:
            yield

    routes = [
        *create_agent_card_routes(card),
        *create_jsonrpc_routes(proxy, "/", _NoPages(), enable_v0_3_compat=True),
        Route(ONTOLOGY_PATH, ontology),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, max_body_size=limits.A2A_BYTES)
    app.state.card = card
    app.state.warnings = list(dict.fromkeys([*there.gate.warnings, *back.gate.warnings, *warnings]))
    return app


class _NoPages(DefaultServerCallContextBuilder):
    """Any page that the user has open could reach a proxy on loopback. Browsers send an origin with each POST."""

    def build(self, request: Request) -> ServerCallContext:
        if "origin" in request.headers:
            raise InvalidRequestError("A web page may not call this agent")
        return super().build(request)
