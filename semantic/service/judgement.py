"""What the gates say of one message, receiver by receiver, and the verdict that the sender is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from semantic import limits
from semantic.model import Json, Problem, Verdict

from .catalogue import Catalogue
from .directory import Route

_BEST_FIRST = ("accepted", "translated", "rejected")
_NO_PROVENANCE = {"alignment": None, "revisions": None}


class Outcome(NamedTuple):
    verdict: Verdict
    route: Route | None = None

    @property
    def passes(self) -> bool:
        return self.verdict.status != "rejected"

    def stopped_by(self, problem: Problem) -> "Outcome":
        others = (other for other in self.verdict.problems if other.path != problem.path)
        return Outcome(Verdict("rejected", problems=[problem, *others]), self.route)

    def to_dict(self) -> dict[str, Json]:
        return self.verdict.to_dict() | (self.route.provenance if self.route else _NO_PROVENANCE)


@dataclass(slots=True)
class Judgement:
    message: Json
    catalogue: Catalogue
    outcomes: dict[str, Outcome]
    """By receiver."""
    malformed: Problem | None = None

    @property
    def in_conversation(self) -> bool:
        message = self.message
        return not self.malformed and (message.get("conversation_id") or message.get("protocol")) is not None

    def holds_under(self, catalogue: Catalogue) -> bool:
        if self.malformed or catalogue.generation == self.catalogue.generation:
            return True
        agents = (self.message["sender"], *self.outcomes)
        routes = (outcome.route for outcome in self.outcomes.values() if outcome.route)
        return all(catalogue.agents.get(name) == self.catalogue.agents.get(name) for name in agents) and all(
            route.basis == catalogue.basis(route.source.name, route.target.name) for route in routes
        )

    def stopped(self, problems: Mapping[str, Problem]) -> "Judgement":
        """With these receivers rejected too."""
        if not problems:
            return self
        stopped = {name: self.outcomes[name].stopped_by(problem) for name, problem in problems.items()}
        return Judgement(self.message, self.catalogue, self.outcomes | stopped)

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
