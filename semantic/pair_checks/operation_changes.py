"""Compares one operation under two versions of a pair: its route, its terms, what can pass, and its examples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from semantic.errors import Code
from semantic.gate import Compatibility
from semantic.gate.rule_binding import BoundRule, bind
from semantic.model import Concept, Field, Ontology, Problem, Rules, Status
from semantic.model.operation_rows import concepts_held, terms_used_by
from semantic.model.pointers import field_names, parse_pointer
from semantic.translator import Pair

from .outcomes import run_example


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    breaks: bool = True
    is_final: bool = False
    """Whether the operation itself is gone, so that there is no more to say."""


class OperationChanges:
    def __init__(self, old: Pair, new: Pair, operation: Concept) -> None:
        self._old, self._new, self._operation = old, new, operation
        called = old.translator.calls.target_of(operation.iri)
        self._ends = [(old.source, new.source, operation), *([(old.target, new.target, called)] if called else [])]

    def findings(self) -> Iterator[Finding]:
        routes = [finding for ends in self._ends for finding in _route_changes(*ends)]
        yield from routes
        if not any(each.is_final for each in routes):
            yield from self._term_changes()
            yield from self._call_changes()
            yield from self._reply_changes()
            yield from self._failing_examples()

    def _term_changes(self) -> Iterator[Finding]:
        rows = self._old.alignment.between(self._old.source, self._old.target)
        used = [terms_used_by(before, [concept.iri]) for before, _, concept in self._ends]
        accepted = [
            row for row in rows if row.status == Status.ACCEPTED and all(map(set.__contains__, used, row.terms))
        ]
        rules = list(_acting_rules(self._old, used))
        ruled = {each.term for rule in rules if rule.targets for each in (*rule.read, *rule.targets)}
        ruled |= {iri for rule in rules for _, iri in rule.inner_terms()}
        bound_to_unit = {iri: rule for rule in rules for iri in rule.terms_bound_to_units()}
        for at, (before, after, _) in enumerate(self._ends):
            mapped = {row.terms[at] for row in accepted}
            for concept in (each for iri, each in before.concepts.items() if iri in used[at]):
                now = after.concepts.get(concept.iri)
                fields = {each.iri: each for each in now.fields} if now else {}
                for own in concept.fields:
                    name = f"{before.name}'s {concept.name}.{own.name}"
                    if own.iri in fields:
                        yield from _field_changes(name, own, fields[own.iri], bound_to_unit.get(own.iri))
                    if own.iri in mapped and own.iri not in fields:
                        yield Finding(f"{name}, which has a confirmed mapping, is gone")
                    is_carried = own.iri in fields and (own.iri in mapped or own.iri in ruled)
                    if is_carried and before.fingerprint(own.iri) != after.fingerprint(own.iri):
                        yield Finding(f"{name} is described otherwise; check that it means the same", breaks=False)

    def _call_changes(self) -> Iterator[Finding]:
        iri = self._operation.iri
        before, after = (pair.translator.calls.compat([iri])[0] for pair in (self._old, self._new))
        if before.passes == "never":
            yield Finding("no call of it passed under the old version, so this says little", breaks=False)
        for problem in _new_reasons(before, after):
            # Callers that work today don't send a field that is new and optional.
            was, now = (_fields_at(pair.source, iri, problem.path) for pair in (self._old, self._new))
            if now and not (was or any(each.required for each in now)):
                yield Finding(f"{problem.path} is new, and a call that has it is rejected", breaks=False)
            else:
                yield Finding(f"the call: {problem}")

    def _reply_changes(self) -> Iterator[Finding]:
        before = self._old.translator.reply_gate(self._operation)
        after = self._new.translator.reply_gate(self._new.source.concepts[self._operation.iri])
        if before is None:
            return
        old = before.gate.compat([before.sent.iri])[0]
        if old.passes == "never":
            return
        if after is None:
            yield Finding("its reply is no longer described")
        else:
            new = after.gate.compat([after.sent.iri])[0]
            yield from (Finding(f"the reply: {problem}") for problem in _new_reasons(old, new))

    def _failing_examples(self) -> Iterator[Finding]:
        for example in self._old.examples:
            if example.concept is None or self._old.source.named(example.concept) == [self._operation]:
                example = replace(example, concept=self._operation.iri)
                now = run_example(self._new, example).differences
                if now and not run_example(self._old, example).differences:
                    yield Finding(f"the example on line {example.line} fails: {now[0]}")


def _route_changes(before: Ontology, after: Ontology, concept: Concept) -> Iterator[Finding]:
    route, now = before.operations.get(concept.iri), after.operations.get(concept.iri)
    if concept.iri in after.concepts:
        if route and now and str(route) != str(now):
            yield Finding(f"{concept.name} has moved from {route} to {now}", breaks=False)
        if after.concepts[concept.iri].deprecated and not concept.deprecated:
            yield Finding(f"{concept.name} is now deprecated", breaks=False)
        return
    place = (route.method, route.path) if route and route.path else None
    heirs = [after.concepts[iri] for iri, each in after.operations.items() if (each.method, each.path) == place]
    if route and heirs:
        fix = f"write that name in the pair's files, or set its operationId back to {concept.name} by a correction"
        yield Finding(f"{route.method} {route.path} is now called {heirs[0].name}; {fix}", is_final=True)
    else:
        yield Finding(f"{before.name} no longer has {concept.name}" + (f" ({route})" if route else ""), is_final=True)


def _acting_rules(pair: Pair, used: list[set[str]]) -> Iterator[BoundRule]:
    """Those of the calls and of the replies, on the concepts that each side uses."""
    ways = (pair.rules, pair.source, pair.target), (pair.reply_rules, pair.target, pair.source)
    for concepts, (rules, sender, receiver) in zip(used, ways, strict=False):
        for iri, entry in bind(rules or Rules(), sender, receiver).items():
            yield from entry.rules if iri in concepts else ()


def _field_changes(name: str, before: Field, after: Field, bound: BoundRule | None) -> Iterator[Finding]:
    """The gate follows these by itself, so what arrives changes. A rule that is `bound` to the unit does not."""
    units = [each.unit.text if each.unit else "none" for each in (before, after)]
    if units[0] != units[1]:
        change = f"the unit of {name} was {units[0]}, and is now {units[1]}"
        if bound:
            yield Finding(f"{change}, but the rule in {bound.rule.file}, line {bound.rule.line}, does not follow it")
        else:
            yield Finding(change, breaks=False)
    if before.default != after.default:
        was, now = (each.default or "none" for each in (before, after))
        yield Finding(f"the default of {name} was {was}, and is now {now}", breaks=False)


def _new_reasons(before: Compatibility, after: Compatibility) -> list[Problem]:
    def key(problem: Problem) -> object:
        # A field that had no way through has none now, whatever the reason says.
        return problem.path if problem.code == Code.UNALIGNED_FIELD else problem

    known = set(map(key, before.reasons))
    closed = {each.path for each in before.reasons if each.code == Code.UNALIGNED_FIELD}
    if after.passes == "never" != before.passes:
        return [each for each in after.reasons if key(each) not in known] or after.reasons
    return [each for each in after.reasons if key(each) not in known and each.path not in closed]


def _fields_at(ontology: Ontology, iri: str, pointer: str) -> list[Field]:
    """Several, where a union's options each have one."""
    holders, fields = [ontology.concepts[iri]], []
    for name in field_names(parse_pointer(pointer)):
        fields = [own for each in holders for own in each.fields if own.name == name]
        holders = [each for own in fields for each in concepts_held(ontology, own.value)]
    return fields
