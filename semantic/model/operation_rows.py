"""Which terms an operation uses, and so which rows of an alignment it needs."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from semantic.errors import Code, SemanticError, did_you_mean

from .alignment import Alignment, Mapping, Status
from .ontology import Concept, Ontology
from .operation import route_name
from .values import Kind, ValueType


def operation_named(ontology: Ontology, name: str) -> Concept:
    found = ontology.named(name)
    if len(found) == 1:
        return found[0]
    names = (concept.name for concept in ontology.concepts.values() if concept.is_message)
    detail = "several operations" if found else "no operation"
    hint = (
        f"; give one's IRI, such as {found[0].iri}"
        if found
        else renaming_hint(ontology, name) or did_you_mean(name, names)
    )
    raise SemanticError(Code.UNKNOWN_CONCEPT, f"{ontology.name} has {detail} called {name[:200]!r}{hint}")


def renaming_hint(ontology: Ontology, name: str) -> str:
    """A clause for an error, where `name` is what a route or its reply was called before it had an `operationId`."""
    for iri, route in ontology.operations.items():
        concept, before = ontology.concepts[iri], route_name(route.method, route.path)
        if name == before:
            return f"; {route.method} {route.path} is now called {concept.name}, so write that name instead"
        if name == f"{before}_result" and concept.reply:
            reply = ontology.concepts[concept.reply].name
            return f"; the reply to {route.method} {route.path} is now called {reply}, so write that name instead"
    return ""


def operations_of(ontology: Ontology, concept: Concept) -> tuple[set[str], set[str]]:
    """The operations to which a message of this concept surely belongs, and those to which it may.

    A reply that several operations share does not say which of them it answers, nor a subclass whether it differs.
    """
    answered = {
        each.iri for each in ontology.concepts.values() if each.reply and concept.iri in ontology.replies_to(each)
    }
    ancestors = {iri for generation in ontology.generations(concept.iri) for iri in generation}
    return ({concept.iri} | answered, ancestors) if len(answered) == 1 else ({concept.iri}, ancestors | answered)


def terms_used_by(ontology: Ontology, iris: Iterable[str], *, replies: bool = True, most: float = math.inf) -> set[str]:
    """These concepts, with their fields, inner objects and enumerated individuals at any depth.

    The outermost come first, and no further object is opened once there are `most`.
    """
    used: set[str] = set()
    waiting = deque(iris)
    while waiting and len(used) < most:
        concept = ontology.concepts.get(waiting.popleft())
        if concept is None or concept.iri in used:
            continue
        used.add(concept.iri)
        used.update(own.iri for own in concept.fields)
        waiting += ontology.replies_to(concept) if replies else []
        for declared in (*(own.value for own in concept.fields), concept.other_fields):
            for value in types_within(declared):
                used.update(choice.iri for choice in value.choices or () if choice.iri)
                waiting += [value.concept, *ontology.children(value.concept)] if value.concept else []
    return used


def excerpt(ontology: Ontology, *iris: str, replies: bool = False, most: float = math.inf) -> Ontology:
    """The part of an ontology that these concepts' content uses."""
    used = terms_used_by(ontology, iris, replies=replies, most=most)
    concepts = {key: concept for key, concept in ontology.concepts.items() if key in used}
    properties = {key: each for key, each in ontology.properties.items() if key in used}
    operations = {key: each for key, each in ontology.operations.items() if key in used}
    if not replies:
        concepts = {key: replace(each, reply=None) if each.reply else each for key, each in concepts.items()}
        operations = {key: replace(each, responses=()) for key, each in operations.items()}
    return replace(ontology, concepts=concepts, properties=properties, operations=operations)


def rows_for_operations(
    alignment: Alignment, source: Ontology, target: Ontology, names: Iterable[str], *, replies: bool = True
) -> list[Mapping]:
    """The rows between each named operation of `source` and its counterparts: the confirmed ones, else the guessed."""
    needed: dict[Mapping, None] = {}
    for name in names:
        operation = operation_named(source, name)
        leading = leading_rows(alignment, source, operation)
        confirmed = [row for row in leading if row.status == Status.ACCEPTED]
        ours = terms_used_by(source, [operation.iri], replies=replies)
        counterparts = [operation.iri, *(row.target for row in confirmed or leading)]
        theirs = terms_used_by(target, counterparts, replies=replies)
        needed |= dict.fromkeys(leading)
        rows = (row for row in alignment if row.operation in (None, *counterparts))
        needed |= dict.fromkeys(row for row in rows if row.source in ours and row.target in theirs)
    return list(needed)


def leading_rows(alignment: Alignment, source: Ontology, concept: Concept) -> list[Mapping]:
    """The concept's own rows that are not rejected, else those of its nearest ancestors that have any."""
    for generation in ([concept.iri], *source.generations(concept.iri)):
        if rows := [row for row in alignment if row.source in generation and row.status != Status.REJECTED]:
            return rows
    return []


def types_within(value: ValueType | None) -> Iterator[ValueType]:
    """The type itself, and those of its items and options at any depth."""
    if value is not None:
        yield value
        for inner in (value.item, *value.options):
            yield from types_within(inner)


def concepts_held(ontology: Ontology, value: ValueType) -> list[Concept]:
    iris = dict.fromkeys(each.concept for each in types_within(value))
    return [ontology.concepts[iri] for iri in iris if iri and iri in ontology.concepts]


def kinds_held(ontology: Ontology, values: Iterable[ValueType]) -> list[str]:
    """The concepts of the objects that values of these types may be, with their subclasses."""
    found: dict[str, None] = {}
    iris = [each.iri for value in values for each in concepts_held(ontology, value)]
    while iris := [iri for iri in iris if iri not in found]:
        found |= dict.fromkeys(iris)
        iris = [child for iri in iris for child in ontology.children(iri)]
    return list(found)


def terms_inside(ontology: Ontology, values: Iterable[ValueType]) -> list[str]:
    return sorted(terms_used_by(ontology, kinds_held(ontology, values), replies=False))


def takes_any_keys(value: ValueType) -> bool:
    """Whether an object's fields may arrive in it as they stand, and so with no mappings of their own."""
    return any(each.kind in (Kind.ANY, Kind.OBJECT) and not each.concept for each in types_within(value))


def types_by_field(ontology: Ontology) -> dict[str, list[ValueType]]:
    """By IRI. A field has a type in each concept that uses it."""
    found: dict[str, list[ValueType]] = {}
    for own in (own for concept in ontology.concepts.values() for own in concept.fields):
        found.setdefault(own.iri, []).append(own.value)
    return found
