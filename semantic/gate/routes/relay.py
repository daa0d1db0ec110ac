"""The steps that take a message over both legs in turn, where rules act on it. No number is rounded halfway."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations

from semantic._util.work_budget import add_steps
from semantic.errors import Code
from semantic.model import Json, Problem
from semantic.model.content import identity_of
from semantic.model.pointers import KeyPath, field_names, format_key, format_pointer, parse_pointer, path_of
from semantic.model.route import Route
from semantic.model.wording import show
from semantic.units import Unrounded, plain

from ..compiler import ConceptPlan
from ..state import FAILED, ChangeSource, CheckState, CheckStep, FixedChange, LimitError
from ..steps.object_steps import FieldStep
from .flows import Flows

_NO_WAY = (Code.UNALIGNED_FIELD, Code.MISSING_FIELD)


@dataclass(frozen=True, slots=True)
class Bypass:
    """The fields that go straight to the receiver, and the checks of the whole that the legs then can't make."""

    steps: Mapping[str, FieldStep]
    defaults: Mapping[str, Json]
    """The sender's, for those that the receiver would fill with another."""
    sender_check: CheckStep
    receiver_check: CheckStep


@dataclass(frozen=True, slots=True, eq=False)
class RelayStep:
    route: Route
    plans: tuple[ConceptPlan, ConceptPlan]
    flows: tuple[Flows, Flows]
    bypass: Bypass | None = None
    refusals: Mapping[str, str] = field(default_factory=dict)
    """By the sender's field, why it may not be sent."""

    @property
    def name(self) -> str:
        return self.route.via.name

    @property
    def has_rules(self) -> bool:
        legs = self.route.first, self.route.second
        return any(each.acts for leg in legs for each in (*leg.rules.entries, *leg.opposite_rules.entries))

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        bypass = self.bypass
        if bypass:
            bypass.sender_check.run(value, at, state)
        for key in self.refusals.keys() & value.keys():
            state.reject((at, key), Code.UNALIGNED_FIELD, self.refusals[key])
        relayed = {key: each for key, each in value.items() if key not in bypass.steps} if bypass else value
        out = self._over_both_legs(relayed, state)
        if bypass and out is not FAILED:
            self._add_bypassed(bypass, {**bypass.defaults, **value}, out, state)
        return out

    def explained(self, problem: Problem, leg: int) -> Problem:
        """A problem on one of the legs, at the sender's path."""
        path = self.flows[0].origin_of(problem.path) if leg else problem.path
        between = (self.route.first, self.route.second)[leg]
        return replace(
            problem, path=path, detail=f"from {between.source.name} to {between.target.name}: {problem.detail}"
        )

    def origin_of(self, delivered_path: str) -> str:
        """Where in the sent content a place in the delivered content comes from."""
        return self.flows[0].origin_of(self.flows[1].origin_of(delivered_path))

    def _over_both_legs(self, value: Json, state: CheckState) -> Json:
        restate, states = self.route.restate_request, []
        requests = restate(state.request) if restate and state.request is not None else None, state.request
        for leg, plan in enumerate(self.plans):
            own = CheckState(value, requests[leg])
            try:
                value = plan.step.run(value, None, own)
            finally:
                for problem in own.problems.values():
                    explained = self.explained(problem, leg)
                    state.problems.setdefault(explained.path, explained)
            if own.problems:
                return FAILED
            states.append(own)
        state.events.append((_LegChanges(self), None, states[0], states[1]))
        self._note_constants(states, state)
        add_steps(len(states[0].events) + len(states[1].events))
        return _rounded(value)

    def _note_constants(self, states: list[CheckState], state: CheckState) -> None:
        """Each with its place at the receiver, by which it is kept from the sender."""
        for leg, own in enumerate(states):
            for sets in dict.fromkeys(source.sets for source, *_ in own.events if source.sets is not None):
                for place in [sets] if leg else self._places_of_constant(sets):
                    detail = f"{place or 'a field'} is set by a rule on the way through {self.name}"
                    state.events.append((FixedChange(detail, sets=place), None, None, None))

    def _places_of_constant(self, sets: str) -> list[str]:
        """Where one of the first leg's arrives. A nested entry's may be anywhere."""
        is_outermost = any(str(each) == sets for rule in self.plans[0].rules for each in rule.targets)
        return self.flows[1].ends_of(sets) if is_outermost else [""]

    def _add_bypassed(self, bypass: Bypass, sent: Json, out: Json, state: CheckState) -> None:
        for key in (key for key in sent if key in bypass.steps):
            name, step = bypass.steps[key]
            delivered = step.run(sent[key], (None, key), state)
            if name in out:
                detail = f"{key} would fill {name}, which the route through {self.name} fills too; leave one out"
                state.reject((None, key), Code.UNALIGNED_FIELD, detail)
            elif name is not None:
                out[name] = delivered
                if name != key:
                    state.events.append((FixedChange(f"{key} → {name}"), (None, key), None, None))
        if not state.problems:
            final = CheckState(out)
            with suppress(LimitError):
                bypass.receiver_check.run(out, None, final)
            origins = {format_key(step.name): format_key(key) for key, step in bypass.steps.items()}
            for path, problem in final.problems.items():
                state.reject(path_of(parse_pointer(origins.get(path, path))), problem.code, problem.detail)


class _LegChanges(ChangeSource):
    """Words the changes of both legs, at the sender's paths."""

    def __init__(self, step: RelayStep) -> None:
        self.step = step

    def describe(self, at: KeyPath, sent: CheckState, delivered: CheckState) -> Iterable[tuple[KeyPath, str]]:
        name, first = self.step.name, sent.changes()
        constants = {key for each in first for key in field_names(parse_pointer(each.sets or ""))[-1:]}
        for change in (each for each in first if each.sets is None):
            yield path_of(parse_pointer(change.path)), f"to {name}: {change.detail}"
        for change in delivered.changes():
            if change.sets is None and constants.isdisjoint(parse_pointer(change.path)):
                path = self.step.flows[0].origin_of(change.path)
                yield path_of(parse_pointer(path)), f"from {name}: {change.detail}"


@dataclass(frozen=True, slots=True, eq=False)
class AgreementStep:
    """Takes a message over each of several routes. They must all deliver the same."""

    relays: Sequence[RelayStep]

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        outcomes = [(each, *state.attempt(each, value, at)) for each in self.relays]
        # A route that only lacks a mapping has no view. One with rules may lack it because a rule says so.
        heard = [
            (relay, out, own)
            for relay, out, own in outcomes
            if relay.has_rules or not (own.problems and all(each.code in _NO_WAY for each in own.problems.values()))
        ] or outcomes
        for (one, out, own), (other, their_out, theirs) in combinations(heard, 2):
            if bool(own.problems) != bool(theirs.problems) or not (own.problems or _is_same(out, their_out)):
                problems = [*own.problems.values(), *theirs.problems.values()]
                keys = () if problems else _first_difference(out, their_out)
                path = problems[0].path if problems else one.origin_of(format_pointer(keys))
                views = (_view(*each, keys) for each in ((one, out, own), (other, their_out, theirs)))
                fix = f"correct one of them, or give {one.route.first.source.name} and {one.route.second.target.name}"
                detail = f"two routes disagree: {', and '.join(views)}; {fix} a mapping or a rule of their own"
                return state.reject(path_of(parse_pointer(path)), Code.UNALIGNED_FIELD, detail)
        _relay, out, own = heard[0]
        state.adopt(own)
        return out


def _view(relay: RelayStep, out: Json, state: CheckState, keys: tuple[str, ...]) -> str:
    if state.problems:
        return f"through {relay.name} it is rejected ({next(iter(state.problems.values())).detail})"
    if not keys:
        return f"through {relay.name} it passes"
    # A constant is kept from the sender.
    is_set = any(
        source.sets is not None and parse_pointer(source.sets)[:1] in (keys, ()) for source, *_ in state.events
    )
    arrives = "is left out" if keys[0] not in out else "is set by a rule" if is_set else f"is {show(out[keys[0]])}"
    return f"through {relay.name}, {keys[0]} {arrives}"


def _is_same(one: Json, other: Json) -> bool:
    return identity_of(one) == identity_of(other)


def _first_difference(one: Json, other: Json) -> tuple[str, ...]:
    differing = (
        key for key in {**one, **other} if not (key in one and key in other and _is_same(one[key], other[key]))
    )
    return (next(differing),)


def _rounded(value: Json) -> Json:
    """For what the second leg handed on as it was."""
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_rounded, value)]
    return plain(value) if type(value) is Unrounded else value
