"""The rules and fields of a pair that no example covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from semantic.errors import SemanticError
from semantic.gate.bare_content import as_fields
from semantic.model import Concept, Json, Ontology, Rule, Rules
from semantic.model.operation_rows import concepts_held, excerpt
from semantic.model.pointers import EACH, format_key
from semantic.rules import RejectRule
from semantic.translator import Pair

from .outcomes import Outcome, run_example


@dataclass(frozen=True, slots=True)
class UncoveredFields:
    operation: str
    reply: bool
    paths: list[str] | None
    """The outermost fields that no delivered example sends. None where there is no such example."""


def uncovered_rules(pair: Pair, outcomes: Sequence[Outcome]) -> Iterator[Rule]:
    """Those whose deletion no passing example would notice. `reject` rules count once an example is a rejection."""
    small = _narrowed(pair, outcomes)
    for rules, is_reply in ((pair.rules or Rules(), False), (pair.reply_rules or Rules(), True)):
        passing = [each for each in outcomes if not each.differences and each.example.reply == is_reply]
        tests_rejections = any(each.example.rejected for each in passing)
        for rule, others in _each_left_out(rules):
            if isinstance(rule, RejectRule) and not tests_rejections:
                continue
            mutant = replace(small, reply_rules=others) if is_reply else replace(small, rules=others)
            if not _is_noticed(mutant, passing):
                yield replace(rule, file=rules.file)


def _narrowed(pair: Pair, outcomes: Sequence[Outcome]) -> Pair:
    """With only the concepts in use, since a gate is made for each rule."""
    if pair.source.triples or pair.target.triples:
        return pair
    calls, replies = (rules.entries if rules else () for rules in (pair.rules, pair.reply_rules))
    own = {each.operation.iri for each in outcomes} | {each.iri for each in pair.operations}
    theirs = {each.iri for iri in own if (each := pair.translator.calls.target_of(iri))}
    own |= _iris(pair.source, [each.source for each in calls] + [each.target for each in replies])
    theirs |= _iris(pair.target, [each.target for each in calls] + [each.source for each in replies])
    own |= {reply.delivered.iri for each in pair.operations if (reply := pair.translator.reply_gate(each))}
    alignment = pair.alignment.between(pair.source, pair.target)
    source, target = excerpt(pair.source, *own, replies=True), excerpt(pair.target, *theirs, replies=True)
    return replace(pair, source=source, target=target, alignment=alignment)


def _iris(ontology: Ontology, names: list[str]) -> set[str]:
    return {each.iri for name in names for each in ontology.named(name)}


def _each_left_out(rules: Rules) -> Iterator[tuple[Rule, Rules]]:
    for entry in (each for each in rules.entries if not each.draft):
        for rule in entry.rules:
            rest = replace(entry, rules=tuple(each for each in entry.rules if each is not rule))
            yield rule, replace(rules, entries=tuple(rest if each is entry else each for each in rules.entries))


def _is_noticed(mutant: Pair, passing: Sequence[Outcome]) -> bool:
    try:
        return any(
            run_example(mutant, replace(each.example, concept=each.operation.iri)).differences for each in passing
        )
    except SemanticError:
        return True  # The other rules need it.


def uncovered_fields(pair: Pair, outcomes: Sequence[Outcome]) -> Iterator[UncoveredFields]:
    delivered = [each for each in outcomes if not (each.differences or each.example.rejected)]
    for operation in pair.operations:
        reply = pair.translator.reply_gate(operation)
        ways = [(False, pair.source, operation)]
        if reply and (not reply.sent.is_schemaless or (pair.reply_rules and pair.reply_rules.entries)):
            ways.append((True, pair.target, reply.sent))
        for is_reply, ontology, concept in ways:
            own = (each.example for each in delivered if each.operation is operation)
            sent = [as_fields(each.source, concept) for each in own if each.reply == is_reply]
            paths = list(_unsent(ontology, [concept], sent, "")) if sent else None
            if paths != []:
                yield UncoveredFields(operation.name, is_reply, paths)


def _unsent(ontology: Ontology, concepts: list[Concept], values: list[Json], path: str) -> Iterator[str]:
    if items := [item for each in values if isinstance(each, list) for item in each]:
        yield from _unsent(ontology, concepts, items, path + format_key(EACH))
    objects = [each for each in values if isinstance(each, dict)]
    fields = [own for concept in concepts for own in concept.fields] if objects else []
    for name in dict.fromkeys(own.name for own in fields):
        if inner := [each[name] for each in objects if name in each]:
            held = [each for own in fields if own.name == name for each in concepts_held(ontology, own.value)]
            yield from _unsent(
                ontology, list({each.iri: each for each in held}.values()), inner, path + format_key(name)
            )
        else:
            yield path + format_key(name)
