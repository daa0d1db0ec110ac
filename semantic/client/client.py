"""Sending and receiving."""

from collections.abc import Iterable
from typing import Self
from uuid import uuid4

from semantic import limits
from semantic.errors import RejectedError
from semantic.model import Json

from .catalogue import Agents, Alignments, Ontologies, Rulebooks
from .connection import Connection, path_of
from .coordination import Boards, Tasks
from .rejections import Rejections
from .values import Conversation, Found, Receipt, built


class Client:
    """Threads may share one. Every failure is a `SemanticError`, with the service's code or `unreachable`.

    `timeout` is for each try, in seconds. A call that is safe to repeat goes on trying for `retry_for` seconds.
    """

    def __init__(self, url: str, *, token: str | None = None, timeout: float = 60, retry_for: float = 30) -> None:
        self._connection = Connection(url, token, timeout, retry_for)
        self.ontologies = Ontologies(self._connection)
        self.alignments = Alignments(self._connection)
        self.rules = Rulebooks(self._connection)
        self.agents = Agents(self._connection)
        self.rejections = Rejections(self._connection)
        self.tasks = Tasks(self._connection)
        self.boards = Boards(self._connection)

    def validate(self, message: dict[str, Json]) -> Receipt:
        """The verdict that `send` would give now. Changes nothing."""
        return Receipt(self._connection.json("POST", "messages/validate", message, repeatable=True))

    def send(
        self, message: dict[str, Json], *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> Receipt:
        """Stores the message once, however often it must try. A rejection is a verdict with no `id`, not an error.

        Give a `key` of your own where you may send the message again yourself, as after a crash.
        """
        try:
            return Receipt(self._dispatch("messages", message, key, partial, observe))
        except RejectedError as rejected:
            receipt: Receipt = rejected.verdict
            return receipt

    def send_batch(
        self,
        messages: Iterable[dict[str, Json]],
        *,
        key: str | None = None,
        partial: bool = False,
        observe: bool = False,
    ) -> list[Receipt]:
        """Up to 1,000, in order and in one transaction. Each has its own verdict."""
        answer = self._dispatch("messages/batch", {"messages": list(messages)}, key, partial, observe)
        return [Receipt(verdict) for verdict in answer["verdicts"]]

    def inbox(
        self, agent: str, *, after: str = "0", limit: int = limits.BATCH_MESSAGES, wait: float = 0
    ) -> list[dict[str, Json]]:
        """Unacknowledged envelopes with their `id`, oldest first. Waits up to `wait` seconds for there to be one."""
        query = {"after": after, "limit": limit, "wait": wait}
        page = self._connection.json("GET", path_of("agents", agent, "inbox"), query=query, wait=wait)
        return list(page["messages"])

    def acknowledge(self, agent: str, *ids: str) -> None:
        """Those messages are not given again. A repeat is no error."""
        path = path_of("agents", agent, "inbox", "acknowledge")
        for start in range(0, len(ids), limits.BATCH_MESSAGES):
            self._connection.json("POST", path, {"ids": ids[start : start + limits.BATCH_MESSAGES]}, repeatable=True)

    def conversation(self, id: str) -> Conversation:
        """Its state, and all its messages in order. An agent's token shows only that agent's part."""
        messages, after = [], "0"
        while after:
            page = self._connection.json("GET", path_of("conversations", id), query={"after": after})
            messages += page["messages"]
            after = page["next"]
        return built(Conversation, page | {"messages": messages})

    def find(self, text: str, *, limit: int = 10) -> list[Found]:
        """The concepts and agents that can serve a request in plain English, best first."""
        answer = self._connection.json("POST", "find", {"text": text, "limit": limit}, repeatable=True)
        return built(list[Found], answer["found"])

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _dispatch(self, path: str, body: Json, key: str | None, partial: bool, observe: bool) -> Json:
        headers = {"Idempotency-Key": uuid4().hex if key is None else key}
        query = {"partial": partial or None, "observe": observe or None}
        # Observing ignores keys, so a repeat would be counted twice.
        return self._connection.json("POST", path, body, query=query, headers=headers, repeatable=not observe)
