"""The outlook for a concept with rules: do its writes fill what the receiver requires, and never collide?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from semantic.errors import Code
from semantic.model import ANY, Kind

from ..alternatives import ReceiverUnion, SenderUnion, UntypedStep
from ..lists import ListStep
from ..objects import ObjectStep
from ..rules.binding import BoundRule, Item, Key, format_keys
from ..rules.reading import ReadStep
from ..rules.reshaping import Reshaping
from ..sides import Side
from ..trail import Step, Trail
from .outlook import Edge, Outlook, Risk

Keys = tuple[Key, ...]
Chain = tuple[Edge, ...]


@dataclass(frozen=True, slots=True)
class Write:
    """A place of the receiver's that gets a value whenever a message takes this chain of edges."""

    keys: Keys
    chain: Chain
    rule: BoundRule | None = None
    only_makes_room: bool = False

    @property
    def source(self) -> Keys:
        return tuple(key for edge in self.chain for key in edge.key)

    @property
    def spreads(self) -> bool:
        return bool(self.rule and self.rule.spreads)

    @property
    def is_unavoidable(self) -> bool:
        return self.follows_from(()) and not (self.only_makes_room or self.spreads)

    def comes_with(self, maker: "Write", place: Keys) -> bool:
        """Whether this fills the place whenever the other writes. Each rule's `-` is an item of its own."""
        return self.follows_from(maker.chain) and (
            Item.NEW_LAST not in place or self.rule is maker.rule or self.spreads
        )

    def follows_from(self, other: Chain) -> bool:
        if self.rule and not self.rule.sources:
            return not self.rule.rule.when
        return all(edge.certain for edge in self.chain[_shared(self.chain, other) :])

    def excludes(self, other: "Write") -> bool:
        split = _shared(self.chain, other.chain)
        branches = {edge.branch for write in (self, other) for edge in write.chain[split : split + 1]}
        return len(branches - {None}) == 2


def _shared(one: Chain, other: Chain) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a is not b), min(len(one), len(other)))


def _reaches(keys: Keys, place: Keys, *, surely: bool = False) -> bool:
    """Whether the keys lead to the place or below it. A star may be any index, and is surely only itself."""
    return len(keys) >= len(place) and all(
        key == wanted or (key is Item.EACH and not isinstance(wanted, str)) or (not surely and _may_meet(key, wanted))
        for key, wanted in zip(keys, place, strict=False)
    )


def _may_meet(key: Key, other: Key) -> bool:
    return not isinstance(key, str) and not isinstance(other, str) and Item.EACH in (key, other)


class Coverage:
    def __init__(self, step: Reshaping, outlook_of: Callable[[Step], Outlook]) -> None:
        self.step, self.outlook_of, self.root = step, outlook_of, step.shape.side
        self.outlook = Outlook(edges=[Edge(step.walk, certain=True)], doomed_if=[[step.walk]])
        self.targets = {rule: [self._in_full(target.keys) for target in rule.targets] for rule in step.writers}
        self.writes = [Write((), ())]
        self._collect(step.walk, (), ())
        self.writes += [Write(keys[0], (), rule) for rule, keys in self.targets.items() if not rule.sources]

    def assess(self) -> Outlook:
        self.outlook.risks += [*self._rule_risks(), *self._collisions()]
        for place in dict.fromkeys(write.keys[:end] for write in self.writes for end in range(len(write.keys) + 1)):
            self._assess_place(place)
        return self.outlook

    def _collect(self, step: Step, chain: Chain, keys: Keys | None) -> None:
        """Follows the steps as far as rules read or write."""
        is_written = keys is not None and any(
            len(target) > len(keys) and _reaches(target, keys) for each in self.targets.values() for target in each
        )
        if isinstance(step, ObjectStep | ListStep | UntypedStep) and not (step.way.cursors or is_written):
            if step.way.unfinished:
                self._hand_over(
                    step.compiler.step(step.sender, step.receiver, replace(step.way, unfinished=False)), chain
                )
            return
        for edge in self.outlook_of(step).edges:
            onward = (*chain, edge)
            if edge.rule:
                self._collect_rule(edge.rule, onward)
                continue
            inner = None if keys is None or edge.their_key is None else keys + edge.their_key
            if inner and (edge.their_key or isinstance(step, ReadStep)) and not isinstance(edge.step, ReadStep):
                self.writes.append(Write(inner, onward))
            self._collect(edge.step, onward, inner)

    def _hand_over(self, finished: Step, chain: Chain) -> None:
        """What no rule touches is judged like a value of a concept without rules."""
        write = Write((), chain)
        self.outlook.edges.append(Edge(finished, write.source, None))
        self.outlook.doomed_if += [[finished]] * write.follows_from(())

    def _collect_rule(self, rule: BoundRule, chain: Chain) -> None:
        lists = [end for end, edge in enumerate(chain, 1) if edge.branch in ("list", "lone")]
        for keys in self.targets[rule]:
            self.writes.append(Write(keys, chain, rule))
            stars = [end for end, key in enumerate(keys, 1) if key is Item.EACH]
            for star, item in zip(stars, lists, strict=False):
                # A later item makes room for this one, whatever this one holds.
                if chain[item - 1].branch == "list":
                    self.writes.append(Write(keys[:star], chain[:item], rule, only_makes_room=True))
        moves_whole = rule.rule.join is None and rule.rule.split is None
        self._collect(chain[-1].step, chain, self.targets[rule][0] if moves_whole else None)

    def _rule_risks(self) -> Iterator[Risk]:
        for rule in self.step.writers:
            own = [write for write in self.writes if write.rule is rule and not write.only_makes_room]
            source = rule.sources[0].keys if rule.sources else ()
            if not rule.sources:
                yield from self._constant_risks(rule)
            elif rule.rule.join is not None:
                self.outlook.edges.append(Edge(self.step.final_steps[rule], source, None))
                yield from _absent_parts(rule, own)
            if rule.sources and rule.spreads:
                yield Risk(Code.UNALIGNED_FIELD, f"{rule} needs at least one of {rule.targets[0]}", source)
            appends = all(Item.NEW_LAST in target.keys for target in rule.targets)
            # A pointer may also pass through a list without a star.
            lists = [sum(edge.branch == "list" and Item.EACH in edge.key for edge in write.chain) for write in own]
            stars = max((each.stars for each in rule.sources), default=0)
            if max(lists, default=0) > stars or (stars > rule.targets[0].stars and not (appends or rule.gathers)):
                yield Risk(Code.UNALIGNED_FIELD, f"{rule} puts several values into {rule.targets[0]}", source)

    def _constant_risks(self, rule: BoundRule) -> Iterator[Risk]:
        trail = Trail(None)
        self.step.final_steps[rule].run(rule.rule.value, None, trail)
        for problem in trail.problems.values():
            yield Risk(problem.code, f"the constant of {rule} is refused: {problem.detail}", rule.targets[0].keys)
            rivals = [write for write in self.writes if _reaches(write.keys, self.targets[rule][0])]
            self.outlook.doomed_if += [[]] * (len(rivals) == 1 and not rule.rule.when and not rule.spreads)

    def _collisions(self) -> Iterator[Risk]:
        values = [w for w in self.writes if w.chain and not w.only_makes_room and Item.NEW_LAST not in w.keys]
        for one, other in combinations(values, 2):
            same_place = len(one.keys) == len(other.keys) and _reaches(one.keys, other.keys)
            if same_place and one.rule is not other.rule and not (one.excludes(other) or self._only_merges(one, other)):
                both = f"{format_keys(one.source)} and {format_keys(other.source)}"
                detail = f"{both} would fill the receiver's one field {format_keys(one.keys)} if both are sent"
                yield Risk(Code.UNALIGNED_FIELD, detail, other.source)

    def _only_merges(self, one: Write, other: Write) -> bool:
        """An aligned object merges with a moved one where none of their fields are the same."""
        steps = [write.chain[-1].step for write in (one, other)]
        filled = [{step.slot(key).name for key in step.fields} for step in steps if isinstance(step, ObjectStep)]
        return len(filled) == 2 and filled[0] & filled[1] <= {None}

    def _assess_place(self, place: Keys) -> None:
        side = self._side_at(place)
        below = [write for write in self.writes if len(write.keys) > len(place) and _reaches(write.keys, place)]
        makers = [write for write in self.writes if _reaches(write.keys, place, surely=True)]
        makers = [
            write for write in makers if not write.spreads or Item.EACH not in write.keys[max(len(place) - 1, 0) :]
        ]
        if side.kind is Kind.UNION and below:
            self.outlook.risks.append(Risk(Code.WRONG_TYPE, f"what rules build must fit an option of {side}"))
        if side.kind is Kind.OBJECT and (below or not place or self._is_left_unfinished(place)):
            for own in side.fields:
                if own.required:
                    self._require((*place, own.name), makers)
        if place and not isinstance(place[-1], str):
            self._assess_item(place, makers)

    def _is_left_unfinished(self, place: Keys) -> bool:
        """Whether rules read inside the object that goes there, so that it was not handed over."""
        steps = [write.chain[-1].step for write in self.writes if write.keys == place and write.chain]
        while steps:
            step = steps.pop()
            if isinstance(step, ObjectStep) and step.way.cursors:
                return True
            if not isinstance(step, ObjectStep | ListStep | UntypedStep | SenderUnion | ReceiverUnion):
                steps += [edge.step for edge in self.outlook_of(step).edges]
        return False

    def _assess_item(self, place: Keys, makers: list[Write]) -> None:
        holder, position = place[:-1], place[-1]
        if not any(write.rule for write in makers):
            return
        if isinstance(position, int) and position:
            self._require((*holder, position - 1), makers)
        if position is Item.EACH and self._side_at(place).kind is not Kind.OBJECT:
            self._require(place, makers)
        declared = self._side_at(holder).type
        written = [write.keys[len(holder)] for write in self.writes if _reaches(write.keys[:-1], holder)]
        count = 1 + max(key for key in written if isinstance(key, int)) if set(map(type, written)) == {int} else None
        if count is not None and declared.min_items <= count:
            self._require((*holder, max(declared.min_items - 1, 0)), makers)
        too_few = declared.min_items > (count or 1)
        too_many = declared.max_items is not None and (count is None or count > declared.max_items)
        if too_few or too_many or (declared.unique and count != 1):
            side = self._side_at(holder)
            self.outlook.risks.append(Risk(Code.OUT_OF_RANGE, f"{side} must be {side.expects}", makers[0].source))

    def _require(self, place: Keys, makers: list[Write]) -> None:
        """The place must be filled whenever one of the makers writes."""
        fillers = [write for write in self.writes if not write.only_makes_room and _reaches(write.keys, place)]
        sure = [write for write in fillers if _reaches(write.keys, place, surely=True) or not write.chain]
        # A constant with a star fills what exists, and can't be what makes a list exist.
        sure = [w for w in sure if w.chain or Item.EACH not in w.keys[len(place) - 1 :]]
        needed = f"the receiver requires {format_keys(place)}"
        if not fillers:
            detail = f"{needed}, and nothing fills it; accept a mapping, or add a rule that moves a value or sets one"
            self.outlook.risks.append(Risk(Code.MISSING_FIELD, detail, place))
            always_made = any(maker.is_unavoidable for maker in makers)
            self.outlook.doomed_if += [[]] * (always_made and isinstance(place[-1], str))
        elif not all(any(write.comes_with(maker, place) for write in sure) for maker in makers):
            detail = f"{needed}, which the sender may leave out; always send it, or add a rule that sets a value"
            self.outlook.risks.append(Risk(Code.MISSING_FIELD, detail, fillers[0].source or place))

    def _in_full(self, keys: Keys) -> Keys:
        """With an index for each list that the pointer passes as a lone value."""
        full: Keys = ()
        for key in keys:
            lone = isinstance(key, str) and self._side_at(full).kind is Kind.LIST
            full += (0, key) if lone else (key,)
        return full

    def _side_at(self, keys: Keys) -> Side:
        side = self.root
        for key in keys:
            side = (side.named_member(key) or side.typed(ANY)) if isinstance(key, str) else side.item
        return side


def _absent_parts(rule: BoundRule, parts: list[Write]) -> Iterator[Risk]:
    for part in parts:
        if not all(part.excludes(other) or part.follows_from(other.chain) for other in parts):
            detail = f"{rule} joins it with others, so it must be sent whenever they are"
            yield Risk(Code.MISSING_FIELD, detail, part.source)
