"""The sender's operations that lead to the receiver's, each with both routes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Ontology
from semantic.model.operation import Location, Response, essence, is_stream
from semantic.translator import Pair

from ..credentials import is_credential
from .routes import Route, RouteTable


@dataclass(frozen=True, eq=False)
class Crossing:
    ours: Route
    theirs: Route

    @cached_property
    def credential_headers(self) -> dict[str, str]:
        """The fields that hold a caller's credential, with the names of their headers. A query has none."""
        keys = self.ours.key_names
        places = self.ours.places
        headers = {each.field: each.name.lower() for each in places[Location.HEADER]}
        found = {field: name for field, name in headers.items() if name in keys or is_credential(name)}
        cookies = (each for each in places[Location.COOKIE] if each.name.lower() in keys or is_credential(each.name))
        in_query = {each.field: "" for each in places[Location.QUERY] if each.name.lower() in keys}
        return found | in_query | {each.field: "cookie" for each in cookies}

    @cached_property
    def accepted(self) -> str:
        """The Accept header for the receiver."""
        kinds = (each.media_type for each in self.theirs.operation.successes if each.media_type)
        listed = sorted(dict.fromkeys(map(essence, kinds)), key=lambda kind: "json" not in kind or is_stream(kind))
        usable = [kind for kind in listed if "json" in kind or is_stream(kind)] or listed
        return ", ".join(filter(str.isascii, usable)) or "*/*"

    @cached_property
    def streamed(self) -> list[Response]:
        return [each for each in self.ours.operation.successes if is_stream(each.media_type)]

    @cached_property
    def whole(self) -> list[Response]:
        return [each for each in self.ours.operation.successes if not is_stream(each.media_type)]

    def wants_stream(self, call: dict[str, Json], accept: str) -> bool | None:
        """Whether the caller expects a stream. None where its file offers both forms, and the call does not say."""
        if not (self.streamed and self.whole):
            return bool(self.streamed)
        for field in self.ours.concept.fields:
            if field.name == "stream" and field.value.kind is Kind.BOOLEAN:
                return bool(call.get("stream", field.default == "true"))
        kinds = {is_stream(each) for each in accept.split(",") if each.strip() and "*" not in each}
        return kinds.pop() if len(kinds) == 1 else None


class Pairing:
    """`supplied` are the headers that the proxy itself sends, so that no call need fill them."""

    def __init__(self, pair: Pair, supplied: Collection[str] = ()) -> None:
        for side in (pair.source, pair.target):
            if not any(each.path for each in side.operations.values()):
                raise SemanticError(Code.BAD_USAGE, f"{side.name} has no paths; the HTTP proxy needs two OpenAPI files")
        self.pair = pair = replace(pair, target=_with_optional(pair.target, supplied))
        self.translator = translator = pair.translator
        translator.check_fit()
        self.ours, self.theirs = RouteTable(pair.source), RouteTable(pair.target)
        self.crossings: dict[Route, Crossing] = {}
        for operation in translator.operations:
            called = translator.calls.target_of(operation.iri)
            if called and operation.iri in self.ours.by_iri and called.iri in self.theirs.by_iri:
                ours = self.ours.by_iri[operation.iri]
                self.crossings[ours] = Crossing(ours, self.theirs.by_iri[called.iri])


def _with_optional(target: Ontology, headers: Collection[str]) -> Ontology:
    changed = {}
    for iri, operation in target.operations.items():
        in_headers = (each for each in operation.parameters if each.location is Location.HEADER)
        if names := {each.field for each in in_headers if each.name.lower() in headers}:
            concept = target.concepts[iri]
            fields = (replace(each, required=False) if each.name in names else each for each in concept.fields)
            changed[iri] = replace(concept, fields=tuple(fields))
    return replace(target, concepts={**target.concepts, **changed}) if changed else target
