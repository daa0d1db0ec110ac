"""A token bucket for each caller."""

from time import monotonic

from starlette.types import Scope

from semantic.errors import Code, SemanticError

_CALLERS_KEPT = 10_000


class RateLimiter:
    """A caller may spend one second's worth at once. A batch may overdraw, and is then paid off by waiting."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._buckets: dict[tuple[str | None, str | None], tuple[float, float]] = {}

    def spend(self, scope: Scope) -> None:
        caller, now = caller_key(scope), monotonic()
        left, then = self._buckets.get(caller) or (self._per_second, now)
        left = min(self._per_second, left + (now - then) * self._per_second)
        if left < 1:
            raise SemanticError(Code.TOO_MANY_REQUESTS, f"a caller may make {self._per_second} requests a second")
        if len(self._buckets) > _CALLERS_KEPT:
            self._buckets.clear()
        self._buckets[caller] = left - 1, now

    def spend_more(self, scope: Scope, amount: int) -> None:
        """For a request that was let in, and turns out to count as several."""
        caller = caller_key(scope)
        left, then = self._buckets.get(caller) or (self._per_second, monotonic())
        self._buckets[caller] = left - amount, then


def caller_key(scope: Scope) -> tuple[str | None, str | None]:
    caller, client = scope["caller"], scope.get("client")
    return (caller.role, caller.name) if caller.name else (None, client and client[0])
