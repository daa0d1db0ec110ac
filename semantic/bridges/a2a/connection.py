"""Calls to the upstream agent. Nothing is sent to any other address, and no call is made twice."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import cast

import httpx
from a2a.client import A2AClientError, A2AClientTimeoutError, ClientCallContext, ClientConfig, ClientFactory
from a2a.extensions.common import HTTP_EXTENSION_HEADER
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.types import Message, StreamResponse, Task, TaskState, TaskStatusUpdateEvent
from a2a.utils.errors import InternalError, InvalidAgentResponseError
from google.protobuf.json_format import ParseError

from semantic.errors import SemanticError

from .parts import EXTENSION
from .upstream import BINDINGS, Upstream

# Under the five seconds after which common servers close a connection, as a call that met a closing one would be lost.
_KEEP_ALIVE_SECONDS = 2
_NOT_REPEATED = "The call was not repeated, and the agent may have acted on it."
_UNDER_WAY = {TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING}


class Connection:
    """The SDK's clients for an upstream agent, which all callers share."""

    def __init__(self, upstream: Upstream) -> None:
        self._forwarded = upstream.forward_headers
        self._timeout = upstream.timeout
        self.streams = upstream.card.capabilities.streaming
        # With a transport of its own, httpx ignores HTTP_PROXY. It follows no redirects.
        pool = httpx.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS)
        self.http = httpx.AsyncClient(
            transport=httpx.AsyncHTTPTransport(limits=pool),
            timeout=self._timeout,
            # One caller's session must not become the next one's.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )
        configs = (
            ClientConfig(streaming=streaming, httpx_client=self.http, supported_protocol_bindings=BINDINGS)
            for streaming in (False, True)
        )
        try:
            self.plain, self.streaming = (ClientFactory(config).create(upstream.card) for config in configs)
        except ValueError:
            raise SemanticError("server-unavailable", "the agent speaks neither A2A 1.0 nor 0.3") from None

    @contextmanager
    def calling(self, caller: ServerCallContext) -> Iterator[ClientCallContext]:
        """The agent's own A2A errors pass as they are."""
        headers = {name: value for name, value in caller.state["headers"].items() if name in self._forwarded}
        if extensions := caller.requested_extensions - {EXTENSION}:
            headers[HTTP_EXTENSION_HEADER] = ",".join(sorted(extensions))
        try:
            yield ClientCallContext(service_parameters=headers)
        except A2AClientTimeoutError:
            raise InternalError(f"The upstream agent was silent for {self._timeout:g} s. {_NOT_REPEATED}") from None
        except A2AClientError as error:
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
    """Without the agent's address, which is not the caller's business."""
    cause = error.__cause__
    if isinstance(cause, httpx.HTTPStatusError):
        return f"it answered HTTP {cause.response.status_code} {cause.response.reason_phrase}"
    if isinstance(cause, httpx.RequestError):
        return "it can't be reached" if isinstance(cause, httpx.ConnectError) else "the connection broke"
    return str(error)
