"""Takes turns, so that one agent's slow work holds only a few of the threads that all agents share."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from semantic import limits


class Turns:
    def __init__(self) -> None:
        self._queues: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def of(self, party: Hashable) -> AsyncIterator[None]:
        """Waits, in order of arrival, until the party has a thread to spare."""
        async with self._queues.setdefault(party, asyncio.Semaphore(limits.THREADS_EACH)):
            yield
