"""Contract nets and blackboards. Content that the gate rejects raises `RejectedError`."""

from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Literal
from uuid import uuid4

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Board, Mark, Marks, OnFailure, Task

from .calls import Calls, Over, call
from .transport import parse_as, path_of

_POLL_SECONDS = 0.25


class TasksClient(Calls[Over]):
    @call
    async def announce(
        self,
        manager: str,
        content: Json,
        *,
        bid: str,
        by: str,
        seconds: float,
        prefer: Literal["lowest", "highest"] = "lowest",
        require: Mapping[str, Json] | None = None,
        workers: Sequence[str] | None = None,
        id: str | None = None,
        on_failure: OnFailure | None = None,
        finish_within: float | None = None,
        attempts: int = limits.TASK_ATTEMPTS,
    ) -> Task:
        """Calls each agent that can serve the task, once. Bids are of the concept `bid`, compared by its field `by`.

        `on_failure` says where it goes if its winner fails, or takes longer than `finish_within` seconds.
        """
        announcement = {
            "manager": manager,
            "content": content,
            "bid": bid,
            "by": by,
            "seconds": seconds,
            "prefer": prefer,
            "require": dict(require or {}),
            "workers": workers,
            "id": uuid4().hex if id is None else id,
            "on_failure": on_failure,
            "finish_within": finish_within,
            "attempts": attempts,
        }
        return parse_as(Task, await self._transport.json("POST", "tasks", announcement, repeatable=True))

    @call
    async def get(self, id: str) -> Task:
        return parse_as(Task, await self._transport.json("GET", path_of("tasks", id)))

    @call
    async def award(self, id: str) -> Task:
        """Raises `bidding-open` until every worker has answered. At the deadline the service awards it by itself."""
        return parse_as(Task, await self._transport.json("POST", path_of("tasks", id, "award"), repeatable=True))

    @call
    async def wait(self, id: str, *, seconds: float | None = None) -> Task:
        """Awards it once every worker has answered, and returns when it has ended, or after `seconds`."""
        deadline, path = None if seconds is None else monotonic() + seconds, path_of("tasks", id, "award")
        while True:
            try:
                answer = await self._transport.json("POST", path, repeatable=True)
            except SemanticError as error:
                if error.code != Code.BIDDING_OPEN:
                    raise
                answer = await self._transport.json("GET", path_of("tasks", id))
            task = parse_as(Task, answer)
            is_open = task.status == "bidding" or (task.status == "awarded" and task.on_failure)
            if not is_open or (deadline is not None and monotonic() >= deadline):
                return task
            await self._transport.sleep(_POLL_SECONDS)


class BoardsClient(Calls[Over]):
    """A write with `if_version` raises `version-conflict` unless the mark has that version; "0" means there is none."""

    @call
    async def limit(self, board: str, agents: Sequence[str] | None) -> Board:
        """From now on only these agents read and write it. None opens it to all again."""
        return parse_as(
            Board, await self._transport.json("PUT", path_of("boards", board), {"agents": agents}, repeatable=True)
        )

    @call
    async def get(self, board: str) -> Board:
        return parse_as(Board, await self._transport.json("GET", path_of("boards", board)))

    @call
    async def write(
        self,
        board: str,
        key: str,
        content: Json,
        *,
        agent: str,
        if_version: str | None = None,
        ttl: float | None = None,
    ) -> str:
        """Replaces the whole mark, and returns its version. With `ttl`, it is removed after that many seconds."""
        return str((await self._change("PUT", board, key, content, agent, if_version, ttl))["version"])

    @call
    async def update(
        self,
        board: str,
        key: str,
        delta: dict[str, Json],
        *,
        agent: str,
        if_version: str | None = None,
        ttl: float | None = None,
    ) -> str:
        """Applies a JSON merge patch in the agent's own vocabulary, and returns the mark's version."""
        return str((await self._change("PATCH", board, key, delta, agent, if_version, ttl))["version"])

    @call
    async def delete(self, board: str, key: str, *, agent: str, if_version: str | None = None) -> None:
        await self._change("DELETE", board, key, None, agent, if_version, None)

    @call
    async def read(self, board: str, key: str, *, agent: str) -> Mark:
        """In the agent's own vocabulary and units."""
        return parse_as(
            Mark, await self._transport.json("GET", path_of("boards", board, "marks", key), query={"agent": agent})
        )

    @call
    async def changes(
        self, board: str, *, agent: str, after: str = "0", limit: int = limits.BATCH_MESSAGES, wait: float = 0
    ) -> Marks:
        """The marks that changed after a cursor; from "0", the whole board. Waits up to `wait` seconds for one."""
        query = {"agent": agent, "after": after, "limit": limit, "wait": wait}
        return parse_as(
            Marks, await self._transport.json("GET", path_of("boards", board, "marks"), query=query, wait=wait)
        )

    async def _change(
        self, method: str, board: str, key: str, body: Json, agent: str, if_version: str | None, ttl: float | None
    ) -> Json:
        # Never repeated: a second try could undo what another agent wrote in between.
        headers = {"If-Match": None if if_version is None else f'"{if_version}"'}
        path = path_of("boards", board, "marks", key)
        return await self._transport.json(method, path, body, query={"agent": agent, "ttl": ttl}, headers=headers)
