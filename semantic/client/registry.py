"""Calls that need the admin's token: ontologies, alignments, rules and agents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import PurePath
from typing import Any

from semantic._util.argcheck import one_or_many
from semantic._util.document import Document, read_document
from semantic._util.json_codec import write_json
from semantic._util.roles import Role
from semantic.alignment_files import dump_alignment
from semantic.errors import Code, SemanticError
from semantic.gate import Compatibility
from semantic.model import Alignment, Json, Rules
from semantic.registry_responses import HistoryEntry, StoredOntology, Written
from semantic.responses import Agent, FreeText, Matrix, Restoring, StoredMapping
from semantic.rules import load_rules

from .calls import Calls, Over, call
from .transport import Transport, parse_as, path_of

_POLL_SECONDS = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredAlignment(Alignment):
    """An alignment in the store."""

    mappings: tuple[StoredMapping, ...] = ()
    suggestions: tuple[StoredMapping, ...] = field(default=(), repr=False)
    id: str
    revision: int
    changes: list[HistoryEntry] = field(default_factory=list, repr=False, compare=False)
    """What an import did to decisions or, in a dry run, would do."""
    refusal: str | None = None
    """In a dry run, why the real one would be refused."""

    def __iter__(self) -> Iterator[StoredMapping]:
        return iter(self.mappings)


@dataclass(frozen=True, slots=True)
class Token:
    """A new token, with its secret in `token`."""

    id: str
    agent: str | None
    token: str = field(repr=False)
    role: Role
    name: str
    expires_at: str | None
    """The secret, which is given this once."""


class OntologiesClient(Calls[Over]):
    @call
    async def put(
        self,
        source: str | PathLike[str] | bytes,
        *,
        name: str | None = None,
        imports: Iterable[str | PathLike[str]] = (),
        units: Mapping[str, str | None] | None = None,
        waive: Iterable[str] = (),
        if_revision: int | None = None,
        reset: bool = False,
        by: str | None = None,
        reason: str | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> StoredOntology:
        """Stores a file, by default under its stem, replacing any of that name. The rest is as on a hub."""
        if isinstance(source, bytes) and name is None:
            raise SemanticError(Code.BAD_NAME, "an ontology that is given as bytes needs a name")
        file = Document(name or "", source) if isinstance(source, bytes) else read_document(source)
        parts = [("file", file), *(("imports", read_document(path)) for path in imports)]
        parts.append(("units", Document("units", write_json(dict(units or {})).encode(errors="backslashreplace"))))
        waived = one_or_many(waive, str, "constraints are waived by name")
        parts += (("waive", Document("waive", each.encode(errors="backslashreplace"))) for each in waived)
        answer = await self._transport.json(
            "PUT",
            path_of("ontologies", PurePath(file.name).stem if name is None else name),
            files=[(part, (PurePath(each.name).name, each.data)) for part, each in parts],
            **_acting(by, reason, if_revision, overwrite, reset=reset, dry_run=dry_run),
        )
        return parse_as(StoredOntology, answer)

    @call
    async def correct_units(
        self,
        name: str,
        units: Mapping[str, str | None],
        *,
        keep_others: bool = False,
        by: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredOntology:
        """Replaces the corrections, or with `keep_others` adds to them."""
        method, path = "PATCH" if keep_others else "PUT", path_of("ontologies", name, "units")
        return parse_as(
            StoredOntology,
            await self._transport.json(method, path, dict(units), **_acting(by, reason, if_revision, overwrite)),
        )

    @call
    async def waive(
        self,
        name: str,
        constraints: Iterable[str],
        *,
        by: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredOntology:
        """Replaces the waivers, and keeps the files."""
        waived = list(one_or_many(constraints, str, "constraints are waived by name"))
        path = path_of("ontologies", name, "waivers")
        return parse_as(
            StoredOntology,
            await self._transport.json("PUT", path, waived, **_acting(by, reason, if_revision, overwrite)),
        )

    @call
    async def file(self, name: str) -> bytes:
        """As it was given."""
        return (await self._transport.request("GET", path_of("ontologies", name, "file"))).content

    @call
    async def all(self) -> list[StoredOntology]:
        return parse_as(list[StoredOntology], (await self._transport.json("GET", "ontologies"))["ontologies"])

    @call
    async def remove(self, name: str, *, by: str | None = None, reason: str | None = None) -> None:
        """With its alignments and rules. It fails if an agent uses it."""
        await self._transport.request("DELETE", path_of("ontologies", name), **_acting(by, reason))


class AlignmentsClient(Calls[Over]):
    @call
    async def align(self, source: str, target: str) -> StoredAlignment:
        """Aligns the pair again, keeping people's decisions. Waits however long that takes."""
        pair = {"source": source, "target": target}
        job = await self._transport.json("POST", "alignments", pair, headers={"Prefer": "respond-async"})
        while not (job["alignment"] or job["error"]):
            await self._transport.sleep(_POLL_SECONDS)
            job = await self._transport.json("GET", path_of("jobs", job["id"]))
        if job["error"]:
            raise SemanticError(job["error"]["code"], job["error"]["detail"])
        return await self._get(job["alignment"])

    @call
    async def current(self, source: str, target: str) -> StoredAlignment:
        """The pair's alignment, in the direction in which it was made. Raises `unknown-alignment` if there is none."""
        return await self._get((await _current(self._transport, source, target))["id"])

    @call
    async def put(
        self,
        source: str,
        target: str,
        alignment: Alignment,
        *,
        by: str,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> StoredAlignment:
        """Replaces the pair's mappings by reviewed ones. They may lack a stored decision only with `overwrite`."""
        file = dump_alignment(alignment, "json").encode(errors="backslashreplace")
        acting = _acting(by, reason, if_revision, overwrite, source=source, target=target, dry_run=dry_run)
        return alignment_from(await self._transport.json("PUT", "alignments", content=file, **acting))

    @call
    async def accept_likely(
        self, id: str, *, by: str, operations: Iterable[str] | None = None, reason: str | None = None
    ) -> list[StoredMapping]:
        """Accepts the likely rows in bulk, all or those of some operations, and returns them."""
        return await self._change_in_bulk(id, "accept-likely", operations, _acting(by, reason))

    @call
    async def take_back_bulk(
        self,
        id: str,
        *,
        operations: Iterable[str] | None = None,
        by: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> list[StoredMapping]:
        """Sends the rows that were accepted in bulk back to review, and returns them."""
        return await self._change_in_bulk(id, "take-back", operations, _acting(by, reason, if_revision, overwrite))

    @call
    async def decide(
        self,
        id: str,
        mapping_id: str,
        status: str,
        *,
        by: str,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredMapping:
        """Records a person's decision. To reverse another's, give as `if_revision` a revision that shows it."""
        path, acting = path_of("alignments", id, "mappings", mapping_id), _acting(by, reason, if_revision, overwrite)
        return parse_as(StoredMapping, await self._transport.json("PATCH", path, {"status": status}, **acting))

    @call
    async def add(
        self,
        id: str,
        source: str,
        target: str,
        relation: str = "=",
        *,
        by: str,
        operation: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> StoredMapping:
        """Accepts a mapping between two terms, given by IRI: everywhere, or in one of the source's operations."""
        new = {"source": source, "target": target, "relation": relation, "operation": operation}
        path, acting = path_of("alignments", id, "mappings"), _acting(by, reason, if_revision, overwrite)
        return parse_as(StoredMapping, await self._transport.json("POST", path, new, **acting))

    @call
    async def compat(self, source: str, target: str) -> list[Compatibility]:
        """For each concept of `source`, whether it passes `always`, `sometimes` or `never`, and why."""
        report = await self._transport.json("GET", path_of("compat", source, target))
        return parse_as(list[Compatibility], report["concepts"])

    @call
    async def matrix(self, among: Iterable[str] | None = None) -> Matrix:
        """The compatibility of every pair of ontologies, and the one decision that would unblock the most."""
        names = None if among is None else one_or_many(among, str, "among holds the names of stored ontologies")
        return parse_as(Matrix, await self._transport.json("GET", "compat", query={"among": names}))

    async def _change_in_bulk(
        self, id: str, action: str, operations: Iterable[str] | None, acting: dict[str, Any]
    ) -> list[StoredMapping]:
        names = None if operations is None else one_or_many(operations, str, "operations are given by name")
        answer = await self._transport.json("POST", path_of("alignments", id, action), {"operations": names}, **acting)
        changed = set(answer["changed"])
        return [each for each in alignment_from(answer) if each.id in changed]

    async def _get(self, id: str) -> StoredAlignment:
        return alignment_from(await self._transport.json("GET", path_of("alignments", id)))


class RulesClient(Calls[Over]):
    """Rules are for one direction of a pair that has an alignment."""

    @call
    async def put(
        self,
        source: str,
        target: str,
        rules: Rules,
        *,
        by: str | None = None,
        reason: str | None = None,
        if_revision: int | None = None,
        overwrite: bool = False,
    ) -> list[str]:
        """Stores rules from `semantic.load_rules`, and returns the gate's warnings. `Rules()` clears them."""
        path, query = await route_for(self._transport, source, target, "rules")
        acting = _acting(by, reason, if_revision, overwrite, **query)
        if not rules.text:
            await self._transport.request("DELETE", path, **acting)
            return []
        return list((await self._transport.json("PUT", path, content=rules.text.encode(), **acting))["warnings"])

    @call
    async def get(self, source: str, target: str) -> Rules | None:
        path, query = await route_for(self._transport, source, target, "rules")
        file = (await self._transport.request("GET", path, query=query)).content
        return load_rules(file) if file else None


class HistoryClient(Calls[Over]):
    @call
    async def read(
        self,
        source: str,
        target: str | None = None,
        *,
        mapping_id: str | None = None,
        before: int | None = None,
        after: int | None = None,
        limit: int | None = None,
    ) -> list[HistoryEntry]:
        """The latest first: an ontology's entries, a pair's with those of its two ontologies, or one mapping's."""
        query = {"source": source, "target": target, "mapping": mapping_id, "before": before, "after": after}
        answer = await self._transport.json("GET", "history", query=query | {"limit": limit})
        return parse_as(list[HistoryEntry], answer["entries"])

    @call
    async def restore(
        self,
        id: int,
        how: Restoring = "entry",
        *,
        by: str | None = None,
        reason: str | None = None,
        seen: int | None = None,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> Written:
        """Brings back an earlier state, as new entries. `seen` is the id of the latest entry that was read."""
        path, acting = path_of("history", str(id), "restore"), _acting(by, reason, seen, overwrite, dry_run=dry_run)
        return parse_as(Written, await self._transport.json("POST", path, {"how": how}, **acting))


class AgentsClient(Calls[Over]):
    @call
    async def put(self, name: str, ontology: str, *, free_text: FreeText = "reject") -> Agent:
        """Says which ontology an agent speaks, and how a request in free text is handled."""
        settings = {"ontology": ontology, "free_text": free_text}
        return parse_as(Agent, await self._transport.json("PUT", path_of("agents", name), settings, repeatable=True))

    @call
    async def all(self) -> list[Agent]:
        return parse_as(list[Agent], (await self._transport.json("GET", "agents"))["agents"])

    @call
    async def remove(self, name: str) -> None:
        """Revokes its tokens too. Its inbox must be empty."""
        await self._transport.request("DELETE", path_of("agents", name))

    @call
    async def pause(self, name: str) -> Agent:
        """Its inbox hands nothing over until `resume`."""
        return await self._configure_inbox(name, paused=True)

    @call
    async def resume(self, name: str) -> Agent:
        return await self._configure_inbox(name, paused=False)

    @call
    async def set_max_age(self, name: str, seconds: float | None) -> Agent:
        """A message that has waited longer in its inbox is set aside. None lifts the limit."""
        return await self._configure_inbox(name, max_age=seconds)

    @call
    async def empty_inbox(self, name: str) -> int:
        """Sets aside all that waits, without acknowledging it, and returns the number of messages."""
        return int((await self._transport.json("POST", path_of("agents", name, "inbox", "empty")))["set_aside"])

    async def _configure_inbox(self, name: str, **settings: Json) -> Agent:
        return parse_as(
            Agent, await self._transport.json("PATCH", path_of("agents", name, "inbox"), settings, repeatable=True)
        )

    @call
    async def create_token(self, name: str, *, role: Role = "agent", expires_in: float | None = None) -> Token:
        """For an agent or, in another role, for anyone of that name. It lasts `expires_in` seconds, or for good."""
        return parse_as(
            Token, await self._transport.json("POST", "tokens", {"name": name, "role": role, "expires_in": expires_in})
        )

    @call
    async def revoke_token(self, id: str) -> None:
        await self._transport.request("DELETE", path_of("tokens", id), repeatable=True)


def _acting(
    by: str | None, reason: str | None, seen: int | None = None, overwrite: bool = False, **query: Json
) -> dict[str, Any]:
    """The query and headers that say who acts, and what they have seen."""
    headers = {"If-Match": None if seen is None else f'"{seen}"'}
    return {"query": {"by": by, "reason": reason, "overwrite": overwrite or None, **query}, "headers": headers}


def alignment_from(answer: dict[str, Json]) -> StoredAlignment:
    return parse_as(StoredAlignment, answer | {"source_name": answer["source"], "target_name": answer["target"]})


async def _current(transport: Transport, source: str, target: str) -> Json:
    for summary in (await transport.json("GET", "alignments"))["alignments"]:
        if {summary["source"], summary["target"]} == {source, target}:
            return summary
    raise SemanticError(Code.UNKNOWN_ALIGNMENT, f"{source} and {target} have no alignment yet; align them first")


async def route_for(transport: Transport, source: str, target: str, part: str) -> tuple[str, dict[str, bool]]:
    """The path and query for one direction of a pair."""
    summary = await _current(transport, source, target)
    return path_of("alignments", summary["id"], part), {"reverse": summary["source"] != source}
