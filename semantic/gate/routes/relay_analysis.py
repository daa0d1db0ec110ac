"""What can pass a relay: what can pass its first leg, and what the second does with the fields that the first fills."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Concept, Problem
from semantic.model.pointers import format_key, parse_pointer

from ..compat.report import Analyser, Compatibility
from .relay import RelayStep
from .routed_planner import RoutedPlanner

_WORST_FIRST = ("never", "sometimes", "always")


def of_relays(planner: RoutedPlanner, concept: Concept, relays: Sequence[RelayStep]) -> Compatibility:
    reports = (_of_relay(planner, concept, each) for each in relays)
    best = max(reports, key=lambda each: _WORST_FIRST.index(each.passes))
    if len(relays) == 1:
        return best
    names = [each.name for each in relays]
    detail = f"it passes only where the routes through {' and '.join(names)} agree, which each message shows"
    reasons = [*best.reasons, Problem(Code.UNALIGNED_FIELD.value, "", detail)]
    return replace(best, passes="never" if best.blocks else "sometimes", reasons=reasons, via=names)


def _of_relay(planner: RoutedPlanner, concept: Concept, relay: RelayStep) -> Compatibility:
    legs = zip(planner.legs_of[relay], relay.flows, strict=True)
    first, second = (Analyser(leg).of(flows.concept) for leg, flows in legs)
    bypassed = relay.bypass.steps if relay.bypass else {}
    possible = [relay.explained(each, 0) for each in first.reasons if _field_of(each) not in bypassed]
    certain, always_sent = [], {own.name for own in concept.fields if own.required}
    filled, surely_filled = _filled(relay, always_sent)
    for problem in second.reasons:
        key, is_whole = _field_of(problem), len(parse_pointer(problem.path)) == 1
        if problem.code == Code.MISSING_FIELD and is_whole:
            if key not in filled and _is_needed(relay, key):
                certain.append(relay.explained(problem, 1))
            elif key not in surely_filled:
                possible.append(relay.explained(problem, 1))
        elif key in filled or not key:
            is_stuck = is_whole and key in surely_filled and _is_dead_end(relay, key)
            (certain if is_stuck else possible).append(relay.explained(problem, 1))
    for key, detail in relay.refusals.items():
        (certain if key in always_sent else possible).append(
            Problem(Code.UNALIGNED_FIELD.value, format_key(key), detail)
        )
    possible += _of_bypass(planner, concept, relay)
    reasons = list({(each.path, each.code): each for each in (*possible, *certain)}.values())
    is_blocked = first.blocks or second.blocks or bool(certain)
    return Compatibility(
        concept.name,
        second.target,
        "never" if is_blocked else "sometimes" if reasons else "always",
        reasons,
        warnings=first.warnings,
        via=[relay.name],
    )


def _filled(relay: RelayStep, always_sent: set[str]) -> tuple[set[object], set[object]]:
    """The shared concept's fields that some message fills, and those that every message does."""
    flows, bypassed = relay.flows[0], relay.bypass.steps.keys() if relay.bypass else set()
    rules = flows.plan.rules
    conditional = {each.keys[0] for rule in rules if rule.rule.when for each in (*rule.sources, *rule.targets)}
    constants = {each.keys[0] for rule in rules if not rule.sources for each in rule.targets}
    moves = [(start, end) for start, end in flows.moves if start[0] not in bypassed]
    sure = (end[0] for start, end in moves if len(start) == 1 and start[0] in always_sent - conditional)
    fixed = {own.name for own in flows.plan.target.fields if own.is_fixed}
    return {end[0] for _start, end in moves} | constants | fixed, ({*sure, *constants} - conditional) | fixed


def _is_needed(relay: RelayStep, key: str) -> bool:
    """Whether a field that the receiver requires has no other source than this one."""
    flows = relay.flows[1]
    ends = {end[0] for start, end in flows.moves if start[0] == key} or {key}
    others = {end[0] for start, end in flows.moves if start[0] != key}
    others |= {str(each.keys[0]) for rule in flows.plan.rules if not rule.sources for each in rule.targets}
    required = (own.name for own in flows.plan.target.fields if own.required)
    return flows.plan.target.without_body is None and not (ends - others).isdisjoint(required)


def _is_dead_end(relay: RelayStep, key: str) -> bool:
    return key not in relay.flows[1].read and not relay.flows[1].ends_of(format_key(key))


def _of_bypass(planner: RoutedPlanner, concept: Concept, relay: RelayStep) -> Iterator[Problem]:
    required = {own.name for own in planner.named(concept.iri).target.fields if own.required}
    optional = {own.name for own in concept.fields if not own.required}
    flows, filled = relay.flows[1], _filled(relay, set())[0]
    relayed: set[object] = {end[0] for start, end in flows.moves if start[0] in filled}
    relayed |= {each.keys[0] for rule in flows.plan.rules if not rule.sources for each in rule.targets}
    for key, (name, step) in relay.bypass.steps.items() if relay.bypass else ():
        yield from Analyser(planner).risks(step, key)
        if name in required and key in optional:
            yield Problem(Code.MISSING_FIELD.value, format_key(key), f"the receiver needs {name}, which {key} fills")
        if name in relayed:
            yield Problem(
                Code.UNALIGNED_FIELD.value, format_key(key), f"the route through {relay.name} fills {name} too"
            )


def _field_of(problem: Problem) -> str:
    return next(iter(parse_pointer(problem.path)), "")
