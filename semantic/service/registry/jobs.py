"""Alignments that run in the background. A large one gets a process of its own, so that it stalls no message."""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from secrets import token_hex
from threading import BoundedSemaphore, Thread
from typing import Any

from sqlalchemy import insert, update

from semantic import limits
from semantic._util.platforms import OUT_OF_CTRL_C, take_standard_input
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.store import Store, Transaction, tables

from ..stored_values import require_row, timestamp
from .alignments import Alignments
from .journal import Actor
from .ontologies import Ontologies

log = logging.getLogger(__name__)

_COLUMNS = tables.jobs.c
_UNFINISHED = ("queued", "running")
_RUNNING_AT_ONCE = 2
_TERMS_WORTH_A_PROCESS = 600
_INTERRUPTED = {
    "code": Code.INTERRUPTED.value,
    "detail": "a stop or a crash interrupted the job; see the log, and start it again",
}


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    source: str
    target: str
    status: str = field(metadata={"description": "queued, running, done or failed."})
    progress: dict[str, Json] | None
    alignment: str | None
    error: dict[str, str] | None
    at: str


class Jobs:
    def __init__(
        self, store: Store, ontologies: Ontologies, alignments: Alignments, options: Mapping[str, Any]
    ) -> None:
        self._store = store
        self._ontologies = ontologies
        self._alignments = alignments
        self._options = options
        self._slots = BoundedSemaphore(limits.JOBS)
        self._turns = BoundedSemaphore(_RUNNING_AT_ONCE)
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._stopping = False

    def start(self, source: str, target: str, actor: Actor | None = None) -> tuple[Job, Future[None]]:
        """Returns the job, and a future that completes when the job ends, however it ends."""
        terms = sum(info.concepts + info.fields for info in map(self._ontologies.info, (source, target)))
        job = Job(token_hex(8), source, target, "queued", None, None, None, timestamp())
        with ExitStack() as held:
            if not self._slots.acquire(blocking=False):
                raise SemanticError(Code.TOO_MANY_JOBS, f"{limits.JOBS} alignments are under way; try later")
            held.callback(self._slots.release)
            held.enter_context(self._store.claim(job.id))
            with self._store.write() as transaction:
                transaction.execute(insert(tables.jobs), asdict(job))
            ended: Future[None] = Future()
            ended.set_running_or_notify_cancel()
            run = self._run_in_worker if terms > _TERMS_WORTH_A_PROCESS else self.run
            Thread(
                target=self._supervise,
                args=(partial(run, actor=actor or Actor()), job, held.pop_all(), ended),
                daemon=True,
            ).start()
        return job, ended

    def get(self, id: str) -> Job:
        job = self._read(id)
        if job.status in _UNFINISHED and not self._store.is_claimed(id):
            # It may have finished since the first reading; otherwise whoever ran it is gone.
            job = self._read(id)
            return replace(job, status="failed", error=_INTERRUPTED) if job.status in _UNFINISHED else job
        return job

    def run(self, job: Job, actor: Actor) -> None:
        self._record(job, status="running")
        try:
            self._alignments.align_then(
                job.source, job.target, partial(self._finish, job), actor, progress=self._reporter(job)
            )
        except SemanticError as error:
            self._record(job, status="failed", error={"code": error.code, "detail": str(error)})

    def stop(self) -> None:
        self._stopping = True
        for worker in list(self._workers):
            worker.terminate()

    def _supervise(self, run: Callable[[Job], None], job: Job, held: ExitStack, ended: Future[None]) -> None:
        try:
            # If the store fails, the claim still ends, and the job is then reported as interrupted.
            with suppress(SemanticError), held, self._turns:
                if not self._stopping:
                    run(job)
        except Exception:
            log.exception("job-crashed", extra={"job": job.id})
        ended.set_result(None)

    def _run_in_worker(self, job: Job, actor: Actor) -> None:
        order = {"store": self._store.location, "job": job.id, "actor": asdict(actor), "options": dict(self._options)}
        # On standard input, since the store's URL may hold a password. -P keeps the working folder off the path.
        command = [sys.executable, "-P", "-c", f"from {__name__} import run_worker; run_worker()"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **OUT_OF_CTRL_C) as worker:
            self._workers.add(worker)
            assert worker.stdin
            worker.stdin.write(json.dumps(order).encode() + b"\n")
            worker.wait()
            self._workers.discard(worker)

    def _reporter(self, job: Job) -> Callable[[str, int, int], None]:
        last = time.monotonic()

        def report(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > 1:
                with suppress(SemanticError):
                    self._record(job, progress={"stage": stage, "done": done, "total": total})
                last = time.monotonic()

        return report

    def _finish(self, job: Job, transaction: Transaction, alignment: str) -> None:
        # A restart of PostgreSQL ends the claim but not the work, and the job has since been reported as failed.
        if not self._store.is_claimed(job.id):
            raise SemanticError(_INTERRUPTED["code"], _INTERRUPTED["detail"])
        _change(transaction, job, status="done", alignment=alignment, progress=None)

    def _record(self, job: Job, **changes: Json) -> None:
        with self._store.write() as transaction:
            _change(transaction, job, **changes)

    def _read(self, id: str) -> Job:
        with self._store.read() as connection:
            return Job(*require_row(connection, _COLUMNS.id, id, Code.UNKNOWN_JOB))


def run_worker() -> None:
    """The worker process: reads one job from standard input, and exits at once when that closes."""
    from_parent = take_standard_input()
    order = json.loads(from_parent.readline())
    Thread(target=_exit_with_parent, args=(from_parent.fileno(),), daemon=True).start()
    with closing(Store(order["store"])) as store:
        ontologies, options = Ontologies(store), order["options"]
        jobs = Jobs(store, ontologies, Alignments(store, ontologies, options), options)
        jobs.run(jobs.get(order["job"]), Actor(**order["actor"]))


def _exit_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def _change(transaction: Transaction, job: Job, **changes: Json) -> None:
    transaction.execute(update(tables.jobs).where(_COLUMNS.id == job.id), {**changes, "at": timestamp()})
