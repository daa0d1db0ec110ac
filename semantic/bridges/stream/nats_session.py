"""Relays over NATS JetStream, from a durable pull consumer.

It sends JetStream's requests over nats-py's connection, since that client's `fetch` takes any message with a header
`Status` for the server's own.
"""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, StreamConfig
from nats.js.errors import NotFoundError, ServiceUnavailableError

from semantic import limits
from semantic.errors import Code, SemanticError

from .nats_headers import carried_headers, size_of, without_expiry
from .router import Output
from .session import POLL_SECONDS, Lifecycle, Settings
from .topics import NATS

# What a killed copy had in hand is delivered again after so long.
_ACK_WAIT_SECONDS = 5
_COPIES_AT_FULL_SPEED = 100
_PULL_SECONDS = 1
_PULL_EXPIRED = "408"
_BAD_REQUEST = 400


def relay(settings: Settings, lifecycle: Lifecycle) -> None:
    # It warns of its own workings whenever a server closes a TLS connection.
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    try:
        asyncio.run(_Session(settings, lifecycle).run())
    except ServiceUnavailableError:
        raise SemanticError(Code.UNREACHABLE, "JetStream is not enabled for this account, or is not up") from None
    except errors.Error as error:
        raise ConnectionError(str(error)) from None


@dataclass(slots=True)
class _InHand:
    message: Msg
    headers: dict[str, str]
    output: Output


class _Session:
    def __init__(self, settings: Settings, lifecycle: Lifecycle) -> None:
        self._settings, self._router, self._lifecycle = settings, settings.router, lifecycle
        self._client = Client()
        self._streams = self._client.jsm(timeout=limits.BROKER_SECONDS)
        self._inbox, self._stream, self._max_bytes = self._client.new_inbox(), "", settings.max_bytes
        self._arrived: list[Msg] = []
        self._owed = 0
        """How many messages the open pull may still bring."""
        self._unconfirmed: dict[str, _InHand] = {}
        self._refused: list[tuple[_InHand, Msg]] = []
        self._published = 0
        self._news = asyncio.Event()
        self._failure: Exception | None = None

    async def run(self) -> None:
        try:
            await self._connect()
            await self._prepare()
            self._lifecycle.on_ready()
            if not self._settings.group:
                await self._relay(await self._gather_unacknowledged())
            while not self._lifecycle.is_stopping():
                await self._relay(await self._pull())
            await self._client.flush(limits.BROKER_SECONDS)
        finally:
            with suppress(OSError, errors.Error):
                await asyncio.wait_for(self._client.close(), _PULL_SECONDS)

    async def _connect(self) -> None:
        broker = self._settings.broker
        try:
            # Without reconnection, the client goes to no other address that the server names.
            await self._client.connect(
                f"{'tls' if broker.tls else 'nats'}://{broker.address}",
                name=self._settings.session_id,
                user=broker.login.user,
                password=broker.login.password,
                token=broker.login.token,
                tls=broker.tls,
                error_cb=self._on_error,
                connect_timeout=limits.BROKER_SECONDS,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
            )
        except errors.NoServersError as error:
            raise self._failure or error from None
        self._failure = None

    async def _prepare(self) -> None:
        topics, consumer = self._router.topics, self._settings.session_id
        sources = await self._streams_for("--read", topics.read)
        if len(sources) > 1:
            detail = f"--read {topics.read} spans the streams {sources[0].name} and {sources[1].name}; run one for each"
            raise SemanticError(Code.BAD_USAGE, detail)
        self._stream = sources[0].name or ""
        targets = await self._streams_for("--write", NATS.separator.join(topics.write_levels))
        targets += await self._streams_for("--rejected", topics.rejected)
        sizes = (size for each in targets if (size := each.max_msg_size or 0) > 0)
        self._max_bytes = min(self._max_bytes, self._client.max_payload, *sizes)
        try:
            await self._streams.consumer_info(self._stream, consumer)
        except NotFoundError:
            config = ConsumerConfig(
                durable_name=consumer,
                description=f"semantic stream, to {topics.write}",
                filter_subject=topics.read,
                ack_policy=AckPolicy.EXPLICIT,
                ack_wait=_ACK_WAIT_SECONDS,
                max_ack_pending=limits.STREAM_WINDOW * (_COPIES_AT_FULL_SPEED if self._settings.group else 2),
            )
            await self._streams.add_consumer(self._stream, config)
        # A pull bounds what waits. The client's own bound would drop messages.
        room = 2 * limits.STREAM_WINDOW * self._client.max_payload
        await self._client.subscribe(self._inbox, cb=self._on_message, pending_bytes_limit=room)
        await self._client.subscribe(f"{self._inbox}.*", cb=self._on_confirmation)

    async def _streams_for(self, flag: str, subject: str) -> list[StreamConfig]:
        if not (names := await self._stream_names(subject)):
            detail = f"{flag}: no JetStream stream holds {subject}, so its messages would not be kept; add one"
            raise SemanticError(Code.BAD_USAGE, detail)
        return [(await self._streams.stream_info(name)).config for name in names]

    async def _stream_names(self, subject: str) -> list[str]:
        request = json.dumps({"subject": subject}).encode()
        try:
            reply = await self._client.request("$JS.API.STREAM.NAMES", request, limits.BROKER_SECONDS)
        except errors.NoRespondersError:
            raise ServiceUnavailableError from None
        answer = json.loads(reply.data)
        if "error" in answer:
            raise ConnectionError(answer["error"].get("description"))
        return answer["streams"] or []

    async def _gather_unacknowledged(self) -> list[Msg]:
        """The server sends newer messages before it repeats what the last session left, so all wait to be sorted."""
        held: dict[int, Msg] = {}
        started = time.monotonic()
        while not self._lifecycle.is_stopping():
            consumer = await self._streams.consumer_info(self._stream, self._settings.session_id)
            # One that has left the stream since may still be counted, and never comes.
            is_overdue = time.monotonic() - started > (consumer.config.ack_wait or 0) + limits.BROKER_SECONDS
            if is_overdue or len(held) >= (consumer.num_ack_pending or 0):
                return [held[sequence] for sequence in sorted(held)]
            held |= {each.metadata.sequence.stream: each for each in await self._pull()}
        return []

    async def _pull(self) -> list[Msg]:
        if not (self._owed or self._arrived):
            self._owed = limits.STREAM_WINDOW
            request = json.dumps({"batch": self._owed, "expires": _PULL_SECONDS * 10**9}).encode()
            subject = f"$JS.API.CONSUMER.MSG.NEXT.{self._stream}.{self._settings.session_id}"
            await self._client.publish(subject, request, reply=self._inbox)
        await self._until(lambda: bool(self._arrived) or not self._owed or self._lifecycle.is_stopping())
        arrived, self._arrived = self._arrived, []
        return arrived

    async def _relay(self, messages: list[Msg]) -> None:
        for message in messages:
            headers = carried_headers(message, self._router.passes_header)
            output = self._router.route(message.subject, message.data, self._max_bytes, size_of(headers))
            await self._publish(_InHand(message, headers, output))
        while self._unconfirmed or self._refused:
            try:
                await self._until(lambda: not self._unconfirmed)
            except TimeoutError:
                # A plain subscriber on a subject that no stream holds leaves a publication unanswered.
                for held in [self._unconfirmed.pop(inbox) for inbox in list(self._unconfirmed)]:
                    await self._on_silence(held)
            refused, self._refused = self._refused, []
            for held, answer in refused:
                if answer.data:
                    await self._on_refusal(held, json.loads(answer.data)["error"])
                else:
                    await self._on_silence(held)

    async def _publish(self, held: _InHand) -> None:
        output, headers = held.output, held.headers
        if output.is_rejection:
            headers = without_expiry(headers) if len(output.body) + size_of(headers) <= self._max_bytes else {}
        self._published += 1
        self._unconfirmed[inbox := f"{self._inbox}.{self._published}"] = held
        try:
            await self._client.publish(output.topic, output.body, reply=inbox, headers=headers or None)
        except errors.BadHeaderError:
            del self._unconfirmed[inbox]
            held.headers = {}
            await self._reject(held, Code.MALFORMED_MESSAGE, "the name of one of its headers is not valid in NATS")

    async def _reject(self, held: _InHand, code: Code, detail: str) -> None:
        held.output = self._router.reject(held.message.subject, held.message.data, code, detail, self._max_bytes)
        await self._publish(held)

    async def _on_refusal(self, held: _InHand, error: dict[str, object]) -> None:
        kind = "rejection" if held.output.is_rejection else "translation"
        detail = f"the broker refused its {kind}: {error.get('description')}"
        if held.output.is_rejection or error.get("code") != _BAD_REQUEST:
            raise ConnectionError(f"a message stays with the broker, since {detail}")
        await self._reject(held, Code.UPSTREAM_ERROR, detail)

    async def _on_silence(self, held: _InHand) -> None:
        if held.output.is_rejection or await self._stream_names(held.output.topic):
            raise ConnectionError("a message stays with the broker, since no stream confirmed what we published")
        await self._reject(held, Code.UPSTREAM_ERROR, f"no stream holds {held.output.topic}")

    async def _until(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + limits.BROKER_SECONDS
        while self._failure or not is_done():
            if self._failure or self._client.is_closed:
                raise ConnectionError(str(self._failure or self._client.last_error or "the connection was closed"))
            if time.monotonic() > deadline:
                raise TimeoutError
            self._news.clear()
            poll = asyncio.get_running_loop().call_later(POLL_SECONDS, self._news.set)
            await self._news.wait()
            poll.cancel()

    async def _on_message(self, message: Msg) -> None:
        if message.reply:
            self._arrived.append(message)
            self._owed = max(self._owed - 1, 0)
        else:
            status, self._owed = message.headers or {}, 0
            if status.get("Status") != _PULL_EXPIRED:
                raise ConnectionError(f"the consumer can't be read: {status.get('Description', 'it is gone')}")
        self._news.set()

    async def _on_confirmation(self, answer: Msg) -> None:
        if held := self._unconfirmed.get(answer.subject):
            if answer.data and "error" not in json.loads(answer.data):
                await held.message.ack()
            else:
                self._refused.append((held, answer))
            self._unconfirmed.pop(answer.subject, None)
        if not self._unconfirmed:
            self._news.set()

    async def _on_error(self, error: Exception) -> None:
        """The client reports here what the server refuses, and what a callback raises."""
        self._failure = error
        self._news.set()
