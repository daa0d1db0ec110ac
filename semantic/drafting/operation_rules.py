"""The rules of one operation in a pair folder, for its call or its reply: what is still open, and adding to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from operator import attrgetter

from semantic import limits
from semantic._util.yaml_lines import comment, scalar
from semantic.errors import Code, SemanticError
from semantic.gate import explain_units
from semantic.matching.background import Background
from semantic.model import Concept, Json, Kind, Mapping, Ontology, Rule, RuleEntry, Rules, Status
from semantic.model.flat_quantities import flattened
from semantic.model.operation_rows import concepts_held, leading_rows
from semantic.model.pointers import EACH, Pointer, field_names, parse_pointer
from semantic.model.wording import listing
from semantic.rules import FieldMoveRule, RuleKind
from semantic.translator import Pair

from .entry_draft import OTHER_WAY, DraftedRule, End, EntryDraft, Ruled, entry_head, followable_rows
from .field_paths import FieldPath, field_path_at, field_paths
from .rule_options import Question, propose, unit_questions, way_to_reshape
from .rules_text import EntryText, parsed_rule, reread, with_entry

_HEADER = (
    "Rules for {what} from {sender} to {receiver}. A field with no rule and no accepted mapping is rejected.",
    "Settle each GAP with `semantic review --pair`, or here: complete and uncomment it, and delete `draft: true`.",
)
_CANDIDATES = "GUESS: the candidates for"
_UNIT_KEYS = frozenset(["from_unit", "to_unit", "scale"])


def entry_for(rules: Rules | None, ontology: Ontology, concept: Concept, *, draft: bool = False) -> RuleEntry | None:
    entries = (entry for entry in rules.entries if entry.draft == draft) if rules else ()
    return next((entry for entry in entries if ontology.named(entry.source) == [concept]), None)


def read_by_rules(rules: Rules | None, sender: Ontology, concept: Concept) -> frozenset[Pointer]:
    """The fields, by their names, that the concept's approved entry reads, or that of an object inside it."""
    return _read(rules, sender, concept).fields


def _read(rules: Rules | None, sender: Ontology, concept: Concept) -> Ruled:
    entries = [
        ((), entry_for(rules, sender, concept)),
        *_entries_inside(rules, (sender, concept), attrgetter("source")),
    ]
    placed = ((names, rule) for names, entry in entries if entry for rule in entry.rules)
    return Ruled.of((names, field_names(each)) for names, rule in placed for each in rule.sources)


def _filled(rules: Rules, start: End, end: End) -> Ruled:
    entries = [((), entry_for(rules, *start)), *_entries_inside(rules, end, attrgetter("target"))]
    placed = ((names, rule) for names, entry in entries if entry for rule in entry.rules)
    return Ruled.of((names, field_names(each)) for names, rule in placed for each in rule.targets)


def _entries_inside(
    rules: Rules | None, side: End, name_of: Callable[[RuleEntry], str]
) -> Iterator[tuple[Pointer, RuleEntry]]:
    ontology, concept = side
    approved = (entry for entry in rules.entries if not entry.draft) if rules else ()
    by_concept = {each.iri: entry for entry in approved for each in ontology.named(name_of(entry))}
    for place in field_paths(ontology, concept) if by_concept else ():
        for held in concepts_held(ontology, place.field.value):
            if held.iri in by_concept:
                yield place.names, by_concept[held.iri]


def counterpart_of(pair: Pair, operation: Concept) -> tuple[Concept | None, bool]:
    """The target's operation, and whether it is confirmed or only the best guess."""
    if confirmed := pair.translator.calls.target_of(operation.iri):
        return confirmed, True
    rows = leading_rows(pair.alignment.between(pair.source, pair.target), pair.source, operation)
    guesses = [row for row in rows if row.status == Status.REVIEW and row.target in pair.target.concepts]
    return pair.target.concepts[max(guesses, key=lambda row: row.confidence).target] if guesses else None, False


def suspension_of(pair: Pair, operation: Concept) -> str:
    """Why the rules of its call wait for a person, if they do."""
    entry = entry_for(pair.rules, pair.source, operation)
    return entry.waits if entry else ""


def reply_ends(pair: Pair, operation: Concept, counterpart: Concept) -> tuple[Concept, Concept] | None:
    """What is sent and what is delivered. For two lists of objects it is their items, which other replies may share."""
    sent, delivered = pair.target.concepts.get(counterpart.reply or ""), pair.source.concepts.get(operation.reply or "")
    if sent is None or delivered is None:
        return None
    items = _item_of(pair.target, sent), _item_of(pair.source, delivered)
    if items[0] and items[1] and not entry_for(pair.reply_rules, pair.target, sent):
        return items[0], items[1]
    return sent, delivered


def _item_of(ontology: Ontology, reply: Concept) -> Concept | None:
    is_list = reply.wrapper and reply.fields and reply.fields[0].value.kind is Kind.LIST
    held = concepts_held(ontology, reply.fields[0].value) if is_list else []
    return held[0] if len(held) == 1 else None


@dataclass(frozen=True)
class OperationRules:
    pair: Pair
    operation: Concept
    sent: Concept
    delivered: Concept
    is_reply: bool
    is_confirmed: bool
    """Whether the two operations are. An approved entry would confirm them."""

    @classmethod
    def of(cls, pair: Pair, operation: Concept, *, reply: bool) -> OperationRules | None:
        """None where the operation has no counterpart, or a side describes no reply."""
        counterpart, is_confirmed = counterpart_of(pair, operation)
        ends = counterpart and (reply_ends(pair, operation, counterpart) if reply else (operation, counterpart))
        return cls(pair, operation, *ends, reply, is_confirmed) if ends else None

    @property
    def start(self) -> End:
        return self.pair.target if self.is_reply else self.pair.source, self.sent

    @property
    def end(self) -> End:
        return self.pair.source if self.is_reply else self.pair.target, self.delivered

    @property
    def rules(self) -> Rules:
        return (self.pair.reply_rules if self.is_reply else self.pair.rules) or Rules()

    @cached_property
    def read(self) -> Ruled:
        return _read(self.rules, *self.start)

    @cached_property
    def filled(self) -> Ruled:
        return _filled(self.rules, self.start, self.end)

    @property
    def _moved(self) -> frozenset[tuple[Pointer, Pointer]]:
        entry = entry_for(self.rules, *self.start)
        moves = (rule for rule in entry.rules if isinstance(rule, FieldMoveRule)) if entry else ()
        return frozenset((field_names(rule.sources[0]), field_names(rule.targets[0])) for rule in moves)

    @cached_property
    def gaps(self) -> list[DraftedRule]:
        """A rule for all that is open, also where confirming a likely mapping would do."""
        pair = self.pair
        alignment = pair.alignment.between(pair.source, pair.target).within([self.operation.iri, self.delivered.iri])
        rows = followable_rows(alignment.reversed() if self.is_reply else alignment)
        draft = EntryDraft(
            _flat(*self.start), _flat(*self.end), rows, _background(), self.read, self.filled, self._moved
        )
        note = ("GUESS: the mapping is likely, and waits for review",)
        return [*(DraftedRule({"from": own, "to": theirs}, note) for own, theirs in draft.waiting), *draft.rules]

    @property
    def open_count(self) -> int:
        return sum(OTHER_WAY not in each.notes for each in self.gaps)

    def questions(self, keys: dict[str, Json]) -> list[Question]:
        """Those that a move leaves open. The gate takes a rule as a person's word that there are none."""
        start, end, row = _flat(*self.start), _flat(*self.end), Mapping(self.sent.iri, self.delivered.iri)
        questions: list[Question] = []
        for own, theirs in product(*self.places(keys)):
            units = explain_units(start[0], own.field, end[0], theirs.field, row)
            asked = propose(own, theirs, units, _background()).questions
            questions += [each for each in asked if not each.is_answered_by(keys)] + unit_questions(own, theirs, keys)
        if any(isinstance(keys.get(each), list) for each in ("from", "to")):
            # A part of a text has no table or time format of its own, but it may be a number of some unit.
            return [each for each in questions if not _UNIT_KEYS.isdisjoint(each.suggested)]
        return questions

    def places(self, keys: dict[str, Json]) -> tuple[list[FieldPath], list[FieldPath]]:
        """The fields that a rule reads, and those that it fills."""

        def at(side: End, pointers: Json) -> list[FieldPath]:
            listed = [pointers] if isinstance(pointers, str) else pointers
            return [field_path_at(*_flat(*side), field_names(parse_pointer(each))) for each in listed]

        return at(self.start, keys.get("from", [])), at(self.end, keys.get("to", []))

    @property
    def approved(self) -> tuple[Rule, ...]:
        entry = entry_for(self.rules, *self.start)
        return entry.rules if entry else ()

    def lacking(self, rules: Sequence[dict[str, Json]]) -> list[dict[str, Json]]:
        """Those that the approved entry does not have yet. It raises for two constants for one field."""
        asked: list[Rule] = []
        present, new = [replace(each, line=None) for each in self.approved], []
        for keys in rules:
            if (rule := parsed_rule(keys)) in asked:
                continue
            if not rule.sources and any(each.targets == rule.targets and not each.sources for each in asked):
                raise SemanticError(Code.BAD_RULES, f"two rules would set {keys['to']}; give it one value")
            asked.append(rule)
            new += [keys] * (rule not in present)
        return new

    def replaced_by(self, rules: Sequence[dict[str, Json]]) -> list[Rule]:
        """The approved rules that these correct: those for the same fields, under the same conditions."""
        asked = [parsed_rule(keys) for keys in rules]

        def is_corrected(old: Rule) -> bool:
            rivals = [each for each in asked if _conditions(each) == _conditions(old)]
            if not old.sources:
                return bool(old.targets) and any(each.targets == old.targets and not each.sources for each in rivals)
            return fields_read(old) <= {field for each in rivals for field in fields_read(each)}

        return [old for old in self.approved if replace(old, line=None) not in asked and is_corrected(old)]

    def with_rules(self, added: Sequence[dict[str, Json]]) -> Pair:
        """Without the rules that they replace. Raises for a rule that does not fit."""
        if not self.is_confirmed:
            detail = f"{self.operation.name} has no confirmed counterpart yet, so no rule can be written for it"
            raise SemanticError(Code.UNALIGNED_CONCEPT, detail)
        rules, entry = self._with_own_entry()
        if self.end[0].named(entry.target) != [self.delivered]:
            detail = f"this entry maps {entry.source} to {entry.target}, and a concept has only one entry"
            raise SemanticError(Code.BAD_RULES, detail, rules.file, entry.line)
        edited = replace(self, pair=self._replaced(EntryText(rules, entry).with_rules(self.lacking(added))))
        while (old := edited.replaced_by(added)) and (own := entry_for(edited.rules, *self.start)):
            edited = replace(self, pair=self._replaced(EntryText(edited.rules, own).without_rule(old[0])))
        try:
            edited.pair.translator.check_fit()
        except SemanticError as error:
            raise SemanticError(error.code, error.detail) from None  # No file holds the rule.
        edited._refuse_what_never_passes(added)
        return edited.pair

    def _refuse_what_never_passes(self, added: Sequence[dict[str, Json]]) -> None:
        gate = self.pair.translator.replies if self.is_reply else self.pair.translator.calls
        if constants := {keys["to"] for keys in added if "value" in keys}:
            for problem in gate.compat([self.sent.iri])[0].reasons:
                if problem.path in constants and problem.code in (Code.WRONG_TYPE, Code.OUT_OF_RANGE):
                    raise SemanticError(problem.code, problem.detail)
        # An open question is a better guide to what a rule lacks.
        moves = [keys for keys in added if "from" in keys and "to" in keys and not self.questions(keys)]
        for rule, problem in gate.failing_rules(self.sent).items() if moves else ():
            if keys := next((each for each in moves if parsed_rule(each) == replace(rule, line=None)), None):
                own, theirs = self.places(keys)
                detail = f"{scalar(keys)} could never deliver a value: {problem.detail.partition('; ')[0]}"
                raise SemanticError(problem.code, f"{detail}. {way_to_reshape(own[0], theirs[0])}")

    def redrafted(self) -> Pair:
        """With an entry in which each gap is marked, and no other. A draft with nothing left to say goes."""
        rules, entry = self._with_own_entry()
        if self.end[0].named(entry.target) != [self.delivered]:
            return self.pair
        rules = EntryText(rules, entry).with_gaps(self.gaps[: limits.DRAFT_FIELDS])
        draft = entry_for(rules, *self.start, draft=True)
        if draft and self.is_confirmed and (text := EntryText(rules, draft)).is_bare:
            rules = text.removed()
        return self._replaced(rules)

    def _with_own_entry(self) -> tuple[Rules, RuleEntry]:
        rules = self.rules
        if approved := entry_for(rules, *self.start):
            return rules, approved
        if draft := entry_for(rules, *self.start, draft=True):
            is_guessed = self.is_confirmed and _CANDIDATES in "".join(rules.text.split("\n")[draft.line :][:1])
            if draft.rules or (self.end[0].named(draft.target) == [self.delivered] and not is_guessed):
                return rules, draft
            rules = EntryText(rules, draft).removed()
        if not rules.text.strip():
            names = {"sender": self.start[0].name, "receiver": self.end[0].name}
            header = (line.format(what="replies" if self.is_reply else "calls", **names) for line in _HEADER)
            rules = reread(rules, "\n".join(map(comment, header)))
        rules = with_entry(rules, entry_head(self.start, self.end, self._doubt()))
        return rules, rules.entries[-1]

    def _doubt(self) -> str:
        names = [each.name for each in candidates_for(self.pair, self.operation)]
        return "" if self.is_confirmed else f"{_CANDIDATES} {self.operation.name} are {listing(names)}"

    def _replaced(self, rules: Rules) -> Pair:
        return replace(self.pair, reply_rules=rules) if self.is_reply else replace(self.pair, rules=rules)


def fields_read(rule: Rule) -> set[Pointer]:
    """A list and each of its items count as one field."""
    return {tuple(key for key in pointer if key != EACH) for pointer in rule.sources}


def _conditions(rule: Rule) -> tuple[object, ...]:
    return rule.when if isinstance(rule, RuleKind) else ()


def _flat(ontology: Ontology, concept: Concept) -> End:
    return flattened(ontology), flattened(ontology).concepts[concept.iri]


def candidates_for(pair: Pair, operation: Concept) -> list[Concept]:
    """The guessed and suggested counterparts, best first."""
    alignment = pair.alignment.between(pair.source, pair.target)
    rejected = {row.terms for row in alignment if row.status == Status.REJECTED}
    found: list[str] = []
    for rows in (alignment.mappings, alignment.suggestions):
        own = (row for row in rows if row.source == operation.iri and row.terms not in rejected)
        found += (row.target for row in sorted(own, key=lambda row: -row.confidence))
    return [pair.target.concepts[iri] for iri in dict.fromkeys(found) if iri in pair.target.concepts]


def redrafted(pair: Pair, operations: Sequence[Concept]) -> Pair:
    """Brings the marks in both rules files up to date."""
    for operation in operations:
        for reply in (False, True):
            own = OperationRules.of(pair, operation, reply=reply)
            # A guess leaves alone the draft of a reply that another operation may share.
            if own and (own.is_confirmed or not reply or not entry_for(own.rules, *own.start, draft=True)):
                pair = own.redrafted()
    return pair


@cache
def _background() -> Background:
    return Background()
