"""Static analysis of a concept with rules: whether its writes fill all required fields, and never collide."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

from semantic import limits
from semantic.errors import Code
from semantic.model import ANY, Kind
from semantic.model.pointers import EACH

from ..field_spec import FieldSpec
from ..residue import Residue
from ..rule_binding import BoundRule
from ..rule_pointers import REQUEST, ItemKey, Key, format_keys, star_positions
from ..rules.apply import RulesStep
from ..rules.conditions import presence_doubt
from ..rules.read import ReadStep
from ..state import CheckStep
from ..steps.list_steps import ListStep
from ..steps.object_steps import ObjectStep
from ..steps.union_steps import NullStep, ReceiverUnionStep, SenderUnionStep, UntypedStep
from .analysis import Analysis, Edge, evaluation_risks, residue_risks

Keys = tuple[Key, ...]
EdgeChain = tuple[Edge, ...]


@dataclass(frozen=True, slots=True)
class PossibleWrite:
    """A place of the receiver's that gets a value whenever a message takes this chain of edges."""

    keys: Keys
    chain: EdgeChain
    rule: BoundRule | None = None
    only_makes_room: bool = False
    is_constant: bool = False
    """Whether it is one of `beside`."""

    @property
    def source(self) -> Keys:
        return tuple(key for edge in self.chain for key in edge.key)

    @property
    def spreads(self) -> bool:
        return bool(self.rule and self.rule.spreads)

    @property
    def is_unavoidable(self) -> bool:
        return self.follows_from(()) and not (self.only_makes_room or self.spreads)

    def comes_with(self, maker: "PossibleWrite", place: Keys) -> bool:
        """Whether this fills the place whenever the other writes. Each rule's `-` is an item of its own."""
        return self.follows_from(maker.chain) and (
            ItemKey.NEW_LAST not in place or self.rule is maker.rule or self.spreads
        )

    def follows_from(self, other: EdgeChain) -> bool:
        if self.rule and not self.rule.sources:
            return not self.rule.rule.when
        return all(edge.certain for edge in self.chain[_shared(self.chain, other) :])

    def excludes(self, other: "PossibleWrite") -> bool:
        ours, theirs = (write.rule.rule.when if write.rule else () for write in (self, other))
        if any(each.opposite() in theirs and EACH not in each.pointer for each in ours):
            return True
        split = _shared(self.chain, other.chain)
        branches = {edge.branch for write in (self, other) for edge in write.chain[split : split + 1]}
        return len(branches - {None}) == 2


def _shared(one: EdgeChain, other: EdgeChain) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a is not b), min(len(one), len(other)))


def _reaches(keys: Keys, place: Keys, *, surely: bool = False) -> bool:
    """Whether the keys lead to the place or below it. A star may be any index, and is surely only itself."""
    return len(keys) >= len(place) and all(
        key == wanted
        or (key is ItemKey.EACH and not isinstance(wanted, str))
        or (not surely and _may_meet(key, wanted))
        for key, wanted in zip(keys, place, strict=False)
    )


def _may_meet(key: Key, other: Key) -> bool:
    return not isinstance(key, str) and not isinstance(other, str) and ItemKey.EACH in (key, other)


def _may_be_taken(edge: Edge) -> bool:
    """Whether a rule for a list's items takes the lone value that another option allows."""
    step = edge.step.step if isinstance(edge.step, NullStep) else edge.step
    return isinstance(step, SenderUnionStep) and any(isinstance(each, ReadStep) for each in step.steps)


class RuleAnalyser:
    def __init__(self, step: RulesStep, analyse: Callable[[CheckStep], Analysis]) -> None:
        self.step, self.analyse, self.root = step, analyse, step.requirements.spec
        self.analysis = Analysis(edges=[Edge(step.walk, certain=True)], always_fails_if=[[step.walk]])
        self.targets = {rule: [self._in_full(target.keys) for target in rule.targets] for rule in step.writers}
        self.writes = [PossibleWrite((), ())]
        self._ways = 0
        self.shared: list[Keys] = []
        """The nested objects with rules of their own, which these rules read or write as well."""

    def assess(self) -> Analysis:
        for rule in self.step.rules:
            self._assess_conditions(rule)
        for each in self.step.rejections:
            place, is_certain = each.bound.read[0].keys if each.bound.read else (), not each.bound.read
            self.analysis.add_risk(Code.UNALIGNED_VALUE, each.detail, *place, is_certain=is_certain)
        request = [Edge(walk, (REQUEST,), None, certain=True) for walk in [self.step.request_walk] if walk]
        self.analysis.edges += request
        if self.step.context.unfinished:
            return self.analysis
        self._collect(self.step.walk, (), ())
        for edge in request:
            self._collect(edge.step, (edge,), None)
        self.writes += [PossibleWrite(keys[0], (), rule) for rule, keys in self.targets.items() if not rule.sources]
        for place in self.shared:
            detail = "the rules of two entries fill this object, so what they build is checked on each message"
            self.analysis.add_risk(Code.UNALIGNED_FIELD, detail, *place)
        if self._ways > limits.COMPAT_WAYS:
            detail = "what the rules read may take too many shapes to follow, so it is checked on each message"
            return self.analysis.add_risk(Code.UNALIGNED_FIELD, detail)
        if self.shared:
            return self.analysis
        for rule in self.step.writers:
            if rule.sources:
                self._assess_rule(rule)
            else:
                self._assess_constant(rule)
        self._assess_collisions()
        for place in dict.fromkeys(write.keys[:end] for write in self.writes for end in range(len(write.keys) + 1)):
            self._assess_place(place)
        return self.analysis

    def _collect(self, step: CheckStep, chain: EdgeChain, keys: Keys | None) -> None:
        """Follows the steps as far as rules read or write. Each union or untyped value on the way forks it."""
        self._ways += 1
        if self._ways > limits.COMPAT_WAYS:
            return
        is_written = keys is not None and any(
            len(target) > len(keys) and _reaches(target, keys) for each in self.targets.values() for target in each
        )
        if isinstance(step, RulesStep):
            if step.context.cursors or is_written:
                self.shared.append(PossibleWrite((), chain).source)
            elif step.context.unfinished:
                finished = replace(step.context, unfinished=False)
                self._hand_over(step.compiler.with_rules(step.sender, step.receiver, finished), chain)
            return
        if isinstance(step, ObjectStep | ListStep | UntypedStep) and not (step.context.cursors or is_written):
            if step.context.unfinished:
                self._hand_over(
                    step.compiler.step(step.sender, step.receiver, replace(step.context, unfinished=False)), chain
                )
            return
        for edge in self.analyse(step).edges:
            onward = (*chain, edge)
            if edge.rule:
                self._collect_rule(edge.rule, onward)
                continue
            inner = None if keys is None or edge.their_key is None else keys + edge.their_key
            if inner and (edge.their_key or isinstance(step, ReadStep)) and not isinstance(edge.step, ReadStep):
                self.writes.append(PossibleWrite(inner, (*onward, Edge(edge.step)) if _may_be_taken(edge) else onward))
            self._collect(edge.step, onward, inner)

    def _hand_over(self, finished: CheckStep, chain: EdgeChain) -> None:
        """What no rule touches is analysed like a value of a concept without rules."""
        write = PossibleWrite((), chain)
        self.analysis.edges.append(Edge(finished, write.source, None))
        if write.follows_from(()):
            self.analysis.always_fails_if.append([finished])

    def _collect_rule(self, rule: BoundRule, chain: EdgeChain) -> None:
        lists = [end for end, edge in enumerate(chain, 1) if edge.branch in ("list", "lone")]
        self.writes += [
            PossibleWrite(self._in_full(each.keys), chain, rule, is_constant=True) for each, _ in rule.beside
        ]
        for position, keys in enumerate(self.targets[rule]):
            is_optional = rule.rule.distributes and rule.rule.is_optional(position)
            self.writes.append(PossibleWrite(keys, (*chain, Edge(chain[-1].step)) if is_optional else chain, rule))
            for star, item in zip(star_positions(keys), lists, strict=False):
                # A later item makes room for this one, whatever this one holds.
                if chain[item - 1].branch == "list":
                    self.writes.append(PossibleWrite(keys[: star + 1], chain[:item], rule, only_makes_room=True))
        self._collect(chain[-1].step, chain, None if rule.rule.computes else self.targets[rule][0])

    def _assess_rule(self, rule: BoundRule) -> None:
        own = [
            write for write in self.writes if write.rule is rule and not (write.only_makes_room or write.is_constant)
        ]
        analysis, source, target = self.analysis, rule.sources[0].keys, rule.targets[0]
        if rule.rule.combines:
            analysis.edges += [Edge(step, source, None) for step in self.step.evaluators[rule].result_steps]
            if any(part.is_unavoidable for part in own):
                analysis.always_fails_if += [[step] for step in self.step.evaluators[rule].result_steps]
            analysis.risks += evaluation_risks(self.step.evaluators[rule], source)
            for part in own:
                if not all(part.excludes(other) or part.follows_from(other.chain) for other in own):
                    detail = f"{rule} combines it with others, so it must be sent whenever they are"
                    analysis.add_risk(Code.MISSING_FIELD, detail, *part.source)
        for problem in (problem for each in self.step.beside[rule] for problem in each.problems):
            analysis.add_risk(problem.code, problem.detail, *source)
        if rule.spreads:
            analysis.add_risk(Code.UNALIGNED_FIELD, f"{rule} needs at least one of {target}", *source)
        appends = all(ItemKey.NEW_LAST in each.keys for each in rule.targets)
        # A pointer may also pass through a list without a star.
        lists = [sum(edge.branch == "list" and ItemKey.EACH in edge.key for edge in write.chain) for write in own]
        stars = max(each.stars for each in rule.sources)
        if max(lists, default=0) > stars or (stars > target.stars and not (appends or rule.gathers)):
            analysis.add_risk(Code.UNALIGNED_FIELD, f"{rule} puts several values into {target}", *source)

    def _assess_conditions(self, rule: BoundRule) -> None:
        for condition, pointer in zip(rule.rule.when, rule.conditions, strict=True):
            if condition.orders and not pointer.spec.flat_type.is_numeric:
                self.analysis.add_risk(Code.WRONG_TYPE, f"{rule} needs a number to compare", *pointer.keys)
            for spec in () if condition.compares else pointer.way:
                if spec.default not in (None, "null") and not spec.is_fixed:
                    self.analysis.add_risk(Code.MISSING_FIELD, presence_doubt(spec), *pointer.keys)

    def _assess_constant(self, rule: BoundRule) -> None:
        rivals = [write for write in self.writes if _reaches(write.keys, self.targets[rule][0])]
        always_set = len(rivals) == 1 and not rule.rule.when and not rule.spreads
        # A numbering gives another value for each item.
        for count in (0, limits.MESSAGE_BYTES):
            for problem in self.step.constants[rule].value(count)[1]:
                self.analysis.add_risk(problem.code, problem.detail, *rule.targets[0].keys, is_certain=always_set)

    def _assess_collisions(self) -> None:
        values = [w for w in self.writes if w.chain and not w.only_makes_room and ItemKey.NEW_LAST not in w.keys]
        for one, other in combinations(values, 2):
            same_place = len(one.keys) == len(other.keys) and _reaches(one.keys, other.keys)
            if same_place and one.rule is not other.rule and not (one.excludes(other) or self._only_merges(one, other)):
                both = f"{format_keys(one.source)} and {format_keys(other.source)}"
                detail = f"{both} would fill the receiver's one field {format_keys(one.keys)} if both are sent"
                self.analysis.add_risk(Code.UNALIGNED_FIELD, detail, *other.source)

    def _only_merges(self, one: PossibleWrite, other: PossibleWrite) -> bool:
        """An aligned object merges with a moved one where none of their fields are the same."""
        steps = [write.chain[-1].step for write in (one, other)]
        filled = [{step.field_step(key).name for key in step.fields} for step in steps if isinstance(step, ObjectStep)]
        return len(filled) == 2 and filled[0] & filled[1] <= {None}

    def _assess_place(self, place: Keys) -> None:
        spec = self._spec_at(place)
        below = [write for write in self.writes if len(write.keys) > len(place) and _reaches(write.keys, place)]
        makers = [write for write in self.writes if _reaches(write.keys, place, surely=True)]
        makers = [
            write for write in makers if not write.spreads or ItemKey.EACH not in write.keys[max(len(place) - 1, 0) :]
        ]
        if any(write.rule for write in below):
            residue = Residue(spec, spec.type, spec.concept)
            self.analysis.risks += residue_risks(residue, makers[0].source if makers and place else ())
            self.analysis.always_fails_if += [[]] * bool(residue.refusal and any(w.is_unavoidable for w in below))
        if spec.kind is Kind.UNION and below:
            self.analysis.add_risk(Code.WRONG_TYPE, f"what rules build must fit an option of {spec}")
        if spec.kind is Kind.OBJECT and (below or not place or self._is_left_unfinished(place)):
            for own in spec.fields:
                if own.required and spec.may_lack(own.name, ()):
                    self._require((*place, own.name), [w for w in below if spec.may_lack(str(w.keys[len(place)]), ())])
                elif own.required:
                    self._require((*place, own.name), makers)
        if place and not isinstance(place[-1], str):
            self._assess_item(place, makers)

    def _is_left_unfinished(self, place: Keys) -> bool:
        """Whether rules read inside the object that goes there, so that it was not handed over."""
        steps = [write.chain[-1].step for write in self.writes if write.keys == place and write.chain]
        while steps:
            step = steps.pop()
            if isinstance(step, ObjectStep) and step.context.cursors:
                return True
            if not isinstance(
                step, RulesStep | ObjectStep | ListStep | UntypedStep | SenderUnionStep | ReceiverUnionStep
            ):
                steps += [edge.step for edge in self.analyse(step).edges]
        return False

    def _assess_item(self, place: Keys, makers: list[PossibleWrite]) -> None:
        holder, position = place[:-1], place[-1]
        if not any(write.rule for write in makers):
            return
        if isinstance(position, int) and position:
            self._require((*holder, position - 1), makers)
        if position is ItemKey.EACH and self._spec_at(place).kind is not Kind.OBJECT:
            self._require(place, makers)
        declared = self._spec_at(holder).type
        written = [write.keys[len(holder)] for write in self.writes if _reaches(write.keys[:-1], holder)]
        count = 1 + max(key for key in written if isinstance(key, int)) if set(map(type, written)) == {int} else None
        if count is not None and declared.min_items <= count:
            self._require((*holder, max(declared.min_items - 1, 0)), makers)
        too_few = declared.min_items > (count or 1)
        too_many = declared.max_items is not None and (count is None or count > declared.max_items)
        if too_few or too_many or (declared.unique and count != 1):
            spec = self._spec_at(holder)
            self.analysis.add_risk(Code.OUT_OF_RANGE, f"{spec} must be {spec.expects}", *makers[0].source)

    def _require(self, place: Keys, makers: list[PossibleWrite]) -> None:
        """The place must be filled whenever one of the makers writes."""
        fillers = [write for write in self.writes if not write.only_makes_room and _reaches(write.keys, place)]
        sure = [write for write in fillers if _reaches(write.keys, place, surely=True) or not write.chain]
        # A constant with a star fills what exists, and can't be what makes a list exist.
        sure = [w for w in sure if w.chain or ItemKey.EACH not in w.keys[len(place) - 1 :]]
        needed = f"the receiver requires {format_keys(place)}"
        if makers and not fillers:
            detail = f"{needed}, and nothing fills it; accept a mapping, or add a rule that moves a value or sets one"
            always_needed = isinstance(place[-1], str) and any(maker.is_unavoidable for maker in makers)
            self.analysis.add_risk(Code.MISSING_FIELD, detail, *place, is_certain=always_needed)
        elif lone := next((each for each in makers if not any(w.comes_with(each, place) for w in sure)), None):
            detail = f"{needed}, {self._why_unfilled(fillers[0], lone)}, or add a rule that sets a value"
            self.analysis.add_risk(Code.MISSING_FIELD, detail, *(fillers[0].source or place))

    def _why_unfilled(self, filler: PossibleWrite, maker: PossibleWrite) -> str:
        """A field that the sender requires can fail to fill its place too."""
        doubtful = [each for each in filler.chain[_shared(filler.chain, maker.chain) :] if not each.certain]
        optional = [each for each in doubtful if each.key and isinstance(each.key[0], str)]
        if len(optional) == 1 and optional[0] is next(each for each in filler.chain if each.key):
            name, sender = str(optional[0].key[0]), self.step.sender
            if sender.may_lack(name, ()) and any(own.name == name and own.required for own in sender.fields):
                return "and the sender's schema lets a call have no body at all; always send one"
        if optional or not doubtful:
            return "which the sender may leave out; always send it"
        if doubtful[0].branch in ("list", "lone"):
            return "which an empty list would leave unfilled; always send an item"
        return "which not every value of the sender's fills; send only those that do"

    def _in_full(self, keys: Keys) -> Keys:
        """With an index for each list that the pointer passes as a lone value."""
        full: Keys = ()
        for key in keys:
            lone = isinstance(key, str) and self._spec_at(full).kind is Kind.LIST
            full += (0, key) if lone else (key,)
        return full

    def _spec_at(self, keys: Keys) -> FieldSpec:
        spec = self.root
        for key in keys:
            spec = (spec.named_member(key) or spec.typed(ANY)) if isinstance(key, str) else spec.item
            spec = spec.at(key) if isinstance(key, int) else spec
        return spec
