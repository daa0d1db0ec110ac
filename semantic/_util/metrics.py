"""The Prometheus metrics that the service and the HTTP proxy share."""

from collections.abc import Iterable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class TrafficMetrics:
    """Verdicts, problems and latency. Labels must come from a fixed set, never from a caller."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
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

    def count(self, mode: str, status: str, codes: Iterable[str]) -> None:
        self._verdicts(mode, status).inc()
        for code in codes:
            self._problems(mode, code).inc()

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._seconds(method, route, status).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self.registry)
