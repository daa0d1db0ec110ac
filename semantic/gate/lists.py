"""Steps for lists, and for one value in a list's place."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind

from .endings import Note
from .judging import judge_items, wrong_type
from .sides import Side
from .trail import FAILED, TAKEN, Actor, Place, Step, Trail
from .ways import Compiles, Destination, Way, is_index

_WRAPPED = Note("one value → a list of one", wraps_value=True)
_PYTHON_LIST = re.compile(r"\s*\[\s*'.*'\s*\]\s*", re.DOTALL)


def _is_list_as_text(value: Json) -> bool:
    if not (type(value) is str and value.lstrip().startswith("[")):
        return False
    try:
        json.loads(value, parse_int=str)
    except (ValueError, RecursionError):
        return bool(_PYTHON_LIST.fullmatch(value))
    return True


def _is_counted(side: Side) -> bool:
    return bool(side.type.min_items or side.type.max_items is not None or side.type.unique)


class ListStep(Actor):
    only_renames = True

    def __init__(self, compiler: Compiles, sender: Side, receiver: Destination, way: Way) -> None:
        self.compiler, self.sender, self.receiver, self.way = compiler, sender, receiver, way
        if isinstance(receiver, Side) and receiver.kind is Kind.ANY:
            receiver = receiver.narrowed(Kind.LIST)
        self.their_list = receiver if isinstance(receiver, Side) and receiver.kind is Kind.LIST else None
        self.wants_one = isinstance(receiver, Side) and not self.their_list
        self.their_item = self.their_list.item if self.their_list else None if self.wants_one else receiver
        self.sender_counts = _is_counted(sender)
        self.receiver_counts = self.their_list and _is_counted(self.their_list) and not way.unfinished

    @cached_property
    def item_step(self) -> Step:
        return self.compiler.step(self.sender.item, self.their_item, self.way.into_item(None))

    @cached_property
    def indexed_steps(self) -> dict[int, Step]:
        """For the items that a rule names by number."""
        indexes = (int(key) for key in self.way.next_keys if is_index(key))
        return {i: self.compiler.step(self.sender.item, self.their_item, self.way.into_item(i)) for i in indexes}

    @cached_property
    def lone_step(self) -> Step:
        return self.compiler.step(self.sender.item, self.receiver, self.way.into_lone_value())

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        if not isinstance(value, list | tuple):
            return self._run_lone(value, at, trail)
        trail.depth += 1
        if trail.depth > limits.MESSAGE_DEPTH:
            raise trail.too_deep(at)
        problems = len(trail.problems)
        step, indexed = self.item_step, self.indexed_steps
        out = [indexed.get(index, step).run(item, (at, index), trail) for index, item in enumerate(value)]
        trail.depth -= 1
        try:
            self._judge(value, out, items_are_sound=len(trail.problems) == problems)
        except SemanticError as error:
            return trail.refuse_for(at, error)
        if self.way.unfinished or self.way.cursors:
            trail.events.append((self, at, bool(value), out))
        return out

    def describe(self, at: Place, sent: Json, delivered: Json) -> Iterable[tuple[Place, str]]:
        return ()

    def _judge(self, items: Json, out: list[Json], *, items_are_sound: bool) -> None:
        if self.sender_counts:
            # A refused item may be any Python object, so it is not compared with the others.
            judge_items(self.sender, items if items_are_sound else [FAILED] * len(items))
        if self.wants_one:
            detail = f"{self.receiver} takes one value, not a list; send a single value"
            raise SemanticError(Code.WRONG_TYPE, detail)
        if self.their_list and self.receiver_counts:
            judge_items(self.their_list, out)

    def _run_lone(self, value: Json, at: Place, trail: Trail) -> Json:
        if not self.sender.takes_lone_value or (self.sender.type.demands_array and _is_list_as_text(value)):
            return trail.refuse_for(at, wrong_type(self.sender, value))
        if self.sender_counts:
            try:
                judge_items(self.sender, [FAILED])
            except SemanticError as error:
                trail.refuse_for(at, error)
        return self.lone_step.run(value, at, trail)


class WrapStep:
    """One value for a receiver's list field."""

    def __init__(self, item_step: Step, sender: Side, receiver: Side, way: Way) -> None:
        self.item_step, self.sender, self.receiver = item_step, sender, receiver
        # An enumerated value or a format is never meant as a list.
        is_free_text = sender.kind is Kind.TEXT and sender.type.choices is None and not sender.type.format
        self.doubts_text = is_free_text and receiver.type.demands_array and not (way.rule and way.rule.join is not None)
        self.receiver_counts = _is_counted(receiver) and not way.unfinished

    def run(self, value: Json, at: Place, trail: Trail) -> Json:
        delivered = self.item_step.run(value, at, trail)
        if self.receiver_counts:
            try:
                judge_items(self.receiver, [FAILED])
            except SemanticError as error:
                return trail.refuse_for(at, error)
        if not self.receiver.type.demands_array or delivered is TAKEN:
            return delivered
        if self.doubts_text and _is_list_as_text(value):
            detail = f"{self.sender} holds a list as text, which would become one item of {self.receiver}"
            return trail.refuse(at, Code.WRONG_TYPE, f"{detail}; send one plain value, or add a rule that splits it")
        trail.events.append((_WRAPPED, at, None, None))
        return [delivered]
