"""Each call is written once, as a coroutine, and serves both clients.

The blocking client's transport never suspends, so there a coroutine runs to its end without an event loop.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from .transport import AsyncTransport, BlockingTransport, Transport

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Over = TypeVar("Over", bound=Transport)


class Calls(Generic[Over]):
    """A group of calls. The kind of its transport decides whether they block or are awaited."""

    def __init__(self, transport: Over) -> None:
        self._transport = transport


class call(Generic[Arguments, Result]):  # noqa: N801
    """Makes a public call of an async method."""

    def __init__(self, method: Callable[Concatenate[Any, Arguments], Coroutine[Any, Any, Result]]) -> None:
        self.coroutine = method

    @overload
    def __get__(self, calls: Calls[BlockingTransport], owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, calls: Calls[AsyncTransport], owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, calls: Calls[Any] | None, owner: type) -> Callable[..., Any]:
        return _bound(self.coroutine, calls, _finish)


class listing(Generic[Arguments, Result]):  # noqa: N801
    """Makes a public call of an async generator."""

    def __init__(self, method: Callable[Concatenate[Any, Arguments], AsyncIterator[Result]]) -> None:
        self._generator = method

    @overload
    def __get__(self, calls: Calls[BlockingTransport], owner: type) -> Callable[Arguments, Iterator[Result]]: ...
    @overload
    def __get__(self, calls: Calls[AsyncTransport], owner: type) -> Callable[Arguments, AsyncIterator[Result]]: ...
    def __get__(self, calls: Calls[Any] | None, owner: type) -> Callable[..., Any]:
        return _bound(self._generator, calls, _each_of)


def _bound(method: Callable[..., Any], calls: Calls[Any] | None, run: Callable[[Any], Any]) -> Callable[..., Any]:
    if calls is None:
        return method
    own: Callable[..., Any] = method.__get__(calls)
    if isinstance(calls._transport, AsyncTransport):
        return own
    return update_wrapper(lambda *args, **kwargs: run(own(*args, **kwargs)), own)


def _finish(coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        coroutine.send(None)
    except StopIteration as ended:
        result: Result = ended.value
        return result
    raise RuntimeError("a call may await only its transport")


def _each_of(items: Any) -> Iterator[Any]:
    while True:
        try:
            yield _finish(anext(items))
        except StopAsyncIteration:
            return
