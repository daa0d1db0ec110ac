"""Calls the busiest routes directly. FastAPI's routing and injection would cost more than judging the message."""

from collections.abc import Iterable

from fastapi import Request
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from semantic.errors import SemanticError

from .responses import refusal


class Shortcut:
    """Each route is a POST to a fixed path, has no dependencies, takes a `Request` and gives a `Response`."""

    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute]) -> None:
        self._app = app
        self._routes = {route.path: route for route in routes if isinstance(route, APIRoute)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._routes.get(scope["path"]) if scope.get("method") == "POST" else None
        if route is None:
            return await self._app(scope, receive, send)
        scope["route"] = route
        try:
            response = await route.endpoint(Request(scope, receive))
        except (SemanticError, HTTPException) as error:
            response = refusal(scope, error)
        await response(scope, receive, send)
        return None
