"""Checks a message against the gate of each of its receivers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from semantic import limits
from semantic._util.work_budget import Budget, one_request
from semantic.acl import envelope_problem
from semantic.acl.content import is_free_text
from semantic.acl.envelope import asks, receivers_of
from semantic.acl.java_numbers import SUFFIXES
from semantic.errors import Code, SemanticError
from semantic.gate.envelopes import check_in_envelope
from semantic.model import Json, Problem, Verdict
from semantic.model.verdict import VerdictStatus
from semantic.responses import Receipt

from ..registry.gate_cache import AgentSettings, GateCache, PairGate, Snapshot
from .copies import copy_size

_BEST_FIRST = ("accepted", "translated", "rejected")
_TOO_MANY_COPIES = Problem(
    Code.MALFORMED_MESSAGE.value,
    "",
    f"a message has at most {limits.RECEIVERS} receivers, and {limits.COPIES_BYTES >> 20} MiB of copies in all",
)


@dataclass(slots=True)
class CheckedMessage:
    """A message with the verdict for each receiver. A receiver that is no known agent has a verdict but no gate."""

    message: Json
    snapshot: Snapshot
    verdicts: dict[str, Verdict]
    gates: dict[str, PairGate]
    malformed: Problem | None = None
    translation_rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By receiver, those that have been worked out."""

    @property
    def copies_size(self) -> int:
        """About the bytes of its copies, one for each receiver."""
        sizes: dict[int, int] = {}
        total = 0
        for verdict in self.verdicts.values():
            if id(verdict) not in sizes:
                sizes[id(verdict)] = copy_size(self.message, verdict)
            total += sizes[id(verdict)]
        return total

    @property
    def in_conversation(self) -> bool:
        message = self.message
        return not self.malformed and (message.get("conversation_id") or message.get("protocol")) is not None

    def is_current(self, snapshot: Snapshot) -> bool:
        """Whether checking it against this snapshot would give the same verdicts."""
        if self.malformed or snapshot.generation == self.snapshot.generation:
            return True
        agents = (self.message["sender"], *self.verdicts)
        return all(snapshot.agents.get(name) == self.snapshot.agents.get(name) for name in agents) and all(
            gate.version == snapshot.version(gate.source.name, gate.target.name) for gate in self.gates.values()
        )

    def rejected_for(self, problems: Mapping[str, Problem]) -> "CheckedMessage":
        """A copy in which these receivers are rejected too."""
        verdicts = self.verdicts.copy()
        for name, problem in problems.items():
            others = (other for other in verdicts[name].problems if other.path != problem.path)
            verdicts[name] = Verdict("rejected", problems=[problem, *others])
        return CheckedMessage(self.message, self.snapshot, verdicts, self.gates, None, self.translation_rows)

    def passing(self) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict.status != "rejected"]

    def envelope_for(self, receiver: str) -> dict[str, Json]:
        """The message as that receiver should read it, without the names of the other receivers."""
        verdict, gate = self.verdicts[receiver], self.gates[receiver]
        envelope: dict[str, Json] = dict(self.message)
        if len(receivers_of(envelope)) > 1:
            envelope["receiver"] = receiver
        if "content" in envelope or verdict.content is not None:
            envelope["content"] = verdict.content
        envelope.pop(SUFFIXES, None)
        if envelope.get("ontology") and (gate.source.name != gate.target.name or is_free_text(self.message)):
            envelope["ontology"] = gate.target.name
        return envelope

    def receipt(self) -> Receipt:
        """The verdict that the sender is given."""
        if self.malformed:
            return Receipt(Verdict("rejected", problems=[self.malformed]))
        if isinstance(receiver := self.message["receiver"], str):
            return self._receipt_for(receiver)
        receipt = self._receipt_for(receiver[0]) if len(self.verdicts) == 1 else Receipt(self._overall())
        receipt.receivers = {name: self._receipt_for(name) for name in self.verdicts}
        return receipt

    def _receipt_for(self, receiver: str) -> Receipt:
        gate, verdict = self.gates.get(receiver), self.verdicts[receiver]
        return gate.receipt(verdict) if gate else Receipt(verdict)

    def _overall(self) -> Verdict:
        by_path: dict[str, Problem] = {}
        for name, verdict in self.verdicts.items():
            for problem in verdict.problems:
                by_path.setdefault(problem.path, Problem(problem.code, problem.path, f"for {name}: {problem.detail}"))
        worst = worst_of(verdict.status for verdict in self.verdicts.values())
        content = self.message.get("content") if worst == "accepted" else None
        return Verdict(worst, content, problems=list(by_path.values())[: limits.PROBLEMS])


def worst_of(statuses: Iterable[VerdictStatus]) -> VerdictStatus:
    return max(statuses, key=_BEST_FIRST.index)


class WouldBlockError(Exception):
    """A check that may not block needs the store or a model."""


class MessageChecker:
    def __init__(self, gates: GateCache, model_option: Mapping[str, Any]) -> None:
        self._gates = gates
        self._model = model_option

    def check(self, message: Json, snapshot: Snapshot | None = None, *, may_block: bool = True) -> CheckedMessage:
        """May read the store, compile a gate or load a model. Unless `may_block`, raises `WouldBlockError` instead.

        Raises `too-large` if the request's time runs out between two receivers.
        """
        snapshot = snapshot or (self._gates.snapshot() if may_block else self._gates.cached_snapshot())
        if snapshot is None:
            raise WouldBlockError
        if problem := _malformed(message):
            return CheckedMessage(message, snapshot, {}, {}, problem)
        if isinstance(message["receiver"], str):
            return self._check_for_each(message, snapshot, may_block, None)
        with one_request() as budget:
            checked = self._check_for_each(message, snapshot, may_block, budget)
        if len(checked.verdicts) > 1 and checked.copies_size > limits.COPIES_BYTES:
            return CheckedMessage(message, snapshot, {}, {}, _TOO_MANY_COPIES)
        return checked

    def _check_for_each(
        self, message: Json, snapshot: Snapshot, may_block: bool, budget: Budget | None
    ) -> CheckedMessage:
        sender, verdicts, gates = snapshot.agents.get(message["sender"]), {}, {}
        # Receivers with the same settings share one verdict.
        shared: dict[AgentSettings, tuple[Verdict, PairGate]] = {}
        size = 0
        for name in receivers_of(message):
            receiver = snapshot.agents.get(name)
            if sender and receiver:
                if receiver not in shared:
                    if shared and budget:
                        check_time(budget, may_block)
                        size += copy_size(message, next(reversed(shared.values()))[0])
                        if size > limits.COPIES_BYTES:
                            return CheckedMessage(message, snapshot, {}, {}, _TOO_MANY_COPIES)
                    shared[receiver] = self._check_for(message, snapshot, sender.ontology, receiver, may_block)
                verdicts[name], gates[name] = shared[receiver]
            elif may_block:
                verdicts[name] = _unknown_agent(name if sender else message["sender"])
            else:
                # The agent may have registered with another replica a moment ago.
                raise WouldBlockError
        return CheckedMessage(message, snapshot, verdicts, gates)

    def remembering(self) -> "MessageChecker":
        """For messages that differ only in performative and receiver, such as one task's. It checks each kind once."""
        return _RememberingChecker(self._gates, self._model)

    def check_for_pair(self, message: Json, source: str, target: str) -> Receipt:
        """Checks it between two ontologies, whatever agents it names."""
        gate = self._gates.get(self._gates.snapshot(), source, target)
        if problem := _malformed(message):
            return gate.receipt(Verdict("rejected", problems=[problem]))
        return gate.receipt(check_in_envelope(message, gate.source, gate.check))

    def check_again(self, message: Json, source: str, receiver: str, snapshot: Snapshot) -> CheckedMessage:
        """For one receiver, from the ontology in which it was sent, whatever has become of its sender."""
        verdict, gate = self._check_for(message, snapshot, source, snapshot.agents[receiver], may_block=True)
        return CheckedMessage(message, snapshot, {receiver: verdict}, {receiver: gate})

    def _check_for(
        self, message: Json, snapshot: Snapshot, source: str, receiver: AgentSettings, may_block: bool
    ) -> tuple[Verdict, PairGate]:
        content, performative = message.get("content"), message["performative"]
        if receiver.free_text == "resolve" and asks(performative) and is_free_text(message):
            if not may_block:
                raise WouldBlockError
            own = self._gates.get(snapshot, receiver.ontology, receiver.ontology)
            return self._resolve(content, performative, own), own
        lookup = self._gates.get if may_block else self._gates.get_cached
        if (gate := lookup(snapshot, source, receiver.ontology, receiver.free_text == "read")) is None:
            raise WouldBlockError
        return check_in_envelope(message, gate.source, gate.check), gate

    def _resolve(self, text: str, performative: str, gate: PairGate) -> Verdict:
        from semantic.intent import resolve

        resolved = resolve(text, gate.target, **self._model)
        verdict = resolved if resolved.status == "rejected" else gate.check(resolved.content, performative)
        if verdict.status == "rejected":
            return verdict
        return Verdict("translated", verdict.content, resolved.changes + verdict.changes)


class _RememberingChecker(MessageChecker):
    def __init__(self, gates: GateCache, model_option: Mapping[str, Any]) -> None:
        super().__init__(gates, model_option)
        self._known: dict[tuple[int, str, AgentSettings], tuple[Verdict, PairGate]] = {}

    def _check_for(
        self, message: Json, snapshot: Snapshot, source: str, receiver: AgentSettings, may_block: bool
    ) -> tuple[Verdict, PairGate]:
        if (key := (snapshot.generation, message["performative"], receiver)) not in self._known:
            self._known[key] = super()._check_for(message, snapshot, source, receiver, may_block)
        return self._known[key]


def _malformed(message: Json) -> Problem | None:
    if problem := envelope_problem(message):
        return problem
    if len(message.get("conversation_id") or "") > limits.NAME_LENGTH:
        return Problem(Code.MALFORMED_MESSAGE.value, "", f"conversation_id has at most {limits.NAME_LENGTH} characters")
    if isinstance(message["receiver"], list) and len(message["receiver"]) > limits.RECEIVERS:
        return _TOO_MANY_COPIES
    return None


def check_time(budget: Budget, may_block: bool = True) -> None:
    if budget.is_spent:
        budget.timed_out = True
        if not may_block:
            raise WouldBlockError
        detail = f"one request's checks may take {limits.CHECK_SECONDS} s; send fewer messages, or to fewer receivers"
        raise SemanticError(Code.TOO_LARGE, detail)


def _unknown_agent(name: str) -> Verdict:
    detail = f"there is no agent {name[:80]!r}; register it, with its ontology"
    return Verdict.rejection(Code.UNKNOWN_AGENT, "", detail)
