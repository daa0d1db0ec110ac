"""The step for an item of a tuple or a value of a map, whose type and unit depend on where it stands."""

from collections.abc import Iterator

from semantic.errors import Code
from semantic.model import Json
from semantic.model.pointers import KeyPath

from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec
from ..state import CheckState, CheckStep


class PlaceStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        self._specs = [spec for spec in (sender, receiver) if isinstance(spec, FieldSpec)]
        self._steps: dict[tuple[int | None, ...], CheckStep] = {}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if at is None:
            return state.reject(at, Code.WRONG_TYPE, f"{self.sender} depends on its position or key; name one")
        return self.step_at(at[1]).run(value, at, state)

    def step_at(self, key: str | int) -> CheckStep:
        chosen = tuple(spec.type.option_at(key) for spec in self._specs)
        if chosen not in self._steps:
            receiver = self.receiver.at_option(chosen[1]) if isinstance(self.receiver, FieldSpec) else self.receiver
            self._steps[chosen] = self.compiler.step(self.sender.at_option(chosen[0]), receiver, self.context)
        return self._steps[chosen]

    def every_step(self) -> Iterator[CheckStep]:
        """For each position that can be sent, or each pair of patterns that one key may match."""
        keys = [place.key for spec in self._specs for place in spec.type.places]
        if positions := [key for key in keys if isinstance(key, int)]:
            own = self.sender.type
            sent = (
                key for key in range(max(positions) + 2) if self.sender.at(key).type.choices != () or not own.places
            )
            yield from map(self.step_at, sent)
            return
        theirs = self.receiver if isinstance(self.receiver, FieldSpec) and self.receiver.type.places else None
        own_keys = [place.key for place in self.sender.type.places]
        their_keys = [place.key for place in theirs.type.places] if theirs else []
        for index, sender in enumerate(self.sender.by_place):
            receivers: list[Destination] = [*theirs.by_place] if theirs else [self.receiver]
            if theirs and own_keys == their_keys:
                receivers = [receivers[index]]
            if sender.type.choices != ():
                yield from (self.compiler.step(sender, receiver, self.context) for receiver in receivers)
