"""The step for a nested object whose class matters: it has rules, or the receiver must be told which it is."""

from semantic.model import Concept, Json
from semantic.model.pointers import KeyPath

from ..field_spec import FieldSpec
from ..state import CheckState, CheckStep, FixedChange


class KindStep:
    def __init__(self, sender: FieldSpec, tagged: CheckStep, untagged: CheckStep, theirs: Concept | None) -> None:
        """`untagged` is for an object of the field's own class, which the receiver knows as `theirs`."""
        self.sender, self.tagged, self.untagged, self.theirs = sender, tagged, untagged, theirs
        self.change = FixedChange(f"named as a {theirs.name}" if theirs else "")

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if not isinstance(value, dict) or (at and self.sender.tag_in(value)):
            return self.tagged.run(value, at, state)
        out = self.untagged.run(value, at, state)
        if self.theirs and isinstance(out, dict):
            out[self.theirs.type_key] = self.theirs.name
            state.events.append((self.change, at, None, None))
        return out
