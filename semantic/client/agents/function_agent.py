"""The decorator, and the agent that it makes: its ontology, its registration, and running it."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from hashlib import sha256
from typing import Any, Generic, ParamSpec, TypeVar

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.platforms import STOP_SIGNALS
from semantic.errors import Code, SemanticError

from ..client import AsyncClient, Client
from .answers import Functions
from .signatures import GENERATED, TypedFunction, schema_file
from .worker import Settings, Worker, log, pause_or_raise, unless_stopped

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_DEFAULT_URL = "http://127.0.0.1:8000"
_RETRY_SECONDS = 5


class FunctionAgent(Generic[Arguments, Result]):
    """The result of `agent`. It can still be called as the function."""

    def __init__(self, name: str, function: Callable[Arguments, Result], settings: Settings) -> None:
        update_wrapper(self, function)
        self.name = name
        self._function, self._settings, self._functions = function, settings, Functions()
        self._stop: Callable[[], object] | None = None
        self.also(function)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self._function(*args, **kwargs)

    def also(self, function: Function) -> Function:
        """A decorator that gives the agent a further function."""
        self._functions.add_work(TypedFunction(function))
        return function

    def bid(self, function: Function) -> Function:
        """A decorator for the function that answers a `cfp`: with a model to propose it, or None to refuse."""
        self._functions.add_bid(TypedFunction(function))
        return function

    @property
    def schema(self) -> bytes:
        """Its ontology, as the file of a JSON Schema."""
        return schema_file(self._functions.classes)

    def register(self, client: Client) -> None:
        """Stores its ontology under its name, and says that it speaks it. This needs an admin's token."""
        if any(each.name == self.name for each in client.ontologies.all()):
            stored = client.ontologies.file(self.name)
            if stored != self.schema and GENERATED.encode() not in stored:
                detail = f"the ontology {self.name} was not written from an agent's functions; choose another name"
                raise SemanticError(Code.NAME_TAKEN, detail)
        client.ontologies.put(self.schema, name=self.name)
        if not any((each.name, each.ontology) == (self.name, self.name) for each in client.agents.all()):
            client.agents.put(self.name, self.name)

    def run(self, url: str | None = None, *, token: str | None = None) -> None:
        """As `serve`, until SIGINT or SIGTERM. It then finishes the jobs in hand; a second signal ends it at once."""

        def stop(*_signal: object) -> None:
            for each in STOP_SIGNALS:
                signal.signal(each, signal.SIG_DFL)
            self.stop()

        async def serve() -> None:
            # Only the main thread gets signals.
            with suppress(ValueError):
                before.update({each: signal.signal(each, stop) for each in STOP_SIGNALS})
            await self.serve(url, token=token)

        before: dict[signal.Signals, Any] = {}
        try:
            asyncio.run(serve())
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)

    async def serve(self, url: str | None = None, *, token: str | None = None) -> None:
        """Registers it if the token may, and answers its messages until `stop`.

        The defaults are $SEMANTIC_URL or else the service on this machine, and $SEMANTIC_TOKEN.
        """
        url = url or os.environ.get("SEMANTIC_URL") or _DEFAULT_URL
        token = token or os.environ.get("SEMANTIC_TOKEN") or None
        loop, stopping, digest = asyncio.get_running_loop(), asyncio.Event(), sha256(self.schema).hexdigest()
        self._stop = lambda: loop.call_soon_threadsafe(stopping.set)
        try:
            async with AsyncClient(url, token=token, retry_for=_RETRY_SECONDS) as client:
                await unless_stopped(self._connect(client, url, token), stopping)
                await Worker(client, self.name, self._functions, self._settings, digest).work_until(stopping)
        finally:
            self._stop = None

    def stop(self) -> None:
        """From any thread. It takes no further message, and `serve` returns once those in hand are answered."""
        if stop := self._stop:
            stop()

    async def _connect(self, client: AsyncClient, url: str, token: str | None) -> None:
        while True:
            try:
                if (await client.caller()).role == "admin":
                    with Client(url, token=token, retry_for=0) as admin:
                        await asyncio.to_thread(self.register, admin)
                return log.info("%s is taking messages from %s", self.name, url)
            except SemanticError as error:
                await pause_or_raise(error)


def agent(
    name: str,
    *,
    concurrency: int = 1,
    attempts: int = limits.LEASE_ATTEMPTS,
    lease_seconds: float = limits.LEASE_SECONDS,
    retry_seconds: float = 1,
) -> Callable[[Callable[Arguments, Result]], FunctionAgent[Arguments, Result]]:
    """Turns a typed function into an agent.

    It works on `concurrency` messages at once. One on which it raises is tried again after `retry_seconds`, then twice
    that, and is set aside after `attempts`. If the process dies, another takes over within `lease_seconds`.
    """
    expect(name, str, 'an agent needs a name, as in @agent("reader")')
    if concurrency < 1:
        raise SemanticError(Code.BAD_ARGUMENT, "concurrency is 1 or more")
    return lambda function: FunctionAgent(name, function, Settings(concurrency, attempts, lease_seconds, retry_seconds))
