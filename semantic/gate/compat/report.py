"""For each concept: whether its messages always, sometimes or never pass, and why."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, Problem

from ..alternatives import ReceiverUnion
from ..objects import ObjectStep
from ..plan import ConceptPlan, Plan
from ..rules.binding import Key, format_keys
from ..rules.reshaping import Reshaping
from ..trail import Step
from .coverage import Coverage
from .outlook import Edge, Outlook, Risk
from .steps import outlook_of

_ID_WORD = "id|ids|iid|uuid|guid|arn|cursor|etag"
_IDENTIFIER = re.compile(rf"(?:^|[_\-. ])(?i:{_ID_WORD})$|[a-z](?:Ids?|IDs?|Uuid|Arn|Cursor)$|(?i:page_?token)$")


@dataclass(frozen=True, slots=True)
class Compatibility:
    concept: str
    target: str | None
    passes: Literal["always", "sometimes", "never"]
    reasons: list[Problem]
    """Each as the gate would report it, with `*` for any item."""
    differing_defaults: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def blocks(self) -> bool:
        """Whether a person must act before traffic starts."""
        return self.passes == "never"

    def to_dict(self) -> dict[str, Json]:
        return asdict(self)


def report(plan: Plan, concepts: Iterable[Concept]) -> list[Compatibility]:
    survey = Survey(plan)
    reports = map(survey.of, concepts)
    return [replace(each, reasons=plan.routes.explained(each.reasons, each.concept)) for each in reports]


@dataclass(frozen=True, slots=True)
class Visit:
    edge: Edge
    keys: tuple[Key, ...]
    their_keys: tuple[Key, ...] | None


class Survey:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._outlooks: dict[Step, Outlook] = {}
        self._doomed: dict[Step, bool] = {}

    def of(self, concept: Concept) -> Compatibility:
        try:
            plan = self.plan.for_concept(concept)
        except SemanticError as error:
            return Compatibility(concept.name, None, "never", [Problem(error.code, "/type", error.detail)])
        visits = list(self._visits(plan.step))
        reasons: dict[tuple[str, str], Problem] = {}
        for visit in visits:
            for code, detail, below in self._outlook(visit.edge.step).risks:
                path = format_keys(visit.keys + below)
                reasons.setdefault((path, code), Problem(str(code), path, detail))
        return Compatibility(
            concept.name,
            plan.target.name,
            "never" if reasons and self._is_doomed(plan.step) else "sometimes" if reasons else "always",
            list(reasons.values()),
            _distinct(problem for visit in visits for problem in _differing_defaults(plan, visit)),
            [] if self.plan.routes.same_ontology else _distinct(p for visit in visits for p in _scoped_id(visit)),
        )

    def _visits(self, start: Step) -> Iterator[Visit]:
        """Every edge once, by the shortest way to it."""
        queue, seen = deque([Visit(Edge(start), (), ())]), {start}
        yield queue[0]
        while queue:
            here = queue.popleft()
            for edge in self._outlook(here.edge.step).edges:
                theirs = None if here.their_keys is None or edge.their_key is None else here.their_keys + edge.their_key
                visit = Visit(edge, here.keys + edge.key, edge.rule.targets[0].keys if edge.rule else theirs)
                if edge.step not in seen:
                    seen.add(edge.step)
                    queue.append(visit)
                    yield visit
                elif edge.sides:
                    yield visit

    def _outlook(self, step: Step) -> Outlook:
        if step not in self._outlooks:
            if isinstance(step, Reshaping):
                self._outlooks[step] = Coverage(step, self._outlook).assess()
            elif isinstance(step, ReceiverUnion):
                self._choose_option(step)
            else:
                self._outlooks[step] = outlook_of(step)
        return self._outlooks[step]

    def _choose_option(self, union: ReceiverUnion) -> None:
        """One option that takes everything is enough, so the outlook is that of the best."""
        # It is noted before the options are surveyed, since they may lead back to it.
        outlook = self._outlooks[union] = Outlook(doomed_if=[union.steps])

        def risks(option: Step) -> int:
            return sum(len(self._outlook(visit.edge.step).risks) for visit in self._visits(option))

        best = sorted(union.steps, key=risks)[:1]
        outlook.edges += [Edge(option, certain=True) for option in best]
        if not best or (union.exactly_one and not self.plan.routes.same_ontology):
            outlook.risks.append(Risk(Code.WRONG_TYPE, f"a value must fit exactly one option of {union.receiver}"))

    def _is_doomed(self, step: Step) -> bool:
        if step not in self._doomed:
            self._doomed[step] = False
            self._doomed[step] = any(all(map(self._is_doomed, group)) for group in self._outlook(step).doomed_if)
        return self._doomed[step]


def _distinct(problems: Iterable[Problem]) -> list[Problem]:
    return list(dict.fromkeys(problems))


def _differing_defaults(plan: ConceptPlan, visit: Visit) -> Iterator[Problem]:
    step = visit.edge.step
    constants = [_names(rule.targets[0].keys) for rule in plan.rules if not (rule.sources or rule.rule.when)]
    for default in step.defaults.differing() if isinstance(step, ObjectStep) and step.defaults else ():
        theirs = (
            default.cursor.rule.targets[0].keys if default.cursor else (*(visit.their_keys or ()), default.theirs.name)
        )
        if _names(theirs) not in constants:
            yield Problem("differing-default", format_keys((*visit.keys, default.key)), str(default))


def _names(keys: tuple[Key, ...]) -> list[str]:
    return [key for key in keys if isinstance(key, str)]


def _scoped_id(visit: Visit) -> Iterator[Problem]:
    sides = visit.edge.sides
    looked_up = visit.edge.rule and visit.edge.rule.rule.values is not None
    if sides and not looked_up and any(_IDENTIFIER.search(side.name) for side in sides):
        detail = f"{sides[0].name} is passed as it is, but one vendor's identifier may name nothing at another"
        yield Problem("vendor-scoped-id", format_keys(visit.keys), detail)
