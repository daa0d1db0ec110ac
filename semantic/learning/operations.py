"""Finds the operation of each example on both sides, and sorts the examples into lessons."""

from collections import defaultdict
from collections.abc import Sequence

from semantic._util.phrases import command_line
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Concept, Json, Ontology
from semantic.model.operation_rows import operation_named
from semantic.model.wording import listing
from semantic.pair_files import ONLY_OPERATION, Example, is_schemaless, schemaless
from semantic.translator import Pair

from .lessons import Lesson

_MESSAGES_TRIED = 20


def lessons_of(pair: Pair, examples: Sequence[Example]) -> list[Lesson]:
    """A side with no schema gets an operation for each that the examples name."""
    by_name: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        by_name[example.concept].append(example)
    by_operation: dict[str, tuple[Concept, list[Example]]] = {}
    for name, own in by_name.items():
        operation = _sent_as(pair, name, own)
        by_operation.setdefault(operation.iri, (operation, []))[1].extend(own)
    lessons = []
    for operation, own in by_operation.values():
        called = _delivered_as(pair, operation, own)
        if calls := [each for each in own if not each.reply]:
            lessons.append(Lesson(operation, called, operation, called, calls))
        replies: dict[tuple[str, str], Lesson] = {}
        for each in (each for each in own if each.reply):
            sent, delivered = _reply_of(pair.target, called, each), _reply_of(pair.source, operation, each)
            lesson = replies.setdefault((sent.iri, delivered.iri), Lesson(operation, called, sent, delivered, []))
            lesson.examples.append(each)
        lessons += replies.values()
    return lessons


def _sent_as(pair: Pair, name: str | None, examples: list[Example]) -> Concept:
    if is_schemaless(pair.source):
        known = [each.name for each in pair.operations]
        return _any_content(pair.source, name or (known[0] if len(known) == 1 else ONLY_OPERATION))
    if name is not None:
        return operation_named(pair.source, name)
    calls = [each.source for each in examples if not (each.reply or each.rejected)]
    return _only_fitting(pair.source, pair.operations, calls, 'name it in each example, as in {"concept": "NAME", …}')


def _delivered_as(pair: Pair, operation: Concept, examples: list[Example]) -> Concept:
    is_known = operation.iri in pair.source.concepts
    if is_known and (called := pair.translator.calls.target_of(operation.iri)):
        return called
    if is_schemaless(pair.target):
        return _any_content(pair.target, operation.name)
    calls = [each.target for each in examples if not (each.reply or each.rejected)]
    command = command_line("init", "SOURCE", "TARGET", "-o", "DIR", "--operation", f"{operation.name}=NAME")
    operations = Pair(pair.target, pair.target, Alignment()).translator.operations
    return _only_fitting(pair.target, operations, calls, f"choose it with {command}, and learn into that folder")


def _only_fitting(side: Ontology, operations: list[Concept], calls: list[Json], otherwise: str) -> Concept:
    own = Pair(side, side, Alignment())

    def fits(operation: Concept) -> bool:
        return all(not own.translate(call, operation.iri).problems for call in calls[:_MESSAGES_TRIED])

    fitting = [*filter(fits, operations)] if operations[1:] else operations
    if len(fitting) != 1:
        names = listing(each.name for each in fitting) or "none of its operations"
        raise SemanticError(Code.UNKNOWN_CONCEPT, f"of {side.name}, the examples fit {names}; {otherwise}")
    return fitting[0]


def _any_content(side: Ontology, name: str) -> Concept:
    return operation_named(schemaless(side.name, [name]), name)


def _reply_of(side: Ontology, operation: Concept, example: Example) -> Concept:
    route = side.operations.get(operation.iri)
    if route and (listed := route.replies_for(example.status, stream=example.stream)):
        return side.concepts[listed[0]]
    concepts = schemaless(side.name, [operation.name]).concepts if operation.is_schemaless else side.concepts
    if operation.reply is None or operation.reply not in concepts:
        detail = f"{side.name} declares no reply to {operation.name}; add one by a correction in pair.yaml"
        raise SemanticError(Code.UNKNOWN_CONCEPT, detail, line=example.line)
    return concepts[operation.reply]
