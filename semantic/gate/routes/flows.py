"""Which of a message's fields fills which of the receiver's over one leg, by a mapping or by a rule."""

from collections.abc import Iterator
from functools import cached_property

from semantic.model import Concept, Field
from semantic.model.operation_rows import concepts_held
from semantic.model.pointers import Pointer, format_pointer, is_index, parse_pointer

from ..compiler import ConceptPlan
from ..lookup import MappingLookup
from ..rule_pointers import format_keys


class Flows:
    def __init__(self, lookup: MappingLookup, concept: Concept, plan: ConceptPlan) -> None:
        self._lookup, self.concept, self.plan = lookup, concept, plan

    @cached_property
    def moves(self) -> list[tuple[Pointer, Pointer]]:
        """From a sent place to a delivered one: those of rules, and then the mapped fields that no rule takes."""
        rules = self.plan.rules
        moves = [
            (parse_pointer(format_keys(start.keys)), parse_pointer(format_keys(end.keys)))
            for rule in rules
            for start in rule.sources
            for end in rule.targets
            if not start.reads_request
        ]
        taken = {each.keys for rule in rules if not rule.rule.when for each in rule.sources}
        mapped = self._mapped(self.concept, self.plan.target)
        return moves + [((own.name,), (theirs.name,)) for own, theirs in mapped if (own.name,) not in taken]

    @cached_property
    def read(self) -> set[object]:
        """The sent fields that any rule reads."""
        return {each.keys[0] for rule in self.plan.rules for each in rule.read if each.keys}

    @cached_property
    def consulted(self) -> set[object]:
        """The sent fields on which what a rule does to other fields depends."""
        pointers = (
            (each, rule.sources)
            for rule in self.plan.rules
            for each in (*rule.conditions, *rule.consulted, *(rule.sources if len(rule.sources) > 1 else ()))
        )
        return {each.keys[0] for each, sources in pointers if [own.keys[:1] for own in sources] != [each.keys[:1]]}

    def ends_of(self, path: str) -> list[str]:
        """The receiver's places that may get what is at a sent one."""
        return [format_pointer(end) for start, end in self.moves if start[:1] == parse_pointer(path)[:1]]

    def origin_of(self, path: str) -> str:
        """The sent place that fills a delivered one, as nearly as it is known. Without one, the path itself."""
        keys = parse_pointer(path)
        for start, end in sorted(self.moves, key=lambda move: -len(move[1])):
            if all(key in (other, "*", "-") for key, other in zip(end, keys, strict=False)) and keys:
                indexes = (other for key, other in zip(end, keys, strict=False) if key == "*")
                origin = [next(indexes, key) if key == "*" else key for key in start]
                return format_pointer([*origin, *self._below(start, end, keys[len(end) :])])
        return path

    def _below(self, start: Pointer, end: Pointer, rest: Pointer) -> Iterator[str]:
        """The sender's keys for those below a moved field, for as long as mappings give them."""
        source, target = self._lookup.source, self._lookup.target
        ours, theirs = [self.concept], [self.plan.target]
        for side, concepts, keys in ((source, ours, start), (target, theirs, end)):
            for key in (key for key in keys if not (is_index(key) or key in "*-")):
                fields = [own for each in concepts for own in each.fields if own.name == key]
                concepts[:] = [held for own in fields for held in concepts_held(side, own.value)]
        for key in rest:
            if is_index(key) or key == "*":
                yield key
                continue
            pairs = (pair for one in ours for other in theirs for pair in self._mapped(one, other))
            if not (found := next((pair for pair in pairs if pair[1].name == key), None)):
                return
            yield found[0].name
            ours, theirs = concepts_held(source, found[0].value), concepts_held(target, found[1].value)

    def _mapped(self, ours: Concept, theirs: Concept) -> Iterator[tuple[Field, Field]]:
        for own in ours.fields:
            if isinstance(found := self._lookup.field(own, theirs.fields, theirs.name), Field):
                yield own, found
