"""Installs intervention handlers in a runtime, and fixes what autogen-core 0.7 does when one refuses a message.

The runtime has no public way to do either, so its private members are touched here and nowhere else.
"""

import asyncio
import warnings
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import uuid4

from autogen_core import AgentId, DropMessage, InterventionHandler, MessageContext, SingleThreadedAgentRuntime


def chain_of(runtime: SingleThreadedAgentRuntime) -> "HandlerChain":
    """The runtime's chain, which is installed on first use with the handlers that the runtime has."""
    chain = next((each for each in runtime._intervention_handlers or () if isinstance(each, HandlerChain)), None)
    return chain or HandlerChain(runtime)


class HandlerChain(InterventionHandler):
    """Gives each handler the last one's answer. The runtime would give each the original, and keep only one answer."""

    def __init__(self, runtime: SingleThreadedAgentRuntime) -> None:
        self.handlers = list(runtime._intervention_handlers or ())
        self._runtime = runtime
        self._refused = False
        self._process_next = runtime._process_next
        self._send_message = runtime.send_message
        self._reply_steps: dict[str, list[Callable[[object], object]]] = {}
        runtime._intervention_handlers = [self]
        runtime.send_message = self._send_and_follow  # type: ignore[method-assign]
        runtime._process_next = self._process_and_settle  # type: ignore[method-assign]
        # With any handler installed, the runtime warns of every agent that answers None.
        warnings.filterwarnings("ignore", "Intervention handler on_response returned None", RuntimeWarning)

    def on_reply_to(self, message_id: str, step: Callable[[object], object]) -> None:
        """The runtime does not tell a handler which message a reply answers."""
        self._reply_steps.get(message_id, []).append(step)

    async def on_send(self, message: Any, *, message_context: MessageContext, recipient: AgentId) -> Any:
        return await self._run(
            message,
            lambda handler, latest: handler.on_send(latest, message_context=message_context, recipient=recipient),
        )

    async def on_publish(self, message: Any, *, message_context: MessageContext) -> Any:
        return await self._run(
            message, lambda handler, latest: handler.on_publish(latest, message_context=message_context)
        )

    async def on_response(self, message: Any, *, sender: AgentId, recipient: AgentId | None) -> Any:
        return await self._run(
            message, lambda handler, latest: handler.on_response(latest, sender=sender, recipient=recipient)
        )

    async def _send_and_follow(
        self, message: Any, recipient: AgentId, *, message_id: str | None = None, **options: Any
    ) -> Any:
        message_id = message_id or str(uuid4())
        steps = self._reply_steps[message_id] = []
        try:
            reply = await self._send_message(message, recipient, message_id=message_id, **options)
        finally:
            self._reply_steps.pop(message_id, None)
        for step in reversed(steps):
            reply = step(reply)
        return reply

    async def _run(self, message: Any, ask: Callable[[InterventionHandler, Any], Awaitable[Any]]) -> Any:
        self._refused = True
        for handler in self.handlers:
            message = await ask(handler, message)
            if message is DropMessage or isinstance(message, DropMessage):
                return DropMessage
        self._refused = False
        return message

    async def _process_and_settle(self) -> None:
        self._refused = False
        try:
            await self._process_next()
        except asyncio.InvalidStateError:
            # The runtime tells the sender of a refusal even if it has stopped waiting, which would end the loop.
            if not self._refused:
                raise
        if self._refused:
            # It also never marks a refused message as done, for which `stop_when_idle` would wait for ever.
            self._runtime._message_queue.task_done()
