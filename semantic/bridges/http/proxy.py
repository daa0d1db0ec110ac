"""The way of one call: find its operation, read it, gate it, send it once, and answer."""

import asyncio

import httpx
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from semantic._util.json_codec import write_json
from semantic.errors import Code
from semantic.model import Json, Problem, Verdict
from semantic.model.pointers import format_key

from ..credentials import REDACTED, Secrets, secrets_in
from .call_reader import Incoming, read_call
from .call_writer import write_call
from .exchange import Exchange
from .failures import ProxyError, UnfitValueError, rejection
from .forms import read_urlencoded
from .links import PAGE_KEY, Links
from .monitor import Monitor
from .pairing import Pairing
from .replies import Replies, is_streamed
from .upstream import Upstream

_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")


class Proxy:
    """An ASGI app for HTTP requests that have passed the guard."""

    def __init__(
        self, pairing: Pairing, upstream: Upstream, monitor: Monitor, links: Links, secrets: Secrets, url: str | None
    ) -> None:
        self._pairing, self._upstream, self._monitor, self._links = pairing, upstream, monitor, links
        self._secrets, self._url = secrets, url
        self._replies = Replies(pairing, upstream, links, monitor, secrets)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        message = await receive()
        if message["type"] != "http.request":
            return  # The caller left before its call was whole.
        exchange = None
        try:
            exchange = self._exchange(scope, message.get("body", b""))
            await self._call(self._request(exchange, scope), exchange, scope, receive, send)
        except ProxyError as error:
            scope["error"] = error
            callers = exchange.callers_secrets().values if exchange else ()
            await error.response(Secrets([*self._secrets.values, *callers]))(scope, receive, send)

    def _exchange(self, scope: Scope, body: bytes) -> Exchange:
        method, path, table = scope["method"], scope["raw_path"].decode("latin-1"), self._pairing.ours
        if not (found := path.isascii() and table.find_served(method, path)):
            source = self._pairing.pair.source.name
            if allowed := ", ".join(each for each in table.methods if path.isascii() and table.find_served(each, path)):
                detail = f"{source} has no {method} at this path, only {allowed}"
                raise ProxyError(405, Code.UNKNOWN_CONCEPT, detail, headers={"allow": allowed})
            raise ProxyError(404, Code.UNKNOWN_CONCEPT, f"{source} has no operation at {method} {path[:200]}")
        scope["operation"] = route = found[0]
        if not (crossing := self._pairing.crossings.get(route)):
            target = self._pairing.pair.target.name
            detail = f"{route.concept.name} ({route.operation}) is not paired with an operation of {target}"
            raise self._rejection([Problem(Code.UNALIGNED_CONCEPT, "", detail)])
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            headers[name] = f"{headers[name]}{'; ' if name == 'cookie' else ','}{value}" if name in headers else value
        if any(headers[name].upper() != method for name in _OVERRIDES if name in headers):
            raise ProxyError(400, Code.BAD_REQUEST, "The proxy takes no header that overrides the method")
        origin = self._url or f"{scope['scheme']}://{headers.get('host', 'localhost')}"
        return Exchange(crossing, Incoming(found[1], [], headers, body), origin, path)

    def _request(self, exchange: Exchange, scope: Scope) -> httpx.Request:
        crossing, incoming, upstream = exchange.crossing, exchange.incoming, self._upstream
        try:
            query = read_urlencoded(scope["query_string"]) if scope["query_string"] else []
            incoming.query = [pair for pair in query if pair[0] != PAGE_KEY]
            exchange.fields = read_call(crossing.ours, incoming)
        except UnfitValueError as error:
            raise self._rejection([error.problem]) from None
        for field, name in crossing.credential_headers.items():
            if name in scope.get("token_headers", ()):
                exchange.fields[field] = REDACTED  # The sender's file may require it.
        verdict = self._pairing.translator.translate(exchange.fields, crossing.ours.concept)
        problems = verdict.problems or self._leaks(exchange, verdict.content)
        if not problems:
            try:
                call = write_call(crossing.theirs, verdict.content, self._pairing.theirs)
            except UnfitValueError as error:
                problems = [_at_senders_path(error.problem, verdict, exchange.fields)]
        if problems and not verdict.problems:
            raise self._rejection(problems)
        self._monitor.note_call(exchange, verdict)
        if problems:
            raise rejection(problems)
        exchange.translated = verdict.content
        exchange.sent_path = upstream.base_path(crossing.theirs) + call.path
        if len(query) > len(incoming.query):
            exchange.sent_path, call.query = self._links.page_of(dict(query)[PAGE_KEY], exchange)
        headers = {"accept": crossing.accepted} | call.headers | upstream.headers.for_call(incoming.headers)
        return upstream.request(crossing.theirs.operation.method, exchange.sent_path, call.query, headers, call.body)

    def _rejection(self, problems: list[Problem]) -> ProxyError:
        """For a reason outside the gate, so that the call is no example."""
        self._monitor.count("call", Verdict("rejected", problems=problems))
        return rejection(problems)

    def _leaks(self, exchange: Exchange, content: Json) -> list[Problem]:
        """No mapping or rule carries a caller's credential across, unless the user has named its header."""
        problems = []
        for field, name in exchange.crossing.credential_headers.items():
            value = exchange.fields.get(field)
            is_named = name in self._upstream.headers.forwarded and value != REDACTED
            if isinstance(value, str) and not is_named and Secrets(secrets_in(value)).occur_in(write_json(content)):
                otherwise = f", or start the proxy with --forward-header {name}" if name else ""
                detail = f"{field} is a credential; drop it by a rule{otherwise}"
                problems.append(Problem(Code.UNALIGNED_FIELD, format_key(field), detail))
        return problems

    async def _call(
        self, request: httpx.Request, exchange: Exchange, scope: Scope, receive: Receive, send: Send
    ) -> None:
        response: httpx.Response | None = None
        failures: list[ProxyError] = []
        try:
            with self._upstream.failures():
                async with asyncio.timeout(self._upstream.timeout):
                    response = await self._upstream.send(request)
                    body = None if is_streamed(response) else await self._replies.body_of(response, exchange)
            if body is None:
                await _until_caller_leaves(self._replies.stream(response, exchange, failures), receive, send)
                scope["error"] = next(iter(failures), None)
            else:
                await self._replies.whole(response, body, exchange)(scope, receive, send)
        finally:
            if response:
                await response.aclose()


async def _until_caller_leaves(answer: StreamingResponse, receive: Receive, send: Send) -> None:
    """Also while the receiver is silent, so that it stops its work at once."""
    async with asyncio.TaskGroup() as group:
        streaming = group.create_task(answer.stream_response(send))
        watching = group.create_task(answer.listen_for_disconnect(receive))
        streaming.add_done_callback(lambda _: watching.cancel())
        watching.add_done_callback(lambda _: streaming.cancel())


def _at_senders_path(problem: Problem, verdict: Verdict, sent: dict[str, Json]) -> Problem:
    """A value that can't be written is known by the receiver's name for it. The path is empty where that is unsure."""
    delivered = [value for name, value in verdict.content.items() if format_key(name) == problem.path]
    paths = [each.path for each in verdict.changes if each.delivered_path == problem.path]
    paths = paths or [format_key(name) for name, value in sent.items() if value in delivered]
    path = problem.path if problem.path in paths else paths[0] if len(paths) == 1 else ""
    return Problem(problem.code, path, problem.detail)
