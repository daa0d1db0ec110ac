"""The step that finds a value elsewhere in the message, by the key that a rule reads."""

from collections import defaultdict

from semantic.errors import Code
from semantic.model import Json
from semantic.model.content import identity_of
from semantic.model.pointers import KeyPath
from semantic.model.wording import show
from semantic.rules import LookupRule

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..rule_binding import RuleCursor
from ..state import FAILED, CheckState, CheckStep, Scope
from .conditions import Found, values_at
from .evaluate import run_detached


class LookupStep:
    """The items are indexed once a message. They stay for other rules and the alignment."""

    def __init__(self, compiler: StepCompiler, sender: FieldSpec, cursor: RuleCursor) -> None:
        self.compiler, self.cursor, self.check = compiler, cursor, compiler.step(sender)
        self.bound, rule = cursor.bound, cursor.bound.rule
        assert isinstance(rule, LookupRule)
        self.rule = rule
        self.key, self.value = cursor.bound.consulted
        self._steps: dict[FieldSpec, CheckStep] = {}

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        assert state.rule_inputs
        if self.check.run(value, at, state) is FAILED:
            return [FAILED]
        start = self.cursor.start(at)
        scope = state.rule_inputs.scopes[start]
        if self.bound not in scope.tables:
            scope.tables[self.bound] = self._table(scope, start)
        found = None if value is None else scope.tables[self.bound].get(identity_of(value))
        if not found or len(found) > 1:
            count = "several different values" if found else "none"
            detail = f"{self.bound} needs the {self.value} whose {self.key} is {show(value)}, and there is {count}"
            return [state.reject(at, Code.UNALIGNED_VALUE, detail.replace("is several", "are several"))]
        [item] = found.values()
        if isinstance(item.value, dict | list | tuple):
            return [state.reject(at, Code.WRONG_TYPE, f"{self.bound} looks up one value, not {show(item.value)}")]
        spec = item.place.spec
        return [run_detached(self.step_for(spec), item.value, item.at if item.is_sent else at, state)]

    def step_for(self, met: FieldSpec) -> CheckStep:
        if met not in self._steps:
            conflict = self.bound.unit_conflict(met, self.bound.written.consulted[1])
            target = conflict or self.bound.targets[0].spec
            self._steps[met] = self.compiler.step(met.with_unit(self.rule.from_unit), target, CompileContext(self.rule))
        return self._steps[met]

    def _table(self, scope: Scope, start: KeyPath) -> dict[object, dict[object, Found]]:
        """Each key's different values."""
        table: dict[object, dict[object, Found]] = defaultdict(dict)
        items = self.rule.items
        keys, values = (pointer[len(items) :] for pointer in self.rule.lookup)
        for item in values_at(scope.conditions.root(scope.sent, start), items, ()):
            for key in values_at(item, keys, ()):
                table[identity_of(key.value)] |= {identity_of(each.value): each for each in values_at(item, values, ())}
        return table
