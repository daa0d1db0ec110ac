"""Finds the learnt rules that join two fields which a person said are not the same."""

from collections.abc import Iterator
from contextlib import suppress

from semantic.errors import SemanticError
from semantic.gate.field_spec import FieldSpec
from semantic.gate.rule_pointers import resolve
from semantic.model import Status
from semantic.translator import Pair

from .lessons import Lesson
from .program import LearntRule


def overruled(pair: Pair, lesson: Lesson) -> Iterator[LearntRule]:
    rows = pair.alignment.between(pair.source, pair.target).within([lesson.operation.iri, lesson.called.iri])
    rejected = {frozenset(row.terms) for row in rows.decisions if row.status == Status.REJECTED}
    ours, theirs = (pair.target, pair.source) if lesson.is_reply else (pair.source, pair.target)
    for rule in list(lesson.program.rules) if rejected else ():
        with suppress(SemanticError, KeyError):
            sender = FieldSpec.root(ours, "sender", ours.concepts[lesson.sent.iri])
            receiver = FieldSpec.root(theirs, "receiver", theirs.concepts[lesson.delivered.iri])
            if rule.target and len(rule.sources) == 1:
                ends = resolve(sender, rule.sources[0]), resolve(receiver, rule.target)
                if frozenset(each.spec.iri for each in ends) in rejected:
                    yield rule
