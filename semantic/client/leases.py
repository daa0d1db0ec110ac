"""Sharing one inbox among several processes."""

from semantic import limits
from semantic.responses import Lease

from .calls import Calls, Over, call
from .transport import parse_as, path_of


class LeasesClient(Calls[Over]):
    """With `digest`, the SHA-256 of an ontology's file, a call raises `ontology-changed` unless the agent speaks it."""

    @call
    async def take(
        self,
        agent: str,
        *,
        limit: int = 1,
        seconds: float = limits.LEASE_SECONDS,
        attempts: int = limits.LEASE_ATTEMPTS,
        wait: float = 0,
        digest: str | None = None,
    ) -> list[Lease]:
        """The oldest messages that nobody holds. One that has been taken `attempts` times in vain is set aside."""
        wanted = {"limit": limit, "seconds": seconds, "attempts": attempts, "wait": wait, "digest": digest}
        path = path_of("agents", agent, "leases")
        answer = await self._transport.json("POST", path, wanted, repeatable=True, wait=wait)
        return parse_as(list[Lease], answer["leases"])

    @call
    async def renew(
        self, agent: str, lease: str, *, seconds: float = limits.LEASE_SECONDS, digest: str | None = None
    ) -> None:
        """Raises `lease-lost` if another process holds the message, or it waits no longer."""
        path = path_of("agents", agent, "leases", lease, "renew")
        await self._transport.json("POST", path, {"seconds": seconds, "digest": digest}, repeatable=True)

    @call
    async def release(self, agent: str, lease: str, *, failure: str | None = None, delay: float = 0) -> None:
        """Gives the message back. Only with a `failure` does the attempt count, and after the last it is set aside."""
        path = path_of("agents", agent, "leases", lease, "release")
        await self._transport.json("POST", path, {"failure": failure, "delay": delay}, repeatable=True)
