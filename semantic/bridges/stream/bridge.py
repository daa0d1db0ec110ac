"""Keeps a session with the broker going, through failures, until a signal stops it."""

import logging
import random
import signal
import time
from collections.abc import Callable

from semantic._util.installation import require_extra
from semantic._util.platforms import STOP_SIGNALS
from semantic.errors import Code, SemanticError

from .session import POLL_SECONDS, Lifecycle, Settings
from .topics import MQTT

log = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 5.0


class Bridge:
    """A failure before the first session is ready is an error. After that, it tries again for ever."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._relay = settings, _relay_for(settings)
        self._was_ready = self._is_stopping = False

    def run(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop)
        router, pause = self._settings.router, _FIRST_PAUSE_SECONDS
        while not self._is_stopping:
            started = time.monotonic()
            try:
                self._relay(self._settings, Lifecycle(self._note_ready, lambda: self._is_stopping))
            except (OSError, SemanticError) as error:
                cause = router.secrets.redact(str(error) or "the broker did not answer in time")
                if not self._was_ready:
                    code = error.code if isinstance(error, SemanticError) else Code.UNREACHABLE
                    raise SemanticError(code, cause, self._settings.broker.address) from None
                log.warning("disconnected", extra={"cause": cause})
                had_lasted = time.monotonic() - started > _LONGEST_PAUSE_SECONDS
                pause = _FIRST_PAUSE_SECONDS if had_lasted else min(pause * 2, _LONGEST_PAUSE_SECONDS)
                self._wait(random.uniform(pause / 2, pause))
        log.info("stopped", extra=dict(router.counts))

    def _note_ready(self) -> None:
        self._was_ready, settings = True, self._settings
        facts = {"broker": settings.broker.address, "read": settings.router.topics.read, "session": settings.session_id}
        log.info("ready", extra=facts)

    def _stop(self, *_signal: object) -> None:
        self._is_stopping = True

    def _wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._is_stopping and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))


def _relay_for(settings: Settings) -> Callable[[Settings, Lifecycle], None]:
    if settings.broker.syntax is MQTT:
        require_extra("mqtt", "paho", "the bridge for MQTT")
        from . import mqtt_session

        return mqtt_session.relay
    require_extra("nats", "nats", "the bridge for NATS")
    from . import nats_session

    return nats_session.relay
