"""The proxy's metrics, log and recording. No content, header, query or value from a path is ever logged."""

import logging

from starlette.types import Scope

from semantic._util.metrics import TrafficMetrics
from semantic.errors import Code
from semantic.model import Json, Verdict
from semantic.pair_files import Example

from .exchange import Exchange
from .failures import ProxyError
from .recording import Recorder

log = logging.getLogger(__name__)


class Monitor:
    def __init__(self, recorder: Recorder | None) -> None:
        self.metrics = TrafficMetrics()
        self.recorder = recorder

    def note_call(self, exchange: Exchange, verdict: Verdict) -> None:
        self.count("call", verdict)
        if self.recorder:
            self.recorder.add(Example(exchange.fields, concept=exchange.crossing.ours.concept.name), verdict, exchange)

    def note_reply(self, exchange: Exchange, reply: Json, verdict: Verdict, status: int | None, stream: bool) -> None:
        self.count("reply", verdict)
        if self.recorder:
            name = exchange.crossing.ours.concept.name
            example = Example(reply, concept=name, reply=True, request=exchange.fields, status=status, stream=stream)
            self.recorder.add(example, verdict, exchange)

    def count(self, mode: str, verdict: Verdict) -> None:
        self.metrics.count(mode, verdict.status, {each.code for each in verdict.problems})

    def record_request(self, scope: Scope, status: int, seconds: float) -> None:
        """The app leaves its route under `operation` in the scope, and a failure under `error`."""
        route, error = scope.get("operation"), scope.get("error")
        method, path = (route.operation.method, route.operation.path) if route else ("other", "other")
        self.metrics.time_request(method, path, status, seconds)
        if log.isEnabledFor(level := _level(status, error)):
            facts = {"method": method, "route": path, "status": status, "ms": round(seconds * 1000, 1)}
            if route:
                facts["operation"] = route.concept.name
            if error:
                facts |= {"code": error.code, "problems": sorted({each.code for each in error.problems})}
            log.log(level, "request", extra=facts)


def _level(status: int, error: ProxyError | None) -> int:
    if error and error.code != Code.UPSTREAM_ERROR and (error.status >= 500 or error.code == Code.UNTRANSLATABLE_REPLY):
        return logging.ERROR
    return logging.INFO if error or status >= 400 else logging.DEBUG
