"""What the rules of both directions show about two fields: that a value can't cross between them as it stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from semantic.errors import Code
from semantic.model import Ontology, Rules
from semantic.units import Unit

from .field_spec import FieldSpec, Unmapped
from .rule_binding import BoundEntry, BoundRule, bind_what_fits
from .rule_pointers import BoundPointer

_ANY_FIELD = ""


@dataclass(frozen=True, slots=True)
class _Evidence:
    bound: BoundRule
    is_opposite: bool
    units: tuple[Unit | None, Unit | None]
    """That the sender and the receiver declare where the rule was written."""

    def covers(self, terms: tuple[str, str], units: tuple[Unit | None, Unit | None]) -> bool:
        """A class that gives the two fields other units says itself what their numbers are."""
        if _ANY_FIELD not in terms:
            return units == self.units or not all(units)
        side = terms.index(_ANY_FIELD) - 1
        return units[side] == self.units[side] and (any(units) or not self.bound.fits)

    def __str__(self) -> str:
        return f"{self.bound}, for the other direction," if self.is_opposite else str(self.bound)


class Differences:
    def __init__(self, entries: Iterable[BoundEntry], opposite: Rules, source: Ontology, target: Ontology) -> None:
        self._shown: dict[tuple[str, str], list[_Evidence]] = defaultdict(list)
        self._diverted: dict[tuple[str, str], BoundRule] = {}
        self._moved_back: set[tuple[str, str]] = set()
        for entry in entries:
            for bound in entry.rules:
                # A rule for one key of a free-form object says nothing of the other keys.
                if not any(pointer.is_free_form for pointer in (*bound.sources, *bound.targets)):
                    self._note(bound, is_opposite=False)
        for rules in bind_what_fits(opposite, target, source):
            for bound in rules:
                self._note(bound, is_opposite=True)
            self._note_moves(rules)

    def against_mapping(self, sender: FieldSpec, receiver: FieldSpec) -> Unmapped | None:
        """Why the bare mapping between two fields, or the free-form keys of two concepts, may not carry a value."""
        terms = sender.iri, receiver.iri
        if moving := self._diverted.get(terms):
            cause = f"{moving}, for the other direction, fills it from another field than {receiver.name}"
            return _refusal(sender, cause, "add a rule that moves it")
        for evidence in self._evidence(terms, (sender.unit, receiver.unit)):
            cause = f"{evidence} shows that it is not a plain copy of {receiver}"
            return _refusal(sender, cause, "add a rule that converts it here too")
        return None

    def against_move(self, bound: BoundRule) -> Unmapped | None:
        """Why a rule that says nothing of the value may not move it: a nested entry or the way back changes it."""
        if bound.rule.computes or bound.rule.interprets:
            return None
        source, target = bound.sources[0], bound.targets[0]
        terms = source.term, target.term
        for evidence in self._evidence(terms, (source.declared.unit, target.declared.unit)):
            if evidence.is_opposite:
                counts = terms not in self._moved_back
            else:
                counts = len(evidence.bound.sources[0].names) < len(source.names)
            if counts and not (source.is_free_form or target.is_free_form):
                cause = f"{evidence} shows that it is not a plain copy of {target.spec}"
                return _refusal(source.spec, cause, f"make {bound} convert it too (scale: 1 if the numbers agree)")
        return None

    def _evidence(self, terms: tuple[str, str], units: tuple[Unit | None, Unit | None]) -> Iterator[_Evidence]:
        for key in (terms, (terms[0], _ANY_FIELD), (_ANY_FIELD, terms[1])) if self._shown else ():
            yield from (each for each in self._shown.get(key, ()) if each.covers(key, units))

    def _note(self, bound: BoundRule, *, is_opposite: bool) -> None:
        if not (bound.rule.computes or bound.changes_value):
            return
        ends: list[tuple[BoundPointer | None, BoundPointer | None]] = list(product(bound.sources, bound.targets))
        # A unit that a rule states holds for its field whatever the other one is. So does a rule that lost that one.
        ends += [(each, None) for each in bound.sources if each.has_stated_unit or not bound.targets]
        ends += [(None, each) for each in bound.targets if each.has_stated_unit or not bound.sources]
        for pair in ends:
            own, theirs = pair[::-1] if is_opposite else pair
            terms = own.term if own else _ANY_FIELD, theirs.term if theirs else _ANY_FIELD
            units = own.declared.unit if own else None, theirs.declared.unit if theirs else None
            self._shown[terms].append(_Evidence(bound, is_opposite, units))

    def _note_moves(self, rules: list[BoundRule]) -> None:
        """Where an opposite entry fills a field from one of ours, and takes another of ours elsewhere."""
        fills = {(end.term, start.term): each for each in rules for start, end in product(each.sources, each.targets)}
        self._moved_back |= {terms for terms, each in fills.items() if not (each.rule.computes or each.changes_value)}
        taken = {start.term for each in rules if not each.rule.when for start in each.sources if start.is_whole_field}
        for ((theirs, _), bound), own in product(fills.items(), taken):
            if (theirs, own) not in fills and all(end.is_whole_field for end in bound.targets):
                self._diverted[theirs, own] = bound


def _refusal(sender: FieldSpec, cause: str, fix: str) -> Unmapped:
    return Unmapped(Code.UNALIGNED_FIELD, f"{sender.name} can't be delivered unchanged: {cause}; {fix}")
