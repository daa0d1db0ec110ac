"""The outlook for each kind of step that holds others."""

from collections import defaultdict
from collections.abc import Iterator
from functools import singledispatch

from semantic.errors import Code
from semantic.model import Field, Kind, ValueType

from ..alternatives import NullStep, SenderUnion, UntypedStep
from ..endings import Refusal
from ..leaves import Leaf
from ..lists import ListStep, WrapStep
from ..objects import ObjectStep
from ..rules.binding import Item
from ..rules.reading import Leftover, Reader, ReadStep, SplitStep, TableStep
from ..sides import Side
from .outlook import Edge, Outlook, Risk
from .values import of_leaf, of_table

_EACH = (Item.EACH,)
_JSON_KINDS = (Kind.TEXT, Kind.NUMBER, Kind.BOOLEAN, Kind.OBJECT, Kind.LIST)


@singledispatch
def outlook_of(step: object) -> Outlook:
    raise TypeError(f"no outlook for {type(step).__name__}")


outlook_of.register(Leaf, of_leaf)
outlook_of.register(TableStep, of_table)


@outlook_of.register
def _of_refusal(step: Refusal) -> Outlook:
    return Outlook.doomed(step.code, step.detail)


@outlook_of.register
def _of_nullable(step: NullStep) -> Outlook:
    if step.passes:
        return Outlook(edges=[Edge(step.step)])
    risk = Risk(Code.WRONG_TYPE, f"the sender may send null, and {step.receiver} takes none; leave it out instead")
    return Outlook([risk], [Edge(step.step, certain=True)], [[step.step]])


@outlook_of.register
def _of_untyped(step: UntypedStep) -> Outlook:
    if step.is_free:
        return Outlook()
    return Outlook(edges=[Edge(step.step_for(kind), branch=kind) for kind in _JSON_KINDS])


@outlook_of.register
def _of_sender_union(step: SenderUnion) -> Outlook:
    options = [option for _, _, option in step.options]
    return Outlook(edges=[Edge(option, branch=option) for option in options], doomed_if=[options])


@outlook_of.register
def _of_object(step: ObjectStep) -> Outlook:
    outlook = Outlook(edges=list(_field_edges(step)))
    outlook.doomed_if += [[edge.step] for edge in outlook.edges if edge.certain]
    feeders = defaultdict(list)
    for key, route in step.routes.items():
        inner = step.slot(key).step
        if isinstance(route, Field) and not (isinstance(inner, ReadStep) and _always_read(inner)):
            feeders[route.name].append(key)
    filled = _assess_defaults(step, feeders, outlook)
    for name, keys in feeders.items():
        if len(keys) > 1:
            detail = f"{' and '.join(keys)} would fill the receiver's one field {name}; reject a mapping or drop one"
            outlook.risks += [Risk(Code.UNALIGNED_FIELD, detail, (key,)) for key in keys]
            outlook.doomed_if += [[]] * (len(step.required.intersection(keys)) > 1 and not step.unfinished)
    for name in (name for name in step.their_fields if name in step.needed):
        outlook.doomed_if.append([step.slot(key).step for key in feeders[name]])
        if (step.required | filled).isdisjoint(feeders[name]):
            key, detail = step.missing_for_receiver(name)
            outlook.risks.append(Risk(Code.MISSING_FIELD, detail, (key,)))
    return outlook


def _assess_defaults(step: ObjectStep, feeders: dict[str, list[str]], outlook: Outlook) -> set[str]:
    """Gives the fields that every message has, as sent or by their default."""
    defaults, filled = step.defaults, set()
    for default in defaults.differing() if defaults and not defaults.waits_for_rules else ():
        if set(feeders.get(default.theirs.name, ())) <= {default.key}:
            filled.add(default.key)
            outlook.doomed_if.append([step.slot(default.key).step])
    return filled


def _field_edges(step: ObjectStep) -> Iterator[Edge]:
    other_keys = (step.their_fields.keys() | step.way.next_keys) - step.fields.keys() if step.is_open else ()
    for key in (*step.fields, *sorted(other_keys)):
        (name, inner), route, sides = step.slot(key), step.routes.get(key), None
        if isinstance(route, Field) and isinstance(step.receiver, Side) and not isinstance(inner, ReadStep):
            sides = step.sender.member(step.fields[key]), step.receiver.member(route)
        delivers = name is not None and step.receiver is not None
        yield Edge(inner, (key,), (str(name),) if delivers else None, key in step.required, sides=sides)
    if step.is_open:
        yield Edge(step.other_slot.step, _EACH, None)


@outlook_of.register
def _of_list(step: ListStep) -> Outlook:
    own, their_key = step.sender.type, _EACH if step.their_list else None
    items = [Edge(step.item_step, _EACH, their_key, branch="list")]
    items += [Edge(inner, (i,), their_key and (i,), branch="list") for i, inner in step.indexed_steps.items()]
    lone = [Edge(step.lone_step, _EACH, branch="lone")] * (step.sender.takes_lone_value and own.min_items <= 1)
    outlook = Outlook(edges=lone + items)
    if step.wants_one:
        outlook.risks.append(Risk(Code.WRONG_TYPE, f"{step.sender} may be a list, and {step.receiver} takes one value"))
        outlook.doomed_if.append([edge.step for edge in lone])
    elif own.min_items:
        outlook.doomed_if.append([edge.step for edge in outlook.edges])
    if lone and not own.demands_array and isinstance(step.lone_step, WrapStep) and step.lone_step.doubts_text:
        outlook.risks.append(_list_as_text(step.sender))
    if step.their_list and not _counts_fit(step, own, step.their_list.type):
        detail = f"{step.sender} is {step.sender.expects}, but {step.their_list} must be {step.their_list.expects}"
        outlook.risks.append(Risk(Code.OUT_OF_RANGE, detail))
    return outlook


def _list_as_text(sender: Side) -> Risk:
    return Risk(Code.WRONG_TYPE, f"{sender} becomes a list of one, unless its text is itself a list in JSON")


def _counts_fit(step: ListStep, own: ValueType, theirs: ValueType) -> bool:
    least = 0 if step.way.cursors and _may_lose_items(step) else own.min_items
    few_enough = theirs.max_items is None or (own.max_items is not None and own.max_items <= theirs.max_items)
    stays_unique = own.unique and not step.way.rule and not step.way.cursors
    return least >= theirs.min_items and few_enough and (stays_unique or not theirs.unique)


def _may_lose_items(step: ListStep) -> bool:
    return any(isinstance(inner, ReadStep) for inner in (step.item_step, *step.indexed_steps.values()))


@outlook_of.register
def _of_wrap(step: WrapStep) -> Outlook:
    outlook = Outlook(edges=[Edge(step.item_step, (), (0,), certain=True)], doomed_if=[[step.item_step]])
    if step.doubts_text and not step.sender.in_list:
        outlook.risks.append(_list_as_text(step.sender))
    if step.receiver.type.min_items > 1 or step.receiver.type.max_items == 0:
        outlook.risks.append(Risk(Code.OUT_OF_RANGE, f"{step.receiver} must be {step.receiver.expects}, not one value"))
        outlook.doomed_if += [[]] * bool(step.receiver_counts)
    return outlook


@outlook_of.register
def _of_leftover(step: Leftover) -> Outlook:
    return Outlook(edges=[Edge(step.inside, their_key=None, certain=True)], doomed_if=[[step.inside]])


@outlook_of.register
def _of_read(step: ReadStep) -> Outlook:
    edges = [_reader_edge(reader) for reader in step.moves]
    if all(reader.when for reader in step.moves):
        edges += [Edge(each.step, their_key=None, certain=not (each.when or step.moves)) for each in step.drops]
    if not _always_read(step):
        edges.append(Edge(step.unread, branch="unread"))
    return Outlook(edges=edges, doomed_if=[[edge.step] for edge in edges if edge.certain])


def _reader_edge(reader: Reader) -> Edge:
    bound = reader.bound
    whole_field = bound.rule.join is None and bound.rule.split is None
    sides = (bound.sources[0].side, bound.targets[0].side) if whole_field else None
    return Edge(reader.step, certain=not reader.when, branch="read", rule=bound, sides=sides)


def _always_read(step: ReadStep) -> bool:
    return not all(reader.when for reader in (*step.moves, *step.drops))


@outlook_of.register
def _of_split(step: SplitStep) -> Outlook:
    inner = [step.as_text, *step.part_steps]
    outlook = Outlook(edges=[Edge(each, their_key=None) for each in inner], doomed_if=[[step.as_text]])
    if not step.makes_list:
        outlook.risks.append(Risk(Code.WRONG_TYPE, f"{step.sender} passes only with {len(step.part_steps)} parts"))
        outlook.doomed_if += [[each] for each in step.part_steps]
    return outlook
