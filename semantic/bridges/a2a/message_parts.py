"""Checks each part of an A2A message or artifact.

Every number in a data part is a double, so a large integer may have been rounded on its way here, or on its way on.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from sys import float_info

from a2a.helpers import new_data_part
from a2a.types import Part
from google.protobuf.struct_pb2 import Value

from semantic.acl.languages import holds_data
from semantic.errors import Code
from semantic.model import ANY, Concept, Json, Kind, Ontology, Problem, ValueType, Verdict
from semantic.model.content import type_in
from semantic.model.pointers import format_key
from semantic.translator import Translator

from ..float_precision import within_doubles

EXTENSION = "urn:semantic-interop:a2a:ontology:v1"
JSON = "application/json"
FIRST_UNSAFE = 2**53
"""A double holds it, but 2^53 + 1 becomes the same one."""


def check_part(
    translator: Translator, part: Part, expected: Concept | None = None, *, is_reply: bool = False
) -> Verdict:
    """Data that names no concept is read as the `expected` one."""
    gate, performative = (translator.replies, "inform") if is_reply else (translator.calls, "request")
    if not part.HasField("data"):
        if holds_data(part.media_type):
            detail = "JSON, XML or YAML in a text or file part would arrive untranslated; send it as a data part"
            return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
        return gate.check_content(part.text.strip() or None, performative)
    pair, content = translator.pair, read_value(part.data)
    sender, receiver = (pair.target, pair.source) if is_reply else (pair.source, pair.target)
    if expected and isinstance(content, dict) and not content.keys() & {"@type", expected.type_key}:
        concept: Concept | None = expected
        verdict = _with_type(gate.check_fields(expected, content), gate.target_of(expected.iri))
    else:
        concept, verdict = concept_of(content, sender), gate.check_content(content, performative)
    problems = {each.path: each for each in verdict.problems}
    for path, number in _unsafe_numbers(content, sender, concept):
        detail = f"{number:.0f} may have been rounded, as A2A carries integers exactly only below 2^53"
        problems[path] = Problem(str(Code.PRECISION_LOSS), path, detail)
    problems = problems or {each.path: each for each in _too_large_to_deliver(verdict, receiver)}
    return Verdict("rejected", problems=problems.values()) if problems else within_doubles(verdict)


def _with_type(verdict: Verdict, target: Concept | None) -> Verdict:
    """The receiver always gets a data part that names its concept."""
    if verdict.problems or target is None:
        return verdict
    if (key := target.type_key) in verdict.content:
        detail = f"the receiver reads {key} as the name of the concept; leave it out"
        return Verdict.rejection(Code.UNALIGNED_FIELD, f"/{key}", detail)
    return Verdict(verdict.status, {key: target.name, **verdict.content}, lambda: verdict.changes)


def _too_large_to_deliver(verdict: Verdict, receiver: Ontology) -> Iterator[Problem]:
    for path, number in _unsafe_numbers(verdict.content, receiver, concept_of(verdict.content, receiver)):
        # Where rules have moved values, a change knows its value but not its place.
        causes = [each for each in verdict.changes if each.delivered_path == path]
        causes = causes or [each for each in verdict.changes if each.delivered == number]
        detail = f"it makes the receiver's {path} too large: A2A carries integers exactly only below 2^53"
        yield Problem(str(Code.PRECISION_LOSS), causes[0].path if causes else "", detail)


def concept_of(content: Json, ontology: Ontology) -> Concept | None:
    name = type_in(content)
    return only(ontology.named(name)) if isinstance(name, str) else None


def only(concepts: Iterable[Concept]) -> Concept | None:
    distinct = list({each.iri: each for each in concepts}.values())
    return distinct[0] if len(distinct) == 1 else None


def deliver(part: Part, verdict: Verdict) -> None:
    """Puts what passed into the part. Text and files stay as they are."""
    if part.HasField("data"):
        part.data.CopyFrom(new_data_part(verdict.content).data)


def verdict_part(verdict: Verdict, index: int) -> Part:
    """The verdict on the rejected part at `index`, as a part."""
    part = new_data_part(verdict.to_dict(), JSON)
    part.metadata[EXTENSION] = {"status": verdict.status, "part": index}
    return part


def read_value(value: Value) -> Json:
    """Whole doubles become integers. NaN and the infinities stay, for the gate to refuse."""
    match value.WhichOneof("kind"):
        case "struct_value":
            # Protobuf keeps no order, and a verdict should read the same each time.
            return {key: read_value(item) for key, item in sorted(value.struct_value.fields.items())}
        case "list_value":
            return [read_value(item) for item in value.list_value.values]
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) < FIRST_UNSAFE else number
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
    return None


def _unsafe_numbers(content: Json, ontology: Ontology, concept: Concept | None) -> Iterator[tuple[str, int | float]]:
    """The numbers that a double may have rounded, with their paths.

    A field that takes fractions may hold a round number of any size, such as 6.02e23.
    """
    return _unsafe(content, ValueType(Kind.OBJECT, concept=concept.iri) if concept else ANY, ontology, "")


def _unsafe(value: Json, declared: ValueType, ontology: Ontology, path: str) -> Iterator[tuple[str, int | float]]:
    declared = declared.element
    if isinstance(value, dict):
        concept = ontology.concepts.get(declared.concept or "")
        fields = {field.name: field.value for field in concept.fields} if concept else {}
        others = (concept.other_fields if concept else declared.item) or ANY
        for key, item in value.items():
            yield from _unsafe(item, fields.get(key, others), ontology, path + format_key(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unsafe(item, declared, ontology, path + format_key(index))
    elif isinstance(value, int | float) and FIRST_UNSAFE <= abs(value) != float("inf"):
        digits = "".join(map(str, Decimal(repr(value)).as_tuple().digits)).rstrip("0")
        if declared.kind is not Kind.NUMBER or len(digits) > float_info.dig or abs(value) > float_info.max:
            yield path, value
