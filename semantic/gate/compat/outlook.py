"""What is known of one step without a message: how it can fail, and which steps it hands values to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from semantic.errors import Code

from ..rules.binding import BoundRule, Key
from ..sides import Side
from ..trail import Step


class Risk(NamedTuple):
    code: Code | str
    detail: str
    below: tuple[Key, ...] = ()
    """Its place, from the step's own."""


@dataclass(frozen=True, slots=True, eq=False)
class Edge:
    step: Step
    key: tuple[Key, ...] = ()
    their_key: tuple[Key, ...] | None = ()
    """What it adds to the sender's place and to the receiver's; None where nothing is delivered."""
    certain: bool = False
    """Whether every valid value goes this way."""
    branch: object = None
    """Edges of one step with different branches exclude one another."""
    rule: BoundRule | None = None
    """The rule that takes the value to a place of its own."""
    sides: tuple[Side, Side] | None = None
    """The two fields, where the edge carries a whole field."""


@dataclass(slots=True)
class Outlook:
    risks: list[Risk] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    doomed_if: list[list[Step]] = field(default_factory=list)
    """No value passes if all the steps of any one group pass none. An empty group is certain doom."""

    @classmethod
    def doomed(cls, code: Code | str, detail: str) -> "Outlook":
        return cls([Risk(code, detail)], doomed_if=[[]])
