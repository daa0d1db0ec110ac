"""Prometheus metrics and the log of requests. No message content, token, header or query is ever logged."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from prometheus_client import Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import Scope

from semantic import limits
from semantic._util.metrics import TrafficMetrics
from semantic.errors import SemanticError
from semantic.responses import Receipt
from semantic.service import Hub

log = logging.getLogger(__name__)

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_OTHERS = "(others)"


class Metrics(TrafficMetrics):
    """The counters are this replica's own; the inboxes' gauges come from the store."""

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self.registry.register(_StoreCollector(hub))
        by_pair = Counter(
            "semantic_pair_verdicts",
            "Verdicts for each receiver, by the two ontologies and the first problem's code.",
            ("mode", "source", "target", "status", "code"),
            registry=self.registry,
        )
        self._by_pair = cache(by_pair.labels)
        self._pairs: set[tuple[str, str]] = set()

    def count_verdict(self, mode: str, receipt: Receipt) -> None:
        receipts = receipt.receivers.values() or (receipt,)
        self.count(mode, receipt.status, {each.code for own in receipts for each in own.problems})
        for own in receipts:
            self._by_pair(
                mode, *self._labels_of(own.pair), own.status, own.problems[0].code if own.problems else ""
            ).inc()

    def record_request(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from a fixed set, never from the caller.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self.time_request(method, route, status, seconds)
        changed = scope.get("admin_route") and method != "GET" and status < 400
        level = logging.ERROR if status >= 500 else logging.INFO if changed else logging.DEBUG
        if log.isEnabledFor(level):
            facts = {"method": method, "path": scope["path"][:300], "status": status, "ms": round(seconds * 1000, 1)}
            if error := scope.get("error"):
                facts |= {"code": error.code, **({"cause": str(error)} if status >= 500 else {})}
            if (caller := scope.get("caller")) and caller.role != "agent":
                facts |= {"role": caller.role, "holder": caller.name}
            log.log(level, "request", extra={**facts, "agent": scope.get("agent")})

    def _labels_of(self, pair: tuple[str, str]) -> tuple[str, str]:
        if pair not in self._pairs and len(self._pairs) >= limits.METRIC_LABELS:
            return _OTHERS, _OTHERS
        self._pairs.add(pair)
        return pair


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
            backlogs = self._hub.inboxes.backlogs()
        except SemanticError:
            backlogs = []
        depths: list[tuple[str, float]] = [(each.agent, each.waiting) for each in backlogs]
        ages = [(each.agent, each.oldest_seconds) for each in backlogs]
        yield _by_agent("semantic_inbox_depth", "Waiting messages.", depths, sum)
        yield _by_agent("semantic_oldest_waiting_seconds", "The age of the oldest waiting message.", ages, max)


def _by_agent(
    name: str, help: str, values: list[tuple[str, float]], combine: Callable[[Iterable[float]], float]
) -> GaugeMetricFamily:
    """The agents with the highest values are named."""
    gauge = GaugeMetricFamily(name, help, labels=("agent",))
    values.sort(key=lambda each: (-each[1], each[0]))
    for agent, value in values[: limits.METRIC_LABELS]:
        gauge.add_metric((agent,), value)
    if rest := values[limits.METRIC_LABELS :]:
        gauge.add_metric((_OTHERS,), combine(value for _, value in rest))
    return gauge
