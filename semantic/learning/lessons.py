"""The examples of one operation's calls, or of its replies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.gate.bare_content import as_fields
from semantic.gate.rule_pointers import REQUEST
from semantic.model import Concept, Json
from semantic.model.content import identity_of
from semantic.model.wording import listing
from semantic.pair_files import Example

from .program import Program
from .shapes import Shape

_FIRST_SAMPLE = 150


@dataclass
class Lesson:
    operation: Concept
    """The source's, for a reply too."""
    called: Concept
    """The target's operation."""
    sent: Concept
    delivered: Concept
    examples: list[Example]
    program: Program = field(default_factory=Program)

    @property
    def is_reply(self) -> bool:
        return self.examples[0].reply

    @cached_property
    def sample(self) -> list[Example]:
        """Those that the search looks at. The others only test its result, and join it if they fail."""
        return self.examples[:_FIRST_SAMPLE]

    @cached_property
    def sent_shape(self) -> Shape:
        return Shape.of(self.message(each) for each in self.examples if not each.rejected)

    @cached_property
    def delivered_shape(self) -> Shape:
        return Shape.of(self.result(each) for each in self.examples if not each.rejected)

    def message(self, example: Example) -> Json:
        """As rules see it."""
        fields = as_fields(example.source, self.sent)
        has_request = example.request is not None and isinstance(fields, dict)
        return fields | {REQUEST: as_fields(example.request, self.operation)} if has_request else fields

    def result(self, example: Example) -> Json:
        return as_fields(example.target, self.delivered)


def without_repeats(examples: Sequence[Example], file: str | None) -> list[Example]:
    """Raises for two that give one message different outcomes."""
    first: dict[object, Example] = {}
    contradictions = []
    for example in examples:
        sent = example.concept, example.reply, identity_of(example.source), identity_of(example.request)
        if _outcome(earlier := first.setdefault(sent, example)) != _outcome(example):
            contradictions.append((earlier.line, example.line))
    if contradictions:
        lines = listing(_as_lines(contradictions))
        detail = f"examples give one message different outcomes, on lines {lines}; keep the right one of each"
        raise SemanticError(Code.BAD_PAIR, detail, file, contradictions[0][1])
    return list(first.values())


def _outcome(example: Example) -> object:
    return example.rejected, identity_of(example.target)


def _as_lines(pairs: list[tuple[int | None, int | None]]) -> Iterator[str]:
    return (f"{one} and {other}" for one, other in pairs)
