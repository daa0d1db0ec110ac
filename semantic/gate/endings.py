"""Steps that carry nothing further, and changes that need no wording."""

from collections.abc import Iterable
from dataclasses import dataclass

from semantic.errors import Code
from semantic.model import Json

from .trail import Actor, Place, Step, Trail


@dataclass(frozen=True, slots=True)
class Refusal:
    """Refuses every value, though the sender's own objection comes first."""

    code: Code
    detail: str
    check: Step | None = None

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if self.check:
            self.check.run(value, at, trail)
        return trail.refuse(at, self.code, self.detail)


class Note(Actor):
    def __init__(self, detail: str, *, wraps_value: bool = False) -> None:
        self.detail, self.wraps_value = detail, wraps_value

    def describe(self, at: Place, sent: Json, delivered: Json) -> Iterable[tuple[Place, str]]:
        yield at, self.detail
