"""Prometheus metrics and the log of requests. No message content, token, header or query is ever logged."""

import logging
from collections.abc import Iterator
from functools import cache
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from semantic._util.http_responses import problem
from semantic.errors import Code, SemanticError
from semantic.responses import Receipt
from semantic.service import Hub

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
log = logging.getLogger(__name__)

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_CLIENT_LEFT = 499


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
