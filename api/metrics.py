"""Prometheus metrics. The counters are one replica's own; inbox depth is the store's."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from semantic.errors import SemanticError
from semantic.model import Json
from semantic.service import Hub

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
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

    def count_verdict(self, mode: str, verdict: dict[str, Json]) -> None:
        self._verdicts(mode, verdict["status"]).inc()
        if verdict["problems"]:
            each = verdict["receivers"].values() if "receivers" in verdict else [verdict]
            for code in {problem["code"] for own in each for problem in own["problems"]}:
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
            agents = self._hub.agents.all()
        except SemanticError:
            agents = None
        yield GaugeMetricFamily("semantic_store_up", "Whether the store could be read.", value=agents is not None)
        depth = GaugeMetricFamily("semantic_inbox_depth", "Unacknowledged messages.", labels=("agent",))
        for agent in agents or ():
            depth.add_metric((agent.name,), agent.waiting)
        yield depth
