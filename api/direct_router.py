"""Calls the busiest routes directly, since FastAPI's routing and injection cost more than checking a message."""

from collections import defaultdict
from collections.abc import Iterable

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from semantic.errors import SemanticError

from .rendering import error_response


class DirectRouter:
    """A route here has no dependencies and checks its own query.

    It takes a `Request` and its path's parameters as text, and returns a `Response`.
    """

    def __init__(self, app: ASGIApp, routes: Iterable[APIRoute]) -> None:
        self._app = app
        self._by_method: defaultdict[str, list[APIRoute]] = defaultdict(list)
        for route in routes:
            for method in route.methods or ():
                self._by_method[method].append(route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._by_method.get(scope.get("method", ""), ()):
            if found := route.path_regex.fullmatch(scope["path"]):
                break
        else:
            return await self._app(scope, receive, send)
        scope["route"] = route
        parameters = {name: each.convert(found[name]) for name, each in route.param_convertors.items()}
        try:
            response: Response = await route.endpoint(Request(scope, receive), **parameters)
        except (SemanticError, HTTPException) as error:
            response = error_response(scope, error)
        return await response(scope, receive, send)
