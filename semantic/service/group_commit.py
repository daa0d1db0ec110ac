"""Group commit: requests that arrive during one commit share the next transaction and its disk sync."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from time import monotonic
from typing import Generic, TypeVar

from semantic import limits
from semantic.errors import Code, SemanticError

Item = TypeVar("Item")
Result = TypeVar("Result")

_GATHER_SECONDS = 0.01
# The loop takes one turn to answer a sender, one to read its next request and one to check it.
_QUIET_TURNS = 3


class GroupCommit(Generic[Item, Result]):
    """`commit` handles items in one transaction and returns a result for each. Items keep their order of arrival."""

    def __init__(self, commit: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._commit = commit
        self._waiting: deque[tuple[Sequence[Item], asyncio.Future[list[Result]]]] = deque()
        self._thread = ThreadPoolExecutor(1, "commit")
        self._draining: asyncio.Task[None] | None = None

    def submit(self, items: Sequence[Item]) -> asyncio.Future[list[Result]]:
        """The items of one call always share a transaction."""
        future: asyncio.Future[list[Result]] = asyncio.get_running_loop().create_future()
        self._waiting.append((items, future))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())
        return future

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._thread.shutdown()

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._gather()
                group, size = [], 0
                while self._waiting and size < limits.BATCH_MESSAGES:
                    group.append(self._waiting.popleft())
                    size += len(group[-1][0])
                await self._settle(group)
        finally:
            self._draining = None

    async def _gather(self) -> None:
        """Lets the requests that the loop is about to read join the group. It never waits while the loop is idle.

        Without this, busy senders split into two groups, each of which comes just too late for the other's commit.
        """
        deadline, quiet_turns = monotonic() + _GATHER_SECONDS, 0
        while quiet_turns < _QUIET_TURNS and monotonic() < deadline:
            count = len(self._waiting)
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if len(self._waiting) == count else 0

    async def _settle(self, group: list[tuple[Sequence[Item], asyncio.Future[list[Result]]]]) -> None:
        items = [item for own, _future in group for item in own]
        try:
            results = iter(await asyncio.get_running_loop().run_in_executor(self._thread, self._commit, items))
        except Exception as error:
            # If the store failed, the commit may still have happened, so a retry could apply it twice.
            store_failed = isinstance(error, SemanticError) and error.code == Code.STORE_UNAVAILABLE
            for request in group:
                if len(group) > 1 and not store_failed:
                    await self._settle([request])
                elif not request[1].done():
                    request[1].set_exception(error)
            return
        for own, future in group:
            answer = list(islice(results, len(own)))
            if not future.done():
                future.set_result(answer)
