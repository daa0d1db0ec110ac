"""Static analysis of one step: how it can fail, and which steps it hands values to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import singledispatch
from typing import NamedTuple, Self

from semantic.errors import Code
from semantic.model import Field, Json, Kind, ValueType
from semantic.model.wording import show

from ..constraints import allows_null
from ..field_spec import FieldSpec
from ..residue import Residue
from ..rule_binding import BoundRule
from ..rule_pointers import ItemKey, Key
from ..rules.evaluate import EvaluateStep, Evaluator
from ..rules.lookups import LookupStep
from ..rules.read import LeftoverStep, ReadStep, RuleReader
from ..state import CheckStep, RejectStep, UnjudgedStep, dry_run
from ..steps.kind_steps import KindStep
from ..steps.list_steps import ListStep, WrapStep
from ..steps.object_steps import ObjectStep
from ..steps.place_steps import PlaceStep
from ..steps.residue_steps import ResidueStep
from ..steps.union_steps import ImpliedObjectStep, NullStep, SenderUnionStep, UntypedStep

_EACH = (ItemKey.EACH,)
_JSON_KINDS = (Kind.TEXT, Kind.NUMBER, Kind.BOOLEAN, Kind.OBJECT, Kind.LIST)


class Risk(NamedTuple):
    code: Code | str
    detail: str
    below: tuple[Key, ...] = ()
    """Its place, from the step's own."""


@dataclass(frozen=True, slots=True, eq=False)
class Edge:
    step: CheckStep
    key: tuple[Key, ...] = ()
    their_key: tuple[Key, ...] | None = ()
    """What it adds to the sender's place and to the receiver's; None where nothing is delivered."""
    certain: bool = False
    """Whether every valid value goes this way."""
    branch: object = None
    """Edges of one step with different branches exclude one another."""
    rule: BoundRule | None = None
    """The rule that takes the value to a place of its own."""
    specs: tuple[FieldSpec, FieldSpec] | None = None
    """The two fields, where the edge carries a whole field."""


@dataclass(slots=True)
class Analysis:
    risks: list[Risk] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    always_fails_if: list[Iterable[CheckStep]] = field(default_factory=list)
    """No value passes if all the steps of any one group pass none. An empty group means that none ever does."""

    def add_risk(self, code: Code | str, detail: str, *below: Key, is_certain: object = False) -> Self:
        """With `is_certain`, no value passes."""
        self.risks.append(Risk(code, detail, below))
        if is_certain:
            self.always_fails_if.append([])
        return self


@singledispatch
def analyse(step: object) -> Analysis:
    raise TypeError(f"no analysis for {type(step).__name__}")


@analyse.register
def _of_rejection(step: RejectStep) -> Analysis:
    return Analysis().add_risk(step.code, step.detail, is_certain=True)


@analyse.register
def _of_unjudged(step: UnjudgedStep) -> Analysis:
    return Analysis()


@analyse.register
def _of_lookup(step: LookupStep) -> Analysis:
    risks = [Risk(code, f"{step.bound.sources[0].spec} {detail}") for code, detail in step.rule.risks()]
    return Analysis(risks, [Edge(step.step_for(step.value.spec), their_key=None)])


@analyse.register
def _of_nullable(step: NullStep) -> Analysis:
    if step.passes:
        return Analysis(edges=[Edge(step.step)])
    risk = Risk(Code.WRONG_TYPE, f"the sender may send null, and {step.receiver} takes none; leave it out instead")
    return Analysis([risk], [Edge(step.step, certain=True)], [[step.step]])


@analyse.register
def _of_residue(step: ResidueStep) -> Analysis:
    analysis = Analysis(edges=[Edge(step.step, certain=True)], always_fails_if=[[step.step]])
    if step.theirs and (step.theirs.refusal or not (step.is_unchanged or step.is_alike)):
        analysis.risks += residue_risks(step.theirs)
        analysis.always_fails_if += [[]] * bool(step.theirs.refusal and not step.theirs.spares_references)
    return analysis


def residue_risks(theirs: Residue, below: tuple[Key, ...] = ()) -> list[Risk]:
    if theirs.refusal:
        return [Risk(Code.UNENFORCEABLE, theirs.refusal, below)]
    detail = f"{theirs.spec} must satisfy {theirs.keywords} in its schema, which is checked on each message"
    return [Risk(Code.OUT_OF_RANGE, detail, below)] if theirs.has_checks else []


@analyse.register
def _of_implied_object(step: ImpliedObjectStep) -> Analysis:
    return Analysis(edges=[Edge(step.step, certain=True)])


@analyse.register
def _of_untyped(step: UntypedStep) -> Analysis:
    if step.is_free:
        return Analysis()
    # A pointer that names no item reaches into lists of any depth. Each level fails as the one before it does.
    is_repeat = step.sender.in_list and any(cursor.lists_passed > 1 for cursor in step.context.cursors)
    kinds = [kind for kind in _JSON_KINDS if kind is not Kind.LIST or not (is_repeat or step.sender.refuses_lists)]
    return Analysis(edges=[Edge(step.step_for(kind), branch=kind) for kind in kinds])


@analyse.register
def _of_sender_union(step: SenderUnionStep) -> Analysis:
    options = step.steps
    analysis = Analysis(edges=[Edge(option, branch=option) for option in options], always_fails_if=[options])
    if not step.sender.type.exactly_one and (rival := step.specs.possible_rival()):
        analysis.add_risk(Code.AMBIGUOUS_UNIT, rival.error(step.sender).detail)
    return analysis


@analyse.register
def _of_place(step: PlaceStep) -> Analysis:
    steps = list(dict.fromkeys(step.every_step()))
    return Analysis(edges=[Edge(each, branch=each) for each in steps], always_fails_if=[steps])


@analyse.register
def _of_object(step: ObjectStep) -> Analysis:
    analysis = Analysis(edges=list(_field_edges(step)))
    analysis.always_fails_if += [[edge.step] for edge in analysis.edges if edge.certain]
    feeders = defaultdict(list)
    for key, route in step.destinations.items():
        inner = step.field_step(key).step
        if isinstance(route, Field) and not (isinstance(inner, ReadStep) and _always_read(inner)):
            feeders[route.name].append(key)
    filled = _assess_defaults(step, feeders, analysis)
    _assess_labels(step, analysis)
    for name, keys in feeders.items():
        if len(keys) > 1:
            detail = f"{' and '.join(keys)} would fill the receiver's one field {name}; reject a mapping or drop one"
            sent = [key for key in step.required.intersection(keys) if not step.sender.may_lack(key, ())]
            both_are_sent = len(sent) > 1 and not step.unfinished
            for key in keys:
                analysis.add_risk(Code.UNALIGNED_FIELD, detail, key, is_certain=both_are_sent)
    always_sent = {key for key in step.required | filled if not step.sender.may_lack(key, ())} | step.fixed.keys()
    in_their_body = {key for name, keys in feeders.items() if _is_in_optional_body(step, name) for key in keys}
    # Where only the sender's body fills the receiver's, the one is there whenever the other is.
    sent_with_body = step.required | filled if all(step.sender.may_lack(key, ()) for key in in_their_body) else set()
    for name in (name for name in step.their_fields if name in step.needed):
        is_optional = _is_in_optional_body(step, name)
        if not is_optional or in_their_body & always_sent:
            analysis.always_fails_if.append([step.field_step(key).step for key in feeders[name]])
        if is_optional and (not (in_their_body or step.is_open) or sent_with_body.intersection(feeders[name])):
            continue
        if always_sent.isdisjoint(feeders[name]):
            key, detail = step.missing_for_receiver(name)
            analysis.add_risk(Code.MISSING_FIELD, detail, key)
    # A reference may stand for any object but the message itself.
    if step.reference and step.sender.iri:
        if step.reference.passes:
            analysis.always_fails_if.clear()
        else:
            analysis.add_risk(*step.reference.refusal)
    return analysis


def _assess_labels(step: ObjectStep, analysis: Analysis) -> None:
    for pairing in step.labels.pairings if step.labels else ():
        assert step.labels
        key, keys = pairing.label.spec.name, pairing.route.keys
        errors, all_fail = step.labels.failures(pairing, is_carried=step.field_step(key).name is not None)
        specs = pairing.label.spec, pairing.route.sender
        are_sent = {key, *keys} <= step.required and len(keys) == 1 and not any(map(allows_null, specs))
        is_certain = all_fail and are_sent and bool(pairing.route.sender.unit) and not pairing.route.sender.in_list
        for error in errors[:1]:
            analysis.add_risk(error.code, error.detail, key, is_certain=is_certain)
    for label in step.labels.rewritable if step.labels else ():
        assert step.labels
        for detail in step.labels.relabellings(label, step.field_step(label.spec.name).step)[:1]:
            analysis.add_risk(Code.UNIT_MISMATCH, detail, label.spec.name)


def _is_in_optional_body(step: ObjectStep, name: str) -> bool:
    return isinstance(step.receiver, FieldSpec) and step.receiver.may_lack(name, ())


def _assess_defaults(step: ObjectStep, feeders: dict[str, list[str]], analysis: Analysis) -> set[str]:
    """Gives the fields that every message has, as sent or by their default."""
    defaults, filled = step.defaults, set()
    for default in defaults.differing() if defaults and not defaults.waits_for_rules else ():
        if set(feeders.get(default.theirs.name, ())) <= {default.key}:
            filled.add(default.key)
            analysis.always_fails_if.append([step.field_step(default.key).step])
    return filled


def _field_edges(step: ObjectStep) -> Iterator[Edge]:
    named = step.their_fields.keys() | step.their_barred.keys() | step.context.next_keys
    other_keys = named - step.fields.keys() - step.barred.keys() if step.is_open else ()
    for key in (*step.fields, *sorted(other_keys)):
        (name, inner), route, specs = step.field_step(key), step.destinations.get(key), None
        if isinstance(route, Field) and isinstance(step.receiver, FieldSpec) and not isinstance(inner, ReadStep):
            specs = step.sender.member(step.fields[key]), step.receiver.member(route)
        delivers = name is not None and step.receiver is not None
        is_certain = key in step.fixed or (key in step.required and not step.sender.may_lack(key, ()))
        yield Edge(inner, (key,), (str(name),) if delivers else None, is_certain, specs=specs)
    if step.is_open:
        yield Edge(step.free_form_step.step, _EACH, None)


@analyse.register
def _of_list(step: ListStep) -> Analysis:
    own, their_key = step.sender.type, _EACH if step.their_list else None
    items = [Edge(step.item_step, _EACH, their_key, branch="list")]
    items += [Edge(inner, (i,), their_key and (i,), branch="list") for i, inner in step.indexed_steps.items()]
    lone = [Edge(step.lone_step, _EACH, branch="lone")] if step.sender.takes_lone_value and own.min_items <= 1 else []
    analysis = Analysis(edges=lone + items)
    if step.wants_one:
        analysis.add_risk(Code.WRONG_TYPE, f"{step.sender} may be a list, and {step.receiver} takes one value")
        analysis.always_fails_if.append([edge.step for edge in lone])
    elif own.min_items:
        analysis.always_fails_if.append([edge.step for edge in analysis.edges])
    if lone and not own.demands_array and isinstance(step.lone_step, WrapStep) and step.lone_step.rejects_list_as_text:
        analysis.risks.append(_list_as_text(step.sender))
    if step.their_list and not _counts_fit(step, own, step.their_list.type):
        detail = f"{step.sender} is {step.sender.expects}, but {step.their_list} must be {step.their_list.expects}"
        analysis.add_risk(Code.OUT_OF_RANGE, detail)
    return analysis


def _list_as_text(sender: FieldSpec) -> Risk:
    return Risk(Code.WRONG_TYPE, f"{sender} becomes a list of one, unless its text is itself a list in JSON")


def _counts_fit(step: ListStep, own: ValueType, theirs: ValueType) -> bool:
    least = 0 if step.context.cursors and _may_lose_items(step) else own.min_items
    few_enough = theirs.max_items is None or (own.max_items is not None and own.max_items <= theirs.max_items)
    stays_unique = own.unique and not step.context.rule and not step.context.cursors
    return least >= theirs.min_items and few_enough and (stays_unique or not theirs.unique)


def _may_lose_items(step: ListStep) -> bool:
    is_filtered = any(cursor.bound.filters for cursor in step.context.cursors)
    return is_filtered or any(isinstance(inner, ReadStep) for inner in (step.item_step, *step.indexed_steps.values()))


@analyse.register
def _of_wrap(step: WrapStep) -> Analysis:
    analysis = Analysis(edges=[Edge(step.item_step, (), (0,), certain=True)], always_fails_if=[[step.item_step]])
    if step.rejects_list_as_text and not step.sender.in_list:
        analysis.risks.append(_list_as_text(step.sender))
    if step.receiver.type.min_items > 1 or step.receiver.type.max_items == 0:
        detail = f"{step.receiver} must be {step.receiver.expects}, not one value"
        analysis.add_risk(Code.OUT_OF_RANGE, detail, is_certain=step.receiver_counts)
    return analysis


@analyse.register
def _of_kind(step: KindStep) -> Analysis:
    has_kinds = step.sender.ontology.children(step.sender.type.concept or "")
    return Analysis(edges=[Edge(step.untagged, certain=True)], always_fails_if=[] if has_kinds else [[step.untagged]])


@analyse.register
def _of_leftover(step: LeftoverStep) -> Analysis:
    analysis, empties = Analysis(edges=[Edge(step.inside, their_key=None, certain=True)]), step.empties
    empty_values: list[Json] = [None, [], {}]
    possible = [value for value in empty_values if not dry_run(step.check, value)[1]]
    for value in possible:
        # A rule with a condition may not act, so what it would carry does not count.
        surely = [None if cursor.bound.rule.when else each for cursor, each in empties.clearings[show(value)]]
        if empties.is_lost(value, surely):
            analysis.add_risk(Code.UNALIGNED_FIELD, empties.refusal(value))
    if None not in possible and [] not in possible:
        analysis.always_fails_if.append([step.inside])
    return analysis


@analyse.register
def _of_read(step: ReadStep) -> Analysis:
    edges: list[Edge] = []
    for tier in (*step.tiers, step.guards):
        is_first = not edges
        for reader in tier:
            certain = is_first and not (reader.rule.when or reader.vetoes)
            is_move = bool(reader.bound.targets)
            edges.append(_reader_edge(reader, certain) if is_move else Edge(reader.step, (), None, certain))
        if not all(reader.rule.when for reader in tier):
            edges += [Edge(each.step, (), None) for each in step.vetoing if each not in tier]
            break
    else:
        edges.append(Edge(step.unread, branch="unread"))
    return Analysis(edges=edges, always_fails_if=[[edge.step] for edge in edges if edge.certain])


def _reader_edge(reader: RuleReader, certain: bool) -> Edge:
    bound = reader.bound
    specs = None if bound.rule.computes else (bound.sources[0].spec, bound.targets[0].spec)
    return Edge(reader.step, certain=certain, branch="read", rule=bound, specs=specs)


def _always_read(step: ReadStep) -> bool:
    return not all(reader.rule.when for tier in (*step.tiers, step.guards) for reader in tier)


@analyse.register
def _of_evaluate(step: EvaluateStep) -> Analysis:
    evaluator, rule = step.evaluator, step.evaluator.bound.rule
    edges = [Edge(each, their_key=None) for each in (step.cast, *evaluator.result_steps)]
    # A list of results may be empty, and an optional one absent, and so pass whatever they would do.
    may_lack = rule.result_type and rule.result_type.kind is Kind.LIST
    may_lack = may_lack or any(map(rule.is_optional, range(len(rule.targets))))
    return Analysis(evaluation_risks(evaluator), edges, [[step.cast]] if may_lack else [[e.step] for e in edges])


def evaluation_risks(evaluator: Evaluator, below: tuple[Key, ...] = ()) -> list[Risk]:
    return [Risk(code, f"{evaluator.subject} {detail}", below) for code, detail in evaluator.bound.rule.risks()]
