"""Takes an agent's messages as they arrive, and holds each until it has been answered."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem
from semantic.responses import Lease

from ..asking import is_awaited
from ..client import AsyncClient
from ..transport import is_passing
from .answers import Answer, Functions, reply_to, wants_answer

log = logging.getLogger("semantic.agent")

Result = TypeVar("Result")

_POLL_SECONDS = 30
_RECONNECT_SECONDS = 1
_LONGEST_DELAY_SECONDS = 300
_RENEWALS_IN_A_LEASE = 3
_CANCELLING = "cancelling"
_ENDED = frozenset({"cancelled", "done", "failed", "not-understood", "refused", "rejected"})
_OUT_OF_TURN = (Code.PROTOCOL_VIOLATION, Code.DEADLINE_PASSED)


@dataclass(frozen=True, slots=True)
class Settings:
    concurrency: int
    attempts: int
    lease_seconds: float
    retry_seconds: float


@dataclass(frozen=True, slots=True)
class Worker:
    client: AsyncClient
    name: str
    functions: Functions
    settings: Settings
    digest: str | None

    async def work_until(self, stopping: asyncio.Event) -> None:
        """Then finishes the jobs in hand. So it does too before it raises an error that no retry would fix."""
        jobs: set[asyncio.Task[None]] = set()
        try:
            while not stopping.is_set():
                if room := self.settings.concurrency - len(jobs):
                    leases = await unless_stopped(self._take(room), stopping)
                    jobs |= {asyncio.create_task(self._settle(lease)) for lease in leases or ()}
                else:
                    await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
                jobs = {job for job in jobs if not job.done()}
        except asyncio.CancelledError:
            for job in jobs:
                job.cancel()
            raise
        finally:
            await asyncio.gather(*jobs, return_exceptions=True)

    async def _take(self, limit: int) -> list[Lease]:
        wanted: dict[str, Any] = {"seconds": self.settings.lease_seconds, "attempts": self.settings.attempts}
        try:
            return await self.client.leases.take(
                self.name, limit=limit, wait=_POLL_SECONDS, digest=self.digest, **wanted
            )
        except SemanticError as error:
            await pause_or_raise(error)
            return []

    async def _settle(self, lease: Lease) -> None:
        """Where the service can't be told, the lease runs out and the message is tried again."""
        id = lease.message["id"]
        try:
            try:
                await self._process(lease)
            except asyncio.CancelledError:
                await self.client.leases.release(self.name, lease.id)
                raise
            except _LeaseEndedError as ended:
                log.warning("message %s is left: %s", id, ended)
                await self.client.leases.release(self.name, lease.id)
            except Exception as error:
                log.exception("attempt %d at message %s failed", lease.attempt, id)
                delay = min(self.settings.retry_seconds * 2 ** (lease.attempt - 1), _LONGEST_DELAY_SECONDS)
                await self.client.leases.release(self.name, lease.id, failure=f"it raised {error!r}", delay=delay)
        except SemanticError as error:
            log.warning("message %s could not be given back: %s", id, error)

    async def _process(self, lease: Lease) -> None:
        envelope = lease.message
        if is_awaited(envelope) or not self.functions.can_settle(envelope):
            # A leased message is still listed, so an `ask` that awaits it finds it meanwhile.
            failure = f"no function of {self.name} took this {envelope['performative']}"
            await self.client.leases.release(self.name, lease.id, failure=failure, delay=self.settings.lease_seconds)
            return None
        answer = None
        if (state := await self._state_of_part(envelope)) == _CANCELLING:
            await self._reply(envelope, Answer("inform"))
        elif state not in _ENDED:
            answer = await self._while_held(lease)
        # The work is done, so an outage must not make it be done again.
        while True:
            try:
                return await self._conclude(lease, answer)
            except SemanticError as error:
                await pause_or_raise(error)

    async def _conclude(self, lease: Lease, answer: Answer | None) -> None:
        """Safe to repeat."""
        if answer:
            await self._renew(lease)
            # After a `cancel`, an `inform` would say that the work had been stopped.
            is_cancelled = await self._state_of_part(lease.message) == _CANCELLING
            await self._reply(lease.message, Answer("failure", "it was too late to cancel") if is_cancelled else answer)
        await self.client.acknowledge(self.name, lease.message["id"])

    async def _state_of_part(self, envelope: dict[str, Json]) -> str | None:
        """It tells of a `cancel` further back in the inbox, and of a process that answered and then died."""
        if envelope.get("conversation_id") is None or not wants_answer(envelope):
            return None
        return (await self.client.conversation(envelope["conversation_id"])).participants.get(self.name)

    async def _while_held(self, lease: Lease) -> Answer | None:
        work = asyncio.create_task(self.functions.answer(lease.message))
        try:
            while not (await asyncio.wait([work], timeout=self.settings.lease_seconds / _RENEWALS_IN_A_LEASE))[0]:
                with suppress(SemanticError):
                    await self._renew(lease)
            return work.result()
        finally:
            work.cancel()
            await asyncio.wait([work])

    async def _renew(self, lease: Lease) -> None:
        try:
            await self.client.leases.renew(self.name, lease.id, seconds=self.settings.lease_seconds, digest=self.digest)
        except SemanticError as error:
            if is_passing(error):
                raise
            raise _LeaseEndedError(error) from None

    async def _reply(self, envelope: dict[str, Json], answer: Answer) -> None:
        """An answer that the gate rejects becomes a `failure`, so that the asker does not wait for nothing."""
        problems = await self._send(envelope, answer, f"answer-{envelope['id']}")
        if problems and problems[0].code not in _OUT_OF_TURN:
            failure = Answer("failure", f"the gate rejected its {answer.performative} as {problems[0].code}")
            await self._send(envelope, failure, f"failure-{envelope['id']}")

    async def _send(self, envelope: dict[str, Json], answer: Answer, key: str) -> list[Problem]:
        try:
            receipt = await self.client.send(reply_to(envelope, self.name, answer), key=key)
        except SemanticError as error:
            if error.code == Code.KEY_REUSED:
                return []  # An earlier attempt has answered.
            raise
        for problem in receipt.problems:
            log.warning("the %s to message %s was rejected: %s", answer.performative, envelope["id"], problem)
        return receipt.problems


class _LeaseEndedError(Exception):
    """The message is no longer this process's to answer."""


async def pause_or_raise(error: SemanticError) -> None:
    if not is_passing(error):
        raise error
    log.warning("trying again: %s", error)
    await asyncio.sleep(_RECONNECT_SECONDS)


async def unless_stopped(work: Awaitable[Result], stopping: asyncio.Event) -> Result | None:
    task, stop = asyncio.ensure_future(work), asyncio.create_task(stopping.wait())
    try:
        await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stop.cancel()
        task.cancel()
        await asyncio.wait([task])
    return None if task.cancelled() else task.result()
