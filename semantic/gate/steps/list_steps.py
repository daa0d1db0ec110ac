"""Steps for lists, and for one value in a list's place."""

import json
import re
from dataclasses import replace
from functools import cached_property

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, ValueType
from semantic.model.pointers import KeyPath, is_index

from ..constraints import check_items, wrong_type
from ..context import CompileContext, Destination, StepCompiler
from ..field_spec import FieldSpec
from ..state import FAILED, TAKEN, CheckState, CheckStep, FixedChange, PartialList

_WRAPPED = FixedChange("one value → a list of one", wraps_value=True)
_PYTHON_LIST = re.compile(r"\s*\[\s*'.*'\s*\]\s*", re.DOTALL)


def _is_list_as_text(value: Json) -> bool:
    if not (type(value) is str and value.lstrip().startswith("[")):
        return False
    try:
        json.loads(value, parse_int=str)
    except (ValueError, RecursionError):
        return bool(_PYTHON_LIST.fullmatch(value))
    return True


def _without_null(declared: ValueType) -> ValueType:
    return replace(declared, nullable=False, options=tuple(map(_without_null, declared.options)))


def _is_counted(spec: FieldSpec) -> bool:
    return bool(spec.type.min_items or spec.type.max_items is not None or spec.type.unique)


class ListStep:
    def __init__(
        self, compiler: StepCompiler, sender: FieldSpec, receiver: Destination, context: CompileContext
    ) -> None:
        self.compiler, self.sender, self.receiver, self.context = compiler, sender, receiver, context
        if isinstance(receiver, FieldSpec) and receiver.kind is Kind.ANY and receiver.type.choices is None:
            receiver = receiver if receiver.refuses_lists else receiver.narrowed(Kind.LIST)
        self.their_list = receiver if isinstance(receiver, FieldSpec) and receiver.kind is Kind.LIST else None
        self.wants_one = isinstance(receiver, FieldSpec) and not self.their_list
        self.their_item = self.their_list.item if self.their_list else None if self.wants_one else receiver
        self.empties = compiler.for_empty_values(sender, receiver, context)
        self.sender_counts = _is_counted(sender) and not context.is_dropped
        self.receiver_counts = self.their_list and _is_counted(self.their_list) and not context.unfinished

    @cached_property
    def item_step(self) -> CheckStep:
        return self.compiler.step(self.sender.item, self.their_item, self.context.into_item(None))

    @cached_property
    def indexed_steps(self) -> dict[int, CheckStep]:
        """For the items that a rule names by number."""
        indexes = (int(key) for key in sorted(self.context.next_keys) if is_index(key))
        return {i: self.compiler.step(self.sender.item, self.their_item, self.context.into_item(i)) for i in indexes}

    @cached_property
    def lone_step(self) -> CheckStep:
        item = self.sender.item
        if self.sender.type.demands_array:
            # That its items may be null does not let the list be.
            item = item.typed(_without_null(item.type))
        return self.compiler.step(item, self.receiver, self.context.into_lone_value())

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if not isinstance(value, list | tuple):
            return self._run_lone(value, at, state)
        state.depth += 1
        if state.depth > limits.MESSAGE_DEPTH:
            raise state.too_deep(at)
        problems = len(state.problems)
        step, indexed = self.item_step, self.indexed_steps
        out = [indexed.get(index, step).run(item, (at, index), state) for index, item in enumerate(value)]
        state.depth -= 1
        try:
            self._check(value, out, items_are_sound=len(state.problems) == problems)
        except SemanticError as error:
            return state.reject_for(at, error)
        if not value and (empties := self.empties):
            empties.read([], at, state)
        if self.context.unfinished:
            out = PartialList(out)
            out.origin = self, at, value
        return out

    def _check(self, items: Json, out: list[Json], *, items_are_sound: bool) -> None:
        if self.sender_counts:
            # A refused item may be any Python object, so it is not compared with the others.
            check_items(self.sender, items if items_are_sound else [FAILED] * len(items))
        if self.wants_one:
            detail = f"{self.receiver} takes one value, not a list; send a single value"
            raise SemanticError(Code.WRONG_TYPE, detail)
        if self.their_list and self.receiver_counts:
            check_items(self.their_list, out)

    def _run_lone(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        if not self.sender.takes_lone_value or (self.sender.type.demands_array and _is_list_as_text(value)):
            return state.reject_for(at, wrong_type(self.sender, value))
        if self.sender_counts:
            try:
                check_items(self.sender, [FAILED])
            except SemanticError as error:
                state.reject_for(at, error)
        return self.lone_step.run(value, at, state)


class WrapStep:
    """One value for a receiver's list field."""

    def __init__(self, item_step: CheckStep, sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> None:
        self.item_step, self.sender, self.receiver = item_step, sender, receiver
        # An enumerated value or a format is never meant as a list.
        is_free_text = sender.kind is Kind.TEXT and sender.type.choices is None and not sender.type.format
        self.rejects_list_as_text = (
            is_free_text and receiver.type.demands_array and not (context.rule and context.rule.combines)
        )
        self.receiver_counts = _is_counted(receiver) and not context.unfinished

    def run(self, value: Json, at: KeyPath, state: CheckState) -> Json:
        delivered = self.item_step.run(value, at, state)
        if self.receiver_counts:
            try:
                check_items(self.receiver, [FAILED])
            except SemanticError as error:
                return state.reject_for(at, error)
        if not self.receiver.type.demands_array or delivered is TAKEN:
            return delivered
        if self.rejects_list_as_text and _is_list_as_text(value):
            detail = f"{self.sender} holds a list as text, which would become one item of {self.receiver}"
            return state.reject(at, Code.WRONG_TYPE, f"{detail}; send one plain value, or add a rule that splits it")
        state.events.append((_WRAPPED, at, None, None))
        return [delivered]
