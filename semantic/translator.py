"""A pair of vendors, and the gates that carry its calls one way and their replies the other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path

from ._util.argcheck import PATH, expect
from .changed_meanings import confirming_command, held_back, meanings_of
from .errors import Code, SemanticError
from .gate import Gate
from .gate.bare_content import as_fields, check_bare
from .gate.routes import RoutedGate
from .model import Alignment, Concept, Json, Kind, Mapping, Ontology, RuleEntry, Rules, Verdict
from .model.operation_rows import operation_named
from .model.route import Leg, Route
from .model.wording import listing
from .pair_files import Example, Manifest, Meanings, PairFolder, Side, read_folder, write_folder


@dataclass(frozen=True)
class Pair:
    """A loaded pair folder. `source` calls `target`; `rules` reshape the calls and `reply_rules` the replies."""

    source: Ontology
    target: Ontology
    alignment: Alignment
    rules: Rules | None = None
    reply_rules: Rules | None = None
    _: KW_ONLY
    examples: tuple[Example, ...] = field(default=(), repr=False)
    manifest: Manifest | None = field(default=None, compare=False, repr=False)
    """What `pair.yaml` says, or will say: where the two sides come from, and the chosen operations."""
    routes: tuple[Route, ...] = field(default=(), repr=False)
    """For a stored pair, its ways through shared ontologies."""
    meanings: Meanings | None = field(default=None, compare=False, repr=False)
    """For a folder's pair, what its terms meant when its mappings and rules were confirmed."""

    @classmethod
    def of(cls, folder: PairFolder, sides: tuple[Ontology, Ontology] | None = None) -> Pair:
        """Loads the two sides, unless others stand in for them. It does not check that the rules fit them."""
        source, target = sides or (folder.load_source(), folder.load_target())
        folder = held_back(folder, source, target)
        pair = cls(source, target, folder.alignment, folder.rules, folder.reply_rules)
        return replace(pair, examples=folder.examples, manifest=folder.manifest, meanings=folder.meanings)

    @property
    def waiting_rules(self) -> list[str]:
        """For each entry that waits for a person, the cause."""
        return [each.waits for rules in (self.rules, self.reply_rules) if rules for each in rules.entries if each.waits]

    @cached_property
    def translator(self) -> Translator:
        return Translator(self)

    @property
    def operations(self) -> list[Concept]:
        """The chosen operations of the source. Where none was chosen, those that lead to the target."""
        return list(self._operations)

    @cached_property
    def _operations(self) -> list[Concept]:
        every = self.translator.operations
        if self.manifest and self.manifest.operations:
            return every
        return [each for each in every if self.translator.calls.target_of(each.iri)] or every

    def operation(self, name: str | None = None) -> Concept:
        """The source's concept of that name, or else the pair's only operation."""
        expect(name, str | None, "a concept is given by its name")
        if name is not None:
            return operation_named(self.source, name)
        if len(self._operations) != 1:
            names = listing(each.name for each in self._operations) or "none"
            raise SemanticError(Code.UNKNOWN_CONCEPT, f"name the concept; the pair's operations are {names}")
        return self._operations[0]

    def translate(self, content: Json, concept: str | None = None) -> Verdict:
        """`content` is a call as the source writes it, with no envelope and no key that names its concept."""
        try:
            operation = self.operation(concept)
        except SemanticError as error:
            return Verdict.rejection(Code.UNKNOWN_CONCEPT, "/type", error.detail)
        gate = self.translator.calls
        return check_bare(
            lambda fields: gate.check_fields(operation, fields), content, operation, gate.target_of(operation.iri)
        )

    def translate_reply(
        self,
        reply: Json,
        concept: str | None = None,
        *,
        request: Json = None,
        status: int | None = None,
        stream: bool = False,
    ) -> Verdict:
        """`reply` is the target's answer to a call of the source's `concept`, and `request` is that call.

        `status` is its HTTP status, where the schema depends on that. With `stream`, it is one item of a stream.
        """
        try:
            operation = self.operation(concept)
        except SemanticError as error:
            return Verdict.rejection(Code.UNKNOWN_CONCEPT, "/type", error.detail)
        call = None if request is None else as_fields(request, operation)
        if ends := self.translator.reply_gate(operation, status=status, stream=stream):
            return ends.check_item(reply, call) if stream else ends.check(reply, call)
        cause = self.translator.why_no_reply(operation, status=status, stream=stream)
        return Verdict.rejection(Code.UNALIGNED_CONCEPT, "", cause)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Writes a pair folder. Other files than those it was loaded from are replaced only with `overwrite`."""
        expect(folder, PATH, "a pair is saved to the path of a folder")
        write_folder(self.contents(), Path(folder), overwrite=overwrite)

    def contents(self) -> PairFolder:
        """What its folder holds, or would."""
        manifest = self.manifest or Manifest.between(Side.of(self.source), Side.of(self.target))
        alignment = self.alignment.between(self.source, self.target).stamped(self.source, self.target)
        alignment = alignment.with_strays_of(self.alignment, self.source, self.target)
        rules = self.rules or Rules(), self.reply_rules or Rules()
        folder = PairFolder(manifest, alignment, *rules, self.examples, self.meanings)
        return replace(folder, meanings=meanings_of(folder, self.source, self.target))


def load_pair(folder: str | PathLike[str]) -> Pair:
    """Reads a pair folder. It raises for a correction, an operation or a rule that does not fit its schema."""
    expect(folder, PATH, "a pair is loaded from the path of its folder")
    pair = Pair.of(read_folder(Path(folder)))
    pair.translator.check_fit()
    return pair


def recording_hint(pair: Pair) -> str | None:
    """For a folder whose `meanings.json` is absent, or lacks a concept that the pair uses."""
    today = pair.contents().meanings
    if not today or pair.waiting_rules or (pair.meanings or Meanings()).covers(today):
        return None
    how = confirming_command(pair.alignment)
    return f"A schema could change unnoticed. To record what its terms mean today, run {how}"


@dataclass(frozen=True, slots=True)
class ReplyGate:
    """The gate for the reply to one operation, which the target sends as `sent` and the source gets as `delivered`."""

    gate: Gate
    sent: Concept
    delivered: Concept

    def check(self, reply: Json, request: Json = None) -> Verdict:
        """`reply` is as the target writes it, and the verdict's content as the source does."""
        check = partial(self.gate.check_fields, self.sent, request=request)
        return check_bare(check, reply, self.sent, self.delivered)

    def check_item(self, item: Json, request: Json = None) -> Verdict:
        """Where a side describes its stream as a list, each item crosses as a list of one."""
        verdict = self.check([item] if _is_list(self.sent) else item, request)
        if verdict.problems or not _is_list(self.delivered):
            return verdict
        if len(verdict.content) != 1:
            return Verdict.rejection(Code.UNALIGNED_FIELD, "", "one item of a stream must become exactly one item")
        return Verdict(verdict.status, verdict.content[0], lambda: verdict.changes)


def _is_list(reply: Concept) -> bool:
    return any(each.name == reply.wrapper and each.value.kind is Kind.LIST for each in reply.fields)


class Translator:
    """Content that names its concept goes through the gate `calls` or `replies`; bare fields go through the methods.

    >>> from semantic import load
    >>> def vendor(name, tool, takes, gives):
    ...     call, reply = ({"properties": {field: {"type": "number"}}} for field in (takes, gives))
    ...     return load({"tools": [{"name": tool, "inputSchema": call, "outputSchema": reply}]}, name=name)
    >>> app = vendor("app", "trip", "length_km", "wait_minutes")
    >>> fleet = vendor("fleet", "ride", "distance_meters", "eta_seconds")
    >>> rows = {"trip": "ride", "trip.length_km": "ride.distance_meters"}
    >>> rows["trip_result.wait_minutes"] = "ride_result.eta_seconds"
    >>> mappings = tuple(Mapping(f"urn:semantic:app#{a}", f"urn:semantic:fleet#{b}") for a, b in rows.items())
    >>> translator = Translator(Pair(app, fleet, Alignment(mappings)))
    >>> [trip] = translator.operations
    >>> translator.translate({"length_km": 1.5}, trip).content
    {'distance_meters': 1500}
    >>> translator.translate_reply({"eta_seconds": 90}, trip).content
    {'wait_minutes': 1.5}
    """

    def __init__(self, pair: Pair, *, free_text: bool = False) -> None:
        """Raises for `rules` that don't fit. With `free_text`, the target reads requests in plain text."""
        self.pair = pair
        self._own = Leg(pair.source, pair.target, pair.alignment, pair.rules or Rules(), pair.reply_rules or Rules())
        self._routes = [each.between(pair.source, pair.target) for each in pair.routes]
        self.calls = _gate(self._own, self._routes, free_text=free_text)
        self._reply_gates: dict[tuple[str, int | None, bool], ReplyGate | None] = {}

    @cached_property
    def replies(self) -> Gate:
        """Made on first use, which raises for `reply_rules` that don't fit."""
        return _gate(self._own.reversed(), [each.reversed() for each in self._routes])

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys([*self.calls.warnings, *self.replies.warnings]))

    def check_fit(self) -> None:
        """Raises now for reply rules and chosen operations that don't fit, instead of on first use."""
        _ = self.operations, self.replies

    @property
    def operations(self) -> list[Concept]:
        """The source's concepts that can be a call: those that the pair chooses, or else all."""
        if (manifest := self.pair.manifest) and manifest.operations:
            return manifest.operations_in(self.pair.source)
        concepts = self.pair.source.concepts.values()
        return [each for each in concepts if each.is_message and each.iri not in self.pair.source.replies]

    def translate(self, fields: Json, operation: Concept) -> Verdict:
        return self.calls.check_fields(operation, fields)

    def translate_reply(self, fields: Json, operation: Concept, *, request: Json = None) -> Verdict:
        """`fields` are what the target answered to `request`, a call of the source's `operation`."""
        if reply := self.reply_gate(operation):
            return reply.gate.check_fields(reply.sent, fields, request=request)
        return Verdict.rejection(Code.UNALIGNED_CONCEPT, "", self.why_no_reply(operation))

    def why_no_reply(self, operation: Concept, *, status: int | None = None, stream: bool = False) -> str:
        """Where there is no `reply_gate`: the cause, and its fix."""
        if (called := self.calls.target_of(operation.iri)) is None:
            cause = self.calls.compat([operation.iri])[0].reasons[0].detail
            return f"the reply to {operation.name} can't be translated while its call can't: {cause}"
        if self._sent_reply(called, status, stream):
            side, ontology, concept = "source", self.pair.source, operation
        else:
            side, ontology, concept = "target", self.pair.target, called
        lacking = f"the {side}, {ontology.name}, describes no {'streamed ' * stream}reply to {concept.name}"
        how = f"give it a schema with a correction under `{side}` in pair.yaml"
        return f"{lacking}; {how} ({{type: object}} will do for a reply that has no body)"

    def declared_reply(self, called: Iterable[Concept]) -> Concept | None:
        """The reply that the target's schema gives for these operations of its own, where there is exactly one."""
        iris = {each.reply for each in called if each.reply}
        return self.pair.target.concepts.get(iris.pop()) if len(iris) == 1 else None

    def reply_gate(self, operation: Concept, *, status: int | None = None, stream: bool = False) -> ReplyGate | None:
        """None unless the target declares a reply, and the source declares one too or has a concept mapped to it.

        It is for the usual reply, unless the target has another for this HTTP `status`, or for the items of a `stream`.
        """
        key = operation.iri, status, stream
        if key not in self._reply_gates:
            called = self.calls.target_of(operation.iri)
            sent = called and self._sent_reply(called, status, stream)
            delivered = called and sent and self._delivered_reply(operation, called, sent, status, stream)
            self._reply_gates[key] = (
                self._pair_replies(operation, called, sent, delivered) if called and sent and delivered else None
            )
        return self._reply_gates[key]

    def _sent_reply(self, called: Concept, status: int | None, stream: bool) -> Concept | None:
        route = self.pair.target.operations.get(called.iri)
        listed = route.replies_for(status, stream=stream) if route else []
        return self.pair.target.concepts[listed[0]] if listed else self.declared_reply([called])

    def _delivered_reply(
        self, operation: Concept, called: Concept, sent: Concept, status: int | None, stream: bool
    ) -> Concept | None:
        """Of several, the one that a rule or a mapping gives; else the usual for the usual, or by status."""
        source = self.pair.source
        route = source.operations.get(operation.iri)
        listed = route.replies_for(None, stream=stream) if route else []
        if not (route and listed):
            if route and stream:
                return None
            return source.concepts.get(operation.reply or "") or self.replies.target_of(sent.iri)
        if len(listed) > 1 and (mapped := self.replies.target_of(sent.iri)) and mapped.iri in listed:
            return mapped
        is_usual = sent is self._sent_reply(called, None, stream)
        return source.concepts[route.replies_for(None if is_usual else status, stream=stream)[0]]

    def _pair_replies(self, operation: Concept, called: Concept, sent: Concept, delivered: Concept) -> ReplyGate:
        routes = [_route_back(each, operation, sent, delivered) for each in self._routes]
        own = _leg_back(self._own, sent, delivered, {operation.iri, called.iri})
        return ReplyGate(_gate(own, routes), sent, delivered)


def _gate(own: Leg, routes: Sequence[Route] = (), *, free_text: bool = False) -> Gate:
    ends = own.source, own.target, own.alignment, own.rules
    if routes:
        return RoutedGate(*ends, routes=routes, opposite_rules=own.opposite_rules, free_text=free_text)
    return Gate(*ends, opposite_rules=own.opposite_rules, free_text=free_text)


def _leg_back(calls: Leg, sent: Concept, delivered: Concept, operations: set[str]) -> Leg:
    """Pairing two operations pairs their replies, though the fields of those still need mappings."""
    source, target, rules = calls.source, calls.target, calls.opposite_rules
    alignment = calls.alignment.between(source, target).within(operations)
    # The entries of other concepts still act where those are nested in the reply.
    own = [entry for entry in rules.entries if not entry.draft and sent in target.named(entry.source)]
    others = [entry for entry in rules.entries if not entry.draft and entry not in own]
    approved = [entry for entry in own if delivered in source.named(entry.target)]
    if [each.name for each in sent.fields] == [each.name for each in delivered.fields] == ["result"]:
        # `result` only wraps a reply that is no object. It counts as accepted in bulk, as nobody confirmed it.
        wrappers = Mapping(delivered.fields[0].iri, sent.fields[0].iri, in_bulk=True)
        alignment = replace(alignment, mappings=(*alignment, wrappers))
    rules = replace(rules, entries=(*(approved or [RuleEntry(sent.iri, delivered.iri)]), *others))
    return Leg(target, source, alignment.reversed(), rules, calls.rules)


def _route_back(route: Route, operation: Concept, sent: Concept, delivered: Concept) -> Route:
    """The route for the reply to one operation. Each leg pairs its replies, where the shared operation has one."""
    try:
        there, onward = _gate(route.first), _gate(route.second)
    except SemanticError:
        return route.reversed()
    middle = there.target_of(operation.iri)
    called = middle and onward.target_of(middle.iri)
    if not (middle and called and called.reply == sent.iri and (reply := route.via.concepts.get(middle.reply or ""))):
        return route.reversed()
    return Route(
        _leg_back(route.second, sent, reply, {middle.iri, called.iri}),
        _leg_back(route.first, reply, delivered, {operation.iri, middle.iri}),
        lambda request: there.check_fields(operation, request).content,
    )
