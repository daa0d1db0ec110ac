"""For each concept: whether its messages always, sometimes or never pass, and why."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, Problem, Rule

from ..compiler import ConceptPlan, Planner
from ..rule_pointers import Key, format_keys
from ..rules.apply import RulesStep
from ..rules.evaluate import TableStep
from ..state import CheckStep
from ..steps.list_steps import ListStep
from ..steps.object_steps import ObjectStep
from ..steps.quantity_steps import QuantityStep
from ..steps.scalar_steps import ScalarStep
from ..steps.union_steps import NullStep, ReceiverUnionStep
from .analysis import Analysis, Edge, analyse
from .quantity_analysis import analyse_quantity
from .rule_analysis import RuleAnalyser
from .scalar_analysis import analyse_scalar

_ID_WORD = "id|ids|iid|uuid|guid|arn|cursor|etag"
_GAPS = (Code.UNALIGNED_CONCEPT, Code.UNALIGNED_FIELD, Code.MISSING_FIELD)
_IDENTIFIER = re.compile(rf"(?:^|[_\-. ])(?i:{_ID_WORD})$|[a-z](?:Ids?|IDs?|Uuid|Arn|Cursor)$|(?i:page_?token)$")


@dataclass(frozen=True, slots=True)
class Compatibility:
    """Whether a concept passes `always`, `sometimes` or `never`."""

    concept: str
    target: str | None
    passes: Literal["always", "sometimes", "never"]
    reasons: list[Problem]
    """Each as the gate would report it, with `*` for any item."""
    differing_defaults: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    via: list[str] = field(default_factory=list)
    """The shared ontologies that its messages go through."""

    @property
    def blocks(self) -> bool:
        """Whether a person must act before traffic starts."""
        return self.passes == "never"

    def to_dict(self) -> dict[str, Json]:
        return asdict(self)


def report(planner: Planner, concepts: Iterable[Concept]) -> list[Compatibility]:
    analyser = Analyser(planner)
    reports = map(analyser.of, concepts)
    return [replace(each, reasons=planner.lookup.explained(each.reasons, each.concept)) for each in reports]


@dataclass(frozen=True, slots=True)
class Visit:
    edge: Edge
    keys: tuple[Key, ...]
    their_keys: tuple[Key, ...] | None


class Analyser:
    def __init__(self, planner: Planner) -> None:
        self.planner = planner
        self._analyses: dict[CheckStep, Analysis] = {}
        self._failing: dict[CheckStep, bool] = {}

    def of(self, concept: Concept) -> Compatibility:
        try:
            plan = self.planner.for_concept(concept)
        except SemanticError as error:
            return Compatibility(concept.name, None, "never", [Problem(error.code, "/type", error.detail)])
        visits = list(self._visits(plan.step))
        reasons = self._reasons(visits)
        return Compatibility(
            concept.name,
            plan.target.name,
            "never" if reasons and self._always_fails(plan.step) else "sometimes" if reasons else "always",
            reasons,
            _distinct(problem for visit in visits for problem in _differing_defaults(plan, visit)),
            [] if self.planner.lookup.same_ontology else _distinct(p for visit in visits for p in _scoped_id(visit)),
            list(plan.via),
        )

    def failing_rules(self, concept: Concept) -> dict[Rule, Problem]:
        """The rules that can deliver no value, whichever other fields are mapped later, each with a cause."""
        failing: dict[Rule, Problem] = {}
        passing: set[Rule] = set()
        # A rule that reads a union is visited once for each option.
        for edge in (visit.edge for visit in self._visits(self.planner.for_concept(concept).step)):
            if edge.rule:
                fails = self._always_fails(edge.step) or _refuses_its_list(edge.step)
                reasons = self._reasons(self._visits(edge.step)) if fails else []
                if reasons and (_refuses_its_list(edge.step) or not any(each.code in _GAPS for each in reasons)):
                    failing.setdefault(edge.rule.rule, reasons[0])
                else:
                    passing.add(edge.rule.rule)
        return {rule: cause for rule, cause in failing.items() if rule not in passing}

    def risks(self, step: CheckStep, key: str) -> list[Problem]:
        """Of the step for one field."""
        return self._reasons(replace(each, keys=(key, *each.keys)) for each in self._visits(step))

    def _reasons(self, visits: Iterable[Visit]) -> list[Problem]:
        reasons: dict[tuple[str, str], Problem] = {}
        for visit in visits:
            for code, detail, below in self._analysis(visit.edge.step).risks:
                path = format_keys(visit.keys + below)
                reasons.setdefault((path, code), Problem(str(code), path, detail))
        return list(reasons.values())

    def _visits(self, start: CheckStep) -> Iterator[Visit]:
        """Every edge once, by the shortest way to it."""
        queue, seen = deque([Visit(Edge(start), (), ())]), {start}
        yield queue[0]
        while queue:
            here = queue.popleft()
            for edge in self._analysis(here.edge.step).edges:
                theirs = None if here.their_keys is None or edge.their_key is None else here.their_keys + edge.their_key
                visit = Visit(edge, here.keys + edge.key, edge.rule.targets[0].keys if edge.rule else theirs)
                if edge.step not in seen:
                    seen.add(edge.step)
                    queue.append(visit)
                    yield visit
                elif edge.specs:
                    yield visit

    def _analysis(self, step: CheckStep) -> Analysis:
        if step not in self._analyses:
            if isinstance(step, RulesStep):
                # It is noted before it is complete, since a nested object may lead back to it.
                analyser = RuleAnalyser(step, self._analysis)
                self._analyses[step] = analyser.analysis
                analyser.assess()
            elif isinstance(step, ReceiverUnionStep):
                self._choose_option(step)
            elif isinstance(step, QuantityStep):
                self._analyses[step] = analyse_quantity(step)
            elif isinstance(step, ScalarStep | TableStep):
                self._analyses[step] = analyse_scalar(step)
            else:
                self._analyses[step] = analyse(step)
        return self._analyses[step]

    def _choose_option(self, union: ReceiverUnionStep) -> None:
        """One option that takes everything is enough, so the analysis is that of the best."""
        # It is noted before the options are analysed, since they may lead back to it.
        analysis = self._analyses[union] = Analysis(always_fails_if=[union.steps()])

        def risks(option: CheckStep) -> int:
            return sum(len(self._analysis(visit.edge.step).risks) for visit in self._visits(option))

        best = sorted(union.likeliest_steps(), key=risks)[:1]
        analysis.edges += [Edge(option, certain=True) for option in best]
        if not best or (union.exactly_one and not self.planner.lookup.same_ontology):
            analysis.add_risk(Code.WRONG_TYPE, f"a value must fit exactly one option of {union.receiver}")
        if union.may_have_rivals and (rival := union.specs.possible_rival()):
            analysis.add_risk(Code.AMBIGUOUS_UNIT, rival.error(union.receiver).detail)

    def _always_fails(self, step: CheckStep) -> bool:
        if step not in self._failing:
            self._failing[step] = False
            self._failing[step] = any(
                all(map(self._always_fails, group)) for group in self._analysis(step).always_fails_if
            )
        return self._failing[step]


def _refuses_its_list(step: CheckStep) -> bool:
    """The gate would take a lone value, but a sender that keeps to its schema sends none."""
    step = step.step if isinstance(step, NullStep) else step
    return isinstance(step, ListStep) and step.wants_one and step.sender.type.demands_array


def _distinct(problems: Iterable[Problem]) -> list[Problem]:
    return list(dict.fromkeys(problems))


def _differing_defaults(plan: ConceptPlan, visit: Visit) -> Iterator[Problem]:
    step = visit.edge.step
    constants = [_names(to.keys) for rule in plan.rules if not (rule.sources or rule.rule.when) for to in rule.targets]
    for default in step.defaults.differing() if isinstance(step, ObjectStep) and step.defaults else ():
        theirs = (
            default.cursor.bound.targets[0].keys if default.cursor else (*(visit.their_keys or ()), default.theirs.name)
        )
        if _names(theirs) not in constants:
            yield Problem("differing-default", format_keys((*visit.keys, default.key)), str(default))


def _names(keys: tuple[Key, ...]) -> list[str]:
    return [key for key in keys if isinstance(key, str)]


def _scoped_id(visit: Visit) -> Iterator[Problem]:
    specs = visit.edge.specs
    looked_up = visit.edge.rule and visit.edge.rule.rule.values
    if specs and not looked_up and any(_IDENTIFIER.search(spec.name) for spec in specs):
        detail = f"{specs[0].name} is passed as it is, but one vendor's identifier may name nothing at another"
        yield Problem("vendor-scoped-id", format_keys(visit.keys), detail)
