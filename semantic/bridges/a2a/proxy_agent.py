"""The proxy agent: an ASGI app that answers each A2A method by asking the upstream agent, whose task ids it keeps.

It asks for a task's whole history and shortens that itself, as the history says what a reply without a type answers.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from copy import copy
from typing import Any, NoReturn, cast
from uuid import uuid4

from a2a.helpers import new_message
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    ListTasksResponse,
    Message,
    Part,
    SendMessageRequest,
    SubscribeToTaskRequest,
    Task,
    TaskState,
)
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from a2a.utils.errors import (
    PushNotificationNotSupportedError,
    TaskNotCancelableError,
    UnsupportedOperationError,
)
from a2a.utils.task import apply_history_length
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from semantic import limits
from semantic.model import Alignment, Concept, Ontology, Rules
from semantic.model.route import Route as SharedRoute
from semantic.ontology import export_turtle
from semantic.translator import Pair, Translator

from ..guard import ProxyGuard
from ..upstream_http import web_address
from .agent_answers import KeepAgentErrors
from .card import ONTOLOGY_PATH, TURTLE, offered_skills, proxy_card, require_token
from .message_parts import check_part, deliver, only, verdict_part
from .replies import ReplyStream
from .upstream import AgentConnection, Upstream, events_of

_CARD_CACHING = "max-age=60"
_ENDED = {
    TaskState.TASK_STATE_COMPLETED,
    TaskState.TASK_STATE_FAILED,
    TaskState.TASK_STATE_CANCELED,
    TaskState.TASK_STATE_REJECTED,
}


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
    token: str | None = None,
    loopback_only: bool = False,
    routes: Sequence[SharedRoute] = (),
) -> Starlette:
    """Creates the A2A proxy. Callers reach it at `url` and use `source`; the agent behind it uses `target`.

    `rules` reshape requests and `reply_rules` what comes back. With `free_text`, the upstream agent reads text parts.
    With a `token`, callers must send it. With `loopback_only` and none, they must address the proxy as localhost.
    `routes` are a stored pair's ways through shared ontologies.
    The app's `state` has its `card`, and `warnings` that say what is not offered and why.
    """
    url = str(web_address(url)).rstrip("/")
    translator = Translator(
        Pair(source, target, alignment, rules, reply_rules, routes=tuple(routes)), free_text=free_text
    )
    gate_warnings = translator.warnings
    skills, warnings = offered_skills(translator, upstream.card)
    card = proxy_card(upstream, translator, skills, url, free_text=free_text)
    if token:
        require_token(card, upstream)
    connection = AgentConnection(upstream)
    proxy = _ProxyHandler(connection, translator, only(concept for concept, _ in skills))
    turtle = export_turtle(source)

    async def ontology(_request: Request) -> Response:
        return Response(turtle, media_type=TURTLE)

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with connection.http:
            yield

    endpoints = [
        *create_agent_card_routes(card, cache_control=_CARD_CACHING),
        *create_jsonrpc_routes(proxy, "/", enable_v0_3_compat=True),
        Route(ONTOLOGY_PATH, ontology),
    ]
    guard = Middleware(
        ProxyGuard,
        token=token,
        loopback_only=loopback_only,
        body_bytes=limits.A2A_BYTES,
        open_paths=[AGENT_CARD_WELL_KNOWN_PATH],  # The card tells a caller that it needs the token.
    )
    app = Starlette(routes=endpoints, lifespan=lifespan, middleware=[guard, Middleware(KeepAgentErrors)])
    app.state.card = card
    app.state.warnings = list(dict.fromkeys([*gate_warnings, *warnings]))
    return app


class _ProxyHandler(RequestHandler):
    def __init__(self, upstream: AgentConnection, translator: Translator, sole_skill: Concept | None) -> None:
        self._upstream, self._translator = upstream, translator
        self._sole_skill = sole_skill
        self._own: dict[str, Task] = {}
        """The latest tasks that ended here, of which the upstream agent knows nothing."""

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Task | Message:
        (answer,) = [event async for event in self._send(params, context, streamed=False)]
        return cast(Task | Message, answer)

    @validate_request_params
    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event, None]:
        self._require_streaming()
        async with aclosing(self._send(params, context, streamed=True)) as events:
            async for event in events:
                yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event, None]:
        if params.id in self._own:
            raise UnsupportedOperationError(f"Task {params.id} has ended")
        self._require_streaming()
        replies = ReplyStream(self._translator)
        with self._upstream.calling(context) as call:
            responses = self._upstream.streaming.subscribe(SubscribeToTaskRequest(id=params.id), context=call)
            async with aclosing(events_of(responses, streamed=True)) as events:
                async for event in events:
                    yield replies.translate(event)

    @validate_request_params
    async def on_get_task(self, params: GetTaskRequest, context: ServerCallContext) -> Task:
        return apply_history_length(await self._fetch(params.id, ReplyStream(self._translator), context), params)

    @validate_request_params
    async def on_list_tasks(self, params: ListTasksRequest, context: ServerCallContext) -> ListTasksResponse:
        onward = copy(params)
        onward.ClearField("tenant")
        onward.ClearField("history_length")
        with self._upstream.calling(context) as call:
            page = await self._upstream.plain.list_tasks(onward, context=call)
        for task in page.tasks:
            task.CopyFrom(apply_history_length(ReplyStream(self._translator).task(task), params))
        return page

    @validate_request_params
    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task:
        if params.id in self._own:
            raise TaskNotCancelableError
        params.ClearField("tenant")
        with self._upstream.calling(context) as call:
            task = await self._upstream.plain.cancel_task(params, context=call)
        return ReplyStream(self._translator).task(task)

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise UnsupportedOperationError("This agent has no extended card")

    async def _refuse_push(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise PushNotificationNotSupportedError("Push notifications would bypass the gate; stream or poll instead")

    on_create_task_push_notification_config = on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _refuse_push

    async def _send(
        self, params: SendMessageRequest, context: ServerCallContext, *, streamed: bool
    ) -> AsyncGenerator[Event, None]:
        message, replies = params.message, ReplyStream(self._translator)
        if params.configuration.HasField("task_push_notification_config"):
            await self._refuse_push(params, context)
        # The earlier turns bear on this one's replies, and a stream need not repeat them.
        task = await self._fetch(message.task_id, replies, context) if message.task_id else None
        if task and task.status.state in _ENDED:
            raise UnsupportedOperationError(f"Task {task.id} has ended; send the message without a task id")
        if verdicts := self._translate(message):
            yield apply_history_length(self._rejection(message, task, verdicts), params.configuration)
            return
        replies.note_requests([message])
        onward = SendMessageRequest(message=message, configuration=params.configuration, metadata=params.metadata)
        onward.configuration.ClearField("history_length")
        with self._upstream.calling(context) as call:
            client = self._upstream.streaming if streamed else self._upstream.plain
            async with aclosing(events_of(client.send_message(onward, context=call), streamed=streamed)) as events:
                async for theirs in events:
                    event = replies.translate(theirs)
                    if isinstance(event, Task) and isinstance(theirs, Message):
                        self._keep(event)
                    yield apply_history_length(event, params.configuration) if isinstance(event, Task) else event

    def _require_streaming(self) -> None:
        if not self._upstream.streams:
            raise UnsupportedOperationError("This agent does not stream")

    def _translate(self, message: Message) -> list[Part]:
        """Translates in place. Gives the verdict on each part that is rejected; with any, nothing may be sent."""
        verdicts = []
        for index, part in enumerate(message.parts):
            verdict = check_part(self._translator, part, None if message.task_id else self._sole_skill)
            if verdict.problems:
                verdicts.append(verdict_part(verdict, index))
            else:
                deliver(part, verdict)
        return verdicts

    def _rejection(self, message: Message, task: Task | None, verdicts: list[Part]) -> Task:
        """A task that is under way keeps its state, so that the caller can fix the message and go on."""
        if task is None:
            task = Task(id=str(uuid4()), context_id=message.context_id or str(uuid4()))
            task.status.state = TaskState.TASK_STATE_REJECTED
            self._keep(task)
        task.status.message.CopyFrom(new_message(verdicts, task.context_id, task.id))
        task.status.timestamp.GetCurrentTime()
        return task

    async def _fetch(self, task_id: str, replies: ReplyStream, context: ServerCallContext) -> Task:
        if task_id in self._own:
            return self._own[task_id]
        with self._upstream.calling(context) as call:
            return replies.task(await self._upstream.plain.get_task(GetTaskRequest(id=task_id), context=call))

    def _keep(self, task: Task) -> None:
        self._own[task.id] = task
        if len(self._own) > limits.A2A_OWN_TASKS:
            del self._own[next(iter(self._own))]
