"""Tracing a message, listing deliveries, and trying a change on recent traffic."""

from collections.abc import AsyncIterator

from semantic import limits
from semantic.alignment_files import dump_alignment
from semantic.model import Alignment, Rules
from semantic.responses import Delivery, Impact, Trace

from .calls import Calls, Over, call, listing
from .registry import route_for
from .transport import parse_as, path_of


class TracesClient(Calls[Over]):
    @call
    async def get(self, id: str, *, receiver: str | None = None) -> Trace:
        """What was sent, what arrived, each change and the revisions that made it. `id` may be a rejection's."""
        return parse_as(Trace, await self._transport.json("GET", path_of("messages", id), query={"receiver": receiver}))

    @listing
    async def deliveries(self, /, **filters: str | int | None) -> AsyncIterator[Delivery]:
        """All that match the filters of `GET /v1/deliveries`, the latest first. It fetches a page at a time."""
        query = {"limit": limits.BATCH_MESSAGES, **filters}
        while True:
            page = await self._transport.json("GET", "deliveries", query=query)
            for delivery in parse_as(list[Delivery], page["deliveries"]):
                yield delivery
            if page["next"] is None:
                return
            query["before"] = page["next"]

    @call
    async def impact(
        self,
        source: str,
        target: str,
        *,
        alignment: Alignment | None = None,
        rules: Rules | None = None,
        since: str | None = None,
        before: str | None = None,
        limit: int = limits.BATCH_MESSAGES,
    ) -> Impact:
        """Of the pair's latest messages, those that this alignment, or these rules, would treat otherwise than now."""
        path, direction = await route_for(self._transport, source, target, "impact")
        body = {
            "alignment": None if alignment is None else dump_alignment(alignment, "json"),
            "rules": rules and rules.text,
        }
        query = {**direction, "since": since, "before": before, "limit": limit}
        return parse_as(Impact, await self._transport.json("POST", path, body, query=query, repeatable=True))
