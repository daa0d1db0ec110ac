"""Prometheus metrics and JSON logs. No message content, token, header or query is ever logged."""

import json
import logging
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic.errors import Code, SemanticError
from semantic.responses import Receipt
from semantic.service import Hub

from .rendering import problem

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
log = logging.getLogger(__name__)

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_CLIENT_LEFT = 499
_STANDARD = {*logging.makeLogRecord({}).__dict__, "message", "asctime", "color_message"}


class Metrics:
    """The counters are this replica's own; inbox depth comes from the store."""

    def __init__(self, hub: Hub) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_StoreCollector(hub))
        verdicts = Counter("semantic_verdicts", "Verdicts given.", ("mode", "status"), registry=registry)
        problems = Counter(
            "semantic_problems", "Rejections, by each code in them.", ("mode", "code"), registry=registry
        )
        seconds = Histogram(
            "semantic_request_seconds", "Latency.", ("method", "route", "status"), buckets=_BUCKETS, registry=registry
        )
        # Finding a label's child costs more than counting.
        self._verdicts = cache(verdicts.labels)
        self._problems = cache(problems.labels)
        self._seconds = cache(seconds.labels)

    def count_verdict(self, mode: str, receipt: Receipt) -> None:
        self._verdicts(mode, receipt.status).inc()
        if receipt.problems:
            for code in {each.code for own in receipt.receivers.values() or [receipt] for each in own.problems}:
                self._problems(mode, code).inc()

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._seconds(method, route, status).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)


class _StoreCollector(Collector):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            self._hub.store.check()
            is_up = True
        except SemanticError:
            is_up = False
        yield GaugeMetricFamily("semantic_store_up", "Whether the store takes writes.", value=is_up)
        try:
            agents = self._hub.agents.all()
        except SemanticError:
            agents = []
        depth = GaugeMetricFamily("semantic_inbox_depth", "Unacknowledged messages.", labels=("agent",))
        for agent in agents:
            depth.add_metric((agent.name,), agent.waiting)
        yield depth


class RequestRecorder:
    """Times and logs each request, and answers 500 for an unexpected exception."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), _CLIENT_LEFT

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception(Code.INTERNAL_ERROR)
            if status == _CLIENT_LEFT:
                await problem(500, Code.INTERNAL_ERROR, "the service failed; its log says where")(
                    scope, receive, noting
                )
        return self._record(scope, status, perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from a fixed set, never from the caller.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._metrics.time_request(method, route, status, seconds)
        changed = scope.get("admin_route") and method != "GET" and status < 400
        level = logging.ERROR if status >= 500 else logging.INFO if changed else logging.DEBUG
        if log.isEnabledFor(level):
            facts = {"method": method, "path": scope["path"][:300], "status": status, "ms": round(seconds * 1000, 1)}
            if error := scope.get("error"):
                facts |= {"code": error.code, **({"cause": str(error)} if status >= 500 else {})}
            log.log(level, "request", extra={**facts, "agent": scope.get("agent")})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **{name: value for name, value in record.__dict__.items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Its text is left out, since it may quote a message.
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "stack": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}
        return json.dumps(line, default=str)


def log_to_standard_error(every_request: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("semantic").setLevel(logging.DEBUG if every_request else logging.INFO)
