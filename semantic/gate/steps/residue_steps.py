"""The step around a value of which either side says more than the plan compiles."""

from collections.abc import Sequence
from functools import cached_property

from semantic.errors import Code, SemanticError
from semantic.model import Field, Json, Kind, ValueType
from semantic.model.pointers import KeyPath

from ..context import CompileContext, StepCompiler
from ..field_spec import FieldSpec
from ..residue import Residue
from ..state import FAILED, TAKEN, CheckState, CheckStep, dry_run


class ResidueStep:
    """Checks the sender's assertions on what was sent, and the receiver's on what the inner step delivers."""

    def __init__(
        self, compiler: StepCompiler, step: CheckStep, own: Residue, theirs: Residue | None, context: CompileContext
    ) -> None:
        self.compiler, self.step, self.own, self.theirs = compiler, step, own, theirs
        self.is_unfinished = context.unfinished
        self.is_unchanged = bool(
            theirs
            and compiler.lookup.same_ontology
            and not (context.rule or context.unfinished)
            and (own.spec.type, own.spec.unit) == (theirs.spec.type, theirs.spec.unit)
            and own.assertions == theirs.assertions
        )
        """Whether what is delivered is what the sender means, under the same assertions."""
        self.is_alike = bool(
            theirs
            and not (context.rule or context.cursors or own.shapes or theirs.shapes)
            and own.assertions == theirs.assertions
            and not any("$ref" in each.schema for each in own.assertions)
            and own.spec.type == theirs.spec.type
            and _holds_no_concept(own.spec.type)
            and (own.spec.unit, own.spec.scale.clue) == (theirs.spec.unit, theirs.spec.scale.clue) == (None, "")
        )
        """Whether two ontologies assert the same of a value that crosses as it is, so that one check implies both."""

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        problems, events = len(state.problems), len(state.events)
        try:
            is_checked = not self.own.has_checks or self.is_unchanged or self._check_sent(value, at, state)
            delivered = self.step.run(value, at, state)
            if not is_checked and len(state.problems) == problems:
                # Only a dropped value was at fault, and the rest is still held to the assertions.
                self._check_own(value, value, at, state)
            # Rules may yet add to an object or a list, so their final check judges it.
            if self.theirs is None or delivered is TAKEN or (self.is_unfinished and isinstance(delivered, dict | list)):
                return delivered
            if self.theirs.refuses(delivered):
                return state.reject(at, Code.UNENFORCEABLE, self.theirs.refusal)
            if len(state.problems) == problems and _is_whole(delivered, state):
                self._check_delivered(self.theirs, delivered, at, state, events)
        except SemanticError as error:
            return state.reject_for(at, error)
        return delivered

    @cached_property
    def _canonical_step(self) -> CheckStep:
        return self.compiler.for_canonical_form(self.own.spec)

    def _check_sent(self, value: Json, at: KeyPath, state: CheckState) -> bool:
        """In the form that the sender's schema describes, such as `"2 min"` as a number. False where it has none."""
        canonical, problems = dry_run(self._canonical_step, value)
        if not problems:
            self._check_own(canonical, value, at, state)
        return not problems

    def _check_own(self, checked: Json, sent: Json, at: KeyPath, state: CheckState) -> None:
        for keys, code, detail in self.own.violations(checked, Code.UNKNOWN_FIELD):
            state.reject(_as_sent(keys, sent, at), code, detail)

    def _check_delivered(self, theirs: Residue, delivered: Json, at: KeyPath, state: CheckState, events: int) -> None:
        extra_key = Code.UNKNOWN_FIELD if self.is_unchanged else Code.UNALIGNED_FIELD
        if violations := list(theirs.violations(delivered, extra_key)):
            inside = [(source, place) for source, place, _, _ in state.events[events:]]
            renamers = ((source, place) for source, place in inside if source.only_renames)
            old_names = {(place, new): old for source, place in renamers for old, new in source.renamings.items()}
            wrapped = [place for source, place in inside if source.wraps_value]
            for keys, code, detail in violations:
                state.reject(self._sent_path(theirs.spec, keys, at, old_names, wrapped), code, detail)

    def _sent_path(
        self,
        theirs: FieldSpec | None,
        keys: Sequence[str | int],
        at: KeyPath,
        old_names: dict[tuple[KeyPath, str], str],
        wrapped: list[KeyPath],
    ) -> KeyPath:
        own: FieldSpec | None = self.own.spec
        for key in keys:
            if isinstance(key, int):
                at = at if at in wrapped else (at, key)
                continue
            own, theirs = _object_in(own), _object_in(theirs)
            sent = old_names.get((at, key)) or self._feeder(own, theirs, key) or key
            at, own, theirs = (at, sent), own and own.named_member(sent), theirs and theirs.named_member(key)
        return at

    def _feeder(self, own: FieldSpec | None, theirs: FieldSpec | None, name: str) -> str | None:
        """The sender's field that would fill one of the receiver's."""
        if not (own and theirs and theirs.concept):
            return None
        for each in sorted(own.fields, key=lambda each: each.name != name):
            route = self.compiler.lookup.field(each, theirs.fields, theirs.concept.name)
            if isinstance(route, Field) and route.name == name:
                return each.name
        return None


def _holds_no_concept(declared: ValueType) -> bool:
    inner = [*declared.options, *filter(None, [declared.item])]
    return not declared.concept and all(map(_holds_no_concept, inner))


def _object_in(spec: FieldSpec | None) -> FieldSpec | None:
    while spec and spec.kind is Kind.LIST:
        spec = spec.item
    return spec


def _is_whole(delivered: Json, state: CheckState) -> bool:
    """False where it holds a refused value, whose place had a problem already."""
    if state.problems and isinstance(delivered, dict | list):
        return all(
            _is_whole(each, state) for each in (delivered.values() if isinstance(delivered, dict) else delivered)
        )
    return delivered is not FAILED


def _as_sent(keys: Sequence[str | int], value: Json, at: KeyPath) -> KeyPath:
    """Without the index of a lone value."""
    for key in keys:
        if isinstance(key, str):
            at, value = (at, key), value.get(key) if isinstance(value, dict) else None
        elif isinstance(value, list | tuple):
            at, value = (at, key), value[key]
    return at
