"""The intervention handler that translates between two sides' message classes."""

import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from autogen_core import AgentId, InterventionHandler, MessageContext, SingleThreadedAgentRuntime
from pydantic import TypeAdapter, ValidationError

from semantic import responses
from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Alignment, Concept, Field, Rules, Verdict
from semantic.model.pointers import format_pointer
from semantic.model.wording import listing
from semantic.ontology import load
from semantic.translator import Pair, Translator

from ..float_precision import long_numbers, with_long_numbers_quoted
from .handler_chain import HandlerChain, chain_of
from .records import content_of, is_record

log = logging.getLogger(__name__)


class Vocabulary:
    """One side's message classes. They are dataclasses or pydantic models.

    `agents` are agent types, by default the one called `name`; None among them stands for code outside the runtime.
    `topics` are the topic types whose subscribers expect these classes. `units` and `waive` are as for `load`.
    """

    def __init__(
        self,
        name: str,
        classes: Iterable[type],
        *,
        agents: Iterable[str | None] | None = None,
        topics: Iterable[str] = (),
        units: Mapping[str, str | None] | None = None,
        waive: Iterable[str] = (),
    ) -> None:
        if isinstance(classes, type) or isinstance(agents, str) or isinstance(topics, str):
            raise SemanticError(Code.BAD_ARGUMENT, "give classes, agents and topics as lists, even of one")
        self.classes = tuple(classes)
        self.agents = frozenset([name] if agents is None else agents)
        self.topics = frozenset(topics)
        self.ontology = load(self.classes, name=name, units=units, waive=waive).with_fields(_without_none_defaults)


class RejectedError(responses.RejectedError):
    """A rejection in an AutoGen runtime. With `is_reply` it was the answer, so the receiver has already acted."""

    verdict: Verdict

    def __init__(self, verdict: Verdict, what: str, is_reply: bool) -> None:
        lines = [f"{what} was rejected:", *map(str, verdict.problems)]
        super().__init__(verdict.problems[0].code, "\n  ".join(lines))
        self.verdict = verdict
        self.is_reply = is_reply


def connect(
    runtime: SingleThreadedAgentRuntime,
    source: Vocabulary,
    target: Vocabulary,
    alignment: Alignment,
    rules: Rules | None = None,
    *,
    reply_rules: Rules | None = None,
) -> None:
    """Installs the gate in a runtime, for both directions. Call it before the runtime starts.

    `rules` lead from `source` to `target`, and `reply_rules` back.
    """
    if not isinstance(runtime, SingleThreadedAgentRuntime):
        raise SemanticError(Code.BAD_ARGUMENT, "only a SingleThreadedAgentRuntime takes intervention handlers")
    if both := (source.agents & target.agents) | (source.topics & target.topics):
        detail = f"{listing(sorted(map(str, both)))} can't belong to both vocabularies: each gets messages in one"
        raise SemanticError(Code.BAD_ARGUMENT, detail)
    translator = Translator(Pair(source.ontology, target.ontology, alignment, rules, reply_rules))
    for warning in translator.calls.warnings:
        log.warning(warning)
    there, back = _ClassConverter(source, target, translator.calls), _ClassConverter(target, source, translator.replies)
    chain = chain_of(runtime)
    chain.handlers.append(GateHandler(chain, there, back))


def _without_none_defaults(concept: Concept) -> tuple[Field, ...]:
    """In a class, a default of None marks a field as optional. The gate would take it for a null that was meant."""
    return tuple(replace(each, default=None) if each.default == "null" else each for each in concept.fields)


class _ClassConverter:
    """Turns an instance of one side's class into the other side's, through that direction's gate."""

    def __init__(self, source: Vocabulary, target: Vocabulary, gate: Gate) -> None:
        self.source, self.target, self._gate = source, target, gate
        self._adapters: dict[str, TypeAdapter[Any]] = {each.__name__: TypeAdapter(each) for each in target.classes}

    def applies(self, message: object, sender: AgentId | None) -> bool:
        """Whether a message that is bound for the target needs translating."""
        if type(message) in self.target.classes:
            return False
        return isinstance(message, self.source.classes) or _type_of(sender) in self.source.agents

    def translate(self, message: object, *, is_reply: bool = False) -> object:
        verdict = self._check(message, "inform" if is_reply else "request")
        if not verdict.problems and not is_record(message):
            return message
        if not verdict.problems:
            try:
                return self._build(type(message).__name__, verdict.content)
            except SemanticError as error:
                verdict = Verdict.rejection(error.code, "", error.detail)
        what = f"{type(message).__name__} for {self.target.ontology.name}"
        raise RejectedError(verdict, f"the reply {what}" if is_reply else what, is_reply)

    def _check(self, message: object, performative: str) -> Verdict:
        name = type(message).__name__
        if isinstance(message, str) and _is_json_data(message):
            detail = f"JSON in text would arrive untranslated; send one of the classes of {self.source.ontology.name}"
            return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
        if isinstance(message, str | int | float | None):
            return self._gate.check_content(message, performative)
        if type(message) not in self.source.classes:
            detail = f"{name} is not among the classes of {self.source.ontology.name}; add it to the Vocabulary"
            return Verdict.rejection(Code.UNKNOWN_CONCEPT, "/type", detail)
        try:
            fields = content_of(message)
        except SemanticError as error:
            return Verdict.rejection(error.code, "", error.detail)
        if not isinstance(fields, dict):
            return Verdict.rejection(Code.WRONG_TYPE, "", f"{name} has no fields; send a class that has")
        return self._gate.check_fields(name, fields)

    def _build(self, sent: str, fields: dict[str, Any]) -> object:
        concept = self._gate.target_of(sent)
        if concept is None or concept.name not in self._adapters:
            detail = f"{sent} maps to none of the classes of {self.target.ontology.name}, only to a part of one"
            raise SemanticError(Code.UNALIGNED_CONCEPT, detail)
        long = dict(long_numbers(fields))
        text = write_json(with_long_numbers_quoted(fields) if long else fields)
        try:
            # From JSON, even a strict model takes text for its dates and enumerations.
            # A field whose alias is a path has its own name in the schema, and would otherwise be ignored.
            built = self._adapters[concept.name].validate_json(text, by_name=True)
        except ValidationError as error:
            causes = (f"{format_pointer(each['loc'])} {each['msg']}".strip() for each in error.errors())
            raise SemanticError(
                Code.OUT_OF_RANGE, f"the receiver's {concept.name} refuses it: {listing(causes)}"
            ) from None
        kept = dict(long_numbers(content_of(built))) if long else {}
        if lost := [place for place, number in long.items() if kept.get(place) != number]:
            detail = f"the receiver's {listing(lost)} would be rounded; make it a Decimal, or send at most 15 digits"
            raise SemanticError(Code.PRECISION_LOSS, detail)
        return built


class GateHandler(InterventionHandler):
    def __init__(self, chain: HandlerChain, there: _ClassConverter, back: _ClassConverter) -> None:
        self._chain, self._opposite = chain, {there: back, back: there}
        converters = there, back
        self._by_agent = {agent: each for each in converters for agent in each.target.agents}
        self._by_topic = {topic: each for each in converters for topic in each.target.topics}

    async def on_send(self, message: Any, *, message_context: MessageContext, recipient: AgentId) -> Any:
        converter, sender = self._by_agent.get(recipient.type), message_context.sender
        delivered = _converted(converter, message, sender)
        if converter and delivered is not message and _type_of(sender) not in self._by_agent:
            # Whoever asks in one side's classes reads that side's, though no vocabulary names them.
            back = self._opposite[converter]
            self._chain.on_reply_to(
                message_context.message_id, partial(_converted, back, sender=recipient, is_reply=True)
            )
        return delivered

    async def on_publish(self, message: Any, *, message_context: MessageContext) -> Any:
        topic = message_context.topic_id
        return _converted(self._by_topic.get(topic.type) if topic else None, message, message_context.sender)

    async def on_response(self, message: Any, *, sender: AgentId, recipient: AgentId | None) -> Any:
        return _converted(self._by_agent.get(_type_of(recipient)), message, sender, is_reply=True)


def _converted(
    converter: _ClassConverter | None, message: object, sender: AgentId | None, *, is_reply: bool = False
) -> object:
    if converter and converter.applies(message, sender):
        return converter.translate(message, is_reply=is_reply)
    return message


def _is_json_data(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _type_of(agent: AgentId | None) -> str | None:
    return agent.type if agent else None
