"""The two clients, with their calls for messages and rejections."""

from collections.abc import Iterable
from time import monotonic
from typing import Literal, Self, cast
from uuid import uuid4

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Caller, Conversation, Failure, Found, Receipt, RejectedError

from .asking import question, result_of
from .calls import Calls, Over, call
from .coordination import BoardsClient, TasksClient
from .leases import LeasesClient
from .pairs import PairsClient
from .registry import AgentsClient, AlignmentsClient, HistoryClient, OntologiesClient, RulesClient
from .traces import TracesClient
from .transport import AsyncTransport, BlockingTransport, parse_as, path_of

# So long after its deadline, the service's notice that a request was set aside has come too.
_NOTICE_SECONDS = 2


class _AllCalls(Calls[Over]):
    def __init__(self, transport: Over) -> None:
        super().__init__(transport)
        self.ontologies = OntologiesClient(self._transport)
        self.alignments = AlignmentsClient(self._transport)
        self.rules = RulesClient(self._transport)
        self.pairs = PairsClient(self._transport)
        self.history = HistoryClient(self._transport)
        self.agents = AgentsClient(self._transport)
        self.rejections = RejectionsClient(self._transport)
        self.traces = TracesClient(self._transport)
        self.leases = LeasesClient(self._transport)
        self.tasks = TasksClient(self._transport)
        self.boards = BoardsClient(self._transport)

    @call
    async def validate(self, message: dict[str, Json]) -> Receipt:
        """The verdict that `send` would give now. Changes nothing."""
        return Receipt.from_json(await self._transport.json("POST", "messages/validate", message, repeatable=True))

    @call
    async def send(
        self, message: dict[str, Json], *, key: str | None = None, partial: bool = False, observe: bool = False
    ) -> Receipt:
        """Stores the message once, however often it must try. A rejection is a verdict with no `id`, not an error.

        Give a `key` of your own where you may send the message again yourself, as after a crash.
        """
        try:
            return Receipt.from_json(await self._dispatch("messages", message, key, partial, observe))
        except RejectedError as rejected:
            return cast(Receipt, rejected.verdict)

    @call
    async def send_batch(
        self,
        messages: Iterable[dict[str, Json]],
        *,
        key: str | None = None,
        partial: bool = False,
        observe: bool = False,
    ) -> list[Receipt]:
        """Up to 1,000, in order and in one transaction. Each has its own verdict."""
        answer = await self._dispatch("messages/batch", {"messages": list(messages)}, key, partial, observe)
        return [Receipt.from_json(verdict) for verdict in answer["verdicts"]]

    @call
    async def ask(
        self,
        sender: str,
        receiver: str,
        content: Json,
        *,
        performative: Literal["request", "query-if", "query-ref"] = "request",
        seconds: float = 60,
    ) -> Json:
        """Sends a request, and returns the content of its answer, in the sender's words and units.

        Raises `RejectedError`, `refused`, `failed`, or `deadline-passed` if no answer comes within `seconds`.
        """
        message = question(sender, receiver, content, performative, seconds)
        deadline, path = monotonic() + seconds + _NOTICE_SECONDS, path_of("agents", sender, "inbox")
        after = (await self._dispatch("messages", message, None, partial=False, observe=False))["id"]
        while (wait := min(deadline - monotonic(), limits.WAIT_SECONDS)) > 0:
            page = await self._transport.json("GET", path, query={"after": after, "wait": wait}, wait=wait)
            for envelope in page["messages"]:
                after = envelope["id"]
                if envelope.get("conversation_id") == message["conversation_id"]:
                    await self._transport.request("DELETE", f"{path}/{after}", repeatable=True)
                    if envelope["performative"] != "agree":
                        return result_of(envelope)
        raise SemanticError(Code.DEADLINE_PASSED, f"{receiver} gave no answer within {seconds:g} s")

    @call
    async def inbox(
        self, agent: str, *, after: str = "0", limit: int = limits.BATCH_MESSAGES, wait: float = 0
    ) -> list[dict[str, Json]]:
        """Unacknowledged envelopes with their `id`, oldest first. Waits up to `wait` seconds for there to be one."""
        query = {"after": after, "limit": limit, "wait": wait}
        page = await self._transport.json("GET", path_of("agents", agent, "inbox"), query=query, wait=wait)
        return list(page["messages"])

    @call
    async def acknowledge(self, agent: str, *ids: str) -> None:
        """Those messages are not given again. A repeat is no error."""
        path = path_of("agents", agent, "inbox", "acknowledge")
        for start in range(0, len(ids), limits.BATCH_MESSAGES):
            await self._transport.json(
                "POST", path, {"ids": ids[start : start + limits.BATCH_MESSAGES]}, repeatable=True
            )

    @call
    async def conversation(self, id: str) -> Conversation:
        """Its state, and all its messages in order. An agent's token shows only that agent's part."""
        messages, after = [], "0"
        while after:
            page = await self._transport.json("GET", path_of("conversations", id), query={"after": after})
            messages += page["messages"]
            after = page["next"]
        return parse_as(Conversation, page | {"messages": messages})

    @call
    async def find(self, text: str, *, limit: int = 10) -> list[Found]:
        """The concepts and agents that can serve a request in plain English, best first."""
        answer = await self._transport.json("POST", "find", {"text": text, "limit": limit}, repeatable=True)
        return parse_as(list[Found], answer["found"])

    @call
    async def caller(self) -> Caller:
        """The role and name of this client's token, and when it expires."""
        return parse_as(Caller, await self._transport.json("GET", "caller"))

    async def _dispatch(self, path: str, body: Json, key: str | None, partial: bool, observe: bool) -> Json:
        headers = {"Idempotency-Key": uuid4().hex if key is None else key}
        query = {"partial": partial or None, "observe": observe or None}
        # Observing ignores keys, so a repeat would be counted twice.
        return await self._transport.json("POST", path, body, query=query, headers=headers, repeatable=not observe)


class Client(_AllCalls[BlockingTransport]):
    """A client of the service. Threads may share one.

    Every failure is a `SemanticError`, with the service's code or `unreachable`.
    `timeout` is for each try, in seconds. A call that is safe to repeat goes on trying for `retry_for` seconds.
    """

    def __init__(self, url: str, *, token: str | None = None, timeout: float = 60, retry_for: float = 30) -> None:
        super().__init__(BlockingTransport(url, token, timeout, retry_for))

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncClient(_AllCalls[AsyncTransport]):
    """The same calls as `Client`, awaited. The tasks of one event loop may share one."""

    def __init__(self, url: str, *, token: str | None = None, timeout: float = 60, retry_for: float = 30) -> None:
        super().__init__(AsyncTransport(url, token, timeout, retry_for))

    async def close(self) -> None:
        await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()


class RejectionsClient(Calls[Over]):
    @call
    async def summary(self, *, observed: bool = False, limit: int = 50) -> list[Failure]:
        """The commonest first. With `observed`, it counts the traffic that was only observed."""
        answer = await self._transport.json("GET", "rejections/summary", query={"observed": observed, "limit": limit})
        return parse_as(list[Failure], answer["failures"])

    @call
    async def replay(self, failure: Failure) -> list[str]:
        """Dispatches the messages that have this failure again, and returns the ids of those that now pass."""
        kind = {name: getattr(failure, name) for name in ("source", "target", "concept", "code", "path")}
        delivered, after = [], "0"
        while after:
            page = await self._transport.json("POST", "rejections/replay", query=kind | {"after": after})
            delivered += page["delivered"].values()
            after = page["next"]
        return delivered
