"""Checks the receiver's required fields and item counts after all rules have written, at the sender's paths."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple, TypeAlias

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Concept, Json, Kind
from semantic.model.pointers import KeyPath, format_pointer, keys_of, path_of, pointer_to

from ..constraints import check_items
from ..context import StepCompiler
from ..field_spec import FieldSpec
from ..residue import Residue
from ..rule_binding import BoundRule
from ..rule_pointers import ItemKey
from ..state import FAILED, TAKEN, CheckState, CheckStep, PartialList, PartialObject, dry_run
from ..steps.object_steps import ObjectStep
from .write import GAP, origin_of

# The objects and lists on the way to a value in the receiver's content, each with the key that leads on.
Ancestry: TypeAlias = "tuple[Ancestry, Json, str | int] | None"

_SCALARS = (Kind.TEXT, Kind.NUMBER, Kind.INTEGER, Kind.BOOLEAN)
_CONTAINERS = frozenset([dict, list, PartialObject, PartialList])


class Requirements:
    """What the receiver demands of an object or a list."""

    def __init__(self, compiler: StepCompiler, spec: FieldSpec) -> None:
        self.compiler, self.spec = compiler, spec
        self.required = {own.name for own in spec.fields if own.required}
        self.is_list = spec.kind is Kind.LIST
        is_union = spec.kind is Kind.UNION and not spec.type.places
        self.union_step: CheckStep | None = compiler.for_receiver(spec) if is_union else None
        residue = Residue(spec, spec.type, spec.concept)
        self.residue = residue if residue.has_checks or residue.refusal else None
        # A lone value is a list of one, which only a minimum above one can refuse.
        self.counted = {own.name for own in spec.fields if own.value.min_items > 1}
        concept = spec.concept
        self.has_kinds = bool(concept and (spec.type.broader or spec.ontology.children(concept.iri)))
        self.is_plain_object = spec.kind is Kind.OBJECT and not (self.residue or self.has_kinds)
        closed = self.is_plain_object and spec.other_member() is None
        self.demands_nothing = closed and all(not own.required and own.value.kind in _SCALARS for own in spec.fields)
        self._members: dict[str | None, Requirements] = {}
        self._kinds: dict[str, Requirements] = {}
        self._names = {own.name for own in spec.fields}

    @cached_property
    def item(self) -> Requirements:
        return Requirements(self.compiler, self.spec.item) if self.spec.type != ANY else self

    def member(self, name: str) -> Requirements:
        key = name if name in self._names else None
        if key not in self._members:
            spec = self.spec.named_member(name) or self.spec.typed(ANY)
            self._members[key] = self if spec.type == self.spec.type == ANY else Requirements(self.compiler, spec)
        return self._members[key]

    def kind(self, concept: Concept) -> Requirements:
        if concept.iri not in self._kinds:
            self._kinds[concept.iri] = Requirements(self.compiler, self.spec.as_concept(concept))
        return self._kinds[concept.iri]


class _Writer(NamedTuple):
    rule: BoundRule
    indexes: list[int]
    """Those that lead it to the place."""
    start: KeyPath
    """Where the object that it acts on was sent."""
    is_below: bool


class FinalCheck:
    def __init__(self, state: CheckState) -> None:
        self.state = state

    def finish(self, value: Json, wanted: Requirements, ancestry: Ancestry) -> Json:
        """Checks a value, and gives it in plain containers and without what the rules took."""
        if isinstance(value, list):
            finished: Json = self._finish_list(value, wanted, ancestry)
        elif wanted.is_list:
            self._check_items([value], wanted, ancestry)
            finished = self.finish(value, wanted.item, ancestry) if isinstance(value, dict) else value
        else:
            finished = self._finish_object(value, wanted, ancestry)
        if wanted.residue:
            self._check_residue(wanted.residue, value, finished, ancestry)
        if wanted.union_step and not self.state.problems:
            for problem in dry_run(wanted.union_step, finished)[1][:1]:
                self.state.reject(self._sent_path(value, ancestry), problem.code, problem.detail)
        return finished

    def _check_residue(self, residue: Residue, value: Json, finished: Json, ancestry: Ancestry) -> None:
        if residue.refuses(finished):
            self.state.reject(self._sent_path(value, ancestry), Code.UNENFORCEABLE, residue.refusal)
        try:
            for keys, code, detail in () if self.state.problems else residue.violations(finished, Code.UNALIGNED_FIELD):
                inner, below = value, ancestry
                for key in keys:
                    below = below, inner, key
                    inner = inner.get(key) if isinstance(inner, dict) else inner[key]
                self.state.reject(self._sent_path(inner, below), code, detail)
        except SemanticError as error:
            self.state.reject_for(self._sent_path(value, ancestry), error)

    def _finish_object(self, members: dict[str, Json], wanted: Requirements, ancestry: Ancestry) -> Json:
        declared = wanted
        if wanted.has_kinds:
            wanted = self._as_its_kind(members, wanted, ancestry)
        finished = members.copy()
        for name, member in members.items():
            if type(member) in _CONTAINERS or name in wanted.counted:
                below = wanted.member(name)
                if type(member) is not dict or not below.demands_nothing:
                    finished[name] = self.finish(member, below, (ancestry, members, name))
                # An optional container is left out if it is empty only because rules took all that it held.
                if not finished[name] and name not in wanted.required and origin_of(member)[2]:
                    del finished[name]
        if not members.keys() >= wanted.required:
            for own in wanted.spec.fields:
                if own.required and own.name not in members and not wanted.spec.may_lack(own.name, finished):
                    self._reject_missing(wanted.spec.member(own), (ancestry, members, own.name))
        if wanted is not declared and wanted.residue:
            self._check_residue(wanted.residue, members, finished, ancestry)
        return finished

    def _as_its_kind(self, members: dict[str, Json], wanted: Requirements, ancestry: Ancestry) -> Requirements:
        """For an object that arrives as a subclass. Outer rules checked what they wrote for the field's own class."""
        step = origin_of(members)[0]
        if not (isinstance(step, ObjectStep) and isinstance(step.receiver, FieldSpec) and step.receiver.concept):
            return wanted
        for own in step.receiver.fields:
            if own.name in members and own not in wanted.spec.fields:
                for rule, indexes, start, _ in self._writers((ancestry, None, own.name), constants=True):
                    detail = f"{rule} fills {own.name}, which a {step.receiver.concept.name} declares otherwise"
                    at = rule.sources[0].path(indexes, start) if rule.sources else origin_of(members)[1]
                    self.state.reject(at, Code.UNALIGNED_FIELD, f"{detail}; put the rule in that subclass's entry")
        return wanted.kind(step.receiver.concept)

    def _finish_list(self, items: list[Json], wanted: Requirements, ancestry: Ancestry) -> Json:
        below = wanted.item
        for index, item in enumerate(items):
            if not item and _is_filtered_out(item):
                items[index] = TAKEN
            elif below.is_plain_object and isinstance(item, dict):
                items[index] = self._finish_object(item, below, (ancestry, items, index))
            elif type(item) in _CONTAINERS:
                items[index] = self.finish(item, below, (ancestry, items, index))
            elif item is GAP:
                self._reject_missing(wanted.spec.item, (ancestry, items, index))
        items[:] = finished = [item for item in items if item is not TAKEN]
        self._check_items(items, wanted, ancestry)
        return finished

    def _check_items(self, items: list[Json], wanted: Requirements, ancestry: Ancestry) -> None:
        try:
            check_items(wanted.spec, items)
        except SemanticError as error:
            if FAILED not in items:
                self.state.reject_for(self._sent_path(items, ancestry), error)

    def _reject_missing(self, theirs: FieldSpec, ancestry: Ancestry) -> None:
        required = [own for own in theirs.fields if own.required]
        if required and self._is_built_by_rules(ancestry):
            for own in required:
                self._reject_missing(theirs.member(own), (ancestry, None, own.name))
            return
        options = self._options_to_supply(theirs, ancestry)
        # A value that was sent and refused, or that the sender lacks too, is not reported again.
        if not any(self._is_rejected(place) for option in options for place, _ in option):
            for place, detail in options[0]:
                self.state.reject(place, Code.MISSING_FIELD, detail)

    def _is_built_by_rules(self, ancestry: Ancestry) -> bool:
        """Whether the sender has no such object, but only values that rules put into it."""
        assert ancestry
        keys = _keys_of(ancestry)
        step = origin_of(ancestry[1])[0]
        if isinstance(step, ObjectStep) and step.keys_for(str(keys[-1])):
            return False
        writers = self._writers(ancestry)
        return bool(writers) and all(
            each.is_below and ItemKey.NEW_LAST not in each.rule.targets[0].keys for each in writers
        )

    def _options_to_supply(self, theirs: FieldSpec, ancestry: Ancestry) -> list[list[tuple[KeyPath, str]]]:
        """Each way in which the sender could fill the place, likeliest first."""
        assert ancestry
        _, holder, key = ancestry
        keys = _keys_of(ancestry)
        needed = f"the receiver requires {format_pointer(keys)}"
        options = []
        for rule, indexes, start, _ in self._writers(ancestry):
            places = [(source.path(indexes, start), source.spec) for source in rule.sources]
            options.append([(at, f"{needed}, which {rule} fills from here; add it as {s.expects}") for at, s in places])
        step, at, _ = origin_of(holder)
        if isinstance(step, ObjectStep) and key in step.their_fields and step.keys_for(str(key)):
            name, detail = step.missing_for_receiver(str(key))
            options.append([((at, name), detail)])
        unfilled = f"{needed}, and nothing of the sender's fills it; accept a mapping or add a rule"
        return options or [[(self._under_nearest_origin(ancestry), unfilled)]]

    def _writers(self, ancestry: Ancestry, *, constants: bool = False) -> list[_Writer]:
        """The rules that would write at or below a place, of each entry around it."""
        found, keys = [], list[str | int]()
        while ancestry is not None:
            ancestry, holder, key = ancestry
            keys.insert(0, key)
            for rule in getattr(holder, "rules", ()):
                for target in rule.targets if rule.sources or constants else ():
                    pairs = list(zip(target.keys, keys, strict=False))
                    if len(pairs) == len(keys) and all(
                        wanted == key or (isinstance(wanted, ItemKey) and isinstance(key, int)) for wanted, key in pairs
                    ):
                        indexes = [int(key) for wanted, key in pairs if wanted is ItemKey.EACH]
                        found.append(_Writer(rule, indexes, origin_of(holder)[1], len(target.keys) > len(keys)))
        return found

    def _sent_path(self, value: Json, ancestry: Ancestry) -> KeyPath:
        step, at, _ = origin_of(value)
        if step:
            return at
        for rule, indexes, start, _ in self._writers(ancestry):
            return rule.sources[0].path(indexes, start)
        return self._under_nearest_origin(ancestry)

    def _under_nearest_origin(self, ancestry: Ancestry) -> KeyPath:
        keys: list[str | int] = []
        while ancestry is not None:
            ancestry, holder, key = ancestry
            step, at, _ = origin_of(holder)
            own = step.keys_for(str(key)) if isinstance(step, ObjectStep) else []
            keys.insert(0, own[0] if own else key)
            if step:
                return path_of(keys, at)
        return path_of(keys)

    def _is_rejected(self, place: KeyPath) -> bool:
        keys = keys_of(place)
        return any(pointer_to(path_of(keys[:end])) in self.state.problems for end in range(1, len(keys) + 1))


def _is_filtered_out(empty: Json) -> bool:
    """Whether an item is empty because rules with a condition on it took all that it held."""
    step, _, sent = origin_of(empty)
    return bool(sent) and isinstance(step, ObjectStep) and any(each.bound.filters for each in step.context.cursors)


def _keys_of(ancestry: Ancestry) -> list[str | int]:
    return [] if ancestry is None else [*_keys_of(ancestry[0]), ancestry[2]]
