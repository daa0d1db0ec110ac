"""What is known of one step without a message: how it can fail, and which steps it hands values to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from semantic.errors import Code

from ..binding import BoundRule, Key
from ..field_spec import FieldSpec
from ..state import CheckStep


class Risk(NamedTuple):
    code: Code | str
    detail: str
    below: tuple[Key, ...] = ()
    """Its place, from the step's own."""


@dataclass(frozen=True, slots=True, eq=False)
class Edge:
    step: CheckStep
    key: tuple[Key, ...] = ()
    their_key: tuple[Key, ...] | None = ()
    """What it adds to the sender's place and to the receiver's; None where nothing is delivered."""
    certain: bool = False
    """Whether every valid value goes this way."""
    branch: object = None
    """Edges of one step with different branches exclude one another."""
    rule: BoundRule | None = None
    """The rule that takes the value to a place of its own."""
    specs: tuple[FieldSpec, FieldSpec] | None = None
    """The two fields, where the edge carries a whole field."""


@dataclass(slots=True)
class Analysis:
    risks: list[Risk] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    always_fails_if: list[list[CheckStep]] = field(default_factory=list)
    """No value passes if all the steps of any one group pass none. An empty group is certain doom."""

    @classmethod
    def always_fails(cls, code: Code | str, detail: str) -> "Analysis":
        return cls([Risk(code, detail)], always_fails_if=[[]])
