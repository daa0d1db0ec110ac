"""Pair folders, which the service takes and gives as ZIP archives."""

from semantic._util.argcheck import expect
from semantic.pair_files.archives import read_archive, write_archive
from semantic.translator import Pair

from .calls import Calls, Over, call
from .registry import StoredAlignment, alignment_from, route_for
from .transport import path_of


class PairsClient(Calls[Over]):
    @call
    async def put(
        self, pair: Pair, *, by: str, reason: str | None = None, replace: bool = False, overwrite: bool = False
    ) -> StoredAlignment:
        """Stores the two sides, the alignment and both rules files, or none of them. The rest is as on a hub."""
        expect(pair, Pair, "pair must be what semantic.load_pair returns")
        query = {"by": by, "reason": reason, "replace": replace, "overwrite": overwrite}
        stored = await self._transport.json("PUT", "pair-folders", content=write_archive(pair.contents()), query=query)
        return alignment_from(await self._transport.json("GET", path_of("alignments", stored["id"])) | stored)

    @call
    async def get(self, source: str, target: str) -> Pair:
        """The stored pair, with both schemas and no examples."""
        path, direction = await route_for(self._transport, source, target, "folder")
        return Pair.of(read_archive((await self._transport.request("GET", path, query=direction)).content))
