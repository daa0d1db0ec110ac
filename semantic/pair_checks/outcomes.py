"""Runs a pair's examples, and finds where each result differs from the one that is expected."""

from collections.abc import Iterator
from dataclasses import dataclass

from semantic._util.json_codec import write_json
from semantic.errors import SemanticError
from semantic.model import Concept, Json, Verdict
from semantic.model.content import identity_of
from semantic.model.pointers import format_key
from semantic.model.secrets import masked
from semantic.pair_files import EXAMPLES, Example
from semantic.translator import Pair

_LONGEST_VALUE = 200
_ABSENT = object()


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
    return Outcome(example, operation, verdict, tuple(_differences(example, verdict)))


def verdict_for(pair: Pair, example: Example) -> Verdict:
    if example.reply:
        return pair.translate_reply(
            example.source, example.concept, request=example.request, status=example.status, stream=example.stream
        )
    return pair.translate(example.source, example.concept)


def _differences(example: Example, verdict: Verdict) -> Iterator[Difference]:
    if not example.rejected and verdict.problems:
        yield from (Difference(each.path, f"rejected as {each.code}: {each.detail}") for each in verdict.problems)
    elif not example.rejected:
        yield from differences_between(example.target, verdict.content)
    elif not verdict.problems:
        yield Difference("", f"expected a rejection, got {_shown(verdict.content)}")


def differences_between(expected: Json, got: Json, path: str = "") -> Iterator[Difference]:
    """The order of keys does not count, 1 equals 1.0, and `${NAME}` stands for that variable's value.

    >>> [*map(str, differences_between({"to": ["a"], "cc": None}, {"to": ["a", "b"]}))]
    ['/to/1: expected nothing, got "b"', '/cc: expected null, got nothing']
    """
    if isinstance(expected, list) and isinstance(got, list):
        expected, got = dict(enumerate(expected)), dict(enumerate(got))
    if isinstance(expected, dict) and isinstance(got, dict):
        for key in expected | got:
            yield from differences_between(expected.get(key, _ABSENT), got.get(key, _ABSENT), path + format_key(key))
    elif identity_of(expected) not in (identity_of(got), identity_of(masked(got))):
        yield Difference(path, f"expected {_shown(expected)}, got {_shown(got)}")


def _shown(value: Json) -> str:
    text = "nothing" if value is _ABSENT else write_json(masked(value))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
