"""Gives the receiver's answer to the caller, in the sender's words and status: whole, or item by item."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

import httpx
from starlette.responses import Response as HttpResponse
from starlette.responses import StreamingResponse

from semantic import limits
from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Concept, Json, Kind, Problem
from semantic.model.operation import EVENT_STREAM, Response, essence, is_stream
from semantic.translator import ReplyGate

from ..credentials import Secrets
from .call_writer import JSON
from .exchange import Exchange
from .failures import NO_RETRY, ProxyError, cause_in
from .links import Links
from .monitor import Monitor
from .pairing import Pairing
from .streams import END_MARK, Item, read_events, read_lines, write_event, write_line
from .text_values import typed
from .upstream import Upstream, body_chunks, unusable_status

# These mean the same at every vendor. Others, such as those on rate limits, differ in their units.
_COMMON_HEADERS = ("retry-after", "retry-after-ms", "request-id", "x-request-id")
_ERROR_HEADERS = (*_COMMON_HEADERS, *NO_RETRY)
_NO_BODY = (204, 205, 304)
_ERROR_TEXT_LENGTH = 2000


class Replies:
    def __init__(self, pairing: Pairing, upstream: Upstream, links: Links, monitor: Monitor, secrets: Secrets) -> None:
        self._pair, self._translator = pairing.pair, pairing.translator
        self._upstream, self._links, self._monitor, self._secrets = upstream, links, monitor, secrets
        self._own_gate: Gate | None = None

    async def body_of(self, response: httpx.Response, exchange: Exchange) -> bytes:
        chunks, size = [], 0
        async for chunk in body_chunks(response):
            chunks.append(chunk)
            if (size := size + len(chunk)) > limits.HTTP_BYTES:
                if not response.is_success:
                    return b""
                raise _untranslatable(exchange, response, f"it is larger than {limits.HTTP_BYTES >> 20} MiB")
        return self._secrets.redact_bytes(b"".join(chunks))

    def whole(self, response: httpx.Response, body: bytes, exchange: Exchange) -> HttpResponse:
        status = response.status_code
        if status >= 400:
            raise self._receivers_error(response, body)
        headers, crossing = self._headers(response, exchange), exchange.crossing
        if status == 304 or crossing.ours.operation.method == "HEAD":
            return HttpResponse(None, 304 if status == 304 else _status(crossing.whole, status), headers)
        if crossing.wants_stream(exchange.fields, exchange.incoming.headers.get("accept", "")):
            raise _untranslatable(exchange, response, "the caller expects a stream, and the reply is none")
        with_body, without = ([each for each in crossing.whole if bool(each.media_type) == has] for has in (1, 0))
        if not with_body or (without and not body):
            return HttpResponse(None, _status(without, status), headers)
        kind = essence(response.headers.get("content-type", ""))
        if opaque := [each for each in with_body if _passes_as_bytes(each, kind, crossing.theirs.operation.successes)]:
            headers["content-type"] = response.headers["content-type"]
            headers["content-security-policy"] = "sandbox"
            return HttpResponse(body, _status(opaque, status), headers)
        content, concept = self._content(response, body, exchange)
        if self._links.may_be_in(body, exchange):
            content = self._links.in_content(content, exchange)
        fitting = [each for each in with_body if each.concept == concept.iri]
        media_type = min((each.media_type for each in fitting), key=lambda each: "json" not in each, default=JSON)
        is_text = isinstance(content, str) and media_type.startswith("text/")
        if not is_text and ("json" not in media_type or "*" in media_type):
            media_type = JSON
        return HttpResponse(self._encoded(content, is_text), _status(fitting, status), headers, media_type)

    def _content(self, response: httpx.Response, body: bytes, exchange: Exchange) -> tuple[Json, Concept]:
        """The reply as the sender writes it, and its concept."""
        operation, status = exchange.crossing.ours.concept, response.status_code
        ends = self._translator.reply_gate(operation, status=status)
        described = any(each.concept for each in exchange.crossing.theirs.operation.responses_for(status))
        if not body and not (ends and described) and operation.reply:
            return {}, self._empty_reply(operation.reply, response, exchange)
        if ends is None:
            raise _untranslatable(exchange, response, self._translator.why_no_reply(operation, status=status))
        try:
            reply = self._read(body, response, ends)
        except SemanticError as error:
            raise _untranslatable(exchange, response, error.detail) from None
        verdict = ends.check(reply, exchange.fields)
        is_usual = not self._monitor.recorder or ends.sent.iri == exchange.crossing.theirs.concept.reply
        self._monitor.note_reply(exchange, reply, verdict, None if is_usual else status, False)
        if verdict.problems:
            raise _untranslatable(exchange, response, problems=verdict.problems)
        return verdict.content, ends.delivered

    def _read(self, body: bytes, response: httpx.Response, ends: ReplyGate) -> Json:
        if body:
            is_text = _is_text(ends.sent) and "json" not in response.headers.get("content-type", "")
            return _text(body) if is_text else read_json(body)
        if ends.sent.wrapper:
            raise SemanticError(Code.BAD_ANSWER, "it has no body")
        # Some vendors answer in headers alone, which a correction can name as the reply's fields.
        named = (each for each in ends.sent.fields if each.name.isascii() and each.name in response.headers)
        reply = {each.name: typed(response.headers[each.name], each.value, self._pair.target) for each in named}
        if not reply and response.status_code not in (201, 202, *_NO_BODY):
            raise SemanticError(Code.BAD_ANSWER, "it has no body")
        return self._secrets.redact_json(reply)

    def _empty_reply(self, iri: str, response: httpx.Response, exchange: Exchange) -> Concept:
        """The receiver says nothing, which is an empty object if the sender's file allows one."""
        source = self._pair.source
        self._own_gate = self._own_gate or Gate(source, source, Alignment())
        verdict = self._own_gate.check_fields(source.concepts[iri], {})
        self._monitor.count("reply", verdict)
        if verdict.problems:
            raise _untranslatable(exchange, response, "it has no body", verdict.problems)
        return source.concepts[iri]

    def _encoded(self, content: Json, is_text: bool) -> bytes:
        return self._secrets.redact_bytes((content if is_text else write_json(content)).encode())

    def _headers(self, response: httpx.Response, exchange: Exchange) -> dict[str, str]:
        theirs = response.headers
        headers = {name: theirs[name] for name in _COMMON_HEADERS if name in theirs}
        if "link" in theirs:
            headers["link"] = self._links.in_header(theirs["link"], exchange)
        if "location" in theirs:
            headers["location"] = self._links.lead_back(theirs["location"], exchange) or ""
        return self._safe(headers) | {"x-content-type-options": "nosniff"}

    def _safe(self, headers: dict[str, str]) -> dict[str, str]:
        return {name: self._secrets.redact(text) for name, text in headers.items() if text and text.isascii()}

    def _receivers_error(self, response: httpx.Response, body: bytes) -> ProxyError:
        try:
            said = read_json(body)
        except SemanticError:
            said = body.decode(errors="replace")[:_ERROR_TEXT_LENGTH]
        headers = self._safe({name: response.headers[name] for name in _ERROR_HEADERS if name in response.headers})
        message = cause_in(self._secrets.redact_json(said)) or f"The receiver answered {response.status_code}"
        return ProxyError(response.status_code, Code.UPSTREAM_ERROR, message, headers=headers, upstream=said or None)

    def stream(self, response: httpx.Response, exchange: Exchange, failures: list[ProxyError]) -> StreamingResponse:
        """A failure after the stream has begun is its last item, and is added to `failures`."""
        crossing, status = exchange.crossing, response.status_code
        if crossing.wants_stream(exchange.fields, exchange.incoming.headers.get("accept", "")) is False:
            raise _untranslatable(exchange, response, "it is a stream, and the caller expects one whole reply")
        ends = self._translator.reply_gate(crossing.ours.concept, status=status, stream=True)
        if ends is None:
            cause = "one of the two files gives the items of its stream no schema; add one as a correction"
            raise _untranslatable(exchange, response, cause)
        fitting = [each for each in crossing.streamed if each.concept == ends.delivered.iri]
        accept = exchange.incoming.headers.get("accept", "")
        media_type = min((essence(each.media_type) for each in fitting), key=lambda each: each not in accept)
        write = write_event if media_type == EVENT_STREAM else write_line

        async def written() -> AsyncIterator[bytes]:
            try:
                with self._upstream.failures():
                    async for item in self._items(response, exchange, ends, media_type == EVENT_STREAM):
                        yield self._secrets.redact_bytes(write(item))
            except ProxyError as error:
                failures.append(error)
                yield write(Item(bytes(error.response(self._secrets).body), b"error"))

        headers = self._headers(response, exchange) | {"cache-control": "no-cache", "x-accel-buffering": "no"}
        return StreamingResponse(written(), _status(fitting, status), headers, media_type)

    async def _items(
        self, response: httpx.Response, exchange: Exchange, ends: ReplyGate, as_events: bool
    ) -> AsyncIterator[Item]:
        read = read_events if essence(response.headers["content-type"]) == EVENT_STREAM else read_lines
        is_marked = False
        try:
            async for item in read(self._upstream.chunks(response)):
                if is_marked := item.data == END_MARK:
                    break
                yield item if item.data is None else self._item(item, item.data, response, exchange, ends, as_events)
        except SemanticError as error:
            raise _untranslatable(exchange, response, error.detail) from None
        if read is read_events and not is_marked and exchange.crossing.theirs.ends_with_mark:
            raise ProxyError(
                502, Code.UPSTREAM_BROKE_OFF, "The call was made, and its stream ended before its last event"
            )
        if as_events and (is_marked or exchange.crossing.ours.ends_with_mark):
            yield Item(END_MARK)

    def _item(
        self, item: Item, data: bytes, response: httpx.Response, exchange: Exchange, ends: ReplyGate, as_event: bool
    ) -> Item:
        data = self._secrets.redact_bytes(data)
        said = _text(data) if _is_text(ends.sent) or item.event == b"error" else read_json(data)
        if item.event == b"error" or _is_error(said, ends.sent):
            with suppress(SemanticError):
                said = read_json(data)
            raise ProxyError(502, Code.UPSTREAM_ERROR, cause_in(said) or "The receiver's stream failed", upstream=said)
        verdict = ends.check_item(said, exchange.fields)
        self._monitor.note_reply(exchange, said, verdict, None, True)
        if verdict.problems:
            raise _untranslatable(exchange, response, problems=verdict.problems)
        content = verdict.content
        data = self._encoded(content, as_event and _is_text(ends.delivered))
        return Item(data, _event_name(item.event, said, content, ends.delivered), item.id)


def _untranslatable(
    exchange: Exchange, response: httpx.Response, cause: str = "", problems: Sequence[Problem] = ()
) -> ProxyError:
    made = f"The call was made, and the receiver answered {response.status_code}, so do not repeat it"
    message = f"{made}. Its reply can't be translated" + (f": {cause}" if cause else "")
    status = unusable_status(exchange.crossing.theirs.operation.method)
    return ProxyError(status, Code.UNTRANSLATABLE_REPLY, message, problems=problems, headers=NO_RETRY)


def _status(responses: list[Response], theirs: int) -> int:
    """The receiver's own, if the sender has it too or names none; else the sender's first."""
    codes = [int(each.status) for each in responses if each.status.isdecimal()]
    return theirs if theirs in codes or not codes else codes[0]


def _passes_as_bytes(ours: Response, kind: str, theirs: list[Response]) -> bool:
    """A file has no fields to translate. It passes where both sides' files announce its media type."""
    # Text with a schema goes through the gate, but a schema for bytes only says that they are a string.
    is_binary = not kind.startswith("text/") and "xml" not in kind

    def announces(response: Response) -> bool:
        is_opaque = "json" not in response.media_type and (not response.concept or (is_binary and bool(response.field)))
        return is_opaque and fnmatchcase(kind, essence(response.media_type))

    return bool(kind) and "json" not in kind and announces(ours) and any(map(announces, theirs))


def _is_text(reply: Concept) -> bool:
    return bool(reply.wrapper) and reply.fields[0].value.kind is Kind.TEXT


def _text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeError:
        raise SemanticError(Code.BAD_ENCODING, "it is not UTF-8") from None


def _is_error(item: Json, concept: Concept) -> bool:
    """Whether an item is an error in the place of what the receiver's file describes."""
    return isinstance(item, dict) and bool(item.get("error")) and all(own.name != "error" for own in concept.fields)


def _event_name(theirs: bytes, said: Json, content: Json, concept: Concept) -> bytes:
    """Vendors whose events are of several types name each event after its type."""
    kind = content.get("type") if isinstance(content, dict) else None
    repeats_type = isinstance(said, dict) and theirs.decode("latin-1") == said.get("type")
    has_types = any(own.name == "type" and len(own.value.choices or ()) > 1 for own in concept.fields)
    if isinstance(kind, str) and kind.isprintable() and (repeats_type or (has_types and not theirs)):
        return kind.encode()
    return b"" if repeats_type else theirs


def is_streamed(response: httpx.Response) -> bool:
    return response.is_success and is_stream(response.headers.get("content-type", ""))
