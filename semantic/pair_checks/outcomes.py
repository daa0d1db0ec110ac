"""Runs a pair's examples, and finds where each result differs from the one that is expected."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from semantic._util.json_codec import write_json
from semantic.errors import SemanticError
from semantic.model import Concept, Json, Kind, Ontology, ValueType, Verdict
from semantic.model.content import identity_of
from semantic.model.operation_rows import concepts_held, types_within
from semantic.model.pointers import format_key, parse_pointer
from semantic.model.secrets import masked
from semantic.model.text_formats import FORMATS, read_moment
from semantic.pair_files import EXAMPLES, Example
from semantic.translator import Pair
from semantic.units import read_quantity

_LONGEST_VALUE = 200
_ABSENT = object()
_TIME_FORMATS = frozenset(["duration", "date-time", "local-date-time"])


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    """Into what should arrive; for a problem, into what was sent."""
    detail: str

    def __str__(self) -> str:
        return f"{self.path}: {self.detail}" if self.path else self.detail


@dataclass(frozen=True, slots=True)
class Outcome:
    example: Example
    operation: Concept
    verdict: Verdict
    differences: tuple[Difference, ...]

    @property
    def title(self) -> str:
        what = f"the reply to {self.operation.name}" if self.example.reply else self.operation.name
        return f"line {self.example.line}: {what}" + (f" ({self.example.name})" if self.example.name else "")


def examples_file(pair: Pair) -> str:
    return str(pair.manifest.folder / EXAMPLES) if pair.manifest and pair.manifest.folder else EXAMPLES


def run_example(pair: Pair, example: Example) -> Outcome:
    """Raises for an example whose concept is unknown, which would otherwise pass as a rejection."""
    try:
        operation = pair.operation(example.concept)
    except SemanticError as error:
        how = "" if example.concept else ', as in {"concept": "NAME", "source": …}'
        raise SemanticError(error.code, error.detail + how, examples_file(pair), example.line) from None
    verdict = verdict_for(pair, example)
    return Outcome(example, operation, verdict, tuple(_differences(pair, operation, example, verdict)))


def verdict_for(pair: Pair, example: Example) -> Verdict:
    if example.reply:
        return pair.translate_reply(
            example.source, example.concept, request=example.request, status=example.status, stream=example.stream
        )
    return pair.translate(example.source, example.concept)


def _differences(pair: Pair, operation: Concept, example: Example, verdict: Verdict) -> Iterator[Difference]:
    if not example.rejected and verdict.problems:
        yield from (Difference(each.path, f"rejected as {each.code}: {each.detail}") for each in verdict.problems)
    elif not example.rejected:
        yield from differences_between(
            example.target, verdict.content, is_time=partial(_is_time, pair, operation, example)
        )
    elif not verdict.problems:
        yield Difference("", f"expected a rejection, got {_shown(verdict.content)}")


def differences_between(
    expected: Json, got: Json, path: str = "", is_time: Callable[[str], bool] | None = None
) -> Iterator[Difference]:
    """The order of keys does not count, 1 equals 1.0, and `${NAME}` stands for that variable's value.

    Nor does the spelling of a duration or an instant, at a path for which `is_time` holds.

    >>> [*map(str, differences_between({"to": ["a"], "cc": None}, {"to": ["a", "b"]}))]
    ['/to/1: expected nothing, got "b"', '/cc: expected null, got nothing']
    """
    if isinstance(expected, list) and isinstance(got, list):
        expected, got = dict(enumerate(expected)), dict(enumerate(got))
    if isinstance(expected, dict) and isinstance(got, dict):
        for key in expected | got:
            values = expected.get(key, _ABSENT), got.get(key, _ABSENT)
            yield from differences_between(*values, path + format_key(key), is_time)
    elif identity_of(expected) not in (identity_of(got), identity_of(masked(got))):
        detail, time = f"expected {_shown(expected)}, got {_shown(got)}", _time_of(expected)
        if time is None or time != _time_of(got):
            yield Difference(path, detail)
        elif not (is_time and is_time(path)):
            yield Difference(path, f"{detail}; only the spelling differs, but the receiver's field has no time format")


def _time_of(value: Json) -> object:
    """What an ISO 8601 duration or date and time stands for. A month is no number of days."""
    if not isinstance(value, str):
        return None
    if not FORMATS["duration"].fits(value):
        return read_moment(value.upper(), "local-date-time")
    try:
        amount, unit = read_quantity(value)
    except SemanticError:
        return None
    return unit and (amount * unit.scale, unit.dimensions)


def _is_time(pair: Pair, operation: Concept, example: Example, path: str) -> bool:
    """Whether the receiver gives all text at that path the format of a duration, or of a date and time."""
    if example.reply:
        gate = pair.translator.reply_gate(operation, status=example.status, stream=example.stream)
        ontology, concept = pair.source, gate.delivered if gate else None
    else:
        ontology, concept = pair.target, pair.translator.calls.target_of(operation.iri)
    if concept is None:
        return False
    types = [ValueType(Kind.OBJECT, concept=concept.iri)]
    types += _types_below(ontology, types, concept.wrapper) if concept.wrapper else []
    for key in parse_pointer(path):
        types = _types_below(ontology, types, key)
    formats = {each.format for each in types if each.kind in (Kind.TEXT, Kind.ANY)}
    return bool(formats) and formats <= _TIME_FORMATS


def _types_below(ontology: Ontology, types: list[ValueType], key: str) -> list[ValueType]:
    """Those that a key or an index may lead to, with their options and items."""
    fields = (field for each in types for concept in concepts_held(ontology, each) for field in concept.fields)
    found = [field.value for field in fields if field.name == key] or [each.item for each in types if each.item]
    return [inner for each in found for inner in types_within(each)]


def _shown(value: Json) -> str:
    text = "nothing" if value is _ABSENT else write_json(masked(value))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
