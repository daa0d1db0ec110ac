"""One connection to an MQTT broker, driven from the caller's own loop."""

import select
import ssl
import time
from collections.abc import Sequence
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from semantic import limits
from semantic.errors import Code, SemanticError

from .session import POLL_SECONDS, Settings

_KEEP_ALIVE_SECONDS = 60
_NEVER_EXPIRES = 0xFFFFFFFF


class Connection:
    """It never reconnects, since an acknowledgement counts only on the connection that brought its message."""

    def __init__(self, settings: Settings, client_id: str, *, is_persistent: bool) -> None:
        self._broker, self._is_persistent = settings.broker, is_persistent
        self.is_version_5 = settings.mqtt_version == "5"
        self.client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            clean_session=None if self.is_version_5 else not is_persistent,
            protocol=MQTTv5 if self.is_version_5 else MQTTv311,
            reconnect_on_failure=False,
            manual_ack=True,
        )
        client.connect_timeout = limits.BROKER_SECONDS
        client.max_inflight_messages = 0  # The session keeps its own window.
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        # With this set, paho writes only when we say so, and never from within a call of ours.
        client.on_socket_register_write = lambda *_: None
        # Otherwise small packets wait for TCP's delayed acknowledgements, and so does the whole window.
        client.on_socket_open = lambda _client, _user, socket: _send_at_once(socket)
        if self._broker.login.user:
            client.username_pw_set(self._broker.login.user, self._broker.login.password)
        if self._broker.tls:
            client.tls_set_context(self._broker.tls)
        self.granted: Properties | None = None
        """What the broker allows, once it has accepted the connection."""
        self._failure: Exception | None = None

    def open(self) -> None:
        """Messages of a resumed session may arrive from here on."""
        options: dict[str, Any] = {}
        if self.is_version_5:
            asked = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            asked.ReceiveMaximum = limits.STREAM_WINDOW
            asked.SessionExpiryInterval = _NEVER_EXPIRES if self._is_persistent else 0
            options = {"clean_start": not self._is_persistent, "properties": asked}
        self.client.connect(self._broker.host, self._broker.port, _KEEP_ALIVE_SECONDS, **options)
        deadline = time.monotonic() + limits.BROKER_SECONDS
        while self.granted is None:
            if time.monotonic() > deadline:
                raise TimeoutError
            if readable([self], [self]):
                self.client.loop_read()
            self.write()

    def write(self) -> None:
        """Sends what waits, and any ping that is due. Raises if the connection has ended."""
        self.client.loop_misc()
        if self.client.want_write():
            self.client.loop_write()
        if self._failure or self.client.socket() is None:
            raise self._failure or ConnectionError("the connection was closed")

    def close(self) -> None:
        self.client.disconnect()
        self.client.loop_write()
        if socket := self.client.socket():
            socket.close()

    def fileno(self) -> int:
        socket = self.client.socket()
        if socket is None:
            raise self._failure or ConnectionError("the connection was closed")
        return socket.fileno()

    @property
    def has_decrypted_bytes(self) -> bool:
        """They wait in TLS's own buffer, where `select` does not see them."""
        socket = self.client.socket()
        return isinstance(socket, ssl.SSLSocket) and socket.pending() > 0

    def _on_connect(self, _c: Client, _u: object, _f: object, reason: ReasonCode, granted: Properties | None) -> None:
        if not reason.is_failure:
            self.granted = granted
            return
        hint = "; try --mqtt-version 3.1.1" if reason == "Unsupported protocol version" else ""
        self._failure = SemanticError(Code.UNREACHABLE, f"the broker refused the connection: {reason}{hint}")

    def _on_disconnect(self, _c: Client, _u: object, _f: object, reason: ReasonCode, _p: object) -> None:
        cause = f"the connection ended: {reason}"
        if self.granted is None:
            cause = "the connection ended before the broker accepted it; check the port, TLS and --mqtt-version"
        elif reason in ("Unspecified error", "Session taken over"):
            cause = "the connection ended. If the broker is up, another replica may have taken the session; see --group"
        self._failure = self._failure or ConnectionError(cause)


def _send_at_once(socket: Any) -> None:
    socket.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)


def readable(wanted: Sequence[Connection], every: Sequence[Connection]) -> list[Connection]:
    """Those of `wanted` with something to read. It waits a moment for one, or until any can write what it has."""
    buffered = [each for each in wanted if each.has_decrypted_bytes]
    writing = [each for each in every if each.client.want_write()]
    ready, _, _ = select.select(wanted, writing, [], 0 if buffered else POLL_SECONDS)
    return [each for each in wanted if each in ready or each in buffered]
