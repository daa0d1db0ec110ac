"""The processor time that checking one message, or all the messages of one request, may take.

Most of a check takes time in proportion to the message, and is not measured. What can take more calls `charge`.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import thread_time

from semantic import limits

IDLE = -1
_STEPS_BETWEEN_READINGS = 8


@dataclass(slots=True)
class Budget:
    seconds: float
    deadline: float
    """In the thread's own time, which does not run while it waits for others."""
    timed_out: bool = False
    """Whether any check ended for lack of time."""

    @property
    def seconds_left(self) -> float:
        return self.deadline - thread_time()

    @property
    def is_spent(self) -> bool:
        return thread_time() > self.deadline


@dataclass(slots=True)
class Work:
    steps: int = IDLE
    """The costly steps of the message that is being checked. The gate sets it to 0 before, and to `IDLE` after."""
    own: Budget | None = None
    shared: Budget | None = None


class _Thread(threading.local):
    def __init__(self) -> None:
        self.work = Work()


this_thread = _Thread()


@contextmanager
def one_request(seconds: float | None = None) -> Iterator[Budget]:
    """The messages checked inside share one budget. Inside another request, they share that one's."""
    work = this_thread.work
    outer, seconds = work.shared, seconds or limits.CHECK_SECONDS
    work.shared = budget = outer or Budget(seconds, thread_time() + seconds)
    try:
        yield budget
    finally:
        work.shared = outer


@contextmanager
def unmetered() -> Iterator[None]:
    """For work whose result is kept for later messages. No budget pays for it, or cuts it short."""
    work = this_thread.work
    steps, own, shared, started = work.steps, work.own, work.shared, thread_time()
    work.steps, work.shared = IDLE, None
    try:
        yield
    finally:
        work.steps, work.own, work.shared = steps, own, shared
        if budget := shared or own:
            budget.deadline += thread_time() - started


def add_steps(count: int) -> None:
    """A message's first costly step starts its budget, in place of what an earlier message left."""
    work = this_thread.work
    if count and (steps := work.steps) != IDLE:
        work.steps = steps + count
        if not steps:
            work.own = work.shared or Budget(limits.CHECK_SECONDS, thread_time() + limits.CHECK_SECONDS)


def charge(seconds_elsewhere: float = 0) -> None:
    """Notes a costly step, and any time that another process spent on it. Raises TimeoutError once time is up."""
    work = this_thread.work
    if (steps := work.steps) == IDLE:
        return
    add_steps(1)
    if (budget := work.own) and (seconds_elsewhere or not steps % _STEPS_BETWEEN_READINGS or budget.timed_out):
        budget.deadline -= seconds_elsewhere
        if (steps or work.shared) and budget.is_spent:
            budget.timed_out = True
            raise TimeoutError


def pattern_seconds() -> float:
    """How long one value may take to match."""
    shared = this_thread.work.shared
    return min(limits.PATTERN_SECONDS, shared.seconds) if shared else limits.PATTERN_SECONDS


def note_timeout() -> None:
    if shared := this_thread.work.shared:
        shared.timed_out = True


def ran_out() -> bool:
    """Whether the budget ended a step of this message's check."""
    work = this_thread.work
    return work.steps > 0 and work.own is not None and work.own.timed_out and work.own.is_spent


def too_slow() -> str:
    """Why a value's check ended in a TimeoutError, as the end of a sentence about its field."""
    if ran_out():
        return f"was not reached in the {limits.CHECK_SECONDS} s that a request's check may take; send fewer values"
    return f"has a pattern that takes over {limits.PATTERN_SECONDS} s on this text; simplify the pattern"
