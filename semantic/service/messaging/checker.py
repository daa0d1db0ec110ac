"""Checks a message against the gate of each of its receivers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from semantic import limits
from semantic.acl import envelope_problem, read_json, write_json
from semantic.acl.envelope import asks, receivers_of
from semantic.errors import Code, RejectedError, SemanticError, rejected
from semantic.model import Json, Problem, Verdict

from ..agent_search import model_of
from ..registry.gate_cache import AgentSettings, GateCache, PairGate, Snapshot
from ..stored_values import not_found

_BEST_FIRST = ("accepted", "translated", "rejected")
_NO_PROVENANCE = {"alignment": None, "revisions": None}


class Outcome(NamedTuple):
    verdict: Verdict
    route: PairGate | None = None

    @property
    def passes(self) -> bool:
        return self.verdict.status != "rejected"

    def rejected_with(self, problem: Problem) -> "Outcome":
        others = (other for other in self.verdict.problems if other.path != problem.path)
        return Outcome(Verdict("rejected", problems=[problem, *others]), self.route)

    def to_dict(self) -> dict[str, Json]:
        return self.verdict.to_dict() | (self.route.provenance if self.route else _NO_PROVENANCE)


@dataclass(slots=True)
class CheckedMessage:
    message: Json
    snapshot: Snapshot
    outcomes: dict[str, Outcome]
    """By receiver."""
    malformed: Problem | None = None

    @property
    def in_conversation(self) -> bool:
        message = self.message
        return not self.malformed and (message.get("conversation_id") or message.get("protocol")) is not None

    def is_current(self, snapshot: Snapshot) -> bool:
        if self.malformed or snapshot.generation == self.snapshot.generation:
            return True
        agents = (self.message["sender"], *self.outcomes)
        routes = (outcome.route for outcome in self.outcomes.values() if outcome.route)
        return all(snapshot.agents.get(name) == self.snapshot.agents.get(name) for name in agents) and all(
            route.version == snapshot.version(route.source.name, route.target.name) for route in routes
        )

    def rejected_for(self, problems: Mapping[str, Problem]) -> "CheckedMessage":
        """With these receivers rejected too."""
        if not problems:
            return self
        stopped = {name: self.outcomes[name].rejected_with(problem) for name, problem in problems.items()}
        return CheckedMessage(self.message, self.snapshot, self.outcomes | stopped)

    def passing(self) -> list[str]:
        return [name for name, outcome in self.outcomes.items() if outcome.passes]

    def envelope_for(self, receiver: str) -> dict[str, Json]:
        """The message as that receiver should read it. It is not told who else was sent it."""
        verdict, route = self.outcomes[receiver]
        envelope: dict[str, Json] = dict(self.message)
        if len(self.outcomes) > 1:
            envelope["receiver"] = receiver
        if "content" in envelope or verdict.content is not None:
            envelope["content"] = verdict.content
        if envelope.get("ontology") and route and route.source.name != route.target.name:
            envelope["ontology"] = route.target.name
        return envelope

    def to_dict(self) -> dict[str, Json]:
        if self.malformed:
            return Outcome(Verdict("rejected", problems=[self.malformed])).to_dict()
        if isinstance(receiver := self.message["receiver"], str):
            return self.outcomes[receiver].to_dict()
        each = {name: outcome.to_dict() for name, outcome in self.outcomes.items()}
        overall = each[receiver[0]] if len(each) == 1 else self._overall().to_dict()
        return overall | {"receivers": each}

    def _overall(self) -> Outcome:
        by_path: dict[str, Problem] = {}
        for name, outcome in self.outcomes.items():
            for problem in outcome.verdict.problems:
                by_path.setdefault(problem.path, Problem(problem.code, problem.path, f"for {name}: {problem.detail}"))
        worst = max((outcome.verdict.status for outcome in self.outcomes.values()), key=_BEST_FIRST.index)
        content = self.message.get("content") if worst == "accepted" else None
        return Outcome(Verdict(worst, content, problems=list(by_path.values())[: limits.PROBLEMS]))


class MessageChecker:
    def __init__(self, gates: GateCache, matching: Mapping[str, Any]) -> None:
        self._gates = gates
        self._model = model_of(matching)

    def check(self, message: Json, snapshot: Snapshot) -> CheckedMessage:
        """May compile a gate, or load a model."""
        if problem := _malformed(message):
            return CheckedMessage(message, snapshot, {}, problem)
        # Receivers that speak alike share one verdict.
        by_speaker: dict[AgentSettings, Outcome] = {}
        sender, outcomes = snapshot.agents.get(message["sender"]), {}
        for name in receivers_of(message):
            receiver = snapshot.agents.get(name)
            if sender is None or receiver is None:
                outcomes[name] = _unknown_agent(name if sender else message["sender"])
                continue
            if receiver not in by_speaker:
                by_speaker[receiver] = self._outcome(message, snapshot, sender.ontology, receiver)
            outcomes[name] = by_speaker[receiver]
        return CheckedMessage(message, snapshot, outcomes)

    def check_cached(self, message: Json) -> CheckedMessage | None:
        """For an event loop: None where judging would need the store or a model."""
        if (snapshot := self._gates.cached_snapshot()) is None:
            return None
        if problem := _malformed(message):
            return CheckedMessage(message, snapshot, {}, problem)
        # An agent that this copy lacks may have registered with another replica a moment ago.
        if (sender := snapshot.agents.get(message["sender"])) is None:
            return None
        outcomes = {}
        for name in receivers_of(message):
            receiver = snapshot.agents.get(name)
            if receiver is None or _to_resolve(message, receiver):
                return None
            route = self._gates.get_cached(snapshot, sender.ontology, receiver.ontology, receiver.free_text == "read")
            if route is None:
                return None
            outcomes[name] = through(route, message.get("content"), message["performative"])
        return CheckedMessage(message, snapshot, outcomes)

    def check_for_pair(self, message: Json, source: str, target: str) -> Outcome:
        """Between two ontologies, whoever the agents are."""
        route = self._gates.get(self._gates.snapshot(), source, target)
        if problem := _malformed(message):
            return Outcome(Verdict("rejected", problems=[problem]), route)
        return through(route, message.get("content"), message["performative"])

    def _outcome(self, message: Json, snapshot: Snapshot, source: str, receiver: AgentSettings) -> Outcome:
        if _to_resolve(message, receiver):
            return self._resolved(message, self._gates.get(snapshot, receiver.ontology, receiver.ontology))
        route = self._gates.get(snapshot, source, receiver.ontology, receiver.free_text == "read")
        return through(route, message.get("content"), message["performative"])

    def _resolved(self, message: Json, route: PairGate) -> Outcome:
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


def _to_resolve(message: Json, receiver: AgentSettings) -> bool:
    return receiver.free_text == "resolve" and isinstance(message.get("content"), str) and asks(message["performative"])


def _unknown_agent(name: str) -> Outcome:
    detail = f"there is no agent {name[:80]!r}; register it, with the ontology that it speaks"
    return Outcome(Verdict.rejection(Code.UNKNOWN_AGENT, "", detail))


def through(route: PairGate, content: Json, performative: str) -> Outcome:
    if route.gate is None:
        return Outcome(Verdict.rejection(Code.UNALIGNED_CONCEPT, "/type", route.fault), route)
    verdict = route.gate.check_content(content, performative)
    if verdict.problems and route.version.alignment is None:
        verdict = Verdict("rejected", problems=[_with_hint(problem, route) for problem in verdict.problems])
    return Outcome(verdict, route)


def _with_hint(problem: Problem, route: PairGate) -> Problem:
    if problem.code != Code.UNALIGNED_CONCEPT or route.source.name == route.target.name:
        return problem
    hint = f"{route.source.name} and {route.target.name} have no alignment yet; align them first"
    return replace(problem, detail=f"{hint} ({problem.detail})")


def rejection_of(outcome: Outcome) -> RejectedError:
    first = outcome.verdict.problems[0]
    return rejected(first.code, first.path, first.detail, outcome.to_dict())


def require_passing(outcome: Outcome) -> Json:
    if not outcome.passes:
        raise rejection_of(outcome)
    return outcome.verdict.content


def ontology_of(agent: str, snapshot: Snapshot) -> str:
    if agent not in snapshot.agents:
        raise not_found(Code.UNKNOWN_AGENT, agent)
    return snapshot.agents[agent].ontology


def checked_content(content: Json) -> Json:
    """A copy, held to what could have come over the wire."""
    text = write_json(content)
    if len(text.encode(errors="replace")) > limits.MESSAGE_BYTES:
        raise SemanticError(Code.TOO_LARGE, f"content may have {limits.MESSAGE_BYTES} bytes at most")
    return read_json(text)
