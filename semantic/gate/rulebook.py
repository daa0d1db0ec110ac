"""Says which rules act on an object, wherever it occurs: its concept's entry, or an ancestor's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Ontology, Rules
from semantic.model.pointers import Pointer
from semantic.rules import ConstantRule, DropRule
from semantic.units.guessing.labels import is_same_label

from .differences import Differences
from .field_spec import FieldSpec, Unmapped
from .quantity_node_rules import as_whole_quantities
from .rule_binding import BoundEntry, BoundRule, bind, bind_rule


class Rulebook:
    def __init__(
        self, source: Ontology, target: Ontology, rules: Rules | None = None, opposite: Rules | None = None
    ) -> None:
        """`opposite` are the rules from `target` to `source`. Raises for `rules` that don't fit."""
        self._source, self._target = source, target
        self._entries = bind(rules or Rules(), source, target)
        self.targets = {iri: entry.target.iri for iri, entry in self._entries.items()}
        self.differences = Differences(self._entries.values(), opposite or Rules(), source, target)
        self._waiting = {
            concept.iri: entry.waits
            for entries, end in ((opposite or Rules(), "target"), (rules or Rules(), "source"))
            for entry in entries.entries
            if entry.waits and not entry.draft
            for concept in source.named(getattr(entry, end))
        }
        """The other direction's count too, since this one takes their inverse."""
        self._known: dict[tuple[FieldSpec, FieldSpec], tuple[BoundRule, ...] | Unmapped] = {}

    def for_object(self, sender: FieldSpec, receiver: FieldSpec) -> tuple[BoundRule, ...] | Unmapped:
        """The rules of the nearest entry that leads to the receiver's concept.

        The other entries of the object's lineage can't act, so they withhold the fields that they drop or change.
        """
        for iri, cause in self._waiting.items():
            own = sender.concept
            if own and (self._source.is_a(own.iri, iri) or iri in own.equivalents):
                return Unmapped(Code.UNALIGNED_CONCEPT, cause)
        if not (self._entries and sender.concept):
            return ()
        if (sender, receiver) not in self._known:
            try:
                rules = as_whole_quantities(list(self._rules(sender.concept, sender, receiver)), sender, receiver)
                compared = {pointer for each in rules for pointer in _compared_by(each)}
                self._known[sender, receiver] = tuple(_with_new_label(_with_tested(r, compared), rules) for r in rules)
            except SemanticError as error:
                detail = f"{sender.concept.name} can't be delivered: {error.detail}; give it an entry of its own"
                self._known[sender, receiver] = Unmapped(Code.UNALIGNED_CONCEPT, detail)
        return self._known[sender, receiver]

    def _rules(self, concept: Concept, sender: FieldSpec, receiver: FieldSpec) -> Iterator[BoundRule]:
        generations = [[concept.iri], list(concept.equivalents), *self._source.generations(concept.iri)]
        lineage = [[self._entries[iri] for iri in each if iri in self._entries] for each in generations]
        leading = ([entry for entry in entries if self._leads_to(entry, receiver)] for entries in lineage)
        acting = next(filter(None, leading), [])
        if len(acting) > 1:
            raise SemanticError(Code.UNALIGNED_CONCEPT, "several of its ancestors have rules")
        try:
            for entry in dict.fromkeys(entry for entries in lineage for entry in entries):
                for written in entry.rules:
                    if entry in acting:
                        yield replace(bind_rule(written.rule, sender, receiver), origin=written)
                    else:
                        yield from _withholding(written, sender, receiver)
        except SemanticError as error:
            raise SemanticError(error.code, f"its ancestor's rules don't fit it ({error.detail})") from None

    def _leads_to(self, entry: BoundEntry, receiver: FieldSpec) -> bool:
        return receiver.concept is not None and self._target.is_a(receiver.concept.iri, entry.target.iri)


def _compared_by(bound: BoundRule) -> Iterator[Pointer]:
    """The names on the way to each field whose value decides what is delivered."""
    for condition, pointer in zip(bound.rule.when, bound.conditions, strict=True):
        if condition.compares and condition.value is not None:
            yield pointer.names
    yield from (pointer.names for pointer in bound.consulted[:1])


def _with_tested(bound: BoundRule, compared: set[Pointer]) -> BoundRule:
    if bound.targets or not bound.sources:
        return bound
    names = bound.sources[0].names
    inside = {each[len(names) :] for each in compared if each[: len(names)] == names[: len(each)]}
    return replace(bound, tested=tuple(sorted(inside)))


def _with_new_label(bound: BoundRule, rules: Sequence[BoundRule]) -> BoundRule:
    if bound.targets or not bound.sources:
        return bound
    dropped = bound.sources[0].names
    constants = {
        rule.value
        for each in rules
        if isinstance(rule := each.rule, ConstantRule) and isinstance(rule.value, str)
        if rule.when in ((), bound.rule.when) and len(names := each.targets[0].names) == len(dropped) > 0
        if is_same_label(dropped[-1], names[-1])
    }
    return replace(bound, new_label=constants.pop()) if len(constants) == 1 else bound


def _withholding(written: BoundRule, sender: FieldSpec, receiver: FieldSpec) -> Iterator[BoundRule]:
    rule = written.rule
    if written.targets and not written.changes_value:
        return
    for pointer, source in zip(rule.sources, written.sources, strict=True):
        if source.reads_request:
            continue
        drop = DropRule((pointer,), (), rule.line, rule.file, when=() if written.targets else rule.when)
        bound = replace(bind_rule(drop, sender, receiver), origin=written, withholds=True)
        # A subclass that declares another unit says itself what its numbers are.
        if not written.targets or bound.sources[0].declared.unit in (None, source.declared.unit):
            yield bound
