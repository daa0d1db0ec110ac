"""The agent behind the proxy: its card, and calls to it. No call goes to another address, or is made twice."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator, Mapping
from contextlib import aclosing, contextmanager
from typing import cast

import httpx
from a2a.client import A2AClientError, A2AClientTimeoutError, ClientCallContext, ClientConfig, ClientFactory
from a2a.client.card_resolver import parse_agent_card
from a2a.extensions.common import HTTP_EXTENSION_HEADER, find_extension_by_uri
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.types import AgentCard, Message, StreamResponse, Task, TaskState, TaskStatusUpdateEvent
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, TransportProtocol
from a2a.utils.errors import InternalError, InvalidAgentResponseError
from google.protobuf.json_format import MessageToDict, ParseError

from semantic import limits
from semantic._util.document import Document
from semantic.errors import Code, SemanticError
from semantic.model import Ontology
from semantic.ontology import load

from ..credentials import UpstreamHeaders
from ..upstream_http import upstream_client, web_address
from .agent_answers import AnswerReader, keep_refusal
from .message_parts import EXTENSION

BINDINGS: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
_OWN_HEADERS = {"a2a-extensions", "a2a-version", "content-type"}
_NOT_REPEATED = "The call was not repeated, and the agent may have acted on it."
_UNDER_WAY = {TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING}


class Upstream:
    """The agent behind the proxy. `url` is its base address or that of its card.

    Of a caller's headers, only `forward_headers` go on to it. `headers` are its own, each as `NAME: VALUE`, and never
    reach a caller. `timeout` is the longest silence, in seconds.
    """

    def __init__(
        self,
        url: str,
        *,
        forward_headers: Iterable[str] = (),
        timeout: float = limits.A2A_SILENCE_SECONDS,
        headers: Iterable[str] = (),
    ) -> None:
        self._url = web_address(url)
        self.timeout = timeout
        if isinstance(headers, str | Mapping):
            raise SemanticError(Code.BAD_ARGUMENT, 'give headers as a list, such as ["X-Api-Key: ${KEY}"]')
        self.headers = UpstreamHeaders(headers, forward_headers, _OWN_HEADERS)
        self.forward_headers = self.headers.forwarded
        self.warnings: list[str] = []
        self.card = self._read_card()
        self._pin_interfaces()
        if self.card.security_requirements and not (self.forward_headers or self.headers.fixed):
            self.warnings.append("the agent asks for credentials, and gets none; see --header and --forward-header")

    def ontology(self) -> Ontology:
        """The ontology that its card declares, else its skills, which have no fields."""
        extension = find_extension_by_uri(self.card, EXTENSION)
        declared = MessageToDict(extension.params) if extension else {}
        if "url" not in declared:
            return load(MessageToDict(self.card), name=self.card.name)
        url = self._pinned(str(declared["url"]))
        return load(Document(str(url), self._get(url)), name=str(declared.get("name", self.card.name)))

    def _read_card(self) -> AgentCard:
        url = self._url
        if not url.path.endswith(".json"):
            url = url.copy_with(path=url.path.rstrip("/") + AGENT_CARD_WELL_KNOWN_PATH)
        try:
            return parse_agent_card(json.loads(self._get(url)))
        except (ValueError, RecursionError, ParseError) as error:
            raise SemanticError(Code.SERVER_UNAVAILABLE, f"this is not an A2A agent card: {error}", str(url)) from None

    def _get(self, url: httpx.URL) -> bytes:
        secrets, body = self.headers.secrets, bytearray()
        try:
            with (
                httpx.Client(transport=httpx.HTTPTransport(), timeout=self.timeout) as http,
                http.stream("GET", url, headers=self.headers.fixed) as response,
            ):
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limits.FILE_BYTES:
                        raise SemanticError(
                            Code.TOO_LARGE, f"it is larger than {limits.FILE_BYTES >> 20} MiB", str(url)
                        )
        except httpx.HTTPError as error:
            raise SemanticError(Code.SERVER_UNAVAILABLE, f"the agent does not answer: {error}", str(url)) from None
        if not response.is_success:
            moved = f", and leads to {response.headers['location']}" if response.has_redirect_location else ""
            detail = secrets.redact(f"the answer is HTTP {response.status_code}{moved}")
            raise SemanticError(Code.SERVER_UNAVAILABLE, detail, str(url))
        return secrets.redact_bytes(bytes(body))

    def _pin_interfaces(self) -> None:
        usable = [each for each in self.card.supported_interfaces if each.protocol_binding in BINDINGS]
        if not usable:
            raise SemanticError(
                Code.SERVER_UNAVAILABLE, "its card offers neither JSON-RPC nor HTTP+JSON", str(self._url)
            )
        for interface in usable:
            interface.url = str(self._pinned(interface.url))

    def _pinned(self, address: str) -> httpx.URL:
        """A card chooses a path, but never where a caller's messages and credentials go."""
        try:
            named = self._url.join(address)
        except httpx.InvalidURL as error:
            raise SemanticError(
                Code.SERVER_UNAVAILABLE, f"its card has a bad address: {error}", str(self._url)
            ) from None
        pinned = self._url.copy_with(raw_path=named.raw_path)
        if (named.scheme, named.netloc) != (pinned.scheme, pinned.netloc):
            self.warnings.append(f"the agent's card names {named}; {pinned} is used instead")
        return pinned


class AgentConnection:
    """The SDK's clients for an upstream agent, which all callers share."""

    def __init__(self, upstream: Upstream) -> None:
        self._headers = upstream.headers
        self._timeout = upstream.timeout
        self.streams = upstream.card.capabilities.streaming
        self.http = upstream_client(self._timeout)
        self.http.event_hooks["response"].append(AnswerReader(self._headers.secrets))
        configs = (
            ClientConfig(streaming=streaming, httpx_client=self.http, supported_protocol_bindings=BINDINGS)
            for streaming in (False, True)
        )
        try:
            self.plain, self.streaming = (ClientFactory(config).create(upstream.card) for config in configs)
        except ValueError:
            raise SemanticError(Code.SERVER_UNAVAILABLE, "the agent supports neither A2A 1.0 nor 0.3") from None

    @contextmanager
    def calling(self, caller: ServerCallContext) -> Iterator[ClientCallContext]:
        """The agent's own errors pass as they are."""
        headers = self._headers.for_call(caller.state["headers"])
        if extensions := caller.requested_extensions - {EXTENSION}:
            headers[HTTP_EXTENSION_HEADER] = ",".join(sorted(extensions))
        try:
            yield ClientCallContext(service_parameters=headers)
        except A2AClientTimeoutError:
            raise InternalError(f"The upstream agent was silent for {self._timeout:g} s. {_NOT_REPEATED}") from None
        except A2AClientError as error:
            if isinstance(error.__cause__, httpx.HTTPStatusError) and error.__cause__.response.is_error:
                keep_refusal(error.__cause__.response)
            raise InternalError(f"The upstream agent failed: {_cause(error)}. {_NOT_REPEATED}") from None
        except (ParseError, ValueError) as error:
            raise InvalidAgentResponseError(f"The upstream agent's answer is not A2A: {error}") from None


async def events_of(responses: AsyncIterator[StreamResponse], *, streamed: bool) -> AsyncGenerator[Event, None]:
    """Closing it frees the connection. A stream that stops while the agent is still at work is an error."""
    answered = False
    # The SDK types its generators as mere iterators.
    async with aclosing(cast(AsyncGenerator[StreamResponse, None], responses)) as stream:
        async for response in stream:
            if not (kind := response.WhichOneof("payload")):
                raise InvalidAgentResponseError("The upstream agent sent an event of no known kind")
            event: Event = getattr(response, kind)
            if isinstance(event, Task | TaskStatusUpdateEvent):
                answered = event.status.state not in _UNDER_WAY
            answered = answered or isinstance(event, Message)
            yield event
    if streamed and not answered:
        raise InternalError(f"The upstream agent's stream stopped before the task did. {_NOT_REPEATED}")


def _cause(error: A2AClientError) -> str:
    """Leaves out the agent's address, which callers must not learn."""
    cause = error.__cause__
    if isinstance(cause, httpx.HTTPStatusError):
        return f"it answered HTTP {cause.response.status_code} {cause.response.reason_phrase}"
    if isinstance(cause, httpx.RequestError):
        return "it can't be reached" if isinstance(cause, httpx.ConnectError) else "the connection broke"
    return str(error)
