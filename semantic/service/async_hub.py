"""The hub for an event loop: non-blocking checks, group commit and long polling."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial as bound
from typing import ParamSpec, TypeVar

from semantic._util.json_codec import write_json
from semantic._util.work_budget import one_request
from semantic.acl import read_message, write_message
from semantic.acl.wire import WireFormat
from semantic.model import Json, Ontology
from semantic.responses import Caller, Receipt

from .coordination.boards import board_topic, expire_marks
from .group_commit import GroupCommit
from .hub import Hub
from .messaging.checker import CheckedMessage, WouldBlockError
from .messaging.delivery_rows import inbox_topic, prepare_rows
from .messaging.dispatch import Submission, as_receipts, check_key, only_receipt
from .messaging.inboxes import InboxPage
from .registry.agents import digest_of
from .registry.jobs import Job
from .registry.journal import Actor
from .stored_values import read_stored, serial_of, timestamp
from .turns import Turns

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_BYTES_CHECKED_IN_THE_LOOP = 32 * 2**10
_SECONDS_IN_THE_LOOP = 0.02
_COPIES_MADE_IN_THE_COMMIT = 4
_LEASE_POLL_SECONDS = 1


class AsyncHub:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.draining = False
        self._slow_senders: Counter[Hashable] = Counter()
        self._threads_taken = Turns()
        self._threads = ThreadPoolExecutor(32, "hub")
        self._dispatches = GroupCommit(hub.dispatcher.commit)
        self._acknowledgements = GroupCommit(hub.inboxes.acknowledge_all)
        # These only read, but gain as much from sharing a transaction.
        self._turns = GroupCommit(hub.dispatcher.check_turns)
        # Readiness checks need no token, so any number of them share one write transaction.
        self._checks: GroupCommit[None, None] = GroupCommit(self._check_once)
        hub.store.watch()

    async def call(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Runs what may block in a thread."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, bound(function, *args, **kwargs))

    async def call_in_turn(
        self, party: Hashable, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """As `call`, for what may be slow or large. One party's calls take only a few threads at once."""
        async with self._threads_taken.of(party):
            return await self.call(function, *args, **kwargs)

    async def check(self, body: bytes, format: WireFormat | None, agent: str | None = None) -> CheckedMessage:
        """Checks a small, quick JSON message in the loop and any other in a thread. Raises if it can't be parsed.

        `agent` is the one whose token was given, if any.
        """
        if len(body) > _BYTES_CHECKED_IN_THE_LOOP or not body.startswith(b"{"):
            message = await self.call_in_turn(("parse", agent), read_message, body, format, self._ontology_of)
            return await self.call_in_turn(_sender_of(message, agent), self.hub.checker.check, message)
        message = read_message(body, format)
        if (sender := _sender_of(message, agent)) in self._slow_senders:
            return await self.call_in_turn(sender, self.hub.checker.check, message)
        with one_request(_SECONDS_IN_THE_LOOP) as budget, suppress(WouldBlockError):
            checked = self.hub.checker.check(message, may_block=False)
            if not budget.timed_out:
                return checked
        # While this one is checked again, the sender's next messages don't take the loop's time in vain.
        self._slow_senders.update([sender] if budget.timed_out else [])
        try:
            return await self.call_in_turn(sender, self.hub.checker.check, message)
        finally:
            self._slow_senders -= Counter([sender] if budget.timed_out else [])

    async def validate(self, checked: CheckedMessage) -> Receipt:
        if checked.in_conversation:
            [checked] = await self._turns.submit([checked])
        return checked.receipt()

    async def validate_for_pair(self, body: bytes, format: WireFormat | None, source: str, target: str) -> Receipt:
        message = await self.call(read_message, body, format, lambda _sender: self.hub.ontologies.get(source))
        return await self.call_in_turn((source, target), self.hub.checker.check_for_pair, message, source, target)

    async def dispatch(self, checked: CheckedMessage, key: str | None, partial: bool, observe: bool) -> Receipt:
        check_key(key)
        if len(checked.verdicts) > _COPIES_MADE_IN_THE_COMMIT and not observe:
            await self.call_in_turn(_sender_of(checked.message, None), prepare_rows, checked)
        return only_receipt(await self._dispatches.submit([Submission(checked, key, partial, observe)]))

    async def dispatch_batch(
        self, messages: Sequence[Json], key: str | None, partial: bool, observe: bool
    ) -> list[Receipt]:
        """The turn lasts until the commit, so that a sender has only a few batches' copies in memory."""
        async with self._threads_taken.of(("batch", _sender_of(messages[0] if messages else None, None))):
            submissions = await self.call(self.hub.dispatcher.check_batch, messages, key, partial, observe)
            return as_receipts(await self._dispatches.submit(submissions))

    async def acknowledge(self, agent: str, ids: Sequence[str]) -> None:
        errors = await self._acknowledgements.submit([(agent, serial_of(id)) for id in ids])
        if error := next(filter(None, errors), None):
            raise error

    async def inbox(
        self,
        agent: str,
        after: str,
        limit: int,
        format: WireFormat,
        seconds: float,
        page_bytes: int | None = None,
    ) -> InboxPage:
        """Waits up to `seconds` for a message. In FIPA and KQML each entry is `{"id", "text"}`."""

        def read() -> InboxPage:
            page = self.hub.inboxes.page(agent, after, limit, page_bytes)
            return page if format == "json" else self._written_as(page, format, agent)

        return await self.wait_for(
            inbox_topic(agent), ("inbox", agent), read, lambda page: bool(page.envelopes), seconds
        )

    async def wait_for_free(self, agent: str, digest: str | None, seconds: float) -> bool:
        """Waits up to `seconds` for a message that nobody holds. No signal tells of a lease that runs out."""
        read, now = bound(self.hub.leases.is_any_free, agent, digest), asyncio.get_running_loop().time
        deadline = now() + seconds
        while not self.draining and (left := deadline - now()) > 0:
            if await self.wait_for(inbox_topic(agent), ("inbox", agent), read, bool, min(left, _LEASE_POLL_SECONDS)):
                return not self.draining
        return False

    async def board_changes(self, board: str, agent: str, after: str, limit: int, seconds: float) -> dict[str, Json]:
        """Waits up to `seconds` for a change."""
        read = bound(self.hub.boards.changes, board, agent=agent, after=after, limit=limit)
        return await self.wait_for(
            board_topic(board), ("boards", agent), read, lambda page: bool(page["marks"]), seconds
        )

    async def meet_deadlines(self) -> None:
        """Awards the tasks, removes the marks and sets aside the messages whose time is up."""
        await self.call(self.hub.tasks.award_due)
        await self.call(expire_marks, self.hub.store)
        await self.call(self.hub.inboxes.set_aside_due)

    async def wait_for(
        self, topic: str, party: Hashable, read: Callable[[], Result], enough: Callable[[Result], bool], seconds: float
    ) -> Result:
        """Reads again at each signal of the topic, until the result is `enough`, time is up or the service drains."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        # Listening starts before the first reading, so nothing falls between the two.
        with self.hub.store.feed.listening(topic, lambda: loop.call_soon_threadsafe(woken.set)):
            while True:
                woken.clear()
                result = await self.call_in_turn(party, read)
                if enough(result) or self.draining or loop.time() >= deadline:
                    return result
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await woken.wait()

    async def holder_of(self, secret: bytes) -> Caller | None:
        """None for a token that is unknown, revoked or expired."""
        digest, snapshot = digest_of(secret), self.hub.gate_cache.cached_snapshot()
        # A token that this copy lacks may have been made on another replica a moment ago.
        if snapshot is None or digest not in snapshot.tokens:
            snapshot = await self.call(self.hub.gate_cache.snapshot)
        holder = snapshot.tokens.get(digest)
        return None if holder and holder.expires_at and holder.expires_at <= timestamp() else holder

    async def start_job(self, source: str, target: str, actor: Actor, *, wait: bool) -> Job:
        job, ended = await self.call(self.hub.jobs.start, source, target, actor)
        if wait:
            await asyncio.wrap_future(ended)
        return await self.job(job.id) if wait else job

    async def job(self, id: str) -> Job:
        return await self.call(self.hub.jobs.get, id)

    async def check_store(self) -> None:
        """Raises unless a write could begin."""
        await self._checks.submit([None])

    def drain(self) -> None:
        """Ends long polls, streams and jobs, so that the requests in flight can finish."""
        self.draining = True
        self.hub.store.feed.wake_all()
        self.hub.jobs.stop()

    async def close(self) -> None:
        for group in (self._dispatches, self._acknowledgements, self._turns, self._checks):
            await group.close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _check_once(self, askers: Sequence[None]) -> Sequence[None]:
        self.hub.store.check()
        return askers

    def _ontology_of(self, agent: str) -> Ontology | None:
        settings = self.hub.gate_cache.snapshot().agents.get(agent)
        return self.hub.ontologies.get(settings.ontology) if settings else None

    def _written_as(self, page: InboxPage, format: WireFormat, agent: str) -> InboxPage:
        ontology = self._ontology_of(agent)
        texts = ((id, write_message(read_stored(text), format, ontology)) for id, text in page.envelopes)
        return InboxPage([(id, write_json({"id": id, "text": text})) for id, text in texts], page.next)


def _sender_of(message: Json, agent: str | None) -> Hashable:
    """An agent's token takes that agent's turns, whatever sender it names."""
    named = message.get("sender") if isinstance(message, dict) else None
    return "checks", agent or (named if isinstance(named, str) else None)
