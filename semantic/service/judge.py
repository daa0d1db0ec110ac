"""Takes a message to the gate of each of its receivers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from semantic import limits
from semantic.acl import envelope_problem, write_json
from semantic.acl.envelope import asks, receivers_of
from semantic.errors import Code
from semantic.model import Json, Problem, Verdict

from .catalogue import Catalogue, Speaker
from .directory import Directory, Route
from .finding import model_of
from .judgement import Judgement, Outcome


class Judge:
    def __init__(self, directory: Directory, matching: Mapping[str, Any]) -> None:
        self._directory = directory
        self._model = model_of(matching)

    def judge(self, message: Json, catalogue: Catalogue) -> Judgement:
        """May compile a gate, or load a model."""
        if problem := _malformed(message):
            return Judgement(message, catalogue, {}, problem)
        # Receivers that speak alike share one verdict.
        by_speaker: dict[Speaker, Outcome] = {}
        sender, outcomes = catalogue.agents.get(message["sender"]), {}
        for name in receivers_of(message):
            receiver = catalogue.agents.get(name)
            if sender is None or receiver is None:
                outcomes[name] = _unknown_agent(name if sender else message["sender"])
                continue
            if receiver not in by_speaker:
                by_speaker[receiver] = self._outcome(message, catalogue, sender.ontology, receiver)
            outcomes[name] = by_speaker[receiver]
        return Judgement(message, catalogue, outcomes)

    def judge_at_once(self, message: Json) -> Judgement | None:
        """For an event loop: None where judging would need the store or a model."""
        if (catalogue := self._directory.cached()) is None:
            return None
        if problem := _malformed(message):
            return Judgement(message, catalogue, {}, problem)
        # An agent that this copy lacks may have registered with another replica a moment ago.
        if (sender := catalogue.agents.get(message["sender"])) is None:
            return None
        outcomes = {}
        for name in receivers_of(message):
            receiver = catalogue.agents.get(name)
            if receiver is None or _to_resolve(message, receiver):
                return None
            route = self._directory.compiled(
                catalogue, sender.ontology, receiver.ontology, receiver.free_text == "read"
            )
            if route is None:
                return None
            outcomes[name] = through(route, message.get("content"), message["performative"])
        return Judgement(message, catalogue, outcomes)

    def judge_for_pair(self, message: Json, source: str, target: str) -> Outcome:
        """Between two ontologies, whoever the agents are."""
        route = self._directory.route(self._directory.current(), source, target)
        if problem := _malformed(message):
            return Outcome(Verdict("rejected", problems=[problem]), route)
        return through(route, message.get("content"), message["performative"])

    def _outcome(self, message: Json, catalogue: Catalogue, source: str, receiver: Speaker) -> Outcome:
        if _to_resolve(message, receiver):
            return self._resolved(message, self._directory.route(catalogue, receiver.ontology, receiver.ontology))
        route = self._directory.route(catalogue, source, receiver.ontology, receiver.free_text == "read")
        return through(route, message.get("content"), message["performative"])

    def _resolved(self, message: Json, route: Route) -> Outcome:
        from semantic.matching import resolve

        reading = resolve(message["content"], route.target, **self._model)
        if reading.status == "rejected":
            return Outcome(reading, route)
        gated = through(route, reading.content, message["performative"])
        if not gated.passes:
            return gated
        return Outcome(Verdict("translated", gated.verdict.content, reading.changes + gated.verdict.changes), route)


def _malformed(message: Json) -> Problem | None:
    if problem := envelope_problem(message):
        return problem
    if len(message.get("conversation_id") or "") > limits.NAME_LENGTH:
        return Problem(Code.MALFORMED_MESSAGE.value, "", f"conversation_id has at most {limits.NAME_LENGTH} characters")
    if isinstance(message["receiver"], list) and _too_many_copies(message):
        detail = f"a message has at most {limits.RECEIVERS} receivers, and {limits.COPIES_BYTES >> 20} MiB in all"
        return Problem(Code.MALFORMED_MESSAGE.value, "", detail)
    return None


def _too_many_copies(message: Json) -> bool:
    copies = len(message["receiver"])
    if copies * limits.MESSAGE_BYTES <= limits.COPIES_BYTES:
        return False
    return copies > limits.RECEIVERS or copies * len(write_json(message | {"receiver": ""})) > limits.COPIES_BYTES


def _to_resolve(message: Json, receiver: Speaker) -> bool:
    return receiver.free_text == "resolve" and isinstance(message.get("content"), str) and asks(message["performative"])


def _unknown_agent(name: str) -> Outcome:
    detail = f"there is no agent {name[:80]!r}; register it, with the ontology that it speaks"
    return Outcome(Verdict.rejection(Code.UNKNOWN_AGENT, "", detail))


def through(route: Route, content: Json, performative: str) -> Outcome:
    if route.gate is None:
        return Outcome(Verdict.rejection(Code.UNALIGNED_CONCEPT, "/type", route.fault), route)
    verdict = route.gate.check_content(content, performative)
    if verdict.problems and route.basis.alignment is None:
        verdict = Verdict("rejected", problems=[_with_hint(problem, route) for problem in verdict.problems])
    return Outcome(verdict, route)


def _with_hint(problem: Problem, route: Route) -> Problem:
    if problem.code != Code.UNALIGNED_CONCEPT or route.source.name == route.target.name:
        return problem
    hint = f"{route.source.name} and {route.target.name} have no alignment yet; align them first"
    return replace(problem, detail=f"{hint} ({problem.detail})")
