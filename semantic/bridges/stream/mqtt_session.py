"""Relays over MQTT 3.1.1 or 5, at QoS 1.

It reads on one connection and writes on another. It can then stop reading while the broker is slow, and still hear
which of its own messages the broker has taken.
"""

import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from semantic import limits
from semantic.errors import Code, SemanticError

from .mqtt_connection import Connection, readable
from .router import Output
from .session import Lifecycle, Settings

# A packet's type, its lengths and its id.
_FRAMING_BYTES = 16
# After these, a retry would fail too.
_TOPIC_REFUSALS = ("Not authorized", "Topic name invalid")
_FINAL_REFUSALS = (*_TOPIC_REFUSALS, "Payload format invalid")
# A rejection is no request, and must outlive its message.
_NOT_ON_REJECTIONS = ("ContentType", "MessageExpiryInterval", "PayloadFormatIndicator", "ResponseTopic")


def relay(settings: Settings, lifecycle: Lifecycle) -> None:
    reader = Connection(settings, settings.session_id, is_persistent=True)
    writer = Connection(settings, f"{settings.session_id}w", is_persistent=False)
    with closing(reader), closing(writer):
        _Session(settings, lifecycle, reader, writer).run()


@dataclass(slots=True)
class _InHand:
    message: MQTTMessage
    is_rejected: bool = False
    is_taken: bool = False
    """Whether the broker has confirmed what we published for it."""


class _Session:
    def __init__(self, settings: Settings, lifecycle: Lifecycle, reader: Connection, writer: Connection) -> None:
        self._settings, self._router, self._lifecycle = settings, settings.router, lifecycle
        self._reader, self._writer = reader, writer
        self._in_hand: deque[_InHand] = deque()
        self._unconfirmed: dict[int, _InHand] = {}
        self._window, self._max_bytes = limits.STREAM_WINDOW, settings.max_bytes
        self._is_subscribed = False
        self._waiting_since = time.monotonic()
        reader.client.on_message, reader.client.on_subscribe = self._on_message, self._on_subscribe
        writer.client.on_publish = self._on_publish

    def run(self) -> None:
        reader, writer = self._reader, self._writer
        writer.open()
        self._window = min(self._window, getattr(writer.granted, "ReceiveMaximum", self._window))
        self._max_bytes = min(self._max_bytes, getattr(writer.granted, "MaximumPacketSize", self._max_bytes))
        reader.open()
        self._subscribe()
        while not (is_stopping := self._lifecycle.is_stopping()) or self._in_hand:
            has_room = len(self._in_hand) < self._window and not is_stopping
            ready = readable([writer, reader] if has_room else [writer], [writer, reader])
            if writer in ready:
                writer.client.loop_read()
            if reader in ready:
                self._read_messages()
            reader.write()
            writer.write()
            if self._is_subscribed and not self._in_hand:
                self._waiting_since = time.monotonic()
            elif time.monotonic() - self._waiting_since > limits.BROKER_SECONDS:
                raise TimeoutError

    def _read_messages(self) -> None:
        """paho reads one packet at a time, and does not say whether there was one."""
        before = None
        while before != len(self._in_hand) < self._window:
            before = len(self._in_hand)
            self._reader.client.loop_read()

    def _subscribe(self) -> None:
        group, topic = self._settings.group, self._router.topics.read
        topic = f"$share/{group}/{topic}" if group else topic
        if self._reader.is_version_5:
            # Retained messages come once, when the session is new, and not again with every reconnection.
            once = SubscribeOptions.RETAIN_SEND_IF_NEW_SUB
            options = SubscribeOptions(qos=1, retainAsPublished=True, retainHandling=once)
            self._reader.client.subscribe(topic, options=options)
        else:
            self._reader.client.subscribe(topic, qos=1)

    def _on_subscribe(self, _c: Client, _u: object, _id: int, reasons: list[ReasonCode], _p: object) -> None:
        if reasons[0].value != 1:
            detail = f"the broker does not grant --read {self._router.topics.read} at QoS 1: {reasons[0]}"
            raise SemanticError(Code.FORBIDDEN, detail)
        self._is_subscribed = True
        self._lifecycle.on_ready()

    def _on_message(self, _client: Client, _user: object, message: MQTTMessage) -> None:
        self._in_hand.append(held := _InHand(message))
        room, header_bytes = self._max_bytes - _FRAMING_BYTES, self._strip_credentials(message.properties)
        if message.retain and not message.payload:
            output = self._router.route_deletion(message.topic, room)
            if len(output.topic.encode()) + header_bytes > room:
                message.properties = None
        else:
            output = self._router.route(message.topic, bytes(message.payload), room, header_bytes)
        self._publish(held, output)

    def _strip_credentials(self, properties: Properties | None) -> int:
        """Gives the size of what is left."""
        if properties is None:
            return 0
        headers = getattr(properties, "UserProperty", [])
        kept = [(name, value) for name, value in headers if self._router.passes_header(name)]
        if len(kept) < len(headers):
            del properties.UserProperty  # type: ignore[attr-defined]  # Setting it would add to it.
            properties.UserProperty = kept
        return len(properties.pack())  # type: ignore[no-untyped-call]

    def _publish(self, held: _InHand, output: Output) -> None:
        properties, held.is_rejected = held.message.properties, output.is_rejection
        if output.is_rejection and properties is not None:
            for name in _NOT_ON_REJECTIONS:
                vars(properties).pop(name, None)
            size = _FRAMING_BYTES + len(output.topic.encode()) + len(output.body) + self._strip_credentials(properties)
            properties = properties if size <= self._max_bytes else None
        retain = held.message.retain and not output.is_rejection
        sent = self._writer.client.publish(output.topic, output.body, qos=1, retain=retain, properties=properties)
        self._unconfirmed[sent.mid] = held

    def _on_publish(self, _client: Client, _user: object, packet_id: int, reason: ReasonCode, _p: object) -> None:
        held, self._waiting_since = self._unconfirmed.pop(packet_id), time.monotonic()
        if reason.is_failure:
            self._on_refusal(held, reason)
            return
        held.is_taken = True
        # MQTT wants acknowledgements in the order in which the messages came.
        while self._in_hand and self._in_hand[0].is_taken:
            message = self._in_hand.popleft().message
            self._reader.client.ack(message.mid, message.qos)

    def _on_refusal(self, held: _InHand, reason: ReasonCode) -> None:
        detail = f"the broker refused its {'rejection' if held.is_rejected else 'translation'}: {reason}"
        if held.is_rejected or reason not in _FINAL_REFUSALS:
            raise ConnectionError(f"a message stays with the broker, since {detail}")
        message, room = held.message, self._max_bytes - _FRAMING_BYTES
        if reason in _TOPIC_REFUSALS:
            self._router.bar_target(self._router.topics.target_of(message.topic), detail)
        rejection = self._router.reject(message.topic, bytes(message.payload), Code.UPSTREAM_ERROR, detail, room)
        self._publish(held, rejection)
