"""The examples of one operation's calls, or of its replies."""

from dataclasses import dataclass, field
from functools import cached_property

from semantic.gate.bare_content import as_fields
from semantic.gate.rule_pointers import REQUEST
from semantic.model import Concept, Json
from semantic.pair_files import Example

from .program import LearntRule, Program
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
    overruled: list[LearntRule] = field(default_factory=list)
    """Rules that the examples show, and a person's rejection of their fields forbids."""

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
